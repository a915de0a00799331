//! Walks the steps of a plan, and compares what each pass gets with what it must.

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
    Attachment, Binding, Compiled, Contents, Declarations, Layout, Load, NodeId, PassId, PassKind, PhysicalId, Queue,
    ResourceId, Shaders, State, Status, Step, Store, Subresources, Usage,
};

pub(super) fn run(
    frame: &Declarations,
    compiled: &Compiled,
    positions: &[Position],
    expected: Expected,
) -> Result<(), Violation> {
    let plan = &compiled.plan;
    let device = Device::new(frame, plan);
    let mut replay = Replay { frame, compiled, expected, device, rendering: None, drawn: 0, cuts: 0, kept: [None; 3] };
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
    rendering: Option<u32>,
    /// How many passes have drawn in the open render pass.
    drawn: usize,
    cuts: usize,
    /// The rank of the last kept pass on each queue.
    kept: [Option<usize>; 3],
}

impl<'a> Replay<'a> {
    fn step(&mut self, step: Step) -> Result<(), Violation> {
        let fits_inside = matches!(step, Step::Run(_) | Step::EndRendering);
        require!(fits_inside || self.rendering.is_none(), Rendering, "{step:?} is inside a render pass");
        let queue = self.device.position.queue;
        require!(self.fits_queue(step), Queue, "{step:?} cannot run on the {queue} queue");
        match step {
            Step::FullBarrier => self.device.full_barrier(),
            Step::Barriers(span) => self.device.barriers(span.of(&self.compiled.plan.barriers))?,
            Step::Clear { target, range, value, poison } => {
                self.transfer(target, range, Usage::TransferWrite)?;
                self.device.fill(target, range, if poison { Value::Poison } else { Value::Cleared(value) });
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
            }
            Step::BeginRendering(index) => self.begin_rendering(index)?,
            Step::EndRendering => self.end_rendering()?,
            Step::Run(node) | Step::Cut(node) => {
                for (pass, _) in self.compiled.running(node) {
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
            PassKind::Compute => queue == Queue::Compute,
            PassKind::Transfer => !bindings.iter().any(|binding| self.is_depth(binding.physical)),
        };
        require!(queue == Queue::Graphics || able, Queue, "`{name}` cannot run on the {queue} queue");
        let asked = queue == Queue::Graphics || queue == pass.queue;
        require!(asked, Queue, "`{name}` is on the {queue} queue, and did not ask for it");
        Ok(())
    }

    /// The state that Vulkan asks for, in the layout that the plan chose.
    fn state(&self, binding: &Binding, shaders: Shaders, kind: PassKind) -> Result<State, Violation> {
        let (stages, access, layouts) = vulkan::needs(binding.usage, shaders, kind);
        let (usage, layout) = (binding.usage, binding.state.layout);
        let physical = &self.compiled.plan.physicals[binding.physical.index()];
        let name = self.frame.resource_name(physical.resource);
        let legal = physical.extent.image().is_none_or(|image| {
            layouts.contains(&layout) && (layout != Layout::DEPTH_STENCIL_READ_ONLY || image.format.is_depth())
        });
        require!(legal, Layout, "`{name}` cannot have a {usage:?} use in layout {}", layout.0);
        self.check_made_for(binding.physical, usage)?;
        Ok(State { stages, access, layout })
    }

    fn check_made_for(&self, physical: PhysicalId, usage: Usage) -> Result<(), Violation> {
        let physical = &self.compiled.plan.physicals[physical.index()];
        let name = self.frame.resource_name(physical.resource);
        require!(physical.usages.contains(usage), Outline, "`{name}` is not made for a {usage:?} use");
        Ok(())
    }

    fn transfer(&mut self, physical: PhysicalId, range: Subresources, usage: Usage) -> Result<(), Violation> {
        let (stages, access, layouts) = vulkan::needs(usage, Shaders::empty(), PassKind::Transfer);
        let state = State { stages, access, layout: layouts[0] };
        self.check_made_for(physical, usage)?;
        self.device.permit(physical, range, state)?;
        self.device.record(physical, range, state);
        Ok(())
    }

    fn attachments(&self, render_pass: u32) -> &'a [Attachment] {
        let plan = &self.compiled.plan;
        plan.render_passes[render_pass as usize].attachments.of(&plan.attachments)
    }

    /// Rasterisation order covers the draws inside, so all of a render pass is one access to each attachment.
    fn begin_rendering(&mut self, index: u32) -> Result<(), Violation> {
        let [width, height] = self.compiled.plan.render_passes[index as usize].size;
        for &Attachment { ref binding, load, store } in self.attachments(index) {
            let &Binding { physical, range, usage, .. } = binding;
            let name = |replay: &Self| replay.device.name((physical, (range.mip, range.layer)));
            let image = self.compiled.plan.physicals[physical.index()].extent.image();
            let fits = image.is_some_and(|image| image.mip_size(range.mip)[..2] == [width, height]);
            require!(fits, Rendering, "{} is not the size of its render pass", name(self));
            // Every other load and store operation is a write.
            let read_only = load == Load::Load && store == Store::None;
            require!(usage.writes() || read_only, Rendering, "read-only {} has {load:?} and {store:?}", name(self));

            let state = self.state(binding, Shaders::empty(), PassKind::Graphics)?;
            self.device.permit(physical, range, state)?;
            self.device.record(physical, range, state);
            match load {
                Load::Load => {}
                Load::Clear(value) => self.device.fill(physical, range, Value::Cleared(value)),
                Load::DontCare => self.device.fill(physical, range, Value::Undefined),
            }
        }
        (self.rendering, self.drawn) = (Some(index), 0);
        Ok(())
    }

    fn end_rendering(&mut self) -> Result<(), Violation> {
        let index = self.rendering.take().ok_or_else(|| violation!(Rendering, "no render pass is open"))?;
        for Attachment { binding, store, .. } in self.attachments(index) {
            if *store != Store::Store && binding.usage.writes() {
                self.device.fill(binding.physical, binding.range, Value::Undefined);
            }
        }
        Ok(())
    }

    fn pass(&mut self, node: NodeId, id: PassId) -> Result<(), Violation> {
        let (plan, name) = (&self.compiled.plan, self.frame.pass_name(id));
        let (node, pass) = (&plan.nodes[node.index()], &self.frame.passes()[id.index()]);
        let (bindings, camera) = (node.bindings.of(&plan.bindings), usize::from(node.camera.unwrap_or(0)));

        let turn = self.expected.turns[id.index() * self.compiled.columns + camera].take();
        let turn = turn.ok_or_else(|| violation!(Order, "`{name}` runs twice, or for a camera that is not there"))?;
        require!(turn.cuts_before == self.cuts, Order, "`{name}` has moved across a cut");
        self.cuts += usize::from(pass.kind == PassKind::Cut);
        if pass.keep {
            let last = self.kept[self.device.position.queue as usize].replace(turn.rank);
            require!(last < Some(turn.rank), Order, "`{name}` is out of order among the kept passes");
        }
        self.check_queue(id, bindings)?;

        let target = |binding: &Binding| (binding.physical, binding.range, binding.usage);
        let wanted = bindings.iter().filter(|binding| binding.usage.is_attachment()).map(target);
        let attached = self.rendering.map_or(&[][..], |index| self.attachments(index));
        let in_place =
            node.render_pass == self.rendering && wanted.eq(attached.iter().map(|each| target(&each.binding)));
        require!(in_place, Rendering, "`{name}` is not in a render pass with just its own attachments");
        // A render pass holds either draws of its own or secondary command buffers, never both.
        let secondary = self.rendering.is_some_and(|index| plan.render_passes[index as usize].secondary);
        let suits = secondary == pass.secondary && !(secondary && self.drawn > 0);
        require!(suits, Rendering, "`{name}` and its render pass disagree about secondary command buffers");
        self.drawn += 1;

        self.access(id, bindings)?;
        let kept = self.frame.uses(pass).iter().zip(bindings).filter(|(used, _)| used.contents != Contents::Overwrite);
        let places = kept.flat_map(|(_, binding)| cells(binding.range).map(|cell| (binding.physical, cell)));
        for (place, wanted) in places.zip(turn.sees) {
            self.compare(place, wanted, Some(id))?;
        }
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
        for (used, binding) in self.frame.uses(pass).iter().zip(bindings) {
            if !used.usage.is_attachment() && used.usage != Usage::Host {
                let state = self.state(binding, used.shaders, pass.kind)?;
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
            for cell in cells(extent.whole()) {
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
