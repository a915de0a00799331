//! Writes down all that a pass's result depends on, as bytes that are compared in full.
//!
//! It reads what lowering has made ready for the device, so nothing that a shader can see is left out: the pipeline,
//! the contents of each uniform, and an edition of each texture and mesh. What the host can change unseen has no
//! fingerprint.

use std::hash::Hash;

use framewright_compiler::{
    graph::{PassId, Span},
    shader::{Binding, Programs, Resource, Stages},
};
use framewright_vulkan::{BufferRange, Descriptor, DrawState};

use super::{
    cache::Fingerprint,
    commands::{Action, Groups, Repeat, Slot},
    context::Lowering,
};
use crate::gpu::{Backend, PipelineId, program};

impl Lowering<'_> {
    /// Adds what a pass does for a camera, but for which of the graph's resources it uses. `None` if that is not known.
    pub(super) fn fingerprint(&mut self, pass: PassId, camera: usize, print: &mut Fingerprint) -> Option<()> {
        let (action, values) = self.out.commands.both(pass).map(|(command, own)| (command.action, own.uniform))?;
        std::mem::discriminant(&action).hash(print);
        print.seen.clear();
        match action {
            Action::Fullscreen { pipeline, slots, stencil, .. } => {
                stencil.hash(print);
                self.print_slots(pipeline, slots, values, camera, print)
            }
            Action::Dispatch { pipeline, slots, groups, .. } => {
                if let Groups::PerCamera(start) = groups {
                    self.out.commands.groups[start as usize + camera].hash(print);
                }
                self.print_slots(pipeline, slots, values, camera, print)
            }
            Action::Geometry { lists, repeat, mirrored, .. } => {
                let visible = self.out.commands.draw_lists[lists as usize + camera];
                (visible.len, mirrored, if let Repeat::Times(times) = repeat { times } else { 0 }).hash(print);
                for index in visible.range() {
                    let draw = self.out.commands.draws[self.out.commands.visible[index] as usize];
                    let DrawState { cull, mirrored, depth_compare, depth_write, depth_bias, stencil } = draw.state;
                    (cull, mirrored, depth_compare, depth_write, depth_bias.to_bits(), stencil).hash(print);
                    (draw.mesh, self.store.meshes.edition(draw.mesh)?, draw.constants.as_bytes()).hash(print);
                    self.print_slots(draw.pipeline, draw.slots, values, camera, print)?;
                }
                Some(())
            }
            Action::CopyRegion { from, to, size } => {
                (from, to, size).hash(print);
                Some(())
            }
            Action::Nothing | Action::Copy | Action::Resolve => Some(()),
        }
    }

    fn print_slots(
        &mut self,
        pipeline: PipelineId,
        slots: Span,
        values: BufferRange,
        camera: usize,
        print: &mut Fingerprint,
    ) -> Option<()> {
        let Backend { pipelines, textures, executor, .. } = self.store.backend.as_mut()?;
        let (key, count) = (pipelines.key(pipeline)?, print.seen.len());
        let number = *print.seen.entry(slots).or_insert(count);
        (pipeline, pipelines.dropped, number).hash(print);
        if number < count {
            return Some(());
        }
        // Each vertex is handed the time, which only a vertex hook can use.
        let shader = self.input.assets.shader(key.shader).compiled.as_ref()?;
        let is_still = matches!(shader.programs, Programs::Surface { moves_vertices: false, .. });
        let is_idle = |binding: &Binding| {
            is_still
                && binding.stages == Stages::VERTEX
                && matches!(binding.resource, Resource::Frame | Resource::PreviousFrame)
        };
        let (bindings, commands) = (&program(shader, key.program)?.bindings, &self.out.commands);
        for (index, slot) in slots.of(&commands.slots).iter().enumerate() {
            let descriptor = match *slot {
                _ if bindings.get(index).is_some_and(is_idle) => continue,
                Slot::Fixed(descriptor) => descriptor,
                Slot::Values => Descriptor::UniformBuffer(values),
                Slot::PerCamera(start) => commands.per_camera[start as usize + camera],
                Slot::Buffer(used) | Slot::Image(used, _) => {
                    used.hash(print);
                    continue;
                }
            };
            std::mem::discriminant(&descriptor).hash(print);
            match descriptor {
                Descriptor::Sampler(sampler) => sampler.hash(print),
                Descriptor::SampledImage(view, _) if !self.state.scratch.foreign_views.contains(&view) => {
                    (view, textures.dropped).hash(print);
                }
                // The others are zeros, and the counters of indirect passes.
                Descriptor::UniformBuffer(range) | Descriptor::StorageBuffer(range) => {
                    executor.resources.written(range).hash(print)
                }
                _ => return None,
            }
        }
        Some(())
    }
}
