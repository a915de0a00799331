//! Random resources, and the uses that each allows.

use framewright_schema::Format;

use super::maker::Maker;
use crate::graph::{
    Access, ClearValue, Contents, ImageDesc, ImageKind, Layout, Level, Resource, ResourceId, Scope, Shape, Size,
    Stages, State, Subresources, Usage, Use,
};

const BC1: i32 = 133;

fn allows(shape: Shape, usage: Usage) -> bool {
    use Usage::*;
    let (desc, is_depth) = match shape {
        _ if matches!(usage, RawRead | RawWrite | Host) => return true,
        Shape::Buffer(_) => return !(matches!(usage, Sampled | Traced | Build) || usage.is_attachment()),
        Shape::Structure(..) => return matches!(usage, Traced | BuildInput | Build),
        Shape::Image(desc) => (desc, desc.format.is_depth()),
    };
    match usage {
        Sampled | TransferRead | TransferWrite => true,
        StorageRead | StorageWrite | Color => !is_depth && desc.format.can_be_cleared(),
        DepthRead | DepthWrite => is_depth,
        ShadingRate => desc.format.is_integer() && desc.kind != ImageKind::D3 && desc.samples == 1,
        _ => false,
    }
}

impl Maker {
    pub fn add(&mut self, resource: Resource) -> ResourceId {
        self.frame.resource(&format!("r{}", self.frame.resources().len()), resource)
    }

    pub fn image(&self, resource: ResourceId) -> Option<ImageDesc> {
        if let Shape::Image(desc) = self.frame.resources()[resource.index()].shape { Some(desc) } else { None }
    }

    pub fn resource(&mut self) {
        let (whole, fixed) = (Size::Scaled(1.0), Size::Fixed([16, 16, 1]));
        let size = self.pick(&[whole, whole, whole, Size::Scaled(0.5), fixed, fixed, Size::Dynamic(1.0)]);
        let (mips, layers) = (self.pick(&[1, 1, 1, 1, 2, 3, u8::MAX]), self.pick(&[1, 1, 1, 1, 2, 3]));
        let format = self.pick(&[Format::Rgba16Float, Format::Rgba8Unorm, Format::R32Uint]);
        let flat = ImageDesc { format, size, mips, layers, kind: ImageKind::D2, samples: 1 };
        let depth = ImageDesc { format: Format::Depth32FloatStencil8, ..flat };
        let shape = match self.rng.u8(..27) {
            0..4 => Shape::Buffer(4 * self.rng.u64(1..600)),
            4..7 => Shape::Image(depth),
            7 => Shape::Image(ImageDesc { size: Size::Fixed([8, 4, 4]), layers: 1, kind: ImageKind::D3, ..flat }),
            8 => Shape::Image(ImageDesc { size: Size::Fixed([4, 4, 1]), layers: 6, kind: ImageKind::Cube, ..flat }),
            9..12 => Shape::Image(ImageDesc { mips: 1, samples: 4, ..self.pick(&[flat, flat, depth]) }),
            12 => Shape::Image(ImageDesc { size: fixed, layers: 3, kind: ImageKind::CameraLayers, ..flat }),
            13 => Shape::Image(ImageDesc { format: Format::from_any_vk(BC1).unwrap_or(format), size: fixed, ..flat }),
            14 | 15 => Shape::Structure(self.pick(&[Level::Bottom, Level::Top]), self.rng.u64(1..3000)),
            _ => Shape::Image(flat),
        };
        let clear = ClearValue([self.rng.u32(..3); 4]);
        let mut resource = Resource { shape, per_camera: self.one_in(3), clear, import: None };
        let can_be_cleared = resource.resolve([1, 1]).can_be_cleared();
        match shape {
            Shape::Image(ImageDesc { kind: ImageKind::CameraLayers, .. }) => resource.per_camera = false,
            Shape::Image(ImageDesc { size: Size::Scaled(_) | Size::Dynamic(_), .. }) => resource.per_camera = true,
            _ => resource.per_camera &= can_be_cleared,
        }
        if self.frame.resources().is_empty() || self.one_in(5) {
            let entry = if self.one_in(3) { State::UNDEFINED } else { self.state(shape) };
            // An import that leaves as it came is the usual kind, and the one that needs the fewest barriers.
            let mut exit = if entry != State::UNDEFINED && self.one_in(3) { entry } else { self.state(shape) };
            if self.one_in(6) {
                (exit.stages, exit.access) = (Stages::HOST, Access::HOST_READ);
            }
            resource = resource.imported(entry, exit);
        } else if can_be_cleared && matches!(shape, Shape::Image(_)) && self.one_in(16) {
            self.frame.history(&format!("r{}", self.frame.resources().len()), resource);
            return;
        }
        let id = self.add(resource);
        if !can_be_cleared {
            let (filling, usage) = match shape {
                Shape::Structure(..) => (self.frame.compute("build"), Usage::Build),
                _ => (self.frame.transfer("upload"), Usage::TransferWrite),
            };
            filling.scope(Scope::Before).uses(Use::new(id, usage).overwrite());
        }
    }

    /// A state that a host may hold a resource in.
    pub fn state(&mut self, shape: Shape) -> State {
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
        State { stages, access, layout: if matches!(shape, Shape::Image(_)) { layout } else { Layout::UNDEFINED } }
    }

    /// A new image that rests ready to be sampled. Later passes may write it.
    pub fn texture(&mut self) -> Use {
        let rest = self.pick(&[State::resting, State::readable, State::readable])(Layout::SHADER_READ_ONLY);
        let texture = Resource::image(ImageDesc::fixed(Format::Rgba8Unorm, [16, 16])).frame_wide().imported(rest, rest);
        Use::sampled(self.add(texture))
    }

    pub fn candidates(&self, scope: Scope, usage: Usage) -> Vec<ResourceId> {
        let is_previous = |id: ResourceId| self.frame.histories().iter().any(|history| history.previous == id);
        let fits = |&(id, each): &(ResourceId, &Resource)| {
            allows(each.shape, usage)
                && !self.private.contains(&id)
                && (scope == Scope::EachCamera || !each.per_camera)
                && (matches!(usage, Usage::Sampled | Usage::TransferRead) || !is_previous(id))
        };
        (0..).map(ResourceId).zip(self.frame.resources()).filter(fits).map(|(id, _)| id).collect()
    }

    /// A use that can stand beside `others` in one pass.
    pub fn a_use(&mut self, scope: Scope, usage: Usage, others: &[Use]) -> Option<Use> {
        let resource = self.rng.choice(self.candidates(scope, usage))?;
        let mut used = Use::new(resource, usage);
        if let Some(desc) = self.image(resource) {
            if self.rng.bool() {
                let mips = if used.range.mips == 1 { 1 } else { self.rng.u8(1..4) };
                used.range = Subresources { mip: self.rng.u8(..4), mips, ..used.range };
            }
            if self.rng.bool() && (desc.kind, scope) != (ImageKind::CameraLayers, Scope::EachCamera) {
                let layers = if usage.is_attachment() { 1 } else { self.rng.u16(1..3) };
                used.range = Subresources { layer: self.rng.u16(..desc.layers), layers, ..used.range };
            }
        }
        if usage.writes() {
            let clear = if usage.is_attachment() { Contents::Clear } else { Contents::Overwrite };
            used.contents = self.pick(&[Contents::Keep, Contents::Keep, Contents::Keep, Contents::Overwrite, clear]);
        }
        used.reach = self.pick(&[Use::ANYWHERE, 0, 0, 1, 3]);
        (!self.collides(&used, others)).then_some(used)
    }

    pub fn collides(&self, used: &Use, others: &[Use]) -> bool {
        // Two mips can be clamped into one, so only layers keep two writes apart.
        let apart = |a: Subresources, b: Subresources| a.layer.saturating_add(a.layers) <= b.layer;
        let claims = |usage: Usage| usage.writes() || usage.is_attachment();
        let shape = self.frame.resources()[used.resource.index()].shape;
        let has_layers = matches!(shape, Shape::Image(desc) if desc.kind != ImageKind::D3);
        others.iter().filter(|other| other.resource == used.resource).any(|other| match shape {
            Shape::Structure(..) => used.usage.writes() || other.usage.writes(),
            _ if has_layers && (apart(other.range, used.range) || apart(used.range, other.range)) => false,
            _ => claims(used.usage) && claims(other.usage) && [other.usage, used.usage] != [Usage::StorageWrite; 2],
        })
    }
}
