//! Finds and reads the files that a scene names.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

/// Where a path that an author wrote leads, whichever slashes it has.
pub(crate) fn locate(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/"))
}

/// The absolute path of `file` with links resolved, even if it does not exist. A watcher calls it that too.
pub fn real_path(file: &Path) -> PathBuf {
    let whole = std::path::absolute(Path::new(".").join(file)).unwrap_or_default();
    let resolve = |part: &Path| {
        let mut real = part.canonicalize().ok()?;
        real.extend(whole.strip_prefix(part).ok()?);
        Some(real)
    };
    whole.ancestors().find_map(resolve).unwrap_or_default()
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    read_start(path, u64::MAX)
}

/// Reads up to `most` bytes of a regular file. A device or a pipe might never end.
pub(crate) fn read_start(path: &Path, most: u64) -> Result<Vec<u8>, String> {
    let read = || {
        let (found, mut bytes) = (path.metadata()?, Vec::new());
        if !found.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        bytes.try_reserve_exact(found.len().min(most) as usize)?;
        File::open(path)?.take(most).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|error| format!("cannot read `{}`: {error}", path.display()))
}
