//! What the compiler promises beyond being right.

use framewright_compiler::graph::{
    Access, Camera, ClearValue, Compiler, Declarations, Estimates, Handover, Hazard, ImageDesc, Layout, Load, Options,
    Origin, PassId, Plan, Rect, Resource, ResourceId, Scope, Shaders, Split, Stages, State, Status, Step, Store, Usage,
    Use,
};
use framewright_schema::Format;

use crate::support::{
    DEPTH, HDR, REFERENCE, SIZE, barriers_on, box_at, camera, compile, compile_with, frame_with_output, order,
};

fn count(plan: &Plan, wanted: impl Fn(&Step) -> bool) -> usize {
    plan.steps.iter().filter(|step| wanted(step)).count()
}

fn copies(plan: &Plan) -> usize {
    count(plan, |step| matches!(step, Step::Copy { .. }))
}

fn splits(plan: &Plan) -> Vec<Split> {
    plan.render_passes.iter().map(|render_pass| render_pass.split).collect()
}

/// Each pass samples the last one's new image.
fn chain(frame: &mut Declarations, length: usize, output: ResourceId) {
    let mut source = frame.resource("start", Resource::image(HDR));
    frame.graphics("start").uses(Use::color(source).overwrite());
    for link in 1..=length {
        let target = if link == length { output } else { frame.resource("link", Resource::image(HDR)) };
        frame.graphics("link").uses(Use::sampled(source)).uses(Use::color(target).overwrite());
        source = target;
    }
}

#[test]
fn passes_that_reach_no_output_are_culled() {
    let (mut frame, output) = frame_with_output();
    let [a, b, c] = ["a", "b", "c"].map(|name| frame.resource(name, Resource::image(HDR)));
    frame.graphics("feeds a dead end").uses(Use::color(a));
    frame.graphics("dead end").uses(Use::sampled(a)).uses(Use::color(b));
    frame.graphics("painted over").uses(Use::color(output));
    frame.graphics("feeds an idle pass").uses(Use::color(c));
    frame.graphics("final").uses(Use::color(output).overwrite());
    frame.graphics("idle").uses(Use::sampled(c)).uses(Use::color(output)).idle(1);
    frame.compute("kept").keep();
    let compiled = compile(&frame);
    assert_eq!(order(&frame, &compiled), ["final", "kept"]);
    assert_eq!(compiled.status(PassId(3), 0), Status::Unused);
    assert_eq!(compiled.plan.heap_bytes(), 0);
    assert_eq!(order(&frame, &compile_with(&frame, REFERENCE)).len(), 7);
}

#[test]
fn culling_goes_by_mip_and_by_camera() {
    let (mut frame, output) = frame_with_output();
    frame.camera("map", camera());
    let pyramid = frame.resource("pyramid", Resource::image(ImageDesc { mips: 3, ..HDR }));
    frame.graphics("mip 0").uses(Use::color(pyramid));
    frame.graphics("mip 1").uses(Use::sampled(pyramid).mip(0)).uses(Use::color(pyramid).mip(1));
    frame.graphics("mip 2").uses(Use::sampled(pyramid).mip(1)).uses(Use::color(pyramid).mip(2));
    frame.graphics("show").uses(Use::sampled(pyramid).mip(1)).uses(Use::color(output)).cameras(0b10);
    let compiled = compile(&frame);
    assert_eq!(order(&frame, &compiled), ["mip 0", "mip 1", "show"]);
    assert_eq!([0, 1].map(|camera| compiled.status(PassId(0), camera)), [Status::Unused, Status::Ran]);
    assert_eq!(copies(&compiled.plan), 0);
}

#[test]
fn a_once_pass_runs_only_if_some_camera_needs_it() {
    for (cameras, expected) in [(0b11, &["shadow", "light", "light"][..]), (0b10, &["shadow", "light"]), (0, &[])] {
        let (mut frame, output) = frame_with_output();
        frame.camera("map", camera());
        let map = frame.resource("map", Resource::image(ImageDesc::fixed(Format::Depth32Float, [8, 8])).frame_wide());
        frame.graphics("light").uses(Use::sampled(map)).uses(Use::color(output)).cameras(cameras);
        frame.graphics("shadow").uses(Use::new(map, Usage::DepthWrite)).scope(Scope::Before);
        let compiled = compile(&frame);
        assert_eq!(order(&frame, &compiled), expected);
        assert!(barriers_on(&compiled.plan, map).len() <= 2, "the second camera needs no barrier of its own");
    }
}

#[test]
fn a_chain_takes_two_images_of_memory_for_any_length_and_cameras() {
    let (mut frame, output) = frame_with_output();
    frame.camera("second", camera());
    chain(&mut frame, 50, output);
    let plan = compile(&frame).plan;
    let image = HDR.resolve(SIZE).texel_bytes();
    assert_eq!(
        (plan.heap_bytes(), plan.peak_live_bytes(), plan.unaliased_bytes()),
        (2 * image, 2 * image, 100 * image)
    );
}

#[test]
fn a_chain_takes_one_barrier_command_a_pass() {
    let (mut frame, output) = frame_with_output();
    chain(&mut frame, 50, output);
    let plan = compile(&frame).plan;
    // Each image is made an attachment and then readable.
    assert_eq!(plan.barriers.len(), 2 * 51);
    assert_eq!(count(&plan, |step| matches!(step, Step::Barriers(_))), 51 + 1);
}

#[test]
fn hundreds_of_live_buffers_of_all_sizes_share_memory_safely() {
    let (mut frame, mut rng) = (Declarations::default(), fastrand::Rng::with_seed(1));
    frame.camera("main", crate::support::camera());
    for index in 0..1500 {
        // Now and then one covers the places of hundreds of others.
        let bytes = if index > 1400 && index % 20 == 0 { 1 << 19 } else { 256 * rng.u64(1..9) };
        let written = frame.resource("buffer", Resource::buffer(bytes));
        let pass = frame.compute("step").keep().uses(Use::new(written, Usage::StorageWrite).overwrite());
        if (1..1400).contains(&index) {
            pass.uses(Use::new(ResourceId(rng.u32(..index)), Usage::StorageRead));
        }
    }
    let plan = compile(&frame).plan;
    assert!(plan.heap_bytes() < plan.peak_live_bytes() * 11 / 10);
}

#[test]
fn the_lowest_of_thousands_of_gaps_is_still_found() {
    let mut frame = Declarations::default();
    frame.camera("main", crate::support::camera());
    let write = |frame: &mut Declarations, bytes| {
        let buffer = frame.resource("buffer", Resource::buffer(bytes));
        frame.compute("write").keep().uses(Use::new(buffer, Usage::StorageWrite).overwrite());
        buffer
    };
    let read =
        |frame: &mut Declarations, buffer| _ = frame.compute("read").keep().uses(Use::new(buffer, Usage::StorageRead));
    let pairs: Vec<_> = (0..3000)
        .map(|pair| [if pair == 0 { 1 << 20 } else { 256 }, 256].map(|bytes| write(&mut frame, bytes)))
        .collect();
    pairs.iter().for_each(|pair| read(&mut frame, pair[0]));
    write(&mut frame, 1 << 20);
    pairs.iter().for_each(|pair| read(&mut frame, pair[1]));
    let plan = compile(&frame).plan;
    assert_eq!(plan.heap_bytes(), plan.peak_live_bytes());
}

/// Were each layer to look at each layer of the image before it, this would take billions of steps.
#[test]
fn large_arrays_share_memory_behind_one_barrier_each() {
    let (mut frame, _) = frame_with_output();
    for _ in 0..20 {
        let array = frame.resource("array", Resource::image(ImageDesc { mips: 7, layers: 2048, ..HDR }));
        frame.transfer("fill").uses(Use::new(array, Usage::TransferWrite).overwrite()).keep();
    }
    let plan = Compiler::default().compile(&frame, &mut Estimates).unwrap().plan.clone();
    assert_eq!(plan.barriers.iter().filter(|barrier| barrier.hazard == Hazard::Aliasing).count(), 19);
}

#[test]
fn decals_share_one_render_pass_with_a_scissor_each() {
    let (mut frame, output) = frame_with_output();
    for index in -20..20 {
        frame.graphics("decal").uses(Use::color(output)).bounds(box_at(index as f32, -10.0));
    }
    let compiled = compile(&frame);
    assert_eq!((compiled.plan.render_passes.len(), compiled.plan.barriers.len()), (1, 2));
    assert_eq!(compiled.status(PassId(0), 0), Status::Offscreen);
    assert_eq!(order(&frame, &compiled).len(), 17);
    assert!(compiled.outcomes[20].scissor.area() < 100);
    assert_eq!(compile_with(&frame, REFERENCE).outcomes[20].scissor, Rect::covering(SIZE));
}

#[test]
fn passes_with_other_inputs_merge_too() {
    let (mut frame, output) = frame_with_output();
    let [a, b] = ["a", "b"].map(|name| frame.resource(name, Resource::image(HDR)));
    frame.graphics("make a").uses(Use::color(a));
    frame.graphics("make b").uses(Use::color(b));
    frame.graphics("add a").uses(Use::sampled(a)).uses(Use::color(output));
    frame.graphics("add b").uses(Use::sampled(b)).uses(Use::color(output));
    assert_eq!(splits(&compile(&frame).plan), [Split::Boundary, Split::Attachments, Split::Attachments]);
    assert_eq!(compile_with(&frame, REFERENCE).plan.render_passes.len(), 4);
}

#[test]
fn a_pass_is_pulled_ahead_to_merge_unless_a_cut_is_in_the_way() {
    for (cut, expected) in
        [(false, &["first", "second", "between", "show"][..]), (true, &["first", "between", "cut", "second", "show"])]
    {
        let (mut frame, output) = frame_with_output();
        let [a, b] = ["a", "b"].map(|name| frame.resource(name, Resource::image(HDR)));
        frame.graphics("first").uses(Use::color(a));
        frame.graphics("between").uses(Use::color(b));
        if cut {
            frame.cut("cut", &[]);
        }
        frame.graphics("second").uses(Use::color(a));
        frame.graphics("show").uses(Use::sampled(a)).uses(Use::sampled(b)).uses(Use::color(output));
        let compiled = compile(&frame);
        assert_eq!(order(&frame, &compiled), expected);
        assert_eq!(compiled.plan.render_passes.len(), 3 + usize::from(cut));
    }
}

#[test]
fn kept_passes_that_only_test_depth_are_pulled_together() {
    let (mut frame, output) = frame_with_output();
    let depth = frame.resource("depth", Resource::image(DEPTH));
    frame.graphics("prepass").uses(Use::new(depth, Usage::DepthWrite));
    frame.graphics("probe").keep().uses(Use::new(depth, Usage::DepthRead));
    frame.graphics("between").uses(Use::color(output));
    frame.graphics("other probe").keep().uses(Use::new(depth, Usage::DepthRead));
    assert_eq!(order(&frame, &compile(&frame)), ["prepass", "probe", "other probe", "between"]);
}

#[test]
fn each_broken_merge_has_its_cause() {
    let (mut frame, output) = frame_with_output();
    let bins = frame.resource("bins", Resource::buffer(64));
    frame.graphics("scatter").uses(Use::color(output)).uses(Use::new(bins, Usage::StorageWrite).overwrite());
    frame.graphics("gather").uses(Use::color(output)).uses(Use::new(bins, Usage::StorageRead));
    frame.compute("sort").uses(Use::new(bins, Usage::StorageWrite));
    frame.graphics("draw").uses(Use::color(output)).uses(Use::new(bins, Usage::Vertex)).keep();
    frame.graphics("wipe").uses(Use::color(output).clear());
    let plan = compile(&frame).plan;
    let bins = barriers_on(&plan, bins)[0].physical;
    assert_eq!(splits(&plan), [Split::Boundary, Split::Barrier(bins), Split::OtherWork, Split::Clears]);
}

#[test]
fn loads_and_stores_are_inferred() {
    let (mut frame, output) = frame_with_output();
    let red = ClearValue::color([1.0, 0.0, 0.0, 1.0]);
    let color = frame.resource("color", Resource::image(HDR).cleared_to(red));
    let unread = frame.resource("unread", Resource::image(HDR));
    let depth = frame.resource("depth", Resource::image(DEPTH));
    let (test, write) = (Use::new(depth, Usage::DepthRead), Use::new(depth, Usage::DepthWrite));
    frame.graphics("scene").uses(Use::color(color)).uses(Use::color(unread).overwrite()).uses(write);
    frame.graphics("sky").uses(Use::color(color)).uses(test);
    frame.graphics("tone").uses(Use::sampled(color)).uses(Use::color(output).overwrite());
    let plan = compile(&frame).plan;
    let operations: Vec<_> = plan.attachments.iter().map(|each| (each.load, each.store)).collect();
    let scene = [
        (Load::Clear(red), Store::Store),
        (Load::DontCare, Store::DontCare),
        (Load::Clear(ClearValue::default()), Store::Store),
    ];
    let rest = [(Load::Load, Store::Store), (Load::Load, Store::None), (Load::DontCare, Store::Store)];
    assert_eq!(operations, [scene, rest].concat());
    assert_eq!(count(&plan, |step| matches!(step, Step::Clear { .. })), 0);
}

#[test]
fn a_skipped_writer_leaves_the_clear_value() {
    let (mut frame, output) = frame_with_output();
    let white = ClearValue::color([1.0; 4]);
    let mask = frame.resource("mask", Resource::image(HDR).cleared_to(white));
    frame.graphics("mask").uses(Use::color(mask).overwrite()).empty(1);
    frame.graphics("show").uses(Use::sampled(mask)).uses(Use::color(output));
    let plan = compile(&frame).plan;
    let fills_with_white = |step: &Step| matches!(*step, Step::Clear { target, poison, .. } if plan.physicals[target.index()].filling(&frame, poison) == white);
    assert_eq!(count(&plan, fills_with_white), 1);
}

#[test]
fn barriers_name_only_the_stages_involved() {
    let (mut frame, output) = frame_with_output();
    let [arguments, heights] = ["arguments", "heights"].map(|name| frame.resource(name, Resource::buffer(64)));
    let [fill_arguments, fill_heights] =
        [arguments, heights].map(|each| Use::new(each, Usage::StorageWrite).overwrite());
    frame.compute("simulate").uses(fill_arguments).uses(fill_heights);
    let displace = Use::new(heights, Usage::StorageRead).by(Shaders::VERTEX);
    frame.graphics("draw").uses(Use::color(output)).uses(Use::new(arguments, Usage::Indirect)).uses(displace);
    let plan = compile(&frame).plan;
    let scopes = |resource| -> Vec<_> {
        // The first is the one that waits for earlier frames.
        barriers_on(&plan, resource)[1..]
            .iter()
            .map(|each| (each.src.stages, each.src.access, each.dst.stages, each.dst.access))
            .collect()
    };
    let (compute, written) = (Stages::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
    assert_eq!(scopes(arguments), [(compute, written, Stages::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ)]);
    assert_eq!(scopes(heights), [(compute, written, Stages::VERTEX_SHADER, Access::SHADER_STORAGE_READ)]);
}

#[test]
fn many_readers_share_one_barrier_and_all_mips_share_one() {
    let (mut frame, _) = frame_with_output();
    let image = frame.resource("image", Resource::image(ImageDesc { mips: 4, layers: 3, ..HDR }));
    frame.transfer("upload").uses(Use::new(image, Usage::TransferWrite).overwrite());
    for _ in 0..5 {
        frame.compute("read").uses(Use::sampled(image)).keep();
    }
    let hazards: Vec<_> = barriers_on(&compile(&frame).plan, image).iter().map(|each| each.hazard).collect();
    assert_eq!(hazards, [Hazard::FirstUse, Hazard::ReadAfterWrite]);
}

#[test]
fn reading_a_target_is_free_when_the_pass_overwrites_a_transient_one() {
    for (overwrites, imported, copied) in [(true, false, false), (false, false, true), (true, true, true)] {
        let (mut frame, output) = frame_with_output();
        let target = if imported { output } else { frame.resource("shaded", Resource::image(HDR)) };
        let write = if overwrites { Use::color(target).overwrite() } else { Use::color(target) };
        frame.graphics("draw").uses(Use::color(target));
        frame.graphics("grade").uses(Use::sampled(target)).uses(write);
        frame.compute("read").uses(Use::sampled(target)).keep();
        let plan = compile(&frame).plan;
        let renamed = plan.physicals.iter().any(|physical| matches!(physical.origin, Origin::Renamed(_)));
        assert_eq!((copies(&plan), renamed), (copied.into(), !copied));
    }
}

#[test]
fn depth_is_tested_and_sampled_at_once_with_no_copy() {
    let (mut frame, output) = frame_with_output();
    let depth = frame.resource("depth", Resource::image(DEPTH));
    frame.graphics("prepass").uses(Use::new(depth, Usage::DepthWrite));
    frame.graphics("decal").uses(Use::color(output)).uses(Use::new(depth, Usage::DepthRead)).uses(Use::sampled(depth));
    assert_eq!(copies(&compile(&frame).plan), 0);
}

#[test]
fn a_cut_gets_its_import_in_the_state_that_it_asked_for() {
    let (mut frame, output) = frame_with_output();
    let give = State { stages: Stages::ALL_TRANSFER, access: Access::TRANSFER_READ, layout: Layout::TRANSFER_SRC };
    let take = State { stages: Stages::COMPUTE_SHADER, access: Access::SHADER_STORAGE_WRITE, layout: Layout::GENERAL };
    frame.graphics("before").uses(Use::color(output));
    frame.cut("upscale", &[Handover { resource: output, give: Some(give), take }]);
    frame.graphics("after").uses(Use::color(output));
    let barriers = barriers_on(&compile(&frame).plan, output);
    assert_eq!((barriers.len(), barriers[1].dst, barriers[2].src), (4, give, take));
}

#[test]
fn a_cut_forgets_no_earlier_access() {
    let reading = State { stages: Stages::VERTEX_SHADER, access: Access::SHADER_STORAGE_READ, ..State::UNDEFINED };
    for (before, state) in [(Usage::StorageRead, reading), (Usage::StorageWrite, State::UNDEFINED)] {
        let (mut frame, _) = frame_with_output();
        let bins = frame.resource("bins", Resource::buffer(64).imported(State::UNDEFINED, State::UNDEFINED));
        frame.compute("before").uses(Use::new(bins, before)).keep();
        frame.cut("host", &[Handover { resource: bins, give: Some(state), take: state }]);
        frame.compute("after").uses(Use::new(bins, Usage::StorageWrite));
        let barriers = barriers_on(&compile(&frame).plan, bins);
        // The first and the last are for the entry and the exit.
        assert_eq!((barriers.len(), barriers[1].src.stages), (4, Stages::COMPUTE_SHADER));
        assert_eq!(barriers[1].dst.stages, barriers[2].src.stages);
    }
}

#[test]
fn shuffling_finds_other_schedules_and_poison_fills_dead_memory() {
    let (mut frame, output) = frame_with_output();
    let images = ["a", "b", "c"].map(|name| (name, frame.resource(name, Resource::image(HDR))));
    for (name, image) in images {
        frame.compute(name).uses(Use::new(image, Usage::StorageWrite).overwrite());
    }
    images
        .iter()
        .fold(frame.graphics("sum"), |pass, (_, image)| pass.uses(Use::sampled(*image)))
        .uses(Use::color(output));
    let shuffled = |seed| order(&frame, &compile_with(&frame, Options { shuffle: Some(seed), ..Options::default() }));
    assert_eq!((0..100).map(shuffled).collect::<std::collections::BTreeSet<_>>().len(), 6);

    let plan = compile_with(&frame, Options { poison: true, ..Options::default() }).plan;
    assert!(count(&plan, |step| matches!(step, Step::Clear { poison: true, .. })) >= images.len());
}

#[test]
fn scaled_sizes_round_up_and_mips_are_clamped() {
    let size = |scale, camera| ImageDesc::scaled(Format::R8Unorm, scale).resolve(camera).size;
    assert_eq!([size(0.5, [65, 1]), size(0.3, [100, 10]), size(0.001, [8, 8])], [[33, 1, 1], [30, 3, 1], [1, 1, 1]]);
    assert_eq!(ImageDesc { mips: u8::MAX, ..HDR }.resolve(Camera::of_size([64, 3]).size).mips, 7);
}
