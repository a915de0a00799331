//! The compiler's steps, one file each. [`decide`] runs every frame, [`structure`] when that finds a change, and the rest
//! when no cached plan fits.

mod barriers;
mod cull;
mod decide;
mod emit;
mod expand;
mod merge;
mod place;
mod schedule;
mod structure;
mod tasks;
mod validate;
mod version;

pub(super) use decide::Decider;
pub(super) use structure::Structure;

use super::{Memory, NodeId, Plan, error::Fault};

/// Working memory that outlives one compilation, so that a cache miss allocates nothing either.
#[derive(Default)]
pub(super) struct Scratch {
    /// The nodes that are not skipped, in the order that they take effect.
    sequence: Vec<NodeId>,
    needed: Vec<bool>,
    work: tasks::Work,
    versions: version::Versions,
    schedule: schedule::Schedule,
    placer: place::Placer,
    tracker: barriers::Tracker,
}

pub(super) fn run(
    structure: &Structure,
    memory: &mut dyn Memory,
    scratch: &mut Scratch,
    plan: &mut Plan,
) -> Result<(), Fault> {
    let Scratch { sequence, needed, work, versions, schedule, placer, tracker } = scratch;
    validate::declarations(structure)?;
    expand::expand(structure, plan, work, sequence)?;
    cull::cull(structure, plan, work, sequence, needed);
    versions.build(structure, plan, work, sequence);
    schedule.build(structure, plan, work);
    placer.place(structure, plan, work, schedule, memory)?;
    emit::emit(structure, plan, work, schedule, placer, tracker);
    Ok(())
}
