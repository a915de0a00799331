//! Finds the runs of resources and of passes that are alike, such as a blur's steps or decals with a texture each.
//!
//! What follows from a declaration alone is then checked and worked out only for the first of its run.

use super::{Structure, structure::Batch};
use crate::graph::{ResourceId, Use};

#[derive(Default)]
pub(super) struct Likeness {
    /// For each resource, the first of the run of equal ones that it is in.
    pub resources: Vec<u32>,
    /// For each batch, the first of its run. Those differ only in which of some equal resources each use names.
    pub batches: Vec<u32>,
}

impl Likeness {
    /// Nothing is validated yet, so a use may name no resource.
    pub fn find(&mut self, structure: &Structure) {
        firsts_of_runs(&structure.resources, &mut self.resources, |one, other| one == other);
        let first_of = |used: &Use| self.resources.get(used.resource.index());
        let alike = |(one, other): (&Use, &Use)| {
            let unnamed = |used: &Use| Use { resource: ResourceId(0), ..*used };
            unnamed(one) == unnamed(other) && first_of(one) == first_of(other)
        };
        firsts_of_runs(&structure.batches, &mut self.batches, |one: &Batch, other: &Batch| {
            let (uses, others) = (one.uses.of(&structure.uses), other.uses.of(&structure.uses));
            (one.key, uses.len()) == (other.key, others.len())
                && !(one.has_states || other.has_states)
                && uses.iter().zip(others).all(alike)
        });
    }
}

#[inline(always)]
fn firsts_of_runs<T>(items: &[T], firsts: &mut Vec<u32>, are_alike: impl Fn(&T, &T) -> bool) {
    firsts.clear();
    firsts.resize(items.len(), 0);
    for index in 1..items.len() {
        firsts[index] = if are_alike(&items[index - 1], &items[index]) { firsts[index - 1] } else { index as u32 };
    }
}

/// The items that start a run, each with its index.
#[inline]
pub(super) fn originals<'a, T>(items: &'a [T], firsts: &'a [u32]) -> impl Iterator<Item = (usize, &'a T)> {
    (0..)
        .zip(items)
        .zip(firsts)
        .filter_map(|((index, item), &first)| (index == first as usize).then_some((index, item)))
}
