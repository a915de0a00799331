//! What a checked pass does to private and shared resources, whether or not it can run.

use framewright_compiler::shader::Resource as Bound;
use framewright_schema::{Blend, PassKind, SlotAccess};

use super::{Form, PassList, ResourceId, Source, View};
use crate::assets::Assets;

/// How a pass treats what a resource held before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Reads,
    /// It reads and writes, as a blend does.
    Changes,
    /// It reads nothing, and may leave some of it as it was.
    Writes,
    /// It writes every texel of the part that it names.
    Replaces,
}

impl Effect {
    pub fn reads(self) -> bool {
        matches!(self, Self::Reads | Self::Changes)
    }

    pub fn writes(self) -> bool {
        self != Self::Reads
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub resource: ResourceId,
    pub view: View,
    pub effect: Effect,
}

impl PassList {
    /// Each use that a pass makes of a resource. If its shader does not compile, every slot that is bound counts.
    pub(crate) fn accesses<'a>(
        &'a self,
        form: &'a Form,
        assets: &'a Assets,
    ) -> impl Iterator<Item = Access> + Clone + 'a {
        let shader = form.shader.map(|id| assets.shader(id));
        let program = shader.and_then(|shader| shader.compiled.as_ref()).map(|compiled| compiled.program());
        let slots = shader.and_then(|shader| shader.schema.as_deref()).into_iter().flat_map(move |schema| {
            let textures = (0..).map(Bound::Texture).zip(schema.textures.iter().map(|slot| slot.access));
            let buffers = (0..).map(Bound::Buffer).zip(schema.buffers.iter().map(|slot| slot.access));
            textures.zip(self.textures(form)).chain(buffers.zip(self.buffers(form)))
        });
        let slots = slots.filter_map(move |((bound, access), &view)| {
            let binding = program.map(|program| program.bindings.iter().find(|binding| binding.resource == bound));
            let effect = match (access, binding) {
                (_, Some(None)) => return None,
                (SlotAccess::Read, _) => Effect::Reads,
                (_, Some(Some(binding))) if !binding.writes => Effect::Reads,
                (SlotAccess::Write, _) => Effect::Writes,
                (SlotAccess::ReadWrite, _) => Effect::Changes,
            };
            Some((view, effect))
        });

        let stencil = form.render.stencil;
        let covers = form.kind() == PassKind::Fragment && stencil.is_none() && program.is_some_and(|it| !it.discards);
        let outputs = self.outputs(form).iter().map(move |output| match output.blend {
            Blend::Replace => (output.view, if covers { Effect::Replaces } else { Effect::Writes }),
            _ => (output.view, Effect::Changes),
        });
        let writes_depth = form.writes_stencil() || (form.kind() == PassKind::Geometry && form.render.depth_write);
        let depth = form.depth.map(|view| (view, if writes_depth { Effect::Changes } else { Effect::Reads }));
        let arguments = form.work.indirect().map(|indirect| (indirect.buffer, Effect::Reads));

        slots.chain(arguments).chain(depth).chain(outputs).filter_map(|(view, effect)| match view.source {
            Source::Resource(resource) => Some(Access { resource, view, effect }),
            _ => None,
        })
    }
}
