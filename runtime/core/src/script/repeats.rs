//! Passes that a hook has already enqueued, apart from their numbers.
//!
//! Hooks that enqueue many passes do so in loops. A table that spells the same as an earlier one from its line would
//! meet the same checks in the same way, so it shares that pass's form and brings only its properties, bounds and order.

use std::sync::Arc;

use framewright_compiler::graph::{Aabb, Span};
use framewright_schema::{Surface, route};
use rustc_hash::FxHashMap;

use super::{
    luau::{Field, Raw, Table},
    outline::{Constant, MARGIN, MAX, MIN, ORDER, Outline, Outlines, Parts, may_name_a_texture},
};
use crate::{
    assets::ShaderAsset,
    pass::{PassList, Place, Site, check_place, table::Datum},
};

const MOST_ORIGINALS: usize = 1024;
const RECENT_LINES: usize = 32;
/// How many tables in a row a line may enqueue with no repeat, before its tables are only read in full.
const PATIENCE: u32 = 16;
/// A table is tried against each outline of its line, so only so many are kept.
const MOST_OUTLINES: usize = 16;

#[derive(Default)]
struct Line {
    site: Option<Site>,
    misses: u32,
    outlines: Vec<Outline>,
}

/// The first pass with an outline and some constants.
struct Original {
    pass: usize,
    shader: Arc<ShaderAsset>,
    /// Its outline's [number](Outline::number).
    outline: u32,
    revision: u64,
    constants: Span,
    /// One for each value.
    places: Span,
}

/// One hook's originals.
#[derive(Default)]
pub(super) struct Repeats {
    /// A line gets an outline from its second pass on, so a pass that stands alone pays for none.
    lines: [Line; RECENT_LINES],
    outlines: Outlines,
    originals: FxHashMap<u64, Original>,
    constants: Vec<Constant>,
    places: Vec<Place>,
    /// Room for the constants of one table.
    scratch: Vec<Constant>,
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
    pub table: &'a Raw<'a>,
    pub site: Option<Site>,
    /// The list's [revision](PassList::revision).
    pub revision: u64,
}

impl Repeats {
    pub fn clear(&mut self) {
        self.lines.iter_mut().for_each(|line| line.site = None);
        self.outlines.clear();
        self.originals.clear();
        self.constants.clear();
        self.places.clear();
    }

    /// Adds the pass if it is a repeat. One with a mistake in its values is left to the full reading, which words it.
    #[inline(always)]
    pub fn add(&mut self, request: Request<'_>, list: &mut PassList) -> Repeat {
        let Some(site) = request.site else { return Repeat::Unique };
        let line = &mut self.lines[site.line.get() as usize % RECENT_LINES];
        if line.site != request.site {
            (line.site, line.misses) = (request.site, 0);
            line.outlines.clear();
            return Repeat::Unique;
        }
        line.misses = line.misses.saturating_add(1);
        if line.misses > PATIENCE {
            return Repeat::Unique;
        }
        let mut parts = Parts::EMPTY;
        let mut take_apart =
            |outline| Some((outline, request.take_apart(&self.outlines, outline, &mut parts, &mut self.scratch)?));
        let Some((outline, hash)) = line.outlines.iter().find_map(&mut take_apart) else { return Repeat::Original };
        let Some(original) = self.originals.get(&hash) else { return Repeat::Original };
        if (original.outline, original.revision) == (outline.number(), request.revision)
            && original.constants.of(&self.constants) == self.scratch
            && original.repeat(&self.places, (&parts, outline), list).is_some()
        {
            line.misses = 0;
            return Repeat::Added;
        }
        Repeat::Unique
    }

    /// Makes the last pass of `list`, which was read from `request`, an original if it can be one. If so, the table's
    /// strings must be [pinned](super::vm::Reply::Pin).
    pub fn keep(&mut self, request: Request<'_>, list: &PassList, shader: &Arc<ShaderAsset>) -> Option<()> {
        let (table, pass) = (request.table.table()?, list.passes().len().checked_sub(1)?);
        let schema = shader.schema.as_deref().filter(|_| self.originals.len() < MOST_ORIGINALS)?;
        let line = &mut self.lines[request.site?.line.get() as usize % RECENT_LINES];
        let values = table.get("properties").table().into_iter().flat_map(Table::entries);
        let mut places = values.filter(|entry| !may_name_a_texture(&entry.value)).map(|entry| {
            let (Surface::Property, name) = route(Some(schema), entry.key.text()?, false) else { return None };
            schema.property(name).map(|index| (index, shader.unpadded(index)))
        });
        let first_place = self.places.len();
        let is_placed = places.all(|place| place.map(|place| self.places.push(place)).is_some());
        let places = Span::between(first_place, self.places.len());

        let mut parts = Parts::EMPTY;
        // An earlier table may have named a texture where this one has a number.
        let mut take_apart = |all: &Outlines, outline: Outline| {
            let hash = request.take_apart(all, &outline, &mut parts, &mut self.scratch)?;
            (is_placed && outline.values.len == places.len).then_some((outline, hash))
        };
        let mut found = line.outlines.iter().find_map(|&outline| take_apart(&self.outlines, outline));
        if found.is_none() && line.outlines.len() < MOST_OUTLINES {
            found = self.outlines.add(table, take_apart);
            line.outlines.extend(found.map(|(outline, _)| outline));
        }
        let Some((outline, hash)) = found else {
            self.places.truncate(first_place);
            return None;
        };
        self.constants.extend_from_slice(&self.scratch);
        let constants = Span::between(self.constants.len() - self.scratch.len(), self.constants.len());
        let (shader, outline, revision) = (shader.clone(), outline.number(), request.revision);
        self.originals.insert(hash, Original { pass, shader, outline, revision, constants, places });
        Some(())
    }
}

impl Original {
    /// Adds a pass like this one with the values, bounds and order of `parts`, unless one of those is wrong.
    #[inline(always)]
    fn repeat(&self, places: &[Place], (parts, outline): (&Parts<'_>, &Outline), list: &mut PassList) -> Option<()> {
        let field = |place| parts.get(place).map(|&raw| Field { name: "", raw });
        let order = field(ORDER).map_or(Some(0.0), |order| order.raw.number())?;
        let margin = field(MARGIN).map_or(Some(0), |margin| margin.pixels().ok())?;
        let bounds = match field(MIN).zip(field(MAX)) {
            Some((min, max)) => Some(Aabb { min: min.point().ok()?.into(), max: max.point().ok()?.into() }),
            None => None,
        };
        check_place(bounds.as_ref(), order).ok()?;
        let pass = list.repeat(self.pass, &self.shader, self.places.of(places), parts.all(outline.values))?;
        // The original has lost its bounds if its form can have none.
        pass.bounds.iter_mut().zip(bounds).for_each(|(own, given)| *own = given);
        (pass.order, pass.margin) = (order, margin);
        Some(())
    }
}

impl<'a> Request<'a> {
    /// Fills in the table's parts and constants if it has this outline, and gives a hash. Tables with one hash are
    /// still compared, so it can be a cheap one that leaves types out.
    #[inline(always)]
    fn take_apart(
        &self,
        all: &Outlines,
        outline: &Outline,
        parts: &mut Parts<'a>,
        constants: &mut Vec<Constant>,
    ) -> Option<u64> {
        all.read(outline, self.table, parts)?;
        let mut hash = self.revision << 32 | u64::from(outline.number());
        constants.resize(outline.constants.len as usize, [0; 2]);
        for (constant, given) in constants.iter_mut().zip(parts.all(outline.constants)) {
            *constant = given.identity()?;
            hash = hash.rotate_left(13) ^ constant[0];
        }
        (!parts.all(outline.values).any(may_name_a_texture)).then_some(hash)
    }
}
