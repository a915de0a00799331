//! Decodes BC blocks, for a device that cannot sample them.

use ash::vk::Format as Vk;
use framewright_schema::Format;
use half::f16;

use crate::assets::TextureData;

/// The texels of a block, along one side.
const SIDE: usize = 4;

/// Turns a block into its texels, row by row.
type Decoder = fn(&[u8], &mut [u8]);

fn decoder(format: Format) -> Option<(Format, Decoder)> {
    use Format::{Rgba8Unorm as Linear, Rgba8UnormSrgb as Srgb};
    let opaque: Decoder = |block, texels| {
        bcdec_rs::bc1(block, texels, SIDE * 4);
        texels.chunks_exact_mut(4).for_each(|texel| texel[3] = u8::MAX);
    };
    Some(match Vk::from_raw(format.vk()) {
        Vk::BC1_RGB_UNORM_BLOCK => (Linear, opaque),
        Vk::BC1_RGB_SRGB_BLOCK => (Srgb, opaque),
        Vk::BC1_RGBA_UNORM_BLOCK => (Linear, |block, texels| bcdec_rs::bc1(block, texels, SIDE * 4)),
        Vk::BC1_RGBA_SRGB_BLOCK => (Srgb, |block, texels| bcdec_rs::bc1(block, texels, SIDE * 4)),
        Vk::BC2_UNORM_BLOCK => (Linear, |block, texels| bcdec_rs::bc2(block, texels, SIDE * 4)),
        Vk::BC2_SRGB_BLOCK => (Srgb, |block, texels| bcdec_rs::bc2(block, texels, SIDE * 4)),
        Vk::BC3_UNORM_BLOCK => (Linear, |block, texels| bcdec_rs::bc3(block, texels, SIDE * 4)),
        Vk::BC3_SRGB_BLOCK => (Srgb, |block, texels| bcdec_rs::bc3(block, texels, SIDE * 4)),
        Vk::BC4_UNORM_BLOCK => (Format::R8Unorm, |block, texels| bcdec_rs::bc4(block, texels, SIDE, false)),
        Vk::BC4_SNORM_BLOCK => (Format::R8Snorm, |block, texels| bcdec_rs::bc4(block, texels, SIDE, true)),
        Vk::BC5_UNORM_BLOCK => (Format::Rg8Unorm, |block, texels| bcdec_rs::bc5(block, texels, SIDE * 2, false)),
        Vk::BC5_SNORM_BLOCK => (Format::Rg8Snorm, |block, texels| bcdec_rs::bc5(block, texels, SIDE * 2, true)),
        Vk::BC6H_UFLOAT_BLOCK => (Format::Rgba16Float, |block, texels| bc6h(block, texels, false)),
        Vk::BC6H_SFLOAT_BLOCK => (Format::Rgba16Float, |block, texels| bc6h(block, texels, true)),
        Vk::BC7_UNORM_BLOCK => (Linear, |block, texels| bcdec_rs::bc7(block, texels, SIDE * 4)),
        Vk::BC7_SRGB_BLOCK => (Srgb, |block, texels| bcdec_rs::bc7(block, texels, SIDE * 4)),
        _ => return None,
    })
}

fn bc6h(block: &[u8], texels: &mut [u8], is_signed: bool) {
    let mut colors = [[0; 3]; SIDE * SIDE];
    bcdec_rs::bc6h_half(block, colors.as_flattened_mut(), SIDE * 3, is_signed);
    texels.copy_from_slice(bytemuck::cast_slice(&colors.map(|[r, g, b]| [r, g, b, f16::ONE.to_bits()])));
}

impl TextureData {
    /// The same texture in a format that every device samples, if this one is of BC blocks.
    pub fn decompressed(&self) -> Option<Self> {
        let (format, decode) = decoder(self.format).filter(|_| self.check().is_ok())?;
        let (block_bytes, texel_bytes) = (self.format.texel_bytes() as usize, format.texel_bytes() as usize);
        let (mut pixels, mut texels) = (Vec::new(), vec![0; SIDE * SIDE * texel_bytes]);
        for level in 0..self.mips {
            let [width, height, _] = self.mip_size(level).map(|side| side as usize);
            let row_bytes = width * texel_bytes;
            let rows_of_blocks = self.mip(level).chunks_exact(width.div_ceil(SIDE) * block_bytes);
            for (blocks, top) in rows_of_blocks.zip((0..height).step_by(SIDE).cycle()) {
                let start = pixels.len();
                pixels.resize(start + SIDE.min(height - top) * row_bytes, 0);
                for (block, left) in blocks.chunks_exact(block_bytes).zip((0..width).step_by(SIDE)) {
                    decode(block, &mut texels);
                    let kept = SIDE.min(width - left) * texel_bytes;
                    for (row, decoded) in
                        pixels[start..].chunks_exact_mut(row_bytes).zip(texels.chunks_exact(SIDE * texel_bytes))
                    {
                        row[left * texel_bytes..][..kept].copy_from_slice(&decoded[..kept]);
                    }
                }
            }
        }
        Some(Self { format, pixels, ..*self })
    }
}
