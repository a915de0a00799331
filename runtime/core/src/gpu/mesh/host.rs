//! Meshes that stay in a host's own buffers.
#![allow(unsafe_code, reason = "takes raw Vulkan handles")]

use ash::vk;
use framewright_compiler::graph::Aabb;
use framewright_vulkan::{BufferRange, Device};

use super::{Attribute, Layout, Mesh, Meshes, Topology, data::still_unless_given};
use crate::Error;

/// One vertex attribute in a host's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexStream {
    /// A buffer with vertex usage.
    pub buffer: vk::Buffer,
    /// Of the first vertex's attribute, in bytes.
    pub offset: u64,
    /// From one vertex to the next, in bytes.
    pub stride: u32,
    /// Any vertex format that a shader reads as floats.
    pub format: vk::Format,
}

impl VertexStream {
    fn check(&self, device: Option<&Device>) -> Result<(), Error> {
        let Self { buffer, offset, stride, format } = *self;
        if buffer == vk::Buffer::null() {
            return Err(Error::invalid("a vertex attribute has no buffer"));
        }
        let (_, align) = float_layout(format).ok_or_else(|| {
            Error::invalid(format!("a vertex attribute is {format:?}; use a float, normalised or scaled format"))
        })?;
        if !(offset | u64::from(stride)).is_multiple_of(align.into()) {
            return Err(Error::invalid(format!(
                "a {format:?} attribute has offset {offset} and stride {stride}; both must be multiples of {align}"
            )));
        }
        let Some(device) = device else { return Ok(()) };
        // SAFETY: the physical device is this instance's, and the format is one of Vulkan 1.0's.
        let support = unsafe { device.instance().get_physical_device_format_properties(device.physical(), format) };
        if !support.buffer_features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER) {
            return Err(Error::invalid(format!("the device cannot read vertex attributes of format {format:?}")));
        }
        match device.limits().max_vertex_input_binding_stride {
            most if stride > most => {
                Err(Error::invalid(format!("a vertex stride is {stride}; the device's most is {most}")))
            }
            _ => Ok(()),
        }
    }

    /// Splits its offset between the attribute and the binding.
    ///
    /// AMD's drivers count only the whole strides between a binding's start and its buffer's end, so a binding that
    /// starts inside the first vertex loses the last. Where that vertex starts is not known. It is no earlier than if
    /// this attribute were its last, so the binding starts there.
    fn attribute(&self) -> Attribute {
        let Self { offset, stride, format, .. } = *self;
        let (bytes, align) = float_layout(format).unwrap_or((stride, 1));
        let most = stride.saturating_sub(bytes).min(MOST_ATTRIBUTE_OFFSET / align * align);
        Attribute { format, stride, offset: offset.min(most.into()) as u32 }
    }
}

/// The `maxVertexInputAttributeOffset` that every device has.
const MOST_ATTRIBUTE_OFFSET: u32 = 2047;

/// Indices in a host's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostIndices {
    /// A buffer with index usage.
    pub buffer: vk::Buffer,
    /// Of the first index, in bytes.
    pub offset: u64,
    /// 16 or 32 bits.
    pub index_type: vk::IndexType,
}

/// A mesh in a host's buffers, interleaved or not. The attributes are those of [`MeshData`](super::MeshData).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the attributes are documented once, on `MeshData`")]
pub struct HostMesh {
    pub positions: VertexStream,
    pub normals: Option<VertexStream>,
    pub tangents: Option<VertexStream>,
    pub uvs: Option<VertexStream>,
    pub uvs1: Option<VertexStream>,
    pub colors: Option<VertexStream>,
    pub previous_positions: Option<VertexStream>,
    pub indices: Option<HostIndices>,
    /// How many indices are drawn, or else vertices.
    pub count: u32,
    pub topology: Topology,
    /// A box around it in object space. Without one it is never culled.
    pub bounds: Option<Aabb>,
}

impl HostMesh {
    /// Triangles of `count` vertices that have only positions.
    pub fn new(positions: VertexStream, count: u32) -> Self {
        Self {
            positions,
            normals: None,
            tangents: None,
            uvs: None,
            uvs1: None,
            colors: None,
            previous_positions: None,
            indices: None,
            count,
            topology: Topology::Triangles,
            bounds: None,
        }
    }
}

impl Meshes {
    /// Checks a host's mesh, as far as that can be done without reading its buffers.
    pub fn borrow(&mut self, mesh: &HostMesh, device: Option<&Device>) -> Result<Mesh, Error> {
        let mut streams = [
            Some(mesh.positions),
            mesh.normals,
            mesh.tangents,
            mesh.uvs,
            mesh.uvs1,
            mesh.colors,
            mesh.previous_positions,
        ];
        still_unless_given(&mut streams);
        streams.iter().flatten().try_for_each(|stream| stream.check(device))?;
        if mesh.bounds.is_some_and(|Aabb { min, max }| !(min.is_finite() && max.is_finite() && min.cmple(max).all())) {
            return Err(Error::invalid("a mesh's bounds must be finite, with `min` no greater than `max`"));
        }
        if let Some(HostIndices { buffer, offset, index_type }) = mesh.indices {
            let aligned = match index_type {
                vk::IndexType::UINT16 => offset % 2 == 0,
                vk::IndexType::UINT32 => offset % 4 == 0,
                _ => false,
            };
            if buffer == vk::Buffer::null() || !aligned {
                return Err(Error::invalid(
                    "indices need a buffer, 16 or 32 bits each, and an offset of whole indices",
                ));
            }
        }
        let range = |buffer, offset| BufferRange { buffer, offset, bytes: vk::WHOLE_SIZE };
        let inputs = streams.map(|stream| stream.map(|stream| stream.attribute()));
        let binding = |stream: VertexStream| range(stream.buffer, stream.offset - u64::from(stream.attribute().offset));
        Ok(Mesh {
            layout: self.intern(Layout { inputs, topology: mesh.topology }),
            streams: streams.map(|stream| stream.map(binding)),
            indices: mesh.indices.map(|indices| (range(indices.buffer, indices.offset), indices.index_type)),
            is_indexed: mesh.indices.is_some(),
            count: mesh.count,
            bounds: mesh.bounds,
            owned: None,
        })
    }
}

/// The size and alignment of an attribute that shaders read as 32-bit floats, or `None` for any other format.
fn float_layout(format: vk::Format) -> Option<(u32, u32)> {
    // Vulkan numbers the formats of one width in families of equal length, with the two integer ones side by side.
    let raw = format.as_raw();
    let (first, family, integers, align, sizes): (_, _, _, _, &[u32]) = match raw {
        9..=50 => (vk::Format::R8_UNORM, 7, 4..6, 1, &[1, 2, 3, 3, 4, 4]),
        51..=57 => (vk::Format::A8B8G8R8_UNORM_PACK32, 7, 4..6, 4, &[4]),
        58..=69 => (vk::Format::A2R10G10B10_UNORM_PACK32, 6, 4..6, 4, &[4, 4]),
        70..=97 => (vk::Format::R16_UNORM, 7, 4..6, 2, &[2, 4, 6, 8]),
        98..=109 => (vk::Format::R32_UINT, 3, 0..2, 4, &[4, 8, 12, 16]),
        _ => return (format == vk::Format::B10G11R11_UFLOAT_PACK32).then_some((4, 4)),
    };
    let index = (raw - first.as_raw()) as usize;
    (!integers.contains(&(index % family))).then_some((sizes[index / family], align))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vertex_of_an_interleaved_buffer_lies_in_a_whole_stride_of_its_binding() {
        use vk::Format as F;
        let attributes = [(0, 12, F::R32G32B32_SFLOAT), (12, 8, F::R16G16B16A16_SNORM), (20, 4, F::R8G8B8A8_UNORM)];
        for start in [0, 4, 24, 100] {
            for (within, bytes, format) in attributes {
                let stream = VertexStream { buffer: vk::Buffer::null(), offset: start + within, stride: 24, format };
                let offset = u64::from(stream.attribute().offset);
                let buffer_end = start + 3 * 24;
                assert!((buffer_end - (stream.offset - offset)) / 24 >= 3 && offset + bytes <= 24, "{stream:?}");
            }
        }
    }
}
