//! Hot reload.

use std::path::PathBuf;

use framewright_schema::{Code, Diagnostic};

use super::{Runtime, lifecycle::Slot};
use crate::project::Changes;

/// A script that is running starts again when one of its files changes. One that failed tries again after any change,
/// which may be the asset that it missed, unless a limit stopped it.
fn is_stale(slot: &Slot, files: &[String], changes: &Changes) -> bool {
    let touched = files.iter().any(|file| changes.touch(file));
    match slot {
        Ok(script) => touched || script.files().any(|file| changes.touch(file)),
        Err(Diagnostic { code: Code::ScriptLimit, location, .. }) => {
            touched || location.as_ref().is_some_and(|at| changes.touch(&at.file))
        }
        Err(_) => true,
    }
}

impl Runtime {
    /// Loads again whatever depends on `paths`, which are files or folders, absolute or from the project's root. It
    /// says whether anything did. Features start again with their settings kept. Diagnostics about what is loaded again
    /// are dropped, and come back if they still hold.
    pub fn reload(&mut self, paths: &[PathBuf]) -> bool {
        if paths.is_empty() {
            return false;
        }
        let changes = self.assets.project.changes(paths);
        let before = self.assets.diagnostics.all().to_vec();
        let reloaded = self.assets.reload(&changes) | self.reload_features(&changes) | self.reload_script(&changes);
        // What a running script got wrong may have been another file's fault. If not, it is back in the next frame.
        let scene = self.script.iter_mut().flat_map(|script| &mut script.slot);
        for script in self.live.iter_mut().map(|live| &mut live.script).chain(scene).flatten() {
            script.forget_lookups();
            self.assets.diagnostics.forget(|diagnostic| {
                let is_own = |file: &str| script.files().any(|own| own == file);
                before.contains(diagnostic) && diagnostic.location.as_ref().is_some_and(|at| is_own(&at.file))
            });
        }
        self.host.warned.clear();
        reloaded || before != self.assets.diagnostics.all()
    }

    fn reload_features(&mut self, changes: &Changes) -> bool {
        self.shared.catalog.forget(changes);
        let mut any = false;
        for member in self.shared.roster.members.clone() {
            let (asset, live) = (&member.asset, self.live.iter().find(|live| live.member.instance == member.instance));
            let unstarted = || asset.settings.is_err() || asset.files.iter().any(|file| changes.touch(file));
            if live.map_or_else(unstarted, |live| is_stale(&live.script, &asset.files, changes)) {
                let error = live.map_or(asset.settings.as_ref().err(), |live| live.script.as_ref().err());
                self.assets.diagnostics.forget(|diagnostic| Some(diagnostic) == error);
                self.assets.diagnostics.forget_files(|file| asset.files.iter().any(|own| own == file));
                let asset = self.feature_at(asset.folder.clone());
                self.shared.roster.restart(asset);
                any = true;
            }
        }
        let entries = &self.render_features.entries;
        let settings = entries.iter().flat_map(|entry| &entry.settings).map(|setting| &setting.location);
        let places = entries.iter().map(|entry| &entry.location).chain(settings).filter(|place| place.is_some());
        self.assets.diagnostics.forget(|diagnostic| places.clone().any(|place| *place == diagnostic.location));
        let live_before = self.shared.roster.members.len();
        self.apply_render_features(false);
        any || self.shared.roster.members.len() != live_before
    }

    fn reload_script(&mut self, changes: &Changes) -> bool {
        let Some(script) = &mut self.script else { return false };
        let Some(slot) = script.slot.as_ref().filter(|slot| is_stale(slot, &[script.path.0.clone()], changes)) else {
            return false;
        };
        self.assets.diagnostics.forget(|diagnostic| Some(diagnostic) == slot.as_ref().err());
        script.stale = true;
        true
    }
}
