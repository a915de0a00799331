//! What the hand-written frames are drawn with, made once.

use framewright_vulkan::{Device, ash, vk};

use crate::{
    Result,
    shaders::{BINDINGS, spirv},
    workload::Workload,
};

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

#[derive(Clone, Copy)]
pub struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
}

type Destroy = Box<dyn FnOnce(&ash::Device) + Send>;

/// Makes Vulkan objects, and destroys them when it is dropped, by which time the device must be idle.
pub struct Objects {
    device: Device,
    made: Vec<Destroy>,
}

macro_rules! make {
    ($objects:ident, $create:ident, $destroy:ident, $info:expr) => {{
        // SAFETY: a plain creation call.
        let made = unsafe { $objects.device.raw().$create(&$info, None) }?;
        // SAFETY: see `Objects`.
        $objects.made.push(Box::new(move |device| unsafe { device.$destroy(made, None) }));
        made
    }};
}

impl Objects {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), made: Vec::new() }
    }

    fn memory(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        // SAFETY: a query with no requirements.
        let memory = unsafe { self.device.instance().get_physical_device_memory_properties(self.device.physical()) };
        let mut types = (0..).zip(memory.memory_types_as_slice());
        let found =
            types.find(|(index, it)| needs.memory_type_bits >> index & 1 != 0 && it.property_flags.contains(flags));
        let (index, _) = found.ok_or("no type of memory suits")?;
        Ok(make!(
            self,
            allocate_memory,
            free_memory,
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index)
        ))
    }

    pub fn image(&mut self, [width, height]: [u32; 2]) -> Result<Image> {
        use vk::ImageUsageFlags as Usage;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::SAMPLED | Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let raw = make!(self, create_image, destroy_image, info);
        // SAFETY: the image is new, and gets memory that meets its requirements.
        unsafe {
            let memory = self
                .memory(self.device.raw().get_image_memory_requirements(raw), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.raw().bind_image_memory(raw, memory, 0)?;
        }
        let info = vk::ImageViewCreateInfo::default()
            .image(raw)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(FORMAT)
            .subresource_range(WHOLE);
        Ok(Image { raw, view: make!(self, create_image_view, destroy_image_view, info) })
    }

    /// A buffer in coherent memory, and its address.
    pub fn mapped_buffer(&mut self, bytes: usize, usage: vk::BufferUsageFlags) -> Result<(vk::Buffer, *mut u8)> {
        let buffer =
            make!(self, create_buffer, destroy_buffer, vk::BufferCreateInfo::default().size(bytes as u64).usage(usage));
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the buffer is new, and gets mappable memory that meets its requirements.
        unsafe {
            let memory = self.memory(self.device.raw().get_buffer_memory_requirements(buffer), flags)?;
            self.device.raw().bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, self.device.raw().map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast()))
        }
    }

    pub fn sampler(&mut self) -> Result<vk::Sampler> {
        let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        Ok(make!(
            self,
            create_sampler,
            destroy_sampler,
            vk::SamplerCreateInfo::default().address_mode_u(clamp).address_mode_v(clamp)
        ))
    }

    /// A pipeline in which only a decal's scissor is dynamic.
    pub fn pipeline(&mut self, workload: Workload) -> Result<(vk::Pipeline, vk::PipelineLayout)> {
        use vk::ShaderStageFlags as Stage;
        let bindings = [0, 1, 2].map(|index| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(index).stage_flags(Stage::FRAGMENT);
            binding.descriptor_type(BINDINGS[index as usize]).descriptor_count(1)
        });
        let info =
            vk::DescriptorSetLayoutCreateInfo::default().flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        let sets = [make!(self, create_descriptor_set_layout, destroy_descriptor_set_layout, info.bindings(&bindings))];
        let layout = make!(
            self,
            create_pipeline_layout,
            destroy_pipeline_layout,
            vk::PipelineLayoutCreateInfo::default().set_layouts(&sets)
        );
        let mut stages = Vec::new();
        for (stage, entry) in [(Stage::VERTEX, "screen"), (Stage::FRAGMENT, workload.shader())] {
            let code = spirv(entry)?;
            let module = make!(
                self,
                create_shader_module,
                destroy_shader_module,
                vk::ShaderModuleCreateInfo::default().code(&code)
            );
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        }

        let [width, height] = workload.size();
        let viewports = [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)];
        let scissors = [vk::Rect2D::from(vk::Extent2D { width, height })];
        let (one, rest) = (vk::BlendFactor::ONE, vk::BlendFactor::ONE_MINUS_SRC_ALPHA);
        let blends = [vk::PipelineColorBlendAttachmentState {
            blend_enable: workload.blends().into(),
            src_color_blend_factor: one,
            dst_color_blend_factor: rest,
            src_alpha_blend_factor: one,
            dst_alpha_blend_factor: rest,
            color_write_mask: vk::ColorComponentFlags::RGBA,
            ..Default::default()
        }];
        let dynamic: &[_] = if workload.blends() { &[vk::DynamicState::SCISSOR] } else { &[] };
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        // SAFETY: naga validated the shaders, and every borrowed structure lasts for this one expression.
        let made = unsafe {
            let infos = |info: vk::GraphicsPipelineCreateInfo<'_>| {
                self.device.raw().create_graphics_pipelines(Default::default(), &[info], None)
            };
            infos(
                vk::GraphicsPipelineCreateInfo::default()
                    .stages(&stages)
                    .vertex_input_state(&Default::default())
                    .input_assembly_state(
                        &vk::PipelineInputAssemblyStateCreateInfo::default()
                            .topology(vk::PrimitiveTopology::TRIANGLE_LIST),
                    )
                    .viewport_state(
                        &vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors),
                    )
                    .rasterization_state(&vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0))
                    .multisample_state(
                        &vk::PipelineMultisampleStateCreateInfo::default()
                            .rasterization_samples(vk::SampleCountFlags::TYPE_1),
                    )
                    .depth_stencil_state(&Default::default())
                    .color_blend_state(&vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends))
                    .dynamic_state(&vk::PipelineDynamicStateCreateInfo::default().dynamic_states(dynamic))
                    .layout(layout)
                    .push_next(&mut rendering),
            )
        };
        let pipeline = made.map_err(|(_, result)| result)?[0];
        // SAFETY: see `Objects`.
        self.made.push(Box::new(move |device| unsafe { device.destroy_pipeline(pipeline, None) }));
        Ok((pipeline, layout))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.made.drain(..).rev().for_each(|destroy| destroy(self.device.raw()));
    }
}
