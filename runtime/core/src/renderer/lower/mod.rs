//! From checked passes to graph declarations, and the commands that record them.

mod compute;
mod fragment;
mod geometry;
mod idle;
mod imports;
mod indirect;
mod inputs;
mod shared;

use framewright_compiler::{
    graph::{self, Aabb, CameraMask, Declarations, PassKind, Scope, Use},
    shader::{Program, Programs, Shader},
};
use framewright_schema::{Channel, Code, Diagnostic, Format, Phase};
pub(super) use geometry::unusable_material;
pub(super) use indirect::install_assets;
use rustc_hash::FxHashMap;

use super::{
    Channels, Error, Options, Renderer, Scene,
    cameras::Cameras,
    commands::{Action, Author, Commands},
    counts::Counts,
    gpu::{Backend, PipelineId, PipelineKey},
    mesh::Meshes,
    targets::{Destination, Targets},
};
use crate::{
    assets::{Assets, ShaderAsset, ShaderId},
    feature::{DeviceInfo, Runtime},
    pass::{CheckedPass, PassList, PassQueue, Source, SurfaceProgram, View, Work},
};

/// What lowering keeps between phases, and reuses between frames.
#[derive(Default)]
pub(super) struct Scratch {
    channels: [Option<graph::ResourceId>; Channel::COUNT],
    pub host_resources: FxHashMap<u32, graph::ResourceId>,
    /// Of the pass being lowered.
    uses: Vec<Use>,
    is_plain: bool,
    shared: Option<shared::Shared>,
    imports: imports::Imports,
    geometry: geometry::Scratch,
    indirect_shader: Option<ShaderId>,
    /// They wait here while the assets are borrowed.
    diagnostics: Vec<Diagnostic>,
}

impl Scratch {
    pub fn channel(&self, channel: Channel) -> Option<graph::ResourceId> {
        self.channels[channel as usize]
    }
}

pub(super) struct Lowering<'a> {
    runtime: &'a Runtime,
    assets: &'a Assets,
    scene: &'a Scene,
    channels: &'a Channels,
    options: &'a Options,
    device: &'a DeviceInfo,
    cameras: &'a Cameras,
    targets: &'a Targets,
    meshes: &'a mut Meshes,
    counts: &'a mut Counts,
    graph: &'a mut Declarations,
    commands: &'a mut Commands,
    scratch: &'a mut Scratch,
    backend: Option<&'a mut Backend>,
}

/// Why one pass could not be lowered.
enum Trouble {
    /// The pass fails, and the frame goes on.
    Pass(String),
    Frame(Error),
}

impl<E: Into<Error>> From<E> for Trouble {
    fn from(error: E) -> Self {
        match error.into() {
            Error::Device(framewright_vulkan::Error::Unsupported(reason)) => Self::Pass(reason),
            error => Self::Frame(error),
        }
    }
}

/// One checked pass.
#[derive(Clone, Copy)]
struct Subject<'a> {
    list: &'a PassList,
    pass: &'a CheckedPass,
    /// Whether it gets no bounds, idle proof, mesh culling or optional shader rewrites.
    plain: bool,
}

/// A pass that is ready to declare, with its uses in [`Scratch::uses`].
struct Lowered {
    kind: PassKind,
    action: Action,
    bounds: Option<Aabb>,
    idle: idle::Idleness,
    empty: CameraMask,
    failed: CameraMask,
    tag: u64,
}

impl Lowered {
    fn new(kind: PassKind, action: Action) -> Self {
        Self { kind, action, bounds: None, idle: idle::Idleness::default(), empty: 0, failed: 0, tag: 0 }
    }
}

impl<'a> Lowering<'a> {
    fn run<T>(renderer: &mut Renderer, step: impl FnOnce(&mut Lowering<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let result = step(&mut Lowering {
            runtime: &renderer.runtime,
            assets: &renderer.runtime.assets,
            scene: &renderer.scene,
            channels: &renderer.channels,
            options: &renderer.options,
            device: &renderer.info.device,
            cameras: &renderer.cameras,
            targets: &renderer.targets,
            meshes: &mut renderer.meshes,
            counts: &mut renderer.counts,
            graph: &mut renderer.declarations,
            commands: &mut renderer.commands,
            scratch: &mut renderer.lowering,
            backend: renderer.backend.as_mut(),
        });
        renderer
            .lowering
            .diagnostics
            .drain(..)
            .for_each(|diagnostic| renderer.runtime.assets.diagnostics.report(diagnostic));
        result
    }

    /// Declares the frame's resources, and writes what all its passes share.
    pub fn begin(renderer: &mut Renderer) -> Result<(), Error> {
        let Renderer { runtime, backend, lowering, cameras, .. } = renderer;
        lowering.host_resources.clear();
        let indirect = runtime.passes().filter(|(_, pass)| pass.work.indirect().is_some()).count();
        if indirect > 0 && lowering.indirect_shader.is_none() {
            lowering.indirect_shader = runtime.assets.load_shader(indirect::SHADER).ok();
        }
        let dropped = runtime.assets.take_dropped_textures();
        if let Some(Backend { pipelines, textures, executor, .. }) = backend {
            pipelines.begin(&runtime.assets);
            dropped.into_iter().for_each(|texture| textures.forget(&mut executor.resources, texture));
        }
        let mut resources = backend.as_mut().map(|backend| &mut backend.executor.resources);
        renderer.counts.begin(resources.as_deref_mut(), (indirect * cameras.states.len().max(1)) as u64)?;
        let (graph, commands) = (&mut renderer.declarations, &mut renderer.commands);
        let live = runtime.lists().flat_map(|list| list.resources());
        renderer.targets.declare(live, &mut Destination { graph, commands, cameras, resources })?;
        Self::run(renderer, |lowering| {
            lowering.declare_channels()?;
            Ok(lowering.write_shared()?)
        })
    }

    /// Declares the passes of one phase, which come after the first `done` passes. Gives how many there were.
    pub fn phase(renderer: &mut Renderer, phase: Phase, done: usize) -> Result<usize, Error> {
        Self::run(renderer, |lowering| {
            lowering.reach_phase(phase)?;
            let mut count = 0;
            for (list, pass) in lowering.runtime.passes().skip(done).take_while(|(_, pass)| pass.phase == phase) {
                lowering.pass(list, pass)?;
                count += 1;
            }
            Ok(count)
        })
    }

    /// Hands the imports back.
    pub fn end(renderer: &mut Renderer) -> Result<(), Error> {
        Self::run(renderer, |lowering| {
            lowering.leave_stop()?;
            if lowering.options.count_pixels || lowering.runtime.wants_shaded() {
                lowering.counts.declare_readback(lowering.graph, lowering.commands);
            }
            Ok(())
        })
    }

    fn pass(&mut self, list: &'a PassList, pass: &'a CheckedPass) -> Result<(), Error> {
        let plain = self.options.graph.reference || self.options.plain.contains(&self.graph.passes().len());
        let subject = Subject { list, pass, plain };
        self.scratch.uses.clear();
        self.scratch.is_plain = plain;
        let lowered = match (list.failure(pass), &pass.work) {
            (Some(_), _) => Err(Trouble::Pass(String::new())),
            (None, Work::Fragment { bounds }) => self.fragment(subject, bounds.as_ref()),
            (None, Work::Compute(dispatch)) => self.compute(subject, dispatch),
            (None, Work::Geometry(geometry)) => self.geometry(subject, geometry),
        };
        let (lowered, failure) =
            match lowered.and_then(|lowered| self.check_host_usage().map(|()| self.fit(pass, lowered))) {
                Ok(lowered) if lowered.failed & pass.cameras == 0 => (lowered, None),
                Ok(lowered) => {
                    let camera = self.graph.camera_name((lowered.failed & pass.cameras).trailing_zeros() as usize);
                    (
                        lowered,
                        Some(format!("its outputs and depth differ in size for camera `{camera}`; give them one size")),
                    )
                }
                Err(Trouble::Frame(error)) => return Err(error),
                Err(Trouble::Pass(why)) => {
                    self.scratch.uses.clear();
                    (Lowered { failed: CameraMask::MAX, ..Lowered::new(PassKind::Compute, Action::Nothing) }, Some(why))
                }
            };
        if let (Some(why), None) = (&failure, list.failure(pass)) {
            let message = format!("pass `{}` cannot run: {why}", list.name(pass));
            self.scratch.diagnostics.push(Diagnostic::new(Code::BadDeclaration, message).at(list.location(pass)));
        }

        let declared = self.graph.pass(list.name(pass), lowered.kind).scope(scope(pass)).cameras(cameras(pass));
        let declared = declared.idle(lowered.idle.mask).empty(lowered.empty).failed(lowered.failed);
        let declared = declared.bounds(lowered.bounds).tag(lowered.tag).queue(queue(pass));
        let id = self.scratch.uses.iter().fold(declared, |declared, &used| declared.uses(used)).id();
        let author = Author {
            feature: list.feature().cloned(),
            kind: pass.kind(),
            phase: pass.phase,
            location: list.location(pass),
            proof: lowered.idle.proof,
            failure: list.failure(pass).map(Box::from).or(failure.map(Box::from)),
        };
        self.commands.add(id, lowered.action, Some(author));
        Ok(())
    }

    /// The size of each camera that the pass runs for. A `once` pass runs for one of no particular size.
    fn columns(&self, pass: &CheckedPass) -> impl Iterator<Item = (usize, [u32; 2])> + use<'a> {
        let states = if pass.once { &[][..] } else { &self.cameras.states };
        states.iter().map(|state| state.size).chain(pass.once.then_some([1, 1])).enumerate()
    }

    fn shader(&self, id: Option<ShaderId>) -> Result<(&'a ShaderAsset, &'a Shader), Trouble> {
        let asset = id.map(|id| self.assets.shader(id));
        let compiled = asset.and_then(|asset| Some((&**asset, asset.compiled.as_ref()?)));
        compiled.ok_or_else(|| Trouble::Pass("its shader does not compile".into()))
    }

    fn pipeline(&mut self, key: &PipelineKey) -> PipelineId {
        let key = PipelineKey { optimised: !self.scratch.is_plain, ..*key };
        self.backend.as_mut().map_or_else(PipelineId::default, |backend| backend.pipelines.request(&key))
    }

    /// The graph's resource behind a view, or `None` for what the graph does not track.
    fn tracked(&self, view: &View) -> Result<Option<graph::ResourceId>, Trouble> {
        let found = match view.source {
            Source::Nothing | Source::Lights | Source::Texture(_) | Source::Channel(Channel::Environment) => {
                return Ok(None);
            }
            Source::Channel(channel) => self.scratch.channel(channel),
            Source::Resource(id) => self
                .targets
                .get(id)
                .and_then(|declared| if view.previous { declared.previous } else { Some(declared.current) }),
            Source::Host(id) => self.scratch.host_resources.get(&id).copied(),
            Source::Shared(_) => None,
        };
        let found = found.filter(|resource| resource.index() < self.graph.resources().len());
        found.map(Some).ok_or_else(|| Trouble::Pass("it names a resource that is not in this frame".into()))
    }

    /// A use of the part of a resource that `view` names.
    fn use_of(&self, view: &View, usage: graph::Usage) -> Result<Use, Trouble> {
        let resource =
            self.tracked(view)?.ok_or_else(|| Trouble::Pass("it needs a target or a buffer of the frame".into()))?;
        let used = Use::new(resource, usage);
        let used = view.mip.map_or(used, |mip| used.mip(mip.min(u8::MAX.into()) as u8));
        Ok(view.layer.map_or(used, |layer| used.layer(layer as u16)))
    }

    /// Adds a use unless the pass has it already, and gives its position.
    fn add_use(&mut self, used: Use) -> u32 {
        let uses = &mut self.scratch.uses;
        let index = uses.iter().position(|known| *known == used).unwrap_or_else(|| {
            uses.push(used);
            uses.len() - 1
        });
        index as u32
    }

    fn format(&self, resource: graph::ResourceId) -> Option<Format> {
        match self.graph.resources()[resource.index()].shape {
            graph::Shape::Image(desc) => Some(desc.format),
            graph::Shape::Buffer(_) => None,
        }
    }

    /// The width, height and depth or layers that a use has for a camera of this size.
    fn size(&self, used: &Use, camera: [u32; 2]) -> [u32; 3] {
        let extent = self.graph.resources()[used.resource.index()].resolve(camera);
        let range = used.range.clamp(&extent);
        let [width, height, depth] = extent.image().map_or([0; 3], |info| info.mip_size(range.mip));
        [width, height, depth * u32::from(range.layers)]
    }

    /// Adds the pass's colour outputs as its first uses, and their formats to `key`.
    fn color_outputs(&mut self, subject: Subject<'_>, key: &mut PipelineKey) -> Result<(), Trouble> {
        for (output, color) in subject.list.outputs(subject.pass).iter().zip(&mut key.colors) {
            let used = self.use_of(&output.view, graph::Usage::Color)?;
            *color = self.format(used.resource).map(|format| (format, output.blend));
            self.scratch.uses.push(used);
        }
        Ok(())
    }

    /// Empties a pass for the cameras that are too small to have a mip which it writes.
    fn fit(&self, pass: &CheckedPass, lowered: Lowered) -> Lowered {
        let mut lacking = 0;
        for used in self.scratch.uses.iter().filter(|used| used.range.mip > 0 && used.usage.writes()) {
            for (camera, size) in self.columns(pass) {
                let mips = self.graph.resources()[used.resource.index()].resolve(size).whole().mips;
                lacking |= CameraMask::from(used.range.mip >= mips) << camera;
            }
        }
        Lowered { empty: lowered.empty | lacking, failed: lowered.failed & !lacking, ..lowered }
    }

    /// The cameras for which the attachments differ in size, as a fixed and a scaled target can.
    fn mismatched(&self, pass: &CheckedPass) -> CameraMask {
        let mut attachments = self.scratch.uses.iter().filter(|used| used.usage.is_attachment());
        let Some(first) = attachments.next() else { return 0 };
        let differs = |size| attachments.clone().any(|other| self.size(other, size) != self.size(first, size));
        self.columns(pass).fold(0, |mask, (camera, size)| mask | CameraMask::from(differs(size)) << camera)
    }
}

fn queue(pass: &CheckedPass) -> graph::Queue {
    match pass.queue {
        PassQueue::Graphics => graph::Queue::Graphics,
        PassQueue::Async => graph::Queue::Compute,
    }
}

fn scope(pass: &CheckedPass) -> Scope {
    if pass.once { Scope::Before } else { Scope::EachCamera }
}

fn cameras(pass: &CheckedPass) -> CameraMask {
    if pass.once { 1 } else { pass.cameras }
}

/// A shader's program for a kind of geometry pass. Other kinds of shader have only the one.
pub(super) fn program(shader: &Shader, kind: SurfaceProgram) -> Option<&Program> {
    match (&shader.programs, kind) {
        (_, SurfaceProgram::Forward) => Some(shader.program()),
        (Programs::Surface { gbuffer, .. }, SurfaceProgram::GBuffer) => gbuffer.as_ref(),
        (Programs::Surface { depth, .. }, SurfaceProgram::Depth) => Some(depth),
        _ => None,
    }
}
