//! Where the targets' choices and seeds come from.

use std::{
    fs,
    path::{Path, PathBuf},
};

use libfuzzer_sys::arbitrary::Unstructured;

/// The choice that the next byte of input makes, or the first once it has run out.
pub fn pick<T: Copy>(input: &mut Unstructured<'_>, choices: &[T]) -> T {
    *input.choose(choices).unwrap()
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Every file under `folder` whose name has this ending, sorted.
pub fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path, ending));
        } else if path.to_string_lossy().ends_with(ending) {
            found.push(path);
        }
    }
    found.sort();
    found
}
