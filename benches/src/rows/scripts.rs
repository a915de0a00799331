//! Features written in Luau: what a pass costs to enqueue, and what a second thread gains.

use std::time::Duration;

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
    timing::{Times, cpu_time, interleave},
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
        if runtimes.each_ref().map(|runtime| runtime.pass_names().count()) != [PASSES, 0] {
            return Err(format!("the {case} were not all enqueued").into());
        }
        bench.report.compare(key, case, PASSES * FRAMES, &times[0], ("its table", &times[1]));
    }
    Ok(())
}

/// Sixteen features under four cameras, with a pool of threads to run on.
struct Pooled {
    renderer: Renderer,
    pool: rayon::ThreadPool,
    /// For each frame, what its hooks took between them, over the number of threads.
    shares: Times,
}

impl Pooled {
    const FEATURES: usize = 16;
    const CAMERAS: usize = 4;

    fn new(bench: &Bench, sparks: u32, threads: usize) -> Result<Self> {
        let runtime = runtime(include_str!("scripts/sparks.luau"), Self::FEATURES, &[("sparks", sparks.into())])?;
        let mut renderer = bench.renderer(runtime)?;
        let (view, proj) = Workload { kind: Kind::Decals, passes: 0 }.camera(0);
        let moved = |index| view * Mat4::from_translation(Vec3::X * index as f32);
        let camera = |index| Camera::new(format!("camera{index}"), [64, 64], moved(index), proj);
        renderer.scene.cameras = (0..Self::CAMERAS).map(camera).collect();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        Ok(Self { renderer, pool, shares: Times::default() })
    }

    /// Wall time from the start of the hooks to the end of recording.
    fn frame(&mut self, round: u32) -> Result<Duration> {
        let Self { renderer, pool, shares } = self;
        pool.install(|| -> Result<()> {
            let mut frame = renderer.begin_frame(Clock::at_60_hz(round.into()), &[])?;
            (0..Self::CAMERAS).try_for_each(|camera| frame.output(camera, Channel::Shaded))?;
            frame.compile()?;
            renderer.submit()?;
            Ok(renderer.wait()?)
        })?;
        let hooks: Duration = renderer.runtime.features().map(|feature| feature.hook_time).sum();
        shares.add(round, hooks / pool.current_num_threads() as u32);
        let times = renderer.cpu_times();
        faultless(&renderer.runtime).map(|()| times.hooks + times.declare + times.compile + times.record)
    }
}

/// Only hooks run in parallel, so the second figure, whose features do little but enqueue, shows what the rest of the
/// frame costs. The floor is 0.5 unless the hooks themselves slow down, as they do on two threads of one core.
pub fn threads(bench: &mut Bench) -> Result<()> {
    for (key, sparks) in [("two_threads", 4000), ("two_threads_light", 25)] {
        let mut contenders = [Pooled::new(bench, sparks, 2)?, Pooled::new(bench, sparks, 1)?];
        let times = interleave(&mut contenders, bench.short_rounds(), Pooled::frame)?;
        let [two, one] = &mut contenders;
        if bench.draws() && picture(&mut two.renderer, &[])? != picture(&mut one.renderer, &[])? {
            return Err("a second thread changed the picture".into());
        }
        let case = format!("{sparks} sparks a feature");
        let detail = |two: &Times, one: &Times| format!("{} a frame; one thread {}", two.each(1), one.each(1));
        bench.report.add_ratio(key, &case, times[0].over(&times[1]), &detail(&times[0], &times[1]));
        if key == "two_threads" {
            let floor = two.shares.over(&one.shares);
            bench.report.add_ratio("two_threads_floor", &case, floor, &detail(&two.shares, &one.shares));
        }
    }
    Ok(())
}
