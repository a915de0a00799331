//! Morph targets and skinning.

use std::borrow::Cow;

use framewright::Topology;
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::{
    Geometry, Vertex,
    vertex::{Influence, flatten},
};

/// A geometry's vertices and indices in one pose.
pub struct Shape<'a> {
    pub vertices: Cow<'a, [Vertex]>,
    pub indices: Cow<'a, [u32]>,
}

impl Geometry {
    /// How many joints a skin needs to move it.
    pub(super) fn joints_needed(&self) -> usize {
        self.influences.iter().flatten().flat_map(Influence::weighted).map(|(joint, _)| joint + 1).max().unwrap_or(0)
    }

    pub fn at_rest(&self) -> Shape<'_> {
        Shape { vertices: (&self.vertices).into(), indices: (&self.indices).into() }
    }

    /// Its shape under these morph `weights` and, unless there are none, these `joints`.
    pub(super) fn deformed(&self, weights: &[f32], joints: &[Mat4]) -> Shape<'_> {
        let active: Vec<_> = self.targets.iter().zip(weights.iter().copied()).filter(|&(_, it)| it != 0.0).collect();
        let recolors = active.iter().any(|(target, _)| !target.colors.is_empty());
        let deform = |(index, rest): (usize, &Vertex)| {
            let (mut position, mut normal) = (Vec3::from(rest.position), Vec3::from(rest.normal));
            let (mut tangent, mut handedness) = (Vec4::from(rest.tangent).truncate(), rest.tangent[3]);
            let (mut uvs, mut color) = ([rest.uv, rest.uv1].map(Vec2::from), Vec4::from(rest.color));
            for &(target, weight) in &active {
                position += at(&target.positions, index) * weight;
                normal += at(&target.normals, index) * weight;
                tangent += at(&target.tangents, index) * weight;
                uvs = [0, 1].map(|set| uvs[set] + at(&target.uvs[set], index) * weight);
                color += at(&target.colors, index) * weight;
            }
            let mut mirrored = false;
            if let Some(skin) = self.skin_matrix(index, joints) {
                let linear = Mat3::from_mat4(skin);
                mirrored = linear.determinant() < 0.0;
                let sign = if mirrored { -1.0 } else { 1.0 };
                position = skin.transform_point3(position);
                normal = cofactors(linear) * normal * sign;
                (tangent, handedness) = (linear * tangent, handedness * sign);
            }
            let vertex = Vertex {
                position: position.into(),
                normal: normal.normalize_or(Vec3::Z).into(),
                tangent: tangent.normalize_or(Vec3::X).extend(handedness).into(),
                uv: uvs[0].into(),
                uv1: uvs[1].into(),
                color: if recolors { color.clamp(Vec4::ZERO, Vec4::ONE) } else { color }.into(),
            };
            (vertex, mirrored)
        };
        let (mut vertices, mirrored): (Vec<Vertex>, Vec<bool>) = self.vertices.iter().enumerate().map(deform).unzip();

        // A mirror reverses the order of a face's corners. The renderer makes up for that in an object's transform,
        // but it never sees the joints, which may also mirror one limb and not another.
        let mut indices = Cow::from(&self.indices);
        if self.topology == Topology::Triangles && mirrored.contains(&true) {
            let faces = indices.to_mut().as_chunks_mut::<3>().0.iter_mut();
            let reversed = faces.filter(|face| face.iter().filter(|&&corner| mirrored[corner as usize]).count() >= 2);
            reversed.for_each(|face| face.swap(1, 2));
        }
        if self.flat {
            flatten(&mut vertices, &indices);
        }
        Shape { vertices: vertices.into(), indices }
    }

    fn skin_matrix(&self, vertex: usize, joints: &[Mat4]) -> Option<Mat4> {
        let (mut sum, mut total) = (Mat4::ZERO, 0.0);
        for (joint, weight) in self.influences.iter().flat_map(|set| set[vertex].weighted()) {
            sum += *joints.get(joint)? * weight;
            total += weight;
        }
        // Exporters round weights, and a sum short of one would pull the vertex towards the origin.
        (total > 0.0).then(|| Mat4::from(glam::Affine3A::from_mat4(sum / total)))
    }
}

fn at<T: Copy + Default>(offsets: &[T], vertex: usize) -> T {
    offsets.get(vertex).copied().unwrap_or_default()
}

/// The inverse transpose times the determinant, which exists for a squashed joint too.
fn cofactors(m: Mat3) -> Mat3 {
    Mat3::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis))
}
