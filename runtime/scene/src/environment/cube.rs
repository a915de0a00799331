//! Cube maps on the CPU, with faces in Vulkan's order and orientation.

use glam::{Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;

pub struct Cube {
    pub side: usize,
    /// Face after face, row after row.
    pub texels: Vec<Vec3>,
}

impl Cube {
    /// Asks `color` for each texel, by the unit direction through its centre.
    pub fn from_fn(side: usize, color: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let texels = (0..6 * side * side).into_par_iter().map(|texel| color(on_face(side, texel).normalize()));
        Self { side, texels: texels.collect() }
    }

    /// The next smaller mip.
    pub fn halved(&self) -> Self {
        let side = self.side / 2;
        let average = |texel: usize| {
            let first = texel / side * 2 * self.side + texel % side * 2;
            [0, 1, self.side, self.side + 1].iter().map(|offset| self.texels[first + offset]).sum::<Vec3>() / 4.0
        };
        Self { side, texels: (0..6 * side * side).map(average).collect() }
    }

    /// Each texel's unit direction, its solid angle up to a common factor, and its colour.
    pub fn patches(&self) -> impl Iterator<Item = (Vec3, f32, Vec3)> {
        self.texels.iter().enumerate().map(|(texel, &color)| {
            let (direction, distance) = on_face(self.side, texel).normalize_and_length();
            (direction, distance.powi(-3), color)
        })
    }

    /// The colour in `direction`, filtered within its face.
    pub fn sample(&self, direction: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = direction;
        let (face, across, down, depth) = if x.abs() >= y.abs() && x.abs() >= z.abs() {
            (usize::from(x < 0.0), -z * x.signum(), -y, x.abs())
        } else if y.abs() >= z.abs() {
            (2 + usize::from(y < 0.0), x, z * y.signum(), y.abs())
        } else {
            (4 + usize::from(z < 0.0), x * z.signum(), -y, z.abs())
        };
        let last = self.side - 1;
        let at = (vec2(across, down) / depth + 1.0) * (self.side as f32 / 2.0) - 0.5;
        bilinear(at.max(Vec2::ZERO), |x, y| self.texels[(face * self.side + y.min(last)) * self.side + x.min(last)])
    }
}

/// Blends the four texels around `at`, which is not negative and is whole at texel centres.
pub fn bilinear(at: Vec2, texel: impl Fn(usize, usize) -> Vec3) -> Vec3 {
    let (x, y) = (at.x as usize, at.y as usize);
    let row = |y| texel(x, y).lerp(texel(x + 1, y), at.x - x as f32);
    row(y).lerp(row(y + 1), at.y - y as f32)
}

/// The centre of a texel, on the cube from −1 to 1.
fn on_face(side: usize, texel: usize) -> Vec3 {
    let centre = |index: usize| (2 * (index % side) + 1) as f32 / side as f32 - 1.0;
    let (across, down) = (centre(texel), centre(texel / side));
    match texel / (side * side) {
        0 => vec3(1.0, -down, -across),
        1 => vec3(-1.0, -down, across),
        2 => vec3(across, 1.0, down),
        3 => vec3(across, -1.0, -down),
        4 => vec3(across, -down, 1.0),
        _ => vec3(-across, -down, -1.0),
    }
}
