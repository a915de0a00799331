//! Copies a table's value into a Rust type through serde, within a budget.

use std::{cell::Cell, fmt};

use framewright_schema::{Code, Diagnostic, Shape, Value, unknown_name};
use serde::de::{self, IntoDeserializer, Visitor};

use super::{Datum, Field, Handle, HandleKind};
use crate::assets::bad_declaration;

/// Also what ends a table that holds itself.
const MOST_LEVELS: u32 = 32;

/// The bytes that a hook may still hand over. Tables that share their parts can be far larger copied than in the VM.
#[derive(Default)]
pub(crate) struct Allowance(Cell<usize>);

impl Allowance {
    pub fn reset(&self, bytes: usize) {
        self.0.set(bytes);
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    pub fn spend(&self, bytes: usize) -> Result<(), Diagnostic> {
        let refuse =
            || Diagnostic::new(Code::ScriptLimit, "it hands the renderer more data in one hook than its VM may hold");
        self.left().checked_sub(bytes).map(|left| self.0.set(left)).ok_or_else(refuse)
    }

    /// The field as a `T`.
    pub fn copy<'a, T: de::DeserializeOwned>(&self, field: Field<'a, impl Datum<'a>>) -> Result<T, Diagnostic> {
        T::deserialize(Reader { value: field.raw, level: 0, allowance: self })
            .map_err(|error| error.within(field.name).0)
    }

    /// The `wanted` entries of a table, which may be left out.
    pub fn copy_entries<'a, D: Datum<'a>>(
        &self,
        field: Field<'a, D>,
        wanted: impl Fn(Field<'a, D>) -> bool,
    ) -> Result<Vec<(String, Value)>, Diagnostic> {
        let mut entries = Vec::<(String, Value)>::new();
        for entry in field.optional(Field::entries)?.into_iter().flatten() {
            let entry = field.named(entry)?;
            self.spend(entry.name.len())?;
            if wanted(entry) {
                entries.push((entry.name.to_owned(), self.copy(entry)?));
            }
        }
        entries.sort_by(|(first, _), (second, _)| first.cmp(second));
        Ok(entries)
    }
}

#[derive(Debug)]
struct Error(Diagnostic);

impl Error {
    fn within(mut self, key: &str) -> Self {
        if self.0.code != Code::ScriptLimit {
            self.0.message = format!("in `{key:.128}`: {}", self.0.message);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(bad_declaration(message.to_string()))
    }

    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::invalid_value(found, expected)
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "u8" => "a whole number from 0 to 255",
            "f32" | "f64" => "a number",
            "a sequence" => "a list",
            name if name.starts_with("struct ") || name == "a map" => "a table with named keys",
            name if name.starts_with("enum ") => "a word",
            other => other,
        };
        Self::custom(format!("expected {expected}, but got {found}"))
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(unknown_name("field", field, expected.iter().copied()))
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(unknown_name("value", variant, expected.iter().copied()))
    }
}

#[derive(Clone, Copy)]
struct Reader<'r, D> {
    value: D,
    level: u32,
    allowance: &'r Allowance,
}

impl<'a, D: Datum<'a>> Reader<'_, D> {
    fn nested(self, value: D) -> Self {
        Self { value, level: self.level + 1, ..self }
    }

    fn enter(&self) -> Result<(), Error> {
        if self.level > MOST_LEVELS {
            return Err(de::Error::custom(format!("tables may nest {MOST_LEVELS} deep, and cannot hold themselves")));
        }
        let text = self.value.spelling().map_or(0, <[u8]>::len);
        self.allowance.spend(size_of::<Value>() + text).map_err(Error)
    }
}

impl<'de, D: Datum<'de>> IntoDeserializer<'de, Error> for Reader<'_, D> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de, D: Datum<'de>> de::Deserializer<'de> for Reader<'_, D> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter()?;
        let value = self.value;
        if let Some(number) = value.number() {
            let is_whole = f64::from(number as u32).to_bits() == number.to_bits();
            if is_whole { visitor.visit_u32(number as u32) } else { visitor.visit_f64(number) }
        } else if let Some(flag) = value.flag() {
            visitor.visit_bool(flag)
        } else if let Some(text) = value.text() {
            visitor.visit_str(text)
        } else if let Shape::List(length) = value.shape() {
            let items = (0..length).map(|index| value.item(index, |&item| self.nested(item)));
            visitor.visit_seq(de::value::SeqDeserializer::new(items))
        } else if let Some(Handle(HandleKind::Texture, id)) = value.handle() {
            visitor.visit_newtype_struct(id.into_deserializer())
        } else if value.is_nil() {
            visitor.visit_unit()
        } else {
            self.deserialize_map(visitor)
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter()?;
        match self.value.entries() {
            Some(entries) if self.value.is_map() => {
                visitor.visit_map(Entries { entries, current: ("", self), table: self })
            }
            _ => Err(de::Error::invalid_type(de::Unexpected::Other(&self.value.describe()), &visitor)),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_nil() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self.value.text() {
            Some(word) => visitor.visit_enum(word.into_deserializer()),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct identifier ignored_any
    }
}

struct Entries<'a, 'r, D, I> {
    entries: I,
    current: (&'a str, Reader<'r, D>),
    table: Reader<'r, D>,
}

impl<'de, D: Datum<'de>, I: Iterator<Item = (D, D)>> de::MapAccess<'de> for Entries<'de, '_, D, I> {
    type Error = Error;

    fn next_key_seed<K: de::DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        let unnamed = || <Error as de::Error>::custom(format!("keys are names, but one is {}", key.describe()));
        self.current = (key.text().ok_or_else(unnamed)?, self.table.nested(value));
        seed.deserialize(self.table.nested(key)).map(Some)
    }

    fn next_value_seed<V: de::DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(self.current.1).map_err(|error| error.within(self.current.0))
    }
}
