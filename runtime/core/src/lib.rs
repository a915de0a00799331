//! A frame graph for Vulkan whose effects are written in Luau and WGSL.
//!
//! A [`Renderer`] runs a [`project`]'s features over a host's [`Scene`]. This one has a device of its own:
//!
//! ```
//! use framewright::feature::{FeatureRef, Runtime};
//! use framewright::glam::{Mat4, camera::rh::proj::directx::perspective};
//! use framewright::{Camera, Clock, GpuOptions, Renderer, project::Project, schema::Channel};
//!
//! let mut project = Project::in_memory();
//! project.insert("ramp.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return vec4f(in.uv, 0, 1); }");
//! project.insert("Ramp.renderFeature/init.luau", r#"return { render = function(ctx)
//!     ctx.enqueue { kind = "fragment", shader = "ramp", phase = "afterOpaque", outputs = { "@scene.shaded" } }
//! end }"#);
//! let mut runtime = Runtime::new(project, Default::default());
//! runtime.create_feature(&FeatureRef::Name("Ramp".into()), &[])?;
//!
//! let mut renderer = Renderer::with_gpu(runtime, &GpuOptions::default())?;
//! renderer.scene.cameras.push(Camera::new("main", [2, 1], Mat4::IDENTITY, perspective(1.0, 2.0, 0.1, 100.0)));
//! let mut frame = renderer.begin_frame(Clock::at_60_hz(0), &[])?;
//! let ticket = frame.read_back(0, Channel::Shaded)?;
//! frame.compile()?;
//! renderer.submit()?;
//! renderer.wait()?;
//! assert_eq!(renderer.take_pixels(ticket).unwrap().rgba, [[0.25, 0.5, 0.0, 1.0], [0.75, 0.5, 0.0, 1.0]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An engine lends its device with [`Device::borrow`](vulkan::Device::borrow) and [`Renderer::on_device`], names its
//! images in [`Renderer::channels`], and records the features between its own passes:
//!
//! ```no_run
//! # use framewright::{Clock, Error, Renderer, ash::vk, schema::Phase};
//! # fn draw_opaque(_: vk::CommandBuffer) {}
//! # fn draw_transparent(_: vk::CommandBuffer) {}
//! unsafe fn draw(renderer: &mut Renderer, commands: vk::CommandBuffer, clock: Clock) -> Result<Option<u64>, Error> {
//!     renderer.begin_frame(clock, &[])?.compile()?;
//!     draw_opaque(commands);
//!     unsafe { renderer.record_phase(commands, 0, Phase::AfterOpaque) }?;
//!     draw_transparent(commands);
//!     unsafe { renderer.record_phase(commands, 0, Phase::AfterTransparent) }?;
//!     // Once this frame's fence has signalled, pass its number to `Renderer::finish_frame`.
//!     Ok(renderer.frame_number())
//! }
//! ```
//!
//! Or it moves its own passes into the frame with [`Frame::graph`]. [`graph`] and [`vulkan`] also work alone, without
//! Luau or WGSL, as the `framewright-vulkan` crate.

#[cfg(not(panic = "unwind"))]
compile_error!("a script's errors unwind through Rust frames, so framewright needs `panic = \"unwind\"`");

pub mod assets;
mod error;
pub mod feature;
mod gpu;
mod host;
mod lower;
pub mod meter;
pub mod pass;
pub mod project;
mod renderer;
mod roster;
mod script;
mod system;
mod task;
#[cfg(test)]
mod tests;
mod workers;

pub use ash;
pub use error::Error;
pub use framewright_compiler::{check, dump, graph, shader};
pub use framewright_schema as schema;
pub use framewright_vulkan as vulkan;
pub use glam;
pub use gpu::{GpuOptions, HostIndices, HostMesh, MeshData, MeshId, Topology, VertexStream};
pub use host::{
    Camera, ChannelImage, ChannelImages, ChannelSource, Channels, Clock, Environment, Fusion, Options, RenderObject,
    Scene, SunShadow,
};
pub use renderer::{
    Contents, CpuTimes, Frame, Glimpse, ModelLoader, PassReport, Pixels, Probe, Promise, Readback, Renderer, Segments,
    Survey,
};
pub use system::with_enough_stack;
pub use workers::Workers;
