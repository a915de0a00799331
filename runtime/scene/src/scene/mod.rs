//! A loaded scene, which drives a renderer frame by frame.

mod cached;
mod cameras;
mod frame;
mod load;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use framewright::{
    Renderer,
    pass::{Pass, View},
};

use self::cached::{Cached, Sky, is_among};
use crate::{Error, SceneCamera, SceneSource, entity::Entity, library::LoadedModel, lights::Lamp};

/// A scene file or model, loaded into the renderer that each of its methods must then be given.
pub struct Scene {
    source: SceneSource,
    size: [u32; 2],
    cameras: Vec<SceneCamera>,
    /// Those of the last frame.
    captures: Vec<SceneCamera>,
    entities: Vec<Entity>,
    /// Its own, without those of its models.
    lamps: Vec<Lamp>,
    /// Multiplies the intensity of every light.
    exposure: f32,
    shadow_map: Option<View>,
    /// Those that each camera draws.
    passes: Vec<Pass>,
    /// By the path in the scene file. These outlive a reload unless their own files change.
    models: HashMap<String, Cached<Arc<LoadedModel>>>,
    sky: Option<Cached<Sky>>,
    /// Whether a bare model that cannot be loaded is only reported, as it is for a scene that will be loaded again.
    forgiving: bool,
}

impl Scene {
    /// Loads `source` into a renderer made from [`SceneSource::runtime`]. A model, material, panorama or feature that
    /// cannot be loaded is reported in the runtime's diagnostics and left out.
    pub fn load(renderer: &mut Renderer, source: &SceneSource) -> Result<Self, Error> {
        Self::load_as(renderer, source, false)
    }

    pub(crate) fn load_as(renderer: &mut Renderer, source: &SceneSource, forgiving: bool) -> Result<Self, Error> {
        let file = source.read()?;
        let mut scene = Self {
            source: source.clone(),
            size: [1, 1],
            cameras: Vec::new(),
            captures: Vec::new(),
            entities: Vec::new(),
            lamps: Vec::new(),
            exposure: 1.0,
            shadow_map: None,
            passes: Vec::new(),
            models: HashMap::new(),
            sky: None,
            forgiving,
        };
        scene.build(renderer, &file)?;
        Ok(scene)
    }

    /// Loads the scene again if it depends on any of the `changed` files, and says whether it did. Cameras and entities
    /// go back to where the file puts them, but orbits are kept. A scene file that is empty or has an error is
    /// reported, and the scene stays as it was.
    ///
    /// Shaders, materials and scripts are the runtime's: pass the same paths to its `reload`.
    pub fn reload(&mut self, renderer: &mut Renderer, changed: &[PathBuf]) -> Result<bool, Error> {
        let sky_changed = self.sky.as_ref().is_some_and(|sky| sky.depends_on(changed));
        let mut stale: Vec<String> =
            self.models.iter().filter(|(_, model)| model.depends_on(changed)).map(|(name, _)| name.clone()).collect();
        if !sky_changed && stale.is_empty() && !is_among(&self.source.path, changed) {
            return Ok(false);
        }
        stale.push(self.source.name());
        let diagnostics = &mut renderer.runtime.assets.diagnostics;
        diagnostics.forget(|old| old.location.as_ref().is_some_and(|at| stale.iter().any(|name| *name == *at.file)));
        // Emptied now, so that they load afresh even if this save of the scene file is broken.
        for name in &stale {
            self.models.entry(name.clone()).and_modify(|model| model.files.clear());
        }
        self.sky.iter_mut().filter(|_| sky_changed).for_each(|sky| sky.files.clear());
        self.forgiving = true;
        match self.source.refuse_empty().and_then(|()| self.source.read()) {
            Ok(file) => self.build(renderer, &file).map(|()| true),
            Err(diagnostic) => {
                diagnostics.report(diagnostic);
                Ok(false)
            }
        }
    }

    /// The files that [`Scene::reload`] follows besides the scene's own: models, what they name, and the panorama.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let of_models = self.models.values().flat_map(|model| &model.files);
        of_models.chain(self.sky.iter().flat_map(|sky| &sky.files)).map(PathBuf::as_path)
    }

    /// Where it came from.
    pub fn source(&self) -> &SceneSource {
        &self.source
    }

    /// The size of cameras that have none of their own.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Changes [`Scene::size`], for later reloads too.
    pub fn set_size(&mut self, size: [u32; 2]) {
        self.size = size;
        self.source.size = Some(size);
    }

    /// Its cameras, of which there is at least one. In a frame, captures come after them.
    pub fn cameras(&self) -> &[SceneCamera] {
        &self.cameras
    }

    /// Its cameras, to move or resize.
    pub fn cameras_mut(&mut self) -> &mut [SceneCamera] {
        &mut self.cameras
    }

    /// The names of the last frame's cameras and captures, in the renderer's order.
    pub fn drawn_cameras(&self) -> impl Iterator<Item = &str> {
        self.cameras.iter().chain(&self.captures).map(|camera| camera.name.as_str())
    }
}
