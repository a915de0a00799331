//! A kept pass must give what its table would give in that frame, whatever has changed since it was made.

use framewright_schema::{Code, Format, Limits};

use super::{Bench, assert_each_fails, png, repeats::describe};
use crate::{pass::Source, project::Project};

/// For a pass that tints the picture.
const TINT: &str =
    "kind = 'fragment', phase = 'afterOpaque', outputs = { { target = '@scene.shaded', blend = 'alpha' } }";

/// A feature that keeps the pass `p` in its first frame, and then runs `render` in each. `render` is on line 3.
fn keeping(before: &str, fields: &str, render: &str) -> Bench {
    let mut bench = Bench::new();
    bench.feature("F", &format!("if not p then {before} p = ctx.pass {{ {fields} }} end\n{render}"), "");
    bench
}

#[test]
fn a_kept_pass_equals_its_table_in_every_frame() {
    let start = "t = ctx.target { name = 't', mips = 2 } bins = ctx.buffer { name = 'bins', size = 16, shared = true } \
        renderer.material.create({ shader = 'flat', properties = { a = 3 } }, 'm')";
    let geometry = "kind = 'geometry', phase = 'afterOpaque', geometry = '@geometry.all'";
    for fields in [
        format!("{TINT}, shader = 'fill', name = 'a', order = 2, properties = {{ value = {{ 1, 2, 3, 4 }} }}"),
        format!("{TINT}, shader = 'fill', bounds = {{ min = vector.zero, max = {{ 1, 2, 3 }} }}, stencil = {{}}"),
        format!("{TINT}, shader = 'copy', properties = {{ gain = 2, source = 'noise.png' }}, cameras = {{ 'map' }}"),
        format!("{TINT}, shader = 'copy', inputs = {{ source = {{ target = t, mip = 1 }} }}, cameras = ctx.cameras"),
        format!("{geometry}, material = 'm', properties = {{ b = 5 }}, select = {{ entity('ent_b'), 'ent_a' }}"),
        format!("{geometry}, shader = 'flat', render = {{ cull = 'none', stencil = {{ pass = 'zero' }} }}"),
        "kind = 'compute', phase = 'afterOpaque', shader = 'count', outputs = { tally = bins }, dispatch = { 2, 3 }"
            .into(),
    ] {
        let [kept, table] = ["ctx.enqueue(p)".into(), format!("ctx.enqueue {{ {fields} }}")].map(|enqueue| {
            let render = format!("{enqueue} renderer.material.setProperty('m', 'a', ctx.frame // 2)");
            let mut bench = keeping(start, &fields, &render);
            bench.file("noise.png", png(1, 1, |_, _| [0; 4]));
            [(); 5].map(|()| describe(bench.step().assert_clean()))
        });
        assert_eq!((kept[0].len(), &kept), (1, &table), "{fields}");
    }
}

#[test]
fn each_enqueue_takes_the_values_of_that_moment() {
    let mut bench = keeping(
        "",
        &format!("{TINT}, shader = 'fill'"),
        "ctx.enqueue(p)
        assert(p:setProperty('value', 1, 2, 3, ctx.frame)) p:setBounds(vector.zero, { 1, 2, 3 }) ctx.enqueue(p)
        p:setProperty('value', { 5, 6, 7, 8 }) p:setBounds() p:setOrder(-1) ctx.enqueue(p)
        p:setProperty('value', 9, 9, 9, 9) p:setOrder(0)",
    );
    for (frame, first) in [(0.0, [0.0; 4]), (1.0, [9.0; 4])] {
        bench.step().assert_clean();
        assert_eq!([0, 1, 2].map(|index| bench.floats(index)), [[5.0, 6.0, 7.0, 8.0], first, [1.0, 2.0, 3.0, frame]]);
        let heights = [0, 1, 2].map(|index| bench.pass(index).1.bounds.map(|bounds| bounds.max.y));
        assert_eq!(heights, [None, None, Some(2.0)]);
    }
}

#[test]
fn passes_that_differ_only_in_their_values_share_one_form() {
    let mut bench = Bench::new();
    let setup = format!(
        "setup = function(ctx) all = {{}} for i = 1, 50 do
            all[i] = ctx.pass {{ {TINT}, shader = 'copy', name = 'n' .. i, order = i, properties = {{ gain = i }} }}
        end end"
    );
    bench.feature("F", "for _, pass in all do ctx.enqueue(pass) end", &setup).step().step().assert_clean();
    assert_eq!((bench.pass(0).0.forms().len(), bench.names()[49], bench.floats(49)[0]), (1, "n50", 50.0));
}

#[test]
fn what_cannot_work_is_refused_at_its_line_and_changes_nothing() {
    let cases = [
        (
            "ctx.pass { kind = 'fragment', shader = 'fill', phase = 'afterOpaque' }",
            "init.luau:3: a fragment pass needs",
        ),
        ("ctx.pass(p)", "takes a table"),
        ("ctx:pass {}", "with `.`"),
        ("p.setOrder(1)", "with `:`"),
        ("p:setProperty('gain', 'big')", "takes a number"),
        ("p:setProperty('gain', 0,5)", "2 values"),
        ("p:setProperty('source', ctx.target { name = 't' })", "is a slot"),
        ("p:setProperty(1, 1)", "`name` takes text"),
        ("p:setBounds(vector.one)", "`max` is missing"),
        ("p:setBounds(vector.one, vector.zero)", "no greater than `max`"),
        ("p:setOrder(0 / 0)", "NaN"),
        ("p:setOrder(0,5)", "a number too many"),
        ("p.order = 1", "KeptPass"),
        ("getmetatable(p).__index.setOrder = nil", "readonly"),
        ("ctx.enqueue(newproxy())", "takes a table"),
    ];
    let keep = format!("local p = ctx.pass {{ {TINT}, shader = 'copy', properties = {{ gain = 2 }} }}");
    assert_each_fails(Bench::rendering, &keep, &cases);
    let bench = Bench::rendering(&format!("{keep} pcall(p.setProperty, p, 'gain', {{}}) ctx.enqueue(p)"));
    assert_eq!(bench.assert_clean().floats(0)[0], 2.0);
}

#[test]
fn a_property_that_nothing_reads_warns_at_the_setter() {
    let mut bench = keeping("", &format!("{TINT}, shader = 'copy'"), "print(p:setProperty('gian', 1)) ctx.enqueue(p)");
    let place = bench.step().step().assert_only(Code::UndeclaredProperty, "Did you mean `gain`?");
    assert_eq!((place.1, bench.lines()), (3, vec!["false".to_owned(); 2]));
}

#[test]
fn it_follows_a_target_that_is_declared_again_or_has_expired() {
    let mut bench = keeping(
        "t = ctx.target { name = 't' }",
        "kind = 'fragment', phase = 'afterOpaque', shader = 'fill', outputs = { t }",
        "if ctx.frame == 1 then ctx.enqueue(p) ctx.target { name = 't', format = 'r8unorm' } end
        if ctx.frame == 201 then ctx.target { name = 't', format = 'r32uint' } end
        if ctx.frame < 2 or ctx.frame >= 200 then ctx.enqueue(p) end",
    );
    let format = |bench: &Bench, index| {
        let (list, form) = bench.form(index);
        let view = list.outputs(form)[0].view;
        assert!(list.resources().iter().any(|live| Source::Resource(live.id) == view.source));
        view.image().unwrap().desc.format
    };
    bench.step().step().assert_clean();
    assert_eq!([format(&bench, 0), format(&bench, 1)], [Format::Rgba16Float, Format::R8Unorm]);
    (2..200).for_each(|_| _ = bench.step());
    assert!(bench.runtime.passes().lists().all(|list| list.resources().is_empty()));
    assert_eq!(format(bench.step().assert_clean(), 0), Format::R8Unorm);
    let mentions = "the pass that was kept at F.renderFeature/init.luau:2 no longer works: `t` is `r32uint`";
    assert_eq!(bench.step().assert_only(Code::BadDeclaration, mentions).1, 5);
}

#[test]
fn it_follows_a_material_that_is_replaced_or_reloaded() {
    let fields = "kind = 'geometry', phase = 'afterOpaque', mesh = 'quad', material = 'M', properties = { b = 9 }";
    let replace =
        "if ctx.frame == 2 then renderer.material.create({ shader = 'other', properties = { a = 4 } }, 'M') end";
    let mut bench = keeping("", fields, &format!("{replace} ctx.enqueue(p)"));
    bench.file("other.shader/properties.yaml", "b: { type: float }\na: { type: float }");
    bench.file("other.shader/shader.wgsl", "fn fragment(in: FragmentData) -> vec4f { return vec4f(material.a); }");
    assert_eq!(bench.file("M.material/mat.yaml", "shader: flat\nfloats: { a: 1 }").step().floats(0)[..2], [1.0, 9.0]);
    assert_eq!(bench.save("M.material/mat.yaml", "shader: flat\nfloats: { a: 2 }").step().floats(0)[..2], [2.0, 9.0]);
    assert_eq!(bench.step().assert_clean().floats(0)[..2], [9.0, 4.0]);
}

#[test]
fn a_material_or_texture_that_was_destroyed_is_an_error() {
    for (make, fields, destroy) in [
        ("m = renderer.material.create { shader = 'fill' }", "material = m", "renderer.material.destroy(m)"),
        (
            "t = renderer.texture.create { size = { 1, 1 }, pixels = { 1, 1, 1, 1 } }",
            "shader = 'copy', inputs = { source = t }",
            "renderer.texture.destroy(t)",
        ),
    ] {
        let mut bench = keeping(make, &format!("{TINT}, {fields}"), &format!("ctx.enqueue(p) {destroy}"));
        assert_eq!(bench.step().assert_clean().names().len(), 1);
        assert_eq!(bench.step().assert_only(Code::BadDeclaration, "init.luau:2 no longer works").1, 3);
    }
}

#[test]
fn it_keeps_its_values_through_reloads_of_its_shader() {
    const PROPERTIES: &str = "copy.shader/properties.yaml";
    let render = "if ctx.frame == 0 then p:setProperty('gain', 7) end ctx.enqueue(p)";
    let mut bench = keeping("", &format!("{TINT}, shader = 'copy'"), render);
    let declaring =
        |gain: &str| format!("first: {{ type: float, default: 3 }}\nsource: {{ type: texture }}\ngain: {gain}");
    bench.step().save(PROPERTIES, declaring("{ type: float }")).step().assert_clean();
    assert_eq!(bench.floats(0)[..2], [3.0, 7.0]);
    let (list, form) = bench.save(PROPERTIES, "[").step().form(0);
    assert!(list.failure(form).unwrap().contains("does not compile"));
    bench.save(PROPERTIES, declaring("{ type: vec4 }")).step().assert_only(Code::BadDeclaration, "no longer works");
    assert_eq!(bench.save(PROPERTIES, declaring("{ type: float }")).step().assert_clean().floats(0)[..2], [3.0, 7.0]);
}

#[test]
fn the_latest_value_of_each_property_survives_a_change_of_layout() {
    const PROPERTIES: &str = "fill.shader/properties.yaml";
    let mut bench = keeping(
        "",
        &format!("{TINT}, shader = 'fill', properties = {{ a = 1 }}"),
        "if ctx.frame == 1 then
            p:setProperty('a', 0.1) p:setProperty('b', 2) p:setProperty('value', 1, 2, 3, 4)
            p:setProperty('tint', 1, 1, 1, 1) p:setProperty('tint', 5, 6, 7)
        elseif ctx.frame == 2 then p:setProperty('b', 3) end
        ctx.enqueue(p)",
    );
    let (value, a, b) = ("value: { type: vec4 }", "a: { type: float }", "b: { type: float }");
    bench.file(PROPERTIES, format!("{a}\n{b}\n{value}\ntint: {{ type: color }}")).step().step().assert_clean();
    bench.save(PROPERTIES, format!("{value}\ntint: {{ type: vec3 }}\n{b}\n{a}")).step().assert_clean();
    assert_eq!(bench.floats(0)[..9], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 3.0, 0.1]);
}

/// A shader that is idle unless `test` holds.
fn gated(bench: &mut Bench, test: &str) {
    let body = format!("if !({test}) {{ return vec4f(); }} return vec4f(0.5);");
    bench.save("fill.shader/shader.wgsl", format!("fn fragment(in: ScreenData) -> vec4f {{ {body} }}"));
}

#[test]
fn passes_of_one_form_share_a_verdict_only_if_the_proof_read_the_same_values() {
    let pass = format!("{{ {TINT}, shader = 'fill', properties = {{ value = value }} }}");
    let values = "{ 0, 0, 0, 0 }, { 0, 1, 0, 1 }, { 1, 0, 0, 0 }, { 1, 0, 0, 1 }, { 1, 2, 0, 1 }, { 1, 0, 0, 0 }, \
        { 0, 0, 0, 0 }, { 2, 0, 0, 2 }";
    for enqueue in [format!("ctx.enqueue {pass}"), format!("ctx.enqueue(ctx.pass {pass})")] {
        let mut bench = Bench::new();
        bench.feature("F", &format!("for _, value in {{ {values} }} do {enqueue} end"), "");
        gated(&mut bench, "material.value.x > 0.0 && material.value.w > 0.0");
        let statuses = ["idle", "idle", "idle", "ran", "ran", "idle", "idle", "ran"].map(|it| format!("fill {it}"));
        assert_eq!(bench.compile(1), [statuses.join(", ")]);
    }
}

#[test]
fn it_wakes_when_anything_that_its_proof_read_changes() {
    let set = "if ctx.frame == 2 then p:setProperty('value', 1, 0, 0, 0) end ctx.enqueue(p)";
    let mut bench = keeping("", &format!("{TINT}, shader = 'fill'"), set);
    gated(&mut bench, "material.value.x > 0.0");
    assert_eq!(bench.compile(4), ["fill idle", "fill idle", "fill ran", "fill ran"]);
    gated(&mut bench, "material.value.x > 2.0");
    assert_eq!(bench.compile(2), ["fill idle"; 2]);
    gated(&mut bench, "frame.index == 1u");
    assert_eq!(bench.compile(3), ["fill idle", "fill ran", "fill idle"]);
    gated(&mut bench, "camera.size.x > 32");
    assert_eq!(bench.compile(2), ["fill idle"; 2]);
    bench.frame.cameras.pop();
    assert_eq!(bench.compile(1), ["fill ran"]);
}

#[test]
fn it_wakes_when_its_target_gains_a_component_that_it_changes() {
    let mut bench = keeping(
        "t = ctx.target { name = 't', format = 'r16float' }",
        "kind = 'fragment', phase = 'afterOpaque', shader = 'fill', properties = { value = { 0, 1, 0, 0 } }, \
         outputs = { { target = t, blend = 'additive' } }",
        "if ctx.frame == 2 then ctx.target { name = 't' } end ctx.enqueue(p) copy { inputs = { source = t } }",
    );
    assert_eq!(bench.compile(3), ["fill idle, copy ran", "fill idle, copy ran", "fill ran, copy ran"]);
}

#[test]
fn dropped_passes_are_freed_and_held_ones_count_against_the_limit() {
    let run = |hold: &str| {
        let mut bench = Bench::with(Project::in_memory(), Limits { vm_bytes: 4 << 20, ..Limits::default() });
        let render = format!(
            "held = held or {{}} for i = 1, 200 do
                local p = ctx.pass {{ {TINT}, shader = 'copy', properties = {{ gain = i }}, stencil = {{ reference = i }} }}
                ctx.enqueue(p) {hold}
            end"
        );
        bench.feature("F", &render, "");
        (0..100).for_each(|_| _ = bench.step());
        bench
    };
    let dropping = run("");
    assert!((0..200).all(|index| dropping.assert_clean().floats(index)[0] == index as f32 + 1.0));
    run("table.insert(held, p)").assert_only(Code::ScriptLimit, "4 MiB");
}

#[test]
fn bounds_follow_entities_and_keep_their_margin() {
    use framewright_compiler::graph::Aabb;
    let both =
        format!("{TINT}, shader = 'fill', bounds = {{ entities = {{ entity('ent_a'), 'ent_b' }}, margin = 2.5 }}");
    let render = format!(
        "ctx.enqueue {{ {both} }} ctx.enqueue(p) p:setBounds(vector.zero, vector.one) ctx.enqueue(p)
        p:setBounds {{ entities = {{ 'nobody' }} }} ctx.enqueue(p)"
    );
    let mut bench = keeping("", &both, &render);
    let cube = |min: f32, max: f32| Some(Aabb { min: glam::Vec3::splat(min), max: glam::Vec3::splat(max) });
    bench.step().runtime.place_passes(|_, entity| cube(entity as f32, entity as f32 + 1.0));
    let places = [0, 1, 2, 3].map(|index| bench.assert_clean().pass(index).1).map(|pass| (pass.bounds, pass.margin));
    assert_eq!(places, [(cube(1.0, 3.0), 3), (cube(1.0, 3.0), 3), (cube(0.0, 1.0), 3), (Some(Aabb::EMPTY), 0)]);
}
