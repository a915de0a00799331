//! The tables of functions that scripts see. `assets/framewright.d.luau` describes the same.
//!
//! Each function takes the [`Host`] and its arguments, and gives a reply or a diagnostic. None can reach the VM, so
//! none has any `unsafe`.

mod context;
mod feature;
mod material;
mod material_schema;
mod passes;
mod scene;
mod texture;
mod views;

use framewright_schema::Value;

use super::{
    host::{Host, Role},
    vm::{Answer, Api, Call, Library, Reply, functions},
};
use crate::{
    pass::frame::{CameraInfo, DeviceInfo},
    roster::SettingValues,
};

fn library(functions: Library) -> Reply {
    Reply::table([], functions)
}

pub(super) fn for_role(role: Role) -> Api {
    let context =
        if role == Role::Feature { context::FUNCTIONS } else { functions![("__index", context::missing_member)] };
    Api { globals: globals(role), context, kept: passes::KEPT_METHODS }
}

fn globals(role: Role) -> Reply {
    let renderer = [
        ("feature", library(feature::FUNCTIONS)),
        ("material", library(material::FUNCTIONS)),
        ("texture", library(texture::FUNCTIONS)),
    ];
    let renderer = ("renderer", Reply::table(renderer, &[]));
    match role {
        Role::Feature => Reply::table([renderer], functions![("require", require), ("entity", scene::entity)]),
        Role::Scene => Reply::table(
            [renderer, ("RenderFeatures", library(feature::LIST_FUNCTIONS))],
            functions![
                ("require", require),
                ("entity", scene::entity),
                ("camera", scene::camera),
                ("capture", scene::capture)
            ],
        ),
    }
}

/// `ctx.settings`.
pub(super) fn settings(values: &SettingValues) -> Reply {
    let fields = values.iter().map(|(name, value)| (name.as_str(), Reply::Value(value.clone())));
    Reply::table(fields, functions![("__index", context::missing_setting)])
}

/// `ctx.cameras`.
pub(super) fn cameras(cameras: &[CameraInfo]) -> Reply {
    let describe = |CameraInfo { name, size }: &CameraInfo| {
        Value::Map(vec![("name".into(), name.as_str().into()), ("size".into(), (*size).into())])
    };
    Reply::Value(cameras.iter().map(describe).collect())
}

/// `ctx.device`.
pub(super) fn device(device: &DeviceInfo) -> Reply {
    Reply::table(
        [("f16", Reply::of(device.f16)), ("subgroups", Reply::of(device.subgroups))],
        functions![("__index", context::missing_feature)],
    )
}

fn require(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let path = call.field(0, "require").text()?;
    if matches!(path, "modules.material_schema" | "@modules/material_schema") {
        return Ok(library(material_schema::FUNCTIONS).frozen());
    }
    let from = call.site().map_or(0, |site| site.file as usize);
    host.state.modules.require(from, path, &mut host.state.list.files, host.loader).map(Reply::Module)
}
