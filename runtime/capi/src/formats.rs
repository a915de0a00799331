//! The formats that shaders in WGSL can have.

use framewright::schema::{Format, Keyword};

use crate::{Outcome, invalid, vulkan_names::VkFormat};

pub(crate) fn format(format: VkFormat) -> Outcome<Format> {
    Format::from_vk(format.as_raw()).ok_or_else(|| {
        let known: Vec<_> = Format::ALL.iter().map(|known| format!("{:?}", VkFormat::from_raw(known.vk()))).collect();
        invalid(format!("the format {format:?} is not supported; use one of {}", known.join(", ")))
    })
}
