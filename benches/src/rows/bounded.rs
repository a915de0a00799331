//! Device time for a small decal at 1080p, with its bounds and without.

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

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut make = || Native::sized(bench, Workload { kind: Kind::Decals, passes: 1 }, [1920, 1080]);
    let mut peers = [(make()?, Some(BOX)), (make()?, None)];
    let times = interleave(&mut peers, bench.short_rounds(), |(native, bounds), _| {
        let (picture, texture) = (native.start(0, true), native.texture(0));
        let decal = native.frame.graphics("decal").uses(Use::color(picture)).uses(Use::sampled(texture));
        decal.bounds(*bounds);
        native.executor.queries.time = true;
        native.draw(|_| Values { low: BOX.min.extend(0.0), high: BOX.max.extend(0.0), color: Vec4::splat(0.1) })?;
        native.wait()?;
        let measured = native.executor.measurements()?.and_then(|measured| measured.passes.first()?.time);
        Ok(measured.ok_or("this device's queue has no timestamps")?)
    })?;
    if peers[0].0.picture()? != peers[1].0.picture()? {
        return Err("bounds changed the picture".into());
    }
    let detail = format!("{}; unbounded {}", times[0].each(1), times[1].each(1));
    bench.report.add_ratio("bounded_vs_fullscreen", "1% of 1080p", times[0].over(&times[1]), &detail);
    Ok(())
}
