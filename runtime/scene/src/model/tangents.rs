//! MikkTSpace tangents, which glTF prescribes for a normal-mapped primitive that has none.

use std::collections::HashMap;

use super::Vertex;

struct Corners<'a> {
    vertices: &'a [Vertex],
    indices: &'a [u32],
    second_uv: bool,
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.vertices[self.indices[face * 3 + corner] as usize]
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let vertex = self.vertex(face, corner);
        let [u, v] = if self.second_uv { vertex.uv1 } else { vertex.uv };
        // MikkTSpace's v runs up the image, glTF's down.
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[face * 3 + corner] = space.tangent_encoded();
        }
    }
}

/// Gives each vertex its tangent, splitting those whose faces disagree. Returns the old index of each new vertex.
pub fn generate(vertices: &mut Vec<Vertex>, indices: &mut [u32], second_uv: bool) -> Vec<u32> {
    let tangents = indices.iter().map(|&index| vertices[index as usize].tangent).collect();
    let mut corners = Corners { vertices, indices, second_uv, tangents };
    // The error type has no values.
    let _ = bevy_mikktspace::generate_tangents(&mut corners);
    let tangents = corners.tangents;

    let (mut split, mut origins, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, tangent) in indices.iter_mut().zip(tangents) {
        let old = *index;
        *index = *known.entry((old, tangent.map(f32::to_bits))).or_insert_with(|| {
            split.push(Vertex { tangent, ..vertices[old as usize] });
            origins.push(old);
            origins.len() as u32 - 1
        });
    }
    *vertices = split;
    origins
}
