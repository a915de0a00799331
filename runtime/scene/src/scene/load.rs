//! Turns a scene file into entities, lights and passes.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use framewright::{
    Renderer,
    assets::{MaterialDesc, MaterialId},
    feature::{FeatureEntry, FeatureRef, RenderFeatures, SettingValue},
    pass::TargetDesc,
    schema::{Diagnostic, Format, Location, unknown_name, yaml::Spanned},
};
use glam::Vec3;

use super::{
    Scene,
    cached::{Cached, Sky, SkyChoice},
};
use crate::{
    Error, bad_file,
    entity::Entity,
    environment::{Environment, STUDIO_SUN},
    exposure,
    file::{EntityEntry, SceneFile},
    library::{LoadedModel, load_mesh},
    lights::Lamp,
    locate,
    model::Model,
    passes,
};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const DEFAULT_BACKGROUND: Vec3 = Vec3::splat(0.2);
const DEFAULT_SHADOW_SIZE: u32 = 2048;

impl Scene {
    pub(super) fn build(&mut self, renderer: &mut Renderer, file: &SceneFile) -> Result<(), Error> {
        self.size = self.source.size.or(file.size.map(|size| size.0)).unwrap_or(DEFAULT_SIZE);
        renderer.set_model_loader(Box::new(load_mesh));
        self.build_entities(renderer, file)?;
        self.cameras = self.choose_cameras(file);

        self.lamps = file.lights.iter().flatten().map(|light| light.lamp()).collect();
        self.exposure = self.choose_exposure(renderer, file);
        let unlit = file.lights.is_none() && self.entities.iter().flat_map(Entity::lamps).next().is_none();
        let choice = self.choose_sky(file, unlit);
        self.lamps.extend(matches!(choice, SkyChoice::Studio { .. }).then_some(STUDIO_SUN));
        self.build_passes(renderer, file, choice)?;

        let name = self.source.name();
        renderer.runtime.set_render_features(self.features(file));
        let script = file.script.as_ref();
        renderer.runtime.set_script(script.map(|path| path.as_str()), script.map(|path| path.location(&name)));
        Ok(())
    }

    fn build_entities(&mut self, renderer: &mut Renderer, file: &SceneFile) -> Result<(), Error> {
        self.entities.drain(..).for_each(|entity| entity.release(renderer));
        let named: HashSet<&str> =
            file.entities.iter().filter_map(|(_, entry)| Some(entry.gltf.as_ref()?.as_str())).collect();
        let outdated = self.models.extract_if(|name, model| {
            model.files.is_empty() || model.loaded.is_none() || !named.contains(name.as_str())
        });
        for (name, model) in outdated {
            let diagnostics = &mut renderer.runtime.assets.diagnostics;
            diagnostics.forget(|old| old.location.as_ref().is_some_and(|at| *at.file == name));
            model.loaded.inspect(|loaded| loaded.release(renderer));
        }

        renderer.scene.entities = file.entities.iter().map(|(id, _)| id.value.clone()).zip(1..).collect();
        for (_, entry) in file.entities.iter() {
            let mut entity = Entity::placed(entry);
            let shown = self.show(renderer, entry, &mut entity);
            self.entities.push(entity);
            match shown {
                Err(Error::Scene(diagnostic)) if self.forgiving || !self.source.is_model() => {
                    renderer.runtime.assets.diagnostics.report(diagnostic)
                }
                other => other?,
            }
        }
        Ok(())
    }

    fn show(&mut self, renderer: &mut Renderer, entry: &EntityEntry, entity: &mut Entity) -> Result<(), Error> {
        let material = entry.material.as_ref().map(|name| self.material(renderer, name)).transpose()?;
        if let Some(shape) = entry.mesh {
            let material = material.map_or_else(|| plain_material(renderer, "pbr"), Ok)?;
            return entity.show_mesh(renderer, shape, material);
        }
        let Some(path) = &entry.gltf else { return Ok(()) };
        let Some(loaded) = self.model(renderer, path)? else { return Ok(()) };
        loaded.warnings(path).for_each(|warning| renderer.runtime.assets.diagnostics.report(warning));
        let find = |name: &Spanned<String>| {
            animation(&loaded.model, name).map_err(|fault| name.error(&self.source.name(), fault))
        };
        entity.show_model(renderer, &loaded, entry.animation.as_ref().map(find).transpose()?, material)
    }

    /// One that does not exist is reported, and draws magenta.
    fn material(&self, renderer: &mut Renderer, name: &Spanned<String>) -> Result<MaterialId, Diagnostic> {
        renderer.runtime.assets.load_surface_material(name).or_else(|diagnostic| {
            let location = diagnostic.location.clone().unwrap_or_else(|| name.location(&self.source.name()));
            renderer.runtime.assets.diagnostics.report(diagnostic.at(location));
            plain_material(renderer, "error")
        })
    }

    /// `None` if it has already failed for another entity.
    fn model(&mut self, renderer: &mut Renderer, path: &Spanned<String>) -> Result<Option<Arc<LoadedModel>>, Error> {
        if let Some(known) = self.models.get(path.as_str()) {
            return Ok(known.loaded.clone());
        }
        let mut files = vec![locate(self.source.folder(), path)];
        let project = (!self.source.is_model()).then(|| self.source.folder());
        let result = match LoadedModel::load(renderer, path, project, &mut files) {
            Err(Error::Scene(missing)) if !files[0].is_file() => {
                Err(missing.at(path.location(&self.source.name())).into())
            }
            result => result.map(Arc::new),
        };
        self.models.insert(path.value.clone(), Cached { files, loaded: result.as_ref().ok().cloned() });
        result.map(Some)
    }

    fn choose_exposure(&self, renderer: &Renderer, file: &SceneFile) -> f32 {
        match self.source.exposure.or(file.exposure.map(|exposure| exposure.0)) {
            Some(given) => given,
            None if self.source.is_model() => {
                let bodies = self.bodies(renderer);
                let parts: Vec<_> = bodies.iter().map(|body| body.bounds.transformed(body.transform)).collect();
                exposure::choose(&self.all_lamps(), &parts)
            }
            None => 1.0,
        }
    }

    fn choose_sky(&self, file: &SceneFile, unlit: bool) -> SkyChoice {
        let listed = || Some(locate(self.source.folder(), file.environment.as_ref()?));
        match (self.source.environment.clone().or_else(listed), file.background) {
            (Some(path), _) => SkyChoice::Panorama {
                path,
                intensity: file.environment_intensity.map_or(1.0, |intensity| intensity.0),
                degrees: file.environment_rotation.map_or(0.0, |degrees| degrees.value),
            },
            (None, None) if unlit => SkyChoice::Studio { exposure: self.exposure },
            (None, background) => SkyChoice::Uniform(background.map_or(DEFAULT_BACKGROUND, |color| color.0)),
        }
    }

    fn load_sky(&self, renderer: &mut Renderer, file: &SceneFile, mut choice: SkyChoice) -> Result<Sky, Diagnostic> {
        let assets = &mut renderer.runtime.assets;
        let environment = match &choice {
            SkyChoice::Uniform(color) => Environment::uniform(*color),
            SkyChoice::Studio { exposure } => Environment::studio(*exposure, &assets.workers),
            SkyChoice::Panorama { path, intensity, degrees } => {
                Environment::panorama(path, *intensity, *degrees, assets).unwrap_or_else(|fault| {
                    let listed = file.environment.as_ref().filter(|_| self.source.environment.is_none());
                    let location: Option<Location> = listed.map(|path| path.location(&self.source.name()));
                    assets.diagnostics.report(bad_file(format!("environment: {fault}"), location));
                    let color = file.background.map_or(DEFAULT_BACKGROUND, |color| color.0);
                    choice = SkyChoice::Uniform(color);
                    Environment::uniform(color)
                })
            }
        };
        let panorama = assets.add_texture("sky", environment.sky)?;
        let cube = assets.add_texture("@scene.environment", environment.cube)?;
        renderer.scene.environment = Some(cube.into());
        renderer.scene.irradiance = environment.irradiance;
        Ok(Sky { choice, panorama, turn: environment.turn, cube })
    }

    fn build_passes(&mut self, renderer: &mut Renderer, file: &SceneFile, choice: SkyChoice) -> Result<(), Diagnostic> {
        let files: Vec<PathBuf> =
            if let SkyChoice::Panorama { path, .. } = &choice { vec![path.clone()] } else { vec![] };
        let sky = match self.sky.take() {
            Some(Cached { files: old, loaded: Some(sky) }) if old == files && sky.choice == choice => sky,
            outdated => {
                for texture in outdated.and_then(|sky| sky.loaded).into_iter().flat_map(|sky| [sky.panorama, sky.cube])
                {
                    renderer.runtime.assets.release_texture(texture);
                }
                self.load_sky(renderer, file, choice)?
            }
        };
        let curve = file.tonemap.unwrap_or_default();
        self.passes = passes::per_camera(&mut renderer.runtime.assets, sky.panorama, sky.turn, curve)?;
        self.sky = Some(Cached { files, loaded: Some(sky) });

        let side = file.shadow_size.map_or(DEFAULT_SHADOW_SIZE, |side| side.0);
        let map =
            TargetDesc { format: Format::Depth32Float, size: Some([side; 2]), per_camera: false, ..Default::default() };
        self.shadow_map =
            self.all_lamps().iter().any(Lamp::casts_shadow).then(|| renderer.declare("shadow", map)).transpose()?;
        Ok(())
    }

    fn features(&self, file: &SceneFile) -> RenderFeatures {
        let name = self.source.name();
        let setting = |(key, value): &(Spanned<String>, framewright::schema::Value)| SettingValue {
            name: key.value.clone(),
            value: value.clone(),
            location: Some(key.location(&name)),
        };
        let listed = file.features.iter().flatten().map(|entry| FeatureEntry {
            feature: FeatureRef::Name(entry.feature.value.clone()),
            settings: entry.settings.iter().map(setting).collect(),
            location: Some(entry.feature.location(&name)),
        });
        let added = self.source.features.iter().map(|path| FeatureEntry {
            feature: FeatureRef::Path(path.clone()),
            settings: Vec::new(),
            location: None,
        });
        RenderFeatures { entries: listed.chain(added).collect() }
    }
}

/// A built-in shader with its defaults.
fn plain_material(renderer: &mut Renderer, shader: &str) -> Result<MaterialId, Diagnostic> {
    let (assets, key) = (&mut renderer.runtime.assets, format!("@host/{shader}"));
    assets.load_material(&key).or_else(|_| assets.create_material(&key, MaterialDesc::new(shader)))
}

/// Finds an animation by its name, or else by its number.
fn animation(model: &Model, wanted: &str) -> Result<usize, String> {
    let labels =
        || model.animations.iter().enumerate().map(|(index, each)| each.name.clone().unwrap_or(index.to_string()));
    let numbered = || wanted.parse().ok().filter(|&index| index < model.animations.len());
    let found = labels().position(|label| label == wanted).or_else(numbered);
    found.ok_or_else(|| unknown_name("animation", wanted, labels().collect::<Vec<_>>().iter().map(String::as_str)))
}
