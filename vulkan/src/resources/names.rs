//! How a frame names what [`Resources`](super::Resources) holds.

use framewright_schema::{Compare, Filter, Wrap};

use super::arena::Key;

/// An image of a [`Resources`](super::Resources).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId(pub(super) Key);

/// A buffer of a [`Resources`](super::Resources).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub(super) Key);

/// A buffer of a [`Resources`](super::Resources) that the CPU reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReadbackId(pub(super) Key);

macro_rules! bits {
    ($($id:ident),+) => {$(
        impl $id {
            /// As a number that is never 0, for a host in another language.
            pub fn to_bits(self) -> u64 {
                self.0.to_bits()
            }

            /// The other way. A number that is no handle gives a stale one.
            pub fn from_bits(bits: u64) -> Self {
                Self(Key::from_bits(bits))
            }
        }
    )+};
}

bits!(ImageId, BufferId, ReadbackId);

/// How an image is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerDesc {
    /// The filter where a texel is larger than a pixel.
    pub mag: Filter,
    /// The filter where it is smaller.
    pub min: Filter,
    /// The filter between mips. Without one, only the first mip is read.
    pub mip: Option<Filter>,
    /// What is read outside 0 to 1 on each axis.
    pub wrap: [Wrap; 3],
    /// Above 1, filters anisotropically up to this many times, if the device can and the filters are linear.
    pub anisotropy: u8,
    /// Makes it a comparison sampler.
    pub compare: Option<Compare>,
}

impl SamplerDesc {
    /// One filter and one wrap mode throughout.
    pub const fn new(filter: Filter, wrap: Wrap) -> Self {
        Self { mag: filter, min: filter, mip: Some(filter), wrap: [wrap; 3], anisotropy: 1, compare: None }
    }
}
