//! A declared pass, and the builder that fills it in.

use super::{Aabb, PassId, Queue, Raw, ResourceId, Span, State, Use};

/// The most cameras in one frame.
pub const MAX_CAMERAS: usize = CameraMask::BITS as usize;

/// Bit `n` stands for camera `n`. A pass that is not per camera uses bit 0.
pub type CameraMask = u64;

/// The commands that a pass records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassKind {
    /// Draws, inside a render pass that the plan opens. With no attachment it has the size of the first image that it
    /// writes, or else of its camera.
    Graphics,
    /// Dispatches, and builds of acceleration structures.
    Compute,
    /// Traces rays with a ray tracing pipeline. Ray queries need no kind of their own.
    RayTracing,
    /// Copies, blits and clears.
    Transfer,
    /// None: recording stops here for the host's own work. Nothing merges or moves across it.
    Cut,
}

/// When in the frame a pass runs. Within a scope, passes take effect in the order declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Once, ahead of the cameras.
    Before,
    /// For each camera in turn.
    EachCamera,
    /// Once, after the cameras.
    After,
}

/// An imported resource that the host uses at a cut point. A state that names no stage stands for any use at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handover {
    /// The import.
    pub resource: ResourceId,
    /// The state to leave it in. `None` is for one that the host has held all along, and fills now.
    pub give: Option<State>,
    /// The state that it comes back in.
    pub take: State,
}

/// A declared pass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Pass {
    /// What it records.
    pub kind: PassKind,
    /// When it runs.
    pub scope: Scope,
    /// It has effects that the graph cannot see, so it is never culled and keeps its order among such passes
    /// of its queue.
    pub keep: bool,
    /// The queue that it asks for. On a device without that queue, it runs on the graphics queue.
    pub queue: Queue,
    /// It draws only from secondary command buffers, so that several threads can record it.
    pub secondary: bool,
    /// Each draw goes to every layer of its attachments, as one view of a multiview render pass.
    pub multiview: bool,
    /// Unless this is 0, the pass is *pixelwise*: its work on a pixel changes only that pixel of the images that it
    /// writes, and it finds all its resources through the plan. Its scissor then shrinks to what its readers need. It
    /// works in squares of this many pixels a side, such as the quads of a derivative or its workgroups.
    pub grain: u16,
    /// Pixels that are added to each side of the rectangle of its bounds.
    pub margin: u16,
    /// A box in world space, outside which it changes nothing.
    pub bounds: Option<Aabb>,
    /// The cameras that it runs for.
    pub cameras: CameraMask,
    /// The cameras for which it is known to change nothing.
    pub idle: CameraMask,
    /// The cameras for which it has nothing to draw or dispatch.
    pub empty: CameraMask,
    /// The cameras for which it cannot run.
    pub failed: CameraMask,
    /// The cameras for which its work is done without it: by an [earlier frame](super::Declarations::cache), or by the
    /// pass that it is [fused](super::Declarations::fuse) into.
    pub spared: CameraMask,
    /// The caller's own number, handed back when the pass is recorded.
    pub tag: u64,
    pub(super) name: Span,
    pub(super) uses: Span,
    pub(super) handovers: Span,
}

impl Pass {
    /// All that a plan depends on beside its uses. The fields are packed as they lie in memory, which compiles to one load.
    #[inline(always)]
    pub(super) fn key(&self) -> u64 {
        let [low, high] = self.grain.to_le_bytes();
        let (keep, secondary, multiview) = (self.keep.into(), self.secondary.into(), self.multiview.into());
        u64::from_le_bytes([self.kind as u8, self.scope as u8, keep, self.queue as u8, secondary, multiview, low, high])
    }

    /// Whether it has the very uses of `other`, as a [copy](super::Declarations::repeat) does, and the same key.
    #[inline(always)]
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.uses == other.uses && self.key() == other.key()
    }

    /// The cameras that it has work for, if they see it.
    #[inline]
    pub const fn runs(&self) -> CameraMask {
        self.cameras & !(self.idle | self.empty | self.failed)
    }
}

/// Fills in the pass that was just added. The pass stands whether or not the result is used.
pub struct PassBuilder<'a> {
    pub(super) id: PassId,
    pub(super) pass: &'a mut Pass,
    pub(super) uses: &'a mut Vec<Use>,
    pub(super) raws: &'a mut Vec<(u32, Raw)>,
}

impl PassBuilder<'_> {
    /// Adds a use. A record callback finds it again by its position.
    #[inline]
    pub fn uses(self, used: Use) -> Self {
        self.uses.push(used);
        self.pass.uses.len += 1;
        self
    }

    /// Adds many uses, as for a pass that picks its textures from a descriptor array.
    pub fn uses_all(self, uses: impl IntoIterator<Item = Use>) -> Self {
        uses.into_iter().fold(self, Self::uses)
    }

    /// Adds a use whose usage is [`RawRead`](super::Usage::RawRead) or [`RawWrite`](super::Usage::RawWrite).
    pub fn uses_raw(self, used: Use, raw: Raw) -> Self {
        self.raws.push((self.uses.len() as u32, raw));
        self.uses(used)
    }

    /// Sets [`Pass::multiview`].
    #[inline]
    pub fn multiview(self) -> Self {
        self.pass.multiview = true;
        self
    }

    /// Sets [`Pass::scope`].
    #[inline]
    pub fn scope(self, scope: Scope) -> Self {
        self.pass.scope = scope;
        self
    }

    /// Sets [`Pass::keep`].
    #[inline]
    pub fn keep(self) -> Self {
        self.pass.keep = true;
        self
    }

    /// Sets [`Pass::queue`]. The pass starts once its inputs are ready, and runs beside the passes that are declared
    /// between it and the first that needs one of its resources. It must declare all that it uses of the frame's work.
    #[inline]
    pub fn queue(self, queue: Queue) -> Self {
        self.pass.queue = queue;
        self
    }

    /// Sets [`Pass::secondary`].
    #[inline]
    pub fn secondary(self) -> Self {
        self.pass.secondary = true;
        self
    }

    /// Sets [`Pass::cameras`].
    #[inline]
    pub fn cameras(self, cameras: CameraMask) -> Self {
        self.pass.cameras = cameras;
        self
    }

    /// Sets [`Pass::idle`].
    #[inline]
    pub fn idle(self, cameras: CameraMask) -> Self {
        self.pass.idle = cameras;
        self
    }

    /// Sets [`Pass::empty`].
    #[inline]
    pub fn empty(self, cameras: CameraMask) -> Self {
        self.pass.empty = cameras;
        self
    }

    /// Sets [`Pass::failed`].
    #[inline]
    pub fn failed(self, cameras: CameraMask) -> Self {
        self.pass.failed = cameras;
        self
    }

    /// Sets [`Pass::bounds`]. Only for a graphics pass that keeps its attachments' contents and writes nothing else.
    #[inline]
    pub fn bounds(self, bounds: impl Into<Option<Aabb>>) -> Self {
        self.pass.bounds = bounds.into();
        self
    }

    /// Sets [`Pass::margin`].
    #[inline]
    pub fn margin(self, pixels: u16) -> Self {
        self.pass.margin = pixels;
        self
    }

    /// Sets [`Pass::grain`]. A compute pass then covers its scissor, in the first image that it writes.
    #[inline]
    pub fn pixelwise(self, grain: u16) -> Self {
        self.pass.grain = grain;
        self
    }

    /// Sets [`Pass::tag`].
    #[inline]
    pub fn tag(self, tag: u64) -> Self {
        self.pass.tag = tag;
        self
    }

    /// The pass.
    #[inline]
    pub fn id(&self) -> PassId {
        self.id
    }
}
