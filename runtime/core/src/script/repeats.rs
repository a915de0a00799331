//! Passes that a hook has already enqueued, apart from their numbers.
//!
//! Hooks that enqueue many passes do so in loops. A table that spells the same as an earlier one from its line would
//! meet the same checks in the same way, so it shares that pass's form and brings only its properties, bounds and order.

use std::sync::Arc;

use framewright_compiler::graph::Span;
use framewright_schema::{Surface, route};
use rustc_hash::FxHashMap;

use super::{
    luau::{Entry, Field, Raw},
    outline::{Cell, Cells, MOST_VALUES, Outline},
};
use crate::{
    assets::ShaderAsset,
    pass::{Bounds, PassList, Site, table::Datum},
};

const MOST_ORIGINALS: usize = 1024;
const RECENT_LINES: usize = 32;
/// How many tables in a row a line may enqueue with no repeat, before its tables are only read in full.
const PATIENCE: u32 = 16;

#[derive(Clone, Copy, Default)]
struct Line {
    site: Option<Site>,
    misses: u32,
}

/// The first pass with an outline.
struct Original {
    pass: usize,
    shader: Arc<ShaderAsset>,
    cells: Span,
    /// The property that each value sets.
    properties: Span,
}

/// One hook's originals.
pub(super) struct Repeats {
    /// A line gets an outline from its second pass on, so a pass that stands alone pays for none.
    lines: [Line; RECENT_LINES],
    originals: FxHashMap<u64, Original>,
    cells: Vec<Cell>,
    properties: Vec<usize>,
    scratch: Box<Cells>,
}

/// What became of a table.
pub(super) enum Repeat {
    Added,
    /// It must be read in full, and may then be [kept](Repeats::keep).
    Original,
    /// It must be read in full.
    Unique,
}

/// A table, with all else that its pass depends on and that can change during a hook.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub table: Raw<'a>,
    pub site: Option<Site>,
    /// The list's [revision](PassList::revision).
    pub revision: u64,
}

impl Default for Repeats {
    fn default() -> Self {
        let (originals, cells, properties) = Default::default();
        Self { lines: Default::default(), originals, cells, properties, scratch: Box::new([[0; _]; _]) }
    }
}

impl Repeats {
    pub fn clear(&mut self) {
        self.lines = Default::default();
        self.originals.clear();
        self.cells.clear();
        self.properties.clear();
    }

    /// Adds the pass if it is a repeat. One with a mistake in its values is left to the full reading, which words it.
    #[inline(always)]
    pub fn add(&mut self, request: Request<'_>, list: &mut PassList) -> Repeat {
        let line = &mut self.lines[request.site.map_or(0, |site| site.line.get() as usize % RECENT_LINES)];
        if line.site != request.site {
            *line = Line { site: request.site, misses: 0 };
            return Repeat::Unique;
        }
        line.misses = line.misses.saturating_add(1);
        let mut outline = Outline::new();
        if line.misses > PATIENCE || request.trace(&mut outline, &mut self.scratch).is_none() {
            return Repeat::Unique;
        }
        let Some(original) = self.originals.get(&outline.hash()) else { return Repeat::Original };
        let values = outline.values.iter().map_while(|entry| entry.map(|entry| entry.value));
        let values = original.properties.of(&self.properties).iter().copied().zip(values);
        if original.cells.of(&self.cells) == outline.cells
            && let Ok(Bounds { corners, entities: None, margin }) =
                Bounds::read(Field { name: "bounds", raw: outline.bounds })
            && let Some(order) = outline.order.number().or(outline.order.is_nil().then_some(0.0))
            && list.repeat(original.pass, &original.shader, values, (corners, margin), order)
        {
            line.misses = 0;
            return Repeat::Added;
        }
        Repeat::Unique
    }

    /// Makes the last pass of `list`, which was read from `request`, an original if it can be one. The table's strings
    /// must then be [pinned](super::vm::Reply::Pin).
    pub fn keep(&mut self, request: Request<'_>, list: &PassList, shader: &Arc<ShaderAsset>) -> Option<()> {
        let mut outline = Outline::new();
        request.trace(&mut outline, &mut self.scratch)?;
        let pass = list.passes().len().checked_sub(1)?;
        let schema = shader.schema.as_deref().filter(|_| self.originals.len() < MOST_ORIGINALS)?;
        let property = |entry: &Entry<'_>| match route(Some(schema), entry.key.text()?, false) {
            (Surface::Property, name) => schema.property(name),
            _ => None,
        };
        let mut properties = [0; MOST_VALUES];
        for (index, entry) in properties.iter_mut().zip(outline.values.iter().flatten()) {
            *index = property(entry)?;
        }
        let cells = append(&mut self.cells, outline.cells);
        let properties = append(&mut self.properties, &properties[..outline.values.iter().flatten().count()]);
        self.originals.insert(outline.hash(), Original { pass, shader: shader.clone(), cells, properties });
        Some(())
    }
}

impl<'a> Request<'a> {
    #[inline(always)]
    fn trace<'c>(self, outline: &mut Outline<'a, 'c>, cells: &'c mut Cells) -> Option<()> {
        let Site { file, line } = self.site?;
        outline.trace(cells, [file.into(), line.get().into(), self.revision], self.table)
    }
}

fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> Span {
    list.extend_from_slice(items);
    Span::between(list.len() - items.len(), list.len())
}
