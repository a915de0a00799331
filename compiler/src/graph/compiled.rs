//! What the compiler is asked for, and what it gives.

use super::{Fate, Node, NodeId, PassId, PhysicalId, Plan, Rect, Span};

/// Ways to compile other than the fastest frame. None of them may change a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The plain frame: offscreen, idle and unused passes run too, with no scissor, aliasing, merging, reordering or
    /// caching, on one queue, and with a full barrier before the frame and after each pass.
    pub reference: bool,
    /// Picks a random legal schedule from this seed, to expose a use that was not declared.
    pub shuffle: Option<u64>,
    /// Fills memory with garbage whenever its contents are dead, to expose a false promise to overwrite.
    pub poison: bool,
    /// Compiles every frame afresh.
    pub uncached: bool,
}

/// Whether a pass runs for a camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It runs.
    Ran,
    /// Its camera filter leaves this camera out.
    Filtered,
    /// No pixel's ray meets its bounds.
    Offscreen,
    /// It is known to change nothing.
    Idle,
    /// It has nothing to draw or dispatch.
    Empty,
    /// Nothing that reaches an output reads it.
    Unused,
    /// It cannot run.
    Failed,
    /// Its result from an earlier frame is still there.
    Cached,
}

impl Status {
    /// The word for it in dumps.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ran => "ran",
            Self::Filtered => "filtered",
            Self::Offscreen => "offscreen",
            Self::Idle => "idle",
            Self::Empty => "empty",
            Self::Unused => "unused",
            Self::Failed => "failed",
            Self::Cached => "cached",
        }
    }
}

/// What this frame's values decide for one pass and camera. [`Compiled::status`] adds what the plan decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// It is [`Status::Unused`] if no reader needs any of its pixels, and [`Status::Cached`] if it is spared at all.
    pub status: Status,
    /// The pixels that a graphics pass may touch, or that a pixelwise compute pass has to cover.
    pub scissor: Rect,
}

/// A plan, with the per-frame values that complete it.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// What to record.
    pub plan: Plan,
    /// The passes of each batch.
    pub batches: Vec<Span>,
    /// At `pass * columns + camera`. A pass that runs once a frame has camera 0.
    pub outcomes: Vec<Outcome>,
    /// Each pass that is fused, with the pass whose draw does its work. They are in order.
    pub fused: Vec<(PassId, PassId)>,
    /// What each of [`Plan::render_passes`] loads, clears and stores. It is empty if no region was worked out.
    pub render_areas: Vec<Rect>,
    /// Each snapshot of which only a part is copied, with that part. They are in order.
    pub copied: Vec<(PhysicalId, Rect)>,
    /// The number of cameras, and at least 1.
    pub columns: usize,
    /// What it was compiled with.
    pub options: Options,
    /// Whether the plan came from the cache.
    pub cached: bool,
}

impl Compiled {
    /// The node that holds a pass for a camera.
    pub fn node(&self, pass: PassId, camera: usize) -> Option<&Node> {
        let batch = self.batches.partition_point(|passes| passes.range().end <= pass.index());
        self.plan.nodes.get(batch * self.columns + camera).filter(|_| camera < self.columns)
    }

    /// Whether a pass runs for a camera. Ask with camera 0 about one that runs once a frame.
    pub fn status(&self, pass: PassId, camera: usize) -> Status {
        let pass = self.fused_into(pass, camera).unwrap_or(pass);
        let Some(node) = self.node(pass, camera) else { return Status::Filtered };
        match self.outcomes[pass.index() * self.columns + camera].status {
            Status::Ran if node.fate != Fate::Live => Status::Unused,
            status => status,
        }
    }

    /// The [scissor](Outcome::scissor) of a pass, or of the one that does its work.
    pub fn scissor(&self, pass: PassId, camera: usize) -> Rect {
        self.outcome(self.fused_into(pass, camera).unwrap_or(pass), camera).map_or_else(Rect::default, |it| it.scissor)
    }

    /// The pass whose draw does this one's work too.
    pub fn fused_into(&self, pass: PassId, camera: usize) -> Option<PassId> {
        let index = self.fused.binary_search_by_key(&pass, |&(pass, _)| pass).ok()?;
        (self.outcome(pass, camera)?.status == Status::Cached).then_some(self.fused[index].1)
    }

    /// The part of a snapshot that is copied, unless that is all of it.
    pub fn copied_part(&self, snapshot: PhysicalId) -> Option<Rect> {
        self.copied.binary_search_by_key(&snapshot, |&(physical, _)| physical).ok().map(|index| self.copied[index].1)
    }

    fn outcome(&self, pass: PassId, camera: usize) -> Option<&Outcome> {
        self.outcomes.get(pass.index() * self.columns + camera).filter(|_| camera < self.columns)
    }

    /// The passes of a live node that run this frame, each with its scissor.
    #[inline]
    pub fn running(&self, node: NodeId) -> impl Iterator<Item = (PassId, Rect)> + '_ {
        let node = &self.plan.nodes[node.index()];
        self.running_in(node.batch, node.camera.unwrap_or(0).into())
    }

    /// Like [`Compiled::running`], from the node's batch and camera.
    #[inline]
    pub fn running_in(&self, batch: u32, camera: usize) -> impl Iterator<Item = (PassId, Rect)> + '_ {
        let (outcomes, columns) = (&self.outcomes[..], self.columns);
        self.batches[batch as usize].range().filter_map(move |pass| {
            let outcome = &outcomes[pass * columns + camera];
            (outcome.status == Status::Ran).then_some((PassId(pass as u32), outcome.scissor))
        })
    }
}
