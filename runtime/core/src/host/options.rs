//! How a host wants its frames compiled and measured.

use std::ops::Range;

use framewright_compiler::graph;

/// How frames are compiled and measured. None of it may change a pixel, though one delays new features.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The reference frame and the debug modes.
    pub graph: graph::Options,
    /// Times each pass on the GPU.
    pub time_passes: bool,
    /// Counts the pixels of the host's geometry passes too. Features' are always counted.
    pub count_pixels: bool,
    /// Splits each frame into segments for this many threads to record. That pays from a few thousand draws on.
    pub recording_threads: usize,
    /// Builds a new feature's shaders and pipelines on other threads, and leaves it out of each frame until it
    /// [is ready](crate::feature::Runtime::is_ready). Without this, its first frame waits for them.
    pub background_builds: bool,
    /// Passes whose [`PassId`](graph::PassId) is in this range get no bounds, idle proof or mesh culling. Bisecting
    /// over it finds the pass that makes a frame differ from the reference.
    pub plain: Range<usize>,
}
