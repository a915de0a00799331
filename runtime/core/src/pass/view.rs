//! What a pass binds to a slot or writes.

use framewright_compiler::graph::{ImageDesc, Size, Span};
use framewright_schema::{Channel, Format, TextureId};

use super::ResourceId;
use crate::assets::{ImageKind, Texture};

/// The mips of the largest image that the default limits allow.
pub(super) const MOST_MIPS: u32 = 15;

/// How an image gets its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// This multiple of the camera's size, rounded up.
    Scaled(f64),
    /// Width, height and depth. The depth is 1 unless the image is a volume.
    Fixed([u32; 3]),
}

/// What the checks know about an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageShape {
    /// The format of each texel.
    pub format: Format,
    /// How it is addressed.
    pub kind: ImageKind,
    /// How it gets its size.
    pub extent: Extent,
    /// 1 unless it is an array or a cube.
    pub layers: u32,
    /// The mips asked for. A small camera gets only those that fit.
    pub mips: u32,
    /// Whether each camera has its own.
    pub per_camera: bool,
    /// Whether last frame's contents stay readable.
    pub history: bool,
}

impl ImageShape {
    /// A flat image with one mip, per camera unless its size is fixed.
    pub fn new(format: Format, extent: Extent) -> Self {
        let per_camera = matches!(extent, Extent::Scaled(_));
        Self { format, kind: ImageKind::D2, extent, layers: 1, mips: 1, per_camera, history: false }
    }

    /// The image as the graph takes it.
    pub fn desc(&self) -> ImageDesc {
        let size = match self.extent {
            Extent::Scaled(scale) => Size::Scaled(scale as f32),
            Extent::Fixed(size) => Size::Fixed(size),
        };
        let (mips, layers) = (self.mips.min(u8::MAX.into()) as u8, self.layers.min(u16::MAX.into()) as u16);
        ImageDesc { format: self.format, size, mips, layers, kind: self.kind.into() }
    }
}

/// What the checks know about a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferShape {
    /// In bytes.
    pub size: u32,
    /// Whether each camera has its own.
    pub per_camera: bool,
}

/// An image's or a buffer's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Nothing is bound, or a material's texture, which the material has checked.
    Unknown,
    /// An image.
    Image(ImageShape),
    /// A buffer.
    Buffer(BufferShape),
}

impl Shape {
    /// Whether each camera has its own.
    pub fn per_camera(&self) -> bool {
        matches!(
            self,
            Self::Image(ImageShape { per_camera: true, .. }) | Self::Buffer(BufferShape { per_camera: true, .. })
        )
    }
}

impl From<ImageShape> for Shape {
    fn from(image: ImageShape) -> Self {
        Self::Image(image)
    }
}

impl From<BufferShape> for Shape {
    fn from(buffer: BufferShape) -> Self {
        Self::Buffer(buffer)
    }
}

/// A `@shared.` name that has not been resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SharedName(pub(super) Span);

/// Whose image or buffer it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An unbound slot, which reads white.
    Nothing,
    /// One of the host's channels.
    Channel(Channel),
    /// `@frame.lights`.
    Lights,
    /// A private target or buffer.
    Resource(ResourceId),
    /// A resource that only the host knows.
    Host(u32),
    /// A texture. One that has been dropped reads white.
    Texture(TextureId),
    /// Left only in a pass that failed.
    Shared(SharedName),
}

/// A resource, or a part of one, as a pass names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The resource.
    pub source: Source,
    /// One mip, or all of them. An image that is written always has one. A small camera may have fewer mips than
    /// this. A pass that reads it then gets the last one, and a pass that writes it is `empty`.
    pub mip: Option<u32>,
    /// One layer of an array, or all of them.
    pub layer: Option<u32>,
    /// Last frame's contents of a history target.
    pub previous: bool,
    /// The whole resource's shape.
    pub shape: Shape,
}

impl View {
    /// An unbound slot.
    pub const NOTHING: Self = Self::whole(Source::Nothing, Shape::Unknown);
    /// `@frame.lights`.
    pub const LIGHTS: Self =
        Self::whole(Source::Lights, Shape::Buffer(BufferShape { size: u32::MAX, per_camera: false }));

    pub(crate) const fn whole(source: Source, shape: Shape) -> Self {
        Self { source, mip: None, layer: None, previous: false, shape }
    }

    /// A resource of the host's, under an id that the host chooses.
    pub fn host(id: u32, shape: impl Into<Shape>) -> Self {
        Self::whole(Source::Host(id), shape.into())
    }

    /// One mip of it.
    #[must_use]
    pub fn mip(self, mip: u32) -> Self {
        Self { mip: Some(mip), ..self }
    }

    /// One layer of it.
    #[must_use]
    pub fn layer(self, layer: u32) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Its contents a frame ago.
    #[must_use]
    pub fn previous(self) -> Self {
        Self { previous: true, ..self }
    }

    /// Its shape, if it is an image.
    pub fn image(&self) -> Option<&ImageShape> {
        if let Shape::Image(image) = &self.shape { Some(image) } else { None }
    }

    /// Whether the two name some of the same texels or bytes.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meet = |own: Option<u32>, other: Option<u32>| own.is_none() || other.is_none() || own == other;
        self.source == other.source && meet(self.mip, other.mip) && meet(self.layer, other.layer)
    }
}

impl From<Channel> for View {
    fn from(channel: Channel) -> Self {
        Self::whole(Source::Channel(channel), Shape::Unknown)
    }
}

impl From<TextureId> for View {
    fn from(texture: TextureId) -> Self {
        Self::whole(Source::Texture(texture), Shape::Unknown)
    }
}

impl From<&Texture> for View {
    fn from(Texture { id, data, .. }: &Texture) -> Self {
        let [width, height, third] = data.size;
        let (depth, layers) = if data.kind == ImageKind::D3 { (third, 1) } else { (1, third) };
        let flat = ImageShape::new(data.format, Extent::Fixed([width, height, depth]));
        Self::whole(Source::Texture(*id), ImageShape { kind: data.kind, layers, mips: data.mips, ..flat }.into())
    }
}
