//! The functions of `ctx` that concern cameras, views and what the host has.

use framewright_compiler::{graph::ImageDesc, shader::CameraUniform};
use framewright_schema::{Channel, GeometryGroup, Keyword, SampleType, Value, unknown_name};
use glam::{Mat4, Vec2};

use crate::{
    assets::{bad_declaration, require},
    pass::{
        Eye, camera_name, entity_id,
        table::{Handle, HandleKind},
    },
    script::{
        host::{Hook, Host},
        vm::{Answer, Call, Reply},
    },
};

pub(super) fn view(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let ((name, eye), list) = (Eye::read(call.only("ctx.view")?)?, &mut host.state.list);
    let (handle, has_changed) = list.eyes.declare(name.text()?, eye, &host.loader.world.limits)?;
    if has_changed {
        list.revise();
    }
    Ok(Reply::Handle(Handle(HandleKind::View, handle)))
}

/// `ctx.cameras` stays the same table while cameras move, so what does change is asked for apart.
pub(super) fn camera(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (name, frame) = (camera_name(call.field(0, "ctx.camera"))?, host.loader.world.frame);
    let names = frame.cameras.iter().map(|camera| camera.name.as_str());
    let found = names.clone().zip(&frame.poses).find(|(known, _)| *known == name);
    let (_, pose) = found.ok_or_else(|| bad_declaration(unknown_name("camera", &format!("{name:.128}"), names)))?;
    let camera = CameraUniform::new(pose.view, pose.view, pose.render_size, Vec2::ZERO);
    let matrix = |matrix: Mat4| Value::from(matrix.to_cols_array());
    let fields = [
        ("view", matrix(camera.view)),
        ("proj", matrix(camera.proj)),
        ("viewProj", matrix(camera.view_proj)),
        ("invView", matrix(camera.inv_view)),
        ("invViewProj", matrix(camera.inv_view_proj)),
        ("position", camera.position.to_array().into()),
        ("near", camera.near.into()),
        ("far", camera.far.into()),
        ("renderSize", pose.render_size.into()),
    ];
    Ok(Reply::table(fields.map(|(name, value)| (name, Reply::Value(value))), &[]))
}

pub(super) fn has(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let (name, frame) = (call.field(0, "ctx.has"), host.loader.world.frame);
    Ok(Reply::of(match name.text()? {
        all if all == GeometryGroup::All.name() => frame.host.has_objects,
        _ => frame.channels[name.keyword::<Channel>()? as usize].is_some(),
    }))
}

pub(super) fn entity_value(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let value = host.loader.world.frame.entities.get(entity_id(call.field(0, "ctx.entityValue"))?);
    Ok(value.map_or(Reply::NIL, |&value| Reply::of(value)))
}

pub(super) fn upscale(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    require!(host.hook == Some(Hook::Render), "`ctx.upscale` works only in `render`, for that frame");
    let (world, list) = (host.loader.world, &mut host.state.list);
    require!(!world.frame.host.supplies(Channel::Display), "this host has no `@scene.display` to scale up into");
    let handle = call.field(0, "ctx.upscale").handle(HandleKind::Target, "a target from `ctx.target`")?;
    let view = list.resources.view(handle, world.budget())?;
    let fits = view.image().is_some_and(|image| {
        let plain = ImageDesc::scaled(image.desc.format, 1.0);
        image.full_size && !image.is_array && image.desc == plain && plain.format.sample_type() == SampleType::Float
    });
    require!(fits, "`ctx.upscale` takes a colour target with `fullSize = true`, and no `scale`, `mips` or `layers`");
    list.upscaled = Some(view);
    Ok(Reply::NIL)
}
