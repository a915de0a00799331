//! Follows each subresource through the levels, and finds the barriers and waits that stand between its uses.
//!
//! A subresource belongs to one queue at a time. When another wants it, that queue waits for the level that last used
//! it. If the contents matter, one barrier is also recorded twice: to release it after that level, and to acquire it.

mod pending;

use pending::{Dependency, Pending, Touched};

use super::{
    Structure,
    place::Placer,
    schedule::{Group, Schedule},
    tasks::{Cell, Cells, Job, Work, joined},
    waits::Waits,
};
use crate::graph::{
    Access, Barrier, Contents, Extent, Hazard, Import, Layout, NodeId, PhysicalId, Plan, Queue, Span, Stages, State,
    Subresources,
};

#[derive(Clone, Copy, Default)]
struct Tracked {
    pending: Pending,
    /// The level that last used it, and that level's queue.
    level: u32,
    queue: Queue,
    /// Its entry of [`Tracker::wanted`], counted from 1.
    wanted: u32,
}

/// All that the next level does with one subresource.
struct Wanted {
    physical: PhysicalId,
    cell: Cell,
    state: State,
    discards: bool,
}

/// What the earlier holders of a resource's memory left pending on one queue.
#[derive(Clone, Copy)]
struct Inherited {
    queue: Queue,
    stages: Stages,
    access: Access,
}

/// Who uses what a batch of barriers prepares.
#[derive(Clone, Copy, PartialEq)]
enum User {
    Passes(Queue),
    Host,
}

#[derive(Default)]
pub(super) struct Tracker {
    pub waits: Waits,
    /// Each barrier that moves something between queues, with the level after which it is released.
    pub transfers: Vec<(u32, Barrier)>,
    cells: Vec<Tracked>,
    wanted: Vec<Wanted>,
    /// One for each physical.
    inherited: Vec<Option<Inherited>>,
}

impl Tracker {
    /// Fills in the plan's barriers, except for the releases, and what it leaves over.
    pub fn track(&mut self, structure: &Structure, plan: &mut Plan, work: &Work, schedule: &Schedule, placer: &Placer) {
        plan.barriers.clear();
        self.waits.reset();
        self.transfers.clear();
        self.inherited.clear();
        self.inherited.resize(plan.physicals.len(), None);
        self.cells.clear();
        self.cells.resize(work.subresources, Tracked::default());
        for (id, extent, import) in imports(structure, plan, work) {
            self.take_from_host(work.all_cells(id, &extent), &extent, import.entry, 0);
        }

        for level in schedule.levels() {
            if let Job::Cut(node) = work.task(schedule.order[level[0].tasks.start as usize]).job {
                self.cut(structure, plan, work, placer, node);
            } else {
                level.iter().for_each(|group| self.want_for_group(plan, work, schedule, group));
                self.flush(plan, work, placer, User::Passes(level[0].queue));
            }
        }

        for (id, extent, import) in imports(structure, plan, work) {
            self.want_for_exit(work, id, &extent, import.exit);
        }
        self.waits.need_all();
        self.flush(plan, work, placer, User::Host);
        plan.leftover = self.leftover(structure, plan, work);
    }

    #[inline]
    fn want_for_group(&mut self, plan: &Plan, work: &Work, schedule: &Schedule, group: &Group) {
        for (position, &task) in group.tasks.of(&schedule.order).iter().enumerate() {
            // Each pass of a render pass lists its attachments again, but only the first one loads them.
            for binding in work.task(task).bindings.of(&plan.bindings) {
                let discards = binding.contents != Contents::Keep || (position > 0 && binding.usage.is_attachment());
                work.cells(binding).for_each(|cell| self.want(binding.physical, cell, binding.state, discards));
            }
        }
    }

    fn cut(&mut self, structure: &Structure, plan: &mut Plan, work: &Work, placer: &Placer, node: NodeId) {
        let node = plan.nodes[node.index()];
        let handovers = structure.batches[node.batch as usize].handovers.of(&structure.handovers);
        for (binding, handover) in node.bindings.of(&plan.bindings).iter().zip(handovers) {
            let (id, extent) = (binding.physical, &plan.physicals[binding.physical.index()].extent);
            for cell in work.cells(binding) {
                match (handover.give, self.cells[cell.index]) {
                    (Some(give), _) => self.want(id, cell, host_state(give.or_anything(), extent), false),
                    (None, Tracked { queue: Queue::Graphics, .. }) => {}
                    (None, Tracked { level, .. }) => self.waits.need(level),
                }
            }
        }
        let level = self.waits.current();
        self.flush(plan, work, placer, User::Host);
        for (binding, handover) in node.bindings.of(&plan.bindings).iter().zip(handovers) {
            let extent = &plan.physicals[binding.physical.index()].extent;
            self.take_from_host(work.cells(binding), extent, handover.take, level);
        }
    }

    /// Takes the host's word for the state of an import.
    fn take_from_host(&mut self, cells: Cells, extent: &Extent, state: State, level: u32) {
        let pending = Pending::after(host_state(state.or_anything(), extent), Touched::OnlyByHost);
        let tracked = Tracked { pending, level, queue: Queue::Graphics, wanted: 0 };
        cells.for_each(|cell| self.cells[cell.index] = tracked);
    }

    /// An exit that names no stage asks only for its layout, and that anything can read what the frame wrote.
    fn want_for_exit(&mut self, work: &Work, physical: PhysicalId, extent: &Extent, exit: State) {
        let (exit, unnamed) = (host_state(exit, extent), exit.stages.is_empty());
        for cell in work.all_cells(physical, extent) {
            let Tracked { pending, queue, .. } = self.cells[cell.index];
            if !unnamed {
                self.want(physical, cell, exit, false);
            } else if pending.touched == Touched::Written || pending.layout != exit.layout || queue != Queue::Graphics {
                self.want(physical, cell, State::readable(exit.layout), false);
            }
        }
    }

    /// Notes a use by the next level. `discards` says that it has no need of the contents.
    #[inline]
    fn want(&mut self, physical: PhysicalId, cell: Cell, state: State, discards: bool) {
        let tracked = &mut self.cells[cell.index];
        if let Some(earlier) = self.wanted.get_mut((tracked.wanted as usize).wrapping_sub(1)) {
            earlier.state.stages |= state.stages;
            earlier.state.access |= state.access;
            earlier.discards &= discards;
        } else {
            self.wanted.push(Wanted { physical, cell, state, discards });
            tracked.wanted = self.wanted.len() as u32;
        }
    }

    /// Adds a level, with the barriers and waits for everything wanted.
    #[inline]
    fn flush(&mut self, plan: &mut Plan, work: &Work, placer: &Placer, user: User) {
        let queue = if let User::Passes(queue) = user { queue } else { Queue::Graphics };
        let (start, first_transfer, level) = (plan.barriers.len(), self.transfers.len(), self.waits.current());
        let mut all_wanted = std::mem::take(&mut self.wanted);
        for wanted in &all_wanted {
            // The cell is changed where it lies, and each arm adds its own barrier. Copying either through the stack stalls.
            let index = wanted.cell.index;
            if self.cells[index].pending.touched == Touched::Never {
                let inherited = self.inherit(plan, work, placer, wanted.physical, queue);
                let pending = &mut self.cells[index].pending;
                (pending.write_stages, pending.write_access) = (inherited.stages, inherited.access);
                add_barrier(plan, start, wanted, pending.advance(wanted.state, wanted.discards));
            } else if self.cells[index].queue != queue {
                add_barrier(plan, start, wanted, self.change_queue(wanted, queue, first_transfer));
            } else if user == User::Host {
                add_barrier(plan, start, wanted, self.cells[index].pending.hand_over(wanted.state));
            } else {
                add_barrier(plan, start, wanted, self.cells[index].pending.advance(wanted.state, wanted.discards));
            }
            let tracked = &mut self.cells[index];
            (tracked.level, tracked.queue, tracked.wanted) = (level, queue, 0);
        }
        all_wanted.clear();
        self.wanted = all_wanted;
        self.transfers[first_transfer..].iter().for_each(|&(_, acquire)| plan.barriers.push(acquire));
        self.waits.add_level(queue, Span::between(start, plan.barriers.len()));
    }

    /// Gives a subresource to another queue. A transfer is joined only with those from `first_transfer` on.
    #[cold]
    fn change_queue(&mut self, wanted: &Wanted, to: Queue, first_transfer: usize) -> Option<Dependency> {
        let last = &mut self.cells[wanted.cell.index];
        self.waits.need(last.level);
        let (dst, hazard) = (wanted.state, Hazard::QueueChange);
        let src = std::mem::replace(&mut last.pending, Pending::after(dst, Touched::Written)).latest();
        let is_image = dst.layout != Layout::UNDEFINED;
        if wanted.discards || (is_image && src.layout == Layout::UNDEFINED) {
            return is_image.then_some((State { layout: Layout::UNDEFINED, ..dst }, dst, hazard));
        }
        let (physical, range, queues) = (wanted.physical, wanted.cell.range, Some([last.queue, to]));
        let mut barrier = Barrier { physical, range, src, dst, hazard, queues };
        while let Some((level, before)) = self.transfers[first_transfer..].last()
            && let Some(range) = continued(before, &barrier).filter(|_| *level == last.level)
        {
            self.transfers.pop();
            barrier.range = range;
        }
        self.transfers.push((last.level, barrier));
        None
    }

    /// What `queue` must wait for before it gives a resource its memory. It is found once, however many layers ask.
    #[inline]
    fn inherit(&mut self, plan: &Plan, work: &Work, placer: &Placer, physical: PhysicalId, queue: Queue) -> Inherited {
        let on_this_queue = |inherited: &Inherited| inherited.queue == queue;
        if let Some(known) = self.inherited[physical.index()].filter(on_this_queue) {
            return known;
        }
        let (mut stages, mut access) = (Stages::empty(), Access::empty());
        for &earlier in placer.predecessors(physical) {
            // The holders before it are ordered already, but through barriers on other resources, a chain that the
            // validation layers do not follow.
            if let Some(before) = self.inherited[earlier.index()].filter(on_this_queue) {
                (stages, access) = (stages | before.stages, access | before.access);
            }
            for cell in work.all_cells(earlier, &plan.physicals[earlier.index()].extent) {
                let tracked = &self.cells[cell.index];
                if tracked.queue == queue {
                    let latest = tracked.pending.latest();
                    (stages, access) = (stages | latest.stages, access | latest.access);
                } else if tracked.pending.touched != Touched::Never {
                    self.waits.need(tracked.level);
                }
            }
        }
        *self.inherited[physical.index()].insert(Inherited { queue, stages, access })
    }

    /// What is pending on transient memory. The other queues' uses are left out, because the frame's end has waited for them.
    fn leftover(&mut self, structure: &Structure, plan: &Plan, work: &Work) -> State {
        for (id, extent, _) in imports(structure, plan, work) {
            work.all_cells(id, &extent).for_each(|cell| self.cells[cell.index] = Tracked::default());
        }
        let tracked = self.cells.iter().filter(|tracked| tracked.queue == Queue::Graphics);
        tracked.fold(State::UNDEFINED, |all, tracked| all.with(tracked.pending.latest()))
    }
}

fn imports<'a>(
    structure: &'a Structure,
    plan: &'a Plan,
    work: &'a Work,
) -> impl Iterator<Item = (PhysicalId, Extent, Import)> + 'a {
    work.imports.iter().filter_map(|&id| {
        let physical = &plan.physicals[id.index()];
        Some((id, physical.extent, structure.resources[physical.resource.index()].import?))
    })
}

/// A host may leave any layout in a buffer's state.
fn host_state(state: State, extent: &Extent) -> State {
    if extent.image().is_some() { state } else { State { layout: Layout::UNDEFINED, ..state } }
}

/// The range of one barrier that does the work of both, if they cover adjacent subresources alike.
#[inline]
fn continued(first: &Barrier, second: &Barrier) -> Option<Subresources> {
    let alike = first.physical == second.physical && *first == Barrier { range: first.range, ..*second };
    alike.then(|| joined(first.range, second.range)).flatten()
}

/// Adds a barrier to the level whose own begin at `start`, and joins it with those that it continues.
#[inline(always)]
fn add_barrier(plan: &mut Plan, start: usize, wanted: &Wanted, dependency: Option<Dependency>) {
    let Some((src, dst, hazard)) = dependency else { return };
    let mut barrier = Barrier { physical: wanted.physical, range: wanted.cell.range, src, dst, hazard, queues: None };
    while let Some(range) = plan.barriers[start..].last().and_then(|last| continued(last, &barrier)) {
        plan.barriers.pop();
        barrier.range = range;
    }
    plan.barriers.push(barrier);
}
