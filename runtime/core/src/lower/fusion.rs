//! Draws a run of full-screen passes as one, where each takes an earlier one's result at its own pixel.
//!
//! Runs are found from their ends, walking backwards. An earlier pass joins if the run reads what it writes, and nothing
//! after the run does. The images between them are then never made. Each pass keeps its own pipeline, which draws until
//! the fused one is built, and since its shader is [pinned](framewright_compiler::shader::Pins) the pixels are the same.

use ash::vk;
use framewright_compiler::{
    graph::{CameraMask, Compiled, Contents, Declarations, Pass, PassId, ResourceId, Scope, Span, Status, Use},
    shader::{self, MAX_BINDINGS, Program, Resource, Wire},
};
use framewright_schema::SampleType;
use framewright_vulkan::Descriptor;

use super::{
    commands::{Action, Commands, Own, Slot},
    context::{Lowering, Output, State},
    liveness::Liveness,
};
use crate::{
    Error,
    assets::Assets,
    gpu::{Backend, FusedPass},
    host::Fusion,
};

/// What every device allows one shader stage, by the kind of descriptor.
const LIMITS: [(shader::Descriptor, usize); 5] = [
    (shader::Descriptor::UniformBuffer, 12),
    (shader::Descriptor::SampledImage, 16),
    (shader::Descriptor::Sampler, 16),
    (shader::Descriptor::StorageBuffer, 4),
    (shader::Descriptor::StorageImage, 4),
];

/// Why a pass does not join the run that follows it. Each completes "the one before it ...".
const IS_READ_LATER: &str = "writes an image that is needed after this pass too";
const HAS_OTHER_CAMERAS: &str = "runs for other cameras";
const IS_ONE_TOO_MANY: &str = "would give one shader too many uniforms and textures";
const NEEDS_A_COPY: &str = "uses the target that this pass blends into";
const IS_OVERTAKEN: &str = "reads something that a pass in between writes";
const IS_NOT_BUILT: &str = "has no pipeline in common with it yet";

struct Frame<'a> {
    graph: &'a Declarations,
    commands: &'a Commands,
    assets: &'a Assets,
    cameras: CameraMask,
}

impl<'a> Frame<'a> {
    fn uses(&self, pass: PassId) -> &'a [Use] {
        self.graph.uses(&self.graph.passes()[pass.index()])
    }

    /// The cameras of this frame that a pass has work for.
    fn runs(&self, pass: &Pass) -> CameraMask {
        pass.runs() & if pass.scope == Scope::EachCamera { self.cameras } else { 1 }
    }

    fn program(&self, pass: PassId) -> Option<&'a Program> {
        Some(self.assets.shader(self.commands.effect(pass)?.0.key.shader).compiled.as_ref()?.program())
    }

    /// For each binding through which a pass reads `image`, whether an earlier pass could give it the texel.
    fn reads(&self, pass: PassId, image: ResourceId) -> impl Iterator<Item = bool> {
        reads(self.uses(pass), self.commands, pass, image)
    }

    /// The passes that would see what a pass just before the run writes to `image`. `run` goes from last to first.
    fn seeing(&self, run: &[PassId], image: ResourceId) -> impl Iterator<Item = PassId> {
        let writes = |&pass: &PassId| self.uses(pass).iter().any(|used| used.resource == image && used.usage.writes());
        run[run.iter().rposition(writes).unwrap_or(0)..].iter().copied()
    }

    /// Whether `first` can go ahead of `run`. The error is empty if the two passes alone show why not.
    fn joins(&self, first: PassId, run: &[PassId], needed: &[CameraMask]) -> Result<(), &'static str> {
        let (effect, _) = self.commands.effect(first).ok_or("")?;
        let (&[output, ..], last) = (self.uses(first), run[0]) else { return Err("") };
        let reads = || self.seeing(run, output.resource).flat_map(|pass| self.reads(pass, output.resource));
        let is_taken = reads().next().is_some() && reads().all(|can_take| can_take);
        if effect.alone.or(effect.last).is_some() || output.contents != Contents::Overwrite || !is_taken {
            return Err("");
        }
        let [own, theirs] = [first, last].map(|pass| &self.graph.passes()[pass.index()]);
        let kept = || self.uses(last).iter().filter(|used| used.usage.writes() && used.contents == Contents::Keep);
        let is_replaced = run.iter().any(|&pass| self.uses(pass)[0].resource == output.resource);
        let is_shared = !self.graph.resources()[output.resource.index()].per_camera;
        let is_needed = needed[output.resource.index()] & self.runs(own) != 0 || is_shared;
        // The run is drawn in the place of its last pass, after the unused ones that it has stepped over.
        let stepped_over = (first.0 + 1..last.0).map(PassId).filter(|pass| !run.contains(pass));
        let stepped_over = stepped_over.filter(|pass| self.runs(&self.graph.passes()[pass.index()]) != 0);
        let mut changed = stepped_over.flat_map(|pass| self.uses(pass)).filter(|used| used.usage.writes());
        match () {
            () if changed.any(|it| self.uses(first).iter().any(|used| used.resource == it.resource)) => {
                Err(IS_OVERTAKEN)
            }
            () if self.runs(own) != self.runs(theirs) || own.spared != 0 => Err(HAS_OTHER_CAMERAS),
            () if kept().any(|kept| self.uses(first).iter().any(|used| used.resource == kept.resource)) => {
                Err(NEEDS_A_COPY)
            }
            () if is_needed && !is_replaced => Err(IS_READ_LATER),
            () if !self.fits(first, run) => Err(IS_ONE_TOO_MANY),
            () => Ok(()),
        }
    }

    fn fits(&self, first: PassId, run: &[PassId]) -> bool {
        let bindings = || run.iter().chain([&first]).filter_map(|&pass| self.program(pass)).flat_map(|it| &it.bindings);
        let is_first = |&(at, binding): &(usize, &shader::Binding)| {
            !is_common(binding.resource) || bindings().take(at).all(|earlier| earlier.resource != binding.resource)
        };
        let distinct = || bindings().enumerate().filter(is_first).map(|(_, binding)| binding.descriptor);
        distinct().count() <= MAX_BINDINGS
            && LIMITS.iter().all(|&(kind, most)| distinct().filter(|&descriptor| descriptor == kind).count() <= most)
    }
}

fn reads(uses: &[Use], commands: &Commands, pass: PassId, image: ResourceId) -> impl Iterator<Item = bool> {
    let (takes, slots) = commands.effect(pass).map_or((0, &[][..]), |(effect, slots)| (effect.takes, slots));
    let holds_it = move |slot: &Slot| matches!(*slot, Slot::Image(used, _) if uses[used as usize].resource == image);
    slots.iter().zip(0..).filter(move |(slot, _)| holds_it(slot)).map(move |(_, bit)| takes.unbounded_shr(bit) & 1 != 0)
}

/// Whether every pass binds the same thing for it.
fn is_common(resource: Resource) -> bool {
    matches!(resource, Resource::Camera | Resource::Frame | Resource::Lighting | Resource::Lights)
}

impl Lowering<'_> {
    pub(super) fn fuse(&mut self) -> Result<(), Error> {
        let options = self.input.options;
        let can_take = self.out.commands.effects.iter().any(|effect| effect.takes != 0 && effect.alone.is_none());
        if !can_take || options.fusion == Fusion::Never || options.no_regions {
            return Ok(());
        }
        self.find_runs();
        let mut runs = std::mem::take(&mut self.state.runs);
        let fused = runs.spans.iter().rev().try_for_each(|span| {
            runs.passes[span.range()].reverse();
            self.fuse_run(span.of(&runs.passes), &mut runs.wired)
        });
        self.state.runs = runs;
        fused
    }

    fn find_runs(&mut self) {
        let (State { liveness, runs, .. }, Output { graph, commands, .. }) = (&mut *self.state, &mut *self.out);
        let mut unfused = std::mem::take(&mut commands.unfused);
        let frame = Frame { graph, commands, assets: self.input.assets, cameras: self.input.cameras.all() };
        runs.passes.clear();
        runs.spans.clear();
        let unwanted = |id| graph.unwanted().iter().filter(|it| it.0 == id).fold(0, |all, it| all | it.1);
        liveness.start(graph, |id| !unwanted(id) & (self.input.cameras.all() | 1));
        for (id, pass) in Liveness::backwards(graph) {
            let can_end = commands.effect(id).is_some_and(|(effect, _)| effect.takes != 0 && effect.alone.is_none());
            let is_free = runs.passes.last().is_none_or(|&first| id < first) && pass.spared == 0;
            if can_end && is_free && !pass.keep && liveness.wants(graph, pass, frame.runs(pass)) != 0 {
                let start = runs.passes.len();
                runs.passes.push(id);
                let earlier = (0..id.0).map(PassId).zip(graph.passes()).rev().filter(|(_, it)| it.scope == pass.scope);
                for (earlier, declared) in earlier {
                    let run = &runs.passes[start..];
                    let is_used =
                        |used: &Use| run.iter().flat_map(|&it| frame.uses(it)).any(|it| it.resource == used.resource);
                    let feeds = graph.uses(declared).iter().filter(|used| used.usage.writes()).any(is_used);
                    if frame.runs(declared) == 0
                        || !(feeds || liveness.wants(graph, declared, frame.runs(declared)) != 0)
                    {
                        continue;
                    }
                    match frame.joins(earlier, run, &liveness.needed) {
                        Ok(()) => runs.passes.push(earlier),
                        Err(why) => {
                            unfused.extend((!why.is_empty()).then_some((run[run.len() - 1], why)));
                            break;
                        }
                    }
                }
                match runs.passes.len() - start {
                    1 => runs.passes.truncate(start),
                    _ => runs.spans.push(Span::between(start, runs.passes.len())),
                }
            }
            liveness.pass(graph, id, pass, pass.idle | pass.spared);
        }
        commands.unfused = unfused;
    }

    /// Gives the run's last pass the uses, slots and pipeline of them all, once there is that pipeline.
    fn fuse_run(&mut self, run: &[PassId], wired: &mut Vec<FusedPass>) -> Result<(), Error> {
        let (last, first_slot) = (run[run.len() - 1], self.out.commands.slots.len());
        let Some(Action::Fullscreen { mut pipeline, effect, .. }) = self.out.commands.get(last).map(|it| it.action)
        else {
            return Ok(());
        };
        let attachments = self.out.graph.own_uses(last).iter().filter(|used| used.usage.is_attachment());
        self.state.scratch.uses.clear();
        self.state.scratch.uses.extend(attachments);
        wired.clear();
        for index in 0..run.len() {
            let pass = self.wire(run, index, wired, first_slot)?;
            wired.extend(pass);
        }
        if let Some(Backend { pipelines, executor, .. }) = &mut self.store.backend {
            let wait = self.input.options.fusion == Fusion::AtOnce;
            let Some(fused) = pipelines.fused(wired, executor.device(), self.input.assets, wait)? else {
                self.out.commands.unfused.extend(run[1..].iter().map(|&pass| (pass, IS_NOT_BUILT)));
                return Ok(());
            };
            pipeline = fused;
        }
        let slots = Span::between(first_slot, self.out.commands.slots.len());
        self.out.commands.fuse(last, Action::Fullscreen { pipeline, slots, stencil: None, effect });
        self.out.graph.fuse(run, self.state.scratch.uses.drain(..));
        Ok(())
    }

    /// Adds the slots and uses of one pass of a run to those of the `earlier` ones, which start at `first_slot`.
    fn wire(
        &mut self,
        run: &[PassId],
        index: usize,
        earlier: &[FusedPass],
        first_slot: usize,
    ) -> Result<Option<FusedPass>, Error> {
        let (pass, assets) = (run[index], self.input.assets);
        let Some((Action::Fullscreen { slots, effect, .. }, Own { uniform: values, verdicts, .. })) =
            self.out.commands.both(pass).map(|(command, own)| (command.action, *own))
        else {
            return Ok(None);
        };
        let bindings =
            |pass: &FusedPass| assets.shader(pass.key.shader).compiled.iter().flat_map(|it| &it.program().bindings);
        let mut fused = FusedPass {
            key: self.out.commands.effects[effect as usize].key,
            wires: [Wire { binding: 0, source: None }; _],
        };
        // A pass's own pipeline keeps its early-out, since a frame would have to wait for another.
        let verdicts = verdicts.of(&self.out.commands.verdicts);
        fused.key.fit.never_discards = fused.key.fit.passes_through.is_some()
            && !verdicts.is_empty()
            && verdicts.iter().all(|verdict| verdict.never_discards());
        for ((binding, slot), at) in bindings(&fused).zip(slots.range()).zip(0..) {
            let mut shared = earlier.iter().flat_map(|pass| bindings(pass).zip(pass.wires));
            if let Some((_, wire)) = shared.find(|(it, _)| is_common(it.resource) && it.resource == binding.resource) {
                fused.wires[at] = wire;
                continue;
            }
            let (slot, mut source) = (self.out.commands.slots[slot], None);
            let slot = match slot {
                Slot::Values => Slot::Fixed(Descriptor::UniformBuffer(values)),
                Slot::Buffer(used) => Slot::Buffer(self.add_use(self.out.graph.own_uses(pass)[used as usize])),
                Slot::Image(used, view) => {
                    let used = self.out.graph.own_uses(pass)[used as usize];
                    source =
                        run[..index].iter().rposition(|&it| self.out.graph.own_uses(it)[0].resource == used.resource);
                    match source {
                        None => Slot::Image(self.add_use(used), view),
                        Some(_) if self.store.backend.is_none() => Slot::Values,
                        Some(_) => Slot::Fixed(self.plain(SampleType::Float, vk::ImageViewType::TYPE_2D, 0)?),
                    }
                }
                Slot::Fixed(_) | Slot::PerCamera(_) => slot,
            };
            let binding = (self.out.commands.slots.len() - first_slot) as u8;
            fused.wires[at] = Wire { binding, source: source.map(|source| source as u8) };
            self.out.commands.slots.push(slot);
        }
        Ok(Some(fused))
    }
}

/// Why a pass is not one draw with the full-screen pass before it, if it reads what that writes.
pub(crate) fn why_unfused(lowered: &Output, compiled: &Compiled, pass: PassId, camera: usize) -> Option<String> {
    let Output { graph, commands, .. } = lowered;
    let (runs, scope) = (|pass| compiled.status(pass, camera) == Status::Ran, graph.passes()[pass.index()].scope);
    let earlier = (0..if runs(pass) { pass.0 } else { 0 }).rev().map(PassId);
    let before = earlier.filter(|it| graph.passes()[it.index()].scope == scope).find(|&it| runs(it))?;
    let ((effect, _), name) = (commands.effect(before)?, graph.pass_name(before));
    let written = graph.own_uses(before).iter().filter(|used| used.usage.writes());
    let is_read =
        |image: &&Use| graph.own_uses(pass).iter().any(|it| it.resource == image.resource && !it.usage.is_target());
    let image = written.into_iter().find(is_read).filter(|_| compiled.fused_into(before, camera).is_none())?.resource;

    let noted = commands.unfused.iter().find(|&&(it, _)| it == pass).map(|&(_, why)| why);
    let resource = graph.resource_name(image);
    Some(match (commands.effect(pass).map(|(own, _)| own.alone), effect.alone.or(effect.last).or(noted)) {
        (None, _) => "it is not a fragment pass".into(),
        (Some(Some(why)), _) => format!("it {why}"),
        _ if graph.own_uses(pass).iter().any(|it| it.resource == image && !it.usage.is_target() && it.reach != 0) => {
            format!("it reads `{resource}` at more than its own pixel")
        }
        (_, Some(why)) => format!("`{name}` {why}"),
        _ if commands.unfused.is_empty()
            && graph.fused().is_empty()
            && reads(graph.own_uses(pass), commands, pass, image).all(|it| it) =>
        {
            "fusion is turned off".into()
        }
        _ => format!(
            "it, or a pass that is fused with it, needs the size or other pixels of `{resource}`; `camera.size` has the size"
        ),
    })
}
