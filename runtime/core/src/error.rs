//! What can stop a frame. An author's mistakes never do: they are diagnostics.

use framewright_compiler::graph::CompileError;

/// Why the renderer could not do what the host asked.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The device is missing, lacks something, is out of memory or is lost.
    #[error("{0}")]
    Device(#[from] framewright_vulkan::Error),
    /// The host's own declarations cannot work.
    #[error(transparent)]
    Graph(#[from] CompileError),
    /// The host passed a bad argument, or made calls out of order.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }
}
