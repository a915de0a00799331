//! What the replay remembers of the render pass that it is in.

use crate::graph::{Attachment, RenderPass};

/// The open render pass.
pub(super) struct Rendering<'a> {
    pub index: u32,
    pub pass: &'a RenderPass,
    pub slots: Vec<Slot<'a>>,
    /// How many passes have drawn in it.
    pub drawn: usize,
    /// Whether the last of them asked for its resolves.
    pub resolved: bool,
}

pub(super) struct Slot<'a> {
    pub attachment: &'a Attachment,
    /// Whether any of its passes writes it.
    pub is_written: bool,
    /// Whether one has written it since the last local barrier, and whether one has read it as an input.
    pub fresh_write: bool,
    pub fresh_read: bool,
}
