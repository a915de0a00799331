//! `modules.material_schema`: the schema crate's routing, for scripts.

use std::sync::Arc;

use framewright_schema::{Diagnostic, Keyword, ShaderSchema, accepts_slot, is_texture_slot_type, route};

use crate::{
    assets::ShaderId,
    pass::table::{Datum, Handle, HandleKind},
    script::{
        host::Host,
        vm::{Answer, Call, Library, Reply, functions},
    },
};

pub(super) const FUNCTIONS: Library = functions![
    ("forShader", for_shader),
    ("route", route_key),
    ("acceptsSlot", |host, call| {
        Ok(Reply::of(accepts_slot(schema(host, call, 0)?.as_deref(), call.field(1, "slot").text()?)))
    }),
    ("declaredNamesList", |host, call| Ok(Reply::of(schema(host, call, 0)?.unwrap_or_default().declared_names_list()))),
    ("declaredSlotsList", |host, call| Ok(Reply::of(schema(host, call, 0)?.unwrap_or_default().declared_slots_list()))),
    ("undeclaredMessage", |host, call| message(host, call, ShaderSchema::undeclared_message)),
    ("undeclaredSlotMessage", |host, call| message(host, call, ShaderSchema::undeclared_slot_message)),
    ("isTextureSlotType", |_, call| Ok(Reply::of(call.arg(0).text().is_some_and(is_texture_slot_type)))),
];

/// An argument that is what `forShader` gave, which may be nil.
fn schema(host: &Host<'_, '_>, call: &Call<'_>, index: usize) -> Result<Option<Arc<ShaderSchema>>, Diagnostic> {
    let id = call
        .field(index, "schema")
        .optional(|schema| schema.handle(HandleKind::Schema, "what `forShader` returned"))?;
    Ok(id.and_then(|id| host.loader.with(|assets| assets.shader(ShaderId(id)).schema.clone())))
}

fn for_shader(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let shader = host.state.held.shaders.get(call.field(0, "identity").text()?, false, host.loader);
    let resolved = shader.ok().filter(|shader| shader.schema.is_some());
    Ok(resolved.map_or(Reply::NIL, |shader| Reply::Handle(Handle(HandleKind::Schema, shader.id.0))))
}

fn route_key(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (surface, name) =
        route(schema(host, call, 0)?.as_deref(), call.field(1, "key").text()?, call.arg(2).is_texture());
    Ok(Reply::Pair(Box::new([Reply::of(surface.name()), Reply::of(name)])))
}

fn message(host: &Host<'_, '_>, call: &Call<'_>, word: fn(&ShaderSchema, &str, &str, &str) -> String) -> Answer {
    let [owner, key, shader] =
        [(0, "name"), (1, "key"), (2, "shader")].map(|(index, name)| call.field(index, name).text());
    Ok(Reply::of(word(&schema(host, call, 3)?.unwrap_or_default(), owner?, key?, shader?)))
}
