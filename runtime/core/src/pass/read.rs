//! Reads a pass from its table, whether a script, a Rust host or a C host wrote it.
//!
//! Reading turns names into what they mean now: a shader, a material, a target. Only that look-up differs between
//! authors, and each brings a [`Finder`] for it. The values go to a [`Writer`], which checks the pass as a whole.

use std::sync::Arc;

use framewright_compiler::graph::Span;
use framewright_schema::{Channel, Diagnostic, Keyword, PassKind, TextureId, TextureSlot, unknown_name};

use super::{
    Bounds, Budget, Dispatch, Draw, Drawing, Eye, Geometry, Indirect, Instances, MeshName, Overrides, PassList,
    Resources, Routed, Site, Source, View, Work, Writer,
    constants::find_variant,
    table::{Allowance, Datum, Field, Handle, HandleKind, Object, fields},
};
use crate::assets::{Assets, Material, MaterialId, ModelId, ShaderAsset, ShaderId, bad_declaration, require};

const ONE_OF: &str = "a pass takes either a `shader` or a `material`";
/// The `material` that stands for each object's own.
pub(super) const OWN_MATERIALS: &str = "@own";
const RESOURCE: &str = "a channel's name, a target, a buffer or a texture";

/// Where the assets that a table names are found. A script looks in its own folder first, and through its own caches.
pub(crate) trait Finder {
    fn assets<T>(&mut self, work: impl FnOnce(&mut Assets) -> T) -> T;
    fn shader(&mut self, identity: &str, compute: bool) -> Result<Arc<ShaderAsset>, Diagnostic>;
    fn material(&mut self, key: &str) -> Result<(MaterialId, Arc<Material>), Diagnostic>;
    /// The resource that a slot, or else an output, is given by text that does not start with `@`.
    fn named(
        &mut self,
        name: &str,
        slot: Option<&TextureSlot>,
        own: &mut Resources,
    ) -> Result<Option<View>, Diagnostic>;
    /// What `slot` reads when it is given a texture.
    fn texture(&mut self, id: TextureId, slot: &TextureSlot) -> Result<View, Diagnostic>;
    /// The shader that stands for the `finish` function of a module.
    fn finish(&mut self, path: &str) -> Result<Arc<ShaderAsset>, Diagnostic>;
    fn model(&mut self, path: &str) -> Result<ModelId, Diagnostic>;
    fn allowance(&self) -> &Allowance;
}

/// All that reading a table works on.
pub(crate) struct Desk<'a, F> {
    pub list: &'a mut PassList,
    pub budget: Budget<'a>,
    pub finder: F,
}

impl<F: Finder> Desk<'_, F> {
    /// Reads all of a pass's fields, and has `finish` check or add it. It also gives the pass's shader.
    #[inline(never)]
    pub fn read<'t, D: Datum<'t>, T>(
        &mut self,
        table: Field<'t, D>,
        site: Option<Site>,
        finish: impl FnOnce(&mut Writer<'_>) -> Result<T, Diagnostic>,
    ) -> Result<(T, Option<Arc<ShaderAsset>>), Diagnostic> {
        fields!(let {
            kind, phase, shader, outputs, properties, inputs, bounds, name, material, order, cameras, once, stencil,
            depth, render, dispatch, geometry, select, mesh, instances, queue, constants,
            view, exclude, claim, module = "finish"
        } = table);
        let (kind, Self { list, budget, finder }) = (kind.keyword()?, self);
        match kind {
            PassKind::Fragment => {
                refuse(kind, [dispatch, queue, render, geometry, select, mesh, instances, exclude, claim, module])?
            }
            PassKind::Compute => {
                refuse(kind, [stencil, depth, render, geometry, select, mesh, instances, exclude, claim, module])?
            }
            PassKind::Geometry => refuse(kind, [dispatch, queue])?,
        }
        require!(!(shader.is_given() && material.is_given()), "{ONE_OF}");
        let shader = shader.optional(|shader| find_shader(finder, shader, kind))?;
        let is_own = material.raw.spelling() == Some(OWN_MATERIALS.as_bytes());
        let material = if is_own { None } else { material.optional(|material| find_material(finder, material))? };
        let module = module.optional(|module| match module.raw.object() {
            Some(&Object::Shader(id)) => Ok(finder.assets(|assets| assets.shader(id).clone())),
            _ => finder.finish(module.text()?),
        })?;
        require!(module.is_none() || is_own, "`finish` goes with `material = \"@own\"`");
        require!(!is_own || kind == PassKind::Geometry, "only a geometry pass can have `material = \"@own\"`");
        let drawing = match (&shader, &material) {
            (Some(shader), None) => Drawing::Shader(shader),
            (None, Some((id, material))) => Drawing::Material(*id, material),
            (None, None) if kind == PassKind::Geometry && (is_own || list.feature().is_none()) => {
                require!(
                    !properties.is_given() && !inputs.is_given(),
                    "properties and inputs need a shader or a material; each object's own has its own"
                );
                Drawing::Objects
            }
            _ => return Err(bad_declaration(ONE_OF.into())),
        };
        let (phase, name) = (phase.keyword()?, name.optional(Field::text)?);
        Writer::admit(kind, drawing, name)?;
        #[expect(clippy::needless_late_init, reason = "the writer borrows it, so it must be dropped later")]
        let variant;
        let writer = Writer::new(list, budget.frame, phase, drawing, name, site);
        let mut reader = Reader { writer, budget: *budget, finder };
        reader.writer.order = order.optional(Field::number)?.unwrap_or(0.0);
        let form = &mut reader.writer.form;
        form.once = once.flag(false)?;
        form.queue = queue.optional(Field::keyword)?.unwrap_or_default();
        if cameras.is_given() {
            require!(!form.once, "a `once` pass belongs to no camera, so it takes no `cameras`");
            let names = cameras.items("a list of camera names")?.map(camera_name);
            form.cameras = reader.writer.list.camera_bits(budget.frame, site, names)?;
        }
        match render.raw.object() {
            Some(Object::Render(state)) => form.render = *state,
            _ if render.is_given() => form.render = reader.finder.allowance().copy(render)?,
            _ => {}
        }
        match stencil.raw.object() {
            Some(Object::Stencil(test)) => form.render.stencil = Some(*test),
            _ if stencil.is_given() => form.render.stencil = Some(reader.finder.allowance().copy(stencil)?),
            _ => {}
        }
        if properties.is_given() {
            reader.properties(properties)?;
        }
        view.optional(|view| reader.eye(view).map(|eye| reader.writer.look_from(eye)))?;
        if inputs.is_given() {
            reader.inputs(inputs)?;
        }
        if outputs.is_given() {
            if kind == PassKind::Compute { reader.stores(outputs) } else { reader.outputs(outputs) }?;
        }
        depth.optional(|depth| reader.depth(depth))?;
        let Bounds { corners, entities, margin } = Bounds::read(bounds)?;
        (reader.writer.bounds, reader.writer.margin) = (corners, margin);
        reader.writer.around = entities.map(|entities| reader.entities(entities)).transpose()?;
        reader.writer.form.work = match kind {
            PassKind::Fragment => Work::Fragment,
            PassKind::Compute => {
                Work::Compute(dispatch.optional(|it| reader.dispatch(it))?.unwrap_or(Writer::DEFAULT_DISPATCH))
            }
            PassKind::Geometry => {
                reader.writer.form.selection = select.optional(|select| reader.entities(select))?;
                reader.writer.form.exclusion = exclude.optional(|it| reader.entities(it))?.unwrap_or_default();
                reader.writer.finish = module.as_deref();
                let drawn = Geometry::from(reader.draw(geometry, mesh, instances)?);
                require!(!mesh.is_given() || !exclude.is_given(), "`exclude` does not go with `mesh`");
                let overrides = Overrides::new(|key| !render.raw.get(key).is_nil());
                let (finish, claims) = (module.as_ref().map(|shader| shader.id), claim.flag(false)?);
                Work::Geometry(Geometry { finish, overrides, claims, ..drawn })
            }
        };
        variant =
            constants.optional(|it| reader.finder.assets(|assets| find_variant(assets, &mut reader.writer, it)))?;
        variant.as_deref().inspect(|variant| reader.writer.vary(variant));
        let finished = finish(&mut reader.writer)?;
        drop(reader);
        // Kept and repeated passes need a shader to pack their values for, and this one has none.
        let plain = is_own.then(|| finder.assets(|assets| assets.shader(ShaderId::ERROR).clone()));
        Ok((finished, variant.or(shader).or(plain).or_else(|| material?.1.own_shader.clone())))
    }
}

#[inline(always)]
fn find_shader<'t>(
    finder: &mut impl Finder,
    shader: Field<'t, impl Datum<'t>>,
    kind: PassKind,
) -> Result<Arc<ShaderAsset>, Diagnostic> {
    match shader.raw.object() {
        Some(&Object::Shader(id)) => Ok(finder.assets(|assets| assets.shader(id).clone())),
        _ => finder.shader(shader.text()?, kind == PassKind::Compute),
    }
}

fn find_material<'t>(
    finder: &mut impl Finder,
    material: Field<'t, impl Datum<'t>>,
) -> Result<(MaterialId, Arc<Material>), Diagnostic> {
    let Some(&Object::Material(id)) = material.raw.object() else { return finder.material(material.text()?) };
    let found = finder.assets(|assets| assets.material(id).cloned());
    Ok((id, found.ok_or_else(|| bad_declaration("its material was destroyed".into()))?))
}

/// Fails if any of these fields, which belong to other kinds of pass, is given.
#[inline(always)]
fn refuse<'t, D: Datum<'t>, const N: usize>(kind: PassKind, fields: [Field<'t, D>; N]) -> Result<(), Diagnostic> {
    for field in fields {
        let name = field.name;
        require!(!field.is_given(), "a {kind} pass has no use for `{name}`");
    }
    Ok(())
}

/// A camera's name, or its entry in `ctx.cameras`.
pub(crate) fn camera_name<'t, D: Datum<'t>>(camera: Field<'t, D>) -> Result<&'t str, Diagnostic> {
    camera.text_or_key("name", "the name of a camera")
}

/// An entity's id, or its ref.
pub(crate) fn entity_id<'t, D: Datum<'t>>(entity: Field<'t, D>) -> Result<&'t str, Diagnostic> {
    entity.text_or_key("id", "an entity or its id")
}

/// A list of entities' ids or refs.
pub(super) fn entity_ids<'t, D: Datum<'t>>(
    entities: Field<'t, D>,
) -> Result<impl ExactSizeIterator<Item = Result<&'t str, Diagnostic>>, Diagnostic> {
    Ok(entities.items("a list of entities or their ids")?.map(entity_id))
}

/// Reads the fields that name resources into a pass.
struct Reader<'a, F> {
    writer: Writer<'a>,
    budget: Budget<'a>,
    finder: &'a mut F,
}

impl<F: Finder> Reader<'_, F> {
    /// A whole resource. Textures can be named only where there is a `slot` to read them.
    #[inline(always)]
    fn resource<'t, D: Datum<'t>>(
        &mut self,
        field: Field<'t, D>,
        slot: Option<&TextureSlot>,
    ) -> Result<View, Diagnostic> {
        if let Some(Handle(HandleKind::Target | HandleKind::Buffer, handle)) = field.raw.handle() {
            return self.writer.list.resources.view(handle, self.budget);
        }
        match field.raw.spelling().and_then(Channel::from_bytes) {
            Some(channel) => Ok(channel.into()),
            None => self.other_resource(field, slot),
        }
    }

    fn other_resource<'t, D: Datum<'t>>(
        &mut self,
        field: Field<'t, D>,
        slot: Option<&TextureSlot>,
    ) -> Result<View, Diagnostic> {
        let found = match (field.raw.text(), field.raw.handle(), field.raw.object(), slot) {
            (Some(name), ..) if name.starts_with('@') => Some(self.reserved(name)?),
            (Some(name), ..) => self.finder.named(name, slot, &mut self.writer.list.resources)?,
            (_, Some(Handle(HandleKind::Texture, id)), _, Some(slot)) => {
                Some(self.finder.texture(TextureId(id), slot)?)
            }
            (.., Some(&Object::View(part @ View { source: Source::Texture(id), .. })), Some(slot)) => {
                Some(View { mip: part.mip, layer: part.layer, reach: part.reach, ..self.finder.texture(id, slot)? })
            }
            (.., Some(&Object::View(view)), _) => Some(view),
            _ => None,
        };
        found.ok_or_else(|| match slot {
            Some(_) => field.mismatch(RESOURCE),
            None => {
                field.mismatch("a channel such as \"@scene.shaded\", or what `ctx.target` or `ctx.buffer` returned")
            }
        })
    }

    fn reserved(&mut self, name: &str) -> Result<View, Diagnostic> {
        match name {
            "@frame.lights" => Ok(View::LIGHTS),
            "@frame.camera" => {
                Err(bad_declaration("`@frame.camera` needs no slot: every shader has it as `camera`".into()))
            }
            _ if let Some(shared) = name.strip_prefix("@shared.") => self.writer.shared(shared),
            _ => {
                let known =
                    Channel::ALL.iter().map(|channel| channel.name()).chain(["@frame.lights", "@shared.<name>"]);
                Err(bad_declaration(unknown_name("channel", &format!("{name:.128}"), known)))
            }
        }
    }

    /// A resource, or a table that picks a part of one.
    #[inline(always)]
    fn view<'t, D: Datum<'t>>(&mut self, field: Field<'t, D>, slot: Option<&TextureSlot>) -> Result<View, Diagnostic> {
        if !field.raw.is_table() {
            return self.resource(field, slot);
        }
        fields!(let { target, mip, layer, previous, reach } = field);
        let (previous, reach) = (previous.flag(false)?, reach.optional(Field::pixels)?);
        Ok(View { previous, reach, ..part(self.resource(target, slot)?, mip, layer)? })
    }

    #[inline(always)]
    fn bind<'t, D: Datum<'t>>(&mut self, routed: &Routed<'_>, field: Field<'t, D>) -> Result<(), Diagnostic> {
        let view = match routed {
            Routed::Texture(_, slot) => self.view(field, Some(slot))?,
            Routed::Buffer(_) => self.view(field, None)?,
            Routed::Property(_) | Routed::Nowhere => return Ok(()),
        };
        self.writer.bind(routed, view)
    }

    #[inline(always)]
    fn properties<'t, D: Datum<'t>>(&mut self, properties: Field<'t, D>) -> Result<(), Diagnostic> {
        for entry in properties.entries()? {
            let entry = properties.named(entry)?;
            match self.writer.route(entry.name, entry.raw.is_texture()) {
                Routed::Property(index) => {
                    self.writer.set(index, &entry.raw).or_else(|error| self.views(index, entry.raw, error))?
                }
                routed => self.bind(&routed, entry)?,
            }
        }
        Ok(())
    }

    /// A property's value that is no matrix can still be a view, or a list of them.
    #[cold]
    fn views<'t, D: Datum<'t>>(&mut self, index: usize, value: D, error: Diagnostic) -> Result<(), Diagnostic> {
        let handle = |value: D| value.handle().filter(|it| it.0 == HandleKind::View).map(|it| it.1);
        let first = value.items().and_then(|mut items| items.next()).unwrap_or(value);
        handle(first).ok_or(error)?;
        let count = value.items().map_or(1, |items| items.len());
        let item = |at| value.items().and_then(|mut items| items.nth(at)).unwrap_or(value);
        self.writer.project(index, (0..count).map(|at| handle(item(at))))
    }

    fn eye<'t, D: Datum<'t>>(&mut self, view: Field<'t, D>) -> Result<Eye, Diagnostic> {
        match (view.raw.handle(), view.raw.object()) {
            (_, Some(&Object::HostView(index))) => Ok(Eye::of_host(index)),
            (Some(Handle(HandleKind::View, handle)), _) if let Some(eye) = self.writer.list.eyes.get(handle) => Ok(eye),
            _ if view.raw.is_table() => Ok(Eye::read(view)?.1),
            _ => Err(view.mismatch("what `ctx.view` returned")),
        }
    }

    #[inline(always)]
    fn inputs<'t, D: Datum<'t>>(&mut self, inputs: Field<'t, D>) -> Result<(), Diagnostic> {
        for entry in inputs.entries()? {
            let entry = inputs.named(entry)?;
            if !(entry.name == "camera" && entry.raw.text() == Some("@frame.camera")) {
                let routed = self.writer.route_input(entry.name);
                self.bind(&routed, entry)?;
            }
        }
        Ok(())
    }

    /// A compute pass's `outputs`.
    fn stores<'t, D: Datum<'t>>(&mut self, outputs: Field<'t, D>) -> Result<(), Diagnostic> {
        for entry in
            outputs.entries().map_err(|_| outputs.mismatch("slot names with their resources, in a compute pass"))?
        {
            let entry = outputs.named(entry)?;
            match self.writer.route_output(entry.name)? {
                // The shader's slots are unknown, so the pass will fail. Readers of this must then fail too.
                Routed::Nowhere => drop(self.view(entry, None).and_then(|view| self.writer.output(view, None))),
                routed => self.bind(&routed, entry)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn outputs<'t, D: Datum<'t>>(&mut self, outputs: Field<'t, D>) -> Result<(), Diagnostic> {
        self.writer.begin_outputs();
        for output in outputs.items("a list such as { { target = \"@scene.shaded\", blend = \"alpha\" } }")? {
            if output.raw.is_table() {
                fields!(let { target, blend, mip, layer } = output);
                let view = part(self.resource(target, None)?, mip, layer)?;
                self.writer.output(view, blend.optional(Field::keyword)?)?;
            } else {
                let view = self.resource(output, None)?;
                self.writer.output(view, None)?;
            }
        }
        Ok(())
    }

    fn depth<'t, D: Datum<'t>>(&mut self, depth: Field<'t, D>) -> Result<(), Diagnostic> {
        let view = match depth.raw.flag() {
            Some(scene) => scene.then(|| Channel::Depth.into()),
            None => Some(self.view(depth, None)?),
        };
        require!(view.is_none_or(|view| view.reach.is_none()), "`reach` goes with an input, not with `depth`");
        self.writer.depth(view)
    }

    fn indirect<'t, D: Datum<'t>>(
        &mut self,
        buffer: Field<'t, D>,
        offset: Field<'t, D>,
    ) -> Result<Indirect, Diagnostic> {
        let buffer = self.resource(buffer, None)?;
        Ok(Indirect { buffer: self.writer.shaped(buffer)?, offset: offset.optional(Field::count)?.unwrap_or(0) })
    }

    fn dispatch<'t, D: Datum<'t>>(&mut self, dispatch: Field<'t, D>) -> Result<Dispatch, Diagnostic> {
        const EXPECTED: &str = "{ x, y, z }, { over = target } or { indirect = buffer }";
        if dispatch.raw.entries().is_none_or(|mut entries| entries.all(|(key, _)| key.text().is_none())) {
            let mut groups = [1; 3];
            dispatch.fill(&mut groups, 1..=3, EXPECTED, Field::count)?;
            return Ok(Dispatch::Groups(groups));
        }
        fields!(let { over, indirect, offset } = dispatch);
        if !over.is_given() {
            return self.indirect(indirect, offset).map(Dispatch::Indirect);
        }
        require!(!indirect.is_given() && !offset.is_given(), "`dispatch` takes one of {EXPECTED}");
        let view = self.view(over, None)?;
        require!(view.reach.is_none(), "`reach` goes with an input, not with `over`");
        self.writer.shaped(view).map(Dispatch::Over)
    }

    fn draw<'t, D: Datum<'t>>(
        &mut self,
        geometry: Field<'t, D>,
        mesh: Field<'t, D>,
        instances: Field<'t, D>,
    ) -> Result<Draw, Diagnostic> {
        if !mesh.is_given() {
            require!(!instances.is_given(), "`instances` goes with `mesh`");
            return geometry.keyword().map(Draw::Scene);
        }
        require!(!geometry.is_given(), "a pass draws either `geometry` or a `mesh`, not both");
        let instances = if instances.raw.is_table() {
            fields!(let { indirect, offset } = instances);
            Instances::Indirect(self.indirect(indirect, offset)?)
        } else {
            Instances::Count(instances.optional(Field::count)?.unwrap_or(1))
        };
        let mesh = match mesh.raw.text().filter(|name| name.contains('.')) {
            Some(path) => MeshName::Model(self.finder.model(path)?),
            None if let Some(&Object::Model(model)) = mesh.raw.object() => MeshName::Model(model),
            None => MeshName::Builtin(mesh.keyword()?),
        };
        Ok(Draw::Mesh { mesh, instances })
    }

    /// An id that no entity has matches nothing.
    fn entities<'t, D: Datum<'t>>(&mut self, entities: Field<'t, D>) -> Result<Span, Diagnostic> {
        if let Some(Object::Entities(numbers)) = entities.raw.object() {
            return self.writer.list.add_entities(numbers.iter().copied().map(Ok));
        }
        let (known, ids) = (&self.budget.frame.entities, entity_ids(entities)?);
        self.writer.list.add_entities(ids.filter_map(|id| id.map(|id| known.get(id).copied()).transpose()))
    }
}

#[inline(always)]
fn part<'t, D: Datum<'t>>(whole: View, mip: Field<'t, D>, layer: Field<'t, D>) -> Result<View, Diagnostic> {
    let (mip, layer) = (mip.optional(Field::count)?, layer.optional(Field::count)?);
    Ok(View { mip: mip.or(whole.mip), layer: layer.or(whole.layer), ..whole })
}
