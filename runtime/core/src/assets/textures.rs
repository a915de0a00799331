//! Textures by id, and how long each lives.
//!
//! A texture lives while the host or a script holds it, or, if it came from a file, while a material has it bound. It
//! is dropped between frames and never during one, so a pass that has named it can still read it.

use framewright_schema::{Diagnostic, Location, TextureId, TextureSlot};
use rustc_hash::FxHashSet;

use super::{Assets, Texture, TextureData, bad_declaration, bad_file, require, tables::Textures, texture::TextureFile};
use crate::project::{Changes, Place};

const LARGEST_FILE: usize = 1 << 30;

impl Assets {
    /// Adds a texture that lives until [`Assets::release_texture`].
    pub fn add_texture(&mut self, name: &str, data: TextureData) -> Result<TextureId, Diagnostic> {
        data.check().map_err(bad_declaration)?;
        let most = self.limits.image_side;
        require!(data.size.iter().all(|&side| side <= most), "a texture may have {most} pixels a side");
        let id = self.textures.insert(name.to_owned(), data, None);
        Ok(self.hold_texture(id))
    }

    /// Loads an image file of the project, which lives until [`Assets::release_texture`]. Unless `srgb` says whether it
    /// holds colours, each slot that it is bound to decides.
    pub fn load_texture(&mut self, path: &str, srgb: Option<bool>) -> Result<TextureId, Diagnostic> {
        self.find_texture(&self.project.root(), path, srgb).map(|id| self.hold_texture(id))
    }

    /// Undoes one [`Assets::add_texture`] or [`Assets::load_texture`]. A file stays while a material uses it; where an
    /// added texture was bound, shaders read white from the next frame on.
    pub fn release_texture(&mut self, id: TextureId) {
        if let Some(texture) = self.textures.all.get_mut(&id) {
            texture.holders = texture.holders.saturating_sub(1);
            self.textures.needs_sweep = true;
        }
    }

    /// The texture with this id, unless it has been dropped.
    pub fn texture(&self, id: TextureId) -> Option<&Texture> {
        self.textures.all.get(&id)
    }

    /// The textures dropped since the last call, whose copies on the GPU can go.
    pub(crate) fn take_dropped_textures(&mut self) -> Vec<TextureId> {
        std::mem::take(&mut self.textures.dropped)
    }

    pub(crate) fn hold_texture(&mut self, id: TextureId) -> TextureId {
        self.textures.all.entry(id).and_modify(|texture| texture.holders += 1);
        id
    }

    /// Loads a file for an asset in the folder `from`. It lasts only if something then holds or binds it.
    pub(crate) fn find_texture(
        &mut self,
        from: &Place,
        path: &str,
        srgb: Option<bool>,
    ) -> Result<TextureId, Diagnostic> {
        let place = self.project.find_file(from, path, "texture").map_err(bad_file)?;
        self.texture_from((place, srgb))
    }

    /// The texture that `slot` reads when it is given `id`: the same file as data, if the slot asks for that.
    pub(crate) fn texture_for_slot(&mut self, id: TextureId, slot: &TextureSlot) -> Result<&Texture, Diagnostic> {
        let id = match self.texture(id).and_then(|texture| texture.file.as_ref()) {
            Some((place, None)) if !slot.srgb => self.texture_from((place.clone(), Some(false)))?,
            _ => id,
        };
        self.texture(id).ok_or_else(|| bad_declaration(format!("the texture for `{}` was destroyed", slot.name)))
    }

    fn texture_from(&mut self, file: TextureFile) -> Result<TextureId, Diagnostic> {
        if let Some(&id) = self.textures.files.get(&file) {
            return Ok(id);
        }
        if let Some(error) = self.textures.damaged.get(&file) {
            return Err(error.clone());
        }
        match self.timed(|assets| assets.decode(&file)) {
            Ok(data) => Ok(self.textures.insert(file.0.name(), data, Some(file))),
            Err(error) => Err(self.textures.damaged.entry(file).or_insert(error).clone()),
        }
    }

    fn decode(&self, (place, srgb): &TextureFile) -> Result<TextureData, Diagnostic> {
        let bytes = self.project.read(place, LARGEST_FILE).map_err(bad_file)?;
        let bytes = bytes.ok_or_else(|| bad_file(format!("`{}` does not exist", place.name())))?;
        // A colour table is text, with no mark of its own at the start.
        let is_table = place.path.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("cube"));
        match is_table {
            true => TextureData::from_cube(&bytes, &self.limits),
            false => TextureData::decode(&bytes, srgb.unwrap_or(true), &self.limits),
        }
        .map_err(|message| bad_file(format!("cannot load `{}`: {message}", place.name())))
    }

    /// Drops the textures that nothing needs.
    pub(crate) fn sweep_textures(&mut self) {
        if !std::mem::take(&mut self.textures.needs_sweep) {
            return;
        }
        let mut bound: FxHashSet<TextureId> = self.materials.bound_textures().collect();
        let Textures { all, files, dropped, .. } = &mut self.textures;
        let undecided = all.values().filter(|texture| texture.holders > 0).filter_map(|texture| texture.file.as_ref());
        let as_data = undecided.filter(|(_, srgb)| srgb.is_none()).map(|(place, _)| (place.clone(), Some(false)));
        bound.extend(as_data.filter_map(|file| files.get(&file)));
        let needed = |texture: &Texture| texture.holders > 0 || (texture.file.is_some() && bound.contains(&texture.id));
        for (id, texture) in all.extract_if(|_, texture| !needed(texture)) {
            texture.file.and_then(|file| files.remove(&file));
            dropped.push(id);
        }
    }

    /// A file that no longer decodes keeps its old pixels.
    pub(super) fn reload_textures(&mut self, changes: &Changes) -> bool {
        let retried = self.textures.damaged.extract_if(|(place, _), _| changes.touch(&place.name())).count();
        let stale = self.textures.files.iter().filter(|((place, _), _)| changes.touch(&place.name()));
        let loaded: Vec<_> = stale.map(|(file, &id)| (id, self.decode(file))).collect();
        let any = retried + loaded.len() > 0;
        for (id, data) in loaded {
            let Some(texture) = self.textures.all.get_mut(&id) else { continue };
            self.diagnostics.forget_files(|file| file == texture.name);
            match data {
                Ok(data) => (texture.data, texture.generation) = (data, texture.generation + 1),
                Err(error) => self.diagnostics.report(error.at(Location::file(texture.name.as_str()))),
            }
        }
        any
    }
}
