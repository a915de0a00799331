//! Compiles shaders while frames go on.

use rustc_hash::FxHashSet;

use super::{Assets, ShaderAsset, ShaderId};
use crate::project::{AssetKind, Place};

impl Assets {
    /// Starts to compile each shader that one of `words` names, for an asset in the folder `from`. Most name none.
    pub(crate) fn compile_in_background(&mut self, from: Place, words: Vec<String>) {
        let (project, limits) = (self.project.clone(), self.limits.clone());
        let mut known: FxHashSet<Place> = self.shaders.ids.keys().cloned().collect();
        self.shaders.compiling.push(self.workers.spawn(move || {
            let named = words.iter().flat_map(|word| {
                [AssetKind::Shader, AssetKind::ComputeShader].map(|kind| project.find_asset(&from, word, &[kind]).ok())
            });
            let new = named.flatten().filter(|folder| known.insert(folder.clone()));
            new.map(|folder| ShaderAsset::blank(folder, ShaderId::ERROR).load(&project, &limits)).collect()
        }));
    }

    /// Takes in the shaders that are done, or with `wait` all of them. It says whether none is left.
    pub(crate) fn collect_shaders(&mut self, wait: bool) -> bool {
        self.collect_variants(wait);
        let mut done = Vec::new();
        self.shaders.compiling.retain_mut(|task| {
            let shaders = if wait { task.wait() } else { task.poll() };
            shaders.map(|shaders| done.extend(shaders)).is_none()
        });
        for shader in done {
            // Something may have needed it sooner.
            if !self.shaders.ids.contains_key(&shader.folder) {
                let id = ShaderId(self.shaders.all.len() as u32);
                self.shaders.add(ShaderAsset { id, base: id, ..shader });
            }
        }
        self.shaders.compiling.is_empty()
    }
}
