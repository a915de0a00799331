//! Records compiled frames into command buffers that it is handed.

mod bound;
mod callbacks;
mod commands;
mod context;
mod descriptors;
mod imports;
mod pools;
mod program;
mod queries;
mod record;
mod requirements;
mod targets;
mod transfer;
mod transients;

use ash::vk;

pub use callbacks::Callbacks;
pub(crate) use commands::{Commands, EVERYTHING};
pub use context::PassContext;
pub use imports::{Bind, HostBuffer, HostImage, Target};
pub use queries::{Measurement, Measurements, Queries};

use crate::{
    Device, Error, Resources, Result, convert,
    device::Timeline,
    error::ensure,
    graph::{Access, Compiled, Declarations, Layout, PassId, Rect, Span, Stages, State},
};

/// Where recording stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// At a cut. Record the host's own work, and then call [`Executor::record`] again.
    Cut {
        /// The cut.
        pass: PassId,
        /// Its camera, unless it comes once a frame.
        camera: Option<usize>,
    },
    /// At the end of the frame.
    Finished,
}

/// A frame that has begun and is not recorded to its end.
#[derive(Clone, Copy)]
struct Open {
    plan: u64,
    passes: usize,
    next_op: usize,
    started: bool,
    /// A callback failed, so the frame's results mean nothing.
    spoiled: bool,
    /// How many of the ring's chunks hold only this frame's data.
    ring_chunks: usize,
}

/// Gives plans their memory and records them. It never submits, waits or touches a queue, and a steady frame
/// allocates and creates nothing.
///
/// Pass it to [`Compiler::compile`](crate::graph::Compiler::compile) as the source of sizes.
pub struct Executor {
    /// What outlives a frame.
    pub resources: Resources,
    /// What the frames that begin from now on measure.
    pub queries: Queries,
    targets: targets::Targets,
    program: program::Program,
    meter: queries::Meter,
    bound: Box<bound::Bound>,
    scratch: record::Scratch,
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
            targets: targets::Targets::new(),
            program: program::Program::default(),
            meter: queries::Meter::default(),
            bound: Box::new(bound::Bound::new()),
            scratch: record::Scratch::default(),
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
    /// Each [`HostImage`] and [`HostBuffer`] among `binds` is of this device, has memory, is what it and its declaration
    /// say, and stays alive until the frame has finished or is given up. An image's `identity` is 0, or differs from
    /// that of every earlier image with the same handle.
    pub unsafe fn begin(&mut self, frame: &Declarations, compiled: &Compiled, binds: &[Bind]) -> Result<u64> {
        if let Some(open) = self.open {
            self.timeline.abandon();
            self.close(open.ring_chunks);
        }
        let number = self.timeline.take_number().inspect_err(|_| self.abandon())?;
        let delivered = std::mem::take(&mut self.complete) && !self.device.is_discarded(self.frame);
        if !delivered {
            self.settle(self.frame, false);
            self.device.forget_discarded(self.frame);
        }
        let last = std::mem::take(&mut self.frame);
        let prepared = self.resources.begin(last, delivered).and_then(|()| {
            self.targets.prepare(
                &self.device,
                &mut self.resources,
                (frame, &compiled.plan),
                binds,
                &mut self.program,
                number,
            )?;
            let measures = self.queries != Queries::default();
            if measures { self.meter.begin(&self.device, self.queries, compiled, number) } else { Ok(()) }
        });
        if let Err(error) = prepared {
            self.settle(number, false);
            self.abandon();
            return Err(error);
        }
        self.frame = number;
        self.resources.frame_is_open = true;
        self.timeline.open(number);
        self.bound.pools.begin_frame(number);
        let (plan, passes, ring_chunks) = (compiled.plan.id, frame.passes().len(), self.resources.ring.full_chunks());
        self.open = Some(Open { plan, passes, next_op: 0, started: false, spoiled: false, ring_chunks });
        Ok(number)
    }

    /// Records the open frame up to its next cut or its end, calling back once for each pass that runs.
    ///
    /// When a callback fails, the rest of this call's are skipped, but its barriers are still recorded. So the command
    /// buffer stays valid, and the caller may go on with the frame or [abandon](Executor::abandon) it.
    ///
    /// # Safety
    /// - `command_buffer` is primary, of the device's queue family, recording and outside any render pass.
    /// - `frame` and `compiled` are as they were given to [`Executor::begin`], and the host's imports are what they
    ///   were declared to be, in the declared states.
    /// - What the callback records is valid Vulkan usage, through [`PassContext`]'s methods too: the handles that it
    ///   gives them live until the frame has finished. The only graph resources that it touches are those that the
    ///   pass declared, in the ways declared.
    /// - A frame's command buffers are submitted once, in order, to one queue, after those of earlier frames; or
    ///   none of them is. None of an abandoned or discarded frame's is, and none after the executor is dropped.
    pub unsafe fn record(
        &mut self,
        command_buffer: vk::CommandBuffer,
        frame: &Declarations,
        compiled: &Compiled,
        callback: impl FnMut(&mut PassContext<'_>) -> Result<()>,
    ) -> Result<Progress> {
        let open = self.open.as_mut().ok_or_else(|| Error::Invalid("no frame is open: call `begin` first".into()))?;
        let same = (open.plan, open.passes) == (compiled.plan.id, frame.passes().len());
        ensure!(same, "a frame must be recorded from the declarations and the plan that it began with");
        let commands = Commands { device: self.device.raw(), raw: command_buffer };
        let mut sheet = self.meter.sheets.current();
        let resumed = std::mem::replace(&mut open.started, true);
        if !resumed {
            self.resources.uploads.record(commands);
            sheet.iter().for_each(|sheet| sheet.reset(commands));
        }
        // A plan opens with a full barrier of its own.
        if sheet.as_mut().and_then(|sheet| sheet.stamp(commands)).is_some() && resumed {
            commands.full_barrier();
        }
        self.bound.forget();
        let context = PassContext {
            pass: PassId(0),
            tag: 0,
            camera: None,
            scissor: Rect::default(),
            size: [0; 2],
            resources: &mut self.resources,
            device: &self.device,
            commands,
            plan: &compiled.plan,
            bindings: Span::default(),
            targets: &mut self.targets,
            bound: &mut self.bound,
            sheet,
            rendering: false,
            depth_is_read_only: false,
        };
        let mut recorder = record::Recorder {
            context,
            frame,
            compiled,
            program: &self.program,
            scratch: &mut self.scratch,
            error: None,
            pieces: None,
        };
        let progress = recorder.run(&mut open.next_op, callback);
        let outcome = recorder.error.map_or(Ok(()), Err).and(self.resources.ring.flush());
        open.ring_chunks = self.resources.ring.full_chunks();
        open.spoiled |= outcome.is_err();
        outcome?;

        if progress == Progress::Finished {
            let filled = !open.spoiled;
            if self.settle(self.frame, filled) {
                let host = State { stages: Stages::HOST, access: Access::HOST_READ, layout: Layout::UNDEFINED };
                let commands = Commands { device: self.device.raw(), raw: command_buffer };
                commands.barriers(&[convert::memory_barrier(EVERYTHING, host)], &[]);
            }
            self.timeline.close();
            self.close(usize::MAX);
            self.complete = true;
        }
        Ok(progress)
    }

    /// Gives up the open frame, if there is one, and whatever was [written](Resources::write) for it or for the next.
    ///
    /// None of its commands may be submitted, and the next frame repeats its uploads. For a frame that was recorded to
    /// its end, see [`Device::discard_frame`].
    pub fn abandon(&mut self) {
        self.timeline.abandon();
        self.close(usize::MAX);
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

    /// Ends the open frame, and gives up the first of the ring's chunks.
    #[inline]
    fn close(&mut self, ring_chunks: usize) {
        self.open = None;
        self.resources.frame_is_open = false;
        self.resources.ring.seal(&self.device, self.frame, |position, _| position < ring_chunks);
    }

    /// Says whether a frame's results count, and gives whether it has readbacks.
    #[inline]
    fn settle(&mut self, frame: u64, filled: bool) -> bool {
        self.meter.sheets.settle(frame, filled);
        self.resources.settle_readbacks(frame, filled)
    }
}
