//! How Luau has laid out a pass's table, and what each of its slots is for.
//!
//! The tables that one constructor makes have their keys in the same slots. So once the first has been outlined, the
//! others are taken apart with one comparison a slot, and no name is looked up.

use framewright_compiler::graph::Span;

use super::luau::{Entry, Raw, Table};
use crate::pass::table::Datum;

/// A table with more has no outline. The second also ends the walk of one that holds itself.
const MOST_SLOTS: usize = 256;
const MOST_PARTS: usize = 64;

/// The [identity](Raw::identity) of a string, number, handle or flag that a pass's form depends on.
pub(super) type Constant = [u64; 2];

/// A table's values, each in the place that its [`Outline`] gives it.
pub(super) struct Parts<'a>([Option<&'a Raw<'a>>; MOST_PARTS]);

impl<'a> Parts<'a> {
    pub const EMPTY: Self = Self([None; _]);

    #[inline(always)]
    pub fn get(&self, place: usize) -> Option<&'a Raw<'a>> {
        self.0[place % MOST_PARTS]
    }

    #[inline(always)]
    pub fn all(&self, places: Span) -> impl Iterator<Item = &'a Raw<'a>> + Clone {
        places.of(&self.0).iter().map(|part| part.unwrap_or(&Raw::NIL))
    }

    #[inline(always)]
    fn set(&mut self, place: u8, value: &'a Raw<'a>) {
        self.0[usize::from(place) % MOST_PARTS] = Some(value);
    }
}

/// The places that every outline has. Nothing reads the first, which all empty slots share.
const NOWHERE: u8 = 0;
const PASS: u8 = 1;
pub(super) const ORDER: usize = 2;
/// Those of `bounds`.
pub(super) const MIN: usize = 3;
pub(super) const MAX: usize = 4;
pub(super) const MARGIN: usize = 5;
const FIRST_FREE: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Empty,
    Table,
    Constant,
    /// An entry of `properties` that names no texture.
    Value,
    /// The order, or a part of the bounds.
    Placing,
}

#[derive(Clone, Copy)]
struct Slot {
    /// The address of its key. It is [`ITEM`] in an array, and 0 if the slot is empty.
    key: u64,
    /// In [`Parts`].
    place: u8,
    role: Role,
}

/// No string has this address.
const ITEM: u64 = 1;

/// One table of an outline.
#[derive(Clone, Copy)]
struct Layout {
    /// In [`Parts`].
    place: u8,
    /// The slots of its array, and the others.
    items: Span,
    nodes: Span,
}

/// It holds only while its keys' strings live. Two tables with the same outline and constants differ in nothing but
/// their values, bounds and order.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// A table's comes before those of the tables in it.
    layouts: Span,
    /// In [`Parts`].
    pub constants: Span,
    pub values: Span,
}

impl Outline {
    /// No other of its [`Outlines`] has this.
    #[inline]
    pub fn number(&self) -> u32 {
        self.layouts.start
    }
}

#[derive(Default)]
pub(super) struct Outlines {
    layouts: Vec<Layout>,
    slots: Vec<Slot>,
}

impl Outlines {
    pub fn clear(&mut self) {
        self.layouts.clear();
        self.slots.clear();
    }

    /// Outlines a table, unless it is too long, has a key that is no string, or follows entities. The outline stays only
    /// if `keep` gives something.
    pub fn add<T>(&mut self, table: Table<'_>, keep: impl FnOnce(&Self, Outline) -> Option<T>) -> Option<T> {
        let (first_layout, first_slot) = (self.layouts.len(), self.slots.len());
        let kept = self.trace(table).and_then(|mut next| {
            let [constants, values] = [Role::Constant, Role::Value].map(|role| {
                let start = next;
                for slot in self.slots[first_slot..].iter_mut().filter(|slot| slot.role == role) {
                    (slot.place, next) = (next as u8, next + 1);
                }
                Span::between(start, next)
            });
            keep(self, Outline { layouts: Span::between(first_layout, self.layouts.len()), constants, values })
        });
        if kept.is_none() {
            self.layouts.truncate(first_layout);
            self.slots.truncate(first_slot);
        }
        kept
    }

    /// Adds the layouts and slots, with no places yet for constants and values. It gives the first place that is free.
    fn trace(&mut self, pass: Table<'_>) -> Option<usize> {
        // Each with its place, and its key if it is directly in the pass.
        let (mut tables, first_slot) = ([(pass, PASS, &[][..]); MOST_PARTS], self.slots.len());
        let (mut found, mut traced, mut parts) = (1, 0, FIRST_FREE);
        while let Some(&(table, place, field)) = tables[..found].get(traced) {
            let (items, nodes, start) = (table.array(), table.nodes(), self.slots.len());
            if start - first_slot + items.len() + nodes.len() > MOST_SLOTS {
                return None;
            }
            let entries = nodes.iter().map(|entry| (Some(entry.key), entry.value));
            for (key, value) in items.iter().map(|&item| (None, item)).chain(entries) {
                let (key, name) = match key {
                    _ if value.is_nil() => (0, &[][..]),
                    Some(key) => (key.address()?, key.spelling()?),
                    None => (ITEM, &[][..]),
                };
                let (role, place) = match ((field, name), value.table()) {
                    _ if value.is_nil() => (Role::Empty, NOWHERE),
                    ((_, b"order"), _) if place == PASS => (Role::Placing, ORDER as u8),
                    ((b"bounds", b"min"), _) => (Role::Placing, MIN as u8),
                    ((b"bounds", b"max"), _) => (Role::Placing, MAX as u8),
                    ((b"bounds", b"margin"), _) => (Role::Placing, MARGIN as u8),
                    // Entities are looked up for each pass.
                    ((b"bounds", _), _) => return None,
                    ((b"properties", _), _) if key != ITEM && !may_name_a_texture(&value) => (Role::Value, NOWHERE),
                    (_, Some(inner)) => {
                        let own = (FIRST_FREE + found - 1) as u8;
                        *tables.get_mut(found)? = (inner, own, if place == PASS { name } else { &[] });
                        found += 1;
                        (Role::Table, own)
                    }
                    (_, None) => (Role::Constant, NOWHERE),
                };
                parts += usize::from(matches!(role, Role::Table | Role::Constant | Role::Value));
                self.slots.push(Slot { key, place, role });
            }
            let (middle, end) = (start + items.len(), self.slots.len());
            self.layouts.push(Layout { place, items: Span::between(start, middle), nodes: Span::between(middle, end) });
            traced += 1;
        }
        (parts <= MOST_PARTS).then_some(FIRST_FREE + found - 1)
    }

    /// Takes a table apart, unless it has another outline. Constants and values may then be of any type.
    #[inline(never)]
    pub fn read<'a>(&self, outline: &Outline, pass: &'a Raw<'a>, parts: &mut Parts<'a>) -> Option<()> {
        parts.0[ORDER..FIRST_FREE].fill(None);
        parts.set(PASS, pass);
        for layout in outline.layouts.of(&self.layouts) {
            let table = parts.get(layout.place.into())?.table().filter(|table| !table.has_metatable())?;
            let (items, nodes) = (table.array(), table.nodes());
            if (items.len(), nodes.len()) != (layout.items.len as usize, layout.nodes.len as usize) {
                return None;
            }
            if !items.is_empty() {
                for (item, slot) in items.iter().zip(layout.items.of(&self.slots)) {
                    (item.is_nil() == (slot.key == 0)).then_some(())?;
                    parts.set(slot.place, item);
                }
            }
            for (Entry { key, value }, slot) in nodes.iter().zip(layout.nodes.of(&self.slots)) {
                if value.is_nil() {
                    (slot.key == 0).then_some(())?;
                } else {
                    (key.address() == Some(slot.key)).then_some(())?;
                    parts.set(slot.place, value);
                }
            }
        }
        Some(())
    }
}

#[inline(always)]
pub(super) fn may_name_a_texture(value: &Raw<'_>) -> bool {
    match value.table() {
        Some(table) => table.is_map(),
        None => value.address().is_some() || value.handle().is_some(),
    }
}
