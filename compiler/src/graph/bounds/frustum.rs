//! Tests boxes against a camera's rays: the quick way where that is sure, and else the exact way.

use glam::{Mat4, Vec3, Vec4, Vec4Swizzles};

use super::{
    Aabb, Camera, Rect,
    exact::Exact,
    quick::{Quick, Sighting},
};

/// A camera's rays. They start at the eye, or on an orthographic camera's plane, and do not end.
#[derive(Clone, Debug)]
pub struct Frustum {
    quick: Quick,
    exact: Exact,
}

impl Frustum {
    /// The frustum of `camera`.
    pub fn new(camera: &Camera) -> Self {
        let exact = Exact::new(camera);
        Self { quick: Quick::new(&exact), exact }
    }

    /// The pixels of a target of `size` whose rays can meet the box, or `None` if no ray does.
    #[inline(always)]
    pub fn scissor(&self, bounds: &Aabb, size: [u32; 2]) -> Option<Rect> {
        let projected = match self.quick.sight(bounds) {
            Sighting::Outside => return None,
            Sighting::Ahead(ahead) => self.quick.project(ahead, size),
            Sighting::Unsure => None,
        };
        let edges = projected.or_else(|| self.exact.edges(bounds))?;
        pixels_around(edges, size)
    }

    /// Like [`Frustum::scissor`], with `margin` more pixels on each side. So a box that is just out of view has some.
    #[cold]
    pub fn scissor_with_margin(camera: &Camera, bounds: &Aabb, size: [u32; 2], margin: u16) -> Option<Rect> {
        let both_sides = 2 * u32::from(margin);
        let wider = size.map(|side| side + both_sides);
        let [x, y] = [0, 1].map(|axis| size[axis] as f32 / wider[axis] as f32);
        let proj = Mat4::from_scale(Vec3::new(x, y, 1.0)) * camera.proj;
        let [left, top, right, bottom] = Self::new(&Camera { proj, ..*camera }).scissor(bounds, wider)?.edges();
        let grown = Rect::from_edges([left.saturating_sub(both_sides), top.saturating_sub(both_sides), right, bottom]);
        Some(grown.intersection(Rect::covering(size))).filter(|scissor| !scissor.is_empty())
    }

    /// Whether a mesh inside the box can be seen. Unlike a ray, a mesh is clipped at the far plane.
    #[inline(always)]
    pub fn shows(&self, bounds: &Aabb) -> bool {
        !self.quick.is_too_far(bounds) && self.meets(bounds)
    }

    /// A cheaper [`Frustum::meets`], which also holds for some boxes that the rays only just miss.
    #[inline(always)]
    pub fn may_meet(&self, bounds: &Aabb) -> bool {
        self.quick.may_see(bounds)
    }

    /// Whether any ray meets the box.
    #[inline(always)]
    pub fn meets(&self, bounds: &Aabb) -> bool {
        match self.quick.sight(bounds) {
            Sighting::Outside => false,
            Sighting::Ahead(_) => true,
            Sighting::Unsure => self.exact.meets(bounds),
        }
    }
}

/// `edges` are the left, top, right and bottom, each from −1 to 1 across the target.
#[inline(always)]
fn pixels_around(edges: Vec4, [width, height]: [u32; 2]) -> Option<Rect> {
    // Half a pixel of this is for rounding to the nearest, and the rest absorbs a shader's own errors. With ours, a
    // scissor is still within two pixels of its box.
    const MARGIN: f32 = 1.375;
    let pixels = Vec4::new(width as f32, height as f32, 0.0, 0.0).xyxy();
    let edges = (edges * 0.5 + 0.5) * pixels + Vec4::new(-MARGIN, -MARGIN, MARGIN, MARGIN);
    let [x, y, right, bottom] = rounded(edges.max(Vec4::ZERO).min(pixels));
    (x < right && y < bottom).then(|| Rect { x, y, width: right - x, height: bottom - y })
}

/// For numbers from 0 to 2²³. Four casts, which saturate, would cost as much as the projection.
#[inline(always)]
fn rounded(numbers: Vec4) -> [u32; 4] {
    // From here on floats are one apart, so adding it leaves the nearest whole number in the low bits.
    const SHIFT: f32 = 8_388_608.0;
    (numbers + SHIFT).to_array().map(|shifted| shifted.to_bits().wrapping_sub(SHIFT.to_bits()))
}
