//! Matches a frame's passes to a structure's batches, and works out each one's status and scissor for each camera.
//!
//! This is all the compiling that a steady frame does.

use super::Structure;
use crate::graph::{
    CameraMask, Compiled, Declarations, Frustum, Outcome, Pass, PassId, PassProblem, Rect, Scope, Span, Status,
    error::Fault,
};

#[derive(Default)]
pub(in crate::graph) struct Decider {
    /// Empty until a pass has bounds.
    frustums: Vec<Frustum>,
    /// What [`Structure::active`] should be.
    active: Vec<CameraMask>,
}

impl Decider {
    /// Fills in the batches and outcomes of `compiled`, unless the passes turn out not to have this structure.
    pub fn decide(
        &mut self,
        structure: &Structure,
        frame: &Declarations,
        compiled: &mut Compiled,
    ) -> Result<bool, Fault> {
        // With the count as a constant, the loops over cameras vanish.
        match structure.columns() {
            1 => self.decide_for(1, structure, frame, compiled),
            columns => self.decide_for(columns, structure, frame, compiled),
        }
    }

    #[inline(always)]
    fn decide_for(
        &mut self,
        columns: usize,
        structure: &Structure,
        frame: &Declarations,
        compiled: &mut Compiled,
    ) -> Result<bool, Fault> {
        let (passes, batches, reference) =
            (frame.passes(), &structure.batches[..], structure.setting.options.reference);
        let cameras = CameraMask::MAX.unbounded_shr(CameraMask::BITS - structure.cameras.len() as u32);
        compiled.columns = columns;
        compiled.batches.resize(batches.len(), Span::default());
        compiled.outcomes.resize(passes.len() * columns, skipped(Status::Filtered));
        self.active.resize(batches.len(), 0);
        self.frustums.clear();
        let (spans, active) = (&mut compiled.batches[..batches.len()], &mut self.active[..batches.len()]);
        let outcomes = &mut compiled.outcomes[..passes.len() * columns];

        let (mut next, mut first_tied, mut in_view) = (0, 0, 0);
        for (index, (batch, sizes)) in batches.iter().zip(structure.sizes.chunks_exact(columns)).enumerate() {
            let present = if batch.scope == Scope::EachCamera { cameras } else { 1 };
            let (start, mut wanted) = (next, 0);
            while let Some(pass) = passes.get(next)
                && ((next > start && pass.repeats(&passes[next - 1])) || structure.suits(batch, frame, pass))
            {
                if pass.bounds.is_some() {
                    if !batch.boundable {
                        return Err(Fault::Pass(PassId(next as u32), PassProblem::BadBounds));
                    } else if self.frustums.is_empty() {
                        make_frustums(&mut self.frustums, frame);
                    }
                }
                let (listed, idle) = (pass.cameras & present, if reference { 0 } else { pass.idle });
                let runs = listed & !(pass.failed | pass.empty | pass.spared | idle);
                wanted |= runs;
                let bounds = pass.bounds.as_ref().filter(|_| !reference);
                for (camera, (outcome, &size)) in
                    outcomes[next * columns..][..columns].iter_mut().zip(sizes).enumerate()
                {
                    // Each arm stores its own outcome. One shared store would go through the stack, and stall.
                    let is_seen = match bounds {
                        _ if runs >> camera & 1 == 0 => {
                            let hidden =
                                || bounds.is_some_and(|it| pass.margin == 0 && !self.frustums[camera].meets(it));
                            *outcome = skipped(reason_to_skip(pass, listed, camera, hidden));
                            false
                        }
                        None => settle(outcome, Some(Rect::covering(size))),
                        Some(bounds) if pass.margin == 0 => {
                            settle(outcome, self.frustums[camera].scissor(bounds, size))
                        }
                        Some(bounds) => settle(
                            outcome,
                            Frustum::scissor_with_margin(&frame.cameras()[camera], bounds, size, pass.margin),
                        ),
                    };
                    in_view |= CameraMask::from(is_seen) << camera;
                }
                next += 1;
                if !batch.open {
                    break;
                }
            }
            if next == start {
                return Ok(false);
            }
            spans[index] = Span::between(start, next);
            active[index] = wanted;
            if !batch.tied_to_next {
                if in_view != wanted || first_tied != index {
                    active[first_tied..=index].iter_mut().for_each(|cameras| *cameras &= in_view);
                }
                (first_tied, in_view) = (index + 1, 0);
            }
        }
        Ok(next == passes.len())
    }

    /// Whether the plan of this structure has just the batches that are needed.
    #[inline]
    pub fn agrees_with(&self, structure: &Structure) -> bool {
        self.active == structure.active
    }

    /// Whether any pass had bounds.
    #[inline]
    pub fn saw_bounds(&self) -> bool {
        !self.frustums.is_empty()
    }

    /// Gives a structure the batches that are needed.
    pub fn complete(&self, structure: &mut Structure) {
        structure.active.clone_from(&self.active);
    }
}

#[cold]
fn make_frustums(frustums: &mut Vec<Frustum>, frame: &Declarations) {
    frustums.extend(frame.cameras().iter().map(Frustum::new));
}

/// Whether the pass is in view.
#[inline(always)]
fn settle(outcome: &mut Outcome, scissor: Option<Rect>) -> bool {
    *outcome = scissor.map_or(skipped(Status::Offscreen), |scissor| Outcome { status: Status::Ran, scissor });
    scissor.is_some()
}

#[inline(always)]
fn skipped(status: Status) -> Outcome {
    Outcome { status, scissor: Rect::default() }
}

/// Of a pass that would not run even in view.
#[inline(always)]
fn reason_to_skip(pass: &Pass, listed: CameraMask, camera: usize, is_offscreen: impl Fn() -> bool) -> Status {
    let has = |mask: CameraMask| mask >> camera & 1 != 0;
    match () {
        () if !has(listed) => Status::Filtered,
        () if has(pass.failed) => Status::Failed,
        () if has(pass.empty) => Status::Empty,
        () if has(pass.spared) => Status::Cached,
        () if is_offscreen() => Status::Offscreen,
        () => Status::Idle,
    }
}
