//! Histories that are written only while they are used.
//!
//! A history is an output of the frame, and so keeps alive every pass that feeds it. A lazy one is an output only for the
//! cameras whose picture depends on it in this frame.

use framewright_compiler::graph::{CameraMask, ResourceId};

use super::{
    context::{Lowering, Output, State},
    liveness::Liveness,
    targets::{Declared, Destination},
};
use crate::Error;

impl Lowering<'_> {
    pub(super) fn settle_histories(&mut self) -> Result<(), Error> {
        let (State { targets, liveness, scratch, .. }, Output { graph, commands, .. }) =
            (&mut *self.state, &mut *self.out);
        let wanted = &mut scratch.lazy_histories;
        wanted.clear();
        wanted.extend(targets.lazy().map(|(_, declared)| (declared.current, 0)));
        // The map's order is not the same in every frame, and the plan's key must be.
        wanted.sort_unstable();
        let used = |liveness: &Liveness, Declared { current, previous, .. }: &Declared| {
            liveness.read[current.index()] | previous.map_or(0, |previous| liveness.read[previous.index()])
        };
        let place = |wanted: &[(ResourceId, CameraMask)], id| wanted.binary_search_by_key(&id, |it| it.0).ok();

        // What feeds one history may read another, so this goes on until it finds no more.
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            liveness.start(graph, |id| place(wanted, id).map_or(CameraMask::MAX, |index| wanted[index].1));
            for (id, pass) in Liveness::backwards(graph) {
                let quiet = scratch.quiet.binary_search_by_key(&id, |it| it.0).map(|index| scratch.quiet[index].1);
                liveness.pass(graph, id, pass, quiet.unwrap_or(pass.idle));
            }
            for (_, declared) in targets.lazy() {
                let Some(index) = place(wanted, declared.current) else { continue };
                has_grown |= std::mem::replace(&mut wanted[index].1, used(liveness, &declared)) != wanted[index].1;
            }
        }
        for &(history, cameras) in wanted.iter().filter(|_| !self.input.options.graph.reference) {
            graph.set_unwanted(history, !cameras & (self.input.cameras.all() | 1));
        }
        let to = &mut Destination { graph, commands, cameras: self.input.cameras, resources: self.store.resources() };
        Ok(targets.note_use(|declared| used(liveness, declared), to)?)
    }
}
