//! Fails each pass that depends on one that failed.
//!
//! A failed pass leaves a *hole* in what it should have written. A pass that reads a hole fails, and leaves holes of its
//! own. A pass that replaces the whole part fills it. Channels have no holes, since the host's picture is still there.
//!
//! Holes in a history or a persistent resource outlive the frame. An effect that feeds on its own output would then
//! never run again, so such a hole closes once its cause has stopped failing and some pass writes the resource.

use std::sync::Arc;

use framewright_compiler::graph::{CameraMask, Declarations};
use rustc_hash::{FxHashMap, FxHashSet};

use super::turns::{Frame, Instance, Turn, turns};
use crate::{
    lower::{cameras::Cameras, commands::Commands, targets::Targets},
    pass::{Access, Effect, PassList, View},
};

#[derive(Clone)]
struct Hole {
    part: View,
    /// The pass or hook that failed first, in words.
    cause: Arc<str>,
}

type Holes = FxHashMap<Instance, Vec<Hole>>;

#[derive(Default)]
pub(crate) struct Failures {
    /// What earlier frames left to this one.
    inherited: Holes,
    /// Those at the end of this frame.
    holes: Holes,
}

impl Failures {
    /// Starts a frame, whose resources are declared.
    pub fn advance(&mut self, targets: &Targets, cameras: &Cameras) {
        self.inherited = std::mem::take(&mut self.holes);
        self.inherited.retain(|&(resource, camera), holes| {
            let Some(declared) = targets.get(resource) else { return false };
            let history = declared.previous.is_some();
            holes.retain_mut(|hole| {
                declared.persistent || (history && !std::mem::replace(&mut hole.part.previous, true))
            });
            !holes.is_empty() && camera.is_none_or(|key| cameras.states.iter().any(|camera| camera.key == key))
        });
    }

    /// Fails what depends on the passes that have failed so far. It can be called again once more have.
    pub fn spread(&mut self, frame: Frame<'_>, targets: &Targets, graph: &mut Declarations, commands: &mut Commands) {
        let any_failed =
            graph.passes().iter().any(|pass| pass.failed != 0) || frame.passes.lists().any(|list| list.lost);
        if !any_failed && self.inherited.is_empty() {
            return;
        }
        let has_failed = |turn: &Turn<'_>| graph.passes()[turn.id.index()].failed & turn.bit != 0;
        self.start_from_inherited(frame, turns(frame, commands).map(|turn| (turn, has_failed(&turn))));
        frame.passes.lists().filter(|list| list.lost).for_each(|list| self.lose_shared(list, frame.cameras));

        let mut dependants = Vec::new();
        for turn in turns(frame, commands) {
            let accesses = turn.list.accesses(turn.form, frame.assets);
            let cause = match has_failed(&turn) {
                true => Some(cause(&turn)),
                false => accesses.clone().filter(|access| access.effect.reads()).find_map(|access| {
                    let cause = self.hole_under(&turn, &access)?.cause.clone();
                    let why = format!("it reads {}, which depends on {cause}", turn.list.describe(&access.view));
                    dependants.push((turn.id, turn.bit, why));
                    Some(cause)
                }),
            };
            let written = accesses.filter(|access| access.effect.writes());
            if written.clone().all(|access| fitted(&turn, access.view).mip >= access.view.mip) {
                written.for_each(|access| self.write(&turn, &access, cause.as_ref()));
            }
        }
        for (pass, bit, why) in dependants {
            graph.fail_for(pass, bit);
            commands.failures.entry(pass).or_insert(why.into());
        }
        // `ctx.read` goes on giving the newest contents that were whole.
        for (pass, to) in self.holes.keys().filter_map(|&(resource, _)| targets.get(resource)?.readback) {
            graph.fail_for(pass, CameraMask::MAX);
            commands.binds.retain(|bind| bind.resource != to);
        }
    }

    fn start_from_inherited<'a>(&mut self, frame: Frame<'_>, turns: impl Iterator<Item = (Turn<'a>, bool)>) {
        self.holes.clone_from(&self.inherited);
        let (mut failing, mut written) = (FxHashSet::default(), FxHashSet::default());
        for (turn, failed) in turns.take_while(|_| !self.inherited.is_empty()) {
            failing.extend(failed.then(|| cause(&turn)));
            let accesses = turn.list.accesses(turn.form, frame.assets);
            written.extend(accesses.filter(|access| access.effect.writes()).map(|access| turn.instance(&access)));
        }
        self.holes.retain(|instance, holes| {
            holes.retain(|hole| failing.contains(&hole.cause) || !written.contains(instance));
            !holes.is_empty()
        });
    }

    /// Nobody knows what a hook that raised an error would have written, so it is taken to be all that it shares. What
    /// is persistent still holds an earlier frame's work.
    fn lose_shared(&mut self, list: &PassList, cameras: &Cameras) {
        let cause: Arc<str> = format!("the failed hook of `{}`", list.feature().map_or("", |name| name)).into();
        for resource in list.resources().iter().filter(|resource| resource.shared && !resource.persistent) {
            for camera in &cameras.states {
                let instance = (resource.id, resource.shape.per_camera().then_some(camera.key));
                self.holes.entry(instance).or_default().push(Hole { part: resource.view(), cause: cause.clone() });
            }
        }
    }

    fn hole_under(&self, turn: &Turn<'_>, access: &Access) -> Option<&Hole> {
        let (holes, part) = (self.holes.get(&turn.instance(access))?, fitted(turn, access.view));
        holes.iter().find(|hole| hole.part.previous == part.previous && hole.part.overlaps(&part))
    }

    /// Notes a write, or the hole that there is in its place because of `cause`.
    fn write(&mut self, turn: &Turn<'_>, access: &Access, cause: Option<&Arc<str>>) {
        if cause.is_some() || access.effect == Effect::Replaces {
            let (instance, part) = (turn.instance(access), fitted(turn, access.view));
            let holes = self.holes.entry(instance).or_default();
            holes.retain(|hole| fitted(turn, hole.part) != part);
            holes.extend(cause.map(|cause| Hole { part, cause: cause.clone() }));
        }
    }
}

fn cause(turn: &Turn<'_>) -> Arc<str> {
    let owner = turn.list.feature().map_or_else(|| "the host".into(), |name| format!("`{name}`"));
    format!("the failed pass `{}` of {owner}", turn.list.name(turn.pass)).into()
}

/// The part that a view comes to for this camera, which may have fewer mips.
fn fitted(turn: &Turn<'_>, view: View) -> View {
    let size = turn.camera.map_or([1, 1], |camera| camera.size);
    match view.image().map(|image| u32::from(image.desc.resolve(size).mips)) {
        Some(1) => view.mip(0),
        Some(mips) => View { mip: view.mip.map(|mip| mip.min(mips - 1)), ..view },
        None => view,
    }
}
