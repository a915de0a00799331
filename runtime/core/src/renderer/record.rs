//! Records a compiled frame: into the host's command buffers, or into one that it submits itself.
#![allow(unsafe_code, reason = "records into raw Vulkan command buffers")]

use std::time::Instant;

use ash::vk;
use framewright_vulkan::{self as vulkan, PassContext, Progress};

use super::{Renderer, Segments, encode::Encoder, progress::Stage, work::Work};
use crate::{
    Error,
    gpu::{Backend, Store},
};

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
            let Self { store: Store { backend, meshes }, work: Work { lowered, compiler, .. }, .. } = renderer;
            let Backend { executor, pipelines, .. } = backend.as_mut().ok_or_else(no_device)?;
            let mut encoder = Encoder::new(&lowered.commands, pipelines, meshes);
            let each_pass = |context: &mut PassContext<'_>| encoder.pass(context, &mut native);
            // SAFETY: the caller vouches for the command buffer and its imports, and our passes touch only what they declared.
            Ok(unsafe { executor.record(commands, &lowered.graph, compiler.compiled(), each_pass) }?)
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
            let Self { store: Store { backend, meshes }, work: Work { lowered, compiler, .. }, runtime, .. } = renderer;
            let Backend { executor, pipelines, .. } = backend.as_mut().ok_or_else(no_device)?;
            let (encoder, workers) = (Encoder::new(&lowered.commands, pipelines, meshes), &runtime.assets.workers);
            let (frame, compiled, stops) = (&lowered.graph, compiler.compiled(), &lowered.commands.stops[..]);
            record(&Segments { executor, frame, compiled, stops, encoder, workers })?;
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
            let (started, Work { lowered, compiler, .. }) = (Instant::now(), &self.work);
            let begun = self.store.backend.as_mut().ok_or_else(no_device).and_then(|backend| {
                // SAFETY: each of the host's handles came through an unsafe call that made the same promises.
                Ok(unsafe { backend.executor.begin(&lowered.graph, compiler.compiled(), &lowered.commands.binds) }?)
            });
            self.recording.times.record += started.elapsed();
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
        self.recording.times.record += started.elapsed();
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
        let Some(backend) = &mut self.store.backend else {
            self.commit();
            return Ok(());
        };
        let first = backend.owned()?.begin()?;
        self.start_recording()?;
        let mut buffers = std::mem::take(&mut self.recording.buffers);
        let opened = self.store.backend.as_mut().map_or(Ok(()), |backend| backend.open_segments(first, &mut buffers));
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
            && let Some(backend) = &mut self.store.backend
        {
            backend.executor.abandon();
        }
    }

    fn commit(&mut self) {
        self.recording.stage = Stage::Done;
        if !self.recording.native {
            self.cameras.commit();
            self.work.lowering.targets.swap_histories();
            self.work.lowering.cache.commit();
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
