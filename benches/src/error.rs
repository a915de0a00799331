//! A benchmark stops at its first error, of whatever kind.

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
