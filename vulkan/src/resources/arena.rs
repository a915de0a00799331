//! Storage behind generational handles, so that a stale handle is an error and never another's resource.

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    index: u32,
    generation: u32,
}

impl Key {
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index.wrapping_add(1))
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { index: (bits as u32).wrapping_sub(1), generation: (bits >> 32) as u32 }
    }
}

pub(crate) struct Arena<T> {
    entries: Vec<(u32, Option<T>)>,
    vacant: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), vacant: Vec::new() }
    }
}

#[cold]
fn stale() -> Error {
    Error::Invalid("the image or buffer has been destroyed".into())
}

impl<T> Arena<T> {
    pub fn insert(&mut self, value: T) -> Key {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push((0, None));
            self.entries.len() as u32 - 1
        });
        let (generation, entry) = &mut self.entries[index as usize];
        *entry = Some(value);
        Key { index, generation: *generation }
    }

    #[inline]
    pub fn get(&self, key: Key) -> Result<&T> {
        match self.entries.get(key.index as usize) {
            Some((generation, Some(value))) if *generation == key.generation => Ok(value),
            _ => Err(stale()),
        }
    }

    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Result<&mut T> {
        match self.entries.get_mut(key.index as usize) {
            Some((generation, Some(value))) if *generation == key.generation => Ok(value),
            _ => Err(stale()),
        }
    }

    pub fn remove(&mut self, key: Key) {
        if let Some(entry) = self.entries.get_mut(key.index as usize).filter(|entry| entry.0 == key.generation) {
            *entry = (key.generation.wrapping_add(1), None);
            self.vacant.push(key.index);
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().filter_map(|(_, entry)| entry.as_ref())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|(_, entry)| entry.as_mut())
    }
}
