//! Shaders, textures and materials, loaded on first use and without a GPU.
//!
//! An asset that is broken is still loaded: its error goes to the diagnostics, and it keeps its id. So a frame goes on,
//! and mending the file needs nothing but a reload. A reload replaces what is behind an id and raises its *generation*,
//! by which pipelines and uploads know that they are stale.

mod assign;
mod background;
mod diagnostics;
mod errors;
mod finish;
mod formats;
mod host_texture;
mod link;
mod material;
mod materials;
mod models;
mod module;
mod pixels;
mod shader;
mod shaders;
mod tables;
mod texture;
mod texture_data;
mod textures;
mod variants;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use framewright_schema::Limits;

pub use diagnostics::Diagnostics;
pub(crate) use errors::{bad_declaration, bad_file, require, worded};
pub use host_texture::HostTexture;
pub(crate) use link::{Link, Linked, LinkedImage, Owned, Part, UNKNOWN_MATRIX};
pub(crate) use material::{Assignment, MaterialSource};
pub use material::{Material, MaterialDesc, MaterialId};
pub use shader::{ShaderAsset, ShaderId};
pub(crate) use tables::ModelId;
pub use texture::Texture;
pub(crate) use texture_data::check_slot;
pub use texture_data::{ImageKind, Sampler, TextureData, decode_image};

use crate::{
    Workers,
    project::{Changes, Project},
    with_enough_stack,
};

/// Everything that is loaded from a project.
pub struct Assets {
    /// The files.
    pub project: Project,
    /// How much they may ask for.
    pub limits: Limits,
    /// What is wrong with them.
    pub diagnostics: Diagnostics,
    /// The threads that load them, and that do the rest of the renderer's parallel work.
    pub workers: Arc<Workers>,
    shaders: tables::Shaders,
    textures: tables::Textures,
    materials: tables::Materials,
    /// By [`ModelId`].
    pub(crate) models: Vec<tables::ModelFile>,
    /// The total spent compiling shaders and decoding images, which no hook is charged for.
    pub(crate) loading_time: Duration,
    /// [`Options::background_builds`](crate::Options::background_builds).
    pub(crate) in_background: bool,
}

impl Assets {
    /// Starts with nothing loaded but the shader that draws magenta.
    pub fn new(project: Project, limits: Limits) -> Self {
        Self {
            shaders: with_enough_stack(|| tables::Shaders::new(&project)),
            workers: Arc::new(Workers::new(limits.threads)),
            project,
            limits,
            diagnostics: Diagnostics::default(),
            textures: tables::Textures::default(),
            materials: tables::Materials::default(),
            models: Vec::new(),
            loading_time: Duration::ZERO,
            in_background: false,
        }
    }

    /// Loads again what depends on `changes`, and says whether anything did.
    pub(crate) fn reload(&mut self, changes: &Changes) -> bool {
        // Those under way may have read the old files.
        self.collect_shaders(true);
        with_enough_stack(|| {
            self.reload_shaders(changes)
                | self.reload_textures(changes)
                | self.reload_materials(changes)
                | self.reload_models(changes)
        })
    }

    fn timed<T>(&mut self, load: impl FnOnce(&Self) -> T) -> T {
        let start = Instant::now();
        let loaded = with_enough_stack(|| load(self));
        self.loading_time += start.elapsed();
        loaded
    }
}
