//! A glTF file's JSON and the bytes that it refers to.
//!
//! The `gltf` crate's own validation and readers panic on some malformed files and refuse some valid ones, so only its
//! JSON types are used, and every index and range is checked where it is followed.
//!
//! A file may name the same bytes any number of times. So each buffer, view and image has an *original*, the first
//! that is like it, and only originals are read or decoded.

use std::{
    collections::HashMap,
    hash::Hash,
    ops::Deref,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use gltf::json::{self, Index, Root, buffer::View, root::Get, validation::Checked};

use super::{
    Error, Result,
    budget::Budget,
    document::{self, Document},
    extensions,
    meshopt::{self, Packed},
    uri::{Content, Uris},
};

pub struct Source {
    pub document: Document,
    pub budget: Budget,
    pub ignored_extensions: Vec<String>,
    uris: Uris,
    buffers: Buffers,
    views: Vec<ViewState>,
    original_images: Vec<usize>,
}

struct Buffers {
    originals: Vec<usize>,
    /// Empty for all but the originals.
    bytes: Vec<Vec<u8>>,
}

struct ViewState {
    original: usize,
    packed: Option<Packed>,
    unpacked: OnceLock<Result<Vec<u32>>>,
}

impl Deref for Source {
    type Target = Root;

    fn deref(&self) -> &Root {
        &self.document.root
    }
}

impl Source {
    /// Adds to `files` each one that the model names.
    pub fn open(path: &Path, project: Option<&Path>, files: &mut Vec<PathBuf>) -> Result<Self> {
        let (document, blob) = document::parse(&crate::read_file(path)?)?;
        let (root, uris) = (&document.root, Uris::new(path, project));
        let named = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        files.extend(named.flatten().filter_map(|uri| uris.locate(uri)));
        if !root.asset.version.starts_with("2.") {
            return Err(format!("it is glTF {}; export it as glTF 2.0", root.asset.version).into());
        }
        let ignored_extensions = extensions::ignored(root)?;
        let packed = each("buffer view", &root.buffer_views, Packed::of)?;
        let buffers = Buffers::read(root, &uris, blob, &packed)?;
        let buffer_bytes = buffers.bytes.iter().map(|bytes| bytes.len() as u64).sum();
        let budget = Budget::new(buffer_bytes, extensions::is_compressed(root));

        let original = |buffer: Index<json::Buffer>| buffers.originals.get(buffer.value()).copied();
        let start = |view: &View| Some((original(view.buffer)?, view.byte_offset.unwrap_or_default().0));
        let original_views = originals(root.buffer_views.iter().zip(&packed).map(|(view, packed)| {
            let range = match packed {
                Some(packed) => (original(packed.buffer)?, packed.byte_offset),
                None => start(view)?,
            };
            let encoding = packed.map(|packed| (packed.byte_length, packed.encoding));
            Some((range, encoding, view.byte_length.0, view.byte_stride.map(|stride| stride.0)))
        }));
        let original_images = originals(root.images.iter().map(|image| match (image.buffer_view, &image.uri) {
            (Some(view), _) => Some((Some(start(root.get(view)?)?), None)),
            (None, uri) => Some((None, Some(uris.follow(uri.as_ref()?).ok()?.into_file()?))),
        }));
        let state = |(original, packed)| ViewState { original, packed, unpacked: OnceLock::new() };
        let views = original_views.into_iter().zip(packed).map(state).collect();
        Ok(Self { document, budget, ignored_extensions, uris, buffers, views, original_images })
    }

    /// The item that `index` refers to.
    pub fn get<T>(&self, noun: &str, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.document.root.get(index).ok_or_else(|| format!("{noun} {index} does not exist").into())
    }

    /// `index` as a number, once it is known to refer to something.
    pub fn index<T>(&self, noun: &str, index: Index<T>) -> Result<usize>
    where
        Root: Get<T>,
    {
        self.get(noun, index).map(|_| index.value())
    }

    pub fn original_view(&self, index: Index<View>) -> Option<usize> {
        Some(self.views.get(index.value())?.original)
    }

    pub fn original_image(&self, index: Index<json::Image>) -> Result<usize> {
        Ok(self.original_images[self.index("image", index)?])
    }

    /// A buffer view's bytes and stride.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get("buffer view", index)?;
        let past_the_end = || format!("buffer view {index} reaches past the end of its buffer");
        let range = |buffer, offset, length| -> Result<&[u8]> {
            let original = self.buffers.originals[self.index("buffer", buffer)?];
            Ok(slice(&self.buffers.bytes[original], offset, length).ok_or_else(past_the_end)?)
        };
        let ViewState { packed, unpacked, .. } = &self.views[self.views[index.value()].original];
        let bytes = match packed {
            None => range(view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)?,
            Some(packed) => {
                let bytes = range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                let words = unpacked.get_or_init(|| packed.encoding.decode(bytes, &self.budget)).as_ref();
                let words = words.map_err(|error| error.clone().within("buffer view", index.value()))?;
                slice(bytemuck::cast_slice(words), 0, view.byte_length.0).ok_or_else(past_the_end)?
            }
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }

    /// An image's file, still encoded.
    pub fn image(&self, image: &json::Image) -> Result<Vec<u8>> {
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => {
                let (bytes, _) = self.view(view)?;
                self.budget.reserve::<u8>(bytes.len() as u64).map(|()| bytes.to_vec())
            }
            (None, Some(uri)) => self.uris.follow(uri)?.read(u64::MAX),
            (None, None) => Err("it has neither a `uri` nor a `bufferView`".into()),
        }
    }
}

impl Buffers {
    /// Reads each file once, and only as far as it is used. `packed` has an entry for each view.
    fn read(root: &Root, uris: &Uris, mut blob: Option<Vec<u8>>, packed: &[Option<Packed>]) -> Result<Self> {
        let contents = each("buffer", &root.buffers, |buffer| match &buffer.uri {
            Some(uri) if !meshopt::is_fallback(buffer) => uris.follow(uri).map(Some),
            _ => Ok(None),
        })?;
        let originals = originals(contents.iter().map(|content| match content {
            Some(Content::File(path)) => Some(path),
            _ => None,
        }));
        // Some exporters give a buffer a length that falls short of its views.
        let mut used = vec![0; contents.len()];
        let declared = root.buffers.iter().map(|buffer| buffer.byte_length.0).enumerate();
        let end = |view: &View| view.byte_offset.unwrap_or_default().0.saturating_add(view.byte_length.0);
        for (buffer, end) in declared.chain(root.buffer_views.iter().map(|view| (view.buffer.value(), end(view)))) {
            if let Some(&original) = originals.get(buffer) {
                used[original] = end.max(used[original]);
            }
        }

        let (mut bytes, has_packed_views) = (vec![Vec::new(); contents.len()], packed.iter().any(Option::is_some));
        for (index, (buffer, content)) in root.buffers.iter().zip(contents).enumerate() {
            let fail = |error: Error| error.within("buffer", index);
            match content {
                Some(content) if originals[index] == index => bytes[index] = content.read(used[index]).map_err(fail)?,
                Some(_) => {}
                // It only stands for what compressed views decode to.
                None if meshopt::is_fallback(buffer) || (blob.is_none() && has_packed_views) => continue,
                None => {
                    let absent = || fail("it has no `uri`, and there is no binary chunk for it".into());
                    bytes[index] = blob.take().ok_or_else(absent)?;
                }
            }
            let (found, declared) = (bytes[originals[index]].len() as u64, buffer.byte_length.0);
            if found < declared {
                return Err(fail(format!("it is truncated: {found} of its {declared} bytes are there").into()));
            }
        }
        Ok(Self { originals, bytes })
    }
}

/// For each key, the index of the first that equals it. `None` equals nothing.
pub fn originals<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> Vec<usize> {
    let mut first = HashMap::new();
    keys.enumerate().map(|(index, key)| key.map_or(index, |key| *first.entry(key).or_insert(index))).collect()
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
