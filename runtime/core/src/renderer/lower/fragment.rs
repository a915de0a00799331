//! Full-screen passes.

use framewright_compiler::{
    graph::{Aabb, PassKind, Shape, Span, Usage, Use},
    shader::Program,
};
use framewright_schema::Blend;

use super::{Lowered, Lowering, Subject, Trouble, inputs::Inputs};
use crate::{
    pass::Bounds,
    renderer::{
        commands::{Action, Slot},
        gpu::PipelineKey,
    },
};

impl<'a> Lowering<'a> {
    pub(super) fn fragment(&mut self, subject: Subject<'a>, bounds: Option<&Bounds>) -> Result<Lowered, Trouble> {
        let Subject { list, pass, plain } = subject;
        let (asset, shader) = self.shader(pass.shader)?;
        let program = shader.program();
        let stencil = pass.render.stencil;

        let mut key = PipelineKey::new(asset.id, asset.generation);
        self.color_outputs(subject, &mut key)?;
        let idle = self.prove_idle(subject, asset, shader, &key);
        key.drops = self.drops(subject, asset, shader, &key, &idle);
        if !program.discards && key.drops.is_none() && stencil.is_none() {
            let outputs = self.scratch.uses.iter_mut().zip(list.outputs(pass));
            outputs.filter(|(_, output)| output.blend == Blend::Replace).for_each(|(used, _)| *used = used.overwrite());
        }
        if let (Some(depth), Some(stencil)) = (&pass.depth, stencil) {
            let used = self.use_of(depth, if stencil.writes() { Usage::DepthWrite } else { Usage::DepthRead })?;
            key.depth = self.format(used.resource);
            self.scratch.uses.push(used);
        }

        let slots = self.inputs(asset, program, &Inputs::of_pass(subject))?;
        key.covering = self.covering(program, slots);
        let action = Action::Fullscreen { pipeline: self.pipeline(&key), slots, stencil };
        let bounds = bounds.filter(|_| !plain).map(|bounds| Aabb { min: bounds.min.into(), max: bounds.max.into() });
        Ok(Lowered { bounds, idle, failed: self.mismatched(pass), ..Lowered::new(PassKind::Graphics, action) })
    }

    /// The bindings that `program` loads at its own pixel, and that are as large as the pass's target for any camera.
    fn covering(&self, program: &Program, slots: Span) -> u32 {
        let size = |used: &Use| match self.graph.resources()[used.resource.index()].shape {
            Shape::Image(desc) => Some(desc.size),
            Shape::Buffer(_) => None,
        };
        let target =
            self.scratch.uses.first().filter(|used| program.own_pixel_loads != 0 && used.usage == Usage::Color);
        let Some(target) = target else { return 0 };
        let covers = |slot: &Slot| {
            let Slot::Image(used, _) = *slot else { return false };
            let input = &self.scratch.uses[used as usize];
            size(input) == size(target) && input.range.mip <= target.range.mip
        };
        let bindings = slots.of(&self.commands.slots).iter().zip(0..);
        program.own_pixel_loads & bindings.fold(0, |all, (slot, binding)| all | u32::from(covers(slot)) << binding)
    }
}
