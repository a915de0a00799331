//! Random attachments that fit each other.

use super::maker::Maker;
use crate::graph::{Contents, ImageDesc, ImageKind, Resource, ResourceId, Scope, Shape, Usage, Use};

impl Maker {
    /// Targets of one size, which may be none, and sometimes a shading rate.
    pub fn attachments(&mut self, scope: Scope) -> Vec<Use> {
        let mut uses: Vec<Use> = Vec::new();
        let depth = self.pick(&[Usage::DepthRead, Usage::DepthWrite]);
        let wanted = [(Usage::Color, !self.one_in(8)), (Usage::Color, self.one_in(3)), (depth, self.rng.bool())];
        for (usage, _) in wanted.into_iter().filter(|(_, wanted)| *wanted) {
            let Some(mut used) = self.a_use(scope, usage, &uses) else { continue };
            if let Some(first) = uses.first() {
                let shape =
                    |desc: ImageDesc| (desc.size, desc.samples, if first.range.mip == 0 { 1 } else { desc.mips });
                if self.image(used.resource).map(shape) != self.image(first.resource).map(shape) {
                    continue;
                }
                used.range.mip = first.range.mip;
            }
            uses.push(used);
        }
        if let [only] = &mut uses[..] {
            only.range.layers = self.pick(&[1, 1, 1, 2, u16::MAX]);
            if self.is_volume(only) && only.range.mip == 0 {
                only.range.layer = self.rng.u16(..4);
            }
        }
        if self.one_in(12) {
            uses.extend(self.a_use(scope, Usage::ShadingRate, &uses));
        }
        uses
    }

    fn is_volume(&self, used: &Use) -> bool {
        self.image(used.resource).is_some_and(|desc| desc.kind == ImageKind::D3)
    }

    /// The uses of a pass that goes on in the same render pass, with some of the targets as inputs.
    pub fn with_inputs(&mut self, uses: &[Use]) -> Vec<Use> {
        let mut uses = uses.to_vec();
        for used in uses.iter_mut().filter(|used| used.usage.is_target()) {
            used.contents = Contents::Keep;
            if !self.is_volume(used) && self.rng.bool() {
                used.usage = Usage::Input;
            }
        }
        uses
    }

    /// The same uses, with a resolve after some of the multisampled targets.
    pub fn with_resolves(&mut self, uses: &[Use]) -> Vec<Use> {
        let mut all = Vec::new();
        for used in uses {
            all.push(*used);
            let source = self.image(used.resource).filter(|desc| desc.samples > 1 && used.usage.is_target());
            let Some(desc) = source.filter(|_| self.rng.bool()) else { continue };
            let shape = Shape::Image(desc.multisampled(1));
            let wanted = Resource { shape, import: None, ..self.frame.resources()[used.resource.index()] };
            let usage = if desc.format.is_depth() {
                self.pick(&[Usage::Resolve, Usage::ResolveMin, Usage::ResolveMax])
            } else {
                Usage::Resolve
            };
            let resolve = |resource| Use { range: used.range, ..Use::new(resource, usage) };
            let equal = (0..).map(ResourceId).zip(self.frame.resources()).filter(|(_, each)| **each == wanted);
            let free = equal.map(|(id, _)| resolve(id)).find(|it| !self.collides(it, uses) && !self.collides(it, &all));
            all.push(free.unwrap_or_else(|| resolve(self.add(wanted))));
        }
        all
    }
}
