//! Short ways to make the errors that authors see.

use framewright_schema::{Code, Diagnostic};

pub(crate) fn bad_file(message: String) -> Diagnostic {
    Diagnostic::new(Code::BadFile, message)
}

#[cold]
pub(crate) fn bad_declaration(message: String) -> Diagnostic {
    Diagnostic::new(Code::BadDeclaration, message)
}

/// Keeps the wording of an error out of the code that runs for every pass.
#[cold]
#[inline(never)]
pub(crate) fn worded(message: impl FnOnce() -> String) -> Diagnostic {
    bad_declaration(message())
}

/// Returns a `bad-declaration` error with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::assets::worded(|| format!($($message)+)));
        }
    }};
}

pub(crate) use require;
