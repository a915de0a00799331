//! The meshes that geometry passes draw: the renderer's own, and those in a host's buffers.

mod data;
mod host;
mod primitives;

use ash::vk;
pub use data::MeshData;
use framewright_compiler::{graph::Aabb, shader::VertexInput};
pub use framewright_vulkan::Topology;
use framewright_vulkan::{BufferId, BufferRange, Resources};
pub use host::{HostIndices, HostMesh, VertexStream};
use rustc_hash::FxHashMap;

use super::{Error, Renderer};
use crate::pass::BuiltinMesh;

const INPUTS: usize = VertexInput::ALL.len();
const FALLBACK_BYTES: u64 = size_of::<[f32; 4]>() as u64;

/// A mesh of one renderer. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub u64);

/// How one attribute lies in its binding.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Attribute {
    format: vk::Format,
    stride: u32,
    offset: u32,
}

/// The part of a mesh that its pipelines depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Layout {
    /// Each [`VertexInput`] that the mesh has.
    inputs: [Option<Attribute>; INPUTS],
    pub topology: Topology,
}

impl Layout {
    /// Each input has a binding of its own, so that it can come from any buffer.
    ///
    /// A missing one is read once for each instance, because the portability subset of macOS forbids a stride of 0.
    /// There is one fallback to read, so a mesh that is drawn in many instances must have every input.
    pub fn descriptions(
        &self,
    ) -> impl Iterator<Item = (vk::VertexInputBindingDescription, vk::VertexInputAttributeDescription)> {
        (0..).zip(self.inputs).map(|(binding, input)| {
            let missing =
                Attribute { format: vk::Format::R32G32B32A32_SFLOAT, stride: FALLBACK_BYTES as u32, offset: 0 };
            let Attribute { format, stride, offset } = input.unwrap_or(missing);
            let input_rate = if input.is_some() { vk::VertexInputRate::VERTEX } else { vk::VertexInputRate::INSTANCE };
            (
                vk::VertexInputBindingDescription { binding, stride, input_rate },
                vk::VertexInputAttributeDescription { location: binding, binding, format, offset },
            )
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LayoutId(u32);

pub(super) struct Mesh {
    pub layout: LayoutId,
    streams: [Option<BufferRange>; INPUTS],
    pub indices: Option<(BufferRange, vk::IndexType)>,
    /// Of indices, or else of vertices.
    pub count: u32,
    pub bounds: Option<Aabb>,
    /// The buffer and its size, if it is ours.
    owned: Option<(BufferId, u64)>,
}

impl Mesh {
    pub fn vertex_buffers(&self, fallbacks: BufferRange) -> [BufferRange; INPUTS] {
        std::array::from_fn(|input| {
            self.streams[input].unwrap_or_else(|| fallbacks.skip(input as u64 * FALLBACK_BYTES))
        })
    }
}

#[derive(Default)]
pub(super) struct Meshes {
    meshes: FxHashMap<MeshId, Mesh>,
    made: u64,
    layouts: Vec<Layout>,
    builtin: Vec<(BuiltinMesh, MeshId)>,
}

impl Meshes {
    pub fn get(&self, id: MeshId) -> Option<&Mesh> {
        self.meshes.get(&id)
    }

    pub fn layout(&self, id: LayoutId) -> &Layout {
        &self.layouts[id.0 as usize]
    }

    pub fn builtin(&mut self, kind: BuiltinMesh, resources: Option<&mut Resources>) -> Result<MeshId, Error> {
        if let Some(&(_, id)) = self.builtin.iter().find(|(known, _)| *known == kind) {
            return Ok(id);
        }
        let mesh = self.upload(&primitives::build(kind).data(), None, resources)?;
        let id = self.insert(mesh);
        self.builtin.push((kind, id));
        Ok(id)
    }

    /// What [`Mesh::vertex_buffers`] reads missing inputs from.
    pub fn fallbacks() -> [[f32; 4]; INPUTS] {
        VertexInput::ALL.map(VertexInput::fallback)
    }

    fn intern(&mut self, layout: Layout) -> LayoutId {
        let index = self.layouts.iter().position(|known| *known == layout).unwrap_or_else(|| {
            self.layouts.push(layout);
            self.layouts.len() - 1
        });
        LayoutId(index as u32)
    }

    fn insert(&mut self, mesh: Mesh) -> MeshId {
        self.made += 1;
        self.meshes.insert(MeshId(self.made), mesh);
        MeshId(self.made)
    }

    /// A mesh that the host may change or remove.
    fn editable(&self, id: MeshId) -> Result<&Mesh, Error> {
        let mesh = self.get(id).filter(|_| self.builtin.iter().all(|&(_, builtin)| builtin != id));
        mesh.ok_or_else(|| Error::invalid(format!("mesh {} is built in, removed or another renderer's", id.0)))
    }

    /// Puts `mesh` in the place of `id`, or removes it, freeing a buffer that is no longer used.
    fn replace(&mut self, id: MeshId, mesh: Option<Mesh>, resources: Option<&mut Resources>) {
        let kept = mesh.as_ref().and_then(|mesh| mesh.owned);
        let old = match mesh {
            Some(mesh) => self.meshes.insert(id, mesh),
            None => self.meshes.remove(&id),
        };
        if let (Some((buffer, _)), Some(resources)) =
            (old.and_then(|old| old.owned).filter(|&old| Some(old) != kept), resources)
        {
            resources.destroy_buffer(buffer);
        }
    }
}

impl Renderer {
    /// Copies a mesh to the device.
    pub fn add_mesh(&mut self, data: &MeshData<'_>) -> Result<MeshId, Error> {
        self.between_frames()?;
        let mesh =
            self.meshes.upload(data, None, self.backend.as_mut().map(|backend| &mut backend.executor.resources))?;
        Ok(self.meshes.insert(mesh))
    }

    /// Replaces a mesh's data from the next frame on. It is safe to do every frame.
    pub fn update_mesh(&mut self, id: MeshId, data: &MeshData<'_>) -> Result<(), Error> {
        self.between_frames()?;
        let mut resources = self.backend.as_mut().map(|backend| &mut backend.executor.resources);
        let mesh = self.meshes.upload(data, self.meshes.editable(id)?.owned, resources.as_deref_mut())?;
        self.meshes.replace(id, Some(mesh), resources);
        Ok(())
    }

    /// Forgets a mesh. Objects that still name it are not drawn.
    pub fn remove_mesh(&mut self, id: MeshId) {
        if self.meshes.editable(id).is_ok() {
            self.meshes.replace(id, None, self.backend.as_mut().map(|backend| &mut backend.executor.resources));
        }
    }

    /// One of the meshes that are one unit across and centred.
    pub fn builtin_mesh(&mut self, kind: BuiltinMesh) -> Result<MeshId, Error> {
        self.meshes.builtin(kind, self.backend.as_mut().map(|backend| &mut backend.executor.resources))
    }

    /// The box around a mesh, in object space.
    pub fn mesh_bounds(&self, id: MeshId) -> Option<Aabb> {
        self.meshes.get(id)?.bounds
    }

    /// A compiled frame has chosen its pipelines by the meshes' layouts, and uploads wait for the next one.
    fn between_frames(&self) -> Result<(), Error> {
        match self.recording.stage {
            super::record::Stage::Compiled | super::record::Stage::Recording => {
                Err(Error::invalid("meshes cannot change between compiling a frame and recording its end"))
            }
            _ => Ok(()),
        }
    }
}
