//! Shaders, textures and materials, loaded on first use and without a GPU.

mod diagnostics;
mod material;
mod materials;
mod module;
mod pixels;
mod shaders;
mod texture_data;
mod textures;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use framewright_schema::{Code, Diagnostic, Limits};

pub use diagnostics::Diagnostics;
pub(crate) use material::{Assignment, MaterialSource};
pub use material::{Material, MaterialDesc, MaterialId};
pub use shaders::{ShaderAsset, ShaderId};
pub(crate) use texture_data::check_slot;
pub use texture_data::{ImageKind, Sampler, TextureData, decode_image};
pub use textures::Texture;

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
    shaders: shaders::Shaders,
    textures: textures::Textures,
    materials: materials::Materials,
    /// The total spent compiling shaders and decoding images, which no hook is charged for.
    pub(crate) loading_time: Duration,
}

impl Assets {
    /// Starts with nothing loaded but the shader that draws magenta.
    pub fn new(project: Project, limits: Limits) -> Self {
        Self {
            shaders: shaders::Shaders::new(&project),
            workers: Arc::new(Workers::new(limits.threads)),
            project,
            limits,
            diagnostics: Diagnostics::default(),
            textures: textures::Textures::default(),
            materials: materials::Materials::default(),
            loading_time: Duration::ZERO,
        }
    }

    /// Loads again what depends on `changes`, and says whether anything did.
    pub(crate) fn reload(&mut self, changes: &Changes) -> bool {
        with_enough_stack(|| {
            self.reload_shaders(changes) | self.reload_textures(changes) | self.reload_materials(changes)
        })
    }

    fn timed<T>(&mut self, load: impl FnOnce(&Self) -> T) -> T {
        let start = Instant::now();
        let loaded = with_enough_stack(|| load(self));
        self.loading_time += start.elapsed();
        loaded
    }
}

pub(crate) fn bad_file(message: String) -> Diagnostic {
    Diagnostic::new(Code::BadFile, message)
}

#[cold]
pub(crate) fn bad_declaration(message: String) -> Diagnostic {
    Diagnostic::new(Code::BadDeclaration, message)
}

/// Keeps the wording of an error out of the code that runs for every pass.
#[cold]
#[inline(never)]
pub(crate) fn worded(message: impl FnOnce() -> String) -> Diagnostic {
    bad_declaration(message())
}

/// Returns a `bad-declaration` error with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::assets::worded(|| format!($($message)+)));
        }
    }};
}
pub(crate) use require;
