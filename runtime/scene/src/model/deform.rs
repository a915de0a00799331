//! Morph targets and skinning.

use glam::{Mat3, Mat4, Vec3, Vec4};

use super::{Primitive, Vertex, primitive::flatten};

/// Offsets for each vertex. A list is empty where the target leaves that attribute alone.
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

/// Four of the joints that move one vertex.
pub struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

impl Influence {
    fn weighted(&self) -> impl Iterator<Item = (usize, f32)> {
        self.joints.map(usize::from).into_iter().zip(self.weights).filter(|&(_, weight)| weight != 0.0)
    }
}

impl Primitive {
    /// How many joints a skin needs to move this primitive.
    pub(super) fn joints_needed(&self) -> usize {
        self.influences.iter().flatten().flat_map(Influence::weighted).map(|(joint, _)| joint + 1).max().unwrap_or(0)
    }

    /// Its vertices under these morph `weights` and, unless there are none, these `joints`.
    pub(super) fn deformed(&self, weights: &[f32], joints: &[Mat4]) -> Vec<Vertex> {
        let active: Vec<_> = self.targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0).collect();
        let deform = |(index, rest): (usize, &Vertex)| {
            let (mut position, mut normal) = (Vec3::from(rest.position), Vec3::from(rest.normal));
            let (mut tangent, handedness) = (Vec4::from(rest.tangent).truncate(), rest.tangent[3]);
            for &(target, &weight) in &active {
                let offset = |offsets: &[Vec3]| offsets.get(index).map_or(Vec3::ZERO, |&offset| offset * weight);
                position += offset(&target.positions);
                normal += offset(&target.normals);
                tangent += offset(&target.tangents);
            }
            if let Some(skin) = self.skin_matrix(index, joints) {
                let linear = Mat3::from_mat4(skin);
                position = skin.transform_point3(position);
                normal = cofactors(linear) * normal * linear.determinant().signum();
                tangent = linear * tangent;
            }
            Vertex {
                position: position.into(),
                normal: normal.normalize_or(Vec3::Z).into(),
                tangent: tangent.normalize_or(Vec3::X).extend(handedness).into(),
                ..*rest
            }
        };
        let mut vertices: Vec<Vertex> = self.vertices.iter().enumerate().map(deform).collect();
        if self.flat {
            flatten(&mut vertices);
        }
        vertices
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

/// The inverse transpose times the determinant, which exists for a squashed joint too.
fn cofactors(m: Mat3) -> Mat3 {
    Mat3::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis))
}
