//! Writes pixels as PNG or EXR.

use std::io::Cursor;

use framewright::{Pixels, schema::Format};
use image::{DynamicImage, ImageFormat, RgbImage, Rgba32FImage, RgbaImage};

use crate::{arguments::extension, failure::Result, outputs::Output};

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

fn to_srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}
