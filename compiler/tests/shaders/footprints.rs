//! Which texels a shader touches, and the rewrites that rest on that.

use framewright_compiler::shader::{
    Fit, Footprint, Identity, Link, Pins, Program, Resource, Rounding, Variant, Wire, fuse,
};
use framewright_schema::{Blend, Format, Keyword};

use crate::{disassemble, post, shader, validate};

const SOURCE: &str = "source: { type: texture }\nk: { type: float }";
const HERE: &str = "textureLoad(source, vec2i(in.position.xy), 0)";

fn program(text: &str, properties: &str) -> (Program, u32) {
    let program = shader(text, properties).program().clone();
    let binding = program.bindings.iter().find(|it| it.resource == Resource::Texture(0)).map_or(0, |it| it.binding);
    (program, binding)
}

fn fitted(program: &Program, fit: Fit) -> Program {
    let program = program.variant(&Variant { optimised: true, fit, ..Variant::default() });
    validate(program.fragment.as_ref().unwrap(), false);
    program
}

#[test]
fn own_pixel_reads_are_found_however_they_are_spelt() {
    let helpers = "fn pixel(in: ScreenData) -> vec2i { return vec2i(in.position.xy); }
        fn fetch(from_: texture_2d<f32>, at: vec2i) -> vec4f { return textureLoad(from_, at, 0); }";
    for (body, is_own) in [
        ("return textureLoad(source, vec2i(i32(in.position.x), i32(in.position.y)), 0);", true),
        ("return textureLoad(source, vec2i(vec2u(floor(in.position.xy))), 0);", true),
        ("return fetch(source, pixel(in));", true),
        ("var uv = in.uv; return textureSample(source, source_sampler, uv);", true),
        ("return textureSampleLevel(source, source_sampler, in.uv, 0.0);", true),
        ("return textureLoad(source, vec2i(i32(in.position.y), i32(in.position.x)), 0);", false),
        ("return fetch(source, pixel(in)) + fetch(other, pixel(in));", false),
        (
            "var uv = in.uv; if material.k > 0.0 { uv.x += 0.1; } return textureSample(source, source_sampler, uv);",
            false,
        ),
        ("var uv: vec2f; if material.k > 0.0 { uv = in.uv; } return textureSample(source, source_sampler, uv);", false),
        ("return textureSample(source, source_sampler, in.uv, vec2i(1, 0));", false),
        ("return textureSampleLevel(source, source_sampler, in.uv, 1.0);", false),
        ("return textureSampleBias(source, source_sampler, in.uv, 1.0);", false),
        ("return textureGather(0, source, source_sampler, in.uv);", false),
    ] {
        let (program, binding) = program(&(post(body) + helpers), &format!("{SOURCE}\nother: {{ type: texture }}"));
        assert_eq!(program.footprint.own_pixel_only() >> binding & 1 == 1, is_own, "{body}");
    }
}

#[test]
fn a_sample_at_uv_of_an_image_of_the_targets_size_is_a_load_in_every_mode() {
    let (program, binding) = program(&post("return textureSample(source, source_sampler, in.uv);"), SOURCE);
    assert!(program.footprint.derives(0) && !program.footprint.derives(1 << binding));
    for optimised in [false, true] {
        let fit = Fit { same_size: 1 << binding, covering: 1 << binding, ..Fit::default() };
        let code = program.variant(&Variant { optimised, fit, ..Variant::default() }).fragment;
        validate(code.as_ref().unwrap(), false);
        let code = disassemble(&code);
        assert!(code.contains("OpImageFetch") && !code.contains("OpImageSample"), "{code}");
    }
}

#[test]
fn a_mesh_reads_its_own_pixel_too() {
    let (program, binding) = program(&format!("fn fragment(in: FragmentData) -> vec4f {{ return {HERE}; }}"), SOURCE);
    assert_eq!(program.footprint.own_pixel_only(), 1 << binding);
    let text = "fn fragment(in: FragmentData) -> vec4f { return textureSample(source, source_sampler, in.uv); }";
    assert_eq!(self::program(text, SOURCE).0.footprint.own_pixel_only(), 0);
}

#[test]
fn a_dispatch_fills_an_image_if_only_its_edge_keeps_it_from_a_store() {
    let store = "textureStore(result, id.xy, vec4f());";
    for (body, fills) in [
        (store.to_owned(), true),
        (format!("if any(id.xy >= size) {{ return; }} {store}"), true),
        (format!("if id.x >= size.x || id.y >= size.y {{ return; }} {store}"), true),
        (format!("if all(vec2i(id.xy) < vec2i(size)) {{ {store} }}"), true),
        (format!("if id.x % 2u == 0u {{ {store} }} else {{ {store} }}"), true),
        (format!("for (var i = 0u; i < id.x; i++) {{ }} {store}"), true),
        (format!("if id.x >= size.y {{ return; }} {store}"), false),
        (format!("if any(id.xy >= size - 1u) {{ return; }} {store}"), false),
        (format!("if id.x >= size.x || id.y > 9u {{ return; }} {store}"), false),
        (format!("for (var i = 0u; i < id.x; i++) {{ {store} }}"), false),
        ("textureStore(result, id.yx, vec4f());".to_owned(), false),
    ] {
        let main = "@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u)";
        let text = format!("{main} {{ let size = textureDimensions(result); {body} }}");
        let Footprint { filled, .. } =
            program(&text, "result: { type: texture, access: write, format: rgba16float }").0.footprint;
        assert_eq!(filled == 1, fills, "{body}");
    }
}

#[test]
fn a_discard_becomes_the_old_pixel_unless_a_loop_needs_it() {
    for (body, can) in [
        ("if material.k < 0.0 { discard; } return HERE;", true),
        ("if in.uv.x < 0.5 { discard; } return dpdx(HERE);", true),
        ("return checked(HERE);", true),
        ("var c = HERE; loop { c *= 2.0; if c.x > 9.0 { discard; } if c.y > 9.0 { break; } } return c;", true),
        ("var c = HERE; loop { c = checked(c - 1.0); } return c;", false),
    ] {
        let helper = "fn checked(c: vec4f) -> vec4f { if c.a < 0.0 { discard; } return c; }";
        let (program, binding) = program(&(post(&body.replace("HERE", HERE)) + helper), SOURCE);
        assert_eq!(program.can_outlive_discard, can, "{body}");
        for &blend in Blend::ALL {
            let blends = Some(Identity { blend, format: Format::Rgba16Float, binding });
            let code = fitted(&program, Fit { blends, passes_through: Some(binding as u8), ..Fit::default() }).fragment;
            assert!(!["OpKill", "OpDemote"].iter().any(|op| disassemble(&code).contains(op)), "{body}");
            // Only a load that comes first can stand for the shader's own.
            let text = disassemble(&code);
            let main = text
                .split("OpFunctionEnd")
                .find(|it| it.contains("OpReturn\n") && it.contains("OpImageFetch"))
                .unwrap();
            assert!(main.rfind("OpImageFetch").unwrap() < main.find("OpFunctionCall").unwrap(), "{body}");
        }
    }
}

#[test]
fn a_pinned_shader_has_an_fma_for_each_product_that_only_a_sum_uses() {
    for (body, count) in [
        ("return c * k + c;", 1),
        ("return c * c - k;", 1),
        ("return 1.0 - c * c;", 1),
        ("return mix(c, c.wzyx, k);", 1),
        ("return vec4f(dot(c, c));", 3),
        ("return camera.view * c;", 3),
        ("let t = c * k; return t - floor(t);", 0),
    ] {
        let (program, _) = program(&post(&format!("let c = {HERE}; let k = material.k; {body}")), SOURCE);
        let code = fitted(&program, Fit { pins: Some(Pins::default()), ..Fit::default() }).fragment;
        assert_eq!(disassemble(&code).matches(" Fma ").count(), count, "{body}");
    }
}

#[test]
fn fused_shaders_are_one_valid_module_that_loads_only_the_first_input() {
    let texts = [
        post(&format!("if material.k == 1.0 {{ discard; }} return {HERE} * frame.time;")),
        format!("fn fragment(in: ScreenData) -> f32 {{ return {HERE}.r + in.uv.x * material.k; }}"),
        post("return sqrt(textureSample(source, source_sampler, in.uv)) * camera.near;"),
    ];
    let (mut programs, mut wires, mut next) = (Vec::new(), Vec::new(), 0..);
    for (index, text) in (0_u8..).zip(&texts) {
        let (program, binding) = program(text, SOURCE);
        let output = [Some(Rounding::Half), Some(Rounding::Byte), None][usize::from(index)];
        let pins = Some(Pins { output, bytes: u32::from(index == 2) << binding });
        let (own, passes_through) = (1 << binding, program.discards.then_some(binding as u8));
        programs.push(fitted(&program, Fit { same_size: own, covering: own, passes_through, pins, ..Fit::default() }));
        let source = |at| index.checked_sub(1).filter(|_| at == binding);
        wires.push(Vec::from_iter(
            program.bindings.iter().map(|it| Wire { binding: next.next().unwrap(), source: source(it.binding) }),
        ));
    }
    let links = programs.iter().zip(&wires).zip([4, 1, 4]).map(|((program, wires), components)| Link {
        program,
        wires,
        components,
    });
    let fused = fuse(&links.collect::<Vec<_>>()).unwrap();
    validate(fused.fragment.as_ref().unwrap(), false);
    let code = disassemble(&fused.fragment);
    // The first pass loads its pixel once for the author, and once to pass it through.
    assert_eq!(code.matches("OpImageFetch").count(), 2, "{code}");
    assert_eq!(fused.bindings.len(), wires.concat().len());
    assert!(code.contains("NoContraction") && code.contains("PackHalf2x16") && code.contains("PackUnorm4x8"));
}
