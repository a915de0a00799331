//! Writes a file in one step, by renaming a new one over it.
//!
//! A rename asks leave of the folder alone. Unchecked, it would replace a read-only file, a device or a pipe.

use std::{
    fs::File,
    io::{self, ErrorKind, Write},
    path::Path,
};

/// Fails unless there is nothing at `path`, or a plain file that may be written, or a link to one.
pub fn check_replaceable(path: &Path) -> io::Result<()> {
    let is_denied = || File::options().write(true).open(path).is_err_and(|it| it.kind() == ErrorKind::PermissionDenied);
    let (kind, reason) = match path.metadata() {
        Err(_) if path.is_symlink() => (ErrorKind::InvalidInput, "it is a link that leads to no file"),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(error),
        Ok(found) if found.is_dir() => (ErrorKind::IsADirectory, "it is a folder"),
        Ok(found) if !found.is_file() => (ErrorKind::InvalidInput, "it is not a plain file"),
        Ok(found) if found.permissions().readonly() || is_denied() => (ErrorKind::PermissionDenied, "it is read-only"),
        Ok(_) => return Ok(()),
    };
    Err(io::Error::new(kind, reason))
}

/// Replaces the file at `path`, if [`check_replaceable`] allows it, so that a reader or a crash finds either all the
/// old bytes or all the new ones. An existing file keeps its permissions, and a link keeps pointing at it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    check_replaceable(path)?;
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |temporary: &Path| File::create_new(temporary);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    file.write_all(bytes)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
