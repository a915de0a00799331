//! Both ways in, on a device under synchronisation validation.

use std::ptr::{null, null_mut};

use framewright::{
    ash::vk,
    graph::ImageDesc,
    schema::Format,
    vulkan::{GpuOptions, convert},
};

use crate::{engine::*, *};

/// Begins a frame whose native passes `declare` adds, and opens a command buffer.
pub unsafe fn begin(
    engine: &mut Engine,
    session: &Session,
    declare: impl Fn(&Engine, *mut FwGraph),
) -> vk::CommandBuffer {
    let commands = engine.gpu.begin().unwrap();
    let mut closure: &dyn Fn(*mut FwGraph) = &|graph| declare(engine, graph);
    ok(fw_begin_frame(
        session.renderer,
        &FwFrame { declare: Some(call_closure), user: user(&mut closure), ..Default::default() },
    ));
    commands
}

pub unsafe fn whole_frame(engine: &mut Engine, session: &Session) -> [[f32; 4]; 16] {
    ok(fw_record(session.renderer, begin(engine, session, |engine, graph| engine.declare_readback(graph))));
    engine.end(session)
}

/// A session with transient channels, and a feature that adds 1 to red in `afterLighting`.
pub unsafe fn graph_host(engine: &Engine) -> Session {
    graph_host_with(FwRendererDesc { device: engine.device, ..Default::default() })
}

pub unsafe fn graph_host_with(desc: FwRendererDesc) -> Session {
    let session = Session::new(desc);
    let channels = [(FwChannel::SHADED, COLOR), (FwChannel::DEPTH, vk::Format::D32_SFLOAT)];
    let channels =
        channels.map(|(channel, format)| FwChannelDesc { channel, format, transient: 1, ..Default::default() });
    ok(fw_set_channels(session.renderer, channels.as_ptr(), 2, null(), 0));
    ok(fw_set_cameras(session.renderer, &camera(), 1));
    session.insert(c"red.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return vec4f(1, 0, 0, 0); }");
    session.insert(
        c"Red.renderFeature/init.luau",
        "return { render = function(ctx) ctx.enqueue { kind = 'fragment', shader = 'red', phase = 'afterLighting',
            outputs = { { target = '@scene.shaded', blend = 'additive' } } } end }",
    );
    ok(fw_feature_create(session.renderer, c"Red".as_ptr(), null(), null_mut()));
    session
}

/// Gives the scene a square that fills the top left quarter of the picture.
pub unsafe fn add_square(session: &Session, material: &CStr) -> FwMaterial {
    let positions = [[-2.0f32, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 2.0, 0.0], [-2.0, 2.0, 0.0]];
    let (normals, indices) = ([[0.0f32, 0.0, 1.0]; 4], [0, 1, 2, 0, 2, 3]);
    let data = FwMeshData { vertex_count: 4, indices: indices.as_ptr(), index_count: 6, ..Default::default() };
    let data = FwMeshData { positions: positions.as_ptr().cast(), normals: normals.as_ptr().cast(), ..data };
    let mut object = FwObject { transform: Mat4::IDENTITY.to_cols_array(), ..Default::default() };
    ok(fw_mesh_upload(session.renderer, &data, &mut object.mesh));
    ok(fw_material_create(session.renderer, c"square".as_ptr(), material.as_ptr(), &mut object.material));
    ok(fw_set_objects(session.renderer, &object, 1));
    object.material
}

pub fn in_the_square(inside: [f32; 4]) -> [[f32; 4]; 16] {
    std::array::from_fn(|pixel| if [0, 1, 4, 5].contains(&pixel) { inside } else { [1.0, 0.0, 0.0, 0.0] })
}

#[test]
fn requirements_round_trip_and_a_missing_feature_is_named() {
    unsafe {
        let (mut needs, mut enabled) = (FwRequirements::default(), 0);
        let (mut v10, mut v12, mut v13) = Default::default();
        ok(fw_requirements(&mut needs));
        ok(fw_enable_features(needs.required, &mut v10, &mut v12, &mut v13));
        let extensions = std::slice::from_raw_parts(needs.extensions, needs.extension_count as usize);
        let info = vk::DeviceCreateInfo::default().enabled_features(&v10).enabled_extension_names(extensions);
        ok(fw_enabled_features(&info.push_next(&mut v12).push_next(&mut v13), &mut enabled));
        assert_eq!((enabled, needs.required & needs.optional), (needs.required, 0));

        ok(fw_enabled_features(&info, &mut enabled));
        let engine = Engine::new();
        let lacking = FwDeviceDesc { enabled, ..describe(engine.gpu.device()) };
        fails(fw_device_borrow(&lacking, &mut null_mut()), FW_ERROR_UNSUPPORTED, "dynamicRendering, synchronization2");
    }
}

#[test]
fn a_device_of_vulkan_1_2_can_be_created_lent_and_drawn_on() {
    unsafe {
        let mut engine = Engine::with(GpuOptions { api_version: vk::API_VERSION_1_2, ..Default::default() });
        let (mut desc, mut extensions) = (describe(engine.gpu.device()), FwExtensions::default());
        let (mut v10, mut v12, mut unused) = Default::default();
        ok(fw_enable_features(desc.enabled, &mut v10, &mut v12, &mut unused));
        ok(fw_device_extensions(desc.enabled, vk::API_VERSION_1_2, &mut extensions));
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo { p_next: extensions.chain, ..Default::default() }
            .queue_create_infos(&queues)
            .enabled_features(&v10)
            .enabled_extension_names(&extensions.names[..extensions.count as usize])
            .push_next(&mut v12);
        let wanted = std::mem::take(&mut desc.enabled);
        ok(fw_enabled_features(&info, &mut desc.enabled));
        assert_eq!(desc.enabled, wanted);
        let own = engine.gpu.device().instance().create_device(desc.physical_device, &info, None).unwrap();
        let mut lent = null_mut();
        ok(fw_device_borrow(&FwDeviceDesc { device: own.handle(), ..desc }, &mut lent));
        ok(fw_device_release(lent));
        own.destroy_device(None);

        let session = graph_host(&engine);
        assert_eq!(whole_frame(&mut engine, &session), [[1.0, 0.0, 0.0, 0.0]; 16]);
    }
}

#[test]
fn native_passes_are_scissored_culled_timed_and_dumped() {
    unsafe extern "C" fn paint(engine: *mut c_void, pass: *const FwPassContext) -> u32 {
        let clear_value = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 2.0, 0.0, 0.0] } };
        let color = vk::ClearAttachment { aspect_mask: vk::ImageAspectFlags::COLOR, color_attachment: 0, clear_value };
        let part = vk::ClearRect { rect: (*pass).scissor, base_array_layer: 0, layer_count: 1 };
        (*engine.cast::<Engine>()).gpu.device().raw().cmd_clear_attachments((*pass).commands, &[color], &[part]);
        1
    }
    unsafe extern "C" fn refuse(_: *mut c_void, _: *const FwPassContext) -> u32 {
        0
    }
    unsafe extern "C" fn note(list: *mut c_void, pass: *const FwPassReport) {
        let FwPassReport { frame, name, feature, status, shaded, gpu_milliseconds, .. } = *pass;
        let [name, feature, status] = [name, feature, status].map(|text| string(text));
        let line = format!("{frame} {feature}/{name} {status} {shaded} {}", gpu_milliseconds >= 0.0);
        (*list.cast::<Vec<String>>()).push(line);
    }
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        ok(fw_set_options(session.renderer, &FwOptions { time_passes: 1, ..Default::default() }));
        let declare = |record: FwRecordFn| {
            move |engine: &Engine, graph: *mut FwGraph| {
                let [mut shaded, mut spare] = [FwUse { usage: FwUsage::COLOR, ..Default::default() }; 2];
                let image = FwResourceDesc { name: c"spare".as_ptr(), format: COLOR, scale: 0.5, ..Default::default() };
                ok(fw_graph_channel(graph, FwChannel::SHADED, &mut shaded.resource));
                ok(fw_graph_resource(graph, &image, &mut spare.resource));
                let user = std::ptr::from_ref(engine).cast_mut().cast();
                let pass = FwNativePass { use_count: 1, record, user, ..Default::default() };
                let bounds = FwBox { min: [-1.9, 1.8, 0.0], max: [-1.8, 1.9, 0.0] };
                ok(fw_graph_pass(
                    graph,
                    &FwNativePass { name: c"paint".as_ptr(), uses: &shaded, bounds: &bounds, ..pass },
                ));
                ok(fw_graph_pass(graph, &FwNativePass { name: c"spare".as_ptr(), uses: &spare, ..pass }));
                engine.declare_readback(graph);
            }
        };
        let commands = begin(&mut engine, &session, declare(Some(refuse)));
        fails(
            fw_record(session.renderer, commands),
            FW_ERROR_INVALID,
            "pass `paint`: the host's `record` callback failed",
        );
        ok(fw_record(session.renderer, begin(&mut engine, &session, declare(Some(paint)))));
        assert_eq!(engine.end(&session), in_the_square([1.0, 2.0, 0.0, 0.0]));

        let mut json = Vec::new();
        ok(fw_dump(session.renderer, Some(collect_bytes), user(&mut json)));
        let dump: serde_json::Value = serde_json::from_slice(&json).unwrap();
        assert_eq!(dump["cameras"][0]["passes"][0]["scissor"], serde_json::json!([0, 0, 2, 2]));

        let (mut timed, mut current) = (Vec::<String>::new(), Vec::<String>::new());
        begin(&mut engine, &session, |_, _| {});
        ok(fw_visit_timed_passes(session.renderer, Some(note), user(&mut timed)));
        ok(fw_visit_passes(session.renderer, Some(note), user(&mut current)));
        assert_eq!(
            timed,
            ["2 /paint ran 4 true", "2 /spare unused 0 false", "2 Red/red ran 16 true", "2 /read ran 0 true"]
        );
        assert_eq!(current, ["0 Red/red unused 0 false"]);

        let (mut cache, mut used) = (Vec::<u8>::new(), [9; 2]);
        ok(fw_save_pipeline_cache(engine.device, Some(collect_bytes), user(&mut cache)));
        ok(fw_load_pipeline_cache(engine.device, cache.as_ptr().cast(), cache.len(), &mut used[0]));
        ok(fw_load_pipeline_cache(engine.device, cache.as_ptr().cast(), cache.len() - 1, &mut used[1]));
        assert_eq!(used, [1, 0]);
    }
}

#[test]
fn shader_passes_draw_objects_with_their_materials_and_textures() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        let material = add_square(&session, c"{ shader: unlit, colors: { base_color: [0, 0.5, 1] } }");
        let passes = |yaml: &CStr| fw_set_shader_passes(session.renderer, yaml.as_ptr());
        fails(passes(c"passes: [{ kind: geometry, phaze: afterOpaque }]"), FW_ERROR_PROJECT, "did you mean `phase`?");
        ok(passes(c"passes: [{ kind: geometry, phase: afterOpaque, geometry: '@geometry.all' }]"));
        assert_eq!(whole_frame(&mut engine, &session), in_the_square([1.0, 0.5, 1.0, 1.0]));

        let (texel, mut texture) = ([1.0f32, 0.5, 0.25, 1.0], 0);
        let desc = FwTextureDesc { name: c"tint".as_ptr(), format: COLOR, width: 1, height: 1, ..Default::default() };
        let desc = FwTextureDesc { texels: texel.as_ptr().cast(), texel_bytes: 16, ..desc };
        fails(
            fw_texture_create(session.renderer, &FwTextureDesc { width: 2, ..desc }, &mut 0),
            FW_ERROR_PROJECT,
            "bytes",
        );
        ok(fw_texture_create(session.renderer, &desc, &mut texture));
        ok(fw_material_set_texture(session.renderer, material, c"base_color_texture".as_ptr(), texture));
        ok(fw_material_set_property(session.renderer, material, c"base_color".as_ptr(), [2.0; 3].as_ptr(), 3));
        assert_eq!(whole_frame(&mut engine, &session), in_the_square([3.0, 1.0, 0.5, 1.0]));
        let flat = FwEnvironment { texture, ..Default::default() };
        fails(fw_set_environment(session.renderer, &flat), FW_ERROR_INVALID, "takes a cube");
    }
}

#[test]
fn lights_the_environment_and_a_shadow_reach_lit_surfaces() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        add_square(&session, c"{ shader: pbr, floats: { roughness: 1 } }");
        let passes = c"
            targets: { sun: { format: depth32float, size: [4, 4], clear: [0, 0, 0, 0] } }
            passes:
              - { kind: geometry, phase: beforeScene, geometry: '@geometry.all', once: true, program: depth,
                  fromLight: true, depth: sun }
              - { kind: geometry, phase: afterOpaque, geometry: '@geometry.all' }";
        ok(fw_set_shader_passes(session.renderer, passes.as_ptr()));
        let sun = FwLight { direction: [0.0, 0.0, -1.0], color: [0.0, 1.0, 0.0], intensity: 3.0, ..Default::default() };
        ok(fw_set_lights(session.renderer, [FwLight::default(), sun].as_ptr(), 2));
        ok(fw_set_environment(session.renderer, &FwEnvironment { ambient: [0.0, 0.0, 0.5], ..Default::default() }));

        // The map is cleared to its near plane, so it hides whichever light it belongs to.
        let [lit, shadowed] = [0, 1].map(|light| {
            let FwCamera { view, proj, .. } = camera();
            ok(fw_set_shadow(
                session.renderer,
                &FwShadow { light, view, proj, map: c"sun".as_ptr(), ..Default::default() },
            ));
            whole_frame(&mut engine, &session)[0]
        });
        assert!((lit[1] - 3.0 / std::f32::consts::PI).abs() < 0.1 && (lit[2] - 0.5).abs() < 0.1, "{lit:?}");
        assert_eq!(shadowed, [lit[0], 0.0, lit[2], lit[3]]);
    }
}

#[test]
fn a_host_that_keeps_its_frame_records_a_viewport_by_phase() {
    unsafe {
        let mut engine = Engine::new();
        let (session, own) = (graph_host(&engine), engine.gpu.device().clone());
        let (raw, usage) = (own.raw(), vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let info = ImageDesc::fixed(Format::Rgba32Float, [8, 6]).resolve([1, 1]);
        let image = raw.create_image(&convert::image(&info, usage), None).unwrap();
        let memory = allocate(&own, raw.get_image_memory_requirements(image), false).memory;
        raw.bind_image_memory(image, memory, 0).unwrap();

        let (stages, access) = (vk::PipelineStageFlags2::CLEAR, vk::AccessFlags2::TRANSFER_WRITE);
        let cleared = FwState { stages, access, layout: vk::ImageLayout::GENERAL };
        let handovers = &FwHandover { phase: FwPhase::AFTER_OPAQUE, entry: cleared, exit: cleared };
        let channel = FwChannelDesc { channel: FwChannel::SHADED, format: COLOR, ..Default::default() };
        let (channel, stops) = (FwChannelDesc { handovers, handover_count: 1, ..channel }, [FwPhase(0), FwPhase(4)]);
        ok(fw_set_channels(session.renderer, &channel, 1, stops.as_ptr(), 2));
        let given = FwChannelImage { channel: FwChannel::SHADED, image, usage, ..Default::default() };
        let images = &FwChannelImage { width: 8, height: 6, x: 3, y: 2, ..given };
        ok(fw_set_cameras(session.renderer, &FwCamera { images, image_count: 1, ..camera() }, 1));

        let commands = begin(&mut engine, &session, |engine, graph| engine.declare_readback(graph));
        fails(fw_record(session.renderer, commands), FW_ERROR_INVALID, "record it with `fw_record_phase`");
        ok(fw_record_phase(session.renderer, commands, 0, FwPhase::BEFORE_SCENE));
        let all =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let barrier = [convert::image_barrier(image, all, Default::default(), cleared.into())];
        raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barrier));
        raw.cmd_clear_color_image(commands, image, cleared.layout, &vk::ClearColorValue { float32: [5.0; 4] }, &[all]);
        ok(fw_record_phase(session.renderer, commands, 0, FwPhase::AFTER_TRANSPARENT));
        assert_eq!(engine.end(&session), [[6.0, 5.0, 5.0, 5.0]; 16]);
        raw.destroy_image(image, None);
        raw.free_memory(memory, None);
    }
}

#[test]
#[ignore = "it needs AMD's driver: ./x amd CHIP costs"]
fn a_pass_s_report_has_the_driver_s_figures() {
    unsafe extern "C" fn note(figures: *mut c_void, pass: *const FwPassReport) {
        let all = std::slice::from_raw_parts((*pass).statistics, (*pass).statistic_count);
        let owned = all.iter().map(|figure| (CStr::from_ptr(figure.name).to_owned(), figure.value));
        (*figures.cast::<Vec<(std::ffi::CString, f64)>>()).extend(owned);
    }
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        whole_frame(&mut engine, &session);
        let mut figures = Vec::<(std::ffi::CString, f64)>::new();
        ok(fw_visit_passes(session.renderer, Some(note), user(&mut figures)));
        assert!(figures.iter().any(|(name, value)| name == c"VGPRs" && *value > 0.0), "{figures:?}");
    }
}
