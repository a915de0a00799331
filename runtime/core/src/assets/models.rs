//! The model files that passes name as their `mesh`. Only a host knows how to read one.

use framewright_schema::Diagnostic;

use super::{
    Assets, bad_declaration,
    tables::{ModelFile, ModelId},
};
use crate::project::{Changes, Place};

impl Assets {
    pub(crate) fn find_model(&mut self, from: &Place, path: &str) -> Result<ModelId, Diagnostic> {
        let place = self.project.find_file(from, path, "model").map_err(bad_declaration)?;
        let index = self.models.iter().position(|known| known.place == place).unwrap_or_else(|| {
            self.models.push(ModelFile { place, files: Vec::new() });
            self.models.len() - 1
        });
        Ok(ModelId(index as u32))
    }

    pub(super) fn reload_models(&mut self, changes: &Changes) -> bool {
        let stale = self.models.iter_mut().filter(|model| model.files.iter().any(|file| changes.touch(file)));
        stale.map(|model| model.files.clear()).count() > 0
    }
}
