//! Recording by segments and in parts, on the host's threads and on the renderer's.

use std::{ptr::null, thread};

use framewright::{ash::vk, vulkan::Device};

use crate::{engine::*, frames::*, *};

/// A pointer that the header lets any thread use.
struct Shared<T>(*const T);
unsafe impl<T> Sync for Shared<T> {}

impl<T> Shared<T> {
    fn get(&self) -> *const T {
        self.0
    }
}

/// Has `record` record the open frame's segments, each into a command buffer that the engine will submit.
unsafe fn record_segments(
    engine: &mut Engine,
    session: &Session,
    record: impl Fn(*const FwSegments, &[vk::CommandBuffer]),
) -> FwResult {
    unsafe extern "C" fn call(closure: *mut c_void, segments: *const FwSegments, count: usize) -> u32 {
        (*closure.cast::<&mut dyn FnMut(*const FwSegments, usize)>())(segments, count);
        1
    }
    let mut closure: &mut dyn FnMut(*const FwSegments, usize) = &mut |segments, count| {
        let mut segment = FwSegment::default();
        fails(fw_segment(segments, count, &mut segment), FW_ERROR_INVALID, "there is no segment");
        for index in 0..count {
            ok(fw_segment(segments, index, &mut segment));
            assert_eq!((segment.queue, segment.wait_count, segment.precedes_stop), (FwQueue::GRAPHICS, 0, 0));
        }
        let plain = framewright::vulkan::FrameSegment {
            queue: Default::default(),
            waits: Default::default(),
            signal: None,
            then: None,
            idle: false,
        };
        record(segments, engine.gpu.begin_segments(&vec![plain; count]).unwrap());
    };
    fw_record_segments(session.renderer, Some(call), user(&mut closure))
}

#[test]
fn segments_are_recorded_on_the_hosts_threads_or_the_renderers() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        ok(fw_set_options(session.renderer, &FwOptions { recording_threads: 2, ..Default::default() }));
        let on_its_own_threads = |segments: *const FwSegments, buffers: &[vk::CommandBuffer]| {
            assert_eq!(buffers.len(), 2);
            let segments = &Shared(segments);
            thread::scope(|scope| {
                for (index, &commands) in buffers.iter().enumerate() {
                    scope.spawn(move || ok(fw_record_segment(segments.get(), index, commands)));
                }
            });
            fails(
                fw_record_segment(segments.get(), 1, buffers[1]),
                FW_ERROR_INVALID,
                "segment 1, on the graphics queue, was recorded twice",
            );
        };
        begin(&mut engine, &session, |engine, graph| engine.declare_readback(graph));
        ok(record_segments(&mut engine, &session, on_its_own_threads));
        assert_eq!(engine.end(&session), [[1.0, 0.0, 0.0, 0.0]; 16]);

        begin(&mut engine, &session, |engine, graph| engine.declare_readback(graph));
        ok(record_segments(&mut engine, &session, |segments, all| {
            ok(fw_record_all_segments(segments, all.as_ptr(), all.len()))
        }));
        assert_eq!(engine.end(&session), [[1.0, 0.0, 0.0, 0.0]; 16]);

        begin(&mut engine, &session, |engine, graph| engine.declare_readback(graph));
        fails(record_segments(&mut engine, &session, |_, _| {}), FW_ERROR_INVALID, "was never recorded");
    }
}

/// What one part draws: its number, into the green of the columns from that number on.
struct Part(Device, u32);

unsafe extern "C" fn record_part(part: *mut c_void, pass: *const FwPassContext) -> u32 {
    let Part(device, number) = &*part.cast::<Part>();
    let color = vk::ClearColorValue { float32: [0.0, *number as f32, 0.0, 0.0] };
    let clear =
        vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::COLOR).clear_value(vk::ClearValue { color });
    let (offset, extent) = (vk::Offset2D { x: *number as i32, y: 0 }, vk::Extent2D { width: 4 - number, height: 4 });
    let area = vk::ClearRect::default().rect(vk::Rect2D { offset, extent }).layer_count(1);
    device.raw().cmd_clear_attachments((*pass).commands, &[clear], &[area]);
    1
}

unsafe extern "C" fn record_parts(device: *mut c_void, parts: *const FwParts) -> u32 {
    let (parts, device) = (&Shared(parts), &*device.cast::<Device>());
    thread::scope(|scope| {
        for number in 0..4 {
            let mut part = Part(device.clone(), number);
            scope.spawn(move || ok(fw_record_part(parts.get(), number as usize, Some(record_part), user(&mut part))));
        }
    });
    1
}

unsafe extern "C" fn split(device: *mut c_void, pass: *const FwPassContext) -> u32 {
    (fw_split_pass(pass, 4, Some(record_parts), device) == FW_OK).into()
}

#[test]
fn a_native_pass_is_split_over_threads() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        let commands = begin(&mut engine, &session, |engine, graph| {
            let mut target = FwUse { usage: FwUsage::COLOR, ..Default::default() };
            ok(fw_graph_channel(graph, FwChannel::SHADED, &mut target.resource));
            let (record, user) = (Some(split as _), std::ptr::from_ref(engine.gpu.device()).cast_mut().cast());
            let pass = FwNativePass { name: c"heavy".as_ptr(), uses: &target, use_count: 1, ..Default::default() };
            ok(fw_graph_pass(graph, &FwNativePass { secondary: 1, record, user, ..pass }));
            engine.declare_readback(graph);
        });
        ok(fw_record(session.renderer, commands));
        assert_eq!(engine.end(&session), std::array::from_fn(|pixel| [1.0, (pixel % 4) as f32, 0.0, 0.0]));
    }
}

#[test]
fn a_queue_that_cannot_run_a_pass_is_named() {
    unsafe extern "C" fn declare(_: *mut c_void, graph: *mut FwGraph) -> u32 {
        let pass = FwNativePass { name: c"cull".as_ptr(), kind: FwPassKind::COMPUTE, ..Default::default() };
        fails(fw_graph_pass(graph, &FwNativePass { queue: FwQueue(3), ..pass }), FW_ERROR_INVALID, "3 is no `FwQueue`");
        ok(fw_graph_pass(graph, &FwNativePass { queue: FwQueue::TRANSFER, ..pass }));
        1
    }
    unsafe {
        let engine = Engine::new();
        let session = graph_host(&engine);
        let frame = FwFrame { declare: Some(declare), ..Default::default() };
        fails(
            fw_begin_frame(session.renderer, &frame),
            FW_ERROR_INVALID,
            "pass `cull` cannot run on the transfer queue",
        );

        let desc = FwDeviceDesc { compute_queue_family: &99, ..describe(engine.gpu.device()) };
        fails(
            fw_device_borrow(&desc, &mut std::ptr::null_mut()),
            FW_ERROR_INVALID,
            "family 99 cannot be the compute queue's",
        );
    }
}

#[test]
fn an_idle_stop_is_skipped() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        ok(fw_set_channels(session.renderer, null(), 0, &FwPhase::AFTER_OPAQUE, 1));
        let mut skipped = 0;
        begin(&mut engine, &session, |_, _| {});
        fails(
            fw_skip_idle_phase(session.renderer, 1, FwPhase::AFTER_OPAQUE, &mut skipped),
            FW_ERROR_INVALID,
            "the next stop",
        );
        ok(fw_skip_idle_phase(session.renderer, 0, FwPhase::AFTER_OPAQUE, &mut skipped));
        assert_eq!(skipped, 1);
        fails(
            fw_skip_idle_phase(session.renderer, 0, FwPhase::AFTER_OPAQUE, &mut skipped),
            FW_ERROR_INVALID,
            "no frame is open",
        );
    }
}
