//! Hot reload.
//!
//! Assets are reloaded in place, and running scripts only forget what they have looked up. A script starts again in a
//! new VM if one of its own Luau files has changed.

use std::path::PathBuf;

use framewright_schema::{Code, Diagnostic};

use super::{Runtime, lifecycle::Slot};
use crate::{assets::Diagnostics, project::Changes};

/// Whether a script is to start again, in which case what was said about it is forgotten. One that failed tries again
/// after any change, which may bring the asset that it missed, unless a limit stopped it.
fn expire(slot: &Slot, changes: &Changes, diagnostics: &mut Diagnostics) -> bool {
    let (files, error): (Vec<&str>, _) = match slot {
        Ok(script) => (script.files().collect(), None),
        Err(halt) => (halt.files.iter().map(String::as_str).collect(), Some(&halt.error)),
    };
    let stale =
        files.iter().any(|file| changes.touch(file)) || error.is_some_and(|error| error.code != Code::ScriptLimit);
    if stale {
        diagnostics.forget(|diagnostic| Some(diagnostic) == error);
        diagnostics.forget_files(|file| files.contains(&file));
    }
    stale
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
        let assets_changed = self.assets.reload(&changes);
        if !assets_changed && !changes.may_be_assets() {
            return false;
        }
        // What a running script got wrong may have been another file's fault. If not, it is back in the next frame.
        let scene = self.script.iter_mut().flat_map(|script| &mut script.slot);
        for script in self.live.iter_mut().map(|live| &mut live.script).chain(scene).flatten() {
            script.forget_lookups();
            let is_own =
                |it: &Diagnostic| it.location.as_ref().is_some_and(|at| script.files().any(|file| file == &*at.file));
            self.assets.diagnostics.forget(|it| (assets_changed || it.is_error()) && is_own(it) && before.contains(it));
        }
        self.live.iter_mut().for_each(|live| live.warmth.forget_passes());
        self.host.warned.clear();
        self.rewritten = true;
        let mut restarted = self.reload_features(&changes);
        if let Some(script) = &mut self.script {
            script.stale |=
                script.slot.as_ref().is_some_and(|slot| expire(slot, &changes, &mut self.assets.diagnostics));
            restarted |= script.stale;
        }
        assets_changed || restarted || before != self.assets.diagnostics.all()
    }

    fn reload_features(&mut self, changes: &Changes) -> bool {
        self.shared.catalog.forget(changes);
        let (mut any, members) = (false, self.shared.roster.members.clone());
        for member in &members {
            let live = self.live.iter().find(|live| live.member.instance == member.instance);
            let expired = live.is_some_and(|live| expire(&live.script, changes, &mut self.assets.diagnostics));
            let asset = self.feature_at(member.asset.folder.clone());
            if expired || !std::sync::Arc::ptr_eq(&asset, &member.asset) {
                self.shared.roster.restart(asset);
                any = true;
            }
        }
        self.apply_render_features(false);
        any || self.shared.roster.members.len() != members.len()
    }
}
