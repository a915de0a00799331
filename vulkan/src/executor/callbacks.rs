//! A closure for each pass, for hosts that prefer that to one callback and tags.

use super::PassContext;
use crate::{Result, graph::PassId};

type Callback<'a> = Box<dyn FnMut(&mut PassContext<'_>) -> Result<()> + 'a>;

/// One frame's record callbacks. Each closure that captures anything costs an allocation.
#[derive(Default)]
pub struct Callbacks<'a> {
    by_pass: Vec<Option<Callback<'a>>>,
}

impl<'a> Callbacks<'a> {
    /// Sets what a pass records. It is called once for each camera that the pass runs for.
    pub fn on(&mut self, pass: PassId, callback: impl FnMut(&mut PassContext<'_>) -> Result<()> + 'a) {
        if self.by_pass.len() <= pass.index() {
            self.by_pass.resize_with(pass.index() + 1, || None);
        }
        self.by_pass[pass.index()] = Some(Box::new(callback));
    }

    /// Calls a pass's closure. A pass without one records nothing, though its attachments are still cleared.
    pub fn run(&mut self, context: &mut PassContext<'_>) -> Result<()> {
        match self.by_pass.get_mut(context.pass.index()) {
            Some(Some(callback)) => callback(context),
            _ => Ok(()),
        }
    }
}
