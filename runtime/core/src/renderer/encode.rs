//! Turns the actions of lowered passes into commands.

use ash::vk;
use framewright_compiler::graph::Span;
use framewright_vulkan::{self as vulkan, BufferRange, Descriptor, DrawState, MAX_DESCRIPTORS, PassContext};

use crate::{
    gpu::{Meshes, Pipelines},
    lower::{Action, Commands, Groups, Own, Repeat, Slot},
};

/// Each thread that records has a copy of its own.
#[derive(Clone)]
pub(super) struct Encoder<'a> {
    commands: &'a Commands,
    pipelines: &'a Pipelines,
    meshes: &'a Meshes,
    descriptors: [Descriptor; MAX_DESCRIPTORS],
    /// The last pass, if another with its command would differ only in its own uniform.
    last: Option<Drawn>,
}

/// A full-screen pass whose pipeline, state and descriptors are still bound.
#[derive(Clone, Copy)]
struct Drawn {
    command: u32,
    camera: Option<usize>,
    /// The binding of [`Slot::Values`].
    values: usize,
}

impl<'a> Encoder<'a> {
    pub fn new(commands: &'a Commands, pipelines: &'a Pipelines, meshes: &'a Meshes) -> Self {
        Self { commands, pipelines, meshes, descriptors: [Descriptor::Sampler(vk::Sampler::null()); _], last: None }
    }

    /// Records a pass, or has `native` do so if it is one of the host's.
    #[inline(always)]
    pub fn pass(
        &mut self,
        context: &mut PassContext<'_>,
        native: impl FnOnce(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<(), vulkan::Error> {
        let Some((command, own)) = self.commands.both(context.pass) else {
            self.last = None;
            return native(context);
        };
        // A new command buffer has nothing bound, and then no descriptor can be changed.
        if let Some(last) = self.last.filter(|last| (last.command, last.camera) == (own.command, context.camera))
            && context.change_descriptor(last.values, Descriptor::UniformBuffer(own.uniform))?
        {
            context.draw(0..3, 0..1);
            return Ok(());
        }
        self.last = None;
        self.action(&command.action, own, context)
    }

    #[inline(never)]
    fn action(&mut self, action: &Action, own: &Own, context: &mut PassContext<'_>) -> Result<(), vulkan::Error> {
        let values = &own.uniform;
        let camera = context.camera.unwrap_or(0);
        match *action {
            Action::Nothing => {}
            Action::Fullscreen { pipeline, slots, ref stencil, .. } => {
                // Building a state takes longer than the rest of a plain pass.
                match stencil {
                    None => context.bind(self.pipelines.get(pipeline)?),
                    &stencil => {
                        context.bind_with(self.pipelines.get(pipeline)?, &DrawState { stencil, ..DrawState::PLAIN })
                    }
                }
                let changing = self.push(slots, values, context)?;
                self.last = changing.map(|values| Drawn { command: own.command, camera: context.camera, values });
                context.draw(0..3, 0..1);
            }
            Action::Dispatch { pipeline, slots, groups, .. } => {
                context.bind(self.pipelines.get(pipeline)?);
                self.push(slots, values, context)?;
                match groups {
                    Groups::PerCamera(start) => context.dispatch(self.commands.groups[start as usize + camera])?,
                    Groups::OverScissor(group) => context.dispatch_over_scissor(group)?,
                    Groups::Indirect(arguments) => context.dispatch_indirect(context.buffer(arguments as usize)?),
                }
            }
            Action::Geometry { lists, repeat, counted, mirrored, .. } => {
                if counted {
                    context.count_samples();
                }
                let visible = self.commands.draw_lists[lists as usize + camera];
                self.draw_meshes(visible, repeat, mirrored >> camera & 1 != 0, context)?;
            }
            Action::Copy => context.copy(0, 1)?,
            Action::Resolve => context.resolve(0, 1)?,
            Action::CopyRegion { from, to, size } => context.copy_region(0, 1, from, to, size)?,
        }
        Ok(())
    }

    fn draw_meshes(
        &mut self,
        visible: Span,
        repeat: Repeat,
        mirrored: bool,
        context: &mut PassContext<'_>,
    ) -> Result<(), vulkan::Error> {
        let Some(fallbacks) = self.commands.vertex_fallbacks else { return Ok(()) };
        let mut pushed = None;
        for draw in visible.of(&self.commands.visible).iter().map(|&index| &self.commands.draws[index as usize]) {
            // The host may have removed the mesh since the frame was declared.
            let Some(mesh) = self.meshes.get(draw.mesh) else { continue };
            let state = DrawState { mirrored: draw.state.mirrored != mirrored, ..draw.state };
            context.bind_with(self.pipelines.get(draw.pipeline)?, &state);
            if pushed.replace((draw.pipeline, draw.slots)) != Some((draw.pipeline, draw.slots)) {
                self.push(draw.slots, &BufferRange::default(), context)?;
            }
            context.push_constants(draw.constants.as_bytes())?;
            context.bind_vertices(&mesh.vertex_buffers(fallbacks));
            if let Some((indices, index_type)) = mesh.indices {
                context.bind_indices(indices, index_type);
            }
            match (repeat, mesh.indices) {
                (Repeat::Times(times), Some(_)) => context.draw_indexed(0..mesh.count, 0, 0..times),
                (Repeat::Times(times), None) => context.draw(0..mesh.count, 0..times),
                // Only meshes with indices are drawn indirectly.
                (Repeat::Indirect(arguments), _) => context.draw_indexed_indirect(context.buffer(arguments as usize)?),
            }
        }
        Ok(())
    }

    /// Gives the binding of the pass's own uniform, if another pass with these slots would differ only in that.
    #[inline(always)]
    fn push(
        &mut self,
        slots: Span,
        values: &BufferRange,
        context: &mut PassContext<'_>,
    ) -> Result<Option<usize>, vulkan::Error> {
        let slots = slots.of(&self.commands.slots);
        let (mut own_uniform, mut asks_the_plan) = (None, false);
        for (binding, (descriptor, slot)) in self.descriptors.iter_mut().zip(slots).enumerate() {
            asks_the_plan |= matches!(slot, Slot::Buffer(_) | Slot::Image(..));
            // Each arm stores its own result. One shared store would go through the stack, and stall.
            match *slot {
                Slot::Fixed(ref fixed) => *descriptor = *fixed,
                Slot::Values => {
                    own_uniform = Some(binding);
                    // Changed where it lies, since copying a new one in stalls.
                    match descriptor {
                        Descriptor::UniformBuffer(range) => *range = *values,
                        _ => *descriptor = Descriptor::UniformBuffer(*values),
                    }
                }
                Slot::PerCamera(start) => {
                    *descriptor = self.commands.per_camera[start as usize + context.camera.unwrap_or(0)]
                }
                Slot::Buffer(used) => *descriptor = context.descriptor(used as usize)?,
                Slot::Image(used, view_type) => match context.descriptor_as(used as usize, view_type)? {
                    Descriptor::SampledImage(view, layout) => *descriptor = Descriptor::SampledImage(view, layout),
                    Descriptor::StorageImage(view) => *descriptor = Descriptor::StorageImage(view),
                    Descriptor::InputAttachment(view) => *descriptor = Descriptor::InputAttachment(view),
                    _ => return Err(vulkan::Error::Invalid(format!("use {used} is not an image"))),
                },
            }
        }
        context.push_descriptors(&self.descriptors[..slots.len().min(MAX_DESCRIPTORS)])?;
        // The plan can give each pass another version of an image.
        Ok(own_uniform.filter(|_| !asks_the_plan))
    }
}
