//! What is drawn: the same boxes, uniforms and textures for every contender, changing with each frame.

use std::fmt;

use framewright_vulkan::graph::Aabb;
use glam::{Mat4, Vec3, Vec4};

/// The numbers of passes that frames are compared at.
pub const COUNTS: [usize; 2] = [100, 1000];

/// How many textures there are, each of one texel.
pub const TEXTURES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Each pass samples the new image of the one before. The first samples texture 0.
    Chain,
    /// All passes blend into one target, each inside its own box.
    Decals,
    /// Decals with different textures, under a camera that pans. About half are in view, and no two frames agree.
    Moving,
    /// Decals under a camera that pans a little, so that nearly all are in view. A tenth change in each frame.
    Kept,
    /// The same with the textures and the camera of [`Kind::Moving`].
    KeptMoving,
    /// Decals that are known to change nothing.
    Idle,
    /// Decals that are all out of view.
    Offscreen,
    /// Each pass samples up to three images from anywhere before it, and draws one of a random size.
    Wide,
}

#[derive(Clone, Copy, Debug)]
pub struct Workload {
    pub kind: Kind,
    pub passes: usize,
}

/// One pass's uniform block.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Values {
    pub low: Vec4,
    pub high: Vec4,
    pub color: Vec4,
}

impl fmt::Display for Workload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", format!("{:?}", self.kind).to_lowercase(), self.passes)
    }
}

/// The texel of a texture.
pub fn texel(texture: usize) -> [u8; 4] {
    [255, 255 - 30 * texture as u8, 40 + 30 * texture as u8, 255]
}

/// Three numbers from 0 to 1 that differ for each seed.
#[inline]
fn scatter(seed: u32) -> Vec3 {
    let bits = seed.wrapping_mul(0x9e37_79b9);
    Vec3::new((bits >> 22) as f32, (bits >> 12 & 1023) as f32, (bits >> 2 & 1023) as f32) / 1024.0
}

impl Workload {
    /// Whether its passes are decals. The others replace their target with the `link` shader.
    pub fn blends(self) -> bool {
        !matches!(self.kind, Kind::Chain | Kind::Wide)
    }

    /// The entry point of its fragment shader.
    pub fn shader(self) -> &'static str {
        if self.blends() { "decal" } else { "link" }
    }

    /// The size of the picture, which is `rgba8unorm` and starts each frame as zeros.
    pub fn size(self) -> [u32; 2] {
        if self.blends() { [256, 256] } else { [64, 64] }
    }

    #[inline]
    pub fn eye(self, frame: u32) -> Vec3 {
        match self.kind {
            Kind::Moving | Kind::KeptMoving => Vec3::X * (9.0 + (frame % 64) as f32 / 16.0),
            Kind::Kept => Vec3::X * ((frame % 64) as f32 / 16.0 - 2.0),
            Kind::Offscreen => Vec3::X * 50.0,
            _ => Vec3::ZERO,
        }
    }

    /// The view and the projection, with Y up in clip space.
    pub fn camera(self, frame: u32) -> (Mat4, Mat4) {
        let proj = glam::camera::rh::proj::directx::perspective(90f32.to_radians(), 1.0, 0.1, 100.0);
        (Mat4::from_translation(-self.eye(frame)), proj)
    }

    /// How many of the textures its decals take turns with.
    #[inline]
    pub fn textures(self) -> usize {
        if matches!(self.kind, Kind::Moving | Kind::KeptMoving) { TEXTURES } else { 1 }
    }

    /// The newest frame, up to this one, in which a pass's box and colour changed.
    #[inline]
    fn changed(self, frame: u32, pass: usize) -> u32 {
        match self.kind {
            Kind::Kept | Kind::KeptMoving => frame.saturating_sub((frame + 10 - pass as u32 % 10) % 10),
            _ => frame,
        }
    }

    /// The texture of a decal.
    #[inline]
    pub fn texture(self, pass: usize) -> usize {
        if self.textures() > 1 { pass % TEXTURES } else { 0 }
    }

    /// The box of a decal, in world space.
    #[inline]
    pub fn bounds(self, frame: u32, pass: usize) -> Aabb {
        let place = scatter(pass as u32) * 16.0 - 8.0 + (self.changed(frame, pass) % 32) as f32 / 32.0;
        let centre = place.with_z(-10.0);
        Aabb { min: centre - 0.4, max: centre + 0.4 }
    }

    #[inline]
    pub fn values(self, frame: u32, pass: usize) -> Values {
        let (bounds, eye) = (self.bounds(frame, pass), self.eye(frame));
        let color = (scatter(pass as u32 + 7919 * self.changed(frame, pass)) * 0.3).extend(0.1);
        Values { low: (bounds.min - eye).extend(0.0), high: (bounds.max - eye).extend(0.0), color }
    }
}
