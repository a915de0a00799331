//! What lasts from frame to frame: memory, history, measurements and assets.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, Ordering::SeqCst},
};

use framewright::{
    Error,
    ash::vk,
    glam::{Mat4, Vec3},
    schema::Phase,
    vulkan::{self, Allocator, Device, MemoryBlock, MemoryLocation, MemoryRequest},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [2, 2];

/// Adds a texture that was uploaded in the first frame to its own history, so red counts the frames that ran.
const COUNTER: &str = "
    one = one or renderer.texture.create { size = { 2, 2 }, pixels = table.create(16, 1) }
    local count = ctx.target { name = 'count', format = 'rgba32float', history = true }
    show('afterOpaque', { target = count, previous = true }, count)
    show('afterOpaque', one, count, 'additive')
    show('afterOpaque', count, '@scene.shaded')";

#[test]
fn the_renderer_never_touches_a_queue_or_waits() {
    let mut engine = Engine::new();
    let lent = engine.lent().raw();
    let (v10, v12, v13) = (lent.fp_v1_0(), lent.fp_v1_2(), lent.fp_v1_3());
    let guarded = [
        v10.get_device_queue as *const (),
        v10.queue_submit as _,
        v13.queue_submit2 as _,
        v10.queue_wait_idle as _,
        v10.device_wait_idle as _,
        v10.wait_for_fences as _,
        v12.wait_semaphores as _,
    ];
    assert_eq!(guarded, [forbidden as *const (); 7]);

    let body = format!(
        "{COUNTER}
        local bins = ctx.buffer {{ name = 'bins', size = 16, perCamera = false, readback = true }}
        assert(ctx.frame < 1 or ctx.read(bins), 'nothing was read back')
        renderer.feature.shaded()
        ctx.enqueue {{ kind = 'geometry', shader = 'attributes', phase = 'afterOpaque', mesh = 'sphere' }}"
    );
    let mut renderer = renderer(&engine, &body);
    renderer.options.time_passes = true;
    for size in [[2, 2], [1, 2], [1, 1]] {
        let (shaded, depth) = simple_host(&mut engine, &mut renderer, size);
        assert_eq!(engine.frame(&mut renderer, &[&shaded, &depth]).len() as u32, size[0] * size[1]);
        renderer.runtime.reload(&["show.shader/shader.wgsl".into()]);
        assert!(renderer.dump().to_json().contains("gpuMs"));
    }
    assert!(engine.lent().load_pipeline_cache(&engine.lent().pipeline_cache_bytes().unwrap()).unwrap());
    renderer.wait().unwrap();
    renderer.shut_down();
    assert_clean(&renderer);
    assert_eq!((FORBIDDEN_CALLS.load(SeqCst), engine.lent().footprint()), (0, Default::default()));
}

#[test]
fn a_discarded_frame_leaves_no_trace_however_much_of_it_was_recorded() {
    for recorded in 0..=2 {
        let mut engine = Engine::new();
        let mut renderer = renderer(&engine, COUNTER);
        let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
        for count in [1.0, 2.0, 3.0] {
            let view = renderer.scene.cameras[0].view;
            renderer.scene.cameras[0].view = Mat4::from_translation(Vec3::X) * view;
            renderer.channels.stops = vec![Phase::BeforeScene, Phase::AfterOpaque];
            engine.begin(&mut renderer);
            [&shaded, &depth].iter().for_each(|plate| engine.draw(plate));
            [Phase::BeforeScene, Phase::AfterOpaque][..recorded]
                .iter()
                .for_each(|&at| engine.stop(&mut renderer, 0, at));
            renderer.discard_frame();
            renderer.discard_frame();

            renderer.scene.cameras[0].view = view;
            renderer.channels.stops.remove(0);
            assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [count; 4], "{recorded} stops");
            let camera = renderer.camera_uniform(0).unwrap();
            assert_eq!(camera.prev_view_proj, camera.view_proj);
        }
        assert_clean(&renderer);
    }
}

#[test]
fn two_renderers_on_one_device_finish_their_own_frames() {
    let mut engine = Engine::new();
    let mut renderers = [(); 2].map(|()| renderer(&engine, COUNTER));
    for renderer in &mut renderers {
        let (shaded, depth) = simple_host(&mut engine, renderer, SIZE);
        renderer.options.time_passes = true;
        engine.begin(renderer);
        [&shaded, &depth].iter().for_each(|plate| engine.draw(plate));
        engine.stop(renderer, 0, Phase::AfterOpaque);
        engine.gpu.submit().unwrap();
    }
    engine.gpu.wait().unwrap();
    for (finished, timed) in [(1, [false, true]), (0, [true, true])] {
        unsafe { renderers[finished].finish_frame(renderers[finished].frame_number().unwrap()) };
        // Finishing no frame still takes in the results of those that have finished.
        renderers.iter_mut().for_each(|renderer| unsafe { renderer.finish_frame(0) });
        assert_eq!(renderers.each_mut().map(|renderer| renderer.timed_passes().is_some()), timed);
    }
}

#[test]
fn timings_come_from_the_newest_finished_frame_while_others_are_in_flight() {
    let mut engine = Engine::new();
    let mut renderer =
        renderer(&engine, "for _ = 0, ctx.frame do add('afterOpaque', '@scene.shaded', { 1, 0, 0, 0 }) end");
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    renderer.options.time_passes = true;
    let mut numbers = Vec::new();
    for index in 0..5 {
        // Two frames are in flight, so this waits for the one before last.
        engine.begin(&mut renderer);
        if index >= 2 {
            unsafe { renderer.finish_frame(numbers[index - 2]) };
        }
        [&shaded, &depth].iter().for_each(|plate| engine.draw(plate));
        engine.stop(&mut renderer, 0, Phase::AfterOpaque);
        numbers.push(renderer.frame_number().unwrap());
        engine.gpu.submit().unwrap();

        let timed = renderer.timed_passes().map(|(frame, passes)| {
            (
                frame,
                passes.iter().filter(|pass| pass.name == "fill" && pass.gpu_time.is_some() && pass.shaded == 4).count(),
            )
        });
        assert_eq!(timed, index.checked_sub(2).map(|index| (numbers[index], index + 1)));
    }
    engine.gpu.wait().unwrap();
}

#[test]
fn a_file_that_changes_in_memory_is_drawn_after_a_reload() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "add('afterOpaque', '@scene.shaded', { 1, 0, 0, 0 })");
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [1.0; 4]);
    let path = "fill.shader/shader.wgsl";
    renderer
        .runtime
        .assets
        .project
        .insert(path, "fn fragment(in: ScreenData) -> vec4f { return material.color * 3.0; }");
    assert!(renderer.runtime.reload(&[path.into()]));
    assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [3.0; 4]);
}

#[derive(Default)]
struct Ledger {
    blocks: AtomicI64,
    full: AtomicBool,
}

struct HostAllocator(Device, Arc<Ledger>);

unsafe impl Allocator for HostAllocator {
    fn allocate(&mut self, request: &MemoryRequest) -> vulkan::Result<MemoryBlock> {
        if self.1.full.load(SeqCst) {
            return Err(vulkan::Error::OutOfMemory);
        }
        self.1.blocks.fetch_add(1, SeqCst);
        let memory = allocate(&self.0, request.requirements);
        let mapped = match request.location {
            MemoryLocation::Device => std::ptr::null_mut(),
            _ => unsafe { self.0.raw().map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()) }.unwrap().cast(),
        };
        Ok(MemoryBlock { memory, offset: 0, mapped, coherent: true, token: 0 })
    }

    fn free(&mut self, block: MemoryBlock) {
        self.1.blocks.fetch_sub(1, SeqCst);
        unsafe { self.0.raw().free_memory(block.memory, None) };
    }
}

#[test]
fn all_memory_comes_from_the_hosts_allocator_and_goes_back_to_it() {
    let ledger = Arc::new(Ledger::default());
    let mut engine = Engine::with_allocator(|own| Some(Box::new(HostAllocator(own.clone(), ledger.clone()))));
    let mut renderer = renderer(&engine, COUNTER);
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);

    ledger.full.store(true, SeqCst);
    let starved = renderer.begin_frame(engine.open(), &[]).and_then(|frame| frame.compile());
    assert!(matches!(starved, Err(Error::Device(vulkan::Error::OutOfMemory))), "{starved:?}");
    ledger.full.store(false, SeqCst);

    let blocks = [1.0, 2.0, 3.0, 4.0].map(|count| {
        assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [count; 4]);
        ledger.blocks.load(SeqCst)
    });
    assert!(blocks[2] > 0 && blocks[2] == blocks[3], "{blocks:?}");
    drop((renderer, engine));
    assert_eq!(ledger.blocks.load(SeqCst), 0);
}

#[test]
fn a_history_that_is_reset_while_a_frame_is_open_starts_again_in_the_next() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, COUNTER);
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    engine.begin(&mut renderer);
    renderer.reset_history("main");
    [&shaded, &depth].into_iter().for_each(|plate| engine.draw(plate));
    engine.stop(&mut renderer, 0, Phase::AfterOpaque);
    engine.end(&mut renderer);

    renderer.scene.cameras[0].view *= Mat4::from_translation(Vec3::X);
    assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [1.0; 4]);
    let camera = renderer.camera_uniform(0).unwrap();
    assert_eq!(camera.prev_view_proj, camera.view_proj);
}

#[test]
fn a_readback_keeps_its_last_whole_contents_while_its_writer_fails() {
    let body = "local tally = ctx.buffer { name = 'tally', size = 4, perCamera = false, readback = true }
        local read = ctx.read(tally)
        if ctx.frame > 1 and buffer.readu32(read, 0) ~= 7 then print('lost') end
        ctx.enqueue { kind = 'compute', shader = ctx.frame == 0 and 'seven' or 'broken', phase = 'beforeScene',
            once = true, dispatch = { 1 }, outputs = { tally = tally } }";
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, body);
    for (name, wgsl) in [("seven", "@compute @workgroup_size(1) fn main() { tally[0] = 7; }"), ("broken", "fn")] {
        let project = &mut renderer.runtime.assets.project;
        project.insert(&format!("{name}.computeShader/shader.wgsl"), wgsl);
        project.insert(
            &format!("{name}.computeShader/properties.yaml"),
            "tally: { type: buffer, element: u32, access: read_write }",
        );
    }
    renderer.runtime.set_print(|line| panic!("{line}"));
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    (0..4).for_each(|_| drop(engine.frame(&mut renderer, &[&shaded, &depth])));
    assert_eq!(diagnostics(&renderer).len(), 1, "{:?}", diagnostics(&renderer));
}
