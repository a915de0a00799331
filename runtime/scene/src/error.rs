//! What stops a scene from being drawn.

use framewright::schema::{Code, Diagnostic, Location};

/// Why a scene could not be drawn at all. Lesser faults go to the runtime's diagnostics.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The scene cannot be loaded.
    #[error(transparent)]
    Scene(#[from] Diagnostic),
    /// The renderer or its device failed.
    #[error(transparent)]
    Renderer(#[from] framewright::Error),
}

pub(crate) fn bad_file(message: impl Into<String>, location: impl Into<Option<Location>>) -> Diagnostic {
    Diagnostic::new(Code::BadFile, message).at(location)
}
