//! A model of what a queue does to memory: contents, layouts and outstanding accesses, by mip and layer.

use super::{
    Violation, cell_count, cells,
    declared::{Value, arrives_filled},
    position, require, violation,
    vulkan::{self, Dependency, Event, Log, Place},
};
use crate::graph::{Barrier, Declarations, Handover, Hazard, Layout, Physical, PhysicalId, Plan, State, Subresources};

#[derive(Clone)]
struct Cell {
    value: Value,
    layout: Layout,
    /// The last write and the reads since.
    events: Vec<Event>,
    /// Whether it has waited for the resources that had its bytes before.
    moved_in: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Tenancy {
    Waiting,
    Resident,
    EvictedBy(PhysicalId),
}

/// What is about to touch a place.
#[derive(Clone, Copy)]
enum Toucher<'a> {
    Work { state: State, writes: bool },
    Transition(&'a Dependency),
}

pub(super) struct Device<'a> {
    frame: &'a Declarations,
    plan: &'a Plan,
    pub step: usize,
    cells: Vec<Vec<Cell>>,
    tenancies: Vec<Tenancy>,
    log: Log,
}

impl<'a> Device<'a> {
    /// No access is outstanding, because a plan must open with a full barrier.
    pub fn new(frame: &'a Declarations, plan: &'a Plan) -> Self {
        let start = |physical: &Physical| {
            let resource = &frame.resources()[physical.resource.index()];
            let filled = physical.imported && arrives_filled(resource, &physical.extent);
            let entry = resource.import.filter(|_| physical.imported && physical.extent.image().is_some());
            let cell = Cell {
                value: if filled { Value::Imported } else { Value::Undefined },
                layout: entry.map_or(Layout::UNDEFINED, |import| import.entry.layout),
                events: Vec::new(),
                moved_in: physical.imported,
            };
            vec![cell; cell_count(physical.extent.whole())]
        };
        let tenancies = vec![Tenancy::Waiting; plan.physicals.len()];
        Self { frame, plan, step: 0, cells: plan.physicals.iter().map(start).collect(), tenancies, log: Log::new() }
    }

    pub fn name(&self, (physical, (mip, layer)): Place) -> String {
        let name = self.frame.resource_name(self.plan.physicals[physical.index()].resource);
        match self.cells[physical.index()].len() {
            1 => format!("`{name}`"),
            _ => format!("mip {mip}, layer {layer} of `{name}`"),
        }
    }

    fn cell(&mut self, (physical, cell): Place) -> &mut Cell {
        &mut self.cells[physical.index()][position(self.plan.physicals[physical.index()].extent.whole(), cell)]
    }

    pub fn value(&mut self, place: Place) -> &mut Value {
        &mut self.cell(place).value
    }

    pub fn fill(&mut self, physical: PhysicalId, range: Subresources, value: Value) {
        cells(range).for_each(|cell| *self.value((physical, cell)) = value);
    }

    fn is_image(&self, physical: PhysicalId) -> bool {
        self.plan.physicals[physical.index()].extent.image().is_some()
    }

    /// That an access may happen now. It does not count until it is recorded, since a pass's accesses are at once.
    pub fn permit(&mut self, physical: PhysicalId, range: Subresources, state: State) -> Result<(), Violation> {
        let writes = !vulkan::writes(state.access).is_empty();
        cells(range).try_for_each(|cell| self.permit_one((physical, cell), state, writes))
    }

    fn permit_one(&mut self, place: Place, state: State, writes: bool) -> Result<(), Violation> {
        self.touch(place, Toucher::Work { state, writes })?;
        let (found, wanted) = (self.cell(place).layout.0, state.layout.0);
        let right = found == wanted || !self.is_image(place.0);
        require!(right, Layout, "{} is used in layout {wanted} while it is in layout {found}", self.name(place));
        Ok(())
    }

    pub fn record(&mut self, physical: PhysicalId, range: Subresources, state: State) {
        for stage in vulkan::each(state.stages) {
            let event = Event::access(self.step, stage, state.access, &self.log);
            for cell in cells(range) {
                let events = &mut self.cell((physical, cell)).events;
                // Whatever waits for the new event also waits for those that it replaces.
                events.retain(|old| match event.is_write() {
                    true => old.step == event.step && old.is_write() && old.stage != stage,
                    false => old.is_write() || old.stage != stage,
                });
                events.push(event.clone());
            }
        }
    }

    pub fn full_barrier(&mut self) {
        self.log.push(vec![Dependency::new(vulkan::ANYTHING, vulkan::ANYTHING, None)]);
    }

    /// One `vkCmdPipelineBarrier2`.
    pub fn barriers(&mut self, barriers: &[Barrier]) -> Result<(), Violation> {
        let mut command = Vec::with_capacity(barriers.len());
        for (index, barrier) in barriers.iter().enumerate() {
            self.check_legal(barrier, &barriers[..index])?;
            let memory = (barrier.hazard != Hazard::Aliasing).then_some((barrier.physical, barrier.range));
            let dependency = Dependency::new(barrier.src, barrier.dst, memory);
            if self.is_image(barrier.physical) {
                cells(barrier.range)
                    .try_for_each(|cell| self.relayout((barrier.physical, cell), barrier, &dependency))?;
            }
            command.push(dependency);
        }
        self.log.push(command);
        Ok(())
    }

    fn check_legal(&self, barrier: &Barrier, earlier: &[Barrier]) -> Result<(), Violation> {
        let name = || self.name((barrier.physical, (barrier.range.mip, barrier.range.layer)));
        let unsupported = vulkan::unsupported(barrier.src) | vulkan::unsupported(barrier.dst);
        require!(unsupported.is_empty(), Barrier, "the barrier on {} has no stage for its {unsupported:?}", name());
        let keeps_a_layout = barrier.dst.layout != Layout::UNDEFINED || !self.is_image(barrier.physical);
        require!(keeps_a_layout, Barrier, "the barrier on {} leads to the undefined layout", name());
        let transitions = |barrier: &Barrier| barrier.src.layout != barrier.dst.layout;
        let races = earlier.iter().any(|other| {
            other.physical == barrier.physical
                && other.range.overlaps(barrier.range)
                && (transitions(other) || transitions(barrier))
        });
        require!(!races, Barrier, "{} changes layout beside another barrier on it in the same command", name());
        Ok(())
    }

    fn relayout(&mut self, place: Place, barrier: &Barrier, dependency: &Dependency) -> Result<(), Violation> {
        let (old, new, found) = (barrier.src.layout, barrier.dst.layout, self.cell(place).layout);
        let right = old == found || old == Layout::UNDEFINED;
        require!(
            right,
            Layout,
            "a barrier takes {} from layout {} while it is in {}",
            self.name(place),
            old.0,
            found.0
        );
        if old != new {
            self.touch(place, Toucher::Transition(dependency))?;
            let event = Event::transition(self.step, dependency, self.log.len() + 1);
            let cell = self.cell(place);
            (cell.layout, cell.events) = (new, vec![event]);
            if old == Layout::UNDEFINED {
                cell.value = Value::Undefined;
            }
        }
        Ok(())
    }

    /// The host has an import for a cut. It is trusted to order its own work from the `give` state to the `take` state.
    pub fn lend(&mut self, physical: PhysicalId, range: Subresources, handover: &Handover) -> Result<(), Violation> {
        let stated = |state: State| match state.stages.is_empty() {
            true => State { layout: state.layout, ..vulkan::ANYTHING },
            false => state,
        };
        let take = stated(handover.take);
        // Whatever it wrote on the way, it made available before its last use.
        let own_work = Event::transition(self.step, &Dependency::new(take, take, None), self.log.len());
        for place in cells(range).map(|cell| (physical, cell)) {
            if let Some(give) = handover.give.map(stated) {
                self.permit_one(place, give, true)?;
            }
            let cell = self.cell(place);
            (cell.layout, cell.events) = (take.layout, vec![own_work.clone()]);
        }
        self.record(physical, range, take);
        Ok(())
    }

    fn touch(&mut self, place: Place, toucher: Toucher) -> Result<(), Violation> {
        if let Tenancy::EvictedBy(other) = self.tenancies[place.0.index()] {
            let (name, other) =
                (self.name(place), self.frame.resource_name(self.plan.physicals[other.index()].resource));
            return Err(violation!(Overlap, "{name} is used after `{other}` has taken its bytes"));
        }
        self.tenancies[place.0.index()] = Tenancy::Resident;
        if !std::mem::replace(&mut self.cell(place).moved_in, true) {
            self.move_in(place, toucher)?;
        }
        self.wait_for(place, place, toucher)
    }

    /// Where a mip lies in an image is the driver's secret, so each must wait for all of each earlier tenant.
    fn move_in(&mut self, place: Place, toucher: Toucher) -> Result<(), Violation> {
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
        Ok(())
    }

    /// That touching `place` cannot race with the outstanding accesses to `earlier`.
    fn wait_for(&mut self, earlier: Place, place: Place, toucher: Toucher) -> Result<(), Violation> {
        let mut events = std::mem::take(&mut self.cell(earlier).events);
        for event in &mut events {
            event.catch_up(&self.log, earlier);
            let safe = match toucher {
                Toucher::Transition(barrier) => event.is_before(barrier, earlier),
                // What another resource wrote is never read, so it need not be visible.
                Toucher::Work { state, .. } if earlier != place => event.precedes(state.stages),
                Toucher::Work { state, .. } if event.is_write() => {
                    event.precedes(state.stages) && event.is_visible(state.stages, state.access)
                }
                Toucher::Work { state, writes } => !writes || event.precedes(state.stages),
            };
            if !safe {
                return Err(self.hazard(event, earlier, place, toucher));
            }
        }
        self.cell(earlier).events = events;
        Ok(())
    }

    fn hazard(&self, event: &Event, earlier: Place, place: Place, toucher: Toucher) -> Violation {
        let now = match toucher {
            Toucher::Transition(_) => "changes layout".into(),
            Toucher::Work { state, .. } => format!("gets {:?} at {:?}", state.access, state.stages),
        };
        let before = match event {
            _ if event.is_transition() => "layout change or handover".into(),
            _ if event.is_write() => format!("write at {:?}", event.stage),
            _ => format!("read at {:?}", event.stage),
        };
        let (name, earlier, step) = (self.name(place), self.name(earlier), event.step);
        violation!(Hazard, "{name} {now} with no barrier that covers step {step}'s {before} of {earlier}")
    }
}
