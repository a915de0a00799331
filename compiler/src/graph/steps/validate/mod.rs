//! Refuses declarations that cannot work, so that the later steps can index freely.

mod passes;
mod resources;

pub(super) use passes::{attachments, sharing};
pub(super) use resources::extent;

use super::{
    Structure,
    likeness::{Likeness, originals},
};
use crate::graph::{ResourceId, error::Fault};

/// Checks all that does not depend on a camera's size.
pub(super) fn declarations(structure: &Structure, likeness: &Likeness) -> Result<(), Fault> {
    for (index, declared) in originals(&structure.resources, &likeness.resources) {
        resources::resource(structure, declared)
            .map_err(|problem| Fault::Resource(ResourceId(index as u32), problem))?;
    }
    for history in &structure.histories {
        resources::history(structure, history).map_err(|problem| Fault::Resource(history.current, problem))?;
    }
    for (index, declared) in originals(&structure.batches, &likeness.batches) {
        passes::batch(structure, declared).map_err(|problem| Fault::Batch(index, problem))?;
    }
    Ok(())
}
