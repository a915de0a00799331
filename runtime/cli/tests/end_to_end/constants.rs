//! Variants of a shader, the optional parts of WGSL, and the options of a slot's sampler.

use crate::harness::{Project, assert_only};

const TIERS: &str = "override TAPS = 1u;
@if(LOUD) const GAIN = 10.0;
@else const GAIN = 1.0;
fn level() -> vec4f { return vec4f(f32(TAPS) * GAIN + material.lift); }";

fn draw(fields: &str) -> String {
    format!("fx.enqueue(ctx, {{ outputs = {{ '@scene.shaded' }}, {fields} }})")
}

fn tiers() -> Project {
    let mut project = Project::new();
    for (name, input) in [("tiers", "ScreenData"), ("skin", "FragmentData")] {
        let text = format!("{TIERS}\nfn fragment(in: {input}) -> vec4f {{ return level(); }}");
        project.shader(name, "lift: { type: float }", &text);
    }
    project
}

#[test]
fn a_pass_changes_its_constants_between_frames_and_within_a_loop() {
    let mut project = tiers();
    project.feature(
        "Tiers",
        "fx.paint(ctx, { 0, 0, 0, 0 })
        for taps = 1, 4 do
            ctx.enqueue { kind = 'fragment', phase = 'afterLighting', shader = 'tiers',
                outputs = { { target = '@scene.shaded', blend = 'additive' } },
                constants = { TAPS = taps, LOUD = ctx.frame == 1 } }
        end",
    );
    project.render().image.assert_grey(10.0);
    project.render_with("--frames 2").image.assert_grey(100.0);
}

#[test]
fn a_pass_adds_its_constants_to_those_of_its_material() {
    let mut project = tiers();
    project
        .material("Skin", "shader: skin\nconstants: { TAPS: 3, LOUD: true }")
        .entity("box", "mesh: cube, material: Skin");
    assert_eq!(project.render().image.middle(), [30.0; 3]);
    project.feature(
        "Tiers",
        &format!(
            "renderer.material.create({{ shader = 'tiers', constants = {{ TAPS = 2, LOUD = true }} }}, 'made')
            {}
            renderer.material.setProperty('made', 'lift', 0.5)",
            draw("material = 'made', constants = { TAPS = 4 }")
        ),
    );
    project.render().image.assert_grey(40.5);
}

#[test]
fn a_constant_that_does_not_fit_is_named_where_it_is_given() {
    for (constants, status, words) in [
        ("TAPS = 1.5", 1, "`TAPS` is of type u32, so it takes a whole number"),
        ("LOUD = 1", 1, "takes true or false"),
        ("TAPS = 'many'", 1, "`TAPS` takes a finite number"),
        ("TAPZ = 2", 0, "did you mean `TAPS`"),
    ] {
        let mut project = tiers();
        project.feature("Tiers", &draw(&format!("shader = 'tiers', constants = {{ {constants} }}")));
        let found = project.check("scene.yaml", status);
        assert_only(&found, "fx.luau:5", &[words]);
    }
    let mut project = tiers();
    project.material("Skin", "shader: skin\nconstants: { TAPS: -1 }");
    assert_only(&project.check("Skin.material", 1), "Skin.material/mat.yaml:1", &["`TAPS`", "`-1`"]);
}

#[test]
fn a_hook_asks_for_half_floats_and_subgroups_and_is_told_to_where_the_device_has_none() {
    let text = "@if(HALF) enable f16;\n@if(WAVE) enable subgroups;
        @if(HALF) alias Real = f16; @else alias Real = f32;
        fn fragment(in: ScreenData) -> vec4f {
            var level = f32(Real(material.level) * 2.0);
            @if(WAVE) level = subgroupMax(level);
            return vec4f(level);
        }";
    for (flag, member) in [("HALF", "f16"), ("WAVE", "subgroups")] {
        let pass = |value: &str| draw(&format!("shader = 'optional', constants = {{ {flag} = {value} }}"));
        let mut project = Project::new();
        project.shader("optional", "level: { type: float, default: 0.375 }", text);
        project.feature("Ask", &format!("print(ctx.device.{member}) {}", pass(&format!("ctx.device.{member}"))));
        // This one can be fused with it.
        let frame = project.feature("After", "fx.grade(ctx, 2, 0)").render();
        frame.image.assert_grey(1.5);
        if frame.lines() == ["false"] {
            let refused = project.feature("Insist", &pass("true")).render_once("scene.yaml", 1);
            assert!(refused.printed.err.contains(&format!("ctx.device.{member}")), "{}", refused.printed.err);
        } else {
            assert_eq!(frame.lines(), ["true"]);
        }
    }
}

#[test]
fn a_comparison_sampler_tests_each_texel() {
    let mut project = Project::new();
    project.post(
        "shadow",
        "map: { type: texture, sample: depth, compare: greaterEqual }",
        "return vec4f(textureSampleCompareLevel(map, map_sampler, in.uv, in.uv.x));",
    );
    let target = "inputs = { map = ctx.target { name = 'map', format = 'depth32float', clear = 0.25 } }";
    let image = project.feature("Shadow", &draw(&format!("shader = 'shadow', {target}"))).render().image;
    assert_eq!([0, 9, 10, 39].map(|x| image.rgb(x, 0)[0]), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn anisotropy_keeps_stripes_that_are_seen_at_a_slant() {
    let level = |options: &str| {
        let mut project = Project::new();
        project.post(
            "slant",
            &format!("stripes: {{ type: texture, wrap: repeat, {options} }}"),
            "return textureSampleGrad(stripes, stripes_sampler, vec2f(0.25, 0.5), vec2f(1.0 / 16.0, 0), vec2f(0, 1));",
        );
        let stripes = "local pixels = {} for i = 0, 255 do pixels[i + 1] = if i % 16 < 8 then 1 else 0 end
            local stripes = renderer.texture.create { size = { 16, 16 }, format = 'r8unorm', pixels = pixels, mips = true }";
        project.feature("Slant", &format!("{stripes}\n{}", draw("shader = 'slant', inputs = { stripes = stripes }")));
        project.render_once("scene.yaml", 0).image.middle()[0]
    };
    let [blurred, sharp] = ["anisotropy: 1", "anisotropy: 16"].map(level);
    assert!((blurred - 0.5).abs() < 0.01 && sharp > 0.9, "{blurred} and {sharp}");
}
