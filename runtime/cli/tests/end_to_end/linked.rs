//! Materials that read the frame, and passes that take objects and their colours over from the host.

use crate::{
    harness::{Project, SKY, assert_near, assert_only},
    views::{BLUE, RED},
};

/// A quad in the middle, whose material shows twice what its slot has at each pixel.
fn pane(material: &str) -> Project {
    let mut project = Project::new();
    project.shader(
        "pane",
        "source: { type: texture }",
        "fn fragment(in: FragmentData) -> vec4f {
            return vec4f(2.0 * textureLoad(source, vec2i(in.position.xy), 0).rgb, 1.0);
        }",
    );
    project.material("Pane", &format!("shader: pane\n{material}")).entity("pane", "mesh: quad, material: Pane");
    project
}

#[test]
fn a_material_reads_the_channel_that_it_is_drawn_into_as_it_was_before_the_pass() {
    let mut project = pane("render: { blend: alpha }\ntextures: { source: '@scene.shaded' }");
    project.entity("second", "mesh: quad, material: Pane, position: [0, 0, 1]");
    assert_eq!(project.render().image.middle(), [2.0 * SKY; 3]);

    let frame = pane("textures: { source: '@scene.shaded' }").render();
    assert_eq!(frame.image.middle(), [2.0; 3]);
    assert_only(&frame.diagnostics("read-before-write"), "Pane.material/mat.yaml:1", &["holds nothing yet"]);
}

#[test]
fn a_target_is_drawn_only_while_a_mesh_that_reads_it_is_in_view() {
    let mut project = pane("");
    project.script("entity('pane'):setPosition(50 * ctx.frame, 0, 0)").feature(
        "F",
        "local t = ctx.target { name = 't' }
        fx.paint(ctx, { 3, 0, 0, 1 }, nil, { phase = 'beforeScene', outputs = { t } })
        if ctx.frame == 0 then renderer.material.setTexture('Pane', 'source', t) end",
    );
    assert_eq!(project.render().image.middle(), [6.0, 0.0, 0.0]);
    assert_eq!(project.render_with("--frames 2").passes("main", "paint")[0]["status"], "unused");
}

#[test]
fn a_material_takes_a_view_as_a_matrix() {
    let mut project = Project::new();
    let code = "fn fragment(in: FragmentData) -> vec4f { return vec4f(material.lamp[0].x, material.lamp[1].y, 0, 1); }";
    project.shader("lit", "lamp: { type: mat4 }", code).material("Lit", "shader: lit");
    project.entity("wall", "mesh: quad, material: Lit");
    project.feature("F", "renderer.material.setProperty('Lit', 'lamp', ctx.view { name = 'v', orthographic = 3 })");
    assert_near(project.render().image.middle(), [0.5, 2.0 / 3.0, 0.0], 1e-3);
}

#[test]
fn a_pass_takes_each_objects_own_colour_into_its_own_outputs() {
    let mut project = Project::new();
    project.solid("red", RED, "mesh: quad, scale: 2").solid("blue", BLUE, "mesh: quad, position: [0.5, 0, 1]");
    project.write("gain.wgsl", "const GAIN = 3.0;").write(
        "F.renderFeature/both.wgsl",
        "import package::gain::GAIN;
        struct Both { @location(0) color: vec4f, @location(1) count: f32 }
        fn finish(color: vec4f, in: FragmentData) -> Both { return Both(color * GAIN, 1.0); }",
    );
    project.feature(
        "F",
        "local sum, count = ctx.target { name = 'sum' }, ctx.target { name = 'count', format = 'r16float' }
        fx.enqueue(ctx, { kind = 'geometry', geometry = '@geometry.all', material = '@own', finish = 'both',
            claim = true, render = { depthWrite = false },
            outputs = { { target = sum, blend = 'additive' }, { target = count, blend = 'additive' } } })
        for _, t in { sum, count } do fx.affine(ctx, t, { target = '@scene.shaded', blend = 'additive' }, 1, 0) end",
    );
    let image = project.render().image;
    assert_eq!([image.at(-0.5, 0.0), image.at(0.5, 0.0)], [[SKY + 4.0, SKY, SKY], [SKY + 5.0, SKY, SKY + 3.0]]);

    project.write("F.renderFeature/both.wgsl", "\nfn finish(color: vec4f, in: FragmentData) -> f32 { return nil; }");
    assert_only(&project.check("scene.yaml", 1), "F.renderFeature/both.wgsl:2", &["nil"]);
}
