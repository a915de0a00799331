//! Images and buffers that outlive a frame, and the memory that the CPU shares with the device.

mod arena;
pub(crate) mod backing;
pub(crate) mod image;
mod names;
mod pass;
mod ring;
pub(crate) mod rotation;
mod sampler;
mod uploads;

use std::sync::{
    Mutex, RwLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use ash::vk;
use rustc_hash::FxHashMap;

use arena::Arena;
use backing::{Buffer, Home};
use image::{Image, ViewKey};
pub use names::{BufferId, ImageId, ReadbackId, SamplerDesc};
pub use pass::PassResources;
use ring::Ring;
use rotation::Rotation;
use uploads::{Destination, Source, Upload, Uploads};

use crate::{
    BufferRange, Descriptor, Device, MemoryLocation, Result, convert,
    device::{Owned, lock, lock_mut},
    error::ensure,
    graph::{ClearValue, Extent, ImageInfo, Queue, resting},
};

/// How many frames a transient heap, image, buffer or view is kept after its last use.
pub const KEEP_FRAMES: u64 = 64;

struct Entry<T> {
    item: T,
    /// How many frames had begun when it was made. It has no contents until the next one.
    born: u64,
    /// How many times all of it has been replaced.
    version: u64,
}

struct Readback {
    name: String,
    bytes: u64,
    copies: Rotation<Buffer>,
}

/// An executor's textures, meshes, lasting targets, readbacks, samplers and per-frame uniforms.
///
/// Creating, uploading and clearing take effect, in order, when the next frame begins. Frames in flight never see
/// them, and destroying is as safe.
pub struct Resources {
    device: Device,
    images: Arena<Entry<Image>>,
    buffers: Arena<Entry<Buffer>>,
    readbacks: Arena<Readback>,
    samplers: RwLock<FxHashMap<SamplerDesc, Owned<vk::Sampler>>>,
    frames_begun: u64,
    /// Whether the last of them is still being recorded.
    frame_is_open: bool,
    /// How many images and buffers have been destroyed.
    pub(crate) destroyed: u64,
    ring: Mutex<Ring>,
    /// How many of the ring's chunks hold only the open frame's data.
    frame_chunks: AtomicUsize,
    pub(crate) uploads: Uploads,
}

impl Resources {
    pub(crate) fn new(device: &Device) -> Self {
        let limits = device.limits();
        let align = limits.min_uniform_buffer_offset_alignment.max(limits.min_storage_buffer_offset_alignment).max(16);
        Self {
            device: device.clone(),
            images: Arena::default(),
            buffers: Arena::default(),
            readbacks: Arena::default(),
            samplers: RwLock::default(),
            frames_begun: 0,
            destroyed: 0,
            frame_is_open: false,
            ring: Mutex::new(Ring::new("per-frame data", device.any_buffer_usage(), align)),
            frame_chunks: AtomicUsize::default(),
            uploads: Uploads::new(),
        }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Makes an image of zeros. It can always be sampled and copied; `usage` adds to that.
    pub fn create_image(&mut self, name: &str, info: ImageInfo, usage: vk::ImageUsageFlags) -> Result<ImageId> {
        use vk::ImageUsageFlags as Usage;
        let always = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // Drivers compress what passes draw to only while it belongs to one queue family.
        let is_texture = always.contains(usage) && !info.format.is_depth();
        let (usage, home) = (usage | always, if is_texture { Home::Concurrent } else { Home::Own });
        ensure!(!info.format.is_video(), "a video image cannot be made here; import one of your own");
        self.device.check_image(&info, usage)?;
        let item = Image::new(&self.device, name, info, usage, home(MemoryLocation::Device))?;
        let id = ImageId(self.images.insert(Entry { item, born: self.frames_begun, version: 0 }));
        self.clear_image(id, ClearValue::default()).map(|()| id)
    }

    /// Replaces all of a colour image: mip after mip, each with all its layers, packed tightly.
    pub fn upload_image(&mut self, id: ImageId, texels: &[u8]) -> Result<()> {
        let (info, given) = (self.image_info(id)?, texels.len() as u64);
        ensure!(!info.format.is_depth(), "a depth image can be cleared, but not uploaded");
        ensure!(info.samples == 1, "a multisampled image can be cleared, but not uploaded");
        ensure!(given == info.texel_bytes(), "the image takes {} bytes, not {given}", info.texel_bytes());
        let staged = stage_texels(&mut self.uploads.staging, &self.device, &info, texels)?;
        self.replace_image(id, Source::Staged(staged))
    }

    /// Fills all of an image. A compressed one can only be filled with zeros.
    pub fn clear_image(&mut self, id: ImageId, value: ClearValue) -> Result<()> {
        let possible = self.image_info(id)?.format.can_be_cleared() || value == ClearValue::default();
        ensure!(possible, "a compressed image can be cleared only to zeros");
        self.replace_image(id, Source::Value(value))
    }

    fn replace_image(&mut self, id: ImageId, source: Source) -> Result<()> {
        let Entry { item, version, .. } = self.images.get_mut(id.0)?;
        *version += 1;
        let destination = Destination::Image(id, item.raw, item.info);
        self.uploads.queue.push(Upload { source, destination, version: *version, queue: Queue::Graphics });
        Ok(())
    }

    /// What an image is.
    pub fn image_info(&self, id: ImageId) -> Result<ImageInfo> {
        Ok(self.images.get(id.0)?.item.info)
    }

    /// All of an image for a shader to sample, without the graph's knowledge. No pass of that frame may write it.
    #[inline]
    pub fn sampled(&self, id: ImageId, view_type: vk::ImageViewType) -> Result<Descriptor> {
        let Entry { item: image, born, .. } = self.images.get(id.0)?;
        let filled = *born < self.frames_begun || !self.frame_is_open;
        ensure!(filled, "an image that is made during a frame cannot be used until the next");
        let (range, format) = (Extent::Image(image.info).whole(), image.info.format);
        let view = image
            .view(&self.device, ViewKey { range, view_type, aspects: convert::read_aspect(format), slices: false })?;
        Ok(Descriptor::SampledImage(view, convert::layout(resting(format).layout)))
    }

    /// Destroys an image once no frame in flight can use it. A stale handle is ignored.
    pub fn destroy_image(&mut self, id: ImageId) {
        self.images.remove(id.0);
        self.destroyed += 1;
    }

    /// Makes a buffer of zeros, for any use. Its size is rounded up to whole words.
    pub fn create_buffer(&mut self, name: &str, bytes: u64) -> Result<BufferId> {
        self.device.check_buffer(bytes)?;
        let home = Home::Concurrent(MemoryLocation::Device);
        let item = self.device.buffer(name, bytes.next_multiple_of(4), self.device.any_buffer_usage(), home)?;
        let id = BufferId(self.buffers.insert(Entry { item, born: self.frames_begun, version: 0 }));
        self.fill_buffer(id, 0).map(|()| id)
    }

    /// Replaces part of a buffer.
    pub fn write_buffer(&mut self, id: BufferId, offset: u64, data: &[u8]) -> Result<()> {
        let (whole, bytes) = (self.buffer(id)?, data.len() as u64);
        let fits = offset.checked_add(bytes).is_some_and(|end| end <= whole.bytes);
        ensure!(fits, "{bytes} bytes at {offset} do not fit a buffer of {}", whole.bytes);
        if data.is_empty() {
            return Ok(());
        }
        let staged = self.uploads.staging.write(&self.device, data)?;
        self.replace_bytes(id, whole.skip(offset).take(bytes), Source::Staged(staged))
    }

    /// Fills a buffer with one word.
    pub fn fill_buffer(&mut self, id: BufferId, word: u32) -> Result<()> {
        self.replace_bytes(id, self.buffer(id)?, Source::Value(ClearValue([word; 4])))
    }

    fn replace_bytes(&mut self, id: BufferId, range: BufferRange, source: Source) -> Result<()> {
        let Entry { item, version, .. } = self.buffers.get_mut(id.0)?;
        *version += u64::from(range.bytes == item.bytes);
        let destination = Destination::Buffer(id, range);
        self.uploads.queue.push(Upload { source, destination, version: *version, queue: Queue::Graphics });
        Ok(())
    }

    /// All of a buffer, to read without the graph's knowledge. No pass of that frame may write it.
    #[inline]
    pub fn buffer(&self, id: BufferId) -> Result<BufferRange> {
        let buffer = &self.buffers.get(id.0)?.item;
        Ok(BufferRange { buffer: buffer.handle.raw, offset: 0, bytes: buffer.bytes })
    }

    /// Destroys a buffer once no frame in flight can use it. A stale handle is ignored.
    pub fn destroy_buffer(&mut self, id: BufferId) {
        self.buffers.remove(id.0);
        self.destroyed += 1;
    }

    /// Makes a buffer for the CPU to read. Import it, and have a pass write all of it: each frame gets its own copy.
    pub fn create_readback(&mut self, name: &str, bytes: u64) -> Result<ReadbackId> {
        self.device.check_buffer(bytes)?;
        Ok(ReadbackId(self.readbacks.insert(Readback { name: name.into(), bytes, copies: Rotation::default() })))
    }

    /// The newest finished frame that wrote a readback, and what it wrote. It never waits.
    pub fn read(&self, id: ReadbackId) -> Option<(u64, &[u8])> {
        let (frame, copy) = self.readbacks.get(id.0).ok()?.copies.newest(&self.device)?;
        copy.memory.as_ref()?.invalidate().ok()?;
        // SAFETY: the copy is mapped, and no frame writes it again until `self` is borrowed uniquely.
        Some((frame, unsafe { std::slice::from_raw_parts(copy.mapped(), copy.bytes as usize) }))
    }

    /// Destroys a readback once no frame in flight can use it. A stale handle is ignored.
    pub fn destroy_readback(&mut self, id: ReadbackId) {
        self.readbacks.remove(id.0);
    }

    /// Copies bytes to where the open frame, or else the next, can read them as any kind of buffer.
    #[inline]
    pub fn write(&mut self, data: &[u8]) -> Result<BufferRange> {
        lock_mut(&mut self.ring).write(&self.device, data)
    }

    /// The bytes that [`Resources::write`] put at `range` for the next frame. Reading such memory can be slow.
    pub fn written(&mut self, range: BufferRange) -> Option<&[u8]> {
        lock_mut(&mut self.ring).written(range)
    }

    #[inline]
    pub(crate) fn image(&self, id: ImageId) -> Result<&Image> {
        Ok(&self.images.get(id.0)?.item)
    }

    /// The copy of a readback that `frame` writes.
    pub(crate) fn readback_for(&mut self, id: ReadbackId, frame: u64) -> Result<BufferRange> {
        let Readback { name, bytes, copies } = self.readbacks.get_mut(id.0)?;
        let copy = copies.take_turn(&self.device, frame, || {
            let copy = self.device.buffer(
                name,
                *bytes,
                self.device.any_buffer_usage(),
                Home::Concurrent(MemoryLocation::Readback),
            )?;
            // SAFETY: the copy is mapped and new. Zeros keep `read` from showing memory that was never written.
            unsafe { copy.mapped().write_bytes(0, *bytes as usize) };
            copy.memory.iter().try_for_each(|memory| memory.flush()).map(|()| copy)
        })?;
        Ok(BufferRange { buffer: copy.handle.raw, offset: 0, bytes: *bytes })
    }

    /// Whether the frame that is beginning writes a readback.
    #[inline]
    pub(crate) fn is_reading_back(&self) -> bool {
        self.readbacks.values().any(|readback| readback.copies.current().is_some())
    }

    /// Says whether `frame` fills its readbacks.
    #[inline]
    pub(crate) fn settle_readbacks(&mut self, frame: u64, filled: bool) {
        self.readbacks.values_mut().for_each(|readback| readback.copies.settle(frame, filled));
    }

    #[inline]
    pub(crate) fn open_frame(&mut self) {
        self.frame_is_open = true;
        self.frame_chunks = lock_mut(&mut self.ring).full_chunks().into();
    }

    /// Lets the device see all that has been [written](Resources::write) for the open frame so far.
    #[inline]
    pub(crate) fn flush_writes(&self) -> Result<()> {
        let ring = lock(&self.ring);
        self.frame_chunks.store(ring.full_chunks(), Relaxed);
        ring.flush()
    }

    /// Gives what was written to `frame`. Unless that is `all` of it, what came after its last recording is kept.
    #[inline]
    pub(crate) fn close_frame(&mut self, frame: u64, all: bool) {
        self.frame_is_open = false;
        let chunks = *self.frame_chunks.get_mut();
        lock_mut(&mut self.ring).seal(&self.device, frame, |position, _| all || position < chunks);
    }

    /// Forgets the `last` frame's uploads if it `delivered` them, and gives the rest to the frame that is beginning.
    #[inline]
    pub(crate) fn begin(&mut self, last: u64, delivered: bool) -> Result<()> {
        self.frames_begun += 1;
        if self.uploads.queue.is_empty() && self.uploads.staging.is_empty() {
            Ok(())
        } else {
            self.take_uploads(last, delivered)
        }
    }

    #[inline(never)]
    fn take_uploads(&mut self, last: u64, delivered: bool) -> Result<()> {
        self.uploads.queue.drain(..if delivered { self.uploads.taken } else { 0 });
        self.uploads.taken = 0;
        // Vulkan cannot clear a compressed image, so one that has had no upload gets one of zeros.
        for upload in &mut self.uploads.queue {
            if let (Source::Value(_), Destination::Image(id, _, info)) = (upload.source, upload.destination)
                && !info.format.can_be_cleared()
                && self.images.get(id.0).is_ok_and(|image| image.version == upload.version)
            {
                let zeros = vec![0; info.texel_bytes() as usize];
                upload.source = Source::Staged(stage_texels(&mut self.uploads.staging, &self.device, &info, &zeros)?);
            }
        }
        let has_transfer_queue = self.device.queues().transfer;
        self.uploads.queue.retain_mut(|upload| {
            let found = match upload.destination {
                Destination::Image(id, ..) => self.images.get(id.0).map(|it| (it.version, it.born, it.item.concurrent)),
                Destination::Buffer(id, _) => self.buffers.get(id.0).map(|it| (it.version, it.born, true)),
            };
            let Ok((version, born, concurrent)) = found else { return false };
            // No earlier frame can be using something new, so its upload need not wait for the graphics queue.
            let is_new = born + 1 == self.frames_begun;
            let early = has_transfer_queue && is_new && concurrent && upload.suits_transfer_queue();
            upload.queue = if early { Queue::Transfer } else { Queue::Graphics };
            version == upload.version
        });
        self.uploads.take(&self.device, last);
        self.uploads.staging.flush()
    }
}

/// A copy to an image starts on a whole texel and a whole word.
fn stage_texels(staging: &mut Ring, device: &Device, info: &ImageInfo, texels: &[u8]) -> Result<BufferRange> {
    let multiple = u64::from(info.format.texel_bytes()) * 4;
    let mut block = staging.reserve(device, texels.len() as u64 + multiple, 0)?;
    block.skip_to_multiple(multiple);
    Ok(block.write(texels).unwrap_or_default())
}
