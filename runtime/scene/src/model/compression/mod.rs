//! The compression extensions, each over the crate that decodes it.

pub mod draco;
pub mod meshopt;
pub mod webp;
