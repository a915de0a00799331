//! Which of the scene's objects a pass draws, and what features take over from the host.

use framewright_schema::{Blend, Phase};

use super::context::Lowering;
use crate::{
    assets::{Assets, ShaderId},
    host::RenderObject,
    pass::{Draw, Form, Geometry, GeometryGroup, PassList, Passes, Source},
};

/// The objects that a pass draws, each with its number, and with `transparent` set if its material blends.
pub(super) fn drawn<'a>(
    (list, form, geometry): (&'a PassList, &'a Form, &'a Geometry),
    objects: &'a [RenderObject],
    assets: &'a Assets,
) -> impl Iterator<Item = (usize, RenderObject)> + 'a {
    objects.iter().enumerate().filter_map(move |(index, object)| {
        let Draw::Scene(group) = geometry.draw else { return None };
        if !list.selects(form, object.entity) {
            return None;
        }
        let material = object.material.and_then(|material| assets.material(material));
        let transparent = object.transparent || material.is_some_and(|it| it.render().blend != Blend::Replace);
        let belongs = group == GeometryGroup::All || transparent == (group == GeometryGroup::Transparent);
        belongs.then_some((index, RenderObject { transparent, ..*object }))
    })
}

/// Each material's shader that a pass is to draw with a `finish` that it has no copy for yet, with that.
pub(crate) fn unfinished(passes: Passes<'_>, objects: &[RenderObject], assets: &Assets) -> Vec<(ShaderId, ShaderId)> {
    let mut wanted = Vec::new();
    for list in passes.lists() {
        for (form, geometry) in list.geometries() {
            let Some(finish) = geometry.finish else { continue };
            let materials = drawn((list, form, geometry), objects, assets).filter_map(|(_, object)| object.material);
            let shaders = materials.filter_map(|material| Some(assets.material(material)?.shader()));
            wanted.extend(shaders.filter(|&shader| assets.finished(shader, finish).is_none()).map(|it| (it, finish)));
        }
    }
    wanted
}

impl Lowering<'_> {
    pub(super) fn gather_claims(&mut self) {
        let (objects, claims) = (&self.input.scene.objects, &mut self.state.scratch.claims);
        claims.clear();
        for list in self.input.passes.lists().filter(|list| !list.held) {
            for (form, geometry) in list.geometries().filter(|(_, geometry)| geometry.claims) {
                claims.resize(objects.len(), 0);
                let drawn = drawn((list, form, geometry), objects, self.input.assets);
                drawn.for_each(|(object, _)| claims[object] |= form.cameras);
            }
        }
    }

    /// Ends a phase. After the last one at the render size, the last feature to scale the picture up has its way.
    pub fn end_phase(&mut self, phase: Phase) {
        if phase == Phase::AfterTransparent {
            let is_sound =
                |list: &&PassList| !list.held && list.forms().iter().all(|form| list.failure(form).is_none());
            let upscaled = self.input.passes.lists().filter(|list| list.upscaled.is_some()).filter(is_sound).last();
            self.state.scratch.upscaled = match upscaled.and_then(|list| list.upscaled).map(|view| view.source) {
                Some(Source::Resource(id)) => self.state.targets.get(id).map(|declared| declared.current),
                _ => None,
            };
        }
    }
}
