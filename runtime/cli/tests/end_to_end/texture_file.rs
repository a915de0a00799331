//! Writes KTX2 and DDS files.

/// `VkFormat` values.
pub const RGB8_SRGB: u32 = 29;
pub const RGBA8: u32 = 37;
pub const BC1: u32 = 133;
/// Basis Universal has none.
pub const UASTC: u32 = 0;

#[derive(Clone, Default)]
pub struct Ktx2 {
    pub format: u32,
    /// Width, height, depth and layers, of which the last two may be 0.
    pub size: [u32; 4],
    pub is_cube: bool,
    pub levels: Vec<Vec<u8>>,
    pub zstd: bool,
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|word| word.to_le_bytes()).collect()
}

impl Ktx2 {
    pub fn flat(format: u32, side: u32, levels: &[&[u8]]) -> Self {
        let levels = levels.iter().map(|level| level.to_vec()).collect();
        Self { format, size: [side, side, 0, 0], levels, ..Self::default() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        // One block with one sample, and a linear transfer function. Only its colour model differs between formats.
        let model = if self.format == UASTC { 166 } else { 1 };
        let descriptor =
            words(&[44, 0, 2 | 40 << 16, model | 1 << 8 | 1 << 16, 0x0303, 16, 0, 127 << 16 | 3 << 24, 0, 0, !0]);
        let (count, [width, height, depth, layers]) = (self.levels.len() as u32, self.size);
        let (faces, scheme) = (if self.is_cube { 6 } else { 1 }, if self.zstd { 2 } else { 0 });
        let header =
            [self.format, 1, width, height, depth, layers, faces, count, scheme, 80 + 24 * count, 44, 0, 0, 0, 0, 0, 0];
        let (mut file, mut data) = ([b"\xabKTX 20\xbb\r\n\x1a\n".to_vec(), words(&header)].concat(), descriptor);
        for level in &self.levels {
            let stored = if self.zstd { zstd(level) } else { level.clone() };
            file.extend(words(&[
                80 + 24 * count + data.len() as u32,
                0,
                stored.len() as u32,
                0,
                level.len() as u32,
                0,
            ]));
            data.extend(stored);
        }
        [file, data].concat()
    }
}

/// A frame with a window of 128 KiB and one raw block.
fn zstd(bytes: &[u8]) -> Vec<u8> {
    [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x38], &((bytes.len() as u32) << 3 | 1).to_le_bytes()[..3], bytes].concat()
}

/// A UASTC block of one colour.
pub fn uastc(color: [u8; 4]) -> [u8; 16] {
    (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes()
}

/// A BC1 block whose left half is one 5:6:5 colour and whose right half is another, smaller one.
pub fn bc1(left: u16, right: u16) -> Vec<u8> {
    [&left.to_le_bytes()[..], &right.to_le_bytes(), &[0x50; 4]].concat()
}

pub enum DdsFormat {
    FourCc(&'static [u8; 4]),
    /// Three bytes, blue first.
    Bgr,
    Dxgi {
        format: u32,
        layers: u32,
    },
}

/// `caps2` marks a cube or a volume.
pub fn dds(format: DdsFormat, [width, height, depth]: [u32; 3], mips: u32, caps2: u32, texels: &[u8]) -> Vec<u8> {
    let code = |letters: &[u8; 4]| [32, 4, u32::from_le_bytes(*letters), 0, 0, 0, 0, 0];
    let (pixel_format, newer) = match format {
        DdsFormat::FourCc(letters) => (code(letters), vec![]),
        DdsFormat::Bgr => ([32, 0x40, 0, 24, 0xff_0000, 0xff00, 0xff, 0], vec![]),
        DdsFormat::Dxgi { format, layers } => (code(b"DX10"), vec![format, 3, 0, layers, 0]),
    };
    let header = [
        &[124, 0x82_1007, height, width, 0, depth, mips][..],
        &[0; 11],
        &pixel_format,
        &[0x1000, caps2, 0, 0, 0],
        &newer,
    ];
    [b"DDS ", &words(&header.concat())[..], texels].concat()
}

pub const DDS_CUBE: u32 = 0xfe00;
pub const DDS_VOLUME: u32 = 0x20_0000;

/// One small file for each reader and each path through it.
pub fn examples() -> Vec<Vec<u8>> {
    let (block, solid) = (bc1(0xf800, 0x001f), uastc([9, 99, 199, 255]));
    vec![
        Ktx2::flat(RGB8_SRGB, 2, &[&[7; 12], &[9; 3]]).bytes(),
        Ktx2 { zstd: true, is_cube: true, ..Ktx2::flat(BC1, 4, &[&block.repeat(6)]) }.bytes(),
        Ktx2::flat(UASTC, 4, &[&solid, &solid]).bytes(),
        Ktx2 { zstd: true, ..Ktx2::flat(UASTC, 4, &[&solid]) }.bytes(),
        dds(DdsFormat::FourCc(b"DXT1"), [4, 4, 0], 3, DDS_CUBE, &block.repeat(18)),
        dds(DdsFormat::Bgr, [1, 1, 2], 1, DDS_VOLUME, &[5; 6]),
        dds(DdsFormat::Dxgi { format: 95, layers: 2 }, [3, 3, 0], 1, 0, &solid.repeat(2)),
    ]
}
