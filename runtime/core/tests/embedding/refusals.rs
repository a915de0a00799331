//! What a feature needs and the host lacks, and the host's own mistakes.

use std::sync::{Arc, Mutex};

use framewright::{
    ChannelImage, ChannelSource, Clock, Renderer,
    ash::vk,
    glam::{Mat4, Vec3},
    graph::{Import, State, Use},
    schema::{Channel, Format, Phase},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [2, 2];

#[test]
fn a_feature_that_needs_what_the_host_lacks_is_reported_once_and_the_others_draw() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "add('afterOpaque', '@scene.shaded', { 1, 0, 0, 0 })");
    let pass = "ctx.enqueue { kind = 'fragment', phase = 'afterOpaque', outputs = { '@scene.shaded' },";
    let cases = [
        ("Channel", "shader = 'show', inputs = { source = '@scene.emissive' }", "does not provide `@scene.emissive`"),
        (
            "Sample",
            "shader = 'where', inputs = { depth = '@scene.depth' }",
            "@scene.depth lacks the image usage SAMPLED | DEPTH_STENCIL_ATTACHMENT",
        ),
        ("Copy", "shader = 'show', inputs = { source = '@scene.shaded' }", "lacks the image usage TRANSFER_SRC"),
    ];
    cases.iter().for_each(|(name, rest, _)| add_feature(&mut renderer.runtime, name, &format!("{pass} {rest} }}")));
    let heard = Arc::new(Mutex::new(Vec::new()));
    let sink = heard.clone();
    renderer
        .runtime
        .assets
        .diagnostics
        .set_callback(move |diagnostic| sink.lock().unwrap().push(diagnostic.to_string()));

    let (shaded, _) = simple_host(&mut engine, &mut renderer, SIZE);
    let depth = engine.plate(Format::Depth32Float, SIZE, &[0.5]);
    let camera = &mut renderer.scene.cameras[0];
    Plate { usage: vk::ImageUsageFlags::COLOR_ATTACHMENT, ..shaded.clone() }.give(camera, Channel::Shaded, [0, 0]);
    Plate { usage: vk::ImageUsageFlags::TRANSFER_DST, ..depth.clone() }.give(camera, Channel::Depth, [0, 0]);
    renderer.channels[Channel::Depth] = depth.source();
    for _ in 0..2 {
        assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [1.0; 4]);
    }
    let heard = heard.lock().unwrap();
    assert_eq!(heard.len(), cases.len(), "{heard:?}");
    for (name, _, expected) in cases {
        let place = format!("{name}.renderFeature/init.luau:2");
        assert!(heard.iter().any(|one| one.starts_with(&place) && one.contains(expected)), "{name}: {heard:?}");
    }
}

#[test]
fn a_host_that_describes_what_cannot_work_is_told_why_and_its_next_frame_draws() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "add('afterOpaque', '@scene.shaded', { 1, 0, 0, 0 })");
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    let good = ChannelImage::new(shaded.raw, shaded.usage, SIZE);
    let set = |renderer: &mut Renderer, channel, image| unsafe { renderer.scene.cameras[0].images.set(channel, image) };
    let mut refuses = |expected: &str, spoil: &dyn Fn(&mut Renderer)| {
        let before = (renderer.scene.clone(), renderer.channels.clone());
        spoil(&mut renderer);
        assert_fails(renderer.begin_frame(Clock::default(), &[]).and_then(|frame| frame.compile()), expected);
        (renderer.scene, renderer.channels) = before;
        assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [1.0; 4]);
    };

    refuses("@scene.shaded of camera `main` has no layer 2", &|renderer| {
        set(renderer, Channel::Shaded, ChannelImage { layer: 2, layers: 2, ..good });
    });
    refuses("@scene.normal of camera `main` is imported, but has no image", &|renderer| {
        renderer.channels[Channel::Normal] = shaded.source();
    });
    refuses("is 2×2, too small for 2×2 pixels at 1, 0", &|renderer| {
        set(renderer, Channel::Shaded, ChannelImage { origin: [1, 0], ..good });
    });
    refuses("its images need the usages TRANSFER_SRC and TRANSFER_DST", &|renderer| {
        set(renderer, Channel::Shaded, ChannelImage::new(shaded.raw, vk::ImageUsageFlags::COLOR_ATTACHMENT, [8, 8]));
    });
    refuses("@scene.display of camera `main` is the same image as @scene.shaded", &|renderer| {
        renderer.channels[Channel::Display] = shaded.source();
        set(renderer, Channel::Display, good);
    });
    refuses("@scene.depth cannot be rgba32float", &|renderer| renderer.channels[Channel::Depth] = shaded.source());
    refuses("@scene.shaded is handed over at afterOpaque, so its entry and exit", &|renderer| {
        renderer.channels[Channel::Shaded] =
            ChannelSource::imported(COLOR, Import { entry: State::UNDEFINED, exit: READ });
    });
    refuses("camera `main` looks down +Z", &|renderer| {
        let proj = framewright::glam::camera::rh::proj::directx::perspective(1.0, 1.0, 1.0, 9.0);
        renderer.scene.cameras[0].proj = proj * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    });
}

#[test]
fn a_pass_cannot_use_a_channel_that_the_host_still_holds() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "");
    simple_host(&mut engine, &mut renderer, SIZE);
    renderer.channels.stops.push(Phase::AfterGBuffer);
    let mut frame = renderer.begin_frame(Clock::default(), &[]).unwrap();
    let shaded = frame.channel(Channel::Shaded).unwrap();
    frame.graph().graphics("early").uses(Use::color(shaded));
    assert_fails(
        frame.compile(),
        "uses @scene.shaded at afterGBuffer, but the host hands it over only from afterOpaque",
    );
}

#[test]
fn calls_out_of_order_are_refused_and_change_nothing() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "add('afterTransparent', '@scene.shaded', { 1, 0, 0, 0 })");
    let (shaded, _) = simple_host(&mut engine, &mut renderer, SIZE);
    renderer.channels[Channel::Depth] = ChannelSource::Absent;
    renderer.channels.stops = vec![Phase::BeforeScene, Phase::AfterTransparent];
    let record = |engine: &Engine, renderer: &mut Renderer, camera, phase| unsafe {
        renderer.record_phase(engine.commands, camera, phase)
    };
    assert_fails(record(&engine, &mut renderer, 0, Phase::BeforeScene), "no frame is open");
    drop(renderer.begin_frame(Clock::default(), &[]).unwrap());
    assert_fails(record(&engine, &mut renderer, 0, Phase::BeforeScene), "no frame is open");

    engine.begin(&mut renderer);
    assert_fails(renderer.submit(), "the host records and submits");
    assert_fails(
        record(&engine, &mut renderer, 0, Phase::AfterTransparent),
        "the next stop is beforeScene of camera 0",
    );
    assert_fails(record(&engine, &mut renderer, 1, Phase::BeforeScene), "the next stop is beforeScene of camera 0");
    engine.stop(&mut renderer, 0, Phase::BeforeScene);
    assert_fails(record(&engine, &mut renderer, 0, Phase::BeforeScene), "the next stop is afterTransparent");
    assert_fails(renderer.begin_frame(Clock::default(), &[]), "only partly recorded");
    engine.draw(&shaded);
    engine.stop(&mut renderer, 0, Phase::AfterTransparent);
    assert_fails(record(&engine, &mut renderer, 0, Phase::AfterTransparent), "no frame is open");
    let shot = engine.shoot(&shaded);
    engine.end(&mut renderer);
    assert_eq!(reds(&shot.pixels()), [1.0; 4]);

    renderer.channels.stops.clear();
    engine.begin(&mut renderer);
    assert_fails(record(&engine, &mut renderer, 0, Phase::BeforeScene), "record it whole");
}
