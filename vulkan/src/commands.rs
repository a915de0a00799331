//! Command buffers, and the transfer and barrier commands that plans, uploads and passes share.

use ash::vk;
use framewright_schema::Format;

use crate::{
    BufferRange, Device, Result, convert,
    device::Owned,
    error::Called,
    graph::{ClearValue, ImageInfo, Layout, Queue, Rect, State, Subresources},
};

const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const DESTINATION: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// Either side of a full barrier.
pub(crate) const EVERYTHING: State = State::anything(Layout::UNDEFINED);

/// One command buffer of the library's own, in a pool that nothing shares.
pub(crate) struct CommandPool {
    pool: Owned<vk::CommandPool>,
    pub buffer: vk::CommandBuffer,
}

impl CommandPool {
    /// The device has this queue.
    pub fn new(device: &Device, queue: Queue, level: vk::CommandBufferLevel) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.family(queue).unwrap_or(device.queue_family()));
        // SAFETY: plain creation calls. The command buffer goes with its pool.
        unsafe {
            let pool = device.own("commands", device.raw().create_command_pool(&info, None))?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).level(level);
            let buffers = device.raw().allocate_command_buffers(&info.command_buffer_count(1));
            Ok(Self { buffer: buffers.called("vkAllocateCommandBuffers")?[0], pool })
        }
    }

    pub fn raw(&self) -> vk::CommandPool {
        self.pool.raw
    }
}

/// A command buffer that the caller of [`Executor::record`](crate::Executor::record) vouched for. Whoever calls these
/// methods passes live resources, in transfer layouts, with ranges that they have.
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub device: &'a ash::Device,
    pub raw: vk::CommandBuffer,
}

/// The bytes of one mip of a block in a buffer, which holds no stencil beside a depth.
pub(crate) fn packed_bytes(info: &ImageInfo, range: Subresources, mip: u8) -> u64 {
    let texel = match info.format.texel_bytes() {
        3 if info.format.is_depth() => 2,
        8 if info.format.is_depth() => 4,
        bytes => bytes,
    };
    info.blocks(mip) * u64::from(range.layers) * u64::from(texel)
}

#[inline(always)]
pub(crate) fn dependency<'a>(
    memory: &'a [vk::MemoryBarrier2<'a>],
    buffers: &'a [vk::BufferMemoryBarrier2<'a>],
    images: &'a [vk::ImageMemoryBarrier2<'a>],
) -> vk::DependencyInfo<'a> {
    // Mesa copies any list that is not null, even an empty one.
    let info = vk::DependencyInfo::default();
    let info = if memory.is_empty() { info } else { info.memory_barriers(memory) };
    let info = if buffers.is_empty() { info } else { info.buffer_memory_barriers(buffers) };
    if images.is_empty() { info } else { info.image_memory_barriers(images) }
}

impl Commands<'_> {
    #[inline(always)]
    pub fn barriers(self, memory: &[vk::MemoryBarrier2<'_>], images: &[vk::ImageMemoryBarrier2<'_>]) {
        self.all_barriers(memory, &[], images);
    }

    #[inline(always)]
    pub fn all_barriers(
        self,
        memory: &[vk::MemoryBarrier2<'_>],
        buffers: &[vk::BufferMemoryBarrier2<'_>],
        images: &[vk::ImageMemoryBarrier2<'_>],
    ) {
        if !(memory.is_empty() && buffers.is_empty() && images.is_empty()) {
            // SAFETY: see `Commands`.
            unsafe { self.device.cmd_pipeline_barrier2(self.raw, &dependency(memory, buffers, images)) };
        }
    }

    /// One global barrier, in a command of its own.
    pub fn memory_barrier(self, barrier: &vk::MemoryBarrier2<'_>, flags: vk::DependencyFlags) {
        let info = vk::DependencyInfo::default().memory_barriers(std::slice::from_ref(barrier)).dependency_flags(flags);
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_pipeline_barrier2(self.raw, &info) };
    }

    #[inline]
    pub fn full_barrier(self) {
        self.barriers(&[convert::memory_barrier(EVERYTHING, EVERYTHING)], &[]);
    }

    pub fn clear_image(self, image: vk::Image, format: Format, range: Subresources, value: ClearValue) {
        let (ranges, value) = ([convert::subresources(range, convert::aspects(format))], convert::clear_value(value));
        // SAFETY: see `Commands`. Any words are a value of either kind.
        unsafe {
            if format.is_depth() {
                self.device.cmd_clear_depth_stencil_image(self.raw, image, DESTINATION, &value.depth_stencil, &ranges);
            } else {
                self.device.cmd_clear_color_image(self.raw, image, DESTINATION, &value.color, &ranges);
            }
        }
    }

    pub fn fill_buffer(self, range: BufferRange, value: ClearValue) {
        if range.bytes >= 4 {
            // SAFETY: see `Commands`.
            unsafe { self.device.cmd_fill_buffer(self.raw, range.buffer, range.offset, range.bytes & !3, value.0[0]) };
        }
    }

    /// Copies as much as both ranges have.
    pub fn copy_buffer(self, from: BufferRange, to: BufferRange) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.bytes.min(to.bytes) };
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_copy_buffer(self.raw, from.buffer, to.buffer, &[region]) };
    }

    /// Copies between blocks of the same format and size. `info` is the source's. A `part` is for one mip.
    pub fn copy_image(
        self,
        info: &ImageInfo,
        from: (vk::Image, Subresources),
        to: (vk::Image, Subresources),
        part: Option<Rect>,
    ) {
        let aspects = convert::aspects(info.format);
        for level in 0..from.1.mips {
            let [width, height, depth] = info.mip_size(from.1.mip + level);
            let part = part.unwrap_or(Rect::covering([width, height]));
            let corner = vk::Offset3D { x: part.x as i32, y: part.y as i32, z: 0 };
            let region = vk::ImageCopy::default()
                .src_subresource(convert::layers(from.1, from.1.mip + level, aspects))
                .dst_subresource(convert::layers(to.1, to.1.mip + level, aspects))
                .src_offset(corner)
                .dst_offset(corner)
                .extent(convert::extent([part.width, part.height, depth]));
            if !part.is_empty() {
                self.copy_region(from.0, to.0, region);
            }
        }
    }

    pub fn copy_region(self, from: vk::Image, to: vk::Image, region: vk::ImageCopy) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_copy_image(self.raw, from, SOURCE, to, DESTINATION, &[region]) };
    }

    /// Copies between a block and a buffer that holds it mip after mip, packed tightly.
    pub fn copy_texels(
        self,
        buffer: BufferRange,
        image: vk::Image,
        info: &ImageInfo,
        range: Subresources,
        to_image: bool,
    ) {
        let mut offset = buffer.offset;
        for mip in range.mip..range.mip + range.mips {
            let regions = [vk::BufferImageCopy::default()
                .buffer_offset(offset)
                .image_subresource(convert::layers(range, mip, convert::read_aspect(info.format)))
                .image_extent(convert::extent(info.mip_size(mip)))];
            offset += packed_bytes(info, range, mip);
            // SAFETY: see `Commands`.
            unsafe {
                if to_image {
                    self.device.cmd_copy_buffer_to_image(self.raw, buffer.buffer, image, DESTINATION, &regions);
                } else {
                    self.device.cmd_copy_image_to_buffer(self.raw, image, SOURCE, buffer.buffer, &regions);
                }
            }
        }
    }

    pub fn resolve(self, from: vk::Image, to: vk::Image, region: vk::ImageResolve) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_resolve_image(self.raw, from, SOURCE, to, DESTINATION, &[region]) };
    }

    pub fn blit(self, from: vk::Image, to: vk::Image, region: vk::ImageBlit, filter: vk::Filter) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_blit_image(self.raw, from, SOURCE, to, DESTINATION, &[region], filter) };
    }
}
