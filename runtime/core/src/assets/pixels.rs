//! Numbers to and from texels, and the filter that makes mips.

use std::sync::LazyLock;

use framewright_schema::Format::{self, *};
use half::f16;

/// How a format stores each of its components.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Unorm8,
    /// Four components, the last of them linear.
    Srgb8,
    Unorm16,
    Float16,
    Float32,
    Uint8,
    Uint32,
}

static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));

pub(super) fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

impl Encoding {
    pub fn of(format: Format) -> Option<Self> {
        Some(match format {
            R8Unorm | Rg8Unorm | Rgba8Unorm => Self::Unorm8,
            Rgba8UnormSrgb => Self::Srgb8,
            R16Unorm | Rg16Unorm | Rgba16Unorm => Self::Unorm16,
            R16Float | Rg16Float | Rgba16Float => Self::Float16,
            R32Float | Rg32Float | Rgba32Float => Self::Float32,
            R8Uint | Rg8Uint | Rgba8Uint => Self::Uint8,
            R32Uint | Rg32Uint | Rgba32Uint => Self::Uint32,
            _ => return None,
        })
    }

    /// Appends whole texels, given as linear components.
    pub fn encode(self, components: impl Iterator<Item = f64>, bytes: &mut Vec<u8>) {
        let largest_half = f16::MAX.to_f64();
        for (index, value) in components.enumerate() {
            match self {
                Self::Srgb8 if index % 4 != 3 => bytes.push((linear_to_srgb(value as f32) * 255.0 + 0.5) as u8),
                Self::Unorm8 | Self::Srgb8 => bytes.push((value * 255.0 + 0.5) as u8),
                Self::Unorm16 => bytes.extend(((value * 65535.0 + 0.5) as u16).to_le_bytes()),
                Self::Float16 => bytes.extend(f16::from_f64(value.clamp(-largest_half, largest_half)).to_le_bytes()),
                Self::Float32 => bytes.extend((value as f32).to_le_bytes()),
                Self::Uint8 => bytes.push(value.round() as u8),
                Self::Uint32 => bytes.extend((value.round() as u32).to_le_bytes()),
            }
        }
    }

    /// Adds the linear components of the texels in `bytes`, times `weight`, to `sums`.
    fn accumulate(self, bytes: &[u8], weight: f32, sums: &mut [f32]) {
        let (linear, pairs, quads) = (&*SRGB_TO_LINEAR, bytes.as_chunks::<2>().0, bytes.as_chunks::<4>().0);
        for (index, sum) in sums.iter_mut().enumerate() {
            let value = match self {
                Self::Srgb8 if index % 4 != 3 => linear[bytes[index] as usize],
                Self::Unorm8 | Self::Srgb8 => bytes[index] as f32 / 255.0,
                Self::Unorm16 => u16::from_le_bytes(pairs[index]) as f32 / 65535.0,
                Self::Float16 => f16::from_le_bytes(pairs[index]).to_f32(),
                Self::Float32 => f32::from_le_bytes(quads[index]),
                Self::Uint8 => bytes[index] as f32,
                Self::Uint32 => u32::from_le_bytes(quads[index]) as f32,
            };
            *sum += value * weight;
        }
    }

    /// The next mip of `texels`. Each new texel is the mean of the area that it covers, so an odd size loses no row.
    pub fn downsample(self, format: Format, texels: &[u8], from: [u32; 3], to: [u32; 3]) -> Vec<u8> {
        let (components, row_bytes) = (format.components() as usize, from[0] as usize * format.texel_bytes() as usize);
        let [columns, rows, slices] = [0, 1, 2].map(|axis| footprints(from[axis], to[axis]));
        let mut tall = vec![0.0; from[0] as usize * components];
        let mut wide = vec![0.0; to[0] as usize * components];
        let mut smaller = Vec::new();
        for (slice, row) in slices.iter().flat_map(|slice| rows.iter().map(move |row| (slice, row))) {
            tall.fill(0.0);
            for ((z, z_share), (y, y_share)) in slice.iter().flat_map(|z| row.iter().map(move |y| (z, y))) {
                let start = (z * from[1] as usize + y) * row_bytes;
                self.accumulate(&texels[start..start + row_bytes], z_share * y_share, &mut tall);
            }
            wide.fill(0.0);
            for (column, texel) in columns.iter().zip(wide.chunks_exact_mut(components)) {
                for &(x, share) in column {
                    for (sum, value) in texel.iter_mut().zip(&tall[x * components..]) {
                        *sum += value * share;
                    }
                }
            }
            self.encode(wide.iter().map(|&value| f64::from(value)), &mut smaller);
        }
        smaller
    }
}

/// For each of `to` texels along an axis, those of `from` that it covers and the share of each.
fn footprints(from: u32, to: u32) -> Vec<Vec<(usize, f32)>> {
    let (from, to) = (from as usize, to as usize);
    let footprint = |index: usize| {
        let (start, end) = (index * from, (index + 1) * from);
        let share = |texel: usize| (end.min((texel + 1) * to) - start.max(texel * to)) as f32 / from as f32;
        (start / to..end.div_ceil(to)).map(|texel| (texel, share(texel))).collect()
    };
    (0..to).map(footprint).collect()
}
