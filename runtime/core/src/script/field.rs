//! Typed reading of a script's arguments, with errors that say what would work.

use std::ops::RangeInclusive;

use framewright_schema::{Authored, Diagnostic, Keyword, Shape, Value};

use super::luau::{Call, Handle, HandleKind, List, Val};
use crate::assets::{bad_declaration, require};

impl Authored for Val<'_> {
    #[inline]
    fn shape(&self) -> Shape {
        match *self {
            Self::Number(number) => Shape::Number(number),
            Self::Bool(flag) => Shape::Bool(flag),
            Self::Vector(_) => Shape::List(3),
            Self::Table(table) => table.as_list().map_or(Shape::Other, |items| Shape::List(items.iter().len())),
            _ => Shape::Other,
        }
    }

    #[inline]
    fn item<R>(&self, index: usize, visit: impl FnOnce(&Self) -> R) -> R {
        visit(&match self {
            Self::Table(table) => table.item(index),
            Self::Vector(vector) => vector.get(index).map_or(Self::Nil, |&number| Self::Number(number.into())),
            _ => Self::Nil,
        })
    }

    #[cold]
    fn describe(&self) -> String {
        match (*self, self.shape()) {
            (Self::Nil, _) => "nil".into(),
            (Self::Bool(flag), _) => Value::from(flag).describe(),
            (Self::Number(number), _) => Value::from(number).describe(),
            (Self::Text(text), _) => Value::from(format!("{text:.60}")).describe(),
            (Self::Vector(_), _) => "a vector".into(),
            (_, Shape::List(length)) => format!("a list of {length}"),
            (Self::Table(table), _) if table.names().next().is_none() => "a list with a nil in it".into(),
            (Self::Table(table), _) if table.as_map().is_none() => "a table with both items and named keys".into(),
            (Self::Table(_), _) => "a table with named keys".into(),
            (Self::Bytes(_), _) => "a Luau buffer".into(),
            (Self::Handle(Handle(kind, _)), _) => format!("a {}", kind.type_name().to_string_lossy()),
            (Self::Function, _) => "a function".into(),
            (Self::Other, _) => "a thread, a userdata or text that is not UTF-8".into(),
        }
    }
}

/// A value with the name that messages call it by.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub value: Val<'a>,
}

impl<'a> Call<'a> {
    #[inline]
    pub(super) fn field(&self, index: u8, name: &'a str) -> Field<'a> {
        Field { name, value: self.arg(index) }
    }

    /// The only argument of `function`.
    #[inline]
    pub(super) fn only(&self, function: &'a str) -> Result<Field<'a>, Diagnostic> {
        require!(matches!(self.arg(1), Val::Nil), "`{function}` takes one table; call it with `.`, not `:`");
        Ok(self.field(0, function))
    }
}

impl<'a> Field<'a> {
    #[cold]
    pub fn mismatch(&self, expected: &str) -> Diagnostic {
        bad_declaration(match self.value {
            Val::Nil => format!("`{}` is missing; it takes {expected}", self.name),
            found => format!("`{}` takes {expected}, but got {}", self.name, found.describe()),
        })
    }

    #[inline]
    pub fn is_given(&self) -> bool {
        !matches!(self.value, Val::Nil)
    }

    /// `None` if it was left out, else what `read` makes of it.
    #[inline]
    pub fn optional<T>(self, read: impl FnOnce(Self) -> Result<T, Diagnostic>) -> Result<Option<T>, Diagnostic> {
        if self.is_given() { read(self).map(Some) } else { Ok(None) }
    }

    #[inline]
    pub fn text(self) -> Result<&'a str, Diagnostic> {
        if let Val::Text(text) = self.value { Ok(text) } else { Err(self.mismatch("text")) }
    }

    #[inline]
    pub fn flag(self, default: bool) -> Result<bool, Diagnostic> {
        match self.value {
            Val::Nil => Ok(default),
            Val::Bool(flag) => Ok(flag),
            _ => Err(self.mismatch("true or false")),
        }
    }

    #[inline]
    pub fn number(self) -> Result<f64, Diagnostic> {
        if let Val::Number(number) = self.value { Ok(number) } else { Err(self.mismatch("a number")) }
    }

    #[inline]
    pub fn count(self) -> Result<u32, Diagnostic> {
        match self.value {
            Val::Number(number) if f64::from(number as u32) == number => Ok(number as u32),
            _ => Err(self.mismatch("a whole number from 0 to 4294967295")),
        }
    }

    #[inline]
    pub fn keyword<K: Keyword>(self) -> Result<K, Diagnostic> {
        match self.value {
            Val::Text(word) => K::parse(word).map_err(bad_declaration),
            _ => {
                let names: Vec<_> = K::ALL.iter().map(|keyword| keyword.name()).collect();
                Err(self.mismatch(&format!("one of: {}", names.join(", "))))
            }
        }
    }

    pub fn handle(self, kind: HandleKind, expected: &str) -> Result<u32, Diagnostic> {
        match self.value {
            Val::Handle(Handle(found, index)) if found == kind => Ok(index),
            _ => Err(self.mismatch(expected)),
        }
    }

    /// The items of a list, each under this field's name.
    #[inline]
    pub fn items(self, expected: &str) -> Result<impl ExactSizeIterator<Item = Self>, Diagnostic> {
        let list: Option<List<'a>> = if let Val::Table(table) = self.value { table.as_list() } else { None };
        Ok(list.ok_or_else(|| self.mismatch(expected))?.iter().map(move |value| Self { value, ..self }))
    }

    /// Reads a vector, or a list whose length is one of `lengths`, over the start of `values`, and gives that length.
    #[inline]
    pub fn fill<T>(
        self,
        values: &mut [T],
        lengths: RangeInclusive<usize>,
        expected: &str,
        read: impl Fn(Self) -> Result<T, Diagnostic>,
    ) -> Result<usize, Diagnostic> {
        let length = match self.value.shape() {
            Shape::List(length) if lengths.contains(&length) => length,
            _ => return Err(self.mismatch(expected)),
        };
        for (index, slot) in values.iter_mut().enumerate().take(length) {
            *slot = self.value.item(index, |&value| read(Self { value, ..self }))?;
        }
        Ok(length)
    }

    /// Three numbers, from a list or a vector.
    #[inline]
    pub fn point(self) -> Result<[f32; 3], Diagnostic> {
        let mut point = [0.0; 3];
        self.fill(&mut point, 3..=3, "{ x, y, z }", |each| each.number().map(|number| number as f32))?;
        Ok(point)
    }

    /// The entries of a table with named keys, each under its key.
    #[inline]
    pub fn entries(self) -> Result<impl Iterator<Item = Result<Self, Diagnostic>>, Diagnostic> {
        let table = if let Val::Table(table) = self.value { Some(table) } else { None };
        require!(table.is_none_or(|table| !table.has_metatable()), "`{}` takes a table with no metatable", self.name);
        let entries = table.and_then(|table| table.as_map()).ok_or_else(|| self.mismatch("a table with named keys"))?;
        Ok(entries.map(move |(key, value)| match key {
            Val::Text(name) => Ok(Self { name, value }),
            _ => Err(bad_declaration(format!("the keys of `{}` are names, but one is {}", self.name, key.describe()))),
        }))
    }

    #[cold]
    pub fn unknown_key(&self, key: &str, known: &[&str]) -> Diagnostic {
        let key = format!("{key:.128}");
        bad_declaration(format!(
            "in `{}`: {}",
            self.name,
            framewright_schema::unknown_name("field", &key, known.iter().copied())
        ))
    }
}

/// Declares a [`Field`] for each key of a table, in one walk over it that refuses any other key. A variable is named
/// after its key unless it is given one.
macro_rules! fields {
    (@key $name:ident) => { stringify!($name) };
    (@key $name:ident $key:literal) => { $key };
    (let { $($name:ident $(= $key:literal)?),+ $(,)? } = $table:expr) => {
        let table: Field<'_> = $table;
        $(let mut $name = Field { name: fields!(@key $name $($key)?), value: Val::Nil };)+
        for entry in table.entries()? {
            let entry = entry?;
            match entry.name {
                $(fields!(@key $name $($key)?) => $name.value = entry.value,)+
                other => return Err(table.unknown_key(other, &[$(fields!(@key $name $($key)?)),+])),
            }
        }
    };
}
pub(super) use fields;
