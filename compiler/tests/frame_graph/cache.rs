//! When a plan is reused, and when it must not be.

use framewright_compiler::{
    check::{RandomMemory, check},
    graph::{Compiler, Declarations, Estimates, ImageDesc, Layout, Options, PassId, Resource, State, Status, Use},
};

use crate::support::{HDR, REFERENCE, box_at, camera, compile, frame_with_output, order};

fn decals(name: &str, places: &[f32]) -> Declarations {
    let (mut frame, output) = frame_with_output();
    for &x in places {
        frame.graphics(name).uses(Use::color(output)).bounds(box_at(x, -10.0));
    }
    frame
}

/// A different structure for each number.
fn numbered(layers: u16) -> Declarations {
    let (mut frame, output) = frame_with_output();
    let source = frame.resource("source", Resource::image(ImageDesc { layers, ..HDR }));
    frame.graphics("show").uses(Use::sampled(source)).uses(Use::color(output));
    frame
}

fn hits(compiler: &mut Compiler, frame: &Declarations) -> bool {
    let compiled = compiler.compile(frame, &mut Estimates).unwrap();
    check(frame, compiled).unwrap();
    compiled.cached
}

#[test]
fn decals_move_come_go_and_change_names_without_a_new_plan() {
    let mut compiler = Compiler::default();
    assert!(!hits(&mut compiler, &decals("decal", &[0.0, 1.0, 2.0])));
    let (id, scissor) = (compiler.compiled().plan.id, compiler.compiled().outcomes[0].scissor);

    assert!(hits(&mut compiler, &decals("decal", &[3.0, 1.0, 2.0])));
    assert_ne!(compiler.compiled().outcomes[0].scissor, scissor);
    assert!(hits(&mut compiler, &decals("decal", &[99.0, 1.0, 99.0])));
    assert_eq!(compiler.compiled().status(PassId(0), 0), Status::Offscreen);
    assert!(hits(&mut compiler, &decals("splat", &[0.0; 40])));
    assert_eq!(compiler.compiled().plan.id, id);
}

#[test]
fn a_repeated_pass_is_the_same_as_one_declared_again() {
    let mut compiler = Compiler::default();
    assert!(!hits(&mut compiler, &decals("decal", &[0.0, 99.0, 2.0])));
    let outcomes = compiler.compiled().outcomes.clone();
    let mut frame = decals("decal", &[0.0]);
    for x in [99.0, 2.0] {
        frame.repeat().unwrap().bounds(box_at(x, -10.0));
    }
    assert!(hits(&mut compiler, &frame));
    assert_eq!((&compiler.compiled().outcomes, frame.pass_name(PassId(2))), (&outcomes, "decal"));

    // What is added to a copy is its own.
    frame.repeat().unwrap().keep();
    assert!(!hits(&mut compiler, &frame));
    let source = frame.resource("source", Resource::image(HDR));
    let last = frame.repeat().unwrap().uses(Use::sampled(source)).id();
    assert!(!hits(&mut compiler, &frame));
    assert_eq!(Vec::from_iter(frame.passes().iter().map(|pass| frame.uses(pass).len())), [1, 1, 1, 1, 2]);
    frame.fail(last);
    assert!(frame.repeat().is_none() && Declarations::default().repeat().is_none());
}

/// Decals with a texture each, which the frame gets in this state.
fn textured(places: [f32; 3], entry: Layout) -> Declarations {
    let (mut frame, output) = frame_with_output();
    for (x, name) in places.into_iter().zip(["a", "b", "c"]) {
        let texture = Resource::image(HDR).imported(State::resting(entry), State::resting(entry));
        let texture = frame.resource("texture", texture);
        frame.graphics(name).uses(Use::color(output)).uses(Use::sampled(texture)).bounds(box_at(x, -10.0));
    }
    frame
}

#[test]
fn decals_with_their_own_textures_come_and_go_without_a_new_plan() {
    let mut compiler = Compiler::default();
    assert!(!hits(&mut compiler, &textured([0.0; 3], Layout::SHADER_READ_ONLY)));
    for (places, seen) in
        [([99.0, 0.0, 0.0], &["b", "c"][..]), ([0.0, 99.0, 99.0], &["a"]), ([99.0, 99.0, 0.0], &["c"])]
    {
        let frame = textured(places, Layout::SHADER_READ_ONLY);
        assert!(hits(&mut compiler, &frame));
        assert_eq!(order(&frame, compiler.compiled()), seen);
    }
    assert!(!hits(&mut compiler, &textured([99.0; 3], Layout::SHADER_READ_ONLY)));
    assert_eq!(compiler.compiled().plan.render_passes, []);
}

#[test]
fn an_offscreen_decal_costs_no_barrier_and_keeps_no_writer_alive() {
    let barriers = |places| compile(&textured(places, Layout::GENERAL)).plan.barriers.len();
    assert_eq!(barriers([0.0, 99.0, 99.0]) + 4, barriers([0.0; 3]));

    let (mut frame, output) = frame_with_output();
    let rest = State::resting(Layout::SHADER_READ_ONLY);
    let [painted, plain] = [(); 2].map(|()| frame.resource("texture", Resource::image(HDR).imported(rest, rest)));
    frame.graphics("paint").uses(Use::color(painted).overwrite());
    frame.graphics("hidden").uses(Use::color(output)).uses(Use::sampled(painted)).bounds(box_at(99.0, -10.0));
    frame.graphics("seen").uses(Use::color(output)).uses(Use::sampled(plain)).bounds(box_at(0.0, -10.0));
    frame.graphics("repaint").uses(Use::color(painted).overwrite());
    assert_eq!(order(&frame, &compile(&frame)), ["seen", "repaint"]);
}

#[test]
fn declarations_that_are_filled_again_hit_only_when_they_are_the_same() {
    let fill = |frame: &mut Declarations, layers: &[u16]| {
        frame.clear();
        frame.camera("main", camera());
        for &layers in layers {
            let image = frame.resource("image", Resource::image(ImageDesc { layers, ..HDR }));
            frame.compute("read").uses(Use::sampled(image)).keep();
        }
    };
    let (mut compiler, mut frame) = (Compiler::default(), Declarations::default());
    for (layers, known) in
        [(&[1, 2][..], false), (&[1, 2], true), (&[1, 3], false), (&[1], false), (&[1, 4], false), (&[1, 2], true)]
    {
        fill(&mut frame, layers);
        assert_eq!(hits(&mut compiler, &frame), known, "{layers:?}");
    }
    let mut copy = frame.clone();
    fill(&mut frame, &[1, 2, 5]);
    fill(&mut copy, &[1, 2, 6]);
    assert_eq!([&frame, &copy].map(|frame| hits(&mut compiler, frame)), [false; 2]);
}

#[test]
fn a_change_of_structure_size_memory_or_options_is_a_miss() {
    let mut compiler = Compiler::default();
    let frame = decals("decal", &[0.0]);
    hits(&mut compiler, &frame);
    assert!(!hits(&mut compiler, &decals("decal", &[99.0])));
    let mut two_cameras = frame.clone();
    two_cameras.camera("other", camera());
    assert!(!hits(&mut compiler, &two_cameras));
    assert!(!compiler.compile(&frame, &mut RandomMemory::new(1)).unwrap().cached);
    compiler.options.poison = true;
    assert!(!hits(&mut compiler, &frame));
    compiler.options.poison = false;
    assert!(hits(&mut compiler, &frame));
}

#[test]
fn the_reference_and_uncached_modes_never_reuse_a_plan() {
    for options in [REFERENCE, Options { uncached: true, ..Options::default() }] {
        let mut compiler = Compiler::new(options);
        assert_eq!([(); 2].map(|()| hits(&mut compiler, &numbered(1))), [false; 2]);
    }
}

#[test]
fn the_cache_is_bounded_and_drops_the_plan_used_longest_ago() {
    let mut compiler = Compiler::default();
    for layers in 2..100 {
        hits(&mut compiler, &numbered(layers));
        assert_eq!(hits(&mut compiler, &numbered(1)), layers > 2);
    }
    assert_eq!(compiler.cached_plans(), 8);
    assert!(hits(&mut compiler, &numbered(99)));
    assert!(!hits(&mut compiler, &numbered(2)));
}

#[test]
fn an_error_leaves_no_half_made_plan_behind() {
    let mut compiler = Compiler::default();
    hits(&mut compiler, &numbered(1));
    for _ in 0..2 {
        assert!(compiler.compile(&numbered(0), &mut Estimates).is_err());
        assert!(compiler.compiled().plan.steps.is_empty());
    }
    hits(&mut compiler, &numbered(1));
    assert!(!compiler.compiled().plan.steps.is_empty());
}
