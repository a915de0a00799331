use framewright_schema::{Code, Location};

use super::{Bench, feature_text};
use crate::{
    Clock, Renderer,
    feature::{FeatureRef, RenderFeatures, SettingValue},
};

const GAIN: &str =
    "settings = { gain = { type = 'float', default = 1, min = 0, max = 8 }, tint = { type = 'color' } },";

fn announcing(name: &str) -> String {
    format!("setup = function() print('{name} up') end, teardown = function() print('{name} down') end,")
}

#[test]
fn settings_come_from_the_list_and_move_all_or_not_at_all() {
    let mut bench = Bench::new();
    bench.feature(
        "F",
        "print(ctx.settings.gain, #ctx.settings.tint, (pcall(function() ctx.settings.tint[1] = 1 end)))",
        GAIN,
    );
    bench.list.entries[0].settings.push(SettingValue { name: "gain".into(), value: 2.into(), location: None });
    bench.runtime.set_render_features(bench.list.clone());
    bench.script(
        "if ctx.frame == 1 then
            local handle = renderer.feature.find('F')
            assert(renderer.feature.schema('F').gain.max == 8 and handle == renderer.feature.create('F.renderFeature'))
            renderer.feature.configure(handle, { gain = 3 })
            assert(not pcall(renderer.feature.configure, handle, { gain = 4, gian = 1 }))
            assert(not pcall(renderer.feature.configure, handle, { gain = 99 }))
        end",
    );
    bench.step().step();
    let handle = bench.runtime.find_feature(&FeatureRef::Name("F".into())).unwrap();
    assert!(bench.runtime.configure(handle, &[("gain", 5.into()), ("tint", 1.into())]).is_err());
    bench.step().runtime.configure(handle, &[("gain", 6.into())]).unwrap();
    assert_eq!(bench.step().assert_clean().lines(), [2, 3, 3, 6].map(|gain| format!("{gain}\t4\tfalse")));
}

#[test]
fn a_refused_setting_is_reported_where_the_scene_gives_it() {
    let mut bench = Bench::new();
    bench.feature("F", "print(ctx.settings.gain)", GAIN);
    let location = Some(Location::new("scene.yaml", 7, 3));
    bench.list.entries[0].settings.push(SettingValue { name: "gain".into(), value: 9.into(), location });
    bench.runtime.set_render_features(bench.list.clone());
    assert_eq!(bench.step().assert_only(Code::BadDeclaration, "from 0 to 8"), ("scene.yaml", 7));
    assert_eq!(bench.lines(), ["1"]);
}

#[test]
fn the_list_adopts_takes_down_and_brings_back() {
    let mut bench = Bench::new();
    bench.feature("A", "", &announcing("A")).feature("B", "", &announcing("B")).list("A");
    bench.script(
        "if ctx.frame == 1 then RenderFeatures.setEnabled(false) print(renderer.feature.find('A')) end
        if ctx.frame == 2 then RenderFeatures.setEnabled(true) end
        if ctx.frame == 3 then RenderFeatures.destroy() print((pcall(RenderFeatures.setEnabled, true))) end",
    );
    let frames = [0; 5].map(|_| bench.step().assert_clean().lines().join(", "));
    assert_eq!(frames, ["A up, B up", "nil, B down, A down", "A up, B up", "false, B down, A down", ""]);
}

#[test]
fn taking_a_feature_down_frees_all_that_it_made() {
    let mut bench = Bench::new();
    bench.file("Child.renderFeature/init.luau", feature_text("fill {}", &announcing("child")));
    let setup = "setup = function(ctx)
        local texture = renderer.texture.create { size = { 1, 1 }, pixels = { 1, 1, 1, 1 } }
        renderer.material.create({ shader = 'flat', textures = { map = texture } }, 'made')
        ctx.target { name = 't' }
        renderer.feature.create('Child')
    end";
    assert_eq!(bench.feature("Parent", "", setup).step().names(), ["fill"]);
    let material = bench.runtime.assets.load_material("made").unwrap();
    let texture = bench.runtime.assets.material(material).unwrap().textures()[0].unwrap();
    bench.runtime.set_render_features(RenderFeatures::default());
    assert_eq!(bench.step().assert_clean().lines(), ["child up", "child down"]);
    assert!(bench.runtime.assets.material(material).is_none());
    assert_eq!(bench.runtime.assets.take_dropped_textures(), [texture]);
    // The lists that are left are the host's, and the one that supplies its missing channels.
    assert_eq!((bench.runtime.passes().lists().count(), bench.runtime.features().count()), (2, 0));
}

#[test]
fn a_feature_that_restarts_itself_in_setup_does_not_hold_up_the_frame() {
    let mut bench = Bench::new();
    bench.feature("F", "", "setup = function() renderer.feature.destroy('F') renderer.feature.create('F') end");
    assert!(bench.feature("G", "fill {}", "").step().names() == ["fill"]);
}

#[test]
fn parallel_hooks_print_and_merge_in_the_list_order() {
    let mut bench = Bench::new();
    for (name, work) in [("A", 300_000), ("B", 100_000), ("C", 100_000)] {
        bench.feature(
            name,
            &format!("for i = 1, {work} do math.noise(i) end print('{name}') fill {{ name = '{name}' }}"),
            "",
        );
    }
    for _ in 0..3 {
        assert_eq!(bench.step().lines(), ["A", "B", "C"]);
        assert_eq!(bench.names(), ["A", "B", "C"]);
    }
    assert!(bench.runtime.features().all(|feature| feature.running && !feature.hook_time.is_zero()));
}

#[test]
fn a_feature_that_cannot_start_says_why_at_its_line() {
    for (text, code, line, mentions) in [
        ("return {\n  render = function(ctx) if then end }", Code::ScriptError, 2, "Expected"),
        ("", Code::ScriptError, 0, "returns nothing"),
        ("return 1", Code::BadDeclaration, 0, "must return a table"),
        ("return {\n  rendre = function() end }", Code::BadDeclaration, 2, "did you mean `render`?"),
        ("return {\n  setup = 1 }", Code::BadDeclaration, 2, "a function"),
        ("return { settings = {\n  a = { type = 'number' } } }", Code::BadDeclaration, 2, "float, int"),
        (
            "return { settings = {\n\n  a = { type = 'int', default = 3, max = 2 } } }",
            Code::BadDeclaration,
            3,
            "at most 2",
        ),
        ("\nrenderer.feature.create('F')", Code::BadDeclaration, 2, "only in its hooks"),
        ("return { setup = function(ctx)\n  ctx.enqueue {} end }", Code::BadDeclaration, 2, "only in `render`"),
        ("return { setup = function()\n  error({ message = 'no' }) end, render = error }", Code::ScriptError, 2, "no"),
        ("return { setup = function()\n  local x = nil + 1 end }", Code::ScriptError, 2, "arithmetic"),
    ] {
        let mut bench = Bench::new();
        bench.file("F.renderFeature/init.luau", text).list("F").step().step();
        assert_eq!(bench.assert_only(code, mentions), ("F.renderFeature/init.luau", line));
        assert!(bench.runtime.features().all(|feature| !feature.running));
    }
}

#[test]
fn teardown_runs_once_when_the_renderer_is_shut_down_or_dropped() {
    for shut_down in [true, false] {
        let mut bench = Bench::new();
        bench.feature("A", "", "teardown = function(ctx) print('A', ctx.frame) renderer.feature.create('B') end");
        bench.feature("B", "", "teardown = function() print('B') error('jammed') end");
        let Bench { mut runtime, printed, .. } = bench;
        let log = printed.clone();
        runtime.assets.diagnostics.set_callback(move |error| log.lock().unwrap().push(error.message.clone()));
        let mut renderer = Renderer::new(runtime);
        renderer.begin_frame(Clock::at_60_hz(7), &[]).unwrap().compile().unwrap();
        if shut_down {
            renderer.shut_down();
            assert_eq!((printed.lock().unwrap().len(), renderer.runtime.features().count()), (3, 0));
        }
        drop(renderer);
        assert_eq!(*printed.lock().unwrap(), ["B", "jammed", "A\t7"]);
    }
}
