//! The blocks that `zero::lights` reads.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

/// The constant spherical harmonic: 1 / (2 √π).
const SH_CONSTANT: f32 = 0.282_094_8;

/// One element of `@frame.lights`, in the units of `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Light {
    position: Vec3,
    range: f32,
    direction: Vec3,
    kind: u32,
    color: Vec3,
    intensity: f32,
    cone_scale: f32,
    cone_offset: f32,
    padding: [u32; 2],
}

impl Light {
    const DARK: Self = Self {
        position: Vec3::ZERO,
        range: 0.0,
        direction: Vec3::NEG_Z,
        kind: 0,
        color: Vec3::ZERO,
        intensity: 0.0,
        cone_scale: 0.0,
        cone_offset: 1.0,
        padding: [0; 2],
    };

    /// A light that shines along `direction` everywhere, in lux.
    pub fn directional(direction: Vec3, color: Vec3, intensity: f32) -> Self {
        Self { direction: direction.normalize_or(Vec3::NEG_Z), color, intensity, ..Self::DARK }
    }

    /// A light that shines all around, in candela, and fades to nothing at `range`.
    pub fn point(position: Vec3, color: Vec3, intensity: f32, range: Option<f32>) -> Self {
        Self { kind: 1, position, color, intensity, range: range.unwrap_or(0.0), ..Self::DARK }
    }

    /// A point light that fades between two angles from `direction`, in radians.
    pub fn spot(
        position: Vec3,
        direction: Vec3,
        color: Vec3,
        intensity: f32,
        range: Option<f32>,
        inner_angle: f32,
        outer_angle: f32,
    ) -> Self {
        let cone_scale = (inner_angle.cos() - outer_angle.cos()).max(0.001).recip();
        Self {
            kind: 2,
            direction: direction.normalize_or(Vec3::NEG_Z),
            cone_scale,
            cone_offset: -outer_angle.cos() * cone_scale,
            ..Self::point(position, color, intensity, range)
        }
    }

    /// The bytes to upload. A buffer cannot be empty, so no lights give one dark light.
    pub fn bytes(lights: &[Self]) -> &[u8] {
        bytemuck::cast_slice(if lights.is_empty() { &[Self::DARK] } else { lights })
    }
}

/// The shadow of one directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    /// The light's index.
    pub light: u32,
    /// The orthographic matrix that the shadow map was drawn with. Its depth may run either way.
    pub view_proj: Mat4,
}

/// What lighting needs beside the lights themselves.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LightingUniform {
    irradiance: [Vec4; 9],
    shadow_view_proj: Mat4,
    count: u32,
    environment_mips: u32,
    shadow_light: u32,
    shadow_depth_sign: f32,
}

impl LightingUniform {
    /// `irradiance` holds the coefficients of [`sh_basis`] for the environment's irradiance over π.
    pub fn new(lights: &[Light], irradiance: [Vec3; 9], environment_mips: u32, shadow: Option<Shadow>) -> Self {
        let mut uniform = Self {
            irradiance: irradiance.map(|coefficient| coefficient.extend(0.0)),
            shadow_view_proj: Mat4::IDENTITY,
            count: lights.len() as u32,
            environment_mips: environment_mips.max(1),
            shadow_light: u32::MAX,
            shadow_depth_sign: 1.0,
        };
        if let Some(shadow) = shadow
            && let Some(light) = lights.get(shadow.light as usize)
        {
            uniform.shadow_view_proj = shadow.view_proj;
            uniform.shadow_light = shadow.light;
            uniform.shadow_depth_sign = shadow.view_proj.row(2).truncate().dot(light.direction).signum();
        }
        uniform
    }

    /// The coefficients for an environment of one colour.
    pub fn uniform_irradiance(color: Vec3) -> [Vec3; 9] {
        std::array::from_fn(|index| if index == 0 { color / SH_CONSTANT } else { Vec3::ZERO })
    }

    /// The bytes to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

/// The orthonormal spherical harmonics of bands 0 (one value), 1 (three) and 2 (five) in a unit direction.
pub fn sh_basis(direction: Vec3) -> [f32; 9] {
    let Vec3 { x, y, z } = direction;
    [
        SH_CONSTANT,
        0.488_602_5 * y,
        0.488_602_5 * z,
        0.488_602_5 * x,
        1.092_548_4 * x * y,
        1.092_548_4 * y * z,
        0.315_391_57 * (3.0 * z * z - 1.0),
        1.092_548_4 * x * z,
        0.546_274_2 * (x * x - y * y),
    ]
}
