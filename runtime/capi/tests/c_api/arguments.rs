//! What a C host can get wrong.

use std::ptr::{null, null_mut};

use framewright::ash::vk::{self, Handle};

use crate::*;

fn invalid(result: FwResult, expected: &str) {
    fails(result, FW_ERROR_INVALID, expected);
}

/// Calls each function with zero for every argument after the first.
macro_rules! with_zeros {
    ($first:expr, $($call:ident($($argument:tt)*))+) => {
        [$((stringify!($call), $call($first, $(with_zeros!(@$argument)),*))),+]
    };
    (@$any:tt) => { std::mem::zeroed() };
}

#[test]
fn null_is_refused_everywhere_that_it_is_not_allowed() {
    unsafe {
        let session = Session::new(Default::default());
        for renderer in [null_mut(), session.renderer] {
            let results = with_zeros!(renderer,
                fw_set_options(_) fw_insert_file(_ _ _) fw_reload_path(_) fw_feature_create(_ _ _)
                fw_feature_configure(_ _) fw_feature_destroy(_) fw_material_load(_ _) fw_material_create(_ _ _)
                fw_material_set_property(_ _ _ _) fw_material_set_texture(_ _ _) fw_material_destroy(_)
                fw_texture_load(_ _) fw_texture_create(_ _) fw_texture_release(_) fw_camera_state(_ _)
                fw_reset_history(_) fw_mesh_import(_ _) fw_mesh_upload(_ _) fw_name_entity(_ _) fw_set_environment(_)
                fw_begin_frame(_) fw_record_phase(_ _ _) fw_record(_) fw_frame_number(_) fw_visit_passes(_ _)
                fw_visit_timed_passes(_ _) fw_dump(_ _) fw_set_shader_passes(_) fw_texture_import(_ _) fw_name_texture(_ _)
                fw_name_resource(_) fw_feature_is_ready(_ _) fw_feature_find(_ _) fw_feature_schema(_ _ _)
                fw_visit_features(_ _) fw_material_get_property(_ _ _ _) fw_material_save_texture(_ _ _) fw_cpu_times(_)
                fw_mesh_builtin(_ _) fw_mesh_bounds(_ _) fw_take_pixels(_ _ _ _ _) fw_record_to_cut(_ _)
                fw_frame_is_unchanged(_) fw_cached_bytes(_) fw_object_is_claimed(_ _ _) fw_set_model_loader(_ _)
            );
            results.iter().for_each(|(call, result)| assert_eq!(*result, FW_ERROR_INVALID, "{call}"));
            let allowed = with_zeros!(renderer,
                fw_hot_reload(_) fw_set_channels(_ _ _ _) fw_set_cameras(_ _) fw_mesh_remove(_) fw_set_objects(_ _)
                fw_set_lights(_ _) fw_finish_frame(_) fw_discard_frame() fw_set_shadow(_)
            );
            let expected = if renderer.is_null() { FW_ERROR_INVALID } else { FW_OK };
            allowed.iter().for_each(|(call, result)| assert_eq!(*result, expected, "{call}"));
        }
        let others = with_zeros!(std::mem::zeroed(),
            fw_requirements() fw_supported_features(_ _ _) fw_enable_features(_ _ _) fw_enabled_features(_)
            fw_device_borrow(_) fw_save_pipeline_cache(_ _) fw_load_pipeline_cache(_ _ _) fw_renderer_create(_)
            fw_graph_channel(_ _) fw_graph_resource(_ _) fw_graph_bind_image(_ _ _ _ _) fw_graph_bind_buffer(_ _ _ _ _)
            fw_graph_pass(_) fw_graph_phase(_) fw_graph_cut(_) fw_graph_bind(_) fw_graph_history(_ _ _ _)
            fw_graph_camera(_) fw_graph_output(_ _ _) fw_executor_create(_) fw_executor_begin(_ _ _)
            fw_executor_record(_ _) fw_executor_resources(_) fw_image_create(_ _ _) fw_buffer_create(_ _ _)
            fw_readback_read(_ _ _ _) fw_pass_address(_ _) fw_pass_copy(_ _) fw_segments_view(_ _ _ _)
        );
        others.iter().for_each(|(call, result)| assert_eq!(*result, FW_ERROR_INVALID, "{call}"));
        assert_eq!([fw_renderer_destroy(null_mut()), fw_device_release(null_mut())], [FW_OK; 2]);

        invalid(fw_set_cameras(session.renderer, null(), 1), "`FwCamera` is null");
        invalid(fw_set_channels(session.renderer, null(), 0, null(), 2), "`stops` is null");
        invalid(fw_device_borrow(&Default::default(), &mut null_mut()), "`get_instance_proc_addr` is null");
        invalid(fw_reload_path(session.renderer, c"\xff".as_ptr()), "`path` is not UTF-8");
    }
}

#[test]
fn a_number_that_is_no_constant_is_refused() {
    unsafe extern "C" fn declare(_: *mut c_void, graph: *mut FwGraph) -> u32 {
        let pass = FwNativePass { name: c"pass".as_ptr(), ..Default::default() };
        let with_use = |used: FwUse| fw_graph_pass(graph, &FwNativePass { uses: &used, use_count: 1, ..pass });
        invalid(fw_graph_pass(graph, &FwNativePass { kind: FwPassKind(4), ..pass }), "4 is no `FwPassKind`");
        invalid(fw_graph_pass(graph, &FwNativePass { scope: FwScope(3), ..pass }), "3 is no `FwScope`");
        invalid(with_use(FwUse { resource: 1, usage: FwUsage(24), ..Default::default() }), "24 is no `FwUsage`");
        invalid(with_use(FwUse { resource: 1, contents: FwContents(3), ..Default::default() }), "no `FwContents`");
        invalid(with_use(FwUse::default()), "`resource` is 0");
        invalid(fw_graph_phase(graph, FwPhase(u32::MAX)), "is no `FwPhase`; the last is 5");
        invalid(fw_graph_bind_image(graph, 7, 0, vk::Image::null(), Default::default(), 0), "is not an import");
        1
    }
    unsafe {
        let session = Session::new(Default::default());
        let channel = |desc| fw_set_channels(session.renderer, &desc, 1, null(), 0);
        let good = FwChannelDesc { format: vk::Format::D32_SFLOAT, transient: 1, ..Default::default() };
        invalid(channel(FwChannelDesc { channel: FwChannel(9), ..good }), "9 is no `FwChannel`");
        invalid(channel(FwChannelDesc { format: vk::Format::from_raw(-5), ..good }), "use one of R8_UNORM, ");
        invalid(channel(FwChannelDesc { layout: vk::ImageLayout::GENERAL, ..good }), "exactly one of");
        invalid(fw_set_channels(session.renderer, [good; 2].as_ptr(), 2, null(), 0), "@scene.depth is listed twice");
        invalid(fw_record_phase(session.renderer, vk::CommandBuffer::from_raw(8), 0, FwPhase(6)), "no `FwPhase`");
        let light = FwLight { kind: FwLightKind(3), ..Default::default() };
        invalid(fw_set_lights(session.renderer, &light, 1), "no `FwLightKind`");
        let mesh = FwMeshData { topology: FwTopology(3), ..Default::default() };
        invalid(fw_mesh_upload(session.renderer, &mesh, &mut 0), "no `FwTopology`");
        ok(fw_begin_frame(session.renderer, &FwFrame { declare: Some(declare), ..Default::default() }));
    }
}

#[test]
fn a_struct_of_a_newer_header_works_until_it_sets_a_new_field() {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Newer<T>(T, u64);

    unsafe {
        let session = Session::new(Default::default());
        let newer = |name: &CStr, added| {
            Newer(FwCamera { size: size_of::<Newer<FwCamera>>(), name: name.as_ptr(), ..camera() }, added)
        };
        ok(fw_set_cameras(session.renderer, [newer(c"a", 0), newer(c"b", 0)].as_ptr().cast(), 2));
        let set = [newer(c"a", 0), newer(c"b", 1)];
        invalid(
            fw_set_cameras(session.renderer, set.as_ptr().cast(), 2),
            "a field that this version of the library lacks",
        );
        for size in [0, 8, usize::MAX] {
            invalid(fw_set_cameras(session.renderer, &FwCamera { size, ..camera() }, 1), "set it to sizeof(FwCamera)");
        }

        ok(fw_begin_frame(session.renderer, &FwFrame::default()));
        let mut state = Newer(FwCameraState { size: size_of::<Newer<FwCameraState>>(), ..Default::default() }, 7);
        ok(fw_camera_state(session.renderer, 1, (&raw mut state).cast()));
        let drawn_with = Mat4::from_cols_array(&camera().proj) * Mat4::from_cols_array(&camera().view);
        assert_eq!((state.0.size, state.0.view_proj, state.1), (size_of_val(&state), drawn_with.to_cols_array(), 0));
    }
}

#[test]
fn a_struct_of_an_older_header_is_read_no_further_than_its_end() {
    unsafe {
        let size = std::mem::offset_of!(FwRendererDesc, threads);
        Session::new(FwRendererDesc { size, threads: std::ptr::dangling(), ..Default::default() });
    }
}

#[test]
fn a_callback_cannot_call_back_into_its_renderer() {
    unsafe extern "C" fn declare(renderer: *mut c_void, _: *mut FwGraph) -> u32 {
        fails(fw_discard_frame(renderer.cast()), FW_ERROR_BUSY, "inside another call");
        fails(fw_renderer_destroy(renderer.cast()), FW_ERROR_BUSY, "inside another call");
        0
    }
    unsafe {
        let session = Session::new(Default::default());
        let frame = FwFrame { declare: Some(declare), user: session.renderer.cast(), ..Default::default() };
        invalid(fw_begin_frame(session.renderer, &frame), "the host's `declare` callback failed");
        ok(fw_begin_frame(session.renderer, &FwFrame::default()));
    }
}
