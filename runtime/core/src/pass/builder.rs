//! A host's own passes. Each method fills in one key of the table that a script would write.

use framewright_schema::{
    Blend, BuiltinMesh, Constant, Diagnostic, GeometryGroup, Keyword, PassKind, PassQueue, Phase, RenderState, Stencil,
    Value,
};

use super::{
    Desk, Dispatch, Finder, Indirect, Instances, SurfaceProgram, View, Work, Writer,
    table::{Datum, Field, Object, Tree},
};
use crate::assets::{Assets, MaterialId, ShaderId, require};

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
    table: Tree,
    /// These two are for a geometry pass, and a script has no key for them.
    program: Option<SurfaceProgram>,
    back_to_front: bool,
}

fn word(keyword: impl Keyword) -> Tree {
    Tree::from_text(keyword.name())
}

fn resource(view: impl Into<View>) -> Tree {
    Object::View(view.into()).into()
}

fn indirect(Indirect { buffer, offset }: Indirect) -> Tree {
    Tree::map([("indirect", resource(buffer)), ("offset", Tree::Number(offset.into()))])
}

impl Pass {
    /// Unless `table` has an `order`, the pass comes before the features' passes of its phase.
    pub(super) fn from_table(table: Tree) -> Self {
        let pass = Self { table, program: None, back_to_front: false };
        if pass.table.get("order").is_nil() { pass.order(f64::NEG_INFINITY) } else { pass }
    }

    fn new(kind: PassKind, phase: Phase) -> Self {
        Self::from_table(Tree::map([("kind", word(kind)), ("phase", word(phase))]))
    }

    pub(super) fn with(mut self, key: &'static str, value: impl Into<Tree>) -> Self {
        self.table.set(key, value.into());
        self
    }

    /// Sets one entry of the table under `key`.
    fn with_entry(mut self, key: &'static str, name: String, value: Tree) -> Self {
        let mut entries = self.table.take(key);
        entries.set(name, value);
        self.with(key, entries)
    }

    /// A pass that shades each pixel of its outputs.
    pub fn fragment(phase: Phase, shader: ShaderId) -> Self {
        Self::new(PassKind::Fragment, phase).shader(shader)
    }

    /// A pass that by default is dispatched over the one image that it writes.
    pub fn compute(phase: Phase, shader: ShaderId) -> Self {
        Self::new(PassKind::Compute, phase).shader(shader)
    }

    /// A pass that draws each object of `group`, with its own material unless the pass is given one.
    pub fn geometry(phase: Phase, group: GeometryGroup) -> Self {
        Self::new(PassKind::Geometry, phase).with("geometry", word(group))
    }

    /// Names it for reports.
    pub fn name(self, name: impl Into<String>) -> Self {
        self.with("name", Tree::from_text(name.into()))
    }

    /// Places it among the features' passes of its phase.
    pub fn order(self, order: f64) -> Self {
        self.with("order", Tree::Number(order))
    }

    /// Draws with this shader.
    pub fn shader(self, shader: ShaderId) -> Self {
        self.with("shader", Object::Shader(shader)).with("material", Tree::Nil)
    }

    /// Draws with this material.
    pub fn material(self, material: MaterialId) -> Self {
        self.with("material", Object::Material(material)).with("shader", Tree::Nil)
    }

    /// Sets a property for this pass alone.
    pub fn property(self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.with_entry("properties", name.into(), value.into().into())
    }

    /// Sets one of the shader's `override`s or flags for this pass alone.
    pub fn constant(self, name: impl Into<String>, value: impl Into<Constant>) -> Self {
        self.with_entry("constants", name.into(), Value::from(value.into()).into())
    }

    /// Binds a slot, whether the shader reads or writes it.
    pub fn input(self, slot: impl Into<String>, view: impl Into<View>) -> Self {
        self.with_entry("inputs", slot.into(), resource(view))
    }

    /// Adds a colour target.
    pub fn output(mut self, view: impl Into<View>, blend: Blend) -> Self {
        let mut outputs = if let Tree::List(outputs) = self.table.take("outputs") { outputs } else { Vec::new() };
        outputs.push(Tree::map([("target", resource(view)), ("blend", word(blend))]));
        self.with("outputs", Tree::List(outputs))
    }

    /// Tests against this depth target, and not the scene's.
    pub fn depth(self, view: impl Into<View>) -> Self {
        self.with("depth", resource(view))
    }

    /// Draws with no depth test.
    pub fn no_depth(self) -> Self {
        self.with("depth", Tree::Bool(false))
    }

    /// Rasterises a geometry pass with this state, and not the material's.
    pub fn render(self, render: RenderState) -> Self {
        self.with("render", Object::Render(render))
    }

    /// Adds a stencil test.
    pub fn stencil(self, stencil: Stencil) -> Self {
        self.with("stencil", Object::Stencil(stencil))
    }

    /// Confines a fragment pass to the pixels that see a box.
    pub fn bounds(self, min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        let [min, max] = [min.into(), max.into()].map(|corner| Value::from(corner).into());
        self.with_entry("bounds", "min".into(), min).with_entry("bounds", "max".into(), max)
    }

    /// Confines a fragment pass to the pixels that see the box around these entities, wherever they are in each frame.
    pub fn bounds_around(self, entities: impl IntoIterator<Item = u32>) -> Self {
        self.with_entry("bounds", "entities".into(), Object::Entities(entities.into_iter().collect()).into())
    }

    /// Adds pixels to each side of its bounds.
    pub fn margin(self, pixels: u16) -> Self {
        self.with_entry("bounds", "margin".into(), Tree::Number(pixels.into()))
    }

    /// Sets how many workgroups a compute pass runs.
    pub fn dispatch(self, dispatch: Dispatch) -> Self {
        let dispatch = match dispatch {
            Dispatch::Groups(groups) => Value::from(groups).into(),
            Dispatch::Over(view) => Tree::map([("over", resource(view))]),
            Dispatch::Indirect(counts) => indirect(counts),
        };
        self.with("dispatch", dispatch)
    }

    /// Runs it for these cameras only.
    pub fn cameras(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with("cameras", Tree::List(names.into_iter().map(|name| Tree::from_text(name.into())).collect()))
    }

    /// Runs it once a frame, ahead of the cameras.
    pub fn once(self) -> Self {
        self.with("once", Tree::Bool(true))
    }

    /// Says which queue a compute pass may run on.
    pub fn queue(self, queue: PassQueue) -> Self {
        self.with("queue", word(queue))
    }

    /// Draws only these entities.
    pub fn select(self, entities: impl IntoIterator<Item = u32>) -> Self {
        self.with("select", Object::Entities(entities.into_iter().collect()))
    }

    /// Draws a built-in mesh, and not the scene.
    pub fn mesh(self, mesh: BuiltinMesh, instances: Instances) -> Self {
        let instances = match instances {
            Instances::Count(count) => Tree::Number(count.into()),
            Instances::Indirect(count) => indirect(count),
        };
        self.with("geometry", Tree::Nil).with("mesh", word(mesh)).with("instances", instances)
    }

    /// Chooses which of each surface shader's programs runs.
    pub fn program(self, program: SurfaceProgram) -> Self {
        Self { program: Some(program), ..self }
    }

    /// Draws from one of the host's own views, and not from the camera.
    pub fn view(self, index: u32) -> Self {
        self.with("view", Object::HostView(index))
    }

    /// Draws each camera's view mirrored in the plane ax + by + cz + d = 0, without what is behind that.
    pub fn reflect(self, plane: [f32; 4]) -> Self {
        self.with("view", Tree::map([("reflect", Value::from(plane).into())]))
    }

    /// Leaves these entities out.
    pub fn exclude(self, entities: impl IntoIterator<Item = u32>) -> Self {
        self.with("exclude", Object::Entities(entities.into_iter().collect()))
    }

    /// Draws far objects first.
    pub fn back_to_front(self) -> Self {
        Self { back_to_front: true, ..self }
    }

    /// Reads the pass, and has `finish` check or add it. An error says which of the host's passes it is about.
    pub(crate) fn read(
        &self,
        desk: &mut Desk<'_, impl Finder>,
        finish: impl FnOnce(&mut Writer<'_>) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let table = Field { name: "pass", raw: &self.table };
        let read = desk.read(table, None, |writer| self.complete(writer).and_then(|()| finish(writer)));
        read.map(drop).map_err(|error| {
            let name = desk.finder.assets(|assets| self.title(assets));
            Diagnostic { message: format!("the host's pass `{name}`: {}", error.message), ..error }
        })
    }

    fn complete(&self, writer: &mut Writer<'_>) -> Result<(), Diagnostic> {
        let kind = writer.form.kind();
        let Work::Geometry(geometry) = &mut writer.form.work else {
            let given = [self.program.is_some(), self.back_to_front];
            for (name, is_given) in ["program", "back_to_front"].into_iter().zip(given) {
                require!(!is_given, "a {kind} pass has no use for `{name}`");
            }
            return Ok(());
        };
        geometry.program = self.program.unwrap_or_default();
        geometry.back_to_front |= self.back_to_front;
        if geometry.program == SurfaceProgram::Depth {
            writer.begin_outputs();
        }
        Ok(())
    }

    fn title(&self, assets: &Assets) -> String {
        match (self.table.get("name").text(), self.table.get("shader").object()) {
            (None, Some(&Object::Shader(id))) => assets.shader(id).name.clone(),
            (name, _) => name.unwrap_or("geometry").to_owned(),
        }
    }
}
