//! From a compiled frame to its dump.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{
    Attachment, Barrier, Dump, Heap, Input, Load, Note, Origin, Pass, Queue, RenderPass, Resource, Section, Step,
    StepKind, Traffic,
    passes::{self, Row},
    reasons::{self, Names},
    traffic,
};
use crate::graph::{self, Compiled, Declarations, Memory, NodeId, PassId, PhysicalId, Plan, Rect};

/// The row of each declared pass and camera.
type Ids = FxHashMap<(u32, Option<usize>), u32>;

impl Dump {
    /// Describes `compiled`, which must have come from `frame` and `memory`.
    ///
    /// `annotate` is called for each pass and camera, with no camera for a pass that runs once a frame.
    pub fn new(
        frame: &Declarations,
        compiled: &Compiled,
        memory: &dyn Memory,
        mut annotate: impl FnMut(PassId, Option<usize>, &mut Note),
    ) -> Self {
        Self::annotated(frame, compiled, memory, &mut annotate)
    }

    fn annotated(
        frame: &Declarations,
        compiled: &Compiled,
        memory: &dyn Memory,
        annotate: &mut dyn FnMut(PassId, Option<usize>, &mut Note),
    ) -> Self {
        let plan = &compiled.plan;
        let names = Names { frame, compiled };
        let mut rows = passes::rows(frame, compiled, annotate);
        let ids: Ids = rows.iter().map(|row| ((row.pass.declared, row.camera), row.pass.id)).collect();
        let steps = steps(&names, &ids, &mut rows);
        count_traffic(&names, &ids, &mut rows);
        join_fused(compiled, &ids, &mut rows);
        let moved = rows.iter().map(|row| row.pass.traffic).chain(steps.iter().map(|step| step.traffic));

        let cameras = frame.cameras().iter().enumerate().map(|(index, camera)| Section {
            name: frame.camera_name(index).into(),
            size: Some(camera.size),
            ..Section::default()
        });
        let mut dump = Self {
            estimated: plan.estimated,
            transient_bytes: plan.heap_bytes(),
            unaliased_bytes: plan.unaliased_bytes(),
            peak_live_bytes: plan.peak_live_bytes(),
            traffic: Some(moved.flatten().sum()),
            cameras: cameras.collect(),
            steps,
            render_passes: plan.render_passes.iter().map(|each| render_pass(&names, each)).collect(),
            heaps: (plan.heaps.iter())
                .map(|heap| Heap { bytes: heap.bytes, class: heap.class, dedicated: heap.dedicated })
                .collect(),
            leftover: Some(plan.leftover.into()),
            declarations: Input::new(frame, compiled, memory),
            ..Self::default()
        };
        for row in rows {
            dump.section(row.camera).passes.push(row.pass);
        }
        for ((id, physical), steps) in (0..).zip(&plan.physicals).zip(lifetimes(plan)) {
            dump.section(physical.camera.map(usize::from)).resources.push(resource(&names, id, physical, steps));
        }
        dump.cameras.iter_mut().chain([&mut dump.once]).for_each(finish);
        dump.count_fused_images();
        dump.set_segments(plan);
        dump
    }

    /// A fused pass's image takes no memory, which is one more way of sharing it.
    fn count_fused_images(&mut self) {
        let bytes: FxHashMap<u32, u64> = self.resources().map(|resource| (resource.id, resource.bytes)).collect();
        for section in self.cameras.iter_mut().chain([&mut self.once]) {
            let uses = section.passes.iter().filter(|pass| pass.fused.is_some()).flat_map(|pass| &pass.uses);
            let spared: u64 =
                uses.filter(|used| used.usage.writes()).filter_map(|used| bytes.get(&used.resource)).sum();
            section.unaliased_bytes += spared;
            self.unaliased_bytes += spared;
        }
    }

    fn section(&mut self, camera: Option<usize>) -> &mut Section {
        camera.and_then(|camera| self.cameras.get_mut(camera)).unwrap_or(&mut self.once)
    }
}

/// Describes the steps, and tells each pass which one runs it.
fn steps(names: &Names, ids: &Ids, rows: &mut [Row]) -> Vec<Step> {
    let (compiled, plan) = (names.compiled, &names.compiled.plan);
    let mut next = None;
    let mut steps = Vec::with_capacity(plan.steps.len());
    let queued = plan.segments.iter().flat_map(|segment| segment.steps.range().map(|index| (index, segment.queue)));
    for (index, queue) in queued.rev() {
        let step = plan.steps[index];
        if let graph::Step::Run(node) | graph::Step::Cut(node) = step {
            let camera = plan.nodes[node.index()].camera.map(usize::from);
            let running: Vec<_> = compiled.running(node).filter_map(|(pass, _)| ids.get(&(pass.0, camera))).collect();
            running.iter().for_each(|&&id| rows[id as usize].pass.step = Some(index as u32));
            next = running.first().map(|&&id| id).or(next);
        }
        steps.push(describe(names, index, queue, next.map(|id| &rows[id as usize].pass)));
    }
    steps.reverse();
    steps
}

fn count_traffic(names: &Names, ids: &Ids, rows: &mut [Row]) {
    let Names { frame, compiled } = *names;
    let mut add = |row: u32, more: Traffic| {
        let traffic = rows[row as usize].pass.traffic.get_or_insert_default();
        *traffic = *traffic + more;
    };
    // The open render pass, the first and last rows in it, and what they draw.
    let (mut open, mut ends, mut drawn) = (0, None, Rect::default());
    for &step in &compiled.plan.steps {
        match step {
            graph::Step::BeginRendering(index) => (open, ends, drawn) = (index as usize, None, Rect::default()),
            graph::Step::Run(id) => {
                let node = &compiled.plan.nodes[id.index()];
                for (pass, scissor) in compiled.running(id) {
                    let Some(&row) = ids.get(&(pass.0, node.camera.map(usize::from))) else { continue };
                    add(row, traffic::of_pass(frame, compiled, node, pass, scissor));
                    ends.get_or_insert([row; 2])[1] = row;
                    drawn = drawn.union(scissor);
                }
            }
            graph::Step::EndRendering => {
                let moved = traffic::of_render_pass(frame, compiled, open, drawn);
                ends.into_iter().flatten().zip(moved).for_each(|(row, moved)| add(row, moved));
            }
            _ => {}
        }
    }
}

/// Points each fused pass at the one that does its work.
fn join_fused(compiled: &Compiled, ids: &Ids, rows: &mut [Row]) {
    for index in 0..rows.len() {
        let Row { camera, pass } = &rows[index];
        let into = compiled.fused_into(PassId(pass.declared), camera.unwrap_or(0));
        let Some(&into) = into.and_then(|into| ids.get(&(into.0, *camera))) else { continue };
        let step = rows[into as usize].pass.step;
        (rows[index].pass.fused, rows[index].pass.step) = (step.map(|_| into), step);
    }
}

fn describe(names: &Names, index: usize, queue: graph::Queue, next: Option<&Pass>) -> Step {
    let (region, traffic) = traffic::of_step(names.compiled, names.compiled.plan.steps[index]);
    let plain = |kind| Step {
        kind,
        why: String::new(),
        remedy: String::new(),
        region: region.map(|region| [region.x, region.y, region.width, region.height]),
        traffic,
        pass: next.map(|pass| pass.id),
        resources: Vec::new(),
        barriers: Vec::new(),
    };
    match names.compiled.plan.steps[index] {
        graph::Step::FullBarrier => Step { why: reasons::full_barrier(index).into(), ..plain(StepKind::FullBarrier) },
        graph::Step::Barriers(span) => {
            let barriers = span.of(&names.compiled.plan.barriers).iter().map(|barrier| Barrier {
                resource: barrier.physical.0,
                range: barrier.range.into(),
                src: barrier.src.into(),
                dst: barrier.dst.into(),
                hazard: barrier.hazard.into(),
                queues: barrier.queues.map(|queues| queues.map(Queue::from)),
                why: names.barrier(barrier, queue),
            });
            Step { barriers: barriers.collect(), ..plain(StepKind::Barriers) }
        }
        graph::Step::Clear { target, poison, .. } => {
            let (why, remedy) = names.clear(target, poison);
            Step { why, remedy, resources: vec![target.0], ..plain(StepKind::Clear) }
        }
        graph::Step::Copy { from, to, .. } => {
            let (why, remedy) = names.copy(to);
            Step { why, remedy, resources: vec![from.0, to.0], ..plain(StepKind::Copy) }
        }
        graph::Step::BeginRendering(_) => plain(StepKind::BeginRendering),
        graph::Step::Run(node) if names.compiled.running(node).next().is_none() => {
            Step { why: reasons::EMPTY_RUN.into(), pass: None, ..plain(StepKind::Run) }
        }
        graph::Step::Run(_) => plain(StepKind::Run),
        graph::Step::LocalBarrier => Step { why: reasons::LOCAL_BARRIER.into(), ..plain(StepKind::LocalBarrier) },
        graph::Step::EndRendering => plain(StepKind::EndRendering),
        graph::Step::Cut(_) => plain(StepKind::Cut),
    }
}

fn render_pass(names: &Names, render_pass: &graph::RenderPass) -> RenderPass {
    let attachments =
        render_pass.attachments.of(&names.compiled.plan.attachments).iter().map(|attachment| Attachment {
            resource: attachment.binding.physical.0,
            range: attachment.view.into(),
            load: match attachment.load {
                graph::Load::Load => Load::Load,
                graph::Load::Clear(_) => Load::Clear,
                graph::Load::DontCare => Load::DontCare,
            },
            store: attachment.store.into(),
            why: reasons::attachment(attachment),
        });
    let area = render_pass.area.and_then(|area| names.frame.area(area.resource, area.camera.into(), area.mip));
    RenderPass {
        size: area.map_or(render_pass.size, |[width, height, _]| [width, height]),
        multiview: render_pass.multiview,
        why: names.split(render_pass.split),
        secondary: render_pass.secondary,
        attachments: attachments.collect(),
    }
}

/// The first and last step of each physical resource. What a render pass uses is in use for all of it.
fn lifetimes(plan: &Plan) -> Vec<Option<[u32; 2]>> {
    let mut lifetimes = vec![None; plan.physicals.len()];
    let bound = |node: NodeId| plan.nodes[node.index()].bindings.of(&plan.bindings).iter().map(|bound| bound.physical);
    let mut used: Vec<PhysicalId> = Vec::new();
    let mut begun = None;
    for (index, &step) in (0..).zip(&plan.steps) {
        match step {
            graph::Step::Clear { target, .. } => used.push(target),
            graph::Step::Copy { from, to, .. } => used.extend([from, to]),
            graph::Step::Run(node) | graph::Step::Cut(node) => used.extend(bound(node)),
            graph::Step::BeginRendering(_) => begun = Some(index),
            graph::Step::FullBarrier
            | graph::Step::Barriers(_)
            | graph::Step::LocalBarrier
            | graph::Step::EndRendering => {}
        }
        if begun.is_none() || step == graph::Step::EndRendering {
            let first = begun.take().unwrap_or(index);
            used.drain(..).for_each(|physical| lifetimes[physical.index()].get_or_insert([first; 2])[1] = index);
        }
    }
    lifetimes
}

fn resource(names: &Names, id: u32, physical: &graph::Physical, steps: Option<[u32; 2]>) -> Resource {
    Resource {
        name: names.frame.resource_name(physical.resource).into(),
        bytes: physical.placement.map_or(physical.extent.bytes(), |placed| placed.needs.bytes),
        first: None,
        last: None,
        heap: physical.placement.map(|placed| placed.heap),
        offset: physical.placement.map(|placed| placed.offset),
        id,
        extent: physical.extent.into(),
        imported: physical.imported,
        origin: match physical.origin {
            graph::Origin::Declared => Origin::Declared,
            graph::Origin::Renamed(_) => Origin::Renamed,
            graph::Origin::Snapshot(_) => Origin::Snapshot,
        },
        why: names.physical(PhysicalId(id)),
        steps,
    }
}

/// Puts the passes in the order that they run, and works out what depends on that order.
fn finish(section: &mut Section) {
    let mut step = None;
    let mut keyed: Vec<_> = std::mem::take(&mut section.passes)
        .into_iter()
        .map(|pass| {
            step = pass.step.or(step);
            (step, pass)
        })
        .collect();
    keyed.sort_by_key(|(step, _)| *step);
    section.passes = keyed.into_iter().map(|(_, pass)| pass).collect();

    let mut users = FxHashMap::default();
    for (index, pass) in (0..).zip(&section.passes).filter(|(_, pass)| pass.step.is_some()) {
        pass.uses.iter().for_each(|used| users.entry(used.resource).or_insert([index; 2])[1] = index);
    }
    let mut stretches = BTreeMap::new();
    for resource in &mut section.resources {
        [resource.first, resource.last] =
            users.get(&resource.id).filter(|_| resource.steps.is_some()).map_or([None; 2], |users| users.map(Some));
        if let (Some(heap), Some(offset)) = (resource.heap, resource.offset) {
            let (start, end) = stretches.entry(heap).or_insert((offset, offset));
            (*start, *end) = (offset.min(*start), (offset + resource.bytes).max(*end));
            section.unaliased_bytes += resource.bytes;
        }
    }
    section.transient_bytes = stretches.values().map(|(start, end)| end - start).sum();
}
