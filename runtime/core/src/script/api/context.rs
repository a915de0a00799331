//! `ctx`, apart from `enqueue`.

use framewright_schema::{Code, Diagnostic, nearest, unknown_name};

use super::{Answer, enqueue};
use crate::{
    assets::require,
    pass::{BufferDesc, ResourceDesc, TargetDesc},
    script::{
        Hook, Host,
        field::{Field, fields},
        luau::{Call, Handle, HandleKind, Library, Native, Reply, Val},
    },
};

pub(super) const FUNCTIONS: Library = &[
    ("enqueue", enqueue::enqueue),
    ("target", target),
    ("buffer", buffer),
    ("read", read),
    ("jitter", jitter),
    ON_MISSING_MEMBER,
];

/// Makes `ctx` warn of a member that it lacks. A script may be testing for a newer one, so only a near miss counts.
pub(super) const ON_MISSING_MEMBER: (&str, Native) = ("__index", |host, call| {
    warn_of_missing(host, call, "member of `ctx`", |name, known| nearest(name, known).is_some())
});

/// Makes `ctx.settings` warn of a setting that is not declared, which nothing could ever set.
pub(super) const ON_MISSING_SETTING: (&str, Native) =
    ("__index", |host, call| warn_of_missing(host, call, "setting", |_, _| true));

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
    fields!(let { name, format, scale, size, layers, mips, clear, history, persistent, per_camera = "perCamera", shared } = call.only("ctx.target")?);
    let mut sides = [0; 3];
    let dimensions = size
        .optional(|size| size.fill(&mut sides, 2..=3, "{ width, height } or { width, height, depth }", Field::count))?;
    let desc = TargetDesc {
        format: format.optional(Field::keyword)?.unwrap_or(TargetDesc::default().format),
        scale: scale.optional(Field::number)?,
        size: dimensions.map(|_| [sides[0], sides[1]]),
        depth: (dimensions == Some(3)).then_some(sides[2]),
        layers: layers.optional(Field::count)?,
        mips: match mips.raw.read() {
            Val::Nil => 1,
            Val::Text("all") => u32::MAX,
            _ => mips.count().map_err(|_| mips.mismatch("\"all\" or a count"))?,
        },
        clear: clear.optional(clear_value)?,
        history: history.flag(false)?,
        persistent: persistent.flag(false)?,
        per_camera: per_camera.flag(true)?,
        shared: shared.flag(false)?,
    };
    declare(host, call, name.text()?, desc.into()).map(|handle| Reply::Handle(Handle(HandleKind::Target, handle)))
}

/// One number fills every component, and a colour of three has alpha 1.
fn clear_value(clear: Field<'_>) -> Result<[f64; 4], Diagnostic> {
    if let Some(number) = clear.raw.number() {
        return Ok([number; 4]);
    }
    let mut values = [0.0; 4];
    if clear.fill(&mut values, 1..=4, "a number or a list of up to 4", Field::number)? == 3 {
        values[3] = 1.0;
    }
    Ok(values)
}

fn buffer(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    fields!(let { name, size, persistent, per_camera = "perCamera", shared, readback } = call.only("ctx.buffer")?);
    let desc = BufferDesc {
        size: size.count()?,
        persistent: persistent.flag(false)?,
        per_camera: per_camera.flag(true)?,
        shared: shared.flag(false)?,
        readback: readback.flag(false)?,
    };
    declare(host, call, name.text()?, desc.into()).map(|handle| Reply::Handle(Handle(HandleKind::Buffer, handle)))
}

fn declare(host: &mut Host<'_, '_>, call: &Call<'_>, name: &str, desc: ResourceDesc) -> Result<u32, Diagnostic> {
    let lasting = host.hook == Some(Hook::Setup);
    host.state.list.resources.declare(name, desc, lasting, || call.location(), host.loader.world.budget())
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
    let only =
        call.field(2, "camera").optional(|it| list.camera_bits(frame, call.site(), [enqueue::camera_name(it)]))?;
    list.jitter.resize(frame.cameras.len(), None);
    for (jitter, _) in
        list.jitter.iter_mut().zip(0..u64::BITS).filter(|(_, bit)| only.is_none_or(|only| only >> bit & 1 != 0))
    {
        *jitter = Some(offset);
    }
    Ok(Reply::NIL)
}
