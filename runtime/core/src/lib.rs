//! A frame graph for Vulkan whose effects are written in Luau and WGSL.

pub mod assets;
pub mod feature;
pub mod pass;
pub mod project;
mod renderer;
mod script;

pub use ash;
pub use framewright_compiler::{check, dump, graph, shader};
pub use framewright_schema as schema;
pub use framewright_vulkan as vulkan;
pub use glam;
pub use renderer::{
    Camera, ChannelImage, ChannelImages, ChannelSource, Channels, Clock, CpuTimes, Environment, Error, Frame,
    GpuOptions, HostIndices, HostMesh, MeshData, MeshId, Options, PassReport, Pixels, Readback, RenderObject, Renderer,
    Scene, SunShadow, Topology, VertexStream,
};
