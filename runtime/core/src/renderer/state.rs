//! The renderer itself: what it is made of, and its life from start to shutdown.

use std::path::{Path, PathBuf};

use framewright_compiler::graph;
use framewright_schema::{Channel, Code, Diagnostic, Keyword};
use framewright_vulkan::{Device, Gpu, Resources};

use super::{
    Contents, CpuTimes, Pixels, Readback,
    pixels::Requests,
    progress::Recording,
    work::{Records, Work},
};
use crate::{
    Error,
    feature::{FrameInfo, Runtime, SceneCommand},
    gpu::{self, Backend, GpuOptions, MeshId, Store},
    host::{Channels, Clock, Options, Scene},
    lower::{self, Cameras, Input, Lowering},
    pass::{HostPasses, ResourceDesc, View},
    with_enough_stack,
};

/// Reads the model file at a path into one mesh. It adds each other file that it reads, or looks for, to the list.
pub type ModelLoader = Box<dyn FnMut(&mut Renderer, &Path, &mut Vec<PathBuf>) -> Result<MeshId, String> + Send>;

/// Runs features over a host's scene.
///
/// Each frame: update [`Renderer::scene`], call [`Renderer::begin_frame`], [`Frame::compile`](super::Frame::compile) the result, and then
/// record it with [`Renderer::record`], [`Renderer::record_phase`], [`Renderer::record_segments`] or
/// [`Renderer::submit`].
pub struct Renderer {
    /// The project's assets and features.
    pub runtime: Runtime,
    /// What is drawn, and from where. [`Renderer::begin_frame`] and its [`Frame`](super::Frame) read it, so set it before.
    pub scene: Scene,
    /// Where the `@scene.*` channels come from.
    pub channels: Channels,
    /// Applies from the next frame.
    pub options: Options,
    /// What hooks are told about the frame.
    pub(super) info: FrameInfo,
    pub(super) cameras: Cameras,
    pub(super) store: Store,
    pub(super) work: Work,
    pub(super) recording: Recording,
    pub(super) pixels: Requests,
    pub(super) records: Records,
    pub(super) model_loader: Option<ModelLoader>,
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // A panic may have left the features half way through a frame.
        if !std::thread::panicking() {
            self.shut_down();
        }
    }
}

impl Renderer {
    /// A renderer with no GPU. It runs hooks and compiles frames, for checks and dumps.
    pub fn new(mut runtime: Runtime) -> Self {
        lower::install_assets(&mut runtime.assets);
        let (scene, channels, options, info, cameras, store, work, recording, pixels, records) = Default::default();
        Self {
            runtime,
            scene,
            channels,
            options,
            info,
            cameras,
            store,
            work,
            recording,
            pixels,
            records,
            model_loader: None,
        }
    }

    /// A renderer on the host's device. It never submits, waits or touches a queue.
    pub fn on_device(runtime: Runtime, device: &Device) -> Self {
        Self::new(runtime).with_backend(Backend::borrowing(device))
    }

    /// A renderer with a device of its own, which [`Renderer::submit`] draws on.
    pub fn with_gpu(runtime: Runtime, options: &GpuOptions) -> Result<Self, Error> {
        Self::owning(runtime, with_enough_stack(|| Gpu::new(&options.for_device()))?, options)
    }

    /// Like [`Renderer::with_gpu`], on a device that the caller opened, such as one for a window.
    pub fn owning(runtime: Runtime, gpu: Gpu, options: &GpuOptions) -> Result<Self, Error> {
        Ok(Self::new(runtime).with_backend(Backend::owning(gpu, options)?))
    }

    fn with_backend(mut self, backend: Backend) -> Self {
        self.info.device = gpu::device_info(backend.executor.device());
        self.records.device_name = Some(backend.executor.device().name().to_owned());
        self.store.backend = Some(backend);
        self
    }

    /// The device, if there is one.
    pub fn device(&self) -> Option<&Device> {
        self.store.backend.as_ref().map(|backend| backend.executor.device())
    }

    /// Its own device, if it has one.
    pub fn gpu(&mut self) -> Option<&mut Gpu> {
        self.store.backend.as_mut()?.owned().ok()
    }

    /// Where a host keeps the images and buffers of its native passes, if there is a device.
    pub fn resources(&mut self) -> Option<&mut Resources> {
        self.store.resources()
    }

    /// The name of the device that it was made with.
    pub fn device_name(&self) -> Option<&str> {
        self.records.device_name.as_deref()
    }

    /// Declares a target or buffer for the host's own shader passes, such as a shadow map.
    pub fn declare(&mut self, name: &str, desc: impl Into<ResourceDesc>) -> Result<View, Diagnostic> {
        self.describe_host();
        self.runtime.declare(name, desc.into(), &self.info)
    }

    /// Declares the targets of a YAML or JSON document, and gives them with its passes. A host that is not written in
    /// Rust describes its own passes so, with the keys of `ctx.target` and `ctx.enqueue`.
    pub fn read_passes(&mut self, yaml: &str) -> Result<HostPasses, Diagnostic> {
        self.describe_host();
        self.runtime.read_passes(yaml, &self.info)
    }

    /// Lets the documents of [`Renderer::read_passes`] name a texture, or a resource of the host's [own](View::host).
    pub fn name_view(&mut self, name: &str, view: View) {
        self.runtime.name_view(name, view);
    }

    /// What is behind a ticket, once. `None` until its frame has finished; it never waits.
    pub fn take(&mut self, ticket: Readback) -> Option<Contents> {
        self.pixels.take(ticket, self.store.resources())
    }

    /// Like [`Renderer::take`], for the ticket of an image.
    pub fn take_pixels(&mut self, ticket: Readback) -> Option<Pixels> {
        match self.take(ticket)? {
            Contents::Image(pixels, _) => Some(pixels),
            Contents::Buffer(_) => None,
        }
    }

    /// Makes the next frame this camera's first: its history targets are clear, and it has not moved.
    pub fn reset_history(&mut self, camera: &str) {
        self.cameras.reset(camera);
        self.runtime.check_camera_name(camera, &self.info);
    }

    /// Runs the scene script, if there is one, and gives the changes that it asks of the host.
    pub fn update(&mut self, clock: Clock) -> Vec<SceneCommand> {
        self.before_scripts(clock);
        self.runtime.update(&self.info, &self.work)
    }

    /// Where the last frame's CPU time went.
    pub fn cpu_times(&self) -> CpuTimes {
        self.recording.times
    }

    /// Waits for every submitted frame. Only a renderer with its own device has any.
    pub fn wait(&mut self) -> Result<(), Error> {
        let waited = self.store.backend.as_mut().map_or(Ok(()), Backend::wait);
        self.collect_results();
        Ok(waited?)
    }

    /// Runs each feature's `teardown`, frees everything on the device, and reports what validation says about that.
    /// No more frames are drawn. Dropping the renderer does the same, but then only callbacks hear its diagnostics.
    pub fn shut_down(&mut self) {
        self.collect_results();
        self.records.hook_times = self.hook_times();
        let passes = (0..self.work.lowered.graph.passes().len() as u32).map(graph::PassId);
        self.records.statistics = passes.map(|pass| self.statistics(pass).cloned()).collect();
        self.runtime.shut_down(&self.info, &self.work);
        let messages = self.store.backend.take().and_then(|backend| backend.messages());
        self.report_validation(messages.map(|messages| messages.take()));
    }

    /// Takes one step of lowering, and reports what that finds.
    pub(super) fn lower<T>(&mut self, step: impl FnOnce(&mut Lowering<'_>) -> T) -> T {
        let Self { runtime, scene, cameras, channels, options, info, store, work, .. } = self;
        let (passes, assets) = (runtime.passes(), &runtime.assets);
        let input =
            Input { passes, assets, links: &runtime.links, scene, cameras, channels, options, device: &info.device };
        let result = step(&mut Lowering { input, out: &mut work.lowered, state: &mut work.lowering, store });
        work.lowered.diagnostics.drain(..).for_each(|diagnostic| runtime.assets.diagnostics.report(diagnostic));
        result
    }

    pub(super) fn before_scripts(&mut self, clock: Clock) {
        self.collect_results();
        self.describe_host();
        self.runtime.assets.in_background = self.options.background_builds;
        (self.info.index, self.info.time, self.info.delta) = (clock.index, clock.time, clock.delta);
    }

    fn describe_host(&mut self) {
        let first = self.scene.cameras.first().map(|camera| &camera.images);
        for (index, &channel) in Channel::ALL.iter().enumerate() {
            self.info.channels[index] = self.channels.format(channel);
            self.info.host.samples[index] = self.channels.samples(channel, first);
            self.info.host.supplied[index] = self.channels.supplies(channel);
        }
        self.info.host.has_objects = !self.scene.objects.is_empty();
        lower::describe_cameras(&self.scene.cameras, &mut self.info);
        if self.info.entities != self.scene.entities {
            self.info.entities.clone_from(&self.scene.entities);
        }
    }

    /// Takes in whatever the GPU has finished. It never waits.
    pub(super) fn collect_results(&mut self) {
        let Some(backend) = &mut self.store.backend else { return };
        self.work.lowering.targets.collect(&backend.executor.resources);
        self.work.lowering.counts.collect(&mut backend.executor);
        let messages = backend.messages().map(|messages| messages.take());
        self.report_validation(messages);
    }

    pub(super) fn report_validation(&mut self, messages: Option<Vec<String>>) {
        for message in messages.into_iter().flatten() {
            self.runtime.assets.diagnostics.report(Diagnostic::new(Code::VulkanValidation, message));
        }
    }
}
