//! What the last frame did, for hosts and as a dump.

use std::time::Duration;

use framewright_compiler::{
    dump::{self, Dump, Message, Note, Statistics},
    graph::{Compiled, Declarations, Estimates, Memory, PassId, Status},
};

use super::{
    PassReport, Promise, Renderer,
    work::{Figures, Work},
};
use crate::lower::{self, Action};

impl Renderer {
    /// The declarations of the last frame and what they compiled to, as the plan checker takes them.
    pub fn compiled(&self) -> Option<(&Declarations, &Compiled)> {
        self.work.complete.then(|| (&self.work.lowered.graph, self.work.compiler.compiled()))
    }

    /// Every pass of the last frame, for each camera.
    pub fn passes(&self) -> Vec<PassReport> {
        let Work { lowered, compiler, .. } = &self.work;
        let (last, compiled) = (&self.work, compiler.compiled());
        let report = |(id, camera): (PassId, Option<usize>)| PassReport {
            id,
            name: self.work.lowered.graph.pass_name(id).to_owned(),
            feature: last.feature(id),
            location: lowered.commands.author(id).and_then(|author| author.location.clone()),
            camera,
            status: compiled.status(id, camera.unwrap_or(0)),
            fused: compiled.fused_into(id, camera.unwrap_or(0)),
            scissor: compiled.scissor(id, camera.unwrap_or(0)),
            bounded: lowered.graph.passes()[id.index()].bounds.is_some()
                && !lowered.commands.get(id).is_some_and(|command| matches!(command.action, Action::Geometry { .. })),
            shaded: last.pixels(id, camera.unwrap_or(0)).unwrap_or(0),
            gpu_time: self.work.lowering.counts.time(self.recording.frame, id, camera.unwrap_or(0)),
            statistics: self.statistics(id).cloned(),
        };
        last.instances().map(report).collect()
    }

    /// The reaches that a pass of the last frame was narrowed by.
    pub fn promises(&self, pass: PassId) -> Vec<Promise> {
        let commands = &self.work.lowered.commands;
        let promise = |&(shader, slot, reach): &(_, usize, u16)| {
            let input = self.runtime.assets.shader(shader).schema.as_ref()?.textures.get(slot)?.name.to_string();
            Some(Promise { slot, input, reach })
        };
        let promises = commands.author(pass).map_or(&[][..], |author| author.promises.of(&commands.promises));
        promises.iter().filter_map(promise).collect()
    }

    /// The last frame, with whatever has been measured of it, and every diagnostic so far.
    pub fn dump(&self) -> Dump {
        let memory: &dyn Memory = match &self.store.backend {
            Some(backend) => &backend.executor,
            None => &Estimates,
        };
        let mut dump = match self.work.complete {
            false => Dump::default(),
            true => Dump::new(&self.work.lowered.graph, self.work.compiler.compiled(), memory, |pass, camera, note| {
                self.annotate(pass, camera.unwrap_or(0), note);
            }),
        };
        dump.device.clone_from(&self.records.device_name);
        // Without a device nothing is timed, which keeps the dump the same from run to run.
        dump.cpu = self.records.device_name.is_some().then(|| dump::CpuTimes {
            compile_ms: milliseconds(self.recording.times.declare + self.recording.times.compile),
            record_ms: milliseconds(self.recording.times.record),
            hooks: self.hook_times(),
        });
        dump.diagnostics = self.runtime.assets.diagnostics.all().iter().map(Message::from).collect();
        dump
    }

    pub(super) fn hook_times(&self) -> Vec<dump::HookTime> {
        let live = self.runtime.features();
        live.map(|feature| dump::HookTime { feature: feature.name.to_owned(), ms: milliseconds(feature.hook_time) })
            .chain(self.records.hook_times.iter().cloned())
            .collect()
    }

    fn annotate(&self, pass: PassId, camera: usize, note: &mut Note) {
        let (last, commands) = (&self.work, &self.work.lowered.commands);
        note.shaded = last.pixels(pass, camera);
        note.gpu_time = self.work.lowering.counts.time(self.recording.frame, pass, camera);
        note.statistics = self.statistics(pass).map(|figures| Statistics::new(figures));
        let Some(author) = commands.author(pass) else { return };
        note.feature = last.feature(pass);
        note.kind = author.kind.to_string();
        note.phase = Some(author.phase);
        note.location.clone_from(&author.location);
        let why = match last.compiler.compiled().status(pass, camera) {
            Status::Failed => commands.failures.get(&pass).map(ToString::to_string),
            Status::Idle | Status::Ran => self.explain_proof(pass, camera),
            _ => None,
        };
        note.why = why.unwrap_or_default();
        note.unfused = lower::why_unfused(&last.lowered, last.compiler.compiled(), pass, camera).unwrap_or_default();
    }

    pub(super) fn statistics(&self, pass: PassId) -> Option<&Figures> {
        let Some(backend) = &self.store.backend else { return self.records.statistics.get(pass.index())?.as_ref() };
        let of = |pipeline| backend.pipelines.get(pipeline).ok()?.statistics();
        match self.work.lowered.commands.get(pass)?.action {
            Action::Fullscreen { pipeline, .. } | Action::Dispatch { pipeline, .. } => of(pipeline),
            Action::Geometry { draws, .. } => {
                let mut meshes = Vec::new();
                for draw in
                    draws.of(&self.work.lowered.commands.draws).iter().filter(|draw| of(draw.pipeline).is_some())
                {
                    match meshes.iter_mut().find(|(pipeline, _)| *pipeline == draw.pipeline) {
                        Some((_, count)) => *count += 1,
                        None => meshes.push((draw.pipeline, 1_u32)),
                    }
                }
                of(meshes.into_iter().max_by_key(|&(_, count)| count)?.0)
            }
            _ => None,
        }
    }

    fn explain_proof(&self, pass: PassId, camera: usize) -> Option<String> {
        let (command, own) = self.work.lowered.commands.both(pass)?;
        let (shader, generation) = command.author.as_ref()?.prover?;
        let verdicts = own.verdicts.of(&self.work.lowered.commands.verdicts);
        let asset = Some(self.runtime.assets.shader(shader)).filter(|asset| asset.generation == generation)?;
        Some(asset.compiled.as_ref()?.idle.explain(*verdicts.get(camera).or(verdicts.first())?))
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
