//! Lights, shadows, environments and tone mapping.

use std::f32::consts::PI;

use crate::harness::{Project, assert_near};

/// A matte white wall that fills the view, in the dark.
fn wall(lights: &str) -> Project {
    let mut project = Project::new();
    project.set("background", "[0, 0, 0]").set("lights", lights).set("shadowSize", "256");
    project.material("Chalk", "shader: pbr\nproperties: { metallic: 0, roughness: 1 }");
    project.entity("wall", "mesh: quad, material: Chalk, scale: 9");
    project
}

#[test]
fn sunlight_falls_off_with_the_cosine() {
    for degrees in [0.0f32, 45.0, 70.0, 120.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let lights = format!("[{{ type: directional, direction: [{sin}, 0, {}], intensity: {PI} }}]", -cos);
        assert_near(wall(&lights).render().image.middle(), [cos.max(0.0); 3], 0.06);
    }
}

#[test]
fn a_point_fades_with_the_square_of_distance_and_a_spot_ends_at_its_cone() {
    let lit = |light: &str| wall(&format!("[{{ {light}, intensity: {} }}]", 4.0 * PI)).render().image;
    assert_near(lit("type: point, position: [0, 0, 2], color: [1, 0, 0]").middle(), [1.0, 0.0, 0.0], 0.05);
    assert_near(lit("type: point, position: [0, 0, 4]").middle(), [0.25; 3], 0.02);
    assert_eq!(lit("type: point, position: [0, 0, 4], range: 3").middle(), [0.0; 3]);
    let spot = lit("type: spot, position: [0, 0, 2], direction: [0, 0, -1], innerConeAngle: 20, outerConeAngle: 30");
    assert_near([spot.middle()[0], spot.at(1.3, 0.0)[0]], [1.0, 0.0], 0.05);
}

#[test]
fn the_sun_casts_a_shadow_even_from_outside_the_view() {
    for (shadow, darkest) in [(true, 0.0), (false, 0.707)] {
        let mut project =
            wall(&format!("[{{ type: directional, direction: [-1, 0, -1], intensity: {PI}, shadow: {shadow} }}]"));
        let image =
            project.entity("moon", "mesh: sphere, material: Chalk, scale: 2, position: [8, 1, 7]").render().image;
        assert_near(
            [(1.0, 1.0), (-2.0, 1.0), (1.0, -1.0)].map(|(x, y)| image.at(x, y)[0]),
            [darkest, 0.707, 0.707],
            0.05,
        );
    }
}

#[test]
fn a_small_shadow_stays_sharp_on_a_huge_floor() {
    let mut project = Project::new();
    project.set("background", "[0, 0, 0]").set("shadowSize", "128");
    project.set("lights", &format!("[{{ type: directional, direction: [1, -1, 0], intensity: {PI} }}]"));
    project.camera("main", "position: [0, 9, 0], target: [0, 0, 0], orthographic: 6");
    project.entity("floor", "mesh: plane, scale: 2000").entity("roof", "mesh: plane, position: [0, 2, 0], scale: 2");
    let image = project.render().image;
    assert!([(1.3, 0.0), (2.7, 0.7)].iter().all(|&(x, y)| image.at(x, y)[0] == 0.0));
    assert!([(3.3, 0.0), (2.0, 1.3), (-3.0, 0.0)].iter().all(|&(x, y)| image.at(x, y)[0] > 0.5));
}

#[test]
fn a_vast_floor_does_not_shadow_itself() {
    for direction in ["[1, -1, 0.3]", "[-0.7, -0.4, 0.2]", "[0.1, -0.9, -0.8]"] {
        let mut project = Project::new();
        project
            .set("background", "[0, 0, 0]")
            .camera("main", "position: [0, 9, 0], target: [0, 0, 0], orthographic: 6");
        project.set("lights", &format!("[{{ type: directional, direction: {direction}, intensity: {PI} }}]"));
        project.entity("floor", "mesh: plane, scale: 50000, rotation: [0, 17, 0]");
        project.entity("left", "mesh: cube, scale: 0.1, position: [-3, 0.05, -2]");
        let image = project.entity("right", "mesh: cube, scale: 0.1, position: [3, 0.05, 2]").render().image;
        assert!(image.mask(|red| red < 0.2).len() < 8, "{direction}");
    }
}

#[test]
fn a_shadow_follows_a_mesh_wherever_its_vertex_hook_takes_it() {
    let mut project = Project::new();
    project.set("background", "[0, 0, 0]").set("shadowSize", "512");
    project.set("lights", &format!("[{{ type: directional, direction: [1, -1, 0], intensity: {PI} }}]"));
    project.camera("main", "position: [0, 3, 0], target: [0, 0, 0], orthographic: 6");
    // Both to the side and towards the sun, past all that the scene holds.
    let hook = "fn vertex(v: VertexData) -> VertexData { var o = v; o.position += vec3(-12.0, 10.0, 2.0); return o; }";
    project.shader("drift", "", &format!("{hook}\nfn fragment(in: FragmentData) -> vec4f {{ return vec4(1.0); }}"));
    project.material("Drift", "shader: drift").entity("floor", "mesh: plane, scale: 9");
    let image = project.entity("roof", "mesh: plane, material: Drift, position: [0, 1, 0]").render().image;
    assert!([(-1.3, -1.7), (-0.7, -2.3)].iter().all(|&(x, y)| image.at(x, y)[0] == 0.0));
    assert!([(1.0, 0.0), (-1.9, -2.0), (-1.0, -1.1)].iter().all(|&(x, y)| image.at(x, y)[0] > 0.5));
}

#[test]
fn exposure_multiplies_the_lights_and_the_command_line_replaces_it() {
    let mut project = wall(&format!("[{{ type: directional, direction: [0, 0, -1], intensity: {} }}]", 1e5 * PI));
    assert_near(project.set("exposure", "0.00001").render().image.middle(), [1.0; 3], 0.06);
    assert_near(project.render_with("--exposure 5e-6").image.middle(), [0.5; 3], 0.03);
    assert!(project.run("render scene.yaml -o out.png --exposure -2", 2).err.contains("stops"));
    assert!(project.set("exposure", "-2").run_without_gpu("check scene.yaml", 1).err.contains("from 0 up"));
}

/// Red above the horizon and blue below, with green added on the side of +X.
fn with_panorama(project: &mut Project) -> &mut Project {
    let color = |x, y| image::Rgb([f32::from(y < 16), f32::from(x >= 32), f32::from(y >= 16)]);
    image::Rgb32FImage::from_fn(64, 32, color).save(project.path("sky.exr")).unwrap();
    project.set("environment", "sky.exr").camera("main", "position: [0, 0, 3]")
}

#[test]
fn a_panorama_is_the_sky_and_can_be_turned_and_dimmed() {
    let mut project = Project::new();
    let image = with_panorama(&mut project).render().image;
    assert_eq!([image.rgb(2, 2), image.rgb(37, 27)], [[1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]);
    let image = project.set("environmentRotation", "90").set("environmentIntensity", "0.5").render().image;
    assert_eq!([image.rgb(2, 2), image.rgb(37, 27)], [[0.5, 0.5, 0.0], [0.0, 0.5, 0.5]]);
}

#[test]
fn a_panorama_lights_matte_surfaces_and_shows_in_mirrors() {
    let mut project = Project::new();
    project.material("Ball", "shader: pbr\nproperties: { metallic: 0, roughness: 1 }");
    with_panorama(&mut project).entity("ball", "mesh: sphere, material: Ball, scale: 6");
    project.camera("main", crate::harness::FLAT_ON);
    // Half of the sky lights a surface by (1 + cos) / 2, where the angle is to that half's middle.
    assert_near(project.render().image.at(-1.5, 2.1), [0.85, 0.25, 0.15], 0.06);

    project.material("Ball", "shader: pbr\nproperties: { metallic: 1, roughness: 0 }");
    let image = project.render().image;
    assert_near(image.at(-1.1, 1.1), [1.0, 0.0, 0.0], 0.05);
    assert_near(image.at(1.1, -1.1), [0.0, 1.0, 1.0], 0.05);
    assert_near(project.set("environmentRotation", "180").render().image.at(-1.1, 1.1), [1.0, 1.0, 0.0], 0.05);
}

#[test]
fn the_sky_moves_when_the_camera_turns() {
    let mut project = Project::new();
    project.camera("main", "position: [0, 0, 0], target: [0, 0, -1], fov: 90");
    project.script("camera('main'):setTarget({ 0, ctx.frame * 0.02, -1 })");
    assert_near(project.render_with("--frames 2 --channel @scene.motion").image.middle(), [0.0, 0.01, 0.0], 2e-4);
}

#[test]
fn each_tone_curve_gives_its_known_values() {
    let cases = [
        ("none", "[0.5, 3, 0]", [0.5, 3.0, 0.0]),
        ("neutral", "[0.54, 0.34, 0.14]", [0.5, 0.3, 0.1]),
        ("neutral", "[2.04, 2.04, 2.04]", [0.9611; 3]),
        ("neutral", "[1e9, 1e9, 1e9]", [1.0; 3]),
        ("agx", "[0.18, 0.18, 0.18]", [0.214; 3]),
        ("agx", "[0, 0, 0]", [0.0; 3]),
    ];
    for (curve, background, expected) in cases {
        let mut project = Project::new();
        project
            .set("tonemap", curve)
            .set("background", background)
            .render_with("--channel @scene.display")
            .image
            .assert_all(expected);
    }
}
