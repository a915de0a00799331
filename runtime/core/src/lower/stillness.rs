//! Spares the `once` passes whose result would be what it was, and tells when that holds for the whole frame.
//!
//! Passes that write the same resource, or read it between two writes, are cached as one *group*. A group that has
//! stayed the same for two frames gets memory of its own, is drawn into that once, and then no longer runs.

use std::hash::Hash;

use framewright_compiler::graph::{CameraMask, Compiled, Import, PassId, Scope, Status, Use};
use framewright_vulkan::Error;

use super::{
    cache::{Cache, DEFAULT_BYTES, Fingerprint, Groups, Origin, Stage},
    context::Lowering,
    liveness::Liveness,
    memory::{Memory, resting},
};

/// Something that changes in every other frame would otherwise be given new memory each time, for nothing.
const STILL_FRAMES: u32 = 2;

impl Lowering<'_> {
    pub(super) fn cache(&mut self) -> Result<(), Error> {
        let (options, graph) = (self.input.options, &self.out.graph);
        let budget = if options.graph.reference { 0 } else { options.cache_bytes.unwrap_or(DEFAULT_BYTES) };
        let Some(resources) = self.store.resources() else { return Ok(()) };
        self.state.cache.begin(budget, resources);
        let mut result = Ok(());
        if budget > 0 && self.state.scratch.has_once {
            self.state.liveness.start(graph, |_| CameraMask::MAX);
            Liveness::backwards(graph).for_each(|(id, pass)| self.state.liveness.pass(graph, id, pass, pass.idle));
            let mut cache = std::mem::take(&mut self.state.cache);
            self.find_groups(&mut cache.groups);
            let order = std::mem::take(&mut cache.groups.order);
            result =
                order.chunk_by(|a, b| a.0 == b.0).try_for_each(|group| self.cache_group(group, budget, &mut cache));
            cache.groups.order = order;
            self.state.cache = cache;
        }
        self.store.resources().into_iter().for_each(|resources| self.state.cache.end(resources));
        result
    }

    /// Sorts the groups by their last passes, which puts each after those whose results it reads.
    fn find_groups(&self, Groups { origins, links, order, .. }: &mut Groups) {
        let graph = &self.out.graph;
        origins.clear();
        origins.extend(
            graph.resources().iter().map(|it| if it.import.is_some() { Origin::Unknown } else { Origin::Clear }),
        );
        let passes = || (0..).map(PassId).zip(graph.passes());
        for (id, pass) in passes() {
            for used in graph.uses(pass).iter().filter(|used| used.usage.writes()) {
                let Some(origin) = origins.get_mut(used.resource.index()) else { continue };
                *origin = if pass.scope == Scope::Before && *origin != Origin::Unknown {
                    Origin::Pass(id)
                } else {
                    Origin::Unknown
                };
            }
        }

        links.clear();
        links.extend(passes().map(|(id, _)| id));
        let last_of = |links: &mut [PassId], mut pass: PassId| {
            while links[pass.index()] != pass {
                links[pass.index()] = links[links[pass.index()].index()];
                pass = links[pass.index()];
            }
            pass
        };
        let once = || passes().filter(|(_, pass)| pass.scope == Scope::Before);
        for (id, used) in once().flat_map(|(id, pass)| graph.uses(pass).iter().map(move |used| (id, used))) {
            if let Some(&Origin::Pass(writer)) = origins.get(used.resource.index())
                && writer > id
            {
                let ends = [last_of(links, id), last_of(links, writer)];
                links[ends[0].min(ends[1]).index()] = ends[0].max(ends[1]);
            }
        }
        order.clear();
        order.extend(once().map(|(id, _)| (last_of(links, id), id)));
        order.sort_unstable();
    }

    fn cache_group(&mut self, group: &[(PassId, PassId)], budget: u64, cache: &mut Cache) -> Result<(), Error> {
        let (graph, Groups { origins, written, .. }) = (&self.out.graph, &mut cache.groups);
        written.clear();
        for used in group.iter().flat_map(|&(_, pass)| graph.uses(&graph.passes()[pass.index()])) {
            if used.usage.writes() && used.resource.index() < origins.len() && !written.contains(&used.resource) {
                written.push(used.resource);
            }
        }
        cache.print.bytes.clear();
        let is_known =
            group.iter().all(|&(_, pass)| self.print_member(pass, &cache.groups, &mut cache.print).is_some());
        let index = is_known.then(|| cache.find());
        let Groups { origins, written, .. } = &mut cache.groups;
        for (number, resource) in written.iter().enumerate() {
            origins[resource.index()] =
                index.map_or(Origin::Unknown, |it| Origin::Entry(cache.entries[it].serial, number));
        }
        let is_live = group.iter().any(|(_, pass)| self.state.liveness.live[pass.index()] != 0);
        let Some(index) = index.filter(|_| is_live) else { return Ok(()) };
        if cache.entries[index].stage == Stage::Watched && cache.entries[index].still_frames >= STILL_FRAMES {
            self.give_memory(cache, index, budget)?;
        }

        let entry = &cache.entries[index];
        for (&resource, memory) in cache.groups.written.iter().zip(&entry.memory) {
            let rest = resting(&self.out.graph.resources()[resource.index()]);
            self.out.graph.set_import(resource, Some(Import { entry: rest, exit: rest }));
            self.out.commands.binds.push(memory.bind(resource));
        }
        group.iter().filter(|_| entry.stage == Stage::Held).for_each(|&(_, pass)| self.out.graph.cache(pass));
        Ok(())
    }

    fn print_member(&mut self, id: PassId, groups: &Groups, print: &mut Fingerprint) -> Option<()> {
        let pass = &self.out.graph.passes()[id.index()];
        let runs = (!pass.keep && pass.failed == 0).then_some(pass.runs() & 1 != 0)?;
        (runs, self.out.graph.uses(pass).len()).hash(print);
        for used in self.out.graph.uses(pass) {
            match (
                *groups.origins.get(used.resource.index())?,
                groups.written.iter().position(|&it| it == used.resource),
            ) {
                (Origin::Unknown, _) => return None,
                (Origin::Entry(serial, number), _) => (serial, number).hash(print),
                (_, number) => (0_u64, number.unwrap_or(usize::MAX)).hash(print),
            }
            self.print_use(used, 0, print);
        }
        if runs { self.fingerprint(id, 0, print) } else { Some(()) }
    }

    fn print_use(&self, used: &Use, camera: usize, print: &mut Fingerprint) {
        let resource = &self.out.graph.resources()[used.resource.index()];
        let (size, area) = (self.size_of_camera(camera), self.out.graph.area(used.resource, camera, 0));
        (used.usage, used.contents, used.range, resource.resolve(size), area, resource.clear).hash(print);
    }

    fn size_of_camera(&self, camera: usize) -> [u32; 2] {
        self.input.cameras.states.get(camera).map_or([1, 1], |camera| camera.size)
    }

    /// Starts to fill an entry, if the budget and the device have room for all that its group writes.
    fn give_memory(&mut self, cache: &mut Cache, index: usize, budget: u64) -> Result<(), Error> {
        let (graph, size) = (&self.out.graph, self.size_of_camera(0));
        let written = || cache.groups.written.iter().map(|&id| (id, &graph.resources()[id.index()]));
        let bytes = written().map(|(_, resource)| resource.resolve(size).bytes()).sum::<u64>();
        let Some(resources) = self.store.resources().filter(|_| cache.bytes() + bytes <= budget) else { return Ok(()) };
        let entry = &mut cache.entries[index];
        for (id, resource) in written() {
            match Memory::new(resources, graph.resource_name(id), &resource.resolve(size), resource.clear) {
                Ok(memory) => entry.memory.push(memory),
                Err(lost @ Error::DeviceLost) => return Err(lost),
                Err(_) => {
                    entry.memory.drain(..).for_each(|memory| memory.free(resources));
                    entry.still_frames = 0;
                    return Ok(());
                }
            }
        }
        (entry.stage, entry.bytes) = (Stage::Filling, bytes);
        Ok(())
    }

    /// Whether the compiled frame would do just what the last recorded one did, provided that this was asked of it too.
    pub fn is_unchanged(&mut self, compiled: &Compiled) -> bool {
        let mut print = std::mem::take(&mut self.state.cache.print);
        print.bytes.clear();
        let is_known = self.print_frame(compiled, &mut print).is_some();
        let cache = &mut self.state.cache;
        let (last, was_recorded) = cache.last_frame.get_or_insert_default();
        let is_unchanged = is_known && *was_recorded && *last == print.bytes;
        if !is_unchanged {
            std::mem::swap(last, &mut print.bytes);
            *was_recorded = false;
        }
        (cache.print, cache.asked_about) = (print, is_known);
        is_unchanged
    }

    fn print_frame(&mut self, compiled: &Compiled, print: &mut Fingerprint) -> Option<()> {
        for id in (0..self.out.graph.passes().len() as u32).map(PassId) {
            for camera in 0..compiled.columns {
                let status = compiled.status(id, camera);
                if status != Status::Ran
                    || compiled.fused_into(id, camera).is_some()
                    || self.out.commands.get(id).is_none()
                {
                    continue;
                }
                (id, camera, compiled.scissor(id, camera).edges()).hash(print);
                for used in self.out.graph.uses(&self.out.graph.passes()[id.index()]) {
                    if self.state.targets.carries_over(used.resource) {
                        return None;
                    }
                    used.resource.hash(print);
                    self.print_use(used, camera, print);
                }
                self.fingerprint(id, camera, print)?;
            }
        }
        self.state.cache.entries.iter().for_each(|entry| entry.serial.hash(print));
        Some(())
    }
}
