//! What `renderer.feature` and `RenderFeatures` do, for a host. `setup` and `teardown` run in the next frame.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
    time::Duration,
};

use framewright_schema::{Diagnostic, Settings, Value};

use super::{FeatureRef, FrameInfo, RenderFeatures, Runtime, lifecycle::Moment};
use crate::{
    assets::{bad_declaration, bad_file},
    project::{AssetKind, Place},
    roster::{FeatureAsset, FeatureHandle, Request},
    script::{FeatureSource, Script},
};

/// A live feature.
#[derive(Clone, Copy, Debug)]
pub struct FeatureInfo<'a> {
    /// Its handle.
    pub handle: FeatureHandle,
    /// Its name in reports.
    pub name: &'a str,
    /// The settings that it declares.
    pub schema: &'a Settings,
    /// The value of each.
    pub values: &'a BTreeMap<String, Value>,
    /// False before its first frame, and when it failed to start or was stopped.
    pub running: bool,
    /// False before its first frame, and while its shaders and pipelines are being built
    /// [in the background](crate::Options::background_builds). One that failed to start is ready, and not `running`.
    pub ready: bool,
    /// The CPU time of its last hook, without shader compiles.
    pub hook_time: Duration,
}

fn owned(values: &[(&str, Value)]) -> Vec<(String, Value)> {
    values.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect()
}

impl Runtime {
    /// Brings up or adopts each listed feature, and takes down those that only the last list had. Errors go to the
    /// diagnostics.
    pub fn set_render_features(&mut self, list: RenderFeatures) {
        self.render_features = list;
        self.apply_render_features(true);
    }

    /// Takes every listed feature down, or brings them up again with the list's settings.
    pub fn enable_render_features(&mut self, enabled: bool) {
        self.shared.roster.apply(Request::Enable(enabled));
    }

    /// Brings a feature up, or adopts it if it is live, and applies `settings`. On an error nothing changes.
    pub fn create_feature(
        &mut self,
        feature: &FeatureRef,
        settings: &[(&str, Value)],
    ) -> Result<FeatureHandle, Diagnostic> {
        let asset = self.load_feature(feature)?;
        let (handle, values) = (asset.handle, asset.check(owned(settings))?);
        self.shared.roster.apply(Request::Create { asset, values, creator: None });
        Ok(handle)
    }

    /// Takes a feature down, and with it everything that it made.
    pub fn destroy_feature(&mut self, handle: FeatureHandle) {
        self.shared.roster.apply(Request::Destroy(handle));
    }

    /// The feature's handle, if it is live.
    pub fn find_feature(&self, feature: &FeatureRef) -> Option<FeatureHandle> {
        let name = self.feature_folder(feature).ok()?.name();
        self.shared.roster.assets().find(|asset| asset.folder.name() == name).map(|asset| asset.handle)
    }

    /// The settings that a feature declares, whether or not it is live.
    pub fn feature_schema(&mut self, feature: &FeatureRef) -> Result<Settings, Diagnostic> {
        self.load_feature(feature)?.schema().cloned()
    }

    /// Changes a live feature's settings: all of them or, on an error, none.
    pub fn configure(&mut self, handle: FeatureHandle, values: &[(&str, Value)]) -> Result<(), Diagnostic> {
        let asset = self.shared.roster.assets().find(|asset| asset.handle == handle);
        let values = asset.ok_or_else(|| bad_declaration("this feature is not live".into()))?.check(owned(values))?;
        self.shared.roster.apply(Request::Configure(handle, values));
        Ok(())
    }

    /// Whether a feature is live and [ready](FeatureInfo::ready), so that the next frame has its passes.
    pub fn is_ready(&self, handle: FeatureHandle) -> bool {
        self.features().any(|feature| feature.handle == handle && feature.ready)
    }

    /// The live features, in the order that their passes take effect.
    pub fn features(&self) -> impl Iterator<Item = FeatureInfo<'_>> {
        static NONE: LazyLock<Settings> = LazyLock::new(Settings::default);
        self.shared.roster.members.iter().map(|member| {
            let live = self.live.iter().find(|live| live.member.instance == member.instance);
            let script = live.and_then(|live| live.script.as_ref().ok());
            FeatureInfo {
                handle: member.asset.handle,
                name: &member.asset.name,
                schema: member.asset.settings.as_ref().unwrap_or(&NONE),
                values: &member.values,
                running: script.is_some(),
                ready: live.is_some() && script.is_none_or(|script| !script.list().held),
                hook_time: script.map_or(Duration::ZERO, Script::time),
            }
        })
    }

    pub(super) fn apply_render_features(&mut self, revive: bool) {
        let (mut list, mut errors) = (Vec::new(), Vec::new());
        for entry in self.render_features.entries.clone() {
            match self.load_feature(&entry.feature) {
                Ok(asset) => list.push(entry.check(asset, &mut errors)),
                Err(error) => errors.push(error.at(entry.location)),
            }
        }
        self.assets.diagnostics.forget(|old| self.list_errors.contains(old) && !errors.contains(old));
        errors.iter().for_each(|error| self.assets.diagnostics.report(error.clone()));
        self.list_errors = errors;
        self.shared.roster.set_list(list, revive);
    }

    fn feature_folder(&self, feature: &FeatureRef) -> Result<Place, Diagnostic> {
        let (project, kind) = (&self.assets.project, [AssetKind::Feature]);
        let outside = |path: &std::path::Path| {
            let given = project.outside(path)?;
            project.find_asset(&given.parent(), &given.path, &kind)
        };
        match feature {
            FeatureRef::Name(name) if project.root().join(name).is_some() => {
                project.find_asset(&project.root(), name, &kind)
            }
            FeatureRef::Name(path) => outside(&project.locate(path.replace('\\', "/").as_ref())),
            FeatureRef::Path(path) => outside(path),
        }
        .map_err(bad_file)
    }

    fn load_feature(&mut self, feature: &FeatureRef) -> Result<Arc<FeatureAsset>, Diagnostic> {
        let folder = self.feature_folder(feature)?;
        self.assets.project.keep_root(&folder);
        Ok(self.feature_at(folder))
    }

    pub(super) fn feature_at(&mut self, folder: Place) -> Arc<FeatureAsset> {
        let moment = Moment { frame: &FrameInfo::default(), results: &() };
        self.shared.catalog.get(folder, &self.shared.world(&mut self.assets, moment))
    }
}
