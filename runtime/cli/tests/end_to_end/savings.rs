//! What a frame is spared: copies, clears, separate draws, unread pixels and repeated work.

use serde_json::{Value, json};

use crate::harness::{Frame, Picture, Project, SIZE, SKY, assert_near, list, number};

const SOURCE: &str = "source: { type: texture }\nk: { type: float, default: 1 }";
const HERE: &str = "textureLoad(source, vec2i(in.position.xy), 0)";
const BOX: &str = "bounds = { min = { -0.5, -0.5, -0.5 }, max = { 0.5, 0.5, 0.5 } }";
const MAIN: &str = "@compute @workgroup_size(4, 2) fn main(@builtin(global_invocation_id) id: vec3u)";
const RESULT: &str = "result: { type: texture, access: write, format: rgba16float }\nk: { type: float, default: 1 }";

fn project() -> Project {
    let mut project = Project::new();
    project.post(
        "gain",
        SOURCE,
        &format!("if material.k == 1.0 {{ discard; }} return vec4({HERE}.rgb * material.k, 1.0);"),
    );
    project.post("shift", SOURCE, "return textureLoad(source, vec2i(in.position.xy) + vec2(2, 0), 0);");
    project.post("ramp", "", "return vec4(in.position.xy, 1.0, 1.0);");
    let inside = "if any(abs(in.position.xy - vec2(20.0, 15.0)) > vec2(2.0)) { discard; }";
    project.post("patch", SOURCE, &format!("{inside} return {HERE};"));
    project
}

fn draw(shader: &str, from: &str, to: &str, more: &str) -> String {
    let inputs = if from.is_empty() { String::new() } else { format!("inputs = {{ source = {from} }},") };
    format!("fx.enqueue(ctx, {{ shader = '{shader}', {inputs} outputs = {{ {to} }}, {more} }})\n")
}

const SHADED: &str = "'@scene.shaded'";

fn gain(k: &str) -> String {
    draw("gain", SHADED, SHADED, &format!("properties = {{ k = {k} }}"))
}

fn steps<'a>(frame: &'a Frame, kind: &str) -> Vec<&'a Value> {
    list(&frame.dump["steps"]).iter().filter(|step| step["kind"] == kind).collect()
}

fn pass<'a>(frame: &'a Frame, name: &str) -> &'a Value {
    frame.passes("main", name)[0]
}

fn once<'a>(frame: &'a Frame, name: &str) -> &'a Value {
    &list(&frame.dump["once"]["passes"]).iter().find(|pass| pass["name"] == name).unwrap()["status"]
}

#[test]
fn a_pass_that_reads_its_target_needs_no_copy_whether_it_discards_or_blends() {
    let body = "if in.uv.x > 0.5 { discard; } return vec4(textureLoad(source, vec2i(in.position.xy) + 1, 0).rgb, 0.5);";
    for (blend, wanted) in
        [("replace", 0.5), ("alpha", 0.5), ("premultiplied", 0.75), ("additive", 1.0), ("multiply", 0.25)]
    {
        let output = format!("{{ target = {SHADED}, blend = '{blend}' }}");
        let frame = project().post("half", SOURCE, body).feature("F", &draw("half", SHADED, &output, "")).render();
        assert_eq!([frame.image.rgb(3, 3), frame.image.rgb(30, 3)], [[wanted; 3], [SKY; 3]], "{blend}");
        assert_eq!(steps(&frame, "clear"), [&Value::Null; 0], "the empty scene's depth is cleared by its pass");
        assert_eq!(
            frame.dump["traffic"]["copied"],
            u64::from(SIZE[0] * SIZE[1]) * 8,
            "only the read-back, with {blend}"
        );
    }
}

#[test]
fn effects_become_one_draw_through_the_tone_mapping_and_the_dump_says_what_ends_a_run() {
    let mut project = project();
    project.set("tonemap", "agx").feature("A", &(draw("ramp", "", SHADED, "") + &draw("shift", SHADED, SHADED, "")));
    let late = "phase = 'afterTonemap', name = 'late', properties = { k = 0.9 }";
    project.feature("B", &gain("0.01")).feature("C", &(gain("1") + &gain("1.7")));
    project.feature("D", &draw("gain", "'@scene.display'", "'@scene.display'", late));
    let frame = project.render_with("--channel @scene.display");
    let fused = ["shift", "gain", "tonemap"].map(|name| &pass(&frame, name)["fused"]);
    assert_eq!(fused, [&pass(&frame, "late")["id"]; 3]);
    assert_eq!(frame.statuses("gain"), ["ran", "idle", "ran"]);
    assert_eq!(pass(&frame, "shift")["unfused"], "it reads `@scene.shaded` at more than its own pixel");
    let moved = u64::from(SIZE[0] * SIZE[1]) * 8;
    assert_eq!(pass(&frame, "late")["traffic"], json!({ "loaded": moved, "stored": moved, "copied": 0, "cleared": 0 }));

    let frame = project.render();
    assert_eq!(pass(&frame, "tonemap")["unfused"], "`gain` writes an image that is needed after this pass too");
}

#[test]
fn a_fused_pass_discards_in_the_frames_whose_values_ask_for_it() {
    let mut project = project();
    let body =
        format!("if material.k < 2.0 && in.uv.x < 0.5 {{ discard; }} return vec4({HERE}.rgb * material.k, 1.0);");
    let left = draw("left", SHADED, SHADED, "properties = { k = if ctx.frame % 2 == 0 then 4 else 0.5 }");
    project.post("left", SOURCE, &body).feature("F", &(gain("2") + &left + &gain("0.5")));
    for (frames, wanted) in [(1, [4.0, 4.0]), (2, [1.0, 0.5]), (3, [4.0, 4.0])] {
        let frame = project.render_with(&format!("--frames {frames}"));
        assert!(pass(&frame, "left")["fused"].is_number());
        assert_eq!([frame.image.rgb(3, 3), frame.image.rgb(30, 3)], wanted.map(|gain| [gain * SKY; 3]), "{frames}");
    }
}

#[test]
fn a_fused_target_keeps_its_rounding_its_range_and_its_missing_components() {
    for (format, wanted) in
        [("rgba8unorm", [255.0, 255.0, 26.0]), ("rg16float", [624.5, 1121.0, 0.0]), ("r32float", [624.5, 0.0, 0.0])]
    {
        let render = format!("local t = ctx.target {{ name = 't', format = '{format}' }}\n")
            + &draw("tenth", "", "t", "")
            + &draw("scale", "t", SHADED, "");
        let mut project = project();
        project.post("tenth", "", "return vec4(2.449, 4.396, 0.101, 1.0);").post(
            "scale",
            SOURCE,
            &format!("return {HERE} * 255.0;"),
        );
        let frame = project.feature("F", &render).render();
        assert!(pass(&frame, "tenth")["fused"].is_number(), "{format}");
        assert_near(frame.image.middle(), wanted, 1.0);
    }
}

#[test]
fn a_fused_half_is_what_the_device_would_store() {
    let tiny = 2_f32.powi(-24);
    let small = [1024.6, 1023.7, 2.6, 0.7, 1e-20].map(|steps| steps * tiny);
    let sizes = [0.0, 1.0002, 1.0008, 65504.0, 65519.0, 65530.0, 3e38, f32::INFINITY, f32::from_bits(u32::MAX)];
    let cases: Vec<f32> = sizes.into_iter().chain(small).flat_map(|size| [size, -size]).collect();
    let given: String = cases.iter().map(|given| format!("{}u,", given.to_bits())).collect();
    // Each row has the case in another component, among ordinary values.
    let body = format!(
        "var color = vec4(1.0);
        color[u32(in.position.y) % 4u] = bitcast<f32>(array({given})[u32(in.position.x)]);"
    );
    let draw_with = |ending: &str, options: &str, is_fused: bool| {
        let mut project = project();
        project.post("given", "", &format!("{body} {ending} return color;"));
        project.post("same", SOURCE, &format!("return {HERE};"));
        let render =
            "local t, wide = ctx.target { name = 't' }, ctx.target { name = 'wide', format = 'rgba32float' }\n";
        project.feature("F", &(render.to_owned() + &draw("given", "", "t", "") + &draw("same", "t", "wide", "")));
        project.run(&format!("render scene.yaml --target F/wide -o wide.exr --report wide.json {options}"), 0);
        let report = project.json("wide.json");
        assert_eq!(list(&report["cameras"][0]["passes"]).iter().any(|pass| pass["fused"].is_number()), is_fused);
        (Picture::open(&project.path("wide.exr")), report["device"].as_str().unwrap().starts_with("SwiftShader"))
    };
    // A shader with a loop leaves its rounding to the device.
    let unpinned = draw_with("for (var step = 0u; step < frame.index; step++) { color = color.yzxw; }", "", false);
    let pictures = [draw_with("", "", true), draw_with("", "--reference", false), unpinned];
    let cannot_store_infinity = pictures[0].1;
    for ((x, given), y) in (0..).zip(cases).flat_map(|case| [0, 1, 2].map(|y| (case, y))) {
        let [fused, reference, stored] = pictures.each_ref().map(|(picture, _)| picture.rgb(x, y)[y as usize]);
        assert_eq!(fused.to_bits(), reference.to_bits(), "{given}");
        let is_lost = stored.is_nan() || (stored.is_infinite() && cannot_store_infinity);
        let is_same = if is_lost { fused.is_nan() } else { fused.to_bits() == stored.to_bits() };
        assert!(is_same, "{given} gave {fused}, not {stored}");
        assert!(!given.is_finite() || given.abs() > 65504.0 || (fused - given).abs() < tiny + given.abs() / 1024.0);
    }
}

#[test]
fn a_small_pass_narrows_the_fragment_compute_and_geometry_passes_that_feed_it() {
    let mut project = project();
    let store = "if all(id.xy < textureDimensions(result)) { textureStore(result, id.xy, textureLoad(source, id.xy, 0) + 1.0); }";
    project.shader("add", &format!("{RESULT}\nsource: {{ type: texture }}"), &format!("{MAIN} {{ {store} }}"));
    let render = "local a, b, c = ctx.target { name = 'a' }, ctx.target { name = 'b' }, ctx.target { name = 'c' }
        fx.enqueue(ctx, { kind = 'geometry', name = 'wall', shader = 'unlit', geometry = '@geometry.all', outputs = { a } })
        fx.enqueue(ctx, { kind = 'compute', shader = 'add', inputs = { source = a }, outputs = { result = b } })\n"
        .to_owned()
        + &draw("shift", "{ target = b, reach = 2 }", "c", "")
        + &draw("patch", "c", SHADED, BOX);
    project.solid("wall", [0.0; 3], "mesh: quad, scale: 20").feature("F", &render);
    let frame = project.render_once("scene.yaml --poison", 0);
    assert_eq!(frame.image.middle(), [2.0; 3]);
    let scissors = ["patch", "shift", "add", "wall"].map(|name| &pass(&frame, name)["scissor"]);
    assert_eq!(
        scissors,
        [&json!([16, 11, 8, 8]), &json!([16, 11, 8, 8]), &json!([13, 8, 14, 14]), &json!([12, 8, 16, 16])]
    );
    assert_eq!(number(&pass(&frame, "add")["shaded"]), 16 * 14);
    assert!(steps(&frame, "clear").iter().all(|step| step["why"].as_str().unwrap().contains("garbage")));
}

#[test]
fn a_small_pass_that_reads_its_target_copies_its_rectangle() {
    let frame = project()
        .feature("F", &draw("patch", SHADED, SHADED, BOX).replace("'patch'", "'lift'"))
        .post("lift", SOURCE, &format!("if any(abs(in.uv - 0.5) > vec2(0.05)) {{ discard; }} return {HERE} + 1.0;"))
        .render();
    assert_eq!(steps(&frame, "copy").iter().map(|step| &step["region"]).collect::<Vec<_>>(), [&json!([16, 11, 8, 8])]);
    assert_eq!(frame.image.middle(), [1.5; 3]);
}

#[test]
fn a_once_pass_is_cached_until_anything_that_it_depends_on_changes() {
    let bake = |name: &str, from: &str, k: &str| {
        format!(
            "local {name} = ctx.target {{ name = '{name}', size = {{ 8, 8 }}, perCamera = false }}
            fx.enqueue(ctx, {{ kind = 'compute', shader = 'bake', name = '{name}', phase = 'beforeScene', once = true,
                inputs = {{ source = {from} }}, outputs = {{ result = {name} }}, properties = {{ k = {k} }} }})\n"
        )
    };
    let mut project = project();
    let store = "textureStore(result, id.xy, textureLoad(source, id.xy, 0) + material.k);";
    project.shader("bake", &format!("{RESULT}\nsource: {{ type: texture }}"), &format!("{MAIN} {{ {store} }}"));
    let render = bake("first", "nil", "ctx.frame // 5")
        + &bake("second", "first", "10")
        + &bake("third", "second", "ctx.frame * 100");
    project.feature("F", &(render + &draw("shift", "third", SHADED, "")));
    for (frames, status, value) in [(5, "cached", 411.0), (6, "ran", 512.0), (9, "cached", 812.0)] {
        let frame = project.render_with(&format!("--frames {frames}"));
        assert_eq!(["first", "second", "third"].map(|name| once(&frame, name)), [status, status, "ran"], "{frames}");
        frame.image.assert_grey(value);
    }
}

#[test]
fn a_still_scene_keeps_its_shadow_map_until_a_mesh_moves() {
    let mut project = project();
    project.set("lights", "[{ type: directional, direction: [1, -1, -1] }]").entity("crate", "mesh: cube");
    project.entity("wall", "mesh: quad, scale: 8, position: [0, 0, -1]");
    project.script("if ctx.frame == 5 then entity('crate'):setPosition(-1, 1, 0) end");
    let frames = [5, 6].map(|frames| project.render_with(&format!("--frames {frames}")));
    assert_eq!(frames.each_ref().map(|frame| once(frame, "shadow")), ["cached", "ran"]);
    assert!(frames[0].image != frames[1].image);
}

#[test]
fn a_lazy_history_is_written_only_while_it_shows_and_is_clear_after_a_gap() {
    let render = "local count = ctx.target { name = 'count', history = 'whileUsed', clear = 1 }
        fx.affine(ctx, { target = count, previous = true }, count, 1, 1, { name = 'count' })\n"
        .to_owned()
        + &draw("gain", "count", SHADED, "properties = { k = if ctx.frame == 2 then 1 else 2 }");
    let mut project = project();
    project.feature("F", &render);
    for (frames, status, value) in [(2, "ran", 6.0), (3, "unused", SKY), (4, "ran", 4.0), (5, "ran", 6.0)] {
        let frame = project.render_with(&format!("--frames {frames}"));
        assert_eq!(frame.statuses("count"), [status]);
        frame.image.assert_grey(value);
    }
}
