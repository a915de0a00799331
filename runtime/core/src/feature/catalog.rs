//! Loads each feature that is asked for, far enough to know its settings.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use framewright_schema::{Code, Diagnostic, Limits, Settings};
use rustc_hash::FxHashMap;

use crate::{
    pass::PassList,
    project::{AssetKind, Changes, Place},
    roster::{FeatureAsset, FeatureHandle},
    script::{FeatureSource, Role, Script, World},
};

/// Runs a feature's top level in a VM that is then thrown away, so that settings can be checked before anything is live.
fn probe(handle: FeatureHandle, folder: Place, world: &World<'_>) -> FeatureAsset {
    let name = AssetKind::split(&folder.path).map_or(folder.path.as_str(), |(_, identity)| identity).into();
    let mut asset = FeatureAsset { handle, folder, name, settings: Ok(Settings::default()), files: Vec::new() };
    asset.settings = new_script(&asset, &world.limits).and_then(|mut script| {
        let settings = script.load(world);
        asset.files.extend(script.files().map(str::to_owned));
        script.release(&mut world.assets());
        settings
    });
    asset
}

/// A VM for a feature, which has run nothing yet.
pub(super) fn new_script(asset: &FeatureAsset, limits: &Limits) -> Result<Script, Diagnostic> {
    let file = asset.folder.child(AssetKind::Feature.main_file());
    Script::new(Role::Feature, file, PassList::for_feature(asset.name.clone()), limits)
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

    /// Forgets those that `changes` may have changed or mended.
    pub fn forget(&self, changes: &Changes) {
        self.lock().assets.retain(|_, asset| {
            let may_mend = asset.settings.as_ref().is_err_and(|error| error.code != Code::ScriptLimit);
            !may_mend && !asset.files.iter().any(|file| changes.touch(file))
        });
    }
}

impl FeatureSource for Catalog {
    /// The lock is held while a feature loads, which is safe because its top level cannot ask for another.
    fn get(&self, folder: Place, world: &World<'_>) -> Arc<FeatureAsset> {
        let Entries { handles, assets } = &mut *self.lock();
        let next = FeatureHandle(handles.len() as u32);
        let handle = *handles.entry(folder.name()).or_insert(next);
        assets.entry(folder).or_insert_with_key(|folder| Arc::new(probe(handle, folder.clone(), world))).clone()
    }
}
