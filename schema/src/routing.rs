//! Decides whether an authored key is a property, a texture slot or neither.

use crate::{ShaderSchema, nearest, properties::List};

/// Other spellings of a property, each with the name that it stands for.
const ALIASES: [(&str, &str); 1] = [("color", "base_color")];

keywords! {
    /// Where a key's value goes.
    pub enum Surface: "surface" {
        Property = "property",
        Texture = "texture",
        Unknown = "unknown",
    }
}

/// Whether a `properties.yaml` entry of this type declares a texture slot.
pub fn is_texture_slot_type(ty: &str) -> bool {
    matches!(ty, "texture" | "texture_array")
}

/// The surface of `key` and the name that it has there. With no schema, as for a shader that is not resolved yet,
/// nothing is unknown.
#[inline]
pub fn route<'a>(schema: Option<&ShaderSchema>, key: &'a str, value_is_texture: bool) -> (Surface, &'a str) {
    let name = schema.map_or(key, |schema| schema.unalias(key));
    let surface = match schema.map(|schema| schema.places.get(name)) {
        _ if value_is_texture => Surface::Texture,
        None | Some(Some((List::Properties, _))) => Surface::Property,
        Some(Some((List::Textures, _))) => Surface::Texture,
        Some(_) => Surface::Unknown,
    };
    (surface, name)
}

/// Whether a texture may be assigned to `slot`. A schema that is missing or holds no names accepts every slot.
pub fn accepts_slot(schema: Option<&ShaderSchema>, slot: &str) -> bool {
    schema.is_none_or(|schema| schema.is_empty() || schema.texture(slot).is_some())
}

impl ShaderSchema {
    /// The index of a property in [`ShaderSchema::properties`].
    #[inline]
    pub fn property(&self, name: &str) -> Option<usize> {
        self.index_in(List::Properties, name)
    }

    /// The index of a slot in [`ShaderSchema::textures`].
    #[inline]
    pub fn texture(&self, name: &str) -> Option<usize> {
        self.index_in(List::Textures, name)
    }

    /// The index of a buffer in [`ShaderSchema::buffers`].
    #[inline]
    pub fn buffer(&self, name: &str) -> Option<usize> {
        self.index_in(List::Buffers, name)
    }

    /// Whether it declares no property and no texture slot.
    pub fn is_empty(&self) -> bool {
        self.declared_names().next().is_none()
    }

    /// The properties and texture slots, sorted and joined by commas.
    pub fn declared_names_list(&self) -> String {
        sorted_list(self.declared_names())
    }

    /// The texture slots, sorted and joined by commas.
    pub fn declared_slots_list(&self) -> String {
        sorted_list(self.declared_slots())
    }

    /// The warning for a `key` that `owner` sets and `shader` does not declare.
    pub fn undeclared_message(&self, owner: &str, key: &str, shader: &str) -> String {
        let advice = advice(key, self.declared_names(), &self.declared_names_list(), "names");
        format!("`{owner}` sets `{key}`, which the shader `{shader}` does not declare, so nothing reads it. {advice}")
    }

    /// The warning for a texture that `owner` assigns to a `slot` that `shader` does not declare.
    pub fn undeclared_slot_message(&self, owner: &str, slot: &str, shader: &str) -> String {
        let advice = advice(slot, self.declared_slots(), &self.declared_slots_list(), "texture slots");
        let is = if self.property(slot).is_some() { "a property and not" } else { "not" };
        format!(
            "`{owner}` gives a texture to `{slot}`, which is {is} a texture slot of the shader `{shader}`. {advice}"
        )
    }

    #[inline]
    fn index_in(&self, list: List, name: &str) -> Option<usize> {
        self.places.get(name).filter(|place| place.0 == list).map(|place| place.1)
    }

    #[inline]
    fn unalias<'a>(&self, key: &'a str) -> &'a str {
        let declares = |name: &str| self.property(name).or(self.texture(name)).is_some();
        let applies = |&&(alias, name): &&(&str, &str)| alias == key && declares(name) && !declares(alias);
        ALIASES.iter().find(applies).map_or(key, |&(_, name)| name)
    }

    fn declared_slots(&self) -> impl Iterator<Item = &str> {
        self.textures.iter().map(|slot| slot.name.as_str())
    }

    fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|property| property.name.as_str()).chain(self.declared_slots())
    }
}

fn sorted_list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.collect();
    names.sort_unstable();
    names.join(", ")
}

fn advice<'a>(key: &str, names: impl Iterator<Item = &'a str>, list: &str, noun: &str) -> String {
    match nearest(key, names) {
        Some(name) => format!("Did you mean `{name}`? Its {noun} are: {list}"),
        None if list.is_empty() => format!("Its properties.yaml declares no {noun}"),
        None => format!("Its {noun} are: {list}"),
    }
}
