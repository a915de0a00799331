//! A glTF file's JSON and the bytes that it refers to.
//!
//! The `gltf` crate's own validation and readers panic on some malformed files and refuse some valid ones, so only its
//! JSON types are used, and every index and range is checked where it is followed.

use std::path::{Path, PathBuf};

use base64::Engine;
use gltf::json::{self, Index, Root, Value, root::Get, validation::Checked};

use super::{Error, Result};

/// The extensions that a file may require.
const SUPPORTED: [&str; 6] = [
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// The magic, version and length that a `.glb` starts with.
const GLB_HEADER_BYTES: usize = 12;

pub struct Source {
    pub root: Root,
    buffers: Vec<Vec<u8>>,
    folder: PathBuf,
}

impl Source {
    pub fn open(path: &Path, files: &mut Vec<PathBuf>) -> Result<Self> {
        let (root, mut blob) = parse(&crate::read_file(path)?)?;
        if !root.asset.version.starts_with("2.") {
            return Err(format!("it is glTF {}; export it as glTF 2.0", root.asset.version).into());
        }
        if let Some(name) = root.extensions_required.iter().find(|name| !SUPPORTED.contains(&name.as_str())) {
            let supported = SUPPORTED.join(", ");
            return Err(
                format!("it requires `{name}`; export it without. The supported extensions are: {supported}").into()
            );
        }
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let uris = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        files.extend(uris.flatten().filter(|uri| !uri.starts_with("data:")).map(|uri| locate(&folder, uri)));
        let buffers = each("buffer", &root.buffers, |buffer| {
            let bytes = match &buffer.uri {
                Some(uri) => read_uri(&folder, uri)?,
                None => blob.take().ok_or("it has no `uri`, and there is no binary chunk for it")?,
            };
            let (found, declared) = (bytes.len() as u64, buffer.byte_length.0);
            if found < declared {
                return Err(format!("it is truncated: {found} of its {declared} bytes are there").into());
            }
            Ok(bytes)
        })?;
        Ok(Self { root, buffers, folder })
    }

    /// The item that `index` refers to.
    pub fn get<T>(&self, noun: &str, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| format!("{noun} {index} does not exist").into())
    }

    /// `index` as a number, once it is known to refer to something.
    pub fn index<T>(&self, noun: &str, index: Index<T>) -> Result<usize>
    where
        Root: Get<T>,
    {
        self.get(noun, index).map(|_| index.value())
    }

    pub fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(Vec::len).sum()
    }

    /// A buffer view's bytes and stride.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get("buffer view", index)?;
        let buffer = &self.buffers[self.index("buffer", view.buffer)?];
        let bytes = slice(buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)
            .ok_or_else(|| format!("buffer view {index} reaches past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }

    /// An image's file, still encoded.
    pub fn image(&self, image: &json::Image) -> Result<Vec<u8>> {
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(self.view(view)?.0.to_vec()),
            (None, Some(uri)) => read_uri(&self.folder, uri),
            (None, None) => Err("it has neither a `uri` nor a `bufferView`".into()),
        }
    }
}

/// Converts each of `items`, saying which one failed.
pub fn each<'a, T, U>(noun: &str, items: &'a [T], mut convert: impl FnMut(&'a T) -> Result<U>) -> Result<Vec<U>> {
    items.iter().enumerate().map(|(index, item)| convert(item).map_err(|error| error.within(noun, index))).collect()
}

/// The value of an enumerated `field`.
pub fn valid<T: Copy>(field: &str, value: Checked<T>) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(format!("its `{field}` is not one that glTF 2.0 defines").into()),
    }
}

pub fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn parse(bytes: &[u8]) -> Result<(Root, Option<Vec<u8>>)> {
    if !bytes.starts_with(b"glTF") {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let root = read_json(text).map_err(|error| Error {
            message: format!("it is not valid glTF: {error}"),
            position: (error.line() as u32, error.column() as u32),
        })?;
        return Ok((root, None));
    }
    let declared = bytes.get(8..GLB_HEADER_BYTES).map(|word| u32::from_le(bytemuck::pod_read_unaligned(word)) as usize);
    let whole = declared
        .filter(|&length| length >= GLB_HEADER_BYTES)
        .and_then(|length| bytes.get(..length))
        .ok_or_else(|| format!("it is truncated or damaged: its header does not describe its {} bytes", bytes.len()))?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("it is not a valid .glb: {error}"))?;
    let root = read_json(&glb.json).map_err(|error| format!("its JSON chunk is not valid glTF: {error}"))?;
    Ok((root, glb.bin.map(|bin| bin.into_owned())))
}

/// The `gltf` crate insists on two keys that glTF leaves optional: a scene's `nodes`, and the `node` of a channel that an
/// extension targets. A file that it refuses is read again with the first filled in and those channels dropped.
fn read_json(text: &[u8]) -> serde_json::Result<Root> {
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

fn read_uri(folder: &Path, uri: &str) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("its data URI is not base64")?;
        let decoded = base64::engine::general_purpose::STANDARD.decode(encoded);
        return Ok(decoded.map_err(|error| format!("its data URI is damaged: {error}"))?);
    }
    if uri.contains("://") {
        return Err(format!("`{uri}` is not a relative path; save the file beside the model and name it so").into());
    }
    Ok(crate::read_file(&locate(folder, uri))?)
}

fn locate(folder: &Path, uri: &str) -> PathBuf {
    crate::locate(folder, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}
