//! Values that remember where they were typed.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    fmt,
    marker::PhantomData,
    ops::Deref,
};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, de};

use crate::{Code, Diagnostic, Location};

/// A value with its place in the file. Inside `#[serde(untagged)]`, `tag` or `flatten` the place is lost and reads 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spanned<T> {
    /// The value.
    pub value: T,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

impl<T> Spanned<T> {
    /// Its place, given the file that it came from.
    pub fn location(&self, file: &str) -> Location {
        Location::new(file, self.line, self.column)
    }

    /// A `bad-file` error that points at the value.
    pub fn error(&self, file: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::BadFile, message).at(self.location(file))
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let serde_saphyr::Spanned { value, defined, .. } = serde_saphyr::Spanned::deserialize(deserializer)?;
        Ok(Self { value, line: defined.line() as u32, column: defined.column() as u32 })
    }
}

/// A mapping with free names, in the file's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Entries<T>(pub Vec<(Spanned<String>, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Entries<T> {
    type Target = [(Spanned<String>, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Entries<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("names with their values")
            }

            /// A key with nothing under it.
            fn visit_unit<E>(self) -> Result<Entries<T>, E> {
                Ok(Entries::default())
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Entries<T>, A::Error> {
                // To YAML, `1` and `"1"` are different keys.
                let (mut entries, mut names) = (Vec::new(), HashSet::new());
                while let Some(name) = map.next_key::<Spanned<String>>()? {
                    if !names.insert(name.value.clone()) {
                        return Err(de::Error::custom(format!("duplicate key `{}`; keep one of the two", name.value)));
                    }
                    entries.push((name, map.next_value()?));
                }
                Ok(Entries(entries))
            }
        }

        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

macro_rules! same_json_schema {
    ($wrapper:ty, $inner:ty) => {
        impl<T: JsonSchema> JsonSchema for $wrapper {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                <$inner>::schema_name()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                generator.subschema_for::<$inner>()
            }
        }
    };
}

same_json_schema!(Spanned<T>, T);
same_json_schema!(Entries<T>, BTreeMap<String, T>);
