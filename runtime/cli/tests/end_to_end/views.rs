//! Passes that look from somewhere other than the camera, and targets of other shapes.

use crate::{
    gltf_file::GltfFile,
    harness::{Project, SKY, assert_near, assert_only},
};

pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
const BLACK: [f32; 3] = [0.0; 3];

/// A hook that shows the scene as a view with these keys sees it.
fn seen_from(keys: &str, more: &str) -> String {
    format!(
        "local t, d = ctx.target {{ name = 't' }}, ctx.target {{ name = 'd', format = 'depth32float' }}
        fx.enqueue(ctx, {{ kind = 'geometry', geometry = '@geometry.all', material = '@own', outputs = {{ t }},
            depth = d, view = ctx.view {{ name = 'v', {keys} }}, {more} }})
        fx.affine(ctx, t, '@scene.shaded', 1, 0)"
    )
}

#[test]
fn a_view_reflects_moves_clips_and_excludes() {
    let moved = "transform = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1 }";
    // What is seen at the top left, the bottom left and the bottom right. The red cube reaches from y = 2 down to 0.
    let cases = [
        ("position = { 0, 0, 9 }, orthographic = 6", "exclude = { 'low' }", [RED, BLACK, BLACK]),
        ("reflect = { 0, 2, 0, 0 }", "", [BLACK, RED, BLACK]),
        ("position = { 0, 0, 9 }, orthographic = 6, clip = { 0, -1, 0, 1.2 }", "", [BLACK, BLACK, BLUE]),
        (&format!("{moved}, clip = {{ -1, 0, 0, 0 }}"), "", [BLACK; 3]),
    ];
    for (keys, more, expected) in cases {
        let mut project = Project::new();
        project.solid("high", RED, "mesh: cube, position: [-2, 1, 0], scale: 2");
        project.solid("low", BLUE, "mesh: cube, position: [2, -1.5, 0]");
        let image = project.feature("F", &seen_from(keys, more)).render().image;
        assert_eq!([image.at(-2.0, 1.5), image.at(-2.0, -1.5), image.at(2.0, -1.5)], expected, "{keys}");
        assert_eq!(image.at(-2.0, 2.5) == RED, keys.starts_with("transform"), "{keys}");
        assert_eq!(image.at(-2.0, 0.5) == RED, keys.starts_with("position"), "{keys}");
    }
}

#[test]
fn a_cut_out_casts_a_cut_out_shadow_from_one_map_for_all_cameras() {
    let mut project = Project::new();
    project.camera("other", "position: [0, 0, 3]").material("Fence", "shader: fence");
    project.shader(
        "fence",
        "",
        "fn fragment(in: FragmentData) -> vec4f { if in.uv.x < 0.5 { discard; } return vec4f(); }",
    );
    project.entity("fence", "mesh: quad, material: Fence, position: [20, 0, 0], scale: 2");
    project.post(
        "shadow",
        "lamp: { type: mat4 }\nmap: { type: texture, sample: depth }",
        "let clip = material.lamp * vec4f(in.uv * vec2f(8.0, -6.0) + vec2f(16.0, 3.0), -1.0, 1.0);
        return vec4f(f32(textureLoad(map, vec2i((clip.xy * vec2f(0.5, -0.5) + 0.5) * 32.0), 0) <= clip.z));",
    );
    project.feature(
        "F",
        "local map = ctx.target { name = 'map', format = 'depth32float', size = { 32, 32 }, perCamera = false }
        local lamp = ctx.view { name = 'lamp', position = { 20, 0, 5 }, target = { 20, 0, 0 }, orthographic = 8 }
        ctx.enqueue { kind = 'geometry', phase = 'beforeScene', once = true, geometry = '@geometry.all',
            material = '@own', view = lamp, outputs = {}, depth = map }
        fx.enqueue(ctx, { shader = 'shadow', properties = { lamp = lamp }, inputs = { map = map },
            outputs = { '@scene.shaded' } })",
    );
    let image = project.render().image;
    assert_eq!([-0.5, 0.5, 0.9, 1.3].map(|x| image.at(x, 0.0)[0]), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn six_views_fill_a_cube_that_reads_as_the_world_looks() {
    let mut project = Project::new();
    project.solid("east", RED, "mesh: cube, position: [3, 1, -2]").solid("up", BLUE, "mesh: cube, position: [1, 3, 2]");
    project.post(
        "probe",
        "cube: { type: texture, dimension: cube }",
        "let way = select(vec3f(3.0, 1.0, -2.0), vec3f(1.0, 3.0, 2.0), in.uv.x > 0.5);
        return textureSampleLevel(cube, cube_sampler, way * select(1.0, -1.0, in.uv.y > 0.5), 0.0);",
    );
    project.feature(
        "F",
        "local cube = ctx.target { name = 'cube', dimension = 'cube', size = { 32, 32 } }
        for face = 0, 5 do
            fx.enqueue(ctx, { kind = 'geometry', geometry = '@geometry.all', material = '@own',
                view = ctx.view { name = 'face', position = vector.zero, face = face },
                outputs = { { target = cube, layer = face } } })
        end
        fx.enqueue(ctx, { shader = 'probe', inputs = { cube = cube }, outputs = { '@scene.shaded' } })",
    );
    let image = project.render().image;
    assert_eq!([image.at(-2.0, 1.0), image.at(2.0, 1.0), image.at(2.0, -1.0)], [RED, BLUE, BLACK]);
}

#[test]
fn a_multisampled_target_is_resolved_again_after_each_write() {
    let mut project = Project::new();
    project.solid("slab", [1.0; 3], "mesh: quad, scale: 3, rotation: [0, 0, 20]").feature(
        "F",
        "local t = ctx.target { name = 't', samples = 4 }
        for pass = 1, 2 do
            fx.enqueue(ctx, { kind = 'geometry', geometry = '@geometry.all', material = '@own', depth = false,
                outputs = { { target = t, blend = 'additive' } } })
            fx.affine(ctx, t, { target = '@scene.shaded', blend = if pass == 1 then 'replace' else 'additive' }, 4, 0)
        end",
    );
    let mut values: Vec<u32> = project.render().image.0.pixels().map(|pixel| pixel[0] as u32).collect();
    values.sort_unstable();
    values.dedup();
    assert_eq!(values, [0, 3, 6, 9, 12]);
}

#[test]
fn a_model_is_a_mesh_that_can_have_instances() {
    let mut project = Project::new();
    let mut model = GltfFile::square();
    model.json["nodes"][0]["translation"] = serde_json::json!([-2, 0, 0]);
    project.write("F.renderFeature/tile.glb", model.glb()).shader(
        "spread",
        "",
        "fn vertex(v: VertexData) -> VertexData { var w = v; w.position.x += 4.0 * f32(v.instance); return w; }
        fn fragment(in: FragmentData) -> vec4f { return vec4f(f32(in.instance) + 1.0); }",
    );
    project.feature("F", "fx.enqueue(ctx, { kind = 'geometry', shader = 'spread', mesh = 'tile.glb', instances = 2 })");
    let image = project.render().image;
    assert_eq!([-2.0, 0.0, 2.0].map(|x| image.at(x, 0.0)[0]), [1.0, SKY, 2.0]);
    project.write("F.renderFeature/tile.glb", "not a model");
    assert_only(&project.check("scene.yaml", 1), "fx.luau:5", &["tile.glb"]);
}

#[test]
fn a_hook_reads_its_cameras_matrices() {
    let mut project = Project::new();
    project.feature(
        "F",
        "local pose = ctx.camera(ctx.cameras[1])
        fx.paint(ctx, { pose.position[3], pose.viewProj[1], pose.renderSize[2], 1 })",
    );
    assert_near(project.render().image.middle(), [10.0, 0.25, 30.0], 1e-3);
}
