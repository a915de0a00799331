//! The idle proof, on conditions built from all that it can follow. It must never prove both one and its opposite.

use framewright::{
    schema::{Blend, Format, Limits, ShaderSchema},
    shader::{FrameUniform, IdleInputs, IdleOutput, Source, compile},
};
use libfuzzer_sys::arbitrary::Unstructured;

use crate::input::pick;

const PROPERTIES: &str = "{ a: { type: float }, b: { type: float }, n: { type: int }, v: { type: vec3, count: 2 } }";
const HELPERS: &str = "var<private> kept: f32;
    fn choose(c: bool, x: f32) -> f32 { if c { kept += x; return x; } return kept; }
    fn cases(n: i32, x: f32) -> f32 { var y = x; switch n { case 0, 1: { y *= 2.0; } case 2: { break; } default: { return 1.0; } } return y; }
    fn rounds(n: i32, x: f32) -> f32 { var y = x; for (var i = 0; i < n; i++) { if y > 2.0 { return kept; } y += 1.0; } return y; }";
const VALUES: [f32; 12] = [0.0, -0.0, 1.0, -1.0, 0.5, 0.1, 3.0, 1e-40, 1e-10, 3e38, f32::INFINITY, f32::NAN];

/// The forms of a float, an integer, a vector and a condition. The first three of each have no parts.
#[rustfmt::skip]
const FORMS: [(char, &[&str]); 4] = [
    ('F', &["material.a", "material.b", "in.uv.x", "(F + F)", "(F - F)", "(F * F)", "(F / F)", "(F % F)", "(F * 0.5)",
        "(-F)", "f32(I)", "f32(B)", "abs(F)", "floor(F)", "ceil(F)", "round(F)", "fract(F)", "sign(F)", "sqrt(F)", "sin(F)",
        "exp2(F)", "log(F)", "saturate(F)", "pow(F, F)", "min(F, F)", "step(F, F)", "clamp(F, F, F)", "mix(F, F, F)",
        "smoothstep(F, F, F)", "fma(F, F, F)", "select(F, F, B)", "length(V)", "dot(V, V)", "V[I]", "bitcast<f32>(I)",
        "choose(B, F)", "rounds(I, F)", "cases(I, F)"]),
    ('I', &["material.n", "i32(frame.index)", "i32(in.position.x)", "(I + I)", "(I * I)", "(I / I)", "(I % I)", "(I & I)",
        "(I << u32(I))", "(I >> u32(I))", "(-I)", "(~I)", "abs(I)", "max(I, I)", "clamp(I, I, I)", "i32(F)", "i32(u32(F))"]),
    ('V', &["material.v[0]", "material.v[1].zxy", "in.position.xyz", "material.v[I]", "vec3f(F, 1.0, F)", "(V * F)",
        "(V + V)", "normalize(V)", "cross(V, V)", "max(V, V)", "(mat3x3f(V, V, V) * V)", "select(V, V, V > V)"]),
    ('B', &["(material.a > 0.0)", "(material.n == 0)", "(in.uv.y < 0.5)", "(F < F)", "(F >= F)", "(F == F)", "(F != 0.0)",
        "(I < I)", "(!B)", "(B && B)", "(B || B)", "(B != B)", "all(V == V)", "any(V < V)"]),
];

fn expand(form: &str, input: &mut Unstructured<'_>, depth: u32) -> String {
    let part = |letter: char| match FORMS.iter().find(|(kind, _)| *kind == letter) {
        Some((_, forms)) => expand(pick(input, if depth == 0 { &forms[..3] } else { forms }), input, depth.max(1) - 1),
        None => letter.into(),
    };
    form.chars().map(part).collect()
}

pub fn run(bytes: &[u8]) {
    let mut input = Unstructured::new(bytes);
    let condition = expand("B", &mut input, 4);
    let schema = ShaderSchema::parse("properties.yaml", PROPERTIES, &Limits::default()).unwrap();
    let shaders = ["", "!"].map(|not| {
        let body = format!("if {not}({condition}) {{ return vec4f(); }} return vec4f(1);");
        let text = format!("{HELPERS} fn fragment(in: ScreenData) -> vec4f {{ {body} }}");
        let compiled =
            compile(Source { file: "idle.wgsl", text: &text }, &schema, &mut |_| Ok(None), &Limits::default());
        compiled.shader.unwrap_or_else(|| panic!("{condition}: {:?}", compiled.diagnostics))
    });
    let outputs = [IdleOutput { blend: Blend::Additive, format: Format::Rgba16Float, same_slots: 0 }];
    let (layout, frame) = (&shaders[0].material, FrameUniform::default());
    for _ in 0..16 {
        let [a, b, v @ ..] = [(); 8].map(|()| pick(&mut input, &VALUES).to_bits());
        let n = pick(&mut input, &[0, 1, 2, -1, 32, i32::MIN, i32::MAX]) as u32;
        let mut material = layout.defaults().to_vec();
        for (property, words) in [&[a][..], &[b], &[n], &v].into_iter().enumerate() {
            layout.write(&mut material, property, words);
        }
        let inputs =
            IdleInputs { material: &material, frame: frame.as_bytes(), outputs: &outputs, ..Default::default() };
        let idle = shaders.each_ref().map(|shader| {
            let verdict = shader.idle.evaluate(&inputs);
            assert!(!shader.idle.explain(verdict).is_empty() && (shader.idle.is_possible() || !verdict.is_idle()));
            verdict.is_idle()
        });
        assert_ne!(idle, [true; 2], "{condition} with {material:?}");
    }
}
