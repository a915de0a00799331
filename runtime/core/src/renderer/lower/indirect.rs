//! Arguments that a shader wrote reach the device only through a small pass that makes them safe.

use framewright_compiler::{
    graph::{self, Span, Usage, Use},
    shader::{Resource, Shader},
};
use framewright_vulkan::Descriptor;

use super::{Lowering, Subject, Trouble, cameras, scope};
use crate::{
    assets::Assets,
    pass::Indirect,
    renderer::{
        commands::{Action, Groups, Slot},
        gpu::PipelineKey,
    },
};

pub(super) const SHADER: &str = "@builtin/indirect";
/// The size of a `VkDrawIndexedIndirectCommand`, which is the larger kind.
const ARGUMENT_BYTES: u64 = 20;

pub(in crate::renderer) fn install_assets(assets: &mut Assets) {
    let files = [
        ("shader.wgsl", include_str!("../../../assets/indirect.computeShader/shader.wgsl")),
        ("properties.yaml", include_str!("../../../assets/indirect.computeShader/properties.yaml")),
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
        let pass = subject.pass;
        let (asset, shader) = self.shader(self.scratch.indirect_shader)?;
        let source = self.use_of(&asked.buffer, Usage::StorageRead)?;
        let buffer = graph::Resource { per_camera: !pass.once, ..graph::Resource::buffer(ARGUMENT_BYTES) };
        let checked = self.graph.resource("indirect arguments", buffer);

        let first = self.commands.slots.len();
        let bindings = if self.backend.is_some() { &shader.program().bindings[..] } else { &[] };
        for binding in bindings {
            let start = self.commands.per_camera.len() as u32;
            let slot = match binding.resource {
                Resource::Buffer(used @ (0 | 1)) => Slot::Buffer(used),
                other => {
                    for (camera, _) in self.columns(pass) {
                        let label = [tag as u32, (tag >> 32) as u32, camera as u32];
                        let descriptor = match other {
                            Resource::Material => self.arguments_uniform(shader, asked.offset / 4, indices, label)?,
                            _ => self.counter()?,
                        };
                        self.commands.per_camera.push(descriptor);
                    }
                    Slot::PerCamera(start)
                }
            };
            self.commands.slots.push(slot);
        }
        let slots = Span::between(first, self.commands.slots.len());
        let groups = Groups::PerCamera(self.commands.groups.len() as u32);
        self.commands.groups.extend(self.columns(pass).map(|_| [1; 3]));
        let pipeline = self.pipeline(&PipelineKey::new(asset.id, asset.generation));

        let declared = self.graph.compute("check indirect arguments").scope(scope(pass)).cameras(cameras(pass));
        let id = declared.uses(source).uses(Use::new(checked, Usage::StorageWrite).overwrite()).id();
        self.commands.add(id, Action::Dispatch { pipeline, slots, groups, invocations: 1 }, None);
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
        for (property, words) in [&[first][..], &[indices], &self.device.groups, &label].into_iter().enumerate() {
            shader.material.write(block, property, words);
        }
        Ok(self.uniform(block)?)
    }

    fn counter(&mut self) -> Result<Descriptor, Trouble> {
        let backend = self.backend.as_ref().ok_or_else(|| Trouble::Pass("counting needs a device".into()))?;
        Ok(Descriptor::StorageBuffer(self.counts.counter(&backend.executor.resources)?))
    }
}
