//! Counts the bytes that a frame moves through the graph's images and buffers.
//!
//! Texels count as packed tightly, and each that a pass may read counts once. So the figures do not depend on a GPU's
//! caches or compression, and say what a frame asks of any of them.

use std::{iter::Sum, ops::Add};

use super::words::records;
use crate::graph::{
    Binding, Compiled, Declarations, Load, Node, PassId, PassKind, PhysicalId, Plan, Rect, Step, Store, Subresources,
    Usage, Use,
};

records! {
    /// Bytes that are moved.
    #[derive(Copy, Default, Eq)]
    pub struct Traffic {
        /// Attachments that are loaded, and what shaders can read of their inputs.
        pub loaded: u64,
        /// Attachments that are stored, and storage that is written.
        pub stored: u64,
        /// What copies write.
        pub copied: u64,
        /// What is cleared, by a command or at the start of a render pass.
        pub cleared: u64,
    }
}

impl Traffic {
    /// All four together.
    pub fn total(self) -> u64 {
        [self.stored, self.copied, self.cleared].into_iter().fold(self.loaded, u64::saturating_add)
    }
}

impl Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            loaded: self.loaded.saturating_add(other.loaded),
            stored: self.stored.saturating_add(other.stored),
            copied: self.copied.saturating_add(other.copied),
            cleared: self.cleared.saturating_add(other.cleared),
        }
    }
}

impl Sum for Traffic {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// The bytes of a block, of whose mips `part` gives the rectangle that counts.
fn bytes(plan: &Plan, physical: PhysicalId, range: Subresources, part: impl Fn(u8) -> Option<Rect>) -> u64 {
    let extent = &plan.physicals[physical.index()].extent;
    let Some(info) = extent.image() else { return extent.bytes() };
    let each = u64::from(info.format.texel_bytes()) * u64::from(range.layers) * u64::from(info.samples);
    let blocks = |mip| {
        let [width, height, depth] = info.mip_size(mip);
        let texels = |part: Rect| part.intersection(Rect::covering([width, height])).area() * u64::from(depth);
        part(mip).map_or(u64::MAX, texels).min(info.blocks(mip))
    };
    (range.mip..range.mip + range.mips).map(|mip| blocks(mip).saturating_mul(each)).fold(0, u64::saturating_add)
}

/// What a clear or a copy covers of an image, and moves. Poison is no part of the frame.
pub(super) fn of_step(compiled: &Compiled, step: Step) -> (Option<Rect>, Option<Traffic>) {
    let (target, range, part) = match step {
        Step::Copy { to, range, .. } => (to, range, compiled.copied_part(to)),
        Step::Clear { target, range, poison: false, .. } => (target, range, None),
        _ => return (None, None),
    };
    let moved = bytes(&compiled.plan, target, range, |_| part);
    let (copied, cleared) = if matches!(step, Step::Copy { .. }) { (moved, 0) } else { (0, moved) };
    let size = compiled.plan.physicals[target.index()].extent.image().map(|info| info.mip_size(range.mip));
    let whole = size.map(|[width, height, _]| Rect::covering([width, height]));
    (part.or(whole), Some(Traffic { copied, cleared, ..Traffic::default() }))
}

/// What a render pass moves when it begins, and when it ends. `drawn` is the rectangle around its scissors.
pub(super) fn of_render_pass(frame: &Declarations, compiled: &Compiled, index: usize, drawn: Rect) -> [Traffic; 2] {
    let (plan, pass) = (&compiled.plan, &compiled.plan.render_passes[index]);
    let attachments = pass.attachments.of(&plan.attachments);
    let size = pass.area.and_then(|area| frame.area(area.resource, area.camera.into(), area.mip));
    let whole = Rect::covering(size.map_or(pass.size, |[width, height, _]| [width, height]));
    let fills = attachments.iter().any(|attachment| attachment.load != Load::Load);
    let area = compiled.render_areas.get(index).copied().unwrap_or(if fills { whole } else { drawn });
    let [mut begin, mut end] = [Traffic::default(); 2];
    for attachment in attachments {
        let moved = bytes(plan, attachment.binding.physical, attachment.binding.range, |_| Some(area));
        let when = |holds| if holds { moved } else { 0 };
        let (loaded, cleared) = (when(attachment.load == Load::Load), when(matches!(attachment.load, Load::Clear(_))));
        begin = begin + Traffic { loaded, cleared, ..Traffic::default() };
        end = end + Traffic { stored: when(attachment.store == Store::Store), ..Traffic::default() };
    }
    [begin, end]
}

/// What a pass that runs moves through all but its attachments.
pub(super) fn of_pass(frame: &Declarations, compiled: &Compiled, node: &Node, id: PassId, scissor: Rect) -> Traffic {
    let (plan, pass, camera) = (&compiled.plan, &frame.passes()[id.index()], usize::from(node.camera.unwrap_or(0)));
    let size = |used: &Use, mip| frame.area(used.resource, camera, mip).map(|[width, height, _]| [width, height]);
    let written = frame.uses(pass).iter().filter(|used| used.usage.writes() || used.usage.is_target());
    let own_size = written.filter_map(|used| size(used, used.range.mip)).next().filter(|_| !scissor.is_empty());
    let moved = |(used, binding): (&Use, &Binding)| {
        bytes(plan, binding.physical, binding.range, |mip| {
            let all = size(used, mip)?;
            let near = own_size.filter(|_| used.reach != Use::ANYWHERE);
            Some(near.map_or(Rect::covering(all), |own| scissor.reaching(used.reach, own, all)))
        })
    };
    let uses = frame.uses(pass).iter().zip(node.bindings.of(&plan.bindings));
    let uses = uses.filter(|(used, _)| !used.usage.is_attachment() && used.usage != Usage::Host);
    let [loaded, stored] = [false, true].map(|writes| {
        uses.clone().filter(|(used, _)| used.usage.writes() == writes).map(moved).fold(0, u64::saturating_add)
    });
    match pass.kind {
        PassKind::Transfer if loaded == 0 => Traffic { cleared: stored, ..Traffic::default() },
        PassKind::Transfer => Traffic { copied: loaded.min(stored), ..Traffic::default() },
        _ => Traffic { loaded, stored, ..Traffic::default() },
    }
}
