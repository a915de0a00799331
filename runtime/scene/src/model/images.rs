//! A model's images as textures.

use std::collections::HashMap;

use framewright::{
    assets::{Assets, ImageKind, TextureData},
    schema::{Format, Limits},
};

use super::{ImageReading, Material, Result, budget::BASE_BYTES, source::Source, webp};

/// A texture has one sampler, so an image is copied for each way that it is sampled. With the copies, a model's
/// textures may take this many times as much as its images.
const MOST_GROWTH: u64 = 4;

/// Decodes each image that `materials` use, once for colour and once for data, and gives a texture for each reading.
pub fn decode(source: &Source, materials: &[Material], assets: &Assets) -> Result<Vec<(ImageReading, TextureData)>> {
    let (mut groups, mut places) = (Vec::<Vec<ImageReading>>::new(), HashMap::new());
    for reading in materials.iter().flat_map(|material| &material.textures).map(|texture| texture.reading) {
        let place = *places.entry((reading.image, reading.srgb)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) if group.contains(&reading) => {}
            Some(group) => group.push(reading),
            None => groups.push(vec![reading]),
        }
    }
    let Assets { workers, limits, .. } = assets;
    let decoded = workers.map(&mut groups, |group| {
        let ImageReading { image, srgb, .. } = group[0];
        let decoded = source.image(&source.images[image]).and_then(|bytes| Ok(texture(&bytes, srgb, limits)?));
        decoded.map_err(|error| error.within("image", image))
    });
    let decoded: Vec<TextureData> = decoded.into_iter().collect::<Result<_>>()?;

    let sizes = || decoded.iter().map(|data| data.pixels.len() as u64);
    let limit = BASE_BYTES + MOST_GROWTH * sizes().sum::<u64>();
    if sizes().zip(&groups).map(|(bytes, group)| bytes * group.len() as u64).sum::<u64>() > limit {
        let limit = limit >> 20;
        return Err(format!("its images have so many samplers that their copies take more than {limit} MiB").into());
    }
    let copies = groups.into_iter().zip(decoded).flat_map(|(group, data)| {
        let copies = std::iter::repeat_n(data, group.len());
        group.into_iter().zip(copies)
    });
    Ok(copies.map(|(reading, data)| (reading, TextureData { sampler: Some(reading.sampler), ..data })).collect())
}

fn texture(bytes: &[u8], srgb: bool, limits: &Limits) -> std::result::Result<TextureData, String> {
    let Some(image) = webp::decode(bytes, limits).transpose()? else { return TextureData::decode(bytes, srgb, limits) };
    let format = if srgb { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm };
    let size = [image.width(), image.height(), 1];
    TextureData::from_bytes(format, size, ImageKind::D2, image.into_rgba8().into_raw()).map(TextureData::with_mips)
}
