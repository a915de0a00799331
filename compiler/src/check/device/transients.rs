//! Transient memory, which has had other tenants in this frame and the ones before, and will have more in the next.

use super::{Device, Tenancy, Toucher};
use crate::{
    check::{
        Violation, cells,
        events::{Dependency, Place},
        require,
    },
    graph::{PhysicalId, Queue, Stages, State},
};

impl Device<'_> {
    /// Where a mip lies in an image is the driver's secret, so each must wait for all of each earlier tenant.
    pub(super) fn move_in(&mut self, place: Place, toucher: Toucher) -> Result<(), Violation> {
        let Some(own) = self.plan.physicals[place.0.index()].placement else { return Ok(()) };
        for (id, other) in (0..).map(PhysicalId).zip(&self.plan.physicals) {
            let Some(placed) = other.placement.filter(|placed| placed.heap == own.heap && id != place.0) else {
                continue;
            };
            let shares =
                placed.offset < own.offset + own.needs.bytes && own.offset < placed.offset + placed.needs.bytes;
            if shares && self.tenancies[id.index()] != Tenancy::Waiting {
                let apart = placed.last < own.first;
                let name = self.frame.resource_name(other.resource);
                require!(apart, Overlap, "{} shares bytes with `{name}`, which is still live", self.name(place));
                self.tenancies[id.index()] = Tenancy::EvictedBy(place.0);
                cells(other.extent.whole()).try_for_each(|cell| self.wait_for((id, cell), place, toucher))?;
            }
        }
        // The other queues wait for the frame's first segment, and so for the frames before it.
        let follows = self.cell(place).started || self.position.queue != Queue::Graphics;
        require!(follows, Leftover, "{} starts with no barrier that waits for earlier frames", self.name(place));
        Ok(())
    }

    /// That a barrier from the plan's leftover state would wait for all that is still using transient memory.
    pub(super) fn check_leftover(&mut self) -> Result<(), Violation> {
        let next_frame = Dependency::new(self.plan.leftover, State::UNDEFINED, None);
        for (id, physical) in (0..).map(PhysicalId).zip(&self.plan.physicals) {
            // Whatever waits for a tenant also waits for those that it evicted.
            if physical.imported || self.tenancies[id.index()] != Tenancy::Resident {
                continue;
            }
            for place in cells(physical.extent.whole()).map(|cell| (id, cell)) {
                for mut event in std::mem::take(&mut self.cell(place).events) {
                    event.catch_up(&self.logs, place);
                    let covered = event.is_over(&self.position)
                        || event.precedes(Stages::ALL_COMMANDS)
                        || event.is_before(&next_frame, place);
                    require!(covered, Leftover, "the leftover lacks {} of {}", event.describe(), self.name(place));
                }
            }
        }
        Ok(())
    }
}
