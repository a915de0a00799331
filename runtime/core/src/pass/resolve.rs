//! Completes passes with what is known only once every hook has run: shared resources, and materials' final values.

use std::sync::Arc;

use framewright_compiler::graph::Span;
use framewright_schema::{Diagnostic, unknown_name};
use rustc_hash::FxHashMap;

use super::{
    Form, Links, PassList, Source, View, check::Checker, form::Values, frame::FrameInfo, writer::bind_material,
};
use crate::assets::{Assets, Material, bad_declaration};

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

    fn resolve(&self, view: &mut View, text: &str) -> Result<(), Diagnostic> {
        let Source::Shared(name) = view.source else { return Ok(()) };
        let found = self.get(&text[name.0.range()])?;
        (view.source, view.shape) = (found.source, found.shape);
        Ok(())
    }
}

impl PassList {
    /// Resolves `@shared.` names, takes each material's final values and reports what was found.
    pub(crate) fn resolve(&mut self, shared: &SharedResources, links: &Links, frame: &FrameInfo, assets: &mut Assets) {
        for index in 0..self.forms.len() {
            let Form { shares, is_used, site, textures, .. } = self.forms[index];
            if (shares && is_used)
                && let Err(error) = self.resolve_shared(index, shared, frame, assets)
            {
                self.forms[index].failure = Some(self.add_text(&[&error.message]));
                assets.diagnostics.report(error.at(self.locate(site)));
            }
            if let Some((material, _)) = followed(&self.forms[index], assets) {
                let (form, slots) = (&self.forms[index], &mut self.views[textures.range()]);
                bind_material(slots, material);
                for (slot, linked) in slots.iter_mut().zip(form.material().map_or(&[][..], |id| links.images(id))) {
                    *slot = if slot.source == Source::Nothing && form.can_read(linked) { *linked } else { *slot };
                }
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
        let mut form = self.forms[index];
        let slots = self.views[form.textures.range().start..form.buffers.range().end].iter_mut();
        let drawn = self.outputs[form.outputs.range()].iter_mut().map(|output| &mut output.view).chain(&mut form.depth);
        // Even a pass that fails has the rest resolved, which shows what it should have written.
        let views = slots.chain(drawn).chain(form.work.view_mut());
        let resolved = views.map(|view| shared.resolve(view, &self.text)).reduce(Result::and);
        self.forms[index] = form;
        resolved.transpose()?;
        let shader = form.shader.map(|id| &**assets.shader(id));
        Checker { list: self, form: &mut form, frame, shader }.run()?;
        self.forms[index] = form;
        Ok(())
    }

    /// Packs a pass's uniform again if its material has changed since it was enqueued, or since the last frame.
    fn follow_material(&mut self, (index, overrides): (usize, Span), assets: &Assets) -> Option<()> {
        let pass = self.passes[index];
        let (material, as_read) = followed(self.form(&pass), assets)?;
        let layout = &material.own_shader.as_ref()?.compiled.as_ref()?.material;
        let (now, before) = (material.uniform(), material.previous_uniform());
        if now == before && now == as_read.of(&self.uniforms) {
            return None;
        }
        let own = self.own_uniform(&pass);
        let mut overlay = |values: &[u8]| {
            let uniform = self.add_uniform(values);
            for place in overrides.of(&self.overrides).iter().map(|&property| layout.place(property as usize)) {
                let from = own.range().start + place.start;
                self.uniforms.copy_within(from..from + place.len(), uniform.range().start + place.start);
            }
            uniform
        };
        let current = overlay(now);
        let previous = if now == before { current } else { overlay(before) };
        self.passes[index].values = Values::Own { current, previous };
        Some(())
    }
}

/// A form's material, and its values when the form was read. If it has since been destroyed, or given another shader,
/// the form's passes keep what they were enqueued with.
fn followed<'a>(form: &Form, assets: &'a Assets) -> Option<(&'a Material, Span)> {
    let (id, as_read) = form.material?;
    let base = |shader| assets.shader(shader).base;
    Some((assets.material(id).filter(|material| Some(base(material.shader())) == form.shader.map(base))?, as_read))
}
