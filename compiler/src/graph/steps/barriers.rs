//! Tracks each subresource's layout and pending accesses, and makes the narrowest barrier that the next use needs.

use super::{
    place::Placer,
    tasks::{Cell, Work, joined},
};
use crate::graph::{
    Access, Barrier, Extent, Hazard, Layout, PhysicalId, Plan, Span, Stages, State, Step, Subresources,
};

/// What the next use of a subresource has to wait for.
#[derive(Clone, Copy, Default)]
struct Pending {
    layout: Layout,
    /// The last write, or the stages that the last layout transition came before.
    write_stages: Stages,
    write_access: Access,
    /// The reads since then. The write is visible to each of these accesses in each of these stages.
    read_stages: Stages,
    read_access: Access,
    /// Whether the frame has used it yet.
    used: bool,
    /// Its entry of [`Tracker::wanted`], counted from 1.
    wanted: u32,
}

impl Pending {
    #[inline]
    fn after(state: State) -> Self {
        let write_access = state.access.writes();
        let (read_stages, read_access) =
            if write_access.is_empty() { (state.stages, state.access) } else { Default::default() };
        Self {
            layout: state.layout,
            write_stages: state.stages,
            write_access,
            read_stages,
            read_access,
            used: true,
            wanted: 0,
        }
    }

    /// What a write must wait for. Reads have already waited for the last write, so they stand in for it.
    #[inline]
    fn latest(&self) -> (Stages, Access) {
        if self.read_stages.is_empty() {
            (self.write_stages, self.write_access)
        } else {
            (self.read_stages, Access::empty())
        }
    }
}

/// All that the next group does with one subresource.
struct Wanted {
    physical: PhysicalId,
    cell: Cell,
    state: State,
    discards: bool,
}

/// What a step of barriers prepares for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Next {
    Group,
    Cut,
    EndOfFrame,
}

#[derive(Default)]
pub(super) struct Tracker {
    cells: Vec<Pending>,
    wanted: Vec<Wanted>,
    /// For each physical, the stages in which its memory's earlier holders were last used.
    inherited: Vec<Option<(Stages, Access)>>,
}

impl Tracker {
    pub fn reset(&mut self, plan: &Plan, work: &Work) {
        self.inherited.clear();
        self.inherited.resize(plan.physicals.len(), None);
        self.cells.clear();
        self.cells.resize(work.subresources, Pending::default());
    }

    /// Takes the host's word for the state of an import.
    pub fn assume(&mut self, work: &Work, physical: PhysicalId, extent: &Extent, state: State) {
        let pending = Pending::after(host_state(state, extent));
        work.all_cells(physical, extent).for_each(|cell| self.cells[cell.index] = pending);
    }

    /// Notes a use by the next group. `discards` says that it has no need of the contents.
    #[inline]
    pub fn want(&mut self, work: &Work, physical: PhysicalId, range: Subresources, state: State, discards: bool) {
        for cell in work.cells_in(physical, range) {
            let pending = &mut self.cells[cell.index];
            if let Some(earlier) = self.wanted.get_mut((pending.wanted as usize).wrapping_sub(1)) {
                earlier.state.stages |= state.stages;
                earlier.state.access |= state.access;
                // Attachments are listed again by each pass of a render pass, and only the first one loads them.
                earlier.discards &= discards || state.layout != Layout::GENERAL;
            } else {
                self.wanted.push(Wanted { physical, cell, state, discards });
                pending.wanted = self.wanted.len() as u32;
            }
        }
    }

    /// Adds one step with the barriers for everything wanted.
    #[inline]
    pub fn flush(&mut self, plan: &mut Plan, work: &Work, placer: &Placer, next: Next) {
        let start = plan.barriers.len();
        let mut all_wanted = std::mem::take(&mut self.wanted);
        for wanted in all_wanted.drain(..) {
            let mut pending = self.cells[wanted.cell.index];
            if !pending.used {
                (pending.write_stages, pending.write_access) = self.inherit(plan, work, placer, wanted.physical);
            }
            if let Some(mut barrier) = advance(&mut pending, &wanted, next == Next::Cut) {
                if next != Next::Group {
                    barrier.hazard = Hazard::Handover;
                }
                push_joined(&mut plan.barriers, start, barrier);
            }
            self.cells[wanted.cell.index] = pending;
        }
        self.wanted = all_wanted;
        if plan.barriers.len() > start {
            plan.steps.push(Step::Barriers(Span::between(start, plan.barriers.len())));
        }
    }

    /// What the earlier holders of a resource's memory left pending. It is found once, however many layers ask.
    #[inline]
    fn inherit(&mut self, plan: &Plan, work: &Work, placer: &Placer, physical: PhysicalId) -> (Stages, Access) {
        if let Some(known) = self.inherited[physical.index()] {
            return known;
        }
        let (mut stages, mut access) = (Stages::empty(), Access::empty());
        for &earlier in placer.predecessors(physical) {
            // The holders before it are ordered already, but through barriers on other resources, a chain that the
            // validation layers do not follow.
            let before = self.inherited[earlier.index()].unwrap_or_default();
            (stages, access) = (stages | before.0, access | before.1);
            for cell in work.all_cells(earlier, &plan.physicals[earlier.index()].extent) {
                let latest = self.cells[cell.index].latest();
                (stages, access) = (stages | latest.0, access | latest.1);
            }
        }
        *self.inherited[physical.index()].insert((stages, access))
    }
}

/// A host may leave any layout in a buffer's state.
pub(super) fn host_state(state: State, extent: &Extent) -> State {
    if extent.image().is_some() { state } else { State { layout: Layout::UNDEFINED, ..state } }
}

/// No full barrier stands at a cut, so a state there that names no stage has to stand for all of them.
pub(super) fn cut_state(state: State) -> State {
    let anything = Access::MEMORY_READ | Access::MEMORY_WRITE;
    if state.stages.is_empty() { State { stages: Stages::ALL_COMMANDS, access: anything, ..state } } else { state }
}

/// Moves `pending` past the wanted use, and gives the barrier that this takes.
///
/// A use that `replaces` the state waits for earlier reads as a write does, since they are forgotten after it.
#[inline]
fn advance(pending: &mut Pending, wanted: &Wanted, replaces: bool) -> Option<Barrier> {
    let mut dst = wanted.state;
    let barrier = |src, dst, hazard| Barrier { physical: wanted.physical, range: wanted.cell.range, src, dst, hazard };
    let writes = replaces || !dst.access.writes().is_empty();
    let transitions = pending.layout != dst.layout;
    pending.wanted = 0;

    if !writes && !transitions {
        let visible = pending.read_stages.contains(dst.stages) && pending.read_access.contains(dst.access);
        // Visibility is per pair of stage and access, so a new kind of access has to reach the earlier stages too.
        if pending.read_access != dst.access {
            (dst.stages, dst.access) = (dst.stages | pending.read_stages, dst.access | pending.read_access);
        }
        pending.read_stages |= dst.stages;
        pending.read_access |= dst.access;
        let src = State { stages: pending.write_stages, access: pending.write_access, layout: dst.layout };
        return (!visible && !src.stages.is_empty()).then(|| barrier(src, dst, Hazard::ReadAfterWrite));
    }

    let before = std::mem::replace(pending, Pending::after(dst));
    let (stages, access) = before.latest();
    let hazard = match (before.used, writes, access.is_empty()) {
        _ if stages.is_empty() && !transitions => return None,
        (false, ..) if stages.is_empty() => Hazard::FirstUse,
        (false, ..) => Hazard::Aliasing,
        (true, ..) if before.layout == Layout::UNDEFINED && transitions => Hazard::FirstUse,
        (true, true, true) => Hazard::WriteAfterRead,
        (true, true, false) => Hazard::WriteAfterWrite,
        (true, false, true) => Hazard::LayoutChange,
        (true, false, false) => Hazard::ReadAfterWrite,
    };
    // A transition needs a stage on each side to be ordered with the full barriers that open plans.
    if dst.stages.is_empty() {
        dst.stages = Stages::ALL_COMMANDS;
    }
    let stages = if stages.is_empty() { dst.stages } else { stages };
    let layout = if transitions && wanted.discards { Layout::UNDEFINED } else { before.layout };
    Some(barrier(State { stages, access, layout }, dst, hazard))
}

/// Adds a barrier, joining it with its neighbours since `start` where they cover adjacent subresources alike.
#[inline]
fn push_joined(barriers: &mut Vec<Barrier>, start: usize, mut barrier: Barrier) {
    while let Some(last) = barriers[start..].last()
        && last.physical == barrier.physical
        && (last.src, last.dst, last.hazard) == (barrier.src, barrier.dst, barrier.hazard)
        && let Some(range) = joined(last.range, barrier.range)
    {
        barriers.pop();
        barrier.range = range;
    }
    barriers.push(barrier);
}
