//! Damage to segments, waits and ownership transfers.

use framewright_compiler::{
    check::{Rule, check},
    graph::{
        Barrier, Compiled, Declarations, Handover, Layout, Options, Plan, Queue, Resource, Segment, Span, Stages,
        State, Step, Usage, Use,
    },
};

use super::{broken, placed, remove_barrier, runs};
use crate::support::{DEPTH, compile, compile_on_queues, for_seeds, frame_with_output, overlapped, random};

fn overlapping() -> (Declarations, Compiled) {
    (overlapped(), compile_on_queues(&overlapped()))
}

/// Changes one wait and keeps the signals in step, so that only the order of the work can give it away.
fn set_wait(plan: &mut Plan, segment: usize, queue: Queue, other: Option<u32>) {
    plan.segments[segment].waits[queue as usize] = other;
    let awaited: Vec<u32> = plan.segments.iter().flat_map(|segment| segment.waits).flatten().collect();
    (0..).zip(&mut plan.segments).for_each(|(index, segment)| segment.signals = awaited.contains(&index));
}

/// Each segment with a queue that it waits for, and the segment there.
fn waits(plan: &Plan) -> Vec<(usize, Queue, u32)> {
    let all = (0..plan.segments.len()).flat_map(|index| Queue::ALL.map(|queue| (index, queue)));
    all.filter_map(|(index, queue)| Some((index, queue, plan.segments[index].waits[queue as usize]?))).collect()
}

fn on(plan: &Plan, queue: Queue) -> usize {
    plan.segments.iter().position(|segment| segment.queue == queue).unwrap()
}

/// Ends a segment before this step. The second half takes over the signal.
fn split_before(plan: &mut Plan, step: usize) {
    let index = plan.segments.iter().position(|segment| segment.steps.range().contains(&step)).unwrap();
    let whole = plan.segments[index];
    let [head, tail] = [Span::between(whole.steps.range().start, step), Span::between(step, whole.steps.range().end)];
    let halves = [Segment { steps: head, signals: false, ..whole }, Segment { steps: tail, waits: [None; 3], ..whole }];
    plan.segments.splice(index..=index, halves);
    let awaited = plan.segments.iter_mut().flat_map(|segment| &mut segment.waits).flatten();
    awaited.filter(|other| **other as usize >= index).for_each(|other| *other += 1);
}

#[test]
fn every_wait_release_and_acquire_of_a_random_plan_is_missed() {
    for_seeds(5, |seed| {
        let (random, compiled) = random(seed, Options::default());
        let (frame, plan) = (&random.frame, &compiled.plan);
        for wait @ (segment, queue, _) in waits(plan) {
            // A wait can also stand between two uses on one queue, by way of another.
            let found = broken(frame, &compiled, |plan| set_wait(plan, segment, queue, None));
            assert!(matches!(found, Some(Rule::Wait | Rule::Hazard)), "{wait:?}: {found:?}");
        }
        for (index, barrier) in plan.barriers.iter().enumerate().filter(|(_, each)| each.queues.is_some()) {
            assert!(broken(frame, &compiled, |plan| remove_barrier(plan, index)).is_some(), "{barrier:?}");
        }
    });
}

#[test]
fn a_wait_that_others_imply_is_caught_in_any_random_plan() {
    for_seeds(5, |seed| {
        let (random, compiled) = random(seed, Options::default());
        let segments = &compiled.plan.segments;
        for (waiter, queue, other) in waits(&compiled.plan) {
            // The later segments of the waiter's queue are held back already, and so is whatever waits for one of them.
            let held = segments[waiter].queue;
            for (index, segment) in segments.iter().enumerate().skip(waiter + 1) {
                let follows = segment.queue == held || segment.waits[held as usize] >= Some(waiter as u32);
                if follows && segment.queue != queue && segment.waits[queue as usize].is_none() {
                    let repeat = |plan: &mut Plan| set_wait(plan, index, queue, Some(other));
                    assert_eq!(broken(&random.frame, &compiled, repeat), Some(Rule::Wait), "segment {index}");
                }
            }
        }
    });
}

#[test]
fn a_wait_that_comes_too_late_or_names_too_early_a_segment_is_caught() {
    let (frame, compiled) = overlapping();
    let (waiter, _, other) = *waits(&compiled.plan).last().unwrap();
    let late = |plan: &mut Plan| {
        let steps = Span { start: plan.steps.len() as u32, len: 0 };
        plan.segments.push(Segment { steps, ..plan.segments[waiter] });
        set_wait(plan, waiter, Queue::Compute, None);
    };
    assert_eq!(broken(&frame, &compiled, late), Some(Rule::Wait));

    let mut early = compiled.clone();
    let release = early.plan.segments[other as usize].steps.range().end - 1;
    split_before(&mut early.plan, release);
    assert_eq!(check(&frame, &early), Ok(()));
    let steps = Span { start: early.plan.steps.len() as u32, len: 0 };
    early.plan.segments.push(Segment { steps, ..early.plan.segments[waiter + 1] });
    set_wait(&mut early.plan, waiter + 1, Queue::Compute, Some(other));
    let message = check(&frame, &early).unwrap_err().message;
    assert!(message.starts_with("`blurred` changes layout or queue with no wait for step"), "{message}");
}

#[test]
fn an_ownership_transfer_needs_two_equal_halves() {
    let (frame, compiled) = overlapping();
    let leaves = |barrier: &Barrier| barrier.queues == Some([Queue::Compute, Queue::Graphics]);
    let recorded = compiled.plan.steps.iter().flat_map(|step| match step {
        Step::Barriers(span) => span.range(),
        _ => 0..0,
    });
    let halves: Vec<usize> = recorded.filter(|&index| leaves(&compiled.plan.barriers[index])).collect();
    let [release, acquire] = halves.try_into().unwrap();
    let both = |damage: fn(&mut Barrier)| {
        broken(&frame, &compiled, |plan| [release, acquire].into_iter().for_each(|at| damage(&mut plan.barriers[at])))
    };
    for half in [release, acquire] {
        assert_eq!(broken(&frame, &compiled, |plan| remove_barrier(plan, half)), Some(Rule::Ownership));
        let other_layout = |plan: &mut Plan| plan.barriers[half].dst.layout = Layout::GENERAL;
        assert_eq!(broken(&frame, &compiled, other_layout), Some(Rule::Ownership));
    }
    let plain = |plan: &mut Plan| {
        plan.barriers[acquire].queues = None;
        remove_barrier(plan, release);
    };
    assert_eq!(broken(&frame, &compiled, plain), Some(Rule::Ownership));
    assert_eq!(both(|barrier| barrier.queues = Some([Queue::Transfer, Queue::Graphics])), Some(Rule::Ownership));
    assert_eq!(both(|barrier| barrier.src.access = Default::default()), Some(Rule::Hazard));
    assert_eq!(both(|barrier| barrier.dst.access = Default::default()), Some(Rule::Hazard));
    assert_eq!(both(|barrier| barrier.src.stages |= Stages::FRAGMENT_SHADER), Some(Rule::Queue));
    assert_eq!(both(|barrier| barrier.dst.stages |= Stages::VERTEX_SHADER), None);
}

#[test]
fn a_buffer_that_is_not_transferred_loses_its_contents() {
    let (mut frame, output) = frame_with_output();
    let bins = frame.resource("bins", Resource::buffer(64));
    frame.compute("count").uses(Use::new(bins, Usage::StorageWrite).overwrite()).queue(Queue::Compute);
    frame.graphics("show").uses(Use::new(bins, Usage::StorageRead)).uses(Use::color(output));
    let neither = |plan: &mut Plan| {
        let halves: Vec<usize> = (0..plan.barriers.len()).filter(|&at| plan.barriers[at].queues.is_some()).collect();
        halves.into_iter().for_each(|half| remove_barrier(plan, half));
    };
    assert_eq!(broken(&frame, &compile_on_queues(&frame), neither), Some(Rule::Defined));
}

#[test]
fn sharing_memory_between_passes_that_may_overlap_is_caught() {
    let (frame, mut compiled) = overlapping();
    let plan = &mut compiled.plan;
    // Each image gets bytes of its own, with lifetimes that would let `lit` have those that `blur` is still reading.
    for (index, name) in (0..).zip(["scene", "blurred", "shadow", "lit"]) {
        let placed = placed(&frame, plan, name);
        (placed.offset, placed.first, placed.last) = (placed.needs.bytes * u64::from(index), index, index);
    }
    plan.heaps[0].bytes = 4 * placed(&frame, plan, "lit").needs.bytes;
    assert_eq!(check(&frame, &compiled), Ok(()));
    placed(&frame, &mut compiled.plan, "lit").offset = 0;
    let violation = check(&frame, &compiled).unwrap_err();
    assert_eq!(violation.rule, Rule::Wait, "{violation}");
    assert!(violation.message.contains("`lit`") && violation.message.contains("`scene`"), "{violation}");
}

#[test]
fn segments_that_do_not_make_up_the_frame_are_caught() {
    let (frame, compiled) = overlapping();
    let damages: [fn(&mut Plan); 8] = [
        |plan| plan.segments.clear(),
        |plan| plan.segments[0].queue = Queue::Compute,
        |plan| plan.segments[0].steps.len -= 1,
        |plan| plan.segments.last_mut().unwrap().steps.len += 1,
        |plan| plan.steps.push(Step::FullBarrier),
        |plan| plan.segments.iter_mut().for_each(|segment| segment.signals = false),
        |plan| plan.segments.last_mut().unwrap().signals = true,
        |plan| plan.segments[0].waits[Queue::Compute as usize] = Some(on(plan, Queue::Compute) as u32),
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        assert_eq!(broken(&frame, &compiled, damage), Some(Rule::Segments), "damage {index}");
    }
    assert_eq!(broken(&frame, &compiled, |plan| split_before(plan, runs(plan)[0])), Some(Rule::Rendering));
}

#[test]
fn a_cut_must_end_a_segment_that_does_not_signal() {
    let (mut frame, output) = frame_with_output();
    frame.cut("host", &[Handover { resource: output, give: None, take: State::resting(Layout::GENERAL) }]);
    frame.compute("simulate").uses(Use::sampled(output)).keep().queue(Queue::Compute);
    let compiled = compile_on_queues(&frame);
    let early = |plan: &mut Plan| {
        let cut = plan.segments.iter().position(|segment| segment.steps.range().contains(&runs(plan)[0]));
        set_wait(plan, on(plan, Queue::Compute), Queue::Graphics, cut.map(|cut| cut as u32));
    };
    assert_eq!(broken(&frame, &compiled, early), Some(Rule::Segments));
    let join = |plan: &mut Plan| {
        plan.segments.truncate(1);
        plan.segments[0].steps.len = plan.steps.len() as u32;
    };
    assert_eq!(broken(&frame, &compile(&frame), join), Some(Rule::Segments));
}

#[test]
fn work_on_a_queue_that_cannot_or_should_not_run_it_is_caught() {
    let (frame, compiled) = overlapping();
    let demote = |plan: &mut Plan| {
        let compute = on(plan, Queue::Compute);
        plan.segments[compute].queue = Queue::Transfer;
        plan.segments.iter_mut().for_each(|segment| segment.waits.swap(1, 2));
        let moved = plan.barriers.iter_mut().flat_map(|barrier| &mut barrier.queues).flatten();
        moved.filter(|queue| **queue == Queue::Compute).for_each(|queue| *queue = Queue::Transfer);
    };
    assert_eq!(broken(&frame, &compiled, demote), Some(Rule::Queue));
    let reference = Compiled { options: Options { reference: true, ..compiled.options }, ..compiled };
    assert_eq!(check(&frame, &reference).unwrap_err().rule, Rule::Queue);

    let asking = |queue| {
        let (mut frame, _) = frame_with_output();
        let depth = frame.resource("depth", Resource::image(DEPTH));
        frame.compute("simulate").uses(Use::sampled(depth)).keep().queue(queue);
        frame
    };
    let compiled = compile_on_queues(&asking(Queue::Compute));
    assert_eq!(check(&asking(Queue::Graphics), &compiled).unwrap_err().rule, Rule::Queue);
    let clear_depth = |plan: &mut Plan| {
        let clear = *plan.steps.iter().find(|step| matches!(step, Step::Clear { .. })).unwrap();
        let run = runs(plan)[0];
        plan.steps[run] = clear;
    };
    assert_eq!(broken(&asking(Queue::Compute), &compiled, clear_depth), Some(Rule::Queue));
}

#[test]
fn a_secondary_pass_must_be_alone_in_a_render_pass_made_for_it() {
    let drawing = |secondary: bool| {
        let (mut frame, output) = frame_with_output();
        for name in ["forest", "grass"] {
            let pass = frame.graphics(name).uses(Use::color(output));
            _ = if secondary { pass.secondary() } else { pass };
        }
        frame
    };
    let (plain, secondary) = (drawing(false), drawing(true));
    let inline = |plan: &mut Plan| plan.render_passes[1].secondary = false;
    assert_eq!(broken(&secondary, &compile(&secondary), inline), Some(Rule::Rendering));
    for frame in [&plain, &secondary] {
        assert_eq!(
            broken(frame, &compile(&plain), |plan| plan.render_passes[0].secondary = true),
            Some(Rule::Rendering)
        );
    }
}
