//! How far a frame has come, and what it has cost.

use std::time::Duration;

use ash::vk;

use crate::host::Channels;

/// Where the calling thread spent the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CpuTimes {
    /// Running all hooks and checking their passes.
    pub hooks: Duration,
    /// Lowering passes to the graph, which includes making new pipelines.
    pub declare: Duration,
    /// Compiling the graph.
    pub compile: Duration,
    /// Recording commands.
    pub record: Duration,
}

/// How far the frame has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// No frame is open.
    #[default]
    Done,
    Declaring,
    Compiled,
    Recording,
}

/// The frame that is open, or else the last one.
#[derive(Default)]
pub(super) struct Recording {
    pub stage: Stage,
    /// Whether the frame has nothing but the host's native passes.
    pub native: bool,
    /// The device's number for the frame.
    pub frame: Option<u64>,
    /// How many of the host's stops are recorded, over all cameras.
    pub stops_done: usize,
    /// Whether the frame was recorded to its end, and so is the next one's history.
    pub committed: bool,
    /// One for each segment, when the renderer submits them itself.
    pub buffers: Vec<vk::CommandBuffer>,
    /// What the channels were when the frame began.
    pub channels: Channels,
    pub times: CpuTimes,
}
