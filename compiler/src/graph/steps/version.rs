//! Follows each subresource from write to write, and builds the graph of tasks.
//!
//! On the way it adds what declared order implies: a clear before the first read of anything unwritten, and a new
//! version or a snapshot for a pass that reads what it writes.

use petgraph::graph::NodeIndex;

use super::{
    Structure,
    landings::{Landings, Next},
    tasks::{Job, Link, Task, Work, joined},
};
use crate::graph::{
    Binding, Contents, Fate, Layout, NodeId, Origin, PassKind, Physical, PhysicalId, Plan, Queue, ResourceProblem,
    Scope, Shaders, Span, Subresources, Usage, Usages, error::Fault,
};

const NONE: u32 = u32::MAX;

/// The latest version of one subresource.
#[derive(Clone, Copy)]
struct Version {
    writer: u32,
    /// The newest entry of [`Versions::readers`].
    readers: u32,
    defined: bool,
    /// Whether it was written as an attachment.
    drawn: bool,
}

const UNWRITTEN: Version = Version { writer: NONE, readers: NONE, defined: false, drawn: false };

#[derive(Default)]
pub(super) struct Versions {
    cells: Vec<Version>,
    /// Linked lists: a task, and the entry before it.
    readers: Vec<(u32, u32)>,
    /// For each declared physical, the one that holds its contents now. Empty until one has moved.
    current: Vec<PhysicalId>,
    /// For each task, the last one that it got an edge to.
    linked: Vec<u32>,
    gaps: Vec<Subresources>,
    /// For each physical, the last node that used it and the last that used it twice, each counted from 1.
    users: Vec<[u32; 2]>,
    landings: Landings,
}

struct Builder<'a> {
    versions: &'a mut Versions,
    structure: &'a Structure,
    plan: &'a mut Plan,
    work: &'a mut Work,
    section: u32,
    /// That of the node being added.
    queue: Queue,
    last_kept: [u32; Queue::ALL.len()],
    /// The first resource that needs a clear and cannot have one.
    never_written: Option<PhysicalId>,
}

impl Versions {
    pub fn build(
        &mut self,
        structure: &Structure,
        plan: &mut Plan,
        work: &mut Work,
        sequence: &[NodeId],
    ) -> Result<(), Fault> {
        self.cells.clear();
        self.cells.resize(work.subresources, UNWRITTEN);
        self.readers.clear();
        self.linked.clear();
        self.users.clear();
        self.users.resize(plan.physicals.len(), [0; 2]);
        self.current.clear();
        for &id in &work.imports {
            let physical = &plan.physicals[id.index()];
            let entry = structure.resources[physical.resource.index()].import.map(|import| import.entry.layout);
            let defined = physical.extent.image().is_none() || entry != Some(Layout::UNDEFINED);
            work.all_cells(id, &physical.extent).for_each(|cell| self.cells[cell.index].defined = defined);
        }

        self.landings.find(structure, plan, sequence);
        let (queue, last_kept) = (Queue::Graphics, [NONE; _]);
        let mut builder =
            Builder { versions: self, structure, plan, work, section: 0, queue, last_kept, never_written: None };
        let mut place = (Scope::Before, None);
        for &id in sequence {
            let node = builder.plan.nodes[id.index()];
            if node.fate == Fate::Live {
                let here = (structure.batches[node.batch as usize].scope, node.camera);
                builder.section += u32::from(std::mem::replace(&mut place, here) != here);
                builder.node(id);
            }
        }
        (builder.section, builder.queue) = (builder.section + 1, Queue::Graphics);
        for index in 0..builder.work.imports.len() {
            let id = builder.work.imports[index];
            let physical = &builder.plan.physicals[id.index()];
            if structure.is_output(physical) {
                builder.define(id, physical.extent.whole());
            }
        }
        let never_written = builder.never_written.map(|id| plan.physicals[id.index()].resource);
        never_written.map_or(Ok(()), |resource| Err(Fault::Resource(resource, ResourceProblem::NeverWritten)))
    }
}

impl Builder<'_> {
    fn node(&mut self, id: NodeId) {
        let node = self.plan.nodes[id.index()];
        let batch = &self.structure.batches[node.batch as usize];
        let bindings = node.bindings;
        self.queue = self.structure.setting.queues.serving(batch.queue);
        let (stamp, mut repeats) = (id.0 + 1, false);
        if !self.versions.current.is_empty() {
            for binding in &mut self.plan.bindings[bindings.range()] {
                binding.physical = self.versions.current[binding.physical.index()];
            }
        }
        while let Some(write) = self.versions.landings.writes.pop_if(|write| bindings.range().contains(&write.0)) {
            self.move_import(id, write);
        }
        for binding in &self.plan.bindings[bindings.range()] {
            let [once, twice] = &mut self.versions.users[binding.physical.index()];
            if std::mem::replace(once, stamp) == stamp {
                (*twice, repeats) = (stamp, true);
            }
        }
        // Only what a pass names twice can clash, so one that reads thousands of resources compares none of them.
        for index in bindings.range().filter(|_| repeats) {
            if self.versions.users[self.plan.bindings[index].physical.index()][1] == stamp {
                self.separate(id, index);
            }
        }
        if self.structure.setting.options.poison {
            bindings.range().for_each(|index| self.poison_before(self.plan.bindings[index], stamp));
        }
        for (index, raw) in batch.raws.of(&self.structure.raws) {
            let physical = self.plan.bindings[bindings.start as usize + index].physical;
            self.plan.physicals[physical.index()].usages.raw_flags |= raw.flags;
        }
        for index in bindings.range() {
            let binding = self.plan.bindings[index];
            if binding.contents != Contents::Keep || self.work.cells(&binding).all(|cell| self.is_defined(cell.index)) {
                continue;
            }
            let loads = binding.usage.is_target() && binding.usage.writes() && !binding.sliced;
            if loads && !self.work.cells(&binding).any(|cell| self.is_defined(cell.index)) {
                self.plan.bindings[index].contents = Contents::Clear;
            } else {
                self.define(binding.physical, binding.range);
            }
        }

        let cut = u32::from(batch.kind == PassKind::Cut);
        let job = match batch.kind {
            PassKind::Graphics => Job::Draw(id),
            PassKind::Compute | PassKind::RayTracing | PassKind::Transfer => Job::Run(id),
            PassKind::Cut => Job::Cut(id),
        };
        self.section += cut;
        let task = self.add_task(job, bindings, self.queue);
        let added = &mut self.work.graph[NodeIndex::new(task as usize)];
        (added.secondary, added.multiview) = (batch.secondary, batch.multiview);
        self.section += cut;
        if batch.keep {
            let previous = std::mem::replace(&mut self.last_kept[self.queue as usize], task);
            link(self.work, &mut self.versions.linked, (previous, task), Link::Order);
            if previous != NONE {
                self.work.graph[NodeIndex::new(previous as usize)].follower.get_or_insert(task);
            }
        }
        if self.structure.setting.options.poison {
            for index in bindings.range() {
                let binding = self.plan.bindings[index];
                if !binding.needed && !self.plan.physicals[binding.physical.index()].imported {
                    self.fill(Job::Poison, binding.physical, binding.range);
                }
            }
        }
    }

    #[inline]
    fn is_defined(&self, cell: usize) -> bool {
        self.versions.cells[cell].defined
    }

    /// If the binding at `index` reads something that the same node writes or needs in another layout, gives the two
    /// different resources.
    #[inline]
    fn separate(&mut self, node: NodeId, index: usize) {
        let read = self.plan.bindings[index];
        if read.usage.writes() || read.usage.is_attachment() {
            return;
        }
        let span = self.plan.nodes[node.index()].bindings;
        let clashes = |other: &Binding| {
            other.physical == read.physical
                && other.range.overlaps(read.range)
                && (other.usage.writes() || other.state.layout != read.state.layout)
        };
        let Some(clash) = span.range().find(|&other| clashes(&self.plan.bindings[other])) else { return };

        let write = self.plan.bindings[clash];
        let source = self.plan.physicals[read.physical.index()];
        let writers = span.of(&self.plan.bindings).iter().filter(|b| b.physical == read.physical && b.usage.writes());
        if write.contents != Contents::Keep
            && write.range == source.extent.whole()
            && !(source.imported || self.structure.setting.options.reference)
            && writers.count() == 1
        {
            let renamed = self.derive(&source, Origin::Renamed(node), source.camera);
            return self.redirect(clash, renamed);
        }

        let snapshot = self.derive(&source, Origin::Snapshot(node), self.plan.nodes[node.index()].camera);
        if self.structure.setting.options.poison {
            self.poison_if_new(read.physical);
            self.poison_if_new(snapshot);
        }
        self.define(read.physical, read.range);
        let start = self.plan.bindings.len();
        self.push_transfer(read.physical, read.range, Usage::TransferRead);
        self.push_transfer(snapshot, read.range, Usage::TransferWrite);
        self.add_task(Job::Copy, Span::between(start, start + 2), self.queue_for(snapshot));
        for same in &mut self.plan.bindings[span.range()] {
            let way = |binding: &Binding| (binding.physical, binding.range, binding.usage, binding.state.layout);
            if way(same) == way(&read) {
                same.physical = snapshot;
            }
        }
    }

    /// Has a write that replaces all of an import go to the host's image if it is the last, and else to a transient if
    /// that spares it or the next one a copy.
    fn move_import(&mut self, node: NodeId, (write, reads, next): (usize, bool, Next)) {
        let held = self.plan.physicals[self.plan.bindings[write].physical.index()];
        if next == Next::None {
            self.redirect(write, self.declared(&held));
        } else if held.imported && (reads || next == Next::ReadsAndWrites) {
            let renamed = self.derive(&held, Origin::Renamed(node), held.camera);
            self.redirect(write, renamed);
        }
    }

    /// Makes `to` the resource's current version, which the binding at `write` fills.
    fn redirect(&mut self, write: usize, to: PhysicalId) {
        let declared = self.declared(&self.plan.physicals[to.index()]);
        if self.versions.current.is_empty() {
            self.versions.current.extend((0..self.plan.physicals.len() as u32).map(PhysicalId));
        }
        self.versions.current[declared.index()] = to;
        self.plan.bindings[write].physical = to;
    }

    fn declared(&self, version: &Physical) -> PhysicalId {
        PhysicalId(self.work.first_physical[version.resource.index()] + u32::from(version.camera.unwrap_or(0)))
    }

    /// Adds an unwritten transient like `source`.
    fn derive(&mut self, source: &Physical, origin: Origin, camera: Option<u8>) -> PhysicalId {
        let physical = Physical { origin, camera, imported: false, usages: Usages::default(), ..*source };
        self.plan.physicals.push(physical);
        let id = self.work.add_physical(&self.plan.physicals);
        self.versions.cells.resize(self.work.subresources, UNWRITTEN);
        self.versions.users.push([0; 2]);
        id
    }

    /// Clears whatever part of `range` is unwritten.
    fn define(&mut self, physical: PhysicalId, range: Subresources) {
        let mut gaps = std::mem::take(&mut self.versions.gaps);
        for cell in self.work.cells_in(physical, range).filter(|cell| !self.is_defined(cell.index)) {
            let mut gap = cell.range;
            while let Some(both) = gaps.last().and_then(|&last| joined(last, gap)) {
                gaps.pop();
                gap = both;
            }
            gaps.push(gap);
        }
        gaps.drain(..).for_each(|gap| self.fill(Job::Clear, physical, gap));
        self.versions.gaps = gaps;
    }

    /// What a write replaces is poisoned too, so that garbage lies outside the region that it comes to shade.
    fn poison_before(&mut self, Binding { physical, range, contents, .. }: Binding, stamp: u32) {
        let known = &self.plan.physicals[physical.index()];
        let is_only_use = self.versions.users[physical.index()][1] != stamp;
        if contents != Contents::Keep && is_only_use && !known.imported && known.usages != Usages::default() {
            self.fill(Job::Poison, physical, range);
        }
        self.poison_if_new(physical);
    }

    fn poison_if_new(&mut self, id: PhysicalId) {
        let physical = &self.plan.physicals[id.index()];
        if !physical.imported && physical.usages == Usages::default() {
            self.fill(Job::Poison, id, physical.extent.whole());
        }
    }

    fn fill(&mut self, job: Job, physical: PhysicalId, range: Subresources) {
        if !self.plan.physicals[physical.index()].extent.can_be_cleared() {
            self.never_written = self.never_written.or((job == Job::Clear).then_some(physical));
            return;
        }
        let start = self.plan.bindings.len();
        self.push_transfer(physical, range, Usage::TransferWrite);
        self.add_task(job, Span::between(start, start + 1), self.queue_for(physical));
    }

    /// Clears and copies run on the queue of the pass that needs them, where it can do them.
    fn queue_for(&self, physical: PhysicalId) -> Queue {
        let is_depth = self.plan.physicals[physical.index()].extent.image().is_some_and(|info| info.format.is_depth());
        if self.queue == Queue::Compute && !is_depth { Queue::Compute } else { Queue::Graphics }
    }

    fn push_transfer(&mut self, physical: PhysicalId, range: Subresources, usage: Usage) {
        let state = usage.state(Shaders::empty(), &self.plan.physicals[physical.index()].extent);
        let contents = if usage.writes() { Contents::Overwrite } else { Contents::Keep };
        self.plan.bindings.push(Binding { physical, range, usage, contents, state, needed: true, sliced: false });
    }

    #[inline]
    fn add_task(&mut self, job: Job, bindings: Span, queue: Queue) -> u32 {
        let task =
            Task { job, bindings, section: self.section, queue, secondary: false, multiview: false, follower: None };
        let task = self.work.graph.add_node(task).index() as u32;
        let (Versions { cells, readers: all_readers, linked, .. }, work) = (&mut *self.versions, &mut *self.work);
        // A task never needs an edge to itself.
        linked.push(task);
        let (cells, linked, physicals) = (&mut cells[..], &mut linked[..], &mut self.plan.physicals[..]);
        for binding in bindings.of(&self.plan.bindings) {
            let usages = &mut physicals[binding.physical.index()].usages;
            usages.insert(binding.usage);
            if binding.state.layout == Layout::RENDERING_LOCAL_READ && binding.usage.is_target() {
                usages.insert(Usage::Input);
            }
            for cell in work.cells(binding) {
                let version = &mut cells[cell.index];
                let Version { writer, mut readers, drawn, .. } = *version;
                link(work, linked, (writer, task), Link::Hazard);
                // An input keeps its place among the readers, since it decides whether its render pass stores.
                if binding.usage.writes() || binding.usage == Usage::Input {
                    let draws = binding.usage.is_target();
                    if drawn && draws {
                        work.graph[NodeIndex::new(writer as usize)].follower = Some(task);
                    }
                    while let Some(&(reader, earlier)) = all_readers.get(readers as usize) {
                        link(work, linked, (reader, task), Link::Hazard);
                        readers = earlier;
                    }
                    *version = Version { writer: task, readers: NONE, defined: job != Job::Poison, drawn: draws };
                } else {
                    version.readers = all_readers.len() as u32;
                    all_readers.push((task, readers));
                }
            }
        }
        task
    }
}

/// Adds an edge, unless there is one already or `from` is [`NONE`]. `linked` is [`Versions::linked`].
#[inline(always)]
fn link(work: &mut Work, linked: &mut [u32], (from, to): (u32, u32), link: Link) {
    if linked.get_mut(from as usize).is_some_and(|last| std::mem::replace(last, to) != to) {
        work.graph.add_edge(NodeIndex::new(from as usize), NodeIndex::new(to as usize), link);
    }
}
