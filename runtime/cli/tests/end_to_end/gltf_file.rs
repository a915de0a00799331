//! Builds small glTF files.

use base64::Engine;
use serde_json::{Value, json};

pub const BYTE: u32 = 5121;
pub const SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

/// A square from −1 to 1 that faces +Z, counter-clockwise from its bottom left.
pub const SQUARE: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
pub const SQUARE_UV: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];

pub struct GltfFile {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl GltfFile {
    /// One node with a white, unlit [`SQUARE`]. Accessors 0 to 2 are its positions, UVs and indices.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2, "material": 0 }] }],
            "materials": [{ "extensions": { "KHR_materials_unlit": {} } }],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats(&SQUARE);
        file.floats(&SQUARE_UV);
        file.accessor(&[0, 1, 2, 0, 2, 3], BYTE, "SCALAR", 6);
        file
    }

    /// Appends to a top-level list, and returns the item's index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, shape: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": shape, "count": count }))
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.accessor(bytemuck::cast_slice(elements.as_flattened()), FLOAT, &shape, elements.len())
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds a texture that is sampled without filtering, and returns its index.
    pub fn texture(&mut self, width: u32, pixels: &[[u8; 4]]) -> usize {
        let view = self.view(&png(width, pixels));
        let image = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = self.push("samplers", json!({ "magFilter": 9728, "minFilter": 9728 }));
        self.push("textures", json!({ "source": image, "sampler": sampler }))
    }

    /// Adds an animation named `Move` with one channel.
    pub fn animate(&mut self, node: usize, path: &str, interpolation: &str, times: &[f32], output: usize) {
        let input = self.floats::<1>(times.as_chunks().0);
        let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        self.push("animations", json!({ "name": "Move", "samplers": [sampler], "channels": [channel] }));
    }

    /// As `.gltf` text whose first buffer is at `uri`.
    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([null]);
        }
        json["buffers"][0] = json!({ "byteLength": self.buffer.len(), "uri": uri });
        json.to_string()
    }

    pub fn embedded(&self) -> String {
        let encoded = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.text(Some(&format!("data:application/octet-stream;base64,{encoded}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: self.text(None).into_bytes().into(), bin: Some((&self.buffer).into()) }
            .to_vec()
            .unwrap()
    }
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_vec(width, pixels.len() as u32 / width, pixels.as_flattened().to_vec()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
