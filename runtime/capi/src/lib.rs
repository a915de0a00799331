//! Framewright's C interface, as `libframewright_capi`: the renderer, and all of `framewright-native`.
//! `include/framewright.h` is generated from these items.
#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "each call states its ownership and threading, as C callers expect")]

mod assets;
mod cameras;
mod channels;
mod features;
mod formats;
mod frame;
mod graph;
mod json;
mod meshes;
mod models;
mod readbacks;
mod renderer;
mod reports;
mod segments;
mod shader_passes;
mod surveys;
mod textures;
mod world;

pub use assets::*;
pub use cameras::*;
pub use channels::*;
pub use features::*;
use formats::format;
pub use frame::*;
pub use framewright_native::*;
pub use graph::*;
pub use meshes::*;
pub use models::*;
pub use readbacks::*;
pub use renderer::*;
pub use reports::*;
pub use segments::*;
pub use shader_passes::*;
pub use surveys::*;
pub use textures::*;
pub use world::*;
