//! Writes the levels out as steps and segments.

use super::{
    Structure,
    barriers::Tracker,
    render_pass,
    schedule::{Group, Schedule},
    tasks::{Job, Task, Work},
    waits::{Level, PerQueue},
};
use crate::graph::{Plan, Queue, Segment, Span, Step};

#[derive(Default)]
pub(super) struct Signallers {
    /// Each level that is waited for, in order, with the segment that it ends.
    segments: Vec<(u32, u32)>,
}

struct Emitter<'a> {
    structure: &'a Structure,
    plan: &'a mut Plan,
    work: &'a Work,
    schedule: &'a Schedule,
    queue: Queue,
    /// Whether the last segment can take more steps.
    open: bool,
    /// How many tasks are written, and at how many the next recording thread takes over.
    tasks: usize,
    next_thread: usize,
}

pub(super) fn emit(
    structure: &Structure,
    plan: &mut Plan,
    work: &Work,
    schedule: &Schedule,
    tracker: &mut Tracker,
    signallers: &mut Signallers,
) {
    plan.steps.clear();
    plan.segments.clear();
    plan.render_passes.clear();
    plan.attachments.clear();
    signallers.segments.clear();
    tracker.transfers.sort_unstable_by_key(|&(level, it)| (level, it.physical, it.range.mip, it.range.layer));
    let mut releases = tracker.transfers.chunk_by(|a, b| a.0 == b.0).peekable();

    let (queue, open) = (Queue::Graphics, false);
    let mut emitter = Emitter { structure, plan, work, schedule, queue, open, tasks: 0, next_thread: 0 };
    emitter.take_turns();
    emitter.start_segment(PerQueue::default());
    emitter.full_barrier_for_reference();
    // The frame's start and end are levels with no work.
    let mut all_groups = schedule.levels();
    for (index, level) in (0..).zip(&tracker.waits.levels) {
        let groups = if index == 0 { &[] } else { all_groups.next().unwrap_or_default() };
        emitter.level(level, tracker.waits.of(index), groups, signallers);
        if let Some(released) = releases.next_if(|released| released[0].0 == index) {
            let start = emitter.plan.barriers.len();
            emitter.plan.barriers.extend(released.iter().map(|&(_, barrier)| barrier));
            emitter.push(Step::Barriers(Span::between(start, emitter.plan.barriers.len())));
        }
        if level.signals {
            emitter.ensure_open();
            let last = emitter.plan.segments.len() - 1;
            (emitter.plan.segments[last].signals, emitter.open) = (true, false);
            signallers.segments.push((index, last as u32));
        }
    }
    emitter.ensure_open();
    let mut end = plan.steps.len() as u32;
    for segment in plan.segments.iter_mut().rev() {
        segment.steps.len = std::mem::replace(&mut end, segment.steps.start) - segment.steps.start;
    }
}

impl Emitter<'_> {
    #[inline]
    fn level(&mut self, level: &Level, waits: Option<PerQueue>, groups: &[Group], signallers: &Signallers) {
        self.open &= std::mem::replace(&mut self.queue, level.queue) == level.queue;
        if let Some(waits) = waits {
            let segment_of = |level| signallers.segments[signallers.segments.partition_point(|it| it.0 < level)].1;
            self.start_segment(waits.map(|level| level.map(segment_of)));
        }
        if self.tasks >= self.next_thread && !groups.is_empty() {
            self.take_turns();
        }
        if level.barriers.len > 0 {
            self.push(Step::Barriers(level.barriers));
        }
        for group in groups {
            if self.tasks >= self.next_thread {
                self.take_turns();
            }
            self.group(group);
            self.full_barrier_for_reference();
            self.tasks += group.tasks.len as usize;
        }
    }

    /// Ends one recording thread's share of the tasks.
    fn take_turns(&mut self) {
        let share = self.schedule.order.len().div_ceil(self.structure.setting.threads).max(1);
        self.next_thread = (self.tasks / share + 1) * share;
        self.open &=
            self.plan.segments.last().is_some_and(|segment| segment.steps.start as usize == self.plan.steps.len());
    }

    /// Its length is filled in once all the steps are written.
    #[cold]
    fn start_segment(&mut self, waits: PerQueue) {
        let steps = Span { start: self.plan.steps.len() as u32, len: 0 };
        self.plan.segments.push(Segment { queue: self.queue, steps, waits, signals: false });
        self.open = true;
    }

    #[inline]
    fn ensure_open(&mut self) {
        if !self.open {
            self.start_segment(PerQueue::default());
        }
    }

    #[inline]
    fn push(&mut self, step: Step) {
        self.ensure_open();
        self.plan.steps.push(step);
    }

    #[inline]
    fn full_barrier_for_reference(&mut self) {
        if self.structure.setting.options.reference {
            self.push(Step::FullBarrier);
        }
    }

    #[inline]
    fn group(&mut self, group: &Group) {
        let tasks = group.tasks.of(&self.schedule.order);
        let first = self.work.task(tasks[0]);
        let bindings = first.bindings.of(&self.plan.bindings);
        let step = match first.job {
            Job::Draw(_) => return self.render_pass(group, tasks),
            Job::Run(node) => Step::Run(node),
            Job::Cut(node) => Step::Cut(node),
            Job::Copy => Step::Copy { from: bindings[0].physical, to: bindings[1].physical, range: bindings[0].range },
            Job::Clear | Job::Poison => {
                Step::Clear { target: bindings[0].physical, range: bindings[0].range, poison: first.job == Job::Poison }
            }
        };
        self.push(step);
        self.open &= !matches!(step, Step::Cut(_));
    }

    #[inline]
    fn render_pass(&mut self, group: &Group, tasks: &[u32]) {
        let index = self.plan.render_passes.len() as u32;
        render_pass::add(self.structure, self.plan, self.work, tasks, group.split);
        self.push(Step::BeginRendering(index));
        let mut pixels = render_pass::Pixels::default();
        for &task in tasks {
            if let task @ Task { job: Job::Draw(node), .. } = *self.work.task(task) {
                if !self.work.is_input.is_empty() && pixels.need_barrier(self.plan, &task) {
                    self.plan.steps.push(Step::LocalBarrier);
                }
                self.plan.nodes[node.index()].render_pass = Some(index);
                self.plan.steps.push(Step::Run(node));
            }
        }
        self.plan.steps.push(Step::EndRendering);
    }
}
