//! Errors and warnings about what an author wrote.

use std::{fmt, sync::Arc};

keywords! {
    /// Whether a diagnostic fails a run.
    pub enum Severity: "severity" {
        Warning = "warning",
        Error = "error",
    }
}

keywords! {
    /// The kind of a diagnostic, for tools to match on.
    pub enum Code: "code" {
        BadFile = "bad-file",
        BadDeclaration = "bad-declaration",
        ScriptError = "script-error",
        ScriptLimit = "script-limit",
        ShaderError = "shader-error",
        VulkanValidation = "vulkan-validation",
        NotANumber = "not-a-number",
        UndeclaredProperty = "undeclared-property",
        UndeclaredSlot = "undeclared-slot",
        BoundsIgnored = "bounds-ignored",
        ExtensionIgnored = "extension-ignored",
        UnknownName = "unknown-name",
        ReadBeforeWrite = "read-before-write",
        LocalArray = "local-array",
        LateEarlyOut = "late-early-out",
        DerivativeAfterEarlyOut = "derivative-after-early-out",
    }
}

impl Code {
    /// The severity of every diagnostic with this code.
    pub fn severity(self) -> Severity {
        match self {
            Self::BadFile
            | Self::BadDeclaration
            | Self::ScriptError
            | Self::ScriptLimit
            | Self::ShaderError
            | Self::VulkanValidation
            | Self::NotANumber => Severity::Error,
            Self::UndeclaredProperty
            | Self::UndeclaredSlot
            | Self::BoundsIgnored
            | Self::ExtensionIgnored
            | Self::UnknownName
            | Self::ReadBeforeWrite
            | Self::LocalArray
            | Self::LateEarlyOut
            | Self::DerivativeAfterEarlyOut => Severity::Warning,
        }
    }
}

/// A place in an author's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The path from the project's root, with forward slashes.
    pub file: Arc<str>,
    /// Counted from 1; 0 means the file as a whole.
    pub line: u32,
    /// In characters, counted from 1; 0 means the line as a whole.
    pub column: u32,
}

impl Location {
    /// A line and column of `file`.
    pub fn new(file: impl Into<Arc<str>>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }

    /// A file as a whole.
    pub fn file(file: impl Into<Arc<str>>) -> Self {
        Self::new(file, 0, 0)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.file)?;
        [self.line, self.column].iter().take_while(|&&n| n > 0).try_for_each(|n| write!(formatter, ":{n}"))
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// Its kind, which also gives its severity.
    pub code: Code,
    /// What is wrong and what would work.
    pub message: String,
    /// Where, if a file is to blame.
    pub location: Option<Location>,
}

impl Diagnostic {
    /// A diagnostic that points at no file.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), location: None }
    }

    /// Points the diagnostic at `location`.
    pub fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self { location: location.into(), ..self }
    }

    /// Whether it fails a run.
    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(formatter, "{location}: ")?;
        }
        write!(formatter, "{}[{}]: {}", self.code.severity(), self.code, self.message)
    }
}

impl std::error::Error for Diagnostic {}
