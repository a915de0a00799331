//! What a pass can ask of the executor's resources while other threads record too.

use std::ops::Deref;

use ash::vk;

use super::{Resources, ring::Block};
use crate::{BufferRange, Descriptor, ImageId, Result, device::lock, error::ensure, graph::Queue};

/// How much of the ring a thread takes at once. That is one lock for each 64 uniforms or more.
const BLOCK_BYTES: u64 = 16 << 10;

/// All that a shared reference to [`Resources`] offers, and room for this frame's uniforms.
pub struct PassResources<'a> {
    all: &'a Resources,
    block: Block,
    /// The queue that the pass is planned for.
    pub(crate) queue: Queue,
}

impl<'a> PassResources<'a> {
    #[inline]
    pub(crate) fn new(all: &'a Resources, queue: Queue) -> Self {
        Self { all, block: Block::default(), queue }
    }

    /// Copies bytes to where this frame can read them as any kind of buffer.
    #[inline(always)]
    pub fn write(&mut self, data: &[u8]) -> Result<BufferRange> {
        loop {
            match self.block.write(data) {
                Some(range) => return Ok(range),
                None => self.next_block(data.len() as u64)?,
            }
        }
    }

    #[inline(never)]
    fn next_block(&mut self, bytes: u64) -> Result<()> {
        self.block = lock(&self.all.ring).reserve(self.all.device(), bytes, BLOCK_BYTES)?;
        Ok(())
    }

    /// See [`Resources::sampled`]. Only the graphics queue can read an image this way if passes can write it.
    #[inline]
    pub fn sampled(&self, id: ImageId, view_type: vk::ImageViewType) -> Result<Descriptor> {
        let queue = self.queue;
        ensure!(
            queue == Queue::Graphics || self.all.image(id)?.concurrent,
            "an image that passes can write must be declared as an import to be read on the {queue} queue"
        );
        self.all.sampled(id, view_type)
    }
}

impl Deref for PassResources<'_> {
    type Target = Resources;

    #[inline]
    fn deref(&self) -> &Resources {
        self.all
    }
}
