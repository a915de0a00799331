//! Readers that the host adds to look at a frame.
//!
//! A tap is an ordinary reader of a whole mip, so the graph itself keeps the image's writers, draws them unfused and
//! shades all of them. Nothing else in lowering or in the compiler knows of taps.

use framewright_compiler::graph::{PassId, Scope, Usage, Use};
use framewright_schema::Phase;

use super::{commands::Action, context::Lowering, watches::Tap};
use crate::{Error, pass::Run};

impl Lowering<'_> {
    /// Declares a phase's passes one at a time, so that readers can go in between.
    #[cold]
    pub(super) fn watched_phase(&mut self, phase: Phase) -> Result<(), Error> {
        let runs = self.input.passes.runs(phase);
        let singles = runs.flat_map(|run| run.passes.chunks(1).map(move |passes| Run { passes, ..run }));
        for (index, run) in singles.enumerate() {
            self.run(&run)?;
            let mut declared = (0..self.out.graph.passes().len() as u32).map(PassId);
            let pass = declared.rfind(|&id| self.out.commands.author(id).is_some());
            if let Some(mut survey) = self.state.survey.take_if(|_| self.state.is_surveying) {
                let surveyed = pass.map_or(Ok(()), |pass| self.survey(&mut survey, pass));
                self.state.survey = Some(survey);
                surveyed?;
            }
            self.declare_taps(Some((phase, index)))?;
        }
        Ok(())
    }

    /// Declares the readers that follow a pass, or else those of the end of the frame.
    pub fn declare_taps(&mut self, after: Option<(Phase, usize)>) -> Result<(), Error> {
        for index in 0..self.state.taps.len() {
            let Tap { after: own, scope, camera, from, to } = self.state.taps[index];
            if own != after {
                continue;
            }
            let (name, from, action) = match to {
                Some(_) => ("read back", self.one_sample(from, scope)?, Action::Copy),
                None => ("output", from, Action::Nothing),
            };
            let cameras = if scope == Scope::EachCamera { 1 << camera } else { 1 };
            let pass = self.out.graph.transfer(name).scope(scope).cameras(cameras).keep().uses(from);
            let pass = to.iter().fold(pass, |pass, &to| pass.uses(Use::new(to, Usage::TransferWrite).overwrite()));
            self.out.commands.add(pass.id(), action);
        }
        Ok(())
    }
}
