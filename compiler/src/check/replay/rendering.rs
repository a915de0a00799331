//! Render passes: what they do to their attachments, and which passes may draw in them.

use super::{
    Replay,
    open::{Rendering, Slot},
};
use crate::{
    check::{
        Violation,
        declared::{Covered, Value, drawn_size},
        require, violation, vulkan,
    },
    graph::{
        Attachment, Binding, Contents, ImageKind, Load, Node, PassId, PassKind, Rect, Shaders, Step, Store, Usage,
    },
};

impl<'a> Replay<'a> {
    /// Rasterisation order covers the draws inside, so all of a render pass is one access to each attachment.
    pub(super) fn begin_rendering(&mut self, index: u32) -> Result<(), Violation> {
        let plan = &self.compiled.plan;
        let (pass, mut slots) = (&plan.render_passes[index as usize], Vec::new());
        let attachments = pass.attachments.of(&plan.attachments);
        let inside = plan.steps[self.device.step.unwrap_or(0)..].iter().take_while(|&&step| step != Step::EndRendering);
        let nodes =
            inside.filter_map(|step| if let Step::Run(node) = step { plan.nodes.get(node.index()) } else { None });
        let bindings: Vec<&Binding> = nodes.flat_map(|node| node.bindings.of(&plan.bindings)).collect();
        let drawn = pass.area.and_then(|area| self.frame.area(area.resource, area.camera.into(), area.mip));
        let whole = Rect::covering(drawn.map_or(pass.size, |[width, height, _]| [width, height]));
        let area = self.compiled.render_areas.get(index as usize).copied().unwrap_or(whole);

        for (position, attachment @ &Attachment { ref binding, view, load, store }) in attachments.iter().enumerate() {
            let &Binding { physical, range, usage, .. } = binding;
            let name = self.device.name((physical, (range.mip, range.layer)));
            let image = plan.physicals[physical.index()].extent.image();
            let image =
                image.filter(|image| usage == Usage::ShadingRate || image.mip_size(range.mip)[..2] == pass.size);
            let image = image.ok_or_else(|| violation!(Rendering, "{name} is not the size of its render pass"))?;

            let mut state = self.state(binding, Shaders::empty(), PassKind::Graphics)?;
            let mut is_written = usage.writes();
            for other in
                bindings.iter().filter(|it| (it.physical, it.range) == (physical, range) && it.usage.is_attachment())
            {
                let needed = self.state(other, Shaders::empty(), PassKind::Graphics)?;
                require!(needed.layout == state.layout, Layout, "{name} has two layouts in one render pass");
                (state, is_written) = (state.with(needed), is_written || other.usage.writes());
            }
            if attachments.get(position + 1).is_some_and(|next| next.binding.usage.resolves()) {
                state = state.with(vulkan::RESOLVED);
            }
            // Every other load and store operation is a write.
            let read_only = load == Load::Load && store == Store::None;
            require!(is_written || read_only, Rendering, "read-only {name} has {load:?} and {store:?}");

            self.device.permit(physical, range, state)?;
            self.device.record(physical, range, state);
            let sliced = image.kind == ImageKind::D3 && u32::from(view.layers) < image.mip_size(range.mip)[2];
            match load {
                Load::Clear(value) if !sliced => {
                    self.device.fill(physical, range, Value::Cleared(value));
                    self.spoilt.fill(physical, range, area, whole);
                }
                Load::DontCare => self.device.fill(physical, range, Value::Undefined),
                Load::Clear(_) => {
                    require!(area == whole, Region, "only part of the slices of {name} is cleared");
                }
                Load::Load => {}
            }
            slots.push(Slot { attachment, is_written, fresh_write: false, fresh_read: false });
        }
        self.rendering = Some(Rendering { index, pass, slots, drawn: 0, resolved: false });
        Ok(())
    }

    pub(super) fn local_barrier(&mut self) -> Result<(), Violation> {
        let open = self.rendering.as_mut().ok_or_else(|| violation!(Rendering, "no render pass is open"))?;
        open.slots.iter_mut().for_each(|slot| (slot.fresh_write, slot.fresh_read) = (false, false));
        Ok(())
    }

    pub(super) fn end_rendering(&mut self) -> Result<(), Violation> {
        let open = self.rendering.take().ok_or_else(|| violation!(Rendering, "no render pass is open"))?;
        for Slot { attachment: Attachment { binding, store, .. }, is_written, .. } in open.slots {
            // A resolve takes the samples as the last pass left them, which is right only if that pass asked for it.
            if (*store != Store::Store && is_written) || (binding.usage.resolves() && !open.resolved) {
                self.device.fill(binding.physical, binding.range, Value::Undefined);
            }
        }
        Ok(())
    }

    /// That a pass is in a render pass that suits it, or in none if it does not draw.
    pub(super) fn draw(&mut self, node: &Node, id: PassId, bindings: &[Binding]) -> Result<(), Violation> {
        let (frame, camera) = (self.frame, usize::from(node.camera.unwrap_or(0)));
        let (pass, name) = (&frame.passes()[id.index()], frame.pass_name(id));
        let misplaced = || violation!(Rendering, "`{name}` is not in a render pass with just its own attachments");
        let Some(open) = self.rendering.as_mut() else {
            return if pass.kind == PassKind::Graphics || node.render_pass.is_some() {
                Err(misplaced())
            } else {
                Ok(())
            };
        };
        let wanted: Vec<_> =
            frame.uses(pass).iter().zip(bindings).filter(|(used, _)| used.usage.is_attachment()).collect();
        open.resolved = wanted.iter().any(|(used, _)| used.usage.resolves());
        let resolved = open.resolved;
        let mut slots: Vec<_> =
            open.slots.iter_mut().filter(|it| resolved || !it.attachment.binding.usage.resolves()).collect();
        if pass.kind != PassKind::Graphics || node.render_pass != Some(open.index) || slots.len() != wanted.len() {
            return Err(misplaced());
        }

        for (slot, (used, binding)) in slots.iter_mut().zip(wanted) {
            let (Attachment { binding: attached, view, load, .. }, covered) =
                (slot.attachment, Covered::new(frame, pass, used, camera));
            let shared = [attached.usage, used.usage].iter().all(|usage| usage.is_target())
                && [attached.usage, used.usage].contains(&Usage::Input);
            if (attached.physical, attached.range, *view) != (binding.physical, binding.range, covered.view)
                || !(attached.usage == used.usage || shared)
            {
                return Err(misplaced());
            }
            let resource = frame.resource_name(used.resource);
            let clears = matches!(load, Load::Clear(_)) && open.drawn == 0;
            let as_declared = !covered.sliced || clears == (used.contents == Contents::Clear);
            require!(as_declared, Contents, "the slices of `{resource}` do not start as `{name}` declared");
            let races =
                if used.usage == Usage::Input { slot.fresh_write } else { slot.fresh_read && used.usage.writes() };
            require!(!races, Hazard, "`{name}` uses `{resource}` with no barrier inside the render pass before it");
            slot.fresh_write |= used.usage.writes();
            slot.fresh_read |= used.usage == Usage::Input;
        }

        let area = open.pass.area.and_then(|area| frame.area(area.resource, area.camera.into(), area.mip));
        let size = area.map_or(open.pass.size, |[width, height, _]| [width, height]);
        let suits = size == drawn_size(frame, pass, camera) && open.pass.multiview == pass.multiview;
        require!(suits, Rendering, "`{name}` and its render pass disagree about their size or their views");
        // A render pass holds either draws of its own or secondary command buffers, never both.
        let suits = open.pass.secondary == pass.secondary && !(pass.secondary && open.drawn > 0);
        require!(suits, Rendering, "`{name}` and its render pass disagree about secondary command buffers");
        open.drawn += 1;
        Ok(())
    }
}
