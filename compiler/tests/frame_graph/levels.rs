//! What the compiler promises of levels, queues and segments, beyond being right.

use framewright_compiler::graph::{
    Access, Compiler, Declarations, Hazard, ImageDesc, Layout, Options, Plan, Queue, Resource, Split, Stages, State,
    Step, Usage, Use,
};

use crate::support::{
    AllQueues, HDR, SIZE, barriers_on, compile, compile_on_queues, compile_with, for_seeds, frame_with_output, order,
    overlapped, random,
};

fn barrier_calls(plan: &Plan) -> usize {
    plan.steps.iter().filter(|step| matches!(step, Step::Barriers(_) | Step::FullBarrier)).count()
}

/// Each segment's queue, and the segments that it waits for.
fn shape(plan: &Plan) -> Vec<(Queue, Vec<u32>)> {
    plan.segments.iter().map(|segment| (segment.queue, segment.waits.into_iter().flatten().collect())).collect()
}

#[test]
fn independent_passes_share_one_batch_of_barriers() {
    let (mut frame, output) = frame_with_output();
    let [shadow, depth, occlusion] =
        ["shadow", "depth", "occlusion"].map(|name| frame.resource(name, Resource::image(HDR)));
    frame.graphics("shadow").uses(Use::color(shadow));
    frame.graphics("depth").uses(Use::color(depth));
    frame.graphics("occlusion").uses(Use::sampled(depth)).uses(Use::color(occlusion));
    frame.graphics("light").uses(Use::sampled(shadow)).uses(Use::sampled(occlusion)).uses(Use::color(output));
    let compiled = compile(&frame);
    assert_eq!(order(&frame, &compiled), ["depth", "shadow", "occlusion", "light"]);
    // One for each level, and one for the exit.
    assert_eq!(barrier_calls(&compiled.plan), 3 + 1);
}

#[test]
fn chains_run_side_by_side_only_as_far_as_their_memory_allows() {
    for (spare_images, levels) in [(0, 16), (2, 8), (8, 2)] {
        let (mut frame, output) = frame_with_output();
        // It raises the peak that declared order needs anyway.
        if spare_images > 0 {
            let large = frame.resource("large", Resource::image(ImageDesc { layers: spare_images, ..HDR }));
            frame.transfer("large").uses(Use::new(large, Usage::TransferWrite).overwrite()).keep();
            frame.cut("apart", &[]);
        }
        for _ in 0..8 {
            let between = frame.resource("between", Resource::image(HDR));
            let result = frame.resource("result", frame.resources()[output.index()]);
            frame.graphics("first").uses(Use::color(between));
            frame.graphics("second").uses(Use::sampled(between)).uses(Use::color(result));
        }
        let plan = compile(&frame).plan;
        assert_eq!(plan.heap_bytes(), u64::from(spare_images.max(1)) * HDR.resolve(SIZE).texel_bytes());
        let after_the_cut = plan.steps.rsplit(|step| matches!(step, Step::Cut(_))).next().unwrap();
        let batches = after_the_cut.iter().filter(|step| matches!(step, Step::Barriers(_))).count();
        // The last two clear the output that nothing wrote, and hand the imports back.
        assert_eq!(batches, levels + 2, "with {spare_images} images to spare");
    }
}

#[test]
fn a_render_pass_that_moves_says_why_it_starts_where_it_ends_up() {
    let (mut frame, output) = frame_with_output();
    let [early, computed, drawn] =
        ["early", "computed", "drawn"].map(|name| frame.resource(name, Resource::image(HDR)));
    frame.graphics("early").uses(Use::color(early));
    frame.compute("compute").uses(Use::new(computed, Usage::StorageWrite).overwrite());
    frame.graphics("drawn").uses(Use::sampled(computed)).uses(Use::color(drawn));
    frame.graphics("mix").uses(Use::sampled(early)).uses(Use::sampled(drawn)).uses(Use::color(output));
    let splits: Vec<_> = compile(&frame).plan.render_passes.iter().map(|pass| pass.split).collect();
    assert_eq!(splits, [Split::OtherWork, Split::Attachments, Split::Attachments]);
}

#[test]
fn no_plan_but_the_reference_has_a_full_barrier() {
    for_seeds(10, |seed| assert!(!random(seed, Options::default()).1.plan.steps.contains(&Step::FullBarrier)));
    assert_eq!(compile(&Declarations::default()).plan.steps, []);
}

#[test]
fn a_frame_waits_only_for_what_its_imports_last_did() {
    let written =
        State { stages: Stages::COMPUTE_SHADER, access: Access::SHADER_STORAGE_WRITE, layout: Layout::GENERAL };
    let [readable, unknown] = [State::readable, State::resting].map(|state| state(Layout::SHADER_READ_ONLY));
    for (entry, waits_for) in
        [(readable, None), (written, Some(Stages::COMPUTE_SHADER)), (unknown, Some(Stages::ALL_COMMANDS))]
    {
        let (mut frame, _) = frame_with_output();
        let texture = frame.resource("texture", Resource::image(HDR).imported(entry, unknown));
        frame.compute("read").uses(Use::sampled(texture)).keep();
        let barriers = barriers_on(&compile(&frame).plan, texture);
        assert_eq!(barriers.first().map(|barrier| barrier.src.stages), waits_for);
    }
}

#[test]
fn an_async_pass_runs_beside_what_is_declared_before_its_reader() {
    let frame = overlapped();
    let compiled = compile_on_queues(&frame);
    assert_eq!(order(&frame, &compiled), ["scene", "blur", "shadow", "light", "mix"]);
    let (graphics, compute) = (Queue::Graphics, Queue::Compute);
    assert_eq!(
        shape(&compiled.plan),
        [(graphics, vec![]), (compute, vec![0]), (graphics, vec![]), (graphics, vec![1])]
    );
    // `scene` goes over and `blurred` comes back, each in two halves.
    assert_eq!(compiled.plan.barriers.iter().filter(|barrier| barrier.queues.is_some()).count(), 4);
    // `shadow` and `lit` cannot have the memory of `scene`, which `blur` may still be reading.
    assert_eq!(compiled.plan.heap_bytes(), 4 * HDR.resolve(SIZE).texel_bytes());

    for compiled in [compile(&frame), compile_with(&frame, Options { reference: true, ..Options::default() })] {
        assert_eq!(shape(&compiled.plan), [(graphics, vec![])]);
        assert!(compiled.plan.barriers.iter().all(|barrier| barrier.hazard != Hazard::QueueChange));
    }
}

#[test]
fn a_wait_that_another_brings_with_it_is_left_out() {
    let (mut frame, output) = frame_with_output();
    let [computed, copied] = ["computed", "copied"].map(|name| frame.resource(name, Resource::image(HDR)));
    let aside = frame.resource("aside", Resource::image(HDR));
    let stores = [computed, aside].map(|image| Use::new(image, Usage::StorageWrite).overwrite());
    frame.compute("compute").uses(stores[0]).uses(stores[1]).queue(Queue::Compute);
    let (from, to) = (Use::new(computed, Usage::TransferRead), Use::new(copied, Usage::TransferWrite).overwrite());
    frame.transfer("copy").uses(from).uses(to).queue(Queue::Transfer);
    frame.graphics("show").uses(Use::sampled(aside)).uses(Use::sampled(copied)).uses(Use::color(output));
    let waits: Vec<_> = shape(&compile_on_queues(&frame).plan).into_iter().map(|(_, waits)| waits).collect();
    assert_eq!(waits, [vec![], vec![0], vec![1], vec![2]]);
}

#[test]
fn threads_get_even_shares_and_change_no_step() {
    let (mut frame, output) = frame_with_output();
    (0..90).for_each(|_| _ = frame.graphics("draw").uses(Use::color(output).clear()).keep());
    let (mut compiler, steps) = (Compiler::default(), compile(&frame).plan.steps);
    for (threads, shares) in [(2, &[45, 45][..]), (4, &[23, 23, 23, 21]), (0, &[90])] {
        frame.set_threads(threads);
        let plan = &compiler.compile(&frame, &mut AllQueues).unwrap().plan;
        let runs = |steps: &[Step]| steps.iter().filter(|step| matches!(step, Step::Run(_))).count();
        assert_eq!(Vec::from_iter(plan.segments.iter().map(|segment| runs(segment.steps.of(&plan.steps)))), shares);
        assert_eq!(plan.steps, steps);
    }
}
