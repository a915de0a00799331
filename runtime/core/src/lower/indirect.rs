//! Arguments that a shader wrote reach the device only through a small pass that makes them safe.
//!
//! A count beyond the device's limit is undefined behaviour, and the CPU never sees it. The small pass copies the
//! counts to a buffer of ours, within the limits, and notes them for reports.

use framewright_compiler::{
    graph::{self, Span, Usage, Use},
    shader::{Resource, Shader},
};
use framewright_vulkan::Descriptor;

use super::{
    commands::{Action, Groups, Slot},
    context::{Lowering, Subject, Trouble},
};
use crate::{assets::Assets, gpu::PipelineKey, pass::Indirect};

pub(super) const SHADER: &str = "@builtin/indirect";
/// The size of a `VkDrawIndexedIndirectCommand`, which is the larger kind.
const ARGUMENT_BYTES: u64 = 20;

pub(crate) fn install_assets(assets: &mut Assets) {
    let files = [
        ("shader.wgsl", include_str!("../../assets/indirect.computeShader/shader.wgsl")),
        ("properties.yaml", include_str!("../../assets/indirect.computeShader/properties.yaml")),
    ];
    for (name, text) in files {
        assets.project.insert_builtin(&format!("{SHADER}.computeShader/{name}"), text);
    }
}

impl<'a> Lowering<'a> {
    /// Declares the pass that checks `asked`, for a draw of this many indices or else a dispatch. Gives the position
    /// of the subject's use of the result.
    pub(super) fn check_arguments(
        &mut self,
        subject: Subject<'a>,
        asked: &Indirect,
        indices: u32,
        tag: u64,
    ) -> Result<u32, Trouble> {
        let form = subject.form;
        let (asset, shader) = self.shader(self.state.indirect_shader)?;
        let source = self.use_of(&asked.buffer, Usage::StorageRead)?;
        let buffer = graph::Resource { per_camera: !form.once, ..graph::Resource::buffer(ARGUMENT_BYTES) };
        let checked = self.out.graph.resource("indirect arguments", buffer);

        let first = self.out.commands.slots.len();
        let bindings = if self.store.backend.is_some() { &shader.program().bindings[..] } else { &[] };
        for binding in bindings {
            let start = self.out.commands.per_camera.len() as u32;
            let slot = match binding.resource {
                Resource::Buffer(used @ (0 | 1)) => Slot::Buffer(used),
                other => {
                    for (camera, _) in self.columns(form) {
                        let label = [tag as u32, (tag >> 32) as u32, camera as u32];
                        let descriptor = match other {
                            Resource::Material => self.arguments_uniform(shader, asked.offset / 4, indices, label)?,
                            _ => self.counter()?,
                        };
                        self.out.commands.per_camera.push(descriptor);
                    }
                    Slot::PerCamera(start)
                }
            };
            self.out.commands.slots.push(slot);
        }
        let slots = Span::between(first, self.out.commands.slots.len());
        let groups = Groups::PerCamera(self.out.commands.groups.len() as u32);
        self.out.commands.groups.extend(self.columns(form).map(|_| [1; 3]));
        let pipeline = self.pipeline(subject, &PipelineKey::new(asset.id, asset.generation));

        let declared =
            self.out.graph.compute("check indirect arguments").scope(subject.scope()).cameras(subject.cameras());
        let id = declared.uses(source).uses(Use::new(checked, Usage::StorageWrite).overwrite()).id();
        self.out.commands.add(id, Action::Dispatch { pipeline, slots, groups, invocations: 1 });
        Ok(self.add_use(Use::new(checked, Usage::Indirect)))
    }

    fn arguments_uniform(
        &mut self,
        shader: &Shader,
        first: u32,
        indices: u32,
        label: [u32; 3],
    ) -> Result<Descriptor, Trouble> {
        let mut block = [0; 256];
        let block = &mut block[..shader.material.size()];
        // In the order of properties.yaml.
        for (property, words) in [&[first][..], &[indices], &self.input.device.groups, &label].into_iter().enumerate() {
            shader.material.write(block, property, words);
        }
        Ok(self.uniform(block)?)
    }

    fn counter(&mut self) -> Result<Descriptor, Trouble> {
        let backend = self.store.backend.as_ref().ok_or_else(|| Trouble::Pass("counting needs a device".into()))?;
        Ok(Descriptor::StorageBuffer(self.state.counts.counter(&backend.executor.resources)?))
    }
}
