//! The dice, the frame that is being made, and its cameras.

use fastrand::Rng;
use glam::{Mat4, Vec3};

use crate::graph::{Camera, CameraMask, Declarations, ResourceId};

pub(super) struct Maker {
    pub rng: Rng,
    /// Decides only what changes from one moment to the next.
    pub values: Rng,
    pub frame: Declarations,
    /// The images between fused passes, which no other may use.
    pub private: Vec<ResourceId>,
}

impl Maker {
    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| (self.values.f32() * 2.0 - 1.0) * reach))
    }

    pub fn cameras(&mut self) {
        let count = if self.one_in(40) { 0 } else { self.pick(&[1, 1, 1, 2, 2, 3]) };
        for index in 0..count {
            let size = self.pick(&[[16, 16], [16, 16], [32, 24], [7, 5], [1, 1]]);
            let view = Mat4::from_rotation_y(self.values.f32() - 0.5) * Mat4::from_translation(self.point(2.0));
            let mut proj = Mat4::IDENTITY;
            // A reversed perspective with no far plane.
            (proj.z_axis.z, proj.z_axis.w, proj.w_axis.z, proj.w_axis.w) = (0.0, -1.0, 0.1, 0.0);
            self.frame.camera(&format!("camera{index}"), Camera { size, view, proj });
            self.frame.set_render_size(index, size.map(|side| self.values.u32(1..=side)));
        }
    }

    pub fn mask(&mut self, chances: u8) -> CameraMask {
        if self.values.u8(..chances) == 0 { self.values.u64(..) } else { 0 }
    }
}
