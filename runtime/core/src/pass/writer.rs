//! Writes one pass into a list, field by field and without allocating.

use framewright_compiler::{graph::Span, shader::ShaderKind};
use framewright_schema::{
    Authored, Blend, Channel, Code, Diagnostic, Phase, RenderState, ShaderSchema, SlotAccess, Surface, TextureSlot,
    route, unknown_name,
};

use super::{
    CheckedPass, Dispatch, Output, PassKind, PassList, PassQueue, Shape, SharedName, Site, Source, View, Work,
    check::{Checker, channel_shape},
    frame::FrameInfo,
    list::MaterialUse,
    resources::LONGEST_NAME,
};
use crate::assets::{Material, MaterialId, ShaderAsset, ShaderId, bad_declaration, require};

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

/// A pass under way. Unless [`Writer::finish`] succeeds, the list is left as it was.
pub(crate) struct Writer<'a> {
    pub list: &'a mut PassList,
    pub pass: CheckedPass,
    frame: &'a FrameInfo,
    shader: Option<&'a ShaderAsset>,
    material: Option<MaterialId>,
    shares: bool,
    has_outputs: bool,
    /// The list's state before this pass, until the pass is in.
    mark: Option<[usize; 6]>,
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
        let (mark, first_override) = (list.mark(), list.override_words.len());
        let name = list.add_text(&[name.or(shader.map(|shader| &*shader.name)).unwrap_or("geometry")]);
        let compiled = material.filter(|_| shader.is_some_and(|shader| shader.compiled.is_some())).map(|(_, it)| it);
        let start = list.uniforms.len();
        list.uniforms.extend_from_slice(
            compiled.map(Material::uniform).or(shader.map(ShaderAsset::default_uniform)).unwrap_or(&[]),
        );
        let uniform = Span::between(start, list.uniforms.len());
        let schema = shader.and_then(|shader| shader.schema.as_deref());
        let first_texture = list.views.len();
        let first_buffer = first_texture + schema.map_or(0, |schema| schema.textures.len());
        list.views.resize(first_buffer + schema.map_or(0, |schema| schema.buffers.len()), View::NOTHING);
        compiled.inspect(|material| bind_material(&mut list.views[first_texture..first_buffer], material));
        let pass = CheckedPass {
            phase,
            order: 0.0,
            shader: shader.map(|shader| shader.id),
            cameras: u64::MAX,
            once: false,
            queue: PassQueue::Graphics,
            render: material.map_or_else(RenderState::default, |(_, material)| *material.render()),
            depth: None,
            work: Work::Fragment { bounds: None },
            name,
            site,
            failure: None,
            uniform,
            previous_uniform: uniform,
            textures: Span::between(first_texture, first_buffer),
            buffers: Span::between(first_buffer, list.views.len()),
            outputs: Span::between(list.outputs.len(), list.outputs.len()),
            selection: None,
            default_depth: true,
        };
        let material = material.map(|(id, _)| id);
        Self {
            list,
            pass,
            frame,
            shader,
            material,
            shares: false,
            has_outputs: false,
            mark: Some(mark),
            first_override,
        }
    }

    fn schema(&self) -> Option<&'a ShaderSchema> {
        self.shader?.schema.as_deref()
    }

    /// Routes a key of `properties`.
    #[inline(always)]
    pub fn route(&mut self, key: &str, is_texture: bool) -> Routed<'a> {
        let Some((shader, schema)) = self.shader.zip(self.schema()) else { return Routed::Nowhere };
        let (surface, name) = route(Some(schema), key, is_texture);
        let routed = match surface {
            Surface::Property => schema.property(name).map(Routed::Property),
            Surface::Texture => schema.texture(name).map(|index| Routed::Texture(index, &schema.textures[index])),
            Surface::Unknown => None,
        };
        routed.unwrap_or_else(|| self.warn_undeclared(shader, name, surface))
    }

    #[cold]
    fn warn_undeclared(&mut self, shader: &ShaderAsset, name: &str, surface: Surface) -> Routed<'a> {
        let code = if surface == Surface::Texture { Code::UndeclaredSlot } else { Code::UndeclaredProperty };
        if self.list.is_new_warning(self.pass.site, code, (shader.id, name)) {
            let warning = shader.undeclared(self.list.name(&self.pass), name, surface);
            self.list.warnings.push(warning.at(self.list.locate(self.pass.site)));
        }
        Routed::Nowhere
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
        self.list
            .set_property(shader, self.pass.uniform, index, value, self.material.is_some())
            .map_err(bad_declaration)
    }

    /// Binds `view` to the slot that a route led to.
    #[inline(always)]
    pub fn bind(&mut self, routed: &Routed<'_>, view: View) -> Result<(), Diagnostic> {
        let index = match *routed {
            Routed::Texture(index, _) => self.pass.textures.range().start + index,
            Routed::Buffer(index) => self.pass.buffers.range().start + index,
            Routed::Property(_) | Routed::Nowhere => return Ok(()),
        };
        self.list.views[index] = self.shaped(view)?;
        Ok(())
    }

    /// The view of `@shared.<name>`, which has no shape until every hook has run.
    pub fn shared(&mut self, name: &str) -> Result<View, Diagnostic> {
        require!(name.len() <= LONGEST_NAME, "a shared resource's name has up to {LONGEST_NAME} bytes");
        self.shares = true;
        Ok(View::whole(Source::Shared(SharedName(self.list.add_text(&[name]))), Shape::Unknown))
    }

    /// Gives a channel's view its shape, if the host has that channel in this phase.
    #[inline(always)]
    pub fn shaped(&self, view: View) -> Result<View, Diagnostic> {
        let Source::Channel(channel) = view.source else { return Ok(view) };
        Ok(View { shape: channel_shape(self.list, self.frame, channel, self.pass.phase)?.into(), ..view })
    }

    /// Says that `outputs` was given, even if it is empty.
    #[inline]
    pub fn begin_outputs(&mut self) {
        self.has_outputs = true;
    }

    /// Adds a colour target, which by default blends as the material does.
    #[inline(always)]
    pub fn output(&mut self, view: View, blend: Option<Blend>) -> Result<(), Diagnostic> {
        let (first, most) = (self.pass.outputs.range().start, self.frame.device.outputs as usize);
        require!(self.list.outputs.len() - first < most, "a pass may have {most} outputs on this device");
        let output = Output { view: self.shaped(view)?, blend: blend.unwrap_or(self.pass.render.blend) };
        self.list.outputs.push(output);
        self.pass.outputs = Span::between(first, self.list.outputs.len());
        Ok(())
    }

    /// Sets the depth and stencil attachment, in place of the default.
    pub fn depth(&mut self, view: Option<View>) -> Result<(), Diagnostic> {
        (self.pass.depth, self.pass.default_depth) = (view.map(|view| self.shaped(view)).transpose()?, false);
        Ok(())
    }

    /// Draws only these entities.
    pub fn select(&mut self, entities: impl Iterator<Item = Result<u32, Diagnostic>>) -> Result<(), Diagnostic> {
        let start = self.list.entities.len();
        for entity in entities {
            self.list.entities.push(entity?);
        }
        self.list.entities[start..].sort_unstable();
        self.pass.selection = Some(Span::between(start, self.list.entities.len()));
        Ok(())
    }

    /// Checks the pass as a whole and adds it.
    #[inline]
    pub fn finish(&mut self) -> Result<(), Diagnostic> {
        if self.pass.kind() == PassKind::Geometry && !self.has_outputs {
            let display = self.pass.phase == Phase::AfterTonemap;
            self.output(if display { Channel::Display } else { Channel::Shaded }.into(), None)?;
        }
        Checker { list: self.list, pass: &mut self.pass, frame: self.frame, shader: self.shader }.run()?;
        let pass = self.list.passes.len();
        match self.shader {
            Some(shader) if shader.compiled.is_none() => self.stand_in_for(shader),
            _ => {
                let overrides = Span::between(self.first_override, self.list.override_words.len());
                self.list.material_uses.extend(self.material.map(|material| MaterialUse { pass, material, overrides }));
            }
        }
        self.list.sharing.extend(self.shares.then_some(pass));
        self.list.passes.push(self.pass);
        self.mark = None;
        Ok(())
    }

    /// Draws magenta in place of a broken surface shader where that can be done, and else fails the pass.
    #[cold]
    fn stand_in_for(&mut self, shader: &ShaderAsset) {
        let takes_a_colour = |output: &Output| !output.view.image().is_some_and(|image| image.format.is_integer());
        let outputs = self.list.outputs(&self.pass);
        if self.pass.kind() == PassKind::Geometry && outputs.len() <= 1 && outputs.iter().all(takes_a_colour) {
            self.pass.shader = Some(ShaderId::ERROR);
            (self.pass.textures, self.pass.buffers) = Default::default();
        } else {
            self.pass.failure = Some(self.list.add_text(&["its shader `", &shader.identity, "` does not compile"]));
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
