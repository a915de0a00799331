//! A vertex, and what can move it.

use glam::{Vec2, Vec3, Vec4};

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: [f32; 4],
    pub uv: [f32; 2],
    pub uv1: [f32; 2],
    pub color: [f32; 4],
}

/// Gives the corners of each face, which it shares with no other, the face's normal.
pub fn flatten(vertices: &mut [Vertex], indices: &[u32]) {
    for face in indices.as_chunks::<3>().0 {
        let [a, b, c] = face.map(|corner| Vec3::from(vertices[corner as usize].position));
        let normal = (b - a).normalize_or_zero().cross((c - a).normalize_or_zero()).normalize_or(Vec3::Z);
        face.iter().for_each(|&corner| vertices[corner as usize].normal = normal.into());
    }
}

/// Offsets for each vertex. A list is empty where the target leaves that attribute alone.
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
}

/// Four of the joints that move one vertex.
pub struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

impl Influence {
    pub fn weighted(&self) -> impl Iterator<Item = (usize, f32)> {
        self.joints.map(usize::from).into_iter().zip(self.weights).filter(|&(_, weight)| weight != 0.0)
    }
}
