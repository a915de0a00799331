//! Refuses declarations that cannot work, so that the later steps can index freely.

mod passes;
mod resources;

pub(super) use passes::bindings;
pub(super) use resources::extent;

use super::Structure;
use crate::graph::{ResourceId, error::Fault};

/// Checks all that does not depend on a camera's size.
pub(super) fn declarations(structure: &Structure) -> Result<(), Fault> {
    for (index, declared) in structure.resources.iter().enumerate() {
        resources::resource(structure, declared)
            .map_err(|problem| Fault::Resource(ResourceId(index as u32), problem))?;
    }
    for history in &structure.histories {
        resources::history(structure, history).map_err(|problem| Fault::Resource(history.current, problem))?;
    }
    for (index, declared) in structure.batches.iter().enumerate() {
        passes::batch(structure, declared).map_err(|problem| Fault::Batch(index, problem))?;
    }
    Ok(())
}
