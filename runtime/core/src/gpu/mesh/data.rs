//! Meshes that the renderer copies from the host's memory.

use ash::vk;
use bytemuck::cast_slice;
use framewright_compiler::{graph::Aabb, shader::VertexInput};
use framewright_vulkan::{BufferId, Resources};
use glam::Vec3;

use super::{Attribute, INPUTS, Layout, Mesh, Meshes, Topology};
use crate::Error;

/// A mesh on the CPU. Every list but the positions may be empty; the rest have one entry for each position.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshData<'a> {
    /// In object space.
    pub positions: &'a [[f32; 3]],
    /// In object space.
    pub normals: &'a [[f32; 3]],
    /// In object space, with the sign of the bitangent last.
    pub tangents: &'a [[f32; 4]],
    /// The first set of texture coordinates.
    pub uvs: &'a [[f32; 2]],
    /// The second set.
    pub uvs1: &'a [[f32; 2]],
    /// Linear colours.
    pub colors: &'a [[f32; 4]],
    /// The positions a frame ago, for a mesh that deforms.
    pub previous_positions: &'a [[f32; 3]],
    /// Without any, the vertices are drawn in order.
    pub indices: &'a [u32],
    /// What they make up.
    pub topology: Topology,
}

impl MeshData<'_> {
    /// In the order of [`VertexInput`].
    fn streams(&self) -> [&[f32]; INPUTS] {
        [
            self.positions.as_flattened(),
            self.normals.as_flattened(),
            self.tangents.as_flattened(),
            self.uvs.as_flattened(),
            self.uvs1.as_flattened(),
            self.colors.as_flattened(),
            self.previous_positions.as_flattened(),
        ]
    }

    /// Gives the number of indices or vertices to draw.
    fn validate(&self) -> Result<u32, Error> {
        let vertices = self.positions.len();
        if vertices == 0 {
            return Err(Error::invalid("a mesh needs at least one position"));
        }
        for (input, stream) in VertexInput::ALL.into_iter().zip(self.streams()) {
            let entries = stream.len() / input.components() as usize;
            if entries != 0 && entries != vertices {
                return Err(Error::invalid(format!("a mesh has {vertices} positions, but {entries} of {input:?}")));
            }
        }
        if let Some(index) = self.indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(Error::invalid(format!("a mesh has the index {index}, but only {vertices} vertices")));
        }
        let count = if self.indices.is_empty() { vertices } else { self.indices.len() };
        count.try_into().map_err(|_| Error::invalid("a mesh has more than 2³² vertices or indices"))
    }

    fn bounds(&self) -> Option<Aabb> {
        let empty = Aabb { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        let bounds = self
            .positions
            .iter()
            .map(|&position| Vec3::from(position))
            .fold(empty, |bounds, position| Aabb { min: bounds.min.min(position), max: bounds.max.max(position) });
        (bounds.min.is_finite() && bounds.max.is_finite()).then_some(bounds)
    }
}

impl Meshes {
    /// Lays the lists end to end in one buffer: in `reusable`, if that is the right size.
    pub fn upload(
        &mut self,
        data: &MeshData<'_>,
        reusable: Option<(BufferId, u64)>,
        resources: Option<&mut Resources>,
    ) -> Result<Mesh, Error> {
        let count = data.validate()?;
        let streams = data.streams();
        let mut inputs: [_; INPUTS] = std::array::from_fn(|input| {
            let components = VertexInput::ALL[input].components();
            let format = match components {
                2 => vk::Format::R32G32_SFLOAT,
                3 => vk::Format::R32G32B32_SFLOAT,
                _ => vk::Format::R32G32B32A32_SFLOAT,
            };
            (!streams[input].is_empty()).then_some(Attribute { format, stride: components * 4, offset: 0 })
        });
        still_unless_given(&mut inputs);
        let layout = self.intern(Layout { inputs, topology: data.topology });
        let mut mesh = Mesh {
            layout,
            streams: [None; INPUTS],
            indices: None,
            is_indexed: !data.indices.is_empty(),
            count,
            bounds: data.bounds(),
            owned: None,
        };
        let Some(resources) = resources else { return Ok(mesh) };

        let bytes =
            (streams.iter().map(|stream| size_of_val(*stream)).sum::<usize>() + size_of_val(data.indices)) as u64;
        let reused = reusable.filter(|&(_, size)| size == bytes).map(|(buffer, _)| buffer);
        let buffer = reused.map_or_else(|| resources.create_buffer("mesh", bytes), Ok)?;
        mesh.owned = Some((buffer, bytes));
        let mut offset = 0;
        let mut append = |part: &[u8]| {
            if part.is_empty() {
                return Ok(None);
            }
            let start = offset;
            offset += part.len() as u64;
            resources.write_buffer(buffer, start, part)?;
            resources.buffer(buffer).map(|whole| Some(whole.skip(start)))
        };
        let written = append(cast_slice(data.indices)).and_then(|indices| {
            mesh.indices = indices.map(|range| (range, vk::IndexType::UINT32));
            mesh.streams
                .iter_mut()
                .zip(streams)
                .try_for_each(|(range, stream)| append(cast_slice(stream)).map(|at| *range = at))
        });
        if written.is_err() && reused.is_none() {
            resources.destroy_buffer(buffer);
        }
        written?;
        still_unless_given(&mut mesh.streams);
        Ok(mesh)
    }
}

/// A mesh with no previous positions has not deformed.
pub(super) fn still_unless_given<T: Copy>(inputs: &mut [Option<T>; INPUTS]) {
    let previous = VertexInput::PreviousPosition as usize;
    inputs[previous] = inputs[previous].or(inputs[VertexInput::Position as usize]);
}
