//! The C interface of the lower level, as `libframewright_native`. `include/framewright_native.h` is generated from
//! these items, and states the rules that all of them share. `framewright-capi` has all of it too.
#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "each call states its ownership and threading, as C callers expect")]

mod allocator;
mod binds;
#[doc(hidden)]
pub mod boundary;
mod context;
mod declared;
mod device;
mod executor;
mod features;
mod float_mode;
mod graph;
mod owned;
mod parts;
mod passes;
mod reports;
mod result;
mod segments;
mod uses;
mod values;

/// cbindgen:ignore
#[doc(hidden)]
pub mod vulkan_names;

pub use allocator::*;
pub use binds::*;
pub use context::*;
pub use declared::*;
pub use device::*;
pub use executor::*;
pub use features::*;
pub use graph::*;
pub use owned::*;
pub use parts::*;
pub use passes::*;
pub use reports::*;
pub use result::*;
pub use segments::*;
pub use uses::*;
pub use values::*;
