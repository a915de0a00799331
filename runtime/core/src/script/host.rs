//! The Rust side of a script, which its native functions work on.

use std::{ffi::CStr, sync::Arc};

use framewright_schema::{Diagnostic, TextureId, TextureSlot};

use super::{
    caches::{ShaderCache, TextureCache, recall},
    commands::SceneCommand,
    drafts::Drafts,
    modules::Modules,
    repeats::Repeats,
    world::Loader,
};
use crate::{
    assets::{Assets, Material, MaterialId, ModelId, ShaderAsset},
    pass::{Desk, Finder, KeptPasses, PassList, Resources, View, table::Allowance},
    roster::{Request, Roster},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Feature,
    Scene,
}

impl Role {
    pub(super) fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Feature => &["setup", "render", "teardown", "settings"],
            Self::Scene => &["update"],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hook {
    Setup,
    Render,
    Teardown,
    Update,
}

impl Hook {
    pub(super) fn name(self) -> &'static CStr {
        match self {
            Self::Setup => c"setup",
            Self::Render => c"render",
            Self::Teardown => c"teardown",
            Self::Update => c"update",
        }
    }
}

/// What a script has looked up or made.
#[derive(Default)]
pub(super) struct Holdings {
    pub shaders: ShaderCache,
    pub textures: TextureCache,
    pub materials: Drafts,
    pub allowance: Allowance,
}

pub(super) struct State {
    /// Stands for the script as the owner of materials and features.
    pub id: u64,
    pub role: Role,
    pub list: PassList,
    pub kept: KeptPasses,
    pub repeats: Repeats,
    pub modules: Modules,
    pub held: Holdings,
    /// The roster with this hook's own requests applied, once it has made one.
    pub roster: Option<Roster>,
    pub requests: Vec<Request>,
    pub commands: Vec<SceneCommand>,
    pub asked_for_shaded: bool,
}

impl State {
    pub fn new(id: u64, role: Role, mut list: PassList) -> Self {
        list.owner = id;
        let (kept, repeats, modules, held, roster, requests, commands) = Default::default();
        Self { id, role, list, kept, repeats, modules, held, roster, requests, commands, asked_for_shaded: false }
    }
}

/// What a native function works on.
pub(crate) struct Host<'a, 'w> {
    pub(super) state: &'a mut State,
    pub(super) loader: Loader<'a, 'w>,
    /// `None` while the main file's top level runs.
    pub(super) hook: Option<Hook>,
}

impl<'w> Host<'_, 'w> {
    /// What reading a pass's table takes, beside the script's kept passes.
    #[inline(always)]
    pub(super) fn desk(&mut self) -> (Desk<'_, ScriptFinder<'_, 'w>>, &mut KeptPasses) {
        let (State { list, kept, held, .. }, loader) = (&mut *self.state, &self.loader);
        (Desk { list, budget: loader.world.budget(), finder: ScriptFinder { held, loader } }, kept)
    }
}

/// Finds what a script's tables name.
pub(super) struct ScriptFinder<'a, 'w> {
    held: &'a mut Holdings,
    loader: &'a Loader<'a, 'w>,
}

impl Finder for ScriptFinder<'_, '_> {
    fn assets<T>(&mut self, work: impl FnOnce(&mut Assets) -> T) -> T {
        self.loader.with(work)
    }

    #[inline]
    fn shader(&mut self, identity: &str, compute: bool) -> Result<Arc<ShaderAsset>, Diagnostic> {
        self.held.shaders.get(identity, compute, *self.loader).cloned()
    }

    fn material(&mut self, key: &str) -> Result<(MaterialId, Arc<Material>), Diagnostic> {
        self.held.materials.get(key, *self.loader).map(|(id, material)| (id, material.clone()))
    }

    fn named(
        &mut self,
        path: &str,
        slot: Option<&TextureSlot>,
        own: &mut Resources,
    ) -> Result<Option<View>, Diagnostic> {
        let Some(slot) = slot else { return Ok(None) };
        let id = self.held.textures.load(path, (!slot.srgb).then_some(false), own, *self.loader)?;
        self.texture(id, slot).map(Some)
    }

    fn texture(&mut self, id: TextureId, slot: &TextureSlot) -> Result<View, Diagnostic> {
        self.held.textures.view(id, slot, *self.loader)
    }

    fn finish(&mut self, path: &str) -> Result<Arc<ShaderAsset>, Diagnostic> {
        let Loader { folder, .. } = *self.loader;
        recall(&mut self.held.shaders.finishes, path, || self.loader.with(|assets| assets.find_finish(folder, path)))
    }

    fn model(&mut self, path: &str) -> Result<ModelId, Diagnostic> {
        let Loader { folder, .. } = *self.loader;
        recall(&mut self.held.shaders.models, path, || self.loader.with(|assets| assets.find_model(folder, path)))
    }

    fn allowance(&self) -> &Allowance {
        &self.held.allowance
    }
}
