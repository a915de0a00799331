//! Where a model's nodes and vertices are at one moment.

use glam::Mat4;

use super::{Model, Shape, Stance};

pub struct Pose {
    stances: Vec<Stance>,
    /// From each node's space to the model's.
    pub transforms: Vec<Mat4>,
    /// For each skin, from bind space to the model's through each joint.
    joints: Vec<Vec<Mat4>>,
}

impl Model {
    /// The pose `time` seconds into `animation`, or the rest pose.
    pub fn pose(&self, animation: Option<usize>, time: f64) -> Pose {
        let mut stances: Vec<Stance> = self.nodes.iter().map(|node| node.rest.clone()).collect();
        if let Some(animation) = animation {
            self.animations[animation].apply(time, &mut stances);
        }
        let mut transforms = vec![Mat4::IDENTITY; self.nodes.len()];
        for &index in &self.order {
            let node = &self.nodes[index];
            let local = node.matrix.unwrap_or_else(|| stances[index].matrix());
            transforms[index] = node.parent.map_or(local, |parent| transforms[parent] * local);
        }
        let bind = |&(node, inverse_bind): &(usize, Mat4)| transforms[node] * inverse_bind;
        let joints = self.skins.iter().map(|skin| skin.joints.iter().map(bind).collect()).collect();
        Pose { stances, transforms, joints }
    }
}

impl Pose {
    /// From the space of the vertices of `node`'s mesh to the model's. Only its joints move a skinned mesh.
    pub fn mesh_transform(&self, model: &Model, node: usize) -> Mat4 {
        if model.nodes[node].skin.is_some() { Mat4::IDENTITY } else { self.transforms[node] }
    }

    /// One of the geometries that `node` shows, morphed and skinned.
    pub fn shape<'a>(&self, model: &'a Model, node: usize, geometry: usize) -> Shape<'a> {
        let geometry = &model.geometries[geometry];
        if !model.nodes[node].deforms() {
            return geometry.at_rest();
        }
        let joints = model.nodes[node].skin.map_or(&[][..], |skin| &self.joints[skin]);
        geometry.deformed(&self.stances[node].weights, joints)
    }
}
