//! DDS files, with the old header or that of DirectX 10. Each layer or face holds all of its mips, unlike ours.

use ash::vk::Format as Vk;
use ddsfile::{Caps2, D3D10ResourceDimension, Dds, DxgiFormat, MiscFlag, PixelFormat, PixelFormatFlags};
use framewright_schema::Limits;

use super::{
    shape::Claim,
    stored::{Stored, Swizzle, UNCHANGED},
};
use crate::assets::{ImageKind, TextureData};

pub fn read(bytes: &[u8], srgb: bool, limits: &Limits) -> Result<TextureData, String> {
    let Dds { header, header10, data } =
        Dds::read(bytes).map_err(|error| format!("this DDS file is damaged: {error}"))?;
    let (format, swizzle) = match &header10 {
        Some(newer) => of_dxgi(newer.dxgi_format).ok_or_else(|| format!("{:?}", newer.dxgi_format)),
        None => of_old_header(&header.spf).ok_or_else(|| describe(&header.spf)),
    }
    .map_err(|name| format!("its format is {name}; save it as RGBA or BC"))?;
    let newer = header10.as_ref();
    let is_cube = header.caps2.contains(Caps2::CUBEMAP);
    if is_cube && newer.is_none() && !header.caps2.contains(Caps2::CUBEMAP_ALLFACES) {
        return Err("this cube map lacks some of its six faces".into());
    }
    let is_volume = newer.map_or(header.caps2.contains(Caps2::VOLUME), |newer| {
        newer.resource_dimension == D3D10ResourceDimension::Texture3D
    });
    let claim = Claim {
        width: header.width,
        height: header.height,
        depth: is_volume.then(|| header.depth.unwrap_or(1)),
        layers: newer.map(|newer| newer.array_size).filter(|&layers| layers > 1),
        is_cube: is_cube || newer.is_some_and(|newer| newer.misc_flag.contains(MiscFlag::TEXTURECUBE)),
        mips: header.mip_map_count.unwrap_or(1).max(1),
    };
    let stored = Stored::new(format, swizzle, srgb)?;
    let mut texture = claim.blank(stored.usable(), limits)?;

    let layers = if texture.kind == ImageKind::D3 { 1 } else { texture.size[2] as usize };
    let mips: Vec<usize> = (0..texture.mips).map(|level| stored.mip_bytes(&texture, level) / layers).collect();
    let layer_bytes: usize = mips.iter().sum();
    if data.len() < layers * layer_bytes {
        return Err(format!(
            "this DDS file is cut short: it has {} bytes of texels, not {}",
            data.len(),
            layers * layer_bytes
        ));
    }
    let mut start = 0;
    for bytes in mips {
        for layer in data.chunks_exact(layer_bytes).take(layers) {
            stored.append(&layer[start..start + bytes], &mut texture.pixels);
        }
        start += bytes;
    }
    Ok(texture)
}

/// A typeless format does not say whether it holds colours, so like a PNG it is sRGB unless it is read as data.
fn of_dxgi(format: DxgiFormat) -> Option<(Vk, Swizzle)> {
    use DxgiFormat::*;
    let vk = match format {
        R32G32B32A32_Float => Vk::R32G32B32A32_SFLOAT,
        R32G32B32A32_UInt => Vk::R32G32B32A32_UINT,
        R32G32B32_Float => Vk::R32G32B32_SFLOAT,
        R32G32_Float => Vk::R32G32_SFLOAT,
        R32G32_UInt => Vk::R32G32_UINT,
        R32_Float => Vk::R32_SFLOAT,
        R32_UInt => Vk::R32_UINT,
        R16G16B16A16_Float => Vk::R16G16B16A16_SFLOAT,
        R16G16B16A16_UNorm => Vk::R16G16B16A16_UNORM,
        R16G16B16A16_SNorm => Vk::R16G16B16A16_SNORM,
        R16G16B16A16_UInt => Vk::R16G16B16A16_UINT,
        R16G16_Float => Vk::R16G16_SFLOAT,
        R16G16_UNorm => Vk::R16G16_UNORM,
        R16G16_SNorm => Vk::R16G16_SNORM,
        R16G16_UInt => Vk::R16G16_UINT,
        R16_Float => Vk::R16_SFLOAT,
        R16_UNorm => Vk::R16_UNORM,
        R16_SNorm => Vk::R16_SNORM,
        R16_UInt => Vk::R16_UINT,
        R10G10B10A2_UNorm => Vk::A2B10G10R10_UNORM_PACK32,
        R11G11B10_Float => Vk::B10G11R11_UFLOAT_PACK32,
        R9G9B9E5_SharedExp => Vk::E5B9G9R9_UFLOAT_PACK32,
        R8G8B8A8_UNorm => Vk::R8G8B8A8_UNORM,
        R8G8B8A8_UNorm_sRGB | R8G8B8A8_Typeless => Vk::R8G8B8A8_SRGB,
        R8G8B8A8_SNorm => Vk::R8G8B8A8_SNORM,
        R8G8B8A8_UInt => Vk::R8G8B8A8_UINT,
        B8G8R8A8_UNorm => Vk::B8G8R8A8_UNORM,
        B8G8R8A8_UNorm_sRGB | B8G8R8A8_Typeless => Vk::B8G8R8A8_SRGB,
        B8G8R8X8_UNorm => return Some((Vk::B8G8R8A8_UNORM, *b"rgb1")),
        B8G8R8X8_UNorm_sRGB | B8G8R8X8_Typeless => return Some((Vk::B8G8R8A8_SRGB, *b"rgb1")),
        R8G8_UNorm => Vk::R8G8_UNORM,
        R8G8_SNorm => Vk::R8G8_SNORM,
        R8G8_UInt => Vk::R8G8_UINT,
        R8_UNorm => Vk::R8_UNORM,
        R8_SNorm => Vk::R8_SNORM,
        R8_UInt => Vk::R8_UINT,
        A8_UNorm => return Some((Vk::R8_UNORM, *b"000r")),
        BC1_UNorm => Vk::BC1_RGBA_UNORM_BLOCK,
        BC1_UNorm_sRGB | BC1_Typeless => Vk::BC1_RGBA_SRGB_BLOCK,
        BC2_UNorm => Vk::BC2_UNORM_BLOCK,
        BC2_UNorm_sRGB | BC2_Typeless => Vk::BC2_SRGB_BLOCK,
        BC3_UNorm => Vk::BC3_UNORM_BLOCK,
        BC3_UNorm_sRGB | BC3_Typeless => Vk::BC3_SRGB_BLOCK,
        BC4_UNorm | BC4_Typeless => Vk::BC4_UNORM_BLOCK,
        BC4_SNorm => Vk::BC4_SNORM_BLOCK,
        BC5_UNorm | BC5_Typeless => Vk::BC5_UNORM_BLOCK,
        BC5_SNorm => Vk::BC5_SNORM_BLOCK,
        BC6H_UF16 | BC6H_Typeless => Vk::BC6H_UFLOAT_BLOCK,
        BC6H_SF16 => Vk::BC6H_SFLOAT_BLOCK,
        BC7_UNorm => Vk::BC7_UNORM_BLOCK,
        BC7_UNorm_sRGB | BC7_Typeless => Vk::BC7_SRGB_BLOCK,
        _ => return None,
    };
    Some((vk, UNCHANGED))
}

/// Nor does the old header say. It has four letters, the number of a Direct3D 9 format, or the bits of each component.
fn of_old_header(format: &PixelFormat) -> Option<(Vk, Swizzle)> {
    if let Some(code) = &format.fourcc {
        let vk = match (&code.0.to_le_bytes(), code.0) {
            (b"DXT1", _) => Vk::BC1_RGBA_SRGB_BLOCK,
            (b"DXT2" | b"DXT3", _) => Vk::BC2_SRGB_BLOCK,
            (b"DXT4" | b"DXT5", _) => Vk::BC3_SRGB_BLOCK,
            (b"ATI1" | b"BC4U", _) => Vk::BC4_UNORM_BLOCK,
            (b"BC4S", _) => Vk::BC4_SNORM_BLOCK,
            (b"ATI2" | b"BC5U", _) => Vk::BC5_UNORM_BLOCK,
            (b"BC5S", _) => Vk::BC5_SNORM_BLOCK,
            (_, 36) => Vk::R16G16B16A16_UNORM,
            (_, 110) => Vk::R16G16B16A16_SNORM,
            (_, 111) => Vk::R16_SFLOAT,
            (_, 112) => Vk::R16G16_SFLOAT,
            (_, 113) => Vk::R16G16B16A16_SFLOAT,
            (_, 114) => Vk::R32_SFLOAT,
            (_, 115) => Vk::R32G32_SFLOAT,
            (_, 116) => Vk::R32G32B32A32_SFLOAT,
            _ => return None,
        };
        return Some((vk, UNCHANGED));
    }
    let alpha = format.a_bit_mask.unwrap_or(0);
    let opaque_unless_it_has_alpha = if alpha == 0 { *b"rgb1" } else { UNCHANGED };
    let is_grey = format.flags.contains(PixelFormatFlags::LUMINANCE);
    Some(match (format.rgb_bit_count, [format.r_bit_mask, format.g_bit_mask].map(Option::unwrap_or_default), alpha) {
        (Some(32), [0xff, 0xff00], _) => (Vk::R8G8B8A8_SRGB, opaque_unless_it_has_alpha),
        (Some(32), [0xff_0000, 0xff00], _) => (Vk::B8G8R8A8_SRGB, opaque_unless_it_has_alpha),
        (Some(32), [0xffff, 0xffff_0000], 0) => (Vk::R16G16_UNORM, UNCHANGED),
        (Some(24), [0xff, 0xff00], 0) => (Vk::R8G8B8_SRGB, UNCHANGED),
        (Some(24), [0xff_0000, 0xff00], 0) => (Vk::B8G8R8_SRGB, UNCHANGED),
        (Some(8), _, 0) if is_grey => (Vk::R8_SRGB, *b"rrr1"),
        (Some(16), _, 0) if is_grey => (Vk::R16_UNORM, *b"rrr1"),
        (Some(16), _, 0xff00) if is_grey => (Vk::R8G8_SRGB, *b"rrrg"),
        (None, _, 0xff) => (Vk::R8_UNORM, *b"000r"),
        _ => return None,
    })
}

fn describe(format: &PixelFormat) -> String {
    match (&format.fourcc, format.rgb_bit_count) {
        (Some(code), _) => format!("`{}`", code.0.to_le_bytes().escape_ascii()),
        (None, Some(bits)) => format!("an unusual one of {bits} bits"),
        (None, None) => "unknown".into(),
    }
}
