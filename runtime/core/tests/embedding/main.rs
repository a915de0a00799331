//! The renderer inside a host's engine, on a borrowed device under synchronisation validation.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "the tests are a Vulkan host")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "their helpers fail by panicking")]

mod background;
mod cameras;
mod compressed;
mod engine;
mod lesser_devices;
mod lifecycle;
mod meshes;
mod native;
mod project;
mod refusals;
mod segments;
mod stereo;
mod stops;
mod supplied;
#[path = "../../../../vulkan/tests/executor/turn.rs"]
mod turn;
mod viewports;
