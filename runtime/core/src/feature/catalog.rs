//! What is known about a feature without it being live.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use framewright_schema::{Code, Diagnostic, Limits, Settings, Value};
use rustc_hash::FxHashMap;

use super::FeatureHandle;
use crate::{
    assets::bad_declaration,
    pass::PassList,
    project::{AssetKind, Changes, Place},
    script::{Role, Script, World},
};

pub(crate) struct FeatureAsset {
    pub handle: FeatureHandle,
    pub folder: Place,
    /// Its identity; for one in a project of its own, just its name.
    pub name: Arc<str>,
    /// Its declarations, or why it does not load.
    pub settings: Result<Settings, Diagnostic>,
    /// The Luau files that its top level reads or looks for.
    pub files: Vec<String>,
}

impl FeatureAsset {
    /// Runs the top level in a VM that is then thrown away, so that settings can be checked before anything is live.
    fn probe(handle: FeatureHandle, folder: Place, world: &World<'_>) -> Self {
        let name = AssetKind::split(&folder.path).map_or(folder.path.as_str(), |(_, identity)| identity).into();
        let mut asset = Self { handle, folder, name, settings: Ok(Settings::default()), files: Vec::new() };
        asset.settings = asset.script(&world.limits).and_then(|mut script| {
            let settings = script.load(world);
            asset.files.extend(script.files().map(str::to_owned));
            script.release(&mut world.assets());
            settings
        });
        asset
    }

    /// A new VM for it, which has run nothing yet.
    pub fn script(&self, limits: &Limits) -> Result<Script, Diagnostic> {
        let file = self.folder.child(AssetKind::Feature.main_file());
        Script::new(Role::Feature, file, PassList::for_feature(self.name.clone()), limits)
    }

    pub fn schema(&self) -> Result<&Settings, Diagnostic> {
        self.settings.as_ref().map_err(Clone::clone)
    }

    /// A value in its stored form, if the feature allows it.
    pub fn check_one(&self, name: &str, value: &Value) -> Result<Value, Diagnostic> {
        self.schema()?.check(name, value).map_err(|message| bad_declaration(format!("in `{}`: {message}", self.name)))
    }

    /// As [`FeatureAsset::check_one`], for all of them or none.
    pub fn check(&self, values: Vec<(String, Value)>) -> Result<Vec<(String, Value)>, Diagnostic> {
        self.schema()?;
        values.into_iter().map(|(name, value)| self.check_one(&name, &value).map(|value| (name, value))).collect()
    }

    /// Whether a script that cannot reach its folder means it by `name`.
    pub fn is_called(&self, name: &str) -> bool {
        let name = AssetKind::split(name).map_or(name, |(_, identity)| identity);
        name == &*self.name || name == self.folder.identity()
    }
}

#[derive(Default)]
struct Entries {
    /// A feature keeps its handle when it is loaded again.
    handles: FxHashMap<String, FeatureHandle>,
    assets: FxHashMap<Place, Arc<FeatureAsset>>,
}

/// Every feature that has been asked for, by its folder. Hooks use it in parallel.
#[derive(Default)]
pub(crate) struct Catalog(Mutex<Entries>);

impl Catalog {
    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The lock is held while a feature loads, which is safe because its top level cannot ask for another.
    pub fn get(&self, folder: Place, world: &World<'_>) -> Arc<FeatureAsset> {
        let Entries { handles, assets } = &mut *self.lock();
        let next = FeatureHandle(handles.len() as u32);
        let handle = *handles.entry(folder.name()).or_insert(next);
        assets
            .entry(folder)
            .or_insert_with_key(|folder| Arc::new(FeatureAsset::probe(handle, folder.clone(), world)))
            .clone()
    }

    /// Forgets those that `changes` may have changed or mended.
    pub fn forget(&self, changes: &Changes) {
        self.lock().assets.retain(|_, asset| {
            let may_mend = asset.settings.as_ref().is_err_and(|error| error.code != Code::ScriptLimit);
            !may_mend && !asset.files.iter().any(|file| changes.touch(file))
        });
    }
}
