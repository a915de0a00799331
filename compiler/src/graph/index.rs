//! Typed indices and ranges into flat arrays.

use std::ops::Range;

macro_rules! indices {
    ($($(#[$meta:meta])* $name:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its array.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )+};
}

indices! {
    /// A resource of this frame's declarations.
    ResourceId,
    /// A pass of this frame's declarations.
    PassId,
    /// An entry of [`Plan::physicals`](super::Plan::physicals).
    PhysicalId,
    /// An entry of [`Plan::nodes`](super::Plan::nodes).
    NodeId,
}

/// A run of entries in a flat array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first entry.
    pub start: u32,
    /// How many there are.
    pub len: u32,
}

impl Span {
    /// The entries from `start` up to `end`.
    #[inline]
    pub const fn between(start: usize, end: usize) -> Self {
        Self { start: start as u32, len: (end - start) as u32 }
    }

    /// The indices that it covers.
    #[inline]
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// Its part of `items`.
    #[inline]
    pub fn of<T>(self, items: &[T]) -> &[T] {
        &items[self.range()]
    }
}
