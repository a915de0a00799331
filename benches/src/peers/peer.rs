//! What every way to draw a workload has in common.

use std::time::Duration;

use framewright_vulkan::graph::{Aabb, Rect};
use glam::{Mat4, Vec2, Vec4Swizzles};

use crate::{Result, timing::cpu_time};

/// One way to draw one workload. Each projects its own boxes and uploads its own uniforms.
pub trait Peer: Send {
    /// Declares, compiles, records and submits a frame, without waiting for it.
    fn submit(&mut self, frame: u32) -> Result<()>;

    /// Waits for the frame.
    fn wait(&mut self) -> Result<()>;

    /// The texels that the last frame drew.
    fn picture(&mut self) -> Result<Vec<u8>>;

    /// What a frame costs the calling thread, on average over this many. They follow one of its own, as steady frames
    /// do, so that the figure does not depend on which contender ran last.
    fn cost(&mut self, frames: u32, round: u32) -> Result<Duration> {
        let (first, mut total) = (round * (frames + 1), Duration::ZERO);
        self.submit(first)?;
        for frame in 1..=frames {
            self.wait()?;
            total += cpu_time(|| self.submit(first + frame))?;
        }
        self.wait().map(|()| total / frames)
    }
}

/// The pixels around a box that is ahead of the eye, unless there are none.
#[inline]
pub(super) fn scissor(clip: &Mat4, bounds: Aabb, size: [u32; 2]) -> Option<Rect> {
    let size = Vec2::from(size.map(|side| side as f32));
    let [xs, ys, zs] = [0, 1, 2].map(|axis| [bounds.min[axis], bounds.max[axis]].map(|side| clip.col(axis) * side));
    let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for corner in 0..8 {
        let corner = xs[corner & 1] + ys[corner >> 1 & 1] + zs[corner >> 2] + clip.w_axis;
        let projected = corner.xy() / corner.w;
        (low, high) = (low.min(projected), high.max(projected));
    }
    let pixel = |x: f32, y: f32, margin: f32| {
        ((Vec2::new(x, -y) * 0.5 + 0.5) * size + margin).clamp(Vec2::ZERO, size).as_ivec2()
    };
    let (start, end) = (pixel(low.x, high.y, 0.0), pixel(high.x, low.y, 1.0));
    let (corner, extent) = (start.as_uvec2(), (end - start).as_uvec2());
    start.cmplt(end).all().then_some(Rect { x: corner.x, y: corner.y, width: extent.x, height: extent.y })
}
