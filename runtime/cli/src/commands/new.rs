//! `framewright new`.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use framewright::{
    feature::LUAU_DEFINITIONS,
    schema::{material_json_schema, properties_json_schema},
};
use framewright_scene::scene_json_schema;

use crate::{
    arguments::New,
    console::print,
    failure::{Failure, Result},
};

macro_rules! starter {
    ($($path:literal),+ $(,)?) => { [$(($path, include_str!(concat!("../../starter/", $path)))),+] };
}

const PROJECT: [(&str, &str); 12] = starter![
    "scene.yaml",
    "drive.luau",
    "lines.wgsl",
    "Ripple.renderFeature/init.luau",
    "Ripple.renderFeature/ripple.shader/shader.wgsl",
    "Ripple.renderFeature/ripple.shader/properties.yaml",
    "grid.shader/shader.wgsl",
    "grid.shader/properties.yaml",
    "Floor.material/mat.yaml",
    "Gold.material/mat.yaml",
    "Paint.material/mat.yaml",
    "Glow.material/mat.yaml",
];

/// Stored under other names, because packaging tools leave out files whose names start with a dot.
const EDITOR: [(&str, &str); 5] = [
    (".luaurc", include_str!("../../starter/editor/luaurc.json")),
    (".vscode/settings.json", include_str!("../../starter/editor/settings.json")),
    (".vscode/extensions.json", include_str!("../../starter/editor/extensions.json")),
    (".framewright/modules/material_schema.luau", include_str!("../../starter/editor/material_schema.luau")),
    (".framewright/framewright.d.luau", LUAU_DEFINITIONS),
];

pub fn new(New { folder, editor_only }: &New) -> Result {
    let schemas = [
        (".framewright/scene.schema.json", scene_json_schema()),
        (".framewright/material.schema.json", material_json_schema()),
        (".framewright/properties.schema.json", properties_json_schema()),
    ]
    .map(|(name, schema)| (name, format!("{:#}\n", schema.as_value())));
    let project = PROJECT.into_iter().filter(|_| !editor_only);
    let files = project.chain(EDITOR).chain(schemas.iter().map(|(name, text)| (*name, text.as_str())));
    // A link to nowhere counts as there.
    let (present, absent): (Vec<_>, Vec<_>) = files.partition(|(name, _)| folder.join(name).symlink_metadata().is_ok());

    let (present, place): (Vec<_>, _) = (present.into_iter().map(|(name, _)| name).collect(), folder.display());
    if !editor_only && !present.is_empty() {
        return Err(Failure::Other(format!(
            "`{place}` already has {}, so nothing was written; choose another folder, or pass --editor-only",
            present.join(", ")
        )));
    }
    for (name, text) in &absent {
        let path = folder.join(name);
        create(&path, text).map_err(|error| Failure::Other(format!("cannot write `{}`: {error}", path.display())))?;
    }
    if *editor_only {
        present.iter().try_for_each(|name| print(format_args!("Kept {name}\n")))?;
        return absent.iter().try_for_each(|(name, _)| print(format_args!("Wrote {name}\n")));
    }
    print(format_args!(
        "Made a project in `{place}`. From that folder:\n  framewright view scene.yaml\n  framewright render scene.yaml -o frame.png\n"
    ))
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?.write_all(text.as_bytes())
}
