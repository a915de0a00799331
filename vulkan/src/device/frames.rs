//! Which frames the device may still be running.
//!
//! Every executor on a device draws its frames' numbers from one sequence, but hosts submit and wait for each
//! executor's frames apart. So a higher number may finish before a lower one, and the ledger lists each unfinished
//! frame with its owner. What one frame alone uses is free once that frame has left the list. What any frame might
//! use, such as a pipeline, is free once all that had begun have left it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{
    ledger::{Frame, Ledger, Owner, Stage},
    lock,
};
use crate::{Device, Result, error::ensure};

/// How many frames of one executor may be unfinished. Each holds memory, so more than this means that the host forgot.
pub const MAX_UNFINISHED_FRAMES: usize = 256;

/// How many dropped objects and blocks may wait for a frame that the host seems to have forgotten.
const MOST_HELD_UP: usize = 1024;

impl Device {
    /// Says that the device has finished this frame and all before it, of every executor, as after waiting for the
    /// queue. See [`Executor::finish_frame`](crate::Executor::finish_frame) for one executor's.
    ///
    /// # Safety
    /// Each of those frames has completed, as a fence or semaphore wait has shown, or will never be submitted.
    pub unsafe fn finish_frame(&self, frame: u64) {
        self.update(|ledger| ledger.unfinished.retain(|other| other.number > frame));
    }

    /// The newest frame that is known to have finished along with all before it, or 0.
    pub fn finished_frame(&self) -> u64 {
        lock(&self.0.ledger).finished()
    }

    /// The highest number that a frame has taken, or 0.
    pub fn latest_frame(&self) -> u64 {
        lock(&self.0.ledger).latest
    }

    /// How many frames have begun, and have not been finished, abandoned or discarded.
    pub fn unfinished_frames(&self) -> usize {
        lock(&self.0.ledger).unfinished.len()
    }

    /// Says that a frame was recorded to its end and will never be submitted. That frees what it held, and its
    /// executor's next frame repeats its uploads, so call it before that one begins. A [`Gpu`](crate::Gpu) does this
    /// itself.
    pub fn discard_frame(&self, frame: u64) {
        self.update(|ledger| {
            ledger.give_up(|other| other.number == frame && other.stage != Stage::Open);
            if !ledger.discarded.contains(&frame) {
                ledger.discarded.push(frame);
            }
        });
    }

    #[inline]
    pub(crate) fn has_finished(&self, frame: u64) -> bool {
        lock(&self.0.ledger).unfinished.iter().all(|other| other.number != frame)
    }

    #[inline]
    pub(crate) fn is_discarded(&self, frame: u64) -> bool {
        lock(&self.0.ledger).discarded.contains(&frame)
    }

    pub(crate) fn forget_discarded(&self, frame: u64) {
        lock(&self.0.ledger).discarded.retain(|&other| other != frame);
    }

    /// Notes that this submission of a `Gpu`, or an earlier one, has all that has been recorded so far. Frames that are
    /// still open are left out unless `open_too`.
    pub(crate) fn note_submission(&self, submission: u64, open_too: bool) {
        for frame in &mut lock(&self.0.ledger).unfinished {
            match frame.stage {
                Stage::Recorded => (frame.stage, frame.submission) = (Stage::Submitted, Some(submission)),
                Stage::Open if open_too => frame.submission = Some(submission),
                _ => {}
            }
        }
    }

    /// # Safety
    /// This submission has completed, and so have all before it.
    pub(crate) unsafe fn finish_submission(&self, submission: u64) {
        let ran = |frame: &Frame| frame.stage == Stage::Submitted && frame.submission <= Some(submission);
        self.update(|ledger| ledger.unfinished.retain(|frame| !ran(frame)));
    }

    /// Discards the frames in a command buffer that a `Gpu` began and never submitted.
    pub(crate) fn discard_unsubmitted(&self) {
        self.update(|ledger| {
            let unsubmitted = |frame: &Frame| frame.stage != Stage::Submitted;
            let numbers = ledger.unfinished.iter().filter(|frame| unsubmitted(frame)).map(|frame| frame.number);
            ledger.discarded.extend(numbers);
            ledger.give_up(unsubmitted);
        });
    }

    /// Changes the ledger, and destroys whatever no longer has a frame to wait for.
    fn update(&self, change: impl FnOnce(&mut Ledger)) {
        let mut ledger = lock(&self.0.ledger);
        change(&mut ledger);
        let finished = ledger.finished();
        drop(ledger);
        self.0.collect(finished);
    }
}

/// One executor's frames, which finish in the order that they began.
pub(crate) struct Timeline {
    owner: Owner,
    device: Device,
}

impl Timeline {
    pub fn new(device: &Device) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { owner: Owner::Timeline(NEXT.fetch_add(1, Relaxed)), device: device.clone() }
    }

    /// Takes a number for a frame. Nothing waits for that frame until it is [opened](Timeline::open).
    pub fn take_number(&self) -> Result<u64> {
        let mut ledger = lock(&self.device.0.ledger);
        let own = ledger.unfinished.iter().filter(|frame| frame.owner == self.owner).count();
        ensure!(
            own < MAX_UNFINISHED_FRAMES,
            "{own} frames are unfinished, and each holds memory: call `finish_frame` when a frame's fence has signalled"
        );
        let oldest = ledger.finished() + 1;
        ensure!(
            ledger.latest < oldest + MAX_UNFINISHED_FRAMES as u64 || lock(&self.device.0.garbage).len() < MOST_HELD_UP,
            "frame {oldest} is still unfinished, so nothing that was dropped since can be freed: call `finish_frame` \
             for the frames of every renderer on this device"
        );
        ledger.latest += 1;
        Ok(ledger.latest)
    }

    pub fn open(&self, number: u64) {
        let frame = Frame { number, owner: self.owner, stage: Stage::Open, submission: None };
        lock(&self.device.0.ledger).unfinished.push(frame);
    }

    /// Says that the open frame is recorded to its end.
    pub fn close(&self) {
        let mut ledger = lock(&self.device.0.ledger);
        if let Some(frame) = ledger.unfinished.iter_mut().rfind(|frame| self.is_open(frame)) {
            frame.stage = Stage::Recorded;
        }
    }

    /// Says that the open frame will not be submitted.
    pub fn abandon(&self) {
        self.device.update(|ledger| ledger.give_up(|frame| self.is_open(frame)));
    }

    /// # Safety
    /// This timeline's frames up to `number` have completed, or will never be submitted.
    pub unsafe fn finish(&self, number: u64) {
        self.device.update(|ledger| {
            let own = |frame: &Frame| frame.owner == self.owner && frame.number <= number;
            let newest = ledger.unfinished.iter().filter(|frame| own(frame)).map(|frame| frame.number).max();
            let overtaken = |frame: &Frame| matches!(frame.owner, Owner::Gone(latest) if Some(latest) < newest);
            ledger.unfinished.retain(|frame| !own(frame) && !overtaken(frame));
        });
    }

    fn is_open(&self, frame: &Frame) -> bool {
        frame.owner == self.owner && frame.stage == Stage::Open
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        self.device.update(|ledger| {
            ledger.give_up(|frame| self.is_open(frame));
            let gone = Owner::Gone(ledger.latest);
            ledger.unfinished.iter_mut().filter(|frame| frame.owner == self.owner).for_each(|frame| frame.owner = gone);
        });
    }
}
