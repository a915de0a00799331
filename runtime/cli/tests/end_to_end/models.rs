//! glTF: what is drawn, and how it moves.

use serde_json::{Value, json};

use crate::{
    geometry::{BRIGHT, redraw},
    gltf_file::{BYTE, FLOAT, GltfFile, SHORT, SQUARE, png},
    harness::{Picture, Project, SKY, assert_near, list},
};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];

pub fn showing(file: &GltfFile, fields: &str) -> Project {
    let mut project = Project::new();
    project.write("model.glb", file.glb()).entity("model", &format!("gltf: model.glb, {fields}"));
    project
}

pub fn picture(file: &GltfFile) -> Picture {
    showing(file, "").render_once("scene.yaml", 0).image
}

/// The left, bottom, right and top of what is drawn, which must fill that rectangle.
#[track_caller]
pub fn covered(image: &Picture) -> [f32; 4] {
    let pixels = image.mask(|red| red != SKY);
    let ((left, top), (right, bottom)) = (pixels[0], pixels[pixels.len() - 1]);
    assert_eq!(pixels.len() as u32, (right + 1 - left) * (bottom + 1 - top));
    [left as f32 - 20.0, 14.0 - bottom as f32, right as f32 - 19.0, 15.0 - top as f32].map(|pixels| pixels / 5.0)
}

/// The colours in the square's top left, top right, bottom left and bottom right.
pub fn quarters(image: &Picture) -> [[u8; 4]; 4] {
    [(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)].map(|(x, y)| {
        let [r, g, b] = image.at(x, y).map(|value| (value * 255.0).round() as u8);
        [r, g, b, 255]
    })
}

pub fn chequered() -> GltfFile {
    let mut file = GltfFile::square();
    file.json["materials"][0]["pbrMetallicRoughness"] =
        json!({ "baseColorTexture": { "index": file.texture(2, &[RED, GREEN, BLUE, BLACK]) } });
    file
}

#[test]
fn every_container_gives_the_same_picture() {
    let mut file = chequered();
    let expected = picture(&file);
    assert_eq!(quarters(&expected), [RED, GREEN, BLUE, BLACK]);

    let mut project = Project::new();
    project.entity("model", "gltf: my models/ü.gltf").write("my models/ü.gltf", format!("\u{feff}{}", file.embedded()));
    assert!(project.render().image == expected);

    file.json["images"][0] = json!({ "uri": "maps\\four%20colours.png" });
    project.write("my models/maps/four colours.png", png(2, &[RED, GREEN, BLUE, BLACK]));
    project.write("my models/dätä.bin", &file.buffer).write("my models/ü.gltf", file.text(Some("d%C3%A4tä.bin")));
    assert!(project.render().image == expected);
}

#[test]
fn every_way_of_storing_a_square_covers_the_same_pixels() {
    type Variant = (&'static str, fn(&mut GltfFile));
    let variants: [Variant; 7] = [
        ("beside an empty scene and a channel with no node", |file| {
            file.push("scenes", json!({}));
            let channel = json!({ "sampler": 0, "target": { "path": "pointer" } });
            file.push("animations", json!({ "channels": [channel], "samplers": [] }));
        }),
        ("strip", |file| {
            file.primitive()["indices"] = file.accessor(&[0, 0, 1, 0, 3, 0, 2, 0], SHORT, "SCALAR", 4).into();
            file.primitive()["mode"] = 5.into();
        }),
        ("fan without indices", |file| {
            file.primitive()["indices"] = Value::Null;
            file.primitive()["mode"] = 6.into();
        }),
        ("interleaved", |file| {
            let view = file.view(bytemuck::cast_slice(&SQUARE.map(|[x, y, z]| [9.0, x, y, z, 9.0])));
            file.json["bufferViews"][view]["byteStride"] = 20.into();
            file.json["accessors"][0] =
                json!({ "bufferView": view, "byteOffset": 4, "componentType": FLOAT, "type": "VEC3", "count": 4 });
        }),
        ("sparse over zeros", |file| {
            let sparse = json!({
                "count": 4, "values": { "bufferView": 0 },
                "indices": { "bufferView": file.view(&[0, 1, 2, 3]), "componentType": BYTE },
            });
            file.json["accessors"][0] = json!({ "componentType": FLOAT, "type": "VEC3", "count": 4, "sparse": sparse });
        }),
        ("quantised", |file| {
            let shorts = SQUARE.map(|corner| corner.map(|value| (value * 32767.0) as i16));
            let accessor = file.accessor(bytemuck::cast_slice(&shorts), 5122, "VEC3", 4);
            file.json["accessors"][accessor]["normalized"] = true.into();
            file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
            file.primitive()["attributes"] = json!({ "POSITION": accessor, "_CUSTOM": 1 });
        }),
        ("mirrored", |file| file.json["nodes"][0]["scale"] = json!([-1, 1, 1])),
    ];
    for (name, change) in variants {
        let mut file = GltfFile::square();
        change(&mut file);
        assert_eq!(covered(&picture(&file)), [-1.0, -1.0, 1.0, 1.0], "{name}");
    }
}

#[test]
fn lines_and_points_without_normals_are_drawn_unlit() {
    // A side is ten pixels long, and drivers differ over the pixels at its ends.
    for (mode, pixels) in [(0, 4..=4), (1, 18..=22), (2, 36..=44), (3, 27..=33)] {
        let mut file = GltfFile::square();
        file.json["materials"][0] = json!({});
        file.primitive()["indices"] = Value::Null;
        file.primitive()["mode"] = mode.into();
        let image = showing(&file, "position: [0.1, 0.1, 0]").render().image;
        let drawn = image.mask(|red| red == 1.0).len();
        assert!(pixels.contains(&drawn), "mode {mode} drew {drawn} pixels");
    }
}

#[test]
fn lines_and_points_without_normals_add_their_emission() {
    for mode in [0, 2] {
        let mut file = GltfFile::square();
        file.json["materials"][0] = json!({
            "pbrMetallicRoughness": { "baseColorFactor": [0.25, 0, 0.5, 1] },
            "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": file.texture(1, &[RED]) },
            "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 2 } },
        });
        file.primitive()["indices"] = Value::Null;
        file.primitive()["mode"] = mode.into();
        let image = showing(&file, "position: [0.1, 0.1, 0]").render().image;
        let (x, y) = image.mask(|red| red != SKY)[0];
        assert_eq!(image.rgb(x, y), [2.25, 0.0, 0.5]);
    }
}

#[test]
fn each_instance_is_drawn_within_its_node_and_moves_with_it() {
    let mut file = GltfFile::square();
    let quarter_turn = std::f32::consts::FRAC_1_SQRT_2;
    let attributes = json!({
        "TRANSLATION": file.floats(&[[-2.0, 0.0, 0.0], [1.0, 0.0, 0.0]]),
        "ROTATION": file.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, quarter_turn, quarter_turn]]),
        "SCALE": file.floats(&[[-0.4, 0.4, 1.0], [2.0, 0.2, 1.0]]),
    });
    file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file.json["nodes"][0]["translation"] = json!([1, 0, 0]);
    file.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    let image = picture(&file);
    assert_eq!([(-1.0, 0.0), (2.0, 1.9), (1.0, 0.0)].map(|(x, y)| image.at(x, y)[0]), [1.0, 1.0, SKY]);
    assert_eq!(image.mask(|red| red == 1.0).len(), 4 * 4 + 2 * 20);

    let output = file.floats(&[[1.0, 0.0, 0.0], [1.0, 0.6, 0.0]]);
    file.animate(0, "translation", "LINEAR", &[0.0, 0.1], output);
    let motion = showing(&file, "animation: 0").render_with("--frames 2 --channel @scene.motion").image;
    assert_near([motion.at(-1.0, 0.0)[1], motion.at(2.0, 0.0)[1]], [-0.1 / 6.0; 2], 2e-4);
}

#[test]
fn transforms_apply_from_the_node_up_to_the_entity() {
    let mut file = GltfFile::square();
    let quarter_turn = std::f32::consts::FRAC_1_SQRT_2;
    file.json["nodes"] = json!([
        { "children": [1], "rotation": [0, 0, quarter_turn, quarter_turn] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let image = showing(&file, "position: [2, -1, 0], scale: [2, 1, 1]").render().image;
    assert_eq!(covered(&image), [1.0, -1.0, 3.0, 1.0]);
}

#[test]
fn texture_coordinates_follow_their_set_transform_and_wrap_mode() {
    let mut file = chequered();
    file.primitive()["attributes"]["TEXCOORD_1"] =
        file.floats(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]).into();
    let cases = [
        (json!({ "texCoord": 1 }), 10497, [BLUE, BLACK, RED, GREEN]),
        (json!({ "offset": [0.5, 0] }), 10497, [GREEN, RED, BLACK, BLUE]),
        (json!({ "offset": [0.5, 0] }), 33071, [GREEN, GREEN, BLACK, BLACK]),
        (json!({ "offset": [1, 0], "scale": [1, 0.5] }), 33648, [GREEN, RED, GREEN, RED]),
        (json!({ "rotation": std::f32::consts::FRAC_PI_2 }), 10497, [BLUE, RED, BLACK, GREEN]),
    ];
    for (transform, wrap, expected) in cases {
        let texture = &mut file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
        texture["extensions"] = json!({ "KHR_texture_transform": transform });
        file.json["samplers"][0]["wrapS"] = wrap.into();
        assert_eq!(quarters(&picture(&file)), expected, "{transform} {wrap}");
    }
}

#[test]
fn alpha_modes_use_the_product_of_factor_and_vertex_colour() {
    let mut file = GltfFile::square();
    let colors = file.accessor([[255, 0, 255, 102]; 4].as_flattened(), BYTE, "VEC4", 4);
    file.json["accessors"][colors]["normalized"] = true.into();
    file.primitive()["attributes"]["COLOR_0"] = colors.into();
    file.json["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorFactor": [1, 1, 0, 0.5] });
    let red = [1.0, 0.0, 0.0];
    for (mode, cutoff, expected) in
        [("OPAQUE", 0.9, red), ("MASK", 0.1, red), ("MASK", 0.3, [SKY; 3]), ("BLEND", 0.9, [0.6, 0.4, 0.4])]
    {
        file.json["materials"][0]["alphaMode"] = mode.into();
        file.json["materials"][0]["alphaCutoff"] = cutoff.into();
        assert_near(picture(&file).middle(), expected, 0.002);
    }
}

#[test]
fn missing_normals_are_flat_and_missing_tangents_follow_the_texture() {
    let mut file = GltfFile::square();
    file.json["materials"][0] = json!({ "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } } });
    let seen = |file: &GltfFile, channel: &str, fields: &str| {
        showing(file, fields).render_once(&format!("scene.yaml --channel @scene.{channel}"), 0).image.middle()
    };
    assert_eq!(seen(&file, "emissive", ""), [4.0, 2.0, 0.0]);
    assert_near(seen(&file, "normal", "rotation: [0, 210, 0]"), [0.5, 0.0, 0.866], 0.002);

    // Leans right and up, as the image is seen.
    file.json["materials"][0]["normalTexture"] = json!({ "index": file.texture(1, &[[189, 204, 209, 255]]) });
    assert_near(seen(&file, "normal", ""), [0.48, 0.6, 0.64], 0.01);
    assert_near(seen(&file, "normal", "scale: [-1, 1, 1]"), [-0.48, 0.6, 0.64], 0.01);
}

#[test]
fn a_normal_map_turns_and_flips_with_its_texture_transform() {
    let cases = [
        (json!({ "scale": [3, -0.5] }), [0.48, -0.6]),
        (json!({ "scale": [-1, 1] }), [-0.48, 0.6]),
        // The image turns clockwise.
        (json!({ "rotation": std::f32::consts::FRAC_PI_2 }), [0.6, -0.48]),
    ];
    for (index, (transform, [x, y])) in cases.into_iter().enumerate() {
        let mut file = GltfFile::square();
        let map = file.texture(1, &[[189, 204, 209, 255]]);
        file.json["materials"][0] =
            json!({ "normalTexture": { "index": map, "extensions": { "KHR_texture_transform": transform } } });
        if index > 0 {
            file.primitive()["attributes"]["NORMAL"] = file.floats(&[[0.0, 0.0, 1.0]; 4]).into();
            file.primitive()["attributes"]["TANGENT"] = file.floats(&[[1.0, 0.0, 0.0, 1.0]; 4]).into();
        }
        let image = showing(&file, "").render_once("scene.yaml --channel @scene.normal", 0).image;
        assert_near(image.middle(), [x, y, 0.64], 0.01);
    }
}

#[test]
fn keys_are_stepped_blended_or_splined_and_then_loop() {
    let keys = [[0.0; 3], [2.0, 0.0, 0.0]];
    let spline = [[0.0; 3], keys[0], [0.0, 80.0, 0.0], [0.0; 3], keys[1], [0.0; 3]];
    // The keys are six frames apart, so frames 3 and 9 are halfway.
    let cases = [
        ("STEP", &keys[..], 4, 0.0, 0.0),
        ("LINEAR", &keys, 4, 1.0, 0.0),
        ("LINEAR", &keys, 10, 1.0, 0.0),
        ("CUBICSPLINE", &spline, 4, 1.0, 1.0),
    ];
    for (interpolation, values, frames, x, y) in cases {
        let mut file = GltfFile::square();
        let output = file.floats(values);
        file.animate(0, "translation", interpolation, &[0.0, 0.1], output);
        let image = showing(&file, "animation: Move").render_once(&format!("scene.yaml --frames {frames}"), 0).image;
        assert_eq!(covered(&image), [x - 1.0, y - 1.0, x + 1.0, y + 1.0], "{interpolation} {frames}");
    }
}

/// A square whose right edge, bound to a joint, moves right by a unit in three frames.
pub fn skinned() -> GltfFile {
    let mut file = GltfFile::square();
    let joints = file.accessor([0, 1, 1, 0].map(|joint| [joint, 0, 0, 0]).as_flattened(), BYTE, "VEC4", 4);
    file.primitive()["attributes"]["JOINTS_0"] = joints.into();
    file.primitive()["attributes"]["WEIGHTS_0"] = file.floats(&[[1.0, 0.0, 0.0, 0.0]; 4]).into();
    file.json["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "translation": [0, 9, 0] }, { "children": [2] }, { "translation": [1, 0, 0] }]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    let binds = file.floats(&[0.0, -1.0].map(|x| glam::Mat4::from_translation(glam::Vec3::X * x).to_cols_array()));
    file.push("skins", json!({ "joints": [1, 2], "inverseBindMatrices": binds }));
    let output = file.floats(&[[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]]);
    file.animate(2, "translation", "LINEAR", &[0.0, 0.1], output);
    file
}

/// Moves as [`skinned`] does, by a morph target.
fn morphed() -> GltfFile {
    let mut file = GltfFile::square();
    file.primitive()["targets"] = json!([{ "POSITION": file.floats(&[0.0, 2.0, 2.0, 0.0].map(|x| [x, 0.0, 0.0])) }]);
    let output = file.floats(&[[0.0], [1.0]]);
    file.animate(0, "weights", "LINEAR", &[0.0, 0.1], output);
    file
}

#[test]
fn deformed_meshes_have_their_pose_and_motion_in_the_scene_and_in_a_redraw() {
    for file in [skinned(), morphed()] {
        assert_eq!(covered(&showing(&file, "").render_once("scene.yaml --frames 4", 0).image), [-1.0, -1.0, 1.0, 1.0]);
        let mut project = showing(&file, "animation: 0");
        // The middle of the stretched square moves half as fast as its edge, across a view eight units wide.
        let motion = project.render_with("--frames 4 --channel @scene.motion").image;
        assert_near(motion.at(0.5, 0.0), [1.0 / 6.0 / 8.0, 0.0, 0.0], 2e-4);

        let image = redraw(&mut project, BRIGHT, "geometry = '@geometry.all'").render_with("--frames 4").image;
        assert_eq!((covered(&image), image.mask(|red| red == 7.0).len()), ([-1.0, -1.0, 2.0, 1.0], 150));
    }
}

#[test]
fn a_skin_faces_outwards_whichever_nodes_are_mirrored() {
    // Node 1 holds the joints, and node 0 the mesh, whose own transform counts for nothing.
    for (mirrored, x) in [(&[1][..], -0.48), (&[0, 1], -0.48), (&[0], 0.48)] {
        let mut file = skinned();
        file.json["materials"][0] = json!({ "normalTexture": { "index": file.texture(1, &[[189, 204, 209, 255]]) } });
        mirrored.iter().for_each(|&node| file.json["nodes"][node]["scale"] = json!([-1, 1, 1]));
        let image = showing(&file, "").render_once("scene.yaml --channel @scene.normal", 0).image;
        assert_near(image.middle(), [x, 0.6, 0.64], 0.01);
    }
}

#[test]
fn morph_targets_change_colours_and_texture_coordinates() {
    let mut file = GltfFile::square();
    file.primitive()["attributes"]["COLOR_0"] = file.floats(&[[1.0, 0.0, 0.5, 1.0]; 4]).into();
    file.primitive()["targets"] = json!([{ "COLOR_0": file.floats(&[[-1.5, 0.5, 4.0]; 4]) }]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(picture(&file).middle(), [0.25, 0.25, 1.0]);

    let mut file = chequered();
    file.primitive()["targets"] = json!([{ "TEXCOORD_0": file.floats(&[[0.5, 0.0]; 4]) }]);
    file.json["meshes"][0]["weights"] = json!([1]);
    assert_eq!(quarters(&picture(&file)), [GREEN, RED, BLACK, BLUE]);
}

#[test]
fn a_model_too_large_to_frame_still_gets_a_camera() {
    let mut file = GltfFile::square();
    file.json["nodes"][0]["scale"] = json!([1e30, 1, 1]);
    assert!(Project::new().write("vast.glb", file.glb()).check("vast.glb", 0).is_empty());
}

#[test]
fn a_bare_model_is_framed_and_lit_at_any_scale() {
    for scale in [0.001, 1.0, 5000.0] {
        let mut file = GltfFile::square();
        file.json["materials"][0] =
            json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.8, 0, 0, 1], "metallicFactor": 0 } });
        file.json["nodes"][0] =
            json!({ "mesh": 0, "scale": [scale, scale, scale], "translation": [scale * 7.0, 0, 0] });
        let image = Project::new().write("bare.glb", file.glb()).render_once("bare.glb --size 40x30", 0).image;
        let pixels = image.mask(|red| red > 0.4);
        assert!(
            pixels.len() > 400 && pixels.iter().all(|&(x, y)| x % 39 != 0 && y % 29 != 0),
            "{scale}: {}",
            pixels.len()
        );
    }
}

#[test]
fn a_model_brings_its_cameras_and_lights() {
    let mut file = GltfFile::square();
    file.json["materials"][0] = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional", "color": [0, 1, 0], "intensity": std::f32::consts::PI }] } });
    file.json["cameras"] =
        json!([{ "type": "orthographic", "orthographic": { "xmag": 4, "ymag": 3, "znear": 0, "zfar": 9 } }]);
    file.push("nodes", json!({ "name": "Front", "camera": 0, "translation": [1, 0, 5] }));
    file.push("nodes", json!({ "extensions": { "KHR_lights_punctual": { "light": 0 } } }));
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let frame = Project::new().write("lit.gltf", file.embedded()).render_both("lit.gltf --size 40x30", 0);
    assert_eq!(list(&frame.dump["cameras"]).iter().map(|camera| &camera["name"]).collect::<Vec<_>>(), ["Front"]);
    let ([red, green, _], beside) = (frame.image.at(-1.9, 0.0), frame.image.at(0.1, 0.0));
    assert_near([green - red, beside[1] - beside[0]], [1.0, 0.0], 0.06);
}

#[test]
fn a_bare_model_in_real_light_gets_an_exposure_that_shows_its_colours() {
    for light in [json!({ "type": "directional", "intensity": 683 }), json!({ "type": "point", "intensity": 54351 })] {
        let mut file = GltfFile::square();
        file.json["materials"][0] =
            json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0, 0, 1], "metallicFactor": 0 } });
        file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
        file.push(
            "nodes",
            json!({ "translation": [0, 0, 6], "extensions": { "KHR_lights_punctual": { "light": 0 } } }),
        );
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        let project = showing(&file, "");
        let red = |arguments: &str| project.render_once(&format!("{arguments} --size 40x30"), 0).image.middle()[0];
        // Half of the ambient light's 0.2 comes on top.
        assert_near([red("model.glb")], [0.6], 0.03);
        assert!(red("model.glb --exposure 1") > 100.0 && red("scene.yaml") > 100.0);
    }
}
