//! The tables in which [`Assets`](super::Assets) keeps its shaders, textures, materials and models.

use std::sync::Arc;

use framewright_schema::{Constants, Diagnostic, Limits, TextureId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Material, MaterialId, ShaderAsset, ShaderId, Texture, TextureData, texture::TextureFile};
use crate::{
    project::{Place, Project},
    task::Task,
};

pub(super) struct Shaders {
    pub all: Vec<Arc<ShaderAsset>>,
    pub ids: FxHashMap<Place, ShaderId>,
    /// The variants of each shader that has any.
    pub variants: FxHashMap<ShaderId, Vec<ShaderId>>,
    /// Those that are being compiled in the background, each with its base and its constants.
    pub pending: Vec<(ShaderId, Constants, Task<ShaderAsset>)>,
    /// Those that were compiled ahead of need report nothing until they are asked for.
    pub used: FxHashSet<ShaderId>,
    /// For each module with a `finish` function, the copy of each shader that ends in it.
    pub finished: FxHashMap<Place, FxHashMap<ShaderId, ShaderId>>,
    /// Those that are being compiled in the background, and have no ids yet.
    pub compiling: Vec<Task<Vec<ShaderAsset>>>,
}

impl Shaders {
    pub fn new(project: &Project) -> Self {
        let folder = project.builtins().child("error.shader");
        let error = ShaderAsset::blank(folder.clone(), ShaderId::ERROR).load(project, &Limits::default());
        let ids = FxHashMap::from_iter([(folder, ShaderId::ERROR)]);
        let (variants, pending, used, finished, compiling) = Default::default();
        Self { all: vec![Arc::new(error)], ids, variants, pending, used, finished, compiling }
    }

    pub fn add(&mut self, shader: ShaderAsset) {
        self.ids.insert(shader.folder.clone(), shader.id);
        self.all.push(Arc::new(shader));
    }
}

#[derive(Default)]
pub(super) struct Textures {
    pub all: FxHashMap<TextureId, Texture>,
    pub files: FxHashMap<TextureFile, TextureId>,
    /// So that a damaged file is decoded once, and not in every frame.
    pub damaged: FxHashMap<TextureFile, Diagnostic>,
    pub next_id: u32,
    pub dropped: Vec<TextureId>,
    /// Whether any may have lost its last user.
    pub needs_sweep: bool,
}

impl Textures {
    pub fn insert(&mut self, name: String, data: TextureData, file: Option<TextureFile>) -> TextureId {
        let id = TextureId(self.next_id);
        self.next_id += 1;
        self.files.extend(file.clone().map(|file| (file, id)));
        self.all.insert(id, Texture { id, generation: 0, name, data, host: None, file, holders: 0 });
        self.needs_sweep = true;
        id
    }
}

#[derive(Default)]
pub(super) struct Materials {
    /// Shared with the hooks that read them, which copy one before they change it.
    pub all: FxHashMap<MaterialId, Arc<Material>>,
    /// A key that a running hook has just created is here before its material is in `all`.
    pub ids: FxHashMap<Arc<str>, MaterialId>,
    /// The asset's folder, for those that have one.
    pub folders: FxHashMap<MaterialId, Place>,
    /// Those whose uniform may differ from an earlier frame's.
    pub moving: FxHashSet<MaterialId>,
    /// Those that may have [links](super::Link).
    pub linked: FxHashSet<MaterialId>,
    pub next_id: u32,
}

impl Materials {
    pub fn store(&mut self, id: MaterialId, material: Arc<Material>) {
        self.linked.remove(&id);
        self.linked.extend(Some(id).filter(|_| !material.links.is_empty()));
        self.all.insert(id, material);
        self.moving.insert(id);
    }

    pub fn bound_textures(&self) -> impl Iterator<Item = TextureId> {
        self.all.values().flat_map(|material| {
            let given = material.source.assignments.iter().filter_map(|assignment| match assignment.value {
                Value::Texture(id) => Some(id),
                _ => None,
            });
            material.textures().iter().flatten().copied().chain(given)
        })
    }
}

/// Names a model file for as long as its [`Assets`] live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ModelId(pub u32);

pub(crate) struct ModelFile {
    pub place: Place,
    /// Every file that it was read from. It is empty until it is read, and again once one of them has changed.
    pub files: Vec<String>,
}
