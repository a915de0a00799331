//! A scene's list of features, as a host gives it.

use std::{path::PathBuf, sync::Arc};

use framewright_schema::{Diagnostic, Location, Value};

use crate::roster::{FeatureAsset, Listed};

/// Names a feature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FeatureRef {
    /// As a scene file does: an identity, or a path from the root that leaves it.
    Name(String),
    /// Its folder, from the working directory. The folder above is its project.
    Path(PathBuf),
}

/// A setting that a scene gives.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingValue {
    /// The setting's name.
    pub name: String,
    /// Its value.
    pub value: Value,
    /// Where it is written.
    pub location: Option<Location>,
}

/// One entry of [`RenderFeatures`].
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureEntry {
    /// Which feature.
    pub feature: FeatureRef,
    /// If any is refused, none is applied.
    pub settings: Vec<SettingValue>,
    /// Where it is written.
    pub location: Option<Location>,
}

impl FeatureEntry {
    /// A feature that does not load keeps its values unchecked, for when it does.
    pub(super) fn check(mut self, asset: Arc<FeatureAsset>, errors: &mut Vec<Diagnostic>) -> Listed {
        let refused = |setting: &SettingValue| {
            let error = asset.check_one(&setting.name, &setting.value).err()?;
            Some(error.at(setting.location.clone().or_else(|| self.location.clone())))
        };
        match asset.schema().map(|_| Vec::from_iter(self.settings.iter().filter_map(refused))) {
            Err(error) => errors.push(error),
            Ok(refusals) if refusals.is_empty() => {}
            Ok(refusals) => {
                errors.extend(refusals);
                self.settings.clear();
            }
        }
        Listed { asset, values: self.settings.into_iter().map(|setting| (setting.name, setting.value)).collect() }
    }
}

/// A scene's features, in the order that their passes take effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenderFeatures {
    /// The features.
    pub entries: Vec<FeatureEntry>,
}
