//! Compares what a pass finds in its bindings with what declared order gives it, and each pass that is fused into it.

use super::Replay;
use crate::{
    check::{
        Violation, cells,
        declared::{Covered, Turn, Value, drawn_size},
        require, violation,
    },
    graph::{Binding, Contents, PassId, Use},
};

impl Replay<'_> {
    pub(super) fn take_turn(&mut self, id: PassId, camera: usize) -> Result<Turn, Violation> {
        let name = self.frame.pass_name(id);
        let turn = self.expected.turns[id.index() * self.compiled.columns + camera].take();
        let turn = turn.ok_or_else(|| violation!(Order, "`{name}` runs twice, or for a camera that is not there"))?;
        require!(turn.cuts_before == self.cuts, Order, "`{name}` has moved across a cut");
        Ok(turn)
    }

    pub(super) fn reads(
        &mut self,
        id: PassId,
        camera: usize,
        turn: Turn,
        bindings: &[Binding],
    ) -> Result<(), Violation> {
        let frame = self.frame;
        let fused = frame.fused().iter().filter(|&&(pass, _)| self.compiled.fused_into(pass, camera) == Some(id));
        let run: Vec<PassId> = fused.map(|&(pass, _)| pass).collect();
        for &member in &run {
            let (pass, name) = (&frame.passes()[member.index()], frame.pass_name(member));
            let fills = |used: &Use| !used.usage.writes() || used.contents == Contents::Overwrite;
            let alike = drawn_size(frame, pass, camera) == drawn_size(frame, &frame.passes()[id.index()], camera);
            let suits = alike && pass.grain == 1 && !pass.keep && frame.uses(pass).iter().all(fills);
            require!(suits, Fusion, "`{name}` does not simply give a value for each pixel of the draw that it is in");
            let turn = self.take_turn(member, camera)?;
            self.reads_of(member, camera, turn, (id, &run), bindings)?;
        }
        self.reads_of(id, camera, turn, (id, &run), bindings)
    }

    /// `drawn` is the pass that has the bindings, and `run` those that are fused into it.
    fn reads_of(
        &mut self,
        id: PassId,
        camera: usize,
        turn: Turn,
        (drawn, run): (PassId, &[PassId]),
        bindings: &[Binding],
    ) -> Result<(), Violation> {
        let (frame, mut sees) = (self.frame, turn.sees.into_iter());
        let (name, bound) = (frame.pass_name(id), frame.uses(&frame.passes()[drawn.index()]));
        for (index, used) in frame.own_uses(id).iter().enumerate() {
            let Covered { range, contents, .. } = Covered::new(frame, &frame.passes()[id.index()], used, camera);
            let resource = frame.resource_name(used.resource);
            let index =
                if bound.get(index) == Some(used) { Some(index) } else { bound.iter().position(|it| it == used) };
            let is_lost = index.is_none() && id == drawn && used.usage.writes();
            require!(!is_lost, Fusion, "the draw of `{name}` does not write `{resource}`");
            for (cell, wanted) in cells(range).filter(|_| contents != Contents::Overwrite).zip(&mut sees) {
                if matches!(wanted, Value::Written(writer, column) if column == camera && run.contains(&writer)) {
                    let is_own = used.reach == 0 && !used.usage.is_attachment();
                    require!(
                        is_own,
                        Fusion,
                        "`{name}` needs more than its own pixel of `{resource}`, which is fused away"
                    );
                    continue;
                }
                let index =
                    index.ok_or_else(|| violation!(Fusion, "the draw that does `{name}` lacks `{resource}`"))?;
                self.compare((bindings[index].physical, cell), wanted, Some(id))?;
            }
        }
        Ok(())
    }
}
