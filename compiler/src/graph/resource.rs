//! Images, buffers and acceleration structures as they are declared.

use framewright_schema::{Format, SampleType};

use super::State;

/// How large an image is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// A multiple of each camera's size, rounded up, and at least one pixel.
    Scaled(f32),
    /// Width, height and depth.
    Fixed([u32; 3]),
    /// Made like [`Size::Scaled`], but passes draw only in its top left: that multiple of the camera's
    /// [render size](super::Declarations::set_render_size). What lies outside that area is undefined.
    Dynamic(f32),
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// Flat, with one layer or several.
    #[default]
    D2,
    /// A volume.
    D3,
    /// Square layers, six to a cube.
    Cube,
    /// One frame-wide image with a layer for each camera, as for two eyes. A pass that runs for each camera sees only
    /// that camera's layer, and one that runs once a frame sees them all.
    CameraLayers,
}

/// An image before a camera gives it a size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageDesc {
    /// Its texel format.
    pub format: Format,
    /// The size of mip 0.
    pub size: Size,
    /// How many mips, clamped to what fits. `u8::MAX` asks for all.
    pub mips: u8,
    /// How many array layers.
    pub layers: u16,
    /// Its shape.
    pub kind: ImageKind,
    /// The samples in each texel: 1, or a power of two for a flat image with one mip.
    pub samples: u8,
}

impl ImageDesc {
    /// A flat image of `scale` times each camera's size.
    pub const fn scaled(format: Format, scale: f32) -> Self {
        Self { format, size: Size::Scaled(scale), mips: 1, layers: 1, kind: ImageKind::D2, samples: 1 }
    }

    /// A flat image of a fixed size.
    pub const fn fixed(format: Format, [width, height]: [u32; 2]) -> Self {
        Self { size: Size::Fixed([width, height, 1]), ..Self::scaled(format, 1.0) }
    }

    /// A flat image of `scale` times each camera's render size. See [`Size::Dynamic`].
    pub const fn dynamic(format: Format, scale: f32) -> Self {
        Self { size: Size::Dynamic(scale), ..Self::scaled(format, 1.0) }
    }

    /// With this many samples in each texel.
    pub const fn multisampled(self, samples: u8) -> Self {
        Self { samples, ..self }
    }

    /// The image that a camera of this size gets.
    #[inline]
    pub fn resolve(&self, camera: [u32; 2]) -> ImageInfo {
        let size = match self.size {
            Size::Fixed(size) => size,
            Size::Scaled(1.0) => [camera[0], camera[1], 1],
            Size::Scaled(scale) | Size::Dynamic(scale) => {
                // 0.3 is stored a little high, and 100 × 0.3 must not round up to 31.
                let scale = f64::from(scale) * (1.0 - f64::from(f32::EPSILON));
                let [width, height] = camera.map(|side| ((f64::from(side) * scale).ceil() as u32).max(1));
                [width, height, 1]
            }
        };
        let fitting = (size[0] | size[1] | size[2] | 1).ilog2() as u8 + 1;
        let Self { format, layers, kind, samples, .. } = *self;
        ImageInfo { format, size, mips: self.mips.min(fitting), layers, kind, samples }
    }
}

/// An image with every number settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageInfo {
    /// Its texel format.
    pub format: Format,
    /// The width, height and depth of mip 0.
    pub size: [u32; 3],
    /// How many mips.
    pub mips: u8,
    /// How many array layers.
    pub layers: u16,
    /// Its shape.
    pub kind: ImageKind,
    /// The samples in each texel.
    pub samples: u8,
}

impl ImageInfo {
    /// The width, height and depth of one mip.
    #[inline]
    pub fn mip_size(&self, mip: u8) -> [u32; 3] {
        self.size.map(|side| side.checked_shr(mip.into()).unwrap_or(0).max(1))
    }

    /// The bytes of all its texels, packed tightly.
    pub fn texel_bytes(&self) -> u64 {
        let each = u64::from(self.format.texel_bytes()) * u64::from(self.layers) * u64::from(self.samples);
        (0..self.mips).map(|mip| self.blocks(mip).saturating_mul(each)).fold(0, u64::saturating_add)
    }

    /// How many texels one layer of a mip has, or how many [blocks](Format::block) if it is compressed.
    pub fn blocks(&self, mip: u8) -> u64 {
        let sides = self.mip_size(mip).into_iter().zip(self.format.block());
        sides.fold(1, |count, (side, block)| count.saturating_mul(side.div_ceil(block).into()))
    }
}

/// What an acceleration structure holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Triangles or boxes.
    Bottom,
    /// Instances of bottom-level structures.
    Top,
}

/// A resource, as declared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// An image.
    Image(ImageDesc),
    /// A buffer of this many bytes.
    Buffer(u64),
    /// An acceleration structure of this many bytes, as `vkGetAccelerationStructureBuildSizesKHR` gives them.
    Structure(Level, u64),
}

/// A resource, with every number settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// An image.
    Image(ImageInfo),
    /// A buffer of this many bytes.
    Buffer(u64),
    /// An acceleration structure of this many bytes.
    Structure(Level, u64),
}

impl Extent {
    /// The image, if it is one.
    #[inline]
    pub const fn image(&self) -> Option<&ImageInfo> {
        match self {
            Self::Image(info) => Some(info),
            Self::Buffer(_) | Self::Structure(..) => None,
        }
    }

    /// Its bytes, packed tightly.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Image(info) => info.texel_bytes(),
            Self::Buffer(bytes) | Self::Structure(_, bytes) => *bytes,
        }
    }

    /// Whether it can be filled with a value. What cannot has to be overwritten before it is read.
    #[inline]
    pub const fn can_be_cleared(&self) -> bool {
        match self {
            Self::Image(info) => info.format.can_be_cleared(),
            Self::Buffer(_) => true,
            Self::Structure(..) => false,
        }
    }

    /// All of its mips and layers. A buffer counts as one of each.
    #[inline]
    pub const fn whole(&self) -> Subresources {
        match self {
            Self::Image(info) => Subresources { mip: 0, mips: info.mips, layer: 0, layers: info.layers },
            Self::Buffer(_) | Self::Structure(..) => Subresources::FIRST,
        }
    }
}

/// The four words of a `VkClearValue`. A buffer is filled with the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClearValue(pub [u32; 4]);

impl ClearValue {
    /// For a float or normalised format.
    pub fn color(rgba: [f32; 4]) -> Self {
        Self(rgba.map(f32::to_bits))
    }

    /// For a depth format.
    pub const fn depth(depth: f32, stencil: u8) -> Self {
        Self([depth.to_bits(), stencil as u32, 0, 0])
    }

    /// A value that no correct frame shows.
    pub(super) fn garbage(extent: &Extent) -> Self {
        match extent.image().map(|info| info.format.sample_type()) {
            Some(SampleType::Float) => Self::color([0.8125, 0.0625, 0.9375, 0.4375]),
            Some(SampleType::Depth) => Self::depth(0.4375, 0x5a),
            Some(SampleType::Uint | SampleType::Sint) => Self([0x5a, 0x3c, 0x69, 2]),
            None => Self([0x5a5a_5a5a; 4]),
        }
    }
}

/// The states in which a frame receives and returns a resource that it does not own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import {
    /// How it was last used, on the graphics queue. The frame's first use of it waits for just that, or for any use at
    /// all if the state names no stage. An image in [`Layout::UNDEFINED`](super::Layout::UNDEFINED) starts as its clear value.
    pub entry: State,
    /// How it will be used next, on the graphics queue. If the state names no stage, anything can read it afterwards.
    pub exit: State,
}

/// An image, buffer or acceleration structure that passes use.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    /// What it is.
    pub shape: Shape,
    /// Whether each camera has its own.
    pub per_camera: bool,
    /// What it holds until it is written.
    pub clear: ClearValue,
    /// Set if it outlives the frame, which makes it an output. The rest are transient, and share memory.
    pub import: Option<Import>,
}

/// Every frame compares every resource as it is declared, where most of its fields are constants.
impl PartialEq for Resource {
    #[inline(always)]
    fn eq(&self, Self { shape, per_camera, clear, import }: &Self) -> bool {
        // The derived comparison of shapes is too long to be inlined.
        let has_shape = match (&self.shape, shape) {
            (Shape::Image(one), Shape::Image(other)) => one == other,
            (one, other) => one == other,
        };
        has_shape && self.per_camera == *per_camera && self.clear == *clear && self.import == *import
    }
}

impl Resource {
    /// A transient image for each camera.
    pub const fn image(desc: ImageDesc) -> Self {
        Self { shape: Shape::Image(desc), per_camera: true, clear: ClearValue([0; 4]), import: None }
    }

    /// A transient buffer for each camera.
    pub const fn buffer(bytes: u64) -> Self {
        Self { shape: Shape::Buffer(bytes), per_camera: true, clear: ClearValue([0; 4]), import: None }
    }

    /// A transient acceleration structure for the whole frame.
    pub const fn structure(level: Level, bytes: u64) -> Self {
        Self { shape: Shape::Structure(level, bytes), ..Self::buffer(bytes).frame_wide() }
    }

    /// A transient image with a layer for each of so many cameras. See [`ImageKind::CameraLayers`].
    pub const fn camera_layers(desc: ImageDesc, layers: u16) -> Self {
        Self::image(ImageDesc { kind: ImageKind::CameraLayers, layers, ..desc }).frame_wide()
    }

    /// One for the whole frame, in place of one for each camera. Its size can follow the cameras' if theirs are equal.
    pub const fn frame_wide(self) -> Self {
        Self { per_camera: false, ..self }
    }

    /// Sets what it holds until it is written.
    pub const fn cleared_to(self, clear: ClearValue) -> Self {
        Self { clear, ..self }
    }

    /// Makes it an import, which the caller owns and binds when the frame is recorded.
    pub const fn imported(self, entry: State, exit: State) -> Self {
        Self { import: Some(Import { entry, exit }), ..self }
    }

    /// What a camera of this size gets.
    #[inline]
    pub fn resolve(&self, camera: [u32; 2]) -> Extent {
        match &self.shape {
            Shape::Image(desc) => Extent::Image(desc.resolve(camera)),
            Shape::Buffer(bytes) => Extent::Buffer(*bytes),
            Shape::Structure(level, bytes) => Extent::Structure(*level, *bytes),
        }
    }

    /// Whether it is an image of [`Size::Dynamic`].
    #[inline]
    pub const fn is_dynamic(&self) -> bool {
        matches!(self.shape, Shape::Image(ImageDesc { size: Size::Dynamic(_), .. }))
    }
}

/// A block of mips and layers. Counts are clamped to what the image has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Subresources {
    /// The first mip. One past the image's last means its last, since the count depends on the camera.
    pub mip: u8,
    /// How many mips.
    pub mips: u8,
    /// The first layer, or the first slice of a volume that is an attachment.
    pub layer: u16,
    /// How many layers.
    pub layers: u16,
}

impl Subresources {
    /// Every mip and layer.
    pub const ALL: Self = Self { mip: 0, mips: u8::MAX, layer: 0, layers: u16::MAX };
    /// Mip 0 of layer 0.
    pub const FIRST: Self = Self { mip: 0, mips: 1, layer: 0, layers: 1 };

    /// The part of this block that `extent` has. A volume has one layer, whichever slices are named.
    #[inline]
    pub fn clamp(self, extent: &Extent) -> Self {
        let whole = extent.whole();
        if whole == Self::FIRST && self.mips > 0 && self.layers > 0 {
            return whole;
        }
        let (mip, layer) = (self.mip.min(whole.mips.saturating_sub(1)), self.layer.min(whole.layers.saturating_sub(1)));
        Self { mip, mips: self.mips.min(whole.mips - mip), layer, layers: self.layers.min(whole.layers - layer) }
    }

    /// Whether two clamped blocks share a subresource.
    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        self.mip < other.mip + other.mips
            && other.mip < self.mip + self.mips
            && self.layer < other.layer + other.layers
            && other.layer < self.layer + self.layers
    }
}
