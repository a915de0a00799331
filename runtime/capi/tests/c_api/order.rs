//! Calls that come out of order, frames that are never finished, and devices that are shared or not what they claim.

use std::{
    ptr::{null, null_mut},
    sync::OnceLock,
};

use framewright::{ash::vk, vulkan::Features};

use crate::{engine::*, frames::*, *};

const RED: [[f32; 4]; 16] = [[1.0, 0.0, 0.0, 0.0]; 16];

#[test]
fn what_describes_a_frame_is_refused_while_one_is_open() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        let renderer = session.renderer;
        let calls: [&dyn Fn() -> FwResult; 8] = [
            &|| fw_set_cameras(renderer, &FwCamera { width: 2, ..camera() }, 1),
            &|| fw_set_channels(renderer, null(), 0, null(), 0),
            &|| fw_set_objects(renderer, null(), 0),
            &|| fw_name_entity(renderer, c"crate".as_ptr(), 1),
            &|| fw_set_lights(renderer, null(), 0),
            &|| fw_set_environment(renderer, &FwEnvironment::default()),
            &|| fw_set_shader_passes(renderer, c"{}".as_ptr()),
            &|| fw_set_shadow(renderer, null()),
        ];
        let commands = begin(&mut engine, &session, |engine, graph| {
            engine.declare_readback(graph);
            fails(fw_graph_phase(graph, FwPhase::AFTER_OPAQUE), FW_ERROR_INVALID, "afterOpaque comes before");
        });
        calls.iter().for_each(|call| fails(call(), FW_ERROR_INVALID, "call this before `fw_begin_frame`"));
        ok(fw_record(renderer, commands));
        assert_eq!(engine.end(&session), RED);

        begin(&mut engine, &session, |_, _| {});
        ok(fw_discard_frame(renderer));
        calls.iter().for_each(|call| ok(call()));
    }
}

#[test]
fn a_frame_that_is_half_recorded_cannot_be_finished() {
    unsafe {
        let mut engine = Engine::new();
        let (session, mut number) = (graph_host(&engine), 0);
        let channel = FwChannelDesc { channel: FwChannel::SHADED, format: COLOR, transient: 1, ..Default::default() };
        ok(fw_set_channels(session.renderer, &channel, 1, [FwPhase(0), FwPhase(5)].as_ptr(), 2));
        let commands = begin(&mut engine, &session, |engine, graph| engine.declare_readback(graph));
        ok(fw_record_phase(session.renderer, commands, 0, FwPhase(0)));
        ok(fw_frame_number(session.renderer, &mut number));
        fails(fw_finish_frame(session.renderer, number), FW_ERROR_INVALID, "only partly recorded");
        fails(fw_set_cameras(session.renderer, &camera(), 1), FW_ERROR_INVALID, "a frame is open");
        ok(fw_finish_frame(session.renderer, number - 1));
        ok(fw_record_phase(session.renderer, commands, 0, FwPhase(5)));
        assert_eq!(engine.end(&session), RED);
    }
}

/// The layer reports each object that is destroyed before a wait has shown its frame to be over, and `Engine` asks it.
#[test]
fn a_device_can_be_released_with_a_frame_in_flight() {
    for renderer_first in [true, false] {
        unsafe {
            let mut engine = Engine::new();
            let session = graph_host(&engine);
            ok(fw_record(
                session.renderer,
                begin(&mut engine, &session, |engine, graph| engine.declare_readback(graph)),
            ));
            engine.gpu.submit().unwrap();
            let session = (!renderer_first).then_some(session);
            ok(fw_device_release(std::mem::replace(&mut engine.device, null_mut())));
            drop(session);
            assert_eq!(engine.pixels(), RED);
        }
    }
}

#[test]
fn a_host_that_never_finishes_its_frames_is_told_so() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        for _ in 0..framewright::vulkan::MAX_UNFINISHED_FRAMES {
            ok(fw_record(session.renderer, begin(&mut engine, &session, |_, _| {})));
            engine.gpu.submit().unwrap();
        }
        let commands = begin(&mut engine, &session, |_, _| {});
        fails(fw_record(session.renderer, commands), FW_ERROR_INVALID, "256 frames are unfinished");
        engine.gpu.wait().unwrap();
        ok(fw_finish_frame(session.renderer, u64::MAX));
        assert_eq!(whole_frame(&mut engine, &session), RED);
    }
}

#[test]
fn finishing_one_renderer_s_frame_leaves_another_s_uniforms_alone() {
    unsafe {
        let mut engine = Engine::new();
        let (slow, quick, own) = (graph_host(&engine), graph_host(&engine), engine.gpu.device().clone());
        let wgsl = "fn fragment(in: ScreenData) -> vec4f { return vec4f(frame.time, 0, 0, 0); }";
        slow.insert(c"red.shader/shader.wgsl", wgsl);
        let (raw, family) = (own.raw(), vk::CommandPoolCreateInfo::default().queue_family_index(own.queue_family()));
        let pool = raw.create_command_pool(&family, None).unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(3);
        let held_back = raw.allocate_command_buffers(&info).unwrap();

        unsafe extern "C" fn declare(engine: *mut c_void, graph: *mut FwGraph) -> u32 {
            (*engine.cast::<Engine>()).declare_readback(graph);
            1
        }
        for (&commands, time) in held_back.iter().zip([10.0, 20.0, 30.0]) {
            let frame = FwFrame { time, declare: Some(declare), user: user(&mut engine), ..Default::default() };
            raw.begin_command_buffer(commands, &Default::default()).unwrap();
            ok(fw_begin_frame(slow.renderer, &frame));
            ok(fw_record(slow.renderer, commands));
            raw.end_command_buffer(commands).unwrap();
            assert_eq!(whole_frame(&mut engine, &quick), RED);
        }
        for (commands, time) in held_back.chunks(1).zip([10.0, 20.0, 30.0]) {
            let submission = vk::SubmitInfo::default().command_buffers(commands);
            raw.queue_submit(engine.gpu.queue(), &[submission], vk::Fence::null()).unwrap();
            raw.device_wait_idle().unwrap();
            assert_eq!(engine.pixels()[0][0], time);
        }
        raw.destroy_command_pool(pool, None);
    }
}

#[test]
fn a_feature_that_is_reported_and_has_no_functions_is_an_error() {
    static REAL: OnceLock<(vk::PFN_vkGetInstanceProcAddr, vk::PFN_vkGetDeviceProcAddr)> = OnceLock::new();

    unsafe extern "system" fn of_device(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        REAL.get().unwrap().1(device, name).filter(|_| !string(name).starts_with("vkCmdPushDescriptorSet"))
    }
    unsafe extern "system" fn of_instance(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
        match &*string(name) {
            "vkGetDeviceProcAddr" => {
                std::mem::transmute::<vk::PFN_vkGetDeviceProcAddr, vk::PFN_vkVoidFunction>(of_device)
            }
            _ => REAL.get().unwrap().0(instance, name),
        }
    }
    unsafe {
        let engine = Engine::new();
        let own = engine.gpu.device();
        REAL.get_or_init(|| {
            (own.entry().static_fn().get_instance_proc_addr, own.instance().fp_v1_0().get_device_proc_addr)
        });
        let mut desc = FwDeviceDesc { get_instance_proc_addr: Some(of_instance), ..describe(own) };
        desc.enabled |= Features::PUSH_DESCRIPTOR.bits() as u32;
        fails(
            fw_device_borrow(&desc, &mut null_mut()),
            FW_ERROR_UNSUPPORTED,
            "vkCmdPushDescriptorSetWithTemplateKHR is null",
        );
    }
}
