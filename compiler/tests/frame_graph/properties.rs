//! Random frames, in every mode.

use std::collections::BTreeSet;

use framewright_compiler::{
    check::RandomFrame,
    graph::{Compiler, Memory, Options, Origin, PassId, Physical, Queue, Scope, Status, Step},
};

use crate::support::{REFERENCE, assert_same, for_seeds, random};

#[test]
fn the_optimised_plan_passes_the_checker() {
    for_seeds(1, |seed| {
        let (RandomFrame { mut memory, .. }, compiled) = random(seed, Options::default());
        let plan = &compiled.plan;
        assert!(plan.heap_bytes() >= plan.peak_live_bytes());
        for physical in &plan.physicals {
            let Some(placed) = physical.placement else { continue };
            assert_eq!(Ok(placed.needs), memory.requirements(&physical.extent, physical.usages));
            assert!(placed.offset + placed.needs.bytes <= memory.max_heap_bytes() || placed.offset == 0, "{placed:?}");
        }
    });
}

/// The checker cannot know which queues there are, so it accepts any pass on the graphics queue.
#[test]
fn each_pass_runs_on_the_queue_that_it_asks_for_if_there_is_one() {
    for_seeds(5, |seed| {
        let (RandomFrame { frame, memory }, compiled) = random(seed, Options::default());
        let queues = memory.queues();
        let exists = [true, queues.compute, queues.transfer];
        for segment in &compiled.plan.segments {
            assert!(exists[segment.queue as usize], "{segment:?}");
            for step in segment.steps.of(&compiled.plan.steps) {
                let Step::Run(node) = *step else { continue };
                for asked in compiled.running(node).map(|(pass, _)| frame.passes()[pass.index()].queue) {
                    assert_eq!(segment.queue, if exists[asked as usize] { asked } else { Queue::Graphics });
                }
            }
        }
    });
}

#[test]
fn shuffled_and_poisoned_plans_pass_the_checker() {
    for_seeds(1, |seed| {
        let options = Options { shuffle: (seed % 3 != 0).then_some(seed), poison: seed % 3 != 1, ..Options::default() };
        random(seed, options);
    });
}

#[test]
fn the_reference_plan_passes_the_checker_and_optimises_nothing() {
    for_seeds(2, |seed| {
        let options = Options { shuffle: (seed % 4 == 1).then_some(seed), poison: seed % 4 == 2, ..REFERENCE };
        let (RandomFrame { frame, .. }, compiled) = random(seed, options);
        let plan = &compiled.plan;
        assert!(plan.heap_bytes() >= plan.unaliased_bytes());

        let mut wanted = Vec::new();
        let cameras = (0..frame.cameras().len()).map(|camera| (Scope::EachCamera, camera));
        for (scope, camera) in [(Scope::Before, 0)].into_iter().chain(cameras).chain([(Scope::After, 0)]) {
            let passes = (0..).map(PassId).zip(frame.passes()).filter(|(_, pass)| pass.scope == scope);
            let able = passes
                .filter(|(_, pass)| (pass.cameras & !(pass.empty | pass.failed | pass.spared)) >> camera & 1 == 1);
            wanted.extend(able.map(|(id, _)| id));
        }
        let (mut ran, mut waited) = (Vec::new(), true);
        for step in &plan.steps {
            match *step {
                Step::FullBarrier => waited = true,
                Step::Run(node) | Step::Cut(node) => compiled.running(node).for_each(|(pass, _)| {
                    assert!(std::mem::take(&mut waited), "no full barrier before {pass:?}");
                    ran.push(pass);
                }),
                _ => {}
            }
        }
        assert_eq!(ran, wanted);
    });
}

#[test]
fn a_used_compiler_gives_what_a_new_one_does() {
    for_seeds(20, |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut compiler = Compiler::default();
        for _ in 0..16 {
            // Few enough frames to come round again, and more than the cache holds.
            let RandomFrame { frame, mut memory } = RandomFrame::at_moment(seed + rng.u64(..2), rng.u64(..5));
            compiler.options = Options { poison: rng.u8(..8) == 0, reference: rng.u8(..12) == 0, ..Options::default() };
            let fresh = Compiler::new(compiler.options).compile(&frame, &mut memory).unwrap().clone();
            assert_same(compiler.compile(&frame, &mut memory).unwrap(), &fresh);
        }
    });
}

/// The other properties mean little unless the frames reach every decision.
#[test]
fn random_frames_reach_every_kind_of_decision() {
    let mut seen = BTreeSet::new();
    for seed in 0..800 {
        let (RandomFrame { frame, .. }, compiled) = random(seed, Options::default());
        let plan = &compiled.plan;
        let mut note = |kind: &str, value: &dyn std::fmt::Debug| {
            seen.insert(format!("{kind} {}", format!("{value:?}").split(['(', ' ']).next().unwrap()));
        };
        plan.steps.iter().for_each(|step| note("step", step));
        plan.barriers.iter().for_each(|barrier| note("hazard", &barrier.hazard));
        for [from, to] in plan.barriers.iter().filter_map(|barrier| barrier.queues) {
            note("transfer", &format_args!("{from}-{to}"));
        }
        for segment in &plan.segments {
            let awaited = Queue::ALL.into_iter().filter(|&queue| segment.waits[queue as usize].is_some());
            awaited.for_each(|queue| note("wait", &format_args!("{}-{queue}", segment.queue)));
        }
        plan.render_passes.iter().for_each(|render_pass| note("split", &render_pass.split));
        plan.attachments.iter().for_each(|attachment| note("load", &attachment.load));
        plan.attachments.iter().for_each(|attachment| note("store", &attachment.store));
        plan.bindings.iter().for_each(|binding| note("usage", &binding.usage));
        let origins: Vec<Origin> = plan.physicals.iter().map(|physical| physical.origin).collect();
        origins.iter().for_each(|origin| note("origin", origin));
        let statuses: Vec<Status> = (0..frame.passes().len() as u32).map(|id| compiled.status(PassId(id), 0)).collect();
        statuses.iter().for_each(|status| note("status", status));
        let moves_import = |it: &Physical| {
            matches!(it.origin, Origin::Renamed(_)) && frame.resources()[it.resource.index()].import.is_some()
        };
        let savings = [
            ("fusion", !compiled.fused.is_empty()),
            ("partial-copy", !compiled.copied.is_empty()),
            ("no-pixels", compiled.outcomes.iter().any(|outcome| outcome.status == Status::Unused)),
            ("moved-import", plan.physicals.iter().any(moves_import)),
        ];
        savings.iter().filter(|(_, seen)| *seen).for_each(|(name, _)| note("saving", &format_args!("{name}")));
    }
    let variants = [
        ("step", 8),
        ("hazard", 9),
        ("transfer", 6),
        ("wait", 6),
        ("split", 7),
        ("load", 3),
        ("store", 3),
        ("usage", 25),
        ("origin", 3),
        ("status", 7),
        ("saving", 4),
    ];
    for (kind, count) in variants {
        let found: Vec<_> = seen.iter().filter(|each| each.starts_with(kind)).collect();
        assert_eq!(found.len(), count, "{found:?}");
    }
}
