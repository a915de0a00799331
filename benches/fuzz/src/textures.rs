//! KTX2, DDS and `.cube` files.

use framewright::{assets::TextureData, schema::Limits};

use crate::texture_file::examples;

pub fn seeds() -> Vec<Vec<u8>> {
    let table = b"TITLE \"grey\"\nDOMAIN_MIN 0 0 0\nLUT_1D_SIZE 2\n0 0 0\n1 1 1 # white\n";
    [examples(), vec![table.to_vec()]].concat()
}

pub fn run(bytes: &[u8]) {
    let limits = Limits { image_side: 256, ..Limits::default() };
    for texture in [TextureData::decode(bytes, true, &limits), TextureData::from_cube(bytes, &limits)].iter().flatten()
    {
        let mips: usize = (0..texture.mips).map(|level| texture.mip(level).len()).sum();
        assert!(mips > 0 && mips == texture.pixels.len());
        assert_eq!(texture.decompressed().is_some(), texture.format.is_bc());
    }
}
