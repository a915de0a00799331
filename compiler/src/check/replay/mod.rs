//! Walks the steps of a plan, and compares what each pass gets with what it must.

mod open;
mod reads;
mod regions;
mod rendering;
mod spoilt;

use open::Rendering;

use super::{
    Violation, cells,
    declared::{Expected, Value, instance},
    device::Device,
    events::Place,
    position, require,
    segments::Position,
    violation, vulkan,
};
use crate::graph::{
    Binding, Compiled, Declarations, Layout, NodeId, PassId, PassKind, PhysicalId, Queue, Raw, Rect, ResourceId,
    Shaders, State, Status, Step, Subresources, Usage,
};

pub(super) fn run(
    frame: &Declarations,
    compiled: &Compiled,
    positions: &[Position],
    expected: Expected,
) -> Result<(), Violation> {
    let plan = &compiled.plan;
    let device = Device::new(frame, plan);
    let spoilt = spoilt::Spoilt::default();
    let mut replay = Replay { frame, compiled, expected, device, spoilt, rendering: None, cuts: 0, kept: [None; 3] };
    for (segment, &position) in plan.segments.iter().zip(positions) {
        replay.device.position = position;
        for index in segment.steps.range() {
            replay.device.step = Some(index);
            replay.step(plan.steps[index]).map_err(|violation| Violation { step: Some(index), ..violation })?;
        }
        require!(replay.rendering.is_none(), Rendering, "segment {} ends inside a render pass", position.segment);
    }
    replay.finish()
}

struct Replay<'a> {
    frame: &'a Declarations,
    compiled: &'a Compiled,
    /// A pass's turn is taken out when it runs.
    expected: Expected,
    device: Device<'a>,
    spoilt: spoilt::Spoilt,
    rendering: Option<Rendering<'a>>,
    cuts: usize,
    /// The rank of the last kept pass on each queue.
    kept: [Option<usize>; 3],
}

impl<'a> Replay<'a> {
    fn step(&mut self, step: Step) -> Result<(), Violation> {
        let fits_inside = matches!(step, Step::Run(_) | Step::LocalBarrier | Step::EndRendering);
        require!(fits_inside || self.rendering.is_none(), Rendering, "{step:?} is inside a render pass");
        let queue = self.device.position.queue;
        require!(self.fits_queue(step), Queue, "{step:?} cannot run on the {queue} queue");
        match step {
            Step::FullBarrier => self.device.full_barrier(),
            Step::Barriers(span) => self.device.barriers(span.of(&self.compiled.plan.barriers))?,
            Step::Clear { target, range, poison } => {
                let resource = self.compiled.plan.physicals[target.index()].resource;
                let value = self.frame.resources()[resource.index()].clear;
                self.transfer(target, range, Usage::TransferWrite)?;
                self.device.fill(target, range, if poison { Value::Poison } else { Value::Cleared(value) });
                self.spoilt.fill(target, range, Rect::default(), Rect::default());
            }
            Step::Copy { from, to, range } => {
                self.transfer(from, range, Usage::TransferRead)?;
                self.transfer(to, range, Usage::TransferWrite)?;
                for cell in cells(range) {
                    let value = *self.device.value((from, cell));
                    let defined = !matches!(value, Value::Undefined | Value::Poison);
                    require!(defined, Defined, "{} is copied while it holds nothing", self.device.name((from, cell)));
                    *self.device.value((to, cell)) = value;
                }
                let image = self.compiled.plan.physicals[to.index()].extent.image();
                let [width, height, _] = image.map_or([1; 3], |image| image.mip_size(range.mip));
                let whole = Rect::covering([width, height]);
                self.spoilt.copy(from, to, range, self.compiled.copied_part(to).unwrap_or(whole), whole);
            }
            Step::BeginRendering(index) => self.begin_rendering(index)?,
            Step::LocalBarrier => self.local_barrier()?,
            Step::EndRendering => self.end_rendering()?,
            Step::Run(node) | Step::Cut(node) => {
                // A pass that is narrowed to nothing still takes its turn, with no pixels.
                let (compiled, held) = (self.compiled, self.compiled.plan.nodes[node.index()]);
                let status = |pass: usize| {
                    compiled.outcomes[pass * compiled.columns + usize::from(held.camera.unwrap_or(0))].status
                };
                let passes = compiled.batches[held.batch as usize].range();
                for pass in passes.filter(|&pass| matches!(status(pass), Status::Ran | Status::Unused)) {
                    let pass = PassId(pass as u32);
                    let is_cut = self.frame.passes()[pass.index()].kind == PassKind::Cut;
                    let name = self.frame.pass_name(pass);
                    require!(is_cut == (step == Step::Cut(node)), Outline, "`{name}` is in the wrong kind of step");
                    self.pass(node, pass)?;
                }
            }
        }
        Ok(())
    }

    fn is_depth(&self, physical: PhysicalId) -> bool {
        self.compiled.plan.physicals[physical.index()].extent.image().is_some_and(|image| image.format.is_depth())
    }

    /// Only the graphics queue can draw, or clear or copy depth. The transfer queue cannot clear an image at all.
    fn fits_queue(&self, step: Step) -> bool {
        match (self.device.position.queue, step) {
            (Queue::Graphics, _) | (_, Step::FullBarrier | Step::Barriers(_) | Step::Run(_)) => true,
            (Queue::Compute, Step::Clear { target, .. } | Step::Copy { to: target, .. }) => !self.is_depth(target),
            _ => false,
        }
    }

    fn check_queue(&self, id: PassId, bindings: &[Binding]) -> Result<(), Violation> {
        let (pass, name) = (&self.frame.passes()[id.index()], self.frame.pass_name(id));
        let queue = self.device.position.queue;
        let able = match pass.kind {
            PassKind::Graphics | PassKind::Cut => false,
            PassKind::Compute | PassKind::RayTracing => queue == Queue::Compute,
            PassKind::Transfer => !bindings.iter().any(|binding| self.is_depth(binding.physical)),
        };
        require!(queue == Queue::Graphics || able, Queue, "`{name}` cannot run on the {queue} queue");
        let asked = queue == Queue::Graphics || queue == pass.queue;
        require!(asked, Queue, "`{name}` is on the {queue} queue, and did not ask for it");
        Ok(())
    }

    /// The state that Vulkan asks for, in the layout that the plan chose.
    fn state(&self, binding: &Binding, shaders: Shaders, kind: PassKind) -> Result<State, Violation> {
        let (usage, layout) = (binding.usage, binding.state.layout);
        let physical = &self.compiled.plan.physicals[binding.physical.index()];
        let (stages, access, layouts) = vulkan::needs(usage, shaders, kind, &physical.extent);
        let name = self.frame.resource_name(physical.resource);
        let legal = physical.extent.image().is_none() || layouts.contains(&layout);
        require!(legal, Layout, "`{name}` cannot have a {usage:?} use in layout {}", layout.0);
        self.check_made_for(binding.physical, usage)?;
        if layout == Layout::RENDERING_LOCAL_READ {
            self.check_made_for(binding.physical, Usage::Input)?;
        }
        Ok(State { stages, access, layout })
    }

    fn raw_state(&self, binding: &Binding, raw: Raw) -> Result<State, Violation> {
        let physical = &self.compiled.plan.physicals[binding.physical.index()];
        let (name, flags) = (self.frame.resource_name(physical.resource), raw.flags);
        require!(physical.usages.raw_flags & flags == flags, Outline, "`{name}` lacks the usage flags {flags:#x}");
        self.check_made_for(binding.physical, binding.usage)?;
        Ok(vulkan::needs_raw(binding.usage, raw))
    }

    fn check_made_for(&self, physical: PhysicalId, usage: Usage) -> Result<(), Violation> {
        let physical = &self.compiled.plan.physicals[physical.index()];
        let name = self.frame.resource_name(physical.resource);
        let made_for = physical.usages.contains(usage) && (usage.is_target() || !physical.usages.is_fleeting());
        require!(made_for, Outline, "`{name}` is not made for a {usage:?} use");
        Ok(())
    }

    fn transfer(&mut self, physical: PhysicalId, range: Subresources, usage: Usage) -> Result<(), Violation> {
        let extent = &self.compiled.plan.physicals[physical.index()].extent;
        let (stages, access, layouts) = vulkan::needs(usage, Shaders::empty(), PassKind::Transfer, extent);
        let state = State { stages, access, layout: layouts[0] };
        self.check_made_for(physical, usage)?;
        self.device.permit(physical, range, state)?;
        self.device.record(physical, range, state);
        Ok(())
    }

    fn pass(&mut self, node: NodeId, id: PassId) -> Result<(), Violation> {
        let (plan, name) = (&self.compiled.plan, self.frame.pass_name(id));
        let (node, pass) = (&plan.nodes[node.index()], &self.frame.passes()[id.index()]);
        let (bindings, camera) = (node.bindings.of(&plan.bindings), usize::from(node.camera.unwrap_or(0)));

        let turn = self.take_turn(id, camera)?;
        self.cuts += usize::from(pass.kind == PassKind::Cut);
        if pass.keep {
            let last = self.kept[self.device.position.queue as usize].replace(turn.rank);
            require!(last < Some(turn.rank), Order, "`{name}` is out of order among the kept passes");
        }
        self.check_queue(id, bindings)?;

        self.draw(node, id, bindings)?;

        self.access(id, bindings)?;
        self.reads(id, camera, turn, bindings)?;
        self.shade(node, id, bindings)?;
        for binding in bindings.iter().filter(|binding| binding.usage.writes()) {
            self.device.fill(binding.physical, binding.range, Value::Written(id, camera));
        }
        Ok(())
    }

    /// Checks and records everything but a pass's attachments.
    fn access(&mut self, id: PassId, bindings: &[Binding]) -> Result<(), Violation> {
        let (pass, name) = (&self.frame.passes()[id.index()], self.frame.pass_name(id));
        for (index, binding) in bindings.iter().enumerate() {
            let races = bindings[..index].iter().any(|other| {
                other.physical == binding.physical
                    && other.range.overlaps(binding.range)
                    && (other.usage.writes() || binding.usage.writes())
                    // A shader that writes through two bindings orders those writes itself.
                    && [other.usage, binding.usage] != [Usage::StorageWrite; 2]
            });
            let place = (binding.physical, (binding.range.mip, binding.range.layer));
            require!(!races, Hazard, "`{name}` writes {} while it uses it in another way", self.device.name(place));
        }
        for (handover, binding) in self.frame.handovers(pass).iter().zip(bindings) {
            let imported = self.compiled.plan.physicals[binding.physical.index()].imported;
            require!(imported, Outline, "`{name}` hands over an image or buffer that is not the host's");
            self.device.lend(binding.physical, binding.range, handover)?;
        }

        let mut states = Vec::new();
        for (index, (used, binding)) in self.frame.uses(pass).iter().zip(bindings).enumerate() {
            if !used.usage.is_attachment() && used.usage != Usage::Host {
                let state = match self.frame.raws(pass).find(|&(position, _)| position == index) {
                    Some((_, raw)) => self.raw_state(binding, raw)?,
                    None => self.state(binding, used.shaders, pass.kind)?,
                };
                self.device.permit(binding.physical, binding.range, state)?;
                states.push((binding, state));
            }
        }
        states.into_iter().for_each(|(binding, state)| self.device.record(binding.physical, binding.range, state));
        Ok(())
    }

    /// That a place holds what a pass, or else the host after the frame, must find there.
    fn compare(&mut self, place: Place, wanted: Value, reader: Option<PassId>) -> Result<(), Violation> {
        let found = *self.device.value(place);
        if found == wanted {
            return Ok(());
        }
        let reader = reader.map_or("the host".into(), |pass| format!("`{}`", self.frame.pass_name(pass)));
        let (name, holds, should) = (self.device.name(place), self.describe(found), self.describe(wanted));
        Err(match (found, wanted) {
            (_, Value::Written(pass, camera)) if self.compiled.status(pass, camera) == Status::Unused => {
                violation!(Culling, "{reader} needs {should} in {name}, and that pass was culled")
            }
            (Value::Undefined | Value::Poison, _) => {
                violation!(Defined, "{reader} gets {holds} in {name}, not {should}")
            }
            _ => violation!(Contents, "{reader} gets {holds} in {name}, not {should}"),
        })
    }

    fn describe(&self, value: Value) -> String {
        match value {
            Value::Undefined => "undefined contents".into(),
            Value::Poison => "poison".into(),
            Value::Cleared(value) => format!("the clear value {:x?}", value.0),
            Value::Imported => "the imported contents".into(),
            Value::Written(pass, camera) => {
                format!("the write of `{}` for camera {camera}", self.frame.pass_name(pass))
            }
        }
    }

    fn finish(mut self) -> Result<(), Violation> {
        let columns = self.compiled.columns;
        for (index, _) in self.expected.turns.iter().enumerate().filter(|(_, turn)| turn.is_some()) {
            let id = PassId((index / columns) as u32);
            let name = self.frame.pass_name(id);
            require!(!self.frame.passes()[id.index()].keep, Culling, "`{name}` must be kept, and never runs");
            let culled = self.compiled.status(id, index % columns) == Status::Unused;
            require!(culled, Order, "`{name}` is said to run, and is in no step");
        }

        let mut returned = vec![false; self.expected.ends.len()];
        for (id, physical) in (0..).map(PhysicalId).zip(&self.compiled.plan.physicals) {
            let import = self.frame.resources()[physical.resource.index()].import;
            let Some(import) = import.filter(|_| physical.imported) else { continue };
            let (extent, column) = instance(self.frame, physical.resource, physical.camera.unwrap_or(0).into());
            let index = physical.resource.index() * columns + column;
            returned[index] = true;
            self.device.give_back(id, import.exit)?;
            let mut unwanted = self.frame.unwanted().iter().filter(|(resource, _)| *resource == physical.resource);
            if unwanted.any(|(_, cameras)| cameras >> column & 1 == 1) {
                continue;
            }
            for cell in cells(extent.whole()) {
                self.require_whole((id, cell))?;
                self.compare((id, cell), self.expected.ends[index][position(extent.whole(), cell)], None)?;
            }
        }
        for (id, resource) in (0..).map(ResourceId).zip(self.frame.resources()) {
            let copies = if resource.per_camera { self.frame.cameras().len() } else { 1 };
            let complete = resource.import.is_none() || !returned[id.index() * columns..][..copies].contains(&false);
            require!(complete, Outline, "the import `{}` is missing from the plan", self.frame.resource_name(id));
        }
        self.device.finish()
    }
}
