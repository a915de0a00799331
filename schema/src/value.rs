//! Values as authors write them, in YAML, Luau or Rust.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use crate::suggest::DECIMAL_COMMA;

/// Names a loaded or created texture. An id is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureId(pub u32);

/// A property's or setting's value before it is checked against a type.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// No value.
    #[default]
    Nil,
    /// `true` or `false`.
    Bool(bool),
    /// Any number; `1` and `1.0` are the same.
    Number(f64),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// Names with their values.
    Map(Vec<(String, Value)>),
    /// A texture handle.
    Texture(TextureId),
}

/// What checking a value against a numeric type needs to know about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A number.
    Number(f64),
    /// A boolean.
    Bool(bool),
    /// A list of this length.
    List(usize),
    /// Anything else.
    Other,
}

/// A value that can be checked where it lies, so that a script's table needs no copy.
pub trait Authored {
    /// What it is.
    fn shape(&self) -> Shape;
    /// Calls `visit` with a list's item, counted from 0.
    fn item<R>(&self, index: usize, visit: impl FnOnce(&Self) -> R) -> R;
    /// What a message calls it, such as "a list of 2".
    fn describe(&self) -> String;

    /// Fills `bits` if it can tell at once that this is a list of just so many numbers, and gives whether it did.
    #[inline(always)]
    fn quick_floats(&self, _bits: &mut [u32]) -> bool {
        false
    }
}

impl Authored for Value {
    fn shape(&self) -> Shape {
        match self {
            Self::Number(number) => Shape::Number(*number),
            Self::Bool(flag) => Shape::Bool(*flag),
            Self::List(items) => Shape::List(items.len()),
            _ => Shape::Other,
        }
    }

    fn item<R>(&self, index: usize, visit: impl FnOnce(&Self) -> R) -> R {
        visit(self.as_list().and_then(|items| items.get(index)).unwrap_or(&Self::Nil))
    }

    fn describe(&self) -> String {
        match self {
            Self::Nil => "nothing".into(),
            Self::Bool(flag) => format!("`{flag}`"),
            Self::Number(number) => format!("`{number}`"),
            Self::String(text) if text.replacen(',', ".", 1).parse::<f64>().is_ok() && text.contains(',') => {
                format!("the text `{text}`. {DECIMAL_COMMA}")
            }
            Self::String(text) => format!("the text `{text:.60}`"),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => "a table with named keys".into(),
            Self::Texture(_) => "a texture".into(),
        }
    }
}

impl Value {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The items, if it is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident,)+) => {
        $(impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        })+
    };
}

conversions! {
    bool => Bool,
    f32 => Number,
    f64 => Number,
    i32 => Number,
    u32 => Number,
    &str => String,
    String => String,
    TextureId => Texture,
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

struct ValueVisitor;

macro_rules! visit_scalars {
    ($($method:ident($value:ident: $ty:ty) => $result:expr,)+) => {
        $(fn $method<E>(self, $value: $ty) -> Result<Value, E> {
            Ok($result)
        })+
    };
}

impl<'de> de::Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, a boolean, text, a list or a table")
    }

    visit_scalars! {
        visit_bool(flag: bool) => flag.into(),
        visit_i64(number: i64) => Value::Number(number as f64),
        visit_u64(number: u64) => Value::Number(number as f64),
        visit_f64(number: f64) => number.into(),
        visit_str(text: &str) => text.into(),
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Nil)
    }

    /// YAML has no handles, so a script's reader passes a texture as a newtype around its id.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, id: D) -> Result<Value, D::Error> {
        u32::deserialize(id).map(|id| TextureId(id).into())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Map)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

impl JsonSchema for Value {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "boolean", "string", "array", "object"] })
    }
}
