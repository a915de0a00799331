//! How much memory a model may expand to.
//!
//! A few bytes of JSON can ask for any amount of zeros, or for the same data in any number of arrangements. So all
//! that is made from a file is charged, before it is allocated, to a budget that grows with the file's real size.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Result;

pub const BASE_BYTES: u64 = 256 << 20;
/// A regular mesh compresses to almost nothing, so its size says little about it.
const COMPRESSED_BASE_BYTES: u64 = 1 << 30;
const BYTES_PER_BYTE: u64 = 128;

pub struct Budget {
    pub limit_bytes: u64,
    spent_bytes: AtomicU64,
}

impl Budget {
    pub fn new(buffer_bytes: u64, is_compressed: bool) -> Self {
        let base = if is_compressed { COMPRESSED_BASE_BYTES } else { BASE_BYTES };
        Self { limit_bytes: base + BYTES_PER_BYTE * buffer_bytes, spent_bytes: AtomicU64::new(0) }
    }

    /// Accounts for `count` values of `T`.
    pub fn reserve<T>(&self, count: u64) -> Result<()> {
        let bytes = count.saturating_mul(size_of::<T>() as u64).min(self.limit_bytes + 1);
        if self.spent_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > self.limit_bytes {
            let limit = self.limit_bytes >> 20;
            return Err(format!("the model expands to more than {limit} MiB, the limit for a file of its size").into());
        }
        Ok(())
    }
}
