//! Basis Universal and ASTC in a KTX2 file, which become the BC blocks that desktop GPUs sample.

use ash::vk::Format as Vk;
use basisu::{DecodeFlags, TargetFormat, Transcoder};

use crate::assets::TextureData;

/// Whether a KTX2 file that names this format is the transcoder's to read.
pub fn may_hold(format: Vk) -> bool {
    matches!(format, Vk::UNDEFINED | Vk::ASTC_4X4_SFLOAT_BLOCK | Vk::ASTC_6X6_SFLOAT_BLOCK)
        || (Vk::ASTC_4X4_UNORM_BLOCK..=Vk::ASTC_12X12_SRGB_BLOCK).contains(&format)
}

/// The format that a file becomes.
pub fn target(file: &[u8], srgb: bool) -> Result<Vk, String> {
    Ok(match choose(&open(file)?) {
        TargetFormat::Bc6h => Vk::BC6H_UFLOAT_BLOCK,
        _ if srgb => Vk::BC7_SRGB_BLOCK,
        _ => Vk::BC7_UNORM_BLOCK,
    })
}

/// Fills in the pixels of `texture`, which has the file's shape and its [`target`].
pub fn transcode(file: &[u8], mut texture: TextureData) -> Result<TextureData, String> {
    let transcoder = open(file)?;
    let faces = transcoder.face_count();
    for (level, image) in (0..texture.mips).flat_map(|level| (0..texture.size[2]).map(move |image| (level, image))) {
        let blocks =
            transcoder.transcode_image(level, image / faces, image % faces, choose(&transcoder), DecodeFlags::NONE);
        texture.pixels.extend(blocks.map_err(|_| format!("its Basis Universal data is damaged in mip {level}"))?);
    }
    texture.check().map(|()| texture)
}

fn open(file: &[u8]) -> Result<Transcoder<'_>, String> {
    match Transcoder::new(file) {
        Ok(transcoder) if transcoder.is_video() => Err("it is a Basis Universal video, not a texture".into()),
        Ok(transcoder) => Ok(transcoder),
        Err(_) => Err("its Basis Universal data is damaged, or is not a 2D texture, an array or a cube".into()),
    }
}

fn choose(transcoder: &Transcoder<'_>) -> TargetFormat {
    if transcoder.supports(TargetFormat::Bc6h) { TargetFormat::Bc6h } else { TargetFormat::Bc7Rgba }
}
