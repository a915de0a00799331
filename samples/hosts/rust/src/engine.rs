//! A tiny forward renderer on plain ash. It knows nothing of Framewright.

use ash::vk;
use glam::{Mat4, Vec3};
use naga::{back::spv, valid};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const SIZE: [u32; 2] = [480, 320];
/// A position and a normal.
pub const VERTEX_BYTES: u32 = 24;
const PIXEL_BYTES: usize = (SIZE[0] * SIZE[1] * 4) as usize;
const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: SIZE[0], height: SIZE[1] } };

pub struct Cuboid {
    pub name: &'static str,
    pub centre: Vec3,
    pub size: Vec3,
    color: Vec3,
}

#[rustfmt::skip]
pub const BOXES: [Cuboid; 3] = [
    Cuboid { name: "floor", centre: Vec3::new(0.0, -0.1, 0.0), size: Vec3::new(6.0, 0.2, 6.0), color: Vec3::splat(0.6) },
    Cuboid { name: "crate", centre: Vec3::new(0.0, 0.6, 0.0), size: Vec3::splat(1.2), color: Vec3::new(0.1, 0.2, 0.6) },
    Cuboid { name: "post", centre: Vec3::new(1.2, 0.7, 1.4), size: Vec3::new(0.2, 1.4, 0.2), color: Vec3::splat(0.25) },
];

#[derive(Clone, Copy, Default)]
pub struct Target {
    pub image: vk::Image,
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    range: vk::ImageSubresourceRange,
    view: vk::ImageView,
}

#[derive(Default)]
pub struct Mesh {
    pub buffer: vk::Buffer,
    pub index_offset: u64,
}

pub struct Engine {
    /// Colour, normals and depth. They are in `ATTACHMENT_OPTIMAL` from `begin` until `submit_and_wait`.
    pub targets: [Target; 3],
    pub cube: Mesh,
    readback: (vk::Buffer, *mut u8),
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    queue: vk::Queue,
    memories: Vec<vk::DeviceMemory>,
    memory_types: Vec<vk::MemoryType>,
    device: ash::Device,
    instance: ash::Instance,
}

/// Gives an instance, its first physical device, and a queue family that draws and computes.
pub fn open_vulkan(version: u32) -> Result<(ash::Entry, ash::Instance, vk::PhysicalDevice, u32)> {
    unsafe {
        let (entry, application) = (ash::Entry::load()?, vk::ApplicationInfo::default().api_version(version));
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("there is no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(both)).ok_or("no queue can draw")?;
        Ok((entry, instance, physical, family as u32))
    }
}

impl Engine {
    /// Takes over the instance and the device.
    pub fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        family: u32,
    ) -> Result<Self> {
        use vk::{BufferUsageFlags as Buffer, ImageUsageFlags as Usage};
        unsafe {
            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let mut engine = Self {
                targets: Default::default(),
                cube: Mesh::default(),
                readback: Default::default(),
                layout: Default::default(),
                pipeline: Default::default(),
                pool,
                commands: device.allocate_command_buffers(&one)?[0],
                queue: device.get_device_queue(family, 0),
                memories: Vec::new(),
                memory_types: instance.get_physical_device_memory_properties(physical).memory_types.into(),
                device: device.clone(),
                instance: instance.clone(),
            };
            engine.targets = [
                engine.target(vk::Format::R8G8B8A8_SRGB, Usage::COLOR_ATTACHMENT)?,
                engine.target(vk::Format::R16G16B16A16_SFLOAT, Usage::COLOR_ATTACHMENT)?,
                engine.target(vk::Format::D32_SFLOAT_S8_UINT, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            ];
            engine.readback = engine.buffer(&vec![0; PIXEL_BYTES], Buffer::TRANSFER_DST)?;
            let (vertices, indices) = cube();
            let (buffer, _) =
                engine.buffer(&[&vertices[..], &indices].concat(), Buffer::VERTEX_BUFFER | Buffer::INDEX_BUFFER)?;
            engine.cube = Mesh { buffer, index_offset: vertices.len() as u64 };
            engine.create_pipeline()?;
            Ok(engine)
        }
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let fits = |&index: &usize| {
            needs.memory_type_bits >> index & 1 != 0 && self.memory_types[index].property_flags.contains(flags)
        };
        let index = (0..vk::MAX_MEMORY_TYPES).find(fits).ok_or("no memory type fits")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
        Ok(*self.memories.push_mut(unsafe { self.device.allocate_memory(&info, None) }?))
    }

    fn buffer(&mut self, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<(vk::Buffer, *mut u8)> {
        let mapped = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let buffer = self
                .device
                .create_buffer(&vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage), None)?;
            let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer), mapped)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            let address = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            address.copy_from(bytes.as_ptr(), bytes.len());
            Ok((buffer, address))
        }
    }

    fn target(&mut self, format: vk::Format, attachment: vk::ImageUsageFlags) -> Result<Target> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let usage = attachment | Usage::SAMPLED | Usage::TRANSFER_SRC;
        let aspects =
            if attachment == Usage::COLOR_ATTACHMENT { Aspect::COLOR } else { Aspect::DEPTH | Aspect::STENCIL };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspects).level_count(1).layer_count(1);
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).extent(AREA.extent.into());
        let info = info.format(format).mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1).usage(usage);
        unsafe {
            let image = self.device.create_image(&info, None)?;
            let memory =
                self.allocate(self.device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.bind_image_memory(image, memory, 0)?;
            let view = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
            let view = self.device.create_image_view(&view.format(format).subresource_range(range), None)?;
            Ok(Target { image, format, usage, range, view })
        }
    }

    fn create_pipeline(&mut self) -> Result<()> {
        let source = naga::front::wgsl::parse_str(include_str!("scene.wgsl"))?;
        let types =
            valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&source)?;
        // With no flags, naga leaves Y as it is.
        let options = spv::Options { flags: spv::WriterFlags::empty(), ..Default::default() };
        let code = spv::write_vec(&source, &types, &options, None)?;
        let module =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) }?;
        let stages = [(vk::ShaderStageFlags::VERTEX, c"vertex"), (vk::ShaderStageFlags::FRAGMENT, c"fragment")]
            .map(|(stage, name)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(name));
        let constants = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(112)];
        let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants);
        self.layout = unsafe { self.device.create_pipeline_layout(&layout, None) }?;

        let bindings = [vk::VertexInputBindingDescription::default().stride(VERTEX_BYTES)];
        let attribute = vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32_SFLOAT);
        let attributes = [attribute, attribute.location(1).offset(12)];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let input = input.vertex_binding_descriptions(&bindings).vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports = [vk::Viewport::default().width(SIZE[0] as f32).height(SIZE[1] as f32).max_depth(1.0)];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().cull_mode(vk::CullModeFlags::BACK).line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let test = vk::PipelineDepthStencilStateCreateInfo::default().depth_compare_op(vk::CompareOp::GREATER);
        let test = test.depth_test_enable(true).depth_write_enable(true);
        let writes =
            [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA); 2];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let [colors @ .., depth] = self.targets.map(|target| target.format);
        let formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&colors);
        let mut formats = formats.depth_attachment_format(depth).stencil_attachment_format(depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&test)
            .color_blend_state(&blend)
            .layout(self.layout)
            .push_next(&mut formats);
        unsafe {
            let made = self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            self.device.destroy_shader_module(module, None);
            self.pipeline = made.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }

    fn transition(&self, target: &Target, from: vk::ImageLayout, to: vk::ImageLayout) {
        let (stages, access) = (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_WRITE);
        let barrier = vk::ImageMemoryBarrier2::default().image(target.image).subresource_range(target.range);
        let barrier = barrier.src_stage_mask(stages).src_access_mask(access).old_layout(from);
        let barrier =
            [barrier.dst_stage_mask(stages).dst_access_mask(access | vk::AccessFlags2::MEMORY_READ).new_layout(to)];
        unsafe {
            self.device
                .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().image_memory_barriers(&barrier))
        };
    }

    pub fn begin(&self) -> Result<vk::CommandBuffer> {
        unsafe {
            self.device.reset_command_pool(self.pool, Default::default())?;
            self.device.begin_command_buffer(self.commands, &Default::default())?;
        }
        for target in &self.targets {
            self.transition(target, vk::ImageLayout::UNDEFINED, vk::ImageLayout::ATTACHMENT_OPTIMAL);
        }
        Ok(self.commands)
    }

    pub fn draw_boxes(&self, view_proj: Mat4) {
        let [mut color, normal, depth] = self.targets.map(|target| {
            let attachment = vk::RenderingAttachmentInfo::default().image_view(target.view);
            attachment.image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL).load_op(vk::AttachmentLoadOp::CLEAR)
        });
        color.clear_value.color.float32 = [0.02, 0.03, 0.05, 1.0];
        let colors = [color, normal];
        let info = vk::RenderingInfo::default().render_area(AREA).layer_count(1).color_attachments(&colors);
        let (device, commands) = (&self.device, self.commands);
        unsafe {
            device.cmd_begin_rendering(commands, &info.depth_attachment(&depth).stencil_attachment(&depth));
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_bind_vertex_buffers(commands, 0, &[self.cube.buffer], &[0]);
            device.cmd_bind_index_buffer(commands, self.cube.buffer, self.cube.index_offset, vk::IndexType::UINT16);
            for one in &BOXES {
                let own = [one.centre, one.size, one.color].map(|vector| vector.extend(0.0));
                let constants = [bytemuck::bytes_of(&view_proj), bytemuck::bytes_of(&own)].concat();
                device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::VERTEX, 0, &constants);
                device.cmd_draw_indexed(commands, 36, 1, 0, 0, 0);
            }
            device.cmd_end_rendering(commands);
        }
    }

    /// Copies the picture to the CPU, where an engine with a window would present it.
    pub fn submit_and_wait(&self) -> Result<()> {
        let (device, commands, source) = (&self.device, self.commands, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        self.transition(&self.targets[0], vk::ImageLayout::ATTACHMENT_OPTIMAL, source);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(AREA.extent.into());
        let copied = vk::MemoryBarrier2::default().src_stage_mask(vk::PipelineStageFlags2::COPY);
        let copied = copied.src_access_mask(vk::AccessFlags2::TRANSFER_WRITE);
        let to_host =
            [copied.dst_stage_mask(vk::PipelineStageFlags2::HOST).dst_access_mask(vk::AccessFlags2::HOST_READ)];
        unsafe {
            device.cmd_copy_image_to_buffer(commands, self.targets[0].image, source, self.readback.0, &[region]);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
            device.end_command_buffer(commands)?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            Ok(device.queue_wait_idle(self.queue)?)
        }
    }

    pub fn pixels(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.readback.1, PIXEL_BYTES) }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let device = &self.device;
        unsafe {
            for target in &self.targets {
                device.destroy_image_view(target.view, None);
                device.destroy_image(target.image, None);
            }
            [self.cube.buffer, self.readback.0].into_iter().for_each(|buffer| device.destroy_buffer(buffer, None));
            self.memories.iter().for_each(|&memory| device.free_memory(memory, None));
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_command_pool(self.pool, None);
            device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// The vertices and 16-bit indices of a cube that is one unit across.
fn cube() -> (Vec<u8>, Vec<u8>) {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (face, side) in (0..6u16).zip([1.0, -1.0].into_iter().cycle()) {
        let [normal, across, up] = [0, 1, 2].map(|turn| Vec3::AXES[usize::from(face / 2 + turn) % 3]);
        for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
            vertices.extend([((normal + across * x) * side + up * y) * 0.5, normal * side]);
        }
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| face * 4 + corner));
    }
    (bytemuck::cast_slice(&vertices).into(), bytemuck::cast_slice(&indices).into())
}
