//! Materials, uniforms, lints and the idle proof.

use std::collections::BTreeSet;

use crate::harness::{Project, SKY, assert_only, list};

const KNOBS: &str =
    "amount: { type: float }\nrow: { type: int }\ntable: { type: float, count: 6 }\npicture: { type: texture }";

fn draw(blend: &str, fields: &str) -> String {
    format!(
        "fx.enqueue(ctx, {{ shader = 'effect', outputs = {{ {{ target = '@scene.shaded', blend = '{blend}' }} }}, {fields} }})"
    )
}

#[test]
fn scripts_ask_the_schema_where_a_key_goes() {
    let mut project = Project::new();
    project.feature(
        "Ask",
        "local schema = require('@modules/material_schema')
        local unlit, dot = schema.forShader('unlit'), renderer.texture.create { size = { 1, 1 }, pixels = { 0, 0, 0, 1 } }
        for _, key in { 'color', 'base_color_texture', 'Base_Color' } do print((schema.route(unlit, key, { 1, 1, 1, 1 }))) end
        print((schema.route(unlit, 'base_color', dot)))
        print((select(2, schema.route(unlit, 'color', 1))))
        print((select(2, schema.route(schema.forShader('paint'), 'color', 1))))
        print(schema.declaredNamesList(schema.forShader('affine')))
        print(schema.forShader('nowhere'))",
    );
    let expected =
        ["property", "texture", "unknown", "texture", "base_color", "color", "from_image, gain, lift", "nil"];
    assert_eq!(project.render().lines(), expected);
}

#[test]
fn a_key_that_nothing_reads_warns_once_where_it_was_written() {
    let mut project = Project::new();
    project.material("Paint", "shader: unlit\nproperties:\n  colour: [1, 0, 0]\n  color: [0, 0, 1]");
    project.entity("box", "mesh: cube, material: Paint").feature(
        "Poke",
        "print(renderer.material.getProperty('Paint', 'colour'))
        print(renderer.material.setTexture('Paint', 'albedo', renderer.texture.create { size = { 1, 1 }, pixels = { 1, 1, 1, 1 } }))",
    );
    let frame = project.render_with("--frames 2");
    assert_eq!(frame.image.middle(), [0.0, 0.0, 1.0]);
    assert_eq!(frame.lines(), ["nil", "false", "nil", "false"]);
    assert_only(&frame.diagnostics("undeclared-property"), "Paint.material/mat.yaml:3", &["base_color"]);
    assert_only(&frame.diagnostics("undeclared-slot"), "Poke.renderFeature/init.luau:3", &["base_color_texture"]);
}

#[test]
fn values_land_in_their_fields_whatever_the_padding() {
    let mut project = Project::new();
    project.post(
        "effect",
        "flag: { type: bool }\npairs: { type: vec2, count: 2 }\naxis: { type: vec3, default: [1, 2, 3] }\ncount: { type: int }
turn: { type: mat3 }\nsteps: { type: uint, count: 3 }",
        "return vec4(material.pairs[1].x * f32(material.flag) + material.axis.z, f32(material.count) + material.turn[1].z,
            f32(material.steps[2]), 1.0);",
    );
    let values = "properties = { flag = true, pairs = { { 1, 2 }, { 30, 4 } }, count = -20,
        turn = { 1, 2, 3, 4, 5, 6, 7, 8, 9 }, steps = { 5, 6, 7 } }";
    project.feature("Pack", &draw("replace", values)).render().image.assert_all([33.0, -14.0, 7.0]);
}

#[test]
fn a_broken_surface_is_magenta_and_a_broken_pass_is_left_out() {
    let mut project = Project::new();
    project.shader("skin", "", "\n\nfn fragment(in: FragmentData) -> vec4<f32> { return material.glow; }");
    project.material("Skin", "shader: skin").entity("box", "mesh: cube, material: Skin");
    let frame = project.render_both("scene.yaml", 1);
    assert_eq!(frame.image.middle(), [1.0, 0.0, 1.0]);
    assert_only(&frame.diagnostics("shader-error"), "skin.shader/shader.wgsl:3", &["glow", "properties.yaml"]);

    let frame =
        project.post("effect", "", "return 1;").feature("Use", &draw("replace", "")).render_both("scene.yaml", 1);
    assert_eq!((frame.statuses("effect"), frame.image.rgb(0, 0)), (vec!["failed"], [SKY; 3]));
}

#[test]
fn lints_fire_in_check_and_in_a_frame_and_only_on_costly_code() {
    let sample = "textureSample(picture, picture_sampler, in.uv)";
    let leave = "if material.amount == 0.0 { return vec4(0.0); }";
    let cases = [
        (
            "var seen: array<f32, 5>; seen[material.row] = in.uv.x; return vec4(seen[i32(in.uv.y)]);".into(),
            Some("local-array"),
        ),
        ("let copy = material.table; return vec4(copy[material.row]);".into(), Some("local-array")),
        ("return vec4(material.table[material.row]);".into(), None),
        (format!("let seen = {sample}; {leave} return seen;"), Some("late-early-out")),
        (format!("{leave} return {sample};"), None),
        (
            "if in.uv.y > 0.9 { return vec4(0.0); } return vec4(fwidth(in.uv.x));".into(),
            Some("derivative-after-early-out"),
        ),
    ];
    for (body, code) in cases {
        let mut project = Project::new();
        project.post("effect", KNOBS, &body).feature("Use", &draw("additive", ""));
        let expected: BTreeSet<_> = code.map(|code| (code.to_owned(), 2)).into_iter().collect();
        let summary = |found: &[serde_json::Value]| -> BTreeSet<_> {
            found
                .iter()
                .map(|each| (each["code"].as_str().unwrap().to_owned(), each["line"].as_u64().unwrap()))
                .collect()
        };
        assert_eq!(summary(&project.check("effect.shader", 0)), expected, "{body}");
        assert_eq!(summary(list(&project.render_once("scene.yaml", 0).dump["diagnostics"])), expected, "{body}");
        project.run_without_gpu("check effect.shader --deny-warnings", i32::from(code.is_some()));
    }
}

#[test]
fn an_early_out_is_idle_only_if_it_is_the_identity_of_its_blend() {
    let cases = [
        ("return vec4(0.0);", "additive", "idle"),
        ("return vec4(3.0, 2.0, 1.0, 0.0);", "alpha", "idle"),
        ("return vec4(3.0, 2.0, 1.0, 0.0);", "premultiplied", "ran"),
        ("return vec4(1.0);", "multiply", "idle"),
        ("return vec4(0.0);", "multiply", "ran"),
        ("discard;", "replace", "idle"),
        ("return textureLoad(picture, vec2i(in.position.xy), 0);", "replace", "idle"),
        ("return textureLoad(picture, vec2i(in.position.yx), 0);", "replace", "ran"),
    ];
    for (leave, blend, status) in cases {
        let mut project = Project::new();
        project.set("size", "[8, 8]");
        project.post(
            "effect",
            KNOBS,
            &format!("if material.row < 1 && material.amount < 0.5 {{ {leave} }}\nreturn vec4(9.0);"),
        );
        project.feature("Use", &draw(blend, "inputs = { picture = '@scene.shaded' }"));
        assert_eq!(project.render().statuses("effect"), [status], "{leave} under {blend}");
    }
}

#[test]
fn an_idle_pass_and_what_feeds_it_wake_in_the_frame_that_its_value_changes() {
    let mut project = Project::new();
    let body =
        "if material.amount <= 0.0 { discard; }\nreturn textureSampleLevel(picture, picture_sampler, in.uv, 0.0);";
    let composite =
        draw("replace", "inputs = { picture = lifted }, properties = { amount = if ctx.frame == 1 then 1 else 0 }");
    project.post("effect", KNOBS, body).feature(
        "Blink",
        &format!(
            "local lifted = ctx.target {{ name = 'lifted' }} fx.affine(ctx, '@scene.shaded', lifted, 1, 2) {composite}"
        ),
    );
    for (frames, feeder, effect, grey) in
        [(1, "unused", "idle", SKY), (2, "ran", "ran", SKY + 2.0), (3, "unused", "idle", SKY)]
    {
        let frame = project.render_with(&format!("--frames {frames}"));
        assert_eq!([frame.statuses("affine"), frame.statuses("effect")], [[feeder], [effect]]);
        frame.image.assert_grey(grey);
    }
}
