//! What a host sees of caching and of fusion in the background.

use framewright::{
    Clock, Fusion, Renderer,
    graph::Status,
    pass::{Pass, TargetDesc},
    project::Project,
    schema::{Blend, Channel, Phase},
};

use crate::{add_shader, chaos, draw};

const SOURCE: &str = "source: { type: texture }\nk: { type: float }";
const ADD: &str =
    "fn fragment(in: ScreenData) -> vec4f { return textureLoad(source, vec2i(in.position.xy), 0) + material.k; }";

/// A table that is baked once, and two passes that show it.
fn host() -> (Renderer, impl Fn(f64) -> Vec<Pass>) {
    let mut renderer = chaos::renderer(Project::in_memory(), Default::default(), true);
    let add = add_shader(&mut renderer, "add", ADD, SOURCE);
    let table = TargetDesc { size: Some([16, 16]), per_camera: false, ..TargetDesc::default() };
    let table = renderer.declare("table", table).unwrap();
    let passes = move |k| {
        let show = |from| {
            Pass::fragment(Phase::AfterOpaque, add).input("source", from).output(Channel::Shaded, Blend::Replace)
        };
        let bake = Pass::fragment(Phase::BeforeScene, add).once().output(table, Blend::Replace).property("k", k);
        vec![
            bake,
            show(table),
            Pass::fragment(Phase::AfterOpaque, add)
                .input("source", Channel::Shaded)
                .output(Channel::Shaded, Blend::Replace)
                .property("k", 1),
        ]
    };
    (renderer, passes)
}

fn begin(renderer: &mut Renderer, index: u64, passes: &[Pass]) {
    let mut frame = renderer.begin_frame(Clock::at_60_hz(index), passes).unwrap();
    frame.output(0, Channel::Shaded).unwrap();
    frame.compile().unwrap();
}

#[test]
fn the_cache_keeps_within_its_budget_and_forgets_a_frame_that_was_dropped() {
    let (mut renderer, passes) = host();
    let status = |renderer: &mut Renderer, frames| {
        (0..frames).for_each(|index| assert_eq!(draw(renderer, [4, 4], index, &passes(2.0))[0], [4.0; 4]));
        (renderer.passes()[0].status, renderer.cached_bytes())
    };
    assert_eq!(status(&mut renderer, 4), (Status::Cached, 16 * 16 * 8));
    renderer.options.cache_bytes = Some(16 * 16 * 8 - 1);
    assert_eq!(status(&mut renderer, 4), (Status::Ran, 0));

    renderer.options.cache_bytes = None;
    begin(&mut renderer, 0, &passes(2.0));
    assert_eq!(renderer.cached_bytes(), 16 * 16 * 8);
    renderer.abandon_frame();
    assert_eq!(status(&mut renderer, 1).0, Status::Ran);
    assert_eq!(status(&mut renderer, 1).0, Status::Cached);
}

#[test]
fn a_frame_is_unchanged_once_it_has_settled_and_until_a_value_or_the_camera_changes() {
    let (mut renderer, passes) = host();
    renderer.options.fusion = Fusion::AtOnce;
    draw(&mut renderer, [4, 4], 0, &passes(2.0));
    let frames_to_settle = |renderer: &mut Renderer, k| {
        (1..10).position(|index| {
            begin(renderer, index, &passes(k));
            renderer.frame_is_unchanged() || renderer.submit().is_err()
        })
    };
    assert_eq!(frames_to_settle(&mut renderer, 2.0), Some(1));
    assert_eq!(frames_to_settle(&mut renderer, 3.0), Some(1));
    renderer.scene.cameras[0].size = [5, 4];
    assert_ne!(frames_to_settle(&mut renderer, 3.0), Some(0));
}

#[test]
fn passes_run_apart_until_their_fused_pipeline_is_ready() {
    let (mut renderer, passes) = host();
    let mut is_fused = |index| {
        assert_eq!(draw(&mut renderer, [4, 4], index, &passes(2.0))[0], [4.0; 4]);
        renderer.passes()[1].fused.is_some()
    };
    let has_a_thread_to_spare = std::thread::available_parallelism().unwrap().get() > 1;
    assert!(!is_fused(0));
    assert_eq!((1..if has_a_thread_to_spare { 100_000 } else { 9 }).any(is_fused), has_a_thread_to_spare);
}
