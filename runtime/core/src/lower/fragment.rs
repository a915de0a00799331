//! Full-screen passes.
//!
//! Each is one triangle under a scissor. If it is sure to write every pixel of a target it says so, and the graph then
//! neither loads nor keeps what was there.

use framewright_compiler::{
    graph::{PassKind, Shape, Span, Usage, Use},
    shader::Program,
};
use framewright_schema::Blend;

use super::{
    commands::{Action, Slot},
    context::{Lowered, Lowering, Subject, Trouble},
    idle::drops,
    inputs::Inputs,
    scratch::Proof,
};
use crate::gpu::PipelineKey;

impl<'a> Lowering<'a> {
    /// With `must_drop`, a pass that replaces its target [drops](super::idle) what would not change it.
    pub(super) fn fragment(&mut self, subject: Subject<'a>, must_drop: bool) -> Result<Lowered, Trouble> {
        let Subject { list, form, .. } = subject;
        let (asset, shader) = self.shader(form.shader)?;
        let (program, stencil) = (shader.program(), form.render.stencil);

        let mut key = PipelineKey::new(asset.id, asset.generation);
        self.color_outputs(subject, &mut key)?;
        let replaces = list.outputs(form).iter().any(|output| output.blend == Blend::Replace);
        let drops = drops(subject, asset, shader);
        let proof = Some(Proof { can_drop: replaces && drops.is_some(), ..self.prepare_proof(subject, &key) });
        key.drops = drops.filter(|_| must_drop || !replaces);
        if !program.discards && key.drops.is_none() && stencil.is_none() {
            let outputs = self.state.scratch.uses.iter_mut().zip(list.outputs(form));
            outputs.filter(|(_, output)| output.blend == Blend::Replace).for_each(|(used, _)| *used = used.overwrite());
        }
        if let (Some(depth), Some(stencil)) = (&form.depth, stencil) {
            let used = self.use_of(depth, if stencil.writes() { Usage::DepthWrite } else { Usage::DepthRead })?;
            key.depth = self.format(used.resource);
            self.state.scratch.uses.push(used);
        }

        let slots = self.slots(asset, program, &Inputs::of_form(subject))?;
        key.covering = self.covering(program, slots);
        let action = Action::Fullscreen { pipeline: self.pipeline(subject, &key), slots, stencil };
        Ok(Lowered { proof, failed: self.mismatched(form), ..Lowered::new(PassKind::Graphics, action) })
    }

    /// The bindings that `program` loads at its own pixel, and that are as large as the pass's target for any camera.
    fn covering(&self, program: &Program, slots: Span) -> u32 {
        let size = |used: &Use| match self.out.graph.resources()[used.resource.index()].shape {
            Shape::Image(desc) => Some(desc.size),
            Shape::Buffer(_) | Shape::Structure(..) => None,
        };
        let target =
            self.state.scratch.uses.first().filter(|used| program.own_pixel_loads != 0 && used.usage == Usage::Color);
        let Some(target) = target else { return 0 };
        let covers = |slot: &Slot| {
            let Slot::Image(used, _) = *slot else { return false };
            let input = &self.state.scratch.uses[used as usize];
            size(input) == size(target) && input.range.mip <= target.range.mip
        };
        let bindings = slots.of(&self.out.commands.slots).iter().zip(0..);
        program.own_pixel_loads & bindings.fold(0, |all, (slot, binding)| all | u32::from(covers(slot)) << binding)
    }
}
