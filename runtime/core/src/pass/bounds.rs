//! Where in the world a pass has an effect: a box that the author gives, or the box around some entities.

use framewright_compiler::graph::{Aabb, Span};
use framewright_schema::Diagnostic;

use super::{
    PassList,
    table::{Datum, Field, fields},
};
use crate::assets::require;

/// A pass's `bounds`.
#[derive(Clone, Copy)]
pub(crate) struct Bounds<'t, D> {
    /// With `entities`, the box is known only once every hook has run.
    pub corners: Option<Aabb>,
    pub entities: Option<Field<'t, D>>,
    /// In pixels.
    pub margin: u16,
}

impl<'t, D: Datum<'t>> Bounds<'t, D> {
    pub const NONE: Self = Self { corners: None, entities: None, margin: 0 };

    #[inline(always)]
    pub fn read(bounds: Field<'t, D>) -> Result<Self, Diagnostic> {
        if !bounds.is_given() {
            return Ok(Self::NONE);
        }
        fields!(let { min, max, entities, margin } = bounds);
        let margin = Field { name: "bounds.margin", ..margin }.optional(Field::pixels)?.unwrap_or(0);
        if entities.is_given() {
            require!(!min.is_given() && !max.is_given(), "`bounds` takes `min` and `max`, or `entities`, not both");
            return Ok(Self { corners: None, entities: Some(Field { name: "bounds.entities", ..entities }), margin });
        }
        let min = Field { name: "bounds.min", ..min }.point()?.into();
        let max = Field { name: "bounds.max", ..max }.point()?.into();
        Ok(Self { corners: Some(Aabb { min, max }), entities: None, margin })
    }
}

impl PassList {
    /// Has the pass that was added last take the box around these entities, if its form can have bounds.
    pub(super) fn surround(&mut self, entities: Span) {
        let Some((index, pass)) = self.passes.iter().enumerate().next_back() else { return };
        match (self.form(pass).unbounded, self.form(pass).site) {
            (None, _) => self.surrounding.push((index, entities)),
            (Some(reason), site) => self.ignore_bounds(site, reason),
        }
    }

    /// Gives each pass that follows entities its box. `place` has an entity's, or `None` if that is not known.
    pub(crate) fn place_passes(&mut self, mut place: impl FnMut(u32) -> Option<Aabb>) {
        for &(pass, entities) in &self.surrounding {
            let mut boxes = entities.of(&self.entities).iter().map(|&entity| place(entity));
            self.passes[pass].bounds = boxes.try_fold(Aabb::EMPTY, |all, next| Some(all.union(&next?)));
        }
    }
}
