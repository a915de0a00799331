//! The checker follows each mip of each layer on its own, and calls it a *cell*.

use crate::graph::Subresources;

/// Each mip and layer of a block.
pub(super) fn cells(range: Subresources) -> impl Iterator<Item = (u8, u16)> {
    (0..range.mips).flat_map(move |mip| (0..range.layers).map(move |layer| (range.mip + mip, range.layer + layer)))
}

/// Where a mip and layer is among all those of `whole`.
pub(super) fn position(whole: Subresources, (mip, layer): (u8, u16)) -> usize {
    usize::from(mip) * usize::from(whole.layers) + usize::from(layer)
}

pub(super) fn cell_count(range: Subresources) -> usize {
    usize::from(range.mips) * usize::from(range.layers)
}
