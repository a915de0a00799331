//! What goes into lowering and what comes out, and the look-ups that every kind of pass needs.

use framewright_compiler::{
    graph::{self, Declarations, Use},
    shader::Shader,
};
use framewright_schema::{Channel, Diagnostic, Format};

use super::{
    cache::Cache,
    cameras::Cameras,
    commands::{Action, Commands},
    counts::Counts,
    flow::Failures,
    liveness::Liveness,
    places::EntityBoxes,
    scratch::{Proof, Runs, Scratch},
    targets::Targets,
    watches::{Survey, Tap},
};
use crate::{
    Error,
    assets::{Assets, ShaderAsset, ShaderId},
    gpu::{PipelineId, PipelineKey, Store},
    host::{Channels, Options, Scene},
    pass::{CheckedPass, Form, Links, PassList, Passes, Source, View, frame::DeviceInfo},
};

/// All that a frame is lowered from.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub passes: Passes<'a>,
    pub assets: &'a Assets,
    pub links: &'a Links,
    pub scene: &'a Scene,
    pub cameras: &'a Cameras,
    pub channels: &'a Channels,
    pub options: &'a Options,
    pub device: &'a DeviceInfo,
}

/// All that it is lowered to.
#[derive(Default)]
pub(crate) struct Output {
    /// For the graph's compiler.
    pub graph: Declarations,
    /// For recording the plan.
    pub commands: Commands,
    pub diagnostics: Vec<Diagnostic>,
}

/// What lowering carries from one frame to the next.
#[derive(Default)]
pub(crate) struct State {
    pub targets: Targets,
    pub counts: Counts,
    /// The frame's outputs and read-backs.
    pub taps: Vec<Tap>,
    /// The last survey, until it is taken.
    pub survey: Option<Survey>,
    /// Whether that is this frame's.
    pub is_surveying: bool,
    pub entity_boxes: EntityBoxes,
    pub cache: Cache,
    pub(super) failures: Failures,
    pub(super) liveness: Liveness,
    pub(super) runs: Runs,
    pub(super) indirect_shader: Option<ShaderId>,
    pub(super) scratch: Scratch,
}

/// The stage at work. `store` gives it the pipelines, textures and meshes that commands name.
pub(crate) struct Lowering<'a> {
    pub input: Input<'a>,
    pub out: &'a mut Output,
    pub state: &'a mut State,
    pub store: &'a mut Store,
}

/// Why one pass could not be lowered.
pub(super) enum Trouble {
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

/// The pass that is being lowered.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub list: &'a PassList,
    pub pass: &'a CheckedPass,
    pub form: &'a Form,
    /// Whether it gets no bounds, reach, idle proof, mesh culling or optional shader rewrites.
    pub plain: bool,
    /// A texture slot whose `reach` is not believed.
    pub doubted: Option<u8>,
}

impl Subject<'_> {
    pub fn scope(self) -> graph::Scope {
        if self.form.once { graph::Scope::Before } else { graph::Scope::EachCamera }
    }

    /// A `once` pass uses the first bit.
    pub fn cameras(self) -> graph::CameraMask {
        if self.form.once { 1 } else { self.form.cameras }
    }
}

/// What one kind of pass makes of a form. Its uses are in [`Scratch::uses`].
pub(super) struct Lowered {
    pub kind: graph::PassKind,
    pub action: Action,
    pub empty: graph::CameraMask,
    pub failed: graph::CameraMask,
    pub tag: u64,
    /// Whether other passes of the form can have the same.
    pub is_shared: bool,
    pub proof: Option<Proof>,
    /// A box in world space around all that a geometry pass draws, if that is known and each camera sees it from its
    /// own point of view.
    pub covers: Option<graph::Aabb>,
    /// See [`Pass::grain`](graph::Pass::grain).
    pub grain: u16,
}

impl Lowered {
    pub fn new(kind: graph::PassKind, action: Action) -> Self {
        Self { kind, action, empty: 0, failed: 0, tag: 0, is_shared: true, proof: None, covers: None, grain: 0 }
    }
}

impl<'a> Lowering<'a> {
    /// The size of each camera that the pass runs for. A `once` pass runs for one of no particular size.
    pub(super) fn columns(&self, form: &Form) -> impl Iterator<Item = (usize, [u32; 2])> + use<'a> {
        let states = if form.once { &[][..] } else { &self.input.cameras.states };
        states.iter().map(|state| state.size).chain(form.once.then_some([1, 1])).enumerate()
    }

    pub(super) fn shader(&self, id: Option<ShaderId>) -> Result<(&'a ShaderAsset, &'a Shader), Trouble> {
        let asset = id.map(|id| self.input.assets.shader(id));
        let compiled = asset.and_then(|asset| Some((&**asset, asset.compiled.as_ref()?)));
        compiled.ok_or_else(|| Trouble::Pass("its shader does not compile".into()))
    }

    pub(super) fn pipeline(&mut self, subject: Subject<'_>, key: &PipelineKey) -> PipelineId {
        let mut key = PipelineKey { optimised: !subject.plain, ..*key };
        // A geometry pass has a program for each material, and keeps their extras itself.
        if key.vertices.is_none() {
            key.extras = self.state.scratch.aim.extras;
        }
        if key.colors[0].is_some() || key.depth.is_some() {
            key.samples = self.state.scratch.uses.first().map_or(1, |used| self.samples(used.resource));
        }
        match &mut self.store.backend {
            Some(backend) if subject.list.held => backend.pipelines.await_in_background(&key),
            Some(backend) => backend.pipelines.request(&key),
            None => PipelineId::default(),
        }
    }

    /// The graph's resource behind a view, or `None` for what the graph does not track.
    pub(super) fn tracked(&self, view: &View) -> Result<Option<graph::ResourceId>, Trouble> {
        let found = match view.source {
            Source::Nothing | Source::Lights | Source::Texture(_) | Source::Channel(Channel::Environment) => {
                return Ok(None);
            }
            Source::Channel(channel) => self.state.scratch.current(channel),
            Source::Resource(id) => self
                .state
                .targets
                .get(id)
                .and_then(|declared| if view.previous { declared.previous } else { Some(declared.current) }),
            Source::Host(id) => self.state.scratch.host_resources.get(&id).copied(),
            Source::Shared(_) => None,
        };
        let found = found.filter(|resource| resource.index() < self.out.graph.resources().len());
        found.map(Some).ok_or_else(|| Trouble::Pass("it names a resource that is not in this frame".into()))
    }

    /// A use of the part of a resource that `view` names.
    pub(super) fn use_of(&self, view: &View, usage: graph::Usage) -> Result<Use, Trouble> {
        let resource =
            self.tracked(view)?.ok_or_else(|| Trouble::Pass("it needs a target or a buffer of the frame".into()))?;
        let used = Use::new(resource, usage);
        let used = view.mip.map_or(used, |mip| used.mip(mip.min(u8::MAX.into()) as u8));
        Ok(view.layer.map_or(used, |layer| used.layer(layer as u16)))
    }

    /// Adds a use unless the pass has it already, and gives its position.
    pub(super) fn add_use(&mut self, used: Use) -> u32 {
        let uses = &mut self.state.scratch.uses;
        let index = uses.iter().position(|known| *known == used).unwrap_or_else(|| {
            uses.push(used);
            uses.len() - 1
        });
        index as u32
    }

    pub(super) fn format(&self, resource: graph::ResourceId) -> Option<Format> {
        self.image(resource).map(|desc| desc.format)
    }

    pub(super) fn samples(&self, resource: graph::ResourceId) -> u8 {
        self.image(resource).map_or(1, |desc| desc.samples)
    }

    pub(super) fn image(&self, resource: graph::ResourceId) -> Option<graph::ImageDesc> {
        match self.out.graph.resources()[resource.index()].shape {
            graph::Shape::Image(desc) => Some(desc),
            graph::Shape::Buffer(_) | graph::Shape::Structure(..) => None,
        }
    }

    /// The width, height and depth or layers that a use has for a camera of this size.
    pub(super) fn size(&self, used: &Use, camera: [u32; 2]) -> [u32; 3] {
        let extent = self.out.graph.resources()[used.resource.index()].resolve(camera);
        let range = used.range.clamp(&extent);
        let [width, height, depth] = extent.image().map_or([0; 3], |info| info.mip_size(range.mip));
        [width, height, depth * u32::from(range.layers)]
    }

    /// As [`Lowering::size`], of the part that holds this camera's picture.
    pub(super) fn area(&self, used: &Use, (index, size): (usize, [u32; 2])) -> [u32; 3] {
        let whole = self.size(used, size);
        let area = self.out.graph.area(used.resource, index, used.range.mip);
        let is_layered = self.image(used.resource).is_some_and(|desc| desc.kind == graph::ImageKind::CameraLayers);
        area.map_or(whole, |[width, height, _]| [width, height, if is_layered { 1 } else { whole[2] }])
    }

    /// Adds the pass's colour outputs as its first uses, and their formats to `key`.
    pub(super) fn color_outputs(&mut self, subject: Subject<'_>, key: &mut PipelineKey) -> Result<(), Trouble> {
        for (output, color) in subject.list.outputs(subject.form).iter().zip(&mut key.colors) {
            let used = self.use_of(&output.view, graph::Usage::Color)?;
            *color = self.format(used.resource).map(|format| (format, output.blend));
            self.state.scratch.uses.push(used);
        }
        Ok(())
    }

    /// The cameras for which the attachments differ in size, as a fixed and a scaled target can.
    pub(super) fn mismatched(&self, form: &Form) -> graph::CameraMask {
        let mut attachments = self.state.scratch.uses.iter().filter(|used| used.usage.is_attachment());
        let Some(first) = attachments.next() else { return 0 };
        let differs = |camera| attachments.clone().any(|other| self.area(other, camera) != self.area(first, camera));
        self.columns(form).fold(0, |mask, camera| mask | graph::CameraMask::from(differs(camera)) << camera.0)
    }

    /// A number that the same pass gets in every frame, under which the GPU's counts for it are kept.
    pub(super) fn tag(&mut self, Subject { list, pass, .. }: Subject<'_>) -> u64 {
        self.state.counts.tag(list.feature().map(AsRef::as_ref), list.name(pass))
    }
}
