//! A pass's table as flat words, with the values that vary from pass to pass set aside.

use super::luau::{Entry, Raw, Table};
use crate::pass::table::Datum;

/// A longer table has no outline. This also ends the walk of one that holds itself.
const MOST_CELLS: usize = 64;
pub(super) const MOST_VALUES: usize = 24;

/// A key's address, or 0 in a list, and then the [identity](Raw::identity) of its value or else a [`Mark`].
pub(super) type Cell = [u64; 3];

/// Room for an outline's cells.
pub(super) type Cells = [Cell; MOST_CELLS];

/// No value's identity ends in one of these.
#[derive(Clone, Copy)]
enum Mark {
    SetAside = -1,
    Table = -2,
    End = -3,
}

/// While their strings live, two tables have equal cells only if they differ in nothing but what is set aside.
pub(super) struct Outline<'a, 'c> {
    pub cells: &'c [Cell],
    /// The entries of `properties` that name no texture, and then `None`.
    pub values: [Option<&'a Entry<'a>>; MOST_VALUES],
    pub bounds: Raw<'a>,
    pub order: Raw<'a>,
}

impl<'a, 'c> Outline<'a, 'c> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { cells: &[], values: [None; MOST_VALUES], bounds: Raw::NIL, order: Raw::NIL }
    }

    /// Outlines `table` after a `heading`, unless it is too long or holds more than plain data.
    #[inline(always)]
    pub fn trace(&mut self, cells: &'c mut Cells, heading: Cell, table: Raw<'a>) -> Option<()> {
        let mut at = put(cells, 0, heading)?;
        for entry in named(table)?.entries() {
            let (key, name) = (entry.key.address()?, entry.key.spelling()?);
            at = if name == b"properties" {
                let at = put_mark(cells, at, key, Mark::Table)?;
                self.put_properties(cells, at, named(entry.value)?)?
            } else if name == b"bounds" {
                self.bounds = entry.value;
                put_mark(cells, at, key, Mark::SetAside)?
            } else if name == b"order" {
                self.order = entry.value;
                put_mark(cells, at, key, Mark::SetAside)?
            } else {
                put_value(cells, at, key, entry.value)?
            };
        }
        self.cells = &cells[..at];
        Some(())
    }

    #[inline(always)]
    fn put_properties(&mut self, cells: &mut Cells, mut at: usize, properties: Table<'a>) -> Option<usize> {
        let mut values = self.values.iter_mut();
        for entry in properties.entries() {
            let may_name_a_texture = match entry.value.table() {
                Some(table) => table.is_map(),
                None => entry.value.address().is_some() || entry.value.handle().is_some(),
            };
            at = if may_name_a_texture {
                put_value(cells, at, entry.key.address()?, entry.value)?
            } else {
                *values.next()? = Some(entry);
                put_mark(cells, at, entry.key.address()?, Mark::SetAside)?
            };
        }
        put_mark(cells, at, 0, Mark::End)
    }

    /// Outlines with one hash are still compared, so it can be a cheap one that leaves keys and types out.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.cells.iter().zip(0..).fold(0, |hash, (&[_, value, _], place)| hash ^ value.rotate_left(13 * place))
    }
}

#[inline(always)]
fn named(value: Raw<'_>) -> Option<Table<'_>> {
    value.table().filter(|table| table.is_map() && !table.has_metatable())
}

/// Like each function below, it gives the position after what it wrote.
#[inline(always)]
fn put(cells: &mut Cells, at: usize, cell: Cell) -> Option<usize> {
    *cells.get_mut(at)? = cell;
    Some(at + 1)
}

#[inline(always)]
fn put_mark(cells: &mut Cells, at: usize, key: u64, mark: Mark) -> Option<usize> {
    put(cells, at, [key, 0, mark as u64])
}

#[inline(always)]
fn put_value(cells: &mut Cells, at: usize, key: u64, value: Raw<'_>) -> Option<usize> {
    match value.table() {
        Some(table) => put_table(cells, at, key, table),
        None => value.identity().and_then(|[first, second]| put(cells, at, [key, first, second])),
    }
}

fn put_table(cells: &mut Cells, at: usize, key: u64, table: Table<'_>) -> Option<usize> {
    let mut at = put_mark(cells, at, key, Mark::Table).filter(|_| !table.has_metatable())?;
    for &item in table.array() {
        at = put_value(cells, at, 0, item)?;
    }
    for entry in table.entries() {
        at = put_value(cells, at, entry.key.address()?, entry.value)?;
    }
    put_mark(cells, at, 0, Mark::End)
}
