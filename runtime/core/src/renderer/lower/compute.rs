//! Compute passes.

use framewright_compiler::{
    graph::{CameraMask, PassKind, Usage},
    shader::Programs,
};

use super::{Lowered, Lowering, Subject, Trouble, inputs::Inputs};
use crate::{
    pass::Dispatch,
    renderer::{
        commands::{Action, Groups},
        gpu::PipelineKey,
    },
};

impl<'a> Lowering<'a> {
    pub(super) fn compute(&mut self, subject: Subject<'a>, dispatch: &Dispatch) -> Result<Lowered, Trouble> {
        let (asset, shader) = self.shader(subject.pass.shader)?;
        let Programs::Compute { program, workgroup_size, .. } = &shader.programs else {
            return Err(Trouble::Pass("its shader is not a compute shader".into()));
        };
        let (mut tag, mut empty) = (0, 0);
        let first = self.commands.groups.len();
        let groups = match dispatch {
            Dispatch::Indirect(arguments) => {
                tag = self.tag(subject);
                Groups::Indirect(self.check_arguments(subject, arguments, 0, tag)?)
            }
            Dispatch::Groups(counts) => {
                self.commands.groups.extend(self.columns(subject.pass).map(|_| *counts));
                Groups::PerCamera(first as u32)
            }
            Dispatch::Over(target) => {
                let target = self.use_of(target, Usage::StorageWrite)?;
                for (_, camera) in self.columns(subject.pass) {
                    let size = self.size(&target, camera);
                    self.commands.groups.push([0, 1, 2].map(|axis| size[axis].div_ceil(workgroup_size[axis].max(1))));
                }
                Groups::PerCamera(first as u32)
            }
        };
        for (camera, counts) in self.commands.groups[first..].iter().enumerate() {
            if counts.iter().zip(self.device.groups).any(|(&count, most)| count > most) {
                let most = self.device.groups;
                return Err(Trouble::Pass(format!(
                    "it needs {counts:?} workgroups, and the device's most is {most:?}"
                )));
            }
            empty |= CameraMask::from(counts.contains(&0)) << camera;
        }

        let key = PipelineKey::new(asset.id, asset.generation);
        let idle = self.prove_idle(subject, asset, shader, &key);
        let slots = self.inputs(asset, program, &Inputs::of_pass(subject))?;
        let invocations = workgroup_size.iter().map(|&side| u64::from(side)).product();
        let action = Action::Dispatch { pipeline: self.pipeline(&key), slots, groups, invocations };
        Ok(Lowered { idle, empty, tag, ..Lowered::new(PassKind::Compute, action) })
    }

    pub(super) fn tag(&mut self, subject: Subject<'_>) -> u64 {
        self.counts.tag(subject.list.feature().map(AsRef::as_ref), subject.list.name(subject.pass))
    }
}
