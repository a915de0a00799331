//! The built-in meshes: one unit across and centred, with `uv` (0, 0) at the top left of each face.
//!
//! Passes draw them in many instances, so they have every vertex input.

use std::f32::consts::{PI, TAU};

use framewright_vulkan::Resources;
use glam::Vec3;

use super::{MeshData, MeshId, Meshes};
use crate::{Error, pass::BuiltinMesh};

const SPHERE_COLUMNS: u32 = 48;
const SPHERE_ROWS: u32 = 24;

#[derive(Default)]
struct Primitive {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    uvs1: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

impl Meshes {
    /// Makes the mesh on its first use.
    pub fn builtin(&mut self, kind: BuiltinMesh, resources: Option<&mut Resources>) -> Result<MeshId, Error> {
        if let Some(&(_, id)) = self.builtin.iter().find(|(known, _)| *known == kind) {
            return Ok(id);
        }
        let mesh = self.upload(&build(kind).data(), None, resources)?;
        let id = self.insert(mesh);
        self.builtin.push((kind, id));
        Ok(id)
    }
}

fn build(kind: BuiltinMesh) -> Primitive {
    let mut mesh = Primitive::default();
    match kind {
        BuiltinMesh::Quad => mesh.face(Vec3::Z, Vec3::X, 0.0),
        BuiltinMesh::Plane => mesh.face(Vec3::Y, Vec3::X, 0.0),
        BuiltinMesh::Cube => {
            for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                mesh.face(normal, Vec3::Y.cross(normal), 0.5);
            }
            mesh.face(Vec3::Y, Vec3::X, 0.5);
            mesh.face(Vec3::NEG_Y, Vec3::X, 0.5);
        }
        BuiltinMesh::Sphere => mesh.grid(SPHERE_COLUMNS, SPHERE_ROWS, |u, v| {
            // The seam and the poles must meet exactly, or light leaks through them.
            let (east, north) = (u.fract() * TAU).sin_cos();
            let radius = (v.min(1.0 - v) * PI).sin();
            let normal = Vec3::new(-east * radius, (v * PI).cos(), -north * radius);
            (normal * 0.5, normal, Vec3::new(-north, 0.0, east))
        }),
    }
    mesh
}

impl Primitive {
    pub fn data(&self) -> MeshData<'_> {
        let Self { positions, normals, tangents, uvs, uvs1, colors, indices } = self;
        MeshData { positions, normals, tangents, uvs, uvs1, colors, indices, ..MeshData::default() }
    }

    fn face(&mut self, normal: Vec3, right: Vec3, distance: f32) {
        let up = normal.cross(right);
        self.grid(1, 1, |u, v| (normal * distance + right * (u - 0.5) + up * (0.5 - v), normal, right));
    }

    /// `surface` gives the position, normal and tangent at each `uv`.
    fn grid(&mut self, columns: u32, rows: u32, surface: impl Fn(f32, f32) -> (Vec3, Vec3, Vec3)) {
        let first = self.positions.len() as u32;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let uv = [column as f32 / columns as f32, row as f32 / rows as f32];
            let (position, normal, tangent) = surface(uv[0], uv[1]);
            self.positions.push(position.into());
            self.normals.push(normal.into());
            self.tangents.push(tangent.extend(1.0).into());
            self.uvs.push(uv);
            self.uvs1.push([0.0; 2]);
            self.colors.push([1.0; 4]);
            if row < rows && column < columns {
                let top = first + row * (columns + 1) + column;
                let bottom = top + columns + 1;
                self.indices.extend([top, bottom, bottom + 1, top, bottom + 1, top + 1]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ash::vk::VertexInputRate;

    use super::{super::Meshes, *};

    #[test]
    fn no_stride_is_zero_and_a_built_in_mesh_reads_nothing_by_instance() {
        let mut meshes = Meshes::default();
        let bare = MeshData { positions: &[[0.0; 3]], ..MeshData::default() };
        for (data, by_instance) in [(bare, 5), (build(BuiltinMesh::Cube).data(), 0)] {
            let layout = meshes.upload(&data, None, None).unwrap().layout;
            let bindings: Vec<_> = meshes.layout(layout).descriptions().map(|(binding, _)| binding).collect();
            assert!(bindings.iter().all(|binding| binding.stride >= 8));
            assert_eq!(bindings.iter().filter(|it| it.input_rate == VertexInputRate::INSTANCE).count(), by_instance);
        }
    }

    #[test]
    fn triangles_face_the_way_of_their_normals_and_u_follows_the_tangent() {
        for kind in [BuiltinMesh::Cube, BuiltinMesh::Sphere, BuiltinMesh::Plane, BuiltinMesh::Quad] {
            let mesh = build(kind);
            assert_eq!(mesh.positions.as_flattened().iter().fold(0.0f32, |most, value| most.max(value.abs())), 0.5);
            for &[a, b, c] in mesh.indices.as_chunks().0 {
                let [a, b, c] = [a, b, c].map(|index| index as usize);
                let edge = |from: usize, to: usize| Vec3::from(mesh.positions[to]) - Vec3::from(mesh.positions[from]);
                assert!(edge(a, b).cross(edge(a, c)).dot(mesh.normals[a].into()) >= 0.0, "{kind:?}");
                let along_u = edge(b, c) * (mesh.uvs[c][0] - mesh.uvs[b][0]);
                assert!(along_u.dot(Vec3::from_slice(&mesh.tangents[b])) >= 0.0, "{kind:?}");
            }
        }
    }
}
