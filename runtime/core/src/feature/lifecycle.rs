//! Starts and ends VMs until they match the roster.
//!
//! A script whose `setup` fails, or that passes a limit, is *halted*: its VM is gone, and it waits for a file to change.

use std::sync::Mutex;

use framewright_schema::{Code, Diagnostic};

use super::{
    FrameInfo, FrameResults,
    catalog::{Catalog, new_script},
    warming::Warmth,
};
use crate::{
    assets::Assets,
    pass::{Owners, PassList},
    roster::{Member, Roster},
    script::{Hook, Script, Watchdog, World},
};

/// Features that bring each other up and down in `setup` get this many turns a frame.
const MOST_ROUNDS: usize = 16;

/// Why a script has no VM, with the files whose change gives it another try.
pub(super) struct Halt {
    pub error: Diagnostic,
    pub files: Vec<String>,
}

pub(super) type Slot = Result<Script, Halt>;

/// A feature that the roster wants live.
pub(super) struct Live {
    pub member: Member,
    pub script: Slot,
    /// What its last `render` raised.
    pub error: Option<Diagnostic>,
    pub warmth: Warmth,
}

pub(super) fn lists(live: &mut [Live]) -> impl Iterator<Item = &mut PassList> {
    live.iter_mut().flat_map(|live| &mut live.script).map(Script::list_mut)
}

impl Owners for Vec<Live> {
    fn list_of(&mut self, owner: u64) -> Option<&mut PassList> {
        lists(self).find(|list| list.owner == owner)
    }
}

/// The state that scripts act on, apart from the scripts themselves.
pub(super) struct Shared {
    pub roster: Roster,
    pub catalog: Catalog,
    pub watchdog: Watchdog,
    pub print: Box<dyn FnMut(&str) + Send>,
}

/// The frame that scripts are run for.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub frame: &'a FrameInfo,
    pub results: &'a dyn FrameResults,
}

impl Shared {
    pub fn world<'w>(&'w self, assets: &'w mut Assets, Moment { frame, results }: Moment<'w>) -> World<'w> {
        let Self { roster, catalog, watchdog, .. } = self;
        World { frame, results, roster, catalog, watchdog, limits: assets.limits.clone(), assets: Mutex::new(assets) }
    }

    /// Takes over what a script's last call did, and reports its error. An error that is `fatal`, or about a limit,
    /// ends the script.
    pub fn settle(&mut self, slot: &mut Slot, error: Option<Diagnostic>, fatal: bool, assets: &mut Assets) {
        let Ok(script) = slot else { return };
        script.commit(assets, &mut self.roster, &mut self.print);
        let Some(error) = error else { return };
        assets.diagnostics.report(error.clone());
        if fatal || error.code == Code::ScriptLimit {
            let files = script.files().map(str::to_owned).collect();
            self.release(std::mem::replace(slot, Err(Halt { error, files })), assets);
        }
    }

    pub fn release(&mut self, slot: Slot, assets: &mut Assets) {
        if let Ok(script) = slot {
            self.roster.abandon(script.release(assets));
        }
    }

    /// Runs a step that the script cannot go on without.
    pub fn run_vital(
        &mut self,
        slot: &mut Slot,
        assets: &mut Assets,
        moment: Moment<'_>,
        step: impl FnOnce(&mut Script, &World<'_>) -> Result<(), Diagnostic>,
    ) {
        let error = match slot {
            Ok(script) => step(script, &self.world(assets, moment)).err(),
            Err(halt) => return assets.diagnostics.report(halt.error.clone()),
        };
        self.settle(slot, error, true, assets);
    }

    /// Runs `teardown` for each feature that should not be live, and `setup` for each that should. They run one by one,
    /// so each sees what the last did. It says whether any was started.
    pub fn reconcile(&mut self, live: &mut Vec<Live>, assets: &mut Assets, moment: Moment<'_>) -> bool {
        let mut any_new = false;
        for _ in 0..MOST_ROUNDS {
            if !std::mem::take(&mut self.roster.changed) {
                break;
            }
            let members = self.roster.members.clone();
            let place = |live: &Live| members.iter().position(|member| member.instance == live.member.instance);
            let ended: Vec<Live> = live.extract_if(.., |live| place(live).is_none()).collect();
            // One that only starts again, after a reload, would otherwise blink.
            let restarts = |member: &Member| ended.iter().any(|old| old.member.asset.handle == member.asset.handle);
            let in_background = assets.in_background && !members.iter().any(restarts);
            ended.into_iter().rev().for_each(|live| self.tear_down(live, assets, moment));
            for live in live.iter_mut() {
                live.member = place(live).map_or(&live.member, |index| &members[index]).clone();
            }
            let is_new = |member: &&Member| live.iter().all(|live| live.member.instance != member.instance);
            let new: Vec<Member> = members.iter().filter(is_new).cloned().collect();
            any_new |= !new.is_empty();
            live.extend(self.bring_up(new, in_background, assets, moment));
            live.sort_by_cached_key(place);
        }
        any_new
    }

    pub fn tear_down(&mut self, live: Live, assets: &mut Assets, moment: Moment<'_>) {
        let Live { member, mut script, warmth, .. } = live;
        if script.is_ok() && !warmth.is_compiling() {
            let teardown =
                |script: &mut Script, world: &World<'_>| script.call(world, Hook::Teardown, Some(&member.values));
            self.run_vital(&mut script, assets, moment, teardown);
        }
        self.release(script, assets);
    }

    fn bring_up(
        &mut self,
        members: Vec<Member>,
        in_background: bool,
        assets: &mut Assets,
        moment: Moment<'_>,
    ) -> Vec<Live> {
        let mut live = Vec::new();
        for member in members {
            let script = member.asset.schema().and_then(|_| new_script(&member.asset, &assets.limits));
            let mut script = script.map_err(|error| Halt { error, files: member.asset.files.clone() });
            self.run_vital(&mut script, assets, moment, |script, world| script.load(world).map(drop));
            live.push(Live { member, script, error: None, warmth: Warmth::Compiling });
        }
        if in_background {
            for script in live.iter_mut().flat_map(|live| &mut live.script) {
                script.compile_in_background(assets);
                script.list_mut().held = true;
            }
        } else {
            assets.compile_ahead(live.iter().flat_map(|live| &live.script).flat_map(Script::likely_shaders));
            self.set_up(&mut live, assets, moment);
        }
        live
    }

    /// Runs `setup` for each feature that waited for its shaders.
    pub fn set_up(&mut self, live: &mut [Live], assets: &mut Assets, moment: Moment<'_>) {
        for Live { member, script, warmth, .. } in live.iter_mut().filter(|live| live.warmth.is_compiling()) {
            *warmth = Warmth::Warm;
            self.run_vital(script, assets, moment, |script, world| {
                script.call(world, Hook::Setup, Some(&member.values))
            });
        }
    }
}
