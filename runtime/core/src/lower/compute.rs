//! Compute passes.

use framewright_compiler::{
    graph::{CameraMask, PassKind, Usage},
    shader::Programs,
};

use super::{
    commands::{Action, Groups},
    context::{Lowered, Lowering, Subject, Trouble},
    inputs::Inputs,
};
use crate::{gpu::PipelineKey, pass::Dispatch};

impl<'a> Lowering<'a> {
    pub(super) fn compute(&mut self, subject: Subject<'a>, dispatch: &Dispatch) -> Result<Lowered, Trouble> {
        let (asset, shader) = self.shader(subject.form.shader)?;
        let Programs::Compute { program, workgroup_size, .. } = &shader.programs else {
            return Err(Trouble::Pass("its shader is not a compute shader".into()));
        };
        let (mut tag, mut empty) = (0, 0);
        let first = self.out.commands.groups.len();
        let groups = match dispatch {
            Dispatch::Indirect(arguments) => {
                tag = self.tag(subject);
                Groups::Indirect(self.check_arguments(subject, arguments, 0, tag)?)
            }
            Dispatch::Groups(counts) => {
                self.out.commands.groups.extend(self.columns(subject.form).map(|_| *counts));
                Groups::PerCamera(first as u32)
            }
            Dispatch::Over(target) => {
                let target = self.use_of(target, Usage::StorageWrite)?;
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
        let invocations = workgroup_size.iter().map(|&side| u64::from(side)).product();
        let action = Action::Dispatch { pipeline: self.pipeline(subject, &key), slots, groups, invocations };
        // Each indirect pass has a tag, and a pass that checks its arguments, to itself.
        let is_shared = matches!(groups, Groups::PerCamera(_));
        Ok(Lowered { proof, empty, tag, is_shared, ..Lowered::new(PassKind::Compute, action) })
    }
}
