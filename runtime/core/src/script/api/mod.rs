//! The tables of functions that scripts see. `assets/framewright.d.luau` describes the same.

mod context;
mod enqueue;
mod feature;
mod material;
mod material_schema;
mod scene;
mod texture;

use framewright_schema::{Diagnostic, Value};

use super::{
    Role,
    luau::{Library, Reply},
    modules,
};
use crate::feature::{CameraInfo, SettingValues};

type Answer = Result<Reply, Diagnostic>;

fn library(functions: Library) -> Reply {
    Reply::table([], functions)
}

pub(super) fn globals(role: Role) -> Reply {
    let renderer = [
        ("feature", library(feature::FUNCTIONS)),
        ("material", library(material::FUNCTIONS)),
        ("texture", library(texture::FUNCTIONS)),
    ];
    let renderer = ("renderer", Reply::table(renderer, &[]));
    match role {
        Role::Feature => Reply::table([renderer], &[("require", modules::require), ("entity", scene::entity)]),
        Role::Scene => Reply::table(
            [renderer, ("RenderFeatures", library(feature::LIST_FUNCTIONS))],
            &[
                ("require", modules::require),
                ("entity", scene::entity),
                ("camera", scene::camera),
                ("capture", scene::capture),
            ],
        ),
    }
}

/// The functions of `ctx`.
pub(super) fn context(role: Role) -> Library {
    if role == Role::Feature { context::FUNCTIONS } else { &[context::ON_MISSING_MEMBER] }
}

/// `ctx.settings`.
pub(super) fn settings(values: &SettingValues) -> Reply {
    let fields = values.iter().map(|(name, value)| (name.as_str(), Reply::Value(value.clone())));
    Reply::table(fields, &[context::ON_MISSING_SETTING])
}

/// `ctx.cameras`.
pub(super) fn cameras(cameras: &[CameraInfo]) -> Reply {
    let describe = |CameraInfo { name, size }: &CameraInfo| {
        Value::Map(vec![("name".into(), name.as_str().into()), ("size".into(), (*size).into())])
    };
    Reply::Value(cameras.iter().map(describe).collect())
}

pub(super) fn material_schema() -> Reply {
    library(material_schema::FUNCTIONS).frozen()
}
