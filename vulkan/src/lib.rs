//! Records Framewright's compiled frames into Vulkan command buffers.
//!
//! A [`Device`] is borrowed from a host or made by a [`Gpu`]. An [`Executor`] gives the graph compiler the driver's
//! sizes, keeps the memory behind each plan, and calls back once for each pass that runs. Only [`Gpu`] ever submits
//! or waits.
//!
//! ```
//! use framewright_schema::Format;
//! use framewright_vulkan::graph::*;
//! use framewright_vulkan::{Bind, Executor, Gpu, GpuOptions};
//!
//! let mut gpu = Gpu::new(&GpuOptions::default())?;
//! let mut executor = Executor::new(gpu.device());
//! let readback = executor.resources.create_readback("pixel", 4)?;
//!
//! let mut frame = Declarations::default();
//! frame.camera("main", Camera::of_size([1, 1]));
//! let red = ClearValue::color([1.0, 0.0, 0.0, 1.0]);
//! let image = frame.resource("image", Resource::image(ImageDesc::scaled(Format::Rgba8Unorm, 1.0)).cleared_to(red));
//! let pixel = frame.resource("pixel", Resource::buffer(4).imported(State::UNDEFINED, State::UNDEFINED));
//! frame.transfer("read").uses(Use::new(image, Usage::TransferRead)).uses(Use::new(pixel, Usage::TransferWrite));
//!
//! let mut compiler = Compiler::default();
//! let compiled = compiler.compile(&frame, &mut executor)?;
//! let commands = gpu.begin()?;
//! // SAFETY: nothing of a host's own is bound.
//! unsafe { executor.begin(&frame, compiled, &[Bind::new(pixel, readback)]) }?;
//! // SAFETY: the command buffer is recording, and the pass touches only what it declared.
//! unsafe { executor.record(commands, &frame, compiled, |pass| pass.copy(0, 1)) }?;
//! gpu.submit()?;
//! gpu.wait()?;
//! assert_eq!(executor.resources.read(readback), Some((1, &[255, 0, 0, 255][..])));
//! # Ok::<(), framewright_vulkan::Error>(())
//! ```
#![allow(unsafe_code, reason = "this crate is the Vulkan boundary")]

mod buffer_range;
mod commands;
pub mod convert;
mod device;
mod error;
mod executor;
mod gpu;
mod pipeline;
mod resources;
mod topology;

pub use ash::{self, vk};
pub use framewright_compiler::graph;

pub use buffer_range::BufferRange;
pub use device::{
    API_VERSION, Allocator, Dedicated, Device, ExtensionFeatures, Features, Footprint, FormatSupport, HostDevice,
    MAX_UNFINISHED_FRAMES, MIN_API_VERSION, MemoryBlock, MemoryLocation, MemoryRequest, OtherQueues,
};
pub use error::{Error, Result};
pub use executor::{
    Bind, Callbacks, Executor, FrameSegment, HostBuffer, HostImage, HostStructure, MAX_PARTS, Measurement,
    Measurements, Parts, PassContext, Progress, Queries, Signal, Target,
};
#[cfg(feature = "window")]
pub use gpu::WindowImage;
pub use gpu::{Gpu, GpuOptions, Messages};
pub use graph::resting;
pub use pipeline::{
    ColorTarget, Descriptor, DrawState, GraphicsDesc, MAX_DESCRIPTORS, Pipeline, PipelineLayout, Tessellation,
};
pub use resources::{BufferId, ImageId, KEEP_FRAMES, PassResources, ReadbackId, Resources, SamplerDesc};
pub use topology::Topology;
