//! Fits the sun's shadow map to a scene.
//!
//! The map covers the boxes of what casts. A vertex hook can take a mesh anywhere, though, and only the GPU learns
//! where. So if a caster has one, the map covers all that a shadow could fall on instead.

use framewright::shader::View;
use glam::{Mat4, Vec3};

use crate::{
    bounds::Bounds,
    camera::{Lens, Viewpoint},
};

/// How far a vertex hook may move a caster, in multiples of the size of all casters. Without a limit, a vast floor
/// would leave them too few texels to have a shadow at all.
const FARTHEST_MOVE: f32 = 16.0;

/// Something that a shadow can fall on.
#[derive(Clone, Copy)]
pub struct Body {
    /// The number of the entity that it is part of.
    pub entity: u32,
    /// In its own space.
    pub bounds: Bounds,
    pub transform: Mat4,
    pub casts: bool,
    /// Whether it cannot shadow itself.
    pub convex: bool,
    /// Whether its shader has a vertex hook, so that it need not stay in its bounds.
    pub moves: bool,
}

pub struct Fit {
    /// What the sun sees.
    pub view: View,
    /// An entity that is nothing but the floor, and is best left out of the map. Its corners can lie so far outside
    /// that the rasteriser's rounding tilts it, and it would then shadow itself.
    pub floor: Option<u32>,
}

/// Fits a map to the shadows that light along `direction` casts among `bodies`, if there can be any.
pub fn fit(direction: Vec3, bodies: &[Body]) -> Option<Fit> {
    let lens = |height, far| Lens::Orthographic { height, near: 0.0, far };
    let along = Viewpoint { position: Vec3::ZERO, target: direction, up: Vec3::Y, lens: lens(1.0, 1.0) }.view();
    let seen = |body: &Body| body.bounds.transformed(along * body.transform);
    let floor = floor(bodies).filter(|_| direction.y < 0.0);
    let casting = bodies.iter().enumerate().filter(|&(index, body)| body.casts && Some(index) != floor);
    let casters = casting.map(|(_, body)| seen(body)).reduce(Bounds::union)?;
    // A moved mesh receives shadows too, most likely near where it was.
    let receiver = |body: &Body| seen(body).grown(if body.moves { seen(body).longest_side() / 4.0 } else { 0.0 });
    let all = bodies.iter().map(receiver).fold(casters, Bounds::union);
    let (across, along_light) = if bodies.iter().any(|body| body.casts && body.moves) {
        let reach = casters.grown(casters.longest_side() * FARTHEST_MOVE);
        (all.intersection(reach), all.union(reach))
    } else {
        (casters, all)
    };

    let (centre, radius) = across.sphere();
    let side = (across.max - across.min).truncate().max_element().max(radius * 1e-3) * 1.05;
    let (near, far, margin) = (along_light.max.z, along_light.min.z, all.sphere().1 * 0.01);
    let view = Mat4::from_translation(-centre.with_z(near + margin)) * along;
    let is_alone = |&entity: &u32| bodies.iter().filter(|body| body.entity == entity).count() == 1;
    Some(Fit {
        view: View { view, proj: lens(side, near - far + 2.0 * margin).projection(1.0) },
        floor: floor.map(|index| bodies[index].entity).filter(is_alone),
    })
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
    (bodies[widest].convex && !bodies[widest].moves && level && carries).then_some(widest)
}
