//! Punctual lights and the sun's shadow.

use std::f32::consts::FRAC_PI_2;

use framewright::shader::{Light, View};
use glam::{Mat4, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    bounds::Bounds,
    camera::{Lens, Viewpoint},
};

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

    pub fn light(&self) -> Light {
        let Self { position, color, intensity, range, cone: [inner, outer], .. } = *self;
        let direction = self.direction.normalize_or(Vec3::NEG_Z);
        match self.kind {
            LampKind::Directional => Light::directional(direction, color, intensity),
            LampKind::Point => Light::point(position, color, intensity, range),
            LampKind::Spot => Light::spot(position, direction, color, intensity, range, inner, outer),
        }
    }
}

/// Something that a shadow can fall on.
#[derive(Clone, Copy)]
pub struct Body {
    /// In its own space.
    pub bounds: Bounds,
    pub transform: Mat4,
    pub casts: bool,
    /// Whether it cannot shadow itself.
    pub convex: bool,
}

/// The sun's view along `direction`, fitted to the shadows among `bodies`, if there can be any.
pub fn shadow_view(direction: Vec3, bodies: &[Body]) -> Option<View> {
    let lens = |height, far| Lens::Orthographic { height, near: 0.0, far };
    let along = Viewpoint { position: Vec3::ZERO, target: direction, up: Vec3::Y, lens: lens(1.0, 1.0) }.view();
    let seen = |body: &Body| body.bounds.transformed(along * body.transform);
    let floor = floor(bodies).filter(|_| direction.y < 0.0);
    let casting = bodies.iter().enumerate().filter(|&(index, body)| body.casts && Some(index) != floor);
    let casters = casting.map(|(_, body)| seen(body)).reduce(Bounds::union)?;
    let all = bodies.iter().map(seen).fold(casters, Bounds::union);

    let (centre, radius) = casters.sphere();
    let side = (casters.max - casters.min).truncate().max_element().max(radius * 1e-3) * 1.05;
    let margin = all.sphere().1 * 0.01;
    let view = Mat4::from_translation(-centre.with_z(all.max.z + margin)) * along;
    Some(View { view, proj: lens(side, all.max.z - all.min.z + 2.0 * margin).projection(1.0) })
}

/// The widest body, if it is a convex slab that the rest stand on. It shadows none of them, so the map's texels need not be
/// spread over it.
fn floor(bodies: &[Body]) -> Option<usize> {
    let placed = || bodies.iter().map(|body| body.bounds.transformed(body.transform)).enumerate();
    let area = |bounds: &Bounds| (bounds.max.x - bounds.min.x) * (bounds.max.z - bounds.min.z);
    let (widest, slab) = placed().max_by(|(_, a), (_, b)| area(a).total_cmp(&area(b)))?;
    let size = slab.max - slab.min;
    let level = size.y <= 0.1 * size.x.min(size.z);
    let stands_on = |bounds: Bounds| bounds.min.y >= slab.max.y - 0.25 * (bounds.max.y - bounds.min.y) - 1e-4;
    let carries = placed().all(|(index, bounds)| index == widest || stands_on(bounds));
    (bodies[widest].convex && level && carries).then_some(widest)
}
