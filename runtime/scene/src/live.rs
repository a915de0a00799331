//! A scene that follows its files as they are saved.

use std::path::PathBuf;

use framewright::{
    Renderer,
    project::{Project, Watcher},
    schema::{Code, Diagnostic},
};

use crate::{Error, Scene, SceneSource};

/// A scene with hot reload. What is wrong with its files at the moment is in the runtime's diagnostics.
pub struct LiveScene {
    /// `None` until the scene has loaded once. After that a broken save leaves it as it was.
    pub scene: Option<Scene>,
    source: SceneSource,
    watcher: Watcher,
}

impl LiveScene {
    /// Loads `source` into a renderer made from [`SceneSource::runtime`], if it can be loaded yet.
    pub fn open(renderer: &mut Renderer, source: SceneSource) -> Result<Self, framewright::Error> {
        let mut live = Self { scene: None, source, watcher: Watcher::new() };
        // Watching starts first, so that no save can fall between the two.
        live.watcher.watch_files([live.source.path.as_path()]);
        live.changes(renderer);
        live.load(renderer, &[])?;
        Ok(live)
    }

    /// Loads again whatever depends on files saved since the last call, and gives those if anything did. It never waits.
    pub fn refresh(&mut self, renderer: &mut Renderer) -> Result<Vec<PathBuf>, framewright::Error> {
        let saved = self.changes(renderer);
        if saved.is_empty() {
            return Ok(saved);
        }
        let name = self.source.name();
        let is_the_scenes = |diagnostic: &Diagnostic| match &diagnostic.location {
            Some(at) => *at.file == name,
            None => diagnostic.code != Code::VulkanValidation,
        };
        let mut changed = saved.clone();
        let diagnostics = &mut renderer.runtime.assets.diagnostics;
        if diagnostics.all().iter().any(is_the_scenes) {
            // The scene may have been missing the very file that was saved, such as a new material.
            diagnostics.forget(is_the_scenes);
            changed.push(crate::real_path(&self.source.path));
        }
        let reloaded = renderer.runtime.reload(&saved) | self.load(renderer, &changed)?;
        Ok(if reloaded { saved } else { Vec::new() })
    }

    fn changes(&mut self, renderer: &mut Renderer) -> Vec<PathBuf> {
        let assets = &mut renderer.runtime.assets;
        // A model's folder can be a whole home directory, so without features only the model's own files are watched.
        let nothing = (self.source.is_model() && self.source.features.is_empty()).then(Project::in_memory);
        self.watcher.changes(nothing.as_ref().unwrap_or(&assets.project)).unwrap_or_else(|diagnostic| {
            assets.diagnostics.report(diagnostic);
            Vec::new()
        })
    }

    fn load(&mut self, renderer: &mut Renderer, changed: &[PathBuf]) -> Result<bool, framewright::Error> {
        let loaded = match &mut self.scene {
            Some(scene) => scene.reload(renderer, changed),
            None => (self.source.refuse_empty().map_err(Error::from))
                .and_then(|()| Scene::load_as(renderer, &self.source, true))
                .map(|scene| self.scene.replace(scene).is_none()),
        };
        self.watcher.watch_files(self.scene.iter().flat_map(Scene::files));
        match loaded {
            Ok(loaded) => Ok(loaded),
            Err(Error::Renderer(error)) => Err(error),
            Err(Error::Scene(diagnostic)) => {
                renderer.runtime.assets.diagnostics.report(diagnostic);
                Ok(false)
            }
        }
    }
}
