//! The passes of frames that are still in flight, kept until the GPU has timed them.

use super::{PassReport, Renderer};

/// More than any host keeps in flight.
const MOST_FRAMES: usize = 16;

impl Renderer {
    /// Notes the passes of the frame that was just recorded.
    pub(super) fn await_timings(&mut self) {
        let Some(frame) = self.recording.frame.filter(|_| self.options.time_passes) else { return };
        let tagged = |pass: PassReport| {
            let tag = self.work.lowered.graph.passes()[pass.id.index()].tag;
            (pass, tag)
        };
        let passes = self.passes().into_iter().map(tagged).collect();
        if self.records.timings.len() == MOST_FRAMES {
            self.records.timings.pop_front();
        }
        self.records.timings.push_back((frame, passes));
    }

    /// The number and the passes of the newest finished frame, if [`Options::time_passes`](crate::Options) was set for
    /// it. Unlike [`Renderer::passes`], it has GPU times while later frames are in flight. It never waits.
    pub fn timed_passes(&self) -> Option<(u64, Vec<PassReport>)> {
        let (frame, passes) =
            self.records.timings.iter().find(|(frame, _)| self.work.lowering.counts.measured_frame == Some(*frame))?;
        let measured = |(pass, tag): &(PassReport, u64)| {
            let camera = pass.camera.unwrap_or(0);
            let gpu_time = self.work.lowering.counts.time(Some(*frame), pass.id, camera);
            PassReport {
                gpu_time,
                shaded: self.work.lowering.counts.samples(*tag, camera).unwrap_or(pass.shaded),
                ..pass.clone()
            }
        };
        Some((*frame, passes.iter().map(measured).collect()))
    }
}
