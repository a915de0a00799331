//! Materials by key, from `mat.yaml` files and from calls.

use std::sync::Arc;

use framewright_compiler::shader::ShaderKind;
use framewright_schema::{Diagnostic, Location, MaterialFile, TextureId, Value, yaml::Spanned};

use super::{
    Assets, Assignment, Material, MaterialDesc, MaterialId, MaterialSource, bad_declaration, bad_file, check_slot,
    require, tables::Materials,
};
use crate::project::{AssetKind, Changes, Place};

const LONGEST_KEY: usize = 1024;

impl Assets {
    /// The material with this key, or the asset with this identity. A broken asset is reported, and draws magenta.
    pub fn load_material(&mut self, name: &str) -> Result<MaterialId, Diagnostic> {
        self.find_material(&self.project.root(), name)
    }

    /// As [`Assets::load_material`], for a material that is to draw a mesh.
    pub fn load_surface_material(&mut self, name: &str) -> Result<MaterialId, Diagnostic> {
        let id = self.load_material(name)?;
        let shader = self.material(id).and_then(|material| material.own_shader.as_ref());
        if let Some((shader, kind)) = shader.and_then(|shader| Some((&shader.identity, shader.kind?))) {
            require!(kind == ShaderKind::Surface, "`{name}` cannot draw a mesh: `{shader}` is a {kind} shader");
        }
        Ok(id)
    }

    /// Creates a material, or replaces the one with this key. A name that nothing reads is reported and dropped.
    pub fn create_material(&mut self, key: &str, desc: MaterialDesc) -> Result<MaterialId, Diagnostic> {
        let (id, material) = self.prepare_material(key, desc.into_source(self.project.root(), None))?;
        self.put_material(id, Arc::new(material));
        Ok(id)
    }

    /// Destroys a material. An asset goes back to what its file says.
    pub fn destroy_material(&mut self, id: MaterialId) {
        if self.materials.folders.contains_key(&id) {
            self.read_material(id);
        } else if let Some(material) = self.materials.all.remove(&id) {
            self.materials.ids.remove(material.key());
            self.materials.linked.remove(&id);
            self.textures.needs_sweep = true;
        }
    }

    /// The material with this id, unless it has been destroyed.
    pub fn material(&self, id: MaterialId) -> Option<&Arc<Material>> {
        self.materials.all.get(&id)
    }

    /// Sets a property. If nothing reads it, a warning is reported and the result is false.
    pub fn set_property(&mut self, id: MaterialId, name: &str, value: impl Into<Value>) -> Result<bool, Diagnostic> {
        self.assign(
            id,
            Assignment { key: name.into(), value: value.into(), link: None, to_slot: false, location: None },
        )
    }

    /// Binds a texture, an image file, a channel or `@shared.<name>`;
    /// [`Value::Nil`] unbinds. If the shader has no such slot, a warning
    /// is reported and the result is false.
    pub fn set_texture(&mut self, id: MaterialId, slot: &str, texture: impl Into<Value>) -> Result<bool, Diagnostic> {
        self.assign(
            id,
            Assignment { key: slot.into(), value: texture.into(), link: None, to_slot: true, location: None },
        )
    }

    /// As [`Material::property`].
    pub fn get_property(&self, id: MaterialId, name: &str) -> Option<Value> {
        self.material(id)?.property(name)
    }

    /// Saves a texture that was loaded from a file into the asset's `mat.yaml`, and leaves the rest of it as typed.
    pub fn save_texture(&mut self, id: MaterialId, slot: &str, texture: TextureId) -> Result<(), Diagnostic> {
        let unsaved = |what: &str| bad_declaration(format!("cannot save `{slot}`: {what}"));
        let folder = self.materials.folders.get(&id).ok_or_else(|| unsaved("the material is not an asset"))?;
        let image = self.texture(texture).and_then(|texture| texture.file.as_ref());
        let (image, _) = image.ok_or_else(|| unsaved("the texture did not come from a file"))?;
        let beside = image.path.strip_prefix(&folder.child("").path).map(str::to_owned);
        let from_above = format!("{}{}", "../".repeat(folder.path.split('/').count()), image.path);
        let leads_there = |path: &String| self.project.find_file(folder, path, "texture").as_ref() == Ok(image);
        let path = beside.into_iter().chain([image.path.clone(), from_above]).find(leads_there);
        let path = path.ok_or_else(|| unsaved("the texture lies outside the material's project"))?;
        let file = folder.child(AssetKind::Material.main_file());
        let bytes = self.project.read(&file, self.limits.yaml_bytes).map_err(bad_file)?.unwrap_or_default();
        let text = String::from_utf8(bytes).map_err(|_| unsaved("mat.yaml is not UTF-8 text"))?;
        let text = MaterialFile::with_texture(&file.name(), &text, slot, &path, &self.limits)?;
        self.project.write(&file, text.as_bytes()).map_err(bad_file)
    }

    pub(crate) fn assign(&mut self, id: MaterialId, assignment: Assignment) -> Result<bool, Diagnostic> {
        let material = self.materials.all.remove(&id);
        let mut material = material.ok_or_else(|| bad_declaration("this material was destroyed".into()))?;
        let taken = Arc::make_mut(&mut material).assign(self, assignment);
        self.materials.store(id, material);
        taken
    }

    pub(crate) fn find_material(&mut self, from: &Place, name: &str) -> Result<MaterialId, Diagnostic> {
        let known = |materials: &Materials, key: &str| {
            materials.ids.get(key).copied().filter(|id| materials.all.contains_key(id))
        };
        let by_key = known(&self.materials, name);
        if let Some(created) = by_key.filter(|id| !self.materials.folders.contains_key(id)) {
            return Ok(created);
        }
        let folder = match self.project.find_asset(from, name, &[AssetKind::Material]) {
            Ok(folder) => folder,
            Err(message) => {
                let keys = self.materials.all.values().map(|material| material.key());
                return by_key.ok_or_else(|| match framewright_schema::nearest(name, keys) {
                    Some(key) => bad_declaration(format!("no material `{name}`: did you mean `{key}`?")),
                    None => bad_declaration(format!("{message}, and no material was created with that key")),
                });
            }
        };
        let key = folder.identity();
        Ok(known(&self.materials, &key).unwrap_or_else(|| {
            let id = self.reserve_material(&key);
            self.materials.folders.insert(id, folder);
            self.read_material(id);
            id
        }))
    }

    /// Builds a material and reserves its id, for [`Assets::put_material`].
    pub(crate) fn prepare_material(
        &mut self,
        key: &str,
        source: MaterialSource,
    ) -> Result<(MaterialId, Material), Diagnostic> {
        require!((1..=LONGEST_KEY).contains(&key.len()), "a material's key takes 1 to {LONGEST_KEY} bytes of text");
        require!(!source.shader.is_empty(), "the material `{key}` needs a `shader`, such as \"unlit\"");
        let (material, errors) = Material::build(self, key.into(), source);
        errors.into_iter().next().map_or_else(|| Ok((self.reserve_material(key), material)), Err)
    }

    pub(crate) fn put_material(&mut self, id: MaterialId, mut material: Arc<Material>) {
        if let Some(old) = self.materials.all.get(&id) {
            Arc::make_mut(&mut material).follow(old);
            self.textures.needs_sweep |= old.textures() != material.textures();
        }
        self.materials.ids.insert(material.key.clone(), id);
        self.materials.store(id, material);
    }

    /// The materials that are linked to targets, channels or views.
    pub(crate) fn linked_materials(&self) -> impl Iterator<Item = (MaterialId, &Arc<Material>)> {
        self.materials.linked.iter().filter_map(|&id| Some((id, self.material(id)?)))
    }

    /// Fixes each material's values for this frame.
    pub(crate) fn advance_materials(&mut self) {
        let Materials { all, moving, .. } = &mut self.materials;
        moving.retain(|id| all.get_mut(id).is_some_and(|material| Arc::make_mut(material).advance()));
    }

    /// The id of a key, even one that is only reserved.
    pub(crate) fn material_id(&self, key: &str) -> Option<MaterialId> {
        self.materials.ids.get(key).copied()
    }

    fn reserve_material(&mut self, key: &str) -> MaterialId {
        let Materials { ids, next_id, .. } = &mut self.materials;
        *ids.entry(key.into()).or_insert_with(|| MaterialId(std::mem::replace(next_id, *next_id + 1)))
    }

    fn read_material(&mut self, id: MaterialId) {
        let Some(folder) = self.materials.folders.get(&id).cloned() else { return };
        let file = folder.child(AssetKind::Material.main_file());
        let (name, key) = (file.name(), folder.identity());
        let text = self.project.required_text(&file, self.limits.yaml_bytes);
        let source = match text.and_then(|text| MaterialFile::parse(&name, &text, &self.limits)) {
            Ok(parsed) => source_of(&parsed, &name, folder),
            Err(error) => {
                self.diagnostics.report(error);
                MaterialDesc::default().into_source(folder, None)
            }
        };
        self.rebuild_material(id, key.into(), source, None);
    }

    fn rebuild_material(&mut self, id: MaterialId, key: Arc<str>, source: MaterialSource, creator: Option<u64>) {
        let (mut material, mut errors) = Material::build(self, key, source);
        let from_file = creator.is_none() && self.materials.folders.contains_key(&id);
        let MaterialSource { shader, folder, location, .. } = &material.source;
        if from_file && material.own_shader.is_none() && location.is_some() {
            errors.extend(self.find_shader(folder, shader, false).err().map(|error| error.at(location.clone())));
        }
        for error in errors {
            self.diagnostics.report(if from_file { bad_file(error.message).at(error.location) } else { error });
        }
        material.creator = creator;
        self.put_material(id, Arc::new(material));
    }

    /// Reads each changed `mat.yaml` again, and builds again every material whose shader or textures may differ.
    pub(super) fn reload_materials(&mut self, changes: &Changes) -> bool {
        let mut materials: Vec<_> = self.materials.all.iter().map(|(&id, material)| (id, material.clone())).collect();
        materials.sort_unstable_by_key(|&(id, _)| id);
        let mut any = false;
        for (id, material) in materials {
            let file =
                self.materials.folders.get(&id).map(|folder| folder.child(AssetKind::Material.main_file()).name());
            if material.creator.is_none() && file.as_ref().is_some_and(|file| changes.touch(file)) {
                self.diagnostics.forget_files(|name| Some(name) == file.as_deref());
                self.read_material(id);
                any = true;
            } else if self.is_stale(&material) {
                self.diagnostics.forget_files(|name| Some(name) == file.as_deref());
                self.rebuild_material(id, material.key.clone(), material.source.clone(), material.creator);
                any = true;
            }
        }
        any
    }

    /// Builds again the materials that draw with a stand-in for their variant.
    pub(super) fn update_variants_of_materials(&mut self) {
        let waits = |material: &Material| {
            material.own_shader.as_ref().is_some_and(|it| it.constants != material.source.constants)
        };
        let waiting = self.materials.all.iter().filter(|(_, material)| waits(material));
        for (id, material) in waiting.map(|(&id, material)| (id, material.clone())).collect::<Vec<_>>() {
            self.rebuild_material(id, material.key.clone(), material.source.clone(), material.creator);
        }
    }

    fn is_stale(&mut self, material: &Material) -> bool {
        let (assignments, (now, _)) = (&material.source.assignments, self.shader_of(&material.source));
        let unbound = |slot: &str| {
            material.schema()?.texture(slot).filter(|&index| material.textures().get(index) == Some(&None))
        };
        // A file that was saved again may have another shape.
        let slots = material.schema().map_or(&[][..], |schema| &schema.textures).iter().zip(material.textures());
        let mut bound = slots.filter_map(|(slot, &id)| Some((slot, &self.texture(id?)?.data)));
        bound.any(|(slot, data)| check_slot(slot, data.format, data.kind).is_err())
            || now.as_ref().map(Arc::as_ptr) != material.own_shader.as_ref().map(Arc::as_ptr)
            || assignments.iter().any(|given| {
                matches!(&given.value, Value::String(path) if !path.starts_with('@')) && unbound(&given.key).is_some()
            })
    }
}

fn source_of(parsed: &MaterialFile, file: &str, folder: Place) -> MaterialSource {
    let at = |key: &Spanned<String>| -> Option<Location> { Some(key.location(file)) };
    let assignment = |key: &Spanned<String>, value, to_slot| Assignment {
        key: key.value.clone(),
        value,
        link: None,
        to_slot,
        location: at(key),
    };
    let values = parsed.values().map(|(key, value)| assignment(key, value.clone(), false));
    let textures = parsed.textures.iter().map(|(slot, path)| assignment(slot, path.as_str().into(), true));
    MaterialSource {
        shader: parsed.shader.value.clone(),
        constants: parsed.variant(),
        render: parsed.render,
        assignments: values.chain(textures).collect(),
        folder,
        location: at(&parsed.shader),
    }
}
