//! What the command buffer has bound, so that nothing is bound twice.

use ash::vk;
use framewright_schema::Cull;

use super::pools::DescriptorPools;
use crate::{
    BufferRange, Descriptor, Device, DrawState, MAX_DESCRIPTORS, Result,
    commands::Commands,
    convert,
    error::ensure,
    graph::Rect,
    pipeline::{Held, Interface, TIERS, descriptor_type, tier},
};

/// What every device has.
const VERTEX_BUFFERS: usize = 16;

pub(super) struct Bound {
    pub pipeline: Interface,
    /// The cull mode, and whether the winding is mirrored.
    faces: Option<(Cull, bool)>,
    depth_state: Option<DrawState>,
    viewport: [u32; 2],
    scissor: Option<Rect>,
    vertices: [BufferRange; VERTEX_BUFFERS],
    /// How many of those are known to be bound.
    vertex_buffers: usize,
    indices: Option<(BufferRange, vk::IndexType)>,
    /// What the pipeline's bindings hold, if `pushed`.
    held: [Held; MAX_DESCRIPTORS],
    pushed: bool,
    /// Empty on a device with push descriptors.
    pub pools: DescriptorPools,
}

impl Bound {
    pub fn new() -> Self {
        Self {
            pipeline: Interface::default(),
            faces: None,
            depth_state: None,
            viewport: [0; 2],
            scissor: None,
            vertices: Default::default(),
            vertex_buffers: 0,
            indices: None,
            held: Default::default(),
            pushed: false,
            pools: DescriptorPools::default(),
        }
    }

    /// For when someone else may have recorded anything.
    #[inline]
    pub fn forget(&mut self) {
        self.pipeline = Interface::default();
        (self.faces, self.depth_state) = (None, None);
        (self.viewport, self.scissor, self.indices) = ([0; 2], None, None);
        self.vertex_buffers = 0;
    }

    #[inline]
    pub fn set_viewport(&mut self, commands: Commands<'_>, size: [u32; 2]) {
        if self.viewport != size {
            self.viewport = size;
            let viewport =
                vk::Viewport { width: size[0] as f32, height: size[1] as f32, max_depth: 1.0, ..Default::default() };
            // SAFETY: see `Commands`. A device's viewport can cover any attachment.
            unsafe { commands.device.cmd_set_viewport(commands.raw, 0, &[viewport]) };
        }
    }

    #[inline(always)]
    pub fn set_scissor(&mut self, commands: Commands<'_>, scissor: Rect) {
        if self.scissor != Some(scissor) {
            self.scissor = Some(scissor);
            // SAFETY: see `Commands`.
            unsafe { commands.device.cmd_set_scissor(commands.raw, 0, &[convert::rect(scissor)]) };
        }
    }

    /// With `read_only`, neither depth nor stencil is written.
    #[inline(always)]
    pub fn set_draw_state(&mut self, commands: Commands<'_>, state: &DrawState, read_only: bool) {
        if self.faces != Some((state.cull, state.mirrored)) || self.pipeline.has_depth {
            self.change_draw_state(commands, state, read_only);
        }
    }

    #[inline(never)]
    fn change_draw_state(&mut self, commands: Commands<'_>, state: &DrawState, read_only: bool) {
        let state = if read_only { state.read_only() } else { *state };
        // SAFETY: see `Commands`.
        unsafe { state.record_faces(&mut self.faces, commands.device, commands.raw) };
        if self.pipeline.has_depth && self.depth_state != Some(state) {
            // SAFETY: see `Commands`.
            unsafe { state.record_depth(self.depth_state.as_ref(), commands.device, commands.raw) };
            self.depth_state = Some(state);
        }
    }

    #[inline(always)]
    pub fn bind_pipeline(&mut self, commands: Commands<'_>, pipeline: &Interface) {
        if self.pipeline.pipeline != pipeline.pipeline {
            self.change_pipeline(commands, pipeline);
        }
    }

    #[inline(never)]
    fn change_pipeline(&mut self, commands: Commands<'_>, pipeline: &Interface) {
        (self.pipeline, self.pushed) = (*pipeline, false);
        if pipeline.bind_point == vk::PipelineBindPoint::GRAPHICS && !pipeline.has_depth {
            // Binding a pipeline whose state is static makes Vulkan forget what was set.
            self.depth_state = None;
        }
        // SAFETY: see `Commands`. A pipeline outlives the frames that had begun when it was dropped.
        unsafe { commands.device.cmd_bind_pipeline(commands.raw, pipeline.bind_point, pipeline.pipeline) };
    }

    #[inline]
    pub fn bind_vertices(&mut self, commands: Commands<'_>, ranges: &[BufferRange]) {
        for (first, ranges) in (0..).step_by(VERTEX_BUFFERS).zip(ranges.chunks(VERTEX_BUFFERS)) {
            if first == 0 {
                if self.vertices[..self.vertex_buffers].starts_with(ranges) {
                    continue;
                }
                self.vertices[..ranges.len()].copy_from_slice(ranges);
                self.vertex_buffers = self.vertex_buffers.max(ranges.len());
            }
            let (mut buffers, mut offsets) = ([vk::Buffer::null(); VERTEX_BUFFERS], [0; VERTEX_BUFFERS]);
            for (index, range) in ranges.iter().enumerate() {
                (buffers[index], offsets[index]) = (range.buffer, range.offset);
            }
            let count = ranges.len();
            // SAFETY: see `Commands`.
            unsafe {
                commands.device.cmd_bind_vertex_buffers(commands.raw, first, &buffers[..count], &offsets[..count])
            };
        }
    }

    #[inline]
    pub fn bind_indices(&mut self, commands: Commands<'_>, range: BufferRange, index_type: vk::IndexType) {
        if self.indices.replace((range, index_type)) != Some((range, index_type)) {
            // SAFETY: see `Commands`.
            unsafe { commands.device.cmd_bind_index_buffer(commands.raw, range.buffer, range.offset, index_type) };
        }
    }

    /// Inlined where the descriptors are listed, the loop unrolls and each one's kind is known.
    #[inline(always)]
    pub fn push_descriptors(
        &mut self,
        device: &Device,
        commands: Commands<'_>,
        descriptors: &[Descriptor],
    ) -> Result<()> {
        let (given, bindings) = (descriptors.len(), self.pipeline.bindings);
        ensure!(given == bindings, "{given} descriptors were given, but the bound pipeline has {bindings}");
        // A bit for each tier that has changed.
        let mut changed = u8::from(!std::mem::take(&mut self.pushed)) << (TIERS - 1);
        // The compiler will not unroll so large a body by itself.
        macro_rules! unrolled {
            ($($binding:literal)+) => {
                $(if let Some(&descriptor) = descriptors.get($binding) {
                    changed |= self.hold(device, $binding, descriptor)?;
                })+
            };
        }
        unrolled!(0 1 2 3);
        for (binding, &descriptor) in descriptors.iter().enumerate().skip(4) {
            changed |= self.hold(device, binding, descriptor)?;
        }
        if given > 0 {
            self.record_descriptors(device, commands, changed)?;
        }
        self.pushed = true;
        Ok(())
    }

    /// Changes one of the descriptors that were pushed, or gives `false` if none have been for this pipeline.
    #[inline(always)]
    pub fn change_descriptor(
        &mut self,
        device: &Device,
        commands: Commands<'_>,
        binding: usize,
        descriptor: Descriptor,
    ) -> Result<bool> {
        if !self.pushed || binding >= self.pipeline.bindings {
            return Ok(false);
        }
        self.pushed = false;
        let changed = self.hold(device, binding, descriptor)?;
        self.record_descriptors(device, commands, changed)?;
        self.pushed = true;
        Ok(true)
    }

    /// `changed` has a bit for each tier that the command buffer does not have as it is held.
    #[inline(always)]
    fn record_descriptors(&mut self, device: &Device, commands: Commands<'_>, changed: u8) -> Result<()> {
        if changed != 0 {
            let (Interface { ref templates, layout, .. }, held) = (self.pipeline, self.held.as_ptr().cast());
            match device.push_descriptor() {
                // SAFETY: see `Commands`. Each binding holds a descriptor of its type, where the template looks for it,
                // and those that the template leaves out were pushed as they are.
                Some(pusher) => unsafe {
                    let push = |tier: usize| {
                        pusher.cmd_push_descriptor_set_with_template(commands.raw, templates[tier], layout, 0, held);
                    };
                    // A branch is predicted, where an index would have the driver wait for the comparisons above.
                    match changed {
                        1 => push(0),
                        2..4 => push(1),
                        _ => {
                            std::hint::cold_path();
                            push(2)
                        }
                    }
                },
                None => self.bind_new_set(device, commands)?,
            }
        }
        Ok(())
    }

    /// Writes all that is held to a set from a pool, since a set that has been bound cannot change.
    #[inline(never)]
    fn bind_new_set(&mut self, device: &Device, commands: Commands<'_>) -> Result<()> {
        let Interface { layout, set_layout, templates: [.., template], bind_point, bindings, .. } = self.pipeline;
        let set = self.pools.allocate(device, set_layout, bindings as u32)?;
        // SAFETY: as for a push, and the set is new.
        unsafe {
            commands.device.update_descriptor_set_with_template(set, template, self.held.as_ptr().cast());
            commands.device.cmd_bind_descriptor_sets(commands.raw, bind_point, layout, 0, &[set], &[]);
        }
        Ok(())
    }

    /// Gives a binding its descriptor, and gives its tier's bit if that was a change.
    #[inline(always)]
    fn hold(&mut self, device: &Device, binding: usize, new: Descriptor) -> Result<u8> {
        let (expected, held, limits) = (self.pipeline.types[binding], &mut self.held[binding], device.limits());
        // In each arm the type is a constant, and so is its tier.
        macro_rules! checked {
            ($set:expr) => {{
                let given = new.descriptor_type();
                ensure!(
                    given.as_raw() as u8 == expected,
                    "binding {binding} of the bound pipeline takes {:?}, not {given:?}",
                    descriptor_type(expected)
                );
                u8::from($set) << tier(given)
            }};
        }
        let (no_sampler, no_view) = (vk::Sampler::null(), vk::ImageView::null());
        Ok(match new {
            Descriptor::Sampler(sampler) => checked!(held.set_image(sampler, no_view, vk::ImageLayout::UNDEFINED)),
            Descriptor::SampledImage(view, layout) => checked!(held.set_image(no_sampler, view, layout)),
            Descriptor::CombinedImage(view, layout, sampler) => checked!(held.set_image(sampler, view, layout)),
            Descriptor::StorageImage(view) => checked!(held.set_image(no_sampler, view, vk::ImageLayout::GENERAL)),
            Descriptor::InputAttachment(view) => {
                checked!(held.set_image(no_sampler, view, vk::ImageLayout::RENDERING_LOCAL_READ_KHR))
            }
            Descriptor::Structure(raw) => checked!(held.set_structure(raw)),
            Descriptor::UniformBuffer(range) => {
                let (most, align) = (limits.max_uniform_buffer_range, limits.min_uniform_buffer_offset_alignment);
                checked!(held.set_buffer(in_range(binding, range, most, align)?))
            }
            Descriptor::StorageBuffer(range) => {
                let (most, align) = (limits.max_storage_buffer_range, limits.min_storage_buffer_offset_alignment);
                checked!(held.set_buffer(in_range(binding, range, most, align)?))
            }
        })
    }
}

#[inline(always)]
fn in_range(binding: usize, range: BufferRange, most: u32, align: u64) -> Result<BufferRange> {
    let BufferRange { offset, bytes, .. } = range;
    ensure!(
        Unsupported: bytes.wrapping_sub(1) < most.into() && offset & (align - 1) == 0,
        "binding {binding} has {bytes} bytes at offset {offset}; this device takes 1 to {most}, at a multiple of {align}"
    );
    Ok(range)
}
