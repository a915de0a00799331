//! The order of passes, blending, culling, aliasing and compute.

use crate::harness::{Project, SKY, assert_near, assert_only, number};

#[test]
fn a_scene_with_nothing_in_it_shows_its_background() {
    Project::new().set("background", "[0.125, 2, 0]").render().image.assert_all([0.125, 2.0, 0.0]);
}

#[test]
fn passes_apply_by_order_then_list_position_then_enqueueing() {
    let mut project = Project::new();
    project.feature("First", "fx.grade(ctx, 1, 1) fx.grade(ctx, 3, 0) fx.grade(ctx, 1, -2, { order = 5 })");
    project.feature("Second", "fx.grade(ctx, 2, 0) fx.grade(ctx, 4, 0, { order = -5 })");
    project.render().image.assert_grey((SKY * 4.0 + 1.0) * 3.0 * 2.0 - 2.0);
}

#[test]
fn each_phase_sees_the_hosts_work_before_it() {
    let mut project = Project::new();
    project.solid("box", [1.0; 3], "mesh: cube").feature(
        "Phases",
        r#"local function step(phase, channel, blend, value, order)
            local outputs = { { target = channel, blend = blend } }
            fx.paint(ctx, { value, value, value, 0 }, nil, { phase = phase, outputs = outputs, order = order })
        end
        step("afterTonemap", "@scene.display", "multiply", 0.25, -9)
        step("afterTransparent", "@scene.shaded", "additive", 3, -5)
        step("afterLighting", "@scene.shaded", "multiply", 2, 0)
        step("afterOpaque", "@scene.shaded", "additive", 4, 5)
        step("afterGBuffer", "@scene.emissive", "multiply", 8, 9)"#,
    );
    let image = project.render_with("--channel @scene.display").image;
    assert_eq!(image.middle(), [((8.0 + 4.0) * 2.0 + 3.0) * 0.25; 3]);
    assert_eq!(image.rgb(0, 0), [(SKY * 2.0 + 3.0) * 0.25; 3], "the sky covers what afterOpaque drew");
}

#[test]
fn every_blend_follows_its_formula() {
    let blends = [
        ("replace", 2.0, 0.75),
        ("alpha", 2.5, 0.875),
        ("premultiplied", 3.0, 0.875),
        ("additive", 6.0, 1.25),
        ("multiply", 8.0, 0.375),
    ];
    for (blend, color, alpha) in blends {
        let mut project = Project::new();
        project.feature(
            "Mix",
            &format!("fx.paint(ctx, {{ 4, 4, 4, 0.5 }}) fx.paint(ctx, {{ 2, 2, 2, 0.75 }}, '{blend}')"),
        );
        assert_eq!(project.render().image.0[(3, 3)].0, [color, color, color, alpha], "{blend}");
    }
}

#[test]
fn each_output_keeps_its_own_blend_after_a_shadow_pass() {
    let mut project = Project::new();
    project.set("lights", "[{ type: directional }]").entity("caster", "mesh: cube, scale: 0.1").shader(
        "both",
        "",
        "struct Both { @location(0) a: vec4f, @location(1) b: vec4f }
        fn fragment(in: ScreenData) -> Both { return Both(vec4f(3.0), vec4f(3.0)); }",
    );
    let outputs = "{ target = ctx.target { name = 'sum' }, blend = 'additive' }, { target = '@scene.shaded', blend = 'multiply' }";
    let frame =
        project.feature("F", &format!("fx.enqueue(ctx, {{ shader = 'both', outputs = {{ {outputs} }} }})")).render();
    assert_eq!(frame.dump["once"]["passes"][0]["status"], "ran");
    assert_eq!(frame.image.rgb(0, 0), [3.0 * SKY; 3]);
}

#[test]
fn a_pass_that_reads_its_own_target_sees_the_old_pixels_and_may_keep_them() {
    let mut project = Project::new();
    project.solid("box", [3.0; 3], "mesh: quad, position: [0, 2, 0]").post(
        "mirror",
        "old: { type: texture }",
        "if in.uv.y < 0.5 { discard; }
        return textureLoad(old, vec2(i32(in.position.x), 29 - i32(in.position.y)), 0) + 1.0;",
    );
    project.feature(
        "Mirror",
        "fx.enqueue(ctx, { shader = 'mirror', inputs = { old = '@scene.shaded' }, outputs = { { target = '@scene.shaded' } } })",
    );
    let image = project.render().image;
    assert_eq!(
        [(0.0, 2.0), (2.0, 2.0), (0.0, -2.0), (2.0, -2.0)].map(|(x, y)| image.at(x, y)[0]),
        [3.0, SKY, 4.0, SKY + 1.0]
    );
}

#[test]
fn work_that_reaches_no_output_is_left_out() {
    let mut project = Project::new();
    project.feature(
        "Waste",
        "local first, second, kept = ctx.target { name = 'first' }, ctx.target { name = 'second' }, ctx.target { name = 'kept' }
        fx.affine(ctx, '@scene.shaded', first, 1, 0) fx.affine(ctx, first, second, 1, 0)
        fx.affine(ctx, '@scene.shaded', kept, 3, 0) fx.affine(ctx, kept, '@scene.shaded', 1, 0)",
    );
    let frame = project.render();
    assert_eq!(frame.statuses("affine"), ["unused", "unused", "ran", "ran"]);
    frame.image.assert_grey(SKY * 3.0);
}

#[test]
fn a_long_chain_needs_little_memory_in_every_debug_mode() {
    let mut project = Project::new();
    project.set("size", "[128, 128]").feature(
        "Chain",
        "local from = '@scene.shaded'
        for link = 1, 48 do
            local to = ctx.target { name = `link{link}` }
            fx.affine(ctx, from, to, 1, 0.25)
            from = to
        end
        fx.affine(ctx, from, '@scene.shaded', 1, 0)",
    );
    let frame = project.render();
    frame.image.assert_grey(SKY + 12.0);
    assert!(number(&frame.camera("main")["transientBytes"]) * 5 < number(&frame.camera("main")["unaliasedBytes"]));
    project.render_once("scene.yaml --shuffle 7 --poison", 0).image.assert_grey(SKY + 12.0);
}

const IMAGE_OUT: &str = "out_image: { type: texture, access: write, format: rgba16float }";

#[test]
fn a_dispatch_reaches_the_last_texel_of_a_size_that_no_group_divides() {
    let mut project = Project::new();
    project.set("size", "[37, 19]").shader(
        "measure",
        IMAGE_OUT,
        "@compute @workgroup_size(4, 4) fn measure(@builtin(global_invocation_id) at: vec3u) {
            let size = textureDimensions(out_image);
            if at.x < size.x && at.y < size.y { textureStore(out_image, at.xy, vec4f(vec2f(size), 0.0, 1.0) / 16.0); }
        }",
    );
    project.feature(
        "Measure",
        "local quarter = ctx.target { name = 'quarter', scale = 0.25 }
        fx.enqueue(ctx, { kind = 'compute', shader = 'measure', outputs = { out_image = quarter } })
        fx.affine(ctx, quarter, '@scene.shaded', 1, 0)",
    );
    project.render().image.assert_all([10.0 / 16.0, 5.0 / 16.0, 0.0]);
}

#[test]
fn compute_reads_what_a_surface_is_made_of() {
    let mut project = Project::new();
    project.material("Clay", "shader: pbr\nproperties: { base_color: [0, 0.3, 0], metallic: 0, roughness: 0.8 }");
    project.entity("pot", "mesh: sphere, material: Clay").shader(
        "inspect",
        &format!("{IMAGE_OUT}\nsurfaces: {{ type: texture, sample: uint }}"),
        "import zero::gbuffer_material::unpack_material;
        @compute @workgroup_size(4, 4) fn inspect(@builtin(global_invocation_id) at: vec3u) {
            let found = unpack_material(textureLoad(surfaces, at.xy, 0));
            textureStore(out_image, at.xy, vec4(found.roughness, found.base_color.g, found.metallic, 1.0));
        }",
    );
    project.feature(
        "Inspect",
        "fx.enqueue(ctx, { kind = 'compute', shader = 'inspect', inputs = { surfaces = '@scene.material' },
            outputs = { out_image = '@scene.shaded' } })",
    );
    assert_near(project.render().image.middle(), [0.8, 0.3, 0.0], 0.03);
}

#[test]
fn compute_samples_the_background_as_the_environment() {
    let mut project = Project::new();
    project.shader(
        "probe",
        &format!("{IMAGE_OUT}\naround: {{ type: texture, dimension: cube }}"),
        "import zero::environment::sample_environment;
        @compute @workgroup_size(4, 4) fn probe(@builtin(global_invocation_id) at: vec3u) {
            let light = sample_environment(around, around_sampler, vec3(0.6, 0.0, -0.8), f32(at.x) / 40.0);
            textureStore(out_image, at.xy, vec4(light + 1.0, 1.0));
        }",
    );
    project.feature(
        "Probe",
        "fx.enqueue(ctx, { kind = 'compute', shader = 'probe', inputs = { around = '@scene.environment' },
            outputs = { out_image = '@scene.shaded' } })",
    );
    project.render().image.assert_grey(SKY + 1.0);
}

#[test]
fn a_channel_named_before_it_is_valid_costs_only_that_feature() {
    let mut project = Project::new();
    project.feature(
        "Hasty",
        "fx.grade(ctx, 9, 9)
        ctx.enqueue { kind = 'fragment', shader = 'paint', phase = 'afterOpaque', outputs = { { target = '@scene.display' } } }",
    );
    let frame = project.feature("Patient", "fx.grade(ctx, 1, 1)").render_both("scene.yaml --frames 2", 1);
    frame.image.assert_grey(SKY + 1.0);
    assert_only(&frame.diagnostics("bad-declaration"), "Hasty.renderFeature/init.luau:3", &["afterTonemap"]);
    assert!(frame.printed.err.contains("target = '@scene.display'"), "the source is shown:\n{}", frame.printed.err);
}
