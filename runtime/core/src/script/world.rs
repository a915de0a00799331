//! What scripts share while they run, perhaps in parallel.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use framewright_schema::Limits;

use super::luau::{Alarm, Watchdog};
use crate::{
    assets::Assets,
    pass::{
        Budget,
        frame::{FrameInfo, FrameResults},
    },
    project::Place,
    roster::{FeatureAsset, Roster},
};

/// Loads the features that scripts ask for.
pub(crate) trait FeatureSource: Sync {
    fn get(&self, folder: Place, world: &World<'_>) -> Arc<FeatureAsset>;
}

/// What scripts see of the runtime.
pub(crate) struct World<'w> {
    pub frame: &'w FrameInfo,
    pub results: &'w dyn FrameResults,
    pub roster: &'w Roster,
    pub catalog: &'w dyn FeatureSource,
    pub watchdog: &'w Watchdog,
    pub limits: Limits,
    pub assets: Mutex<&'w mut Assets>,
}

impl<'w> World<'w> {
    pub fn assets(&self) -> MutexGuard<'_, &'w mut Assets> {
        self.assets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn budget(&self) -> Budget<'_> {
        Budget { frame: self.frame, limits: &self.limits }
    }
}

/// A script's way to the shared assets.
#[derive(Clone, Copy)]
pub(super) struct Loader<'a, 'w> {
    pub world: &'a World<'w>,
    /// Where names are looked up first.
    pub folder: &'a Place,
    pub alarm: &'a Alarm,
}

impl Loader<'_, '_> {
    /// The script is not charged for waiting on other hooks, compiling shaders or decoding images.
    pub fn with<T>(&self, work: impl FnOnce(&mut Assets) -> T) -> T {
        let asked = Instant::now();
        let mut assets = self.world.assets();
        let (waited, loading_before) = (asked.elapsed(), assets.loading_time);
        let result = work(&mut assets);
        self.alarm.excuse(waited, assets.loading_time - loading_before);
        result
    }
}
