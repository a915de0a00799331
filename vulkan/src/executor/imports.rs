//! What a frame's imported resources are bound to.

use ash::vk;

use crate::{BufferId, ImageId, ReadbackId, graph::ResourceId};

/// A host's own image, with the format, size, mips, layers and samples that were declared for it. A volume that is drawn
/// to was created with `2D_ARRAY_COMPATIBLE`.
///
/// Its format is the [stored](crate::Device::stored_format) one. The host keeps it alive until the frame has finished,
/// and may then destroy it without notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostImage {
    /// The image.
    pub image: vk::Image,
    /// The usage that it was created with.
    pub usage: vk::ImageUsageFlags,
    /// Its sample count, which must be the declared one.
    pub samples: vk::SampleCountFlags,
    /// A 2D view of every aspect of its first mip and layer, or null. Other views are made as they are needed.
    pub view: vk::ImageView,
    /// Any number that differs between two images that get the same handle, which lets views be kept from frame to
    /// frame. With 0 they are made again each frame.
    pub identity: u64,
    /// Whether it has `VK_SHARING_MODE_CONCURRENT` among the device's queues. If not, it belongs to the graphics queue's
    /// family whenever the host has it, and the frame moves it to any other that uses it.
    pub concurrent: bool,
}

impl HostImage {
    /// An exclusive image with one sample, no view and no identity.
    pub const fn new(image: vk::Image, usage: vk::ImageUsageFlags) -> Self {
        let (samples, view) = (vk::SampleCountFlags::TYPE_1, vk::ImageView::null());
        Self { image, usage, samples, view, identity: 0, concurrent: false }
    }
}

/// Part of a host's own buffer, of the size that was declared for it. The host keeps it until the frame has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostBuffer {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// Where the part starts: a multiple of 4, and of what the device needs of a uniform or storage buffer.
    pub offset: u64,
    /// The usage that it was created with.
    pub usage: vk::BufferUsageFlags,
}

/// A host's own acceleration structure. The host keeps it until the frame has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostStructure {
    /// The structure.
    pub structure: vk::AccelerationStructureKHR,
    /// The buffer that it lies in, which is what moves between queues.
    pub buffer: vk::Buffer,
    /// Where it starts there.
    pub offset: u64,
}

macro_rules! targets {
    ($($(#[$meta:meta])* $variant:ident($source:ty),)+) => {
        /// What an import can be bound to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Target {
            $($(#[$meta])* $variant($source),)+
        }

        $(impl From<$source> for Target {
            fn from(source: $source) -> Self {
                Self::$variant(source)
            }
        })+
    };
}

targets! {
    /// An owned image, which enters and leaves the frame [`resting`](crate::resting).
    Image(ImageId),
    /// An owned buffer.
    Buffer(BufferId),
    /// This frame's copy of a readback.
    Readback(ReadbackId),
    /// A host's image.
    HostImage(HostImage),
    /// A host's buffer.
    HostBuffer(HostBuffer),
    /// A host's acceleration structure.
    HostStructure(HostStructure),
}

/// One import of one camera, for one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bind {
    /// The declared import.
    pub resource: ResourceId,
    /// The camera, which is 0 for a frame-wide resource.
    pub camera: usize,
    /// What stands behind it.
    pub target: Target,
}

impl Bind {
    /// Binds a frame-wide import, or the first camera's.
    pub fn new(resource: ResourceId, target: impl Into<Target>) -> Self {
        Self { resource, camera: 0, target: target.into() }
    }

    /// Binds it for another camera instead.
    pub const fn camera(self, camera: usize) -> Self {
        Self { camera, ..self }
    }
}
