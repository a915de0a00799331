//! Which of glTF's extensions are drawn.

use std::collections::BTreeSet;

use gltf::json::{Root, Value};
use serde::de::DeserializeOwned;

use super::Result;

pub const BASIS: &str = "KHR_texture_basisu";
pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// The second only adds to the first.
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const WEBP: &str = "EXT_texture_webp";

const SUPPORTED: [&str; 12] = [
    INSTANCING,
    MESHOPT[0],
    WEBP,
    DRACO,
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    MESHOPT[1],
    BASIS,
    "KHR_texture_transform",
];
/// These hold credits and licences, and change no picture.
const METADATA: [&str; 2] = ["KHR_xmp", "KHR_xmp_json_ld"];

/// The extensions that the model is drawn without. It is refused if it requires one of them.
pub fn ignored(root: &Root) -> Result<Vec<String>> {
    let is_ignored = |name: &&String| !SUPPORTED.contains(&name.as_str()) && !METADATA.contains(&name.as_str());
    if let Some(name) = root.extensions_required.iter().find(is_ignored) {
        let supported = SUPPORTED.join(", ");
        return Err(
            format!("it requires `{name}`; export it without. The supported extensions are: {supported}").into()
        );
    }
    // A material that was edited by hand often has one that `extensionsUsed` does not list.
    let of_materials =
        root.materials.iter().flat_map(|material| &material.extensions).flat_map(|all| all.others.keys());
    let names: BTreeSet<&String> = root.extensions_used.iter().chain(of_materials).filter(is_ignored).collect();
    Ok(names.into_iter().cloned().collect())
}

/// Whether the file says that it has compressed meshes.
pub fn is_compressed(root: &Root) -> bool {
    let mut names = root.extensions_used.iter().chain(&root.extensions_required);
    names.any(|name| name == DRACO || MESHOPT.contains(&name.as_str()))
}

/// Reads an extension that the `gltf` crate leaves as JSON.
pub fn extension<T: DeserializeOwned>(all: Option<&serde_json::Map<String, Value>>, name: &str) -> Result<Option<T>> {
    let parsed = all.and_then(|all| all.get(name)).map(T::deserialize).transpose();
    Ok(parsed.map_err(|error| format!("{name}: {error}"))?)
}
