//! Framewright's built-in host: a deferred PBR renderer for scene files and glTF, written on the public API alone.
//!
//! A [`Scene`] feeds a [`Renderer`](framewright::Renderer) frame by frame. [`Offscreen`] pairs the two and reads
//! pictures back, and [`check`], [`profile`] and [`verify`] are built on it. [`LiveScene`], [`Orbit`] and [`Preview`]
//! are the parts of a viewer.
//!
//! ```no_run
//! use framewright::{GpuOptions, schema::Channel};
//! use framewright_scene::{Offscreen, SceneSource};
//!
//! let mut offscreen = Offscreen::open(&SceneSource::new("scene.yaml"), Some(&GpuOptions::default()))?;
//! offscreen.draw(Channel::Display, &[0], true)?;
//! let shots = offscreen.finish()?;
//! println!("{} has {} pixels", shots[0].camera, shots[0].pixels.rgba.len());
//! # Ok::<(), framewright_scene::Error>(())
//! ```
#![forbid(unsafe_code)]

mod bounds;
mod camera;
mod check;
mod entity;
mod environment;
mod exposure;
mod file;
mod library;
mod lights;
mod live;
mod model;
mod offscreen;
mod orbit;
mod passes;
mod preview;
mod profile;
mod scene;
mod shadow;
mod source;
mod verify;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use framewright::schema::{Code, Diagnostic, Location};

pub use crate::{
    camera::{Lens, Viewpoint},
    check::{Finding, check, check_on},
    file::scene_json_schema,
    live::LiveScene,
    offscreen::{Offscreen, Shot},
    orbit::Orbit,
    preview::{Preview, Screen},
    profile::{HookCost, PassCost, Profile, Timing, profile},
    scene::{Scene, SceneCamera},
    source::SceneSource,
    verify::{Cause, Mismatch, verify},
};

/// Why a scene could not be drawn at all. Lesser faults go to the runtime's diagnostics.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The scene cannot be loaded.
    #[error(transparent)]
    Scene(#[from] Diagnostic),
    /// The renderer or its device failed.
    #[error(transparent)]
    Renderer(#[from] framewright::Error),
}

fn bad_file(message: impl Into<String>, location: impl Into<Option<Location>>) -> Diagnostic {
    Diagnostic::new(Code::BadFile, message).at(location)
}

/// Where a path that an author wrote leads, whichever slashes it has.
fn locate(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/"))
}

/// The absolute path of `file` with links resolved, even if it does not exist. A watcher calls it that too.
pub fn real_path(file: &Path) -> PathBuf {
    let whole = std::path::absolute(Path::new(".").join(file)).unwrap_or_default();
    let resolve = |part: &Path| {
        let mut real = part.canonicalize().ok()?;
        real.extend(whole.strip_prefix(part).ok()?);
        Some(real)
    };
    whole.ancestors().find_map(resolve).unwrap_or_default()
}

fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    read_start(path, u64::MAX)
}

/// Reads up to `most` bytes of a regular file. A device or a pipe might never end.
fn read_start(path: &Path, most: u64) -> Result<Vec<u8>, String> {
    let read = || {
        let (found, mut bytes) = (path.metadata()?, Vec::new());
        if !found.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        bytes.try_reserve_exact(found.len().min(most) as usize)?;
        File::open(path)?.take(most).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|error| format!("cannot read `{}`: {error}", path.display()))
}
