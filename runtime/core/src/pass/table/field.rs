//! Typed reading of a table's values, with errors that say what would work.
//!
//! `ctx.enqueue` is built from these. They are forced inline so that a field stays in registers.

use std::ops::RangeInclusive;

use framewright_schema::{Diagnostic, Keyword, Shape, unknown_name};

use super::{Datum, HandleKind};
use crate::assets::bad_declaration;

/// A value with the name that messages call it by.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a, D> {
    pub name: &'a str,
    pub raw: D,
}

#[cold]
fn mismatch<'a>(name: &str, found: impl Datum<'a>, expected: &str) -> Diagnostic {
    bad_declaration(match found.is_nil() {
        true => format!("`{name}` is missing; it takes {expected}"),
        false => format!("`{name}` takes {expected}, but got {}", found.describe()),
    })
}

#[cold]
fn not_a_keyword<'a, K: Keyword, D: Datum<'a>>(name: &str, found: D) -> Diagnostic {
    let names: Vec<_> = K::ALL.iter().map(|keyword| keyword.name()).collect();
    match found.text() {
        Some(word) => bad_declaration(unknown_name(K::NOUN, &format!("{word:.128}"), names)),
        None => mismatch(name, found, &format!("one of: {}", names.join(", "))),
    }
}

/// The error for a key that the table called `name` cannot have.
#[cold]
pub(crate) fn unknown_key<'a>(name: &str, key: impl Datum<'a>, known: &[&str]) -> Diagnostic {
    let problem = match key.text() {
        Some(key) => unknown_name("field", &format!("{key:.128}"), known.iter().copied()),
        None => format!("keys are names, but one is {}", key.describe()),
    };
    bad_declaration(format!("in `{name}`: {problem}"))
}

impl<'a, D: Datum<'a>> Field<'a, D> {
    #[inline(always)]
    pub fn mismatch(self, expected: &str) -> Diagnostic {
        mismatch(self.name, self.raw, expected)
    }

    #[inline(always)]
    fn or_mismatch<T>(self, found: Option<T>, expected: &str) -> Result<T, Diagnostic> {
        if let Some(found) = found { Ok(found) } else { Err(self.mismatch(expected)) }
    }

    #[inline(always)]
    pub fn is_given(self) -> bool {
        !self.raw.is_nil()
    }

    /// `None` if it was left out, else what `read` makes of it.
    #[inline(always)]
    pub fn optional<T>(self, read: impl FnOnce(Self) -> Result<T, Diagnostic>) -> Result<Option<T>, Diagnostic> {
        if self.is_given() { Ok(Some(read(self)?)) } else { Ok(None) }
    }

    #[inline(always)]
    pub fn text(self) -> Result<&'a str, Diagnostic> {
        self.or_mismatch(self.raw.text(), "text")
    }

    #[inline(always)]
    pub fn flag(self, default: bool) -> Result<bool, Diagnostic> {
        if self.is_given() { self.or_mismatch(self.raw.flag(), "true or false") } else { Ok(default) }
    }

    #[inline(always)]
    pub fn number(self) -> Result<f64, Diagnostic> {
        self.or_mismatch(self.raw.number(), "a number")
    }

    #[inline(always)]
    pub fn count(self) -> Result<u32, Diagnostic> {
        let whole = self.raw.number().filter(|&number| f64::from(number as u32) == number);
        self.or_mismatch(whole.map(|number| number as u32), "a whole number from 0 to 4294967295")
    }

    /// A distance on the screen, rounded up. One that is longer than any image is as good as the longest.
    #[inline(always)]
    pub fn pixels(self) -> Result<u16, Diagnostic> {
        let distance = self.raw.number().filter(|&number| number >= 0.0);
        self.or_mismatch(distance.map(|number| number.ceil() as u16), "a number of pixels, 0 or more")
    }

    #[inline(always)]
    pub fn keyword<K: Keyword>(self) -> Result<K, Diagnostic> {
        match self.raw.spelling().and_then(K::from_bytes) {
            Some(keyword) => Ok(keyword),
            None => Err(not_a_keyword::<K, D>(self.name, self.raw)),
        }
    }

    pub fn handle(self, kind: HandleKind, expected: &str) -> Result<u32, Diagnostic> {
        self.or_mismatch(self.raw.handle().filter(|handle| handle.0 == kind).map(|handle| handle.1), expected)
    }

    /// The text itself, or that under `key` if this is an object such as an entity.
    pub fn text_or_key(self, key: &str, expected: &str) -> Result<&'a str, Diagnostic> {
        self.or_mismatch(if self.raw.is_table() { self.raw.get(key) } else { self.raw }.text(), expected)
    }

    /// The items of a list, each under this field's name.
    #[inline(always)]
    pub fn items(self, expected: &str) -> Result<impl ExactSizeIterator<Item = Self>, Diagnostic> {
        let items = self.or_mismatch(self.raw.items(), expected)?;
        Ok(items.map(move |raw| Self { raw, ..self }))
    }

    /// Reads a vector, or a list whose length is one of `lengths`, over the start of `values`, and gives that length.
    pub fn fill<T>(
        self,
        values: &mut [T],
        lengths: RangeInclusive<usize>,
        expected: &str,
        read: impl Fn(Self) -> Result<T, Diagnostic>,
    ) -> Result<usize, Diagnostic> {
        let length = match self.raw.shape() {
            Shape::List(length) if lengths.contains(&length) => length,
            _ => return Err(self.mismatch(expected)),
        };
        for (index, slot) in values.iter_mut().enumerate().take(length) {
            *slot = self.raw.item(index, |&raw| read(Self { raw, ..self }))?;
        }
        Ok(length)
    }

    /// Three numbers, from a list or a vector.
    #[inline(always)]
    pub fn point(self) -> Result<[f32; 3], Diagnostic> {
        if let Some(vector) = self.raw.vector() {
            return Ok(vector);
        }
        let listed = || {
            let mut items = self.raw.items().filter(|items| items.len() == 3)?;
            let mut next = || Some(items.next()?.number()? as f32);
            Some([next()?, next()?, next()?])
        };
        self.or_mismatch(listed(), "three numbers, { x, y, z }")
    }

    /// The entries of a table with named keys.
    #[inline(always)]
    pub fn entries(self) -> Result<impl Iterator<Item = (D, D)>, Diagnostic> {
        let entries = self.raw.entries().filter(|_| self.raw.is_map());
        self.or_mismatch(entries, "a table with named keys and no metatable")
    }

    /// One of its entries, under that entry's key.
    #[inline(always)]
    pub fn named(self, (key, raw): (D, D)) -> Result<Self, Diagnostic> {
        match key.text() {
            Some(name) => Ok(Self { name, raw }),
            None => Err(unknown_key(self.name, key, &[])),
        }
    }
}

/// Declares a [`Field`] for each key of a table, in one walk over it that refuses any other key. A variable is named
/// after its key unless it is given one.
macro_rules! fields {
    (@key $name:ident) => { stringify!($name) };
    (@key $name:ident $key:literal) => { $key };
    (let { $($name:ident $(= $key:literal)?),+ $(,)? } = $table:expr) => {
        let table = $table;
        $(let mut $name = $crate::pass::table::Field {
            name: fields!(@key $name $($key)?),
            raw: $crate::pass::table::Datum::NIL,
        };)+
        for (key, value) in table.entries()? {
            match $crate::pass::table::Datum::spelling(key).unwrap_or_default() {
                $(key if key == fields!(@key $name $($key)?).as_bytes() => $name.raw = value,)+
                _ => return Err($crate::pass::table::unknown_key(table.name, key, &[$(fields!(@key $name $($key)?)),+])),
            }
        }
    };
}
pub(crate) use fields;
