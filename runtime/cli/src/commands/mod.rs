//! One function for each command, and what they share.

mod check;
mod dumps;
mod new;
mod profile;
mod render;
mod verify;

use std::{env, path::PathBuf};

use framewright::{GpuOptions, Probe, graph, schema::Channel};
use framewright_scene::SceneSource;

pub use self::{
    check::check,
    dumps::{diff, graph},
    new::new,
    profile::profile,
    render::render,
    verify::verify,
};
use crate::{
    arguments::{DebugArguments, DeviceArguments, ProbeArguments, SceneArguments},
    failure::{Failure, Result},
};

impl SceneArguments {
    pub fn source(&self) -> Result<SceneSource> {
        let source = SceneSource {
            size: self.size,
            features: self.features.clone(),
            environment: self.environment.clone(),
            exposure: self.exposure,
            animation: self.animation.clone(),
            ..SceneSource::new(&self.path)
        };
        if source.animation.is_some() && !source.is_model() {
            return Err(Failure::Usage(
                "--animation is for a bare model; in a scene file, give the entity an `animation`".into(),
            ));
        }
        Ok(source)
    }

    /// The files that the command line itself names.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(&self.environment)
    }

    /// Turns an error of this scene into the command's.
    pub fn failure(&self) -> impl Fn(framewright_scene::Error) -> Failure {
        |error| Failure::of_scene(error, self.path.parent().unwrap_or(&self.path))
    }
}

impl ProbeArguments {
    /// `None` if none of them is given.
    pub fn asked(&self) -> Option<Probe> {
        let whole = self.target.clone().map_or_else(|| self.channel.unwrap_or(Channel::Display).into(), Probe::new);
        let probe = Probe { mip: self.mip.unwrap_or(0), layer: self.layer, after: self.after.clone(), ..whole };
        (self.channel.is_some() || probe != Channel::Display.into()).then_some(probe)
    }
}

impl DeviceArguments {
    pub fn options(&self) -> GpuOptions {
        let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let caches =
            named("XDG_CACHE_HOME").or(named("LOCALAPPDATA")).or(env::home_dir().map(|home| home.join(".cache")));
        let pipeline_cache = caches.map(|folder| folder.join("framewright").join("pipelines.bin"));
        GpuOptions { device: self.device.clone(), validate: self.validate, pipeline_cache }
    }
}

impl DebugArguments {
    fn options(&self) -> graph::Options {
        graph::Options { shuffle: self.shuffle, poison: self.poison, ..graph::Options::default() }
    }
}
