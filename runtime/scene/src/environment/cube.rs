//! Cube maps on the CPU, with faces in Vulkan's order and orientation.

use framewright::Workers;
use glam::{Vec3, vec3};

pub struct Cube {
    pub side: usize,
    /// Face after face, row after row.
    pub texels: Vec<Vec3>,
}

impl Cube {
    /// Asks `color` for each texel, by the unit direction through its centre.
    pub fn from_fn(side: usize, workers: &Workers, color: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let mut texels = vec![Vec3::ZERO; 6 * side * side];
        let mut rows: Vec<_> = (0..).step_by(side).zip(texels.chunks_exact_mut(side)).collect();
        workers.map(&mut rows, |(first, row)| {
            row.iter_mut().zip(*first..).for_each(|(texel, index)| *texel = color(on_face(side, index).normalize()));
        });
        Self { side, texels }
    }

    pub fn patches(&self) -> Vec<Patch> {
        let area = (2.0 / self.side as f32).powi(2);
        let patch = |(texel, &color): (usize, &Vec3)| {
            let (direction, distance) = on_face(self.side, texel).normalize_and_length();
            let solid_angle = area / distance.powi(3);
            Patch { direction, solid_angle, light: color * solid_angle }
        };
        self.texels.iter().enumerate().map(patch).collect()
    }
}

/// A part of the sky.
#[derive(Clone, Copy)]
pub struct Patch {
    /// Towards the centre of its light, so that a sun stays where it is however large the patch.
    pub direction: Vec3,
    pub solid_angle: f32,
    /// Its colour times its solid angle.
    pub light: Vec3,
}

impl Patch {
    pub fn merge(parts: [Self; 4]) -> Self {
        // The tiny share of the solid angle gives a black patch a centre too.
        let pull = |part: &Self| part.direction * (part.light.element_sum() + 1e-6 * part.solid_angle);
        Self {
            direction: parts.iter().map(pull).sum::<Vec3>().normalize_or(parts[0].direction),
            solid_angle: parts.iter().map(|part| part.solid_angle).sum(),
            light: parts.iter().map(|part| part.light).sum(),
        }
    }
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
