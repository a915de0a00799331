//! What the renderer keeps on the device from frame to frame: pipelines, textures and meshes.

mod backend;
mod mesh;
mod needs;
mod pipeline;
mod pipelines;
mod textures;

pub use backend::GpuOptions;
pub(crate) use backend::{Backend, device_info};
use framewright_vulkan::Resources;
pub(crate) use mesh::Meshes;
pub use mesh::{HostIndices, HostMesh, MeshData, MeshId, Topology, VertexStream};
pub(crate) use pipeline::{FusedPass, MOST_COLORS, PipelineKey, program};
pub(crate) use pipelines::{PipelineId, Pipelines, Refusal};
pub(crate) use textures::{Textures, sampler, view_type};

/// Without a device it has only the meshes' shapes, which checks and dumps need too.
#[derive(Default)]
pub(crate) struct Store {
    pub meshes: Meshes,
    pub backend: Option<Backend>,
}

impl Store {
    pub fn resources(&mut self) -> Option<&mut Resources> {
        self.meshes_and_resources().1
    }

    pub fn meshes_and_resources(&mut self) -> (&mut Meshes, Option<&mut Resources>) {
        (&mut self.meshes, self.backend.as_mut().map(|backend| &mut backend.executor.resources))
    }
}
