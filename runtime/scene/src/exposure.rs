//! Chooses an exposure for a model that is opened on its own.
//!
//! Blender exports lights in real units, so its default sun has 683 lux, where π already shows white as white. The
//! exposure brings the light on a typical part of the model down to that.

use std::f32::consts::PI;

use crate::{
    bounds::Bounds,
    lights::{Lamp, LampKind},
};

/// Light up to this was most likely set by eye, for an exposure of 1, and the tone mapper copes with it.
const BRIGHTEST_KEPT: f32 = 2.0 * PI;
/// Enough to find the typical one.
const MOST_PARTS: usize = 1024;

/// `parts` are the world-space boxes of the model's meshes.
pub fn choose(lamps: &[Lamp], parts: &[Bounds]) -> f32 {
    let sampled = parts.iter().step_by(parts.len().div_ceil(MOST_PARTS).max(1));
    let light_on = |&part: &Bounds| lamps.iter().map(|lamp| illuminance(lamp, part)).sum();
    let mut lit: Vec<f32> = sampled.map(light_on).filter(|&lux| lux > 0.0).collect();
    // The median, so that neither a bulb around a light nor a far corner decides it.
    lit.sort_by(f32::total_cmp);
    lit.get(lit.len() / 2).filter(|&&lux| lux > BRIGHTEST_KEPT).map_or(1.0, |lux| PI / lux.min(f32::MAX))
}

/// Roughly how many lux fall on the side of `part` that faces `lamp`.
fn illuminance(lamp: &Lamp, part: Bounds) -> f32 {
    let emitted = lamp.intensity * lamp.color.max_element();
    if lamp.kind == LampKind::Directional {
        return emitted;
    }
    let (centre, radius) = part.sphere();
    let offset = centre - lamp.position;
    // A lamp in the middle of a room is not at the walls.
    let distance = offset.length().max(radius / 2.0);
    let in_cone = lamp.kind == LampKind::Point
        || distance <= radius
        || offset.angle_between(lamp.direction) < lamp.cone[1] + (radius / distance).asin();
    let fade = lamp.range.map_or(1.0, |range| 1.0 - (distance / range).powi(4));
    if in_cone { emitted * fade.max(0.0) / (distance * distance) } else { 0.0 }
}
