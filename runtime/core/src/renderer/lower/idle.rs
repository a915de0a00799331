//! Runs a shader's idle proof on this frame's uniforms.

use framewright_compiler::{
    graph::{CameraMask, Span},
    shader::{IdleInputs, IdleOutput, Resource, Shader},
};
use framewright_schema::{Blend, Dimension, Format, SlotAccess};

use super::{Lowering, Subject};
use crate::{
    assets::{ShaderAsset, ShaderId},
    pass::View,
    renderer::gpu::{MOST_COLORS, PipelineKey},
};

#[derive(Default)]
pub(super) struct Idleness {
    /// The cameras for which the pass changes nothing. Every bit is set if that is all of them.
    pub mask: CameraMask,
    /// See [`Author::proof`](crate::renderer::commands::Author::proof).
    pub proof: Option<(ShaderId, u32, Span)>,
}

impl Lowering<'_> {
    pub(super) fn prove_idle(
        &mut self,
        subject: Subject<'_>,
        asset: &ShaderAsset,
        shader: &Shader,
        key: &PipelineKey,
    ) -> Idleness {
        if subject.plain { Idleness::default() } else { self.follow_shader(subject, asset, shader, key) }
    }

    /// The [`PipelineKey::drops`] of a fragment pass, which are what make an idle pass and a drawn one equal.
    ///
    /// A pass that blends always drops. To drop under `replace`, a pass must load its target and the texel, which costs
    /// a copy. So it does that only while it is drawn and would be idle, in a reference frame or for another camera.
    pub(super) fn drops(
        &mut self,
        subject: Subject<'_>,
        asset: &ShaderAsset,
        shader: &Shader,
        key: &PipelineKey,
        idle: &Idleness,
    ) -> Option<[u8; MOST_COLORS]> {
        let Subject { list, pass, plain } = subject;
        let (mut bindings, mut replaces) = ([0; MOST_COLORS], false);
        for (output, binding) in list.outputs(pass).iter().zip(&mut bindings) {
            if output.blend == Blend::Replace {
                (plain || (idle.mask != 0 && idle.mask != CameraMask::MAX)).then_some(())?;
                *binding = own_binding(asset, shader, list.textures(pass), &output.view)?;
                replaces = true;
            }
        }
        let is_awake = replaces && plain && self.follow_shader(subject, asset, shader, key).mask == 0;
        (!is_awake && !writes_stencil(subject)).then_some(bindings)
    }

    fn follow_shader(
        &mut self,
        subject: Subject<'_>,
        asset: &ShaderAsset,
        shader: &Shader,
        key: &PipelineKey,
    ) -> Idleness {
        let Subject { list, pass, .. } = subject;
        let mut outputs = key.colors.map(|color| {
            let (format, blend) = color.unwrap_or((Format::Rgba16Float, Blend::Replace));
            IdleOutput { blend, format, same_slots: 0 }
        });
        let declared = list.outputs(pass);
        for (output, declared) in outputs.iter_mut().zip(declared) {
            for (slot, input) in (0..u64::BITS).zip(list.textures(pass)) {
                output.same_slots |= u64::from(starts_at(input, &declared.view)) << slot;
            }
        }
        let mut inputs = IdleInputs {
            material: list.uniform(pass),
            camera: &[],
            frame: self.cameras.frame.as_bytes(),
            outputs: &outputs[..declared.len().min(outputs.len())],
            writes_stencil: writes_stencil(subject),
        };

        let verdicts = &mut self.commands.verdicts;
        let first = verdicts.len();
        let mut mask = 0;
        if shader.idle.reads_camera() && !pass.once {
            for (camera, state) in self.cameras.states.iter().enumerate() {
                inputs.camera = state.uniform.as_bytes();
                mask |= CameraMask::from(verdicts.push_mut(shader.idle.evaluate(&inputs)).is_idle()) << camera;
            }
            if mask != 0 && mask.count_ones() as usize == self.cameras.states.len() {
                mask = CameraMask::MAX;
            }
        } else if verdicts.push_mut(shader.idle.evaluate(&inputs)).is_idle() {
            mask = CameraMask::MAX;
        }
        Idleness { mask, proof: Some((asset.id, asset.generation, Span::between(first, verdicts.len()))) }
    }
}

fn writes_stencil(subject: Subject<'_>) -> bool {
    subject.pass.render.stencil.is_some_and(|stencil| stencil.writes())
}

/// The binding through which `shader` can load the texel that `output` replaces.
fn own_binding(asset: &ShaderAsset, shader: &Shader, inputs: &[View], output: &View) -> Option<u8> {
    let slots = &asset.schema.as_ref()?.textures;
    let found = shader.program().bindings.iter().find(|binding| {
        let Resource::Texture(index) = binding.resource else { return false };
        let slot = &slots[index as usize];
        (slot.access, slot.dimension, slot.array) == (SlotAccess::Read, Dimension::D2, false)
            && inputs.get(index as usize).is_some_and(|input| starts_at(input, output))
    });
    Some(found?.binding as u8)
}

/// Whether level 0 of `input` is the very subresource that `output` replaces.
fn starts_at(input: &View, output: &View) -> bool {
    let place = |view: &View| (view.source, view.previous, view.mip.unwrap_or(0), view.layer);
    place(input) == place(output)
}
