//! What the command buffer has bound, so that nothing is bound twice.

use ash::vk;
use framewright_schema::Cull;

use super::Commands;
use crate::{
    BufferRange, Descriptor, Device, DrawState, MAX_DESCRIPTORS, Result, convert, error::ensure, graph::Rect,
    pipeline::Interface,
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
    indices: Option<(BufferRange, vk::IndexType)>,
    /// What the pipeline's bindings hold, if `pushed`.
    descriptors: [Descriptor; MAX_DESCRIPTORS],
    pushed: bool,
    writes: [vk::WriteDescriptorSet<'static>; MAX_DESCRIPTORS],
    images: [vk::DescriptorImageInfo; MAX_DESCRIPTORS],
    buffers: [vk::DescriptorBufferInfo; MAX_DESCRIPTORS],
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
            indices: None,
            descriptors: [Descriptor::Sampler(vk::Sampler::null()); MAX_DESCRIPTORS],
            pushed: false,
            writes: [vk::WriteDescriptorSet { descriptor_count: 1, ..Default::default() }; MAX_DESCRIPTORS],
            images: Default::default(),
            buffers: Default::default(),
        }
    }

    /// For when someone else may have recorded anything.
    pub fn forget(&mut self) {
        self.pipeline = Interface::default();
        (self.faces, self.depth_state) = (None, None);
        (self.viewport, self.scissor, self.indices) = ([0; 2], None, None);
        self.vertices = Default::default();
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

    #[inline]
    pub fn set_scissor(&mut self, commands: Commands<'_>, scissor: Rect) {
        if self.scissor != Some(scissor) {
            self.scissor = Some(scissor);
            // SAFETY: see `Commands`.
            unsafe { commands.device.cmd_set_scissor(commands.raw, 0, &[convert::rect(scissor)]) };
        }
    }

    #[inline]
    pub fn set_draw_state(&mut self, commands: Commands<'_>, state: DrawState) {
        // SAFETY: see `Commands`.
        unsafe { state.record_faces(&mut self.faces, commands.device, commands.raw) };
        if !self.pipeline.has_depth {
            // Binding a pipeline whose state is static makes Vulkan forget what was set.
            self.depth_state = None;
        } else if self.depth_state != Some(state) {
            // SAFETY: see `Commands`.
            unsafe { state.record_depth(self.depth_state.as_ref(), commands.device, commands.raw) };
            self.depth_state = Some(state);
        }
    }

    #[inline]
    pub fn bind_pipeline(&mut self, commands: Commands<'_>, pipeline: &Interface) {
        if self.pipeline.pipeline != pipeline.pipeline {
            (self.pipeline, self.pushed) = (*pipeline, false);
            // SAFETY: see `Commands`. A pipeline outlives the frames that had begun when it was dropped.
            unsafe { commands.device.cmd_bind_pipeline(commands.raw, pipeline.bind_point, pipeline.pipeline) };
        }
    }

    #[inline]
    pub fn bind_vertices(&mut self, commands: Commands<'_>, ranges: &[BufferRange]) {
        for (first, ranges) in (0..).step_by(VERTEX_BUFFERS).zip(ranges.chunks(VERTEX_BUFFERS)) {
            if first == 0 {
                if self.vertices[..ranges.len()] == *ranges {
                    continue;
                }
                self.vertices[..ranges.len()].copy_from_slice(ranges);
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

    #[inline]
    pub fn push_descriptors(
        &mut self,
        device: &Device,
        commands: Commands<'_>,
        descriptors: &[Descriptor],
    ) -> Result<()> {
        let Interface { layout, bind_point, bindings, .. } = self.pipeline;
        let given = descriptors.len();
        ensure!(given == bindings, "{given} descriptors were given, but the bound pipeline has {bindings}");
        let pushed = std::mem::take(&mut self.pushed);
        let mut count = 0;
        for (binding, &descriptor) in descriptors.iter().enumerate().take(MAX_DESCRIPTORS) {
            if pushed && self.descriptors[binding] == descriptor {
                continue;
            }
            self.descriptors[binding] = descriptor;
            let (given, expected) =
                (descriptor.descriptor_type(), vk::DescriptorType::from_raw(self.pipeline.types[binding].into()));
            ensure!(given == expected, "binding {binding} of the bound pipeline takes {expected:?}, not {given:?}");
            self.describe(device.limits(), binding, descriptor)?;
            let write = &mut self.writes[count];
            (write.dst_binding, write.descriptor_type) = (binding as u32, given);
            count += 1;
        }
        for write in &mut self.writes[..count] {
            write.p_image_info = self.images.as_ptr().wrapping_add(write.dst_binding as usize);
            write.p_buffer_info = self.buffers.as_ptr().wrapping_add(write.dst_binding as usize);
        }
        if count > 0 {
            // SAFETY: see `Commands`. Each write has its binding's type, and points into `self`.
            unsafe {
                device.push_descriptor().cmd_push_descriptor_set(
                    commands.raw,
                    bind_point,
                    layout,
                    0,
                    &self.writes[..count],
                )
            };
        }
        self.pushed = true;
        Ok(())
    }

    #[inline]
    fn describe(&mut self, limits: &vk::PhysicalDeviceLimits, binding: usize, descriptor: Descriptor) -> Result<()> {
        let mut buffer = |BufferRange { buffer, offset, bytes }, most: u32, align: u64| {
            ensure!(
                Unsupported: bytes.wrapping_sub(1) < most.into() && offset & (align - 1) == 0,
                "binding {binding} has {bytes} bytes at offset {offset}; this device takes 1 to {most}, at a multiple of {align}"
            );
            self.buffers[binding] = vk::DescriptorBufferInfo { buffer, offset, range: bytes };
            Ok(())
        };
        let (image_view, image_layout, sampler) = match descriptor {
            Descriptor::Sampler(sampler) => (vk::ImageView::null(), vk::ImageLayout::UNDEFINED, sampler),
            Descriptor::SampledImage(view, layout) => (view, layout, vk::Sampler::null()),
            Descriptor::CombinedImage(view, layout, sampler) => (view, layout, sampler),
            Descriptor::StorageImage(view) => (view, vk::ImageLayout::GENERAL, vk::Sampler::null()),
            Descriptor::UniformBuffer(range) => {
                return buffer(range, limits.max_uniform_buffer_range, limits.min_uniform_buffer_offset_alignment);
            }
            Descriptor::StorageBuffer(range) => {
                return buffer(range, limits.max_storage_buffer_range, limits.min_storage_buffer_offset_alignment);
            }
        };
        self.images[binding] = vk::DescriptorImageInfo { sampler, image_view, image_layout };
        Ok(())
    }
}
