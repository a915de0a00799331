//! How a file stores its texels, and the format that they are given to the device in.

use ash::vk::Format as Vk;
use framewright_schema::Format;

use crate::assets::TextureData;

/// Each format that has an sRGB twin, and that twin.
const TWINS: [(Vk, Vk); 11] = [
    (Vk::R8_UNORM, Vk::R8_SRGB),
    (Vk::R8G8_UNORM, Vk::R8G8_SRGB),
    (Vk::R8G8B8_UNORM, Vk::R8G8B8_SRGB),
    (Vk::B8G8R8_UNORM, Vk::B8G8R8_SRGB),
    (Vk::R8G8B8A8_UNORM, Vk::R8G8B8A8_SRGB),
    (Vk::B8G8R8A8_UNORM, Vk::B8G8R8A8_SRGB),
    (Vk::BC1_RGB_UNORM_BLOCK, Vk::BC1_RGB_SRGB_BLOCK),
    (Vk::BC1_RGBA_UNORM_BLOCK, Vk::BC1_RGBA_SRGB_BLOCK),
    (Vk::BC2_UNORM_BLOCK, Vk::BC2_SRGB_BLOCK),
    (Vk::BC3_UNORM_BLOCK, Vk::BC3_SRGB_BLOCK),
    (Vk::BC7_UNORM_BLOCK, Vk::BC7_SRGB_BLOCK),
];

/// Where each of red, green, blue and alpha comes from: one of `rgba01`, as in KTX2's `KTXswizzle`.
pub type Swizzle = [u8; 4];
pub const UNCHANGED: Swizzle = *b"rgba";

pub struct Stored {
    /// The file's own.
    pub format: Format,
    /// Set if the device gets four components in place of the file's.
    widening: Option<Widening>,
}

struct Widening {
    format: Format,
    /// The bytes of a component that is 1.
    one: &'static [u8],
    /// The stored components, in order.
    order: &'static [u8],
    swizzle: Swizzle,
}

impl Stored {
    /// Unless `srgb` is set, an sRGB format is read as data.
    pub fn new(format: Vk, swizzle: Swizzle, srgb: bool) -> Result<Self, String> {
        let twins = TWINS.into_iter().find(|&(_, encoded)| encoded == format);
        let (plain, is_srgb) = twins.map_or((format, false), |(plain, _)| (plain, srgb));
        let unsupported = || format!("its format is {format:?}; save it as RGBA, BC or Basis Universal");
        let format = Format::from_any_vk(if is_srgb { format } else { plain }.as_raw()).ok_or_else(unsupported)?;
        let is_usable = format.index().is_some() && !format.is_depth() || format.is_bc();
        if is_usable && swizzle == UNCHANGED {
            return Ok(Self { format, widening: None });
        }
        let bytes = if is_srgb { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm };
        let (wide, one, order): (_, &[u8], &[u8]) = match plain {
            Vk::R8_UNORM => (bytes, &[255], b"r"),
            Vk::R8G8_UNORM => (bytes, &[255], b"rg"),
            Vk::R8G8B8_UNORM => (bytes, &[255], b"rgb"),
            Vk::B8G8R8_UNORM => (bytes, &[255], b"bgr"),
            Vk::R8G8B8A8_UNORM => (bytes, &[255], b"rgba"),
            Vk::B8G8R8A8_UNORM => (bytes, &[255], b"bgra"),
            Vk::R16_UNORM => (Format::Rgba16Unorm, &[255, 255], b"r"),
            Vk::R16G16B16_UNORM => (Format::Rgba16Unorm, &[255, 255], b"rgb"),
            Vk::R16G16B16_SFLOAT => (Format::Rgba16Float, &const { half::f16::ONE.to_le_bytes() }, b"rgb"),
            Vk::R32G32B32_SFLOAT => (Format::Rgba32Float, &const { 1_f32.to_le_bytes() }, b"rgb"),
            _ if is_usable => {
                return Err(format!("it asks for the swizzle `{}`; save it without one", swizzle.escape_ascii()));
            }
            _ => return Err(unsupported()),
        };
        Ok(Self { format, widening: Some(Widening { format: wide, one, order, swizzle }) })
    }

    /// The format that the device gets.
    pub fn usable(&self) -> Format {
        self.widening.as_ref().map_or(self.format, |widening| widening.format)
    }

    /// The bytes that the file has for one mip of `texture`, with all of its layers.
    pub fn mip_bytes(&self, texture: &TextureData, level: u32) -> usize {
        let usable = texture.bytes_before(level + 1) - texture.bytes_before(level);
        usable as usize / self.usable().texel_bytes() as usize * self.format.texel_bytes() as usize
    }

    /// Adds the file's `texels` to `pixels`.
    pub fn append(&self, texels: &[u8], pixels: &mut Vec<u8>) {
        let Some(Widening { one, order, swizzle, .. }) = self.widening else { return pixels.extend_from_slice(texels) };
        let places = swizzle.map(|pick| (order.iter().position(|&stored| stored == pick), matches!(pick, b'a' | b'1')));
        for texel in texels.chunks_exact(one.len() * order.len()) {
            for (place, is_one) in places {
                pixels.extend_from_slice(match place {
                    Some(place) => &texel[place * one.len()..][..one.len()],
                    None if is_one => one,
                    None => &[0; 4][..one.len()],
                });
            }
        }
    }
}
