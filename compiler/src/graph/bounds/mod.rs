//! From a box in world space to the pixels that it can touch.

mod exact;
mod quick;

use glam::{Mat4, Vec3, Vec4, Vec4Swizzles};

use exact::Exact;
use quick::{Quick, Sighting};

/// An axis-aligned box. Any side may be infinitely far away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// Its left edge.
    pub x: u32,
    /// Its top edge.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

impl Rect {
    /// All of a target.
    #[inline]
    pub const fn covering([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// How many pixels it holds.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }
}

/// A point of view. Only its size shapes the plan, so moving it never recompiles by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its width and height in pixels.
    pub size: [u32; 2],
    /// World to view space, which looks down −Z.
    pub view: Mat4,
    /// View to clip space, with Y up and depth from 0 to 1 in either direction. Jitter belongs in it.
    pub proj: Mat4,
}

impl Camera {
    /// A camera for frames that use no bounds.
    pub const fn of_size(size: [u32; 2]) -> Self {
        Self { size, view: Mat4::IDENTITY, proj: Mat4::IDENTITY }
    }
}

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

    /// Whether a mesh inside the box can be seen. Unlike a ray, a mesh is clipped at the far plane.
    #[inline(always)]
    pub fn shows(&self, bounds: &Aabb) -> bool {
        !self.quick.is_too_far(bounds) && self.meets(bounds)
    }

    /// A cheaper [`Frustum::meets`], which also holds for some boxes that the rays only just miss.
    #[inline(always)]
    pub fn may_meet(&self, bounds: &Aabb) -> bool {
        !matches!(self.quick.sight(bounds), Sighting::Outside)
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
