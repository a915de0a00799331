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

use crate::{Error, pass::BuiltinMesh};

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
pub(crate) struct Layout {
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
pub(crate) struct LayoutId(u32);

pub(crate) struct Mesh {
    pub layout: LayoutId,
    streams: [Option<BufferRange>; INPUTS],
    pub indices: Option<(BufferRange, vk::IndexType)>,
    /// Unlike `indices`, this is known without a device.
    is_indexed: bool,
    /// Of indices, or else of vertices.
    pub count: u32,
    pub bounds: Option<Aabb>,
    /// The buffer and its size, if it is ours.
    pub owned: Option<(BufferId, u64)>,
}

impl Mesh {
    pub fn vertex_buffers(&self, fallbacks: BufferRange) -> [BufferRange; INPUTS] {
        std::array::from_fn(|input| {
            self.streams[input].unwrap_or_else(|| fallbacks.skip(input as u64 * FALLBACK_BYTES))
        })
    }
}

#[derive(Default)]
pub(crate) struct Meshes {
    meshes: FxHashMap<MeshId, Mesh>,
    made: u64,
    /// How many times each has been replaced, if it has.
    editions: FxHashMap<MeshId, u64>,
    layouts: Vec<Layout>,
    builtin: Vec<(BuiltinMesh, MeshId)>,
    /// The mesh of each model file that has been read, by its id, or why it has none.
    pub models: Vec<Result<MeshId, String>>,
}

impl Meshes {
    pub fn get(&self, id: MeshId) -> Option<&Mesh> {
        self.meshes.get(&id)
    }

    /// A number that stays the same for as long as a mesh does. A host's mesh can change unseen, and has none.
    pub fn edition(&self, id: MeshId) -> Option<u64> {
        self.get(id)?.owned.map(|_| self.editions.get(&id).copied().unwrap_or(0))
    }

    pub fn layout(&self, id: LayoutId) -> &Layout {
        &self.layouts[id.0 as usize]
    }

    /// Whether a mesh can be drawn in many instances, and from a count that the GPU gives.
    pub fn can_repeat(&self, id: MeshId) -> bool {
        self.get(id).is_some_and(|mesh| self.layout(mesh.layout).inputs.iter().all(Option::is_some) && mesh.is_indexed)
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

    pub fn insert(&mut self, mesh: Mesh) -> MeshId {
        self.made += 1;
        self.meshes.insert(MeshId(self.made), mesh);
        MeshId(self.made)
    }

    /// A mesh that the host may change or remove.
    pub fn editable(&self, id: MeshId) -> Result<&Mesh, Error> {
        let mesh = self.get(id).filter(|_| self.builtin.iter().all(|&(_, builtin)| builtin != id));
        mesh.ok_or_else(|| Error::invalid(format!("mesh {} is built in, removed or another renderer's", id.0)))
    }

    /// Puts `mesh` in the place of `id`, or removes it, freeing a buffer that is no longer used.
    pub fn replace(&mut self, id: MeshId, mesh: Option<Mesh>, resources: Option<&mut Resources>) {
        let kept = mesh.as_ref().and_then(|mesh| mesh.owned);
        *self.editions.entry(id).or_default() += 1;
        let old = match mesh {
            Some(mesh) => self.meshes.insert(id, mesh),
            None => self.editions.remove(&id).and(self.meshes.remove(&id)),
        };
        if let (Some((buffer, _)), Some(resources)) =
            (old.and_then(|old| old.owned).filter(|&old| Some(old) != kept), resources)
        {
            resources.destroy_buffer(buffer);
        }
    }
}
