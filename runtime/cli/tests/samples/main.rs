//! Draws the samples, the demo and the tutorial. `BLESS=1` rewrites the golden pictures; look at them afterwards.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod effects;
#[allow(dead_code)]
#[path = "../end_to_end/harness.rs"]
mod harness;
mod scenes;
mod tutorial;

use std::{
    fs,
    path::{Path, PathBuf},
};

use harness::Project;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Copies a file or folder of the repository into the project.
fn copy(project: &mut Project, from: &Path, to: &str) {
    if from.is_file() {
        project.write(to, fs::read(from).unwrap());
        return;
    }
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        copy(project, &entry.path(), &format!("{to}/{}", entry.file_name().display()));
    }
}
