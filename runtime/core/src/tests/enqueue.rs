use std::time::Duration;

use framewright_compiler::graph::Aabb;
use framewright_schema::{Blend, Channel, Code, Format, Limits};
use glam::vec3;

use super::{Bench, assert_each_fails};
use crate::pass::{BuiltinMesh, Dispatch, Draw, Instances, Source, SurfaceProgram, Work};
use crate::project::Project;

#[test]
fn a_fragment_pass_arrives_whole() {
    let bench = Bench::rendering(
        "ctx.enqueue { kind = 'fragment', shader = 'fill', phase = 'afterOpaque', name = 'décal', cameras = { 'map', 'gone' },
            properties = { value = { 1, 2, 3, 4 } }, inputs = { camera = '@frame.camera' },
            outputs = { { target = '@scene.shaded', blend = 'alpha' } }, bounds = { min = vector.create(0, 1, 2), max = { 3, 4, 5 } } }",
    );
    let (list, pass) = bench.assert_clean().pass(0);
    let form = list.form(pass);
    assert_eq!((list.name(pass), form.cameras, bench.floats(0)), ("décal", 0b10, vec![1.0, 2.0, 3.0, 4.0]));
    let bounds = Aabb { min: vec3(0.0, 1.0, 2.0), max: vec3(3.0, 4.0, 5.0) };
    assert_eq!((form.work, pass.bounds), (Work::Fragment, Some(bounds)));
    let output = list.outputs(form)[0];
    assert_eq!(
        (output.view.source, output.view.mip, output.blend),
        (Source::Channel(Channel::Shaded), Some(0), Blend::Alpha)
    );
    assert_eq!(list.location(form).unwrap().to_string(), "F.renderFeature/init.luau:2");
}

#[test]
fn passes_take_effect_by_phase_then_order_then_feature() {
    let mut bench = Bench::new();
    bench.feature(
        "A",
        "fill { name = 'last', phase = 'afterTransparent', order = -9 } fill { name = 'a1' } fill { name = 'a2' }",
        "",
    );
    bench.feature("B", "fill { name = 'b', order = -0 } fill { name = 'early', order = -0.5 }", "");
    assert_eq!(bench.step().names(), ["early", "a1", "a2", "b", "last"]);
}

#[test]
fn geometry_takes_its_defaults_from_its_material_and_phase() {
    let bench = Bench::rendering(
        "local glass = renderer.material.create { shader = 'flat', render = { blend = 'additive' } }
        draw { material = glass, select = { 'ent_b', entity('ent_a'), 'nobody' } }
        draw { material = glass, outputs = { ctx.target { name = 'half', scale = 0.5 } } }
        draw { shader = 'flat', outputs = {}, depth = ctx.target { name = 'z', format = 'depth32float' } }
        ctx.enqueue { kind = 'geometry', shader = 'flat', phase = 'afterTonemap', mesh = 'quad', instances = 7, depth = false }",
    );
    let [(list, scene), (_, half), (_, depth), (_, mesh)] = [0, 1, 2, 3].map(|index| bench.assert_clean().form(index));
    assert_eq!((list.selection(scene), list.selection(half)), (Some(&[1, 2][..]), None));
    assert_eq!(list.outputs(scene)[0].blend, Blend::Additive);
    assert_eq!(
        [scene, half, mesh].map(|pass| pass.depth.map(|view| view.source)),
        [Some(Source::Channel(Channel::Depth)), None, None]
    );
    assert!(matches!(depth.work, Work::Geometry(geometry) if geometry.program == SurfaceProgram::Depth));
    let quads = Draw::Mesh { mesh: crate::pass::MeshName::Builtin(BuiltinMesh::Quad), instances: Instances::Count(7) };
    assert_eq!(
        (mesh.work, list.outputs(mesh)[0].view.source),
        (Work::Geometry(quads.into()), Source::Channel(Channel::Display))
    );
}

#[test]
fn compute_covers_its_one_output_unless_told_otherwise() {
    let bench = Bench::rendering(
        "local mips, args = ctx.target { name = 'mips', mips = 'all' }, ctx.buffer { name = 'args', size = 16 }
        stamp { outputs = { result = { target = mips, mip = 2 } } }
        stamp { outputs = { result = mips }, dispatch = { 4, 2 } }
        stamp { outputs = { result = mips }, dispatch = { indirect = args, offset = 4 } }",
    );
    assert!(matches!(bench.assert_clean().form(0).1.work, Work::Compute(Dispatch::Over(view)) if view.mip == Some(2)));
    assert_eq!(bench.form(1).1.work, Work::Compute(Dispatch::Groups([4, 2, 1])));
    assert!(matches!(bench.form(2).1.work, Work::Compute(Dispatch::Indirect(indirect)) if indirect.offset == 4));
}

#[test]
fn what_cannot_work_says_what_would() {
    let resources = "local t, half = ctx.target { name = 't', mips = 2 }, ctx.target { name = 'half', scale = 0.5 } \
        local ids, bins = ctx.target { name = 'ids', format = 'r32uint' }, ctx.buffer { name = 'bins', size = 8 } \
        local cube = ctx.target { name = 'volume', size = { 2, 2, 2 } }";
    let cases = [
        ("fill { bound = {} }", "did you mean `bounds`?"),
        ("ctx.enqueue { shader = 'fill' }", "`kind` is missing; it takes one of: fragment"),
        ("ctx:enqueue {}", "with `.`"),
        ("ctx.enqueue(setmetatable({}, {}))", "no metatable"),
        ("fill { phase = 'afterLigthing' }", "did you mean `afterLighting`?"),
        ("fill { phase = 'beforeScene' }", "use `afterOpaque`"),
        ("fill { shader = 'Fill' }", "letter case matters, and it is spelt `fill`"),
        ("fill { shader = 'fil' }", "did you mean `fill`?"),
        ("fill { shader = '../../fill' }", "outside the project"),
        ("fill { shader = 'stamp' }", "kind = \"compute\""),
        ("fill { material = 'both' }", "either"),
        ("fill { order = 0 / 0 }", "NaN"),
        ("fill { dispatch = { 1 } }", "no use for `dispatch`"),
        ("fill { outputs = {} }", "needs `outputs`"),
        ("fill { outputs = { target = t } }", "takes a list"),
        ("fill { outputs = { t, t } }", "writes `t` twice"),
        ("fill { outputs = { t, half } }", "differ in size"),
        ("fill { outputs = { t, '@scene.shaded' } }", "returns 1 values"),
        ("fill { outputs = { ids } }", "return `vec4<u32>`"),
        ("fill { outputs = { { target = ids, blend = 'alpha' } } }", "cannot blend"),
        ("fill { outputs = { { target = t, mip = 2 } } }", "no mip 2"),
        ("fill { outputs = { { target = t, layer = 0 } } }", "no `layers`"),
        ("fill { outputs = { cube } }", "only a compute pass"),
        ("fill { outputs = { bins } }", "is a buffer"),
        ("fill { outputs = { '@scene.depth' } }", "holds depth"),
        ("fill { outputs = { '@scene.environment' } }", "only be read"),
        ("fill { outputs = { half }, stencil = {} }", "differ in size"),
        ("fill { stencil = { reference = 256 } }", "from 0 to 255"),
        ("fill { stencil = { compare = 'not_equal' } }", "did you mean `notEqual`?"),
        ("fill { properties = { value = { 1, 2, 3 } } }", "list of 4 numbers, but got a list of 3"),
        ("fill { properties = { value = { 1, nil, 3, 4 } } }", "a nil in it"),
        ("fill { bounds = { min = { 0 / 0, 0, 0 }, max = { 1, 1, 1 } } }", "no NaN"),
        ("fill { bounds = { entities = {}, margin = -1 } }", "`bounds.margin` takes a number of pixels"),
        ("fill { bounds = { entities = {}, min = { 0, 0, 0 } } }", "not both"),
        ("fill { bounds = { entities = 'ent_a' } }", "`bounds.entities` takes a list"),
        ("copy { inputs = { source = { target = '@scene.shaded', reach = 0 / 0 } } }", "`reach` takes a number"),
        ("stamp { outputs = { result = { target = '@scene.shaded', reach = 1 } } }", "is written"),
        ("ctx.target { name = 'h', history = 'whileused' }", "true, false or \"whileUsed\""),
        ("fill { bounds = { min = { 2, 0, 0 }, max = { 1, 1, 1 } } }", "no greater"),
        ("copy { inputs = { source = '@scene.color' } }", "@scene.shaded"),
        ("copy { inputs = { source = '@scene.material' } }", "`sample: uint`"),
        ("copy { inputs = { source = '@scene.environment' } }", "dimension: cube"),
        ("copy { inputs = { source = cube } }", "dimension: 3d"),
        ("copy { inputs = { source = { target = t, previous = true } } }", "`history = true`"),
        ("copy { inputs = { source = 'nowhere.png' } }", "no texture `nowhere.png`"),
        ("stamp {}", "needs a `dispatch`"),
        ("stamp { dispatch = { 1 } }", "add it to `outputs`"),
        ("stamp { outputs = { reslut = t } }", "did you mean `result`?"),
        ("stamp { outputs = { result = ids } }", "`format: rgba16float`"),
        ("stamp { outputs = { result = t }, dispatch = { 65536 } }", "65535"),
        ("stamp { outputs = { result = t }, dispatch = { indirect = bins } }", "12 bytes"),
        ("count { outputs = { tally = t } }", "takes a buffer"),
        ("count { outputs = { tally = '@frame.lights' } }", "only be read"),
        ("count { outputs = { tally = ctx.buffer { name = 'tiny', size = 4 } } }", "one element of `tally` takes 8"),
        ("count { outputs = { tally = bins }, once = true }", "`bins` is per camera"),
        ("stamp { outputs = { result = t }, once = true }", "`beforeScene`"),
        ("draw { material = 'missing' }", "no material `missing`"),
        ("draw { shader = 'flat', mesh = 'cube' }", "not both"),
        ("draw { shader = 'flat', select = 'ent_a' }", "a list of entities"),
        ("draw { shader = 'flat', depth = t }", "`depth32float`"),
        ("draw { shader = 'flat', outputs = {}, depth = false }", "draws into nothing"),
    ];
    assert_each_fails(Bench::rendering, resources, &cases);
}

#[test]
fn what_the_host_lacks_is_an_error_at_the_line() {
    let without = |render: &str| {
        let mut bench = Bench::new();
        bench.frame.channels[Channel::Motion as usize] = None;
        bench.frame.channels[Channel::Depth as usize] = Some(Format::Depth32Float);
        bench.frame.device.formats[Format::Rgba16Float.index().unwrap()].blend = false;
        bench.feature("F", render, "").step();
        bench
    };
    let cases = [
        ("copy { inputs = { source = '@scene.motion' } }", "does not provide `@scene.motion`"),
        ("fill { stencil = { compare = 'equal' } }", "has no stencil"),
        ("fill { outputs = { { target = '@scene.shaded', blend = 'alpha' } } }", "this device cannot blend"),
    ];
    assert_each_fails(without, "", &cases);
}

#[test]
fn an_uncaught_error_loses_the_frame_and_is_reported_once_at_its_line() {
    let mut bench = Bench::new();
    bench
        .feature("F", "fill {}\nif ctx.frame < 2 then ctx.enqueue { kind = 'pixel' } end", "")
        .feature("G", "copy {}", "");
    assert_eq!(bench.step().step().names(), ["copy"]);
    assert_eq!(bench.assert_only(Code::BadDeclaration, "unknown kind"), ("F.renderFeature/init.luau", 3));
    assert_eq!(bench.step().names(), ["fill", "copy"]);
}

#[test]
fn what_has_no_effect_warns_once() {
    let unit = "bounds = { min = { 0, 0, 0 }, max = { 1, 1, 1 } }";
    for (fields, code, mentions) in [
        (unit.to_owned(), Code::BoundsIgnored, "replaces"),
        (
            format!(
                "{unit}, outputs = {{ {{ target = ctx.target {{ name = 't', size = {{ 8, 8 }} }}, blend = 'alpha' }} }}"
            ),
            Code::BoundsIgnored,
            "does not scale with the camera",
        ),
        ("properties = { valeu = 1 }".into(), Code::UndeclaredProperty, "Did you mean `value`?"),
        ("inputs = { source = '@scene.shaded' }".into(), Code::UndeclaredSlot, "`source`"),
    ] {
        let mut bench = Bench::rendering(&format!("fill {{ {fields} }}"));
        bench.step().assert_only(code, mentions);
        assert_eq!(bench.pass(0).1.bounds, None);
    }
}

#[test]
fn a_broken_shader_fails_its_pass_or_draws_magenta() {
    let mut bench = Bench::new();
    bench.file("fill.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return material.oops; }");
    bench.file("flat.shader/properties.yaml", "a: { type: flaot }");
    bench
        .feature(
            "F",
            "fill { properties = { value = { 1, 1, 1, 1 } } } draw { shader = 'flat', properties = { a = 1 } }",
            "",
        )
        .step();
    let [(list, fill), (_, flat)] = [0, 1].map(|index| bench.form(index));
    assert!(list.failure(fill).unwrap().contains("does not compile"));
    assert_eq!((list.failure(flat), flat.shader), (None, Some(bench.runtime.assets.error_shader())));
    assert_eq!(
        bench.diagnostics().iter().map(|error| error.code).collect::<Vec<_>>(),
        [Code::ShaderError, Code::BadFile]
    );
}

#[test]
fn jitter_lasts_one_frame_and_can_be_per_camera() {
    let mut bench =
        Bench::rendering("if ctx.frame == 0 then ctx.jitter(0.5, -0.5) ctx.jitter(0.25, 0, ctx.cameras[2]) end");
    assert_eq!([0, 1].map(|camera| bench.runtime.jitter(camera)), [[0.5, -0.5], [0.25, 0.0]]);
    assert_eq!(bench.step().runtime.jitter(0), [0.0; 2]);
}

/// Whatever a script puts in a declaration, the answer is a pass or an error.
#[test]
fn random_declarations_never_crash() {
    let mut bench =
        Bench::with(Project::in_memory(), Limits { hook_time: Duration::from_secs(60), ..Limits::default() });
    let render =
        "local keys = { 'kind', 'phase', 'shader', 'outputs', 'properties', 'inputs', 'bounds', 'name', 'material', 'order', 'cameras',
            'once', 'stencil', 'depth', 'render', 'dispatch', 'geometry', 'select', 'mesh', 'instances', 'target', 'mip', 'layer',
            'blend', 'previous', 'source', 'result', 'tally', 'value', 'map', 'min', 'max', 'over', 'indirect', 'offset', 1, 2, 3 }
        local values = { 0, 1, -1, 0.5, 2 ^ 32, 0 / 0, math.huge, true, false, '', '\\255', 'alpha', 'cube', 'flat', '@scene.depth', '@scene.shaded',
            '@shared.x', '@shared.b', '@frame.lights', vector.one, buffer.create(1), print, {}, coroutine.create(print),
            ctx.target { name = 'x', layers = 2, mips = 3, history = true, shared = true }, ctx.buffer { name = 'b', size = 16, shared = true },
            renderer.texture.create { size = { 1, 1 }, pixels = { 1, 1, 1, 1 } } }
        local function pick(list) return list[math.random(#list)] end
        local function make(depth)
            if depth == 0 or (depth < 3 and math.random() < 0.5) then return pick(values) end
            local made = {}
            for _ = 1, math.random(2) do made[pick(keys)] = make(depth - 1) end
            return made
        end
        local function surface(fields) fields.shader = fields.shader or 'flat' draw(fields) end
        for _ = 1, 16000 do
            local ok, problem = pcall(pick { fill, copy, stamp, count, surface, ctx.target, ctx.buffer, renderer.material.create }, make(3))
            assert(ok or type(problem) == 'string')
        end
        print('survived')";
    bench.feature("F", render, "").step();
    assert_eq!(bench.lines(), ["survived"], "{:#?}", bench.diagnostics());
    assert!(bench.names().len() > 50);
}
