//! What a shader declares in `properties.yaml`.

use rustc_hash::FxHashMap;

use crate::{Compare, Format, Location, SampleType};

keywords! {
    /// The type of a value in the `material` uniform.
    pub enum PropertyType: "type" {
        Float = "float",
        Int = "int",
        Uint = "uint",
        Bool = "bool",
        Vec2 = "vec2",
        Vec3 = "vec3",
        Vec4 = "vec4",
        Color = "color",
        Mat3 = "mat3",
        Mat4 = "mat4",
    }
}

impl PropertyType {
    /// How many 32-bit words one value has, without padding.
    pub const fn words(self) -> usize {
        match self {
            Self::Float | Self::Int | Self::Uint | Self::Bool => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 | Self::Color => 4,
            Self::Mat3 => 9,
            Self::Mat4 => 16,
        }
    }
}

keywords! {
    /// The shape of the texture in a slot.
    #[derive(Default)]
    pub enum Dimension: "dimension" {
        #[default]
        D2 = "2d",
        D3 = "3d",
        Cube = "cube",
    }
}

keywords! {
    /// What a shader may do with a slot.
    #[derive(Default)]
    pub enum SlotAccess: "access" {
        #[default]
        Read = "read",
        Write = "write",
        ReadWrite = "read_write",
    }
}

keywords! {
    /// How a sampler picks between texels.
    #[derive(Default)]
    pub enum Filter: "filter" {
        #[default]
        Linear = "linear",
        Nearest = "nearest",
    }
}

keywords! {
    /// What a sampler reads outside 0 to 1.
    #[derive(Default)]
    pub enum Wrap: "wrap mode" {
        #[default]
        Clamp = "clamp",
        Repeat = "repeat",
        Mirror = "mirror",
    }
}

/// A field of the `material` uniform.
#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    /// The field's name.
    pub name: String,
    /// The type of the value, or of each element.
    pub ty: PropertyType,
    /// The length, if it is an array.
    pub count: Option<u32>,
    /// The default as unpadded words: the bits of each `f32`, `i32` or `u32`, element after element.
    pub default: Vec<u32>,
    /// Where it is declared.
    pub location: Location,
}

/// A texture that a shader samples, loads or stores.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureSlot {
    /// The slot's name. A sampled slot has `<name>_sampler` beside it.
    pub name: String,
    /// Whether it was declared as `texture_array`.
    pub array: bool,
    /// What reading gives.
    pub sample: SampleType,
    /// Its shape.
    pub dimension: Dimension,
    /// Anything but [`SlotAccess::Read`] makes it a storage texture.
    pub access: SlotAccess,
    /// The format of a storage texture.
    pub format: Option<Format>,
    /// Its sampler's filter.
    pub filter: Filter,
    /// Its sampler's wrap mode.
    pub wrap: Wrap,
    /// Makes its sampler a `sampler_comparison`, which tests a reference against each texel in this way.
    pub compare: Option<Compare>,
    /// The most samples that its sampler takes along a slanted footprint, from 1 to 16.
    pub anisotropy: u8,
    /// Whether it loads single samples of a multisampled target, and so has no sampler.
    pub multisampled: bool,
    /// Whether a file bound here holds sRGB colours, unless the file or whoever loaded it says which.
    pub srgb: bool,
    /// Where it is declared.
    pub location: Location,
}

/// A storage `array<element>`.
#[derive(Clone, Debug, PartialEq)]
pub struct BufferSlot {
    /// The slot's name.
    pub name: String,
    /// The WGSL type of each element.
    pub element: String,
    /// Whether the shader may write it.
    pub access: SlotAccess,
    /// Where it is declared.
    pub location: Location,
}

/// Every name that one shader declares, each list in the file's order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShaderSchema {
    /// The fields of `material`.
    pub properties: Vec<Property>,
    /// The texture slots.
    pub textures: Vec<TextureSlot>,
    /// The storage buffers.
    pub buffers: Vec<BufferSlot>,
    /// Each name's list and its index there, so that a look-up takes no longer when there are more names.
    pub(crate) places: FxHashMap<String, (List, usize)>,
}

/// One of a schema's lists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum List {
    Properties,
    Textures,
    Buffers,
}
