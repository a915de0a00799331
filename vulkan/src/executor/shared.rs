//! What every thread that records a frame reads.

use super::{desk::Desks, program::Program, queries::Sheet, secondaries::Secondaries, targets::Targets};
use crate::{
    Resources,
    graph::{Compiled, Declarations},
};

pub(super) struct Shared<'a> {
    pub number: u64,
    pub frame: &'a Declarations,
    pub compiled: &'a Compiled,
    pub program: &'a Program,
    pub targets: &'a Targets,
    pub resources: &'a Resources,
    pub desks: &'a Desks,
    pub secondaries: &'a Secondaries,
    /// The frame's queries, if it measures anything.
    pub sheet: Option<&'a Sheet>,
}
