//! Acceleration structures that the frame builds in transient memory, and both ways to trace them.

use ash::khr::ray_tracing_pipeline;

use super::*;

const BINDINGS: &[vk::DescriptorType] =
    &[vk::DescriptorType::ACCELERATION_STRUCTURE_KHR, vk::DescriptorType::STORAGE_BUFFER];
const TRACE: u64 = 2;

fn geometry(level: Level, device_address: u64) -> vk::AccelerationStructureGeometryKHR<'static> {
    let data = vk::DeviceOrHostAddressConstKHR { device_address };
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default().vertex_data(data).vertex_stride(12);
    let triangles =
        triangles.vertex_format(vk::Format::R32G32B32_SFLOAT).max_vertex(2).index_type(vk::IndexType::NONE_KHR);
    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(data);
    let (kind, data) = match level {
        Level::Bottom => (vk::GeometryTypeKHR::TRIANGLES, vk::AccelerationStructureGeometryDataKHR { triangles }),
        Level::Top => (vk::GeometryTypeKHR::INSTANCES, vk::AccelerationStructureGeometryDataKHR { instances }),
    };
    vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data)
}

fn build_info<'a>(
    level: Level,
    geometry: &'a [vk::AccelerationStructureGeometryKHR<'a>],
) -> vk::AccelerationStructureBuildGeometryInfoKHR<'a> {
    use vk::AccelerationStructureTypeKHR as Type;
    vk::AccelerationStructureBuildGeometryInfoKHR::default().geometries(geometry).ty(if level == Level::Top {
        Type::TOP_LEVEL
    } else {
        Type::BOTTOM_LEVEL
    })
}

/// One small triangle, placed 5 along the second of three rays. Gives the uses of a pass that traces it.
fn scene(rig: &Rig, frame: &mut Frame, queue: Queue) -> Result<[Use; 3]> {
    let mut built: Vec<ResourceId> = Vec::new();
    for (tag, level) in [(0, Level::Bottom), (1, Level::Top)] {
        let (mut sizes, on_device) = (Default::default(), vk::AccelerationStructureBuildTypeKHR::DEVICE);
        let functions = rig.device.structures()?;
        unsafe {
            functions.get_acceleration_structure_build_sizes(
                on_device,
                &build_info(level, &[geometry(level, 0)]),
                &[1],
                &mut sizes,
            )
        };
        let structure =
            frame.graph.resource("structure", Resource::structure(level, sizes.acceleration_structure_size));
        let scratch =
            frame.graph.resource("scratch", Resource::buffer(sizes.build_scratch_size.max(1).next_multiple_of(4)));
        let pass = frame.graph.compute("build").queue(queue).tag(tag);
        let pass =
            pass.uses(Use::new(structure, Usage::Build).overwrite()).uses(Use::new(scratch, Usage::BuildScratch));
        pass.uses_all(built.iter().map(|&bottom| Use::new(bottom, Usage::BuildInput)));
        built.push(structure);
    }
    let hits = frame.graph.resource("hits", Resource::buffer(12));
    Ok([
        Use::new(built[1], Usage::Traced),
        Use::new(hits, Usage::StorageWrite).overwrite(),
        Use::new(built[0], Usage::Traced),
    ])
}

fn build(pass: &mut PassContext) -> Result<()> {
    let (level, input) = if pass.tag == 0 {
        (
            Level::Bottom,
            pass.resources.write(bytemuck::bytes_of(&[-0.4_f32, -0.4, 0.0, 0.4, -0.4, 0.0, 0.0, 0.4, 0.0]))?,
        )
    } else {
        let transform = [1.0_f32, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 5.0];
        let (mask, bottom) = ([0xff00_0000_u32, 0], pass.address(2)?);
        let instance =
            [bytemuck::bytes_of(&transform), bytemuck::bytes_of(&mask), bytemuck::bytes_of(&bottom)].concat();
        (Level::Top, pass.resources.write(&instance)?)
    };
    let geometry = [geometry(level, unsafe { pass.device().address(input) }?)];
    let scratch = vk::DeviceOrHostAddressKHR { device_address: pass.address(1)? };
    let info = build_info(level, &geometry).dst_acceleration_structure(pass.structure(0)?).scratch_data(scratch);
    let range = vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(1);
    unsafe { pass.device().structures()?.cmd_build_acceleration_structures(pass.raw().1, &[info], &[&[range]]) };
    Ok(())
}

#[test]
fn a_ray_query_meets_what_the_frame_built() {
    let query = |rig: &mut Rig| {
        let declare = |rig: &mut Rig, queue| -> Result<Frame> {
            let mut frame = Frame::new(1);
            let uses = scene(rig, &mut frame, queue)?;
            frame.graph.compute("shadows").uses_all(uses).tag(TRACE);
            rig.read(&mut frame, uses[1].resource, 12);
            Ok(frame)
        };
        let frame = declare(rig, Queue::Compute)?;
        // The plan is refused before a shader that needs the feature is.
        let compiled = rig.compiler.compile(&frame.graph, &mut rig.executor)?;
        unsafe { rig.executor.begin(&frame.graph, compiled, &frame.binds) }?;
        let layout = PipelineLayout { bindings: &bindings(BINDINGS), push_constants: None };
        let pipeline = unsafe { rig.device.compute_pipeline("query", &glsl("QUERY", "comp"), layout) }?;
        let results = in_every_mode(rig, &frame, |pass| {
            if pass.tag != TRACE {
                return build(pass);
            }
            pass.bind(&pipeline);
            Paint::default().push(pass, &[0, 1]).and(pass.dispatch([3, 1, 1]))
        })?;
        assert_drawn(words(&results[0]), &[0, 5, 0]);
        // On a compute queue, nothing could share the builds' scratch.
        let frame = declare(rig, Queue::Graphics)?;
        let plan = &rig.compiler.compile(&frame.graph, &mut rig.executor)?.plan;
        assert!(plan.heap_bytes() < plan.unaliased_bytes());
        Ok(())
    };
    needing(Features::RAY_QUERY, query);
    let mut without_push = native_rig(Features::PUSH_DESCRIPTOR);
    assert_eq!(query(&mut without_push).is_ok(), without_push.device.features().contains(Features::RAY_QUERY));
}

/// A pipeline of the host's own, with one shader to make rays and one for their misses.
struct Tracer {
    device: Device,
    functions: ray_tracing_pipeline::Device,
    set: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl Tracer {
    /// What each handle is padded to in the table, which no device's alignment exceeds.
    const STRIDE: u64 = 64;

    fn new(device: &Device) -> Self {
        use vk::ShaderStageFlags as Stage;
        let (raw, functions) = (device.raw(), ray_tracing_pipeline::Device::new(device.instance(), device.raw()));
        let binding = |(&kind, index)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(Stage::RAYGEN_KHR)
        };
        let bindings: Vec<_> = BINDINGS.iter().zip(1..).map(binding).collect();
        let info =
            vk::DescriptorSetLayoutCreateInfo::default().flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        unsafe {
            let set = raw.create_descriptor_set_layout(&info.bindings(&bindings), None).unwrap();
            let layout =
                raw.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&[set]), None).unwrap();
            let stages = [(Stage::RAYGEN_KHR, glsl("GENERATE", "rgen")), (Stage::MISS_KHR, glsl("MISS", "rmiss"))].map(
                |(stage, code)| {
                    let module =
                        raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None).unwrap();
                    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
                },
            );
            let none = vk::SHADER_UNUSED_KHR;
            let group = vk::RayTracingShaderGroupCreateInfoKHR::default()
                .closest_hit_shader(none)
                .any_hit_shader(none)
                .intersection_shader(none);
            let groups = [
                group.general_shader(0),
                group.general_shader(1),
                group.general_shader(none).ty(vk::RayTracingShaderGroupTypeKHR::TRIANGLES_HIT_GROUP),
            ];
            let info = vk::RayTracingPipelineCreateInfoKHR::default()
                .stages(&stages)
                .groups(&groups)
                .layout(layout)
                .max_pipeline_ray_recursion_depth(1);
            let pipeline = functions
                .create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None)
                .unwrap()[0];
            stages.iter().for_each(|stage| raw.destroy_shader_module(stage.module, None));
            Self { device: device.clone(), functions, set, layout, pipeline }
        }
    }

    fn table(&self) -> Vec<u8> {
        let handles =
            unsafe { self.functions.get_ray_tracing_shader_group_handles(self.pipeline, 0, 3, 3 * 32) }.unwrap();
        handles.chunks(32).flat_map(|handle| [handle, &[0; 32]].concat()).collect()
    }

    fn trace(&self, pass: &mut PassContext) -> Result<()> {
        let (structures, hits, table) = ([pass.structure(0)?], pass.buffer(1)?, pass.address(3)?);
        let mut structure =
            vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&structures);
        let hits = [vk::DescriptorBufferInfo { buffer: hits.buffer, offset: hits.offset, range: hits.bytes }];
        let write = |index: usize| {
            vk::WriteDescriptorSet::default()
                .dst_binding(index as u32 + 1)
                .descriptor_type(BINDINGS[index])
                .descriptor_count(1)
        };
        let writes = [write(0).push_next(&mut structure), write(1).buffer_info(&hits)];
        let region = |index| vk::StridedDeviceAddressRegionKHR {
            device_address: table + index * Self::STRIDE,
            stride: Self::STRIDE,
            size: Self::STRIDE,
        };
        let ((raw, commands), point) = (pass.raw(), vk::PipelineBindPoint::RAY_TRACING_KHR);
        unsafe {
            raw.cmd_bind_pipeline(commands, point, self.pipeline);
            ash::khr::push_descriptor::Device::new(self.device.instance(), raw).cmd_push_descriptor_set(
                commands,
                point,
                self.layout,
                0,
                &writes,
            );
            self.functions.cmd_trace_rays(commands, &region(0), &region(1), &region(2), &Default::default(), 3, 1, 1);
        }
        Ok(())
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        unsafe {
            self.device.raw().destroy_pipeline(self.pipeline, None);
            self.device.raw().destroy_pipeline_layout(self.layout, None);
            self.device.raw().destroy_descriptor_set_layout(self.set, None);
        }
    }
}

#[test]
fn a_ray_tracing_pass_meets_what_the_frame_built() {
    needing(Features::RAY_TRACING_PIPELINE, |rig| {
        let mut frame = Frame::new(1);
        let uses = scene(rig, &mut frame, Queue::Compute)?;
        let table = rig.executor.resources.create_buffer("table", 3 * Tracer::STRIDE)?;
        let import = frame.import(Resource::buffer(3 * Tracer::STRIDE), State::UNDEFINED, State::UNDEFINED, table);
        frame.graph.ray_tracing("reflections").uses_all(uses).uses(Use::new(import, Usage::ShaderTable)).tag(TRACE);
        rig.read(&mut frame, uses[1].resource, 12);
        let compiled = rig.compiler.compile(&frame.graph, &mut rig.executor)?;
        unsafe { rig.executor.begin(&frame.graph, compiled, &frame.binds) }?;

        let tracer = Tracer::new(&rig.device);
        rig.executor.resources.write_buffer(table, 0, &tracer.table())?;
        let results =
            in_every_mode(rig, &frame, |pass| if pass.tag == TRACE { tracer.trace(pass) } else { build(pass) })?;
        assert_drawn(words(&results[0]), &[0, 1, 0]);
        Ok(())
    });
}
