//! The floor: ash by hand, with no graph and no redundant command.
//!
//! The chain goes back and forth between two images, the decals share one render pass, and a pass pushes only the
//! descriptors that changed. Only opening the device and submitting are Framewright's.

mod objects;

use framewright_vulkan::{
    Features, Gpu,
    ash::{self, khr::push_descriptor},
    convert,
    vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage},
};

use super::{Peer, scissor};
use crate::{
    Bench, Result,
    shaders::BINDINGS,
    workload::{TEXTURES, Values, Workload, texel},
};
use objects::{Image, Objects, WHOLE};

type State = (Stage, Access, Layout);

const DISCARDED: State = (Stage::FRAGMENT_SHADER, Access::NONE, Layout::UNDEFINED);
const SAMPLED: State = (Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
const DRAWN: State = (
    Stage::COLOR_ATTACHMENT_OUTPUT,
    Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw()),
    Layout::COLOR_ATTACHMENT_OPTIMAL,
);

pub struct ByHand {
    /// Dropped first, which waits for the device.
    gpu: Gpu,
    objects: Objects,
    device: ash::Device,
    push: push_descriptor::Device,
    commands: vk::CommandBuffer,
    workload: Workload,
    pipeline: (vk::Pipeline, vk::PipelineLayout),
    sampler: vk::Sampler,
    textures: Vec<Image>,
    /// The picture is the first.
    targets: [Image; 2],
    uniforms: (vk::Buffer, *mut u8),
    stride: usize,
}

// SAFETY: the one pointer is to mapped memory, which belongs to no thread.
unsafe impl Send for ByHand {}

fn transition(image: Image, from: State, to: State) -> vk::ImageMemoryBarrier2<'static> {
    let barrier = vk::ImageMemoryBarrier2::default().image(image.raw).subresource_range(WHOLE);
    let barrier = barrier.src_stage_mask(from.0).src_access_mask(from.1).old_layout(from.2);
    barrier.dst_stage_mask(to.0).dst_access_mask(to.1).new_layout(to.2)
}

impl ByHand {
    pub fn new(bench: &mut Bench, workload: Workload) -> Result<Self> {
        let mut gpu = bench.gpu()?;
        gpu.device().features().require(Features::PUSH_DESCRIPTOR)?;
        let (commands, device) = (gpu.begin()?, gpu.device());
        let mut objects = Objects::new(device);
        let stride = size_of::<Values>().next_multiple_of(device.limits().min_uniform_buffer_offset_alignment as usize);
        let mut peer = Self {
            device: device.raw().clone(),
            push: push_descriptor::Device::new(device.instance(), device.raw()),
            pipeline: objects.pipeline(workload)?,
            sampler: objects.sampler()?,
            textures: (0..TEXTURES).map(|_| objects.image([1, 1])).collect::<Result<_>>()?,
            targets: [objects.image(workload.size())?, objects.image(workload.size())?],
            uniforms: objects.mapped_buffer(stride * workload.passes, vk::BufferUsageFlags::UNIFORM_BUFFER)?,
            gpu,
            objects,
            commands,
            workload,
            stride,
        };
        let cleared = (Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
        for (index, &texture) in peer.textures.iter().enumerate() {
            let color = vk::ClearColorValue { float32: texel(index).map(|byte| f32::from(byte) / 255.0) };
            peer.barriers(&[transition(texture, DISCARDED, cleared)]);
            // SAFETY: the command buffer is recording, and the image is in this layout.
            unsafe { peer.device.cmd_clear_color_image(commands, texture.raw, cleared.2, &color, &[WHOLE]) };
            peer.barriers(&[transition(texture, cleared, SAMPLED)]);
        }
        peer.gpu.submit()?;
        Ok(peer)
    }

    #[inline]
    fn barriers(&self, barriers: &[vk::ImageMemoryBarrier2<'_>]) {
        // SAFETY: the command buffer is recording.
        unsafe {
            self.device
                .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().image_memory_barriers(barriers))
        };
    }

    #[inline]
    fn render(&self, target: Image, load: vk::AttachmentLoadOp, draw: impl FnOnce()) {
        let [width, height] = self.workload.size();
        let colors =
            [vk::RenderingAttachmentInfo::default().image_view(target.view).image_layout(DRAWN.2).load_op(load)];
        let info = vk::RenderingInfo::default().render_area(vk::Extent2D { width, height }.into()).layer_count(1);
        // SAFETY: the command buffer is recording, and the target is in this layout.
        unsafe { self.device.cmd_begin_rendering(self.commands, &info.color_attachments(&colors)) };
        draw();
        // SAFETY: the render pass is open.
        unsafe { self.device.cmd_end_rendering(self.commands) };
    }

    /// Draws one pass. `bound` is the image that the one before it sampled.
    #[inline]
    fn draw(&self, frame: u32, pass: usize, source: Image, bound: &mut Option<vk::ImageView>) {
        let (offset, values) = (pass * self.stride, self.workload.values(frame, pass));
        let buffer = [vk::DescriptorBufferInfo {
            buffer: self.uniforms.0,
            offset: offset as u64,
            range: size_of::<Values>() as u64,
        }];
        let image =
            [vk::DescriptorImageInfo { sampler: self.sampler, image_view: source.view, image_layout: SAMPLED.2 }];
        let write = |binding: usize| {
            vk::WriteDescriptorSet::default().dst_binding(binding as u32).descriptor_type(BINDINGS[binding])
        };
        let writes = [write(0).buffer_info(&buffer), write(1).image_info(&image), write(2).image_info(&image)];
        let changed = bound.replace(source.view).map_or(3, |view| if view == source.view { 1 } else { 2 });
        // SAFETY: the buffer has room for each pass and the last frame has finished with it. A render pass is open.
        unsafe {
            self.uniforms.1.add(offset).cast::<Values>().write_unaligned(values);
            self.push.cmd_push_descriptor_set(
                self.commands,
                vk::PipelineBindPoint::GRAPHICS,
                self.pipeline.1,
                0,
                &writes[..changed],
            );
            self.device.cmd_draw(self.commands, 3, 1, 0, 0);
        }
    }

    fn chain(&self, frame: u32) {
        let (mut source, mut bound) = (self.textures[0], None);
        for pass in 0..self.workload.passes {
            let target = self.targets[(self.workload.passes - 1 - pass) % 2];
            let both = [transition(target, DISCARDED, DRAWN), transition(source, DRAWN, SAMPLED)];
            self.barriers(&both[..if pass == 0 { 1 } else { 2 }]);
            self.render(target, vk::AttachmentLoadOp::DONT_CARE, || self.draw(frame, pass, source, &mut bound));
            source = target;
        }
    }

    fn decals(&self, frame: u32) {
        let (workload, (view, proj), mut bound) = (self.workload, self.workload.camera(frame), None);
        let (clip, size) = (proj * view, workload.size());
        self.barriers(&[transition(self.targets[0], DISCARDED, DRAWN)]);
        self.render(self.targets[0], vk::AttachmentLoadOp::CLEAR, || {
            for pass in 0..workload.passes {
                if let Some(scissor) = scissor(&clip, workload.bounds(frame, pass), size) {
                    // SAFETY: the command buffer is recording.
                    unsafe { self.device.cmd_set_scissor(self.commands, 0, &[convert::rect(scissor)]) };
                    self.draw(frame, pass, self.textures[workload.texture(pass)], &mut bound);
                }
            }
        });
    }
}

impl Peer for ByHand {
    fn submit(&mut self, frame: u32) -> Result<()> {
        self.commands = self.gpu.begin()?;
        // SAFETY: the command buffer is recording.
        unsafe { self.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline.0) };
        if self.workload.blends() {
            self.decals(frame)
        } else {
            self.chain(frame)
        }
        self.barriers(&[transition(self.targets[0], DRAWN, SAMPLED)]);
        Ok(self.gpu.submit()?)
    }

    fn wait(&mut self) -> Result<()> {
        Ok(self.gpu.wait()?)
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        let [width, height] = self.workload.size();
        let (bytes, read) =
            (4 * (width * height) as usize, (Stage::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL));
        let (buffer, address) = self.objects.mapped_buffer(bytes, vk::BufferUsageFlags::TRANSFER_DST)?;
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(WHOLE.aspect_mask).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(vk::Extent3D {
            width,
            height,
            depth: 1,
        });
        let to_host = vk::MemoryBarrier2::default().src_stage_mask(read.0).src_access_mask(Access::TRANSFER_WRITE);
        let to_host = [to_host.dst_stage_mask(Stage::HOST).dst_access_mask(Access::HOST_READ)];
        self.commands = self.gpu.begin()?;
        self.barriers(&[transition(self.targets[0], SAMPLED, read)]);
        // SAFETY: the command buffer is recording, and the mapped buffer is read once the copy has finished.
        unsafe {
            self.device.cmd_copy_image_to_buffer(self.commands, self.targets[0].raw, read.2, buffer, &[region]);
            self.device.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
            self.gpu.submit()?;
            self.wait()?;
            Ok(std::slice::from_raw_parts(address, bytes).to_vec())
        }
    }
}
