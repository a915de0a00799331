//! Uploads and clears, kept until a frame that holds them has been recorded to its end.

use std::sync::Mutex;

use ash::vk;
use rustc_hash::FxHashSet;

use super::ring::Ring;
use crate::{
    BufferId, BufferRange, Device, ImageId,
    commands::{Commands, EVERYTHING, packed_bytes},
    convert,
    device::{lock, lock_mut},
    graph::{Access, ClearValue, Extent, ImageInfo, Layout, Queue, Stages, State, resting},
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
    pub queue: Queue,
}

impl Upload {
    /// That queue cannot clear an image, and copies only from whole words.
    pub fn suits_transfer_queue(&self) -> bool {
        match (self.source, self.destination) {
            (_, Destination::Buffer(..)) => true,
            (Source::Value(_), Destination::Image(..)) => false,
            (Source::Staged(_), Destination::Image(_, _, info)) => {
                let whole = Extent::Image(info).whole();
                (0..info.mips - 1).all(|mip| packed_bytes(&info, whole, mip).is_multiple_of(4))
            }
        }
    }
}

#[derive(Default)]
struct Scratch {
    barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
    buffers: FxHashSet<vk::Buffer>,
}

pub(crate) struct Uploads {
    pub(super) staging: Ring,
    pub(super) queue: Vec<Upload>,
    /// How many of the queue belong to the newest frame.
    pub(super) taken: usize,
    scratch: Mutex<Scratch>,
}

impl Uploads {
    pub(super) fn new() -> Self {
        let staging = Ring::new("staging", vk::BufferUsageFlags::TRANSFER_SRC, 16);
        Self { staging, queue: Vec::new(), taken: 0, scratch: Mutex::default() }
    }

    /// Gives the whole queue to the frame that is beginning, and frees the staging memory that only `last` needed.
    pub(super) fn take(&mut self, device: &Device, last: u64) {
        self.taken = self.queue.len();
        let buffers = &mut lock_mut(&mut self.scratch).buffers;
        buffers.clear();
        buffers.extend(self.queue.iter().filter_map(|upload| match upload.source {
            Source::Staged(range) => Some(range.buffer),
            Source::Value(_) => None,
        }));
        self.staging.seal(device, last, |_, chunk| !buffers.contains(&chunk));
        self.staging.end_chunk();
    }

    fn taken_for(&self, queue: Queue) -> impl Iterator<Item = &Upload> {
        self.queue.iter().take(self.taken).filter(move |upload| upload.queue == queue)
    }

    /// Whether the newest frame has uploads for this queue.
    #[inline]
    pub fn has_any_for(&self, queue: Queue) -> bool {
        self.taken_for(queue).next().is_some()
    }

    /// Records the newest frame's uploads for one queue. They follow all earlier work there, and all later work sees them.
    #[inline(never)]
    pub fn record(&self, commands: Commands<'_>, queue: Queue) {
        let Scratch { barriers, buffers } = &mut *lock(&self.scratch);
        self.transitions(queue, barriers, |_| (EVERYTHING, WRITING));
        commands.barriers(&[convert::memory_barrier(EVERYTHING, WRITING)], barriers);
        buffers.clear();
        for upload in self.taken_for(queue) {
            match upload.destination {
                Destination::Image(_, image, info) => {
                    let whole = Extent::Image(info).whole();
                    match upload.source {
                        Source::Staged(range) => commands.copy_texels(range, image, &info, whole, true),
                        Source::Value(value) => commands.clear_image(image, info.format, whole, value),
                    }
                }
                Destination::Buffer(_, to) => {
                    if !buffers.insert(to.buffer) {
                        commands.barriers(&[convert::memory_barrier(WRITING, WRITING)], &[]);
                        buffers.clear();
                        buffers.insert(to.buffer);
                    }
                    match upload.source {
                        Source::Staged(from) => commands.copy_buffer(from, to),
                        Source::Value(value) => commands.fill_buffer(to, value),
                    }
                }
            }
        }
        self.transitions(queue, barriers, |info| (WRITING, State::anything(resting(info.format).layout)));
        commands.barriers(&[convert::memory_barrier(WRITING, EVERYTHING)], barriers);
    }

    fn transitions(
        &self,
        queue: Queue,
        barriers: &mut Vec<vk::ImageMemoryBarrier2<'static>>,
        states: impl Fn(&ImageInfo) -> (State, State),
    ) {
        barriers.clear();
        for upload in self.taken_for(queue) {
            if let Destination::Image(_, image, info) = upload.destination {
                let range = convert::barrier_range(&info, Extent::Image(info).whole());
                let (src, dst) = states(&info);
                barriers.push(convert::image_barrier(image, range, src, dst));
            }
        }
    }
}
