//! Draco, meshopt and WebP. Each model is compressed here, and must look like the plain one.

use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute};
use serde_json::{Value, json};

use crate::{
    gltf_file::{BYTE, FLOAT, GltfFile, SHORT, SQUARE, SQUARE_UV},
    harness::{Project, assert_near, assert_only},
    models::{BLACK, BLUE, GREEN, RED, chequered, covered, picture, quarters, showing},
};

const DRACO: &str = "KHR_draco_mesh_compression";
const TRIANGLES: [u32; 6] = [0, 1, 2, 0, 2, 3];

fn require(file: &mut GltfFile, extension: &str) {
    file.push("extensionsUsed", extension.into());
    file.push("extensionsRequired", extension.into());
}

/// The square with its UVs, and a vertex colour of normalised bytes that takes out blue.
fn draco_stream() -> Vec<u8> {
    let columns = [
        (GeometryAttributeType::Position, 3, DataType::Float32, bytemuck::cast_slice(&SQUARE)),
        (GeometryAttributeType::TexCoord, 2, DataType::Float32, bytemuck::cast_slice(&SQUARE_UV)),
        (GeometryAttributeType::Color, 3, DataType::Uint8, [[255, 255, 0]; 4].as_flattened()),
    ];
    let mut mesh = Mesh::new();
    mesh.set_num_points(4);
    for (kind, components, data_type, bytes) in columns {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, components, data_type, data_type == DataType::Uint8, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&TRIANGLES);
    let (mut encoder, mut options, mut stream) = (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    options.set_attribute_quantization(0, 14);
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut stream).unwrap();
    stream.data().to_vec()
}

/// [`chequered`] with `stream` beside its plain data.
fn with_draco(stream: &[u8]) -> GltfFile {
    let mut file = chequered();
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2 });
    file.primitive()["extensions"] = json!({ DRACO: { "bufferView": file.view(stream), "attributes": attributes } });
    file
}

fn without_fallback(mut file: GltfFile) -> GltfFile {
    (0..3).for_each(|accessor| file.json["accessors"][accessor]["bufferView"] = Value::Null);
    let colors = json!({ "componentType": BYTE, "normalized": true, "type": "VEC3", "count": 4 });
    file.primitive()["attributes"]["COLOR_0"] = file.push("accessors", colors).into();
    file
}

#[test]
fn a_draco_mesh_is_decoded() {
    let mut file = without_fallback(with_draco(&draco_stream()));
    require(&mut file, DRACO);
    let image = picture(&file);
    assert_eq!((covered(&image), quarters(&image)), ([-1.0, -1.0, 1.0, 1.0], [RED, GREEN, BLACK, BLACK]));
}

#[test]
fn a_draco_mesh_that_cannot_be_decoded_is_an_error_unless_it_has_a_fallback() {
    let stream = draco_stream();
    for length in [0, 12, stream.len() / 2] {
        let file = without_fallback(with_draco(&stream[..length]));
        assert_only(&showing(&file, "").check("scene.yaml", 1), "model.glb:0", &["mesh 0", "Draco"]);
    }
    let mut file = without_fallback(with_draco(&stream));
    file.primitive()["extensions"][DRACO]["attributes"]["POSITION"] = 7.into();
    assert_only(&showing(&file, "").check("scene.yaml", 1), "model.glb:0", &["Draco data has no POSITION"]);
    assert_eq!(quarters(&picture(&with_draco(&stream[..12]))), [RED, GREEN, BLUE, BLACK]);
}

/// Adds an accessor whose view is `encoded`, and decodes into buffer 1. `how` lacks only where the bytes are.
fn packed(file: &mut GltfFile, name: &str, encoded: &[u8], mut how: Value, component: u32, shape: &str) -> usize {
    let (count, stride) = (how["count"].as_u64().unwrap(), how["byteStride"].as_u64().unwrap());
    let accessor = file.accessor(encoded, component, shape, count as usize);
    let view = file.json["bufferViews"].as_array_mut().unwrap().last_mut().unwrap();
    ["buffer", "byteOffset", "byteLength"].into_iter().for_each(|key| how[key] = view[key].clone());
    *view = json!({ "buffer": 1, "byteLength": count * stride, "byteStride": stride, "extensions": { name: how } });
    accessor
}

/// [`chequered`] with each filter that vertices can have, and its indices in this mode.
fn with_meshopt(name: &str, indices: &str) -> GltfFile {
    fn vertices<T>(elements: &[T], filter: &str) -> (Vec<u8>, Value) {
        let how = json!({ "mode": "ATTRIBUTES", "filter": filter, "count": 4, "byteStride": size_of::<T>() });
        (meshopt::encode_vertex_buffer(elements).unwrap(), how)
    }
    let mut file = chequered();
    require(&mut file, name);
    file.json["buffers"] = json!([null, { "byteLength": 48, "extensions": { name: { "fallback": true } } }]);
    let positions = meshopt::encode_filter_exp(&SQUARE, 12, meshopt::EncodeExpMode::Separate);
    let normals = meshopt::encode_filter_oct::<i16>(&[[0.6, 0.0, 0.8, 0.0]; 4], 12);
    let columns = [
        ("POSITION", vertices(&positions, "EXPONENTIAL"), FLOAT, "VEC3"),
        ("NORMAL", vertices(&normals, "OCTAHEDRAL"), 5122, "VEC3"),
        ("TEXCOORD_0", vertices(&SQUARE_UV.map(|uv| uv.map(|it| it as u16 * u16::MAX)), "NONE"), SHORT, "VEC2"),
        ("COLOR_0", vertices(&meshopt::encode_filter_color::<u8>(&[[1.0; 4]; 4], 8), "COLOR"), BYTE, "VEC4"),
    ];
    for (attribute, (encoded, how), component, shape) in columns {
        let accessor = packed(&mut file, name, &encoded, how, component, shape);
        file.json["accessors"][accessor]["normalized"] = (component != FLOAT).into();
        file.primitive()["attributes"][attribute] = accessor.into();
    }
    let encode = if indices == "TRIANGLES" { meshopt::encode_index_buffer } else { meshopt::encode_index_sequence };
    let how = json!({ "mode": indices, "count": 6, "byteStride": 2 });
    file.primitive()["indices"] = packed(&mut file, name, &encode(&TRIANGLES, 4).unwrap(), how, SHORT, "SCALAR").into();
    file
}

#[test]
fn meshopt_views_are_decoded_with_their_filters() {
    for (name, indices) in [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")] {
        let mut file = with_meshopt(name, indices);
        assert!(picture(&file) == picture(&chequered()), "{name}");

        let turn =
            meshopt::encode_filter_quat(&[glam::Quat::from_rotation_z(std::f32::consts::FRAC_PI_2).to_array()], 12);
        let how = json!({ "mode": "ATTRIBUTES", "filter": "QUATERNION", "count": 1, "byteStride": 8 });
        let output = packed(&mut file, name, &meshopt::encode_vertex_buffer(&turn).unwrap(), how, 5122, "VEC4");
        file.json["accessors"][output]["normalized"] = true.into();
        file.animate(0, "rotation", "STEP", &[0.0], output);
        let image = showing(&file, "animation: 0").render_once("scene.yaml --channel @scene.normal", 0).image;
        assert_near(image.middle(), [0.0, 0.6, 0.8], 0.005);
    }
}

#[test]
fn a_meshopt_view_that_cannot_be_decoded_is_an_error() {
    const NAME: &str = "EXT_meshopt_compression";
    // View 4 holds the positions, and view 8 the indices.
    let cases = [
        (4, "byteLength", json!(9), "damaged"),
        (4, "byteStride", json!(6), "6 bytes"),
        (4, "byteStride", json!(260), "260 bytes"),
        (4, "filter", json!("QUATERNION"), "Quaternion"),
        (4, "count", json!(u32::MAX), "MiB"),
        (8, "count", json!(7), "7 Triangles"),
        (8, "mode", json!("STRIPS"), "STRIPS"),
    ];
    for (view, key, value, cause) in cases {
        let mut file = with_meshopt(NAME, "TRIANGLES");
        file.json["bufferViews"][view]["extensions"][NAME][key] = value;
        let found = Project::new().write("bad.glb", file.glb()).check("bad.glb", 1);
        assert_only(&found, "bad.glb:0", &[&format!("buffer view {view}"), cause]);
    }
}

#[test]
fn a_webp_texture_is_decoded() {
    let pixels = [RED, GREEN, BLUE, BLACK];
    let opaque = pixels.map(|[r, g, b, _]| [r, g, b]);
    let layouts =
        [(pixels.as_flattened(), image_webp::ColorType::Rgba8), (opaque.as_flattened(), image_webp::ColorType::Rgb8)];
    for (bytes, layout) in layouts {
        let (mut file, mut webp) = (chequered(), Vec::new());
        image_webp::WebPEncoder::new(&mut webp).encode(bytes, 2, 2, layout).unwrap();
        require(&mut file, "EXT_texture_webp");
        file.json["images"][0] = json!({ "bufferView": file.view(&webp), "mimeType": "image/webp" });
        file.json["textures"][0] = json!({ "sampler": 0, "extensions": { "EXT_texture_webp": { "source": 0 } } });
        assert_eq!(quarters(&picture(&file)), pixels);

        file.json["images"][0]["bufferView"] = file.view(&webp[..24]).into();
        assert_only(&showing(&file, "").check("scene.yaml", 1), "model.glb:0", &["image 0", "WebP"]);
    }
}
