//! Each lint fires on what it is for and on nothing else, in WGSL and in SPIR-V.

use framewright_compiler::shader::{Source, lint_spirv, lint_wgsl};
use framewright_schema::{Code, Diagnostic, Limits};
use naga::back::spv;

use crate::{attempt, build, post};

const PROPERTIES: &str =
    "strength: { type: float }\npick: { type: uint }\nslots: { type: vec4, count: 8 }\nsource: { type: texture }";
/// What the generated code would provide, for the same shader as a stand-alone file.
const STAND_ALONE: &str = "
    struct Material { strength: f32, pick: u32, slots: array<vec4f, 8> }
    struct ScreenData { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    @group(0) @binding(0) var<uniform> material: Material;
    @group(0) @binding(1) var source: texture_2d<f32>;
    @group(0) @binding(2) var source_sampler: sampler;
    @fragment fn main(in: ScreenData) -> @location(0) vec4f { return fragment(in); }";
const HELPERS: &str = "
    fn tap(uv: vec2f) -> vec4f { return textureSampleLevel(source, source_sampler, uv, 0.0); }
    fn positive(x: f32) -> bool { if x > 0.0 { return true; } return false; }
    fn never_called() -> f32 { var unused: array<f32, 4>; return unused[material.pick]; }";

fn to_spirv(text: &str) -> Vec<u8> {
    let mut module = naga::front::wgsl::parse_str(text).unwrap();
    naga::compact::compact(&mut module, naga::compact::KeepUnused::Yes);
    let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
    let debug_info =
        Some(spv::DebugInfo { source_code: text, file_name: "other.wgsl", language: spv::SourceLanguage::WGSL });
    let options = spv::Options { flags: spv::WriterFlags::DEBUG, debug_info, ..Default::default() };
    bytemuck::cast_slice(&spv::write_vec(&module, &info, &options, None).unwrap()).to_vec()
}

fn places(found: &[Diagnostic]) -> Vec<(Code, u32)> {
    found.iter().map(|warning| (warning.code, warning.location.as_ref().unwrap().line)).collect()
}

#[track_caller]
fn assert_lints(text: &str, expected: &[(Code, u32)]) -> Vec<Diagnostic> {
    let text = format!("{text}{HELPERS}");
    let (_, found) = build(&text, PROPERTIES, &[]);
    assert_eq!(places(&found), expected, "{text}");
    let text = text + STAND_ALONE;
    assert_eq!(places(&lint_wgsl(Source { file: "other.wgsl", text: &text }, &Limits::default())), expected, "{text}");
    let codes: Vec<Code> = lint_spirv("other.spv", &to_spirv(&text)).iter().map(|warning| warning.code).collect();
    assert_eq!(codes, expected.iter().map(|warning| warning.0).collect::<Vec<_>>(), "in SPIR-V: {text}");
    found
}

#[test]
fn local_array() {
    for (body, rest, line, mentions) in [
        ("var kept: array<vec4f, 8>;\nreturn kept[material.pick];", "", 2, "`kept` is or holds an array of 128 bytes"),
        ("let all = material.slots;\nreturn all[material.pick];", "", 3, "`all` is an array value"),
        (
            "return vec4f(KERNEL[material.pick]);",
            "const KERNEL = array(1.0, 2.0, 1.0);",
            2,
            "`KERNEL` is an array value indexed at run time, so it is copied into a variable of 12 bytes",
        ),
        (
            "return at(material.slots);",
            "fn at(list: array<vec4f, 8>) -> vec4f { return list[material.pick]; }",
            4,
            "`list`",
        ),
        (
            "return deep();",
            "alias Row = array<f32, 4>; struct Box { row: Row }\nfn deep() -> vec4f { var box: Box; return vec4f(box.row[0]); }",
            5,
            "`box`",
        ),
        ("return vec4f(table[material.pick]);", "var<private> table: array<f32, 2>;", 4, "`table`"),
    ] {
        let found = assert_lints(&(post(body) + rest), &[(Code::LocalArray, line)]);
        assert!(found[0].message.contains(mentions), "{}", found[0]);
    }
}

#[test]
fn late_early_out() {
    for body in [
        "let c = textureSample(source, source_sampler, in.uv);\nif material.strength <= 0.0 { return vec4f(); }\nreturn c;",
        "let c = tap(in.uv);\nif !positive(material.strength) || material.pick > 3u { discard; }\nreturn c;",
        "let d = dpdx(in.uv.x); let off = material.strength == 0.0;\nif off { return vec4f(); }\nreturn vec4f(d);",
        "if tap(in.uv).a == 0.0 { return vec4f(); }\nif material.strength <= 0.0 { return vec4f(); }\nreturn vec4f(1);",
    ] {
        let found = assert_lints(&post(body), &[(Code::LateEarlyOut, 3)]);
        assert!(found[0].message.contains("on line 2. Move the test above it"), "{}", found[0]);
    }
}

#[test]
fn derivative_after_early_out() {
    for (body, rest, line) in [
        ("if in.uv.x < 0.5 { return vec4f(); }\nreturn vec4f(dpdx(in.uv.y));", "", 3),
        ("if !positive(in.uv.x) { return vec4f(); }\nreturn textureSample(source, source_sampler, in.uv);", "", 3),
        (
            "var out = false; if tap(in.uv).a > 0.0 { out = true; } if out { return vec4f(); }\nreturn edge(in.uv);",
            "fn edge(uv: vec2f) -> vec4f { return vec4f(fwidth(uv.x)); }",
            5,
        ),
        (
            "var d = 0.0; for (var i = 0; i < 4; i++) { d += dpdy(in.uv.y);\nif d > 1.0 { return vec4f(); } } return vec4f(d);",
            "",
            2,
        ),
    ] {
        assert_lints(&(post(body) + rest), &[(Code::DerivativeAfterEarlyOut, line)]);
    }
}

#[test]
fn clean_code_is_left_alone() {
    for body in [
        "var sum = vec4f(); for (var i = 0; i < 8; i++) { sum += material.slots[i]; } return sum;",
        "let all = material.slots; return all[2];",
        "if material.strength <= 0.0 { return vec4f(); } return vec4f(dpdx(in.uv.y));",
        "let d = dpdx(in.uv.y); if in.uv.x < 0.5 { return vec4f(); } return tap(in.uv) * d;",
        "if material.strength <= 0.0 { return tap(in.uv); } if material.pick == 0u { return vec4f(); } return tap(in.uv * 2.0);",
        "let c = tap(in.uv); if material.pick == 1u { return c.bgra; } return c;",
        "let c = tap(in.uv); if c.a < material.strength { return vec4f(); } return c;",
        "let c = tap(in.uv); if material.pick == 1u { if c.a > 0.0 { return vec4f(1); } return vec4f(); } return c;",
        "var c = vec4f(); if material.pick == 1u { c = tap(in.uv); } else if material.strength == 0.0 { return vec4f(); } return c;",
        "let inside = positive(in.uv.x); if !positive(material.strength) { return vec4f(); } return vec4f(dpdx(f32(inside)));",
        "if material.pick == 1u { if in.uv.x < 0.5 { return vec4f(); } return vec4f(1); } return vec4f(dpdx(in.uv.y));",
        "if in.uv.x < 0.5 { discard; } return textureSample(source, source_sampler, in.uv);",
        "let c = tap(in.uv); return c * f32(positive(material.strength));",
        "switch material.pick { case 0u, 1u: { return tap(in.uv); } case 2u: { return vec4f(); } default: {} } return vec4f(dpdx(in.uv.y));",
    ] {
        assert_lints(&post(body), &[]);
    }
}

#[test]
fn a_read_that_steers_a_loop_is_not_wasted() {
    for march in [
        "for (var i = 0; i < 8; i++) { if tap(in.uv * f32(i)).r > 0.5 { break; } steps += 1.0; }",
        "for (var i = 0; i < 8; i++) { if tap(in.uv * f32(i)).r > 0.5 { continue; } steps += 1.0; }",
        "loop { steps += 1.0; if textureLoad(source, vec2i(in.position.xy), 0).r < 0.5 { break; } }",
        "loop { steps += 1.0; continuing { break if tap(in.uv).r < 0.5; } }",
        "while tap(in.uv).r > 0.5 { steps += 1.0; }",
        "for (var i = 0; i < 2; i++) { loop { steps += 1.0; if tap(in.uv).r < 0.5 { break; } } }",
        "switch material.pick { default: { if tap(in.uv).r < 0.5 { break; } steps = 1.0; } }",
    ] {
        let ending = |value| {
            format!(
                "var steps = 0.0; {march}\nif material.strength == 0.0 {{ return vec4f({value}); }} return vec4f(1.0 - steps);"
            )
        };
        assert_lints(&post(&ending("steps")), &[]);
        assert_lints(&post(&ending("0.0")), &[(Code::LateEarlyOut, 3)]);
    }
}

#[test]
fn the_built_in_modules_are_clean() {
    let body = "let surface = gbuffer_surface(textureLoad(source, vec2i(), 0), vec4u(material.pick), vec3f(), 1.0);
        return vec4f(shade(surface, world_position(in.uv, 0.5)) + camera_motion(in.uv, 0.5).xyy, dpdx(in.uv.x));";
    let text = post(body) + "import zero::{gbuffer_material::*, lights::*, view::*};";
    assert_eq!(build(&text, PROPERTIES, &[]).1, []);
}

#[test]
fn only_pixel_shaders_of_full_screen_passes_are_linted() {
    let body = "{ var list: array<vec4f, 2>; return list[material.pick]; }";
    assert_eq!(attempt(&format!("fn fragment(in: FragmentData) -> vec4f {body}"), PROPERTIES, &[]).diagnostics, []);
    let text =
        format!("@vertex fn corner() -> @builtin(position) vec4f {body}{}{STAND_ALONE}", post("return vec4f();"));
    assert_eq!(lint_wgsl(Source { file: "other.wgsl", text: &text }, &Limits::default()), []);
    assert_eq!(lint_spirv("other.spv", &to_spirv(&text)), []);
}

#[test]
fn spirv_warnings_use_its_names_and_lines() {
    let bytes =
        to_spirv(&(post("var kept: array<f32, 9>; kept[material.pick] = 1.0;\nreturn vec4f(kept[2]);") + STAND_ALONE));
    let found = lint_spirv("other.spv", &bytes)[0].to_string();
    assert!(found.starts_with("other.wgsl:2") && found.contains("`kept`") && found.contains("36 bytes"), "{found}");
}

#[test]
fn damaged_spirv_is_refused_or_read_without_a_panic() {
    let bytes = to_spirv(
        &(post("if in.uv.x < 0.5 { return vec4f(); } var a: array<f32, 2>; return vec4f(dpdx(a[material.pick]));")
            + STAND_ALONE),
    );
    for length in (0..bytes.len()).step_by(2) {
        assert_eq!(lint_spirv("cut.spv", &bytes[..length])[0].code, Code::BadFile, "at {length}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut damaged = bytes.clone();
        (0..3).for_each(|_| damaged[random.usize(..bytes.len())] = random.u8(..70));
        assert!(lint_spirv("damaged.spv", &damaged).len() < 10);
    }
}

#[test]
fn glsl_is_linted_with_either_kind_of_debug_information_or_none() {
    let text = "#version 450
        layout(binding = 0) uniform sampler2D image; layout(binding = 1) uniform U { float gain; vec4 taps[8]; int n; } u;
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
        void main() {
            vec4 seen = texture(image, uv);
            if (u.gain <= 0.0) { color = vec4(0); return; }
            vec4 taps[8] = u.taps;
            if (uv.x < 0.5) { color = seen; return; }
            color = taps[u.n] * fwidth(uv.x);
        }";
    let clean =
        text.replace("texture(image, uv)", "uv.xyxy").replace("fwidth", "").replace("vec4 taps[8] = u.taps;", "");
    let folder = tempfile::tempdir().unwrap();
    let lint = |text: &str, debug: &str| {
        std::fs::write(folder.path().join("fx.frag"), text).unwrap();
        let mut glslang = std::process::Command::new("glslangValidator");
        let output = glslang.args(["-V", debug, "fx.frag"]).current_dir(folder.path()).output();
        assert!(output.unwrap_or_else(|why| panic!("cannot run glslangValidator: {why}")).status.success());
        places(&lint_spirv("frag.spv", &std::fs::read(folder.path().join("frag.spv")).unwrap()))
    };
    let expected = [(Code::LateEarlyOut, 6), (Code::LocalArray, 7), (Code::DerivativeAfterEarlyOut, 9)];
    for debug in ["-g", "-gVS", "-g0"] {
        let found = lint(text, debug);
        let mut expected = expected.iter().map(|&(code, line)| (code, if debug == "-g0" { 0 } else { line }));
        assert!(found.len() == 3 && expected.all(|each| found.contains(&each)), "{debug}: {found:?}");
        assert_eq!(lint(&clean.replace("taps[u.n]", "u.taps[u.n]"), debug), [], "{debug}");
    }
}
