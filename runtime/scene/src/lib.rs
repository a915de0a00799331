//! Framewright's built-in host: a deferred PBR renderer for scene files and glTF, written on the public API alone.
//!
//! A [`Scene`] feeds a [`Renderer`](framewright::Renderer) frame by frame. [`Offscreen`] pairs the two and reads
//! pictures back, and [`check`], [`profile`], [`verify`] and [`Surveyor`] are built on it. [`LiveScene`], [`Orbit`],
//! [`Preview`] and [`Look`] are the parts of a viewer.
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
mod error;
mod exposure;
mod file;
mod library;
mod lights;
mod live;
mod look;
mod model;
mod offscreen;
mod orbit;
mod passes;
mod paths;
mod preview;
mod profile;
mod scene;
mod scene_camera;
mod shaders;
mod shadow;
mod source;
mod surveyor;
mod verify;

pub use crate::{
    camera::{Lens, Viewpoint},
    check::{Finding, check, check_on},
    error::Error,
    file::scene_json_schema,
    live::LiveScene,
    look::{Look, to_srgb},
    offscreen::{Offscreen, Shot},
    orbit::Orbit,
    paths::real_path,
    preview::{Preview, Screen},
    profile::{HookCost, PassCost, Profile, Timing, TransferCost, profile},
    scene::Scene,
    scene_camera::SceneCamera,
    source::SceneSource,
    surveyor::Surveyor,
    verify::{Cause, Mismatch, verify},
};
use crate::{
    error::bad_file,
    paths::{locate, read_file, read_start},
};
