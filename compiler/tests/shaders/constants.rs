//! `override`, `@if`, and the optional parts of WGSL.

use framewright_compiler::shader::{Compilation, Source, compile_variant};
use framewright_schema::{Constant, Limits};

use crate::{FILE, attempt, post, schema, shader};

fn variant(text: &str, constants: &[(&str, Constant)]) -> Compilation {
    let constants = constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    let mut read =
        |path: &str| Ok((path == "extra.wgsl").then(|| "@if(DEEP) const EXTRA = 1; @else const EXTRA = 2;".into()));
    let text = format!("{text}\n{}", post("return vec4f();"));
    compile_variant(Source { file: FILE, text: &text }, &schema(""), &constants, &mut read, &Limits::default())
}

/// Each text is valid WGSL only if the right parts are kept.
#[test]
fn conditions_apply_to_every_kind_of_node() {
    for text in [
        "@if(A) const X = 1; @elif(B) const X = 2; @else const X = 3; const_assert X == 1;",
        "@if(B) const X = 1; @elif(A && !B) const X = 2; @elif(A) const X = 3; const_assert X == 2;",
        "@if(B || (A && B) || !!B) const X = 1; @else const X = 3; const_assert X == 3;",
        "@if(A) import package::extra::EXTRA; @if(B) import package::{none::a, none::b}; const_assert EXTRA == 2;",
        "struct S { @if(B) a: array<Missing, 2>, b: f32, @if(B) @size(16) c: Missing } const X = S(1.0);",
        "fn f(@if(B) a: Missing, b: f32, @if(A) c: f32) {} fn g() { f(1.0, 2.0); }",
        "fn f() { @if(B) if a { b(); } else if c { d(); } else { e(); } @else { let x = 1; } }",
        "fn f() { @if(B) for (var i = 0; i < none; i++) {} @if(A) let x = 1; @if(B) { @if(A) none(); } _ = x; }",
        "fn f() { switch 1 { @if(B) case none: {} @if(A) default: {} } }",
        "@must_use @if(A) fn f() -> f32 { return 1.0; } @if(B) @compute @workgroup_size(1) fn main() {}",
        "@if(B) @must_use fn f() -> f32 {} @must_use @if(B) fn g() -> f32 {} const X = 1;",
    ] {
        let compiled = variant(text, &[("A", true.into())]);
        assert!(compiled.shader.is_some(), "{text}\n{:?}", compiled.diagnostics);
    }
}

#[test]
fn an_override_takes_a_value_of_its_type() {
    for (text, value) in [
        ("override X: u32 = 1; const_assert X == 4294967295u;", u32::MAX.into()),
        ("@id(3) override X = -1; const_assert X == i32(-2147483648);", i32::MIN.into()),
        ("override X = 1.5; override Y: f32 = X * 2.0; const_assert Y == 0.5f;", 0.25.into()),
        ("override X = 0x1fu; var<private> a: array<f32, X>; const_assert X == 3u;", 3.into()),
        ("override X = false; const_assert X;", true.into()),
        ("enable f16; override X = 1h; const_assert X == 2h;", 2.into()),
    ] {
        let compiled = variant(text, &[("X", value)]);
        assert!(compiled.shader.is_some() && compiled.misfits.is_empty(), "{text}\n{:?}", compiled.diagnostics);
    }
}

#[test]
fn errors_keep_their_lines_and_only_a_name_that_is_nowhere_is_unread() {
    let text = "@if(A) fn f() {\n@if(B) {}\n}\noverride X: f32 =\n1.0;\nconst Y = missing;";
    let compiled = variant(text, &[("B", true.into()), ("X", 2.into()), ("C", true.into())]);
    assert_eq!(compiled.diagnostics[0].location.as_ref().map(|at| (at.line, at.column)), Some((6, 11)));
    assert!(matches!(&compiled.misfits[..], [unread] if unread.message.contains("`C`")), "{:?}", compiled.misfits);
    assert!(variant("@if(A) import package::extra::EXTRA;", &[("DEEP", true.into())]).misfits.is_empty());
    for (text, words) in [
        ("@else const X = 1;", "right after"),
        ("@if(A) @if(B) const X = 1;", "join the conditions"),
        ("fn f() { @if(A) }", "nothing after it"),
        ("const A = 1; override X = A;", "one of the types"),
    ] {
        assert!(variant(text, &[]).diagnostics[0].message.contains(words), "{text}");
    }
}

#[test]
fn half_floats_subgroups_and_sampler_options_give_valid_code() {
    let half = "enable f16, subgroups;\nfn fragment(in: ScreenData) -> vec4h { return vec4h(f16(in.uv.x)); }";
    let wave = "enable subgroups; @compute @workgroup_size(64) fn main(@builtin(subgroup_invocation_id) lane: u32) {
        subgroupBarrier(); sums[lane] = subgroupAdd(lane) + subgroupBallot(lane > 2u).x + quadSwapX(lane); }";
    let packed = post("return vec4f(unpack2x16float(pack2x16float(in.uv)), 0, 1);");
    let sums = "sums: { type: buffer, element: u32, access: read_write }";
    let uses = [half, wave, &packed]
        .map(|text| shader(text, sums))
        .map(|it| [it.program().uses_f16(), it.program().uses_subgroups()]);
    assert_eq!(uses, [[true, false], [false, true], [false, false]]);
    let refused = attempt(half, "halves: { type: buffer, element: vec2h }", &[]);
    assert!(refused.diagnostics[0].message.contains("pack2x16float"), "{:?}", refused.diagnostics);

    let slots =
        "color: { type: texture, multisampled: true }\ndepth: { type: texture, sample: depth, multisampled: true }";
    shader(
        &post("let at = vec2i(in.position.xy); return textureLoad(color, at, at.x) * textureLoad(depth, at, 0);"),
        slots,
    );
}
