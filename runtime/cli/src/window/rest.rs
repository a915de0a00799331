//! Says when the window can stop drawing, because neither the scene nor the interface would change.

/// Timings and read-backs come from finished frames, so drawing goes on for more frames than can be in flight.
const SETTLING_FRAMES: u32 = 5;

#[derive(Default)]
pub struct Rest {
    /// How many frames in a row have had nothing new.
    quiet_frames: u32,
}

impl Rest {
    /// Notes that something has changed.
    pub fn stir(&mut self) {
        self.quiet_frames = 0;
    }

    /// Whether the next frame is the last to be drawn, unless something changes.
    pub fn is_near(&self) -> bool {
        self.quiet_frames + 1 >= SETTLING_FRAMES
    }

    /// Counts a frame, and says whether it can be left undrawn.
    pub fn skips(&mut self, is_unchanged: bool) -> bool {
        self.quiet_frames = if is_unchanged { self.quiet_frames.saturating_add(1) } else { 0 };
        self.quiet_frames > SETTLING_FRAMES
    }
}
