//! Texels as the device stores them, turned into floats.

use framewright_schema::Format;
use half::f16;

use crate::Error;

pub(super) type Decode = fn(&[u8]) -> [f32; 4];

/// A copy leaves the stencil behind.
pub(super) fn copied_texel_bytes(format: Format) -> usize {
    if format == Format::Depth32FloatStencil8 { 4 } else { format.texel_bytes() as usize }
}

fn components<const BYTES: usize>(texel: &[u8], decode: impl Fn([u8; BYTES]) -> f32) -> [f32; 4] {
    let mut rgba = [0.0; 4];
    rgba.iter_mut().zip(texel.as_chunks().0).for_each(|(component, &bytes)| *component = decode(bytes));
    rgba
}

/// The fields of a 32-bit texel, from its lowest bit up.
fn fields<const COUNT: usize>(texel: &[u8], widths: [u32; COUNT]) -> [u32; COUNT] {
    let mut word = texel.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
    widths.map(|width| {
        let field = word & ((1 << width) - 1);
        word >>= width;
        field
    })
}

fn unorm8(texel: &[u8]) -> [f32; 4] {
    components(texel, |[byte]| f32::from(byte) / 255.0)
}

fn srgb8(texel: &[u8]) -> [f32; 4] {
    let linear = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let [r, g, b, a] = unorm8(texel);
    [linear(r), linear(g), linear(b), a]
}

fn unorm10(texel: &[u8]) -> [f32; 4] {
    let [r, g, b, a] = fields(texel, [10, 10, 10, 2]).map(|field| field as f32);
    [r / 1023.0, g / 1023.0, b / 1023.0, a / 3.0]
}

fn swapped([b, g, r, a]: [f32; 4]) -> [f32; 4] {
    [r, g, b, a]
}

pub(super) fn decoder(format: Format) -> Result<Decode, Error> {
    use Format as F;
    Ok(match format {
        F::R8Unorm | F::Rg8Unorm | F::Rgba8Unorm => unorm8,
        F::Bgra8Unorm => |texel| swapped(unorm8(texel)),
        F::Rgba8UnormSrgb => srgb8,
        F::Bgra8UnormSrgb => |texel| swapped(srgb8(texel)),
        F::R8Snorm | F::Rg8Snorm | F::Rgba8Snorm => {
            |texel| components(texel, |bytes| (f32::from(i8::from_le_bytes(bytes)) / 127.0).max(-1.0))
        }
        F::R8Uint | F::Rg8Uint | F::Rgba8Uint => |texel| components(texel, |[byte]| f32::from(byte)),
        F::R8Sint | F::Rg8Sint | F::Rgba8Sint => |texel| components(texel, |bytes| i8::from_le_bytes(bytes).into()),
        F::R16Uint | F::Rg16Uint | F::Rgba16Uint => |texel| components(texel, |bytes| u16::from_le_bytes(bytes).into()),
        F::R16Sint | F::Rg16Sint | F::Rgba16Sint => |texel| components(texel, |bytes| i16::from_le_bytes(bytes).into()),
        F::R16Unorm | F::Rg16Unorm | F::Rgba16Unorm | F::Depth16Unorm => {
            |texel| components(texel, |bytes| f32::from(u16::from_le_bytes(bytes)) / 65535.0)
        }
        F::R16Snorm | F::Rg16Snorm | F::Rgba16Snorm => {
            |texel| components(texel, |bytes| (f32::from(i16::from_le_bytes(bytes)) / 32767.0).max(-1.0))
        }
        F::R16Float | F::Rg16Float | F::Rgba16Float => {
            |texel| components(texel, |bytes| f16::from_le_bytes(bytes).into())
        }
        F::R32Uint | F::Rg32Uint | F::Rgba32Uint => |texel| components(texel, |bytes| u32::from_le_bytes(bytes) as f32),
        F::R32Sint | F::Rg32Sint | F::Rgba32Sint => |texel| components(texel, |bytes| i32::from_le_bytes(bytes) as f32),
        F::R32Float | F::Rg32Float | F::Rgba32Float | F::Depth32Float | F::Depth32FloatStencil8 => {
            |texel| components(texel, f32::from_le_bytes)
        }
        F::Depth24Plus | F::Depth24PlusStencil8 => {
            |texel| components(texel, |[a, b, c, _]| u32::from_le_bytes([a, b, c, 0]) as f32 / 16_777_215.0)
        }
        F::Rgb10a2Unorm => unorm10,
        F::Bgr10a2Unorm => |texel| swapped(unorm10(texel)),
        F::Rgb10a2Uint => |texel| fields(texel, [10, 10, 10, 2]).map(|field| field as f32),
        // Each is a half float with no sign and a shorter mantissa.
        F::Rg11b10Ufloat => |texel| {
            let [r, g, b] = fields(texel, [11, 11, 10]);
            [r << 4, g << 4, b << 5, 0].map(|bits| f16::from_bits(bits as u16).into())
        },
        F::Rgb9e5Ufloat => |texel| {
            let [r, g, b, exponent] = fields(texel, [9, 9, 9, 5]);
            [r, g, b, 0].map(|mantissa| mantissa as f32 * 2f32.powi(exponent as i32 - 24))
        },
        F::Other(_) => {
            return Err(Error::invalid(format!(
                "a {format} image cannot be read back as floats; copy it in a native transfer pass instead"
            )));
        }
    })
}
