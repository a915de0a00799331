//! Punctual lights.

use std::f32::consts::FRAC_PI_2;

use framewright::shader::Light;
use glam::{Mat4, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LampKind {
    /// From infinitely far away, as the sun's does.
    Directional,
    /// From one point, in all directions.
    Point,
    /// From one point, within a cone.
    Spot,
}

/// A light of a scene file or a model.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub kind: LampKind,
    pub position: Vec3,
    pub direction: Vec3,
    pub color: Vec3,
    pub intensity: f32,
    pub range: Option<f32>,
    /// The inner and outer angles from the axis, in radians.
    pub cone: [f32; 2],
    pub shadow: bool,
}

impl Lamp {
    /// A white directional light that shines down −Z.
    pub const SUN: Self = Self {
        kind: LampKind::Directional,
        position: Vec3::ZERO,
        direction: Vec3::NEG_Z,
        color: Vec3::ONE,
        intensity: 1.0,
        range: None,
        cone: [0.0, FRAC_PI_2],
        shadow: true,
    };

    pub fn check(&self) -> Result<(), String> {
        let [inner, outer] = self.cone;
        if self.direction.try_normalize().is_none() {
            Err("a light's `direction` cannot be zero".into())
        } else if self.range.is_some_and(|range| range <= 0.0) {
            Err("a light's `range` must be more than 0; leave it out for no limit".into())
        } else if inner > outer || outer <= 0.0 || outer > FRAC_PI_2 + 1e-4 {
            Err("`outerConeAngle` must be more than 0, at least `innerConeAngle`, and at most a right angle".into())
        } else {
            Ok(())
        }
    }

    pub fn transformed(self, transform: Mat4) -> Self {
        let position = transform.transform_point3(self.position);
        Self { position, direction: transform.transform_vector3(self.direction), ..self }
    }

    pub fn casts_shadow(&self) -> bool {
        self.kind == LampKind::Directional && self.shadow
    }

    pub fn light(&self, exposure: f32) -> Light {
        let Self { position, color, range, cone: [inner, outer], .. } = *self;
        let intensity = (self.intensity * exposure).min(f32::MAX);
        let direction = self.direction.normalize_or(Vec3::NEG_Z);
        match self.kind {
            LampKind::Directional => Light::directional(direction, color, intensity),
            LampKind::Point => Light::point(position, color, intensity, range),
            LampKind::Spot => Light::spot(position, direction, color, intensity, range, inner, outer),
        }
    }
}
