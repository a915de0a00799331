//! One frame while it is being declared.
//!
//! Phases are lowered only when the host asks, or compiles, so its native passes can go between them. If the graph's
//! compiler or the device refuses an author's pass, that pass fails and the frame is compiled again without it.

use std::time::Instant;

use framewright_compiler::check::check;
use framewright_compiler::graph::{self, CompileError, Declarations, Estimates, Memory, PassId};
use framewright_compiler::shader::CameraUniform;
use framewright_schema::{Channel, Code, Diagnostic, Keyword, Phase, Polygon};
use framewright_vulkan::{Bind, Queries};
use glam::Vec2;

use super::{CpuTimes, Renderer, progress::Stage};
use crate::{
    Error,
    gpu::{Backend, PipelineKey, Refusal, Store},
    host::Clock,
    lower::{self, unusable_material},
    pass::Pass,
    with_enough_stack,
};

/// How many distinct bad passes are dropped from one frame before the frame itself fails. Each costs a compilation,
/// and `ctx.enqueue` refuses nearly all of them earlier.
const MOST_RECOMPILES: usize = 64;

/// A frame whose hooks have run. Add any native passes and outputs, then [`Frame::compile`] it.
#[must_use = "a frame does nothing until it is compiled"]
pub struct Frame<'a> {
    pub(super) renderer: &'a mut Renderer,
    started: Instant,
    /// How many phases are declared.
    pub(super) phases: usize,
}

impl Renderer {
    /// Runs every feature's hooks, and starts declaring their frame. `host_passes` are the host's own shader passes:
    /// each runs just ahead of the features' passes of its phase.
    pub fn begin_frame(&mut self, clock: Clock, host_passes: &[Pass]) -> Result<Frame<'_>, Error> {
        self.leave_last_frame()?;
        lower::validate_cameras(
            &self.scene.cameras,
            self.runtime.assets.limits.image_side.min(self.info.device.image_side),
        )?;
        let hooks = Instant::now();
        self.before_scripts(clock);
        self.runtime.run_frame(&self.info, &self.work, host_passes);
        self.runtime.place_passes(self.work.lowering.entity_boxes.of(&self.scene.objects, &self.store.meshes));
        self.recording.times = CpuTimes { hooks: hooks.elapsed(), ..CpuTimes::default() };

        let started = self.start_declaring(false);
        self.load_models();
        for (shader, finish) in lower::unfinished(self.runtime.passes(), &self.scene.objects, &self.runtime.assets) {
            self.runtime.assets.make_finished(shader, finish);
        }
        let has_display = !self.channels.supplies(Channel::Display);
        self.cameras.advance(
            &self.scene,
            (clock, has_display),
            |camera| self.runtime.jitter(camera),
            &mut self.work.lowered.graph,
        )?;
        self.recording.channels.clone_from(&self.channels);
        let indirect = lower::indirect_passes(self.runtime.passes());
        self.work.lowering.prepare(&mut self.runtime.assets, &mut self.store, indirect > 0);
        self.lower(|lowering| lowering.begin(indirect))?;
        Ok(Frame { renderer: self, started, phases: 0 })
    }

    /// Starts a frame that has only the host's native passes, such as a loading screen. It has no cameras or channels,
    /// no hook runs, and histories carry over to the next frame of the usual kind.
    pub fn begin_native_frame(&mut self) -> Result<Frame<'_>, Error> {
        self.leave_last_frame()?;
        self.collect_results();
        let started = self.start_declaring(true);
        Ok(Frame { renderer: self, started, phases: Phase::ALL.len() })
    }

    /// Whether a frame is compiled, and not yet recorded to its end or dropped. Without a device none ever is.
    pub fn frame_is_open(&self) -> bool {
        self.store.backend.is_some() && matches!(self.recording.stage, Stage::Compiled | Stage::Recording)
    }

    /// Whether the frame that was just compiled would draw exactly what the last recorded one did. The host can then
    /// [abandon](Renderer::abandon_frame) it, and keep showing that one. Ask in every frame, or the answer is no.
    ///
    /// It covers the shader passes. The host answers for its native passes, and for what it draws into its channels.
    pub fn frame_is_unchanged(&mut self) -> bool {
        let compiler = std::mem::take(&mut self.work.compiler);
        let is_open = self.recording.stage == Stage::Compiled && !self.recording.native;
        let is_unchanged = is_open && self.lower(|lowering| lowering.is_unchanged(compiler.compiled()));
        self.work.compiler = compiler;
        is_unchanged
    }

    /// The memory that holds the results of cached passes.
    pub fn cached_bytes(&self) -> u64 {
        self.work.lowering.cache.bytes()
    }

    /// Refuses to record a frame whose cameras or channels the host has since replaced, as it would draw to the old ones.
    pub(super) fn check_unchanged(&self) -> Result<(), Error> {
        if self.recording.native || (self.cameras.are(&self.scene.cameras) && self.channels == self.recording.channels)
        {
            return Ok(());
        }
        Err(Error::invalid(
            "the cameras or channels have changed since `begin_frame`, which reads them; set them first",
        ))
    }

    fn leave_last_frame(&mut self) -> Result<(), Error> {
        if self.recording.stage == Stage::Recording {
            return Err(Error::invalid("the last frame is only partly recorded: record the rest, or discard it"));
        }
        self.abandon_frame();
        self.recording.committed = false;
        Ok(())
    }

    fn start_declaring(&mut self, native: bool) -> Instant {
        self.recording.stage = Stage::Declaring;
        (self.recording.frame, self.recording.stops_done) = (None, 0);
        self.work.complete = false;
        self.work.lowering.cache.asked_about = false;
        self.recording.native = native;
        self.work.lowering.taps.clear();
        self.work.lowering.is_surveying = false;
        self.work.lowered.graph.clear();
        self.work.lowered.graph.set_threads(self.options.recording_threads);
        self.work.lowered.commands.clear();
        Instant::now()
    }

    /// The offset in pixels that a camera is drawn with this frame. A host that draws its own geometry and leaves
    /// [`Camera::jitter`](crate::Camera::jitter) unset shifts its projection by this.
    pub fn jitter(&self, camera: usize) -> Vec2 {
        self.cameras.states.get(camera).map_or(Vec2::ZERO, |state| state.jitter)
    }

    /// What shaders know of a camera this frame. A host that draws with its `view_proj` has the features' jitter, and
    /// can reproduce their depth.
    pub fn camera_uniform(&self, camera: usize) -> Option<&CameraUniform> {
        self.cameras.states.get(camera).map(|state| &state.uniform)
    }

    /// Whether a feature draws one of [`Scene::objects`](crate::Scene::objects) for this camera, in the frame that was
    /// begun last. A host that draws its objects itself then leaves it out, though not from its shadows.
    pub fn is_claimed(&self, object: usize, camera: usize) -> bool {
        self.work.lowering.claims(object).unbounded_shr(camera as u32) & 1 != 0
    }

    fn compile_graph(&mut self) -> Result<(), Error> {
        self.work.compiler.options = self.options.graph;
        if let Some(backend) = &mut self.store.backend {
            // Queries go on for a while after the last counted pass, until its figures have been replaced.
            let samples = self.work.lowered.commands.counts_samples() || self.work.lowering.counts.has_samples();
            backend.executor.queries = Queries { time: self.options.time_passes, samples };
        }
        if !self.recording.native {
            self.lower(|lowering| lowering.spread_failures());
            with_enough_stack(|| self.lower(|lowering| lowering.economise()))?;
        }
        let mut recompiles = 0;
        loop {
            let memory: &mut dyn Memory = match &mut self.store.backend {
                Some(backend) => &mut backend.executor,
                None => &mut Estimates,
            };
            let Err(error) = self.work.compiler.compile(&self.work.lowered.graph, memory) else { return Ok(()) };
            // The fault has to be laid at one pass's door.
            if self.work.lowered.commands.unfuse() {
                self.work.lowered.graph.unfuse();
                continue;
            }
            let graph = &self.work.lowered.graph;
            let uses = |pass: PassId| graph.uses(&graph.passes()[pass.index()]);
            let guilty = |&pass: &PassId| match error {
                CompileError::Pass { pass: first, .. } => {
                    pass == first || (!uses(pass).is_empty() && uses(pass) == uses(first))
                }
                CompileError::Resource { resource, .. } => uses(pass).iter().any(|used| used.resource == resource),
                _ => false,
            };
            let authored = self.work.lowered.commands.iter().filter(|(_, command)| command.author.is_some());
            let guilty: Vec<PassId> = authored.map(|(pass, _)| pass).filter(guilty).collect();
            recompiles += 1;
            if guilty.is_empty() || recompiles > MOST_RECOMPILES {
                return Err(error.into());
            }
            guilty.into_iter().for_each(|pass| self.fail_pass(pass, Code::BadDeclaration, error.to_string()));
            self.work.lowering.cache.spoil();
            self.lower(|lowering| lowering.spread_failures());
        }
    }

    /// The order of passes changes only with the plan, so a steady frame has nothing new to warn of.
    fn check_order(&mut self) {
        if !self.recording.native
            && (std::mem::take(&mut self.runtime.rewritten) || !self.work.compiler.compiled().cached)
        {
            self.lower(|lowering| lowering.check_order());
        }
    }

    /// Under validation, proves each new plan, since the layer misses some missing barriers.
    fn check_plan(&mut self) {
        let compiled = self.work.compiler.compiled();
        if !compiled.cached && self.store.backend.as_ref().is_some_and(|backend| backend.validates) {
            let violation = check(&self.work.lowered.graph, compiled).err();
            self.report_validation(violation.map(|violation| vec![format!("the plan is unsound: {violation}")]));
        }
    }

    /// Makes this frame's new pipelines, idle and offscreen passes' too, so that none of them stalls on waking.
    fn build_pipelines(&mut self) -> Result<(), Error> {
        let Store { backend: Some(Backend { pipelines, executor, .. }), meshes } = &mut self.store else {
            self.runtime.release_held();
            return Ok(());
        };
        let (assets, commands) = (&mut self.runtime.assets, &mut self.work.lowered.commands);
        for Refusal { id, key, reason } in pipelines.build(executor.device(), assets, meshes)? {
            let magenta = PipelineKey { shader: assets.error_shader(), generation: 0, polygon: Polygon::Fill, ..key };
            for material in commands.stand_in(id, || pipelines.request(&magenta)) {
                assets.diagnostics.report(unusable_material(assets, material, &reason));
            }
        }
        let refusals = pipelines.build(executor.device(), assets, meshes)?;
        if !pipelines.are_awaited() {
            self.runtime.release_held();
        }
        for Refusal { id, reason, .. } in refusals {
            let users = self
                .work
                .lowered
                .commands
                .iter()
                .filter(|(_, command)| self.work.lowered.commands.needs(&command.action, id));
            for pass in users.map(|(pass, _)| pass).collect::<Vec<_>>() {
                self.fail_pass(pass, Code::ShaderError, format!("the device cannot run this pass: {reason}"));
            }
        }
        Ok(())
    }

    fn fail_pass(&mut self, pass: PassId, code: Code, why: String) {
        self.work.lowered.graph.fail(pass);
        let commands = &mut self.work.lowered.commands;
        commands.failures.insert(pass, why.as_str().into());
        if let Some(author) = commands.author(pass) {
            self.runtime.assets.diagnostics.report(Diagnostic::new(code, why).at(author.location.clone()));
        }
    }
}

impl Frame<'_> {
    /// The graph, for the host's own resources and native passes. They take effect after the phases declared so far.
    pub fn graph(&mut self) -> &mut Declarations {
        &mut self.renderer.work.lowered.graph
    }

    /// A channel as a resource of the graph.
    pub fn channel(&self, channel: Channel) -> Result<graph::ResourceId, Error> {
        self.renderer
            .work
            .lowering
            .channel(channel)
            .filter(|_| !self.renderer.recording.native)
            .ok_or_else(|| Error::invalid(format!("{channel} is not an image in this frame's graph")))
    }

    /// Says what backs an import that the host declared in [`Frame::graph`].
    ///
    /// # Safety
    ///
    /// A host's image or buffer is of the renderer's device, is what it and its declaration say, enters the frame in
    /// the declared state, and stays alive until the frame has finished or is discarded. An image's `identity` is 0, or
    /// differs from that of every earlier image with the same handle. The renderer's own resources need no care.
    #[allow(unsafe_code, reason = "takes raw Vulkan handles")]
    pub unsafe fn bind(&mut self, bind: Bind) {
        self.renderer.work.lowered.commands.binds.push(bind);
    }

    /// Says which resource [`View::host`](crate::pass::View::host) means by `id`, for the phases still to be declared.
    pub fn name_host_resource(&mut self, id: u32, resource: graph::ResourceId) {
        self.renderer.work.lowering.name_host_resource(id, resource);
    }

    /// Declares the shader passes of every phase up to and including this one, so that native passes can follow them.
    ///
    /// It is an error once a later phase is declared, as the passes that follow would then run too late.
    pub fn phase(&mut self, last: Phase) -> Result<(), Error> {
        if self.phases > last as usize + 1 && !self.renderer.recording.native {
            let declared = Phase::ALL[self.phases - 1];
            return Err(Error::invalid(format!("{last} comes before {declared}, which is declared already")));
        }
        for &phase in Phase::ALL.iter().take(last as usize + 1).skip(self.phases) {
            self.phases += 1;
            self.renderer.lower(|lowering| lowering.phase(phase).map(|()| lowering.end_phase(phase)))?;
        }
        Ok(())
    }

    /// Declares the remaining phases and compiles the frame.
    pub fn compile(mut self) -> Result<(), Error> {
        self.phase(Phase::AfterTonemap)?;
        let renderer = self.renderer;
        renderer.lower(|lowering| lowering.declare_taps(None))?;
        if !renderer.recording.native {
            let counts = renderer.options.count_pixels || renderer.runtime.wants_shaded();
            renderer.lower(|lowering| lowering.end(counts))?;
            with_enough_stack(|| renderer.build_pipelines())?;
        }
        renderer.recording.times.declare = self.started.elapsed();

        let started = Instant::now();
        renderer.compile_graph()?;
        renderer.recording.times.compile = started.elapsed();
        renderer.check_order();
        renderer.check_plan();
        (renderer.recording.stage, renderer.work.complete) = (Stage::Compiled, true);
        Ok(())
    }
}
