//! The idle proof skips what it should, and never what it should not.

use framewright_compiler::shader::{CameraUniform, FrameUniform, IdleInputs, IdleOutput, Shader, Verdict, View};
use framewright_schema::{Blend, Blend::*, Format};
use glam::{Mat4, Vec2, Vec3};

use crate::{attempt, post, shader};

const PROPERTIES: &str = "a: { type: float }\nb: { type: float }\nc: { type: float }\npick: { type: uint }
slots: { type: vec4, count: 2, default: [[0, 0, 0, 0], [1, 1, 1, 1]] }
other: { type: texture }\nsource: { type: texture }\ndata: { type: buffer, element: u32, access: read_write }";
const HELPERS: &str = "
    var<private> flag: bool;
    var<workgroup> tile: u32;
    fn is_off(x: f32) -> bool { if x > 0.0 { return false; } return true; }
    fn leave_if(off: bool) { if off { discard; } }
    fn raise(to: ptr<function, f32>, uv: vec2f) { if uv.x < 0.5 { return; } *to = 1.0; flag = true; }
    fn search() -> f32 { for (var i = 0; i < 2; i++) { if i == 1 { return 1.0; } } flag = true; return 0.0; }
    fn count() -> bool { data[0] += 1u; return true; }";

fn output(blend: Blend) -> IdleOutput {
    IdleOutput { blend, format: Format::Rgba16Float, same_slots: 0b10 }
}

fn judge(shader: &Shader, values: [f32; 3], pick: u32, outputs: &[IdleOutput], writes_stencil: bool) -> Verdict {
    let mut material = shader.material.defaults().to_vec();
    for (property, word) in values.map(f32::to_bits).into_iter().chain([pick]).enumerate() {
        shader.material.write(&mut material, property, &[word]);
    }
    let view = View { view: Mat4::from_translation(Vec3::NEG_Y * 8.0), proj: Mat4::IDENTITY };
    let (camera, frame) =
        (CameraUniform::new(view, view, [4, 4], Vec2::ZERO), FrameUniform { index: 3, ..Default::default() });
    let verdict = shader.idle.evaluate(&IdleInputs {
        material: &material,
        camera: camera.as_bytes(),
        frame: frame.as_bytes(),
        outputs,
        unit_slots: 0b01,
        writes_stencil,
    });
    assert!(shader.idle.is_possible() || !verdict.is_idle());
    verdict
}

fn compiled(body: &str) -> Shader {
    shader(&(post(body) + HELPERS), PROPERTIES)
}

fn is_idle(shader: &Shader, values: [f32; 3], blend: Blend) -> bool {
    judge(shader, values, 0, &[output(blend)], false).is_idle()
}

#[test]
fn each_blend_has_its_own_identity() {
    for (color, idle_under) in [
        ("vec4f()", &[Alpha, Premultiplied, Additive][..]),
        ("vec4f(-0.0)", &[Alpha, Premultiplied, Additive]),
        ("vec4f(1, 1, 1, 0)", &[Alpha]),
        ("vec4f(1e6, 1, 1, 0)", &[Alpha]),
        ("vec4f(in.uv, 1, 0)", &[Alpha]),
        ("vec4f(0, 0, 0, 1)", &[]),
        ("vec4f(1)", &[Multiply]),
        ("vec4f(0.3, 0.7, 9, 1) * material.a", &[Alpha, Premultiplied, Additive]),
        ("mix(vec4f(1), vec4f(0.3), material.a)", &[Multiply]),
        ("in.position * material.a", &[]),
        ("textureLoad(source, vec2i(in.position.xy), 0)", &[Replace]),
        ("textureLoad(source, vec2i(vec2u(floor(in.position.xy))), 0).rgba", &[Replace]),
        ("textureLoad(source, vec2i(in.position.xy), 0).bgra", &[]),
        ("textureLoad(source, vec2i(in.position.yx), 0)", &[]),
        ("textureLoad(source, vec2i(in.position.xy) + 1, 0)", &[]),
        ("textureLoad(source, vec2i(in.position.xy), 1)", &[]),
        ("textureLoad(other, vec2i(in.position.xy), 0)", &[]),
        ("textureSample(source, other_sampler, in.uv)", &[Replace]),
        ("textureSampleLevel(source, source_sampler, in.uv, 0.0)", &[Replace]),
        ("textureSampleLevel(source, source_sampler, in.uv, 1.0)", &[]),
        ("textureSampleLevel(source, source_sampler, in.uv, select(0.0, 0.0, flag))", &[]),
        ("textureSample(source, source_sampler, in.uv, vec2i(1, 0))", &[]),
        ("textureSample(source, source_sampler, in.uv.yx)", &[]),
        ("floor(textureLoad(source, vec2i(in.position.xy), 0))", &[]),
    ] {
        let shader = compiled(&format!("return {color};"));
        for blend in [Replace, Alpha, Premultiplied, Additive, Multiply] {
            assert_eq!(is_idle(&shader, [0.0; 3], blend), idle_under.contains(&blend), "{color} under {blend}");
        }
    }
}

#[test]
fn early_outs_sleep_and_wake() {
    for leave in [
        "if material.a <= 0.0 || material.pick > 9u { return vec4f(); }",
        "if in.uv.x < 0.0 || material.a == 0.0 { discard; }",
        "if !(material.a > 0.0 && in.uv.x > 0.5) { return vec4f(); }",
        "if is_off(material.a) && frame.index % 2u == 1u && camera.position.y > 7.0 { return vec4f(); }",
        "leave_if(material.a < 0.001);",
        "if in.uv.x < 0.5 { discard; } if is_off(material.a) { return vec4f(); }",
        "var gain = 1.0; if material.a < 0.5 { gain = 0.0; } if gain == 0.0 { return vec4f(); }",
        "if all(material.slots[u32(material.a)] == vec4f()) { return vec4f(); }",
        "switch i32(material.a) { case 1, 2: { break; } default: { return vec4f(); } }",
        "var on = false; switch i32(material.a) { default: { if material.a < 0.5 { break; } on = true; } } if !on { discard; }",
        "if length(vec3f(material.a, material.b, 0.0)) * 0.3 < 0.01 { discard; }",
        "if smoothstep(0.25, 0.75, material.a) == 0.0 { discard; }",
        "if (camera.view * vec4f(0, material.a * 9.0, 0, 1)).y < 0.0 { discard; }",
        "if material.a > 0.0 { for (var i = 0; i < 2; i++) { data[i] = 1u; } } else { discard; }",
    ] {
        let shader = compiled(&format!("{leave}\nreturn vec4f(0.5);"));
        assert_eq!([0.0, 1.0].map(|a| is_idle(&shader, [a, 0.0, 0.0], Alpha)), [true, false], "{leave}");
        assert_eq!(shader.idle.reads_camera(), leave.contains("camera"));
    }
    let body = "var c = textureLoad(source, vec2u(in.position.xy), 0); if material.a != 0.0 { c.g *= 2.0; } return c;";
    assert_eq!([0.0, 1.0].map(|a| is_idle(&compiled(body), [a, 0.0, 0.0], Replace)), [true, false]);
}

/// `a` is 0 for off and 1 for on. `other` is an 8-bit texture, and `source` is the float target.
const WAYS_TO_SAY_OFF: [(Blend, &str); 26] = [
    (Alpha, "if material.a <= 0.0 { discard; } return SEEN;"),
    (Additive, "if material.a < 0.001 { return vec4f(); } return SEEN * material.a;"),
    (Additive, "return select(vec4f(), SEEN, material.a > 0.0);"),
    (Alpha, "return vec4f(SEEN.bgr, material.a);"),
    (Replace, "let c = SEEN; if material.a <= 0.0 { return c; } return c * 0.5;"),
    (Replace, "var c = SEEN; if material.a > 0.0 { c = vec4f(c.rgb * 2.0, c.a); } return c;"),
    (Alpha, "return vec4f(0, 0, 0, material.a * smoothstep(0.3, 0.8, length(in.uv - 0.5)));"),
    (Multiply, "return vec4f(vec3f(1.0 - material.a * dot(in.uv - 0.5, in.uv - 0.5)), 1);"),
    (
        Multiply,
        "let edge = in.uv * (1.0 - in.uv); return vec4f(mix(1.0, pow(saturate(edge.x * edge.y * 16.0), 0.25), material.a));",
    ),
    (Multiply, "return vec4f(1.0 - material.a * (0.5 + 0.5 * sin(in.position.y * 3.14 + frame.time)));"),
    (Multiply, "return vec4f(1.0 - material.a * f32(u32(in.position.y) % 2u));"),
    (Multiply, "return vec4f(1.0 - material.a * (floor(in.position.y) % 2.0));"),
    (Additive, "return vec4f(fract(sin(dot(in.position.xy, vec2f(12.9898, 78.233))) * 43758.5) - 0.5) * material.a;"),
    (
        Additive,
        "return vec4f(1, 0.8, 0.5, 0) * material.a * exp(-8.0 * distance(in.uv, vec2f(material.b, material.c)));",
    ),
    (Additive, "return vec4f(material.a / (1.0 + 20.0 * length(in.position.xy / vec2f(textureDimensions(source)))));"),
    (Additive, "return vec4f(step(1.0, SEEN.r) * material.a);"),
    (Premultiplied, "return textureSample(other, other_sampler, in.uv * 4.0) * material.a;"),
    (Alpha, "let c = textureSample(other, other_sampler, in.uv); return vec4f(c.rgb, saturate(c.a * material.a));"),
    (Replace, "let cover = material.a * (1.0 - in.uv.y); if cover < 0.004 { discard; } return vec4f(cover);"),
    (Replace, "if in.uv.x > material.a { discard; } return vec4f(0.5);"),
    (Additive, "var sum = vec4f(); for (var i = 0; i < i32(material.a); i++) { sum += SEEN; } return sum;"),
    (
        Replace,
        "var c = SEEN; var left = material.a; while left > 0.0 && c.r < 4.0 { c *= 1.5; left -= 0.25; } return c;",
    ),
    (Replace, "var c = SEEN; var i = 0.0; loop { if i >= material.a { break; } c = sqrt(c); i += 1.0; } return c;"),
    (Alpha, "var sum = vec3f(); for (var i = 0; i < 8; i++) { sum += SEEN.rgb; } return vec4f(sum / 8.0, material.a);"),
    // A float texel can be infinite, and these would then make it NaN.
    (Additive, "return SEEN * material.a;"),
    (Replace, "let c = SEEN; return mix(c, c.bgra, material.a);"),
];

#[test]
fn natural_ways_to_say_off_are_found_or_get_advice() {
    for (index, (blend, body)) in WAYS_TO_SAY_OFF.into_iter().enumerate() {
        let body = body.replace("SEEN", "textureSample(source, source_sampler, in.uv)");
        let shader = compiled(&body);
        let is_found = index < WAYS_TO_SAY_OFF.len() - 2;
        assert_eq!([0.0, 1.0].map(|a| is_idle(&shader, [a, 0.5, 0.5], blend)), [is_found, false], "{body}");
        if !is_found {
            let advice = "if material.a == 0.0 { discard; }";
            let reason = shader.idle.explain(judge(&shader, [0.0; 3], 0, &[output(blend)], false));
            assert!(reason.contains(advice) && reason.contains("infinite"), "{reason}");
            assert!(is_idle(&compiled(&format!("{advice} {body}")), [0.0; 3], blend));
        }
    }
}

#[test]
fn a_pass_that_is_on_reads_only_its_factor() {
    let shader = compiled("return vec4f(material.a * length(in.uv * camera.size - material.c * frame.time));");
    let [off, on] = [0.0, 1.0].map(|a| judge(&shader, [a, 0.0, 1.0], 0, &[output(Additive)], false));
    assert!(off.is_idle() && !off.is_lasting() && !on.is_idle() && on.is_lasting(), "{off:?} and {on:?}");
}

#[test]
fn in_doubt_the_pass_runs() {
    for (leave, values) in [
        ("if material.a != 0.0 { discard; }", [f32::NAN, 0.0, 0.0]),
        ("if !(material.a > 0.0) { discard; }", [f32::NAN, 0.0, 0.0]),
        ("if material.a > 0.0 { discard; }", [1e-40, 0.0, 0.0]),
        ("if material.a <= 0.0 { discard; }", [1e-40, 0.0, 0.0]),
        ("if material.a * 0.0 == 0.0 { discard; }", [f32::INFINITY, 0.0, 0.0]),
        ("if material.a * material.a > 0.0 { discard; }", [1e-20, 0.0, 0.0]),
        ("if material.a * 3.0 >= material.b { discard; }", [0.1, 0.1 * 3.0, 0.0]),
        ("if material.a + material.b + material.c > 0.5 { discard; }", [1e10, -1e10, 1.0]),
        ("if material.a + material.b < material.c { discard; }", [-1.0, 1.0, 1e-10]),
        ("if material.a / material.b == 1.0 { discard; }", [3.0, 3.0, 0.0]),
        ("if bitcast<u32>(material.a) == 0u { discard; }", [-0.0, 0.0, 0.0]),
        ("if material.slots[u32(material.a)].x == 1.0 { discard; }", [2.0, 0.0, 0.0]),
        ("if sin(material.a) < 2.0 { discard; }", [1e9, 0.0, 0.0]),
        ("if count() { discard; }", [0.0; 3]),
        ("if in.uv.x < 0.5 { data[0] = 1u; } discard;", [0.0; 3]),
        ("if in.uv.x < 0.5 { return vec4f(1); } discard;", [0.0; 3]),
        ("if data[0] == 0u { discard; }", [0.0; 3]),
        ("for (var i = 0; i < 2; i++) { if i == 1 { data[0] = 1u; } } discard;", [0.0; 3]),
        ("for (var i = 0; i < 2; i += i32(count())) {} discard;", [0.0; 3]),
        ("var x = 0.0; loop { if x > 0.0 { break; } raise(&x, in.uv); } if x == 0.0 || !flag { discard; }", [0.0; 3]),
        ("var x = 0; loop { if x == 1 { return vec4f(1); } x++; continuing { break if x > 1; } } discard;", [0.0; 3]),
        ("loop { break; continuing { leave_if(true); } }", [0.0; 3]),
        ("if search() == 0.0 || flag { discard; }", [0.0; 3]),
        ("if material.a * sqrt(in.uv.x - 0.5) == 0.0 { discard; }", [0.0; 3]),
        ("if material.a / (in.uv.x - 0.5) == 0.0 { discard; }", [0.0; 3]),
        ("if material.a * exp(in.position.x) == 0.0 { discard; }", [0.0; 3]),
        ("if material.a * normalize(in.uv - 0.5).x == 0.0 { discard; }", [0.0; 3]),
        ("if material.a * pow(in.uv.x - 0.5, 2.0) == 0.0 { discard; }", [0.0; 3]),
        ("if material.a * in.uv.x * material.b == 0.0 { discard; }", [0.0, f32::INFINITY, 0.0]),
        ("if material.a * saturate(textureLoad(source, vec2i(), 0).r) == 0.0 { discard; }", [0.0; 3]),
        ("if material.a * textureSample(other, other_sampler, in.uv / material.b).r == 0.0 { discard; }", [0.0; 3]),
        ("if in.uv.x - in.uv.y == material.a { discard; }", [0.0; 3]),
        ("var x = 0.0; raise(&x, in.uv); if x == 1.0 || flag { discard; }", [0.0; 3]),
        ("var x = 0.0; raise(&x, in.uv); if x == 0.0 || !flag { discard; }", [0.0; 3]),
        ("var v = vec4f(); v[u32(in.uv.x)] = 1.0; if v.x == 0.0 { discard; }", [0.0; 3]),
        ("if in.uv.x < 0.5 { leave_if(in.uv.y < 0.5); } else { discard; }", [0.0; 3]),
    ] {
        assert!(!is_idle(&compiled(&format!("{leave}\nreturn vec4f(0.5);")), values, Alpha), "{leave}");
    }
}

#[test]
fn every_output_the_format_and_the_stencil_count() {
    let text = "struct Out { @location(1) second: vec4f, @location(0) first: vec4f }
        fn fragment(in: ScreenData) -> Out { if material.a > 0.0 { discard; } var out: Out; out.second = vec4f(1, 1, 0, 0); return out; }";
    let shader = shader(text, PROPERTIES);
    let verdict = |a, format, stencil| {
        judge(&shader, [a, 0.0, 0.0], 0, &[output(Additive), IdleOutput { format, ..output(Multiply) }], stencil)
            .is_idle()
    };
    assert!(verdict(0.0, Format::Rg16Float, false) && verdict(1.0, Format::Rgba8UnormSrgb, true));
    assert!(!verdict(0.0, Format::Rgba16Float, false) && !verdict(0.0, Format::Rg16Float, true));
    for format in [Format::Rgba8UnormSrgb, Format::R32Float, Format::Rg32Float, Format::Rgba32Float] {
        let outputs = [IdleOutput { format, ..output(Alpha) }];
        assert!(judge(&compiled("return vec4f();"), [0.0; 3], 0, &outputs, false).is_idle(), "{format}");
        assert!(judge(&compiled("discard;"), [0.0; 3], 0, &outputs, false).is_idle(), "{format}");
    }
}

#[test]
fn a_compute_pass_is_idle_when_it_cannot_store() {
    let text = "@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
        tile = 1u; workgroupBarrier(); if id.x >= arrayLength(&data) { return; } if material.pick == 0u { return; } data[id.x] = tile; }";
    let shader = shader(&format!("{text}{HELPERS}"), PROPERTIES);
    assert_eq!([0, 1].map(|pick| judge(&shader, [0.0; 3], pick, &[], false).is_idle()), [true, false]);
}

#[test]
fn a_verdict_names_its_test() {
    let shader = compiled("if material.a <= 0.0 || material.pick > 9u {\nreturn vec4f(); }\nreturn in.position;");
    let words =
        [0.0, 1.0, f32::NAN].map(|a| shader.idle.explain(judge(&shader, [a, 0.0, 0.0], 0, &[output(Alpha)], false)));
    let test = "`material.a <= 0.0 || material.pick > 9u` (fx.shader/shader.wgsl:2)";
    assert_eq!(
        words[0],
        format!("{test} is true, so the shader returns what leaves its target as it is at fx.shader/shader.wgsl:3")
    );
    assert_eq!(
        words[1],
        format!(
            "{test} is false, so the shader may return a colour that changes its target at fx.shader/shader.wgsl:4"
        )
    );
    assert!(words[2].contains("could go either way"), "{}", words[2]);
    assert!(!compiled("if in.uv.x < 0.5 { discard; } return in.position;").idle.is_possible());
}

#[test]
fn an_early_out_is_proved_however_long_the_rest_is() {
    let rest: String =
        (1..400).map(|n| format!("if material.b * {n}.5 > material.c {{ return vec4f(); }}\n")).collect();
    let shader = compiled(&format!("if material.a == 0.0 {{ discard; }}\n{rest}return vec4f(1);"));
    assert_eq!([0.0, 1.0].map(|a| is_idle(&shader, [a, 0.0, 1.0], Alpha)), [true, false]);
}

/// How one GPU might evaluate floats.
#[derive(Clone, Copy)]
struct Device {
    rounds: bool,
    flushes: bool,
    reorders: bool,
}

type Evaluate<T> = Box<dyn Fn(Device, [f32; 3], f64) -> T>;

/// A random float expression over the uniforms and the pixel, as WGSL and as a function.
fn number(random: &mut fastrand::Rng, depth: u32) -> (String, Evaluate<f64>) {
    let settle = |device: Device, x: f64| {
        let x = if device.rounds { f64::from(x as f32) } else { x };
        if device.flushes && x.abs() < f64::from(f32::MIN_POSITIVE) { 0.0 } else { x }
    };
    if depth == 0 {
        let index = random.usize(..10);
        return match ["a", "b", "c"].get(index / 3) {
            Some(name) => (
                format!("material.{name}"),
                Box::new(move |device, values, _| settle(device, values[index / 3].into())),
            ),
            None => ("in.uv.x".into(), Box::new(|_, _, pixel| pixel)),
        };
    }
    let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| {
        let depth = random.u32(..depth);
        number(random, depth)
    });
    let form = random.usize(..8);
    let text = [
        format!("({a} + {b} - {c})"),
        format!("(({a} - {b}) * {c})"),
        format!("mix({a}, {b}, {c})"),
        format!("({a} / {b})"),
        format!("min({a}, abs({b}))"),
        format!("floor({a})"),
        format!("({a} * {b})"),
        format!("select({a}, {b}, {c} < 0.5)"),
    ];
    let evaluate = move |device: Device, values, pixel| {
        let ([a, b, c], r) = ([&x, &y, &z].map(|operand| operand(device, values, pixel)), |x| settle(device, x));
        r(match (form, device.reorders) {
            (0, false) => r(a + b) - c,
            (0, true) => a + r(b - c),
            (1, false) => r(a - b) * c,
            (1, true) => a * c - r(b * c),
            (2, false) => a + r(r(b - a) * c),
            (2, true) => r(a * r(1.0 - c)) + r(b * c),
            (3, false) => a / b,
            (3, true) => a * r(1.0 / b),
            (4, _) => a.min(b.abs()),
            (5, _) => a.floor(),
            (6, _) => a * b,
            _ => [a, b][usize::from(c < 0.5)],
        })
    };
    (text[form].clone(), Box::new(evaluate))
}

fn test(random: &mut fastrand::Rng) -> (String, Evaluate<bool>) {
    let ((a, x), (b, y), form) = (number(random, 2), number(random, 0), random.usize(..4));
    let evaluate = move |device, values, pixel| {
        let (a, b) = (x(device, values, pixel), y(device, values, pixel));
        [a < b, a >= b, a == b, a != b][form]
    };
    (format!("{a} {} {b}", ["<", ">=", "==", "!="][form]), Box::new(evaluate))
}

#[test]
fn what_is_proved_idle_is_idle_on_every_device_and_pixel() {
    const VALUES: [f32; 14] = [0.0, -0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 0.1, 0.3, 3.0, 1e-40, 1e-10, 1e10, f32::NAN];
    let mut random = fastrand::Rng::with_seed(3);
    let mut proved = 0;
    for _ in 0..150 {
        let [(a, first), (b, second), (c, third)] = [(); 3].map(|()| test(&mut random));
        let body = format!(
            "var out = vec4f(1); if {a} {{ if {b} {{ discard; }} }} else if {c} || {b} {{ out = vec4f(); }} return out;"
        );
        let shader = attempt(&post(&body), PROPERTIES, &[]).shader.unwrap();
        for values in (0..200).map(|_| [(); 3].map(|()| random.choice(VALUES).unwrap())) {
            if !is_idle(&shader, values, Additive) {
                continue;
            }
            proved += 1;
            for (bits, pixel) in
                (0..8).flat_map(|bits| [0.5 / 16384.0, 0.5, 1.0 - 0.5 / 16384.0].map(|pixel| (bits, pixel)))
            {
                let device = Device { rounds: bits & 1 != 0, flushes: bits & 2 != 0, reorders: bits & 4 != 0 };
                let [a, b, c] = [&first, &second, &third].map(|test| test(device, values, pixel));
                assert!(b || !a && c, "{body} with {values:?} on device {bits}");
            }
        }
    }
    assert!(proved > 2000, "only {proved} were proved");
}

#[test]
fn a_shader_never_discards_only_if_every_invocation_is_known_to_return() {
    for (test, a, never) in [
        ("if material.a <= 0.0 { discard; }", 1.0, true),
        ("if material.a <= 0.0 { discard; }", 0.0, false),
        ("if material.a <= 0.0 { discard; }", f32::NAN, false),
        ("leave_if(is_off(material.a));", 1.0, true),
        ("if material.a <= 0.0 || in.uv.x < 0.5 { discard; }", 1.0, false),
        ("if material.a <= 0.0 && in.uv.x < 0.5 { discard; }", 1.0, true),
        ("if material.a <= 0.0 && in.uv.x < 0.5 { discard; }", 0.0, false),
        ("if in.uv.x < 0.5 { return vec4f(); } if in.uv.y < 0.5 { discard; }", 1.0, false),
        ("data[0] = 1u; if in.uv.y < 0.5 { discard; }", 1.0, false),
        ("for (var i = 0.0; i < material.a; i += 1.0) { leave_if(in.uv.x < i); }", 2.0, false),
    ] {
        let verdict = judge(&compiled(&format!("{test} return vec4f(1.0);")), [a; 3], 0, &[output(Replace)], false);
        assert_eq!(verdict.never_discards(), never, "{test} at {a}");
    }
}
