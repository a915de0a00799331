//! Copies of something that the device writes and the CPU reads, so that neither waits for the other.

use crate::{Device, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Recording,
    Recorded,
    Void,
}

struct Turn<T> {
    frame: u64,
    contents: Contents,
    item: T,
}

pub(crate) struct Rotation<T> {
    turns: Vec<Turn<T>>,
}

impl<T> Default for Rotation<T> {
    fn default() -> Self {
        Self { turns: Vec::new() }
    }
}

impl<T> Rotation<T> {
    /// The copy that `frame` writes: one that is neither in flight nor the newest finished.
    pub fn take_turn(&mut self, device: &Device, frame: u64, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
        let newest = self.newest(device).map(|(frame, _)| frame);
        let own = self.turns.iter().position(|turn| turn.frame == frame);
        let spare = || self.turns.iter().position(|turn| Some(turn.frame) != newest && device.has_finished(turn.frame));
        let turn = match own.or_else(spare) {
            Some(index) => &mut self.turns[index],
            None => self.turns.push_mut(Turn { frame, contents: Contents::Void, item: make()? }),
        };
        (turn.frame, turn.contents) = (frame, Contents::Recording);
        Ok(&mut turn.item)
    }

    /// The copy of the frame that is being recorded.
    pub fn current(&self) -> Option<&T> {
        self.turns.iter().find(|turn| turn.contents == Contents::Recording).map(|turn| &turn.item)
    }

    /// Says whether `frame` fills its copy.
    pub fn settle(&mut self, frame: u64, filled: bool) {
        if let Some(turn) = self.turns.iter_mut().find(|turn| turn.frame == frame && turn.contents != Contents::Void) {
            turn.contents = if filled { Contents::Recorded } else { Contents::Void };
        }
    }

    /// The copy of the newest finished frame that filled one.
    pub fn newest(&self, device: &Device) -> Option<(u64, &T)> {
        let filled = |turn: &&Turn<T>| {
            turn.contents == Contents::Recorded && device.has_finished(turn.frame) && !device.is_discarded(turn.frame)
        };
        self.turns.iter().filter(filled).max_by_key(|turn| turn.frame).map(|turn| (turn.frame, &turn.item))
    }
}
