//! Passes that draw the scene's meshes again.

use crate::harness::{Project, SKY, assert_near};

/// Lists a feature that draws with a material made from `material`, given further pass `fields`.
pub fn redraw<'a>(project: &'a mut Project, material: &str, fields: &str) -> &'a mut Project {
    let hooks = format!(
        "setup = function() renderer.material.create({material}, 'redraw') end,
        render = function(ctx) fx.enqueue(ctx, {{ kind = 'geometry', material = 'redraw' }}, {{ {fields} }}) end"
    );
    project.feature_table("Redraw", "", &hooks)
}

pub const BRIGHT: &str = "{ shader = 'unlit', properties = { base_color = { 7, 7, 7, 1 } } }";

#[test]
fn groups_and_selections_choose_what_is_drawn() {
    let cases = [
        ("geometry = '@geometry.all'", [true, true, true]),
        ("geometry = '@geometry.opaque'", [true, true, false]),
        ("geometry = '@geometry.transparent'", [false, false, true]),
        ("geometry = '@geometry.all', select = { 'west', entity('veil') }", [true, false, true]),
        ("geometry = '@geometry.opaque', select = { 'veil' }", [false; 3]),
        ("geometry = '@geometry.all', select = {}", [false; 3]),
    ];
    for (fields, drawn) in cases {
        let mut project = Project::new();
        project.solid("west", [1.0; 3], "mesh: cube, position: [-2, 0, 0]").solid("middle", [1.0; 3], "mesh: sphere");
        project.material("Veil", "shader: unlit\nrender: { blend: additive }");
        project.entity("veil", "mesh: quad, material: Veil, position: [2, 0, 0]");
        let image = redraw(&mut project, BRIGHT, &format!("phase = 'afterTransparent', {fields}")).render().image;
        assert_eq!([-2.0, 0.0, 2.0].map(|x| image.at(x, 0.0)[0] == 7.0), drawn, "{fields}");
    }
}

#[test]
fn a_grown_hull_seen_from_inside_rings_its_mesh() {
    let mut project = Project::new();
    project.solid("box", [1.0; 3], "mesh: cube, scale: 2").shader(
        "shell",
        "size: { type: float }",
        "fn vertex(v: VertexData) -> VertexData { var grown = v; grown.position = v.position * material.size; return grown; }
        fn fragment(in: FragmentData) -> vec4<f32> { return vec4(material.size); }",
    );
    let shell = "{ shader = 'shell', properties = { size = 2 }, render = { cull = 'front', depthWrite = false } }";
    let image = redraw(&mut project, shell, "geometry = '@geometry.opaque'").render().image;
    assert_eq!([0.5, 1.5, 2.5].map(|x| image.at(x, 0.0)[0]), [1.0, 2.0, SKY]);
}

#[test]
fn a_stencil_carries_what_is_hidden_to_a_fragment_pass() {
    let mut project = Project::new();
    project.solid("screen", [1.0; 3], "mesh: quad, position: [0, 1, 3], scale: [6, 2, 1]");
    project.solid("pillar", [2.0; 3], "mesh: quad, scale: [1, 4, 1]");
    let hidden = "{ shader = 'unlit', properties = { base_color = { 0, 0, 0, 0 } },
        render = { blend = 'additive', depthCompare = 'farther', depthWrite = false, stencil = { reference = 6, pass = 'replace' } } }";
    redraw(&mut project, hidden, "geometry = '@geometry.opaque', select = { 'pillar' }");
    project.feature("Reveal", "fx.paint(ctx, { 3, 3, 3, 1 }, nil, { stencil = { compare = 'equal', reference = 6 } })");
    let image = project.render().image;
    assert_eq!(
        [(2.0, 1.0), (0.0, -1.0), (0.0, 1.0), (2.0, -1.0)].map(|(x, y)| image.at(x, y)[0]),
        [1.0, 2.0, 3.0, SKY]
    );
}

#[test]
fn transparent_meshes_blend_from_back_to_front_for_each_camera() {
    let mut project = Project::new();
    project.camera("behind", "position: [0, 0, -10], target: [0, 0, 0], orthographic: 6");
    for (name, color, z) in [("Red", "[4, 0, 0, 0.5]", 1), ("Blue", "[0, 0, 4, 0.5]", -1)] {
        let yaml = format!("shader: unlit\nrender: {{ blend: alpha, cull: none }}\ncolors: {{ base_color: {color} }}");
        project.material(name, &yaml).entity(name, &format!("mesh: quad, material: {name}, position: [0, 0, {z}]"));
    }
    assert_eq!(project.render().image.middle(), [2.125, 0.125, 1.125]);
    assert_eq!(project.render_with("--camera behind").image.middle(), [1.125, 0.125, 2.125]);
}

#[test]
fn motion_comes_from_entities_cameras_and_vertex_hooks() {
    // Each moves the box up the picture by 0.06 a frame, which is a hundredth of the view's height.
    let movers = [
        ("0.0", "entity('box'):setPosition({ 0, ctx.frame * 0.06, 0 })"),
        (
            "0.0",
            "local y = ctx.frame * -0.06 camera('main'):setPosition({ 0, y, 10 }) camera('main'):setTarget({ 0, y, 0 })",
        ),
        ("v.time * 3.6", ""),
        ("material.rise", "renderer.material.setProperty('Rising', 'rise', ctx.frame * 0.06)"),
    ];
    for (rise, update) in movers {
        let mut project = Project::new();
        let wgsl = format!(
            "fn vertex(v: VertexData) -> VertexData {{ var moved = v; moved.position.y += {rise}; return moved; }}
            fn fragment(in: FragmentData) -> vec4<f32> {{ return in.color; }}"
        );
        project.shader("rising", "rise: { type: float }", &wgsl).material("Rising", "shader: rising");
        project.entity("box", "mesh: cube, material: Rising").script(update);
        assert_near(project.render_with("--frames 3 --channel @scene.motion").image.middle(), [0.0, -0.01, 0.0], 2e-4);
    }
}

#[test]
fn the_first_frame_is_still_wherever_the_script_puts_things() {
    let mut project = Project::new();
    project.solid("box", [1.0; 3], "mesh: cube, position: [3, 0, 0]").script("entity('box'):setPosition({ 0, 0, 0 })");
    assert_eq!(project.render().image.middle(), [1.0; 3]);
    project.render_with("--channel @scene.motion").image.assert_grey(0.0);
}

#[test]
fn an_unlit_colour_arrives_exactly_under_perspective() {
    let mut project = Project::new();
    project.camera("main", "position: [1, 0.7, 1.3]").solid("ball", [7.0; 3], "mesh: sphere");
    let image = project.render().image;
    assert_eq!(image.middle(), [7.0; 3]);
    assert_eq!(image.mask(|red| red != 7.0 && red != SKY), []);
}
