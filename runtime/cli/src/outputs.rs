//! Keeps a command's outputs off its inputs, and off each other.
//!
//! Whatever can be told from the command line is refused before any time is spent. Scripts load files and name
//! captures as they run, though, so each write is checked again.

use std::path::{Path, PathBuf};

use framewright::project::{check_replaceable, write_atomically};
use framewright_scene::{Offscreen, real_path};

use crate::failure::{Failure, Result};

const READ: &str = "it is one of the files that this command reads";

/// A file to write, with what a message calls it, such as `--report`.
pub struct Output<'a> {
    pub role: &'a str,
    pub path: &'a Path,
}

impl Output<'_> {
    /// Fails if it is one of these files, which are the command's inputs.
    pub fn spare<'p>(&self, inputs: impl IntoIterator<Item = &'p PathBuf>) -> Result {
        self.refuse_if(inputs.into_iter().any(|input| self.is(input)), READ)
    }

    /// Fails if the scene has read it so far.
    pub fn spare_scene(&self, run: &Offscreen) -> Result {
        self.refuse_if(run.has_read(self.path), READ)
    }

    pub fn spare_output(&self, other: &Output<'_>) -> Result {
        self.refuse_if(self.is(other.path), &format!("{} writes it too", other.role))
    }

    /// Replaces the file in one step.
    pub fn write(&self, bytes: &[u8]) -> Result {
        check_replaceable(self.path).or_else(|error| self.refuse_if(true, &error.to_string()))?;
        write_atomically(self.path, bytes).map_err(|error| self.cannot_write(error))
    }

    pub fn cannot_write(&self, error: impl std::fmt::Display) -> Failure {
        Failure::Other(format!("cannot write `{}`: {error}", self.path.display()))
    }

    pub fn refuse_if(&self, refused: bool, reason: &str) -> Result {
        let Self { role, path } = self;
        let refusal = || format!("{role} may not replace `{}`: {reason}. Choose another name", path.display());
        if refused { Err(Failure::Usage(refusal())) } else { Ok(()) }
    }

    fn is(&self, other: &Path) -> bool {
        real_path(self.path) == real_path(other)
    }
}
