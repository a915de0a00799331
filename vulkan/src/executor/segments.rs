//! A frame's segments as a host sees them: a queue each, and the semaphore values to wait for and to signal.
//!
//! They are the plan's, behind one more if the frame has uploads for the transfer queue. Each queue has one timeline
//! semaphore, whose values rise from frame to frame, so a frame that is never submitted only leaves a gap.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ash::vk;

use super::program::Program;
use crate::{
    Device, Result,
    device::Owned,
    error::ensure,
    graph::{Compiled, PassId, Queue, Step},
};

/// Where recording stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// At a cut. Record the host's own work, and then go on.
    Cut {
        /// The cut.
        pass: PassId,
        /// Its camera, unless it comes once a frame.
        camera: Option<usize>,
    },
    /// At the end of the frame.
    Finished,
}

/// A value of a timeline semaphore.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    /// The semaphore, which the executor owns.
    pub semaphore: vk::Semaphore,
    /// The value.
    pub value: u64,
}

impl Signal {
    /// What `vkQueueSubmit2` takes to wait for it or to signal it. The plan relies on its naming all stages.
    pub fn info(self) -> vk::SemaphoreSubmitInfo<'static> {
        let info = vk::SemaphoreSubmitInfo::default().semaphore(self.semaphore).value(self.value);
        info.stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
    }
}

/// A part of a frame for one command buffer. Submit a frame's segments in the order listed. The last is on the
/// graphics queue and follows all the others, so a fence on it covers the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameSegment {
    /// The queue to submit it to. Its command buffer is of that queue's [family](Device::family).
    pub queue: Queue,
    /// What its submission waits for: at most one value for each other queue.
    pub waits: [Option<Signal>; Queue::ALL.len()],
    /// What its submission signals.
    pub signal: Option<Signal>,
    /// The cut or the end of the frame, if one follows it. The host's own work at a cut goes to the graphics queue,
    /// after this segment and before that queue's next.
    pub then: Option<Progress>,
    /// Nothing runs in it, and it changes no layout. At most it has a barrier from the host's last use of an import to
    /// the host's next. A host that orders those itself, as by staying in one render pass, can leave it out.
    pub idle: bool,
}

/// What a segment records beside the plan's steps.
#[derive(Clone, Copy, Default)]
pub(super) struct Duties {
    /// Its entry of the plan's segments.
    pub planned: Option<usize>,
    pub uploads: bool,
    pub resets_queries: bool,
    pub shows_readbacks: bool,
}

/// What a frame needs beside its plan.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    pub graphics_uploads: bool,
    pub transfer_uploads: bool,
    pub readbacks: bool,
}

#[derive(Default)]
pub(super) struct Segments {
    pub list: Vec<FrameSegment>,
    pub duties: Vec<Duties>,
    taken: Vec<AtomicBool>,
    /// For each queue that has ever signalled, its semaphore and the last value given out.
    timelines: [Option<(Owned<vk::Semaphore>, u64)>; Queue::ALL.len()],
}

impl Segments {
    pub fn clear(&mut self) {
        self.list.clear();
        self.duties.clear();
        self.taken.clear();
    }

    #[inline]
    pub fn lay_out(&mut self, device: &Device, compiled: &Compiled, program: &Program, extras: Extras) -> Result<()> {
        self.clear();
        let (plan, mut waits) = (&compiled.plan, [None; Queue::ALL.len()]);
        if extras.transfer_uploads {
            let (queue, signal) = (Queue::Transfer, Some(self.next_signal(device, Queue::Transfer)?));
            self.list.push(FrameSegment { queue, waits, signal, then: None, idle: false });
            self.duties.push(Duties { uploads: true, ..Duties::default() });
            waits[queue as usize] = signal;
        }
        let (first, mut queries_reset) = (self.list.len(), false);
        for (index, (segment, part)) in plan.segments.iter().zip(&program.segments).enumerate() {
            for (wait, earlier) in waits.iter_mut().zip(segment.waits) {
                *wait = earlier.map_or(*wait, |earlier| self.list[first + earlier as usize].signal);
            }
            let signal = segment.signals.then(|| self.next_signal(device, segment.queue)).transpose()?;
            let then = match segment.steps.of(&plan.steps).last() {
                Some(Step::Cut(node)) => {
                    let node = &plan.nodes[node.index()];
                    let pass = PassId(compiled.batches[node.batch as usize].start);
                    Some(Progress::Cut { pass, camera: node.camera.map(usize::from) })
                }
                _ => (index + 1 == plan.segments.len()).then_some(Progress::Finished),
            };
            let uploads = index == 0 && extras.graphics_uploads;
            let idle = part.idle && !uploads && signal.is_none() && waits.iter().all(Option::is_none);
            // The other queues wait for the first segment, so with any of them that one resets.
            let leads = index == 0 && plan.segments.iter().any(|it| it.queue != Queue::Graphics);
            let resets_queries = (part.has_passes || leads) && !std::mem::replace(&mut queries_reset, true);
            self.list.push(FrameSegment {
                queue: segment.queue,
                waits: std::mem::take(&mut waits),
                signal,
                then,
                idle,
            });
            self.duties.push(Duties { planned: Some(index), uploads, resets_queries, shows_readbacks: false });
        }
        // The last segment that is not idle is on the graphics queue, since that waits for the others.
        if let Some(last) = self.list.iter().rposition(|segment| !segment.idle) {
            self.duties[last].shows_readbacks = extras.readbacks;
        }
        self.taken.resize_with(self.list.len(), AtomicBool::default);
        Ok(())
    }

    #[cold]
    fn next_signal(&mut self, device: &Device, queue: Queue) -> Result<Signal> {
        let (semaphore, value) = match &mut self.timelines[queue as usize] {
            Some(timeline) => timeline,
            missing => {
                let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
                let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
                // SAFETY: a device has other queues only if it has timeline semaphores.
                missing.insert((device.own(queue.name(), unsafe { device.raw().create_semaphore(&info, None) })?, 0))
            }
        };
        *value += 1;
        Ok(Signal { semaphore: semaphore.raw, value: *value })
    }

    /// Claims a segment for the calling thread to record.
    #[inline]
    pub fn take(&self, index: usize) -> Result<()> {
        let count = self.list.len();
        ensure!(index < count, "there is no segment {index}; the frame has {count}");
        let queue = self.list[index].queue;
        ensure!(!self.taken[index].swap(true, Relaxed), "segment {index}, on the {queue} queue, was recorded twice");
        Ok(())
    }

    /// Whether any from `first` on has been claimed.
    #[inline]
    pub fn any_taken(&self, first: usize) -> bool {
        self.taken.iter().skip(first).any(|taken| taken.load(Relaxed))
    }

    pub fn ensure_recorded(&self) -> Result<()> {
        for (index, (&FrameSegment { queue, idle, .. }, taken)) in self.list.iter().zip(&self.taken).enumerate() {
            ensure!(idle || taken.load(Relaxed), "segment {index}, on the {queue} queue, was never recorded");
        }
        Ok(())
    }
}
