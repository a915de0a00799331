//! Writes one pass into a list, field by field and without allocating.

use framewright_compiler::{
    graph::{Aabb, Span},
    shader::ShaderKind,
};
use framewright_schema::{
    Authored, Blend, Channel, Code, Diagnostic, PassKind, PassQueue, Phase, PropertyType, RenderState, ShaderSchema,
    SlotAccess, Surface, TextureSlot, route, unknown_name,
};

use super::{
    CheckedPass, DepthNeed, Dispatch, Eye, Form, Output, PassList, Projection, Shape, SharedName, Site, Source, View,
    Work,
    check::{Checker, channel_in_phase},
    form::Values,
    frame::FrameInfo,
    list::{Mark, check_place},
    resources::LONGEST_NAME,
};
use crate::assets::{Material, MaterialId, ShaderAsset, ShaderId, UNKNOWN_MATRIX, bad_declaration, require};

/// What a pass draws with.
#[derive(Clone, Copy)]
pub(crate) enum Drawing<'a> {
    Shader(&'a ShaderAsset),
    Material(MaterialId, &'a Material),
    /// Each object's own material.
    Objects,
}

impl<'a> Drawing<'a> {
    #[inline]
    fn shader(self) -> Option<&'a ShaderAsset> {
        match self {
            Self::Shader(shader) => Some(shader),
            Self::Material(_, material) => material.own_shader.as_deref(),
            Self::Objects => None,
        }
    }
}

/// Where a key of `properties` or `inputs` leads.
pub(crate) enum Routed<'a> {
    Property(usize),
    Texture(usize, &'a TextureSlot),
    Buffer(usize),
    /// Nothing reads it. Any warning has been given.
    Nowhere,
}

/// A pass under way. Unless it is finished, the list is left as it was.
pub(crate) struct Writer<'a> {
    pub list: &'a mut PassList,
    pub form: Form,
    pub order: f64,
    pub bounds: Option<Aabb>,
    pub margin: u16,
    /// The shader that stands for its `finish` function.
    pub finish: Option<&'a ShaderAsset>,
    /// The entities whose box it takes as its bounds.
    pub around: Option<Span>,
    name: Span,
    uniform: Span,
    frame: &'a FrameInfo,
    shader: Option<&'a ShaderAsset>,
    has_outputs: bool,
    /// The list's state before this pass, until the pass is in.
    mark: Option<Mark>,
    first_override: usize,
}

impl Drop for Writer<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(mark) = self.mark {
            self.list.rewind(mark);
        }
    }
}

impl<'a> Writer<'a> {
    /// The dispatch of a compute pass that names none: over its one output image.
    pub const DEFAULT_DISPATCH: Dispatch = Dispatch::Over(View::NOTHING);

    /// Checks what [`Writer::new`] takes for granted. They are apart because a writer is too large to move cheaply.
    #[inline]
    pub fn admit(kind: PassKind, drawing: Drawing<'_>, name: Option<&str>) -> Result<(), Diagnostic> {
        require!(name.is_none_or(|name| name.len() <= LONGEST_NAME), "`name` takes up to {LONGEST_NAME} bytes");
        if let (None, Drawing::Material(_, material)) = (drawing.shader(), drawing) {
            let (key, missing) = (material.key(), &material.source.shader);
            require!(!missing.is_empty(), "the material `{key}` did not load; mend its mat.yaml");
            return Err(bad_declaration(format!(
                "the material `{key}` names the shader `{missing}`, which does not exist"
            )));
        }
        drawing.shader().map_or(Ok(()), |shader| check_kind(shader, kind))
    }

    #[inline(always)]
    pub fn new(
        list: &'a mut PassList,
        frame: &'a FrameInfo,
        phase: Phase,
        drawing: Drawing<'a>,
        name: Option<&str>,
        site: Option<Site>,
    ) -> Self {
        let shader = drawing.shader();
        let material = if let Drawing::Material(id, material) = drawing { Some((id, material)) } else { None };
        let (mark, first_override) = (list.mark(), list.overrides.len());
        let name = list.add_text(&[name.or(shader.map(|shader| &*shader.name)).unwrap_or("geometry")]);
        let compiled = material.filter(|_| shader.is_some_and(|shader| shader.compiled.is_some()));
        let compiled = compiled.map(|(id, material)| (id, material, list.add_uniform(material.uniform())));
        let defaults = shader.map_or(&[][..], ShaderAsset::default_uniform);
        let uniform = list.add_uniform(compiled.map_or(defaults, |(_, material, _)| material.uniform()));
        let schema = shader.and_then(|shader| shader.schema.as_deref());
        let first_texture = list.views.len();
        let first_buffer = first_texture + schema.map_or(0, |schema| schema.textures.len());
        list.views.resize(first_buffer + schema.map_or(0, |schema| schema.buffers.len()), View::NOTHING);
        compiled.inspect(|(_, material, _)| bind_material(&mut list.views[first_texture..first_buffer], material));
        let form = Form {
            phase,
            shader: shader.map(|shader| shader.id),
            cameras: u64::MAX,
            once: false,
            queue: PassQueue::Graphics,
            render: material.map_or_else(RenderState::default, |(_, material)| *material.render()),
            depth: None,
            work: Work::Fragment,
            view: None,
            depth_need: DepthNeed::Nothing,
            exclusion: Span::default(),
            projections: Span::between(list.projections.len(), list.projections.len()),
            site,
            failure: None,
            textures: Span::between(first_texture, first_buffer),
            buffers: Span::between(first_buffer, list.views.len()),
            outputs: Span::between(list.outputs.len(), list.outputs.len()),
            selection: None,
            material: compiled.map(|(id, _, values)| (id, values)),
            unbounded: None,
            default_depth: true,
            shares: false,
            is_used: false,
        };
        let (order, bounds, has_outputs, mark) = (0.0, None, false, Some(mark));
        let (margin, around) = (0, None);
        Self {
            list,
            form,
            order,
            bounds,
            margin,
            finish: None,
            around,
            name,
            uniform,
            frame,
            shader,
            has_outputs,
            mark,
            first_override,
        }
    }

    /// Draws with a variant of its shader, which has the same properties and slots.
    pub fn vary(&mut self, variant: &'a ShaderAsset) {
        (self.shader, self.form.shader) = (Some(variant), Some(variant.id));
    }

    fn schema(&self) -> Option<&'a ShaderSchema> {
        self.shader?.schema.as_deref()
    }

    /// Routes a key of `properties`.
    #[inline(always)]
    pub fn route(&mut self, key: &str, is_texture: bool) -> Routed<'a> {
        let Some(shader) = self.shader else { return Routed::Nowhere };
        self.list.route(shader, (self.name, self.form.site), key, is_texture)
    }

    /// Routes a key of `inputs`.
    #[inline]
    pub fn route_input(&mut self, slot: &str) -> Routed<'a> {
        self.schema().and_then(|schema| schema.buffer(slot)).map_or_else(|| self.route(slot, true), Routed::Buffer)
    }

    /// Routes a key of a compute pass's `outputs`, which must be a slot that the shader writes.
    pub fn route_output(&mut self, slot: &str) -> Result<Routed<'a>, Diagnostic> {
        let Some(schema) = self.schema() else { return Ok(Routed::Nowhere) };
        let texture = schema.texture(slot).map(|index| schema.textures[index].access);
        let Some(access) = texture.or(schema.buffer(slot).map(|index| schema.buffers[index].access)) else {
            let textures = schema.textures.iter().map(|slot| (&slot.name, slot.access));
            let slots = textures.chain(schema.buffers.iter().map(|slot| (&slot.name, slot.access)));
            let written = slots.filter(|(_, access)| *access != SlotAccess::Read).map(|(name, _)| name.as_str());
            return Err(bad_declaration(unknown_name("output slot", slot, written)));
        };
        require!(
            access != SlotAccess::Read,
            "the shader only reads `{slot}`; move it to `inputs`, or declare it with `access: write` or `read_write`"
        );
        Ok(self.route_input(slot))
    }

    /// Sets the property that [`Writer::route`] found.
    #[inline(always)]
    pub fn set(&mut self, index: usize, value: &impl Authored) -> Result<(), Diagnostic> {
        let Some(shader) = self.shader else { return Ok(()) };
        self.list.overrides.extend(self.form.material.map(|_| index as u32));
        self.list.set_property(shader, Values::steady(self.uniform), index, value)
    }

    /// Gives each matrix of a property the eye with that handle. It comes before [`Writer::look_from`].
    pub fn project(
        &mut self,
        index: usize,
        eyes: impl ExactSizeIterator<Item = Option<u32>>,
    ) -> Result<(), Diagnostic> {
        let (Some(shader), Some(schema)) = (self.shader, self.schema()) else { return Ok(()) };
        let (property, count) = (&schema.properties[index], eyes.len());
        let name = &property.name;
        require!(property.ty == PropertyType::Mat4, "`{name}` is no `mat4`, so it takes no view");
        require!(count * 16 == property.default.len(), "`{name}` takes {} views", property.default.len() / 16);
        let Some(compiled) = &shader.compiled else { return Ok(()) };
        let offsets = compiled.material.place(index).step_by(size_of_val(&UNKNOWN_MATRIX));
        for (eye, offset) in eyes.zip(offsets) {
            let eye = eye.and_then(|handle| self.list.eyes.get(handle));
            let eye =
                eye.ok_or_else(|| bad_declaration(format!("`{name}` takes views or matrices, not some of each")))?;
            let matrix = &mut self.list.uniforms[self.uniform.range()][offset..][..size_of_val(&UNKNOWN_MATRIX)];
            matrix.copy_from_slice(bytemuck::bytes_of(&UNKNOWN_MATRIX));
            self.list.projections.push(Projection { eye, offset });
            self.form.projections.len += 1;
        }
        Ok(())
    }

    /// Has an eye stand in for the camera.
    pub fn look_from(&mut self, eye: Eye) {
        self.form.view = Some(self.list.projections.len() as u32);
        self.list.projections.push(Projection { eye, offset: 0 });
    }

    /// Binds `view` to the slot that a route led to.
    #[inline(always)]
    pub fn bind(&mut self, routed: &Routed<'_>, view: View) -> Result<(), Diagnostic> {
        let index = match *routed {
            Routed::Texture(index, _) => self.form.textures.range().start + index,
            Routed::Buffer(index) => self.form.buffers.range().start + index,
            Routed::Property(_) | Routed::Nowhere => return Ok(()),
        };
        self.list.views[index] = self.shaped(view)?;
        Ok(())
    }

    /// The view of `@shared.<name>`, which has no shape until every hook has run.
    pub fn shared(&mut self, name: &str) -> Result<View, Diagnostic> {
        require!(name.len() <= LONGEST_NAME, "a shared resource's name has up to {LONGEST_NAME} bytes");
        self.form.shares = true;
        Ok(View::whole(Source::Shared(SharedName(self.list.add_text(&[name]))), Shape::Unknown))
    }

    /// Gives a channel's view its shape, if the host has that channel in this phase.
    #[inline(always)]
    pub fn shaped(&self, view: View) -> Result<View, Diagnostic> {
        let Source::Channel(channel) = view.source else { return Ok(view) };
        let View { source, shape, .. } = channel_in_phase(self.list, self.frame, channel, self.form.phase)?;
        Ok(View { source, shape, ..view })
    }

    /// Says that `outputs` was given, even if it is empty.
    #[inline]
    pub fn begin_outputs(&mut self) {
        self.has_outputs = true;
    }

    /// Adds a colour target, which by default blends as the material does.
    #[inline(always)]
    pub fn output(&mut self, view: View, blend: Option<Blend>) -> Result<(), Diagnostic> {
        let (first, most) = (self.form.outputs.range().start, self.frame.device.outputs as usize);
        require!(self.list.outputs.len() - first < most, "a pass may have {most} outputs on this device");
        let output = Output { view: self.shaped(view)?, blend: blend.unwrap_or(self.form.render.blend) };
        self.list.outputs.push(output);
        self.form.outputs = Span::between(first, self.list.outputs.len());
        Ok(())
    }

    /// Sets the depth and stencil attachment, in place of the default.
    pub fn depth(&mut self, view: Option<View>) -> Result<(), Diagnostic> {
        (self.form.depth, self.form.default_depth) = (view.map(|view| self.shaped(view)).transpose()?, false);
        Ok(())
    }

    /// Checks the pass as a whole.
    #[inline]
    pub fn check(&mut self) -> Result<(), Diagnostic> {
        if self.form.kind() == PassKind::Geometry && !self.has_outputs {
            let display = self.form.phase == Phase::AfterTonemap;
            self.output(if display { Channel::Display } else { Channel::Shaded }.into(), None)?;
        }
        Checker { list: self.list, form: &mut self.form, frame: self.frame, shader: self.shader.or(self.finish) }
            .run()?;
        check_place(self.bounds.as_ref(), self.order)
    }

    /// Checks the pass and adds its form to the list. It gives the pass, which is not in the frame yet.
    #[inline]
    pub fn finish_form(&mut self) -> Result<CheckedPass, Diagnostic> {
        self.check()?;
        if let Some(shader) = self.shader.filter(|shader| shader.compiled.is_none()) {
            self.stand_in_for(shader);
        }
        if self.finish.is_some_and(|finish| finish.compiled.is_none()) {
            self.form.failure = Some(self.list.add_text(&["its `finish` does not compile"]));
        }
        let (form, values) = (self.list.forms.len() as u32, Values::steady(self.uniform));
        self.list.forms.push(self.form);
        self.mark = None;
        Ok(CheckedPass {
            form,
            phase: self.form.phase,
            order: self.order,
            bounds: self.bounds,
            margin: self.margin,
            name: self.name,
            values,
        })
    }

    /// Checks the pass and adds it to the frame.
    #[inline]
    pub fn finish(&mut self) -> Result<(), Diagnostic> {
        let pass = self.finish_form()?;
        self.list.add(pass, Span::between(self.first_override, self.list.overrides.len()));
        if let Some(entities) = self.around {
            self.list.surround(entities);
        }
        Ok(())
    }

    /// Draws magenta in place of a broken surface shader where that can be done, and else fails the pass.
    #[cold]
    fn stand_in_for(&mut self, shader: &ShaderAsset) {
        let takes_a_colour = |output: &Output| !output.view.image().is_some_and(|image| image.desc.format.is_integer());
        let outputs = self.list.outputs(&self.form);
        if self.form.kind() == PassKind::Geometry && outputs.len() <= 1 && outputs.iter().all(takes_a_colour) {
            self.form.shader = Some(ShaderId::ERROR);
            (self.form.textures, self.form.buffers) = Default::default();
        } else {
            self.form.failure = Some(self.list.add_text(&["its shader `", &shader.identity, "` does not compile"]));
        }
    }
}

impl PassList {
    /// Routes a key of `properties`, for the pass with this name from this line.
    #[inline(always)]
    pub(super) fn route<'s>(
        &mut self,
        shader: &'s ShaderAsset,
        pass: (Span, Option<Site>),
        key: &str,
        is_texture: bool,
    ) -> Routed<'s> {
        let Some(schema) = shader.schema.as_deref() else { return Routed::Nowhere };
        let (surface, name) = route(Some(schema), key, is_texture);
        let routed = match surface {
            Surface::Property => schema.property(name).map(Routed::Property),
            Surface::Texture => schema.texture(name).map(|index| Routed::Texture(index, &schema.textures[index])),
            Surface::Unknown => None,
        };
        routed.unwrap_or_else(|| {
            self.warn_undeclared(shader, pass, name, surface);
            Routed::Nowhere
        })
    }

    #[cold]
    fn warn_undeclared(&mut self, shader: &ShaderAsset, (pass, site): (Span, Option<Site>), key: &str, on: Surface) {
        let code = if on == Surface::Texture { Code::UndeclaredSlot } else { Code::UndeclaredProperty };
        if self.is_new_warning(site, code, (shader.id, key)) {
            self.warnings.push(shader.undeclared(&self.text[pass.range()], key, on).at(self.locate(site)));
        }
    }
}

/// Fills the slots that the pass has not bound itself.
pub(super) fn bind_material(slots: &mut [View], material: &Material) {
    for (slot, texture) in slots.iter_mut().zip(material.textures()) {
        if slot.shape == Shape::Unknown && !matches!(slot.source, Source::Shared(_)) {
            *slot = texture.map_or(View::NOTHING, View::from);
        }
    }
}

#[inline]
fn check_kind(shader: &ShaderAsset, kind: PassKind) -> Result<(), Diagnostic> {
    let Some(own) = shader.kind else { return Ok(()) };
    let fitting = match own {
        ShaderKind::PostProcess => PassKind::Fragment,
        ShaderKind::Surface => PassKind::Geometry,
        ShaderKind::Compute => PassKind::Compute,
    };
    require!(
        kind == fitting,
        "`{}` is a {own} shader, so it takes `kind = \"{fitting}\"`, not \"{kind}\"",
        shader.identity
    );
    Ok(())
}
