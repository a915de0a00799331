//! What one thread needs to itself while it records a command buffer.

use std::sync::Mutex;

use ash::vk;

use super::bound::Bound;
use crate::device::{lock, lock_mut};

/// Lists that are filled for one command at a time.
#[derive(Default)]
pub(super) struct Scratch {
    pub attachments: Vec<vk::RenderingAttachmentInfo<'static>>,
    pub images: Vec<vk::ImageMemoryBarrier2<'static>>,
    pub buffers: Vec<vk::BufferMemoryBarrier2<'static>>,
    pub label: Vec<u8>,
}

pub(super) struct Desk {
    pub bound: Bound,
    pub scratch: Scratch,
}

/// There are as many desks as threads have ever recorded at once.
#[derive(Default)]
pub(super) struct Desks {
    #[allow(clippy::vec_box, reason = "a desk is several KiB, and is taken out and put back for each command buffer")]
    free: Mutex<Vec<Box<Desk>>>,
    frame: u64,
}

impl Desks {
    #[inline]
    pub fn begin_frame(&mut self, frame: u64) {
        self.frame = frame;
        lock_mut(&mut self.free).iter_mut().for_each(|desk| desk.bound.pools.begin_frame(frame));
    }

    /// Lends a desk, which knows of nothing that is bound.
    #[inline]
    pub fn with<T>(&self, work: impl FnOnce(&mut Desk) -> T) -> T {
        let free = lock(&self.free).pop();
        let mut desk = free.unwrap_or_else(|| self.new_desk());
        desk.bound.forget();
        let result = work(&mut desk);
        lock(&self.free).push(desk);
        result
    }

    #[cold]
    fn new_desk(&self) -> Box<Desk> {
        let mut desk = Box::new(Desk { bound: Bound::new(), scratch: Scratch::default() });
        desk.bound.pools.begin_frame(self.frame);
        desk
    }
}
