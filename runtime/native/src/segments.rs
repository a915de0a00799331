//! Recording a frame as segments, for several queues or on several threads.

use std::ffi::c_void;

use framewright_vulkan::{
    self as vulkan, FrameSegment, Progress,
    graph::{Declarations, ResourceId},
};

use crate::{boundary::*, vulkan_names::*, *};

/// A value of a timeline semaphore of the library's. Wait for it or signal it at `VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FwSignal {
    /// The semaphore.
    pub semaphore: VkSemaphore,
    /// The value.
    pub value: u64,
}

/// A part of a frame for one command buffer. Submit a frame's segments in order. The last is on the graphics queue and
/// follows all the others, so a fence on it covers the frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwSegment {
    /// `sizeof(FwSegment)`.
    pub size: usize,
    /// The queue to submit it to.
    pub queue: FwQueue,
    /// How many values its submission waits for.
    pub wait_count: u32,
    /// Those values.
    pub waits: [FwSignal; 4],
    /// What its submission signals, unless the semaphore is null.
    pub signal: FwSignal,
    /// Set if it may be left out, if the host orders its own last and next uses of its imports itself.
    pub idle: VkBool32,
    /// Set if a stop begins after it. The host's own work up to that stop then goes to the graphics queue, after this
    /// segment and before that queue's next.
    pub precedes_stop: VkBool32,
    /// That stop's camera, or that of the cut.
    pub camera: usize,
    /// That stop's `FwPhase`.
    pub phase: u32,
    /// Set if a cut of the host's own follows it. That work goes to the same place as a stop's.
    pub precedes_cut: VkBool32,
    /// That cut's `user`.
    pub user: *mut c_void,
}

versioned!(FwSegment);

/// A frame of an executor's or of a renderer's.
#[doc(hidden)]
pub trait Segmented: Sync {
    fn list(&self) -> &[FrameSegment];

    fn graph(&self) -> &Declarations;

    /// Whose work follows a segment.
    fn after(&self, segment: usize) -> After;

    fn view(&self, resource: ResourceId, camera: usize) -> Outcome<(Option<VkImageView>, u64)>;

    /// # Safety
    /// As for [`Executor::record_segment`](vulkan::Executor::record_segment).
    unsafe fn record(&self, segment: usize, commands: VkCommandBuffer, recorders: &[Recorder]) -> Outcome;

    /// # Safety
    /// The same, for each of the command buffers.
    unsafe fn record_all(&self, commands: &[VkCommandBuffer], recorders: &[Recorder]) -> Outcome {
        // SAFETY: the caller's promise.
        commands.iter().enumerate().try_for_each(|(segment, &one)| unsafe { self.record(segment, one, recorders) })
    }
}

#[doc(hidden)]
pub enum After {
    Library,
    /// The host's, up to this camera's stop at this phase.
    Stop(usize, u32),
    /// The host's, if the segment ends in a cut.
    Host,
}

/// The segments of the frame that is being recorded. Threads can share it.
pub struct FwSegments<'a> {
    segments: &'a dyn Segmented,
    recorders: &'a [Recorder],
}

/// Records a frame's `count` segments, and returns once all are recorded. Returning `VK_FALSE` fails the frame.
pub type FwSegmentsFn =
    Option<unsafe extern "C" fn(user: *mut c_void, segments: *const FwSegments<'_>, count: usize) -> VkBool32>;

/// Has the host's callback record all of a frame.
#[doc(hidden)]
pub unsafe fn record_segments_with(
    record: FwSegmentsFn,
    user: *mut c_void,
    segments: &dyn Segmented,
    recorders: &[Recorder],
) -> vulkan::Result<()> {
    // SAFETY: the host's callback, with a pointer that lasts for the call.
    match record.map(|record| unsafe { record(user, &FwSegments { segments, recorders }, segments.list().len()) }) {
        Some(0) | None => Err(vulkan::Error::Invalid("the host's callback for the segments failed".into())),
        _ => Ok(()),
    }
}

unsafe fn with_segments(segments: *const FwSegments<'_>, call: impl FnOnce(&FwSegments<'_>) -> Outcome) -> FwResult {
    // SAFETY: the caller's pointer is null, or the one that its callback is holding.
    guard(|| call(required(unsafe { segments.as_ref() }, "segments")?))
}

/// Describes one segment. Set `segment->size` first.
///
/// Ownership: the semaphores stay the library's, and last until the frame has finished.
/// Threading: any thread, while the `FwSegmentsFn` runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_segment(
    segments: *const FwSegments<'_>,
    index: usize,
    segment: *mut FwSegment,
) -> FwResult {
    let describe = |FwSegments { segments, recorders }: &FwSegments<'_>| {
        let count = segments.list().len();
        let missing = || invalid(format!("there is no segment {index}; the frame has {count}"));
        let found = segments.list().get(index).ok_or_else(missing)?;
        let convert = |it: vulkan::Signal| FwSignal { semaphore: it.semaphore, value: it.value };
        let (queue, signal) = (FwQueue(found.queue as u32), found.signal.map(convert).unwrap_or_default());
        let mut described = FwSegment { queue, signal, idle: found.idle.into(), ..Default::default() };
        for (slot, wait) in described.waits.iter_mut().zip(found.waits.into_iter().flatten()) {
            *slot = convert(wait);
            described.wait_count += 1;
        }
        match segments.after(index) {
            After::Library => {}
            After::Stop(camera, phase) => {
                (described.precedes_stop, described.camera, described.phase) = (1, camera, phase)
            }
            After::Host => {
                let cut = FwProgress::new(found.then.unwrap_or(Progress::Finished), segments.graph(), recorders);
                (described.precedes_cut, described.camera, described.user) = (cut.at_cut, cut.camera, cut.user);
            }
        }
        // SAFETY: the caller keeps the header's rules.
        unsafe { write(segment, described) }
    };
    // SAFETY: as above.
    unsafe { with_segments(segments, describe) }
}

/// Records one segment, once. `commands` is a primary command buffer for its queue that is recording, outside any
/// render pass.
///
/// Ownership: `commands` stays the host's.
/// Threading: any thread, while the `FwSegmentsFn` runs. No other may be using the pool of
/// `commands`. Record callbacks run on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record_segment(
    segments: *const FwSegments<'_>,
    index: usize,
    commands: VkCommandBuffer,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `Segments::record`.
    unsafe {
        with_segments(segments, |FwSegments { segments, recorders }| {
            segments.record(index, recording(commands)?, recorders)
        })
    }
}

/// Records each segment into the command buffer at its index, as `fw_record_segment` does.
///
/// Ownership: `commands` stay the host's.
/// Threading: any thread, while the `FwSegmentsFn` runs. If a renderer's `recording_threads` is above 1,
/// segments and record callbacks run on its threads, and no two of `commands` may share a pool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record_all_segments(
    segments: *const FwSegments<'_>,
    commands: *const VkCommandBuffer,
    count: usize,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `Segments::record_all`.
    unsafe {
        with_segments(segments, |FwSegments { segments, recorders }| {
            let commands = array(commands, count, "commands")?;
            commands.iter().try_for_each(|&one| recording(one).map(drop))?;
            match segments.list().len() {
                wanted if wanted == count => segments.record_all(commands, recorders),
                wanted => {
                    Err(invalid(format!("the frame has {wanted} segments, but {count} command buffers were given")))
                }
            }
        })
    }
}

/// Gives a view of all of an image, for a descriptor array, or null if no pass that runs samples or stores to it. It serves
/// every pass of this frame. A transient's is the same in later frames, until `edition` changes. That may be null.
///
/// Ownership: the view is the library's.
/// Threading: any thread, while the `FwSegmentsFn` runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_segments_view(
    segments: *const FwSegments<'_>,
    resource: FwResource,
    camera: usize,
    view: *mut VkImageView,
    edition: *mut u64,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with_segments(segments, |it| give_view(it.segments, resource, camera, view, edition)) }
}

pub(crate) unsafe fn give_view(
    frame: &dyn Segmented,
    resource: FwResource,
    camera: usize,
    view: *mut VkImageView,
    edition: *mut u64,
) -> Outcome {
    let (found, number) = frame.view(resource_id(resource)?, camera)?;
    // SAFETY: the caller's pointers are null or writable.
    unsafe {
        output(view, "view")?.write(found.unwrap_or_default());
        output(edition, "edition").into_iter().for_each(|edition| _ = edition.write(number));
    }
    Ok(())
}
