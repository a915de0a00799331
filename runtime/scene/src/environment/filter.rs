//! Blurs a cube map as rough and as matte surfaces see it.

use framewright::{Workers, shader::sh_basis};
use glam::Vec3;

use super::cube::{Cube, Patch};

/// The mips end here: smaller faces show their seams.
const SMALLEST_SIDE: usize = 8;
/// The projection onto harmonics keeps nothing finer than this.
const HARMONICS_SIDE: usize = 32;
/// A patch counts as one point of light while its solid angle is less than this share of its distance squared.
const COARSENESS: f32 = 0.35;

/// A cube's light as a quadtree. Level `n` has faces `2ⁿ` patches a side.
pub struct Pyramid(Vec<Vec<Patch>>);

impl Pyramid {
    pub fn new(cube: &Cube) -> Self {
        let mut levels = vec![cube.patches()];
        for level in (0..cube.side.ilog2() as usize).rev() {
            let finer = &levels[0];
            let merged =
                (0..finer.len() / 4).map(|index| Patch::merge(children(level, index).map(|child| finer[child])));
            levels.insert(0, merged.collect());
        }
        Self(levels)
    }

    /// The mips below the cube itself, whose roughness rises evenly to 1.
    pub fn rough_mips(&self, workers: &Workers) -> impl Iterator<Item = Cube> {
        let side = 1 << (self.0.len() - 1);
        let last = usize::ilog2(side / SMALLEST_SIDE);
        (1..=last).map(move |mip| {
            let alpha_squared = (mip as f32 / last as f32).powi(4);
            Cube::from_fn(side >> mip, workers, |normal| {
                let mut lobe = Lobe { normal, alpha_squared, light: Vec3::ZERO, weight: 0.0 };
                (0..6).for_each(|face| self.gather(&mut lobe, 0, face));
                lobe.light / lobe.weight
            })
        })
    }

    /// Adds a patch to the convolution, or its children where the lobe changes much across it. Every texel counts once,
    /// so a sun leaves none of the speckle or rings that sampling the lobe would.
    fn gather(&self, lobe: &mut Lobe, level: usize, index: usize) {
        let patch = &self.0[level][index];
        let cos = lobe.normal.dot(patch.direction);
        // The lobe is flat within about alpha of its peak, and it ends at the horizon however rough it is.
        let distance_squared = (2.0 * (1.0 - cos + lobe.alpha_squared)).min(1.0);
        if patch.solid_angle > COARSENESS * distance_squared && level + 1 < self.0.len() {
            for child in children(level, index) {
                self.gather(lobe, level + 1, child);
            }
        } else if cos > 0.0 {
            let spread = 1.0 - cos + lobe.alpha_squared * (1.0 + cos);
            let weight = cos / (spread * spread);
            lobe.light += patch.light * weight;
            lobe.weight += patch.solid_angle * weight;
        }
    }

    /// What a white matte surface sends back, as coefficients of [`sh_basis`] at its normal.
    pub fn irradiance(&self) -> [Vec3; 9] {
        // How much of each band a cosine lobe lets through.
        const BANDS: [f32; 3] = [1.0, 2.0 / 3.0, 0.25];
        let mut sums = [Vec3::ZERO; 9];
        for patch in &self.0[(HARMONICS_SIDE.ilog2() as usize).min(self.0.len() - 1)] {
            sums.iter_mut().zip(sh_basis(patch.direction)).for_each(|(sum, weight)| *sum += patch.light * weight);
        }
        std::array::from_fn(|index| sums[index] * BANDS[index.isqrt()])
    }
}

/// The GGX lobe seen head on, and what it has gathered.
struct Lobe {
    normal: Vec3,
    alpha_squared: f32,
    light: Vec3,
    weight: f32,
}

/// The four patches of the next level that make up one of `level`.
fn children(level: usize, index: usize) -> [usize; 4] {
    let (row, column, finer_side) = (index >> level, index & ((1 << level) - 1), 2 << level);
    let first = 2 * row * finer_side + 2 * column;
    [first, first + 1, first + finer_side, first + finer_side + 1]
}

#[cfg(test)]
mod tests {
    use framewright::{assets::Assets, project::Project};

    use super::*;

    #[test]
    fn a_sun_blurs_as_the_exact_convolution_does() {
        let sun = Vec3::new(0.5, 0.6, -0.55).normalize();
        let workers = Assets::new(Project::in_memory(), Default::default()).workers;
        let cube = Cube::from_fn(32, &workers, |direction| {
            Vec3::splat(if direction.dot(sun) > 0.999 { 2000.0 } else { 1.0 + direction.x })
        });
        let patches = cube.patches();
        for (mip, alpha_squared) in Pyramid::new(&cube).rough_mips(&workers).zip([0.0625, 1.0]) {
            for texel in mip.patches().into_iter().step_by(7) {
                let weight = |patch: &Patch| {
                    let halfway = (patch.direction + texel.direction).normalize_or_zero().dot(texel.direction);
                    patch.direction.dot(texel.direction).max(0.0)
                        / (halfway * halfway * (alpha_squared - 1.0) + 1.0).powi(2)
                };
                let light: f32 = patches.iter().map(|patch| patch.light.x * weight(patch)).sum();
                let exact = light / patches.iter().map(|patch| patch.solid_angle * weight(patch)).sum::<f32>();
                let found = texel.light.x / texel.solid_angle;
                assert!((found / exact - 1.0).abs() < 0.06, "{found} for {exact} towards {}", texel.direction);
            }
        }
    }
}
