//! What each kind of shader compiles to.

use framewright_compiler::shader::{
    Descriptor, GBUFFER, Output, Program, Programs, Resource, Resource::*, Shader, ShaderKind, Stages, Variant,
    lint_spirv,
};
use framewright_schema::{Code, SampleType};

use crate::{attempt, build, disassemble, post, shader};

fn resources(program: &Program) -> Vec<Resource> {
    assert!(program.bindings.iter().zip(0..).all(|(binding, index)| binding.binding == index));
    program.bindings.iter().map(|binding| binding.resource).collect()
}

fn surface_programs(shader: &Shader) -> [&Program; 3] {
    let Programs::Surface { forward, gbuffer: Some(gbuffer), depth, .. } = &shader.programs else { panic!() };
    [forward, gbuffer, depth]
}

#[test]
fn only_what_is_used_is_bound() {
    let text = post("return textureSample(b, b_sampler, in.uv) * frame.time;")
        + "fn unused() -> u32 { return c[0] + u32(camera.near); }";
    let shader = shader(
        &text,
        "a: { type: texture }\nb: { type: texture }\nc: { type: buffer, element: u32 }\nd: { type: float }",
    );
    assert_eq!(resources(shader.program()), [Frame, Texture(1), Sampler(1)]);
    assert!(shader.program().bindings.iter().all(|binding| binding.stages == Stages::FRAGMENT));
    assert!(!shader.reads_camera() && !shader.program().discards && !shader.program().has_side_effects());
}

#[test]
fn outputs_are_reported_by_location() {
    let text = "struct Out { @location(1) id: vec2u, @location(0) color: vec4f }
        fn fragment(in: ScreenData) -> Out { return Out(vec2u(), vec4f()); }";
    let output = |sample, components| Output { sample, components };
    assert_eq!(shader(text, "").program().outputs, [output(SampleType::Float, 4), output(SampleType::Uint, 2)]);
    let text = "alias Id = i32; fn fragment(in: ScreenData,) -> Id { return 1; }";
    assert_eq!(shader(text, "").program().outputs, [output(SampleType::Sint, 1)]);
    assert_eq!(shader("fn fragment(in: ScreenData) {}", "").program().outputs, []);
}

#[test]
fn every_kind_of_slot_compiles() {
    let properties = "depth: { type: texture, sample: depth }
layers: { type: texture_array }
volume: { type: texture, dimension: 3d, sample: sint }
result: { type: texture, access: write, format: rgba16float }
bins: { type: buffer, element: \"atomic<u32>\", access: read_write }
counts: { type: buffer, element: \"atomic<u32>\" }
particles: { type: buffer, element: Particle }
lamps: { type: buffer, element: Light }";
    let text = "struct Particle { position: vec3f, speed: vec3f }
        var<workgroup> tile: array<f32, 64>;
        fn put(at: vec2u, value: f32) { textureStore(result, at, vec4f(value)); }
        @compute @workgroup_size(8, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
            tile[id.x] = textureLoad(depth, id.xy, 0) + textureLoad(layers, id.xy, 1, 0).r + f32(textureLoad(volume, id, 0).r);
            atomicAdd(&bins[id.x], atomicLoad(&counts[0]));
            put(id.xy, tile[id.y] + particles[id.x].speed.x + lamps[0].intensity);
        }";
    let shader = shader(text, properties);
    let Programs::Compute { program, workgroup_size, shared_bytes } = &shader.programs else { panic!() };
    assert_eq!((*workgroup_size, *shared_bytes), ([8, 4, 1], 256));
    let found: Vec<_> = program.bindings[3..].iter().map(|it| (it.descriptor, it.writes, it.stride)).collect();
    let buffer = |writes, stride| (Descriptor::StorageBuffer, writes, stride);
    assert_eq!(
        found,
        [(Descriptor::StorageImage, true, 0), buffer(true, 4), buffer(false, 4), buffer(false, 32), buffer(false, 64)]
    );
}

#[test]
fn the_built_in_shaders_compile_to_all_three_programs() {
    let asset =
        |path: String| std::fs::read_to_string(format!("{}/../runtime/core/assets/{path}", env!("CARGO_MANIFEST_DIR")));
    for (name, is_lit, discards) in [("pbr", true, true), ("unlit", false, true), ("error", false, false)] {
        let properties = asset(format!("{name}.shader/properties.yaml")).unwrap_or_default();
        let shader = shader(&asset(format!("{name}.shader/shader.wgsl")).unwrap(), &properties);
        let [forward, gbuffer, depth] = surface_programs(&shader);
        let samples: Vec<_> = gbuffer.outputs.iter().map(|output| output.sample).collect();
        assert_eq!(samples, GBUFFER.map(|channel| channel.default_format().sample_type()));
        assert_eq!((forward.uses(Lights), gbuffer.uses(Lights), depth.uses(ShadowMap)), (is_lit, false, false));
        assert_eq!((depth.fragment.is_some(), gbuffer.uses(PreviousMaterial)), (discards, false));
        assert!([forward, gbuffer, depth].iter().all(|program| disassemble(&program.vertex).contains("Invariant")));
    }
}

#[test]
fn motion_reruns_hooks_and_their_helpers_with_last_frames_uniforms() {
    let text = "import package::wind::sway;
        fn vertex(v: VertexData) -> VertexData { var o = v; o.position += sway() + offsets[v.instance].xyz; return o; }
        fn vertex_clip(v: VertexData) -> vec4f { return camera.view_proj * v.model * vec4f(v.position, 1.0); }
        fn surface(in: FragmentData) -> Surface { var s: Surface; s.emissive = sway(); return s; }";
    let wind = "fn sway() -> vec3f { return vec3f(material.gust * frame.time); }";
    let properties = "gust: { type: float }\noffsets: { type: buffer, element: vec4f, access: read_write }";
    let (shader, _) = build(text, properties, &[("wind.wesl", wind)]);
    let [_, gbuffer, depth] = surface_programs(&shader);
    assert_eq!(
        resources(gbuffer),
        [Camera, PreviousCamera, Frame, PreviousFrame, Material, PreviousMaterial, Buffer(0)]
    );
    assert_eq!(resources(depth), [Camera, Frame, Material, Buffer(0)]);
    assert_eq!(gbuffer.bindings[4].stages, Stages::VERTEX | Stages::FRAGMENT);
    assert!(disassemble(&gbuffer.vertex).contains("NonWritable"));
    assert!(matches!(shader.programs, Programs::Surface { moves_vertices: true, .. }));
}

#[test]
fn a_surface_may_be_built_with_or_without_anisotropy() {
    for value in ["Surface()", "default_surface(in)", "Surface(vec4<f32>(1, 1, 1, 1), 0, 1, in.normal, vec3f(), 1,)"] {
        let text = format!("fn surface(in: FragmentData) -> Surface {{ return {value}; }}");
        assert_eq!(shader(&text, "").kind(), ShaderKind::Surface);
    }
}

#[test]
fn a_mesh_shader_with_its_own_outputs_has_no_gbuffer_program() {
    let shader = shader("fn fragment(in: FragmentData) -> vec4u { return vec4u(in.entity); }", "");
    assert!(matches!(shader.programs, Programs::Surface { gbuffer: None, moves_vertices: false, .. }));
    assert_eq!(shader.program().outputs[0].sample, SampleType::Uint);
}

#[test]
fn every_built_in_function_works_in_compute() {
    let text = "import zero::{view::*, lights::shade, environment::sample_environment};
        import \"@builtin::shaderModules.gbuffer_material\";
        @compute @workgroup_size(1) fn main() {
            let packed = pack_material(unpack_material(vec4u(out[0])).base_color, 0.0, linear_depth(0.5));
            let surface = gbuffer_surface(out[1], packed, view_ray(camera_motion(project(out[2].xyz).xy, 0.0)), f32(is_lit(packed)));
            out[0] = vec4f(shade(surface, world_position(vec2f(), 0.5)) + sample_environment(sky, sky_sampler, vec3f(1), 0.5), f32(is_sky(0.0)));
        }";
    let shader =
        shader(text, "sky: { type: texture, dimension: cube }\nout: { type: buffer, element: vec4f, access: write }");
    assert_eq!(
        resources(shader.program())[..6],
        [Camera, Lighting, Lights, Environment, EnvironmentSampler, ShadowMap]
    );
}

#[test]
fn imports_follow_wesl() {
    let text = "import package::lib::noise::{hash as random, Pair}; import super::near; import package::lib::noise;
        fn hash() -> f32 { return noise::SEED; }
        fn fragment(in: ScreenData) -> vec4f { return vec4f(random(Pair(1, 2)), near::one(), hash(), package::lib::base::two()); }";
    let noise = "import super::base::two; const SEED = 3.0; struct Pair { hash: f32, two: f32 }
        fn hash(p: Pair) -> f32 { return p.hash * two(); } fn unused() -> f32 { return material.absent; }";
    let files = [
        ("lib/noise.wgsl", noise),
        ("lib/base.wesl", "fn two() -> f32 { return 2.0; }"),
        ("fx.shader/near.wgsl", "\u{feff}diagnostic(off, derivative_uniformity);\r\nfn one() -> f32 { return 1.0; }"),
    ];
    build(text, "", &files);
    let asked = attempt(text, "", &files).files;
    assert!(
        files.iter().map(|file| file.0).chain(["lib/noise.wesl"]).all(|file| asked.iter().any(|asked| asked == file))
    );
}

#[test]
fn an_authors_names_never_meet_generated_ones() {
    let text = "import zero::view::world_position;
        struct Mesh { material: f32 } struct Material { x: f32 } const main = 1.0; const größe·10 = 2.0; const größe = 1.0;
        fn max(a: f32) -> f32 { return a; } fn view_position() {} fn forward() {} fn shader() {} fn read() {}
        fn fragment(in: ScreenData) -> vec4f {
            let material = Mesh(material.强度); let camera·10 = 1.0;
            let texel = textureLoad(distance, vec2i(), 0);
            return vec4f(world_position(in.uv, max(material.material)), distance(texel.x, main + größe·10 + größe + camera·10) + lights[0]);
        }";
    let shader =
        shader(text, "强度: { type: float }\ndistance: { type: texture }\nlights: { type: buffer, element: f32 }");
    assert_eq!(resources(shader.program()), [Camera, Material, Texture(0), Buffer(0)]);
}

#[test]
fn a_local_may_hide_a_slot() {
    let body = "let depth = textureLoad(depth, vec2i(), 0); if depth < 1.0 { return vec4f(depth); } return vec4f();";
    assert_eq!(resources(shader(&post(body), "depth: { type: texture, sample: depth }").program()), [Texture(0)]);
}

#[test]
fn a_discarded_pixel_stays_a_helper_only_where_derivatives_need_it() {
    let code = |rest: &str| {
        let shader = shader(&post(&format!("if in.uv.x < 0.5 {{ discard; }} {rest}")), "");
        assert!(shader.program().discards);
        let code = disassemble(&shader.program().fragment);
        (code.contains("OpDemoteToHelperInvocation"), code.contains("OpKill"))
    };
    assert_eq!(code("return vec4f(dpdx(in.uv.y));"), (true, false));
    assert_eq!(code("if dpdx(in.uv.y) > 0.0 { return vec4f(); } discard;"), (true, false));
    assert_eq!(code("return vec4f();"), (false, true));
    assert_eq!(
        code("var t = dpdx(in.uv.y); loop { t += 1.0; if t > 9.0 { discard; } } return vec4f();"),
        (false, true)
    );
}

#[test]
fn only_loops_that_must_end_go_unbounded() {
    for (code, is_counted) in [
        ("for (var i = 0; i < 8; i++) { sum += 1.0; }", true),
        ("for (var i = 0; i < material.n; i++) { if sum > 3.0 { continue; } sum += 1.0; }", true),
        ("const R = 2; for (var i = -R; i <= R; i += 2) { for (var j = 8u; j > 0u; j--) { sum += 1.0; } }", true),
        ("for (var i = 0u; i < zero::lights::light_count(); i++) { sum += 1.0; }", true),
        ("for (var i = 0; i <= material.n; i++) {}", false),
        ("for (var i = 0; i < material.n; i += 2) {}", false),
        ("for (var i = 8u; i >= 0u; i--) {}", false),
        ("for (var i = 0; i < 8; i--) {}", false),
        ("for (var i = 0; i < 8; i++) { i = 0; }", false),
        ("for (var i = 0; i < 8; i++) { reset(&i); }", false),
        ("var i = 0; let first = i; for (; first < 8; i++) {}", false),
        ("for (var x = 0.0; x < 1e9; x += 1.0) {}", false),
        ("while sum < 1.0 { sum *= 2.0; }", false),
    ] {
        let text =
            post(&format!("var sum = 0.0; {code} return vec4f(sum);")) + "fn reset(i: ptr<function, i32>) { *i = 0; }";
        let spirv = disassemble(&shader(&text, "n: { type: int }").program().fragment);
        // naga's own counter starts at the largest u32.
        assert_eq!(!spirv.contains("4294967295"), is_counted, "{code}");
    }
}

#[test]
fn a_copy_of_a_uniform_array_is_read_in_place_unless_it_can_differ() {
    for (code, is_rewritten) in [
        ("let a = material.slots; return a[material.pick];", true),
        ("var a = material.slots; var sum = vec4f(); for (var i = 0; i < 8; i++) { sum += a[i]; } return sum;", true),
        ("if in.uv.x < 0.5 { return vec4f(); } var m = material; return vec4f(m.weights[m.pick]);", true),
        ("var a = material.slots; a[1].x = 2.0; return a[material.pick];", false),
        ("var a: array<vec4f, 8>; if in.uv.x < 0.5 { a = material.slots; } return a[material.pick];", false),
        ("var a: array<vec4f, 8>; let early = a[material.pick]; a = material.slots; return early + a[0];", false),
        ("var a = material.slots; clear(&a); return a[material.pick];", false),
    ] {
        let text = post(code) + "fn clear(a: ptr<function, array<vec4f, 8>>) { a[0] = vec4f(); }";
        let properties = "pick: { type: uint }\nslots: { type: vec4, count: 8 }\nweights: { type: float, count: 3 }";
        let (shader, warnings) = build(&text, properties, &[]);
        assert_eq!(warnings[0].code, Code::LocalArray);
        let is_gone = [false, true].map(|optimised| {
            let program = shader.program().variant(&Variant { optimised, ..Variant::default() });
            lint_spirv("fx.spv", bytemuck::cast_slice(&program.fragment.unwrap())).is_empty()
        });
        assert_eq!(is_gone, [false, is_rewritten], "{code}");
    }
}

#[test]
fn workgroup_memory_has_no_layout_even_where_a_buffer_shares_its_type() {
    let text = "struct Item { turn: mat2x2f, weights: array<f32, 3> }
        var<workgroup> tile: array<Item, 4>;
        var<workgroup> count: atomic<u32>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) at: u32) {
            tile[at] = items[at];
            tile[at].weights[at] += f32(atomicAdd(&count, 1u));
            let all = workgroupUniformLoad(&tile);
            items[at] = all[3u - at];
        }";
    let shader = shader(text, "items: { type: buffer, element: Item, access: read_write }");
    let code = disassemble(&shader.program().compute);
    let pointees: Vec<_> = code.lines().filter_map(|line| Some(line.split_once("Workgroup %")?.1)).collect();
    assert!(pointees.len() >= 3 && code.contains("ArrayStride"), "{code}");
    assert!(pointees.iter().all(|id| !code.contains(&format!("Decorate %{id} "))), "{code}");
}

/// Older releases of spirv-val let this through.
#[test]
fn unsigned_coordinates_are_clamped_with_unsigned_constants() {
    let shader = shader(&post("return textureLoad(source, vec2u(in.position.xy), 0);"), "source: { type: texture }");
    let module = rspirv::dr::load_words(shader.program().fragment.as_ref().unwrap()).unwrap();
    let globals = &module.types_global_values;
    let find = |id| globals.iter().find(|global| global.result_id == id).unwrap();
    let vectors: Vec<_> = globals.iter().filter(|it| it.class.opname == "ConstantComposite").collect();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let wanted = find(vector.result_type).operands[0].id_ref_any();
        assert!(vector.operands.iter().all(|part| find(part.id_ref_any()).result_type == wanted), "{vector:?}");
    }
}
