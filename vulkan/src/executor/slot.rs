//! What stands behind one of a plan's physicals while a frame is recorded.

use ash::vk;

use crate::{BufferRange, ImageId};

/// Who keeps an image's views.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Transient(u32),
    Resources(ImageId),
    Host(u32),
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// No step touches it.
    Absent,
    Image {
        raw: vk::Image,
        owner: Owner,
        /// A transient's [only view](crate::resources::image::Image::only_view), which saves following two pointers
        /// for each use.
        only_view: vk::ImageView,
        /// Whether it has `VK_SHARING_MODE_CONCURRENT`, and so belongs to no one queue family.
        concurrent: bool,
    },
    Buffer {
        range: BufferRange,
        concurrent: bool,
    },
    Structure {
        raw: vk::AccelerationStructureKHR,
        range: BufferRange,
    },
}

impl Slot {
    pub fn imported(raw: vk::Image, owner: Owner, concurrent: bool) -> Self {
        Self::Image { raw, owner, only_view: vk::ImageView::null(), concurrent }
    }

    /// The image, if the executor placed it and so it is the same for every frame of a plan.
    #[inline]
    pub fn transient_image(self) -> Option<vk::Image> {
        if let Self::Image { raw, owner: Owner::Transient(_), .. } = self { Some(raw) } else { None }
    }
}
