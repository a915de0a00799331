//! The light that arrives from far away: the sky that is seen, and the same light blurred for surfaces.

mod cube;
mod filter;

use std::{
    f32::consts::{PI, TAU},
    path::Path,
};

use framewright::{
    Workers,
    assets::{Assets, ImageKind, TextureData, decode_image},
    schema::Format,
    shader::LightingUniform,
};
use glam::{Vec3, vec2, vec3};
use half::f16;
use image::Rgb32FImage;

use self::{cube::Cube, filter::Pyramid};
use crate::lights::Lamp;

/// The range of a cube's side. Within it, the cube keeps the panorama's detail.
const SIDES: std::ops::RangeInclusive<usize> = 32..=256;

/// The key light that goes with [`Environment::studio`].
pub const STUDIO_SUN: Lamp =
    Lamp { direction: vec3(0.55, -0.65, -0.52), color: vec3(1.0, 0.96, 0.9), intensity: 2.6, ..Lamp::SUN };

pub struct Environment {
    /// Equirectangular, with −Z in the middle.
    pub sky: TextureData,
    /// What to add to a direction's u in `sky`.
    pub turn: f32,
    /// Prefiltered, with roughness rising evenly along its mips.
    pub cube: TextureData,
    pub irradiance: [Vec3; 9],
}

impl Environment {
    pub fn uniform(color: Vec3) -> Self {
        Self {
            sky: texture([1, 1, 1], ImageKind::D2, 1, [color].into_iter()),
            turn: 0.0,
            cube: texture([1, 1, 6], ImageKind::Cube, 1, [color; 6].into_iter()),
            irradiance: LightingUniform::uniform_irradiance(color),
        }
    }

    /// Soft boxes around a grey backdrop, for a scene that says nothing about light. The sky shows only the backdrop.
    /// The boxes are its lights, so `exposure` scales them.
    pub fn studio(exposure: f32, workers: &Workers) -> Self {
        const ROWS: u32 = 64;
        // Each one's direction, the cosine of its radius, and its light.
        const BOXES: [(Vec3, f32, Vec3); 4] = [
            (vec3(-0.6, 0.55, 0.6), 0.9, vec3(2.2, 2.1, 2.0)),
            (vec3(0.9, 0.15, 0.45), 0.88, vec3(1.3, 1.45, 1.7)),
            (vec3(0.35, 0.5, -0.8), 0.93, vec3(3.2, 3.3, 3.6)),
            (vec3(0.0, 1.0, 0.0), 0.85, vec3(0.5, 0.5, 0.5)),
        ];
        let backdrop = |height: f32| vec3(0.17, 0.18, 0.2) * (1.0 + 0.45 * height);
        let light = |direction: Vec3| {
            let glow = |(towards, edge, color): (Vec3, f32, Vec3)| {
                color * ((direction.dot(towards.normalize()) - edge) / (1.0 - edge) * 2.0).clamp(0.0, 1.0)
            };
            (backdrop(direction.y) + BOXES.into_iter().map(glow).sum::<Vec3>() * exposure)
                .min(Vec3::splat(f16::MAX.into()))
        };
        let rows = (0..ROWS).map(|row| backdrop((PI * (row as f32 + 0.5) / ROWS as f32).cos()));
        let cube = Cube::from_fn(*SIDES.start(), workers, light);
        Self::lit_by(cube, texture([1, ROWS, 1], ImageKind::D2, 1, rows), 0.0, workers)
    }

    /// Loads a panorama, scaled by `intensity` and turned about Y by `degrees`.
    pub fn panorama(path: &Path, intensity: f32, degrees: f32, assets: &Assets) -> Result<Self, String> {
        let Assets { limits, workers, .. } = assets;
        let mut decoded = decode_image(&crate::read_file(path)?, limits)?;
        if decoded.as_rgb32f().is_none() && decoded.as_rgba32f().is_none() {
            let linear = decoded.convert_color_space(
                image::metadata::Cicp::SRGB_LINEAR,
                Default::default(),
                image::ColorType::Rgb32F,
            );
            linear.map_err(|error| error.to_string())?;
        }
        let mut image = decoded.into_rgb32f();
        // `max` also turns NaN into 0, which would otherwise spread over every rough mip.
        image.iter_mut().for_each(|value| *value = (*value * intensity).max(0.0).min(f16::MAX.to_f32()));

        let (turn, quarter) = (degrees.rem_euclid(360.0) / 360.0, image.width() as usize / 4);
        let side = quarter.next_power_of_two().clamp(*SIDES.start(), *SIDES.end());
        // Every texel of a large panorama must count, or a small sun may be missed.
        let reduced = (quarter >= 2 * side).then(|| shrink(&image, (quarter / side) as u32));
        let cube = Cube::from_fn(side, workers, |direction| look(reduced.as_ref().unwrap_or(&image), direction, turn));
        let texels = image.pixels().map(|pixel| pixel.0.into());
        Ok(Self::lit_by(cube, texture([image.width(), image.height(), 1], ImageKind::D2, 1, texels), turn, workers))
    }

    fn lit_by(cube: Cube, sky: TextureData, turn: f32, workers: &Workers) -> Self {
        let side = cube.side as u32;
        let pyramid = Pyramid::new(&cube);
        let irradiance = pyramid.irradiance();
        let mips: Vec<Cube> = std::iter::once(cube).chain(pyramid.rough_mips(workers)).collect();
        let texels = mips.iter().flat_map(|mip| mip.texels.iter().copied());
        Self { sky, turn, cube: texture([side, side, 6], ImageKind::Cube, mips.len() as u32, texels), irradiance }
    }
}

/// The panorama's colour in `direction`, as the sky shader finds it.
fn look(panorama: &Rgb32FImage, direction: Vec3, turn: f32) -> Vec3 {
    let (width, height) = panorama.dimensions();
    let uv = vec2(direction.x.atan2(-direction.z) / TAU + 1.5 + turn, direction.y.clamp(-1.0, 1.0).acos() / PI);
    let at = (uv * vec2(width as f32, height as f32) - 0.5).max(glam::Vec2::ZERO);
    let texel = |x: u32, y: u32| Vec3::from(panorama[(x % width, y.min(height - 1))].0);
    let (x, y) = (at.x as u32, at.y as u32);
    let row = |y| texel(x, y).lerp(texel(x + 1, y), at.x.fract());
    row(y).lerp(row(y + 1), at.y.fract())
}

/// Averages blocks of `factor` pixels a side. The `image` crate's filters clamp floats to 1.
fn shrink(image: &Rgb32FImage, factor: u32) -> Rgb32FImage {
    let rows = factor.min(image.height());
    Rgb32FImage::from_fn(image.width() / factor, image.height() / rows, |x, y| {
        let block =
            (0..factor * rows).map(|at| Vec3::from(image[(x * factor + at % factor, y * rows + at / factor)].0));
        image::Rgb((block.sum::<Vec3>() / (factor * rows) as f32).into())
    })
}

fn texture(size: [u32; 3], kind: ImageKind, mips: u32, texels: impl Iterator<Item = Vec3>) -> TextureData {
    let mut pixels = Vec::new();
    for texel in texels {
        let halves = texel.min(Vec3::splat(f16::MAX.into())).extend(1.0).to_array().map(f16::from_f32);
        pixels.extend_from_slice(bytemuck::bytes_of(&halves));
    }
    TextureData { format: Format::Rgba16Float, size, kind, mips, pixels, sampler: None }
}
