//! Mapped memory that the CPU fills for one frame, and that is used again when that frame has finished.

use ash::vk;

use super::backing::{Buffer, Home};
use crate::{BufferRange, Device, MemoryLocation, Result, device::Allocation};

const CHUNK_BYTES: u64 = 256 << 10;

/// Chunks go sooner than other things, because loading a scene leaves a copy of it here.
const KEEP_CHUNK_FRAMES: u64 = 8;

/// Part of a chunk that one thread fills, with no lock.
#[derive(Default)]
pub(crate) struct Block {
    buffer: vk::Buffer,
    /// The chunk's first byte.
    mapped: *mut u8,
    free: std::ops::Range<u64>,
    /// One less than the ring's alignment.
    mask: u64,
}

// SAFETY: the pointer is to mapped memory, which belongs to no thread, and only `&mut self` writes through it.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    /// Makes the next write start at a multiple of any number.
    pub fn skip_to_multiple(&mut self, bytes: u64) {
        self.free.start = self.free.start.next_multiple_of(bytes);
    }

    /// `None` if it does not fit.
    #[inline(always)]
    pub fn write(&mut self, data: &[u8]) -> Option<BufferRange> {
        let (offset, bytes) = (self.free.start, data.len() as u64);
        (offset + bytes.max(1) <= self.free.end).then(|| {
            // SAFETY: the range lies in the mapped chunk, nothing else has it, and its frame is not submitted yet.
            unsafe { self.mapped.add(offset as usize).copy_from_nonoverlapping(data.as_ptr(), data.len()) };
            self.free.start = (offset + bytes + self.mask) & !self.mask;
            BufferRange { buffer: self.buffer, offset, bytes }
        })
    }
}

pub(crate) struct Ring {
    name: &'static str,
    usage: vk::BufferUsageFlags,
    /// Chunks that hold something which is still to be read. The last one is being filled.
    open: Vec<Buffer>,
    /// What is left of that last one.
    rest: Block,
    sealed: Vec<Sealed>,
    /// How many times it has been sealed, which is once a frame.
    seals: u64,
}

struct Sealed {
    chunk: Buffer,
    /// The one frame that reads it.
    frame: u64,
    /// [`Ring::seals`] at the time.
    since: u64,
}

impl Ring {
    /// `align` is a power of two.
    pub fn new(name: &'static str, usage: vk::BufferUsageFlags, align: u64) -> Self {
        let rest = Block { mask: align - 1, ..Block::default() };
        Self { name, usage, open: Vec::new(), rest, sealed: Vec::new(), seals: 0 }
    }

    #[inline]
    pub fn write(&mut self, device: &Device, data: &[u8]) -> Result<BufferRange> {
        if let Some(written) = self.rest.write(data) {
            return Ok(written);
        }
        self.open_chunk(device, data.len() as u64)?;
        Ok(self.rest.write(data).unwrap_or_default())
    }

    /// A block of at least `bytes`, and of `wanted` if the chunk has that much left. It may be written until the ring
    /// is next sealed.
    #[inline]
    pub fn reserve(&mut self, device: &Device, bytes: u64, wanted: u64) -> Result<Block> {
        let bytes = bytes.max(1);
        if self.rest.free.start + bytes > self.rest.free.end {
            self.open_chunk(device, bytes)?;
        }
        let Block { ref mut free, mask, .. } = self.rest;
        let taken = free.start..free.end.min(free.start + bytes.max(wanted));
        free.start = (taken.end + mask) & !mask;
        Ok(Block { free: taken, ..self.rest })
    }

    #[cold]
    fn open_chunk(&mut self, device: &Device, bytes: u64) -> Result<()> {
        let fitting =
            self.sealed.iter().enumerate().filter(|(_, it)| it.chunk.bytes >= bytes && device.has_finished(it.frame));
        // Taking the newest lets the chunks that are not needed grow old.
        let best = fitting.min_by_key(|(_, it)| (it.chunk.bytes, std::cmp::Reverse(it.frame)));
        let chunk = match best {
            Some((index, _)) => self.sealed.swap_remove(index).chunk,
            None => {
                let bytes = bytes.max(1).next_multiple_of(CHUNK_BYTES);
                device.buffer(self.name, bytes, self.usage, Home::Concurrent(MemoryLocation::Upload))?
            }
        };
        self.rest = Block { buffer: chunk.handle.raw, mapped: chunk.mapped(), free: 0..chunk.bytes, ..self.rest };
        self.open.push(chunk);
        Ok(())
    }

    /// What was written at `range`, if that is in an open chunk.
    pub fn written(&self, range: BufferRange) -> Option<&[u8]> {
        let chunk = self.open.iter().rfind(|chunk| chunk.handle.raw == range.buffer)?;
        // SAFETY: the range lies in the mapped chunk. Its one caller borrows the resources uniquely, so no block is
        // being filled meanwhile.
        (range.offset.checked_add(range.bytes)? <= chunk.bytes).then(|| unsafe {
            std::slice::from_raw_parts(chunk.mapped().add(range.offset as usize), range.bytes as usize)
        })
    }

    /// Lets the device see all that has been written.
    #[inline]
    pub fn flush(&self) -> Result<()> {
        self.open.iter().filter_map(|chunk| chunk.memory.as_ref()).try_for_each(Allocation::flush)
    }

    /// Whether it holds no memory.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.sealed.is_empty()
    }

    /// How many chunks no later write can reach.
    #[inline]
    pub fn full_chunks(&self) -> usize {
        self.open.len().saturating_sub(1)
    }

    /// Makes the next write start a chunk.
    pub fn end_chunk(&mut self) {
        self.rest.free = 0..0;
    }

    /// Gives up the open chunks, by position and handle, that no frame but `frame` will read.
    pub fn seal(&mut self, device: &Device, frame: u64, mut done: impl FnMut(usize, vk::Buffer) -> bool) {
        self.seals += 1;
        let last = self.open.last().map(|chunk| chunk.handle.raw);
        let mut positions = 0..;
        let chunks = self.open.extract_if(.., |chunk| done(positions.next().unwrap_or_default(), chunk.handle.raw));
        self.sealed.extend(chunks.map(|chunk| Sealed { chunk, frame, since: self.seals }));
        self.sealed.retain(|it| it.since + KEEP_CHUNK_FRAMES > self.seals || !device.has_finished(it.frame));
        if last != self.open.last().map(|chunk| chunk.handle.raw) {
            self.end_chunk();
        }
    }
}
