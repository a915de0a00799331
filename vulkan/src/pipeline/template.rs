//! A pipeline's descriptor update templates, and the data that they read.
//!
//! A driver applies a whole template for about what it takes to decode one `VkWriteDescriptorSet`.

use std::mem::offset_of;

use ash::vk;

use crate::{BufferRange, Device, Features, Result, device::Owned};

/// What a binding holds: the one of these that its type says. Each setter gives whether that was a change.
#[derive(Clone, Copy, Default)]
pub(crate) struct Held {
    image: vk::DescriptorImageInfo,
    buffer: vk::DescriptorBufferInfo,
    structure: vk::AccelerationStructureKHR,
}

impl Held {
    #[inline(always)]
    pub fn set_image(
        &mut self,
        sampler: vk::Sampler,
        image_view: vk::ImageView,
        image_layout: vk::ImageLayout,
    ) -> bool {
        let old = std::mem::replace(&mut self.image, vk::DescriptorImageInfo { sampler, image_view, image_layout });
        (old.image_view, old.sampler, old.image_layout) != (image_view, sampler, image_layout)
    }

    #[inline(always)]
    pub fn set_buffer(&mut self, BufferRange { buffer, offset, bytes }: BufferRange) -> bool {
        let old = std::mem::replace(&mut self.buffer, vk::DescriptorBufferInfo { buffer, offset, range: bytes });
        (old.offset, old.buffer, old.range) != (offset, buffer, bytes)
    }

    #[inline(always)]
    pub fn set_structure(&mut self, structure: vk::AccelerationStructureKHR) -> bool {
        std::mem::replace(&mut self.structure, structure) != structure
    }
}

/// How many tiers there are.
pub(crate) const TIERS: usize = 3;

/// From pass to pass, buffers change most often and samplers least. Each tier's template leaves out the tiers above it.
#[inline(always)]
pub(crate) const fn tier(kind: vk::DescriptorType) -> usize {
    match kind {
        vk::DescriptorType::UNIFORM_BUFFER | vk::DescriptorType::STORAGE_BUFFER => 0,
        vk::DescriptorType::SAMPLER => 2,
        _ => 1,
    }
}

impl Device {
    /// A template that fills the bindings up to tier `top` from one [`Held`] each. There is none for no bindings.
    pub(super) fn template(
        &self,
        name: &str,
        bindings: &[(vk::DescriptorType, vk::ShaderStageFlags)],
        (set, layout): (vk::DescriptorSetLayout, vk::PipelineLayout),
        bind_point: vk::PipelineBindPoint,
        top: usize,
    ) -> Result<Option<Owned<vk::DescriptorUpdateTemplate>>> {
        let entry = |(binding, &(kind, _)): (usize, &(vk::DescriptorType, _))| {
            let member = match kind {
                vk::DescriptorType::UNIFORM_BUFFER | vk::DescriptorType::STORAGE_BUFFER => offset_of!(Held, buffer),
                vk::DescriptorType::ACCELERATION_STRUCTURE_KHR => offset_of!(Held, structure),
                _ => offset_of!(Held, image),
            };
            let entry = vk::DescriptorUpdateTemplateEntry::default().dst_binding(binding as u32).descriptor_type(kind);
            entry.descriptor_count(1).offset(binding * size_of::<Held>() + member).stride(size_of::<Held>())
        };
        let entries: Vec<_> = bindings.iter().enumerate().filter(|(_, it)| tier(it.0) <= top).map(entry).collect();
        let kind = match self.features().contains(Features::PUSH_DESCRIPTOR) {
            true => vk::DescriptorUpdateTemplateType::PUSH_DESCRIPTORS_KHR,
            false => vk::DescriptorUpdateTemplateType::DESCRIPTOR_SET,
        };
        let info = vk::DescriptorUpdateTemplateCreateInfo::default().descriptor_update_entries(&entries);
        let info = info.template_type(kind).descriptor_set_layout(set);
        let info = info.pipeline_layout(layout).pipeline_bind_point(bind_point);
        // SAFETY: the layouts were made from these bindings.
        let create = || self.own(name, unsafe { self.raw().create_descriptor_update_template(&info, None) });
        (!entries.is_empty()).then(create).transpose()
    }
}
