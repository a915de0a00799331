//! Texel formats. Authors write the WGSL names, and native passes can have any format of Vulkan's.

mod other;
mod sample_type;

use std::fmt;

pub use other::OtherFormat;
use other::{DEPTH_16_STENCIL_8, STENCIL_8};
pub use sample_type::SampleType;

use crate::Keyword;

macro_rules! formats {
    ($($variant:ident $word:literal $vk:literal $bytes:literal $components:literal $sample:ident,)+) => {
        /// A texel format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum Format {
            $(#[allow(missing_docs)] #[serde(rename = $word)] $variant,)+
            /// One that WGSL has no name for, which only textures and native passes can have.
            #[serde(skip)]
            Other(OtherFormat),
        }

        impl Keyword for Format {
            const NOUN: &'static str = "format";
            const ALL: &'static [Self] = &[$(Self::$variant,)+];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ Self::Other(_) => "VkFormat" }
            }

            #[inline]
            fn from_bytes(word: &[u8]) -> Option<Self> {
                match word { $(_ if word == $word.as_bytes() => Some(Self::$variant),)+ _ => None }
            }
        }

        impl Format {
            /// Its place in [`Keyword::ALL`], for tables of the formats that have names.
            #[inline]
            pub const fn index(self) -> Option<usize> {
                enum Place { $($variant,)+ }
                match self { $(Self::$variant => Some(Place::$variant as usize),)+ Self::Other(_) => None }
            }

            /// The `VkFormat` value.
            pub const fn vk(self) -> i32 {
                match self { $(Self::$variant => $vk,)+ Self::Other(other) => other.vk() }
            }

            /// The memory that one texel takes, or one [block](Format::block) of a compressed format.
            pub const fn texel_bytes(self) -> u32 {
                match self { $(Self::$variant => $bytes,)+ Self::Other(other) => other.block().1 }
            }

            /// How many components a shader can read. It is 4 for a format with no name.
            pub const fn components(self) -> u32 {
                match self { $(Self::$variant => $components,)+ Self::Other(_) => 4 }
            }

            /// The `sample` option of a slot that reads this format.
            #[inline]
            pub const fn sample_type(self) -> SampleType {
                match self { $(Self::$variant => SampleType::$sample,)+ Self::Other(other) => other.sample_type() }
            }
        }
    };
}

// Name, VkFormat, bytes, components, sample type.
formats! {
    R8Unorm "r8unorm" 9 1 1 Float,
    R8Snorm "r8snorm" 10 1 1 Float,
    R8Uint "r8uint" 13 1 1 Uint,
    R8Sint "r8sint" 14 1 1 Sint,
    Rg8Unorm "rg8unorm" 16 2 2 Float,
    Rg8Snorm "rg8snorm" 17 2 2 Float,
    Rg8Uint "rg8uint" 20 2 2 Uint,
    Rg8Sint "rg8sint" 21 2 2 Sint,
    Rgba8Unorm "rgba8unorm" 37 4 4 Float,
    Rgba8Snorm "rgba8snorm" 38 4 4 Float,
    Rgba8Uint "rgba8uint" 41 4 4 Uint,
    Rgba8Sint "rgba8sint" 42 4 4 Sint,
    Rgba8UnormSrgb "rgba8unorm-srgb" 43 4 4 Float,
    Bgra8Unorm "bgra8unorm" 44 4 4 Float,
    Bgra8UnormSrgb "bgra8unorm-srgb" 50 4 4 Float,
    Bgr10a2Unorm "bgr10a2unorm" 58 4 4 Float,
    Rgb10a2Unorm "rgb10a2unorm" 64 4 4 Float,
    Rgb10a2Uint "rgb10a2uint" 68 4 4 Uint,
    R16Unorm "r16unorm" 70 2 1 Float,
    R16Snorm "r16snorm" 71 2 1 Float,
    R16Uint "r16uint" 74 2 1 Uint,
    R16Sint "r16sint" 75 2 1 Sint,
    R16Float "r16float" 76 2 1 Float,
    Rg16Unorm "rg16unorm" 77 4 2 Float,
    Rg16Snorm "rg16snorm" 78 4 2 Float,
    Rg16Uint "rg16uint" 81 4 2 Uint,
    Rg16Sint "rg16sint" 82 4 2 Sint,
    Rg16Float "rg16float" 83 4 2 Float,
    Rgba16Unorm "rgba16unorm" 91 8 4 Float,
    Rgba16Snorm "rgba16snorm" 92 8 4 Float,
    Rgba16Uint "rgba16uint" 95 8 4 Uint,
    Rgba16Sint "rgba16sint" 96 8 4 Sint,
    Rgba16Float "rgba16float" 97 8 4 Float,
    R32Uint "r32uint" 98 4 1 Uint,
    R32Sint "r32sint" 99 4 1 Sint,
    R32Float "r32float" 100 4 1 Float,
    Rg32Uint "rg32uint" 101 8 2 Uint,
    Rg32Sint "rg32sint" 102 8 2 Sint,
    Rg32Float "rg32float" 103 8 2 Float,
    Rgba32Uint "rgba32uint" 107 16 4 Uint,
    Rgba32Sint "rgba32sint" 108 16 4 Sint,
    Rgba32Float "rgba32float" 109 16 4 Float,
    Rg11b10Ufloat "rg11b10ufloat" 122 4 3 Float,
    Rgb9e5Ufloat "rgb9e5ufloat" 123 4 3 Float,
    Depth16Unorm "depth16unorm" 124 2 1 Depth,
    Depth24Plus "depth24plus" 125 4 1 Depth,
    Depth32Float "depth32float" 126 4 1 Depth,
    Depth24PlusStencil8 "depth24plus-stencil8" 129 4 1 Depth,
    Depth32FloatStencil8 "depth32float-stencil8" 130 8 1 Depth,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Other(other) => formatter.pad(&format!("VkFormat {}", other.vk())),
            named => formatter.pad(named.name()),
        }
    }
}

impl Format {
    /// The format with this `VkFormat` value, if it has a name, and so can be a channel's or a shader's.
    pub fn from_vk(value: i32) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.vk() == value)
    }

    /// The format with this `VkFormat` value, named or not.
    pub fn from_any_vk(value: i32) -> Option<Self> {
        Self::from_vk(value).or_else(|| OtherFormat::new(value).map(Self::Other))
    }

    /// The width, height and depth of the texels that are stored together.
    #[inline]
    pub const fn block(self) -> [u32; 3] {
        if let Self::Other(other) = self { other.block().0 } else { [1; 3] }
    }

    /// Whether it is one of BC1 to BC7.
    #[inline]
    pub const fn is_bc(self) -> bool {
        matches!(self, Self::Other(other) if matches!(other.vk(), 131..=146))
    }

    /// Whether it is a Y′CbCr format, which only a sampler's conversion can read.
    #[inline]
    pub const fn is_video(self) -> bool {
        matches!(self, Self::Other(other) if other.is_video())
    }

    /// Whether Vulkan can fill an image of it with a value. It cannot if the format is compressed or for video.
    #[inline]
    pub const fn can_be_cleared(self) -> bool {
        self.block()[0] == 1 && !self.is_video()
    }

    /// Whether it holds depth, a stencil or both.
    #[inline]
    pub const fn is_depth(self) -> bool {
        matches!(self.sample_type(), SampleType::Depth)
    }

    /// Whether it holds a stencil.
    pub const fn has_stencil(self) -> bool {
        match self {
            Self::Other(other) => matches!(other.vk(), STENCIL_8 | DEPTH_16_STENCIL_8),
            named => matches!(named, Self::Depth24PlusStencil8 | Self::Depth32FloatStencil8),
        }
    }

    /// Whether it holds a stencil and no depth.
    pub const fn is_only_stencil(self) -> bool {
        matches!(self, Self::Other(other) if other.vk() == STENCIL_8)
    }

    /// Whether it is one of the usual colour formats that hold only values from 0 to 1.
    #[inline]
    pub const fn is_unorm(self) -> bool {
        // After the named ones come BC1 to BC4, BC5 and BC7.
        matches!(self.vk(), 9 | 16 | 37 | 43 | 44 | 50 | 58 | 64 | 70 | 77 | 91 | 131..=139 | 141 | 145 | 146)
    }

    /// Whether it holds integers, which cannot be blended or filtered.
    pub const fn is_integer(self) -> bool {
        matches!(self.sample_type(), SampleType::Uint | SampleType::Sint)
    }
}
