//! The compiler's output: everything needed to record a frame, and the reason for it.

use super::{
    ClearValue, Contents, Declarations, Extent, NodeId, PhysicalId, Queue, Requirements, ResourceId, Segment, Span,
    State, Subresources, Usage, Usages,
};

/// How one structure of frame runs. It holds no per-frame value, so many frames share it.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Differs between any two compilations, so that an executor can cache what it derives.
    pub id: u64,
    /// The parts that it is recorded and submitted in. The first and the last are on the graphics queue.
    pub segments: Vec<Segment>,
    /// What to record, segment after segment.
    pub steps: Vec<Step>,
    /// Each batch of passes for each camera, at `batch * max(cameras, 1) + camera`.
    pub nodes: Vec<Node>,
    /// The nodes' bindings.
    pub bindings: Vec<Binding>,
    /// The images and buffers behind the declared resources.
    pub physicals: Vec<Physical>,
    /// The memory that transient resources share.
    pub heaps: Vec<Heap>,
    /// The barrier steps' barriers.
    pub barriers: Vec<Barrier>,
    /// The render passes, in order.
    pub render_passes: Vec<RenderPass>,
    /// The render passes' attachments.
    pub attachments: Vec<Attachment>,
    /// The stages in which the graphics queue last uses transient memory, and the writes that no barrier has followed.
    ///
    /// A later frame gets the same memory. So whoever records it makes those writes available, and adds those stages to
    /// the source of each barrier on the graphics queue that [starts a transient](Plan::starts_transient).
    pub leftover: State,
    /// Whether sizes are estimates, and not a driver's.
    pub estimated: bool,
}

impl Plan {
    /// The size of all heaps together.
    pub fn heap_bytes(&self) -> u64 {
        self.heaps.iter().map(|heap| heap.bytes).sum()
    }

    /// What the transient resources would take if none shared memory.
    pub fn unaliased_bytes(&self) -> u64 {
        self.placements().map(|placed| placed.needs.bytes).sum()
    }

    /// The most transient bytes that are live at once, which no placement can beat.
    pub fn peak_live_bytes(&self) -> u64 {
        let mut changes: Vec<(u32, i64)> = self
            .placements()
            .flat_map(|placed| {
                [(placed.first, placed.needs.bytes as i64), (placed.last + 1, -(placed.needs.bytes as i64))]
            })
            .collect();
        changes.sort_unstable();
        let totals = changes.iter().scan(0, |live, (_, change)| {
            *live += change;
            Some(*live)
        });
        totals.max().unwrap_or(0) as u64
    }

    /// The physical that a resource starts the frame as. The camera does not matter for a frame-wide one.
    pub fn declared(&self, resource: ResourceId, camera: usize) -> Option<PhysicalId> {
        let first = self.physicals.partition_point(|it| it.origin == Origin::Declared && it.resource < resource);
        let index = first + if self.physicals.get(first)?.camera.is_some() { camera } else { 0 };
        let found = self.physicals.get(index)?;
        (found.origin == Origin::Declared && found.resource == resource).then_some(PhysicalId(index as u32))
    }

    /// Whether this barrier stands before the first use of a transient resource, as one always does.
    #[inline]
    pub fn starts_transient(&self, barrier: &Barrier) -> bool {
        matches!(barrier.hazard, Hazard::FirstUse | Hazard::Aliasing)
            && !self.physicals[barrier.physical.index()].imported
    }

    fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.physicals.iter().filter_map(|physical| physical.placement.as_ref())
    }
}

/// One thing to record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Everything waits for everything before it. Only the reference frame has any.
    FullBarrier,
    /// One `vkCmdPipelineBarrier2` of these [`Plan::barriers`].
    Barriers(Span),
    /// Fills something that is about to be read before anything has written it.
    Clear {
        /// What is filled, as a transfer destination.
        target: PhysicalId,
        /// Which part.
        range: Subresources,
        /// It is [filled](Physical::filling) with garbage, since nothing may read it. See [`Options::poison`](super::Options::poison).
        poison: bool,
    },
    /// Copies what the next pass both reads and writes to a snapshot, which it reads instead.
    Copy {
        /// The transfer source.
        from: PhysicalId,
        /// The transfer destination.
        to: PhysicalId,
        /// The same part of both.
        range: Subresources,
    },
    /// Opens this entry of [`Plan::render_passes`].
    BeginRendering(u32),
    /// Records each pass of the node that runs this frame.
    Run(NodeId),
    /// A barrier inside a render pass, between writes to its attachments and reads of the same pixels as inputs.
    LocalBarrier,
    /// Closes the render pass.
    EndRendering,
    /// Stops for the host's own work.
    Cut(NodeId),
}

/// What became of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// None of its passes runs for this camera.
    Skipped,
    /// Nothing reads what it writes.
    Unused,
    /// It is in the steps.
    Live,
}

/// A batch of passes for one camera.
///
/// A batch is a run of graphics passes that use the same resources in the same way, such as decals. They can only
/// ever share a render pass, so the plan does not depend on how many there are or which of them are on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// An index into [`Compiled::batches`](super::Compiled::batches).
    pub batch: u32,
    /// The camera, unless it runs once a frame.
    pub camera: Option<u8>,
    /// Whether it runs.
    pub fate: Fate,
    /// One of [`Plan::bindings`] for each declared use, unless it is skipped.
    pub bindings: Span,
    /// The entry of [`Plan::render_passes`] that it draws in.
    pub render_pass: Option<u32>,
}

/// A use, resolved to the image or buffer that serves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    /// What to bind.
    pub physical: PhysicalId,
    /// Which part, clamped to what it has.
    pub range: Subresources,
    /// As declared.
    pub usage: Usage,
    /// As declared, except that the first write to an attachment clears it.
    pub contents: Contents,
    /// The stages and access, and the layout for its descriptor.
    pub state: State,
    /// For a write or an input attachment, whether anything reads the contents afterwards.
    pub needed: bool,
    /// It is an attachment that is only some slices of a volume. Slices are not tracked apart, so it keeps the contents
    /// whatever was declared.
    pub sliced: bool,
}

/// Why a physical resource exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is a declared resource, as the frame starts.
    Declared,
    /// This node reads the resource and overwrites all of it, so it writes here instead and no copy is needed.
    Renamed(NodeId),
    /// This node reads what it also writes, and reads this copy.
    Snapshot(NodeId),
}

/// An actual image or buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Physical {
    /// The resource that it holds a version of.
    pub resource: ResourceId,
    /// The camera that it belongs to, if any.
    pub camera: Option<u8>,
    /// Why it exists.
    pub origin: Origin,
    /// What it is.
    pub extent: Extent,
    /// Whether the caller binds it.
    pub imported: bool,
    /// Every way in which the steps use it.
    pub usages: Usages,
    /// Where it lives, if it is transient and some step uses it.
    pub placement: Option<Placement>,
}

impl Physical {
    /// What a [`Step::Clear`] fills it with: its resource's clear value, or garbage if that is `poison`.
    pub fn filling(&self, frame: &Declarations, poison: bool) -> ClearValue {
        if poison { ClearValue::garbage(&self.extent) } else { frame.resources()[self.resource.index()].clear }
    }
}

/// A transient resource's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// An index into [`Plan::heaps`].
    pub heap: u32,
    /// Its first byte there.
    pub offset: u64,
    /// Its size and alignment.
    pub needs: Requirements,
    /// The level in which it is first used. A level is the work that runs behind one batch of barriers.
    pub first: u32,
    /// The last level in which it may be in use.
    pub last: u32,
}

/// One allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heap {
    /// Its size.
    pub bytes: u64,
    /// The largest alignment of anything in it.
    pub align: u64,
    /// The class of everything in it.
    pub class: u32,
    /// It holds one resource, which asked for that.
    pub dedicated: bool,
}

/// Why a barrier is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// An image gets its first layout, or a transient resource is the frame's first to use its memory.
    FirstUse,
    /// The memory held other resources. Their writes are in `src`, and need a global memory barrier.
    Aliasing,
    /// A read must see a write.
    ReadAfterWrite,
    /// A write must wait for reads.
    WriteAfterRead,
    /// A write must follow a write.
    WriteAfterWrite,
    /// Two reads need different layouts.
    LayoutChange,
    /// An import goes back to the host.
    Handover,
    /// Part of an import that the frame has not touched goes from the host's last use to the host's next.
    Untouched,
    /// Another queue used it last.
    QueueChange,
}

/// A dependency on part of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barrier {
    /// The resource.
    pub physical: PhysicalId,
    /// Which part.
    pub range: Subresources,
    /// What to wait for, and the old layout.
    pub src: State,
    /// What waits, and the new layout.
    pub dst: State,
    /// Why.
    pub hazard: Hazard,
    /// The queues from and to which it moves the contents. Such a barrier stands in the plan twice: on the first queue
    /// only `src` counts and it is a release, and on the second only `dst` counts and it is an acquire.
    pub queues: Option<[Queue; 2]>,
}

/// Why a render pass does not continue the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// It is the first since the start of a camera or a cut point.
    Boundary,
    /// A dispatch, copy or clear comes between them.
    OtherWork,
    /// Their attachments differ.
    Attachments,
    /// It clears an attachment.
    Clears,
    /// The one before resolves an attachment, and this one does not resolve it in the same way.
    Resolves,
    /// This resource needs a barrier between them.
    Barrier(PhysicalId),
    /// One of them is recorded into secondary command buffers.
    Secondary,
    /// The reference frame merges nothing.
    Reference,
}

/// One `vkCmdBeginRendering`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RenderPass {
    /// Its [`Plan::attachments`], in the order that its last pass declares them.
    pub attachments: Span,
    /// The size of its targets.
    pub size: [u32; 2],
    /// Set if it covers only this frame's part of a [dynamic](super::Size::Dynamic) image.
    pub area: Option<Area>,
    /// Whether each layer is a view.
    pub multiview: bool,
    /// Why it starts here.
    pub split: Split,
    /// Whether its one pass is recorded into secondary command buffers.
    pub secondary: bool,
}

/// The arguments with which [`Declarations::area`](super::Declarations::area) gives a render pass's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    /// The image.
    pub resource: ResourceId,
    /// The camera, or 0.
    pub camera: u8,
    /// The mip.
    pub mip: u8,
}

/// `VkAttachmentLoadOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// The contents are kept.
    Load,
    /// The whole attachment is filled, whatever the scissors.
    Clear(ClearValue),
    /// The first pass overwrites it.
    DontCare,
}

/// `VkAttachmentStoreOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// Something reads it later.
    Store,
    /// Nothing does. A resolve into it is left out.
    DontCare,
    /// It was only read.
    None,
}

/// One image of a render pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// The binding of the first pass that has it.
    pub binding: Binding,
    /// What its view holds: the binding's range, but with a volume's slices as its layers.
    pub view: Subresources,
    /// What it starts as.
    pub load: Load,
    /// What becomes of it.
    pub store: Store,
}
