//! The host's own passes.

use framewright_schema::{Blend, Diagnostic, Phase, RenderState, Stencil, Value};

use super::{
    Bounds, BuiltinMesh, Dispatch, Draw, Drawing, Geometry, GeometryGroup, Instances, PassKind, PassList, PassQueue,
    Routed, Source, SurfaceProgram, View, Work, Writer, frame::FrameInfo,
};
use crate::assets::{Assets, MaterialId, ShaderId, bad_declaration, require};

/// What `ctx.enqueue` takes, for a host. It runs just before the features' passes of its phase, and may use any
/// channel in any phase. [`Runtime::run_frame`](crate::feature::Runtime::run_frame) checks it and reports any error.
///
/// ```
/// # use framewright::{assets::ShaderId, pass::Pass};
/// # use framewright_schema::{Blend, Channel, Phase};
/// # let tone_map = ShaderId(0);
/// let pass = Pass::fragment(Phase::AfterTonemap, tone_map)
///     .property("exposure", 1.5)
///     .input("source", Channel::Shaded)
///     .output(Channel::Display, Blend::Replace);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Pass {
    phase: Phase,
    work: Work,
    order: f64,
    name: Option<String>,
    shader: Option<ShaderId>,
    material: Option<MaterialId>,
    properties: Vec<(String, Value)>,
    inputs: Vec<(String, View)>,
    outputs: Vec<(View, Blend)>,
    depth: Option<Option<View>>,
    render: Option<RenderState>,
    stencil: Option<Stencil>,
    cameras: Option<Vec<String>>,
    once: bool,
    queue: PassQueue,
    selection: Option<Vec<u32>>,
    /// A method that was called and that this kind of pass has no use for.
    misplaced: Option<&'static str>,
}

impl Pass {
    fn new(phase: Phase, work: Work, shader: Option<ShaderId>) -> Self {
        Self {
            phase,
            work,
            order: f64::NEG_INFINITY,
            name: None,
            shader,
            material: None,
            properties: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            depth: None,
            render: None,
            stencil: None,
            cameras: None,
            once: false,
            queue: PassQueue::Graphics,
            selection: None,
            misplaced: None,
        }
    }

    /// A pass that shades each pixel of its outputs.
    pub fn fragment(phase: Phase, shader: ShaderId) -> Self {
        Self::new(phase, Work::Fragment { bounds: None }, Some(shader))
    }

    /// A pass that by default is dispatched over the one image that it writes.
    pub fn compute(phase: Phase, shader: ShaderId) -> Self {
        Self::new(phase, Work::Compute(Writer::DEFAULT_DISPATCH), Some(shader))
    }

    /// A pass that draws each object of `group`, with its own material unless the pass is given one.
    pub fn geometry(phase: Phase, group: GeometryGroup) -> Self {
        Self::new(phase, Work::Geometry(Draw::Scene(group).into()), None)
    }

    /// Names it for reports.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Places it among the features' passes of its phase.
    pub fn order(self, order: f64) -> Self {
        Self { order, ..self }
    }

    /// Draws with this shader.
    pub fn shader(self, shader: ShaderId) -> Self {
        Self { shader: Some(shader), material: None, ..self }
    }

    /// Draws with this material.
    pub fn material(self, material: MaterialId) -> Self {
        Self { shader: None, material: Some(material), ..self }
    }

    /// Sets a property for this pass alone.
    pub fn property(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.properties.push((name.into(), value.into()));
        self
    }

    /// Binds a slot, whether the shader reads or writes it.
    pub fn input(mut self, slot: impl Into<String>, view: impl Into<View>) -> Self {
        self.inputs.push((slot.into(), view.into()));
        self
    }

    /// Adds a colour target.
    pub fn output(mut self, view: impl Into<View>, blend: Blend) -> Self {
        self.outputs.push((view.into(), blend));
        self.not_for_compute("output")
    }

    /// Tests against this depth target, and not the scene's.
    pub fn depth(self, view: impl Into<View>) -> Self {
        Self { depth: Some(Some(view.into())), ..self }.not_for_compute("depth")
    }

    /// Draws with no depth test.
    pub fn no_depth(self) -> Self {
        Self { depth: Some(None), ..self }
    }

    /// Rasterises with this state, and not the material's.
    pub fn render(self, render: RenderState) -> Self {
        Self { render: Some(render), ..self }.not_for_compute("render")
    }

    /// Adds a stencil test.
    pub fn stencil(self, stencil: Stencil) -> Self {
        Self { stencil: Some(stencil), ..self }.not_for_compute("stencil")
    }

    /// Confines a fragment pass to the pixels that see a box.
    pub fn bounds(self, min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        self.with_work("bounds", Work::Fragment { bounds: Some(Bounds { min: min.into(), max: max.into() }) })
    }

    /// Sets how many workgroups a compute pass runs.
    pub fn dispatch(self, dispatch: Dispatch) -> Self {
        self.with_work("dispatch", Work::Compute(dispatch))
    }

    /// Runs it for these cameras only.
    pub fn cameras(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { cameras: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Runs it once a frame, ahead of the cameras.
    pub fn once(self) -> Self {
        Self { once: true, ..self }
    }

    /// Says which queue a compute pass may run on.
    pub fn queue(self, queue: PassQueue) -> Self {
        let work = self.work;
        let pass = Self { queue, ..self };
        if work.kind() == PassKind::Compute { pass } else { Self { misplaced: Some("queue"), ..pass } }
    }

    /// Draws only these entities.
    pub fn select(self, entities: impl IntoIterator<Item = u32>) -> Self {
        Self { selection: Some(entities.into_iter().collect()), ..self }.with_geometry("select", |_| {})
    }

    /// Draws a built-in mesh, and not the scene.
    pub fn mesh(self, mesh: BuiltinMesh, instances: Instances) -> Self {
        self.with_geometry("mesh", |geometry| geometry.draw = Draw::Mesh { mesh, instances })
    }

    /// Chooses which of each surface shader's programs runs.
    pub fn program(self, program: SurfaceProgram) -> Self {
        self.with_geometry("program", |geometry| geometry.program = program)
    }

    /// Draws from one of the host's own views, and not from the camera.
    pub fn view(self, index: u32) -> Self {
        self.with_geometry("view", |geometry| geometry.view = Some(index))
    }

    /// Draws far objects first.
    pub fn back_to_front(self) -> Self {
        self.with_geometry("back_to_front", |geometry| geometry.back_to_front = true)
    }

    fn not_for_compute(self, method: &'static str) -> Self {
        if self.work.kind() == PassKind::Compute { Self { misplaced: Some(method), ..self } } else { self }
    }

    fn with_work(self, method: &'static str, work: Work) -> Self {
        if self.work.kind() == work.kind() { Self { work, ..self } } else { Self { misplaced: Some(method), ..self } }
    }

    fn with_geometry(mut self, method: &'static str, change: impl FnOnce(&mut Geometry)) -> Self {
        match &mut self.work {
            Work::Geometry(geometry) => change(geometry),
            _ => self.misplaced = Some(method),
        }
        self
    }

    /// Checks the pass and adds it to `list`.
    pub(crate) fn write(&self, list: &mut PassList, frame: &FrameInfo, assets: &mut Assets) -> Result<(), Diagnostic> {
        let kind = self.work.kind();
        require!(self.misplaced.is_none(), "a {kind} pass has no use for `{}`", self.misplaced.unwrap_or_default());
        let shader = self.shader.map(|id| assets.shader(id).clone());
        let material = self.material.and_then(|id| Some((id, assets.material(id)?.clone())));
        require!(material.is_some() == self.material.is_some(), "its material was destroyed");
        let drawing = match (&shader, &material) {
            (Some(shader), _) => Drawing::Shader(shader),
            (_, Some((id, material))) => Drawing::Material(*id, material),
            _ => Drawing::Objects,
        };
        let has_values = !self.properties.is_empty() || !self.inputs.is_empty();
        require!(
            !(has_values && matches!(drawing, Drawing::Objects)),
            "properties and inputs need a shader or a material"
        );
        Writer::admit(kind, drawing, self.name.as_deref())?;
        let mut writer = Writer::new(list, frame, self.phase, drawing, self.name.as_deref(), None);
        self.write_slots(&mut writer, assets)?;
        let mut work = self.work;
        if let Some(view) = work.view_mut() {
            *view = writer.shaped(*view)?;
        }
        let pass = &mut writer.pass;
        (pass.work, pass.order, pass.once, pass.queue) = (work, self.order, self.once, self.queue);
        pass.render = self.render.unwrap_or(pass.render);
        pass.render.stencil = self.stencil.or(pass.render.stencil);
        if let Some(names) = &self.cameras {
            pass.cameras = writer.list.camera_bits(frame, None, names.iter().map(|name| Ok(name.as_str())))?;
        }
        if !self.outputs.is_empty() || matches!(work, Work::Geometry(Geometry { program: SurfaceProgram::Depth, .. })) {
            writer.begin_outputs();
        }
        self.outputs.iter().try_for_each(|&(view, blend)| writer.output(view, Some(blend)))?;
        self.depth.map_or(Ok(()), |view| writer.depth(view))?;
        self.selection.as_ref().map_or(Ok(()), |entities| writer.select(entities.iter().copied().map(Ok)))?;
        writer.finish()
    }

    fn write_slots(&self, writer: &mut Writer<'_>, assets: &mut Assets) -> Result<(), Diagnostic> {
        let mut bind = |writer: &mut Writer<'_>, routed: Routed<'_>, mut view: View| {
            if let (Routed::Texture(_, slot), Source::Texture(id)) = (&routed, view.source) {
                let View { source, shape, .. } = assets.texture_for_slot(id, slot)?.into();
                view = View { source, shape, ..view };
            }
            writer.bind(&routed, view)
        };
        for (name, value) in &self.properties {
            match (writer.route(name, matches!(value, Value::Texture(_))), value) {
                (Routed::Property(index), _) => writer.set(index, value)?,
                (routed, Value::Texture(id)) => bind(writer, routed, (*id).into())?,
                (Routed::Nowhere, _) => {}
                _ => return Err(bad_declaration(format!("`{name}` is a slot; bind it with `input`"))),
            }
        }
        self.inputs.iter().try_for_each(|(slot, view)| {
            let routed = writer.route_input(slot);
            bind(writer, routed, *view)
        })
    }

    /// Says in an error which of the host's passes it is about.
    pub(crate) fn explain(&self, error: Diagnostic, assets: &Assets) -> Diagnostic {
        let name = self.name.as_ref().or(self.shader.map(|id| &assets.shader(id).name));
        let name = name.map_or("geometry", String::as_str);
        Diagnostic { message: format!("the host's pass `{name}`: {}", error.message), ..error }
    }
}
