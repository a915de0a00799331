//! The uniforms that differ from camera to camera within one pass: views' matrices, a clip plane, and images' areas.

use framewright_compiler::{
    graph::Use,
    shader::{Extras, ExtrasUniform, MAX_BINDINGS, Program},
};
use framewright_schema::Wrap;
use glam::Vec4;

use super::{
    commands::Slot,
    context::{Lowering, Subject, Trouble},
    scratch::Scaled,
};
use crate::{
    assets::UNKNOWN_MATRIX,
    pass::{PassKind, Projection, View},
};

impl<'a> Lowering<'a> {
    /// Whether a render scale leaves some of what a slot reads undrawn, for any camera.
    pub(super) fn is_scaled(&self, view: &View, used: &Use) -> bool {
        let was_scaled = || self.input.cameras.states.iter().any(|state| state.before().render_size != state.size);
        let follows = || view.image().is_some_and(|image| image.follows_scale());
        self.out.graph.resources()[used.resource.index()].is_dynamic()
            || (view.previous && follows() && (self.input.cameras.is_scaled || was_scaled()))
    }

    /// Notes a program's extras, and gives the slot of their uniform if it has any.
    pub(super) fn extras(
        &mut self,
        Subject { list, form, .. }: Subject<'a>,
        program: &Program,
        scaled: &[Option<Scaled>],
    ) -> Result<Option<Slot>, Trouble> {
        let plane = list.eye(form).and_then(|eye| eye.clip).filter(|_| form.kind() == PassKind::Geometry);
        let all = || (0..).zip(scaled).filter_map(|(binding, it)| Some((binding, (*it)?)));
        let has_mips = |used: &Use| used.range.mips > 1 && self.image(used.resource).is_some_and(|desc| desc.mips > 1);
        let extras = Extras {
            scaled: all().map(|(binding, _)| 1 << binding).sum(),
            has_mips: all().any(|(_, it)| has_mips(&it.used)),
            wraps: all().any(|(_, it)| it.wrap != Wrap::Clamp),
            clips: plane.is_some(),
        };
        self.state.scratch.aim.extras = extras;
        if extras.is_empty() {
            return Ok(None);
        } else if program.bindings.len() >= MAX_BINDINGS {
            let why = format!("a render scale or a clip plane takes a binding, and its shader has all {MAX_BINDINGS}");
            return Err(Trouble::Pass(why));
        }
        let slot = self.per_camera(form, |this, camera| {
            let seen = this.state.scratch.aim.sightings.get(camera).map(|it| it.uniforms[0].inv_view_proj);
            let plane = plane.zip(seen).map(|(plane, to_world)| to_world.as_dmat4().transpose() * plane.as_dvec4());
            let mut uniform = ExtrasUniform::new(plane.map_or(Vec4::ZERO, |plane| plane.as_vec4()));
            for (binding, Scaled { used, previous, wrap, filter }) in all() {
                let area = match (this.image(used.resource), this.input.cameras.states.get(camera)) {
                    (Some(desc), Some(state)) if previous => {
                        let mip = used.range.mip.min(desc.resolve(state.size).mips - 1);
                        Some(desc.resolve(state.before().render_size).mip_size(mip))
                    }
                    _ => this.out.graph.area(used.resource, camera, used.range.mip),
                };
                let [width, height, _] = area.unwrap_or([1; 3]);
                uniform.set_area(binding, [width, height], wrap, filter);
            }
            Ok(this.uniform(uniform.as_bytes(extras))?)
        });
        slot.map(Some)
    }

    /// The slot of a `material` uniform in which some matrices are views'. Each comes with the image that is drawn from
    /// it, and one that nothing is drawn from has the shape of this pass's own.
    pub(super) fn projected(
        &mut self,
        Subject { list, form, .. }: Subject<'a>,
        (values, when): (&[u8], usize),
        matrices: impl Iterator<Item = (Projection, Option<View>)> + Clone,
    ) -> Result<Slot, Trouble> {
        self.state.scratch.aim.is_unique = true;
        let mut bytes = std::mem::take(&mut self.state.scratch.bytes);
        let slot = self.per_camera(form, |this, camera| {
            values.clone_into(&mut bytes);
            for (Projection { eye, offset }, canvas) in matrices.clone() {
                let seen = this.seen_from(&eye, canvas.or(list.canvas(form)), camera)?;
                let matrix = seen[when].view_proj.to_cols_array();
                // A pass that sets the property itself has put numbers in place of the unknown ones.
                let place = bytes.get_mut(offset..offset + size_of_val(&matrix));
                if let Some(place) = place.filter(|place| **place == *bytemuck::bytes_of(&UNKNOWN_MATRIX)) {
                    place.copy_from_slice(bytemuck::bytes_of(&matrix));
                }
            }
            Ok(this.uniform(&bytes)?)
        });
        self.state.scratch.bytes = bytes;
        slot
    }
}
