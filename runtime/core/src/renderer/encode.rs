//! Turns the actions of lowered passes into commands.

use ash::vk;
use framewright_compiler::graph::Span;
use framewright_vulkan::{self as vulkan, BufferRange, Descriptor, DrawState, MAX_DESCRIPTORS, PassContext};

use crate::{
    gpu::{Meshes, Pipelines},
    lower::{Action, Commands, Groups, Repeat, Slot},
};

/// Each thread that records has a copy of its own.
#[derive(Clone)]
pub(super) struct Encoder<'a> {
    commands: &'a Commands,
    pipelines: &'a Pipelines,
    meshes: &'a Meshes,
    descriptors: [Descriptor; MAX_DESCRIPTORS],
    /// What was pushed last, if another pass with those slots would differ only in its own uniform.
    pushed: Option<Pushed>,
}

#[derive(Clone, Copy)]
struct Pushed {
    slots: Span,
    camera: Option<usize>,
    /// The binding of [`Slot::Values`].
    values: usize,
}

impl<'a> Encoder<'a> {
    pub fn new(commands: &'a Commands, pipelines: &'a Pipelines, meshes: &'a Meshes) -> Self {
        Self { commands, pipelines, meshes, descriptors: [Descriptor::Sampler(vk::Sampler::null()); _], pushed: None }
    }

    /// Records a pass, or has `native` do so if it is one of the host's.
    #[inline]
    pub fn pass(
        &mut self,
        context: &mut PassContext<'_>,
        native: impl FnOnce(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<(), vulkan::Error> {
        match self.commands.both(context.pass) {
            Some((command, own)) => self.action(&command.action, &own.uniform, context),
            None => native(context),
        }
    }

    #[inline(always)]
    fn action(
        &mut self,
        action: &Action,
        values: &BufferRange,
        context: &mut PassContext<'_>,
    ) -> Result<(), vulkan::Error> {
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
                self.push(slots, values, context)?;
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

    #[inline(always)]
    fn push(&mut self, slots: Span, values: &BufferRange, context: &mut PassContext<'_>) -> Result<(), vulkan::Error> {
        if let Some(last) = self.pushed.filter(|last| (last.slots, last.camera) == (slots, context.camera))
            && context.change_descriptor(last.values, Descriptor::UniformBuffer(*values))?
        {
            return Ok(());
        }
        self.pushed = None;
        let (span, slots) = (slots, slots.of(&self.commands.slots));
        let (mut own_uniform, mut asks_the_plan) = (None, false);
        for (binding, (descriptor, slot)) in self.descriptors.iter_mut().zip(slots).enumerate() {
            asks_the_plan |= matches!(slot, Slot::Buffer(_) | Slot::Image(..));
            // Each arm stores its own result. One shared store would go through the stack, and stall.
            match *slot {
                Slot::Fixed(ref fixed) => *descriptor = *fixed,
                Slot::Values => {
                    own_uniform = Some(binding);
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
        self.pushed =
            own_uniform.filter(|_| !asks_the_plan).map(|values| Pushed { slots: span, camera: context.camera, values });
        Ok(())
    }
}
