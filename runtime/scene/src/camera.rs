//! Where a camera stands and how it projects.

use glam::{
    Mat4, Vec3,
    camera::rh::{proj::directx as projection, view},
};

use crate::bounds::Bounds;

/// How a camera projects. Distances are along its view direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Lens {
    /// `fov` is vertical, in degrees. `far` may be infinite.
    Perspective { fov: f32, near: f32, far: f32 },
    /// `height` is the view's, in world units.
    Orthographic { height: f32, near: f32, far: f32 },
}

impl Lens {
    /// Says why no picture can be taken through it.
    pub fn check(&self) -> Result<(), String> {
        let (Self::Perspective { near, far, .. } | Self::Orthographic { near, far, .. }) = *self;
        let within = |low: f32, value: f32, high: f32| low < value && value < high;
        match *self {
            Self::Perspective { fov, .. } if !within(0.0, fov, 180.0) => {
                Err(format!("`fov` is {fov}; it must be between 0 and 180 degrees"))
            }
            Self::Perspective { .. } if !within(0.0, near, f32::INFINITY) => {
                Err(format!("`near` is {near}; a perspective camera needs more than 0"))
            }
            Self::Orthographic { height, .. } if !within(0.0, height, f32::INFINITY) => {
                Err(format!("`orthographic` is {height}; it is the view's height, and must be more than 0"))
            }
            Self::Orthographic { .. } if !(far - near).is_finite() => {
                Err("an orthographic camera needs a finite `near` and `far`".into())
            }
            _ if far > near => Ok(()),
            _ => Err(format!("`far` is {far}; it must be more than `near`, {near}")),
        }
    }

    /// From view space to clip space, with Y up and depth running from 1 at `near` to 0 at `far`.
    pub fn projection(&self, aspect: f32) -> Mat4 {
        match *self {
            Self::Perspective { fov, near, far } if far.is_infinite() => {
                projection::perspective_infinite_reverse(fov.to_radians(), aspect, near)
            }
            Self::Perspective { fov, near, far } => projection::perspective(fov.to_radians(), aspect, far, near),
            Self::Orthographic { height, near, far } => {
                let (right, top) = (height * aspect / 2.0, height / 2.0);
                projection::orthographic(-right, right, -top, top, far, near)
            }
        }
    }
}

/// A camera's place and lens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Where the eye is.
    pub position: Vec3,
    /// A point in the middle of the picture.
    pub target: Vec3,
    /// Which way is up in the picture.
    pub up: Vec3,
    /// How it projects.
    pub lens: Lens,
}

impl Viewpoint {
    /// Looks from in front of `points`, a little to the right and above, from where they just fit.
    pub(crate) fn framing(mut points: Vec<Vec3>, aspect: f32, fov: Option<f32>) -> Self {
        const FILL: f32 = 0.92;
        /// The squares of larger distances overflow, so the camera would have no matrix.
        const FARTHEST: f32 = 1e12;
        points.retain(|point| point.abs().cmplt(Vec3::splat(FARTHEST)).all());
        if points.is_empty() {
            points.extend(Bounds::UNIT.corners());
        }
        let fov = fov.unwrap_or(35.0);
        let back = Vec3::new(0.4, 0.25, 1.0).normalize();
        let right = Vec3::Y.cross(back).normalize();
        let (centre, radius) = Bounds::around(points.iter().copied()).unwrap_or(Bounds::UNIT).sphere();
        // Slides the two sides of the view that face along `axis` inwards until each touches a point. They then meet at
        // the eye, which this gives as a shift along `axis` and a distance back.
        let fit = |axis: Vec3, slope: f32| {
            let touch =
                |normal: Vec3| points.iter().map(|&point| (point - centre).dot(normal)).fold(f32::MIN, f32::max);
            let (high, low) = (touch(back * slope + axis), touch(back * slope - axis));
            (axis * (high - low) / 2.0, (high + low) / (2.0 * slope))
        };
        let slope = (fov / 2.0).to_radians().tan() * FILL;
        let (across, upward) = (fit(right, slope * aspect), fit(back.cross(right), slope));
        let (target, distance) = (centre + across.0 + upward.0, across.1.max(upward.1).max(radius * 1.1));
        let lens = Lens::Perspective { fov, near: radius / 50.0, far: distance + radius * 100.0 };
        Self { position: target + back * distance, target, up: Vec3::Y, lens }
    }

    /// A glTF camera, whose node has this transform. The target is `distance` ahead.
    pub(crate) fn mounted(transform: Mat4, lens: Lens, distance: f32) -> Self {
        let position = transform.w_axis.truncate();
        let ahead = transform.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        Self { position, target: position + ahead * distance, up: transform.transform_vector3(Vec3::Y), lens }
    }

    /// Says why no picture can be taken from it.
    pub fn check(&self) -> Result<(), String> {
        if (self.target - self.position).try_normalize().is_none() {
            return Err("its `position` and `target` are the same point, so it looks nowhere".into());
        }
        self.lens.check()
    }

    /// From world space to view space. A camera that looks along its `up` has −Z, or else Y, at the top.
    pub fn view(&self) -> Mat4 {
        let ahead = (self.target - self.position).normalize_or(Vec3::NEG_Z);
        let up = [self.up, Vec3::NEG_Z].into_iter().find(|&up| !parallel(up, ahead)).unwrap_or(Vec3::Y);
        view::look_to_mat4(self.position, ahead, up.normalize())
    }
}

/// Whether the two lie along one line, or either has no direction.
pub(crate) fn parallel(a: Vec3, b: Vec3) -> bool {
    a.normalize_or_zero().cross(b.normalize_or_zero()).length() < 1e-5
}
