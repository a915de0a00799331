//! A list that is filled again each frame, and knows whether that changed it.

use std::sync::atomic::{AtomicU64, Ordering};

/// Each item is compared with the one that it replaces. So a steady frame writes nothing, and nobody has to compare
/// the list with a second copy.
#[derive(Debug)]
pub(super) struct Retained<T> {
    /// The list, and after it what is left of an earlier filling.
    items: Vec<T>,
    len: usize,
    /// Changes whenever an item is replaced, and is never that of another list.
    edition: u64,
}

/// Two lists with the same stamp are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stamp {
    edition: u64,
    len: usize,
}

fn new_edition() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl<T> Default for Retained<T> {
    fn default() -> Self {
        Self { items: Vec::new(), len: 0, edition: new_edition() }
    }
}

impl<T: Clone> Clone for Retained<T> {
    fn clone(&self) -> Self {
        Self { items: self.as_slice().to_vec(), len: self.len, edition: new_edition() }
    }
}

impl<T> Retained<T> {
    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, item: T)
    where
        T: PartialEq,
    {
        if !matches!(self.items.get(self.len), Some(old) if *old == item) {
            std::hint::cold_path();
            if self.len < self.items.len() {
                self.items.truncate(self.len);
                self.edition = new_edition();
            }
            self.items.push(item);
        }
        self.len += 1;
    }

    /// An item of this filling, to change it.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.edition = new_edition();
        self.items[..self.len].get_mut(index)
    }

    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.items[..self.len]
    }

    #[inline]
    pub fn stamp(&self) -> Stamp {
        Stamp { edition: self.edition, len: self.len }
    }
}
