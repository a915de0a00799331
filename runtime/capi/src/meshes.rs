//! Meshes, in the host's buffers or copied from its memory.

use std::ffi::c_char;

use framewright::{
    HostIndices, HostMesh, MeshData, MeshId, Topology, VertexStream,
    ash::vk::Handle,
    graph::Aabb,
    schema::{BuiltinMesh, Keyword, unknown_name},
};

use crate::{boundary::*, vulkan_names::*, *};

/// A mesh of one renderer.
pub type FwMesh = u64;

/// What a list of vertices makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwTopology(pub u32);

#[allow(missing_docs, reason = "they are Vulkan's lists of the same names")]
impl FwTopology {
    pub const TRIANGLES: Self = Self(0);
    pub const LINES: Self = Self(1);
    pub const POINTS: Self = Self(2);

    fn get(self) -> Outcome<Topology> {
        choice::<Self, _>(self.0, &[Topology::Triangles, Topology::Lines, Topology::Points])
    }
}

/// One vertex attribute in a host's buffer.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FwVertexStream {
    /// A buffer with vertex usage, or null if the mesh lacks this attribute.
    pub buffer: VkBuffer,
    /// Of the first vertex's attribute, in bytes.
    pub offset: u64,
    /// From one vertex to the next, in bytes.
    pub stride: u32,
    /// Any float, normalised or scaled format.
    pub format: VkFormat,
}

/// A mesh in a host's buffers, interleaved or not. Front faces wind anticlockwise in a right-handed world.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwHostMesh {
    /// `sizeof(FwHostMesh)`.
    pub size: usize,
    /// In object space. It is the only attribute that a mesh must have.
    pub positions: FwVertexStream,
    /// In object space.
    pub normals: FwVertexStream,
    /// In object space, with the sign of the bitangent last.
    pub tangents: FwVertexStream,
    /// The first set of texture coordinates.
    pub uvs: FwVertexStream,
    /// The second set.
    pub uvs1: FwVertexStream,
    /// Linear colours.
    pub colors: FwVertexStream,
    /// The positions a frame ago, for a mesh that deforms.
    pub previous_positions: FwVertexStream,
    /// A buffer with index usage, or null to draw the vertices in order.
    pub index_buffer: VkBuffer,
    /// Of the first index, in bytes.
    pub index_offset: u64,
    /// 16 or 32 bits.
    pub index_type: VkIndexType,
    /// How many indices are drawn, or else vertices.
    pub count: u32,
    /// What they make.
    pub topology: FwTopology,
    /// A box around it in object space. With null it is never culled.
    pub bounds: *const FwBox,
}

/// A mesh in memory. Each array but the positions may be null. The attributes are those of `FwHostMesh`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwMeshData {
    /// `sizeof(FwMeshData)`.
    pub size: usize,
    /// How many vertices each attribute has.
    pub vertex_count: usize,
    /// 3 floats each.
    pub positions: *const f32,
    /// 3 floats each.
    pub normals: *const f32,
    /// 4 floats each.
    pub tangents: *const f32,
    /// 2 floats each.
    pub uvs: *const f32,
    /// 2 floats each.
    pub uvs1: *const f32,
    /// 4 floats each.
    pub colors: *const f32,
    /// 3 floats each.
    pub previous_positions: *const f32,
    /// With none, the vertices are drawn in order.
    pub indices: *const u32,
    /// How many.
    pub index_count: usize,
    /// What they make.
    pub topology: FwTopology,
}

versioned!(FwHostMesh, FwMeshData);

unsafe fn host_mesh(mesh: &FwHostMesh) -> Outcome<HostMesh> {
    let stream = |FwVertexStream { buffer, offset, stride, format }| {
        (!buffer.is_null()).then_some(VertexStream { buffer, offset, stride, format })
    };
    let indices = HostIndices { buffer: mesh.index_buffer, offset: mesh.index_offset, index_type: mesh.index_type };
    Ok(HostMesh {
        positions: required(stream(mesh.positions), "positions.buffer")?,
        normals: stream(mesh.normals),
        tangents: stream(mesh.tangents),
        uvs: stream(mesh.uvs),
        uvs1: stream(mesh.uvs1),
        colors: stream(mesh.colors),
        previous_positions: stream(mesh.previous_positions),
        indices: (!indices.buffer.is_null()).then_some(indices),
        count: mesh.count,
        topology: mesh.topology.get()?,
        // SAFETY: the caller's pointer is null or valid.
        bounds: unsafe { mesh.bounds.as_ref() }.map(Aabb::from),
    })
}

unsafe fn attribute<'a, const FLOATS: usize>(floats: *const f32, vertices: usize) -> Outcome<&'a [[f32; FLOATS]]> {
    // SAFETY: the caller's pointer is null or to that many vertices.
    unsafe { array(floats.cast(), if floats.is_null() { 0 } else { vertices }, "an attribute") }
}

pub(crate) unsafe fn mesh_data<'a>(data: &FwMeshData) -> Outcome<MeshData<'a>> {
    let vertices = data.vertex_count;
    // SAFETY: the caller's pointers are null or to as many elements as it says.
    unsafe {
        Ok(MeshData {
            positions: array(data.positions.cast(), vertices, "positions")?,
            normals: attribute(data.normals, vertices)?,
            tangents: attribute(data.tangents, vertices)?,
            uvs: attribute(data.uvs, vertices)?,
            uvs1: attribute(data.uvs1, vertices)?,
            colors: attribute(data.colors, vertices)?,
            previous_positions: attribute(data.previous_positions, vertices)?,
            indices: array(data.indices, data.index_count, "indices")?,
            topology: data.topology.get()?,
        })
    }
}

/// Registers a mesh that stays in the host's buffers. If `*mesh` is 0 it gets a new id. Otherwise that mesh is pointed
/// at these buffers from the next frame on, as when skinning swaps its outputs.
///
/// Ownership: the buffers stay the host's. They must hold every vertex that is drawn, and live until every frame that
/// was begun with the mesh has finished. The host makes its writes to them visible to vertex input.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_mesh_import(
    renderer: *mut FwRenderer,
    desc: *const FwHostMesh,
    mesh: *mut FwMesh,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `import_mesh`.
    unsafe {
        with(renderer, |Host { renderer, .. }| {
            let (desc, mesh) = (host_mesh(&read(desc)?)?, required(mesh.as_mut(), "mesh")?);
            match *mesh {
                0 => *mesh = renderer.import_mesh(&desc)?.0,
                id => renderer.reimport_mesh(MeshId(id), &desc)?,
            }
            Ok(())
        })
    }
}

/// Copies a mesh to the device, in the next frame. If `*mesh` is 0 it gets a new id. Otherwise that mesh is replaced.
///
/// Ownership: the data is copied. It is the renderer's, until `fw_mesh_remove`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_mesh_upload(
    renderer: *mut FwRenderer,
    data: *const FwMeshData,
    mesh: *mut FwMesh,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |Host { renderer, .. }| {
            let (data, mesh) = (mesh_data(&read(data)?)?, required(mesh.as_mut(), "mesh")?);
            match *mesh {
                0 => *mesh = renderer.add_mesh(&data)?.0,
                id => renderer.update_mesh(MeshId(id), &data)?,
            }
            Ok(())
        })
    }
}

/// Forgets a mesh. Objects that still name it are not drawn.
///
/// Ownership: frees an uploaded mesh once no frame in flight uses it.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_mesh_remove(renderer: *mut FwRenderer, mesh: FwMesh) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.remove_mesh(MeshId(mesh));
            Ok(())
        })
    }
}

/// Gives a mesh that is one unit across and centred: "cube", "sphere", "plane" or "quad".
///
/// Ownership: the renderer's.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_mesh_builtin(
    renderer: *mut FwRenderer,
    name: *const c_char,
    mesh: *mut FwMesh,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (name, known) = (text(name, "name")?, BuiltinMesh::ALL.iter().map(|kind| kind.name()));
            let kind = BuiltinMesh::from_name(name).ok_or_else(|| invalid(unknown_name("mesh", name, known)))?;
            output(mesh, "mesh")?.write(host.renderer.builtin_mesh(kind)?.0);
            Ok(())
        })
    }
}

/// Gives the box around a mesh, in object space. It is an error if the mesh has none.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_mesh_bounds(renderer: *mut FwRenderer, mesh: FwMesh, bounds: *mut FwBox) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let found =
                host.renderer.mesh_bounds(MeshId(mesh)).ok_or_else(|| invalid(format!("mesh {mesh} has no bounds")))?;
            output(bounds, "bounds")?.write(FwBox { min: found.min.into(), max: found.max.into() });
            Ok(())
        })
    }
}
