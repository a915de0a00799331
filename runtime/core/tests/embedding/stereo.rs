//! Channels with a layer for each eye, and with several samples in each pixel.

use framewright::{
    ChannelSource, Channels, RenderObject,
    ash::vk::SampleCountFlags,
    assets::MaterialDesc,
    glam::{Mat4, Vec3},
    graph::{Import, State},
    pass::{BuiltinMesh, GeometryGroup, Pass},
    schema::{Blend, Channel, Format, Phase},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [16, 16];
const EYES: [&str; 2] = ["left", "right"];

#[test]
fn each_eye_has_a_layer_in_place_or_as_a_copy() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "ctx.enqueue { kind = 'fragment', phase = 'afterOpaque', shader = 'show', inputs = { source = '@scene.shaded' },
            cameras = { 'right' }, outputs = { { target = '@scene.shaded', blend = 'additive' } } }
        add('afterOpaque', '@scene.shaded', { 1, 0, 0, 0 })",
    );
    let mut layers: [Plate; 2] = engine.layers(COLOR, SIZE, &[10.0; 4], SampleCountFlags::TYPE_1);
    layers[1].drawn.fill(20.0);
    renderer.channels = Channels::stopping_at([Phase::AfterOpaque]).with(Channel::Shaded, layers[0].source());
    for (swapped, expected) in [(false, [11.0, 41.0]), (true, [21.0, 21.0])] {
        renderer.scene.cameras = EYES.map(|name| front_camera(name, SIZE)).into();
        for (eye, camera) in renderer.scene.cameras.iter_mut().enumerate() {
            layers[eye ^ usize::from(swapped)].give(camera, Channel::Shaded, [0, 0]);
        }
        engine.begin(&mut renderer);
        layers.iter().for_each(|layer| engine.draw(layer));
        engine.stop(&mut renderer, 0, Phase::AfterOpaque);
        layers.iter().filter(|_| swapped).for_each(|layer| engine.barrier(layer, READ, WRITTEN));
        engine.stop(&mut renderer, 1, Phase::AfterOpaque);
        let shots = layers.each_ref().map(|layer| engine.shoot(layer));
        engine.end(&mut renderer);
        assert_eq!(shots.map(|shot| reds(&shot.pixels())), expected.map(|red| vec![red; 256]));
        assert_eq!(ran(&renderer).contains(&"copy viewport in".to_owned()), swapped);
    }
    assert_clean(&renderer);
}

/// Both eyes' displays, once a host has drawn a blue cube into channels of four samples and Outline has ringed it in red.
fn outlined(engine: &mut Engine, depth: Format, imported: bool, render_size: Option<[u32; 2]>) -> [Vec<[f32; 4]>; 2] {
    let mut renderer =
        renderer(engine, "show('afterOpaque', '@scene.normal', ctx.target { name = 'n', history = true })");
    add_sample(&mut renderer.runtime, "outline/Outline", &[("color", [1.0, 0.0, 0.0].into()), ("width", 1.into())]);
    let blue = MaterialDesc::new("unlit").property("base_color", [0.0, 0.0, 1.0]);
    let material = renderer.runtime.assets.create_material("blue", blue).ok();
    let turned = Mat4::from_axis_angle(Vec3::ONE.normalize(), 0.6) * Mat4::from_scale(Vec3::splat(1.8));
    let cube = RenderObject::new(renderer.builtin_mesh(BuiltinMesh::Cube).unwrap(), turned);
    renderer.scene.objects = vec![RenderObject { material, ..cube }];

    let displays = EYES.map(|_| engine.plate(COLOR, SIZE, &[0.0; 4]));
    renderer.scene.cameras = EYES.map(|name| front_camera(name, SIZE)).into();
    renderer.scene.cameras[1].view *= Mat4::from_translation(Vec3::X * 0.25);
    renderer.channels = Channels::none().with(Channel::Display, displays[0].source());
    renderer.channels.layered = true;
    for (channel, format) in [(Channel::Shaded, Format::Rgba16Float), (Channel::Depth, depth)] {
        renderer.channels =
            renderer.channels.clone().with(channel, ChannelSource::Transient(format)).multisampled(channel, 4);
        if imported {
            renderer.channels[channel] =
                ChannelSource::imported(format, Import { entry: State::UNDEFINED, exit: READ });
            let layers: [Plate; 2] = engine.layers(format, SIZE, &[], SampleCountFlags::TYPE_4);
            layers.iter().zip(&mut renderer.scene.cameras).for_each(|(layer, eye)| layer.give(eye, channel, [0, 0]));
        }
    }
    for (display, camera) in displays.iter().zip(&mut renderer.scene.cameras) {
        display.give(camera, Channel::Display, [0, 0]);
        camera.render_size = render_size;
    }

    let show = renderer.runtime.assets.load_shader("show").unwrap();
    let passes = [
        Pass::geometry(Phase::AfterOpaque, GeometryGroup::All),
        Pass::fragment(Phase::AfterTonemap, show)
            .input("source", Channel::Shaded)
            .output(Channel::Display, Blend::Replace),
    ];
    renderer.begin_frame(engine.open(), &passes).unwrap().compile().unwrap();
    displays.iter().for_each(|display| engine.draw(display));
    unsafe { renderer.record(engine.commands, |_| Ok(())) }.unwrap();
    let shots = displays.each_ref().map(|display| engine.shoot(display));
    engine.end(&mut renderer);
    assert_clean(&renderer);
    shots.map(|shot| shot.pixels())
}

#[test]
fn an_outline_on_multisampled_layers_is_smooth_and_leaves_no_specks() {
    let mut engine = Engine::new();
    let eyes @ [left, right] = &outlined(&mut engine, DEPTH, false, None);
    // The right eye sees the same a pixel further on.
    assert_eq!(left[..255], right[1..]);
    assert!(left.iter().any(|pixel| pixel[0] == 1.0) && left.iter().any(|pixel| pixel[0] == 0.25));
    // However the cube is turned, it covers a disc of 3.6 pixels, and three of its faces meet there.
    let away = picture(SIZE, |x, y| (x as f32 - 7.5).hypot(y as f32 - 7.5));
    assert!(left.iter().zip(away).all(|(pixel, away)| away > 2.9 || *pixel == [0.0, 0.0, 1.0, 1.0]));

    assert_eq!(&outlined(&mut engine, Format::Depth32Float, true, None), eyes);
    // The host's last pass loads each pixel as it is, so half the size shows in the top left.
    let [half, _] = outlined(&mut engine, DEPTH, true, Some([8, 8]));
    assert_eq!([half[4 * 16 + 4], half[12 * 16 + 12]], [[0.0, 0.0, 1.0, 1.0], [0.0; 4]]);
}
