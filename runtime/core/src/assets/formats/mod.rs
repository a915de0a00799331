//! Texture files that hold more than one picture, or hold it as a GPU stores it.
//!
//! Each reader first checks the shape that the header claims, so that a damaged or hostile file is refused before
//! anything of that size is allocated.

mod basis;
mod blocks;
mod cube;
mod dds;
mod ktx2;
mod shape;
mod stored;

use std::panic::{AssertUnwindSafe, catch_unwind};

use framewright_schema::Limits;

use super::TextureData;

const KTX1_MAGIC: &[u8] = b"\xabKTX 11";

impl TextureData {
    /// Decodes a PNG, JPEG, HDR, EXR, KTX2 or DDS file. The last two keep their own mips, layers and compressed blocks,
    /// and the others get mips. `srgb` says that the file holds colours and not data, unless it says that it is linear.
    pub fn decode(bytes: &[u8], srgb: bool, limits: &Limits) -> Result<Self, String> {
        let read = match bytes {
            _ if bytes.starts_with(&::ktx2::MAGIC) => ktx2::read,
            _ if bytes.starts_with(b"DDS ") => dds::read,
            _ if bytes.starts_with(KTX1_MAGIC) => return Err("this is a KTX 1 file; convert it to KTX2".into()),
            _ => return Self::from_image(bytes, srgb, limits),
        };
        // The transcoder and the inflater do not promise to survive every damaged file.
        catch_unwind(AssertUnwindSafe(|| read(bytes, srgb, limits)))
            .unwrap_or_else(|_| Err("this texture is damaged".into()))
    }
}
