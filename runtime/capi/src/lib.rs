//! Framewright's C interface, as `libframewright_capi`. `include/framewright.h` is generated from these items, and
//! states the rules that all of them share.
#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "each call states its ownership and threading, as C callers expect")]

mod assets;
mod boundary;
mod cameras;
mod device;
mod float_mode;
mod frame;
mod graph;
mod meshes;
mod parts;
mod renderer;
mod reports;
mod result;
mod segments;
mod shader_passes;
mod world;

/// cbindgen:ignore
mod vulkan_names;

pub use assets::*;
pub use cameras::*;
pub use device::*;
pub use frame::*;
pub use graph::*;
pub use meshes::*;
pub use parts::*;
pub use renderer::*;
pub use reports::*;
pub use result::*;
pub use segments::*;
pub use shader_passes::*;
pub use world::*;
