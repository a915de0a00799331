//! Writes pixels as PNG or EXR, and buffers as bytes or text.

use std::io::Cursor;

use framewright::{Pixels, schema::Format};
use framewright_scene::to_srgb;
use image::{DynamicImage, ImageFormat, RgbImage, Rgba32FImage, RgbaImage};

use crate::{arguments::extension, failure::Result, outputs::Output};

pub const WORD_HEADING: &str = "    word         u32         i32  f32";

/// Writes `pixels`, which were read from an image of this `format`, as the extension of `output` says.
pub fn write_picture(output: &Output<'_>, pixels: &Pixels, format: Format) -> Result {
    let [width, height] = pixels.size;
    let at = |x: u32, y: u32| pixels.rgba[y as usize * width as usize + x as usize];
    let encode = if format.is_integer() { |value| value as u8 } else { to_srgb };
    let (image, container): (DynamicImage, _) = if extension(output.path) == "exr" {
        (Rgba32FImage::from_fn(width, height, |x, y| at(x, y).into()).into(), ImageFormat::OpenExr)
    } else if format.is_integer() && format.components() == 4 {
        (RgbaImage::from_fn(width, height, |x, y| at(x, y).map(encode).into()).into(), ImageFormat::Png)
    } else {
        // Blending leaves any value in alpha, and a viewer would show it as holes.
        let rgb = |[r, g, b, _]: [f32; 4]| [encode(r), encode(g), encode(b)].into();
        (RgbImage::from_fn(width, height, |x, y| rgb(at(x, y))).into(), ImageFormat::Png)
    };
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, container).map_err(|error| output.cannot_write(error))?;
    output.write(bytes.get_ref())
}

/// Writes a buffer's bytes as they are, or as a table of words.
pub fn write_buffer(output: &Output<'_>, bytes: &[u8]) -> Result {
    if extension(output.path) == "bin" {
        return output.write(bytes);
    }
    let rows = bytes.as_chunks().0.iter().enumerate().map(|(index, &word)| word_text(index, word) + "\n");
    output.write(format!("{WORD_HEADING}\n{}", rows.collect::<String>()).as_bytes())
}

/// A buffer does not say what its words are, so each is shown as all that it could be.
pub fn word_text(index: usize, word: [u8; 4]) -> String {
    format!(
        "{index:>8} {:>11} {:>11}  {:?}",
        u32::from_le_bytes(word),
        i32::from_le_bytes(word),
        f32::from_le_bytes(word)
    )
}
