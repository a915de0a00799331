//! What a script has looked up before, so that a steady frame takes no lock and touches no file.

use std::sync::Arc;

use framewright_schema::{Code, Diagnostic, TextureId, TextureSlot};
use rustc_hash::FxHashMap;

use super::world::Loader;
use crate::{
    assets::{Assets, ModelId, ShaderAsset, TextureData},
    pass::{Resources, View},
};

/// One thing has any number of spellings, so a cache that is keyed by them starts over at this size.
const MOST_SPELLINGS: usize = 4096;
const LONGEST_SPELLING: usize = 1024;

pub(super) fn remember<T>(cache: &mut FxHashMap<Box<str>, T>, spelling: &str, value: T) {
    if cache.len() >= MOST_SPELLINGS {
        cache.clear();
    }
    if spelling.len() <= LONGEST_SPELLING {
        cache.insert(spelling.into(), value);
    }
}

/// What `find` gives, which is asked only the first time.
pub(super) fn recall<T: Clone>(
    cache: &mut FxHashMap<Box<str>, T>,
    spelling: &str,
    find: impl FnOnce() -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    cache.get(spelling).cloned().map_or_else(|| find().inspect(|found| remember(cache, spelling, found.clone())), Ok)
}

#[derive(Default)]
pub(super) struct ShaderCache {
    pub finishes: FxHashMap<Box<str>, Arc<ShaderAsset>>,
    pub models: FxHashMap<Box<str>, ModelId>,
    /// Indices into `shaders`, for other passes and for compute passes.
    spellings: [FxHashMap<Box<str>, usize>; 2],
    shaders: Vec<Arc<ShaderAsset>>,
}

impl ShaderCache {
    #[inline]
    pub fn get(
        &mut self,
        identity: &str,
        compute: bool,
        loader: Loader<'_, '_>,
    ) -> Result<&Arc<ShaderAsset>, Diagnostic> {
        let index = match self.spellings[usize::from(compute)].get(identity) {
            Some(&index) => index,
            None => self.load(identity, compute, loader)?,
        };
        Ok(&self.shaders[index])
    }

    #[cold]
    fn load(&mut self, identity: &str, compute: bool, loader: Loader<'_, '_>) -> Result<usize, Diagnostic> {
        let shader = loader.with(|assets| assets.find_shader(loader.folder, identity, compute))?;
        let index = self.shaders.iter().position(|known| known.id == shader.id).unwrap_or_else(|| {
            self.shaders.push(shader);
            self.shaders.len() - 1
        });
        remember(&mut self.spellings[usize::from(compute)], identity, index);
        Ok(index)
    }
}

#[derive(Default)]
pub(super) struct TextureCache {
    /// By path, for each answer to "is it sRGB?": none, no and yes.
    paths: [FxHashMap<Box<str>, TextureId>; 3],
    /// By texture and its slot's `srgb`.
    views: FxHashMap<(TextureId, bool), View>,
    /// The textures that the script keeps alive, with their bytes.
    held: FxHashMap<TextureId, u64>,
}

impl TextureCache {
    pub fn load(
        &mut self,
        path: &str,
        srgb: Option<bool>,
        resources: &mut Resources,
        loader: Loader<'_, '_>,
    ) -> Result<TextureId, Diagnostic> {
        let choice = srgb.map_or(0, |srgb| 1 + usize::from(srgb));
        if let Some(&id) = self.paths[choice].get(path) {
            return Ok(id);
        }
        let id = loader.with(|assets| {
            let id = assets.find_texture(loader.folder, path, srgb)?;
            if !self.held.contains_key(&id) {
                let bytes = assets.texture(id).map_or(0, |texture| texture.data.pixels.len());
                self.hold(assets.hold_texture(id), bytes, resources, loader)?;
            }
            Ok::<_, Diagnostic>(id)
        })?;
        remember(&mut self.paths[choice], path, id);
        Ok(id)
    }

    pub fn create(
        &mut self,
        data: TextureData,
        resources: &mut Resources,
        loader: Loader<'_, '_>,
    ) -> Result<TextureId, Diagnostic> {
        let bytes = data.pixels.len();
        let id = loader.with(|assets| assets.add_texture("renderer.texture.create", data))?;
        self.hold(id, bytes, resources, loader).map(|()| id)
    }

    fn hold(
        &mut self,
        id: TextureId,
        bytes: usize,
        resources: &mut Resources,
        loader: Loader<'_, '_>,
    ) -> Result<(), Diagnostic> {
        let limits = &loader.world.limits;
        self.held.insert(id, bytes as u64);
        resources.texture_bytes += bytes as u64;
        if self.held.len() > limits.feature_objects {
            return Err(Diagnostic::new(
                Code::ScriptLimit,
                format!("it holds more than {} textures", limits.feature_objects),
            ));
        }
        resources.check_budget(0, limits)
    }

    /// Lets go of a texture, and says whether the script held it.
    pub fn destroy(&mut self, id: TextureId, resources: &mut Resources, loader: Loader<'_, '_>) -> bool {
        let Some(bytes) = self.held.remove(&id) else { return false };
        resources.texture_bytes -= bytes;
        loader.with(|assets| assets.release_texture(id));
        self.forget_lookups();
        true
    }

    /// What `slot` reads when it is given a texture.
    #[inline]
    pub fn view(&mut self, id: TextureId, slot: &TextureSlot, loader: Loader<'_, '_>) -> Result<View, Diagnostic> {
        if let Some(&view) = self.views.get(&(id, slot.srgb)) {
            return Ok(view);
        }
        let view = loader.with(|assets| assets.texture_for_slot(id, slot).map(View::from))?;
        // Another script's texture can go without this one being told.
        if self.held.contains_key(&id) {
            self.views.insert((id, slot.srgb), view);
        }
        Ok(view)
    }

    pub fn forget_lookups(&mut self) {
        self.paths.iter_mut().for_each(FxHashMap::clear);
        self.views.clear();
    }

    pub fn adopt(&mut self, old: Self, resources: &mut Resources, assets: &mut Assets) {
        for (id, bytes) in old.held {
            match self.held.insert(id, bytes) {
                Some(_) => assets.release_texture(id),
                None => resources.texture_bytes += bytes,
            }
        }
    }

    pub fn release(self, assets: &mut Assets) {
        self.held.into_keys().for_each(|id| assets.release_texture(id));
    }
}
