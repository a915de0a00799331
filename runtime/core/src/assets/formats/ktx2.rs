//! KTX2 files. Each level holds all of its layers and faces, as ours do.

use std::{borrow::Cow, io::Read};

use ash::vk;
use framewright_schema::Limits;
use ktx2::{Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme as Scheme, TransferFunction};
use ruzstd::decoding::StreamingDecoder;

use super::{
    basis,
    shape::Claim,
    stored::{Stored, Swizzle, UNCHANGED},
};
use crate::assets::TextureData;

const CUT_SHORT: &str = "this KTX2 file is cut short";
/// Where the transfer function lies in the data format descriptor.
const TRANSFER_FUNCTION: usize = 14;

/// The crate's own `Reader` parses the whole descriptor, and panics on some damaged ones.
struct File<'a> {
    bytes: &'a [u8],
    header: Header,
}

impl<'a> File<'a> {
    fn part(&self, offset: impl Into<u64>, length: impl Into<u64>) -> Result<&'a [u8], String> {
        let [offset, length] = [offset.into(), length.into()].map(|it| usize::try_from(it).unwrap_or(usize::MAX));
        self.bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| CUT_SHORT.into())
    }

    fn level(&self, number: u32) -> Result<&'a [u8], String> {
        let entry = self.bytes.get(index_entry(number)..).and_then(<[u8]>::first_chunk).ok_or(CUT_SHORT)?;
        let LevelIndex { byte_offset, byte_length, .. } = LevelIndex::from_bytes(entry);
        self.part(byte_offset, byte_length)
    }

    fn is_srgb(&self) -> Result<bool, String> {
        let descriptor = self.part(self.header.index.dfd_byte_offset, self.header.index.dfd_byte_length)?;
        Ok(descriptor.get(TRANSFER_FUNCTION) == Some(&TransferFunction::SRGB.value()))
    }
}

fn index_entry(level: u32) -> usize {
    Header::LENGTH + level as usize * LevelIndex::LENGTH
}

pub fn read(bytes: &[u8], srgb: bool, limits: &Limits) -> Result<TextureData, String> {
    let header = Header::from_bytes(bytes.first_chunk().ok_or(CUT_SHORT)?);
    let header = header.map_err(|error| format!("this KTX2 file is damaged: {error}"))?;
    let file = File { bytes, header };
    if !matches!(header.face_count, 1 | 6) {
        return Err(format!("this KTX2 file is damaged: it has {} faces", header.face_count));
    }
    let claim = Claim {
        width: header.pixel_width,
        height: header.pixel_height.max(1),
        depth: Some(header.pixel_depth).filter(|&depth| depth > 0),
        layers: Some(header.layer_count).filter(|&layers| layers > 0),
        is_cube: header.face_count == 6,
        mips: header.level_count.max(1),
    };
    let format = vk::Format::from_raw(header.format.map_or(0, |format| format.value().cast_signed()));
    if basis::may_hold(format) {
        let srgb = srgb && file.is_srgb()?;
        let stored = Stored::new(basis::target(bytes, srgb)?, swizzle(&file)?, srgb)?;
        let blank = claim.blank(stored.usable(), limits)?;
        return basis::transcode(&without_zstd(&file, &blank, &stored)?, blank);
    }
    let stored = Stored::new(format, swizzle(&file)?, srgb)?;
    let mut texture = claim.blank(stored.usable(), limits)?;
    for number in 0..texture.mips {
        let needed = stored.mip_bytes(&texture, number);
        let texels = inflated(&header, file.level(number)?, needed)?;
        if texels.len() != needed {
            return Err(format!("this KTX2 file is damaged: mip {number} has {} bytes, not {needed}", texels.len()));
        }
        stored.append(&texels, &mut texture.pixels);
    }
    // A count of 0 asks for them to be made.
    Ok(if header.level_count == 0 { texture.with_mips() } else { texture })
}

fn swizzle(file: &File<'_>) -> Result<Swizzle, String> {
    let mut entries =
        KeyValueDataIterator::new(file.part(file.header.index.kvd_byte_offset, file.header.index.kvd_byte_length)?);
    let Some((_, value)) = entries.find(|(key, _)| *key == "KTXswizzle") else { return Ok(UNCHANGED) };
    let swizzle = value.first_chunk().filter(|picks| picks.iter().all(|pick| b"rgba01".contains(pick)));
    swizzle.copied().ok_or_else(|| "this KTX2 file is damaged: its swizzle is not four of `rgba01`".into())
}

/// A level's bytes. Inflating stops just past `most` of them.
fn inflated<'a>(header: &Header, level: &'a [u8], most: usize) -> Result<Cow<'a, [u8]>, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("this KTX2 file is damaged: {error}");
    match header.supercompression_scheme {
        None => Ok(level.into()),
        Some(Scheme::Zstandard) => {
            let (decoder, mut texels) = (StreamingDecoder::new(level).map_err(|it| damaged(&it))?, Vec::new());
            decoder.take(most as u64 + 1).read_to_end(&mut texels).map_err(|it| damaged(&it))?;
            Ok(texels.into())
        }
        Some(other) => Err(format!("it is supercompressed with {other:?}; save it with Zstandard, or with none")),
    }
}

/// The same file with its levels inflated. The transcoder would do that again for each layer, and with no limit.
fn without_zstd<'a>(file: &File<'a>, blank: &TextureData, stored: &Stored) -> Result<Cow<'a, [u8]>, String> {
    let header = file.header;
    if header.supercompression_scheme != Some(Scheme::Zstandard) {
        return Ok(file.bytes.into());
    }
    let mut bytes = file.bytes.to_vec();
    bytes[..Header::LENGTH].copy_from_slice(&Header { supercompression_scheme: None, ..header }.as_bytes());
    for number in 0..blank.mips {
        // No block that is transcoded has fewer texels or more bytes than the one that it becomes.
        let blocks = inflated(&header, file.level(number)?, stored.mip_bytes(blank, number))?;
        let (byte_offset, byte_length) = (bytes.len() as u64, blocks.len() as u64);
        let index = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length }.as_bytes();
        bytes[index_entry(number)..][..index.len()].copy_from_slice(&index);
        bytes.extend_from_slice(&blocks);
    }
    Ok(bytes.into())
}
