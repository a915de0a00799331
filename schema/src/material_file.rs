//! Reads and edits `mat.yaml`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Code, Constant, Constants, Diagnostic, Limits, Location, RenderState, Value,
    yaml::{self, Entries, Spanned},
};

/// A material: a shader, how it is rasterised and the values that it reads.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MaterialFile {
    /// The shader's identity, such as `pbr`, `unlit` or `fx/hull`.
    pub shader: Spanned<String>,
    /// How it is rasterised.
    #[serde(default, deserialize_with = "default_if_empty")]
    pub render: RenderState,
    /// Values for the shader's `override`s, and flags for its `@if`s.
    #[serde(default)]
    pub constants: Entries<Constant>,
    /// An image file for each texture slot.
    #[serde(default)]
    pub textures: Entries<String>,
    /// Linear colours of three or four numbers.
    #[serde(default)]
    pub colors: Entries<Value>,
    /// Numbers.
    #[serde(default)]
    pub floats: Entries<Value>,
    /// Values of any type.
    #[serde(default)]
    pub properties: Entries<Value>,
}

/// A key whose entries are all commented out is as good as none.
fn default_if_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<RenderState, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

impl MaterialFile {
    /// Reads `text`, the contents of the `mat.yaml` at `file`.
    pub fn parse(file: &str, text: &str, limits: &Limits) -> Result<Self, Diagnostic> {
        let material: Self = yaml::read(file, text, limits)?;
        let mut lines = std::collections::HashMap::new();
        for key in material.values().map(|(key, _)| key).chain(material.textures.iter().map(|(slot, _)| slot)) {
            if let Some(line) = lines.insert(key.as_str(), key.line) {
                return Err(key.error(file, format!("`{}` is also set on line {line}; keep one of the two", key.value)));
            }
        }
        Ok(material)
    }

    /// Every entry of `colors`, `floats` and `properties`.
    pub fn values(&self) -> impl Iterator<Item = &(Spanned<String>, Value)> {
        self.colors.iter().chain(self.floats.iter()).chain(self.properties.iter())
    }

    /// The entries of `constants`, without their places.
    pub fn variant(&self) -> Constants {
        self.constants.iter().map(|(name, value)| (name.value.clone(), *value)).collect()
    }

    /// `text` with the image at `path` assigned to `slot`, and everything else as it was typed.
    pub fn with_texture(file: &str, text: &str, slot: &str, path: &str, limits: &Limits) -> Result<String, Diagnostic> {
        let rest = |material: &Self| {
            let values = material.values().map(|(key, value)| (key.value.clone(), value.clone()));
            let others = material.textures.iter().filter(|(key, _)| key.value != slot);
            let others = others.map(|(key, path)| (key.value.clone(), path.as_str().into()));
            (
                material.shader.value.clone(),
                material.render,
                material.variant(),
                values.chain(others).collect::<Vec<_>>(),
            )
        };
        let before = rest(&Self::parse(file, text, limits)?);
        let only_that_changed = |edited: &String| {
            Self::parse(file, edited, limits).is_ok_and(|after| {
                rest(&after) == before && after.textures.iter().any(|(key, new)| key.value == slot && new == path)
            })
        };
        [path.to_owned(), format!("'{}'", path.replace('\'', "''"))]
            .iter()
            .filter_map(|value| yaml::edit::set(text, "textures", slot, value))
            .find(only_that_changed)
            .ok_or_else(|| {
                let message = format!("cannot save `{slot}` without changing other entries; set it under `textures`");
                Diagnostic::new(Code::BadFile, message).at(Location::file(file))
            })
    }
}
