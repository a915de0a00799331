//! A shader with other values for its `override`s and flags.
//!
//! Each variant is a shader asset of its own, with the schema and the uniform's layout of its *base*, which is the
//! shader with no constants. So nothing that draws, proves or reloads a shader needs to know of variants.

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
        let variant = self.vary(self.shader(shader).clone(), constants)?;
        variant.misfits.iter().for_each(|warning| self.diagnostics.report(warning.clone()));
        Ok(variant.id)
    }

    /// A material's shader, if there is one. With constants that do not fit, it is the base beside an error.
    pub(super) fn shader_of(&mut self, source: &MaterialSource) -> (Option<Arc<ShaderAsset>>, Option<Diagnostic>) {
        let Ok(base) = self.find_shader(&source.folder, &source.shader, false) else { return (None, None) };
        match self.vary(base.clone(), &source.constants) {
            Ok(variant) => (Some(variant), None),
            Err(error) => (Some(base), Some(error.at(source.location.clone()))),
        }
    }

    fn vary(&mut self, shader: Arc<ShaderAsset>, with: &Constants) -> Result<Arc<ShaderAsset>, Diagnostic> {
        self.find_variant(shader, || with.iter().map(|(name, &value)| (name.as_str(), value)))
    }

    /// As [`Assets::load_variant`], but allocates nothing for a known one and leaves its warnings to the caller.
    pub(crate) fn find_variant<'n, I: Iterator<Item = (&'n str, Constant)>>(
        &mut self,
        shader: Arc<ShaderAsset>,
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
                self.add_variant(&shader, constants)?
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
    fn add_variant(&mut self, of: &ShaderAsset, constants: Constants) -> Result<ShaderId, Diagnostic> {
        let (id, siblings) =
            (ShaderId(self.shaders.all.len() as u32), self.shaders.variants.entry(of.base).or_default());
        require!(
            siblings.len() < MOST_VARIANTS,
            "`{}` already has {MOST_VARIANTS} variants, which is the limit; make a value that keeps changing a property",
            of.identity
        );
        siblings.push(id);
        let blank = ShaderAsset { base: of.base, constants, ..ShaderAsset::blank(of.folder.clone(), id) };
        let variant = self.timed(|assets| blank.load(&assets.project, &assets.limits));
        self.shaders.all.push(Arc::new(variant));
        self.shaders.used.insert(id);
        self.report_shader(id);
        Ok(id)
    }
}
