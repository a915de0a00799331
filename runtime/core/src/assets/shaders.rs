//! Finds shaders by their identity, and compiles each once.

use std::sync::Arc;

use framewright_schema::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Assets, ShaderAsset, ShaderId, bad_declaration};
use crate::project::{AssetKind, Changes, Place};

fn kinds(prefer_compute: bool) -> [AssetKind; 2] {
    let (plain, compute) = (AssetKind::Shader, AssetKind::ComputeShader);
    if prefer_compute { [compute, plain] } else { [plain, compute] }
}

impl Assets {
    /// The shader with this identity. If it does not compile, that is reported and it still has an id.
    pub fn load_shader(&mut self, identity: &str) -> Result<ShaderId, Diagnostic> {
        self.find_shader(&self.project.root(), identity, false).map(|shader| shader.id)
    }

    /// Compiles shaders in parallel, ahead of their use. Nothing is reported until each is loaded.
    pub fn compile_shaders(&mut self, identities: &[&str]) {
        let root = self.project.root();
        self.compile_ahead(identities.iter().map(|identity| (&root, *identity)));
    }

    /// The shader with this id. An id from other [`Assets`] may give the one that draws magenta.
    pub fn shader(&self, id: ShaderId) -> &Arc<ShaderAsset> {
        self.shaders.all.get(id.0 as usize).unwrap_or(&self.shaders.all[ShaderId::ERROR.0 as usize])
    }

    /// The surface shader that draws magenta.
    pub fn error_shader(&self) -> ShaderId {
        ShaderId::ERROR
    }

    /// Those that have been asked for, and so have reported their diagnostics.
    pub(crate) fn used_shaders(&self) -> impl Iterator<Item = &ShaderAsset> {
        self.shaders.all.iter().map(Arc::as_ref).filter(|shader| self.shaders.used.contains(&shader.id))
    }

    pub(crate) fn find_shader(
        &mut self,
        from: &Place,
        identity: &str,
        prefer_compute: bool,
    ) -> Result<Arc<ShaderAsset>, Diagnostic> {
        let folder = self.project.find_asset(from, identity, &kinds(prefer_compute)).map_err(bad_declaration)?;
        let id = self.shaders.ids.get(&folder).copied().unwrap_or_else(|| {
            let id = ShaderId(self.shaders.all.len() as u32);
            let shader = self.timed(|assets| ShaderAsset::blank(folder, id).load(&assets.project, &assets.limits));
            self.shaders.add(shader);
            id
        });
        if self.shaders.used.insert(id) {
            self.report_shader(id);
        }
        Ok(self.shader(id).clone())
    }

    /// As [`Assets::compile_shaders`], for identities that each come with the folder that asks.
    pub(crate) fn compile_ahead<'a>(&mut self, wanted: impl Iterator<Item = (&'a Place, &'a str)>) {
        let (mut seen, first) = (FxHashSet::default(), self.shaders.all.len());
        let mut folders: Vec<(Place, u32)> = wanted
            .filter_map(|(from, identity)| self.project.find_asset(from, identity, &kinds(false)).ok())
            .filter(|folder| !self.shaders.ids.contains_key(folder) && seen.insert(folder.clone()))
            .zip(first as u32..)
            .collect();
        let (project, limits) = (&self.project, &self.limits);
        let load =
            |(folder, id): &mut (Place, u32)| ShaderAsset::blank(folder.clone(), ShaderId(*id)).load(project, limits);
        let loaded = self.workers.map(&mut folders, load);
        loaded.into_iter().for_each(|shader| self.shaders.add(shader));
    }

    pub(super) fn reload_shaders(&mut self, changes: &Changes) -> bool {
        let (project, limits) = (&self.project, &self.limits);
        let stale = self.shaders.all[1..].iter().filter(|old| old.files.iter().any(|file| changes.touch(file)));
        let load = |old: &mut &Arc<ShaderAsset>| old.successor().load(project, limits);
        let loaded = self.workers.map(&mut Vec::from_iter(stale), load);
        if loaded.is_empty() {
            return false;
        }
        for new in loaded {
            let slot = &mut self.shaders.all[new.id.0 as usize];
            self.diagnostics.forget(|diagnostic| slot.diagnostics.contains(diagnostic));
            *slot = Arc::new(new);
        }
        // A shader that did not change may share a diagnostic with one that did, through an import.
        for id in (0..self.shaders.all.len() as u32).map(ShaderId) {
            if self.shaders.used.contains(&id) {
                self.report_shader(id);
            }
        }
        true
    }

    pub(super) fn report_shader(&mut self, id: ShaderId) {
        self.shader(id).clone().diagnostics.iter().for_each(|diagnostic| self.diagnostics.report(diagnostic.clone()));
    }
}
