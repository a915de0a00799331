//! Buffer views that meshoptimizer has compressed.

use bytemuck::{cast_slice_mut, pod_collect_to_vec};
use gltf::json::{Buffer, Index, buffer::View};
use serde::Deserialize;

use super::{
    Result,
    budget::Budget,
    extensions::{MESHOPT, extension},
};

/// Where a view's compressed bytes are.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Packed {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    #[serde(flatten)]
    pub encoding: Encoding,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Encoding {
    byte_stride: u16,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Whether `buffer` is only there for readers that cannot decode. It need not even exist.
pub fn is_fallback(buffer: &Buffer) -> bool {
    let marks = buffer.extensions.iter().flat_map(|all| MESHOPT.map(|name| all.others.get(name)));
    marks.flatten().any(|mark| mark["fallback"] == true)
}

impl Packed {
    pub fn of(view: &View) -> Result<Option<Self>> {
        let all = view.extensions.as_ref().map(|all| &all.others);
        MESHOPT.into_iter().find_map(|name| extension(all, name).transpose()).transpose()
    }
}

impl Encoding {
    /// The view's bytes, in words so that they are aligned for every filter.
    pub fn decode(self, bytes: &[u8], budget: &Budget) -> Result<Vec<u32>> {
        let Self { byte_stride: stride, mode, filter, .. } = self;
        budget.reserve::<u8>(u64::from(self.count) * u64::from(stride))?;
        let count = self.count as usize;
        // The decoders are C++, and trust their caller for these sizes.
        let decoded = match (mode, stride) {
            (Mode::Attributes, _) => attributes(bytes, count, stride),
            (Mode::Triangles, _) if !count.is_multiple_of(3) => None,
            (Mode::Triangles, 2) => Some(meshopt::decode_index_buffer::<u16>(bytes, count).map(words)),
            (Mode::Triangles, 4) => Some(meshopt::decode_index_buffer(bytes, count)),
            (Mode::Indices, 2) => Some(meshopt::decode_index_sequence::<u16>(bytes, count).map(words)),
            (Mode::Indices, 4) => Some(meshopt::decode_index_sequence(bytes, count)),
            _ => None,
        };
        let decoded = decoded.ok_or_else(|| format!("meshopt cannot hold {count} {mode:?} of {stride} bytes each"))?;
        let mut decoded = decoded.map_err(|_| "its meshopt data is damaged, and cannot be decoded")?;
        match (filter, stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut decoded)),
            (Filter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut decoded)),
            (Filter::Quaternion, 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut decoded)),
            (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut decoded)),
            (Filter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut decoded)),
            (Filter::Color, 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut decoded)),
            _ => return Err(format!("meshopt's {filter:?} filter cannot have a `byteStride` of {stride}").into()),
        }
        Ok(decoded)
    }
}

fn words(halves: Vec<u16>) -> Vec<u32> {
    pod_collect_to_vec(&halves)
}

/// An array that has a default at any length.
#[derive(Clone)]
struct Element<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

/// The crate's safe decoder takes the stride from a type, so each stride that the format allows has one.
fn attributes(bytes: &[u8], count: usize, stride: u16) -> Option<meshopt::Result<Vec<u32>>> {
    fn decode<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
        let elements = meshopt::decode_vertex_buffer::<Element<WORDS>>(bytes, count)?;
        Ok(elements.into_iter().map(|element| element.0).collect::<Vec<_>>().into_flattened())
    }
    macro_rules! by_words {
        ($($words:literal)+) => {
            match (stride / 4, stride % 4) {
                $(($words, 0) => Some(decode::<$words>(bytes, count)),)+
                _ => None,
            }
        };
    }
    by_words!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}
