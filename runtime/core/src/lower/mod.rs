//! Lowering: from a frame's checked passes to the graph's declarations, and the commands that record them.
//!
//! It takes an [`Input`] and fills an [`Output`], and knows nothing of the renderer that calls it. A frame goes through
//! [`State::prepare`] and [`Lowering::begin`], then [`Lowering::phase`] for each phase, and [`Lowering::end`]. The host
//! can declare native passes of its own between any two of those.

mod aim;
mod cache;
mod cameras;
mod claims;
mod commands;
mod compute;
mod context;
mod counts;
mod extras;
mod fingerprint;
mod flow;
mod fragment;
mod fusion;
mod geometry;
mod histories;
mod idle;
mod imports;
mod indirect;
mod inputs;
mod liveness;
mod memory;
mod passes;
mod places;
mod reach;
mod resolves;
mod scratch;
mod shared;
mod stillness;
mod survey;
mod taps;
mod targets;
mod watches;

pub(crate) use cameras::{Cameras, describe as describe_cameras, validate as validate_cameras};
pub(crate) use claims::unfinished;
pub(crate) use commands::{Action, Commands, Groups, Own, Repeat, Slot, Stop};
pub(crate) use context::{Input, Lowering, Output, State};
use framewright_compiler::graph::{CameraMask, ResourceId};
use framewright_schema::{Channel, Phase};
pub(crate) use fusion::why_unfused;
pub(crate) use geometry::unusable_material;
pub(crate) use indirect::install_assets;
pub(crate) use survey::{LARGEST_SIDE, load_shaders as load_survey_shaders};
pub(crate) use watches::{Entry as SurveyEntry, Survey, Tap};

use self::targets::Destination;
use crate::{
    Error,
    assets::Assets,
    gpu::{Backend, Store},
    pass::{PassList, Passes},
};

/// How many passes read their counts from a buffer.
pub(crate) fn indirect_passes(passes: Passes<'_>) -> usize {
    let any = passes.lists().flat_map(PassList::forms).any(|form| form.work.indirect().is_some());
    if any { passes.iter().filter(|(list, pass)| list.form(pass).work.indirect().is_some()).count() } else { 0 }
}

impl State {
    /// Does the part that changes the assets, which the rest of lowering only reads.
    pub fn prepare(&mut self, assets: &mut Assets, store: &mut Store, any_indirect: bool) {
        if any_indirect && self.indirect_shader.is_none() {
            self.indirect_shader = assets.load_shader(indirect::SHADER).ok();
        }
        let dropped = assets.take_dropped_textures();
        if let Some(Backend { pipelines, textures, executor, .. }) = &mut store.backend {
            pipelines.begin(assets);
            dropped.into_iter().for_each(|texture| textures.forget(&mut executor.resources, texture));
        }
    }

    /// A channel as a resource of this frame's graph.
    pub fn channel(&self, channel: Channel) -> Option<ResourceId> {
        self.scratch.current(channel)
    }

    /// The cameras for which a feature draws one of the scene's objects in the host's place.
    pub fn claims(&self, object: usize) -> CameraMask {
        self.scratch.claims.get(object).copied().unwrap_or(0)
    }

    pub fn name_host_resource(&mut self, id: u32, resource: ResourceId) {
        self.scratch.host_resources.insert(id, resource);
    }
}

impl Lowering<'_> {
    /// Declares the frame's resources, and writes what all its passes share.
    pub fn begin(&mut self, indirect_passes: usize) -> Result<(), Error> {
        let (Input { passes, cameras, .. }, Output { graph, commands, .. }) = (self.input, &mut *self.out);
        let State { targets, counts, failures, scratch, .. } = &mut *self.state;
        scratch.host_resources.clear();
        scratch.upscaled = None;
        scratch.resolves.clear();
        scratch.foreign_views.clear();
        scratch.quiet.clear();
        scratch.has_once = false;
        scratch.templates.clear();
        scratch.template_uses.clear();
        scratch.idle_outputs.clear();
        scratch.precedents.clear();
        scratch.template_of.clear();
        scratch.template_of.resize(passes.forms(), u32::MAX);
        let mut resources = self.store.resources();
        counts.begin(resources.as_deref_mut(), (indirect_passes * cameras.states.len().max(1)) as u64)?;
        let live = passes.lists().flat_map(PassList::resources);
        targets.declare(live, &mut Destination { graph, commands, cameras, resources })?;
        failures.advance(targets, cameras);
        scratch.has_lazy_history = targets.lazy().next().is_some();
        self.gather_claims();
        self.declare_channels()?;
        Ok(self.write_shared()?)
    }

    /// Declares the passes of one phase.
    pub fn phase(&mut self, phase: Phase) -> Result<(), Error> {
        self.reach_phase(phase)?;
        if self.state.is_surveying || self.state.taps.iter().any(|tap| tap.after.is_some()) {
            return self.watched_phase(phase);
        }
        self.input.passes.runs(phase).try_for_each(|run| self.run(&run))
    }

    /// Hands the imports back. With `counts`, what the GPU counts is copied to the CPU.
    pub fn end(&mut self, counts: bool) -> Result<(), Error> {
        self.leave_stop()?;
        if counts {
            self.state.counts.declare_readback(&mut self.out.graph, &mut self.out.commands);
        }
        Ok(())
    }

    /// Fails what depends on the passes that have failed so far. It can be called again once more have.
    pub fn spread_failures(&mut self) {
        let (Input { passes, assets, cameras, .. }, Output { graph, commands, .. }) = (self.input, &mut *self.out);
        self.state.failures.spread(flow::Frame { passes, assets, cameras }, &self.state.targets, graph, commands);
    }

    /// Spares the whole frame what it can, now that all of it is declared and it is known which passes fail.
    pub fn economise(&mut self) -> Result<(), Error> {
        if self.state.scratch.has_lazy_history {
            self.settle_histories()?;
        }
        self.cache()?;
        self.fuse()
    }

    /// Warns of each resource that is read before it is written.
    pub fn check_order(&mut self) {
        let Input { passes, assets, cameras, .. } = self.input;
        self.out.diagnostics.extend(flow::early_reads(flow::Frame { passes, assets, cameras }, &self.out.commands));
    }
}
