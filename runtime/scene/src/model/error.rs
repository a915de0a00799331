//! Why a model is refused, and where.

/// Why a model was refused.
#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// The line and column of a syntax error, or zeros.
    pub position: (u32, u32),
}

impl Error {
    pub(super) fn within(self, noun: &str, index: usize) -> Self {
        Self { message: format!("{noun} {index}: {}", self.message), ..self }
    }
}

impl<T: Into<String>> From<T> for Error {
    fn from(message: T) -> Self {
        Self { message: message.into(), position: (0, 0) }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
