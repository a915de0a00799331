//! Seeded frames that use everything a declaration can say.

use fastrand::Rng;
use framewright_schema::Format;
use glam::{Mat4, Vec3};

use super::RandomMemory;
use crate::graph::{
    Aabb, Access, Camera, CameraMask, ClearValue, Contents, Declarations, Handover, ImageDesc, ImageKind, Layout,
    PassKind, Queue, Resource, ResourceId, Scope, Shaders, Shape, Size, Stages, State, Subresources, Usage, Use,
};

/// A frame that always compiles, and a source of sizes to compile it with.
#[derive(Clone, Debug)]
pub struct RandomFrame {
    /// The declarations. They are few and share few resources, so that passes collide often.
    pub frame: Declarations,
    /// Its sizes, alignments and queues.
    pub memory: RandomMemory,
}

impl RandomFrame {
    /// The same seed gives the same frame.
    pub fn new(seed: u64) -> Self {
        Self::at_moment(seed, 0)
    }

    /// The same passes and resources at every moment, with other cameras' poses, boxes and skips.
    pub fn at_moment(seed: u64, moment: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let values = Rng::with_seed(rng.u64(..) ^ moment);
        let mut maker = Maker { rng, values, frame: Declarations::default() };
        maker.cameras();
        let threads = maker.pick(&[1, 1, 1, 2, 3, 8]);
        maker.frame.set_threads(threads);
        (0..maker.rng.usize(1..10)).for_each(|_| maker.resource());
        let most = if maker.one_in(16) { 60 } else { 16 };
        (0..maker.rng.usize(..most)).for_each(|_| maker.pass());
        Self { frame: maker.frame, memory: RandomMemory::new(seed) }
    }
}

struct Maker {
    rng: Rng,
    /// Decides only what changes from one moment to the next.
    values: Rng,
    frame: Declarations,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Color,
    Depth,
    Volume,
    Buffer,
}

fn class(shape: Shape) -> Class {
    match shape {
        Shape::Buffer(_) => Class::Buffer,
        Shape::Image(desc) if desc.format.is_depth() => Class::Depth,
        Shape::Image(desc) if desc.kind == ImageKind::D3 => Class::Volume,
        Shape::Image(_) => Class::Color,
    }
}

fn allows(class: Class, usage: Usage) -> bool {
    match usage {
        Usage::Sampled => class != Class::Buffer,
        Usage::StorageRead | Usage::StorageWrite => class != Class::Depth,
        Usage::Uniform | Usage::Vertex | Usage::Index | Usage::Indirect => class == Class::Buffer,
        Usage::Color => class == Class::Color,
        Usage::DepthRead | Usage::DepthWrite => class == Class::Depth,
        Usage::TransferRead | Usage::TransferWrite | Usage::Host => true,
    }
}

impl Maker {
    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| (self.values.f32() * 2.0 - 1.0) * reach))
    }

    fn cameras(&mut self) {
        let count = if self.one_in(40) { 0 } else { self.pick(&[1, 1, 1, 2, 2, 3]) };
        for index in 0..count {
            let size = self.pick(&[[16, 16], [16, 16], [32, 24], [7, 5], [1, 1]]);
            let view = Mat4::from_rotation_y(self.values.f32() - 0.5) * Mat4::from_translation(self.point(2.0));
            let mut proj = Mat4::IDENTITY;
            // A reversed perspective with no far plane.
            (proj.z_axis.z, proj.z_axis.w, proj.w_axis.z, proj.w_axis.w) = (0.0, -1.0, 0.1, 0.0);
            self.frame.camera(&format!("camera{index}"), Camera { size, view, proj });
        }
    }

    fn resource(&mut self) {
        let size = self.pick(&[Size::Scaled(1.0), Size::Scaled(1.0), Size::Scaled(0.5), Size::Fixed([16, 16, 1])]);
        let (mips, layers) = (self.pick(&[1, 1, 1, 1, 2, 3, u8::MAX]), self.pick(&[1, 1, 1, 1, 2, 3]));
        let format = self.pick(&[Format::Rgba16Float, Format::Rgba8Unorm, Format::R32Uint]);
        let flat = ImageDesc { format, size, mips, layers, kind: ImageKind::D2 };
        let shape = match self.rng.u8(..20) {
            0..4 => Shape::Buffer(4 * self.rng.u64(1..600)),
            4..7 => Shape::Image(ImageDesc { format: Format::Depth32FloatStencil8, ..flat }),
            7 => Shape::Image(ImageDesc { size: Size::Fixed([8, 4, 4]), layers: 1, kind: ImageKind::D3, ..flat }),
            8 => Shape::Image(ImageDesc { size: Size::Fixed([4, 4, 1]), layers: 6, kind: ImageKind::Cube, ..flat }),
            _ => Shape::Image(flat),
        };
        let scaled = matches!(shape, Shape::Image(ImageDesc { size: Size::Scaled(_), .. }));
        let clear = ClearValue([self.rng.u32(..3); 4]);
        let mut resource = Resource { shape, per_camera: scaled || self.one_in(3), clear, import: None };
        if self.frame.resources().is_empty() || self.one_in(5) {
            let entry = if self.one_in(3) { State::UNDEFINED } else { self.state(shape) };
            // An import that leaves as it came is the usual kind, and the one that needs the fewest barriers.
            let mut exit = if entry != State::UNDEFINED && self.one_in(3) { entry } else { self.state(shape) };
            if self.one_in(6) {
                (exit.stages, exit.access) = (Stages::HOST, Access::HOST_READ);
            }
            resource = resource.imported(entry, exit);
        }
        self.frame.resource(&format!("r{}", self.frame.resources().len()), resource);
    }

    /// A state that a host may hold a resource in.
    fn state(&mut self, shape: Shape) -> State {
        let everything = Access::MEMORY_READ | Access::MEMORY_WRITE;
        let (stages, access, layout) = self.pick(&[
            (Stages::empty(), Access::empty(), Layout::GENERAL),
            (Stages::empty(), Access::empty(), Layout::SHADER_READ_ONLY),
            (Stages::COLOR_ATTACHMENT_OUTPUT, Access::empty(), Layout::PRESENT_SRC),
            (Stages::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE, Layout::COLOR_ATTACHMENT),
            (Stages::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY),
            (Stages::VERTEX_SHADER, Access::SHADER_READ, Layout::GENERAL),
            (Stages::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            (Stages::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC),
            (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST),
            (Stages::ALL_COMMANDS, everything, Layout::GENERAL),
            (Stages::ALL_COMMANDS, Access::MEMORY_READ, Layout::GENERAL),
            (Stages::ALL_COMMANDS, Access::MEMORY_READ, Layout::SHADER_READ_ONLY),
            (Stages::COMPUTE_SHADER | Stages::FRAGMENT_SHADER, Access::MEMORY_READ, Layout::SHADER_READ_ONLY),
            (Stages::HOST, Access::HOST_READ, Layout::GENERAL),
        ]);
        State { stages, access, layout: if class(shape) == Class::Buffer { Layout::UNDEFINED } else { layout } }
    }

    fn pass(&mut self) {
        let scope = if self.one_in(5) { self.pick(&[Scope::Before, Scope::After]) } else { Scope::EachCamera };
        let mut uses = Vec::new();
        let (kind, others): (_, &[Usage]) = match self.rng.u8(..20) {
            0 => return self.cut(scope),
            1..4 => (PassKind::Transfer, &[Usage::TransferRead, Usage::TransferWrite]),
            4..9 => {
                (PassKind::Compute, &[Usage::StorageWrite, Usage::StorageWrite, Usage::Sampled, Usage::StorageRead])
            }
            _ => (PassKind::Graphics, &[Usage::Sampled, Usage::Sampled, Usage::Sampled, Usage::StorageRead]),
        };
        if kind == PassKind::Graphics && !self.attachments(scope, &mut uses) {
            return;
        }
        for _ in 0..self.rng.u8(..3) + u8::from(kind != PassKind::Graphics) {
            let usage = match kind {
                PassKind::Compute if self.one_in(6) => self.pick(&[Usage::Uniform, Usage::Indirect]),
                PassKind::Graphics if self.one_in(4) => {
                    self.pick(&[Usage::Uniform, Usage::Indirect, Usage::Vertex, Usage::Index, Usage::StorageWrite])
                }
                _ => self.pick(others),
            };
            let Some(mut used) = self.a_use(scope, usage, &uses) else { continue };
            let by_shader = matches!(usage, Usage::Sampled | Usage::StorageRead | Usage::StorageWrite | Usage::Uniform);
            if kind == PassKind::Graphics && by_shader && self.one_in(3) {
                used.shaders = self.pick(&[Shaders::VERTEX, Shaders::FRAGMENT, Shaders::VERTEX | Shaders::FRAGMENT]);
            }
            uses.push(used);
        }
        self.rng.shuffle(&mut uses);

        let blends =
            |used: &Use| !used.usage.writes() || (used.usage.is_attachment() && used.contents == Contents::Keep);
        let can_be_bounded = kind == PassKind::Graphics && scope == Scope::EachCamera && uses.iter().all(blends);
        let bounded = can_be_bounded && self.rng.bool();
        // Repeats make runs of decals, and also runs that only look like them.
        let textured = can_be_bounded && self.one_in(3);
        for _ in 0..if textured || self.one_in(4) { self.rng.u8(2..5) } else { 1 } {
            let uses: Vec<Use> = uses.iter().copied().chain(textured.then(|| self.texture())).collect();
            self.declare(kind, scope, &uses, bounded);
        }
    }

    /// A new image that rests ready to be sampled. Later passes may write it.
    fn texture(&mut self) -> Use {
        let rest = self.pick(&[State::resting, State::readable, State::readable])(Layout::SHADER_READ_ONLY);
        let texture = Resource::image(ImageDesc::fixed(Format::Rgba8Unorm, [16, 16])).frame_wide().imported(rest, rest);
        Use::sampled(self.frame.resource(&format!("r{}", self.frame.resources().len()), texture))
    }

    fn declare(&mut self, kind: PassKind, scope: Scope, uses: &[Use], bounded: bool) {
        let centre = self.point(6.0) - 2.0 * Vec3::Z;
        let bounds = bounded.then_some(Aabb { min: centre - 1.0, max: centre + 1.0 });
        let [filtered, idle, empty, failed] = [12, 12, 30, 30].map(|chances| self.mask(chances));
        let (keep, secondary) = (self.one_in(12), kind == PassKind::Graphics && self.one_in(16));
        let queue = self.queue(kind, uses);
        let pass = self.frame.pass(&format!("p{}", self.frame.passes().len()), kind);
        let pass = uses.iter().fold(pass, |pass, &used| pass.uses(used)).scope(scope).bounds(bounds);
        let pass = pass.cameras(!filtered).idle(idle).empty(empty).failed(failed).queue(queue);
        let pass = if secondary { pass.secondary() } else { pass };
        if keep {
            pass.keep();
        }
    }

    /// A queue that can run such a pass.
    fn queue(&mut self, kind: PassKind, uses: &[Use]) -> Queue {
        let is_depth = |used: &Use| class(self.frame.resources()[used.resource.index()].shape) == Class::Depth;
        match kind {
            PassKind::Compute => self.pick(&[Queue::Graphics, Queue::Compute, Queue::Compute]),
            PassKind::Transfer if !uses.iter().any(is_depth) => {
                self.pick(&[Queue::Graphics, Queue::Compute, Queue::Transfer, Queue::Transfer])
            }
            _ => Queue::Graphics,
        }
    }

    fn mask(&mut self, chances: u8) -> CameraMask {
        if self.values.u8(..chances) == 0 { self.values.u64(..) } else { 0 }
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

    /// Adds attachments of one size, or says that there are none to be had.
    fn attachments(&mut self, scope: Scope, uses: &mut Vec<Use>) -> bool {
        let depth = self.pick(&[Usage::DepthRead, Usage::DepthWrite]);
        let wanted = [(Usage::Color, !self.one_in(8)), (Usage::Color, self.one_in(3)), (depth, self.rng.bool())];
        for (usage, _) in wanted.into_iter().filter(|(_, wanted)| *wanted) {
            let Some(mut used) = self.a_use(scope, usage, uses) else { continue };
            if let Some(first) = uses.first() {
                let [ours, theirs] =
                    [used, *first].map(|used| match self.frame.resources()[used.resource.index()].shape {
                        Shape::Image(desc) => Some((desc.size, if first.range.mip == 0 { 1 } else { desc.mips })),
                        Shape::Buffer(_) => None,
                    });
                if ours != theirs {
                    continue;
                }
                used.range.mip = first.range.mip;
            }
            uses.push(used);
        }
        if let [only] = &mut uses[..] {
            only.range.layers = self.pick(&[1, 1, 1, 2, u16::MAX]);
        }
        !uses.is_empty()
    }

    fn candidates(&self, scope: Scope, usage: Usage) -> Vec<ResourceId> {
        let fits =
            |each: &Resource| allows(class(each.shape), usage) && (scope == Scope::EachCamera || !each.per_camera);
        (0..).map(ResourceId).zip(self.frame.resources()).filter(|(_, each)| fits(each)).map(|(id, _)| id).collect()
    }

    /// A use that can stand beside `others` in one pass.
    fn a_use(&mut self, scope: Scope, usage: Usage, others: &[Use]) -> Option<Use> {
        let resource = self.rng.choice(self.candidates(scope, usage))?;
        let mut used = Use::new(resource, usage);
        if let Shape::Image(desc) = self.frame.resources()[resource.index()].shape {
            if self.rng.bool() {
                let mips = if used.range.mips == 1 { 1 } else { self.rng.u8(1..4) };
                used.range = Subresources { mip: self.rng.u8(..4), mips, ..used.range };
            }
            if self.rng.bool() {
                let layers = if usage.is_attachment() { 1 } else { self.rng.u16(1..3) };
                used.range = Subresources { layer: self.rng.u16(..desc.layers), layers, ..used.range };
            }
        }
        if usage.writes() {
            let clear = if usage.is_attachment() { Contents::Clear } else { Contents::Overwrite };
            used.contents = self.pick(&[Contents::Keep, Contents::Keep, Contents::Keep, Contents::Overwrite, clear]);
        }
        // Two mips can be clamped into one, so only layers keep two writes apart.
        let apart = |a: Subresources, b: Subresources| a.layer.saturating_add(a.layers) <= b.layer;
        let collides = others.iter().any(|other| {
            let both_write = other.resource == resource && other.usage.writes() && usage.writes();
            let both_storage = [other.usage, usage] == [Usage::StorageWrite; 2];
            both_write && !both_storage && !apart(other.range, used.range) && !apart(used.range, other.range)
        });
        (!collides).then_some(used)
    }
}
