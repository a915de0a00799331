//! Runs a shader's idle proof on a pass's uniforms. A kept pass remembers the verdict until its values change, and a
//! pass shares that of the one before it if they differ only in values that the proof did not read.
//!
//! An idle pass must leave the same bits whether it is skipped or drawn, so a drawn one *drops* each fragment that
//! would change nothing. A pass that blends always does. To drop under `replace`, a pass must load its target and
//! compare the texel. So it does that only while it is drawn and would be idle.

use framewright_compiler::{
    graph::{CameraMask, Span},
    shader::{IdleInputs, IdleOutput, Resource, Shader, Verdict},
};
use framewright_schema::{Blend, Dimension, SlotAccess};
use rustc_hash::FxHashMap;

use super::{
    context::{Lowering, Subject},
    scratch::{Precedent, Proof, ProofNumbers, Scratch},
};
use crate::{
    assets::ShaderAsset,
    gpu::{MOST_COLORS, PipelineKey},
    pass::{Memo, View},
};

impl Lowering<'_> {
    /// Notes what the proof needs to know of a form, whose targets are in `key`.
    pub(super) fn prepare_proof(&mut self, Subject { list, form, .. }: Subject<'_>, key: &PipelineKey) -> Proof {
        let Scratch { idle_outputs: outputs, proof_numbers, precedents, .. } = &mut self.state.scratch;
        let first = outputs.len();
        for (&(format, blend), declared) in key.colors.iter().flatten().zip(list.outputs(form)) {
            let slots = (0..u64::BITS).zip(list.textures(form));
            let same_slots =
                slots.fold(0, |all, (slot, input)| all | u64::from(starts_at(input, &declared.view)) << slot);
            outputs.push(IdleOutput { blend, format, same_slots });
        }
        let slots = (0..u64::BITS).zip(list.textures(form));
        let unit_slots = slots.fold(0, |all, (slot, input)| all | u64::from(is_unorm(input)) << slot);
        let rest = (unit_slots, form.writes_stencil());
        let number = if list.has_kept() { number(proof_numbers, &outputs[first..], rest) } else { 0 };
        precedents.push(None);
        let precedent = precedents.len() as u32 - 1;
        Proof { outputs: Span::between(first, outputs.len()), can_drop: false, unit_slots, number, precedent }
    }

    /// The cameras for which a pass changes nothing, with every bit set if that is all of them, and the verdicts.
    #[inline(always)]
    pub(super) fn prove_idle(&mut self, subject: Subject<'_>, proof: &Proof) -> (CameraMask, Span) {
        let Subject { list, pass, .. } = subject;
        if let Some((number, verdict)) = list.memo(pass).and_then(Memo::get)
            && number == proof.number
        {
            return self.judge_all(verdict);
        }
        if let Some(Precedent { pass: like, read, verdict }) = &self.state.scratch.precedents[proof.precedent as usize]
            && (read.is_empty() || list.uniform(like).get(read.clone()) == list.uniform(pass).get(read.clone()))
        {
            remember(subject, proof, *verdict);
            return self.judge_all(*verdict);
        }
        self.follow_shader(subject, proof).unwrap_or_default()
    }

    /// Notes a verdict that holds for every camera.
    #[inline(always)]
    fn judge_all(&mut self, verdict: Verdict) -> (CameraMask, Span) {
        let verdicts = &mut self.out.commands.verdicts;
        verdicts.push(verdict);
        (if verdict.is_idle() { CameraMask::MAX } else { 0 }, Span::between(verdicts.len() - 1, verdicts.len()))
    }

    #[inline(never)]
    fn follow_shader(&mut self, subject: Subject<'_>, proof: &Proof) -> Option<(CameraMask, Span)> {
        let Subject { list, pass, form, .. } = subject;
        let (idle, cameras) = (&self.input.assets.shader(form.shader?).compiled.as_ref()?.idle, self.input.cameras);
        let states = if form.once { &[][..] } else { &cameras.states };
        let inputs = IdleInputs {
            material: list.uniform(pass),
            camera: states.first().map_or(&[], |state| state.uniform_in(form.phase).as_bytes()),
            frame: cameras.frame.as_bytes(),
            outputs: proof.outputs.of(&self.state.scratch.idle_outputs),
            unit_slots: proof.unit_slots,
            writes_stencil: form.writes_stencil(),
        };
        let (verdict, read) = idle.trace(&inputs);
        if verdict.holds_for_any_camera() || states.len() < 2 {
            self.state.scratch.precedents[proof.precedent as usize] = Some(Precedent { pass: *pass, read, verdict });
            remember(subject, proof, verdict);
            return Some(self.judge_all(verdict));
        }
        let others = states[1..]
            .iter()
            .map(|state| idle.evaluate(&IdleInputs { camera: state.uniform_in(form.phase).as_bytes(), ..inputs }));
        let verdicts = &mut self.out.commands.verdicts;
        let first = verdicts.len();
        verdicts.extend([verdict].into_iter().chain(others));
        let mask =
            (0..).zip(&verdicts[first..]).map(|(camera, verdict)| CameraMask::from(verdict.is_idle()) << camera).sum();
        Some((if mask == cameras.all() { CameraMask::MAX } else { mask }, Span::between(first, verdicts.len())))
    }
}

/// Has a kept pass remember a verdict that holds for every camera, if it will hold in later frames too.
#[inline(always)]
fn remember(Subject { list, pass, .. }: Subject<'_>, proof: &Proof, verdict: Verdict) {
    list.memo(pass).inspect(|memo| memo.set(verdict.is_lasting().then_some((proof.number, verdict))));
}

/// A number that stands for all that a proof is told besides the uniforms, and is the same in every frame.
fn number(known: &mut ProofNumbers, outputs: &[IdleOutput], rest: (u64, bool)) -> u32 {
    let next = known.values().map(FxHashMap::len).sum::<usize>() as u32;
    let known = known.entry(rest).or_default();
    known.get(outputs).copied().unwrap_or_else(|| *known.entry(outputs.into()).or_insert(next))
}

/// The [`PipelineKey::drops`] of a fragment pass that drops, or `None` if this one cannot.
pub(super) fn drops(
    Subject { list, form, .. }: Subject<'_>,
    asset: &ShaderAsset,
    shader: &Shader,
) -> Option<[u8; MOST_COLORS]> {
    let mut bindings = [0; MOST_COLORS];
    for (output, binding) in list.outputs(form).iter().zip(&mut bindings) {
        if output.blend == Blend::Replace {
            *binding = own_binding(asset, shader, list.textures(form), &output.view)?;
        }
    }
    (!form.writes_stencil()).then_some(bindings)
}

/// The binding through which `shader` can load the texel that `output` replaces.
pub(super) fn own_binding(asset: &ShaderAsset, shader: &Shader, inputs: &[View], output: &View) -> Option<u8> {
    let slots = &asset.schema.as_ref()?.textures;
    let found = shader.program().bindings.iter().find(|binding| {
        let Resource::Texture(index) = binding.resource else { return false };
        let slot = &slots[index as usize];
        (slot.access, slot.dimension, slot.array) == (SlotAccess::Read, Dimension::D2, false)
            && inputs.get(index as usize).is_some_and(|input| starts_at(input, output))
    });
    Some(found?.binding as u8)
}

fn is_unorm(input: &View) -> bool {
    input.image().is_some_and(|image| image.desc.format.is_unorm())
}

/// Whether level 0 of `input` is the very subresource that `output` replaces.
fn starts_at(input: &View, output: &View) -> bool {
    let place = |view: &View| (view.source, view.previous, view.mip.unwrap_or(0), view.layer);
    place(input) == place(output)
}
