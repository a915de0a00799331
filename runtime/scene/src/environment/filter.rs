//! Blurs a cube map as rough and as matte surfaces see it.

use std::f32::consts::{PI, TAU};

use framewright::shader::sh_basis;
use glam::{Vec3, vec3};

use super::cube::Cube;

/// The mips end here: smaller faces show their seams.
const SMALLEST_SIDE: usize = 8;
/// The projection onto harmonics keeps nothing finer than this.
const HARMONICS_SIDE: usize = 32;

/// A cube and its box-filtered mips.
pub struct Pyramid(Vec<Cube>);

impl Pyramid {
    pub fn new(base: Cube) -> Self {
        Self(std::iter::successors(Some(base), |cube| (cube.side > 1).then(|| cube.halved())).collect())
    }

    /// Mips whose roughness rises evenly from 0 to 1.
    pub fn prefiltered(mut self) -> Vec<Cube> {
        let last = (self.0[0].side / SMALLEST_SIDE).ilog2() as usize;
        let rough: Vec<Cube> = (1..=last).map(|mip| self.blurred(self.0[mip].side, mip as f32 / last as f32)).collect();
        std::iter::once(self.0.swap_remove(0)).chain(rough).collect()
    }

    /// Convolves with the GGX lobe seen head on. Each tap reads the mip whose texels are as wide as its share of the
    /// lobe, so that a few taps give no speckle from a sun.
    fn blurred(&self, side: usize, roughness: f32) -> Cube {
        let count = (2048 / side).clamp(16, 256);
        let alpha_squared = roughness.powi(4);
        let texel_angle = 4.0 * PI / self.0[0].texels.len() as f32;
        let tap = |index: usize| {
            let share = (index as f32 + 0.5) / count as f32;
            let cos_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
            let (sin, cos) = (TAU * (index as u32).reverse_bits() as f32 / 2f32.powi(32)).sin_cos();
            let across = 2.0 * (cos_squared * (1.0 - cos_squared)).sqrt();
            let density = alpha_squared / (4.0 * PI * (1.0 + (alpha_squared - 1.0) * cos_squared).powi(2));
            let mip = 0.5 * (1.0 / (count as f32 * density * texel_angle)).log2() + 1.0;
            (
                vec3(across * cos, across * sin, 2.0 * cos_squared - 1.0),
                &self.0[(mip.round() as usize).min(self.0.len() - 1)],
            )
        };
        let taps: Vec<_> = (0..count).map(tap).filter(|(light, _)| light.z > 0.0).collect();
        let total: f32 = taps.iter().map(|(light, _)| light.z).sum();
        Cube::from_fn(side, |normal| {
            // This frame turns smoothly everywhere but at the poles, so neighbouring texels get like taps.
            let tangent = Vec3::Y.cross(normal).normalize_or(Vec3::X);
            let bitangent = normal.cross(tangent);
            let gather = |&(light, cube): &(Vec3, &Cube)| {
                cube.sample(tangent * light.x + bitangent * light.y + normal * light.z) * light.z
            };
            taps.iter().map(gather).sum::<Vec3>() / total
        })
    }

    /// What a white matte surface sends back, as coefficients of [`sh_basis`] at its normal.
    pub fn irradiance(&self) -> [Vec3; 9] {
        // How much of each band a cosine lobe lets through.
        const BANDS: [f32; 3] = [1.0, 2.0 / 3.0, 0.25];
        let cube = self.0.iter().find(|cube| cube.side <= HARMONICS_SIDE).unwrap_or(&self.0[0]);
        let mut sums = [(Vec3::ZERO, 0.0); 9];
        for (direction, angle, color) in cube.patches() {
            for ((sum, norm), weight) in sums.iter_mut().zip(sh_basis(direction)) {
                *sum += color * (weight * angle);
                *norm += weight * weight * angle;
            }
        }
        std::array::from_fn(|index| sums[index].0 / sums[index].1 * BANDS[index.isqrt()])
    }
}
