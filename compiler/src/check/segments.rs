//! What the waits between segments prove.
//!
//! A semaphore's signal covers all that its queue was given before, and a wait holds back all that its queue is given
//! after. So what is known when a segment starts is one number for each queue: the last segment there that has
//! finished. These are vector clocks, and a wait is implied by others if the clock reaches as far without it.

use super::{Violation, require};
use crate::graph::{Compiled, Plan, Queue, Segment, Step};

/// For each queue, the last segment that is known to have finished.
type Clock = [Option<u32>; 3];

/// Where a segment stands among the others. The default is the frame's first.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub segment: u32,
    pub queue: Queue,
    finished: Clock,
}

impl Position {
    /// Whether semaphores alone put all of this segment after that one. Barriers do not count.
    pub fn follows(&self, queue: Queue, segment: u32) -> bool {
        self.finished[queue as usize] >= Some(segment)
    }
}

/// Checks the segments apart from what their steps do, and gives the position of each.
pub(super) fn check(compiled: &Compiled) -> Result<Vec<Position>, Violation> {
    let plan = &compiled.plan;
    check_partition(plan)?;
    let mut positions: Vec<Position> = Vec::with_capacity(plan.segments.len());
    let mut awaited = vec![false; plan.segments.len()];
    let mut latest: Clock = [None; 3];
    for (index, segment) in (0..).zip(&plan.segments) {
        let queue = segment.queue;
        let allowed = queue == Queue::Graphics || !compiled.options.reference;
        require!(allowed, Queue, "segment {index} of the reference frame is on the {queue} queue");
        let previous = latest[queue as usize].replace(index);
        let inherited = previous.map_or([None; 3], |previous| positions[previous as usize].finished);
        let position = Position { segment: index, queue, finished: wait(index, segment, inherited, &positions)? };
        let in_frame = queue == Queue::Graphics || position.follows(Queue::Graphics, 0);
        require!(in_frame, Wait, "segment {index} may start before earlier frames and uploads have finished");
        segment.waits.iter().flatten().for_each(|&other| awaited[other as usize] = true);
        positions.push(position);
    }

    for ((index, segment), awaited) in (0..).zip(&plan.segments).zip(awaited) {
        require!(segment.signals || !awaited, Segments, "segment {index} is waited for, and never signals");
        require!(awaited || !segment.signals, Segments, "segment {index} signals, and nothing waits for it");
        let in_frame =
            segment.queue == Queue::Graphics || positions.last().is_some_and(|last| last.follows(segment.queue, index));
        require!(in_frame, Wait, "segment {index} may still run when the frame's last segment has finished");
    }
    Ok(positions)
}

fn check_partition(plan: &Plan) -> Result<(), Violation> {
    let ends = [plan.segments.first(), plan.segments.last()].map(|end| end.map(|segment| segment.queue));
    require!(ends == [Some(Queue::Graphics); 2], Segments, "the frame does not start and end on the graphics queue");
    let mut next = 0;
    for (index, segment) in plan.segments.iter().enumerate() {
        let range = segment.steps.range();
        let adjoins = range.start == next && range.end <= plan.steps.len();
        require!(adjoins, Segments, "segment {index} has steps {range:?}, and the next is {next}");
        next = range.end;
        if let Some(cut) = range.clone().find(|&step| matches!(plan.steps[step], Step::Cut(_))) {
            require!(cut + 1 == next, Segments, "segment {index} goes on after a cut");
            // The host's work comes after the segment, so the signal would not cover it.
            require!(!segment.signals, Segments, "segment {index} ends in a cut, and signals");
        }
    }
    require!(next == plan.steps.len(), Segments, "step {next} is in no segment");
    Ok(())
}

/// The clock after a segment's waits.
fn wait(index: u32, segment: &Segment, inherited: Clock, earlier: &[Position]) -> Result<Clock, Violation> {
    let waits = || Queue::ALL.into_iter().zip(segment.waits).filter_map(|(queue, other)| Some((queue, other?)));
    let mut clock = inherited;
    for (queue, other) in waits() {
        let sound = queue != segment.queue && earlier.get(other as usize).is_some_and(|other| other.queue == queue);
        require!(sound, Segments, "segment {index} cannot wait for segment {other} on the {queue} queue");
        let known = earlier[other as usize].finished;
        clock = std::array::from_fn(|queue| clock[queue].max(known[queue]));
    }
    for (queue, other) in waits() {
        let adds = clock[queue as usize] < Some(other);
        require!(adds, Wait, "segment {index} waits for segment {other}, which other waits imply");
        clock[queue as usize] = Some(other);
    }
    Ok(clock)
}
