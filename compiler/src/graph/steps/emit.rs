//! Writes the levels out as steps and segments, with each attachment's load and store.

use super::{
    Structure,
    barriers::Tracker,
    merge::attachments,
    schedule::{Group, Schedule},
    tasks::{Job, Task, Work},
    waits::{Level, PerQueue},
};
use crate::graph::{
    Attachment, ClearValue, Contents, Load, PhysicalId, Plan, Queue, RenderPass, Segment, Span, Step, Store,
};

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
    let all_groups = [&[][..]].into_iter().chain(schedule.levels()).chain([&[][..]]);
    for ((index, level), groups) in (0..).zip(&tracker.waits.levels).zip(all_groups) {
        emitter.level(level, groups, signallers);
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
    fn level(&mut self, level: &Level, groups: &[Group], signallers: &Signallers) {
        self.open &= std::mem::replace(&mut self.queue, level.queue) == level.queue;
        if level.waits != PerQueue::default() {
            let segment_of = |level| signallers.segments[signallers.segments.partition_point(|it| it.0 < level)].1;
            self.start_segment(level.waits.map(|level| level.map(segment_of)));
        }
        let mut barriers = Some(level.barriers).filter(|barriers| barriers.len > 0).map(Step::Barriers);
        for group in groups {
            if self.tasks >= self.next_thread {
                self.take_turns();
            }
            barriers.take().into_iter().for_each(|step| self.push(step));
            self.group(group);
            self.full_barrier_for_reference();
            self.tasks += group.tasks.len as usize;
        }
        barriers.into_iter().for_each(|step| self.push(step));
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
                let (target, poison) = (bindings[0].physical, first.job == Job::Poison);
                let garbage = || ClearValue::garbage(&self.plan.physicals[target.index()].extent);
                let value = if poison { garbage() } else { self.clear_value(target) };
                Step::Clear { target, range: bindings[0].range, value, poison }
            }
        };
        self.push(step);
        self.open &= !matches!(step, Step::Cut(_));
    }

    #[inline]
    fn render_pass(&mut self, group: &Group, tasks: &[u32]) {
        let (first, last) = (self.work.task(tasks[0]), self.work.task(tasks[tasks.len() - 1]));
        let mut list = std::mem::take(&mut self.plan.attachments);
        let start = list.len();
        for (&binding, ending) in attachments(self.plan, first).zip(attachments(self.plan, last)) {
            let load = match binding.contents {
                Contents::Keep => Load::Load,
                Contents::Overwrite => Load::DontCare,
                Contents::Clear => Load::Clear(self.clear_value(binding.physical)),
            };
            let store = match (binding.usage.writes(), ending.needed) {
                (false, _) => Store::None,
                (true, true) => Store::Store,
                (true, false) => Store::DontCare,
            };
            list.push(Attachment { binding, load, store });
        }
        let target = &list[start].binding;
        let image = self.plan.physicals[target.physical.index()].extent.image();
        let [width, height, _] = image.map_or([1; 3], |info| info.mip_size(target.range.mip));

        let index = self.plan.render_passes.len() as u32;
        let (attachments, size) = (Span::between(start, list.len()), [width, height]);
        self.plan.attachments = list;
        self.plan.render_passes.push(RenderPass { attachments, size, split: group.split, secondary: first.secondary });
        self.push(Step::BeginRendering(index));
        for &task in tasks {
            if let Task { job: Job::Draw(node), .. } = *self.work.task(task) {
                self.plan.nodes[node.index()].render_pass = Some(index);
                self.push(Step::Run(node));
            }
        }
        self.push(Step::EndRendering);
    }

    fn clear_value(&self, physical: PhysicalId) -> ClearValue {
        self.structure.resources[self.plan.physicals[physical.index()].resource.index()].clear
    }
}
