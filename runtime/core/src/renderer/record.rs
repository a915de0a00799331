//! Records a compiled frame: into the host's command buffers, or into one that it submits itself.
#![allow(unsafe_code, reason = "records into raw Vulkan command buffers")]

use std::time::Instant;

use ash::vk;
use framewright_vulkan::{self as vulkan, PassContext, Progress};

use super::{Error, Renderer, Segments, encode::Encoder, gpu::Backend};

/// How far the frame has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// No frame is open.
    #[default]
    Done,
    Declaring,
    Compiled,
    Recording,
}

#[derive(Default)]
pub(super) struct Recording {
    pub stage: Stage,
    /// Whether the compiler's result is that of the declarations. A frame that is dropped half way has none.
    pub compiled: bool,
    /// Whether the frame has nothing but the host's native passes.
    pub native: bool,
    /// The device's number for the frame.
    pub frame: Option<u64>,
    /// How many of the host's stops are recorded, over all cameras.
    pub stops_done: usize,
    /// Whether the frame was recorded to its end, and so is the next one's history.
    pub committed: bool,
    /// One for each segment, when the renderer submits them itself.
    buffers: Vec<vk::CommandBuffer>,
}

impl Renderer {
    /// Records the compiled frame up to its next cut point or its end, all for the graphics queue. `native` records the
    /// host's native passes.
    ///
    /// A call out of order, or after the cameras or channels have changed, is refused and changes nothing. After any
    /// other error the frame is over, and none of its command buffers may be submitted.
    ///
    /// # Safety
    ///
    /// `commands` is a command buffer of the renderer's device that is recording, outside any render pass. A frame's
    /// command buffers run in the order recorded, on one queue, and imports are in the states declared. Bound
    /// pipelines, descriptors and dynamic state are undefined afterwards. `native` keeps the rules of
    /// [`Renderer::submit_with`].
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        mut native: impl FnMut(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<Progress, Error> {
        self.advance(|renderer| {
            let Self { backend, commands: lowered, meshes, declarations, compiler, .. } = renderer;
            let Backend { executor, pipelines, .. } = backend.as_mut().ok_or_else(no_device)?;
            let mut encoder = Encoder::new(lowered, pipelines, meshes);
            let each_pass = |context: &mut PassContext<'_>| encoder.pass(context, &mut native);
            // SAFETY: the caller vouches for the command buffer and its imports, and our passes touch only what they declared.
            Ok(unsafe { executor.record(commands, declarations, compiler.compiled(), each_pass) }?)
        })
    }

    /// Has `record` record the compiled frame's [`Segments`], each into a command buffer for its own queue and on
    /// whichever threads it likes. That ends the frame, so it is an error to leave out one that is not idle.
    ///
    /// After an error the frame is over, and none of its command buffers may be submitted.
    pub fn record_segments(&mut self, record: impl FnOnce(&Segments<'_>) -> Result<(), Error>) -> Result<(), Error> {
        if self.recording.stops_done > 0 {
            return Err(Error::invalid("a frame that is being recorded by phase cannot go on by segments"));
        }
        let whole = |renderer: &mut Self| {
            let Self { backend, commands, meshes, declarations, compiler, runtime, .. } = renderer;
            let Backend { executor, pipelines, .. } = backend.as_mut().ok_or_else(no_device)?;
            let (encoder, workers) = (Encoder::new(commands, pipelines, meshes), &runtime.assets.workers);
            let (frame, compiled, cuts) = (&*declarations, compiler.compiled(), &commands.cuts[..]);
            record(&Segments { executor, frame, compiled, cuts, encoder, workers })?;
            executor.end()?;
            Ok(Progress::Finished)
        };
        self.advance(whole).map(drop)
    }

    /// Gives the compiled frame its number and its memory, unless it has them.
    pub(super) fn start_recording(&mut self) -> Result<(), Error> {
        if !matches!(self.recording.stage, Stage::Compiled | Stage::Recording) {
            return Err(Error::invalid("there is no frame to record: begin one and compile it first"));
        }
        self.check_unchanged()?;
        if self.recording.stage == Stage::Compiled {
            let (started, Self { backend, declarations, compiler, commands, .. }) = (Instant::now(), &mut *self);
            let begun = backend.as_mut().ok_or_else(no_device).and_then(|backend| {
                // SAFETY: each of the host's handles came through an unsafe call that made the same promises.
                Ok(unsafe { backend.executor.begin(declarations, compiler.compiled(), &commands.binds) }?)
            });
            self.times.record += started.elapsed();
            self.recording.frame = Some(begun.inspect_err(|_| self.abandon_frame())?);
            self.recording.stage = Stage::Recording;
        }
        Ok(())
    }

    /// Takes one step through the frame, and ends the frame if that finishes it or fails.
    pub(super) fn advance(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<Progress, Error>,
    ) -> Result<Progress, Error> {
        self.start_recording()?;
        let started = Instant::now();
        let progress = step(self);
        self.times.record += started.elapsed();
        match progress {
            Ok(Progress::Finished) => self.commit(),
            Ok(Progress::Cut { .. }) => {}
            Err(_) => self.abandon_frame(),
        }
        progress
    }

    /// Records the compiled frame and submits it to the renderer's own device. Without a device it only ends the frame.
    pub fn submit(&mut self) -> Result<(), Error> {
        // SAFETY: the command buffers are as `submit_by` says, and the callback records nothing.
        self.submit_by(|segments, buffers| unsafe { segments.record_all(buffers, no_native_passes) })
    }

    /// Like [`Renderer::submit`], with a callback that records the host's native passes, all on this thread.
    ///
    /// # Safety
    ///
    /// What `native` records is valid Vulkan usage, and the handles that it uses live until the frame has finished. The
    /// only graph resources that it touches are those that its pass declared, in the ways declared.
    pub unsafe fn submit_with(
        &mut self,
        mut native: impl FnMut(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<(), Error> {
        self.submit_by(|segments, buffers| {
            // SAFETY: the command buffers are as `submit_by` says, and the caller vouches for the callback.
            (0..).zip(buffers).try_for_each(|(index, &buffer)| unsafe { segments.record(index, buffer, &mut native) })
        })
    }

    /// Gives `record` a command buffer for each segment, begun on our own device for the segment's queue.
    fn submit_by(
        &mut self,
        record: impl FnOnce(&Segments<'_>, &[vk::CommandBuffer]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.recording.stage != Stage::Compiled {
            return Err(Error::invalid("there is no frame to submit: begin one and compile it first"));
        }
        let Some(backend) = &mut self.backend else {
            self.commit();
            return Ok(());
        };
        let first = backend.owned()?.begin()?;
        self.start_recording()?;
        let mut buffers = std::mem::take(&mut self.recording.buffers);
        let opened = self.backend.as_mut().map_or(Ok(()), |backend| backend.open_segments(first, &mut buffers));
        let recorded = self.record_segments(|segments| opened.and_then(|()| record(segments, &buffers)));
        self.recording.buffers = buffers;
        recorded?;
        let Some(gpu) = self.gpu() else { return Ok(()) };
        let submitted = gpu.submit();
        if gpu.has_unsubmitted() {
            self.discard_frame();
        }
        Ok(submitted?)
    }

    /// Drops the frame if it is not recorded to its end. None of what was recorded for it may be submitted.
    pub fn abandon_frame(&mut self) {
        if std::mem::take(&mut self.recording.stage) != Stage::Done
            && let Some(backend) = &mut self.backend
        {
            backend.executor.abandon();
        }
    }

    fn commit(&mut self) {
        self.recording.stage = Stage::Done;
        if !self.recording.native {
            self.cameras.commit();
            self.targets.swap_histories();
        }
        self.recording.committed = true;
        self.await_timings();
    }
}

fn no_device() -> Error {
    Error::invalid("this renderer has no device to record for")
}

pub(super) fn no_native_passes(_: &mut PassContext<'_>) -> Result<(), vulkan::Error> {
    Err(vulkan::Error::Invalid("the frame has native passes, so record it with a callback for them".into()))
}
