//! Copies a checked pass, with other values for its properties, bounds and order.

use framewright_compiler::graph::Span;
use framewright_schema::Authored;

use super::{Bounds, PassList, Work};
use crate::assets::{ShaderAsset, ShaderId};

impl PassList {
    /// The index of the last pass, if it is complete as it stands and has kept the bounds that it was given.
    pub(crate) fn last_if_repeatable(&self, given_bounds: bool) -> Option<usize> {
        let (index, pass) = (self.passes.len().checked_sub(1)?, self.passes.last()?);
        let waits = self.sharing.last() == Some(&index) || self.material_uses.last().is_some_and(|it| it.pass == index);
        let broken = pass.failure.is_some() || pass.shader == Some(ShaderId::ERROR);
        let bounded = matches!(pass.work, Work::Fragment { bounds: Some(_) });
        (!waits && !broken && bounded == given_bounds).then_some(index)
    }

    /// Adds a pass that shares its name, slots and outputs with `original`, unless one of these values is wrong.
    #[inline]
    pub(crate) fn repeat<'v, V: Authored + 'v>(
        &mut self,
        original: usize,
        shader: &ShaderAsset,
        values: impl Iterator<Item = (usize, &'v V)>,
        bounds: Option<Bounds>,
        order: f64,
    ) -> bool {
        if order.is_nan() || bounds.is_some_and(|bounds| !bounds.is_a_box()) {
            return false;
        }
        let (mark, start) = (self.mark(), self.uniforms.len());
        self.uniforms.extend_from_slice(shader.default_uniform());
        let uniform = Span::between(start, self.uniforms.len());
        for (index, value) in values {
            if self.set_property(shader, uniform, index, value, false).is_err() {
                self.rewind(mark);
                return false;
            }
        }
        self.passes.extend_from_within(original..=original);
        if let Some(pass) = self.passes.last_mut() {
            (pass.uniform, pass.previous_uniform, pass.order) = (uniform, uniform, order);
            if let Work::Fragment { bounds: own } = &mut pass.work {
                *own = bounds;
            }
        }
        true
    }
}
