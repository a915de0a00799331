//! `ctx.enqueue`.

use framewright_schema::{Channel, Code, Diagnostic, Keyword, PassKind, TextureId, TextureSlot, unknown_name};

use super::Answer;
use crate::{
    assets::{bad_declaration, require},
    pass::{Bounds, Dispatch, Draw, Drawing, Indirect, Instances, Routed, View, Work, Writer},
    script::{
        Hook, Host, Loader, State,
        caches::TextureCache,
        field::{Field, fields},
        luau::{Call, Handle, HandleKind, Reply, Val},
    },
};

const RESOURCE: &str = "a channel's name, a target, a buffer or a texture";

pub(super) fn enqueue(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    require!(host.hook == Some(Hook::Render), "`ctx.enqueue` works only in `render`, which runs every frame");
    fields!(let {
        kind, phase, shader, outputs, properties, inputs, bounds, name, material, order, cameras, once, stencil, depth,
        render, dispatch, geometry, select, mesh, instances
    } = call.only("ctx.enqueue")?);
    let (kind, loader) = (kind.keyword()?, host.loader);
    let (State { list, shaders, textures, materials, allowance, .. }, world) = (&mut *host.state, loader.world);
    let misplaced: &[&Field<'_>] = match kind {
        PassKind::Fragment => &[&dispatch, &render, &geometry, &select, &mesh, &instances],
        PassKind::Compute => &[&stencil, &depth, &render, &geometry, &select, &mesh, &instances],
        PassKind::Geometry => &[&dispatch],
    };
    if let Some(field) = misplaced.iter().find(|field| field.is_given()) {
        return Err(bad_declaration(format!("a {kind} pass has no use for `{}`", field.name)));
    }
    if list.passes().len() >= world.limits.passes || list.bytes() > world.limits.vm_bytes {
        let (passes, bytes) = (world.limits.passes, world.limits.vm_bytes >> 20);
        let message = format!("it enqueues more than {passes} passes, or {bytes} MiB of their values, in one frame");
        return Err(Diagnostic::new(Code::ScriptLimit, message));
    }
    require!(shader.is_given() != material.is_given(), "a pass takes either a `shader` or a `material`");
    let drawing = match shader.is_given() {
        true => Drawing::Shader(shaders.get(shader.text()?, kind == PassKind::Compute, loader)?),
        false => materials.get(material.text()?, loader).map(|(id, material)| Drawing::Material(id, material))?,
    };
    let writer =
        Writer::new(list, world.frame, (kind, phase.keyword()?), drawing, name.optional(Field::text)?, call.site())?;
    let mut reader = Reader { writer, textures, loader };
    let pass = &mut reader.writer.pass;
    pass.order = order.optional(Field::number)?.unwrap_or(0.0);
    pass.once = once.flag(false)?;
    if cameras.is_given() {
        require!(!pass.once, "a `once` pass belongs to no camera, so it takes no `cameras`");
        let mut names = cameras.items("a list of camera names")?.map(camera_name);
        pass.cameras = names.try_fold(0, |bits, name| name.map(|name| bits | world.frame.camera_bit(name)))?;
    }
    if render.is_given() {
        pass.render = allowance.copy(render)?;
    }
    if stencil.is_given() {
        pass.render.stencil = Some(allowance.copy(stencil)?);
    }
    properties.optional(|properties| reader.properties(properties))?;
    inputs.optional(|inputs| reader.inputs(inputs))?;
    outputs
        .optional(|outputs| if kind == PassKind::Compute { reader.stores(outputs) } else { reader.outputs(outputs) })?;
    depth.optional(|depth| reader.depth(depth))?;
    let bounds = bounds.optional(read_bounds)?;
    if bounds.is_some() && kind != PassKind::Fragment {
        reader.writer.list.ignore_bounds(call.site(), "only a fragment pass can be confined");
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
    reader.writer.finish().map(|()| Reply::NIL)
}

/// A camera's name, or its entry in `ctx.cameras`.
pub(super) fn camera_name(camera: Field<'_>) -> Result<&str, Diagnostic> {
    text_or_key(camera, "name").ok_or_else(|| camera.mismatch("the name of a camera"))
}

/// An entity's id, or its ref.
pub(super) fn entity_id(entity: Field<'_>) -> Result<&str, Diagnostic> {
    text_or_key(entity, "id").ok_or_else(|| entity.mismatch("an entity or its id"))
}

fn text_or_key<'a>(field: Field<'a>, key: &str) -> Option<&'a str> {
    let value = if let Val::Table(table) = field.value { table.get(key) } else { field.value };
    if let Val::Text(text) = value { Some(text) } else { None }
}

#[inline]
fn read_bounds(bounds: Field<'_>) -> Result<Bounds, Diagnostic> {
    fields!(let { min, max } = bounds);
    let point =
        |corner: Field<'_>| corner.point().map_err(|error| bad_declaration(format!("in `bounds`: {}", error.message)));
    Ok(Bounds { min: point(min)?, max: point(max)? })
}

/// Reads the fields that name resources into a pass.
struct Reader<'a, 'w> {
    writer: Writer<'a>,
    textures: &'a mut TextureCache,
    loader: Loader<'a, 'w>,
}

impl Reader<'_, '_> {
    /// A whole resource. Textures can be named only where there is a `slot` to read them.
    #[inline]
    fn resource(&mut self, field: Field<'_>, slot: Option<&TextureSlot>) -> Result<View, Diagnostic> {
        let resources = &mut self.writer.list.resources;
        match (field.value, slot) {
            (Val::Text(name), _) if let Some(channel) = Channel::from_name(name) => Ok(channel.into()),
            (Val::Handle(Handle(HandleKind::Target | HandleKind::Buffer, handle)), _) => {
                Ok(resources.get(handle, self.loader.world.budget())?.view())
            }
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
    #[inline]
    fn view(&mut self, field: Field<'_>, slot: Option<&TextureSlot>) -> Result<View, Diagnostic> {
        if !matches!(field.value, Val::Table(_)) {
            return self.resource(field, slot);
        }
        fields!(let { target, mip, layer, previous } = field);
        Ok(View { previous: previous.flag(false)?, ..part(self.resource(target, slot)?, mip, layer)? })
    }

    #[inline]
    fn bind(&mut self, routed: &Routed<'_>, field: Field<'_>) -> Result<(), Diagnostic> {
        let view = match routed {
            Routed::Texture(_, slot) => self.view(field, Some(slot))?,
            Routed::Buffer(_) => self.view(field, None)?,
            Routed::Property(_) | Routed::Nowhere => return Ok(()),
        };
        self.writer.bind(routed, view)
    }

    #[inline]
    fn properties(&mut self, properties: Field<'_>) -> Result<(), Diagnostic> {
        for entry in properties.entries()? {
            let entry = entry?;
            let is_texture = matches!(entry.value, Val::Handle(Handle(HandleKind::Texture | HandleKind::Target, _)));
            match self.writer.route(entry.name, is_texture) {
                Routed::Property(index) => self.writer.set(index, &entry.value)?,
                routed => self.bind(&routed, entry)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn inputs(&mut self, inputs: Field<'_>) -> Result<(), Diagnostic> {
        for entry in inputs.entries()? {
            let entry = entry?;
            if !(entry.name == "camera" && matches!(entry.value, Val::Text("@frame.camera"))) {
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
            let entry = entry?;
            let routed = self.writer.route_output(entry.name)?;
            self.bind(&routed, entry)?;
        }
        Ok(())
    }

    #[inline]
    fn outputs(&mut self, outputs: Field<'_>) -> Result<(), Diagnostic> {
        self.writer.begin_outputs();
        for output in outputs.items("a list such as { { target = \"@scene.shaded\", blend = \"alpha\" } }")? {
            if matches!(output.value, Val::Table(_)) {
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
        let view = match depth.value {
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
        if !matches!(dispatch.value, Val::Table(table) if table.names().next().is_some()) {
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
        let instances = match instances.value {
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

#[inline]
fn part(whole: View, mip: Field<'_>, layer: Field<'_>) -> Result<View, Diagnostic> {
    Ok(View { mip: mip.optional(Field::count)?, layer: layer.optional(Field::count)?, ..whole })
}
