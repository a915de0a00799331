//! vulkano-taskgraph: a task for each pass, compiled once and executed every frame.
//!
//! Descriptor sets are made once, and each task finds its uniforms by a dynamic offset.

use std::{sync::Arc, time::Duration};

use glam::Mat4;
use vulkano::{
    VulkanLibrary,
    buffer::{Buffer, BufferCreateInfo, BufferUsage, Subbuffer},
    descriptor_set::{
        DescriptorBufferInfo, DescriptorSet, WriteDescriptorSet, allocator::StandardDescriptorSetAllocator,
        layout::DescriptorType,
    },
    device::{Device, DeviceCreateInfo, DeviceFeatures, Queue, QueueCreateInfo},
    format::Format,
    image::{Image, ImageCreateInfo, ImageUsage, sampler::Sampler, view::ImageView},
    instance::Instance,
    memory::allocator::{AllocationCreateInfo, DeviceLayout, MemoryTypeFilter},
    pipeline::{
        DynamicState, GraphicsPipeline, Pipeline, PipelineBindPoint, PipelineLayout, PipelineShaderStageCreateInfo,
        graphics::{
            GraphicsPipelineCreateInfo,
            color_blend::{AttachmentBlend, BlendFactor, ColorBlendAttachmentState, ColorBlendState},
            viewport::{Scissor, Viewport, ViewportState},
        },
        layout::PipelineDescriptorSetLayoutCreateInfo,
    },
    render_pass::Subpass,
    shader::{ShaderModule, ShaderModuleCreateInfo},
};
use vulkano_taskgraph::{
    ClearValues, Id, QueueFamilyType, Task, TaskContext, TaskResult,
    command_buffer::{ClearColorImageInfo, CopyImageToBufferInfo, RecordingCommandBuffer},
    graph::{AttachmentInfo, CompileInfo, ExecutableTaskGraph, ResourceMap, TaskGraph},
    resource::{AccessTypes, Flight, HostAccessType, ImageLayoutType::Optimal, Resources},
};

use super::{Peer, scissor};
use crate::{
    Bench, Result,
    shaders::spirv,
    timing::cpu_time,
    workload::{Values, Workload, texel},
};

const FORMAT: Format = Format::R8G8B8A8_UNORM;

pub struct Vulkano {
    graph: ExecutableTaskGraph<World>,
    world: World,
    stage: Stage,
}

/// What a graph is declared over.
struct Stage {
    workload: Workload,
    queue: Arc<Queue>,
    resources: Arc<Resources>,
    flight: Id<Flight>,
    /// The texture, then each image that is drawn. The last is the picture.
    images: Vec<Id<Image>>,
}

/// What tasks read as they record.
struct World {
    workload: Workload,
    frame: u32,
    clip: Mat4,
    pipeline: Arc<GraphicsPipeline>,
    /// One for each image that is sampled.
    sets: Vec<Arc<DescriptorSet>>,
    uniforms: Id<Buffer>,
    stride: usize,
}

struct Draw {
    pass: usize,
    source: usize,
    target: Id<Image>,
}

impl Task for Draw {
    type World = World;

    fn clear_values(&self, values: &mut ClearValues<'_>) {
        values.set(self.target, [0.0; 4]);
    }

    unsafe fn execute(
        &self,
        commands: &mut RecordingCommandBuffer<'_>,
        context: &mut TaskContext<'_>,
        world: &World,
    ) -> TaskResult {
        let World { workload, frame, .. } = *world;
        if workload.blends() {
            let Some(area) = scissor(&world.clip, workload.bounds(frame, self.pass), workload.size()) else {
                return Ok(());
            };
            // SAFETY: the pipeline's scissor is dynamic.
            unsafe {
                commands.set_scissor(0, &[Scissor { offset: [area.x, area.y], extent: [area.width, area.height] }])
            }?;
        }
        let offset = (self.pass * world.stride) as u64;
        let uniform = context.write_buffer::<[f32; 12]>(world.uniforms, offset..offset + size_of::<Values>() as u64)?;
        *uniform = bytemuck::cast(workload.values(frame, self.pass));
        let (layout, set) = (world.pipeline.layout(), world.sets[self.source].as_raw());
        // SAFETY: the task declared what it samples and draws to, and `World` outlives the frame.
        unsafe {
            commands.bind_pipeline_graphics(&world.pipeline)?;
            commands.as_raw().bind_descriptor_sets(PipelineBindPoint::Graphics, layout, 0, &[set], &[offset as u32])?;
            commands.draw(3, 1, 0, 0)?;
        }
        Ok(())
    }
}

impl Stage {
    fn new(bench: &mut Bench, workload: Workload) -> Result<Self> {
        let gpu = bench.gpu()?;
        let instance = Instance::new(VulkanLibrary::new()?, Default::default())?;
        let physical =
            instance.enumerate_physical_devices()?.find(|it| it.properties().device_name == gpu.device().name());
        let info = DeviceCreateInfo {
            queue_create_infos: vec![QueueCreateInfo {
                queue_family_index: gpu.device().queue_family(),
                ..Default::default()
            }],
            enabled_features: DeviceFeatures { synchronization2: true, ..DeviceFeatures::empty() },
            ..Default::default()
        };
        let (device, mut queues) = Device::new(physical.ok_or("vulkano cannot find the device")?, info)?;
        let resources = Resources::new(&device, &Default::default());
        let image = |[width, height]: [u32; 2]| {
            let usage = ImageUsage::SAMPLED
                | ImageUsage::COLOR_ATTACHMENT
                | ImageUsage::TRANSFER_SRC
                | ImageUsage::TRANSFER_DST;
            let info = ImageCreateInfo { format: FORMAT, extent: [width, height, 1], usage, ..Default::default() };
            Ok(resources.create_image(info, Default::default())?)
        };
        let targets = std::iter::repeat_n(workload.size(), if workload.blends() { 1 } else { workload.passes });
        let images = [[1, 1]].into_iter().chain(targets).map(image).collect::<Result<Vec<_>>>()?;
        let (queue, flight) = (queues.next().ok_or("vulkano gave no queue")?, resources.create_flight(1)?);
        let stage = Self { workload, queue, resources, flight, images };
        let (image, clear_value) = (stage.images[0], texel(0).map(|byte| f32::from(byte) / 255.0).into());
        stage.once(None, None, Some((image, AccessTypes::CLEAR_TRANSFER_WRITE)), |commands, _| {
            // SAFETY: the access is declared.
            unsafe { commands.clear_color_image(&ClearColorImageInfo { image, clear_value, ..Default::default() }) }?;
            Ok(())
        })?;
        Ok(stage)
    }

    /// Runs one task, and waits for it.
    fn once(
        &self,
        host: Option<(Id<Buffer>, HostAccessType)>,
        buffer: Option<(Id<Buffer>, AccessTypes)>,
        image: Option<(Id<Image>, AccessTypes)>,
        task: impl FnOnce(&mut RecordingCommandBuffer<'_>, &mut TaskContext<'_>) -> TaskResult,
    ) -> Result<()> {
        let image = image.map(|(image, access)| (image, access, Optimal));
        // SAFETY: no other graph is running.
        unsafe { vulkano_taskgraph::execute(&self.queue, &self.resources, self.flight, task, host, buffer, image) }?;
        self.wait()
    }

    fn wait(&self) -> Result<()> {
        Ok(self.resources.flight(self.flight)?.wait(None)?)
    }

    fn buffer(&self, bytes: usize, usage: BufferUsage, memory_type_filter: MemoryTypeFilter) -> Result<Id<Buffer>> {
        let layout = DeviceLayout::from_size_alignment(bytes as u64, 16).ok_or("the buffer is empty")?;
        let memory = AllocationCreateInfo { memory_type_filter, ..Default::default() };
        Ok(self.resources.create_buffer(BufferCreateInfo { usage, ..Default::default() }, memory, layout)?)
    }

    fn compile(&self, uniforms: Id<Buffer>) -> Result<ExecutableTaskGraph<World>> {
        let (passes, blends) = (self.workload.passes, self.workload.blends());
        let mut graph = TaskGraph::new(&self.resources, passes as u32, self.images.len() as u32 + 2);
        graph.add_host_buffer_access(uniforms, HostAccessType::Write);
        let (framebuffer, mut previous) = (graph.add_framebuffer(), None);
        let write = AccessTypes::COLOR_ATTACHMENT_WRITE;
        let access = if blends { write | AccessTypes::COLOR_ATTACHMENT_READ } else { write };
        for pass in 0..passes {
            let source = if blends { 0 } else { pass };
            let target = self.images[source + 1];
            let attachment = AttachmentInfo { clear: blends && pass == 0, format: FORMAT, ..Default::default() };
            let node = graph
                .create_task_node("pass", QueueFamilyType::Graphics, Draw { pass, source, target })
                .framebuffer(framebuffer)
                .color_attachment(target, access, Optimal, &attachment)
                .image_access(self.images[source], AccessTypes::FRAGMENT_SHADER_SAMPLED_READ, Optimal)
                .build();
            previous.replace(node).map(|previous| graph.add_edge(previous, node)).transpose()?;
        }
        let info = CompileInfo { queues: &[&self.queue], flight_id: self.flight, ..Default::default() };
        // SAFETY: edges put all tasks in one order, and the queue draws.
        Ok(unsafe { graph.compile(&info) }.map_err(|error| error.to_string())?)
    }

    fn pipeline(&self, subpass: Subpass) -> Result<Arc<GraphicsPipeline>> {
        let (device, blends) = (self.queue.device(), self.workload.blends());
        let stage = |entry| -> Result<_> {
            // SAFETY: naga validated it.
            let module = unsafe { ShaderModule::new(device.clone(), ShaderModuleCreateInfo::new(&spirv(entry)?)) }?;
            Ok(PipelineShaderStageCreateInfo::new(module.entry_point("main").ok_or("no entry point")?))
        };
        let stages = [stage("screen")?, stage(self.workload.shader())?];
        let mut layout = PipelineDescriptorSetLayoutCreateInfo::from_stages(&stages);
        let uniform = layout.set_layouts[0].bindings.get_mut(&0).ok_or("the shader has no uniforms")?;
        uniform.descriptor_type = DescriptorType::UniformBufferDynamic;
        let layout = PipelineLayout::new(device.clone(), layout.into_pipeline_layout_create_info(device.clone())?)?;
        let premultiplied = AttachmentBlend {
            src_color_blend_factor: BlendFactor::One,
            src_alpha_blend_factor: BlendFactor::One,
            ..AttachmentBlend::alpha()
        };
        let color = ColorBlendAttachmentState { blend: blends.then_some(premultiplied), ..Default::default() };
        let viewport = Viewport { extent: self.workload.size().map(|side| side as f32), ..Default::default() };
        let info = GraphicsPipelineCreateInfo {
            stages: stages.into_iter().collect(),
            vertex_input_state: Some(Default::default()),
            input_assembly_state: Some(Default::default()),
            viewport_state: Some(ViewportState { viewports: [viewport].into_iter().collect(), ..Default::default() }),
            rasterization_state: Some(Default::default()),
            multisample_state: Some(Default::default()),
            color_blend_state: Some(ColorBlendState::with_attachment_states(1, color)),
            dynamic_state: blends.then_some(DynamicState::Scissor).into_iter().collect(),
            subpass: Some(subpass.into()),
            ..GraphicsPipelineCreateInfo::layout(layout)
        };
        Ok(GraphicsPipeline::new(device.clone(), None, info)?)
    }
}

impl Vulkano {
    pub fn new(bench: &mut Bench, workload: Workload) -> Result<Self> {
        let stage = Stage::new(bench, workload)?;
        let device = stage.queue.device();
        let alignment = device.physical_device().properties().min_uniform_buffer_offset_alignment;
        let stride = size_of::<Values>().next_multiple_of(alignment.as_devicesize() as usize);
        let memory = MemoryTypeFilter::PREFER_DEVICE | MemoryTypeFilter::HOST_SEQUENTIAL_WRITE;
        let uniforms = stage.buffer(stride * workload.passes, BufferUsage::UNIFORM_BUFFER, memory)?;
        let graph = stage.compile(uniforms)?;
        // All of the graph's render passes are compatible, so one pipeline serves them.
        let subpass = graph.task_nodes().find_map(|node| node.subpass().cloned());
        let pipeline = stage.pipeline(subpass.ok_or("the graph has no render pass")?)?;

        let allocator = Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default()));
        let sampler = Sampler::new(device.clone(), Default::default())?;
        let buffer = Subbuffer::new(stage.resources.buffer(uniforms)?.buffer().clone());
        let set = |&image| {
            let range = 0..size_of::<Values>() as u64;
            let writes = [
                WriteDescriptorSet::buffer_with_range(0, DescriptorBufferInfo { buffer: buffer.clone(), range }),
                WriteDescriptorSet::image_view(
                    1,
                    ImageView::new_default(stage.resources.image(image)?.image().clone())?,
                ),
                WriteDescriptorSet::sampler(2, sampler.clone()),
            ];
            Ok(DescriptorSet::new(allocator.clone(), pipeline.layout().set_layouts()[0].clone(), writes, [])?)
        };
        let sets = stage.images[..stage.images.len() - 1].iter().map(set).collect::<Result<_>>()?;
        let world = World { workload, frame: 0, clip: Mat4::IDENTITY, pipeline, sets, uniforms, stride };
        Ok(Self { graph, world, stage })
    }

    /// The time to declare and compile the graph again, but not to drop it.
    pub fn recompile(&self) -> Result<Duration> {
        let mut graph = None;
        cpu_time(|| self.stage.compile(self.world.uniforms).map(|compiled| graph = Some(compiled)))
    }
}

impl Peer for Vulkano {
    fn submit(&mut self, frame: u32) -> Result<()> {
        let (view, proj) = self.world.workload.camera(frame);
        (self.world.frame, self.world.clip) = (frame, proj * view);
        // SAFETY: the last frame has been waited for, and no other graph is running.
        Ok(unsafe { self.graph.execute(ResourceMap::new(&self.graph)?, &self.world, || {}) }?)
    }

    fn wait(&mut self) -> Result<()> {
        self.stage.wait()
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        let (stage, [width, height]) = (&self.stage, self.world.workload.size());
        let (bytes, src_image) = (4 * (width * height) as usize, stage.images[stage.images.len() - 1]);
        let dst_buffer = stage.buffer(bytes, BufferUsage::TRANSFER_DST, MemoryTypeFilter::HOST_RANDOM_ACCESS)?;
        let (to, from) = ((dst_buffer, AccessTypes::COPY_TRANSFER_WRITE), (src_image, AccessTypes::COPY_TRANSFER_READ));
        stage.once(None, Some(to), Some(from), |commands, _| {
            // SAFETY: both accesses are declared.
            unsafe {
                commands.copy_image_to_buffer(&CopyImageToBufferInfo { src_image, dst_buffer, ..Default::default() })
            }?;
            Ok(())
        })?;
        let mut texels = Vec::new();
        stage.once(Some((dst_buffer, HostAccessType::Read)), None, None, |_, context| {
            context.read_buffer::<[u8]>(dst_buffer, ..).map(|read| texels.extend_from_slice(read))
        })?;
        Ok(texels)
    }
}
