//! Axis-aligned boxes.

use glam::{BVec3, Mat4, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// What the built-in meshes fit in.
    pub const UNIT: Self = Self { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };

    /// The smallest box around `points`, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What two boxes that overlap have in common.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn longest_side(self) -> f32 {
        (self.max - self.min).max_element()
    }

    pub fn corners(self) -> impl Iterator<Item = Vec3> {
        (0..8).map(move |bits| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), self.max, self.min))
    }

    pub fn transformed(self, transform: Mat4) -> Self {
        let centre = transform.transform_point3((self.min + self.max) / 2.0);
        let half = transform.abs().transform_vector3((self.max - self.min) / 2.0);
        Self { min: centre - half, max: centre + half }
    }

    /// The centre and radius of a sphere around the box, large enough to tell apart from its centre in `f32`.
    pub fn sphere(self) -> (Vec3, f32) {
        let centre = (self.min + self.max) / 2.0;
        (centre, (self.max - centre).length().max(centre.length() * 1e-4).max(1e-6))
    }
}
