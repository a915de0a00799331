//! The frame's segments, and the queue that they give each pass.

use super::{Dump, Queue, Segment, StepKind, reasons};
use crate::graph::Plan;

impl Dump {
    /// Takes the segments of the plan whose steps this dump has.
    pub(super) fn set_segments(&mut self, plan: &Plan) {
        let segments = plan.segments.iter().map(|segment| {
            let mut waits: Vec<u32> = segment.waits.into_iter().flatten().collect();
            waits.sort_unstable();
            let steps = segment.steps.range().map(|step| step as u32).collect();
            Segment { queue: segment.queue.into(), steps, waits, why: String::new() }
        });
        self.segments = segments.collect();
        self.explain_segments();
    }

    /// A dump that lists no segments is of a frame on one queue, which only its cuts divide.
    pub(super) fn assume_one_queue(&mut self) {
        let steps: Vec<u32> = (0..self.steps.len() as u32).collect();
        let runs = steps.split_inclusive(|&step| self.steps[step as usize].kind == StepKind::Cut);
        let segment =
            |steps: &[u32]| Segment { queue: Queue::Graphics, steps: steps.into(), waits: vec![], why: String::new() };
        self.segments = runs.map(segment).collect();
        self.explain_segments();
    }

    /// Gives each segment its reason, and each pass that ran its queue.
    fn explain_segments(&mut self) {
        let mut awaited = vec![false; self.segments.len()];
        self.segments.iter().flat_map(|segment| &segment.waits).for_each(|&other| awaited[other as usize] = true);
        // For each queue, whether its last segment so far ends in a cut, and whether it is waited for.
        let mut previous = [None; Queue::ALL.len()];
        let mut queues = Vec::with_capacity(self.steps.len());
        for (segment, awaited) in self.segments.iter_mut().zip(awaited) {
            let cut = segment.steps.last().is_some_and(|&step| self.steps[step as usize].kind == StepKind::Cut);
            let before = previous[segment.queue as usize].replace(reasons::SegmentEnd { cut, awaited });
            segment.why = reasons::segment(segment, before, self.declarations.threads);
            queues.extend(segment.steps.iter().map(|_| segment.queue));
        }
        for pass in self.cameras.iter_mut().chain([&mut self.once]).flat_map(|section| &mut section.passes) {
            pass.queue = pass.step.map(|step| queues[step as usize]);
        }
    }
}
