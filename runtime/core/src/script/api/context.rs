//! `ctx`, apart from its passes.

use framewright_schema::{Code, Diagnostic, nearest, unknown_name};

use super::{passes, views};
use crate::{
    assets::require,
    pass::{
        BufferDesc, ResourceDesc, TargetDesc, camera_name,
        table::{Datum, Handle, HandleKind},
    },
    script::{
        host::{Hook, Host},
        vm::{Answer, Call, Library, Reply, functions},
    },
};

pub(super) const FUNCTIONS: Library = functions![
    ("enqueue", passes::enqueue),
    ("pass", passes::keep),
    ("target", target),
    ("buffer", buffer),
    ("read", read),
    ("jitter", jitter),
    ("view", views::view),
    ("camera", views::camera),
    ("upscale", views::upscale),
    ("has", views::has),
    ("entityValue", views::entity_value),
    ("__index", missing_member),
];

/// Makes `ctx` warn of a member that it lacks. A script may be testing for a newer one, so only a near miss counts.
pub(super) fn missing_member(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    warn_of_missing(host, call, "member of `ctx`", |name, known| nearest(name, known).is_some())
}

/// Makes `ctx.settings` warn of a setting that is not declared, which nothing could ever set.
pub(super) fn missing_setting(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    warn_of_missing(host, call, "setting", |_, _| true)
}

/// The same for `ctx.device`, of which a later version may tell more.
pub(super) fn missing_feature(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    warn_of_missing(host, call, "member of `ctx.device`", |name, known| nearest(name, known).is_some())
}

fn warn_of_missing(
    host: &mut Host<'_, '_>,
    call: &Call<'_>,
    noun: &str,
    is_slip: fn(&str, Vec<&str>) -> bool,
) -> Answer {
    // `table.clone` copies the metatable too, but the copy is the script's own to add to.
    if let Some((table, name)) = call.arg(0).table().filter(|table| table.is_frozen()).zip(call.arg(1).text())
        && host.state.list.is_new_warning(call.site(), Code::UnknownName, (noun, name))
    {
        let mut known: Vec<_> = table.names().collect();
        known.sort_unstable();
        if is_slip(name, known.clone()) {
            let warning = Diagnostic::new(Code::UnknownName, unknown_name(noun, &format!("{name:.128}"), known));
            host.loader.with(|assets| assets.diagnostics.report(warning.at(call.location())));
        }
    }
    Ok(Reply::NIL)
}

fn target(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (name, desc) = TargetDesc::read(call.only("ctx.target")?)?;
    declare(host, call, name, desc.into(), HandleKind::Target)
}

fn buffer(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (name, desc) = BufferDesc::read(call.only("ctx.buffer")?)?;
    declare(host, call, name, desc.into(), HandleKind::Buffer)
}

fn declare(host: &mut Host<'_, '_>, call: &Call<'_>, name: &str, desc: ResourceDesc, kind: HandleKind) -> Answer {
    let (list, lasting) = (&mut host.state.list, host.hook == Some(Hook::Setup));
    let live = list.resources().len();
    let handle = list.resources.declare(name, desc, lasting, || call.location(), host.loader.world.budget())?;
    // A handle comes to name another resource only by adding one.
    if list.resources().len() != live {
        list.revise();
    }
    Ok(Reply::Handle(Handle(kind, handle)))
}

fn read(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let handle = call.field(0, "ctx.read").handle(HandleKind::Buffer, "a buffer from `ctx.buffer`")?;
    let world = host.loader.world;
    let buffer = host.state.list.resources.get(handle, world.budget())?;
    require!(buffer.readback, "`ctx.read` needs `{}` to have `readback = true` and `perCamera = false`", buffer.name);
    Ok(world.results.readback(buffer.id).map_or(Reply::NIL, |bytes| Reply::Bytes(bytes.to_vec())))
}

fn jitter(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    require!(host.hook == Some(Hook::Render), "`ctx.jitter` works only in `render`, for that frame");
    let offset = [call.field(0, "x").number()? as f32, call.field(1, "y").number()? as f32];
    require!(offset.iter().all(|pixels| pixels.is_finite()), "`ctx.jitter` takes finite numbers of pixels");
    let (list, frame) = (&mut host.state.list, host.loader.world.frame);
    let only = call.field(2, "camera").optional(|it| list.camera_bits(frame, call.site(), [camera_name(it)]))?;
    list.jitter.resize(frame.cameras.len(), None);
    for (jitter, _) in
        list.jitter.iter_mut().zip(0..u64::BITS).filter(|(_, bit)| only.is_none_or(|only| only >> bit & 1 != 0))
    {
        *jitter = Some(offset);
    }
    Ok(Reply::NIL)
}
