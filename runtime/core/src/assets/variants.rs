//! A shader with other values for its `override`s and flags.
//!
//! Each variant is a shader asset of its own, with the schema and the uniform's layout of its *base*, which is the
//! shader with no constants. So nothing that draws, proves or reloads a shader needs to know of variants.
//!
//! With background builds, a new variant is compiled on another thread, and whoever asks for it meanwhile is given the
//! most similar one that is ready.

use std::sync::Arc;

use framewright_schema::{Constant, Constants, Diagnostic};

use super::{Assets, MaterialSource, ShaderAsset, ShaderId, require};

/// Of one shader. Each takes a compilation and its own pipelines, and lives as long as the assets do.
const MOST_VARIANTS: usize = 256;
const MOST_CONSTANTS: usize = 256;

impl Assets {
    /// The variant of a shader with these constants, on top of any that it has. If it does not compile, that is reported
    /// and it still has an id.
    pub fn load_variant(&mut self, shader: ShaderId, constants: &Constants) -> Result<ShaderId, Diagnostic> {
        let variant = self.vary(self.shader(shader).clone(), constants, false)?;
        variant.misfits.iter().for_each(|warning| self.diagnostics.report(warning.clone()));
        Ok(variant.id)
    }

    /// A material's shader, if there is one. With constants that do not fit, it is the base beside an error.
    pub(super) fn shader_of(&mut self, source: &MaterialSource) -> (Option<Arc<ShaderAsset>>, Option<Diagnostic>) {
        let Ok(base) = self.find_shader(&source.folder, &source.shader, false) else { return (None, None) };
        match self.vary(base.clone(), &source.constants, true) {
            Ok(variant) => (Some(variant), None),
            Err(error) => (Some(base), Some(error.at(source.location.clone()))),
        }
    }

    fn vary(
        &mut self,
        shader: Arc<ShaderAsset>,
        with: &Constants,
        can_wait: bool,
    ) -> Result<Arc<ShaderAsset>, Diagnostic> {
        self.find_variant(shader, can_wait, || with.iter().map(|(name, &value)| (name.as_str(), value)))
    }

    /// As [`Assets::load_variant`], but allocates nothing for a known one and leaves its warnings to the caller. One
    /// that `can_wait` for a later frame may get a stand-in.
    pub(crate) fn find_variant<'n, I: Iterator<Item = (&'n str, Constant)>>(
        &mut self,
        shader: Arc<ShaderAsset>,
        can_wait: bool,
        given: impl Fn() -> I,
    ) -> Result<Arc<ShaderAsset>, Diagnostic> {
        // What does not compile has no layout for a variant to share.
        if given().next().is_none() || shader.compiled.is_none() {
            return Ok(shader);
        }
        require!(given().count() <= MOST_CONSTANTS, "`constants` takes up to {MOST_CONSTANTS} names");
        let inherited = shader.constants.iter().map(|(name, &value)| (name.as_str(), value));
        let inherited = inherited.filter(|(name, _)| given().all(|(own, _)| own != *name));
        let count = given().count() + inherited.clone().count();
        let is_wanted = |&id: &ShaderId| {
            let has = &self.shader(id).constants;
            has.len() == count
                && given().all(|(name, value)| has.get(name) == Some(&value))
                && inherited.clone().all(|(name, value)| has.get(name) == Some(&value))
        };
        let known = self.shaders.variants.get(&shader.base).and_then(|ids| ids.iter().copied().find(is_wanted));
        let id = match known {
            Some(id) => id,
            None => {
                let mut constants = shader.constants.clone();
                constants.extend(given().map(|(name, value)| (name.to_owned(), value)));
                self.start_variant(shader.base, constants, can_wait && self.in_background)?
            }
        };
        let variant = self.shader(id);
        variant
            .misfits
            .iter()
            .find(|misfit| misfit.is_error())
            .map_or_else(|| Ok(variant.clone()), |it| Err(it.clone()))
    }

    #[cold]
    fn start_variant(&mut self, base: ShaderId, constants: Constants, can_wait: bool) -> Result<ShaderId, Diagnostic> {
        let (of, stand_in) = (self.shader(base).clone(), self.most_similar(base, &constants));
        let pending = self.shaders.pending.iter().filter(|(of, ..)| *of == base);
        if can_wait && pending.clone().any(|(_, wanted, _)| *wanted == constants) {
            return Ok(stand_in);
        }
        require!(
            pending.count() + self.shaders.variants.get(&base).map_or(0, Vec::len) < MOST_VARIANTS,
            "`{}` already has {MOST_VARIANTS} variants, which is the limit; make a value that keeps changing a property",
            of.identity
        );
        let blank = ShaderAsset { constants: constants.clone(), ..ShaderAsset::blank(of.folder.clone(), base) };
        if !can_wait {
            let variant = self.timed(|assets| blank.load(&assets.project, &assets.limits));
            return Ok(self.add_variant(variant));
        }
        let (project, limits) = (self.project.clone(), self.limits.clone());
        let blank = ShaderAsset { stand_in: Some(stand_in), ..blank };
        self.shaders.pending.push((base, constants, self.workers.spawn(move || blank.load(&project, &limits))));
        Ok(stand_in)
    }

    /// The working variant that agrees with most of `constants`, and of those the latest.
    fn most_similar(&self, base: ShaderId, constants: &Constants) -> ShaderId {
        let variants = self.shaders.variants.get(&base).into_iter().flatten().map(|&id| self.shader(id));
        let working = variants.filter(|variant| variant.compiled.is_some() && variant.misfits.is_empty());
        let agreement =
            |other: &Constants| constants.iter().filter(|&(name, value)| other.get(name) == Some(value)).count();
        working.max_by_key(|variant| agreement(&variant.constants)).map_or(base, |variant| variant.id)
    }

    fn add_variant(&mut self, variant: ShaderAsset) -> ShaderId {
        let (id, siblings) =
            (ShaderId(self.shaders.all.len() as u32), self.shaders.variants.entry(variant.base).or_default());
        // Something that could not wait may have needed it sooner.
        if let Some(&known) =
            siblings.iter().find(|known| self.shaders.all[known.0 as usize].constants == variant.constants)
        {
            return known;
        }
        siblings.push(id);
        self.shaders.all.push(Arc::new(ShaderAsset { id, ..variant }));
        self.shaders.used.insert(id);
        self.report_shader(id);
        id
    }

    /// Takes in the variants that are done, or with `wait` all of them.
    pub(super) fn collect_variants(&mut self, wait: bool) {
        let mut done = Vec::new();
        self.shaders.pending.retain_mut(|(.., task)| {
            let variant = if wait { task.wait() } else { task.poll() };
            variant.map(|variant| done.push(variant)).is_none()
        });
        if !done.is_empty() {
            done.into_iter().for_each(|variant| _ = self.add_variant(variant));
            self.update_variants_of_materials();
        }
    }
}
