//! `renderer.material`.

use framewright_schema::{Code, Diagnostic, Surface, Value, route};

use crate::{
    assets::{Assignment, MaterialDesc, require},
    pass::table::{Datum, fields},
    script::{
        host::{Holdings, Host, Role, State},
        luau::Field,
        vm::{Answer, Call, Library, Reply},
    },
};

pub(super) const FUNCTIONS: Library = &[
    ("create", create),
    ("setProperty", set_property),
    ("getProperty", get_property),
    ("setTexture", set_texture),
    ("destroy", destroy),
    ("asset", asset),
];

const ASSET_METHODS: Library = &[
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
        properties: allowance.copy_entries(properties)?,
        textures: allowance.copy_entries(textures)?,
    };
    allowance.spend(desc.shader.len())?;
    let source = desc.into_source(host.loader.folder.clone(), call.location());
    allowance.spend(materials.create(&key, source, *id, before - allowance.left(), host.loader)?)?;
    Ok(Reply::of(key))
}

/// Sets the name and value in the second and third arguments, and gives the value if something reads it.
fn assign(host: &mut Host<'_, '_>, call: &Call<'_>, to_slot: bool) -> Result<Option<Value>, Diagnostic> {
    let (key, loader) = (key(call)?, host.loader);
    let name = call
        .field(1, "name")
        .text()
        .map_err(|_| call.field(1, "name").mismatch("text; call an asset's methods with `:`"))?;
    let State { list, held: Holdings { materials, textures, allowance, .. }, .. } = &mut *host.state;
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
    let value = match (call.arg(2).text(), route(schema, name, to_slot)) {
        // The path is this script's, and the material may be another folder's.
        (Some(path), (Surface::Texture, slot)) => {
            let holds_data = schema.and_then(|schema| Some(!schema.textures[schema.texture(slot)?].srgb));
            textures.load(path, holds_data.filter(|&data| data).map(|_| false), &mut list.resources, loader)?.into()
        }
        _ => allowance.copy(call.field(2, name))?,
    };
    let assignment = Assignment { key: name.to_owned(), value, to_slot, location: call.location() };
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
    require!(!call.arg(2).is_nil(), "`writeTexture` takes a texture from a file, or its path");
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
