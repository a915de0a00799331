//! Barrier commands: what Vulkan allows of them, and the layouts and owners that they change.

use super::{Device, Owner, Toucher};
use crate::{
    check::{
        Violation, cells,
        declared::Value,
        events::{Dependency, Event, Moment, Place},
        require, vulkan,
    },
    graph::{Barrier, Hazard, Layout, Queue, State},
};

impl<'a> Device<'a> {
    pub fn full_barrier(&mut self) {
        let everything = Dependency::new(vulkan::ANYTHING, vulkan::ANYTHING, None);
        self.logs[self.position.queue as usize].push(vec![everything]);
    }

    /// One `vkCmdPipelineBarrier2`.
    pub fn barriers(&mut self, barriers: &'a [Barrier]) -> Result<(), Violation> {
        let mut command = Vec::with_capacity(barriers.len());
        for (index, barrier) in barriers.iter().enumerate() {
            let scopes @ [src, dst] = self.scopes(barrier)?;
            self.check_legal(barrier, scopes, &barriers[..index])?;
            match barrier.hazard {
                Hazard::Untouched => self.pass_on(barrier)?,
                _ if rewrites(barrier) || self.plan.physicals[barrier.physical.index()].imported => {
                    self.occupy(barrier.physical, barrier.range)?;
                }
                _ => {}
            }
            let memory = (barrier.hazard != Hazard::Aliasing).then_some((barrier.physical, barrier.range));
            let dependency = Dependency::new(src, dst, memory);
            cells(barrier.range).try_for_each(|cell| self.apply((barrier.physical, cell), barrier, &dependency))?;
            command.push(dependency);
        }
        self.logs[self.position.queue as usize].push(command);
        Ok(())
    }

    fn subject(&self, barrier: &Barrier) -> String {
        self.name((barrier.physical, (barrier.range.mip, barrier.range.layer)))
    }

    /// The source and destination that count on this queue.
    fn scopes(&self, barrier: &Barrier) -> Result<[State; 2], Violation> {
        let (Some([from, to]), queue) = (barrier.queues, self.position.queue) else {
            return Ok([barrier.src, barrier.dst]);
        };
        let sound = from != to && (queue == from || queue == to);
        require!(sound, Ownership, "the {queue} queue cannot move {} from {from} to {to}", self.subject(barrier));
        Ok(if queue == from { [barrier.src, State::UNDEFINED] } else { [State::UNDEFINED, barrier.dst] })
    }

    fn check_legal(&self, barrier: &Barrier, scopes: [State; 2], earlier: &[Barrier]) -> Result<(), Violation> {
        let (name, queue) = (|| self.subject(barrier), self.position.queue);
        for scope in scopes {
            let foreign = scope.stages.difference(vulkan::stages_of(queue));
            require!(foreign.is_empty(), Queue, "the barrier on {} has {foreign:?} on the {queue} queue", name());
            let unsupported = vulkan::unsupported(scope, queue);
            require!(unsupported.is_empty(), Barrier, "the barrier on {} has no stage for its {unsupported:?}", name());
        }
        let keeps_a_layout = barrier.dst.layout != Layout::UNDEFINED || !self.is_image(barrier.physical);
        require!(keeps_a_layout, Barrier, "the barrier on {} leads to the undefined layout", name());
        let races = earlier.iter().any(|other| {
            other.physical == barrier.physical
                && other.range.overlaps(barrier.range)
                && (rewrites(other) || rewrites(barrier))
        });
        require!(!races, Barrier, "{} changes layout or queue beside another barrier on it in one command", name());
        Ok(())
    }

    fn apply(&mut self, place: Place, barrier: &'a Barrier, dependency: &Dependency) -> Result<(), Violation> {
        let (queue, is_image) = (self.position.queue, self.is_image(place.0));
        let (old, new) = (barrier.src.layout, barrier.dst.layout);
        let discards = is_image && old == Layout::UNDEFINED;
        let starts = self.plan.starts_transient(barrier) && barrier.queues.is_none();
        self.cell(place).started |= starts && queue == Queue::Graphics;

        let owner = match barrier.queues {
            Some([_, to]) if to == queue => {
                let released = self.cell(place).owner == Owner::Moving(barrier);
                require!(released, Ownership, "{} is acquired with no equal release", self.name(place));
                self.wait_for(place, place, Toucher::Transition(dependency))?;
                Owner::Queue(queue)
            }
            moves => {
                if is_image && !discards {
                    self.check_layout(place, old)?;
                }
                if moves.is_none() && (old == new || !is_image) {
                    return self.only_order(place, starts, dependency);
                }
                self.touch(place, Toucher::Transition(dependency), discards)?;
                moves.map_or(Owner::Queue(queue), |_| Owner::Moving(barrier))
            }
        };
        let event = self.transition(dependency);
        let cell = self.cell(place);
        (cell.owner, cell.layout, cell.events) = (owner, new, vec![event]);
        cell.changed |= is_image && old != new;
        if discards {
            cell.value = Value::Undefined;
        }
        Ok(())
    }

    /// A barrier that leaves the layout and the owner as they are.
    fn only_order(&mut self, place: Place, starts: bool, dependency: &Dependency) -> Result<(), Violation> {
        let (owner, queue) = (self.cell(place).owner, self.position.queue);
        let allowed = owner == Owner::Queue(queue) || !self.is_image(place.0);
        require!(allowed, Ownership, "the {queue} queue has a barrier on {}, and does not own it", self.name(place));
        if starts && owner == Owner::Nobody {
            // This stands for what earlier frames did to the buffer's bytes, which only this barrier waits for.
            let event = self.transition(dependency);
            self.cell(place).events = vec![event];
        }
        Ok(())
    }

    /// The write that a barrier of the current command makes, which the others of that command do not order.
    fn transition(&self, dependency: &Dependency) -> Event {
        let now = self.now();
        Event::transition(Moment { logged: now.logged + 1, ..now }, dependency)
    }
}

/// Whether it may rewrite the memory, and not only order other accesses.
fn rewrites(barrier: &Barrier) -> bool {
    barrier.src.layout != barrier.dst.layout || barrier.queues.is_some()
}
