//! Uploads and clears, kept until a frame that holds them has been recorded to its end.

use ash::vk;
use rustc_hash::FxHashSet;

use super::{resting, ring::Ring};
use crate::{
    BufferId, BufferRange, Device, ImageId, convert,
    executor::{Commands, EVERYTHING},
    graph::{Access, ClearValue, Extent, ImageInfo, Layout, Stages, State},
};

const WRITING: State =
    State { stages: Stages::ALL_TRANSFER, access: Access::TRANSFER_WRITE, layout: Layout::TRANSFER_DST };

#[derive(Clone, Copy)]
pub(super) enum Source {
    Staged(BufferRange),
    Value(ClearValue),
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// All of an image, so what it held never matters.
    Image(ImageId, vk::Image, ImageInfo),
    Buffer(BufferId, BufferRange),
}

#[derive(Clone, Copy)]
pub(super) struct Upload {
    pub source: Source,
    pub destination: Destination,
    /// How many times the whole destination had been replaced. The next time makes this upload pointless.
    pub version: u64,
}

pub(crate) struct Uploads {
    pub(super) staging: Ring,
    pub(super) queue: Vec<Upload>,
    /// How many of the queue belong to the newest frame.
    pub(super) taken: usize,
    barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
    buffers: FxHashSet<vk::Buffer>,
}

impl Uploads {
    pub(super) fn new() -> Self {
        // A copy to an image starts on a whole texel, and the largest has 16 bytes.
        let staging = Ring::new("staging", vk::BufferUsageFlags::TRANSFER_SRC, 16);
        Self { staging, queue: Vec::new(), taken: 0, barriers: Vec::new(), buffers: FxHashSet::default() }
    }

    /// Gives the whole queue to the frame that is beginning, and frees the staging memory that only `last` needed.
    pub(super) fn take(&mut self, device: &Device, last: u64) {
        self.taken = self.queue.len();
        self.buffers.clear();
        self.buffers.extend(self.queue.iter().filter_map(|upload| match upload.source {
            Source::Staged(range) => Some(range.buffer),
            Source::Value(_) => None,
        }));
        self.staging.seal(device, last, |_, chunk| !self.buffers.contains(&chunk));
        self.staging.end_chunk();
    }

    /// Records the newest frame's uploads. The full barrier that opens its plan comes next.
    #[inline]
    pub fn record(&mut self, commands: Commands<'_>) {
        if self.taken > 0 {
            self.record_taken(commands);
        }
    }

    #[inline(never)]
    fn record_taken(&mut self, commands: Commands<'_>) {
        self.transition(|_| (State { layout: Layout::UNDEFINED, ..EVERYTHING }, WRITING));
        commands.barriers(&[convert::memory_barrier(EVERYTHING, WRITING)], &self.barriers);
        self.buffers.clear();
        for upload in &self.queue[..self.taken] {
            match upload.destination {
                Destination::Image(_, image, info) => {
                    let whole = Extent::Image(info).whole();
                    match upload.source {
                        Source::Staged(range) => commands.copy_texels(range, image, &info, whole, true),
                        Source::Value(value) => commands.clear_image(image, info.format, whole, value),
                    }
                }
                Destination::Buffer(_, to) => {
                    if !self.buffers.insert(to.buffer) {
                        commands.barriers(&[convert::memory_barrier(WRITING, WRITING)], &[]);
                        self.buffers.clear();
                        self.buffers.insert(to.buffer);
                    }
                    match upload.source {
                        Source::Staged(from) => commands.copy_buffer(from, to),
                        Source::Value(value) => commands.fill_buffer(to, value),
                    }
                }
            }
        }
        self.transition(|info| (WRITING, State { layout: resting(info.format).layout, ..EVERYTHING }));
        commands.barriers(&[], &self.barriers);
    }

    fn transition(&mut self, states: impl Fn(&ImageInfo) -> (State, State)) {
        self.barriers.clear();
        for upload in &self.queue[..self.taken] {
            if let Destination::Image(_, image, info) = upload.destination {
                let range = convert::subresources(Extent::Image(info).whole(), convert::aspects(info.format));
                let (src, dst) = states(&info);
                self.barriers.push(convert::image_barrier(image, range, src, dst));
            }
        }
    }
}
