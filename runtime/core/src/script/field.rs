//! Typed reading of a script's arguments, with errors that say what would work.
//!
//! `ctx.enqueue` is built from these. They are forced inline so that a field stays in registers.

use std::ops::RangeInclusive;

use framewright_schema::{Authored, Diagnostic, Keyword, Shape, Value, unknown_name};

use super::luau::{Call, Entry, Handle, HandleKind, Raw, Val};
use crate::assets::{bad_declaration, require};

impl Authored for Raw<'_> {
    #[inline(always)]
    fn shape(&self) -> Shape {
        if let Some(number) = self.number() {
            Shape::Number(number)
        } else if let Some(table) = self.table() {
            table.as_list().map_or(Shape::Other, |items| Shape::List(items.len()))
        } else if self.vector().is_some() {
            Shape::List(3)
        } else {
            self.flag().map_or(Shape::Other, Shape::Bool)
        }
    }

    #[inline(always)]
    fn item<R>(&self, index: usize, visit: impl FnOnce(&Self) -> R) -> R {
        visit(&match self.table() {
            Some(table) => table.item(index),
            None => self
                .vector()
                .and_then(|vector| vector.get(index).map(|&number| f64::from(number).into()))
                .unwrap_or(Raw::NIL),
        })
    }

    #[cold]
    fn describe(&self) -> String {
        match (self.read(), self.shape()) {
            (Val::Nil, _) => "nil".into(),
            (Val::Bool(flag), _) => Value::from(flag).describe(),
            (Val::Number(number), _) => Value::from(number).describe(),
            (Val::Text(text), _) => Value::from(format!("{text:.60}")).describe(),
            (Val::Vector(_), _) => "a vector".into(),
            (Val::Table(table), _) if table.has_metatable() => "a table with a metatable".into(),
            (_, Shape::List(length)) => format!("a list of {length}"),
            (Val::Table(table), _) if table.names().next().is_none() => "a list with a nil in it".into(),
            (Val::Table(table), _) if !table.is_map() => "a table with both items and named keys".into(),
            (Val::Table(_), _) => "a table with named keys".into(),
            (Val::Bytes(_), _) => "a Luau buffer".into(),
            (Val::Handle(Handle(kind, _)), _) => format!("a {}", kind.type_name().to_string_lossy()),
            (Val::Function, _) => "a function".into(),
            (Val::Other, _) => "a thread, a userdata or text that is not UTF-8".into(),
        }
    }
}

/// A value with the name that messages call it by.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub raw: Raw<'a>,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub(super) fn field(&self, index: usize, name: &'a str) -> Field<'a> {
        Field { name, raw: self.arg(index) }
    }

    /// Fails if a number follows the first `count` arguments, as it does after `0,5` for `0.5`.
    pub(super) fn ends_after(&self, count: usize) -> Result<(), Diagnostic> {
        require!(self.arg(count).number().is_none(), "this call has a number too many; a decimal takes a point: `0.5`");
        Ok(())
    }

    /// The only argument of `function`.
    #[inline(always)]
    pub(super) fn only(&self, function: &'a str) -> Result<Field<'a>, Diagnostic> {
        require!(self.arg(1).is_nil(), "`{function}` takes one table; call it with `.`, not `:`");
        Ok(self.field(0, function))
    }
}

#[cold]
fn mismatch(name: &str, found: Raw<'_>, expected: &str) -> Diagnostic {
    bad_declaration(match found.is_nil() {
        true => format!("`{name}` is missing; it takes {expected}"),
        false => format!("`{name}` takes {expected}, but got {}", found.describe()),
    })
}

#[cold]
fn not_a_keyword<K: Keyword>(name: &str, found: Raw<'_>) -> Diagnostic {
    let names: Vec<_> = K::ALL.iter().map(|keyword| keyword.name()).collect();
    match found.text() {
        Some(word) => bad_declaration(unknown_name(K::NOUN, &format!("{word:.128}"), names)),
        None => mismatch(name, found, &format!("one of: {}", names.join(", "))),
    }
}

/// The error for a key that the table called `name` cannot have.
#[cold]
pub(super) fn unknown_key(name: &str, key: Raw<'_>, known: &[&str]) -> Diagnostic {
    let problem = match key.text() {
        Some(key) => unknown_name("field", &format!("{key:.128}"), known.iter().copied()),
        None => format!("keys are names, but one is {}", key.describe()),
    };
    bad_declaration(format!("in `{name}`: {problem}"))
}

impl<'a> Field<'a> {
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

    #[inline(always)]
    pub fn keyword<K: Keyword>(self) -> Result<K, Diagnostic> {
        match self.raw.spelling().and_then(K::from_bytes) {
            Some(keyword) => Ok(keyword),
            None => Err(not_a_keyword::<K>(self.name, self.raw)),
        }
    }

    pub fn handle(self, kind: HandleKind, expected: &str) -> Result<u32, Diagnostic> {
        self.or_mismatch(self.raw.handle().filter(|handle| handle.0 == kind).map(|handle| handle.1), expected)
    }

    /// The text itself, or that under `key` if this is an object such as an entity.
    pub fn text_or_key(self, key: &str, expected: &str) -> Result<&'a str, Diagnostic> {
        self.or_mismatch(self.raw.table().map_or(self.raw, |table| table.get(key)).text(), expected)
    }

    /// The items of a list, each under this field's name.
    #[inline(always)]
    pub fn items(self, expected: &str) -> Result<impl ExactSizeIterator<Item = Self>, Diagnostic> {
        let items = self.or_mismatch(self.raw.table().and_then(|table| table.as_list()), expected)?;
        Ok(items.iter().map(move |&raw| Self { raw, ..self }))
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
        let point = match self.raw.table().and_then(|table| table.as_list()) {
            Some([x, y, z]) if let (Some(x), Some(y), Some(z)) = (x.number(), y.number(), z.number()) => {
                Some([x as f32, y as f32, z as f32])
            }
            _ => self.raw.vector(),
        };
        self.or_mismatch(point, "three numbers, { x, y, z }")
    }

    /// The entries of a table with named keys.
    #[inline(always)]
    pub fn entries(self) -> Result<impl Iterator<Item = &'a Entry<'a>>, Diagnostic> {
        let table = self.raw.table().filter(|table| table.is_map() && !table.has_metatable());
        Ok(self.or_mismatch(table, "a table with named keys and no metatable")?.entries())
    }

    /// One of its entries, under that entry's key.
    #[inline(always)]
    pub fn named(self, entry: &Entry<'a>) -> Result<Self, Diagnostic> {
        match entry.key.text() {
            Some(name) => Ok(Self { name, raw: entry.value }),
            None => Err(unknown_key(self.name, entry.key, &[])),
        }
    }
}

/// Declares a [`Field`] for each key of a table, in one walk over it that refuses any other key. A variable is named
/// after its key unless it is given one.
macro_rules! fields {
    (@key $name:ident) => { stringify!($name) };
    (@key $name:ident $key:literal) => { $key };
    (let { $($name:ident $(= $key:literal)?),+ $(,)? } = $table:expr) => {
        let table: Field<'_> = $table;
        $(let mut $name = &$crate::script::luau::Raw::NIL;)+
        for entry in table.entries()? {
            match entry.key.spelling().unwrap_or_default() {
                $(key if key == fields!(@key $name $($key)?).as_bytes() => $name = &entry.value,)+
                _ => return Err($crate::script::field::unknown_key(table.name, entry.key, &[$(fields!(@key $name $($key)?)),+])),
            }
        }
        $(let $name = Field { name: fields!(@key $name $($key)?), raw: *$name };)+
    };
}
pub(super) use fields;
