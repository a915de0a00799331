//! A format in a dump: its WGSL name, or else its number in Vulkan.

use framewright_schema::Format;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A WGSL format name, or a `VkFormat` value for a format that has none.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a WGSL format name or a VkFormat value")]
pub(super) enum AnyFormat {
    Named(Format),
    Vulkan(i32),
}

pub(super) fn serialize<S: Serializer>(format: &Format, serializer: S) -> Result<S::Ok, S::Error> {
    if format.index().is_some() { AnyFormat::Named(*format) } else { AnyFormat::Vulkan(format.vk()) }
        .serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Format, D::Error> {
    match AnyFormat::deserialize(deserializer)? {
        AnyFormat::Named(format) => Ok(format),
        AnyFormat::Vulkan(value) => {
            Format::from_any_vk(value).ok_or_else(|| Error::custom(format!("{value} is no VkFormat")))
        }
    }
}
