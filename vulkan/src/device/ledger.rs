//! The list of unfinished frames, and what waits for them before it is destroyed.

use crate::MemoryBlock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Timeline(u64),
    /// Its executor was dropped when this was the latest frame. Any newer frame is submitted after it.
    Gone(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Open,
    Recorded,
    /// No later submission has any of its commands.
    Submitted,
}

pub(super) struct Frame {
    pub number: u64,
    pub owner: Owner,
    pub stage: Stage,
    /// The last of a [`Gpu`](crate::Gpu)'s submissions that may have some of its commands.
    pub submission: Option<u64>,
}

#[derive(Default)]
pub(super) struct Ledger {
    /// The highest number that was given out.
    pub latest: u64,
    pub unfinished: Vec<Frame>,
    /// Frames that were never submitted, until their executors have seen that.
    pub discarded: Vec<u64>,
}

impl Ledger {
    /// The newest frame that has finished along with all before it.
    pub fn finished(&self) -> u64 {
        self.unfinished.iter().map(|frame| frame.number - 1).min().unwrap_or(self.latest)
    }

    /// Ends frames of which nothing more will be submitted. What a `Gpu` has submitted already is still waited for.
    pub fn give_up(&mut self, given_up: impl Fn(&Frame) -> bool) {
        self.unfinished.retain_mut(|frame| {
            let ends = given_up(frame);
            frame.stage = if ends { Stage::Submitted } else { frame.stage };
            !ends || frame.submission.is_some()
        });
    }
}

pub(super) enum Garbage {
    Object(unsafe fn(&Destroyers<'_>, u64), u64),
    Memory(MemoryBlock, u64),
}

pub(crate) struct Destroyers<'a> {
    pub core: &'a ash::Device,
    pub structures: Option<&'a ash::khr::acceleration_structure::Device>,
}
