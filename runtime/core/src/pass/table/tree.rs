//! A table that Rust owns: a host's pass, or the copy of one that a script keeps.

use std::{
    borrow::Cow,
    hash::{Hash, Hasher},
};

use framewright_schema::{Authored, Diagnostic, Shape, Value};

use super::{Allowance, Datum, Handle, HandleKind, Object};

/// The most tables that lie inside each other in a pass: itself, its `properties`, an array and one of its vectors.
const MOST_LEVELS: u32 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Tree {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Text(Cow<'static, str>),
    List(Vec<Tree>),
    /// Each key is text.
    Map(Vec<(Tree, Tree)>),
    Handle(Handle),
    Object(Box<Object>),
}

impl Tree {
    pub fn from_text(text: impl Into<Cow<'static, str>>) -> Self {
        Self::Text(text.into())
    }

    pub fn map<const N: usize>(entries: [(&'static str, Self); N]) -> Self {
        Self::Map(entries.map(|(key, value)| (Self::from_text(key), value)).into())
    }

    /// Copies as much of a pass's table as a reader can look at.
    pub fn copy<'a>(from: impl Datum<'a>, allowance: &Allowance) -> Result<Self, Diagnostic> {
        Self::copy_levels(from, MOST_LEVELS, allowance)
    }

    fn copy_levels<'a, D: Datum<'a>>(from: D, levels: u32, allowance: &Allowance) -> Result<Self, Diagnostic> {
        allowance.spend(size_of::<Self>() + from.spelling().map_or(0, <[u8]>::len))?;
        let copy = |inner: D| Self::copy_levels(inner, levels - 1, allowance);
        Ok(if let Some(items) = from.items().filter(|_| levels > 0) {
            Self::List(items.map(copy).collect::<Result<_, _>>()?)
        } else if let Some(entries) = from.entries().filter(|_| levels > 0) {
            let named = entries.filter(|(key, _)| key.text().is_some());
            Self::Map(named.map(|(key, value)| Ok((copy(key)?, copy(value)?))).collect::<Result<_, Diagnostic>>()?)
        } else if let Some(text) = from.text() {
            Self::from_text(text.to_owned())
        } else if let Some(handle) = from.handle() {
            Self::Handle(handle)
        } else {
            let mut scalar = Self::Nil;
            if !from.is_table() {
                scalar.assign(&from);
            }
            scalar
        })
    }

    /// Becomes a value that a property has accepted. It allocates nothing if it held one of that shape.
    pub fn assign(&mut self, value: &impl Authored) {
        match (value.shape(), self) {
            (Shape::List(length), Self::List(items)) => {
                items.resize(length, Self::Nil);
                items.iter_mut().enumerate().for_each(|(index, own)| value.item(index, |item| own.assign(item)));
            }
            (Shape::List(_), other) => {
                *other = Self::List(Vec::new());
                other.assign(value);
            }
            (Shape::Number(number), own) => *own = Self::Number(number),
            (Shape::Bool(flag), own) => *own = Self::Bool(flag),
            (Shape::Other, own) => *own = Self::Nil,
        }
    }

    /// Sets the value under `key`. Anything but a map becomes an empty one first.
    pub fn set(&mut self, key: impl Into<Cow<'static, str>>, value: Self) {
        let key = Self::from_text(key);
        let mut entries = if let Self::Map(entries) = std::mem::take(self) { entries } else { Vec::new() };
        entries.retain(|(known, _)| *known != key);
        entries.push((key, value));
        *self = Self::Map(entries);
    }

    /// Removes the entries that `wanted` picks by their key and value.
    pub fn extract(&mut self, wanted: impl Fn(&Self, &Self) -> bool) -> Vec<(Self, Self)> {
        let Self::Map(entries) = self else { return Vec::new() };
        entries.extract_if(.., |(key, value)| wanted(key, value)).collect()
    }

    /// Removes the value under `key`.
    pub fn take(&mut self, key: &str) -> Self {
        self.extract(|known, _| known.text() == Some(key)).pop().unwrap_or_default().1
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.len(),
                Self::List(items) => items.iter().map(Self::bytes).sum(),
                Self::Map(entries) => entries.iter().map(|(key, value)| key.bytes() + value.bytes()).sum(),
                _ => 0,
            }
    }
}

impl Hash for Tree {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Nil | Self::Object(_) => {}
            Self::Bool(flag) => flag.hash(hasher),
            // Adding zero makes one number of 0 and −0, which are equal.
            Self::Number(number) => (number + 0.0).to_bits().hash(hasher),
            Self::Text(text) => text.hash(hasher),
            Self::List(items) => items.hash(hasher),
            Self::Map(entries) => entries.hash(hasher),
            Self::Handle(handle) => handle.hash(hasher),
        }
    }
}

impl From<Object> for Tree {
    fn from(object: Object) -> Self {
        Self::Object(Box::new(object))
    }
}

impl From<Value> for Tree {
    fn from(value: Value) -> Self {
        match value {
            Value::Nil => Self::Nil,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Number(number) => Self::Number(number),
            Value::String(text) => Self::from_text(text),
            Value::List(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Map(entries) => {
                Self::Map(entries.into_iter().map(|(key, value)| (Self::from_text(key), value.into())).collect())
            }
            Value::Texture(id) => Self::Handle(Handle(HandleKind::Texture, id.0)),
        }
    }
}

impl Authored for &Tree {
    fn shape(&self) -> Shape {
        match self {
            Tree::Number(number) => Shape::Number(*number),
            Tree::Bool(flag) => Shape::Bool(*flag),
            Tree::List(items) => Shape::List(items.len()),
            _ => Shape::Other,
        }
    }

    fn item<R>(&self, index: usize, visit: impl FnOnce(&Self) -> R) -> R {
        visit(&self.items().and_then(|mut items| items.nth(index)).unwrap_or(Self::NIL))
    }

    #[cold]
    fn describe(&self) -> String {
        match self {
            Tree::Nil => Value::Nil.describe(),
            Tree::Bool(flag) => Value::from(*flag).describe(),
            Tree::Number(number) => Value::from(*number).describe(),
            Tree::Text(text) => Value::from(&**text).describe(),
            Tree::List(items) => format!("a list of {}", items.len()),
            Tree::Map(_) => "a table with named keys".into(),
            Tree::Handle(Handle(kind, _)) => format!("a {}", kind.type_name().to_string_lossy()),
            Tree::Object(_) => "a resource".into(),
        }
    }
}

impl<'a> Datum<'a> for &'a Tree {
    const NIL: Self = &Tree::Nil;

    fn is_nil(self) -> bool {
        matches!(self, Tree::Nil)
    }

    fn flag(self) -> Option<bool> {
        if let Tree::Bool(flag) = self { Some(*flag) } else { None }
    }

    fn number(self) -> Option<f64> {
        if let Tree::Number(number) = self { Some(*number) } else { None }
    }

    fn vector(self) -> Option<[f32; 3]> {
        None
    }

    fn text(self) -> Option<&'a str> {
        if let Tree::Text(text) = self { Some(text) } else { None }
    }

    fn spelling(self) -> Option<&'a [u8]> {
        self.text().map(str::as_bytes)
    }

    fn handle(self) -> Option<Handle> {
        if let Tree::Handle(handle) = self { Some(*handle) } else { None }
    }

    fn object(self) -> Option<&'a Object> {
        if let Tree::Object(object) = self { Some(object) } else { None }
    }

    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        if let Tree::List(items) = self { Some(items.iter()) } else { None }
    }

    fn entries(self) -> Option<impl Iterator<Item = (Self, Self)>> {
        let entries = match self {
            Tree::Map(entries) => &entries[..],
            Tree::List(_) => &[],
            _ => return None,
        };
        Some(entries.iter().map(|(key, value)| (key, value)).filter(|(_, value)| !value.is_nil()))
    }

    fn is_map(self) -> bool {
        matches!(self, Tree::Map(_)) || self.items().is_some_and(|items| items.len() == 0)
    }
}
