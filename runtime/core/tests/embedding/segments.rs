//! A host that skips its idle stops, or records by segments.

use std::{
    ffi::{CStr, c_void},
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
};

use framewright::{
    ChannelSource, Channels, Renderer,
    ash::{self, vk},
    graph::{Queue, State},
    schema::{Channel, Phase},
    vulkan::{Device, HostDevice},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [4, 2];
const STOPS: [Phase; 2] = [Phase::AfterOpaque, Phase::AfterTransparent];

static COMMANDS: AtomicUsize = AtomicUsize::new(0);

extern "system" fn count_command() {
    COMMANDS.fetch_add(1, SeqCst);
}

/// A device on which each command is counted, and none is recorded.
fn counting(own: &Device) -> Device {
    let load = |name: &CStr| match unsafe { own.instance().get_device_proc_addr(own.raw().handle(), name.as_ptr()) } {
        Some(_) if name.to_bytes().starts_with(b"vkCmd") => count_command as *const c_void,
        real => real.map_or(std::ptr::null(), |real| real as *const c_void),
    };
    let host = HostDevice {
        entry: own.entry().clone(),
        instance: own.instance().clone(),
        physical: own.physical(),
        device: unsafe { ash::Device::load_with(load, own.raw().handle()) },
        queue_family: own.queue_family(),
        api_version: own.api_version(),
        features: own.features(),
        allocator: None,
    };
    unsafe { Device::borrow(host) }.unwrap()
}

/// Keeps `@scene.shaded` in the layout that the engine copies it from.
fn in_one_layout(engine: &mut Engine, renderer: &mut Renderer) -> Plate {
    let (shaded, _) = simple_host(engine, renderer, SIZE);
    let source = ChannelSource::in_layout(COLOR, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    renderer.channels = Channels::stopping_at(STOPS).with(Channel::Shaded, source);
    shaded
}

#[test]
fn a_stop_at_which_nothing_runs_takes_no_command() {
    let mut engine = Engine::new();
    let idle = runtime("add('afterOpaque', '@scene.shaded', { 0, 0, 0, 0 })");
    let mut renderer = Renderer::on_device(idle, &counting(engine.gpu.device()));
    in_one_layout(&mut engine, &mut renderer);
    engine.begin(&mut renderer);
    assert_fails(renderer.skip_idle_phase(0, STOPS[1]), "the next stop is afterOpaque");
    assert_eq!(STOPS.map(|stop| renderer.skip_idle_phase(0, stop).unwrap()), [true; 2]);
    engine.end(&mut renderer);
    assert_eq!(COMMANDS.load(SeqCst), 0);

    // A host that does not ask still gets the barrier between its own two uses, and nothing else.
    engine.begin(&mut renderer);
    STOPS.into_iter().for_each(|stop| engine.stop(&mut renderer, 0, stop));
    engine.end(&mut renderer);
    assert_eq!(COMMANDS.load(SeqCst), STOPS.len());
    assert_clean(&renderer);
}

#[test]
fn only_a_stop_with_no_pass_and_no_change_of_layout_is_skipped() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "add('afterTransparent', '@scene.shaded', { ctx.frame % 2, 0, 0, 0 })");
    let shaded = in_one_layout(&mut engine, &mut renderer);
    for (frame, expected) in [[true, true], [true, false], [true, true], [true, false]].into_iter().enumerate() {
        engine.begin(&mut renderer);
        engine.draw(&shaded);
        engine.barrier(&shaded, WRITTEN, State::anything(READ.layout));
        let skipped = STOPS
            .map(|stop| renderer.skip_idle_phase(0, stop).unwrap() || (engine.stop(&mut renderer, 0, stop), false).1);
        let shot = engine.shoot(&shaded);
        engine.end(&mut renderer);
        assert_eq!((skipped, reds(&shot.pixels())), (expected, vec![(frame % 2) as f32; 8]));
    }

    renderer.channels[Channel::Shaded] = shaded.source();
    engine.begin(&mut renderer);
    assert!(!renderer.skip_idle_phase(0, STOPS[0]).unwrap());
    renderer.discard_frame();
}

#[test]
fn a_host_with_stops_records_by_segments_on_the_renderers_threads() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "local stored = ctx.target { name = 'stored', format = 'rgba32float' }
        ctx.enqueue { kind = 'compute', shader = 'store', phase = 'beforeScene', queue = 'async', outputs = { result = stored } }
        show('afterOpaque', stored, '@scene.shaded', 'additive')
        add('afterTransparent', '@scene.shaded', { 10, 0, 0, 0 })",
    );
    let shaded = in_one_layout(&mut engine, &mut renderer);
    renderer.options.recording_threads = 3;
    engine.begin(&mut renderer);
    engine.draw(&shaded);
    engine.barrier(&shaded, WRITTEN, State::anything(READ.layout));
    let mut stops = Vec::new();
    let recorded = renderer.record_segments(|segments| {
        assert!(segments.list().iter().all(|segment| segment.queue == Queue::Graphics), "no other queue was lent");
        stops.extend((0..segments.list().len()).filter_map(|index| segments.stop_after(index)));
        let buffers = engine.gpu.begin_segments(segments.list()).unwrap();
        engine.commands = buffers[buffers.len() - 1];
        assert_fails(unsafe { segments.record_all(&buffers[1..], |_| Ok(())) }, "command buffers were given");
        unsafe { segments.record_all(buffers, |_| Ok(())) }
    });
    recorded.unwrap();
    let shot = engine.shoot(&shaded);
    engine.end(&mut renderer);
    assert_eq!(stops, STOPS.map(|stop| (0, stop)));
    assert_eq!(reds(&shot.pixels()), picture(SIZE, |x, _| 10.0 + x as f32));

    engine.begin(&mut renderer);
    assert_fails(renderer.record_segments(|_| Ok(())), "on the graphics queue, was never recorded");
    assert_clean(&renderer);
}

#[test]
fn only_a_compute_pass_can_ask_for_a_queue() {
    let engine = Engine::new();
    for (fields, expected) in [
        ("kind = 'fragment', shader = 'fill', queue = 'async'", "a fragment pass has no use for `queue`"),
        ("kind = 'compute', shader = 'store', queue = 'asynch'", "`async`"),
    ] {
        let mut renderer = renderer(&engine, &format!("ctx.enqueue {{ phase = 'afterOpaque', {fields} }}"));
        renderer.scene.cameras.push(front_camera("main", SIZE));
        renderer.begin_frame(Default::default(), &[]).unwrap().compile().unwrap();
        assert!(diagnostics(&renderer).concat().contains(expected), "{:?}", diagnostics(&renderer));
    }
}
