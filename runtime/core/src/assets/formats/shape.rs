//! What a file's header says of a texture, once that is known to be within the limits.

use framewright_schema::{Format, Limits};

use crate::assets::{ImageKind, TextureData, texture_data::MOST_DECODED_BYTES};

/// The most layers, and the longest side of a volume, that desktop devices all take.
const MOST_LAYERS: u32 = 2048;

/// A header's numbers. `depth` and `layers` are absent unless it is a volume or an array.
pub struct Claim {
    pub width: u32,
    pub height: u32,
    pub depth: Option<u32>,
    pub layers: Option<u32>,
    pub is_cube: bool,
    pub mips: u32,
}

impl Claim {
    /// A texture of this shape that has no pixels yet.
    pub fn blank(self, format: Format, limits: &Limits) -> Result<TextureData, String> {
        let Self { width, height, depth, layers, is_cube, mips } = self;
        let (kind, third) = match (depth, layers, is_cube) {
            (None, None, false) => (ImageKind::D2, 1),
            (None, Some(layers), false) => (ImageKind::Array, layers),
            (None, None | Some(1), true) => (ImageKind::Cube, 6),
            (None, Some(cubes), true) => (ImageKind::CubeArray, cubes.saturating_mul(6)),
            (Some(depth), None, false) => (ImageKind::D3, depth),
            (Some(_), ..) => return Err("a 3D texture cannot have layers or faces".into()),
        };
        let side = if kind == ImageKind::D3 { limits.image_side.min(MOST_LAYERS) } else { limits.image_side };
        if width.max(height) > side || third > MOST_LAYERS {
            return Err(format!(
                "it is {width}×{height}×{third}, and may have {side} pixels a side and {MOST_LAYERS} layers or slices"
            ));
        }
        let blank = TextureData { format, size: [width, height, third], kind, mips, pixels: Vec::new(), sampler: None };
        blank.check_shape()?;
        match blank.bytes_before(mips) {
            bytes if bytes > MOST_DECODED_BYTES.into() => {
                Err(format!("it takes {} MiB, and the limit is 1 GiB", bytes >> 20))
            }
            _ => Ok(blank),
        }
    }
}
