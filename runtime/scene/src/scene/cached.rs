//! What a scene has loaded from other files, and keeps across a reload.

use std::path::{Path, PathBuf};

use framewright::schema::TextureId;
use glam::Vec3;

use crate::real_path;

/// What some files gave, if they could be loaded.
pub(super) struct Cached<T> {
    pub files: Vec<PathBuf>,
    pub loaded: Option<T>,
}

/// An environment that the renderer has.
pub(super) struct Sky {
    pub choice: SkyChoice,
    pub panorama: TextureId,
    pub turn: f32,
    pub cube: TextureId,
}

impl<T> Cached<T> {
    pub fn depends_on(&self, changed: &[PathBuf]) -> bool {
        self.files.iter().any(|file| is_among(file, changed))
    }
}

/// Whether `file` is one of the absolute paths `changed`, or lies in one.
pub(super) fn is_among(file: &Path, changed: &[PathBuf]) -> bool {
    let real = real_path(file);
    changed.iter().any(|path| real.starts_with(path))
}

/// All that decides an environment.
#[derive(PartialEq)]
pub enum SkyChoice {
    Uniform(Vec3),
    Studio { exposure: f32 },
    Panorama { path: PathBuf, intensity: f32, degrees: f32 },
}
