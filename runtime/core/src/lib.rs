//! A frame graph for Vulkan whose effects are written in Luau and WGSL.

pub mod assets;
pub mod feature;
pub mod pass;
pub mod project;
mod script;
