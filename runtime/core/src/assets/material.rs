//! One material: what its author set, and what its shader makes of that.

use std::sync::Arc;

use framewright_schema::{Constant, Constants, Location, RenderState, ShaderSchema, Surface, TextureId, Value, route};
use rustc_hash::FxHashMap;

use super::{Link, Linked, ShaderAsset, ShaderId};
use crate::project::Place;

/// Names a material until it is destroyed. Creating its key again while it lives keeps the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u32);

/// What [`Assets::create_material`](super::Assets::create_material) and `renderer.material.create` take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialDesc {
    /// The shader's identity.
    pub shader: String,
    /// How it is rasterised.
    pub render: RenderState,
    /// Values for the shader's `override`s, and flags for its `@if`s.
    pub constants: Constants,
    /// Values by name.
    pub properties: Vec<(String, Value)>,
    /// A texture or the path of an image file, by slot.
    pub textures: Vec<(String, Value)>,
}

impl MaterialDesc {
    /// A material that leaves everything at the shader's defaults.
    pub fn new(shader: impl Into<String>) -> Self {
        Self { shader: shader.into(), ..Self::default() }
    }

    /// Sets how it is rasterised.
    #[must_use]
    pub fn render(self, render: RenderState) -> Self {
        Self { render, ..self }
    }

    /// Sets one of the shader's `override`s or flags.
    #[must_use]
    pub fn constant(mut self, name: impl Into<String>, value: impl Into<Constant>) -> Self {
        self.constants.insert(name.into(), value.into());
        self
    }

    /// Sets a property.
    #[must_use]
    pub fn property(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.properties.push((name.into(), value.into()));
        self
    }

    /// Binds a texture or the path of an image file.
    #[must_use]
    pub fn texture(mut self, slot: impl Into<String>, texture: impl Into<Value>) -> Self {
        self.textures.push((slot.into(), texture.into()));
        self
    }

    pub(crate) fn into_source(self, folder: Place, location: Option<Location>) -> MaterialSource {
        let assignment =
            |to_slot, (key, value)| Assignment { key, value, link: None, to_slot, location: location.clone() };
        let properties = self.properties.into_iter().map(|entry| assignment(false, entry));
        let assignments = properties.chain(self.textures.into_iter().map(|entry| assignment(true, entry))).collect();
        MaterialSource {
            shader: self.shader,
            constants: self.constants,
            render: self.render,
            assignments,
            folder,
            location,
        }
    }
}

/// One key with its value, as an author gave it.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub key: String,
    pub value: Value,
    /// What was given in place of a value.
    pub link: Option<Link>,
    /// Whether it was given as a texture, whatever the key.
    pub to_slot: bool,
    pub location: Option<Location>,
}

/// All that is needed to build a material again when its shader changes.
#[derive(Clone, Debug)]
pub(crate) struct MaterialSource {
    pub shader: String,
    pub constants: Constants,
    pub render: RenderState,
    pub assignments: Vec<Assignment>,
    /// Where the shader and the textures are looked up first.
    pub folder: Place,
    /// Where the shader is named.
    pub location: Option<Location>,
}

/// A shader with its render state and values.
#[derive(Clone)]
pub struct Material {
    pub(super) key: Arc<str>,
    pub(crate) source: MaterialSource,
    /// Each key's index among the source's assignments.
    pub(super) assigned: FxHashMap<String, usize>,
    /// Its own shader, once that resolves.
    pub(crate) own_shader: Option<Arc<ShaderAsset>>,
    /// The script that created it, and whose end destroys it.
    pub(crate) creator: Option<u64>,
    pub(super) drawn_with: ShaderId,
    pub(super) uniform: Vec<u8>,
    pub(super) textures: Vec<Option<TextureId>>,
    pub(crate) links: Vec<Linked>,
    /// The uniform in the last two frames, newest first, once there has been one.
    pub(super) past: Option<[Vec<u8>; 2]>,
}

impl Material {
    /// Its key: the one it was created with, or its asset's identity.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The shader to draw with, which is the magenta one while its own is missing or broken.
    pub fn shader(&self) -> ShaderId {
        self.drawn_with
    }

    /// How it is rasterised.
    pub fn render(&self) -> &RenderState {
        &self.source.render
    }

    /// The packed `material` uniform of [`Material::shader`].
    pub fn uniform(&self) -> &[u8] {
        &self.uniform
    }

    /// The uniform as it was one frame before the current one.
    pub fn previous_uniform(&self) -> &[u8] {
        self.past.as_ref().map_or(&self.uniform, |[_, previous]| previous)
    }

    /// What is bound to each texture slot of [`Material::shader`].
    pub fn textures(&self) -> &[Option<TextureId>] {
        &self.textures
    }

    /// The value that the shader reads under `name`, or `None` if it declares no such name.
    pub fn property(&self, name: &str) -> Option<Value> {
        let (surface, name) = route(self.schema(), name, false);
        let given = self.assigned.get(name).map(|&index| &self.source.assignments[index].value);
        let Some(schema) = self.schema() else { return given.cloned() };
        if surface == Surface::Texture {
            return self.textures.get(schema.texture(name)?)?.map(Value::Texture);
        }
        let property = &schema.properties[schema.property(name)?];
        let mut words = property.default.clone();
        let valid = given.is_some_and(|value| property.encode(value, &mut words).is_ok());
        Some(property.decode(if valid { &words } else { &property.default }))
    }

    pub(crate) fn schema(&self) -> Option<&ShaderSchema> {
        self.own_shader.as_ref()?.schema.as_deref()
    }

    /// Takes over the past of the material that this one replaces, so that motion carries on.
    pub(super) fn follow(&mut self, old: &Self) {
        let shaders = self.own_shader.as_ref().zip(old.own_shader.as_ref());
        if shaders.is_some_and(|(new, old)| Arc::ptr_eq(new, old)) {
            self.past.clone_from(&old.past);
        }
    }

    /// Makes the uniform this frame's, and says whether it differs from the last one's.
    pub(super) fn advance(&mut self) -> bool {
        let [current, previous] = self.past.get_or_insert_with(|| [self.uniform.clone(), Vec::new()]);
        previous.clone_from(current);
        current.clone_from(&self.uniform);
        current != previous
    }
}
