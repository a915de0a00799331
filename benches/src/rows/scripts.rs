//! Features written in Luau: what a pass costs to enqueue, and what a second thread gains.

use framewright::{
    Camera, Clock, Renderer,
    feature::{CameraInfo, FeatureRef, FrameInfo, Runtime},
    project::Project,
    schema::{Channel, Value},
};
use glam::{Mat4, Vec3};

use crate::{
    Bench, Result,
    frames::{faultless, picture},
    timing::{cpu_time, interleave},
    workload::{Kind, Workload},
};

const SHADER: &str = "fn fragment(in: ScreenData) -> vec4f { return material.color; }";
const LINK: &str = "fn fragment(in: ScreenData) -> vec4f {
    return textureSampleLevel(source, source_sampler, in.uv, 0.0) * material.gain;
}";

/// A runtime with `copies` features that all have this source and these settings.
fn runtime(source: &str, copies: usize, settings: &[(&str, Value)]) -> Result<Runtime> {
    let mut project = Project::in_memory();
    project.insert("decal.shader/shader.wgsl", SHADER);
    project.insert("decal.shader/properties.yaml", "color: { type: color }");
    project.insert("link.shader/shader.wgsl", LINK);
    project.insert("link.shader/properties.yaml", "gain: { type: float }\nsource: { type: texture }");
    let mut runtime = Runtime::new(project, Default::default());
    for name in (0..copies).map(|copy| format!("Copy{copy}")) {
        runtime.assets.project.insert(&format!("{name}.renderFeature/init.luau"), source);
        runtime.create_feature(&FeatureRef::Name(name), settings)?;
    }
    Ok(runtime)
}

/// The whole of the runtime's frame is charged to its passes, with their sorting and the collection of their tables.
pub fn enqueue(bench: &mut Bench) -> Result<()> {
    const PASSES: usize = 1000;
    // Enough for several of the garbage collector's cycles to fall in each sample.
    const FRAMES: usize = 10;
    let cameras = vec![CameraInfo { name: "main".into(), size: [64, 64] }];
    let info = FrameInfo { cameras, ..FrameInfo::default() };
    // The last has no target. Its passes differ in their names, so none is a repeat and each is checked in full.
    for (key, case) in [("enqueue_vs_table", "chain"), ("enqueue_vs_table", "decals"), ("enqueue_distinct", "named")] {
        let make = |enqueue: bool| {
            let settings = [("workload", case.into()), ("passes", (PASSES as u32).into()), ("enqueue", enqueue.into())];
            runtime(include_str!("scripts/enqueue.luau"), 1, &settings)
        };
        let mut runtimes = [make(true)?, make(false)?];
        let times = interleave(&mut runtimes, bench.options.rounds, |runtime, _| {
            cpu_time(|| {
                (0..FRAMES).for_each(|_| runtime.run_frame(&info, &(), &[]));
                faultless(runtime)
            })
        })?;
        if runtimes.each_ref().map(|runtime| runtime.passes().len()) != [PASSES, 0] {
            return Err(format!("the {case} were not all enqueued").into());
        }
        bench.report.compare(key, case, PASSES * FRAMES, &times[0], ("its table", &times[1]));
    }
    Ok(())
}

/// Wall time from the start of the hooks to the end of recording. Only hooks run in parallel, so the second figure,
/// whose features do little but enqueue, shows what the rest of the frame costs.
pub fn threads(bench: &mut Bench) -> Result<()> {
    const FEATURES: usize = 16;
    const CAMERAS: usize = 4;
    let (view, proj) = Workload { kind: Kind::Decals, passes: 0 }.camera(0);
    for (key, sparks) in [("two_threads", 4000u32), ("two_threads_light", 25)] {
        let make = |threads| -> Result<_> {
            let runtime = runtime(include_str!("scripts/sparks.luau"), FEATURES, &[("sparks", sparks.into())])?;
            let mut renderer = bench.renderer(runtime)?;
            let camera = |index| {
                Camera::new(
                    format!("camera{index}"),
                    [64, 64],
                    view * Mat4::from_translation(Vec3::X * index as f32),
                    proj,
                )
            };
            renderer.scene.cameras = (0..CAMERAS).map(camera).collect();
            Ok((renderer, rayon::ThreadPoolBuilder::new().num_threads(threads).build()?))
        };
        let frame = |renderer: &mut Renderer, round: u32| {
            let mut frame = renderer.begin_frame(Clock::at_60_hz(round.into()), &[])?;
            (0..CAMERAS).try_for_each(|camera| frame.output(camera, Channel::Shaded))?;
            frame.compile()?;
            renderer.submit()?;
            renderer.wait()?;
            let times = renderer.cpu_times();
            faultless(&renderer.runtime).map(|()| times.hooks + times.declare + times.compile + times.record)
        };
        let mut contenders = [make(2)?, make(1)?];
        let times = interleave(&mut contenders, bench.short_rounds(), |(renderer, pool), round| {
            pool.install(|| frame(renderer, round))
        })?;
        let [(mut two, _), (mut one, _)] = contenders;
        let hooks = one.cpu_times().hooks.as_secs_f64() * 1e6;
        if picture(&mut two, &[])? != picture(&mut one, &[])? {
            return Err("a second thread changed the picture".into());
        }
        let detail = format!(
            "{} a frame; one thread {}, with {hooks:.0} µs of hooks in its last",
            times[0].each(1),
            times[1].each(1)
        );
        bench.report.add_ratio(key, &format!("{sparks} sparks a feature"), times[0].over(&times[1]), &detail);
    }
    Ok(())
}
