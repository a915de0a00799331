//! The lower level alone: an executor with cuts, lasting resources, histories and readbacks.

use std::ptr::{null, null_mut};

use framewright::ash::vk;

use crate::{
    engine::*,
    frames::{begin, graph_host},
    *,
};

struct Lower {
    executor: *mut FwExecutor,
    resources: *const FwResources,
    readback: FwReadback,
    engine: Engine,
}

/// Two words, side by side.
fn words() -> FwResourceDesc {
    FwResourceDesc { name: c"words".as_ptr(), format: vk::Format::R32_UINT, width: 2, height: 1, ..Default::default() }
}

unsafe fn add_camera(graph: *mut FwGraph) {
    let FwCamera { name, view, proj, .. } = camera();
    ok(fw_graph_camera(graph, &FwGraphCamera { name, width: 2, height: 1, view, proj, ..Default::default() }));
}

pub unsafe fn resource(graph: *mut FwGraph, desc: FwResourceDesc) -> FwResource {
    let mut resource = 0;
    ok(fw_graph_resource(graph, &desc, &mut resource));
    resource
}

unsafe fn import(graph: *mut FwGraph, desc: FwResourceDesc, bind: FwBind) -> FwResource {
    let resource = resource(graph, FwResourceDesc { imported: 1, frame_wide: 1, ..desc });
    ok(fw_graph_bind(graph, &FwBind { resource, ..bind }));
    resource
}

unsafe fn copy(graph: *mut FwGraph, from: FwResource, to: FwResource) {
    unsafe extern "C" fn record(_: *mut c_void, pass: *const FwPassContext) -> u32 {
        (fw_pass_copy(pass, 0, 1) == FW_OK).into()
    }
    let uses = [
        FwUse { resource: from, usage: FwUsage::TRANSFER_READ, ..Default::default() },
        FwUse { resource: to, usage: FwUsage::TRANSFER_WRITE, contents: FwContents::OVERWRITE, ..Default::default() },
    ];
    let pass = FwNativePass { name: c"copy".as_ptr(), kind: FwPassKind::TRANSFER, ..Default::default() };
    ok(fw_graph_pass(graph, &FwNativePass { uses: uses.as_ptr(), use_count: 2, record: Some(record), ..pass }));
}

impl Lower {
    unsafe fn new() -> Self {
        let mut it = Self { executor: null_mut(), resources: null(), readback: 0, engine: Engine::new() };
        ok(fw_executor_create(it.engine.device, &mut it.executor));
        ok(fw_executor_resources(it.executor, &mut it.resources));
        ok(fw_readback_create(it.resources, c"result".as_ptr(), 8, &mut it.readback));
        it
    }

    /// Begins a frame that reads back the resource which `declare` gives.
    unsafe fn begin(&mut self, declare: impl Fn(*mut FwGraph) -> FwResource) -> (u64, vk::CommandBuffer) {
        let mut all: &dyn Fn(*mut FwGraph) = &|graph| {
            add_camera(graph);
            let (from, desc) =
                (declare(graph), FwResourceDesc { name: c"result".as_ptr(), bytes: 8, ..Default::default() });
            copy(graph, from, import(graph, desc, FwBind { readback: self.readback, ..Default::default() }));
        };
        let mut number = 0;
        ok(fw_executor_begin(self.executor, Some(call_closure), user(&mut all), &mut number));
        (number, self.engine.gpu.begin().unwrap())
    }

    unsafe fn record(&self, commands: vk::CommandBuffer) -> FwProgress {
        let mut progress = FwProgress::default();
        ok(fw_executor_record(self.executor, commands, &mut progress));
        progress
    }

    unsafe fn end(&mut self, number: u64) -> Vec<u32> {
        self.engine.gpu.submit().unwrap();
        self.engine.gpu.wait().unwrap();
        ok(fw_executor_finish_frame(self.executor, number));
        let (mut frame, mut bytes) = (0, Vec::<u8>::new());
        ok(fw_readback_read(self.resources, self.readback, &mut frame, Some(collect_bytes), user(&mut bytes)));
        assert_eq!((frame, self.engine.gpu.messages().take()), (number, vec![]));
        bytes.chunks(4).map(|word| u32::from_ne_bytes(word.try_into().unwrap())).collect()
    }

    unsafe fn run(&mut self, declare: impl Fn(*mut FwGraph) -> FwResource) -> Vec<u32> {
        let (number, commands) = self.begin(declare);
        assert_eq!(self.record(commands).at_cut, 0);
        self.end(number)
    }
}

impl Drop for Lower {
    fn drop(&mut self) {
        ok(unsafe { fw_executor_destroy(self.executor) });
    }
}

#[test]
fn a_history_gives_what_an_upload_held_a_frame_ago() {
    unsafe {
        let (mut lower, mut owned_image) = (Lower::new(), 0);
        ok(fw_image_create(lower.resources, &words(), Default::default(), &mut owned_image));
        let rest = FwState { layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL, ..Default::default() };
        let mut frame = |upload: [u32; 2], reset| {
            ok(fw_image_upload(lower.resources, owned_image, upload.as_ptr().cast(), 8));
            lower.run(|graph| {
                let (mut current, mut previous) = (0, 0);
                ok(fw_graph_history(
                    graph,
                    &FwResourceDesc { clear: [9.0; 4], ..words() },
                    reset,
                    &mut current,
                    &mut previous,
                ));
                let desc = FwResourceDesc { entry: rest, exit: rest, ..words() };
                copy(graph, import(graph, desc, FwBind { owned_image, ..Default::default() }), current);
                previous
            })
        };
        assert_eq!(
            [frame([1, 2], 0), frame([3, 4], 0), frame([5, 6], 1), frame([7, 8], 0)],
            [[9, 9], [1, 2], [9, 9], [5, 6]]
        );
        ok(fw_image_destroy(lower.resources, owned_image));
        fails(fw_image_clear(lower.resources, owned_image, [0; 4].as_ptr()), FW_ERROR_INVALID, "");
    }
}

#[test]
fn the_host_works_on_an_import_at_a_cut() {
    unsafe {
        let (mut lower, mut owned_buffer, mut range) = (Lower::new(), 0, FwBound::default());
        ok(fw_buffer_create(lower.resources, c"shared".as_ptr(), 8, &mut owned_buffer));
        ok(fw_buffer_range(lower.resources, owned_buffer, &mut range, null_mut()));
        let (number, commands) = lower.begin(|graph| {
            let desc = FwResourceDesc { name: c"shared".as_ptr(), bytes: 8, ..Default::default() };
            let shared = import(graph, desc, FwBind { owned_buffer, ..Default::default() });
            copy(graph, resource(graph, FwResourceDesc { clear: [3.0; 4], ..words() }), shared);
            let (stages, access) = (vk::PipelineStageFlags2::ALL_TRANSFER, vk::AccessFlags2::TRANSFER_WRITE);
            let filling = FwState { stages, access, ..Default::default() };
            let uses = &FwCutUse { resource: shared, give: filling, take: filling, ..Default::default() };
            let user = std::ptr::without_provenance_mut(77);
            ok(fw_graph_cut(graph, &FwCut { name: c"ours".as_ptr(), uses, use_count: 1, user, ..Default::default() }));
            shared
        });
        let progress = lower.record(commands);
        assert_eq!((progress.at_cut, progress.user.addr()), (1, 77));
        fails(fw_executor_finish_frame(lower.executor, number), FW_ERROR_INVALID, "only partly recorded");
        lower.engine.gpu.device().raw().cmd_fill_buffer(commands, range.buffer, range.offset + 4, 4, 8);
        assert_eq!(lower.record(commands).at_cut, 0);
        assert_eq!(lower.end(number), [3, 8]);
        fails(
            fw_executor_record(lower.executor, commands, &mut Default::default()),
            FW_ERROR_INVALID,
            "no frame is open",
        );
    }
}

#[test]
fn samples_are_resolved_and_passes_are_culled_timed_and_dumped() {
    unsafe extern "C" fn note(passes: *mut c_void, it: *const FwMeasurement) {
        (*passes.cast::<Vec<usize>>()).extend(((*it).gpu_milliseconds >= 0.0).then_some((*it).pass));
    }
    unsafe {
        let mut lower = Lower::new();
        ok(fw_executor_set_options(lower.executor, &FwOptions { time_passes: 1, ..Default::default() }));
        let resolved = lower.run(|graph| {
            let color = FwResourceDesc { format: vk::Format::R8G8B8A8_UNORM, ..words() };
            let samples =
                FwResourceDesc { samples: vk::SampleCountFlags::TYPE_4, clear: [1.0, 0.0, 0.0, 1.0], ..color };
            let uses = [(samples, FwUsage::COLOR), (color, FwUsage::RESOLVE)];
            let uses = uses.map(|(desc, usage)| FwUse { resource: resource(graph, desc), usage, ..Default::default() });
            copy(graph, resource(graph, words()), resource(graph, words()));
            let pass = FwNativePass { name: c"draw".as_ptr(), uses: uses.as_ptr(), use_count: 2, ..Default::default() };
            ok(fw_graph_pass(graph, &pass));
            uses[1].resource
        });
        assert_eq!(resolved, [u32::from_ne_bytes([255, 0, 0, 255]); 2]);

        let (mut status, mut timed, mut json) = (null(), Vec::<usize>::new(), Vec::<u8>::new());
        ok(fw_executor_status(lower.executor, 0, 0, &mut status));
        ok(fw_executor_visit_measurements(lower.executor, Some(note), user(&mut timed)));
        ok(fw_executor_dump(lower.executor, Some(collect_bytes), user(&mut json)));
        let dump: serde_json::Value = serde_json::from_slice(&json).unwrap();
        assert_eq!((&*string(status), timed), ("unused", vec![1, 2]));
        assert_eq!(dump["cameras"][0]["passes"][1]["name"], "draw");
    }
}

#[test]
fn an_image_that_is_not_what_was_declared_is_refused() {
    unsafe {
        let lower = Lower::new();
        let mut declare: &dyn Fn(*mut FwGraph) = &|graph| {
            fails(fw_graph_phase(graph, FwPhase::AFTER_OPAQUE), FW_ERROR_INVALID, "has no channels or phases");
            add_camera(graph);
            let (image, usage) = (vk::Handle::from_raw(8), vk::ImageUsageFlags::TRANSFER_DST.as_raw());
            let bind = FwBind { image, usage, samples: vk::SampleCountFlags::TYPE_4, ..Default::default() };
            let exit = FwState { layout: vk::ImageLayout::GENERAL, ..Default::default() };
            copy(graph, resource(graph, words()), import(graph, FwResourceDesc { exit, ..words() }, bind));
        };
        fails(
            fw_executor_begin(lower.executor, Some(call_closure), user(&mut declare), &mut 0),
            FW_ERROR_INVALID,
            "sample",
        );
    }
}

#[test]
fn a_pixelwise_pass_shrinks_to_the_reach_of_its_reader_and_a_cached_one_is_spared() {
    unsafe extern "C" fn note(widths: *mut c_void, pass: *const FwPassContext) -> u32 {
        (*widths.cast::<Vec<u32>>()).push((*pass).scissor.extent.width);
        1
    }
    unsafe {
        let mut engine = Engine::new();
        let (session, mut widths) = (graph_host(&engine), Vec::<u32>::new());
        ok(fw_set_cameras(session.renderer, &FwCamera { width: 64, height: 64, ..camera() }, 1));
        let pass =
            FwNativePass { name: c"pass".as_ptr(), record: Some(note), user: user(&mut widths), ..Default::default() };
        let commands = begin(&mut engine, &session, |_, graph| {
            let source =
                resource(graph, FwResourceDesc { name: c"source".as_ptr(), format: COLOR, ..Default::default() });
            let mut target = FwUse { resource: source, usage: FwUsage::COLOR, ..Default::default() };
            ok(fw_graph_pass(graph, &FwNativePass { uses: &target, use_count: 1, grain: 1, ..pass }));
            ok(fw_graph_channel(graph, FwChannel::SHADED, &mut target.resource));
            ok(fw_graph_pass(graph, &FwNativePass { uses: &target, use_count: 1, cached: 1, ..pass }));
            let uses = [target, FwUse { resource: source, has_reach: 1, reach: 3, ..Default::default() }];
            let bounds = &FwBox { min: [0.0; 3], max: [0.5, 0.5, 0.0] };
            ok(fw_graph_pass(graph, &FwNativePass { uses: uses.as_ptr(), use_count: 2, bounds, margin: 5, ..pass }));
            ok(fw_graph_output(graph, 0, FwChannel::SHADED, null_mut()));
        });
        ok(fw_record(session.renderer, commands));
        engine.end(&session);
        // The box is 8 pixels wide, and its scissor may be 2 wider on each side.
        assert!(matches!(widths[..], [source, reader @ 18..=22] if source == reader + 6), "{widths:?}");
    }
}
