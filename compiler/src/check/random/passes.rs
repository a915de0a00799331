//! Random passes and cuts.

use glam::Vec3;

use super::maker::Maker;
use crate::graph::{
    Aabb, Access, Contents, Handover, Layout, PassKind, Queue, Raw, Resource, Scope, Shaders, Stages, State, Usage, Use,
};

/// `VK_PIPELINE_STAGE_2_COPY_BIT` and `VK_ACCESS_2_DESCRIPTOR_BUFFER_READ_BIT_EXT`, which the compiler has no names for.
const UNNAMED_STAGE: Stages = Stages::from_bits_retain(1 << 32);
const UNNAMED_READ: Access = Access::from_bits_retain(1 << 41);

impl Maker {
    pub fn pass(&mut self) {
        use Usage::*;
        let scope = if self.one_in(5) { self.pick(&[Scope::Before, Scope::After]) } else { Scope::EachCamera };
        let (kind, usual, rare): (_, &[Usage], &[Usage]) = match self.rng.u8(..25) {
            0 => return self.cut(scope),
            22 => return self.fused_run(),
            24 => return self.decal_of_decals(),
            23 => return self.effects_in_place(),
            1..4 => {
                (PassKind::Transfer, &[TransferRead, TransferWrite], &[TransferRead, TransferWrite, RawRead, RawWrite])
            }
            4..9 => (
                PassKind::Compute,
                &[StorageWrite, StorageWrite, Sampled, StorageRead],
                &[Uniform, Indirect, Traced, RawRead, RawWrite],
            ),
            9 => (PassKind::Compute, &[Build, BuildInput, BuildScratch], &[StorageWrite]),
            10 => (PassKind::RayTracing, &[StorageWrite, Traced, Sampled], &[ShaderTable, Indirect]),
            _ => (
                PassKind::Graphics,
                &[Sampled, Sampled, Sampled, StorageRead],
                &[Uniform, Indirect, Vertex, Index, StorageWrite, Traced, RawRead],
            ),
        };
        let draws = kind == PassKind::Graphics;
        let mut uses = if draws { self.attachments(scope) } else { Vec::new() };
        let has_target = uses.iter().any(|used| used.usage.is_target());
        if draws && !has_target && (self.frame.cameras().is_empty() || !self.one_in(4)) {
            return;
        }
        for _ in 0..self.rng.u8(..3) + u8::from(!has_target) {
            let usage = if self.one_in(4) { self.pick(rare) } else { self.pick(usual) };
            let Some(mut used) = self.a_use(scope, usage, &uses) else { continue };
            if draws && matches!(usage, Sampled | StorageRead | StorageWrite | Uniform | Traced) && self.one_in(3) {
                let (vertex, fragment) = (Shaders::VERTEX, Shaders::FRAGMENT);
                let before_pixels =
                    Shaders::TESSELLATION_CONTROL | Shaders::TESSELLATION_EVALUATION | Shaders::GEOMETRY;
                used.shaders = self.pick(&[
                    vertex,
                    fragment,
                    vertex | fragment,
                    before_pixels,
                    Shaders::TASK,
                    Shaders::MESH | fragment,
                ]);
            }
            uses.push(used);
        }
        self.rng.shuffle(&mut uses);

        let multiview = has_target && self.one_in(12);
        let blends =
            |used: &Use| !used.usage.writes() || (used.usage.is_attachment() && used.contents == Contents::Keep);
        let can_be_bounded = draws && !multiview && scope == Scope::EachCamera && uses.iter().all(blends);
        let bounded = can_be_bounded && self.rng.bool();
        // Repeats make runs of decals, and also runs that only look like them.
        let textured = can_be_bounded && self.one_in(3);
        for _ in 0..if textured || self.one_in(4) { self.rng.u8(2..5) } else { 1 } {
            let uses: Vec<Use> = uses.iter().copied().chain(textured.then(|| self.texture())).collect();
            self.declare(kind, scope, &uses, bounded, multiview);
        }
        let multisampled =
            |used: &Use| used.usage.is_target() && self.image(used.resource).is_some_and(|it| it.samples > 1);
        let chances = if uses.iter().any(multisampled) { 2 } else { 8 };
        while has_target && self.one_in(chances) {
            let uses = if chances > 2 || self.one_in(3) { self.with_inputs(&uses) } else { uses.clone() };
            let uses = self.with_resolves(&uses);
            self.declare(kind, scope, &uses, false, multiview);
        }
    }

    fn declare(&mut self, kind: PassKind, scope: Scope, uses: &[Use], bounded: bool, multiview: bool) {
        let centre = self.point(6.0) - 2.0 * Vec3::Z;
        let bounds = bounded.then_some(Aabb { min: centre - 1.0, max: centre + 1.0 });
        let [filtered, idle, empty, failed] = [12, 12, 30, 30].map(|chances| self.mask(chances));
        let (keep, secondary) = (self.one_in(12), kind == PassKind::Graphics && self.one_in(16));
        let queue = self.queue(kind, uses);
        let raws: Vec<_> = uses.iter().map(|used| used.usage.is_raw().then(|| self.raw(kind, used.usage))).collect();
        let can_shrink = matches!(kind, PassKind::Graphics | PassKind::Compute);
        let (grain, margin) = (self.pick(&[0, 1, 1, 2, 8]) * u16::from(can_shrink), self.pick(&[0, 0, 0, 2]));
        let mut pass = self.frame.pass(&format!("p{}", self.frame.passes().len()), kind);
        for (&used, raw) in uses.iter().zip(raws) {
            pass = if let Some(raw) = raw { pass.uses_raw(used, raw) } else { pass.uses(used) };
        }
        let pass =
            pass.scope(scope).bounds(bounds).cameras(!filtered).idle(idle).empty(empty).failed(failed).queue(queue);
        let pass = pass.pixelwise(grain).margin(margin);
        let pass = if secondary { pass.secondary() } else { pass };
        let pass = if multiview { pass.multiview() } else { pass };
        if keep {
            pass.keep();
        }
    }

    fn raw(&mut self, kind: PassKind, usage: Usage) -> Raw {
        let shader = if kind == PassKind::Graphics { Stages::FRAGMENT_SHADER } else { Stages::COMPUTE_SHADER };
        let (stages, access) = match (kind, usage.writes()) {
            (PassKind::Transfer, false) => (UNNAMED_STAGE, Access::TRANSFER_READ),
            (PassKind::Transfer, true) => (UNNAMED_STAGE, Access::TRANSFER_WRITE),
            (_, false) => (shader, self.pick(&[Access::SHADER_READ, UNNAMED_READ])),
            (_, true) => (shader, Access::SHADER_WRITE),
        };
        Raw { state: State { stages, access, layout: Layout::GENERAL }, flags: 1 << self.rng.u32(..4) }
    }

    /// A queue that can run such a pass.
    fn queue(&mut self, kind: PassKind, uses: &[Use]) -> Queue {
        let is_depth = |used: &Use| self.image(used.resource).is_some_and(|desc| desc.format.is_depth());
        match kind {
            PassKind::Compute | PassKind::RayTracing => self.pick(&[Queue::Graphics, Queue::Compute, Queue::Compute]),
            PassKind::Transfer if !uses.iter().any(is_depth) => {
                self.pick(&[Queue::Graphics, Queue::Compute, Queue::Transfer, Queue::Transfer])
            }
            _ => Queue::Graphics,
        }
    }

    fn cut(&mut self, scope: Scope) {
        let mut handovers = Vec::new();
        for resource in self.candidates(scope, Usage::Host) {
            let Resource { shape, import, .. } = self.frame.resources()[resource.index()];
            if import.is_some() && self.rng.bool() {
                let give = (!self.one_in(4)).then(|| self.state(shape));
                handovers.push(Handover { resource, give, take: self.state(shape) });
            }
        }
        let filtered = self.mask(12);
        self.frame.cut(&format!("cut{}", self.frame.passes().len()), &handovers).scope(scope).cameras(!filtered);
    }
}
