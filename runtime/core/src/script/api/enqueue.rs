//! `ctx.enqueue`.

use framewright_schema::{Channel, Code, Diagnostic, Keyword, PassKind, TextureId, TextureSlot, unknown_name};

use super::Answer;
use crate::{
    assets::{bad_declaration, require},
    pass::{Bounds, Dispatch, Draw, Drawing, Indirect, Instances, Routed, Site, View, Work, Writer},
    script::{
        Hook, Host, Loader, State,
        caches::TextureCache,
        field::{Field, fields},
        luau::{Call, Handle, HandleKind, Raw, Reply, Val},
        repeats::{Repeat, Request},
    },
};

const RESOURCE: &str = "a channel's name, a target, a buffer or a texture";

pub(super) fn enqueue(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    require!(host.hook == Some(Hook::Render), "`ctx.enqueue` works only in `render`, which runs every frame");
    let (table, State { list, repeats, .. }) = (call.only("ctx.enqueue")?, &mut *host.state);
    let limits = &host.loader.world.limits;
    if list.passes().len() >= limits.passes || list.bytes() > limits.vm_bytes {
        let (passes, bytes) = (limits.passes, limits.vm_bytes >> 20);
        let message = format!("it enqueues more than {passes} passes, or {bytes} MiB of their values, in one frame");
        return Err(Diagnostic::new(Code::ScriptLimit, message));
    }
    let request = Request { table: table.raw, site: call.site(), resources: list.resources().len() };
    match repeats.add(request, list) {
        Repeat::Added => Ok(Reply::NIL),
        Repeat::Original => read(host, table, request.site, Some(request)),
        Repeat::Unique => read(host, table, request.site, None),
    }
}

/// Reads and checks all of a pass, and keeps it as the original of `request`.
#[inline(never)]
fn read(host: &mut Host<'_, '_>, table: Field<'_>, site: Option<Site>, request: Option<Request<'_>>) -> Answer {
    fields!(let {
        kind, phase, shader, outputs, properties, inputs, bounds, name, material, order, cameras, once, stencil, depth,
        render, dispatch, geometry, select, mesh, instances, queue
    } = table);
    let (kind, loader) = (kind.keyword()?, host.loader);
    let (State { list, shaders, textures, materials, repeats, allowance, .. }, world) =
        (&mut *host.state, loader.world);
    match kind {
        PassKind::Fragment => refuse(kind, [dispatch, queue, render, geometry, select, mesh, instances])?,
        PassKind::Compute => refuse(kind, [stencil, depth, render, geometry, select, mesh, instances])?,
        PassKind::Geometry => refuse(kind, [dispatch, queue])?,
    }
    require!(shader.is_given() != material.is_given(), "a pass takes either a `shader` or a `material`");
    let shader = shader.optional(|shader| shaders.get(shader.text()?, kind == PassKind::Compute, loader))?;
    let drawing = match shader {
        Some(shader) => Drawing::Shader(shader),
        None => materials.get(material.text()?, loader).map(|(id, material)| Drawing::Material(id, material))?,
    };
    let (phase, name) = (phase.keyword()?, name.optional(Field::text)?);
    Writer::admit(kind, drawing, name)?;
    let mut reader = Reader { writer: Writer::new(list, world.frame, phase, drawing, name, site), textures, loader };
    let pass = &mut reader.writer.pass;
    pass.order = order.optional(Field::number)?.unwrap_or(0.0);
    pass.once = once.flag(false)?;
    pass.queue = queue.optional(Field::keyword)?.unwrap_or_default();
    if cameras.is_given() {
        require!(!pass.once, "a `once` pass belongs to no camera, so it takes no `cameras`");
        let names = cameras.items("a list of camera names")?.map(camera_name);
        pass.cameras = reader.writer.list.camera_bits(world.frame, site, names)?;
    }
    if render.is_given() {
        pass.render = allowance.copy(render)?;
    }
    if stencil.is_given() {
        pass.render.stencil = Some(allowance.copy(stencil)?);
    }
    if properties.is_given() {
        reader.properties(properties)?;
    }
    if inputs.is_given() {
        reader.inputs(inputs)?;
    }
    if outputs.is_given() {
        if kind == PassKind::Compute { reader.stores(outputs) } else { reader.outputs(outputs) }?;
    }
    depth.optional(|depth| reader.depth(depth))?;
    let bounds = bounds.optional(Bounds::read)?;
    if bounds.is_some() && kind != PassKind::Fragment {
        reader.writer.list.ignore_bounds(site, "only a fragment pass can be confined");
    }
    reader.writer.pass.work = match kind {
        PassKind::Fragment => Work::Fragment { bounds },
        PassKind::Compute => {
            Work::Compute(dispatch.optional(|it| reader.dispatch(it))?.unwrap_or(Writer::DEFAULT_DISPATCH))
        }
        PassKind::Geometry => {
            select.optional(|select| reader.select(select))?;
            Work::Geometry(reader.draw(geometry, mesh, instances)?.into())
        }
    };
    reader.writer.finish()?;
    let kept = request.zip(shader).and_then(|(request, shader)| repeats.keep(request, reader.writer.list, shader));
    Ok(kept.map_or(Reply::NIL, |()| Reply::Pin))
}

/// Fails if any of these fields, which belong to other kinds of pass, is given.
#[inline(always)]
fn refuse<const N: usize>(kind: PassKind, fields: [Field<'_>; N]) -> Result<(), Diagnostic> {
    for field in fields {
        let name = field.name;
        require!(!field.is_given(), "a {kind} pass has no use for `{name}`");
    }
    Ok(())
}

/// A camera's name, or its entry in `ctx.cameras`.
pub(super) fn camera_name(camera: Field<'_>) -> Result<&str, Diagnostic> {
    camera.text_or_key("name", "the name of a camera")
}

/// An entity's id, or its ref.
pub(super) fn entity_id(entity: Field<'_>) -> Result<&str, Diagnostic> {
    entity.text_or_key("id", "an entity or its id")
}

/// Whether a value goes to a texture slot, whatever its key.
#[inline]
pub(super) fn is_texture(value: Raw<'_>) -> bool {
    matches!(value.handle(), Some(Handle(HandleKind::Texture | HandleKind::Target, _)))
}

impl Bounds {
    #[inline(always)]
    pub(in crate::script) fn read(bounds: Field<'_>) -> Result<Self, Diagnostic> {
        fields!(let { min, max } = bounds);
        Ok(Self {
            min: Field { name: "bounds.min", ..min }.point()?,
            max: Field { name: "bounds.max", ..max }.point()?,
        })
    }
}

/// Reads the fields that name resources into a pass.
struct Reader<'a, 'w> {
    writer: Writer<'a>,
    textures: &'a mut TextureCache,
    loader: Loader<'a, 'w>,
}

impl Reader<'_, '_> {
    /// A whole resource. Textures can be named only where there is a `slot` to read them.
    #[inline(always)]
    fn resource(&mut self, field: Field<'_>, slot: Option<&TextureSlot>) -> Result<View, Diagnostic> {
        if let Some(Handle(HandleKind::Target | HandleKind::Buffer, handle)) = field.raw.handle() {
            return self.writer.list.resources.view(handle, self.loader.world.budget());
        }
        match field.raw.spelling().and_then(Channel::from_bytes) {
            Some(channel) => Ok(channel.into()),
            None => self.other_resource(field, slot),
        }
    }

    fn other_resource(&mut self, field: Field<'_>, slot: Option<&TextureSlot>) -> Result<View, Diagnostic> {
        let resources = &mut self.writer.list.resources;
        match (field.raw.read(), slot) {
            (Val::Text(name), _) if name.starts_with('@') => self.reserved(name),
            (Val::Text(path), Some(slot)) => {
                let id = self.textures.load(path, (!slot.srgb).then_some(false), resources, self.loader)?;
                self.textures.view(id, slot, self.loader)
            }
            (Val::Handle(Handle(HandleKind::Texture, id)), Some(slot)) => {
                self.textures.view(TextureId(id), slot, self.loader)
            }
            (_, Some(_)) => Err(field.mismatch(RESOURCE)),
            (_, None) => {
                Err(field
                    .mismatch("a channel such as \"@scene.shaded\", or what `ctx.target` or `ctx.buffer` returned"))
            }
        }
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
    fn view(&mut self, field: Field<'_>, slot: Option<&TextureSlot>) -> Result<View, Diagnostic> {
        if field.raw.table().is_none() {
            return self.resource(field, slot);
        }
        fields!(let { target, mip, layer, previous } = field);
        Ok(View { previous: previous.flag(false)?, ..part(self.resource(target, slot)?, mip, layer)? })
    }

    #[inline(always)]
    fn bind(&mut self, routed: &Routed<'_>, field: Field<'_>) -> Result<(), Diagnostic> {
        let view = match routed {
            Routed::Texture(_, slot) => self.view(field, Some(slot))?,
            Routed::Buffer(_) => self.view(field, None)?,
            Routed::Property(_) | Routed::Nowhere => return Ok(()),
        };
        self.writer.bind(routed, view)
    }

    #[inline(always)]
    fn properties(&mut self, properties: Field<'_>) -> Result<(), Diagnostic> {
        for entry in properties.entries()? {
            let entry = properties.named(entry)?;

            match self.writer.route(entry.name, is_texture(entry.raw)) {
                Routed::Property(index) => self.writer.set(index, &entry.raw)?,
                routed => self.bind(&routed, entry)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn inputs(&mut self, inputs: Field<'_>) -> Result<(), Diagnostic> {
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
    fn stores(&mut self, outputs: Field<'_>) -> Result<(), Diagnostic> {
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
    fn outputs(&mut self, outputs: Field<'_>) -> Result<(), Diagnostic> {
        self.writer.begin_outputs();
        for output in outputs.items("a list such as { { target = \"@scene.shaded\", blend = \"alpha\" } }")? {
            if output.raw.table().is_some() {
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

    fn depth(&mut self, depth: Field<'_>) -> Result<(), Diagnostic> {
        let view = match depth.raw.read() {
            Val::Bool(scene) => scene.then(|| Channel::Depth.into()),
            _ => Some(self.view(depth, None)?),
        };
        self.writer.depth(view)
    }

    fn indirect(&mut self, buffer: Field<'_>, offset: Field<'_>) -> Result<Indirect, Diagnostic> {
        let buffer = self.resource(buffer, None)?;
        Ok(Indirect { buffer: self.writer.shaped(buffer)?, offset: offset.optional(Field::count)?.unwrap_or(0) })
    }

    fn dispatch(&mut self, dispatch: Field<'_>) -> Result<Dispatch, Diagnostic> {
        const EXPECTED: &str = "{ x, y, z }, { over = target } or { indirect = buffer }";
        if dispatch.raw.table().is_none_or(|table| table.names().next().is_none()) {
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
        self.writer.shaped(view).map(Dispatch::Over)
    }

    fn draw(&mut self, geometry: Field<'_>, mesh: Field<'_>, instances: Field<'_>) -> Result<Draw, Diagnostic> {
        if !mesh.is_given() {
            require!(!instances.is_given(), "`instances` goes with `mesh`");
            return geometry.keyword().map(Draw::Scene);
        }
        require!(!geometry.is_given(), "a pass draws either `geometry` or a `mesh`, not both");
        let instances = match instances.raw.read() {
            Val::Nil => Instances::Count(1),
            Val::Table(_) => {
                fields!(let { indirect, offset } = instances);
                Instances::Indirect(self.indirect(indirect, offset)?)
            }
            _ => Instances::Count(instances.count()?),
        };
        Ok(Draw::Mesh { mesh: mesh.keyword()?, instances })
    }

    /// An id that no entity has matches nothing.
    fn select(&mut self, select: Field<'_>) -> Result<(), Diagnostic> {
        let known = &self.loader.world.frame.entities;
        let ids = select.items("a list of entities or their ids")?.map(entity_id);
        self.writer.select(ids.filter_map(|id| id.map(|id| known.get(id).copied()).transpose()))
    }
}

#[inline(always)]
fn part(whole: View, mip: Field<'_>, layer: Field<'_>) -> Result<View, Diagnostic> {
    Ok(View { mip: mip.optional(Field::count)?, layer: layer.optional(Field::count)?, ..whole })
}
