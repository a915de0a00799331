//! A host that keeps its frame, and records one stop at a time.

use framewright::{
    ChannelSource, Channels,
    ash::vk,
    graph::{Access, Import, Layout, Stages, State},
    schema::{Channel, Format, Keyword, Phase},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [4, 2];

#[test]
fn each_phase_runs_at_the_next_stop_or_else_the_last() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "for index, phase in { 'afterOpaque', 'afterLighting', 'afterTransparent', 'afterTonemap' } do
            add(phase, '@scene.shaded', { 2 ^ (index - 1), 0, 0, 0 })
        end",
    );
    let (shaded, _) = simple_host(&mut engine, &mut renderer, SIZE);
    for subset in 1..1 << Phase::ALL.len() {
        let stops: Vec<_> = Phase::ALL.iter().copied().filter(|&phase| subset >> phase as u32 & 1 != 0).collect();
        let last = stops[stops.len() - 1];
        // The order in which a host lists its stops makes no difference.
        renderer.channels = Channels::stopping_at(stops.iter().rev().copied()).with(Channel::Shaded, shaded.source());
        engine.begin(&mut renderer);
        let mut shots = Vec::new();
        for &stop in &stops {
            let handed_over = stop >= Phase::AfterOpaque || stop == last;
            match (handed_over, shots.is_empty()) {
                (true, true) => engine.draw(&shaded),
                (true, false) => engine.barrier(&shaded, READ, WRITTEN),
                (false, _) => {}
            }
            engine.stop(&mut renderer, 0, stop);
            let phases = if stop == last { 4 } else { stop as i32 - 1 };
            shots.extend(handed_over.then(|| (engine.shoot(&shaded), 2f32.powi(phases) - 1.0)));
        }
        engine.end(&mut renderer);
        shots.iter().for_each(|(shot, sum)| assert_eq!(reds(&shot.pixels()), [*sum; 8], "{stops:?}"));
    }
    assert_clean(&renderer);
}

#[test]
fn any_subset_of_channels_is_enough_for_the_features_that_need_no_more() {
    let channels = [Channel::Normal, Channel::Emissive, Channel::Motion, Channel::Occlusion];
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "");
    let (shaded, _) = simple_host(&mut engine, &mut renderer, SIZE);
    let mut plates = Vec::new();
    for (bit, channel) in channels.into_iter().enumerate() {
        let body = format!("show('afterOpaque', '{channel}', '@scene.shaded', 'additive')");
        add_feature(&mut renderer.runtime, &format!("Reads{bit}"), &body);
        let plate = plates.push_mut(engine.plate(Format::R32Float, SIZE, &[(1 << bit) as f32]));
        plate.give(&mut renderer.scene.cameras[0], channel, [0, 0]);
    }
    for subset in 0..16 {
        renderer.channels = Channels::stopping_at([Phase::AfterOpaque]).with(Channel::Shaded, shaded.source());
        let mut given = vec![&shaded];
        for bit in (0..4).filter(|bit| subset >> bit & 1 != 0) {
            renderer.channels[channels[bit]] = plates[bit].source();
            given.push(&plates[bit]);
        }
        assert_eq!(reds(&engine.frame(&mut renderer, &given)), [subset as f32; 8]);
    }
    let found = diagnostics(&renderer);
    for channel in channels {
        assert!(found.iter().any(|one| one.contains(&format!("this host does not provide `{channel}`"))), "{found:?}");
    }
}

#[test]
fn each_stop_has_states_of_its_own_and_sees_what_the_host_drew_since_the_last() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "local kept = ctx.target { name = 'kept', format = 'rgba32float' }
        add('afterGBuffer', '@scene.normal', { 1, 0, 0, 0 })
        show('afterGBuffer', '@scene.normal', kept)
        show('afterLighting', kept, '@scene.shaded', 'additive')
        show('afterLighting', '@scene.normal', '@scene.shaded', 'additive')
        show('afterTonemap', '@scene.display', '@scene.display', 'additive')
        show('afterTonemap', '@scene.shaded', '@scene.display', 'additive')",
    );
    let [normal, shaded, display] = [10.0, 100.0, 1000.0].map(|red| engine.plate(COLOR, SIZE, &[red, 0.0, 0.0, 0.0]));
    let camera = renderer.scene.cameras.push_mut(front_camera("main", SIZE));
    normal.give(camera, Channel::Normal, [0, 0]);
    shaded.give(camera, Channel::Shaded, [0, 0]);
    display.give(camera, Channel::Display, [0, 0]);
    let sampled =
        State { stages: Stages::COMPUTE_SHADER, access: Access::SHADER_SAMPLED_READ, layout: Layout::SHADER_READ_ONLY };
    let general = State::resting(Layout::GENERAL);
    let normal_source = ChannelSource::imported(COLOR, Import { entry: WRITTEN, exit: sampled })
        .starting_at(Phase::AfterLighting, Import { entry: WRITTEN, exit: general })
        .starting_at(Phase::AfterTonemap, Import { entry: general, exit: READ });
    renderer.channels = Channels::stopping_at([Phase::AfterGBuffer, Phase::AfterLighting, Phase::AfterTonemap])
        .with(Channel::Normal, normal_source)
        .with(Channel::Shaded, shaded.source().starting_at(Phase::AfterTonemap, Import { entry: READ, exit: READ }))
        .with(Channel::Display, display.source());

    for options in [(false, false), (true, false), (false, true)] {
        (renderer.options.graph.reference, renderer.options.graph.poison) = options;
        engine.begin(&mut renderer);
        engine.draw(&normal);
        engine.stop(&mut renderer, 0, Phase::AfterGBuffer);
        engine.barrier(&normal, sampled, READ);
        let first = engine.shoot(&normal);
        engine.draw(&normal);
        engine.draw(&shaded);
        engine.stop(&mut renderer, 0, Phase::AfterLighting);
        let second = engine.shoot(&shaded);
        engine.draw(&display);
        engine.stop(&mut renderer, 0, Phase::AfterTonemap);
        let shots = [first, second, engine.shoot(&display), engine.shoot(&normal)];
        engine.end(&mut renderer);
        assert_eq!(shots.map(|shot| reds(&shot.pixels())), [11.0, 121.0, 2121.0, 10.0].map(|red| vec![red; 8]));
    }
    assert_clean(&renderer);
}

#[test]
fn a_channel_in_one_layout_needs_no_barrier_from_the_host() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "ctx.enqueue { kind = 'compute', shader = 'store', phase = 'afterOpaque', outputs = { result = '@scene.shaded' } }",
    );
    let (shaded, _) = simple_host(&mut engine, &mut renderer, SIZE);
    let source = ChannelSource::in_layout(COLOR, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    renderer.channels = Channels::stopping_at([Phase::BeforeScene, Phase::AfterOpaque]).with(Channel::Shaded, source);
    engine.begin(&mut renderer);
    engine.stop(&mut renderer, 0, Phase::BeforeScene);
    engine.draw(&shaded);
    engine.barrier(&shaded, WRITTEN, READ);
    let before = engine.shoot(&shaded);
    engine.stop(&mut renderer, 0, Phase::AfterOpaque);
    let after = engine.shoot(&shaded);
    engine.end(&mut renderer);
    assert_eq!(before.pixels(), [[0.0; 4]; 8]);
    assert_eq!(after.pixels(), picture(SIZE, |x, y| [x as f32, y as f32, 0.0, 7.0]));
}

#[test]
fn cameras_have_their_own_images_or_take_turns_with_one() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "local sum = ctx.target { name = 'sum', format = 'rgba32float', persistent = true }
        local once = ctx.target { name = 'once', format = 'rgba32float', size = { 4, 4 }, perCamera = false }
        ctx.enqueue { kind = 'fragment', shader = 'fill', phase = 'beforeScene', once = true, outputs = { once },
            properties = { color = { 0.5, 0, 0, 0 } } }
        show('afterOpaque', '@scene.shaded', sum, 'additive')
        show('afterTransparent', sum, '@scene.shaded')
        show('afterTransparent', once, '@scene.shaded', 'additive')",
    );
    let first = engine.plate(COLOR, SIZE, &[1.0; 4]);
    let plates = [Plate { drawn: vec![10.0; 32], ..first.clone() }, engine.plate(COLOR, [3, 3], &[100.0; 4]), first];
    for (plate, name) in plates.iter().zip(["a", "b", "c"]) {
        plate.give(renderer.scene.cameras.push_mut(front_camera(name, plate.size)), Channel::Shaded, [0, 0]);
    }
    renderer.channels =
        Channels::stopping_at([Phase::AfterOpaque, Phase::AfterTransparent]).with(Channel::Shaded, plates[0].source());
    for frames in [1.0, 2.0] {
        engine.begin(&mut renderer);
        let shots = [0, 1, 2].map(|camera| {
            engine.draw(&plates[camera]);
            engine.stop(&mut renderer, camera, Phase::AfterOpaque);
            engine.barrier(&plates[camera], READ, WRITTEN);
            engine.stop(&mut renderer, camera, Phase::AfterTransparent);
            engine.shoot(&plates[camera])
        });
        engine.end(&mut renderer);
        for (shot, plate) in shots.iter().zip(&plates) {
            assert_eq!(reds(&shot.pixels()), picture(plate.size, |_, _| plate.drawn[0] * frames + 0.5));
        }
    }
    assert_clean(&renderer);
}

#[test]
fn an_image_that_is_given_after_the_frame_began_is_refused_until_it_is_put_back() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "add('afterOpaque', '@scene.shaded', { 1, 0, 0 })");
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    let (next, channels) = (engine.plate(COLOR, SIZE, &[0.0; 4]), renderer.channels.clone());
    engine.begin(&mut renderer);
    [&shaded, &depth].into_iter().for_each(|plate| engine.draw(plate));

    next.give(&mut renderer.scene.cameras[0], Channel::Shaded, [0, 0]);
    assert_fails(
        unsafe { renderer.record_phase(engine.commands, 0, Phase::AfterOpaque) },
        "changed since `begin_frame`",
    );
    shaded.give(&mut renderer.scene.cameras[0], Channel::Shaded, [0, 0]);
    renderer.channels[Channel::Depth] = ChannelSource::Absent;
    assert_fails(
        unsafe { renderer.record_phase(engine.commands, 0, Phase::AfterOpaque) },
        "changed since `begin_frame`",
    );
    renderer.channels = channels;
    engine.stop(&mut renderer, 0, Phase::AfterOpaque);
    let shot = engine.shoot(&shaded);
    engine.end(&mut renderer);
    assert_eq!(reds(&shot.pixels()), [1.0; 8]);
}
