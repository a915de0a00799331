//! A project in memory, and what the tests ask of a frame.

use std::fmt::Debug;

use framewright::{
    Camera, Channels, Renderer,
    feature::{FeatureHandle, FeatureRef, Runtime},
    glam::{Mat4, Vec3, camera::rh::proj::directx},
    graph::Status,
    project::Project,
    schema::{Channel, Phase, Value},
};

use crate::engine::{COLOR, DEPTH, Engine, Plate};

const FILES: [(&str, &str); 12] = [
    ("fill.shader/properties.yaml", "color: { type: color }"),
    ("fill.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return material.color; }"),
    ("show.shader/properties.yaml", "source: { type: texture }"),
    (
        "show.shader/shader.wgsl",
        "fn fragment(in: ScreenData) -> vec4f { return textureLoad(source, vec2i(in.position.xy), 0); }",
    ),
    ("where.shader/properties.yaml", "depth: { type: texture, sample: depth }"),
    (
        "where.shader/shader.wgsl",
        "import zero::view::{is_sky, world_position};
        fn fragment(in: ScreenData) -> vec4f {
            let seen = textureLoad(depth, vec2i(in.position.xy), 0);
            return select(vec4f(world_position(in.uv, seen), 1.0), vec4f(), is_sky(seen));
        }",
    ),
    ("mark.shader/properties.yaml", "depth: { type: texture, sample: depth }\nstrength: { type: float }"),
    (
        "mark.shader/shader.wgsl",
        "import zero::view::world_position;
        fn fragment(in: ScreenData) -> vec4f {
            if material.strength <= 0.0 { discard; }
            let point = world_position(in.uv, textureLoad(depth, vec2i(in.position.xy), 0));
            if any(abs(point) > vec3f(1.0)) { discard; }
            return vec4f(material.strength, 0.0, 0.0, 0.0);
        }",
    ),
    ("store.computeShader/properties.yaml", "result: { type: texture, access: write, format: rgba32float }"),
    (
        "store.computeShader/shader.wgsl",
        "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(result, id.xy, vec4f(vec3f(id), 7.0));
        }",
    ),
    (
        "attributes.shader/shader.wgsl",
        "fn fragment(in: FragmentData) -> vec4f { return vec4f(in.uv.x, in.color.g, in.normal.z, f32(in.entity)); }",
    ),
    (
        "passes.luau",
        r#"return function(ctx)
            local function draw(shader, phase, target, blend, inputs, properties, bounds)
                local outputs = { { target = target, blend = blend } }
                ctx.enqueue { kind = "fragment", shader = shader, phase = phase, outputs = outputs, inputs = inputs,
                    properties = properties, bounds = bounds }
            end
            local function add(phase, target, color)
                draw("fill", phase, target, "additive", nil, { color = color })
            end
            local function show(phase, source, target, blend)
                draw("show", phase, target, blend, { source = source })
            end
            -- Reddens what is within 1 of the origin on each axis.
            local function mark(strength)
                local bounds = { min = { -1, -1, -1 }, max = { 1, 1, 1 } }
                draw("mark", "afterOpaque", "@scene.shaded", "additive", { depth = "@scene.depth" },
                    { strength = strength }, bounds)
            end
            return draw, add, show, mark
        end"#,
    ),
];

/// Brings up a feature whose `render` is `body`, which starts on its line 2.
pub fn add_feature(runtime: &mut Runtime, name: &str, body: &str) {
    let prelude = "local passes = require('./passes') return { render = function(ctx) local draw, add, show, mark";
    let source = format!("{prelude} = passes(ctx)\n{body}\nend }}");
    runtime.assets.project.insert(&format!("{name}.renderFeature/init.luau"), source);
    runtime.create_feature(&FeatureRef::Name(name.into()), &[]).unwrap();
}

pub fn runtime(body: &str) -> Runtime {
    let mut project = Project::in_memory();
    FILES.iter().for_each(|&(path, text)| project.insert(path, text));
    let mut runtime = Runtime::new(project, Default::default());
    add_feature(&mut runtime, "Test", body);
    runtime
}

/// Brings up one of the samples' features, such as `bloom/Bloom`.
pub fn add_sample(runtime: &mut Runtime, feature: &str, settings: &[(&str, Value)]) -> FeatureHandle {
    let path = format!("{}/../../samples/{feature}.renderFeature", env!("CARGO_MANIFEST_DIR"));
    runtime.create_feature(&FeatureRef::Path(path.into()), settings).unwrap()
}

pub fn renderer(engine: &Engine, body: &str) -> Renderer {
    Renderer::on_device(runtime(body), engine.lent())
}

/// Sees x and y from −2 to 2, from z = 5. The plane z = 0 has depth 0.5.
pub fn front_camera(name: &str, size: [u32; 2]) -> Camera {
    let proj = directx::orthographic(-2.0, 2.0, -2.0, 2.0, 1.0, 9.0);
    Camera::new(name, size, Mat4::from_translation(Vec3::NEG_Z * 5.0), proj)
}

/// Gives the renderer one stop, and one camera with a black `@scene.shaded` and a wall at z = 0.
pub fn simple_host(engine: &mut Engine, renderer: &mut Renderer, size: [u32; 2]) -> (Plate, Plate) {
    let (shaded, depth) = (engine.plate(COLOR, size, &[0.0; 4]), engine.plate(DEPTH, size, &[0.5]));
    let mut camera = front_camera("main", size);
    shaded.give(&mut camera, Channel::Shaded, [0, 0]);
    depth.give(&mut camera, Channel::Depth, [0, 0]);
    renderer.scene.cameras = vec![camera];
    renderer.channels = Channels::stopping_at([Phase::AfterOpaque])
        .with(Channel::Shaded, shaded.source())
        .with(Channel::Depth, depth.source());
    (shaded, depth)
}

/// The names of the last frame's passes that ran.
pub fn ran(renderer: &Renderer) -> Vec<String> {
    renderer.passes().into_iter().filter(|pass| pass.status == Status::Ran).map(|pass| pass.name).collect()
}

pub fn diagnostics(renderer: &Renderer) -> Vec<String> {
    renderer.runtime.assets.diagnostics.all().iter().map(ToString::to_string).collect()
}

#[track_caller]
pub fn assert_clean(renderer: &Renderer) {
    assert_eq!(diagnostics(renderer), [""; 0]);
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T, impl Debug + ToString>, expected: &str) {
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(expected), "expected `{expected}`, got `{message}`");
}

/// A picture's red components, row by row.
pub fn reds(pixels: &[[f32; 4]]) -> Vec<f32> {
    pixels.iter().map(|pixel| pixel[0]).collect()
}

/// One number for each pixel of a picture, row by row.
pub fn picture<T>([width, height]: [u32; 2], at: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..width * height).map(|index| at(index % width, index / width)).collect()
}
