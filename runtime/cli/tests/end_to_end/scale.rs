//! A render scale, under which shaders must see images as if they were that small.

use crate::harness::{Project, SKY, assert_near};

const PROBE: &str = "
fn through(image: texture_2d<f32>, with_sampler: sampler, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, with_sampler, uv, 0.0, vec2i(1, -1));
}
fn fragment(in: ScreenData) -> vec4f {
    let uv = in.uv * 1.2 - 0.1;
    let plain = textureSample(chain, chain_sampler, uv) + through(chain, chain_sampler, uv);
    let coarse = textureSampleLevel(chain, chain_sampler, uv, 1.0) + through(white, white_sampler, uv);
    let snapped = textureSampleLevel(blocks, blocks_sampler, in.uv * 0.99, 0.7);
    let tiled = textureSampleLevel(tiles, tiles_sampler, in.uv * 0.5 + 1.25, 0.0);
    let loaded = textureLoad(chain, vec2i(in.position.xy) * 2, 0);
    return (plain + coarse + tiled + snapped + loaded) * f32(textureDimensions(chain, 1).x) / camera.size.x;
}";

fn probing() -> Project {
    let mut project = Project::new();
    project.shader(
        "probe",
        "chain: { type: texture }\nwhite: { type: texture }\ntiles: { type: texture, wrap: repeat }
blocks: { type: texture, filter: nearest }",
        PROBE,
    );
    project.shader(
        "ramp",
        "result: { type: texture, access: write, format: rgba16float }",
        "@compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(result, id.xy, vec4f(vec2f(id.xy) / vec2f(textureDimensions(result)), 0.0, 1.0));
        }",
    );
    project.feature(
        "F",
        "local chain = ctx.target { name = 'chain', mips = 2 }
        for mip = 0, 1 do
            fx.enqueue(ctx, { kind = 'compute', shader = 'ramp', outputs = { result = { target = chain, mip = mip } } })
        end
        fx.enqueue(ctx, { shader = 'probe', inputs = { chain = chain, tiles = chain, blocks = chain }, outputs = { '@scene.shaded' } })",
    );
    project
}

#[test]
fn a_scaled_camera_draws_what_a_small_one_does() {
    let small = probing().set("size", "[20, 14]").render().image;
    let mut scaled = probing();
    scaled.set("size", "[40, 28]").set("renderScale", "0.5");
    let scaled = scaled.render_once("scene.yaml --poison", 0).image;
    for (x, y, _) in small.0.enumerate_pixels() {
        assert_near(scaled.rgb(x, y), small.rgb(x, y), 0.01);
    }
}

#[test]
fn a_history_survives_a_change_of_scale_and_the_display_keeps_its_size() {
    let mut project = Project::new();
    project.script("camera('main'):setRenderScale(({ 0.5, 1, 0.3, 0.8 })[ctx.frame + 1])");
    project.solid("box", [0.0; 3], "mesh: cube, scale: 4, position: [-2, 0, 0]").feature(
        "F",
        "local kept = ctx.target { name = 'kept', history = true }
        fx.affine(ctx, if ctx.frame == 0 then '@scene.shaded' else { target = kept, previous = true }, kept, 1, 1)
        fx.affine(ctx, kept, '@scene.shaded', 1, 0)
        fx.enqueue(ctx, { kind = 'geometry', phase = 'afterTonemap', shader = 'unlit', mesh = 'quad' })",
    );
    let image = project.render_once("scene.yaml --frames 4 --channel display --poison", 0).image;
    assert_eq!(image.0.dimensions(), (40, 30));
    assert_near([image.at(-2.5, 0.0)[0], image.at(3.9, -2.9)[0]], [4.0, 4.0 + SKY], 0.01);
    assert_eq!([-0.3, 0.3].map(|x| image.at(x, 0.0)[0] == 1.0), [false, true], "the box hides half of the quad");
}

#[test]
fn a_feature_scales_the_picture_up_for_tone_mapping() {
    let mut project = Project::new();
    project.set("renderScale", "0.25").post("columns", "", "return vec4f(in.position.x, camera.size.x, 0.0, 1.0);");
    project.feature(
        "F",
        "local full = ctx.target { name = 'full', fullSize = true }
        fx.enqueue(ctx, { shader = 'columns', outputs = { full } }) ctx.upscale(full)",
    );
    assert_eq!(project.render_with("--channel display").image.rgb(37, 29), [37.5, 10.0, 0.0]);
}
