//! What the last frame did: for scripts, for hosts and as a dump.

use std::{sync::Arc, time::Duration};

use framewright_compiler::{
    dump::{self, Dump, Message, Note, Statistics},
    graph::{Compiled, Declarations, Estimates, Memory, PassId, PassKind, Rect, Scope, Status},
};
use framewright_schema::Location;

use super::{
    Renderer,
    commands::{Action, Author, Commands, Groups},
    counts::Counts,
    targets::Targets,
};
use crate::{
    feature::{FrameResults, ShadedRow},
    pass::ResourceId,
};

/// A driver's statistics for one shader.
pub(super) type Figures = Arc<[(String, f64)]>;

/// One pass for one camera.
#[derive(Clone, Debug, PartialEq)]
pub struct PassReport {
    /// Its number in the frame's declarations.
    pub id: PassId,
    /// Its name.
    pub name: String,
    /// Its feature, unless it is the host's.
    pub feature: Option<String>,
    /// Where it was enqueued.
    pub location: Option<Location>,
    /// Its camera, unless it runs once a frame.
    pub camera: Option<usize>,
    /// Whether it ran.
    pub status: Status,
    /// The part of its attachments that a graphics pass was confined to.
    pub scissor: Rect,
    /// Whether it had bounds.
    pub bounded: bool,
    /// The scissor's area, the samples drawn or the invocations; 0 if it was skipped or is not counted yet.
    pub shaded: u64,
    /// Its time on the GPU, if passes are timed and the frame has finished.
    pub gpu_time: Option<Duration>,
    /// The driver's figures for its fragment or compute shader, by the driver's names, if the driver gives any. For a
    /// geometry pass they are those of the shader that draws most of its meshes.
    pub statistics: Option<Figures>,
}

pub(super) struct LastFrame<'a> {
    pub graph: &'a Declarations,
    pub compiled: &'a Compiled,
    /// Whether `compiled` is that of `graph`.
    pub complete: bool,
    pub commands: &'a Commands,
    pub counts: &'a Counts,
    pub targets: &'a Targets,
}

/// A macro, because a method would borrow the runtime that is about to read the result.
macro_rules! last_frame {
    ($renderer:expr) => {
        $crate::renderer::report::LastFrame {
            graph: &$renderer.declarations,
            compiled: $renderer.compiler.compiled(),
            complete: $renderer.recording.compiled,
            commands: &$renderer.commands,
            counts: &$renderer.counts,
            targets: &$renderer.targets,
        }
    };
}
pub(super) use last_frame;

impl<'a> LastFrame<'a> {
    /// Every pass for each camera that it is declared for.
    fn instances(&self) -> impl Iterator<Item = (PassId, Option<usize>)> + '_ {
        let passes = (0..).map(PassId).zip(self.graph.passes()).filter(|_| self.complete);
        passes.flat_map(|(id, pass)| {
            let each = pass.scope == Scope::EachCamera;
            (0..if each { self.graph.cameras().len() } else { 1 }).map(move |camera| (id, each.then_some(camera)))
        })
    }

    fn author(&self, pass: PassId) -> Option<&'a Author> {
        self.commands.get(pass)?.author.as_ref()
    }

    fn feature(&self, pass: PassId) -> Option<String> {
        self.author(pass)?.feature.as_deref().map(str::to_owned)
    }

    /// `None` if only the GPU knows, and has not said yet.
    fn pixels(&self, pass: PassId, camera: usize) -> Option<u64> {
        if self.compiled.status(pass, camera) != Status::Ran {
            return Some(0);
        }
        let declared = &self.graph.passes()[pass.index()];
        match self.commands.get(pass).map(|command| command.action) {
            Some(Action::Dispatch { groups, invocations, .. }) => {
                let groups = match groups {
                    Groups::PerCamera(start) => {
                        self.commands.groups[start as usize + camera].iter().map(|&count| u64::from(count)).product()
                    }
                    Groups::Indirect(_) => self.counts.groups(declared.tag, camera)?,
                };
                Some(invocations.saturating_mul(groups))
            }
            Some(Action::Geometry { .. }) => self.counts.samples(declared.tag, camera),
            _ => (declared.kind == PassKind::Graphics)
                .then(|| self.compiled.outcomes[pass.index() * self.compiled.columns + camera].scissor.area()),
        }
    }
}

impl FrameResults for LastFrame<'_> {
    fn shaded(&self) -> Vec<ShadedRow> {
        let rows =
            self.instances().filter(|&(pass, _)| self.author(pass).is_some_and(|author| author.feature.is_some()));
        rows.map(|(pass, camera)| ShadedRow {
            feature: self.feature(pass),
            pass: self.graph.pass_name(pass).to_owned(),
            camera: camera.map(|camera| self.graph.camera_name(camera).to_owned()),
            pixels: self.pixels(pass, camera.unwrap_or(0)).unwrap_or(0),
        })
        .collect()
    }

    fn readback(&self, resource: ResourceId) -> Option<&[u8]> {
        self.targets.readback(resource)
    }
}

impl Renderer {
    /// The declarations of the last frame and what they compiled to, as the plan checker takes them.
    pub fn compiled(&self) -> Option<(&Declarations, &Compiled)> {
        self.recording.compiled.then(|| (&self.declarations, self.compiler.compiled()))
    }

    /// Every pass of the last frame, for each camera.
    pub fn passes(&self) -> Vec<PassReport> {
        let last = last_frame!(self);
        let report = |(id, camera): (PassId, Option<usize>)| PassReport {
            id,
            name: self.declarations.pass_name(id).to_owned(),
            feature: last.feature(id),
            location: last.author(id).and_then(|author| author.location.clone()),
            camera,
            status: last.compiled.status(id, camera.unwrap_or(0)),
            scissor: last.compiled.outcomes[id.index() * last.compiled.columns + camera.unwrap_or(0)].scissor,
            bounded: self.declarations.passes()[id.index()].bounds.is_some(),
            shaded: last.pixels(id, camera.unwrap_or(0)).unwrap_or(0),
            gpu_time: self.counts.time(self.recording.frame, id, camera.unwrap_or(0)),
            statistics: self.statistics(id).cloned(),
        };
        last.instances().map(report).collect()
    }

    /// The last frame, with whatever has been measured of it, and every diagnostic so far.
    pub fn dump(&self) -> Dump {
        let last = last_frame!(self);
        let memory: &dyn Memory = match &self.backend {
            Some(backend) => &backend.executor,
            None => &Estimates,
        };
        let mut dump = match last.complete {
            false => Dump::default(),
            true => Dump::new(last.graph, last.compiled, memory, |pass, camera, note| {
                self.annotate(&last, pass, camera.unwrap_or(0), note);
            }),
        };
        dump.device.clone_from(&self.device_name);
        // Without a device nothing is timed, which keeps the dump the same from run to run.
        dump.cpu = self.device_name.is_some().then(|| dump::CpuTimes {
            compile_ms: milliseconds(self.times.declare + self.times.compile),
            record_ms: milliseconds(self.times.record),
            hooks: self.hook_times(),
        });
        dump.diagnostics = self.runtime.assets.diagnostics.all().iter().map(Message::from).collect();
        dump
    }

    pub(super) fn hook_times(&self) -> Vec<dump::HookTime> {
        let live = self.runtime.features();
        live.map(|feature| dump::HookTime { feature: feature.name.to_owned(), ms: milliseconds(feature.hook_time) })
            .chain(self.last_hook_times.iter().cloned())
            .collect()
    }

    fn annotate(&self, last: &LastFrame<'_>, pass: PassId, camera: usize, note: &mut Note) {
        note.shaded = last.pixels(pass, camera);
        note.gpu_time = self.counts.time(self.recording.frame, pass, camera);
        note.statistics = self.statistics(pass).map(|figures| Statistics::new(figures));
        let Some(author) = last.author(pass) else { return };
        note.feature = last.feature(pass);
        note.kind = author.kind.to_string();
        note.phase = Some(author.phase);
        note.location.clone_from(&author.location);
        let why = match last.compiled.status(pass, camera) {
            Status::Failed => author.failure.as_deref().map(str::to_owned),
            Status::Idle | Status::Ran => self.explain_proof(author, camera),
            _ => None,
        };
        note.why = why.unwrap_or_default();
    }

    pub(super) fn statistics(&self, pass: PassId) -> Option<&Figures> {
        let Some(backend) = &self.backend else { return self.last_statistics.get(pass.index())?.as_ref() };
        let of = |pipeline| backend.pipelines.get(pipeline).ok()?.statistics();
        match self.commands.get(pass)?.action {
            Action::Fullscreen { pipeline, .. } | Action::Dispatch { pipeline, .. } => of(pipeline),
            Action::Geometry { draws, .. } => {
                let mut meshes = Vec::new();
                for draw in draws.of(&self.commands.draws).iter().filter(|draw| of(draw.pipeline).is_some()) {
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

    fn explain_proof(&self, author: &Author, camera: usize) -> Option<String> {
        let (shader, generation, verdicts) = author.proof?;
        let verdicts = verdicts.of(&self.commands.verdicts);
        let asset = Some(self.runtime.assets.shader(shader)).filter(|asset| asset.generation == generation)?;
        Some(asset.compiled.as_ref()?.idle.explain(*verdicts.get(camera).or(verdicts.first())?))
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
