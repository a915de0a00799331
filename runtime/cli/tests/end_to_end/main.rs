//! Runs the `framewright` binary on small projects and checks the pixels, dumps and messages that come out.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bounds;
mod compression;
mod constants;
mod faults;
mod features;
mod frame;
mod geometry;
mod gltf_file;
mod harness;
mod lighting;
#[cfg(target_os = "linux")]
mod limits;
mod linked;
mod looking;
mod model_files;
mod models;
mod outputs;
mod savings;
mod scale;
mod scenes;
mod shaders;
mod starter;
mod statistics;
mod texture_file;
mod textures;
mod tools;
mod verify;
mod views;
