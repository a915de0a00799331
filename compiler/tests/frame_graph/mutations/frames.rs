//! Damage to what joins a frame to the host's work, and to the frames before and after it.

use framewright_compiler::{
    check::{Rule, check},
    graph::{Access, Declarations, Hazard, Layout, Options, Plan, Resource, Stages, State, Usage, Use},
};

use super::{broken, chain, find, remove_barrier};
use crate::support::{camera, compile, for_seeds, frame_with_output, random};

const READABLE: State = State::readable(Layout::UNDEFINED);
const COMPUTE_READ: State = State { stages: Stages::COMPUTE_SHADER, access: Access::SHADER_READ, ..State::UNDEFINED };
const COMPUTE_WRITE: State = State { access: Access::SHADER_WRITE, ..COMPUTE_READ };
const VERTEX_READ: State = State { stages: Stages::VERTEX_SHADER, ..COMPUTE_READ };

/// An imported buffer, which a compute pass may use.
fn importing(entry: State, usage: Option<Usage>, exit: State) -> Declarations {
    let mut frame = Declarations::default();
    let buffer = frame.resource("bins", Resource::buffer(64).frame_wide().imported(entry, exit));
    frame.camera("main", camera());
    if let Some(usage) = usage {
        frame.compute("pass").uses(Use::new(buffer, usage)).keep();
    }
    frame
}

#[test]
fn an_import_needs_a_barrier_exactly_where_its_states_say() {
    let (read, write, unknown) = (Some(Usage::StorageRead), Some(Usage::StorageWrite), State::UNDEFINED);
    let cases = [
        (READABLE, read, READABLE, 0),
        (COMPUTE_READ, read, COMPUTE_READ, 0),
        (unknown, None, unknown, 0),
        (unknown, read, unknown, 1),
        (COMPUTE_WRITE, read, unknown, 1),
        // The contents are visible to the vertex shader only.
        (VERTEX_READ, read, unknown, 1),
        // The host's next write would wait for the vertex shader only.
        (READABLE, read, VERTEX_READ, 1),
        (COMPUTE_READ, read, COMPUTE_WRITE, 1),
        (COMPUTE_WRITE, None, COMPUTE_READ, 1),
        (READABLE, write, unknown, 2),
    ];
    for case @ (entry, usage, exit, needed) in cases {
        let frame = importing(entry, usage, exit);
        let compiled = compile(&frame);
        assert_eq!(compiled.plan.barriers.len(), needed, "{case:?}");
        for index in 0..needed {
            assert_eq!(broken(&frame, &compiled, |plan| remove_barrier(plan, index)), Some(Rule::Hazard), "{case:?}");
        }
    }
}

#[test]
fn a_missing_wait_for_the_host_is_named() {
    let frame = importing(COMPUTE_READ, Some(Usage::StorageWrite), COMPUTE_WRITE);
    let mut compiled = compile(&frame);
    remove_barrier(&mut compiled.plan, 0);
    assert!(check(&frame, &compiled).unwrap_err().message.contains("the host's earlier"));
}

#[test]
fn only_a_barrier_between_two_of_the_hosts_uses_may_be_skipped() {
    let frame = importing(COMPUTE_WRITE, None, COMPUTE_READ);
    assert_eq!(compile(&frame).plan.barriers[0].hazard, Hazard::Untouched);

    let frame = importing(COMPUTE_WRITE, Some(Usage::StorageWrite), COMPUTE_READ);
    for index in 0..2 {
        let mark = |plan: &mut Plan| plan.barriers[index].hazard = Hazard::Untouched;
        assert_eq!(broken(&frame, &compile(&frame), mark), Some(Rule::Barrier));
    }
}

#[test]
fn a_transient_must_start_behind_a_barrier_that_waits_for_earlier_frames() {
    let frame = chain();
    let compiled = compile(&frame);
    let first = find(&compiled.plan, |barrier| compiled.plan.starts_transient(barrier));
    let relabel = |plan: &mut Plan| plan.barriers[first].hazard = Hazard::LayoutChange;
    assert_eq!(broken(&frame, &compiled, relabel), Some(Rule::Leftover));

    let (mut frame, _) = frame_with_output();
    let buffer = frame.resource("bins", Resource::buffer(64));
    frame.compute("count").uses(Use::new(buffer, Usage::StorageWrite).overwrite()).keep();
    let compiled = compile(&frame);
    let first = find(&compiled.plan, |barrier| compiled.plan.starts_transient(barrier));
    assert_eq!(broken(&frame, &compiled, |plan| remove_barrier(plan, first)), Some(Rule::Leftover));
    let for_another_stage = |plan: &mut Plan| plan.barriers[first].dst = VERTEX_READ;
    assert_eq!(broken(&frame, &compiled, for_another_stage), Some(Rule::Hazard));
}

#[test]
fn too_small_a_leftover_is_caught() {
    let (mut frame, output) = frame_with_output();
    let [read, written] = ["read", "written"].map(|name| frame.resource(name, Resource::buffer(64)));
    frame.graphics("draw").uses(Use::new(read, Usage::StorageRead)).uses(Use::color(output));
    let count = frame.compute("count").uses(Use::new(read, Usage::Indirect)).uses(Use::sampled(output));
    count.uses(Use::new(written, Usage::StorageWrite).overwrite()).keep();
    let compiled = compile(&frame);
    let leaving = |leftover| broken(&frame, &compiled, |plan| plan.leftover = leftover);
    assert_eq!(leaving(COMPUTE_WRITE), None, "the dispatch waits for the draw, and so covers it");
    for leftover in [State::UNDEFINED, COMPUTE_READ, State { stages: Stages::FRAGMENT_SHADER, ..COMPUTE_WRITE }] {
        assert_eq!(leaving(leftover), Some(Rule::Leftover), "{leftover:?}");
    }

    let mut frame = Declarations::default();
    frame.camera("main", camera());
    let buffer = frame.resource("bins", Resource::buffer(64));
    frame.compute("show").uses(Use::new(buffer, Usage::StorageRead)).keep();
    let too_early = |plan: &mut Plan| plan.leftover.stages = Stages::DRAW_INDIRECT;
    assert_eq!(broken(&frame, &compile(&frame), too_early), Some(Rule::Leftover));
}

#[test]
fn every_start_of_a_transient_on_one_queue_is_missed() {
    for_seeds(20, |seed| {
        let (random, compiled) = random(seed, Options::default());
        let plan = &compiled.plan;
        let starts = (0..plan.barriers.len()).filter(|&index| plan.starts_transient(&plan.barriers[index]));
        for index in starts.filter(|_| plan.segments.iter().all(|segment| !segment.signals)) {
            let found = broken(&random.frame, &compiled, |plan| remove_barrier(plan, index));
            assert!(found.is_some(), "nothing needs {:?}", plan.barriers[index]);
        }
    });
}
