//! Moves a camera about its target, as a viewer's mouse does.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec3};

use crate::{Lens, Viewpoint};

/// How far zooming may go from where the orbit began, either way. Much further and `f32` loses the direction.
const MOST_ZOOM: f32 = 1000.0;

/// A camera on a turntable. It holds no lens, so it outlives changes to the camera that it began from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    target: Vec3,
    /// From view space to world space.
    rotation: Quat,
    /// The turntable's.
    axis: Vec3,
    first_distance: f32,
    /// Above 1 is further out.
    zoom: f32,
}

impl Orbit {
    /// Begins exactly at `start`. It turns about Y, or about the camera's own up if that is rolled.
    pub fn new(start: &Viewpoint) -> Self {
        let rotation = Quat::from_mat4(&start.view()).inverse().normalize();
        let [right, top] = [Vec3::X, Vec3::Y].map(|direction| rotation * direction);
        let upright = right.y.abs() < 1e-3 && top.y > -1e-3;
        let axis = if upright { Vec3::Y } else { start.up.normalize_or(top) };
        let first_distance = start.position.distance(start.target).max(1e-6);
        Self { target: start.target, rotation, axis, first_distance, zoom: 1.0 }
    }

    /// Turns the world by these radians to the right and downwards on the screen. It stops at the poles.
    pub fn turn(&mut self, by: Vec2) {
        let along_axis = |direction: Vec3| (self.rotation * direction).dot(self.axis);
        let elevation = along_axis(Vec3::Z).atan2(along_axis(Vec3::Y));
        let rise = (elevation + by.y).clamp(-FRAC_PI_2, FRAC_PI_2) - elevation;
        self.rotation =
            (Quat::from_axis_angle(self.axis, -by.x) * self.rotation * Quat::from_rotation_x(-rise)).normalize();
    }

    /// Slides what is at the target to the right and downwards, by these fractions of the picture's height.
    pub fn pan(&mut self, by: Vec2, lens: Lens) {
        let height = match lens {
            Lens::Perspective { fov, .. } => 2.0 * self.first_distance * (fov / 2.0).to_radians().tan(),
            Lens::Orthographic { height, .. } => height,
        };
        self.target += self.rotation * Vec3::new(-by.x, by.y, 0.0) * height * self.zoom;
    }

    /// Makes what is at the target this many times as large.
    pub fn magnify(&mut self, factor: f32) {
        self.zoom = (self.zoom / factor).clamp(1.0 / MOST_ZOOM, MOST_ZOOM);
    }

    /// Where it is now, for a camera whose own lens is `lens`. An orthographic camera zooms without moving.
    pub fn viewpoint(&self, lens: Lens) -> Viewpoint {
        let (distance, lens) = match lens {
            // The depth range grows to keep the target in it.
            Lens::Perspective { fov, near, far } => {
                let (near, far) = (near * self.zoom.min(1.0), far * self.zoom.max(1.0));
                (self.first_distance * self.zoom, Lens::Perspective { fov, near, far })
            }
            Lens::Orthographic { height, near, far } => {
                (self.first_distance, Lens::Orthographic { height: height * self.zoom, near, far })
            }
        };
        let position = self.target + self.rotation * Vec3::Z * distance;
        Viewpoint { position, target: self.target, up: self.rotation * Vec3::Y, lens }
    }
}
