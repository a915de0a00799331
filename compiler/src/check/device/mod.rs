//! A model of what queues do to memory: contents, layouts, owners and outstanding accesses, by mip and layer.
//!
//! Steps are replayed in the order of submission, which is only one of the orders that they may run in. That is enough,
//! because each access must be provably after all that it conflicts with: by a chain of barriers on its own queue, or
//! by semaphores.

mod barriers;
mod imports;
mod transients;

use super::{
    Violation, cell_count, cells,
    declared::Value,
    events::{Dependency, Event, Log, Moment, Place},
    position, require,
    segments::Position,
    violation, vulkan,
};
use crate::graph::{Barrier, Declarations, Layout, Physical, PhysicalId, Plan, Queue, Stages, State, Subresources};

#[derive(Clone)]
struct Cell<'a> {
    value: Value,
    layout: Layout,
    owner: Owner<'a>,
    /// The last write and the reads since.
    events: Vec<Event>,
    /// Whether a barrier has put it after the frames before this one.
    started: bool,
    /// Whether the frame has written it or changed its layout since the host had it.
    changed: bool,
    custody: Custody,
}

/// Whose an import is. A transient resource is always the frame's.
#[derive(Clone, Copy, PartialEq)]
enum Custody {
    /// The frame has not touched it since the host had it.
    Host,
    /// It has had a barrier that the host may skip, so it must stay untouched.
    PassedOn,
    Frame,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner<'a> {
    /// It is transient, and nothing has touched it yet.
    Nobody,
    Queue(Queue),
    /// This barrier has released it, and has not yet acquired it.
    Moving(&'a Barrier),
}

/// Whether a resource holds its bytes.
#[derive(Clone, Copy, PartialEq)]
enum Tenancy {
    Waiting,
    Resident,
    EvictedBy(PhysicalId),
}

/// What is about to touch a place.
#[derive(Clone, Copy)]
enum Toucher<'a> {
    Work(State),
    /// A layout transition, a release or an acquire. Each may rewrite the memory.
    Transition(&'a Dependency),
    /// The host, which names this state as the source of its next barrier.
    Host(State),
}

pub(super) struct Device<'a> {
    frame: &'a Declarations,
    plan: &'a Plan,
    pub step: Option<usize>,
    pub position: Position,
    cells: Vec<Vec<Cell<'a>>>,
    tenancies: Vec<Tenancy>,
    logs: [Log; 3],
}

impl<'a> Device<'a> {
    pub fn new(frame: &'a Declarations, plan: &'a Plan) -> Self {
        let unused = Cell {
            value: Value::Undefined,
            layout: Layout::UNDEFINED,
            owner: Owner::Nobody,
            events: Vec::new(),
            started: false,
            changed: false,
            custody: Custody::Frame,
        };
        let start = |physical: &Physical| vec![unused.clone(); cell_count(physical.extent.whole())];
        let mut device = Self {
            frame,
            plan,
            step: None,
            position: Position::default(),
            cells: plan.physicals.iter().map(start).collect(),
            tenancies: vec![Tenancy::Waiting; plan.physicals.len()],
            logs: Default::default(),
        };
        device.receive_imports();
        device
    }

    pub fn name(&self, (physical, (mip, layer)): Place) -> String {
        let name = self.frame.resource_name(self.plan.physicals[physical.index()].resource);
        match self.cells[physical.index()].len() {
            1 => format!("`{name}`"),
            _ => format!("mip {mip}, layer {layer} of `{name}`"),
        }
    }

    fn cell(&mut self, (physical, cell): Place) -> &mut Cell<'a> {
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

    fn now(&self) -> Moment {
        let Position { segment, queue, .. } = self.position;
        Moment { step: self.step, segment, queue, logged: self.logs[queue as usize].len() }
    }

    /// That an access may happen now. It does not count until it is recorded, since a pass's accesses are at once.
    pub fn permit(&mut self, physical: PhysicalId, range: Subresources, state: State) -> Result<(), Violation> {
        self.occupy(physical, range)?;
        for place in cells(range).map(|cell| (physical, cell)) {
            // A buffer has no layout to give its contents up with, so using it on another queue is enough.
            self.touch(place, Toucher::Work(state), !self.is_image(physical))?;
            self.check_layout(place, state.layout)?;
        }
        Ok(())
    }

    pub fn record(&mut self, physical: PhysicalId, range: Subresources, state: State) {
        for stage in vulkan::each(state.stages) {
            let event = Event::access(self.now(), stage, state.access);
            for cell in cells(range) {
                let cell = self.cell((physical, cell));
                // Whatever waits for the new event also waits for those that it replaces.
                cell.events.retain(|old| match event.is_write() {
                    true => old.moment.step == event.moment.step && old.is_write() && old.stage != stage,
                    false => old.is_write() || old.stage != stage,
                });
                cell.events.push(event.clone());
                cell.changed |= event.is_write();
            }
        }
    }

    /// That nothing is left between two queues, or out of the next frame's reach.
    pub fn finish(&mut self) -> Result<(), Violation> {
        for (id, physical) in (0..).map(PhysicalId).zip(&self.plan.physicals) {
            for place in cells(physical.extent.whole()).map(|cell| (id, cell)) {
                let arrived = !matches!(self.cell(place).owner, Owner::Moving(_));
                require!(arrived, Ownership, "{} is released, and never acquired", self.name(place));
            }
        }
        self.check_leftover()
    }

    fn check_layout(&mut self, place: Place, wanted: Layout) -> Result<(), Violation> {
        let (found, wanted) = (self.cell(place).layout.0, wanted.0);
        let right = found == wanted || !self.is_image(place.0);
        require!(right, Layout, "{} is used in layout {wanted} while it is in layout {found}", self.name(place));
        Ok(())
    }

    /// Notes that the frame uses a resource.
    fn occupy(&mut self, physical: PhysicalId, range: Subresources) -> Result<(), Violation> {
        if let Tenancy::EvictedBy(other) = std::mem::replace(&mut self.tenancies[physical.index()], Tenancy::Resident) {
            let name = self.name((physical, (range.mip, range.layer)));
            let other = self.frame.resource_name(self.plan.physicals[other.index()].resource);
            return Err(violation!(Overlap, "{name} is used after `{other}` has taken its bytes"));
        }
        for place in cells(range).map(|cell| (physical, cell)) {
            let free = std::mem::replace(&mut self.cell(place).custody, Custody::Frame) != Custody::PassedOn;
            require!(free, Barrier, "{} is used after a barrier that the host may skip", self.name(place));
        }
        Ok(())
    }

    /// That this queue may touch a place now. If it `may_discard`, it takes the place from another queue, empty.
    fn touch(&mut self, place: Place, toucher: Toucher, may_discard: bool) -> Result<(), Violation> {
        let queue = self.position.queue;
        match std::mem::replace(&mut self.cell(place).owner, Owner::Queue(queue)) {
            Owner::Nobody => self.move_in(place, toucher)?,
            Owner::Queue(owner) if owner == queue => {}
            Owner::Queue(_) if may_discard => self.cell(place).value = Value::Undefined,
            Owner::Queue(owner) => {
                let name = self.name(place);
                return Err(violation!(Ownership, "the {queue} queue uses {name}, which the {owner} queue owns"));
            }
            Owner::Moving(_) => {
                return Err(violation!(Ownership, "{} is used between its release and its acquire", self.name(place)));
            }
        }
        self.wait_for(place, place, toucher)
    }

    /// That touching `place` cannot race with the outstanding accesses to `earlier`.
    fn wait_for(&mut self, earlier: Place, place: Place, toucher: Toucher) -> Result<(), Violation> {
        let mut events = std::mem::take(&mut self.cell(earlier).events);
        for event in &mut events {
            let safe = if event.moment.queue == self.position.queue {
                event.catch_up(&self.logs, earlier);
                // No semaphore makes anything visible to the CPU.
                let for_the_cpu = matches!(toucher, Toucher::Host(state) if state.stages.contains(Stages::HOST));
                is_behind_barriers(event, earlier, place, toucher) || (event.is_over(&self.position) && !for_the_cpu)
            } else {
                event.is_over(&self.position)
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
            Toucher::Transition(_) => "changes layout or queue".into(),
            Toucher::Work(state) => format!("gets {:?} at {:?}", state.access, state.stages),
            Toucher::Host(state) => format!("goes to the host for {:?} at {:?}", state.access, state.stages),
        };
        let (name, earlier, before) = (self.name(place), self.name(earlier), event.describe());
        match event.moment.queue {
            queue if queue == self.position.queue => {
                violation!(Hazard, "{name} {now} with no barrier that covers {before} of {earlier}")
            }
            queue => violation!(Wait, "{name} {now} with no wait for {before} of {earlier} on the {queue} queue"),
        }
    }
}

/// Whether the barriers since an event of `earlier` make it safe to touch `place` on the same queue.
fn is_behind_barriers(event: &Event, earlier: Place, place: Place, toucher: Toucher) -> bool {
    let reads = |state: State| vulkan::writes(state.access).is_empty();
    match toucher {
        Toucher::Transition(barrier) => event.is_before(barrier, earlier),
        // What another resource wrote is never read, so it need not be visible.
        Toucher::Work(state) if earlier != place => event.precedes(state.stages),
        Toucher::Work(state) | Toucher::Host(state) if event.is_write() => event.is_visible(state),
        Toucher::Work(state) => reads(state) || event.precedes(state.stages),
        // The host's next write waits only for the stages that it named.
        Toucher::Host(state) => {
            event.precedes(state.stages) || (reads(state) && vulkan::listed(state.stages).contains(event.stage))
        }
    }
}
