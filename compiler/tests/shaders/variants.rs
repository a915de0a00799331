//! What a program asks of a device, and how it is fitted to one pipeline.

use framewright_compiler::shader::{Fit, Identity, Variant};
use framewright_schema::{Blend, Format, Keyword};

use crate::{disassemble, post, shader, validate};

#[test]
fn packed_integers_need_no_capability() {
    let body = "let v = vec4i(in.position); let u = vec4u(in.position);
        let a = pack4xI8(v) ^ pack4xI8Clamp(v); let b = pack4xU8(u) ^ pack4xU8Clamp(u) ^ pack2x16float(in.uv);
        return vec4f(unpack4xI8(a) + dot4I8Packed(a, b)) + vec4f(unpack4xU8(b) + dot4U8Packed(a, b)) + quantizeToF16(in.uv.x);";
    let code = disassemble(&shader(&post(body), "").program().fragment);
    assert_eq!(code.lines().filter(|line| line.contains("OpCapability")).collect::<Vec<_>>(), ["OpCapability Shader"]);
}

#[test]
fn optional_features_can_be_done_without() {
    let lacking = Variant { lacks_demote: true, lacks_workgroup_zeroing: true, ..Variant::default() };
    let pixels = shader(&post("if in.uv.x < 0.5 { discard; } return vec4f(dpdx(in.uv.y));"), "");
    let code = disassemble(&pixels.program().variant(&lacking).fragment);
    assert!(code.contains("OpKill") && !code.to_lowercase().contains("demote"), "{code}");

    let text = "var<workgroup> tile: array<u32, 4>; @compute @workgroup_size(4) fn main() { out[0] = tile[1]; }";
    let groups = shader(text, "out: { type: buffer, element: u32, access: write }");
    let [native, stored] = [Variant::default(), lacking].map(|it| disassemble(&groups.program().variant(&it).compute));
    let is_initialised = |code: &str| code.lines().any(|it| it.contains("OpVariable") && it.contains("Workgroup %"));
    assert!(is_initialised(&native) && !is_initialised(&stored) && stored.contains("OpControlBarrier"), "{stored}");
}

#[test]
fn every_blend_can_drop_its_identity() {
    let text = "struct Out { @location(0) color: vec4f, @location(1) id: u32 }
        fn fragment(in: ScreenData) -> Out { return Out(textureLoad(colors, vec2i(), 0), textureLoad(ids, vec2i(), 0).r); }";
    let shader = shader(text, "colors: { type: texture }\nids: { type: texture, sample: uint }");
    for &blend in Blend::ALL {
        let identities = [
            Identity { blend, format: Format::Rg16Float, binding: 0 },
            Identity { blend: Blend::Replace, format: Format::R32Uint, binding: 1 },
        ];
        let code = shader.program().variant(&Variant { identities: &identities, ..Variant::default() }).fragment;
        assert!(disassemble(&code).contains("OpKill"), "{blend}");
        validate(&code.unwrap(), false);
    }
}

#[test]
fn only_a_load_at_the_own_pixel_can_lose_its_clamp() {
    for (body, is_own) in [
        ("return textureLoad(source, vec2i(in.position.xy), 0);", true),
        ("let at = vec2u(in.position.xy); return at_pixel(at) + at_pixel(at);", true),
        ("let at = vec2u(in.position.xy); return at_pixel(at) + at_pixel(at + 1u);", false),
        ("return textureLoad(source, vec2i(in.position.yx), 0);", false),
        ("return textureLoad(source, vec2i(in.position.xy) + 1, 0);", false),
        ("return textureLoad(source, vec2i(in.position.xy), 1);", false),
        ("return textureLoad(source, vec2i(clamp(in.position.xy, vec2f(), vec2f(9))), 0);", false),
        ("var moved = in; moved.position.x += 1.0; return textureLoad(source, vec2i(moved.position.xy), 0);", false),
        ("return dpdx(textureLoad(source, vec2i(in.position.xy), 0));", false),
    ] {
        let text = post(body) + "fn at_pixel(at: vec2u) -> vec4f { return textureLoad(source, at, 0); }";
        let shader = shader(&text, "source: { type: texture }");
        let program = shader.program();
        let code = |optimised, covering| {
            program
                .variant(&Variant { optimised, fit: Fit { covering, ..Fit::default() }, ..Variant::default() })
                .fragment
        };
        assert_eq!(
            (program.footprint.own_pixel_only() == 1 && !program.footprint.derives, code(true, 1) != program.fragment),
            (is_own, is_own),
            "{body}"
        );
        assert!(code(true, 0) == program.fragment && code(false, 1) == program.fragment, "{body}");
    }
}

#[test]
fn discards_that_are_never_reached_get_constant_conditions() {
    let body = "if material.a < 0.0 { discard; } if material.a < 1.0 { } else { discard; }
        if in.uv.x < 0.5 { return vec4f(); } return vec4f(1.0);";
    let shader = shader(&post(body), "a: { type: float }");
    let conditions = |never_discards| {
        let variant = Variant { fit: Fit { never_discards, ..Fit::default() }, ..Variant::default() };
        let code = shader.program().variant(&variant).fragment;
        let text = disassemble(&code);
        validate(&code.unwrap(), false);
        ["OpConstantFalse", "OpConstantTrue"].map(|constant| {
            let ids = text.lines().filter(|line| line.contains(constant)).filter_map(|line| line.split(' ').next());
            ids.map(|id| text.matches(&format!("OpBranchConditional {id} ")).count()).sum::<usize>()
        })
    };
    assert_eq!([conditions(false), conditions(true)], [[0, 0], [1, 1]]);
}
