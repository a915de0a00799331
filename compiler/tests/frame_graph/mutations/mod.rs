//! The checker must notice a plan that has been damaged.

mod frames;
mod queues;

use std::ops::Range;

use framewright_compiler::{
    check::{Rule, check},
    graph::{
        Access, Barrier, ClearValue, Compiled, Declarations, Fate, Handover, Hazard, Layout, Load, Options, Placement,
        Plan, Resource, Span, Stages, State, Status, Step, Store, Usage, Use,
    },
};

use crate::support::{HDR, box_at, compile, compile_with, for_seeds, frame_with_output, random};

fn broken(frame: &Declarations, compiled: &Compiled, damage: impl FnOnce(&mut Plan)) -> Option<Rule> {
    let mut damaged = compiled.clone();
    damage(&mut damaged.plan);
    check(frame, &damaged).err().map(|violation| violation.rule)
}

fn remove_barrier(plan: &mut Plan, index: usize) {
    for step in &mut plan.steps {
        if let Step::Barriers(span) = step
            && span.range().contains(&index)
        {
            span.len -= 1;
            plan.barriers.swap(index, span.range().end);
        }
    }
}

/// Puts `steps` in place of those in `range`, which lie in one segment.
fn replace_steps(plan: &mut Plan, range: Range<usize>, steps: &[Step]) {
    let moved = |index: usize| if index > range.start { index + steps.len() - range.len() } else { index };
    for segment in &mut plan.segments {
        segment.steps = Span::between(moved(segment.steps.range().start), moved(segment.steps.range().end));
    }
    plan.steps.splice(range.clone(), steps.iter().copied());
}

fn remove_step(plan: &mut Plan, index: usize) {
    replace_steps(plan, index..index + 1, &[]);
}

fn placed<'a>(frame: &Declarations, plan: &'a mut Plan, name: &str) -> &'a mut Placement {
    let physical = plan.physicals.iter_mut().find(|physical| frame.resource_name(physical.resource) == name);
    physical.unwrap().placement.as_mut().unwrap()
}

fn find(plan: &Plan, wanted: impl Fn(&Barrier) -> bool) -> usize {
    plan.barriers.iter().position(wanted).unwrap()
}

fn runs(plan: &Plan) -> Vec<usize> {
    (0..plan.steps.len()).filter(|&index| matches!(plan.steps[index], Step::Run(_) | Step::Cut(_))).collect()
}

/// Three images in a row, so that the third can have the first one's memory.
fn chain() -> Declarations {
    let (mut frame, output) = frame_with_output();
    let [a, b, c] = ["a", "b", "c"].map(|name| frame.resource(name, Resource::image(HDR)));
    frame.graphics("first").uses(Use::color(a));
    for (name, from, to) in [("second", a, b), ("third", b, c), ("last", c, output)] {
        frame.graphics(name).uses(Use::sampled(from)).uses(Use::color(to).overwrite());
    }
    frame
}

/// Compute passes on one buffer, where no layout gives a missing barrier away.
fn on_a_buffer(usages: &[Usage]) -> Declarations {
    let (mut frame, _) = frame_with_output();
    let buffer =
        frame.resource("bins", Resource::buffer(64).imported(State::readable(Layout::UNDEFINED), State::UNDEFINED));
    for (index, &usage) in usages.iter().enumerate() {
        frame.compute(&format!("pass{index}")).uses(Use::new(buffer, usage)).keep();
    }
    frame
}

/// The barrier that follows the first pass.
fn between_passes(plan: &Plan) -> usize {
    match plan.steps[runs(plan)[0] + 1] {
        Step::Barriers(span) => span.range().start,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_missing_barrier_is_named_with_its_resource_and_step() {
    let frame = on_a_buffer(&[Usage::StorageWrite, Usage::Indirect]);
    let mut compiled = compile(&frame);
    let between = between_passes(&compiled.plan);
    remove_barrier(&mut compiled.plan, between);
    let violation = check(&frame, &compiled).unwrap_err();
    assert_eq!(
        violation.to_string(),
        "step 3: `bins` gets Access(INDIRECT_COMMAND_READ) at Stages(DRAW_INDIRECT) with no barrier that covers \
         step 1's write at Stages(COMPUTE_SHADER) of `bins`"
    );
}

#[test]
fn each_hazard_on_a_buffer_needs_its_barrier() {
    let (read, write) = (Usage::StorageRead, Usage::StorageWrite);
    for usages in [[write, read], [read, write], [write, write]] {
        let frame = on_a_buffer(&usages);
        let remove = |plan: &mut Plan| remove_barrier(plan, between_passes(plan));
        assert_eq!(broken(&frame, &compile(&frame), remove), Some(Rule::Hazard), "{usages:?}");
    }
}

#[test]
fn a_narrowed_barrier_is_caught() {
    let frame = chain();
    let compiled = compile(&frame);
    let index = find(&compiled.plan, |barrier| barrier.hazard == Hazard::ReadAfterWrite);
    let narrowings: [fn(&mut Barrier); 5] = [
        |barrier| barrier.src.access = Access::empty(),
        |barrier| barrier.dst.access = Access::empty(),
        |barrier| barrier.dst.access = Access::SHADER_STORAGE_READ,
        // An earlier stage holds up the fragment shader too, but its caches are not the fragment shader's.
        |barrier| barrier.dst.stages = Stages::VERTEX_SHADER,
        |barrier| (barrier.src.stages, barrier.src.access) = (Stages::FRAGMENT_SHADER, Access::MEMORY_WRITE),
    ];
    for narrow in narrowings {
        assert_eq!(broken(&frame, &compiled, |plan| narrow(&mut plan.barriers[index])), Some(Rule::Hazard));
    }
    let unsupported = |plan: &mut Plan| plan.barriers[index].dst.access |= Access::TRANSFER_READ;
    assert_eq!(broken(&frame, &compiled, unsupported), Some(Rule::Barrier));
}

#[test]
fn wider_barriers_and_chains_of_them_are_accepted() {
    let frame = on_a_buffer(&[Usage::StorageWrite, Usage::Indirect]);
    let compiled = compile(&frame);
    let all =
        State { stages: Stages::ALL_COMMANDS, access: Access::MEMORY_READ | Access::MEMORY_WRITE, ..State::UNDEFINED };
    let (index, step) = (between_passes(&compiled.plan), runs(&compiled.plan)[0] + 1);
    assert_eq!(
        broken(&frame, &compiled, |plan| (plan.barriers[index].src, plan.barriers[index].dst) = (all, all)),
        None
    );

    let through = |leaves: Stages, joins: Stages, commands: &[Span]| {
        broken(&frame, &compiled, |plan| {
            let whole = plan.barriers[index];
            let [dst, src] = [leaves, joins].map(|stages| State { stages, ..State::UNDEFINED });
            plan.barriers.extend([Barrier { dst, ..whole }, Barrier { src, ..whole }]);
            replace_steps(plan, step..step + 1, &Vec::from_iter(commands.iter().copied().map(Step::Barriers)));
        })
    };
    let start = compiled.plan.barriers.len() as u32;
    let (apart, together) = ([start, start + 1].map(|start| Span { start, len: 1 }), [Span { start, len: 2 }]);
    assert_eq!(through(Stages::VERTEX_SHADER, Stages::FRAGMENT_SHADER, &apart), None);
    assert_eq!(through(Stages::FRAGMENT_SHADER, Stages::VERTEX_SHADER, &apart), Some(Rule::Hazard));
    assert_eq!(through(Stages::ALL_TRANSFER, Stages::ALL_TRANSFER, &together), Some(Rule::Hazard));
}

#[test]
fn wrong_layouts_are_caught() {
    let frame = chain();
    let compiled = compile(&frame);
    let read = find(&compiled.plan, |barrier| barrier.hazard == Hazard::ReadAfterWrite);
    let exit = find(&compiled.plan, |barrier| barrier.hazard == Hazard::Handover);
    assert_eq!(broken(&frame, &compiled, |plan| plan.barriers[read].dst.layout = Layout::GENERAL), Some(Rule::Layout));
    assert_eq!(broken(&frame, &compiled, |plan| plan.barriers[read].src.layout = Layout::GENERAL), Some(Rule::Layout));
    assert_eq!(broken(&frame, &compiled, |plan| remove_barrier(plan, exit)), Some(Rule::Layout));
    let discard = |plan: &mut Plan| plan.barriers[read].src.layout = Layout::UNDEFINED;
    assert_eq!(broken(&frame, &compiled, discard), Some(Rule::Defined));
}

#[test]
fn reused_memory_needs_its_barrier() {
    let frame = chain();
    let compiled = compile(&frame);
    let index = find(&compiled.plan, |barrier| barrier.hazard == Hazard::Aliasing);
    assert_eq!(broken(&frame, &compiled, |plan| plan.barriers[index].src = State::UNDEFINED), Some(Rule::Hazard));
}

#[test]
fn bad_placements_are_caught() {
    let frame = chain();
    let compiled = compile(&frame);
    let [a, b] =
        [1, 2].map(|resource| compiled.plan.physicals.iter().position(|each| each.resource.0 == resource).unwrap());
    let offset = compiled.plan.physicals[a].placement.unwrap().offset;
    let at = |offset| broken(&frame, &compiled, |plan| plan.physicals[b].placement.as_mut().unwrap().offset = offset);
    assert_eq!(at(offset), Some(Rule::Overlap));
    assert_eq!(at(4), Some(Rule::Placement));
    assert_eq!(at(compiled.plan.heap_bytes()), Some(Rule::Placement));
    assert_eq!(broken(&frame, &compiled, |plan| plan.heaps[0].class = 1), Some(Rule::Placement));
    assert_eq!(broken(&frame, &compiled, |plan| plan.physicals[b].placement = None), Some(Rule::Placement));
}

#[test]
fn wrong_clears_are_caught() {
    let frame = chain();
    let other = |plan: &mut Plan| plan.attachments[0].load = Load::Clear(ClearValue([1; 4]));
    assert_eq!(broken(&frame, &compile(&frame), other), Some(Rule::Contents));

    let (mut frame, output) = frame_with_output();
    let unwritten = frame.resource("unwritten", Resource::image(HDR));
    frame.graphics("show").uses(Use::sampled(unwritten)).uses(Use::color(output));
    let spoil = |plan: &mut Plan| {
        for step in &mut plan.steps {
            if let Step::Clear { poison, .. } = step {
                *poison = true;
            }
        }
    };
    assert_eq!(broken(&frame, &compile(&frame), spoil), Some(Rule::Defined));
}

#[test]
fn swapped_passes_are_caught() {
    let (mut frame, output) = frame_with_output();
    let noise = frame.resource("noise", Resource::image(HDR));
    frame.graphics("under").uses(Use::color(output)).uses(Use::sampled(noise));
    frame.graphics("over").uses(Use::color(output));
    let swap = |plan: &mut Plan| {
        let runs = runs(plan);
        plan.steps.swap(runs[0], runs[1]);
    };
    assert_eq!(broken(&frame, &compile(&frame), swap), Some(Rule::Contents));

    let frame = on_a_buffer(&[Usage::StorageRead, Usage::StorageRead]);
    assert_eq!(broken(&frame, &compile(&frame), swap), Some(Rule::Order));

    let (mut frame, _) = frame_with_output();
    let buffer = frame.resource("bins", Resource::buffer(64).imported(State::UNDEFINED, State::UNDEFINED));
    frame.compute("early").uses(Use::new(buffer, Usage::StorageWrite));
    frame.cut("host", &[] as &[Handover]);
    let postpone = |plan: &mut Plan| {
        let (early, last) = (runs(plan)[0], plan.steps.len() - 1);
        replace_steps(plan, last..last, &[plan.steps[early]]);
        remove_step(plan, early);
    };
    assert_eq!(broken(&frame, &compile(&frame), postpone), Some(Rule::Order));
}

#[test]
fn a_barrier_inside_a_render_pass_is_caught() {
    let frame = chain();
    let intrude = |plan: &mut Plan| replace_steps(plan, runs(plan)[0]..runs(plan)[0], &[Step::FullBarrier]);
    assert_eq!(broken(&frame, &compile(&frame), intrude), Some(Rule::Rendering));
}

#[test]
fn culling_or_skipping_a_pass_that_matters_is_caught() {
    let frame = chain();
    let cull = |plan: &mut Plan| {
        remove_step(plan, runs(plan)[0]);
        plan.nodes[0].fate = Fate::Unused;
    };
    assert_eq!(broken(&frame, &compile(&frame), cull), Some(Rule::Culling));

    let (mut frame, output) = frame_with_output();
    frame.graphics("plain").uses(Use::color(output));
    frame.graphics("decal").uses(Use::color(output)).bounds(box_at(0.0, -5.0));
    let damages: [fn(&mut Compiled); 3] = [
        |compiled| compiled.outcomes[0].status = Status::Offscreen,
        |compiled| compiled.outcomes[1].status = Status::Idle,
        |compiled| compiled.outcomes[0].scissor.width -= 1,
    ];
    for damage in damages {
        let mut compiled = compile(&frame);
        damage(&mut compiled);
        assert_eq!(check(&frame, &compiled).unwrap_err().rule, Rule::Skips);
    }
}

#[test]
fn reading_the_target_in_place_of_its_snapshot_is_caught() {
    let (mut frame, output) = frame_with_output();
    frame.graphics("refract").uses(Use::color(output)).uses(Use::sampled(output));
    let compiled = compile_with(&frame, Options::default());
    let feed_back = |plan: &mut Plan| {
        let bindings = plan.nodes[0].bindings.range();
        plan.bindings[bindings.start + 1].physical = plan.bindings[bindings.start].physical;
    };
    assert_eq!(broken(&frame, &compiled, feed_back), Some(Rule::Hazard));
}

#[test]
fn a_plan_for_other_declarations_is_refused() {
    for_seeds(10, |seed| {
        let ((ours, _), (theirs, compiled)) = (random(seed, Options::default()), random(seed + 1, Options::default()));
        if ours.frame.passes().len() != theirs.frame.passes().len() {
            assert_eq!(check(&ours.frame, &compiled).unwrap_err().rule, Rule::Outline);
        }
    });
}

/// These also show that the compiler adds no barrier, store, load, clear or copy that could be done without.
#[test]
fn every_part_of_a_random_plan_is_missed() {
    for_seeds(20, |seed| {
        let (random, compiled) = random(seed, Options::default());
        let (frame, plan) = (&random.frame, &compiled.plan);
        let assert_caught = |what: &dyn std::fmt::Debug, damage: &dyn Fn(&mut Plan)| {
            assert!(broken(frame, &compiled, damage).is_some(), "nothing needs {what:?}");
        };
        // Any barrier orders all work, so one that only orders can be made redundant by another.
        for (index, barrier) in plan.barriers.iter().enumerate().filter(|(_, each)| each.src.layout != each.dst.layout)
        {
            assert_caught(barrier, &|plan| remove_barrier(plan, index));
        }
        for (index, attachment) in plan.attachments.iter().enumerate() {
            if attachment.load != Load::DontCare {
                assert_caught(attachment, &|plan| plan.attachments[index].load = Load::DontCare);
            }
            if attachment.store != Store::DontCare {
                assert_caught(attachment, &|plan| plan.attachments[index].store = Store::DontCare);
            }
        }
        for (index, step) in plan.steps.iter().enumerate() {
            let records_nothing = matches!(*step, Step::Run(node) if compiled.running(node).next().is_none());
            if !records_nothing && !matches!(step, Step::Barriers(_) | Step::FullBarrier) {
                assert_caught(step, &|plan| remove_step(plan, index));
            }
        }
        let placed: Vec<_> = (0..).zip(&plan.physicals).filter_map(|(id, each)| Some((id, each.placement?))).collect();
        for pair in placed.windows(2) {
            let [(_, a), (moved, b)]: [(usize, _); 2] = [pair[0], pair[1]];
            if a.first <= b.last && b.first <= a.last {
                assert_caught(&pair, &|plan| {
                    let placed = plan.physicals[moved].placement.as_mut().unwrap();
                    (placed.heap, placed.offset) = (a.heap, a.offset);
                });
            }
        }
    });
}
