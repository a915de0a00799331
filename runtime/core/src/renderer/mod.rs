//! The [`Renderer`] that hosts call. It lowers checked passes to the graph, and records the plan.

mod borrowed;
mod cameras;
mod channels;
mod commands;
mod counts;
mod encode;
mod error;
mod flow;
mod frame;
mod gpu;
mod lower;
mod mesh;
mod pixels;
mod record;
mod report;
mod scene;
mod segments;
mod targets;
mod timings;

use std::{ops::Range, time::Duration};

pub use channels::{ChannelImage, ChannelImages, ChannelSource, Channels};
pub use error::Error;
pub use frame::Frame;
use framewright_compiler::{
    dump::HookTime,
    graph::{self, Compiler, Declarations},
};
use framewright_schema::{Code, Diagnostic};
use framewright_vulkan::{Device, Gpu, Resources};
pub use gpu::GpuOptions;
pub use mesh::{HostIndices, HostMesh, MeshData, MeshId, Topology, VertexStream};
pub use pixels::{Pixels, Readback};
pub use report::PassReport;
pub use scene::{Camera, Clock, Environment, RenderObject, Scene, SunShadow};
pub use segments::Segments;

use crate::{
    feature::{FrameInfo, Runtime, SceneCommand},
    pass::{ResourceDesc, View},
    with_enough_stack,
};
use gpu::Backend;

/// How frames are compiled and measured. None of it may change a pixel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The reference frame and the debug modes.
    pub graph: graph::Options,
    /// Times each pass on the GPU.
    pub time_passes: bool,
    /// Counts the pixels of the host's geometry passes too. Features' are always counted.
    pub count_pixels: bool,
    /// Splits each frame into segments for this many threads to record. That pays from a few thousand draws on.
    pub recording_threads: usize,
    /// Passes whose [`PassId`](graph::PassId) is in this range get no bounds, idle proof or mesh culling. Bisecting
    /// over it finds the pass that makes a frame differ from the reference.
    pub plain: Range<usize>,
}

/// Where the calling thread spent the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CpuTimes {
    /// Running all hooks and checking their passes.
    pub hooks: Duration,
    /// Lowering passes to the graph, which includes making new pipelines.
    pub declare: Duration,
    /// Compiling the graph.
    pub compile: Duration,
    /// Recording commands.
    pub record: Duration,
}

/// Runs features over a host's scene.
///
/// Each frame: update [`Renderer::scene`], call [`Renderer::begin_frame`], [`Frame::compile`] the result, and then
/// record it with [`Renderer::record`], [`Renderer::record_phase`], [`Renderer::record_segments`] or
/// [`Renderer::submit`].
pub struct Renderer {
    /// The project's assets and features.
    pub runtime: Runtime,
    /// What is drawn, and from where. [`Renderer::begin_frame`] and its [`Frame`] read it, so set it before.
    pub scene: Scene,
    /// Where the `@scene.*` channels come from.
    pub channels: Channels,
    /// Applies from the next frame.
    pub options: Options,
    /// What `channels` was when the frame began.
    begun_channels: Channels,
    info: FrameInfo,
    cameras: cameras::Cameras,
    meshes: mesh::Meshes,
    targets: targets::Targets,
    failures: flow::Failures,
    pixels: pixels::Requests,
    counts: counts::Counts,
    commands: commands::Commands,
    lowering: lower::Scratch,
    declarations: Declarations,
    compiler: Compiler,
    recording: record::Recording,
    times: CpuTimes,
    /// What a dump still says of the features that were shut down.
    last_hook_times: Vec<HookTime>,
    /// The same of each pass's shader, by [`PassId`](graph::PassId).
    last_statistics: Vec<Option<report::Figures>>,
    timings: timings::Timings,
    device_name: Option<String>,
    backend: Option<Backend>,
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
        Self {
            runtime,
            scene: Scene::default(),
            channels: Channels::default(),
            options: Options::default(),
            begun_channels: Channels::default(),
            info: FrameInfo::default(),
            cameras: Default::default(),
            meshes: Default::default(),
            targets: Default::default(),
            failures: Default::default(),
            pixels: Default::default(),
            counts: Default::default(),
            commands: Default::default(),
            lowering: Default::default(),
            declarations: Declarations::default(),
            compiler: Compiler::default(),
            recording: Default::default(),
            times: CpuTimes::default(),
            last_hook_times: Vec::new(),
            last_statistics: Vec::new(),
            timings: Default::default(),
            device_name: None,
            backend: None,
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
        self.device_name = Some(backend.executor.device().name().to_owned());
        self.backend = Some(backend);
        self
    }

    /// The device, if there is one.
    pub fn device(&self) -> Option<&Device> {
        self.backend.as_ref().map(|backend| backend.executor.device())
    }

    /// Its own device, if it has one.
    pub fn gpu(&mut self) -> Option<&mut Gpu> {
        self.backend.as_mut()?.owned().ok()
    }

    /// Where a host keeps the images and buffers of its native passes, if there is a device.
    pub fn resources(&mut self) -> Option<&mut Resources> {
        self.backend.as_mut().map(|backend| &mut backend.executor.resources)
    }

    /// The name of the device that it was made with.
    pub fn device_name(&self) -> Option<&str> {
        self.device_name.as_deref()
    }

    /// Declares a target or buffer for the host's own shader passes, such as a shadow map.
    pub fn declare(&mut self, name: &str, desc: impl Into<ResourceDesc>) -> Result<View, Diagnostic> {
        self.describe_host();
        self.runtime.declare(name, desc.into(), &self.info)
    }

    /// Makes the next frame this camera's first: its history targets are clear, and it has not moved.
    pub fn reset_history(&mut self, camera: &str) {
        self.cameras.reset(camera);
        self.runtime.check_camera_name(camera, &self.info);
    }

    /// Runs the scene script, if there is one, and gives the changes that it asks of the host.
    pub fn update(&mut self, clock: Clock) -> Vec<SceneCommand> {
        self.before_scripts(clock);
        let results = report::last_frame!(self);
        self.runtime.update(&self.info, &results)
    }

    /// Where the last frame's CPU time went.
    pub fn cpu_times(&self) -> CpuTimes {
        self.times
    }

    /// Waits for every submitted frame. Only a renderer with its own device has any.
    pub fn wait(&mut self) -> Result<(), Error> {
        let waited = self.backend.as_mut().map_or(Ok(()), Backend::wait);
        self.collect_results();
        Ok(waited?)
    }

    /// Runs each feature's `teardown`, frees everything on the device, and reports what validation says about that.
    /// No more frames are drawn. Dropping the renderer does the same, but then only callbacks hear its diagnostics.
    pub fn shut_down(&mut self) {
        self.collect_results();
        self.last_hook_times = self.hook_times();
        let passes = (0..self.declarations.passes().len() as u32).map(graph::PassId);
        self.last_statistics = passes.map(|pass| self.statistics(pass).cloned()).collect();
        self.runtime.shut_down(&self.info, &report::last_frame!(self));
        let messages = self.backend.take().and_then(|backend| backend.messages());
        self.report_validation(messages.map(|messages| messages.take()));
    }

    fn before_scripts(&mut self, clock: Clock) {
        self.collect_results();
        self.describe_host();
        (self.info.index, self.info.time, self.info.delta) = (clock.index, clock.time, clock.delta);
    }

    fn describe_host(&mut self) {
        self.info.channels = self.channels.formats();
        cameras::describe(&self.scene.cameras, &mut self.info.cameras);
        if self.info.entities != self.scene.entities {
            self.info.entities.clone_from(&self.scene.entities);
        }
    }

    /// Takes in whatever the GPU has finished. It never waits.
    fn collect_results(&mut self) {
        let Some(backend) = &mut self.backend else { return };
        self.targets.collect(&backend.executor.resources);
        self.counts.collect(&mut backend.executor);
        let messages = backend.messages().map(|messages| messages.take());
        self.report_validation(messages);
    }

    fn report_validation(&mut self, messages: Option<Vec<String>>) {
        for message in messages.into_iter().flatten() {
            self.runtime.assets.diagnostics.report(Diagnostic::new(Code::VulkanValidation, message));
        }
    }
}
