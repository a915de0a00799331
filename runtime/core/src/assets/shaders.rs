//! Compiled shaders, cached by their folder.

use std::sync::Arc;

use framewright_compiler::shader::{self, Shader, ShaderKind, Source};
use framewright_schema::{Diagnostic, Limits, Location, ShaderSchema};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assets, bad_declaration, bad_file};
use crate::project::{AssetKind, Changes, Place, Project};

/// Names a shader for as long as its [`Assets`] live. Ids count up from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderId(pub u32);

impl ShaderId {
    pub(crate) const ERROR: Self = Self(0);
}

/// A shader as it was last loaded, whether or not it compiled.
pub struct ShaderAsset {
    /// Stays the same across reloads.
    pub id: ShaderId,
    /// Changes with each reload.
    pub generation: u32,
    /// Its path without the suffix.
    pub identity: String,
    /// The last part of its identity.
    pub name: String,
    /// What it declares, unless its `properties.yaml` is broken.
    pub schema: Option<Arc<ShaderSchema>>,
    /// Its kind, if that much can be told.
    pub kind: Option<ShaderKind>,
    /// The result, unless there were errors.
    pub compiled: Option<Shader>,
    folder: Place,
    /// Every file that it read or looked for.
    pub(super) files: Vec<String>,
    diagnostics: Vec<Diagnostic>,
}

impl ShaderAsset {
    fn load(project: &Project, limits: &Limits, folder: Place, id: ShaderId, generation: u32) -> Self {
        let (wgsl, yaml) = (folder.child("shader.wgsl"), folder.child("properties.yaml"));
        let mut asset = Self {
            id,
            generation,
            identity: folder.identity(),
            name: folder.short_name(),
            schema: None,
            kind: folder.path.ends_with(AssetKind::ComputeShader.suffix()).then_some(ShaderKind::Compute),
            compiled: None,
            files: vec![wgsl.name(), yaml.name()],
            diagnostics: Vec::new(),
            folder,
        };
        let text = project.read_text(&yaml, limits.yaml_bytes);
        let text = text.map_err(|message| bad_file(message).at(Location::file(yaml.path.as_str())));
        match text.and_then(|text| ShaderSchema::parse(&yaml.path, &text.unwrap_or_default(), limits)) {
            Ok(schema) => asset.schema = Some(Arc::new(schema)),
            Err(error) => asset.add_diagnostic(error),
        }
        match project.required_text(&wgsl, limits.shader_bytes) {
            Ok(text) => asset.compile(project, limits, Source { file: &wgsl.path, text: &text }),
            Err(error) => asset.diagnostics.push(error),
        }
        if asset.compiled.is_none()
            && !project.is_file(&yaml)
            && let Some(found) = project.lookalike(&yaml).filter(|_| asset.schema.is_some())
        {
            let message = "nothing reads this file; name it `properties.yaml`".to_owned();
            asset.diagnostics.insert(0, bad_file(message).at(Location::file(found.name())));
        }
        asset
    }

    fn compile(&mut self, project: &Project, limits: &Limits, source: Source<'_>) {
        let root = Place::root_of(&self.folder.root);
        let mut read = |path: &str| read_import(project, &root, path, limits);
        let compilation = shader::compile(source, &self.schema.clone().unwrap_or_default(), &mut read, limits);
        self.kind = compilation.kind.or(self.kind);
        // Without its schema only the kind means anything: each use of `material` would be an error.
        if self.schema.is_some() {
            self.compiled = compilation.shader;
            self.compiled.iter_mut().for_each(|shader| shader.idle.prefix_files(&root.name()));
            self.files.extend(compilation.files.iter().map(|path| root.child(path).name()));
            compilation.diagnostics.into_iter().for_each(|diagnostic| self.add_diagnostic(diagnostic));
        }
    }

    /// Adds a diagnostic whose path starts at this shader's own root.
    fn add_diagnostic(&mut self, mut diagnostic: Diagnostic) {
        if let Some(at) = &mut diagnostic.location {
            at.file = format!("{}{}", self.folder.root.prefix, at.file).into();
        }
        self.diagnostics.push(diagnostic);
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Its `material` uniform with nothing set.
    pub(crate) fn default_uniform(&self) -> &[u8] {
        self.compiled.as_ref().map_or(&[], |shader| shader.material.defaults())
    }
}

/// The text of the module at `path` in `root`, if there is one.
pub(super) fn read_import(
    project: &Project,
    root: &Place,
    path: &str,
    limits: &Limits,
) -> Result<Option<String>, String> {
    let place = root.join(path).ok_or_else(|| format!("`{path}` lies outside the project"))?;
    project.read_text(&place, limits.shader_bytes)
}

pub(super) struct Shaders {
    all: Vec<Arc<ShaderAsset>>,
    ids: FxHashMap<Place, ShaderId>,
    /// Those that were compiled ahead of need report nothing until they are asked for.
    used: FxHashSet<ShaderId>,
}

impl Shaders {
    pub fn new(project: &Project) -> Self {
        let folder = project.builtins().child("error.shader");
        let error = ShaderAsset::load(project, &Limits::default(), folder.clone(), ShaderId::ERROR, 0);
        let ids = FxHashMap::from_iter([(folder, ShaderId::ERROR)]);
        Self { all: vec![Arc::new(error)], ids, used: FxHashSet::default() }
    }

    fn add(&mut self, shader: ShaderAsset) {
        self.ids.insert(shader.folder.clone(), shader.id);
        self.all.push(Arc::new(shader));
    }
}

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
            let shader = self.timed(|assets| ShaderAsset::load(&assets.project, &assets.limits, folder, id, 0));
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
            |(folder, id): &mut (Place, u32)| ShaderAsset::load(project, limits, folder.clone(), ShaderId(*id), 0);
        let loaded = self.workers.map(&mut folders, load);
        loaded.into_iter().for_each(|shader| self.shaders.add(shader));
    }

    pub(super) fn reload_shaders(&mut self, changes: &Changes) -> bool {
        let (project, limits) = (&self.project, &self.limits);
        let stale = self.shaders.all[1..].iter().filter(|old| old.files.iter().any(|file| changes.touch(file)));
        let load = |old: &mut &Arc<ShaderAsset>| {
            ShaderAsset::load(project, limits, old.folder.clone(), old.id, old.generation + 1)
        };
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

    fn report_shader(&mut self, id: ShaderId) {
        self.shader(id).clone().diagnostics.iter().for_each(|diagnostic| self.diagnostics.report(diagnostic.clone()));
    }
}
