//! The rectangles of each mip and layer that differ from what the plain frame has there.

use rustc_hash::FxHashMap;

use crate::{
    check::{cells, events::Place},
    graph::{PhysicalId, Rect, Subresources},
};

/// The left, top, right and bottom.
pub(super) type Edges = [i64; 4];

pub(super) const ANYWHERE: Edges = [0, 0, i64::MAX, i64::MAX];

#[derive(Default)]
pub(super) struct Spoilt(pub FxHashMap<Place, Vec<Edges>>);

pub(super) fn edges(Rect { x, y, width, height }: Rect) -> Edges {
    let [x, y, width, height] = [x, y, width, height].map(i64::from);
    [x, y, x + width, y + height]
}

pub(super) fn meet(a: &Edges, b: &Edges) -> bool {
    a[0].max(b[0]) < a[2].min(b[2]) && a[1].max(b[1]) < a[3].min(b[3])
}

/// The strips of `whole` that lie outside `part`.
pub(super) fn outside(part: Rect, whole: Rect) -> Vec<Edges> {
    let (part, whole @ [left, top, right, bottom]) = (edges(part), edges(whole));
    let strips = [
        [left, top, right, part[1].min(bottom)],
        [left, part[3].max(top), right, bottom],
        [left, top, part[0].min(right), bottom],
        [part[2].max(left), top, right, bottom],
    ];
    strips.into_iter().filter(|strip| meet(strip, &whole)).collect()
}

impl Spoilt {
    /// Notes that a block was filled anew, but only in `part` of `whole`.
    pub fn fill(&mut self, physical: PhysicalId, range: Subresources, part: Rect, whole: Rect) {
        self.0.extend(cells(range).map(|cell| ((physical, cell), outside(part, whole))));
    }

    pub fn copy(&mut self, from: PhysicalId, to: PhysicalId, range: Subresources, part: Rect, whole: Rect) {
        for cell in cells(range) {
            let inherited = self.0.get(&(from, cell)).cloned().unwrap_or_default();
            self.0.insert((to, cell), [inherited, outside(part, whole)].concat());
        }
    }

    pub fn within(&self, place: Place, wanted: &Edges) -> Option<&Edges> {
        self.0.get(&place)?.iter().find(|spoilt| meet(spoilt, wanted))
    }
}
