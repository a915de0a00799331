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
    /// When passes that could be one draw become one.
    pub fusion: Fusion,
    /// Has each pass cover all of its bounds, and not only the region that is read. Nothing is then fused either.
    pub no_regions: bool,
    /// The most memory for keeping the results of `once` passes. The default is 256 MiB, and 0 keeps none.
    pub cache_bytes: Option<u64>,
    /// A pass, and one of its texture slots whose `reach` is not believed. It finds the input that is read too far.
    pub doubted_reach: Option<(graph::PassId, usize)>,
    /// Passes whose [`PassId`](graph::PassId) is in this range get no bounds, reach, idle proof, fusion or mesh culling. Bisecting
    /// over it finds the pass that makes a frame differ from the reference.
    pub plain: Range<usize>,
}

/// When a run of passes is drawn as one. The pixels are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fusion {
    /// Once another thread has built its pipeline. A renderer that has no such thread does not fuse.
    #[default]
    WhenReady,
    /// From its first frame, which waits for the pipeline.
    AtOnce,
    /// Never, so that each pass has a time of its own.
    Never,
}
