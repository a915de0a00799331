//! The Vulkan formats that WGSL has no name for: compressed, 64-bit, packed, stencil-only and video ones.

use super::SampleType;

/// The first value and the count of each run of formats that Vulkan or one of its extensions defines.
const RUNS: [(i32, u8); 10] = [
    (1, 184),
    (PVRTC, 8),
    (ASTC_HDR, 14),
    (VIDEO, 34),
    (ASTC_3D, 30),
    (VIDEO_444, 4),
    (PACKED_4444, 2),
    (OPTICAL_FLOW, 1),
    (MAINTENANCE_5, 2),
    (PADDED, 14),
];

const PVRTC: i32 = 1_000_054_000;
const ASTC_HDR: i32 = 1_000_066_000;
const VIDEO: i32 = 1_000_156_000;
const ASTC_3D: i32 = 1_000_288_000;
const VIDEO_444: i32 = 1_000_330_000;
const PACKED_4444: i32 = 1_000_340_000;
const OPTICAL_FLOW: i32 = 1_000_464_000;
const MAINTENANCE_5: i32 = 1_000_470_000;
const PADDED: i32 = 1_000_609_000;

pub(super) const STENCIL_8: i32 = 127;
pub(super) const DEPTH_16_STENCIL_8: i32 = 128;

#[rustfmt::skip]
const ASTC_BLOCKS: [[u32; 3]; 24] = [
    [4, 4, 1], [5, 4, 1], [5, 5, 1], [6, 5, 1], [6, 6, 1], [8, 5, 1], [8, 6, 1],
    [8, 8, 1], [10, 5, 1], [10, 6, 1], [10, 8, 1], [10, 10, 1], [12, 10, 1], [12, 12, 1],
    [3, 3, 3], [4, 3, 3], [4, 4, 3], [4, 4, 4], [5, 4, 4], [5, 5, 4], [5, 5, 5], [6, 5, 5], [6, 6, 5], [6, 6, 6],
];

/// A `VkFormat` with no name of its own here. Get one from [`Format::from_any_vk`](super::Format::from_any_vk).
///
/// It is two bytes, and not the value itself, because each frame compares the format of every image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OtherFormat {
    run: u8,
    offset: u8,
}

impl OtherFormat {
    pub(super) fn new(value: i32) -> Option<Self> {
        (0..).zip(RUNS).find_map(|(run, (first, count))| {
            let offset = u8::try_from(value.checked_sub(first)?).ok()?;
            (offset < count).then_some(Self { run, offset })
        })
    }

    pub(super) const fn vk(self) -> i32 {
        self.first() + self.offset as i32
    }

    const fn first(self) -> i32 {
        RUNS[self.run as usize].0
    }

    /// The width, height and depth of a block, and its bytes. For a video format the bytes are an upper bound.
    #[inline(never)]
    pub(super) const fn block(self) -> ([u32; 3], u32) {
        const TEXEL: [u32; 3] = [1; 3];
        match (self.first(), self.offset) {
            (PVRTC, offset) => (if offset % 2 == 0 { [8, 4, 1] } else { [4, 4, 1] }, 8),
            (ASTC_HDR, offset) => (ASTC_BLOCKS[offset as usize], 16),
            (ASTC_3D, offset) => (ASTC_BLOCKS[14 + offset as usize / 3], 16),
            (PADDED, offset @ ..12) => (TEXEL, 2 << (offset % 3)),
            (MAINTENANCE_5, 1) => (TEXEL, 1),
            (VIDEO, 7 | 17) | (PACKED_4444 | MAINTENANCE_5, _) => (TEXEL, 2),
            (VIDEO, 0..=6 | 8 | 18) | (OPTICAL_FLOW, _) => (TEXEL, 4),
            (VIDEO | VIDEO_444 | PADDED, _) => (TEXEL, 8),
            _ => match self.vk() {
                1 | 9..=15 | STENCIL_8 => (TEXEL, 1),
                2..=8 | 16..=22 | 70..=76 => (TEXEL, 2),
                23..=36 | DEPTH_16_STENCIL_8 => (TEXEL, 3),
                84..=90 => (TEXEL, 6),
                91..=97 | 110..=112 => (TEXEL, 8),
                104..=106 => (TEXEL, 12),
                113..=115 => (TEXEL, 16),
                116..=118 => (TEXEL, 24),
                119..=121 => (TEXEL, 32),
                131..=134 | 139 | 140 | 147..=150 | 153 | 154 => ([4, 4, 1], 8),
                135..=156 => ([4, 4, 1], 16),
                astc @ 157.. => (ASTC_BLOCKS[(astc as usize - 157) / 2], 16),
                _ => (TEXEL, 4),
            },
        }
    }

    /// Vulkan lists the plain formats in families, with the integer ones at the same places in each.
    #[inline(never)]
    pub(super) const fn sample_type(self) -> SampleType {
        let place = match self.vk() {
            STENCIL_8 | DEPTH_16_STENCIL_8 => return SampleType::Depth,
            value @ 9..=57 => (value - 9) % 7,
            value @ 58..=69 => (value - 58) % 6,
            value @ 70..=97 => (value - 70) % 7,
            value @ 98..=121 => (value - 98) % 3 + 4,
            _ if self.first() == PADDED && self.offset < 9 => return SampleType::Uint,
            _ => 0,
        };
        match place {
            4 => SampleType::Uint,
            5 => SampleType::Sint,
            _ => SampleType::Float,
        }
    }

    pub(super) const fn is_video(self) -> bool {
        matches!((self.first(), self.offset), (VIDEO, 0..=6 | 9..=16 | 19..) | (VIDEO_444, _) | (PADDED, 12..))
    }
}
