//! A plan's steps in Vulkan's own structures, derived once and read every frame.
//!
//! By then they have left the cache, and fetching them is most of what recording costs. So the list is compact, and
//! passes that go back and forth between the same images share their structures.

use ash::vk;

use super::{
    renderings::{NONE, Renderings, Resolved, recent},
    slot::Slot,
};
use crate::{
    commands::{Commands, dependency},
    convert,
    graph::{
        Access, Barrier, Binding, Hazard, Node, PhysicalId, Plan, Queue, Segment, Span, Stages, State, Step, Usage,
    },
};

/// Either side of a barrier inside a render pass.
const PIXELS: State = State {
    stages: Stages::FRAGMENT_SHADER
        .union(Stages::EARLY_FRAGMENT_TESTS)
        .union(Stages::LATE_FRAGMENT_TESTS)
        .union(Stages::COLOR_ATTACHMENT_OUTPUT),
    access: Access::COLOR_ATTACHMENT_WRITE.union(Access::DEPTH_STENCIL_ATTACHMENT_WRITE),
    ..State::UNDEFINED
};

#[derive(Clone, Copy)]
pub(super) enum Op {
    FullBarrier,
    /// This entry of [`Plan::steps`], which is rare enough to be read from there.
    Transfer(u32),
    /// Makes available what earlier frames last wrote to transient memory.
    Reclaim,
    Barriers(u32),
    /// A batch, and in the same command these of [`Plan::barriers`], which move resources between queues.
    Exchange(u32, Span),
    Run(Run),
}

/// A node, with the commands around it.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// The barriers that come first, or [`NONE`].
    pub barriers: u32,
    /// The entry of [`Renderings::list`] that it opens, or [`NONE`].
    pub opens: u32,
    /// Whether it is the last node of a render pass.
    pub closes: bool,
    pub depth_is_read_only: bool,
    pub camera: Option<u8>,
    pub batch: u32,
    pub bindings: Span,
}

/// One of the plan's segments.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub ops: Span,
    pub has_passes: bool,
    /// It has nothing but barriers from the host to the host, none of which changes a layout.
    pub idle: bool,
}

struct Batch {
    source: Span,
    queue: Queue,
    /// A barrier in a call of its own: a local one, or one that makes available what other resources wrote to the same
    /// memory. An image barrier covers only its own image, and the barriers of one call have no order.
    first: Option<(vk::MemoryBarrier2<'static>, vk::DependencyFlags)>,
    memory: Span,
    images: Span,
    /// The whole batch, if it is one call. It points into the program, and [`Program::prepare`] keeps it true.
    call: Option<vk::DependencyInfo<'static>>,
}

#[derive(Default)]
pub(super) struct Program {
    pub segments: Vec<Part>,
    pub ops: Vec<Op>,
    pub renderings: Renderings,
    batches: Vec<Batch>,
    memory: Vec<vk::MemoryBarrier2<'static>>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
    /// Entries of `images`, with their physicals.
    imported_images: Vec<(usize, PhysicalId)>,
    /// The [`Plan::leftover`] of every plan so far. So it does not matter which ran last, or which never ran.
    leftover: State,
}

impl Program {
    pub fn derive(&mut self, resolved: Resolved<'_>) {
        let plan = resolved.plan;
        self.leftover = self.leftover.with(plan.leftover);
        self.segments.clear();
        self.ops.clear();
        self.renderings.clear();
        self.batches.clear();
        self.memory.clear();
        self.images.clear();
        self.imported_images.clear();
        let mut unreclaimed = !self.leftover.access.is_empty();
        for segment in &plan.segments {
            let part = self.segment(resolved, segment, &mut unreclaimed);
            self.segments.push(part);
        }
        self.prepare();
    }

    /// Builds the structures that point into the lists. It follows every change to those.
    fn prepare(&mut self) {
        for batch in &mut self.batches {
            let info = dependency(batch.memory.of(&self.memory), &[], batch.images.of(&self.images));
            // SAFETY: only the lifetime changes, and the lists stay as they are until this is called again.
            let info = unsafe { std::mem::transmute::<vk::DependencyInfo<'_>, vk::DependencyInfo<'static>>(info) };
            batch.call = (batch.first.is_none() && batch.memory.len + batch.images.len > 0).then_some(info);
        }
        self.renderings.prepare();
    }

    #[inline]
    fn segment(&mut self, resolved: Resolved<'_>, segment: &Segment, unreclaimed: &mut bool) -> Part {
        let (plan, start) = (resolved.plan, self.ops.len());
        let (mut opens, mut has_passes, mut idle) = (NONE, false, true);
        for index in segment.steps.range() {
            let op = match plan.steps[index] {
                Step::Barriers(span) => {
                    let barriers = span.of(&plan.barriers);
                    let reclaims =
                        || segment.queue == Queue::Graphics && barriers.iter().any(|it| plan.starts_transient(it));
                    if *unreclaimed && reclaims() {
                        self.ops.push(Op::Reclaim);
                        *unreclaimed = false;
                    }
                    idle = idle
                        && barriers.iter().all(|it| it.hazard == Hazard::Untouched && it.src.layout == it.dst.layout);
                    let batch = self.batch(resolved, span, segment.queue) as u32;
                    let exchanges = barriers.iter().any(|barrier| barrier.queues.is_some());
                    self.ops.push(if exchanges { Op::Exchange(batch, span) } else { Op::Barriers(batch) });
                    continue;
                }
                Step::BeginRendering(pass) => {
                    opens = self.renderings.add(resolved, pass) as u32;
                    continue;
                }
                Step::EndRendering | Step::Cut(_) => continue,
                Step::Run(node) => {
                    let Node { camera, batch, bindings, .. } = plan.nodes[node.index()];
                    let in_this_segment = self.ops.len() > start;
                    let before = self.ops.pop_if(|op| in_this_segment && matches!(op, Op::Barriers(_)));
                    let barriers = if let Some(Op::Barriers(barriers)) = before { barriers } else { NONE };
                    let closes = plan.steps.get(index + 1) == Some(&Step::EndRendering);
                    has_passes = true;
                    Op::Run(Run {
                        barriers,
                        opens: std::mem::replace(&mut opens, NONE),
                        closes,
                        depth_is_read_only: only_reads_depth(plan, bindings),
                        camera,
                        batch,
                        bindings,
                    })
                }
                Step::LocalBarrier => Op::Barriers(self.local_batch() as u32),
                Step::FullBarrier => Op::FullBarrier,
                Step::Clear { .. } | Step::Copy { .. } => Op::Transfer(index as u32),
            };
            self.ops.push(op);
            idle = false;
        }
        Part { ops: Span::between(start, self.ops.len()), has_passes, idle }
    }

    /// Fills in this frame's imports.
    pub fn import(&mut self, resolved: Resolved<'_>) {
        for &(index, physical) in &self.imported_images {
            if let Slot::Image { raw, .. } = resolved.slots[physical.index()] {
                self.images[index].image = raw;
            }
        }
        self.renderings.import(resolved.views);
        self.prepare();
    }

    #[inline(always)]
    pub fn record_barriers(&self, commands: Commands<'_>, batch: u32) {
        let batch = &self.batches[batch as usize];
        if let Some(call) = &batch.call {
            // SAFETY: see `Commands`, and `prepare` for the pointers.
            return unsafe { commands.device.cmd_pipeline_barrier2(commands.raw, call) };
        }
        batch.first.iter().for_each(|(barrier, flags)| commands.memory_barrier(barrier, *flags));
        commands.barriers(batch.memory.of(&self.memory), batch.images.of(&self.images));
    }

    /// Records a batch in one command with some more barriers, after adding its own to `images`.
    pub fn record_barriers_with(
        &self,
        commands: Commands<'_>,
        batch: u32,
        buffers: &[vk::BufferMemoryBarrier2<'_>],
        images: &mut Vec<vk::ImageMemoryBarrier2<'static>>,
    ) {
        let batch = &self.batches[batch as usize];
        images.extend_from_slice(batch.images.of(&self.images));
        batch.first.iter().for_each(|(barrier, flags)| commands.memory_barrier(barrier, *flags));
        commands.all_barriers(batch.memory.of(&self.memory), buffers, images);
    }

    /// Each barrier that starts a transient waits for the same stages, and so comes after this one.
    pub fn record_reclaim(&self, commands: Commands<'_>) {
        let after = State { stages: self.leftover.stages, ..State::UNDEFINED };
        commands.barriers(&[convert::memory_barrier(self.leftover, after)], &[]);
    }

    /// Leaves out the barriers between queues, which depend on how the frame is recorded.
    fn batch(&mut self, resolved: Resolved<'_>, source: Span, queue: Queue) -> usize {
        let plan = resolved.plan;
        let barriers = source.of(&plan.barriers);
        let same = |(a, b): (&Barrier, &Barrier)| {
            resolved.same(a.physical, b.physical) && *a == Barrier { physical: a.physical, ..*b }
        };
        let is_same = |old: &Batch| {
            (old.source.len, old.queue) == (source.len, queue)
                && old.source.of(&plan.barriers).iter().zip(barriers).all(same)
        };
        if let Some(index) = recent(&self.batches, is_same) {
            return index;
        }

        let (memory, images) = (self.memory.len(), self.images.len());
        let (mut aliased, mut last_global) = (None::<(State, State)>, None);
        for barrier in barriers.iter().filter(|barrier| barrier.queues.is_none()) {
            let Barrier { physical, range, mut src, dst, hazard, .. } = *barrier;
            if queue == Queue::Graphics && plan.starts_transient(barrier) {
                src.stages |= self.leftover.stages;
            }
            let declared = &plan.physicals[physical.index()];
            // Buffers get global barriers, which is all that drivers make of a buffer's own.
            let Some(info) = declared.extent.image() else {
                if last_global.replace((src, dst)) != Some((src, dst)) {
                    self.memory.push(convert::memory_barrier(src, dst));
                }
                continue;
            };
            if hazard == Hazard::Aliasing && !src.access.is_empty() {
                let (before, after) = aliased.get_or_insert_default();
                (*before, *after) = (before.with(src), after.with(State { stages: src.stages | dst.stages, ..dst }));
            }
            if declared.imported {
                self.imported_images.push((self.images.len(), physical));
            }
            let image =
                if let Slot::Image { raw, .. } = resolved.slots[physical.index()] { raw } else { vk::Image::null() };
            self.images.push(convert::image_barrier(image, convert::barrier_range(info, range), src, dst));
        }
        self.batches.push(Batch {
            source,
            queue,
            first: aliased
                .map(|(before, after)| (convert::memory_barrier(before, after), vk::DependencyFlags::empty())),
            memory: Span::between(memory, self.memory.len()),
            images: Span::between(images, self.images.len()),
            call: None,
        });
        self.batches.len() - 1
    }

    fn local_batch(&mut self) -> usize {
        let reading = State { access: PIXELS.access | Access::INPUT_ATTACHMENT_READ, ..PIXELS };
        let first = Some((convert::memory_barrier(PIXELS, reading), vk::DependencyFlags::BY_REGION));
        let (source, memory, images) = Default::default();
        self.batches.push(Batch { source, queue: Queue::Graphics, first, memory, images, call: None });
        self.batches.len() - 1
    }
}

/// Whether a node has a depth attachment that it must not write.
#[inline]
fn only_reads_depth(plan: &Plan, bindings: Span) -> bool {
    let is_depth =
        |it: &Binding| plan.physicals[it.physical.index()].extent.image().is_some_and(|it| it.format.is_depth());
    bindings
        .of(&plan.bindings)
        .iter()
        .any(|it| it.usage == Usage::DepthRead || (it.usage == Usage::Input && is_depth(it)))
}
