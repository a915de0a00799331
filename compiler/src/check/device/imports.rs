//! Imports, as they pass between the host and the frame: at the start, at cuts and at the end.
//!
//! The host works on the graphics queue. It is trusted to order its own work from the state that it is given to the
//! state that it names when it returns an import, and that last use is then an outstanding access like any other.

use super::{Custody, Device, Owner, Toucher};
use crate::{
    check::{
        Violation, cells,
        declared::{Value, arrives_filled},
        events::{Dependency, Event, Place},
        require, vulkan,
    },
    graph::{Barrier, Handover, PhysicalId, Queue, State, Subresources},
};

/// A state that names no stage stands for any read and write.
fn stated(state: State) -> State {
    if state.stages.is_empty() { State { layout: state.layout, ..vulkan::ANYTHING } } else { state }
}

impl Device<'_> {
    pub(super) fn receive_imports(&mut self) {
        for (id, physical) in (0..).map(PhysicalId).zip(&self.plan.physicals) {
            let resource = &self.frame.resources()[physical.resource.index()];
            let Some(import) = resource.import.filter(|_| physical.imported) else { continue };
            self.take(id, physical.extent.whole(), import.entry);
            if arrives_filled(resource, &physical.extent) {
                self.fill(id, physical.extent.whole(), Value::Imported);
            }
        }
    }

    /// The host has an import for a cut.
    pub fn lend(&mut self, physical: PhysicalId, range: Subresources, handover: &Handover) -> Result<(), Violation> {
        for place in cells(range).map(|cell| (physical, cell)) {
            match handover.give {
                Some(state) => self.give(place, stated(state))?,
                // The host answers for its own queue, but it cannot know of the others.
                None => self.touch(place, Toucher::Host(State::UNDEFINED), true)?,
            }
        }
        self.take(physical, range, handover.take);
        Ok(())
    }

    /// The host has an import after the frame.
    pub fn give_back(&mut self, physical: PhysicalId, exit: State) -> Result<(), Violation> {
        for place in cells(self.plan.physicals[physical.index()].extent.whole()).map(|cell| (physical, cell)) {
            let any_read = exit.stages.is_empty() && self.cell(place).changed;
            self.give(place, if any_read { State { layout: exit.layout, ..vulkan::ANY_READ } } else { exit })?;
        }
        Ok(())
    }

    /// That a barrier which a host may skip stands between two of the host's own uses.
    pub(super) fn pass_on(&mut self, barrier: &Barrier) -> Result<(), Violation> {
        let on_the_hosts_queue = self.position.queue == Queue::Graphics && barrier.queues.is_none();
        for place in cells(barrier.range).map(|cell| (barrier.physical, cell)) {
            let custody = std::mem::replace(&mut self.cell(place).custody, Custody::PassedOn);
            let untouched = on_the_hosts_queue && custody != Custody::Frame;
            require!(untouched, Barrier, "the barrier on {} is not one that the host may skip", self.name(place));
        }
        Ok(())
    }

    fn give(&mut self, place: Place, state: State) -> Result<(), Violation> {
        self.check_layout(place, state.layout)?;
        self.touch(place, Toucher::Host(state), false)
    }

    fn take(&mut self, physical: PhysicalId, range: Subresources, state: State) {
        let state = stated(state);
        // Whatever the host wrote on the way, it made visible to its last use.
        let own_work = Event::transition(self.now(), &Dependency::new(state, state, None));
        cells(range).for_each(|cell| self.cell((physical, cell)).events = vec![own_work.clone()]);
        self.record(physical, range, state);
        for cell in cells(range) {
            let cell = self.cell((physical, cell));
            (cell.owner, cell.layout) = (Owner::Queue(Queue::Graphics), state.layout);
            (cell.custody, cell.changed) = (Custody::Host, false);
        }
    }
}
