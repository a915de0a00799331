//! One material: what its author set, and what its shader makes of that.

use std::sync::Arc;

use framewright_schema::{
    Authored, Code, Diagnostic, Location, RenderState, ShaderSchema, Surface, TextureId, TextureSlot, Value,
    accepts_slot, route,
};
use rustc_hash::FxHashMap;

use super::{Assets, ShaderAsset, ShaderId, bad_declaration, check_slot, require};
use crate::project::Place;

/// Until its shader resolves a material takes any name, but no more of them than a shader can declare.
const MOST_ASSIGNMENTS: usize = 1024;

/// Names a material until it is destroyed. Creating its key again while it lives keeps the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u32);

/// What [`Assets::create_material`] and `renderer.material.create` take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialDesc {
    /// The shader's identity.
    pub shader: String,
    /// How it is rasterised.
    pub render: RenderState,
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
        let assignment = |to_slot, (key, value)| Assignment { key, value, to_slot, location: location.clone() };
        let properties = self.properties.into_iter().map(|entry| assignment(false, entry));
        let assignments = properties.chain(self.textures.into_iter().map(|entry| assignment(true, entry))).collect();
        MaterialSource { shader: self.shader, render: self.render, assignments, folder, location }
    }
}

/// One key with its value, as an author gave it.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub key: String,
    pub value: Value,
    /// Whether it was given as a texture, whatever the key.
    pub to_slot: bool,
    pub location: Option<Location>,
}

/// All that is needed to build a material again when its shader changes.
#[derive(Clone, Debug)]
pub(crate) struct MaterialSource {
    pub shader: String,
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
    assigned: FxHashMap<String, usize>,
    /// Its own shader, once that resolves.
    pub(crate) own_shader: Option<Arc<ShaderAsset>>,
    /// The script that created it, and whose end destroys it.
    pub(crate) creator: Option<u64>,
    drawn_with: ShaderId,
    uniform: Vec<u8>,
    textures: Vec<Option<TextureId>>,
    /// The uniform in the last two frames, newest first, once there has been one.
    past: Option<[Vec<u8>; 2]>,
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

    /// Resolves the shader and applies every assignment. Warnings are reported, and errors are returned beside the
    /// material, which keeps its defaults in their place.
    pub(crate) fn build(assets: &mut Assets, key: Arc<str>, mut source: MaterialSource) -> (Self, Vec<Diagnostic>) {
        let own_shader = assets.find_shader(&source.folder, &source.shader, false).ok();
        let compiled = own_shader.as_ref().filter(|shader| shader.compiled.is_some());
        let drawn = compiled.unwrap_or(assets.shader(assets.error_shader()));
        let assignments = std::mem::take(&mut source.assignments);
        let mut material = Self {
            key,
            source,
            assigned: FxHashMap::default(),
            creator: None,
            drawn_with: drawn.id,
            uniform: drawn.default_uniform().to_vec(),
            textures: vec![None; drawn.schema.as_ref().map_or(0, |schema| schema.textures.len())],
            past: None,
            own_shader,
        };
        for Assignment { key, location, .. } in assignments.iter().take(MOST_ASSIGNMENTS) {
            let (_, name) = route(material.schema(), key, false);
            if name != key && assignments.iter().any(|other| other.key == name) {
                let message = format!("`{key}` stands for `{name}`, so only one of the two is read; keep one");
                assets.diagnostics.report(Diagnostic::new(Code::UndeclaredProperty, message).at(location.clone()));
            }
        }
        let mut errors = Vec::new();
        for assignment in assignments.into_iter().take(MOST_ASSIGNMENTS + 1) {
            let outcome = material.assign(assets, assignment.clone());
            // The shader may yet be changed to take it.
            if outcome != Ok(true) && !material.assigned.contains_key(&assignment.key) {
                material.keep(assignment);
            }
            errors.extend(outcome.err());
        }
        (material, errors)
    }

    /// Sets one value. If nothing reads it, a warning is reported and the result is false.
    pub(crate) fn assign(&mut self, assets: &mut Assets, mut assignment: Assignment) -> Result<bool, Diagnostic> {
        let shader = self.own_shader.clone();
        let schema = shader.as_ref().and_then(|shader| shader.schema.as_deref());
        let is_texture = assignment.to_slot || matches!(assignment.value, Value::Texture(_));
        let (surface, name) = route(schema, &assignment.key, is_texture);
        assignment.key = name.to_owned();
        let Assignment { key: name, value, location, .. } = &assignment;
        let unread = surface == Surface::Unknown || (surface == Surface::Texture && !accepts_slot(schema, name));
        if let Some(shader) = shader.as_ref().filter(|_| unread) {
            assets.diagnostics.report(shader.undeclared(&self.key, name, surface).at(location.clone()));
            return Ok(false);
        }
        self.apply(assets, schema, name, value).map_err(|error| error.at(location.clone()))?;
        self.keep(assignment);
        Ok(true)
    }

    /// Adds an assignment to the source, in place of any other to its key.
    fn keep(&mut self, assignment: Assignment) {
        let assignments = &mut self.source.assignments;
        match self.assigned.get(&assignment.key) {
            Some(&index) => assignments[index] = assignment,
            None => {
                self.assigned.insert(assignment.key.clone(), assignments.len());
                assignments.push(assignment);
            }
        }
    }

    fn apply(
        &mut self,
        assets: &mut Assets,
        schema: Option<&ShaderSchema>,
        name: &str,
        value: &Value,
    ) -> Result<(), Diagnostic> {
        let compiled = self.own_shader.as_ref().and_then(|shader| shader.compiled.as_ref());
        if let Some((schema, index)) = schema.and_then(|schema| Some((schema, schema.property(name)?))) {
            let mut words = schema.properties[index].default.clone();
            schema.properties[index].encode(value, &mut words).map_err(bad_declaration)?;
            compiled.inspect(|shader| shader.material.write(&mut self.uniform, index, &words));
        } else if let Some((schema, index)) = schema.and_then(|schema| Some((schema, schema.texture(name)?))) {
            let texture = self.texture_for(assets, &schema.textures[index], value)?;
            if compiled.is_some() && self.textures[index] != texture {
                self.textures[index] = texture;
                assets.textures.needs_sweep = true;
            }
        } else {
            let has_room = self.assigned.len() < MOST_ASSIGNMENTS || self.assigned.contains_key(name);
            require!(has_room, "a material may set {MOST_ASSIGNMENTS} names");
        }
        Ok(())
    }

    fn texture_for(
        &self,
        assets: &mut Assets,
        slot: &TextureSlot,
        value: &Value,
    ) -> Result<Option<TextureId>, Diagnostic> {
        let id = match value {
            Value::Nil => return Ok(None),
            Value::Texture(id) => *id,
            Value::String(path) => assets.find_texture(&self.source.folder, path, (!slot.srgb).then_some(false))?,
            other => {
                let (name, found) = (&slot.name, other.describe());
                return Err(bad_declaration(format!("the slot `{name}` takes a texture or its path, but got {found}")));
            }
        };
        require!(
            slot.format.is_none(),
            "the shader writes `{}`, so it takes a target from a pass's `inputs`",
            slot.name
        );
        let texture = assets.texture_for_slot(id, slot)?;
        check_slot(slot, texture.data.format, texture.data.kind)
            .map_err(|problem| bad_declaration(format!("the texture `{}` {problem}", texture.name)))?;
        Ok(Some(texture.id))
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

impl ShaderAsset {
    /// The warning for a key of `owner` that was routed to `surface`, and that nothing reads.
    #[cold]
    pub(crate) fn undeclared(&self, owner: &str, name: &str, surface: Surface) -> Diagnostic {
        let schema = self.schema.clone().unwrap_or_default();
        match surface {
            Surface::Texture => {
                Diagnostic::new(Code::UndeclaredSlot, schema.undeclared_slot_message(owner, name, &self.identity))
            }
            _ => Diagnostic::new(Code::UndeclaredProperty, schema.undeclared_message(owner, name, &self.identity)),
        }
    }
}
