//! What a pass binds to a slot or writes.

use framewright_compiler::graph::{self, ImageDesc, Span};
use framewright_schema::{Channel, TextureId};

use crate::assets::{ImageKind, Texture};

/// The mips of the largest image that the default limits allow.
pub(super) const MOST_MIPS: u8 = 15;

/// Names a private resource while its declaration is unchanged. An id is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(pub u32);

/// An image as the graph takes it, with what only the checks need to know.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ImageShape {
    pub desc: ImageDesc,
    /// Whether a slot reads it as an array. That may have a single layer.
    pub is_array: bool,
    pub per_camera: bool,
    /// Whether last frame's contents stay readable.
    pub history: bool,
    /// Whether that history is written only in frames in which something that runs reads it.
    pub while_used: bool,
    /// Whether it follows the camera's whole size, whatever the render scale.
    pub full_size: bool,
}

impl ImageShape {
    pub fn new(desc: ImageDesc, per_camera: bool) -> Self {
        let is_array = desc.kind == graph::ImageKind::D2 && desc.layers > 1;
        Self { desc, is_array, per_camera, history: false, while_used: false, full_size: false }
    }

    /// Whether a render scale shrinks it.
    pub fn follows_scale(&self) -> bool {
        matches!(self.desc.size, graph::Size::Scaled(_)) && self.per_camera && !self.full_size
    }

    /// The kind of slot that reads all of it.
    pub fn kind(&self) -> ImageKind {
        match self.desc.kind {
            graph::ImageKind::D2 | graph::ImageKind::CameraLayers if self.is_array => ImageKind::Array,
            graph::ImageKind::D2 | graph::ImageKind::CameraLayers => ImageKind::D2,
            graph::ImageKind::D3 => ImageKind::D3,
            graph::ImageKind::Cube if self.desc.layers > 6 => ImageKind::CubeArray,
            graph::ImageKind::Cube => ImageKind::Cube,
        }
    }
}

/// What the checks know about a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BufferShape {
    /// In bytes.
    pub size: u32,
    /// Whether each camera has its own.
    pub per_camera: bool,
}

/// An image's or a buffer's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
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
pub(crate) struct SharedName(pub(super) Span);

/// Whose image or buffer it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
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
    pub(crate) source: Source,
    /// One mip, or all of them. An image that is written always has one. A small camera may have fewer mips than
    /// this. A pass that reads it then gets the last one, and a pass that writes it is `empty`.
    pub mip: Option<u32>,
    /// One layer of an array, or all of them.
    pub layer: Option<u32>,
    /// Last frame's contents of a history target.
    pub previous: bool,
    /// A promise that the shader reads it only within this many of its texels around the place of its own pixel.
    pub reach: Option<u16>,
    /// The whole resource's shape.
    pub(crate) shape: Shape,
}

impl View {
    /// An unbound slot.
    pub const NOTHING: Self = Self::whole(Source::Nothing, Shape::Unknown);
    /// `@frame.lights`.
    pub const LIGHTS: Self =
        Self::whole(Source::Lights, Shape::Buffer(BufferShape { size: u32::MAX, per_camera: false }));

    pub(crate) const fn whole(source: Source, shape: Shape) -> Self {
        Self { source, mip: None, layer: None, previous: false, reach: None, shape }
    }

    /// A resource that the host declares in the graph, under an id of its choice. Each frame, it says with
    /// [`Frame::name_host_resource`](crate::Frame::name_host_resource) which one that is.
    pub fn host(id: u32, graph::Resource { shape, per_camera, .. }: graph::Resource) -> Self {
        let shape = match shape {
            graph::Shape::Image(desc) => match desc.size {
                graph::Size::Dynamic(scale) => {
                    ImageShape::new(ImageDesc { size: graph::Size::Scaled(scale), ..desc }, per_camera).into()
                }
                _ => ImageShape { full_size: true, ..ImageShape::new(desc, per_camera) }.into(),
            },
            graph::Shape::Buffer(bytes) | graph::Shape::Structure(_, bytes) => {
                BufferShape { size: bytes.try_into().unwrap_or(u32::MAX), per_camera }.into()
            }
        };
        Self::whole(Source::Host(id), shape)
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

    /// Promises that the shader reads it only within `texels` of the place of its own pixel.
    #[must_use]
    pub fn reach(self, texels: u16) -> Self {
        Self { reach: Some(texels), ..self }
    }

    /// Its shape, if it is an image.
    pub(crate) fn image(&self) -> Option<&ImageShape> {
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
        let shape = ImageShape { is_array: data.kind == ImageKind::Array, ..ImageShape::new(data.desc(), false) };
        Self::whole(Source::Texture(*id), shape.into())
    }
}
