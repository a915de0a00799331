//! What the host has asked to see of a frame.

use framewright_compiler::graph::{self, CameraMask, PassId, ResourceId, Scope, Use};
use framewright_schema::{Format, Phase};
use framewright_vulkan::ReadbackId;

use crate::assets::ShaderId;

/// One reader.
#[derive(Clone, Copy)]
pub(crate) struct Tap {
    /// The pass that it follows, by its place among those of its phase. `None` is the end of the frame.
    pub after: Option<(Phase, usize)>,
    pub scope: Scope,
    pub camera: usize,
    /// A transfer read.
    pub from: Use,
    /// The import that it copies to. With none, it only makes `from` an output.
    pub to: Option<ResourceId>,
}

/// What a survey is asked for, and where its findings will be.
pub(crate) struct Survey {
    pub picture_side: u32,
    pub finds_nan: bool,
    /// Another renderer's shader passes in order, each with the cameras that it ran for.
    pub original: Option<Vec<(PassId, Box<str>, CameraMask)>>,
    /// One for each kind of image.
    pub shaders: Vec<ShaderId>,
    pub entries: Vec<Entry>,
    pub pages: Vec<(ResourceId, ReadbackId)>,
    /// How many shader passes it has seen.
    pub passes: usize,
}

/// One image after one pass for one camera.
pub(crate) struct Entry {
    pub pass: PassId,
    pub original: Option<PassId>,
    pub camera: Option<usize>,
    pub name: String,
    pub format: Format,
    pub range: graph::Subresources,
    /// The width, height and layers that are read.
    pub size: [u32; 3],
    /// The picture's, or zero.
    pub small: [u32; 2],
    pub page: usize,
    /// Its words in that page.
    pub words: std::ops::Range<u32>,
}
