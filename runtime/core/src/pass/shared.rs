//! The resources that features share by name.

use std::sync::Arc;

use framewright_schema::{Diagnostic, unknown_name};
use rustc_hash::FxHashMap;

use super::{PassList, Source, View};
use crate::assets::{Assets, bad_declaration};

/// Every `shared` resource of the frame, by name.
#[derive(Default)]
pub(crate) struct SharedResources(FxHashMap<Arc<str>, View>);

impl SharedResources {
    /// Of two with the same name, the first is kept and the second reported.
    pub fn collect<'a>(&mut self, lists: impl Iterator<Item = &'a PassList>, assets: &mut Assets) {
        self.0.clear();
        for resource in lists.flat_map(|list| list.resources.shared()) {
            if self.0.entry(resource.name.clone()).or_insert(resource.view()).source != resource.view().source {
                let name = &resource.name;
                let message = format!("an earlier feature shares `{name}` too; rename this, or use \"@shared.{name}\"");
                assets.diagnostics.report(bad_declaration(message).at(resource.location.clone()));
            }
        }
    }

    pub fn get(&self, name: &str) -> Result<View, Diagnostic> {
        self.0.get(name).copied().ok_or_else(|| {
            let mut names: Vec<&str> = self.0.keys().map(|name| &**name).collect();
            names.sort_unstable();
            let unknown = unknown_name("shared resource", name, names);
            bad_declaration(format!("no feature declares `@shared.{name}` with `shared = true`: {unknown}"))
        })
    }

    pub(super) fn resolve(&self, view: &mut View, text: &str) -> Result<(), Diagnostic> {
        let Source::Shared(name) = view.source else { return Ok(()) };
        let found = self.get(&text[name.0.range()])?;
        (view.source, view.shape) = (found.source, found.shape);
        Ok(())
    }
}
