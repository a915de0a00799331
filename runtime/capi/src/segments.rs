//! Recording a frame as segments, for several queues or on several threads.

use std::ffi::c_void;

use framewright::{Error, Segments, graph::Queue};

use crate::{boundary::*, vulkan_names::*, *};

/// Where commands run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwQueue(pub u32);

impl FwQueue {
    /// The queue of `FwDeviceDesc::queue_family`.
    pub const GRAPHICS: Self = Self(0);
    /// The queue of `compute_queue_family`.
    pub const COMPUTE: Self = Self(1);
    /// The queue of `transfer_queue_family`.
    pub const TRANSFER: Self = Self(2);

    pub(crate) fn get(self) -> Outcome<Queue> {
        choice::<Self, _>(self.0, &Queue::ALL)
    }
}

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
    /// Set if it may be left out, on the terms of `fw_skip_idle_phase`.
    pub idle: VkBool32,
    /// Set if a stop begins after it. The host's own work up to that stop then goes to the graphics queue, after this
    /// segment and before that queue's next.
    pub precedes_stop: VkBool32,
    /// That stop's camera.
    pub camera: usize,
    /// That stop's phase.
    pub phase: FwPhase,
}

versioned!(FwSegment);

/// The segments of the frame that is being recorded. Threads can share it.
pub struct FwSegments<'a> {
    segments: &'a Segments<'a>,
    recorders: &'a [Recorder],
}

/// Records a frame's `count` segments, and returns once all are recorded. Returning `VK_FALSE` fails the frame.
pub type FwSegmentsFn =
    Option<unsafe extern "C" fn(user: *mut c_void, segments: *const FwSegments<'_>, count: usize) -> VkBool32>;

/// Has `record` record the whole frame, segment by segment, on whichever threads it likes. It is an error to leave out
/// one that is not idle. After any error, submit none of the frame.
///
/// Ownership: the segments last for the callback.
/// Threading: one thread at a time. The callback runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record_segments(
    renderer: *mut FwRenderer,
    record: FwSegmentsFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |Host { renderer, native_passes, .. }| {
            let record = required(record, "record")?;
            Ok(renderer.record_segments(|segments| {
                match record(user, &FwSegments { segments, recorders: native_passes }, segments.list().len()) {
                    0 => Err(Error::Invalid("the host's callback for the segments failed".into())),
                    _ => Ok(()),
                }
            })?)
        })
    }
}

unsafe fn with_segments(segments: *const FwSegments<'_>, call: impl FnOnce(&FwSegments<'_>) -> Outcome) -> FwResult {
    // SAFETY: the caller's pointer is null, or the one that its callback is holding.
    guard(|| call(required(unsafe { segments.as_ref() }, "segments")?))
}

/// Describes one segment. Set `segment->size` first.
///
/// Ownership: the semaphores stay the library's, and last until the frame has finished.
/// Threading: any thread, while the callback of `fw_record_segments` runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_segment(
    segments: *const FwSegments<'_>,
    index: usize,
    segment: *mut FwSegment,
) -> FwResult {
    let describe = |FwSegments { segments, .. }: &FwSegments<'_>| {
        let count = segments.list().len();
        let missing = || invalid(format!("there is no segment {index}; the frame has {count}"));
        let found = segments.list().get(index).ok_or_else(missing)?;
        let convert = |it: framewright::vulkan::Signal| FwSignal { semaphore: it.semaphore, value: it.value };
        let (queue, signal) = (FwQueue(found.queue as u32), found.signal.map(convert).unwrap_or_default());
        let mut described = FwSegment { queue, signal, idle: found.idle.into(), ..Default::default() };
        for (slot, wait) in described.waits.iter_mut().zip(found.waits.into_iter().flatten()) {
            *slot = convert(wait);
            described.wait_count += 1;
        }
        if let Some((camera, phase)) = segments.stop_after(index) {
            (described.precedes_stop, described.camera, described.phase) = (1, camera, FwPhase(phase as u32));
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
/// Threading: any thread, while the callback of `fw_record_segments` runs. No other may be using the pool of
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
            Ok(segments.record(index, recording(commands)?, |pass| record_native(recorders, pass))?)
        })
    }
}

/// Records each segment into the command buffer at its index, as `fw_record_segment` does.
///
/// Ownership: `commands` stay the host's.
/// Threading: any thread, while the callback of `fw_record_segments` runs. If `FwOptions::recording_threads` is above
/// 1, segments and record callbacks run on the renderer's threads, and no two of `commands` may share a pool.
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
            Ok(segments.record_all(commands, |pass| record_native(recorders, pass))?)
        })
    }
}
