//! Values that are fixed when a shader is compiled: its `override`s, and the flags of its `@if`s.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use crate::{Authored, Shape, Value};

/// The value of one `override` or flag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// For a flag, or an `override` of type `bool`.
    Bool(bool),
    /// For any other `override`. It must be finite.
    Number(f64),
}

/// The constants of one variant of a shader, by name.
pub type Constants = BTreeMap<String, Constant>;

impl Constant {
    /// What an author gave, or else the end of a sentence that starts with the constant's name.
    pub fn read(value: &impl Authored) -> Result<Self, String> {
        match value.shape() {
            Shape::Bool(flag) => Ok(Self::Bool(flag)),
            Shape::Number(number) if number.is_finite() => Ok(Self::Number(number)),
            _ => Err(format!("takes a finite number, true or false, but got {}", value.describe())),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
        }
    }
}

impl From<bool> for Constant {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

macro_rules! from_numbers {
    ($($number:ty),+) => {
        $(impl From<$number> for Constant {
            fn from(number: $number) -> Self {
                Self::Number(number.into())
            }
        })+
    };
}

from_numbers!(f32, f64, i32, u32);

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::Bool(flag) => Self::Bool(flag),
            Constant::Number(number) => Self::Number(number),
        }
    }
}

impl<'de> Deserialize<'de> for Constant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Value::deserialize(deserializer)?).map_err(|why| de::Error::custom(format!("a constant {why}")))
    }
}

impl JsonSchema for Constant {
    fn schema_name() -> Cow<'static, str> {
        "Constant".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "boolean"] })
    }
}
