//! How far from its own pixel a pass uses each image, which tells the graph what region it needs.
//!
//! The shader's compiler finds reads of the pixel's own texel, and an author promises the rest with `reach`. Both are
//! measured from the pass's *canvas*: its first attachment, or the image that it is dispatched over.

use framewright_compiler::{
    graph::{Span, Usage, Use},
    shader::{Binding, Footprint, MAX_BINDINGS},
};
use framewright_schema::{Dimension, TextureSlot, Wrap};

use super::{commands::Slot, context::Lowering};

/// The side of the squares in which derivatives are taken.
pub(super) const QUAD: u16 = 2;

impl Lowering<'_> {
    fn canvas(&self) -> Option<&Use> {
        let is_canvas = |used: &&Use| used.usage.is_target() || (used.usage == Usage::StorageWrite && used.reach == 0);
        self.state.scratch.uses.first().filter(is_canvas)
    }

    /// Whether two uses start at mips of one size, for every camera and at every render scale.
    pub(super) fn have_one_size(&self, one: &Use, other: &Use) -> bool {
        let is_dynamic = |used: &Use| self.out.graph.resources()[used.resource.index()].is_dynamic();
        let mut cameras = self.input.cameras.states.iter().map(|camera| camera.size);
        is_dynamic(one) == is_dynamic(other) && cameras.all(|size| self.size(one, size) == self.size(other, size))
    }

    /// A bit for each of these slots, which were listed last, whose image has the size of `canvas`.
    pub(super) fn sized_like(&self, canvas: &Use, slots: Span) -> u32 {
        let scratch = &self.state.scratch;
        let has_size = |(slot, binding): (&Slot, usize)| {
            let is_from_before = scratch.scaled.get(binding).copied().flatten().is_some_and(|it| it.previous);
            matches!(*slot, Slot::Image(used, _) if self.have_one_size(&scratch.uses[used as usize], canvas) && !is_from_before)
        };
        let bindings = slots.of(&self.out.commands.slots).iter().zip(0..MAX_BINDINGS);
        bindings.map(|it| u32::from(has_size(it)) << it.1).sum()
    }

    /// The [reach](Use::reach) of one binding's use. `promised` is the author's.
    pub(super) fn reach(
        &self,
        used: &Use,
        binding: &Binding,
        footprint: &Footprint,
        slot: &TextureSlot,
        promised: Option<u16>,
    ) -> u16 {
        let is_heeded = slot.dimension == Dimension::D2 && (binding.writes || !self.input.options.no_regions);
        let Some(canvas) = self.canvas().filter(|_| is_heeded) else { return Use::ANYWHERE };
        let has = |mask: u32| mask >> binding.binding & 1 != 0;
        match promised {
            _ if has(footprint.own_pixel_only()) && self.have_one_size(used, canvas) => 0,
            // A filter at one edge then reads the opposite one.
            _ if slot.wrap == Wrap::Repeat || binding.writes => Use::ANYWHERE,
            // A filter touches the next texel too, and even a weight of 0 lets a NaN through.
            Some(reach) => reach.saturating_add(slot.anisotropy.into()),
            None if has(footprint.at_uv & !footprint.at_pixel & !footprint.elsewhere) => slot.anisotropy.into(),
            None => Use::ANYWHERE,
        }
    }
}
