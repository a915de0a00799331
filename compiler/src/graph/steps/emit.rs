//! Writes the schedule out as steps, with barriers and each attachment's load and store.

use super::{
    Structure,
    barriers::{Next, Tracker, cut_state, host_state},
    merge::attachments,
    place::Placer,
    schedule::{Group, Schedule},
    tasks::{Job, Task, Work},
};
use crate::graph::{
    Attachment, ClearValue, Contents, Load, NodeId, PhysicalId, Plan, RenderPass, Span, State, Step, Store,
};

struct Emitter<'a> {
    structure: &'a Structure,
    plan: &'a mut Plan,
    work: &'a Work,
    placer: &'a Placer,
    tracker: &'a mut Tracker,
}

pub(super) fn emit(
    structure: &Structure,
    plan: &mut Plan,
    work: &Work,
    schedule: &Schedule,
    placer: &Placer,
    tracker: &mut Tracker,
) {
    plan.steps.clear();
    plan.barriers.clear();
    plan.render_passes.clear();
    plan.attachments.clear();
    plan.steps.push(Step::FullBarrier);
    tracker.reset(plan, work);
    let imports = |plan: &Plan, index: usize| {
        let physical = &plan.physicals[index];
        physical.imported.then(|| structure.resources[physical.resource.index()].import).flatten()
    };
    for (index, physical) in plan.physicals.iter().enumerate() {
        if let Some(import) = imports(plan, index) {
            tracker.assume(work, PhysicalId(index as u32), &physical.extent, import.entry);
        }
    }

    let mut emitter = Emitter { structure, plan, work, placer, tracker };
    for group in &schedule.groups {
        emitter.group(group, group.tasks.of(&schedule.order));
        if structure.options.reference {
            emitter.plan.steps.push(Step::FullBarrier);
        }
    }
    for index in 0..emitter.plan.physicals.len() {
        if let Some(import) = imports(emitter.plan, index) {
            emitter.want_for_host(PhysicalId(index as u32), import.exit);
        }
    }
    tracker.flush(plan, work, placer, Next::EndOfFrame);
}

impl Emitter<'_> {
    #[inline]
    fn group(&mut self, group: &Group, tasks: &[u32]) {
        let first = self.work.task(tasks[0]);
        if let Job::Cut(node) = first.job {
            return self.cut(node);
        }
        for binding in tasks.iter().flat_map(|&task| self.work.task(task).bindings.of(&self.plan.bindings)) {
            let discards = binding.contents != Contents::Keep;
            self.tracker.want(self.work, binding.physical, binding.range, binding.state, discards);
        }
        self.tracker.flush(self.plan, self.work, self.placer, Next::Group);

        let bindings = first.bindings.of(&self.plan.bindings);
        let step = match first.job {
            Job::Draw(_) => return self.render_pass(group, tasks),
            Job::Run(node) | Job::Cut(node) => Step::Run(node),
            Job::Copy => Step::Copy { from: bindings[0].physical, to: bindings[1].physical, range: bindings[0].range },
            Job::Clear | Job::Poison => {
                let (target, poison) = (bindings[0].physical, first.job == Job::Poison);
                let garbage = || ClearValue::garbage(&self.plan.physicals[target.index()].extent);
                let value = if poison { garbage() } else { self.clear_value(target) };
                Step::Clear { target, range: bindings[0].range, value, poison }
            }
        };
        self.plan.steps.push(step);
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
        let attachments = Span::between(start, list.len());
        self.plan.attachments = list;
        self.plan.render_passes.push(RenderPass { attachments, size: [width, height], split: group.split });
        self.plan.steps.push(Step::BeginRendering(index));
        for &task in tasks {
            if let Task { job: Job::Draw(node), .. } = *self.work.task(task) {
                self.plan.nodes[node.index()].render_pass = Some(index);
                self.plan.steps.push(Step::Run(node));
            }
        }
        self.plan.steps.push(Step::EndRendering);
    }

    fn cut(&mut self, id: NodeId) {
        let node = self.plan.nodes[id.index()];
        let handovers = self.structure.batches[node.batch as usize].handovers.of(&self.structure.handovers);
        for (index, handover) in node.bindings.range().zip(handovers) {
            if let Some(give) = handover.give {
                self.want_for_host(self.plan.bindings[index].physical, cut_state(give));
            }
        }
        self.tracker.flush(self.plan, self.work, self.placer, Next::Cut);
        self.plan.steps.push(Step::Cut(id));
        for (binding, handover) in node.bindings.of(&self.plan.bindings).iter().zip(handovers) {
            let extent = &self.plan.physicals[binding.physical.index()].extent;
            self.tracker.assume(self.work, binding.physical, extent, cut_state(handover.take));
        }
    }

    fn want_for_host(&mut self, physical: PhysicalId, state: State) {
        let extent = &self.plan.physicals[physical.index()].extent;
        self.tracker.want(self.work, physical, extent.whole(), host_state(state, extent), false);
    }

    fn clear_value(&self, physical: PhysicalId) -> ClearValue {
        self.structure.resources[self.plan.physicals[physical.index()].resource.index()].clear
    }
}
