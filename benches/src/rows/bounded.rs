//! Device time for a small decal at 1080p, with its bounds and without.

use std::{sync::Mutex, time::Duration};

use framewright_vulkan::graph::{Aabb, Use};
use glam::{Vec3, Vec4};

use crate::{
    Bench, Result,
    peers::{Native, Peer},
    timing::interleave,
    workload::{Kind, Values, Workload},
};

/// The wall is 20 units across, so this covers a tenth of each side of the screen.
const BOX: Aabb = Aabb { min: Vec3::new(-1.0, -1.0, -10.01), max: Vec3::new(1.0, 1.0, -9.99) };

/// Draws a frame of one decal, and gives its time.
fn draw(native: &mut Native, bounds: Option<Aabb>, keep_picture: bool) -> Result<Duration> {
    let (picture, texture) = (native.start(0, keep_picture), native.texture(0));
    native.frame.graphics("decal").uses(Use::color(picture)).uses(Use::sampled(texture)).bounds(bounds);
    native.draw(|_| Values { low: BOX.min.extend(0.0), high: BOX.max.extend(0.0), color: Vec4::splat(0.1) })?;
    native.wait()?;
    let measured = native.executor.measurements()?.and_then(|measured| measured.passes.first()?.time);
    Ok(measured.ok_or("this device's queue has no timestamps")?)
}

/// Both cases use one device and one picture, so that only the bounds differ. A software device that drew nothing but
/// small passes can have its threads left on one processor, while another device has them all.
pub fn run(bench: &mut Bench) -> Result<()> {
    let mut native = Native::sized(bench, Workload { kind: Kind::Decals, passes: 1 }, [1920, 1080])?;
    native.executor.queries.time = true;
    let mut cases = [Some(BOX), None];
    let [bounded, unbounded] = cases.map(|bounds| draw(&mut native, bounds, false).and_then(|_| native.picture()));
    if bounded? != unbounded? {
        return Err("bounds changed the picture".into());
    }
    let native = Mutex::new(native);
    let times = interleave(&mut cases, bench.short_rounds(), |bounds, _| {
        draw(&mut *native.lock().map_err(|_| "an earlier round panicked")?, *bounds, true)
    })?;
    let detail = format!("{}; unbounded {}", times[0].each(1), times[1].each(1));
    bench.report.add_ratio("bounded_vs_fullscreen", "1% of 1080p", times[0].over(&times[1]), &detail);
    Ok(())
}
