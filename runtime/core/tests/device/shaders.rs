//! What shaders compute at the edges: stray coordinates, odd values under an identity, and packed integers.

use framewright::{
    ChannelSource, GpuOptions, Renderer,
    assets::{ImageKind, TextureData},
    feature::Runtime,
    graph::Status,
    pass::{BufferDesc, Dispatch, Pass, TargetDesc},
    project::Project,
    schema::{Blend, Channel, Format, Phase, Value},
};
use framewright_vulkan::{Features, Gpu};

use crate::{add_shader, bits, chaos, draw};

fn renderer(format: Format) -> Renderer {
    let mut renderer = chaos::renderer(Project::in_memory(), Default::default(), true);
    renderer.channels[Channel::Shaded] = ChannelSource::Transient(format);
    renderer
}

fn post(renderer: &mut Renderer, name: &str, body: &str, properties: &str) -> Pass {
    let wgsl = format!("fn fragment(in: ScreenData) -> vec4f {{ {body} }}");
    Pass::fragment(Phase::AfterLighting, add_shader(renderer, name, &wgsl, properties)).name(name)
}

/// Draws each case in a pixel of its own. In them `one` is 1, which no compiler can know.
fn assert_values(renderer: &mut Renderer, cases: &[(&str, i32)], properties: &str, passes: impl Fn(Pass) -> Vec<Pass>) {
    let arms =
        cases.iter().enumerate().map(|(index, (code, _))| format!("case {index}: {{ return vec4f(f32({code})); }}"));
    let arms: String = arms.collect();
    let body =
        format!("let one = i32(in.position.y + 1.0); switch i32(in.position.x) {{ {arms} default: {{ discard; }} }}");
    let passes = passes(post(renderer, "cases", &body, properties).output(Channel::Shaded, Blend::Replace));
    for reference in [false, true] {
        renderer.options.graph.reference = reference;
        let pixels = draw(renderer, [cases.len() as u32, 1], 0, &passes);
        for ((code, expected), pixel) in cases.iter().zip(pixels) {
            assert_eq!(pixel[0], *expected as f32, "{code}");
        }
    }
}

/// A texture of 4 by 4 by 4 with two mips, whose texels spell their mip, z, y and x as digits.
fn numbered(renderer: &mut Renderer, kind: ImageKind) -> Value {
    let size = [4, 4, if kind == ImageKind::D2 { 1 } else { 4 }];
    let mut pixels = Vec::new();
    for mip in 0..2 {
        let [width, height, depth] = kind.mip_size(size, mip);
        let number = |at| mip * 1000 + at / (width * height) * 100 + at / width % height * 10 + at % width;
        pixels.extend((0..width * height * depth).flat_map(|at| (number(at) as f32).to_ne_bytes()));
    }
    let data = TextureData { format: Format::R32Float, size, kind, mips: 2, pixels, sampler: None };
    Value::Texture(renderer.runtime.assets.add_texture("numbered", data).unwrap())
}

#[test]
fn a_stray_read_gives_the_nearest_texel_or_element() {
    let mut renderer = renderer(Format::Rgba32Float);
    let [plane, layers, volume] =
        [ImageKind::D2, ImageKind::Array, ImageKind::D3].map(|it| numbered(&mut renderer, it));
    let cases = [
        ("textureLoad(plane, vec2i(-one, 2), 0).r", 20),
        ("textureLoad(plane, vec2i(9, -2147483647 - one), 0).r", 3),
        ("textureLoad(plane, vec2u(u32(-one), 1u), 0).r", 13),
        ("textureLoad(plane, vec2i(3), -one).r", 33),
        ("textureLoad(plane, vec2i(-one, 3), 5 * one).r", 1010),
        ("textureLoad(plane, vec2u(3u), u32(-one)).r", 1011),
        ("textureLoad(plane, vec2i(3), 7 - i32(in.position.x)).r", 1011),
        ("textureLoad(plane, vec2i(3), 7 - i32(in.position.x)).r", 33),
        ("textureDimensions(plane, -one).x + 10 * textureDimensions(plane, 9 * one).x", 24),
        ("textureLoad(layers, vec2i(-one, 1), -one, 0).r", 10),
        ("textureLoad(layers, vec2u(1u), -one, 0).r", 11),
        ("textureLoad(layers, vec2i(1), 4294967294u + u32(one), one).r", 1311),
        ("textureLoad(volume, vec3i(1, 9, -one), 0).r", 31),
        ("textureLoad(volume, vec3i(9), one).r", 1111),
        ("textureLoad(stored, vec2i(-one, 9)).r", 10),
        ("textureLoad(stored, vec2i(9, -one)).r", 1),
        ("material.list[-one] + 10 * material.list[9 * one]", 31),
        ("array(1, 2, 3)[-one] + 10 * vec3i(1, 2, 3)[-one] + 100 * array(1, 2, 3)[u32(-one)]", 311),
    ];
    // Its stray stores must be dropped, or they would cover the numbers.
    let fill = "@compute @workgroup_size(1) fn main() {
        for (var at = 0; at < 4; at++) { textureStore(out, vec2i(at % 2, at / 2), vec4f(f32(at / 2 * 10 + at % 2))); }
        for (var at = -1; at < 3; at += 3) { textureStore(out, vec2i(at, 0), vec4f(7)); textureStore(out, vec2i(0, at), vec4f(7)); }
    }";
    let fill = add_shader(&mut renderer, "fill", fill, "out: { type: texture, access: write, format: r32float }");
    let desc = TargetDesc { format: Format::R32Float, size: Some([2, 2]), ..TargetDesc::default() };
    let stored = renderer.declare("stored", desc).unwrap();
    let fill = Pass::compute(Phase::AfterOpaque, fill).input("out", stored).dispatch(Dispatch::Groups([1; 3]));
    let properties =
        "plane: { type: texture }\nlayers: { type: texture_array }\nvolume: { type: texture, dimension: 3d }
stored: { type: texture, access: read_write, format: r32float }\nlist: { type: int, count: 3, default: [1, 2, 3] }";
    assert_values(&mut renderer, &cases, properties, |pass| {
        let pass = pass.property("plane", plane.clone()).property("layers", layers.clone());
        vec![fill.clone(), pass.property("volume", volume.clone()).input("stored", stored)]
    });
}

#[test]
fn a_load_at_the_own_pixel_of_a_smaller_image_is_still_clamped() {
    let mut renderer = renderer(Format::Rgba32Float);
    let ramp = post(&mut renderer, "ramp", "return in.position;", "");
    let load = post(
        &mut renderer,
        "load",
        "return textureLoad(source, vec2i(in.position.xy), 0);",
        "source: { type: texture }",
    );
    let mut declare = |name, desc| renderer.declare(name, desc).unwrap();
    let chain = declare("chain", TargetDesc { mips: 2, ..TargetDesc::default() });
    let half = declare("half", TargetDesc { scale: Some(0.5), ..TargetDesc::default() });
    let fixed = declare("fixed", TargetDesc { size: Some([3, 3]), ..TargetDesc::default() });
    for (source, last) in [(chain.mip(0), 7.5), (chain.mip(1), 3.5), (half, 3.5), (fixed, 2.5)] {
        let show = load.clone().input("source", source).output(Channel::Shaded, Blend::Replace);
        let pixels = draw(&mut renderer, [8, 8], 0, &[ramp.clone().output(source, Blend::Replace), show]);
        assert_eq!(pixels[63][..2], [last; 2]);
    }
}

#[test]
fn packed_integers_work_with_no_device_feature() {
    let cases = [
        ("pack4xI8(vec4i(-one, 258, 3, 0))", 0x0003_02ff),
        ("pack4xU8(vec4u(u32(one), 258u, 3u, 0u))", 0x0003_0201),
        ("pack4xI8Clamp(vec4i(-200 * one, 200, 3, 0))", 0x0003_7f80),
        ("pack4xU8Clamp(vec4u(u32(one), 300u, 3u, 0u))", 0x0003_ff01),
        ("dot(unpack4xI8(0xfe0302feu + u32(one)), vec4i(1, 10, 100, 1000))", -1681),
        ("dot(unpack4xU8(0xfe0302feu + u32(one)), vec4u(1u, 10u, 100u, 1000u))", 254_575),
        ("dot4I8Packed(0xfe0302feu + u32(one), 0x01ff0a01u)", 14),
        ("dot4U8Packed(0xfe0302feu + u32(one), 0x01ff0a01u)", 1294),
    ];
    assert_values(&mut renderer(Format::Rgba32Float), &cases, "", |pass| vec![pass]);
}

#[test]
fn a_device_needs_neither_helper_invocations_nor_zeroed_workgroup_memory() {
    crate::turn::wait_for_the_layer();
    let options = GpuOptions { validate: true, ..GpuOptions::default() };
    let without = Features::DEMOTE_TO_HELPER_INVOCATION | Features::ZERO_INITIALIZE_WORKGROUP_MEMORY;
    let gpu = Gpu::new(&framewright_vulkan::GpuOptions { without, ..options.for_device() }).unwrap();
    let mut renderer = Renderer::owning(Runtime::new(Project::in_memory(), Default::default()), gpu, &options).unwrap();
    let count = "var<workgroup> tally: array<atomic<u32>, 2>;
        @compute @workgroup_size(32) fn main() {
            atomicAdd(&tally[1], 1u); workgroupBarrier(); atomicMax(&out[0], atomicLoad(&tally[1]));
        }";
    let count = add_shader(
        &mut renderer,
        "count",
        count,
        "out: { type: buffer, element: \"atomic<u32>\", access: read_write }",
    );
    let most = renderer.declare("most", BufferDesc { size: 4, ..BufferDesc::default() }).unwrap();
    let count = Pass::compute(Phase::AfterOpaque, count).input("out", most).dispatch(Dispatch::Groups([64, 1, 1]));
    let cases = [("most[0]", 32), ("0.0 * step(0.0, dpdx(in.uv.x))", 0)];
    assert_values(&mut renderer, &cases, "most: { type: buffer, element: u32 }", |pass| {
        vec![count.clone(), pass.input("most", most)]
    });
}

/// −0, both infinities, two NaNs, denormals of 32 and of 16 bits, and two ordinary numbers.
const ODD_VALUES: &str = "let odd = array(0x80000000u, 0x7f800000u, 0xff800000u, 0x7fc00000u, 0xffa02000u, 0x00000123u,
    0x35000000u, 0xbf800000u, 0x3d123456u);
    let at = u32(in.position.x + 2.0 * in.position.y);
    return bitcast<vec4f>(vec4u(odd[at % 9u], odd[(at + 1u) % 9u], odd[(at + 2u) % 9u], odd[(at + 3u) % 9u]));";

#[test]
fn an_identity_keeps_every_bit_whether_it_is_drawn_or_skipped() {
    let mut renderer = renderer(Format::Rgba32Float);
    let ground = post(&mut renderer, "ground", ODD_VALUES, "");
    let fill = post(&mut renderer, "fill", "return material.value;", "value: { type: vec4 }");
    let body = "let texel = textureLoad(source, vec2i(in.position.xy), 0);
        if material.on == 0u { return texel; } return texel * 2.0;";
    let load = post(&mut renderer, "load", body, "source: { type: texture }\non: { type: bool }");
    for format in [Format::Rgba16Float, Format::Rgba32Float, Format::Rg11b10Ufloat, Format::Rgba8UnormSrgb] {
        let target = renderer.declare(&format.to_string(), TargetDesc { format, ..TargetDesc::default() }).unwrap();
        let ground = ground.clone().output(target, Blend::Replace);
        let show = load.clone().input("source", target).output(Channel::Shaded, Blend::Replace);
        let expected = bits(&draw(&mut renderer, [16, 8], 0, &[ground.clone(), show.clone()]));
        for (pass, blend) in [
            (fill.clone().property("value", [0.3, f32::INFINITY, 1e30, 0.0]), Blend::Alpha),
            (fill.clone().property("value", [0.0; 4]), Blend::Premultiplied),
            (fill.clone().property("value", [0.0, -0.0, 0.0, 0.0]), Blend::Additive),
            (fill.clone().property("value", [1.0; 4]), Blend::Multiply),
            (load.clone().input("source", target), Blend::Replace),
        ] {
            let passes = [ground.clone(), pass.name("tested").output(target, blend), show.clone()];
            for (reference, status) in [(true, Status::Ran), (false, Status::Idle)] {
                renderer.options.graph.reference = reference;
                let actual = bits(&draw(&mut renderer, [16, 8], 0, &passes));
                assert!(actual == expected, "{blend} into {format}, {status:?}: {actual:x?}");
                assert!(renderer.passes().iter().any(|pass| pass.name == "tested" && pass.status == status), "{blend}");
            }
        }
    }
}

#[test]
fn a_pixel_outside_a_box_keeps_every_bit_with_or_without_its_scissor() {
    let mut renderer = renderer(Format::Rgba16Float);
    let ground = post(&mut renderer, "ground", ODD_VALUES, "").output(Channel::Shaded, Blend::Replace);
    let boxed = post(&mut renderer, "boxed", "return vec4f(f32(in.position.x > 99.0));", "").bounds([0.0; 3], [0.1; 3]);
    let passes = [ground, boxed.output(Channel::Shaded, Blend::Alpha)];
    let [optimised, reference] = [false, true].map(|reference| {
        renderer.options.graph.reference = reference;
        bits(&draw(&mut renderer, [16, 8], 0, &passes))
    });
    assert_eq!(optimised, reference);
}
