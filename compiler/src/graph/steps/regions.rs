//! Works out which pixels are needed, and narrows each pass, copy and render pass to them.
//!
//! Demand flows backwards through the plan. Outputs are needed whole. A pixelwise pass shades only what is needed of
//! the images that it writes, and needs of each input just those pixels, grown by the use's reach. So a blur that feeds
//! a small decal covers little more than the decal.
//!
//! This depends on boxes and cameras, which are values. So it runs in each frame, and never changes the plan.

use super::Structure;
use crate::graph::{
    Binding, Compiled, Contents, Declarations, NodeId, Outcome, PassKind, PhysicalId, Plan, Rect, Status, Step,
    Subresources, Use,
};

const EVERYTHING: Rect = Rect::covering([u32::MAX; 2]);

#[derive(Default)]
pub(in crate::graph) struct Regions {
    /// For each mip of each physical, a rectangle around all that later steps need of it, in any layer.
    needed: Vec<Rect>,
    /// Where each physical's mips start there.
    first_mips: Vec<usize>,
}

impl Regions {
    pub fn narrow(&mut self, structure: &Structure, frame: &Declarations, compiled: &mut Compiled) {
        self.start(&compiled.plan);
        compiled.render_areas.resize(compiled.plan.render_passes.len(), Rect::default());
        for index in (0..compiled.plan.steps.len()).rev() {
            match compiled.plan.steps[index] {
                Step::Run(node) | Step::Cut(node) => self.node(structure, frame, compiled, node),
                Step::Clear { target, range, .. } => self.replace(&compiled.plan, target, range),
                Step::Copy { from, to, range } => self.copy(compiled, from, to, range),
                _ => {}
            }
        }
        compiled.copied.sort_unstable_by_key(|&(snapshot, _)| snapshot);
    }

    fn start(&mut self, plan: &Plan) {
        self.needed.clear();
        self.first_mips.clear();
        for physical in &plan.physicals {
            self.first_mips.push(self.needed.len());
            let end = self.needed.len() + usize::from(physical.extent.whole().mips);
            self.needed.resize(end, if physical.imported { EVERYTHING } else { Rect::default() });
        }
    }

    #[inline]
    fn mips(&mut self, physical: PhysicalId, range: Subresources) -> &mut [Rect] {
        &mut self.needed[self.first_mips[physical.index()] + usize::from(range.mip)..][..range.mips.into()]
    }

    /// Notes that nothing of the earlier contents survives here.
    fn replace(&mut self, plan: &Plan, physical: PhysicalId, range: Subresources) {
        if range.layers == plan.physicals[physical.index()].extent.whole().layers {
            self.mips(physical, range).fill(Rect::default());
        }
    }

    fn copy(&mut self, compiled: &mut Compiled, from: PhysicalId, to: PhysicalId, range: Subresources) {
        let image = compiled.plan.physicals[to.index()].extent.image();
        let mut part = EVERYTHING;
        if let Some(info) = image.filter(|info| range.mips == 1 && info.format.block() == [1; 3]) {
            let [width, height, _] = info.mip_size(range.mip);
            part = self.mips(to, range)[0].intersection(Rect::covering([width, height]));
            compiled.copied.extend((part != Rect::covering([width, height])).then_some((to, part)));
        }
        self.mips(from, range).iter_mut().for_each(|needed| *needed = needed.union(part));
    }

    fn node(&mut self, structure: &Structure, frame: &Declarations, compiled: &mut Compiled, id: NodeId) {
        let Compiled { plan, batches, outcomes, columns, render_areas, .. } = compiled;
        let node = plan.nodes[id.index()];
        let (batch, camera) = (&structure.batches[node.batch as usize], usize::from(node.camera.unwrap_or(0)));
        let (uses, bindings) = (batch.uses.of(&structure.uses), node.bindings.of(&plan.bindings));
        let size = structure.sizes[id.index()];
        let size_of =
            |used: &Use, mip| frame.area(used.resource, camera, mip).map(|[width, height, _]| [width, height]);

        let mut wanted = if batch.grain == 0 || batch.keep { EVERYTHING } else { Rect::default() };
        for (used, binding) in uses.iter().zip(bindings).filter(|(used, _)| used.usage.writes()) {
            let lines_up = binding.range.mips == 1 && size_of(used, binding.range.mip) == Some(size);
            wanted = if lines_up { wanted.union(self.mips(binding.physical, binding.range)[0]) } else { EVERYTHING };
        }
        let passes = batches[node.batch as usize].range();
        let own = &mut outcomes[passes.start * *columns + camera..passes.end * *columns];
        let has_pixels = batch.kind == PassKind::Graphics || batch.grain != 0;
        let shaded = if has_pixels { confine(own, *columns, wanted, size) } else { EVERYTHING };

        // Samples are resolved over all of the render area, whatever the scissors.
        let resolves = uses.iter().any(|used| used.usage.resolves());
        let mut area = if resolves { Rect::covering(size) } else { shaded };
        for binding in bindings.iter().filter(|binding| binding.contents != Contents::Keep) {
            if binding.contents == Contents::Clear {
                area = area.union(self.mips(binding.physical, binding.range)[0]);
            }
            self.replace(plan, binding.physical, binding.range);
        }
        if bindings.iter().any(|binding| binding.sliced) {
            area = EVERYTHING;
        }
        if let Some(index) = node.render_pass.map(|index| index as usize) {
            render_areas[index] = render_areas[index].union(area.intersection(Rect::covering(size)));
        }

        let worked = shaded.in_squares(batch.grain.into());
        for (used, binding) in uses.iter().zip(bindings).filter(|(_, binding)| binding.contents == Contents::Keep) {
            let Binding { physical, range, .. } = *binding;
            for (needed, mip) in self.mips(physical, range).iter_mut().zip(range.mip..) {
                *needed = needed.union(match size_of(used, mip) {
                    _ if used.usage.is_target() && !resolves => shaded,
                    _ if shaded.is_empty() && !resolves => shaded,
                    Some(own) if used.reach != Use::ANYWHERE && has_pixels && !used.usage.is_attachment() => {
                        worked.reaching(used.reach, size, own)
                    }
                    _ => EVERYTHING,
                });
            }
        }
    }
}

/// Cuts the scissors of a batch's passes down to what is `wanted`, and gives the rectangle around them all.
/// Theirs are every `stride`th of `outcomes`.
#[inline(never)]
fn confine(outcomes: &mut [Outcome], stride: usize, wanted: Rect, size: [u32; 2]) -> Rect {
    let cuts = wanted.intersection(Rect::covering(size)) != Rect::covering(size);
    let (mut around, mut next) = ([u32::MAX, u32::MAX, 0, 0], 0);
    while let Some(outcome) = outcomes.get_mut(next) {
        next += stride;
        if outcome.status != Status::Ran {
            continue;
        }
        if cuts {
            outcome.scissor = outcome.scissor.intersection(wanted);
            if outcome.scissor.is_empty() {
                *outcome = Outcome { status: Status::Unused, scissor: Rect::default() };
                continue;
            }
        }
        let Rect { x, y, width, height } = outcome.scissor;
        around = [around[0].min(x), around[1].min(y), around[2].max(x + width), around[3].max(y + height)];
    }
    Rect::from_edges(around)
}
