//! Completes passes with what is known only once every hook has run.

use std::sync::Arc;

use framewright_compiler::graph::Span;
use framewright_schema::{Diagnostic, unknown_name};
use rustc_hash::FxHashMap;

use super::{PassList, Source, View, check::Checker, frame::FrameInfo, list::MaterialUse, writer::bind_material};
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

    fn resolve(&self, view: &mut View, text: &str) -> Result<(), Diagnostic> {
        let Source::Shared(name) = view.source else { return Ok(()) };
        let name = &text[name.0.range()];
        let found = self.0.get(name).ok_or_else(|| {
            let mut names: Vec<&str> = self.0.keys().map(|name| &**name).collect();
            names.sort_unstable();
            let unknown = unknown_name("shared resource", name, names);
            bad_declaration(format!("no feature declares `@shared.{name}` with `shared = true`: {unknown}"))
        })?;
        (view.source, view.shape) = (found.source, found.shape);
        Ok(())
    }
}

impl PassList {
    /// Resolves `@shared.` names, takes each material's final values and reports what was found.
    pub(crate) fn resolve(&mut self, shared: &SharedResources, frame: &FrameInfo, assets: &mut Assets) {
        for position in 0..self.sharing.len() {
            let index = self.sharing[position];
            if let Err(error) = self.resolve_shared(index, shared, frame, assets) {
                self.passes[index].failure = Some(self.add_text(&[&error.message]));
                assets.diagnostics.report(error.at(self.location(&self.passes[index])));
            }
        }
        for position in 0..self.material_uses.len() {
            self.follow_material(self.material_uses[position], assets);
        }
        self.warnings.drain(..).for_each(|warning| assets.diagnostics.report(warning));
    }

    fn resolve_shared(
        &mut self,
        index: usize,
        shared: &SharedResources,
        frame: &FrameInfo,
        assets: &Assets,
    ) -> Result<(), Diagnostic> {
        let mut pass = self.passes[index];
        let slots = self.views[pass.textures.range().start..pass.buffers.range().end].iter_mut();
        let drawn = self.outputs[pass.outputs.range()].iter_mut().map(|output| &mut output.view).chain(&mut pass.depth);
        // Even a pass that fails has the rest resolved, which shows what it should have written.
        let views = slots.chain(drawn).chain(pass.work.view_mut());
        let resolved = views.map(|view| shared.resolve(view, &self.text)).reduce(Result::and);
        self.passes[index] = pass;
        resolved.transpose()?;
        let shader = pass.shader.map(|id| &**assets.shader(id));
        Checker { list: self, pass: &mut pass, frame, shader }.run()?;
        self.passes[index] = pass;
        Ok(())
    }

    /// A pass whose material has since been destroyed, or given another shader, keeps what it was enqueued with.
    fn follow_material(
        &mut self,
        MaterialUse { pass, material, overrides }: MaterialUse,
        assets: &Assets,
    ) -> Option<()> {
        let pass = &mut self.passes[pass];
        let material = assets.material(material).filter(|material| Some(material.shader()) == pass.shader)?;
        let shader = material.own_shader.as_ref()?;
        let (schema, layout) = (shader.schema.as_ref()?, &shader.compiled.as_ref()?.material);
        let apply_overrides = |block: &mut [u8]| {
            let mut rest = &self.override_words[overrides.range()];
            while let Some((&index, after)) = rest.split_first() {
                let words;
                (words, rest) = after.split_at(schema.properties[index as usize].default.len());
                layout.write(block, index as usize, words);
            }
        };
        bind_material(&mut self.views[pass.textures.range()], material);
        self.uniforms[pass.uniform.range()].copy_from_slice(material.uniform());
        apply_overrides(&mut self.uniforms[pass.uniform.range()]);
        if material.previous_uniform() != material.uniform() {
            let start = self.uniforms.len();
            self.uniforms.extend_from_slice(material.previous_uniform());
            apply_overrides(&mut self.uniforms[start..]);
            pass.previous_uniform = Span::between(start, self.uniforms.len());
        }
        Some(())
    }
}
