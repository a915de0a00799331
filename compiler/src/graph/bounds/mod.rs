//! From a box in world space to the pixels that it can touch.

mod exact;
mod frustum;
mod quick;
mod rect;

use glam::{Mat4, Vec3};

pub use frustum::Frustum;
pub use rect::Rect;

/// An axis-aligned box. Any side may be infinitely far away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box around nothing, which no ray meets.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box around both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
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
