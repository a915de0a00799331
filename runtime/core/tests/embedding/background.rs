//! Features that are built while the host's frames go on.

use std::time::{Duration, Instant};

use framewright::{
    Renderer,
    feature::{FeatureRef, Runtime},
    glam::Vec2,
    project::Project,
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [4, 4];

/// Draws frames until every feature is ready. None of them may differ from the host's own.
fn warm_up(engine: &mut Engine, renderer: &mut Renderer, plates: &[&Plate]) -> u32 {
    let (started, mut frames) = (Instant::now(), 0);
    while !renderer.runtime.features().all(|feature| feature.ready) {
        assert!(started.elapsed() < Duration::from_secs(60), "a feature never became ready");
        assert_eq!(reds(&engine.frame(renderer, plates)), [0.0; 16]);
        assert_eq!(renderer.jitter(0), Vec2::ZERO);
        frames += 1;
    }
    frames
}

#[test]
fn a_feature_changes_nothing_until_it_is_ready_and_then_draws_what_its_first_call_enqueued() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "local baked = ctx.target { name = 'baked', persistent = true }
        if not done then done = true add('afterOpaque', baked, { 3, 0, 0, 0 }) end
        ctx.jitter(0.25, 0) show('afterOpaque', baked, '@scene.shaded')",
    );
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    renderer.options.background_builds = true;
    assert!(warm_up(&mut engine, &mut renderer, &[&shaded, &depth]) > 1);
    for _ in 0..2 {
        assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [3.0; 16]);
        assert_eq!(renderer.jitter(0).x, 0.25);
    }
    assert_clean(&renderer);
}

#[test]
fn a_renderer_can_be_dropped_at_any_stage_of_a_build() {
    let mut engine = Engine::new();
    for frames in [1, 3] {
        let mut renderer = renderer(&engine, "mark(0)");
        let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
        renderer.options.background_builds = true;
        (0..frames).for_each(|_| assert_eq!(reds(&engine.frame(&mut renderer, &[&shaded, &depth])), [0.0; 16]));
    }
}

#[test]
fn a_new_variant_is_drawn_once_it_is_built_and_at_once_where_its_result_lasts() {
    const LEVEL: &str = "override LEVEL = 0.0; fn fragment(in: ScreenData) -> vec4f { return vec4f(LEVEL); }";
    let mut engine = Engine::new();
    for (uses, is_lasting) in [
        ("shader = 'level', constants = constants, outputs = { t }", false),
        (
            "material = renderer.material.create({ shader = 'level', constants = constants }, 'm'), outputs = { t }",
            false,
        ),
        ("shader = 'level', constants = constants, outputs = { t }", true),
    ] {
        let hook = format!(
            "frames = (frames or 0) + 1
            local t = ctx.target {{ name = 't', persistent = {is_lasting} }}
            local constants = {{ LEVEL = math.min(frames, 2) }}
            ctx.enqueue {{ kind = 'fragment', phase = 'afterOpaque', {uses} }}
            show('afterOpaque', t, '@scene.shaded')"
        );
        let mut renderer = renderer(&engine, &hook);
        renderer.runtime.assets.project.insert("level.shader/shader.wgsl", LEVEL);
        let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
        let (started, mut levels) = (Instant::now(), Vec::new());
        while levels.last() != Some(&2.0) {
            assert!(started.elapsed() < Duration::from_secs(60), "the variant was never drawn");
            levels.push(reds(&engine.frame(&mut renderer, &[&shaded, &depth]))[0]);
            renderer.options.background_builds = true;
        }
        assert_eq!(levels.len() == 2, is_lasting, "{uses}: {levels:?}");
        levels.dedup();
        assert_eq!(levels, [1.0, 2.0]);
        assert_clean(&renderer);
    }
}

/// With `--nocapture` it prints the longest frame of each kind.
#[test]
fn bloom_runs_from_the_frame_after_it_is_ready() {
    let mut engine = Engine::new();
    let [waiting, background] = [false, true].map(|background| {
        let project = Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/bloom")).unwrap();
        let mut renderer = Renderer::on_device(Runtime::new(project, Default::default()), engine.lent());
        simple_host(&mut engine, &mut renderer, [64, 64]);
        renderer.options.background_builds = background;
        let bloom = renderer.runtime.create_feature(&FeatureRef::Name("Bloom".into()), &[]).unwrap();
        let mut longest = Duration::ZERO;
        while !ran(&renderer).contains(&"glow".to_owned()) {
            let (started, was_ready) = (Instant::now(), renderer.runtime.is_ready(bloom));
            renderer.begin_frame(Default::default(), &[]).unwrap().compile().unwrap();
            longest = longest.max(started.elapsed());
            assert_eq!(ran(&renderer).contains(&"glow".to_owned()), was_ready || !background);
            std::thread::sleep(Duration::from_millis(2));
        }
        assert_clean(&renderer);
        longest
    });
    println!("waiting {waiting:?}, in the background {background:?}");
}
