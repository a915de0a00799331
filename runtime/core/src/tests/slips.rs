//! Mistakes that raise no error, and the intended uses that look like them.

use framewright_schema::Code;

use super::Bench;
use crate::feature::CameraInfo;

/// For a pass whose line matters, which a helper would hide.
const ON_SCREEN: &str = "kind = 'fragment', phase = 'afterLighting', outputs = { '@scene.shaded' }";

#[test]
fn a_misspelt_camera_is_named_at_its_line() {
    let pass = format!("ctx.enqueue {{ {ON_SCREEN}, shader = 'fill', cameras = {{ 'map', 'mian' }} }}");
    for render in [&pass, "ctx.jitter(0.5, 0.5, 'mian')"] {
        let mut bench = Bench::rendering(render);
        let place = bench.step().assert_only(Code::UnknownName, "no camera is called `mian`; did you mean `main`?");
        assert_eq!(place, ("F.renderFeature/init.luau", 2));
    }
}

#[test]
fn a_camera_that_comes_and_goes_is_no_slip() {
    let mut bench = Bench::new();
    bench.script("if ctx.frame == 99 then capture { name = 'maps', source = 'entity', entity = 'ent_a' } end");
    let render = "for _, name in { 'mirror', 'main2', 'maps' } do fill { cameras = { name } } end
        fill { cameras = { 'main', 'mainR' } } fill { cameras = { 'rain' } }";
    bench.frame.cameras.push(CameraInfo { name: "rain".into(), size: [1, 1] });
    bench.feature("F", render, "").step().frame.cameras.pop();
    bench.step().assert_clean();

    bench.feature("G", "fill { cameras = { 'gain' } }", "").step().assert_only(Code::UnknownName, "`gain`");
    bench.frame.cameras.push(CameraInfo { name: "gain".into(), size: [1, 1] });
    bench.step().assert_clean();
}

#[test]
fn a_misspelt_setting_or_member_of_the_context_is_named_and_reads_nil() {
    for (read, mentions) in [
        ("ctx.settings.strenght", "unknown setting `strenght`; did you mean `strength`?"),
        ("ctx.settings.other", "the choices are: strength"),
        ("ctx.tiem", "did you mean `time`?"),
    ] {
        let mut bench = Bench::new();
        bench.feature("F", &format!("print({read})"), "settings = { strength = { type = 'float' } }").step().step();
        assert_eq!(bench.assert_only(Code::UnknownName, mentions), ("F.renderFeature/init.luau", 2));
        assert_eq!(bench.lines(), ["nil"; 2]);
    }
}

#[test]
fn the_settings_still_serve_as_a_plain_table() {
    let render = "local own = table.clone(ctx.settings)
        assert(own.extra == nil and rawget(ctx.settings, 'extra') == nil and ctx.somethingNew == nil)
        for name in ctx.settings do print(name) end
        copy { properties = ctx.settings } copy { properties = own } renderer.feature.configure('F', ctx.settings)";
    let mut bench = Bench::new();
    bench.feature("F", render, "settings = { gain = { type = 'float', default = 3 } }").step().assert_clean();
    assert_eq!((bench.floats(0)[0], bench.floats(1)[0], bench.lines()), (3.0, 3.0, vec!["gain".to_owned()]));
}

#[test]
fn a_target_that_is_read_before_it_is_written_is_named_at_the_reader() {
    let target = |fields: &str| format!("local t = ctx.target {{ name = 't', {fields} }}");
    let read = format!("ctx.enqueue {{ {ON_SCREEN}, shader = 'copy', inputs = {{ source = t }} }}");
    let write = "fill { outputs = { t } }";
    let compiled = |render: String| {
        let mut bench = Bench::new();
        bench.feature("F", &render, "").compile(2);
        bench
    };
    for render in [
        format!("{}\n{read}\n{write}", target("")),
        format!("{}\n{read}\n{write}", target("history = true")),
        format!("{} fill {{ outputs = {{ t }}, order = 1 }}\n{read}", target("")),
    ] {
        let words = "pass `copy` reads `t` before pass `fill` writes it";
        assert_eq!(compiled(render).assert_only(Code::ReadBeforeWrite, words).1, 3);
    }
    for render in [
        format!("{} {read}", target("")),
        format!("{} {read} {write} {read}", target("")),
        format!("{} {read} {write}", target("persistent = true")),
        format!("{} copy {{ inputs = {{ source = t }}, outputs = {{ t }} }}", target("")),
        format!(
            "{} copy {{ inputs = {{ source = {{ target = t, previous = true }} }} }} {write}",
            target("history = true")
        ),
        format!(
            "{} copy {{ inputs = {{ source = t }}, cameras = {{ 'map' }} }} fill {{ outputs = {{ t }}, cameras = {{ 'main' }} }}",
            target("size = { 4, 4 }, perCamera = false")
        ),
    ] {
        compiled(render).assert_clean();
    }
}

#[test]
fn a_box_may_be_endless() {
    let bench = Bench::rendering(
        "for _ = 1, 3 do fill { outputs = { { target = '@scene.shaded', blend = 'alpha' } },
            bounds = { min = { 0, -math.huge, 0 }, max = { 1, 1e300, 1 } } } end",
    );
    let bounds = bench.assert_clean().pass(2).1.bounds.unwrap();
    assert_eq!([bounds.min[1], bounds.max[1]], [f32::NEG_INFINITY, f32::INFINITY]);
}
