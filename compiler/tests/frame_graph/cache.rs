//! When a plan is reused, and when it must not be.

use framewright_compiler::{
    check::{RandomMemory, check},
    graph::{Compiler, Declarations, Estimates, ImageDesc, Options, PassId, Resource, Status, Use},
};

use crate::support::{HDR, REFERENCE, box_at, camera, frame_with_output};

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
