//! `renderer.material`.

use framewright_schema::{Code, Diagnostic, Surface, Value, route};

use crate::{
    assets::{Assignment, Link, LinkedImage, MaterialDesc, Owned, Part, require},
    pass::table::{Datum, Handle, HandleKind, fields},
    script::{
        host::{Holdings, Host, Role, State},
        luau::Field,
        vm::{Answer, Call, Library, Reply, functions},
    },
};

pub(super) const FUNCTIONS: Library = functions![
    ("create", create),
    ("setProperty", set_property),
    ("getProperty", get_property),
    ("setTexture", set_texture),
    ("destroy", destroy),
    ("asset", asset),
];

const ASSET_METHODS: Library = functions![
    ("getProperty", get_property),
    ("setProperty", set_property),
    ("setTexture", set_texture),
    ("writeTexture", write_texture),
];

/// The first argument: a key, or the object that `renderer.material.asset` gave.
fn key<'a>(call: &Call<'a>) -> Result<&'a str, Diagnostic> {
    call.field(0, "key").text_or_key("key", "a material's key")
}

fn create(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    fields!(let { shader, constants, render, properties, textures } = call.field(0, "renderer.material.create"));
    let State { id, list, held: Holdings { materials, allowance, .. }, .. } = &mut *host.state;
    list.revise();
    let key = call.field(1, "key").optional(Field::text)?.map(str::to_owned).unwrap_or_else(|| {
        materials.unnamed += 1;
        format!("{}#{}", host.loader.folder.identity(), materials.unnamed)
    });
    let before = allowance.left();
    let desc = MaterialDesc {
        shader: shader.text()?.to_owned(),
        constants: constants.optional(|constants| allowance.copy(constants))?.unwrap_or_default(),
        render: render.optional(|render| allowance.copy(render))?.unwrap_or_default(),
        properties: allowance.copy_entries(properties, |entry| !is_link(entry))?,
        textures: allowance.copy_entries(textures, |entry| !is_link(entry))?,
    };
    allowance.spend(desc.shader.len())?;
    let mut source = desc.into_source(host.loader.folder.clone(), call.location());
    for (table, to_slot) in [(properties, false), (textures, true)] {
        for entry in table.optional(Field::entries)?.into_iter().flatten() {
            let entry = table.named(entry)?;
            let (key, value, location) = (entry.name.to_owned(), Value::Nil, call.location());
            let link = is_link(entry).then(|| link(entry, *id)).transpose()?;
            source.assignments.extend(link.is_some().then_some(Assignment { key, value, link, to_slot, location }));
        }
    }
    allowance.spend(materials.create(&key, source, *id, before - allowance.left(), host.loader)?)?;
    Ok(Reply::of(key))
}

/// Whether a value is a target, a part of one or a view, which a material keeps only by name.
fn is_link(value: Field<'_>) -> bool {
    matches!(value.raw.handle(), Some(Handle(HandleKind::Target | HandleKind::View, _)))
        || (value.raw.is_table() && !value.raw.get("target").is_nil())
}

fn link(value: Field<'_>, owner: u64) -> Result<Link, Diagnostic> {
    let (mut image, mut part) = (value, Part::default());
    if value.raw.is_table() {
        fields!(let { target, mip, layer, previous, reach } = value);
        (part.mip, part.layer) = (mip.optional(Field::count)?, layer.optional(Field::count)?);
        (image, part.previous, part.reach) = (target, previous.flag(false)?, reach.optional(Field::pixels)?);
    }
    Ok(match (image.raw.handle(), image.raw.text()) {
        (Some(Handle(HandleKind::View, handle)), _) if !value.raw.is_table() => Link::View(Owned { owner, handle }),
        (Some(Handle(HandleKind::Target, handle)), _) => {
            Link::Image(LinkedImage::Target(Owned { owner, handle }), part)
        }
        (_, Some(name)) => Link::Image(LinkedImage::named(name)?, part),
        _ => return Err(image.mismatch("a target, a channel or \"@shared.<name>\"")),
    })
}

/// Sets the name and value in the second and third arguments, and gives the value if something reads it.
fn assign(host: &mut Host<'_, '_>, call: &Call<'_>, to_slot: bool) -> Result<Option<Value>, Diagnostic> {
    let (key, loader) = (key(call)?, host.loader);
    let name = call
        .field(1, "name")
        .text()
        .map_err(|_| call.field(1, "name").mismatch("text; call an asset's methods with `:`"))?;
    let State { id, list, held: Holdings { materials, textures, allowance, .. }, .. } = &mut *host.state;
    list.revise();
    let schema = match materials.get(key, loader) {
        Ok((_, material)) => material.schema(),
        Err(missing) => {
            let code = if to_slot { Code::UndeclaredSlot } else { Code::UndeclaredProperty };
            let warning = Diagnostic::new(code, format!("nothing reads `{name:.128}`: {}", missing.message));
            loader.with(|assets| assets.diagnostics.report(warning.at(call.location())));
            return Ok(None);
        }
    };
    allowance.spend(name.len())?;
    let link = is_link(call.field(2, name)).then(|| link(call.field(2, name), *id)).transpose()?;
    let value = match (call.arg(2).text().filter(|path| !path.starts_with('@')), route(schema, name, to_slot)) {
        _ if link.is_some() => Value::Nil,
        // The path is this script's, and the material may be another folder's.
        (Some(path), (Surface::Texture, slot)) => {
            let holds_data = schema.and_then(|schema| Some(!schema.textures[schema.texture(slot)?].srgb));
            textures.load(path, holds_data.filter(|&data| data).map(|_| false), &mut list.resources, loader)?.into()
        }
        _ => allowance.copy(call.field(2, name))?,
    };
    let assignment = Assignment { key: name.to_owned(), value, link, to_slot, location: call.location() };
    let value = assignment.value.clone();
    Ok(materials.assign(key, assignment, loader)?.then_some(value))
}

fn set_property(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    call.ends_after(3)?;
    assign(host, call, false).map(|taken| Reply::of(taken.is_some()))
}

fn set_texture(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    assign(host, call, true).map(|taken| Reply::of(taken.is_some()))
}

fn write_texture(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    require!(host.state.role == Role::Scene, "only a scene script can save with `writeTexture`; use `setTexture`");
    let is_channel = is_link(call.field(2, "texture")) || call.arg(2).text().is_some_and(|it| it.starts_with('@'));
    require!(!call.arg(2).is_nil() && !is_channel, "`writeTexture` takes a texture from a file, or its path");
    let Some(Value::Texture(texture)) = assign(host, call, true)? else { return Ok(Reply::of(false)) };
    let ((id, _), slot) = (host.state.held.materials.get(key(call)?, host.loader)?, call.field(1, "slot").text()?);
    host.loader.with(|assets| assets.save_texture(id, slot, texture)).map(|()| Reply::of(true))
}

fn get_property(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (material, name) = (host.state.held.materials.get(key(call)?, host.loader), call.field(1, "name").text()?);
    Ok(Reply::Value(material.ok().and_then(|(_, material)| material.property(name)).unwrap_or_default()))
}

fn destroy(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    host.state.list.revise();
    Ok(Reply::of(host.state.held.materials.destroy(key(call)?, host.loader)))
}

fn asset(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (_, material) = host.state.held.materials.get(call.field(0, "identity").text()?, host.loader)?;
    Ok(Reply::table([("key", Reply::of(material.key()))], ASSET_METHODS).frozen())
}
