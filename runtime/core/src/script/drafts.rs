//! A hook's own view of the materials. It sees its changes at once; others see them when they are committed.

use std::sync::Arc;

use framewright_schema::{Code, Diagnostic, route};
use rustc_hash::FxHashMap;

use super::{caches::remember, world::Loader};
use crate::assets::{Assets, Assignment, Material, MaterialId, MaterialSource, bad_declaration};

struct Draft {
    material: Arc<Material>,
    created: bool,
    destroyed: bool,
    /// Replayed one by one, so that two hooks can set different names of one material.
    changes: FxHashMap<String, Assignment>,
}

#[derive(Default)]
pub(super) struct Drafts {
    ids: FxHashMap<Box<str>, MaterialId>,
    /// The materials that this hook has touched.
    drafts: FxHashMap<MaterialId, Draft>,
    /// Their ids, in the order that it touched them.
    order: Vec<MaterialId>,
    /// Those that the script has created, with roughly their bytes.
    owned: FxHashMap<MaterialId, usize>,
    owned_bytes: usize,
    /// How many it has created with no key.
    pub unnamed: u64,
}

impl Drafts {
    /// The material with this key or identity.
    #[inline]
    pub fn get(&mut self, name: &str, loader: Loader<'_, '_>) -> Result<(MaterialId, &Arc<Material>), Diagnostic> {
        self.draft(name, loader).map(|(id, draft)| (id, &draft.material))
    }

    fn draft(&mut self, name: &str, loader: Loader<'_, '_>) -> Result<(MaterialId, &mut Draft), Diagnostic> {
        let known = self.ids.get(name).copied();
        let id = match known.filter(|id| self.drafts.contains_key(id)) {
            Some(id) => id,
            None => loader.with(|assets| self.fetch(name, known, assets, loader))?,
        };
        let draft = self.drafts.get_mut(&id).filter(|draft| !draft.destroyed);
        Ok((id, draft.ok_or_else(|| bad_declaration(format!("the material `{name}` was destroyed")))?))
    }

    fn fetch(
        &mut self,
        name: &str,
        known: Option<MaterialId>,
        assets: &mut Assets,
        loader: Loader<'_, '_>,
    ) -> Result<MaterialId, Diagnostic> {
        let id = match known.filter(|&id| assets.material(id).is_some()) {
            Some(id) => id,
            None => match assets.material_id(name).filter(|id| self.drafts.contains_key(id)) {
                Some(created_here) => created_here,
                None => assets.find_material(loader.folder, name)?,
            },
        };
        if known != Some(id) {
            remember(&mut self.ids, name, id);
        }
        if let Some(material) = assets.material(id).filter(|_| !self.drafts.contains_key(&id)) {
            self.begin(id, material.clone(), false);
        }
        Ok(id)
    }

    fn begin(&mut self, id: MaterialId, material: Arc<Material>, created: bool) {
        if self
            .drafts
            .insert(id, Draft { material, created, destroyed: false, changes: FxHashMap::default() })
            .is_none()
        {
            self.order.push(id);
        }
    }

    /// Creates a material whose values took `copied` bytes, and gives its bytes beyond those.
    pub fn create(
        &mut self,
        key: &str,
        source: MaterialSource,
        creator: u64,
        copied: usize,
        loader: Loader<'_, '_>,
    ) -> Result<usize, Diagnostic> {
        let (id, mut material) = loader.with(|assets| assets.prepare_material(key, source))?;
        material.creator = Some(creator);
        let own_bytes = size_of::<Material>() + key.len() + 3 * material.uniform().len();
        self.owned_bytes += copied + own_bytes;
        self.owned_bytes -= self.owned.insert(id, copied + own_bytes).unwrap_or(0);
        remember(&mut self.ids, key, id);
        self.begin(id, Arc::new(material), true);
        let limits = &loader.world.limits;
        let too_many =
            |drafts: &Self| drafts.owned.len() > limits.feature_objects || drafts.owned_bytes > limits.vm_bytes;
        if too_many(self) {
            // Others may have destroyed or replaced some.
            let still_ours =
                |assets: &Assets, id| assets.material(id).is_some_and(|material| material.creator == Some(creator));
            loader.with(|assets| self.owned.retain(|&id, _| self.drafts.contains_key(&id) || still_ours(assets, id)));
            self.owned_bytes = self.owned.values().sum();
        }
        if too_many(self) {
            let (count, bytes) = (limits.feature_objects, limits.vm_bytes >> 20);
            return Err(Diagnostic::new(
                Code::ScriptLimit,
                format!("it holds more than {count} materials, or {bytes} MiB of them"),
            ));
        }
        Ok(own_bytes)
    }

    /// As [`Material::assign`].
    pub fn assign(&mut self, name: &str, assignment: Assignment, loader: Loader<'_, '_>) -> Result<bool, Diagnostic> {
        let (_, draft) = self.draft(name, loader)?;
        let taken = loader.with(|assets| Arc::make_mut(&mut draft.material).assign(assets, assignment.clone()))?;
        if taken && !draft.created {
            let (_, name) = route(draft.material.schema(), &assignment.key, false);
            draft.changes.insert(name.to_owned(), assignment);
        }
        Ok(taken)
    }

    /// Destroys a material, and says whether there was one.
    pub fn destroy(&mut self, name: &str, loader: Loader<'_, '_>) -> bool {
        let Ok((id, draft)) = self.draft(name, loader) else { return false };
        draft.destroyed = true;
        self.owned_bytes -= self.owned.remove(&id).unwrap_or(0);
        true
    }

    pub fn commit(&mut self, assets: &mut Assets) {
        for id in self.order.drain(..) {
            let Some(Draft { material, created, destroyed, changes }) = self.drafts.remove(&id) else { continue };
            if created {
                assets.put_material(id, material);
            }
            // An earlier hook may have destroyed or replaced it, and then these have nothing to apply to.
            changes.into_values().for_each(|change| drop(assets.assign(id, change)));
            if destroyed {
                assets.destroy_material(id);
            }
        }
    }

    pub fn forget_lookups(&mut self) {
        self.ids.clear();
    }

    pub fn adopt(&mut self, old: Self) {
        self.owned.extend(old.owned);
        self.owned_bytes = self.owned.values().sum();
    }

    /// Destroys those that `creator` made and nobody has replaced.
    pub fn release(self, creator: u64, assets: &mut Assets) {
        for id in self.owned.into_keys() {
            if assets.material(id).is_some_and(|material| material.creator == Some(creator)) {
                assets.destroy_material(id);
            }
        }
    }
}
