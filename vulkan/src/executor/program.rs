//! A plan's steps in Vulkan's own structures, derived once and read every frame.
//!
//! By then they have left the cache, and fetching them is most of what recording costs. So the list is compact, and
//! passes that go back and forth between the same images share their structures.

use ash::vk;

use super::{Commands, targets::Slot};
use crate::{
    convert,
    graph::{Attachment, Barrier, Hazard, Load, Node, NodeId, PhysicalId, Plan, RenderPass, Span, State, Step, Usage},
};

/// How far back a structure that is the same is looked for.
const RECENT: usize = 4;

/// An index that is left out.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) enum Op {
    FullBarrier,
    /// This entry of [`Plan::steps`], which is rare enough to be read from there.
    Transfer(u32),
    Cut(NodeId),
    Barriers(u32),
    Run(Run),
}

/// A node, with the commands around it.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// The barriers that come first, or [`NONE`].
    pub barriers: u32,
    /// The entry of [`Program::renderings`] that it opens, or [`NONE`].
    pub opens: u32,
    /// Whether it is the last node of a render pass.
    pub closes: bool,
    pub camera: Option<u8>,
    pub batch: u32,
    pub bindings: Span,
}

struct Batch {
    source: Span,
    /// An image barrier covers only its own image, and the barriers of one call have no order. So what other resources
    /// wrote to the same memory is made available in a call of its own, before the layout changes.
    aliased: Option<vk::MemoryBarrier2<'static>>,
    memory: Span,
    images: Span,
}

pub(super) struct Rendering {
    source: Span,
    /// In [`Program::attachments`]: the colours, and then any depth.
    pub attachments: Span,
    pub colors: usize,
    pub has_stencil: bool,
    pub depth_is_read_only: bool,
    /// It clears or overwrites an attachment, and so covers all of it whatever the scissors.
    pub fills: bool,
    pub layers: u32,
    pub size: [u32; 2],
}

/// What a plan's physicals and attachments were resolved to. Imports' handles are filled in for each frame.
#[derive(Clone, Copy)]
pub(super) struct Resolved<'a> {
    pub plan: &'a Plan,
    pub slots: &'a [Slot],
    pub views: &'a [vk::ImageView],
}

impl Resolved<'_> {
    #[inline]
    fn same(self, a: PhysicalId, b: PhysicalId) -> bool {
        let image = |id: PhysicalId| self.slots[id.index()].transient_image();
        a == b || image(a).is_some_and(|first| image(b) == Some(first))
    }
}

#[derive(Default)]
pub(super) struct Program {
    pub ops: Vec<Op>,
    pub renderings: Vec<Rendering>,
    pub attachments: Vec<vk::RenderingAttachmentInfo<'static>>,
    batches: Vec<Batch>,
    memory: Vec<vk::MemoryBarrier2<'static>>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
    /// Entries of `images` with their physicals, and of `attachments` with the plan's.
    imported_images: Vec<(usize, PhysicalId)>,
    imported_attachments: Vec<(usize, usize)>,
}

impl Program {
    pub fn derive(&mut self, resolved: Resolved<'_>) {
        let plan = resolved.plan;
        self.ops.clear();
        self.renderings.clear();
        self.attachments.clear();
        self.batches.clear();
        self.memory.clear();
        self.images.clear();
        self.imported_images.clear();
        self.imported_attachments.clear();
        let mut opens = NONE;
        for (index, step) in plan.steps.iter().enumerate() {
            match *step {
                Step::Barriers(span) => {
                    let batch = self.batch(resolved, span);
                    self.ops.push(Op::Barriers(batch as u32));
                }
                Step::BeginRendering(pass) => {
                    opens = self.rendering(resolved, &plan.render_passes[pass as usize]) as u32
                }
                Step::Run(node) => {
                    let Node { camera, batch, bindings, .. } = plan.nodes[node.index()];
                    let before = self.ops.pop_if(|op| matches!(op, Op::Barriers(_)));
                    let barriers = if let Some(Op::Barriers(barriers)) = before { barriers } else { NONE };
                    let closes = plan.steps.get(index + 1) == Some(&Step::EndRendering);
                    self.ops.push(Op::Run(Run { barriers, opens, closes, camera, batch, bindings }));
                    opens = NONE;
                }
                Step::EndRendering => {}
                Step::FullBarrier => self.ops.push(Op::FullBarrier),
                Step::Clear { .. } | Step::Copy { .. } => self.ops.push(Op::Transfer(index as u32)),
                Step::Cut(node) => self.ops.push(Op::Cut(node)),
            }
        }
    }

    /// Fills in this frame's imports.
    pub fn import(&mut self, resolved: Resolved<'_>) {
        for &(index, physical) in &self.imported_images {
            if let Slot::Image { raw, .. } = resolved.slots[physical.index()] {
                self.images[index].image = raw;
            }
        }
        for &(index, source) in &self.imported_attachments {
            self.attachments[index].image_view = resolved.views[source];
        }
    }

    #[inline(always)]
    pub fn record_barriers(&self, commands: Commands<'_>, batch: u32) {
        let batch = &self.batches[batch as usize];
        commands.barriers(batch.aliased.as_slice(), &[]);
        commands.barriers(batch.memory.of(&self.memory), batch.images.of(&self.images));
    }

    fn batch(&mut self, resolved: Resolved<'_>, source: Span) -> usize {
        let plan = resolved.plan;
        let barriers = source.of(&plan.barriers);
        let same = |(a, b): (&Barrier, &Barrier)| {
            resolved.same(a.physical, b.physical) && *a == Barrier { physical: a.physical, ..*b }
        };
        let is_same =
            |old: &Batch| old.source.len == source.len && old.source.of(&plan.barriers).iter().zip(barriers).all(same);
        if let Some(index) = recent(&self.batches, is_same) {
            return index;
        }

        let (memory, images) = (self.memory.len(), self.images.len());
        let (mut aliased, mut last_global) = (None::<(State, State)>, None);
        for &Barrier { physical, range, src, dst, hazard } in barriers {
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
                (before.stages, before.access) = (before.stages | src.stages, before.access | src.access);
                (after.stages, after.access) = (after.stages | src.stages | dst.stages, after.access | dst.access);
            }
            if declared.imported {
                self.imported_images.push((self.images.len(), physical));
            }
            let image =
                if let Slot::Image { raw, .. } = resolved.slots[physical.index()] { raw } else { vk::Image::null() };
            self.images.push(convert::image_barrier(
                image,
                convert::subresources(range, convert::aspects(info.format)),
                src,
                dst,
            ));
        }
        self.batches.push(Batch {
            source,
            aliased: aliased.map(|(before, after)| convert::memory_barrier(before, after)),
            memory: Span::between(memory, self.memory.len()),
            images: Span::between(images, self.images.len()),
        });
        self.batches.len() - 1
    }

    fn rendering(&mut self, resolved: Resolved<'_>, pass: &RenderPass) -> usize {
        let (plan, source) = (resolved.plan, pass.attachments);
        let list = source.of(&plan.attachments);
        let same = |(a, b): (&Attachment, &Attachment)| {
            let rest = |it: &Attachment| (it.binding.range, it.binding.usage, it.load, it.store);
            resolved.same(a.binding.physical, b.binding.physical) && rest(a) == rest(b)
        };
        let is_same = |old: &Rendering| {
            old.source.len == source.len && old.source.of(&plan.attachments).iter().zip(list).all(same)
        };
        if let Some(index) = recent(&self.renderings, is_same) {
            return index;
        }

        let start = self.attachments.len();
        let depth = source.range().find(|&index| plan.attachments[index].binding.usage != Usage::Color);
        for index in source.range().filter(|&index| Some(index) != depth).chain(depth) {
            let Attachment { binding, load, store } = plan.attachments[index];
            if plan.physicals[binding.physical.index()].imported {
                self.imported_attachments.push((self.attachments.len(), index));
            }
            let (load_op, clear_value) = convert::load(load);
            let info = vk::RenderingAttachmentInfo::default().image_view(resolved.views[index]);
            let info = info.image_layout(convert::layout(binding.state.layout)).store_op(convert::store(store));
            self.attachments.push(info.load_op(load_op).clear_value(clear_value));
        }
        let depth = depth.map(|index| plan.attachments[index].binding);
        let depth_image = depth.and_then(|binding| plan.physicals[binding.physical.index()].extent.image());
        self.renderings.push(Rendering {
            source,
            attachments: Span::between(start, self.attachments.len()),
            colors: list.len() - usize::from(depth.is_some()),
            has_stencil: depth_image.is_some_and(|info| info.format.has_stencil()),
            depth_is_read_only: depth.is_some_and(|binding| binding.usage == Usage::DepthRead),
            fills: list.iter().any(|attachment| attachment.load != Load::Load),
            layers: list.first().map_or(1, |attachment| attachment.binding.range.layers.into()),
            size: pass.size,
        });
        self.renderings.len() - 1
    }
}

#[inline]
fn recent<T>(items: &[T], is_same: impl Fn(&T) -> bool) -> Option<usize> {
    (items.len().saturating_sub(RECENT)..items.len()).rfind(|&index| is_same(&items[index]))
}
