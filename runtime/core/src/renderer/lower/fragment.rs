//! Full-screen passes.

use framewright_compiler::graph::{Aabb, PassKind, Usage};
use framewright_schema::Blend;

use super::{Lowered, Lowering, Subject, Trouble, inputs::Inputs};
use crate::{
    pass::Bounds,
    renderer::{commands::Action, gpu::PipelineKey},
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
        let action = Action::Fullscreen { pipeline: self.pipeline(&key), slots, stencil };
        let bounds = bounds.filter(|_| !plain).map(|bounds| Aabb { min: bounds.min.into(), max: bounds.max.into() });
        Ok(Lowered { bounds, idle, failed: self.mismatched(pass), ..Lowered::new(PassKind::Graphics, action) })
    }
}
