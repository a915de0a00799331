//! What a host calls when it lends its device and submits for itself.
//!
//! Such a host may keep its own frame, and record ours at *stops* between its own passes. Each call takes the frame as
//! far as the cut that closes one stop. The host also says when a frame has finished, since we cannot see its fences.
#![allow(unsafe_code, reason = "records into raw Vulkan command buffers")]

use ash::vk;
use framewright_compiler::graph::PassId;
use framewright_schema::Phase;
use framewright_vulkan::{self as vulkan, PassContext, Progress};

use super::{Renderer, progress::Stage, record::no_native_passes};
use crate::Error;

impl Renderer {
    /// Records the passes of one of [`Channels::stops`](crate::Channels::stops) for one camera.
    ///
    /// Call it for every stop of the first camera in frame order, then for every stop of the second, and so on. A call
    /// out of order is refused and changes nothing. After any other error the frame is over, and none of its command
    /// buffers may be submitted.
    ///
    /// # Safety
    ///
    /// As for [`Renderer::record`]. Each imported channel that is handed over at this stop is in its entry state.
    pub unsafe fn record_phase(
        &mut self,
        commands: vk::CommandBuffer,
        camera: usize,
        phase: Phase,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.record_phase_with(commands, camera, phase, no_native_passes) }
    }

    /// Like [`Renderer::record_phase`], with a callback that records the host's native passes.
    ///
    /// # Safety
    ///
    /// As for [`Renderer::record_phase`].
    pub unsafe fn record_phase_with(
        &mut self,
        commands: vk::CommandBuffer,
        camera: usize,
        phase: Phase,
        mut native: impl FnMut(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<(), Error> {
        let (done, end) = self.next_stop(camera, phase)?;
        // SAFETY: the caller's promises are the same.
        while let Progress::Cut { pass, .. } = unsafe { self.record(commands, &mut native) }?
            && Some(pass) != end
        {
            if self.work.lowered.commands.get(pass).is_none() {
                self.abandon_frame();
                return Err(Error::invalid("a frame with cuts of the host's own cannot be recorded by phase"));
            }
        }
        self.recording.stops_done = done + 1;
        Ok(())
    }

    /// Passes a stop at which nothing runs and no layout changes, with no command at all, and says whether it did. So
    /// a host can ask before it ends its render pass. If the answer is no, it records the stop as usual.
    ///
    /// [`Renderer::record_phase`] leaves a barrier even at such a stop, from the host's last use of each channel to
    /// its next. After a skip there is none, so the host orders those two itself, as one render pass does.
    pub fn skip_idle_phase(&mut self, camera: usize, phase: Phase) -> Result<bool, Error> {
        let (done, end) = self.next_stop(camera, phase)?;
        self.start_recording()?;
        let ends_stop = |progress: Progress| match progress {
            Progress::Cut { pass, .. } => Some(pass) == end,
            Progress::Finished => true,
        };
        // A cut of the host's own is left to `record_phase`, which refuses it.
        let is_ours = |progress| !matches!(progress, Progress::Cut { pass, .. } if self.work.lowered.commands.get(pass).is_none());
        let left = self.store.backend.as_ref().map_or(&[][..], |backend| backend.executor.segments_left());
        let mut idle = left.iter().take_while(|segment| segment.idle && segment.then.is_none_or(is_ours));
        if !idle.any(|segment| segment.then.is_some_and(ends_stop)) {
            return Ok(false);
        }
        let skip = |renderer: &mut Self| match &mut renderer.store.backend {
            Some(backend) => Ok(backend.executor.skip()?),
            None => Ok(Progress::Finished),
        };
        while !ends_stop(self.advance(skip)?) {}
        self.recording.stops_done = done + 1;
        Ok(true)
    }

    /// How many stops are recorded, and the cut that ends this one. The last stop goes on to the end of the frame.
    fn next_stop(&self, camera: usize, phase: Phase) -> Result<(usize, Option<PassId>), Error> {
        let refuse = |why: &str| Error::invalid(format!("{phase} of camera {camera} cannot be recorded: {why}"));
        if matches!(self.recording.stage, Stage::Done | Stage::Declaring) {
            return Err(refuse("no frame is open; begin one and compile it first"));
        }
        let done = self.recording.stops_done;
        let of_camera = |camera| self.work.lowered.commands.stops.iter().filter(move |stop| stop.camera == camera);
        let mut left = (0..self.work.lowered.graph.cameras().len()).flat_map(of_camera).skip(done);
        match left.next() {
            None => Err(refuse("the frame has no stops or no cameras, so record it whole")),
            Some(next) if (next.camera, next.phase) == (camera, phase) => Ok((done, left.next().map(|_| next.closing))),
            Some(next) => Err(refuse(&format!("the next stop is {} of camera {}", next.phase, next.camera))),
        }
    }

    /// The number of the frame that is being recorded or was recorded last, for [`Renderer::finish_frame`].
    pub fn frame_number(&self) -> Option<u64> {
        self.recording.frame
    }

    /// Says that the device has run this frame and this renderer's earlier ones. That frees what they held, and makes
    /// their readbacks and measurements available. Another renderer on the same device finishes its own.
    ///
    /// # Safety
    ///
    /// Each of those frames has completed, as a fence or semaphore wait has shown, or will never be submitted.
    pub unsafe fn finish_frame(&mut self, frame: u64) {
        if let Some(backend) = &self.store.backend {
            // SAFETY: the caller's promise.
            unsafe { backend.executor.finish_frame(frame) };
        }
        self.collect_results();
    }

    /// Says that none of the newest frame will be submitted, however much of it is recorded. The next frame repeats its
    /// uploads, and takes its history and motion from the frame before.
    pub fn discard_frame(&mut self) {
        self.abandon_frame();
        if let (true, Some(frame), Some(backend)) =
            (std::mem::take(&mut self.recording.committed), self.recording.frame, &self.store.backend)
        {
            backend.executor.device().discard_frame(frame);
            if !self.recording.native {
                self.cameras.roll_back();
                self.work.lowering.targets.swap_histories();
                self.work.lowering.cache.spoil();
            }
        }
    }
}
