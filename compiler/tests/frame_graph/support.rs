//! Seeded cases, and short ways to declare and inspect frames.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
};

use framewright_compiler::{
    check::{RandomFrame, check},
    graph::{
        Aabb, Barrier, Camera, Compiled, Compiler, Declarations, Estimates, Extent, ImageDesc, Layout, Memory, Options,
        Plan, Queue, Queues, Requirements, Resource, ResourceId, State, Step, Usage, Usages, Use,
    },
};
use framewright_schema::Format;
use glam::{Mat4, Vec3, camera::rh::proj::directx};

pub const SIZE: [u32; 2] = [64, 48];
pub const HDR: ImageDesc = ImageDesc::scaled(Format::Rgba16Float, 1.0);
pub const DEPTH: ImageDesc = ImageDesc::scaled(Format::Depth32Float, 1.0);
pub const REFERENCE: Options = Options { reference: true, shuffle: None, poison: false, uncached: false };

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.replace([',', '_'], "").parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not `{text}`")))
}

/// Runs a case for each seed, on all cores. A case that is `cost` times dearer than most gets that many fewer seeds.
pub fn for_seeds(cost: u64, case: impl Fn(u64) + Sync) {
    let first = setting("FRAMEWRIGHT_SEED").unwrap_or(0);
    let seeds = first..first + setting("FRAMEWRIGHT_CASES").unwrap_or(2000).div_ceil(cost);
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let fails = |&seed: &u64| catch_unwind(AssertUnwindSafe(|| case(seed))).is_err();
    let failed = thread::scope(|scope| {
        let share = |thread| seeds.clone().skip(thread).step_by(threads);
        let workers: Vec<_> = (0..threads).map(share).map(|mut seeds| scope.spawn(move || seeds.find(fails))).collect();
        workers.into_iter().filter_map(|worker| worker.join().unwrap()).min()
    });
    if let Some(seed) = failed {
        panic!("to see this case alone, set FRAMEWRIGHT_SEED={seed} FRAMEWRIGHT_CASES=1");
    }
}

/// A random frame and its plan, which has passed the checker.
pub fn random(seed: u64, options: Options) -> (RandomFrame, Compiled) {
    let mut random = RandomFrame::new(seed);
    let compiled = checked(&random.frame, options, &mut random.memory);
    (random, compiled)
}

/// A plan as text, for the message of a failure.
pub fn listing(frame: &Declarations, compiled: &Compiled) -> String {
    let plan = &compiled.plan;
    let mut lines = vec![format!("{:?}", compiled.options), format!("leftover: {:?}", plan.leftover)];
    lines.extend(plan.segments.iter().enumerate().map(|(index, segment)| format!("segment {index}: {segment:?}")));
    lines.extend(frame.resources().iter().enumerate().map(|(index, resource)| format!("r{index}: {resource:?}")));
    lines.extend(plan.physicals.iter().enumerate().map(|(index, physical)| format!("physical {index}: {physical:?}")));
    for (index, step) in plan.steps.iter().enumerate() {
        lines.push(format!("step {index}: {step:?}"));
        match *step {
            Step::Barriers(span) => lines.extend(span.of(&plan.barriers).iter().map(|each| format!("    {each:?}"))),
            Step::BeginRendering(index) => {
                let attachments = plan.render_passes[index as usize].attachments.of(&plan.attachments);
                lines.extend(attachments.iter().map(|each| format!("    {:?} {:?}", each.load, each.store)));
            }
            Step::Run(node) | Step::Cut(node) => lines.extend(compiled.running(node).map(|(id, _)| {
                let pass = &frame.passes()[id.index()];
                format!("    {}: {:?} {:?}", frame.pass_name(id), frame.uses(pass), frame.handovers(pass))
            })),
            _ => {}
        }
    }
    lines.join("\n")
}

/// Looks down −Z from the origin.
pub fn camera() -> Camera {
    Camera { size: SIZE, view: Mat4::IDENTITY, proj: directx::perspective(1.0, 4.0 / 3.0, 0.1, 100.0) }
}

/// A unit box.
pub fn box_at(x: f32, z: f32) -> Aabb {
    let centre = Vec3::new(x, 0.0, z);
    Aabb { min: centre - 0.5, max: centre + 0.5 }
}

/// A frame with one camera, and an image that is its output.
pub fn frame_with_output() -> (Declarations, ResourceId) {
    let mut frame = Declarations::default();
    frame.camera("main", camera());
    let exit = State::resting(Layout::SHADER_READ_ONLY);
    let output = frame.resource("output", Resource::image(HDR).imported(State::UNDEFINED, exit));
    (frame, output)
}

/// `blur` may run on the compute queue beside `shadow` and `light`.
pub fn overlapped() -> Declarations {
    let (mut frame, output) = frame_with_output();
    let [scene, blurred, shadow, lit] =
        ["scene", "blurred", "shadow", "lit"].map(|name| frame.resource(name, Resource::image(HDR)));
    frame.graphics("scene").uses(Use::color(scene));
    let result = Use::new(blurred, Usage::StorageWrite).overwrite();
    frame.compute("blur").uses(Use::sampled(scene)).uses(result).queue(Queue::Compute);
    frame.graphics("shadow").uses(Use::color(shadow));
    frame.graphics("light").uses(Use::sampled(shadow)).uses(Use::color(lit));
    frame.graphics("mix").uses(Use::sampled(lit)).uses(Use::sampled(blurred)).uses(Use::color(output));
    frame
}

/// Estimated sizes, on a device that has all three queues.
pub struct AllQueues;

impl Memory for AllQueues {
    fn identity(&self) -> u64 {
        Estimates.identity()
    }

    fn requirements(&mut self, extent: &Extent, usages: Usages) -> Result<Requirements, String> {
        Estimates.requirements(extent, usages)
    }

    fn queues(&self) -> Queues {
        Queues { compute: true, transfer: true }
    }
}

fn checked(frame: &Declarations, options: Options, memory: &mut dyn Memory) -> Compiled {
    let compiled = Compiler::new(options).compile(frame, memory).unwrap().clone();
    if let Err(violation) = check(frame, &compiled) {
        panic!("{violation}\n{}", listing(frame, &compiled));
    }
    compiled
}

pub fn compile_with(frame: &Declarations, options: Options) -> Compiled {
    checked(frame, options, &mut Estimates)
}

pub fn compile_on_queues(frame: &Declarations) -> Compiled {
    checked(frame, Options::default(), &mut AllQueues)
}

pub fn compile(frame: &Declarations) -> Compiled {
    compile_with(frame, Options::default())
}

/// The names of the passes that run, in order.
pub fn order<'a>(frame: &'a Declarations, compiled: &Compiled) -> Vec<&'a str> {
    let nodes = compiled.plan.steps.iter().filter_map(|step| match *step {
        Step::Run(node) | Step::Cut(node) => Some(node),
        _ => None,
    });
    nodes.flat_map(|node| compiled.running(node)).map(|(pass, _)| frame.pass_name(pass)).collect()
}

pub fn barriers_on(plan: &Plan, resource: ResourceId) -> Vec<Barrier> {
    plan.barriers.iter().copied().filter(|each| plan.physicals[each.physical.index()].resource == resource).collect()
}

pub fn assert_same(a: &Compiled, b: &Compiled) {
    assert_eq!((&a.batches, &a.outcomes), (&b.batches, &b.outcomes));
    assert_eq!((&a.fused, &a.render_areas, &a.copied), (&b.fused, &b.render_areas, &b.copied));
    let (a, b) = (&a.plan, &b.plan);
    assert_eq!((&a.steps, &a.nodes, &a.bindings, &a.barriers), (&b.steps, &b.nodes, &b.bindings, &b.barriers));
    assert_eq!((&a.physicals, &a.heaps, a.estimated), (&b.physicals, &b.heaps, b.estimated));
    assert_eq!((&a.render_passes, &a.attachments), (&b.render_passes, &b.attachments));
    assert_eq!((&a.segments, a.leftover), (&b.segments, b.leftover));
}
