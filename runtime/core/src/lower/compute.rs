//! Compute passes.
//!
//! One that is dispatched over an image, and stores only at its own id, is much like a full-screen pass. It needs no
//! clear if it stores every texel, and runs only the workgroups whose texels are read.

use framewright_compiler::{
    graph::{CameraMask, Contents, PassKind, Shaders, Span, Usage, Use},
    shader::{Program, Programs, Resource},
};
use framewright_schema::SlotAccess;

use super::{
    commands::{Action, Groups, Slot},
    context::{Lowered, Lowering, Subject, Trouble},
    inputs::Inputs,
};
use crate::{
    assets::ShaderAsset,
    gpu::PipelineKey,
    pass::{Dispatch, View},
};

impl<'a> Lowering<'a> {
    pub(super) fn compute(&mut self, subject: Subject<'a>, dispatch: &Dispatch) -> Result<Lowered, Trouble> {
        let (asset, shader) = self.shader(subject.form.shader)?;
        let Programs::Compute { program, workgroup_size, .. } = &shader.programs else {
            return Err(Trouble::Pass("its shader is not a compute shader".into()));
        };
        let (mut tag, mut empty, mut canvas) = (0, 0, None);
        let first = self.out.commands.groups.len();
        let mut groups = match dispatch {
            Dispatch::Indirect(arguments) => {
                tag = self.tag(subject);
                Groups::Indirect(self.check_arguments(subject, arguments, 0, tag)?)
            }
            Dispatch::Groups(counts) => {
                self.out.commands.groups.extend(self.columns(subject.form).map(|_| *counts));
                Groups::PerCamera(first as u32)
            }
            Dispatch::Over(target) => {
                let writes_it = self.only_writes_own_texel(subject, program, target);
                let target = self.use_of(target, Usage::StorageWrite)?;
                if writes_it {
                    self.add_use(target.by(Shaders::COMPUTE).within(0));
                }
                canvas = Some(target);
                for camera in self.columns(subject.form) {
                    let size = self.area(&target, camera);
                    self.out
                        .commands
                        .groups
                        .push([0, 1, 2].map(|axis| size[axis].div_ceil(workgroup_size[axis].max(1))));
                }
                Groups::PerCamera(first as u32)
            }
        };
        for (camera, counts) in self.out.commands.groups[first..].iter().enumerate() {
            if counts.iter().zip(self.input.device.groups).any(|(&count, most)| count > most) {
                let most = self.input.device.groups;
                return Err(Trouble::Pass(format!(
                    "it needs {counts:?} workgroups, and the device's most is {most:?}"
                )));
            }
            empty |= CameraMask::from(counts.contains(&0)) << camera;
        }

        let key = PipelineKey::new(asset.id, asset.generation);
        let proof = Some(self.prepare_proof(subject, &key));
        let slots = self.slots(asset, program, &Inputs::of_form(subject))?;
        let mut grain = 0;
        if let Some(canvas) = canvas {
            self.note_filled(asset, program, &canvas, slots);
            if self.is_pixelwise(subject, program, &canvas) {
                let [width, height, _] = workgroup_size.map(|side| side.max(1));
                groups = Groups::OverScissor([width, height]);
                grain = (1..=height).map(|times| times * width).find(|side| side % height == 0).unwrap_or(0) as u16;
            }
        }
        let invocations = workgroup_size.iter().map(|&side| u64::from(side)).product();
        let action = Action::Dispatch { pipeline: self.pipeline(subject, &key), slots, groups, invocations };
        // Each indirect pass has a tag, and a pass that checks its arguments, to itself.
        let is_shared = !matches!(groups, Groups::Indirect(_));
        Ok(Lowered { proof, empty, tag, is_shared, grain, ..Lowered::new(PassKind::Compute, action) })
    }

    /// Whether a slot that `program` writes holds `target`, and is touched only at the invocation's own id.
    fn only_writes_own_texel(&self, Subject { list, form, .. }: Subject<'_>, program: &Program, target: &View) -> bool {
        let place = |view: &View| (view.source, view.previous, view.mip, view.layer);
        program.bindings.iter().any(|binding| {
            let Resource::Texture(slot) = binding.resource else { return false };
            let holds_it = list.textures(form).get(slot as usize).is_some_and(|view| place(view) == place(target));
            holds_it && binding.writes && program.footprint.own_pixel_only() >> binding.binding & 1 != 0
        })
    }

    /// Marks the images of which a dispatch over `canvas` stores every texel.
    fn note_filled(&mut self, asset: &ShaderAsset, program: &Program, canvas: &Use, slots: Span) {
        let (same_size, footprint) = (self.sized_like(canvas, slots), &program.footprint);
        let filled = if footprint.guards & !same_size == 0 { footprint.filled & same_size } else { 0 };
        let textures = asset.schema.as_ref().map_or(&[][..], |schema| &schema.textures);
        let slots = slots.of(&self.out.commands.slots);
        for binding in program.bindings.iter().filter(|binding| filled >> binding.binding & 1 != 0) {
            let (Resource::Texture(slot), Slot::Image(used, _)) = (binding.resource, slots[binding.binding as usize])
            else {
                continue;
            };
            let uses = &mut self.state.scratch.uses;
            let same = |slot: &&Slot| matches!(**slot, Slot::Image(other, _) if other == used);
            let writers = uses.iter().filter(|it| it.usage.writes() && it.resource == uses[used as usize].resource);
            let is_only_writer = slots.iter().filter(same).count() == 1
                && writers.filter(|it| it.range.mip == uses[used as usize].range.mip).count() == 1;
            if textures[slot as usize].access == SlotAccess::Write && is_only_writer {
                uses[used as usize].contents = Contents::Overwrite;
            }
        }
    }

    fn is_pixelwise(&self, subject: Subject<'_>, program: &Program, canvas: &Use) -> bool {
        let uses = &self.state.scratch.uses;
        let is_flat = self.columns(subject.form).all(|(_, camera)| self.size(canvas, camera)[2] == 1);
        let keeps_to_its_texel = uses.iter().filter(|used| used.usage.writes()).all(|used| used.reach == 0);
        is_flat && keeps_to_its_texel && program.has_side_effects() && !program.footprint.cooperates
    }
}
