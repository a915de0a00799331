//! Follows the pixels that narrowing has left out, and proves that nobody comes to need one.
//!
//! The compiler works backwards from what is needed. This works forwards: each mip and layer has a list of *spoilt*
//! rectangles, in which it differs from what the plain frame has there.

use super::{Replay, spoilt::*};
use crate::{
    check::{
        Violation, cells,
        declared::{changed_pixels, drawn_size},
        events::Place,
        require,
    },
    graph::{Binding, Contents, Node, PassId, PassKind, Rect, Use},
};

impl Replay<'_> {
    /// Checks the pixels that a pass reads, and notes those that it leaves out.
    pub(super) fn shade(&mut self, node: &Node, id: PassId, bindings: &[Binding]) -> Result<(), Violation> {
        let (frame, camera) = (self.frame, usize::from(node.camera.unwrap_or(0)));
        let (pass, name) = (&frame.passes()[id.index()], frame.pass_name(id));
        let has_pixels = pass.kind == PassKind::Graphics || pass.grain != 0;
        let (size, scissor) = (drawn_size(frame, pass, camera), self.compiled.scissor(id, camera));
        if let Some(&area) = node.render_pass.and_then(|index| self.compiled.render_areas.get(index as usize)) {
            require!(outside(area, scissor).is_empty(), Region, "`{name}` draws outside its render pass's area");
        }

        let uses = || frame.uses(pass).iter().zip(bindings);
        let size_of =
            |used: &Use, mip| frame.area(used.resource, camera, mip).map(|[width, height, _]| [width, height]);
        for (used, binding) in uses().filter(|(used, binding)| used.contents == Contents::Keep || binding.sliced) {
            for cell in cells(binding.range).filter(|_| !has_pixels || scissor.area() > 0) {
                let wanted = match size_of(used, cell.0).filter(|_| has_pixels) {
                    Some(_) if used.usage.is_target() => edges(scissor),
                    Some(own) if used.reach != Use::ANYWHERE => reached(scissor, pass.grain, used.reach, size, own),
                    _ => ANYWHERE,
                };
                self.require_unspoilt((binding.physical, cell), &wanted, &format_args!("`{name}`"))?;
            }
        }
        let changed = changed_pixels(frame, pass, camera);
        let skipped = if pass.grain == 0 { Vec::new() } else { outside(scissor, changed) };
        for (used, binding) in uses().filter(|(used, _)| used.usage.writes()) {
            let lines_up = size_of(used, binding.range.mip) == Some(size);
            for cell in cells(binding.range) {
                let spoilt = self.spoilt.0.entry((binding.physical, cell)).or_default();
                if used.contents == Contents::Overwrite && !binding.sliced {
                    spoilt.clear();
                }
                spoilt.extend(skipped.iter().map(|&strip| if lines_up { strip } else { ANYWHERE }));
            }
        }
        Ok(())
    }

    pub(super) fn require_whole(&self, place: Place) -> Result<(), Violation> {
        self.require_unspoilt(place, &ANYWHERE, &"the host")
    }

    fn require_unspoilt(&self, place: Place, wanted: &Edges, reader: &dyn std::fmt::Display) -> Result<(), Violation> {
        let Some([left, top, right, bottom]) = self.spoilt.within(place, wanted) else { return Ok(()) };
        let name = self.device.name(place);
        Err(crate::check::violation!(
            Region,
            "{reader} needs {name} between {left}, {top} and {right}, {bottom}, which was left out"
        ))
    }
}

/// The texels of an image of size `own` that a pass of `size` may use for the pixels of `scissor`.
fn reached(scissor: Rect, grain: u16, reach: u16, size: [u32; 2], own: [u32; 2]) -> Edges {
    let (grain, reach, scissor) = (f64::from(grain.max(1)), f64::from(reach), edges(scissor));
    std::array::from_fn(|edge| {
        let squares = scissor[edge] as f64 / grain;
        let place = |pixels: f64| pixels * f64::from(own[edge % 2]) / f64::from(size[edge % 2]);
        let (low, high) =
            (place(squares.floor() * grain).floor() - reach, place(squares.ceil() * grain).ceil() + reach);
        (if edge < 2 { low } else { high.min(own[edge % 2].into()) }) as i64
    })
}
