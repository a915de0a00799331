//! YAML and glTF files.

use std::{cell::RefCell, env, fs, path::PathBuf, process};

use framewright::schema::{Channel, Limits, MaterialFile, ShaderSchema};
use framewright_scene::{Offscreen, SceneSource};
use serde_json::json;

use crate::{
    gltf_file::{BYTE, GltfFile},
    input::{files, in_repository},
};

fn samples(ending: &str) -> Vec<Vec<u8>> {
    files(&in_repository("samples"), ending).iter().map(|path| fs::read(path).unwrap()).collect()
}

pub fn asset_seeds() -> Vec<Vec<u8>> {
    [samples("properties.yaml"), samples("mat.yaml")].concat()
}

pub fn assets(bytes: &[u8]) {
    let (Ok(text), limits) = (str::from_utf8(bytes), Limits::default()) else { return };
    for property in ShaderSchema::parse("properties.yaml", text, &limits).unwrap_or_default().properties {
        property.encode(&property.decode(&property.default), &mut property.default.clone()).unwrap();
    }
    if let Ok(saved) = MaterialFile::with_texture("mat.yaml", text, "map", "new map.png", &limits) {
        let material = MaterialFile::parse("mat.yaml", &saved, &limits).unwrap();
        assert!(material.textures.iter().any(|(slot, path)| slot.value == "map" && path == "new map.png"));
    }
}

pub fn scene_seeds() -> Vec<Vec<u8>> {
    samples("scene.yaml")
}

pub fn scene(bytes: &[u8]) {
    draw("scene.yaml", bytes, "");
}

pub fn model_seeds() -> Vec<Vec<u8>> {
    let mut textured = GltfFile::square();
    let texture = json!({ "index": textured.texture(1, &[[9; 4]]) });
    textured.json["materials"][0] = json!({ "normalTexture": texture, "alphaMode": "MASK" });
    textured.push("cameras", json!({ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }));
    textured.json["nodes"][0]["camera"] = json!(0);

    let mut deformed = GltfFile::square();
    deformed.primitive()["attributes"]["JOINTS_0"] = deformed.accessor(&[0; 16], BYTE, "VEC4", 4).into();
    deformed.primitive()["attributes"]["WEIGHTS_0"] = deformed.floats(&[[0.25; 4]; 4]).into();
    deformed.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    deformed.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "children": [1] }, { "rotation": [0, 0, 0, 1] }]);
    deformed.push("skins", json!({ "joints": [1] }));
    let weights = deformed.floats(&[[0.5]; 6]);
    deformed.animate(0, "weights", "CUBICSPLINE", &[0.0, 1.0], weights);

    let mut sparse = GltfFile::square();
    let (indices, values) = (json!({ "bufferView": 2, "componentType": BYTE }), json!({ "bufferView": 0 }));
    sparse.json["accessors"][0]["sparse"] = json!({ "count": 2, "indices": indices, "values": values });
    sparse.animate(0, "translation", "LINEAR", &[0.0, 1.0, 2.0, 3.0], 0);

    let moving = |mut model: GltfFile| {
        model.animate(0, "scale", "STEP", &[0.0, 1.0, 2.0, 3.0], 0);
        [model.glb(), model.embedded().into_bytes()]
    };
    [textured, deformed, sparse].into_iter().flat_map(moving).collect()
}

pub fn model(bytes: &[u8]) {
    draw("model.glb", bytes, "entities: { model: { gltf: model.glb, animation: '0' } }");
}

/// Saves `file` into a scene that starts as `scene`, and compiles a frame. One host lives on, as in the viewer, so that
/// its shaders compile once.
fn draw(file: &str, bytes: &[u8], scene: &str) {
    thread_local!(static HOST: RefCell<Option<(PathBuf, Offscreen)>> = const { RefCell::new(None) });
    HOST.with_borrow_mut(|host| {
        let (folder, offscreen) = host.get_or_insert_with(|| {
            let folder = env::temp_dir().join(format!("framewright-fuzz-{}", process::id()));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("scene.yaml"), scene).unwrap();
            (folder.clone(), Offscreen::open(&SceneSource::new(folder.join("scene.yaml")), None).unwrap())
        });
        fs::write(folder.join(file), bytes).unwrap();
        offscreen.scene.reload(&mut offscreen.renderer, &[folder.join(file)]).unwrap();
        if let Err(error) = offscreen.draw(Channel::Display, &[], false) {
            // The file may give a camera numbers that no matrix can hold. One that the host makes up must work.
            let is_own = bytes.windows(6).any(|word| word == b"camera");
            assert!(is_own && error.to_string().starts_with("camera"), "{error}");
        }
        offscreen.renderer.runtime.assets.diagnostics.forget(|_| true);
    });
}
