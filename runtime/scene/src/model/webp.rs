//! WebP images. Only models may have them, so the library that engines link needs no decoder.

use std::io::Cursor;

use framewright::schema::Limits;
use image::{DynamicImage, RgbImage, RgbaImage};
use image_webp::{DecodingError, WebPDecoder};

/// `None` if `bytes` are in some other format.
pub fn decode(bytes: &[u8], limits: &Limits) -> Option<Result<DynamicImage, String>> {
    let damaged = |error: DecodingError| format!("this WebP image is damaged: {error}");
    let decode = || {
        let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > limits.image_side {
            return Err(format!("an image may have {} pixels a side", limits.image_side));
        }
        Ok(if decoder.has_alpha() {
            let mut image = RgbaImage::new(width, height);
            decoder.read_image(&mut image).map_err(damaged)?;
            image.into()
        } else {
            let mut image = RgbImage::new(width, height);
            decoder.read_image(&mut image).map_err(damaged)?;
            image.into()
        })
    };
    (bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP")).then(decode)
}
