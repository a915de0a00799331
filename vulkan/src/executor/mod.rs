//! Records compiled frames into command buffers that it is handed.
//!
//! Beginning a frame does all that needs the executor to itself: it gives the plan memory, binds the imports and lays
//! out the segments. Recording then only reads that, and keeps its own state on a desk, so any thread can record any
//! segment.

mod bound;
mod callbacks;
mod context;
mod descriptors;
mod desk;
mod draws;
mod histories;
mod imports;
mod needs;
mod ownership;
mod parts;
mod pools;
mod program;
mod queries;
mod record;
mod renderings;
mod requirements;
mod secondaries;
mod segments;
mod shared;
mod slot;
mod targets;
mod transfer;
mod transients;

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use ash::vk;

pub use callbacks::Callbacks;
pub use context::PassContext;
pub use imports::{Bind, HostBuffer, HostImage, HostStructure, Target};
pub use parts::{MAX_PARTS, Parts};
pub use queries::{Measurement, Measurements, Queries};
pub use segments::{FrameSegment, Progress, Signal};

use crate::{
    Device, Error, Resources, Result,
    commands::Commands,
    device::Timeline,
    error::ensure,
    graph::{Compiled, Declarations, Extent, Memory, Queue, Queues, Requirements, ResourceId, Usages},
};

/// A frame that has begun and is not recorded to its end.
struct Open {
    plan: u64,
    passes: usize,
    /// How many segments [`Executor::record`] has got through.
    in_order: usize,
    /// A callback failed, so the frame's results mean nothing.
    spoiled: AtomicBool,
}

/// Gives plans their memory and records them. It never submits, waits or touches a queue, and a steady frame
/// allocates and creates nothing.
///
/// Pass it to [`Compiler::compile`](crate::graph::Compiler::compile) as the source of sizes.
pub struct Executor {
    /// What outlives a frame.
    pub resources: Resources,
    /// What the frames that are compiled and begun from now on measure.
    pub queries: Queries,
    histories: histories::Histories,
    targets: targets::Targets,
    program: program::Program,
    meter: queries::Meter,
    segments: segments::Segments,
    desks: desk::Desks,
    secondaries: secondaries::Secondaries,
    /// The newest frame of this executor, and whether it was recorded to its end.
    frame: u64,
    complete: bool,
    open: Option<Open>,
    timeline: Timeline,
    device: Device,
}

impl Executor {
    /// An executor that holds nothing yet.
    pub fn new(device: &Device) -> Self {
        Self {
            resources: Resources::new(device),
            queries: Queries::default(),
            histories: histories::Histories::default(),
            targets: targets::Targets::new(),
            program: program::Program::default(),
            meter: queries::Meter::default(),
            segments: segments::Segments::default(),
            desks: desk::Desks::default(),
            secondaries: secondaries::Secondaries::default(),
            frame: 0,
            complete: false,
            open: None,
            timeline: Timeline::new(device),
            device: device.clone(),
        }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Starts a frame and gives its number, for [`Executor::finish_frame`]. A frame that is still open is abandoned.
    ///
    /// Each import that the plan touches needs one of `binds`. After an error, another frame can begin. It is an
    /// error to begin one while [`MAX_UNFINISHED_FRAMES`](crate::MAX_UNFINISHED_FRAMES) are unfinished.
    ///
    /// # Safety
    /// Each of the host's images, buffers and structures among `binds` is of this device, has memory, is what it and its declaration
    /// say, and stays alive until the frame has finished or is given up. An image's `identity` is 0, or differs from
    /// that of every earlier image with the same handle.
    pub unsafe fn begin(&mut self, frame: &Declarations, compiled: &Compiled, binds: &[Bind]) -> Result<u64> {
        if self.open.take().is_some() {
            self.timeline.abandon();
            self.resources.close_frame(self.frame, false);
        }
        let number = self.timeline.take_number().inspect_err(|_| self.abandon())?;
        let delivered = std::mem::take(&mut self.complete) && !self.device.is_discarded(self.frame);
        if !delivered {
            self.settle(self.frame, false);
            self.device.forget_discarded(self.frame);
        }
        let last = std::mem::take(&mut self.frame);
        let turned = self.histories.begin(&mut self.resources, frame, &compiled.plan, delivered);
        let prepared = self
            .resources
            .begin(last, delivered)
            .and(turned)
            .and_then(|()| self.prepare(frame, compiled, binds, number));
        if let Err(error) = prepared {
            self.settle(number, false);
            self.abandon();
            return Err(error);
        }
        self.frame = number;
        self.resources.open_frame();
        self.timeline.open(number);
        self.desks.begin_frame(number);
        let (plan, passes) = (compiled.plan.id, frame.passes().len());
        self.open = Some(Open { plan, passes, in_order: 0, spoiled: AtomicBool::new(false) });
        Ok(number)
    }

    #[inline]
    fn prepare(&mut self, frame: &Declarations, compiled: &Compiled, binds: &[Bind], number: u64) -> Result<()> {
        let Self { device, resources, targets, program, .. } = self;
        let binds = binds.iter().chain(&self.histories.binds);
        targets.prepare(device, resources, (frame, compiled), binds, program, number)?;
        program.renderings.resize(frame);
        if self.queries != Queries::default() {
            self.meter.begin(device, self.queries, compiled, number)?;
        }
        let extras = segments::Extras {
            graphics_uploads: resources.uploads.has_any_for(Queue::Graphics),
            transfer_uploads: resources.uploads.has_any_for(Queue::Transfer),
            readbacks: resources.is_reading_back(),
        };
        self.segments.lay_out(device, compiled, program, extras)
    }

    /// A view of all of an image, for a descriptor array, or `None` if no pass that runs samples or stores to it. It
    /// serves every pass of the frame that began last. A transient's is the same in later frames too, until
    /// [`Executor::view_edition`] changes.
    pub fn view(&self, compiled: &Compiled, resource: ResourceId, camera: usize) -> Result<Option<vk::ImageView>> {
        self.targets.whole_view(&self.resources, &compiled.plan, resource, camera)
    }

    /// A number that changes whenever transients may have other views, which is with each new plan.
    pub fn view_edition(&self) -> u64 {
        self.targets.edition
    }

    /// The segments of the frame that began last, in the order to submit them.
    pub fn segments(&self) -> &[FrameSegment] {
        &self.segments.list
    }

    /// Records one segment of the open frame, calling back once for each pass that runs. Threads can record different
    /// segments at once, in any order. When all are recorded, call [`Executor::end`].
    ///
    /// When a callback fails, the rest of this call's are skipped, but its barriers are still recorded. So the command
    /// buffer stays valid, and the caller may go on with the frame or [abandon](Executor::abandon) it.
    ///
    /// # Safety
    /// - `command_buffer` is primary, of the family of the segment's queue, recording and outside any render pass. No
    ///   other thread is using its pool.
    /// - `frame` and `compiled` are as they were given to [`Executor::begin`], and the host's imports are what they
    ///   were declared to be, in the declared states.
    /// - What the callback records is valid Vulkan usage, through [`PassContext`]'s methods too: the handles that it
    ///   gives them live until the frame has finished. The only graph resources that it touches are those that the
    ///   pass declared, in the ways declared.
    /// - A frame's command buffers are submitted once, after those of earlier frames, in the order of their segments,
    ///   each to its segment's queue with its waits and signal; or none of them is. None of an abandoned or discarded
    ///   frame's is, and none after the executor is dropped.
    pub unsafe fn record_segment(
        &self,
        segment: usize,
        command_buffer: vk::CommandBuffer,
        frame: &Declarations,
        compiled: &Compiled,
        callback: impl FnMut(&mut PassContext<'_>) -> Result<()>,
    ) -> Result<()> {
        let open = self.open_with(frame, compiled)?;
        ensure!(open.in_order == 0, "a frame that `record` has started on cannot go on by segments");
        let stretch = Stretch { segments: segment..segment.saturating_add(1), one_queue: false };
        self.record_stretch(open, stretch, command_buffer, frame, compiled, callback)
    }

    /// Ends a frame that was recorded by segments. It stays open if one is missing that is not idle.
    pub fn end(&mut self) -> Result<()> {
        let filled = !self.open.as_ref().ok_or_else(not_open)?.spoiled.load(Relaxed);
        self.segments.ensure_recorded()?;
        self.settle(self.frame, filled);
        self.timeline.close();
        (self.open, self.complete) = (None, true);
        self.resources.close_frame(self.frame, true);
        Ok(())
    }

    /// Records the open frame up to its next cut or its end, all for the graphics queue and with no semaphores. That
    /// works for any frame, but work for the other queues then overlaps with nothing.
    ///
    /// # Safety
    /// As for [`Executor::record_segment`], with every command buffer for the graphics queue.
    pub unsafe fn record(
        &mut self,
        command_buffer: vk::CommandBuffer,
        frame: &Declarations,
        compiled: &Compiled,
        callback: impl FnMut(&mut PassContext<'_>) -> Result<()>,
    ) -> Result<Progress> {
        let open = self.open_with(frame, compiled)?;
        let (segments, progress) = self.up_to_next_stop(open)?;
        let (end, stretch) = (segments.end, Stretch { segments, one_queue: true });
        let recorded = self.record_stretch(open, stretch, command_buffer, frame, compiled, callback);
        // After a failure at the end, one more call ends the frame.
        self.open.iter_mut().for_each(|open| open.in_order = end);
        recorded?;
        self.arrive(progress)
    }

    /// What [`Executor::record`] has still to record.
    pub fn segments_left(&self) -> &[FrameSegment] {
        self.open.as_ref().map_or(&[], |open| &self.segments.list[open.in_order..])
    }

    /// Stands in for a call to [`Executor::record`] that would find only [idle](FrameSegment::idle) segments.
    pub fn skip(&mut self) -> Result<Progress> {
        let (segments, progress) = self.up_to_next_stop(self.open.as_ref().ok_or_else(not_open)?)?;
        for index in segments.clone() {
            ensure!(self.segments.list[index].idle, "segment {index} cannot be skipped, since it is not idle");
        }
        self.open.iter_mut().for_each(|open| open.in_order = segments.end);
        self.arrive(progress)
    }

    #[inline]
    fn open_with(&self, frame: &Declarations, compiled: &Compiled) -> Result<&Open> {
        let open = self.open.as_ref().ok_or_else(not_open)?;
        let same = (open.plan, open.passes) == (compiled.plan.id, frame.passes().len());
        ensure!(same, "a frame must be recorded from the declarations and the plan that it began with");
        Ok(open)
    }

    #[inline]
    fn up_to_next_stop(&self, open: &Open) -> Result<(Range<usize>, Progress)> {
        let start = open.in_order;
        ensure!(
            !self.segments.any_taken(start),
            "a frame that is being recorded by segments cannot go on with `record`"
        );
        let mut ends = (start + 1..).zip(&self.segments.list[start..]);
        let stop = ends.find_map(|(end, segment)| Some((start..end, segment.then?)));
        Ok(stop.unwrap_or((start..start, Progress::Finished)))
    }

    #[inline]
    fn arrive(&mut self, progress: Progress) -> Result<Progress> {
        if progress == Progress::Finished {
            self.end()?;
        }
        Ok(progress)
    }

    #[inline]
    fn record_stretch(
        &self,
        open: &Open,
        stretch: Stretch,
        command_buffer: vk::CommandBuffer,
        frame: &Declarations,
        compiled: &Compiled,
        mut callback: impl FnMut(&mut PassContext<'_>) -> Result<()>,
    ) -> Result<()> {
        stretch.segments.clone().try_for_each(|index| self.segments.take(index))?;
        let Self { resources, targets, program, desks, secondaries, frame: number, .. } = self;
        let (number, sheet) = (*number, self.meter.sheets.current());
        let shared = shared::Shared { number, frame, compiled, program, targets, resources, desks, secondaries, sheet };
        let commands = Commands { device: self.device.raw(), raw: command_buffer };
        let recorded = desks.with(|desk| {
            let mut recorder = record::Recorder::new(&shared, commands, desk, stretch.one_queue);
            for index in stretch.segments {
                recorder.segment(index, &self.segments.list[index], self.segments.duties[index], &mut callback);
            }
            recorder.error.map_or(Ok(()), Err)
        });
        recorded.and(resources.flush_writes()).inspect_err(|_| open.spoiled.store(true, Relaxed))
    }

    /// Gives up the open frame, if there is one, and whatever was [written](Resources::write) for it or for the next.
    ///
    /// None of its commands may be submitted, and the next frame repeats its uploads. For a frame that was recorded to
    /// its end, see [`Device::discard_frame`].
    pub fn abandon(&mut self) {
        self.timeline.abandon();
        self.open = None;
        self.segments.clear();
        self.resources.close_frame(self.frame, true);
    }

    /// Says that the device has finished this frame and this executor's earlier ones, which frees what they held and
    /// makes their readbacks and measurements available. A [`Gpu`](crate::Gpu) does this itself.
    ///
    /// # Safety
    /// Each of those frames has completed, as a fence or semaphore wait has shown, or will never be submitted.
    pub unsafe fn finish_frame(&self, frame: u64) {
        // SAFETY: the caller's promise.
        unsafe { self.timeline.finish(frame) };
    }

    /// What the newest finished frame that had [`Executor::queries`] on measured. It never waits.
    pub fn measurements(&mut self) -> Result<Option<&Measurements>> {
        self.meter.newest(&self.device)
    }

    /// Says whether a frame's results count.
    #[inline]
    fn settle(&mut self, frame: u64, filled: bool) {
        self.meter.sheets.settle(frame, filled);
        self.resources.settle_readbacks(frame, filled);
    }
}

/// Segments that go into one command buffer.
struct Stretch {
    segments: Range<usize>,
    /// They all go to the graphics queue, whichever they were planned for.
    one_queue: bool,
}

#[cold]
fn not_open() -> Error {
    Error::Invalid("no frame is open: call `begin` first".into())
}

impl Memory for Executor {
    fn identity(&self) -> u64 {
        self.targets.transients.sizes.identity
    }

    fn requirements(&mut self, extent: &Extent, usages: Usages) -> Result<Requirements, String> {
        self.targets.transients.sizes.of(&self.device, extent, usages).map_err(|error| error.to_string())
    }

    fn max_heap_bytes(&self) -> u64 {
        let page = self.device.limits().buffer_image_granularity;
        self.device.max_allocation_bytes() / page * page
    }

    fn queues(&self) -> Queues {
        if self.queries.time { self.device.timed_queues() } else { self.device.queues() }
    }
}
