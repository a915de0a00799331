//! Numbers in a scene file, checked as they are read so that an error points at the very value.

use std::borrow::Cow;

use framewright::schema::{Value, yaml};
use glam::Vec3;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

/// A point or a direction: `[x, y, z]`.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<f32>")]
#[schemars(with = "[f32; 3]")]
pub struct Triple(pub Vec3);

impl TryFrom<Vec<f32>> for Triple {
    type Error = &'static str;

    fn try_from(numbers: Vec<f32>) -> Result<Self, Self::Error> {
        let triple = <[f32; 3]>::try_from(numbers).ok().map(Vec3::from).filter(|triple| triple.is_finite());
        triple.map(Self).ok_or("expected three finite numbers, such as [0, 1, 0]")
    }
}

/// Linear red, green and blue. A fourth number, for alpha, has no effect on light.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Amount>")]
#[schemars(with = "Vec<Amount>", extend("minItems" = 3, "maxItems" = 4))]
pub struct Color(pub Vec3);

impl TryFrom<Vec<Amount>> for Color {
    type Error = &'static str;

    fn try_from(numbers: Vec<Amount>) -> Result<Self, Self::Error> {
        match numbers[..] {
            [r, g, b] | [r, g, b, _] => Ok(Self(Vec3::new(r.0, g.0, b.0))),
            _ => Err("expected red, green and blue, such as [1, 0.5, 0]"),
        }
    }
}

/// A number from 0 up.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "f32")]
#[schemars(extend("minimum" = 0))]
pub struct Amount(pub f32);

impl TryFrom<f32> for Amount {
    type Error = String;

    fn try_from(number: f32) -> Result<Self, String> {
        let valid = number.is_finite() && number >= 0.0;
        valid.then_some(Self(number)).ok_or_else(|| format!("expected a finite number from 0 up, not {number}"))
    }
}

/// One factor, or one for each axis.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Scale(pub Vec3);

impl TryFrom<Value> for Scale {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let factor = |value: &Value| if let Value::Number(number) = value { *number as f32 } else { f32::NAN };
        let factors = match &value {
            Value::List(items) => items.iter().map(factor).collect(),
            one => vec![factor(one); 3],
        };
        Triple::try_from(factors)
            .map(|triple| Self(triple.0))
            .or(Err("expected one finite number or three, such as [2, 1, 2]"))
    }
}

impl JsonSchema for Scale {
    fn schema_name() -> Cow<'static, str> {
        "Scale".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "number" }, generator.subschema_for::<Triple>()] })
    }
}

/// A number of pixels.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Side(#[serde(deserialize_with = "yaml::whole_number")] pub u32);

/// `[width, height]`.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Side>")]
#[schemars(with = "[u32; 2]", inline)]
pub struct Size(pub [u32; 2]);

impl TryFrom<Vec<Side>> for Size {
    type Error = &'static str;

    fn try_from(sides: Vec<Side>) -> Result<Self, Self::Error> {
        match sides[..] {
            [width, height] => Ok(Self([width.0, height.0])),
            _ => Err("expected a width and a height, such as [1280, 720]"),
        }
    }
}
