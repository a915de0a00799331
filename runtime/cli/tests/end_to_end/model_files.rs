//! glTF: which files a model may read, and what is refused or warned of.

use serde_json::{Value, json};

use crate::{
    gltf_file::{FLOAT, GltfFile},
    harness::{Project, assert_only},
    models::{chequered, showing, skinned},
};

#[test]
fn an_inconsistent_file_is_refused_with_the_cause() {
    let cases = [
        ("/extensionsRequired", json!(["KHR_materials_sheen"]), "KHR_materials_sheen"),
        ("/asset/version", json!("1.0"), "glTF 2.0"),
        ("/nodes/2/children", json!([1]), "cycle"),
        ("/nodes/0/children", json!([2]), "more than one parent"),
        (
            "/nodes/0/extensions",
            json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 0, "_ID": 2 } } }),
            "4 elements and another with 6",
        ),
        ("/nodes/0/mesh", json!(4), "mesh 4 does not exist"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "accessor 99"),
        ("/meshes/0/primitives/0/attributes/NORMAL", json!(1), "2 components where 3"),
        ("/accessors/0/count", json!(1u64 << 62), "past the end"),
        ("/accessors/0/count", json!(3), "index 3 is past"),
        ("/accessors/1/count", json!(2), "POSITION has 4"),
        ("/accessors/0", json!({ "componentType": FLOAT, "type": "VEC3", "count": 1u64 << 40 }), "MiB"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end"),
        ("/bufferViews/0/byteStride", json!(0), "stride"),
        ("/skins/0/joints", json!([1]), "uses 2 joints"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "need 18 numbers"),
        ("/animations/0/channels/0/target/node", json!(7), "node 7"),
    ];
    for (pointer, value, cause) in cases {
        let mut file = skinned();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match file.json.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
        assert_only(&Project::new().write("bad.glb", file.glb()).check("bad.glb", 1), "bad.glb:0", &[cause]);
    }
}

#[test]
fn a_file_cut_short_is_refused_and_the_rest_of_the_scene_is_drawn() {
    let mut file = chequered();
    let (whole, mut project) = (file.glb(), Project::new());
    for length in [0, 3, 8, 12, 19, 100, whole.len() - 1] {
        assert_eq!(project.write("cut.glb", &whole[..length]).check("cut.glb", 1)[0]["code"], "bad-file", "{length}");
    }
    project.write("cut.gltf", file.text(Some("cut.bin"))).write("cut.bin", &file.buffer[..20]);
    assert_only(&project.check("cut.gltf", 1), "cut.gltf:0", &["buffer 0", "truncated"]);
    assert_only(&project.write("cut.gltf", "{\n\n\"asset\": {").check("cut.gltf", 1), "cut.gltf:3", &["EOF"]);

    file.json["bufferViews"][3]["byteLength"] = 45.into();
    let frame = showing(&file, "").solid("box", [2.0; 3], "mesh: cube").render_once("scene.yaml", 1);
    assert_only(&frame.diagnostics("bad-file"), "model.glb:0", &["image 0"]);
    assert_eq!(frame.image.middle(), [2.0; 3]);
}

#[test]
fn an_extension_that_is_used_and_not_drawn_is_named() {
    let mut file = GltfFile::square();
    file.json["extensionsUsed"] = json!(["KHR_materials_unlit", "KHR_xmp_json_ld"]);
    assert_eq!(showing(&file, "").check("scene.yaml", 0), [Value::Null; 0]);

    file.json["materials"][0]["extensions"]["KHR_materials_sheen"] = json!({});
    let frame = showing(&file, "").render_once("scene.yaml", 0);
    assert_only(&frame.diagnostics("extension-ignored"), "model.glb:0", &["KHR_materials_sheen"]);
    assert_eq!(frame.image.middle(), [1.0; 3]);

    let mut file = GltfFile::square();
    file.json["extensionsUsed"] = json!(["MSFT_lod"]);
    assert_only(&showing(&file, "").check("model.glb", 0), "model.glb:0", &["MSFT_lod"]);
}

#[test]
fn a_model_reads_inside_the_project_or_from_outside_it_the_folder_above_its_own() {
    let (file, mut project) = (GltfFile::square(), Project::new());
    for place in ["in.bin", "../out.bin", "../kit/shared.bin"] {
        project.write(place, &file.buffer);
    }
    let absolute = project.path("../out.bin").to_str().unwrap().to_owned();
    let cases = [
        ("models/deep/m.gltf", "../../in.bin", None),
        ("m.gltf", "../out.bin", Some("outside the project")),
        ("m.gltf", "%2E%2E\\out.bin", Some("outside the project")),
        ("m.gltf", &absolute, Some("outside the project")),
        ("m.gltf", "../absent.bin", Some("outside the project")),
        ("m.gltf", "file:///in.bin", Some("not a relative path")),
        ("../kit/cars/m.gltf", "../shared.bin", None),
        ("../kit/cars/m.gltf", "../../out.bin", Some("may not read outside")),
    ];
    for (model, uri, refusal) in cases {
        project.write(model, file.text(Some(uri))).write("one.yaml", format!("entities: {{ m: {{ gltf: {model} }} }}"));
        let found = project.check("one.yaml", refusal.is_some().into());
        refusal.inspect(|words| assert_only(&found, &format!("{model}:0"), &[uri, words]));
    }

    // A model that is opened on its own has no project.
    project.write("m.gltf", file.text(Some("../out.bin"))).check("m.gltf", 0);
    project.check("../kit/cars/m.gltf", 1);
    let mut textured = chequered();
    textured.json["images"][0] = json!({ "uri": "../out.bin" });
    assert_only(&showing(&textured, "").check("scene.yaml", 1), "model.glb:0", &["image 0", "outside the project"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_a_model_out_of_the_project() {
    let (file, mut project) = (GltfFile::square(), Project::new());
    project.write("../out.bin", &file.buffer).write("m.gltf", file.text(Some("link.bin"))).entity("m", "gltf: m.gltf");
    std::os::unix::fs::symlink("../out.bin", project.path("link.bin")).unwrap();
    assert_only(&project.check("scene.yaml", 1), "m.gltf:0", &["link.bin", "out.bin", "outside the project"]);
}
