//! Materials' shaders whose colour goes through a pass's `finish` function.
//!
//! The function is first compiled into the shader that draws magenta. That checks it, tells what it returns, and stands
//! for it from then on. Each material's shader then gets a copy of its own with the same function, as it is needed.

use std::sync::Arc;

use framewright_schema::Diagnostic;

use super::{Assets, ShaderAsset, ShaderId, bad_declaration};
use crate::project::Place;

impl Assets {
    /// The shader that stands for the module at `path`, which may leave out its ending.
    pub(crate) fn find_finish(&mut self, from: &Place, path: &str) -> Result<Arc<ShaderAsset>, Diagnostic> {
        let endings = [".wgsl", ".wesl", ""].map(String::from);
        let file = self.project.find(&[from.clone(), Place::root_of(&from.root)], path, &endings, "WGSL module");
        let id = self.finish_with(ShaderId::ERROR, file.map_err(bad_declaration)?);
        Ok(self.shader(id).clone())
    }

    /// The copy of `shader` that ends as `finish` does, if it has been [made](Assets::make_finished).
    pub(crate) fn finished(&self, shader: ShaderId, finish: ShaderId) -> Option<ShaderId> {
        self.shaders.finished.get(self.shader(finish).finish.as_ref()?)?.get(&shader).copied()
    }

    pub(crate) fn make_finished(&mut self, shader: ShaderId, finish: ShaderId) {
        if let Some(file) = self.shader(finish).finish.clone() {
            self.finish_with(shader, file);
        }
    }

    fn finish_with(&mut self, shader: ShaderId, file: Place) -> ShaderId {
        let (plain, new) = (self.shader(shader).clone(), ShaderId(self.shaders.all.len() as u32));
        let id = *self.shaders.finished.entry(file.clone()).or_default().entry(shader).or_insert(new);
        if id == new {
            let (constants, finish) = (plain.constants.clone(), Some(file));
            let blank = ShaderAsset { constants, finish, ..ShaderAsset::blank(plain.folder.clone(), id) };
            let finished = self.timed(|assets| blank.load(&assets.project, &assets.limits));
            self.shaders.all.push(Arc::new(finished));
            self.shaders.used.insert(id);
            self.report_shader(id);
        }
        id
    }
}
