//! Completes passes with what is known only once every hook has run: shared resources, and materials' final values.

use framewright_compiler::graph::Span;
use framewright_schema::Diagnostic;

use super::{
    Form, Links, PassList, SharedResources, Source, check::Checker, form::Values, frame::FrameInfo,
    writer::bind_material,
};
use crate::assets::{Assets, Material};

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
