//! Part of a buffer, as descriptors and commands take it.

use ash::vk;

/// Part of a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BufferRange {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// The first byte.
    pub offset: u64,
    /// How many bytes.
    pub bytes: u64,
}

impl BufferRange {
    /// All but its first bytes.
    pub fn skip(self, bytes: u64) -> Self {
        let bytes = bytes.min(self.bytes);
        Self { offset: self.offset + bytes, bytes: self.bytes - bytes, ..self }
    }

    /// No more than its first bytes.
    pub fn take(self, bytes: u64) -> Self {
        Self { bytes: bytes.min(self.bytes), ..self }
    }
}
