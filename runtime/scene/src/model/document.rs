//! The JSON of a `.gltf` or `.glb` file.

use gltf::json::{Accessor, Index, Root, Value};
use serde::Deserialize;

use super::{Error, Result};

/// The magic, version and length that a `.glb` starts with.
const GLB_HEADER_BYTES: usize = 12;

pub struct Document {
    pub root: Root,
    morphs: Morphs,
}

/// The accessors of a morph target's offsets. The `gltf` crate knows only the first three.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Target {
    pub position: Option<Index<Accessor>>,
    pub normal: Option<Index<Accessor>>,
    pub tangent: Option<Index<Accessor>>,
    pub texcoord_0: Option<Index<Accessor>>,
    pub texcoord_1: Option<Index<Accessor>>,
    pub color_0: Option<Index<Accessor>>,
}

#[derive(Default, Deserialize)]
struct Morphs {
    meshes: Vec<MeshMorphs>,
}

#[derive(Deserialize)]
struct MeshMorphs {
    primitives: Vec<PrimitiveMorphs>,
}

#[derive(Deserialize)]
struct PrimitiveMorphs {
    targets: Option<Vec<Target>>,
}

impl Document {
    fn read(text: &[u8]) -> serde_json::Result<Self> {
        let root = read_root(text)?;
        let morphs = root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| primitive.targets.is_some());
        Ok(Self { root, morphs: if morphs { serde_json::from_slice(text)? } else { Morphs::default() } })
    }

    /// The morph targets of one primitive of a mesh.
    pub fn targets(&self, mesh: usize, primitive: usize) -> &[Target] {
        let find = || self.morphs.meshes.get(mesh)?.primitives.get(primitive)?.targets.as_deref();
        find().unwrap_or_default()
    }
}

/// Also gives a `.glb`'s binary chunk.
pub fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>)> {
    if !bytes.starts_with(b"glTF") {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let document = Document::read(text).map_err(|error| Error {
            message: format!("it is not valid glTF: {error}"),
            position: (error.line() as u32, error.column() as u32),
        })?;
        return Ok((document, None));
    }
    let declared = bytes.get(8..GLB_HEADER_BYTES).map(|word| u32::from_le(bytemuck::pod_read_unaligned(word)) as usize);
    let whole = declared
        .filter(|&length| length >= GLB_HEADER_BYTES)
        .and_then(|length| bytes.get(..length))
        .ok_or_else(|| format!("it is truncated or damaged: its header does not describe its {} bytes", bytes.len()))?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("it is not a valid .glb: {error}"))?;
    let document = Document::read(&glb.json).map_err(|error| format!("its JSON chunk is not valid glTF: {error}"))?;
    Ok((document, glb.bin.map(|bin| bin.into_owned())))
}

/// The `gltf` crate insists on two keys that glTF leaves optional: a scene's `nodes`, and the `node` of a channel that an
/// extension targets. A file that it refuses is read again with the first filled in and those channels dropped.
fn read_root(text: &[u8]) -> serde_json::Result<Root> {
    fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    Root::from_slice(text).or_else(|with_line| {
        let mut root: Value = serde_json::from_slice(text)?;
        for scene in items(&mut root, "scenes").filter_map(Value::as_object_mut) {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
        for channels in items(&mut root, "animations").filter_map(|each| each.get_mut("channels")?.as_array_mut()) {
            channels.retain(|channel| channel.pointer("/target/node").is_some());
        }
        serde_json::from_value(root)
            .map_err(|error| if with_line.to_string().starts_with(&error.to_string()) { with_line } else { error })
    })
}
