//! Runs a shader's idle proof on this frame's uniforms.

use framewright_compiler::{
    graph::{CameraMask, Span},
    shader::{IdleInputs, IdleOutput, Shader},
};
use framewright_schema::{Blend, Format};

use super::{Lowering, Subject};
use crate::{
    assets::{ShaderAsset, ShaderId},
    pass::View,
    renderer::gpu::PipelineKey,
};

#[derive(Default)]
pub(super) struct Idleness {
    /// The cameras for which the pass changes nothing.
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
        let Subject { list, pass, plain } = subject;
        if plain {
            return Idleness::default();
        }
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
            writes_stencil: pass.render.stencil.is_some_and(|stencil| stencil.writes()),
        };

        let verdicts = &mut self.commands.verdicts;
        let first = verdicts.len();
        let mut mask = 0;
        if shader.idle.reads_camera() && !pass.once {
            for (camera, state) in self.cameras.states.iter().enumerate() {
                inputs.camera = state.uniform.as_bytes();
                mask |= CameraMask::from(verdicts.push_mut(shader.idle.evaluate(&inputs)).is_idle()) << camera;
            }
        } else if verdicts.push_mut(shader.idle.evaluate(&inputs)).is_idle() {
            mask = CameraMask::MAX;
        }
        Idleness { mask, proof: Some((asset.id, asset.generation, Span::between(first, verdicts.len()))) }
    }
}

/// Whether level 0 of `input` is the very subresource that `output` replaces.
fn starts_at(input: &View, output: &View) -> bool {
    let place = |view: &View| (view.source, view.previous, view.mip.unwrap_or(0), view.layer);
    place(input) == place(output)
}
