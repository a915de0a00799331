//! A host that has only colour and a depth with no stencil, or no list of objects.

use framewright::{
    RenderObject, Renderer,
    glam::{Mat4, Vec3, camera::rh::view::look_to_mat4},
    pass::BuiltinMesh,
    schema::{Channel, Format, Value},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [16, 16];

fn bare_host(engine: &mut Engine, body: &str) -> (Renderer, Plate, Plate) {
    let mut renderer = renderer(engine, body);
    let (shaded, _) = simple_host(engine, &mut renderer, SIZE);
    let depth = engine.plate(Format::Depth32Float, SIZE, &[0.5]);
    depth.give(&mut renderer.scene.cameras[0], Channel::Depth, [0, 0]);
    renderer.channels[Channel::Depth] = depth.source();
    (renderer, shaded, depth)
}

#[test]
fn nine_of_the_samples_change_its_picture() {
    let mut engine = Engine::new();
    let (mut renderer, mut shaded, depth) = bare_host(&mut engine, "");
    shaded.drawn = picture(SIZE, |x, y| [(x % 4) as f32, (y % 3) as f32 * 0.2, 0.3, 1.0]).concat();
    renderer.scene.cameras[0].view = look_to_mat4(Vec3::Y * 5.0, Vec3::NEG_Y, Vec3::NEG_Z);
    let cube = renderer.builtin_mesh(BuiltinMesh::Cube).unwrap();
    renderer.scene.objects = vec![RenderObject::new(cube, Mat4::IDENTITY)];
    let plain = engine.frame(&mut renderer, &[&shaded, &depth]);
    for sample in [
        "auto-exposure/AutoExposure",
        "bloom/Bloom",
        "decals/Decals",
        "jump-flood/JumpFlood",
        "outline/Outline",
        "particles/Particles",
        "post/Post",
        "taa/TemporalAA",
        "volumes/Volumes",
    ] {
        let feature = add_sample(&mut renderer.runtime, sample, &[]);
        let drawn = engine.frame(&mut renderer, &[&shaded, &depth]);
        assert_clean(&renderer);
        assert!(drawn != plain && drawn.as_flattened().iter().all(|value| value.is_finite()), "{sample}");
        renderer.runtime.destroy_feature(feature);
    }
}

#[test]
fn normals_and_motion_come_from_depth_and_only_when_they_are_read() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, mut depth) = bare_host(
        &mut engine,
        "local unread = ctx.target { name = 'unread' }
        show('afterOpaque', '@scene.normal', if ctx.frame == 0 then '@scene.shaded' else unread)
        show('afterOpaque', '@scene.motion', if ctx.frame == 1 then '@scene.shaded' else unread)",
    );
    // A slope that recedes to the right at 45 degrees, with a step in the middle. A pixel is 1/32 of the depth range.
    depth.drawn = picture(SIZE, |x, _| (x + if x < 8 { 2 } else { 9 }) as f32 / 32.0);
    let half = std::f32::consts::FRAC_1_SQRT_2;
    for (expected, pass) in [([half, 0.0, half], "normals from depth"), ([0.25, 0.0, 0.0], "motion from depth")] {
        for pixel in engine.frame(&mut renderer, &[&shaded, &depth]) {
            assert!(Vec3::from_slice(&pixel).abs_diff_eq(expected.into(), 2e-3), "{pass}: {pixel:?}");
        }
        assert_eq!(ran(&renderer).iter().filter(|name| name.ends_with("from depth")).collect::<Vec<_>>(), [pass]);
        renderer.scene.cameras[0].view *= Mat4::from_translation(Vec3::X);
    }
    assert_clean(&renderer);
}

#[test]
fn a_stencil_is_supplied_and_depth_that_is_written_beside_it_reaches_the_host() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, mut depth) = bare_host(
        &mut engine,
        "ctx.enqueue { kind = 'geometry', phase = 'afterOpaque', shader = 'attributes', mesh = 'cube', outputs = {},
            stencil = { reference = 5, pass = 'replace' } }
        draw('where', 'afterLighting', '@scene.shaded', nil, { depth = '@scene.depth' })
        ctx.enqueue { kind = 'fragment', phase = 'afterTonemap', shader = 'fill', properties = { color = { 0, 0, 9, 0 } },
            stencil = { reference = 5, compare = 'equal' }, outputs = { { target = '@scene.display', blend = 'additive' } } }",
    );
    // The top half is at z = 2, and hides the cube.
    depth.drawn = picture(SIZE, |_, y| if y < 8 { 0.25 } else { 0.5 });
    let found: Vec<f32> = engine.frame(&mut renderer, &[&shaded, &depth]).iter().map(|pixel| pixel[2]).collect();
    let expected = picture(SIZE, |x, y| match (x, y) {
        (_, ..8) => 2.0,
        (6..10, ..10) => 9.5,
        _ => 0.0,
    });
    assert_eq!(found, expected);
    assert_clean(&renderer);
}

#[test]
fn a_host_with_no_objects_gets_outlines_from_its_entity_channel() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, depth) = bare_host(&mut engine, "");
    let mut entities = engine.plate(Format::R32Uint, SIZE, &[0.0]);
    let owner = |x: u32, y: u32| if (6..9).contains(&x) && (6..9).contains(&y) { 70_000 } else { u32::from(x < 2) };
    entities.drawn = picture(SIZE, |x, y| f32::from_bits(owner(x, y)));
    entities.give(&mut renderer.scene.cameras[0], Channel::Entity, [0, 0]);
    renderer.channels[Channel::Entity] = entities.source();
    renderer.scene.entities.extend([("wall".to_owned(), 1), ("crate".to_owned(), 70_000)]);
    add_sample(&mut renderer.runtime, "outline/Outline", &[("select", Value::List(vec!["crate".into()]))]);

    let found = reds(&engine.frame(&mut renderer, &[&shaded, &depth, &entities]));
    assert_clean(&renderer);
    let beyond = |at: u32| at.abs_diff(7).saturating_sub(1) as f32;
    for (red, away) in found.into_iter().zip(picture(SIZE, |x, y| beyond(x).hypot(beyond(y)))) {
        let expected = if away == 0.0 { 0.0 } else { (3.0 - away).clamp(0.0, 1.0) };
        assert!((red - expected).abs() < 1e-3, "{red} at {away} pixels from the crate");
    }
}
