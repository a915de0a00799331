//! The frame as a graph of tasks, which the later steps share.

use petgraph::graph::DiGraph;

use crate::graph::{Binding, Extent, NodeId, Physical, PhysicalId, Queue, Span, Subresources};

/// One thing that the GPU does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Job {
    Draw(NodeId),
    /// A compute, ray tracing or transfer pass.
    Run(NodeId),
    Cut(NodeId),
    /// Fills its one binding with the resource's clear value.
    Clear,
    /// Fills its one binding with garbage.
    Poison,
    /// Copies its first binding to its second.
    Copy,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub job: Job,
    /// In [`Plan::bindings`](crate::graph::Plan::bindings).
    pub bindings: Span,
    /// Rises at each camera and on both sides of a cut. Tasks never leave their section.
    pub section: u32,
    pub queue: Queue,
    /// Whether it draws from secondary command buffers.
    pub secondary: bool,
    pub multiview: bool,
    /// The one task that might move up into its render pass: the next to draw into its targets, or else the next kept.
    pub follower: Option<u32>,
}

/// Why one task comes before another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// They use the same subresource and one of them writes it, so a barrier stands between them.
    Hazard,
    /// Both are kept.
    Order,
}

#[derive(Default)]
pub(super) struct Work {
    /// Node indices follow declared order, and an edge means "must come before".
    pub graph: DiGraph<Task, Link>,
    /// Where each physical resource's subresources start in the steps' per-subresource arrays, and its layer count.
    tables: Vec<(u32, u16)>,
    /// The length of those arrays.
    pub subresources: usize,
    /// Each declared resource's first physical; the other cameras' follow it.
    pub first_physical: Vec<u32>,
    /// The physicals that are imported.
    pub imports: Vec<PhysicalId>,
    /// Whether any pass has each declared resource as an input attachment. Empty if none has any.
    pub is_input: Vec<bool>,
}

impl Work {
    pub fn clear(&mut self) {
        self.graph.clear();
        self.tables.clear();
        self.subresources = 0;
        self.first_physical.clear();
        self.imports.clear();
        self.is_input.clear();
    }

    /// Takes in the last of `physicals`, which is new.
    #[inline]
    pub fn add_physical(&mut self, physicals: &[Physical]) -> PhysicalId {
        let id = PhysicalId(physicals.len() as u32 - 1);
        let (physical, whole) = (&physicals[id.index()], physicals[id.index()].extent.whole());
        self.tables.push((self.subresources as u32, whole.layers));
        self.subresources += usize::from(whole.mips) * usize::from(whole.layers);
        if physical.imported {
            self.imports.push(id);
        }
        id
    }

    #[inline]
    pub fn task(&self, index: u32) -> &Task {
        &self.graph.raw_nodes()[index as usize].weight
    }

    /// Each subresource that a binding covers.
    #[inline]
    pub fn cells(&self, binding: &Binding) -> Cells {
        self.cells_in(binding.physical, binding.range)
    }

    /// Each subresource of a physical resource.
    #[inline]
    pub fn all_cells(&self, physical: PhysicalId, extent: &Extent) -> Cells {
        self.cells_in(physical, extent.whole())
    }

    #[inline]
    pub fn cells_in(&self, physical: PhysicalId, range: Subresources) -> Cells {
        let (base, stride) = self.tables[physical.index()];
        Cells { base, stride, range, mip: range.mip, layer: range.layer }
    }
}

/// One mip of one layer.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Into a per-subresource array.
    pub index: usize,
    pub range: Subresources,
}

/// Walks a block of subresources, layer by layer within each mip.
#[derive(Clone)]
pub(super) struct Cells {
    base: u32,
    stride: u16,
    range: Subresources,
    mip: u8,
    layer: u16,
}

impl Iterator for Cells {
    type Item = Cell;

    #[inline]
    fn next(&mut self) -> Option<Cell> {
        if self.mip == self.range.mip + self.range.mips {
            return None;
        }
        let (mip, layer) = (self.mip, self.layer);
        self.layer += 1;
        if self.layer == self.range.layer + self.range.layers {
            (self.mip, self.layer) = (mip + 1, self.range.layer);
        }
        let index = self.base as usize + usize::from(mip) * usize::from(self.stride) + usize::from(layer);
        Some(Cell { index, range: Subresources { mip, mips: 1, layer, layers: 1 } })
    }
}

/// The block that two make up, if the second continues the first along layers or mips.
#[inline]
pub(super) fn joined(first: Subresources, second: Subresources) -> Option<Subresources> {
    if (first.mip, first.mips) == (second.mip, second.mips) && first.layer + first.layers == second.layer {
        Some(Subresources { layers: first.layers + second.layers, ..first })
    } else if (first.layer, first.layers) == (second.layer, second.layers) && first.mip + first.mips == second.mip {
        Some(Subresources { mips: first.mips + second.mips, ..first })
    } else {
        None
    }
}
