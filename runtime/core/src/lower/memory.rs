//! The memory behind a graph resource that outlives the frame.

use framewright_compiler::graph::{self, ClearValue, Extent, Layout, Resource, ResourceId, Shape, State};
use framewright_vulkan::{Bind, BufferId, Error, ImageId, Resources};

#[derive(Clone, Copy)]
pub(super) enum Memory {
    Image(ImageId),
    Buffer(BufferId),
}

impl Memory {
    /// An image starts as `clear`, and a buffer as zeros.
    pub fn new(resources: &mut Resources, name: &str, extent: &Extent, clear: ClearValue) -> Result<Self, Error> {
        match *extent {
            Extent::Buffer(bytes) | Extent::Structure(_, bytes) => {
                Ok(Self::Buffer(resources.create_buffer(name, bytes)?))
            }
            Extent::Image(info) => {
                let usage = resources.device().format(info.format).target_usage();
                let image = resources.create_image(name, info, usage)?;
                resources.clear_image(image, clear)?;
                Ok(Self::Image(image))
            }
        }
    }

    pub fn bind(self, import: ResourceId) -> Bind {
        match self {
            Self::Image(image) => Bind::new(import, image),
            Self::Buffer(buffer) => Bind::new(import, buffer),
        }
    }

    pub fn free(self, resources: &mut Resources) {
        match self {
            Self::Image(image) => resources.destroy_image(image),
            Self::Buffer(buffer) => resources.destroy_buffer(buffer),
        }
    }
}

/// The state that such memory is in between frames.
pub(super) fn resting(resource: &Resource) -> State {
    match resource.shape {
        Shape::Image(desc) => graph::resting(desc.format),
        Shape::Buffer(_) | Shape::Structure(..) => State::readable(Layout::UNDEFINED),
    }
}
