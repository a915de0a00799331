//! The compiler's steps, one file each. [`decide`] and [`regions`] run every frame, [`structure`] when the first finds a
//! change, and the rest when no cached plan fits.

mod barriers;
mod cull;
mod decide;
mod emit;
mod expand;
mod landings;
mod levels;
mod lifetimes;
mod likeness;
mod marks;
mod merge;
mod place;
mod regions;
mod render_pass;
mod schedule;
mod structure;
mod tasks;
mod validate;
mod version;
mod waits;

pub(super) use decide::Decider;
pub(super) use regions::Regions;
pub(super) use structure::{Setting, Structure};

use super::{Memory, NodeId, Plan, Queue, error::Fault};

/// Working memory that outlives one compilation, so that a cache miss allocates nothing either.
#[derive(Default)]
pub(super) struct Scratch {
    /// The nodes that are not skipped, in the order that they take effect.
    sequence: Vec<NodeId>,
    needed: Vec<bool>,
    likeness: likeness::Likeness,
    work: tasks::Work,
    versions: version::Versions,
    schedule: schedule::Schedule,
    lifetimes: lifetimes::Lifetimes,
    levels: levels::Levels,
    placer: place::Placer,
    tracker: barriers::Tracker,
    signallers: emit::Signallers,
}

pub(super) fn run(
    structure: &Structure,
    memory: &mut dyn Memory,
    scratch: &mut Scratch,
    plan: &mut Plan,
) -> Result<(), Fault> {
    let Scratch {
        sequence,
        needed,
        likeness,
        work,
        versions,
        schedule,
        lifetimes,
        levels,
        placer,
        tracker,
        signallers,
    } = scratch;
    likeness.find(structure);
    validate::declarations(structure, likeness)?;
    expand::expand(structure, likeness, plan, work, sequence)?;
    cull::cull(structure, plan, work, sequence, needed);
    versions.build(structure, plan, work, sequence)?;
    schedule.build(structure, plan, work);
    lifetimes.mark_fleeting(plan, work, schedule);
    lifetimes.find(plan, work, schedule, memory)?;
    // Levels would undo a shuffle, since they put each pass as late as it can be.
    let in_levels = !structure.setting.options.reference && structure.setting.options.shuffle.is_none();
    if in_levels && levels.gather(plan, work, schedule, lifetimes) {
        lifetimes.find(plan, work, schedule, memory)?;
    }
    if schedule.groups.iter().any(|group| group.queue != Queue::Graphics) {
        lifetimes.cover_overlap(plan, work, schedule);
    }
    placer.place(structure, plan, &mut lifetimes.items, memory.max_heap_bytes());
    tracker.track(structure, plan, work, schedule, placer);
    emit::emit(structure, plan, work, schedule, tracker, signallers);
    Ok(())
}
