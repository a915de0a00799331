//! A frame as segments, for a host that has several queues or records on several threads.
#![allow(unsafe_code, reason = "records into raw Vulkan command buffers")]

use ash::vk;
use framewright_compiler::graph::{Compiled, Declarations, ResourceId};
use framewright_schema::Phase;
use framewright_vulkan::{self as vulkan, Executor, FrameSegment, PassContext, Progress};

use super::encode::Encoder;
use crate::{Error, Workers, lower::Stop};

/// The segments of the frame that is being recorded. Threads can share it.
pub struct Segments<'a> {
    pub(super) executor: &'a Executor,
    pub(super) frame: &'a Declarations,
    pub(super) compiled: &'a Compiled,
    pub(super) stops: &'a [Stop],
    pub(super) encoder: Encoder<'a>,
    pub(super) workers: &'a Workers,
}

impl Segments<'_> {
    /// Each one's queue, waits and signal, in the order to submit them.
    pub fn list(&self) -> &[FrameSegment] {
        self.executor.segments()
    }

    /// The camera and the [stop](crate::Channels::stops) that begin after a segment, if any do. The host's own work
    /// up to that stop goes to the graphics queue, after this segment and before that queue's next.
    pub fn stop_after(&self, segment: usize) -> Option<(usize, Phase)> {
        let Progress::Cut { pass, .. } = self.list().get(segment)?.then? else { return None };
        self.stops.iter().find(|stop| stop.opening == pass).map(|stop| (stop.camera, stop.phase))
    }

    /// Whether a cut of the host's own follows a segment.
    pub fn ends_in_own_cut(&self, segment: usize) -> bool {
        let Some(Progress::Cut { pass, .. }) = self.list().get(segment).and_then(|it| it.then) else { return false };
        !self.stops.iter().any(|stop| [stop.opening, stop.closing].contains(&pass))
    }

    /// The frame's declarations.
    pub fn graph(&self) -> &Declarations {
        self.frame
    }

    /// A view of all of an image, for a descriptor array, and its edition. See [`Executor::view`].
    pub fn view(&self, resource: ResourceId, camera: usize) -> Result<(Option<vk::ImageView>, u64), Error> {
        Ok((self.executor.view(self.compiled, resource, camera)?, self.executor.view_edition()))
    }

    /// Records one segment. `native` records the host's native passes.
    ///
    /// # Safety
    ///
    /// `commands` is a primary command buffer for the segment's queue that is recording, outside any render pass, and
    /// no other thread is using its pool. The frame's command buffers are submitted as [`Segments::list`] says, and
    /// imports are in the states declared. `native` keeps the rules of [`submit_with`](super::Renderer::submit_with).
    pub unsafe fn record(
        &self,
        segment: usize,
        commands: vk::CommandBuffer,
        mut native: impl FnMut(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<(), Error> {
        let mut encoder = self.encoder.clone();
        let each_pass = |context: &mut PassContext<'_>| encoder.pass(context, &mut native);
        // SAFETY: the caller's promises, and our passes touch only what they declared.
        Ok(unsafe { self.executor.record_segment(segment, commands, self.frame, self.compiled, each_pass) }?)
    }

    /// Records each segment into the command buffer at its index. That is done on the renderer's
    /// [threads](crate::schema::Limits::threads) if the frame was [split](crate::Options::recording_threads) for them.
    ///
    /// # Safety
    ///
    /// As for [`Segments::record`]. If the frame was split, no two of the command buffers share a pool.
    pub unsafe fn record_all(
        &self,
        commands: &[vk::CommandBuffer],
        native: impl Fn(&mut PassContext<'_>) -> Result<(), vulkan::Error> + Sync,
    ) -> Result<(), Error> {
        let (given, wanted) = (commands.len(), self.list().len());
        if given != wanted {
            return Err(Error::invalid(format!(
                "the frame has {wanted} segments, but {given} command buffers were given"
            )));
        }
        // SAFETY: the caller's promises.
        let record = |segment: usize| unsafe { self.record(segment, commands[segment], &native) };
        if self.frame.threads() == 1 {
            return (0..wanted).try_for_each(record);
        }
        self.workers.map(&mut Vec::from_iter(0..wanted), |segment| record(*segment)).into_iter().collect()
    }
}
