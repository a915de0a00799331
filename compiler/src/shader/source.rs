//! An author's files, and errors that point into them.

use framewright_schema::{Code, Diagnostic, Location};

/// The text of one file.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Its path from the project's root, with forward slashes.
    pub file: &'a str,
    /// Its contents, with or without a byte order mark.
    pub text: &'a str,
}

/// Reads an imported file, given its path from the project's root.
///
/// It gives `Ok(None)` if there is no such file, and the reason if the file cannot or may not be read.
pub type ReadFile<'a> = dyn FnMut(&str) -> Result<Option<String>, String> + 'a;

pub(super) fn error(location: Location, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::ShaderError, message).at(location)
}
