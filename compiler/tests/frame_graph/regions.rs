//! Demand flowing backwards, imports that move between versions, fused runs, and the checker's view of each.

use framewright_compiler::{
    check::{Rule, check},
    dump::{Dump, StepKind},
    graph::{
        Compiled, Compiler, Declarations, Estimates, ImageDesc, Layout, Options, PassId, Rect, Resource, ResourceId,
        State, Status, Step, Usage, Use,
    },
};
use framewright_schema::Format;

use crate::support::*;

fn effect(frame: &mut Declarations, name: &str, from: Option<Use>, to: ResourceId) -> PassId {
    frame.graphics(name).pixelwise(1).uses(Use::color(to).overwrite()).uses_all(from).id()
}

fn decal(frame: &mut Declarations, from: Use, to: ResourceId, x: f32) -> PassId {
    frame.graphics("decal").pixelwise(1).uses(Use::color(to)).uses(from).bounds(box_at(x, -10.0)).id()
}

fn grown(Rect { x, y, width, height }: Rect, by: u32) -> Rect {
    Rect { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by }
}

fn copies(compiled: &Compiled) -> usize {
    compiled.plan.steps.iter().filter(|step| matches!(step, Step::Copy { .. })).count()
}

/// `paint`, `blur` and a decal that shows the result.
fn blurred(x: f32) -> (Declarations, [PassId; 3]) {
    let (mut frame, output) = frame_with_output();
    let [sharp, soft] = ["sharp", "soft"].map(|name| frame.resource(name, Resource::image(HDR)));
    let paint = effect(&mut frame, "paint", None, sharp);
    let blur = effect(&mut frame, "blur", Some(Use::sampled(sharp).within(3)), soft);
    let decal = decal(&mut frame, Use::sampled(soft).within(0), output, x);
    (frame, [paint, blur, decal])
}

fn with_host_image() -> (Declarations, ResourceId) {
    let (mut frame, rest) = (Declarations::default(), State::resting(Layout::SHADER_READ_ONLY));
    frame.camera("main", camera());
    let image = frame.resource("image", Resource::image(HDR).imported(rest, rest));
    (frame, image)
}

fn broken(frame: &Declarations, compiled: &Compiled) -> Rule {
    check(frame, compiled).unwrap_err().rule
}

#[test]
fn each_pass_shades_what_its_reader_can_reach_and_a_moving_box_keeps_the_plan() {
    let mut compiler = Compiler::default();
    for (step, x) in [0.0, 1.0, -2.0].into_iter().enumerate() {
        let (frame, [paint, blur, decal]) = blurred(x);
        let compiled = compiler.compile(&frame, &mut Estimates).unwrap();
        check(&frame, compiled).unwrap();
        assert_eq!(compiled.cached, step > 0);
        assert_eq!(compiled.scissor(blur, 0), compiled.scissor(decal, 0));
        assert_eq!(compiled.scissor(paint, 0), grown(compiled.scissor(decal, 0), 3));
    }
    let (frame, [paint, ..]) = blurred(0.0);
    assert_eq!(compile_with(&frame, REFERENCE).scissor(paint, 0), Rect::covering(SIZE));
}

#[test]
fn demand_crosses_scales_and_whole_workgroups() {
    let (mut frame, output) = frame_with_output();
    let half = Resource::image(ImageDesc::scaled(Format::Rgba16Float, 0.5));
    let [source, small] = [frame.resource("source", Resource::image(HDR)), frame.resource("small", half)];
    let paint = effect(&mut frame, "paint", None, source);
    let result = Use::new(small, Usage::StorageWrite).overwrite().within(0);
    let halve = frame.compute("halve").pixelwise(4).uses(Use::sampled(source).within(0)).uses(result).id();
    let decal = decal(&mut frame, Use::sampled(small).within(1), output, 0.0);
    let compiled = compile(&frame);

    let [left, top, right, bottom] = compiled.scissor(decal, 0).edges();
    let halved = [left / 2 - 1, top / 2 - 1, right.div_ceil(2) + 1, bottom.div_ceil(2) + 1];
    assert_eq!(compiled.scissor(halve, 0).edges(), halved);
    let [left, top, right, bottom] = halved;
    let groups = [left / 4 * 8, top / 4 * 8, right.div_ceil(4) * 8, bottom.div_ceil(4) * 8];
    assert_eq!(compiled.scissor(paint, 0).edges(), groups);
}

#[test]
fn a_pass_that_lies_outside_what_is_read_is_unused() {
    let (mut frame, output) = frame_with_output();
    let [marks, texture] = ["marks", "texture"].map(|name| frame.resource(name, Resource::image(HDR)));
    let [near, far] = [0.0, 4.0].map(|x| decal(&mut frame, Use::sampled(texture), marks, x));
    decal(&mut frame, Use::sampled(marks).within(0), output, 0.0);
    let compiled = compile(&frame);
    assert_eq!([near, far].map(|pass| compiled.status(pass, 0)), [Status::Ran, Status::Unused]);
}

#[test]
fn a_margin_brings_in_a_box_that_is_just_out_of_view() {
    let scissor = |x, margin| {
        let (mut frame, output) = frame_with_output();
        let pass = frame.graphics("glow").uses(Use::color(output)).bounds(box_at(x, -10.0)).margin(margin).id();
        let compiled = compile(&frame);
        (compiled.status(pass, 0), compiled.scissor(pass, 0))
    };
    assert_eq!(scissor(0.0, 5).1, grown(scissor(0.0, 0).1, 5));
    assert_eq!(
        [scissor(8.5, 0).0, scissor(8.5, 20).0, scissor(40.0, 20).0],
        [Status::Offscreen, Status::Ran, Status::Offscreen]
    );
}

#[test]
fn a_snapshot_holds_only_what_is_read_and_the_dump_counts_it() {
    let (mut frame, image) = with_host_image();
    let haze = decal(&mut frame, Use::sampled(image).within(2), image, 0.0);
    let mut compiled = compile(&frame);
    let part = grown(compiled.scissor(haze, 0), 2);
    let dump = Dump::new(&frame, &compiled, &Estimates, |_, _, _| {});
    let copy = dump.steps.iter().find(|step| step.kind == StepKind::Copy).unwrap();
    assert_eq!(copy.region, Some([part.x, part.y, part.width, part.height]));
    let (traffic, drawn) = (dump.traffic.unwrap(), compiled.scissor(haze, 0).area());
    assert_eq!(
        [traffic.copied, traffic.loaded, traffic.stored],
        [part.area(), part.area() + drawn, drawn].map(|it| it * 8)
    );

    compiled.copied[0].1.width -= 1;
    assert_eq!(broken(&frame, &compiled), Rule::Region);
}

#[test]
fn the_checker_finds_a_scissor_or_an_area_that_is_one_pixel_short() {
    let (frame, [paint, blur, _]) = blurred(0.0);
    for pass in [paint, blur] {
        let mut compiled = compile(&frame);
        compiled.outcomes[pass.index()].scissor.height -= 1;
        assert_eq!(broken(&frame, &compiled), Rule::Region);
    }
    let mut compiled = compile(&frame);
    compiled.render_areas.last_mut().unwrap().width -= 1;
    assert_eq!(broken(&frame, &compiled), Rule::Region);
}

#[test]
fn effects_on_an_import_land_in_it_with_no_copy_unless_there_is_only_one() {
    for (effects, repainted, wanted) in [(1, false, 1), (1, true, 0), (2, false, 0), (3, false, 0), (6, false, 0)] {
        let (mut frame, image) = with_host_image();
        if repainted {
            effect(&mut frame, "paint", None, image);
        }
        (0..effects).for_each(|_| _ = effect(&mut frame, "effect", Some(Use::sampled(image)), image));
        assert_eq!(copies(&compile(&frame)), wanted, "{effects} effects");
    }
}

#[test]
fn a_pass_that_is_not_pixelwise_finds_an_import_in_the_hosts_own_image() {
    let (mut frame, image) = with_host_image();
    effect(&mut frame, "before", Some(Use::sampled(image)), image);
    let native = frame.compute("native").keep().uses(Use::sampled(image)).id();
    effect(&mut frame, "after", Some(Use::sampled(image)), image);
    let compiled = compile(&frame);
    let binding = compiled.node(native, 0).unwrap().bindings.of(&compiled.plan.bindings)[0];
    assert!(compiled.plan.physicals[binding.physical.index()].imported);
}

/// Two passes as one draw, with `change` applied to the second one's read of the first.
fn fused(change: impl Fn(Use) -> Use, lacks_input: bool) -> (Declarations, [PassId; 2], [ResourceId; 2]) {
    let (mut frame, output) = frame_with_output();
    let [source, between] = ["source", "between"].map(|name| frame.resource(name, Resource::image(HDR)));
    let first = effect(&mut frame, "first", Some(Use::sampled(source)), between);
    let second = effect(&mut frame, "second", Some(change(Use::sampled(between).within(0))), output);
    let input = (!lacks_input).then_some(Use::sampled(source));
    frame.fuse(&[first, second], [Use::color(output).overwrite()].into_iter().chain(input));
    (frame, [first, second], [between, output])
}

#[test]
fn a_fused_run_is_one_draw_whose_middle_has_no_memory() {
    let (frame, [first, second], _) = fused(|used| used, false);
    let compiled = compile(&frame);
    assert_eq!(order(&frame, &compiled), ["second"]);
    assert_eq!((compiled.status(first, 0), compiled.fused_into(first, 0)), (Status::Ran, Some(second)));
    let dump = Dump::new(&frame, &compiled, &Estimates, |_, _, _| {});
    assert_eq!(dump.cameras[0].passes[0].fused, Some(dump.cameras[0].passes[1].id));
    assert_eq!(dump.resources().find(|it| it.name == "between").unwrap().heap, None);
    assert_eq!(dump.recompile().unwrap(), dump);
}

#[test]
fn the_checker_refuses_a_fusion_or_a_cache_that_loses_something() {
    let rule =
        |frame: &Declarations| broken(frame, Compiler::new(Options::default()).compile(frame, &mut Estimates).unwrap());
    assert_eq!(rule(&fused(|used| used.within(1), false).0), Rule::Fusion);
    assert_eq!(rule(&fused(|used| used, true).0), Rule::Fusion);
    let (mut frame, _, [between, output]) = fused(|used| used, false);
    frame.graphics("late reader").uses(Use::color(output)).uses(Use::sampled(between));
    assert_eq!(rule(&frame), Rule::Contents);

    let (mut frame, [paint, ..]) = blurred(0.0);
    frame.cache(paint);
    assert_eq!(rule(&frame), Rule::Skips);
}

#[test]
fn an_unwanted_import_keeps_no_pass_alive_and_gets_no_clear() {
    let (mut frame, output) = frame_with_output();
    let pass = effect(&mut frame, "accumulate", None, output);
    frame.set_unwanted(output, 1);
    let compiled = compile(&frame);
    assert_eq!(compiled.status(pass, 0), Status::Unused);
    assert!(compiled.plan.steps.iter().all(|step| matches!(step, Step::Barriers(_))));
}
