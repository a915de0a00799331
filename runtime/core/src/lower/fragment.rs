//! Full-screen passes.
//!
//! Each is one triangle under a scissor. If it is sure to write every pixel of a target it says so, and the graph then
//! neither loads nor keeps what was there. One that reads its own target is made to write every pixel where it can be,
//! since it then needs no copy.

use framewright_compiler::{
    graph::{Contents, PassKind, Span, Usage, Use},
    shader::{Identity, Pins, Program, Rounding},
};
use framewright_schema::{Blend, Format};
use framewright_vulkan::Features;

use super::{
    commands::{Action, Effect, Slot},
    context::{Lowered, Lowering, Subject, Trouble},
    idle::{drops, own_binding},
    inputs::Inputs,
    reach::QUAD,
    scratch::Proof,
};
use crate::gpu::PipelineKey;

impl<'a> Lowering<'a> {
    /// With `must_drop`, a pass that replaces its target [drops](super::idle) what would not change it.
    pub(super) fn fragment(&mut self, subject: Subject<'a>, must_drop: bool) -> Result<Lowered, Trouble> {
        let Subject { list, form, plain, .. } = subject;
        let (asset, shader) = self.shader(form.shader)?;
        let (program, stencil, outputs) = (shader.program(), form.render.stencil, list.outputs(form));

        let mut key = PipelineKey::new(asset.id, asset.generation);
        self.color_outputs(subject, &mut key)?;
        let replaces = outputs.iter().any(|output| output.blend == Blend::Replace);
        let drops = drops(subject, asset, shader);
        let proof = Some(Proof { can_drop: replaces && drops.is_some(), ..self.prepare_proof(subject, &key) });
        key.drops = drops.filter(|_| must_drop || !replaces);
        if let (Some(depth), Some(stencil)) = (&form.depth, stencil) {
            let used = self.use_of(depth, if stencil.writes() { Usage::DepthWrite } else { Usage::DepthRead })?;
            key.depth = self.format(used.resource);
            self.state.scratch.uses.push(used);
        }

        let slots = self.slots(asset, program, &Inputs::of_form(subject))?;
        let canvas = self.state.scratch.uses.first().filter(|used| used.usage.is_target());
        let same_size = canvas.map_or(0, |canvas| self.sized_like(canvas, slots));
        key.fit.same_size = same_size & program.footprint.at_uv;
        key.fit.covering = self.covering(slots) & (program.footprint.at_pixel | key.fit.same_size);

        let own = outputs.first().and_then(|output| own_binding(asset, shader, list.textures(form), &output.view));
        let in_place = own.and_then(|own| self.in_place(subject, program, &key, slots, own));
        if let Some(target) = in_place {
            key.fit.blends = Some(target).filter(|target| target.blend != Blend::Replace);
            key.colors[0] = Some((target.format, Blend::Replace));
            key.fit.passes_through = own.filter(|_| !plain && (program.discards || key.drops.is_some()));
        }
        if (key.fit.passes_through.is_some() || !(program.discards || key.drops.is_some())) && stencil.is_none() {
            let colors = self.state.scratch.uses.iter_mut().zip(key.colors.iter().flatten());
            colors
                .filter(|(_, color)| color.1 == Blend::Replace)
                .for_each(|(used, _)| used.contents = Contents::Overwrite);
        }

        let effect = self.effect(subject, program, key, slots, same_size, in_place.is_some());
        let pipeline = self.pipeline(subject, &effect.key);
        self.out.commands.effects.push(effect);
        let action =
            Action::Fullscreen { pipeline, slots, stencil, effect: self.out.commands.effects.len() as u32 - 1 };
        let grain = match program.has_side_effects() || program.footprint.cooperates {
            true => 0,
            false if program.footprint.derives(same_size) => QUAD,
            false => 1,
        };
        Ok(Lowered { proof, grain, failed: self.mismatched(form), ..Lowered::new(PassKind::Graphics, action) })
    }

    /// The pass's one target, if its shader can finish every pixel of that from the old texel at the binding `own`.
    fn in_place(
        &self,
        subject: Subject<'_>,
        program: &Program,
        key: &PipelineKey,
        slots: Span,
        own: u8,
    ) -> Option<Identity> {
        let [Some((format, blend)), None, ..] = key.colors else { return None };
        let uses = &self.state.scratch.uses;
        let Slot::Image(read, _) = slots.of(&self.out.commands.slots)[usize::from(own)] else { return None };
        let can_demote =
            self.store.backend.as_ref().is_none_or(|backend| {
                backend.executor.device().features().contains(Features::DEMOTE_TO_HELPER_INVOCATION)
            });
        let can_go_on = program.can_outlive_discard && (can_demote || !program.footprint.derives(key.fit.same_size));
        // Not every driver stores an sRGB texel just as it loaded it, and blending into fixed point clamps first.
        let is_exact = match blend {
            Blend::Replace => !matches!(format, Format::Rgba8UnormSrgb | Format::Bgra8UnormSrgb),
            _ => {
                matches!(Rounding::of(format), Some(Rounding::Half | Rounding::Single))
                    && program.outputs[0].components == 4
            }
        };
        let suits = uses[read as usize].resource == uses[0].resource && self.is_one_part(&uses[0]);
        let is_simple = subject.pass.bounds.is_none() && key.depth.is_none() && !program.has_side_effects();
        (suits && is_simple && is_exact && (can_go_on || !program.discards)).then_some(Identity {
            blend,
            format,
            binding: own.into(),
        })
    }

    /// Whether a use is of an image with one mip, one layer and one sample.
    fn is_one_part(&self, used: &Use) -> bool {
        self.image(used.resource).is_some_and(|desc| (desc.mips, desc.layers, desc.samples) == (1, 1, 1))
    }

    /// Says how the pass could be fused, and pins its shader down if it could be at all. That follows from the pass
    /// alone, so its pixels do not depend on its neighbours or on the mode.
    fn effect(
        &self,
        subject: Subject<'_>,
        program: &Program,
        mut key: PipelineKey,
        slots: Span,
        same_size: u32,
        is_in_place: bool,
    ) -> Effect {
        let (footprint, uses) = (&program.footprint, &self.state.scratch.uses);
        let rounding =
            |used: &Use| self.format(used.resource).and_then(Rounding::of).filter(|_| self.is_one_part(used));
        let alone = match () {
            () if subject.pass.bounds.is_some() => Some("has bounds"),
            () if key.depth.is_some() => Some("uses the stencil"),
            () if program.has_side_effects() => Some("writes storage"),
            () if uses.first().is_none_or(|used| self.samples(used.resource) > 1) => Some("is multisampled"),
            () if subject.form.view.is_some() => Some("has a view of its own"),
            () if footprint.derives(same_size) || footprint.cooperates => Some(
                "looks at other pixels' invocations, as `textureSample` away from `in.uv` does; use `textureSampleLevel`",
            ),
            () if !footprint.is_light => Some("has a loop or much arithmetic, and would lose more than fusing saves"),
            () => None,
        };
        let output = uses.first().and_then(rounding);
        let last = match key.colors {
            [_, Some(_), ..] => Some("has several outputs"),
            [Some((_, blend)), ..] if blend != Blend::Replace => {
                Some("blends, which each device rounds in its own way; read the target and blend in the shader")
            }
            _ if program.discards && !is_in_place => Some("can discard, and does not read what it would leave"),
            _ if output.is_none() => {
                Some("writes a target that has mips or layers, or a format whose rounding a shader cannot repeat")
            }
            _ => None,
        };

        let (mut takes, mut bytes) = (0, 0);
        for (slot, bit) in slots.of(&self.out.commands.slots).iter().zip(0..u32::BITS) {
            let Slot::Image(used, _) = *slot else { continue };
            let rounding = rounding(&uses[used as usize]);
            takes |= u32::from(rounding.is_some()) << bit;
            bytes |= u32::from(rounding == Some(Rounding::Byte)) << bit;
        }
        takes &= if alone.is_none() { footprint.own_pixel_only() & same_size & !footprint.measured } else { 0 };
        if takes != 0 || alone.or(last).is_none() {
            key.fit.pins = Some(Pins { output: output.filter(|_| last.is_none()), bytes: bytes & takes });
        }
        let scaled =
            (!self.state.scratch.aim.extras.is_empty()).then_some("reads around its pixel under a render scale");
        Effect { key, takes, alone: alone.or(scaled).or(subject.plain.then_some("is run plainly")), last }
    }

    /// The bindings that are as large as the pass's target for any camera.
    fn covering(&self, slots: Span) -> u32 {
        let size = |used: &Use| self.image(used.resource).map(|desc| desc.size);
        let Some(target) = self.state.scratch.uses.first().filter(|used| used.usage == Usage::Color) else { return 0 };
        let covers = |slot: &Slot| {
            let Slot::Image(used, _) = *slot else { return false };
            let input = &self.state.scratch.uses[used as usize];
            size(input) == size(target) && input.range.mip <= target.range.mip
        };
        let bindings = slots.of(&self.out.commands.slots).iter().zip(0..u32::BITS);
        bindings.fold(0, |all, (slot, binding)| all | u32::from(covers(slot)) << binding)
    }
}
