//! Applies what an author set to a material. That may load a shader or a texture.
//!
//! A material keeps each value as it was given, even one that its shader does not take. When the shader is reloaded,
//! the material is built again from those.

use std::sync::Arc;

use framewright_schema::{
    Authored, Code, Diagnostic, Location, PropertyType, ShaderSchema, Surface, TextureId, TextureSlot, Value,
    accepts_slot, route,
};
use rustc_hash::FxHashMap;

use super::{
    Assets, Assignment, Link, Linked, LinkedImage, Material, MaterialSource, Part, UNKNOWN_MATRIX, bad_declaration,
    check_slot, require,
};

/// Until its shader resolves a material takes any name, but no more of them than a shader can declare.
const MOST_ASSIGNMENTS: usize = 1024;

impl Material {
    /// Resolves the shader and applies every assignment. Warnings are reported, and errors are returned beside the
    /// material, which keeps its defaults in their place.
    pub(crate) fn build(assets: &mut Assets, key: Arc<str>, mut source: MaterialSource) -> (Self, Vec<Diagnostic>) {
        let (own_shader, misfit) = assets.shader_of(&source);
        for warning in own_shader.iter().flat_map(|shader| &shader.misfits) {
            assets.diagnostics.report(warning.clone().at(source.location.clone()));
        }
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
            links: Vec::new(),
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
        let mut errors = Vec::from_iter(misfit);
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
        let is_texture = assignment.to_slot
            || matches!(assignment.value, Value::Texture(_))
            || matches!(assignment.link, Some(Link::Image(..)));
        let (surface, name) = route(schema, &assignment.key, is_texture);
        assignment.key = name.to_owned();
        let Assignment { key: name, location, .. } = &assignment;
        let unread = surface == Surface::Unknown || (surface == Surface::Texture && !accepts_slot(schema, name));
        if let Some(shader) = shader.as_ref().filter(|_| unread) {
            assets.diagnostics.report(shader.undeclared(&self.key, name, surface).at(location.clone()));
            return Ok(false);
        }
        self.apply(assets, schema, &assignment).map_err(|error| error.at(location.clone()))?;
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
        Assignment { key: name, value, link, location, .. }: &Assignment,
    ) -> Result<(), Diagnostic> {
        let compiled = self.own_shader.as_ref().and_then(|shader| shader.compiled.as_ref());
        if let Some((schema, index)) = schema.and_then(|schema| Some((schema, schema.property(name)?))) {
            let mut words = schema.properties[index].default.clone();
            match link {
                Some(Link::View(_)) if schema.properties[index].ty == PropertyType::Mat4 && words.len() == 16 => {
                    words = UNKNOWN_MATRIX.map(f32::to_bits).into();
                }
                Some(_) => return Err(bad_declaration(format!("`{name}` is no single `mat4`, so it takes no view"))),
                None => schema.properties[index].encode(value, &mut words).map_err(bad_declaration)?,
            }
            compiled.inspect(|shader| shader.material.write(&mut self.uniform, index, &words));
            self.relink(index, false, link.clone(), location);
        } else if let Some((schema, index)) = schema.and_then(|schema| Some((schema, schema.texture(name)?))) {
            require!(
                schema.textures[index].format.is_none() || (*value == Value::Nil && link.is_none()),
                "the shader writes `{name}`, so it takes a target from a pass's `inputs`"
            );
            require!(!matches!(link, Some(Link::View(_))), "the slot `{name}` takes a texture, but got a view");
            let (texture, link) = match value {
                Value::String(name) if name.starts_with('@') => {
                    (None, Some(Link::Image(LinkedImage::named(name)?, Part::default())))
                }
                _ => (self.texture_for(assets, &schema.textures[index], value)?, link.clone()),
            };
            if compiled.is_some() && self.textures[index] != texture {
                self.textures[index] = texture;
                assets.textures.needs_sweep = true;
            }
            self.relink(index, true, link, location);
        } else {
            let has_room = self.assigned.len() < MOST_ASSIGNMENTS || self.assigned.contains_key(name);
            require!(has_room, "a material may set {MOST_ASSIGNMENTS} names");
        }
        Ok(())
    }

    /// Replaces the link of a slot or a property, or removes it.
    fn relink(&mut self, index: usize, is_slot: bool, link: Option<Link>, location: &Option<Location>) {
        self.links.retain(|old| (old.index, matches!(old.link, Link::Image(..))) != (index, is_slot));
        let link = link.filter(|_| self.own_shader.as_ref().is_some_and(|shader| shader.compiled.is_some()));
        self.links.extend(link.map(|link| Linked { link, index, location: location.clone() }));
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
        let texture = assets.texture_for_slot(id, slot)?;
        check_slot(slot, texture.data.format, texture.data.kind)
            .map_err(|problem| bad_declaration(format!("the texture `{}` {problem}", texture.name)))?;
        Ok(Some(texture.id))
    }
}
