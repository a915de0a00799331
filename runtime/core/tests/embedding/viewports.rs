//! Cameras that draw into parts of one larger image.

use framewright::{
    Renderer,
    glam::{Mat4, Vec3},
    graph::Step,
    schema::{Channel, Phase},
};

use crate::{engine::*, project::*};

const WHOLE: [u32; 2] = [40, 24];
const VIEWPORT: [u32; 2] = [16, 16];
const ORIGINS: [[u32; 2]; 2] = [[1, 3], [22, 8]];

/// Every pixel of `@scene.shaded` differs from every other.
fn split_screen(engine: &mut Engine, body: &str) -> (Renderer, Plate, Plate) {
    let mut renderer = renderer(engine, body);
    let (mut shaded, depth) = simple_host(engine, &mut renderer, WHOLE);
    shaded.drawn = picture(WHOLE, |x, y| [0.0, x as f32, y as f32, 1.0]).concat();
    let camera = |(name, origin)| {
        let mut camera = front_camera(name, VIEWPORT);
        shaded.give(&mut camera, Channel::Shaded, origin);
        depth.give(&mut camera, Channel::Depth, origin);
        camera
    };
    renderer.scene.cameras = ["left", "right"].into_iter().zip(ORIGINS).map(camera).collect();
    (renderer, shaded, depth)
}

/// The host's picture, with `change` applied to each pixel of a viewport by its place there.
fn expected(change: impl Fn([f32; 4], u32, u32) -> [f32; 4]) -> Vec<[f32; 4]> {
    picture(WHOLE, |x, y| {
        let drawn = [0.0, x as f32, y as f32, 1.0];
        let mut places = ORIGINS.iter().map(|[left, top]| (x.wrapping_sub(*left), y.wrapping_sub(*top)));
        places.find(|&(x, y)| x < VIEWPORT[0] && y < VIEWPORT[1]).map_or(drawn, |(x, y)| change(drawn, x, y))
    })
}

fn marked([red, green, blue, alpha]: [f32; 4], x: u32, y: u32) -> [f32; 4] {
    [red + f32::from((4..12).contains(&x) && (4..12).contains(&y)), green, blue, alpha]
}

fn copies(renderer: &Renderer) -> [usize; 2] {
    ["copy viewport in", "copy viewport out"].map(|name| ran(renderer).iter().filter(|ran| *ran == name).count())
}

#[test]
fn features_change_only_the_viewports() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, depth) = split_screen(&mut engine, "mark(1)");
    for options in [(false, false), (true, false), (false, true)] {
        (renderer.options.graph.reference, renderer.options.graph.poison) = options;
        assert_eq!(engine.frame(&mut renderer, &[&shaded, &depth]), expected(marked));
    }
    assert_eq!(copies(&renderer), [4, 2], "depth is only read");
    assert_clean(&renderer);
}

#[test]
fn a_pass_that_replaces_its_viewport_sees_its_own_pixel_coordinates_and_copies_nothing_in() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, depth) = split_screen(
        &mut engine,
        "local own = ctx.target { name = 'own', format = 'rgba32float' }
        ctx.enqueue { kind = 'compute', shader = 'store', phase = 'afterOpaque', outputs = { result = own } }
        show('afterOpaque', own, '@scene.shaded')",
    );
    assert_eq!(engine.frame(&mut renderer, &[&shaded, &depth]), expected(|_, x, y| [x as f32, y as f32, 0.0, 7.0]));
    assert_eq!(copies(&renderer), [0, 2]);
}

#[test]
fn an_idle_or_offscreen_frame_copies_nothing() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, depth) = split_screen(&mut engine, "mark(ctx.frame)");
    for away in [0.0, 50.0] {
        renderer.scene.cameras.iter_mut().for_each(|camera| camera.view *= Mat4::from_translation(Vec3::X * away));
        assert_eq!(engine.frame(&mut renderer, &[&shaded, &depth]), expected(|drawn, _, _| drawn));
        let plan = &renderer.compiled().unwrap().1.plan;
        assert!(plan.steps.iter().all(|step| matches!(step, Step::FullBarrier | Step::Barriers(_) | Step::Cut(_))));
        assert_eq!((copies(&renderer), plan.heap_bytes()), ([0, 0], 0));
    }
}

#[test]
fn the_stencil_carries_from_one_stop_to_the_next() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, depth) = split_screen(
        &mut engine,
        "local function blend(phase, shader, inputs, properties, stencil)
            ctx.enqueue { kind = 'fragment', phase = phase, shader = shader, inputs = inputs, properties = properties,
                stencil = stencil, outputs = { { target = '@scene.shaded', blend = 'additive' } } }
        end
        blend('afterOpaque', 'mark', { depth = '@scene.depth' }, { strength = 0.25 }, { reference = 3, pass = 'replace' })
        blend('afterTransparent', 'fill', nil, { color = { 0.75, 0, 0, 0 } }, { reference = 3, compare = 'equal' })",
    );
    renderer.channels.stops.push(Phase::AfterTransparent);
    engine.begin(&mut renderer);
    [&shaded, &depth].iter().for_each(|plate| engine.draw(plate));
    for (camera, stop) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        [&shaded, &depth].iter().filter(|_| camera + stop > 0).for_each(|plate| engine.barrier(plate, READ, WRITTEN));
        let phase = renderer.channels.stops[stop];
        engine.stop(&mut renderer, camera, phase);
    }
    let shot = engine.shoot(&shaded);
    engine.end(&mut renderer);
    assert_clean(&renderer);
    assert_eq!(shot.pixels(), expected(marked));
}

#[test]
fn viewports_work_in_a_frame_that_is_recorded_whole() {
    let mut engine = Engine::new();
    let (mut renderer, shaded, depth) = split_screen(&mut engine, "mark(1)");
    assert_eq!(engine.whole_frame(&mut renderer, &[&shaded, &depth]), expected(marked));

    // Two cameras with the same whole image draw over each other, in order.
    for camera in &mut renderer.scene.cameras {
        camera.size = WHOLE;
        shaded.give(camera, Channel::Shaded, [0, 0]);
        depth.give(camera, Channel::Depth, [0, 0]);
    }
    let twice = picture(WHOLE, |x, y| 2.0 * f32::from((10..30).contains(&x) && (6..18).contains(&y)));
    assert_eq!(reds(&engine.whole_frame(&mut renderer, &[&shaded, &depth])), twice);
}
