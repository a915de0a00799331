//! Each feature, copied alone into a plain project, against values that can be worked out by hand.

use crate::{
    copy,
    harness::{Project, SKY, assert_near, list},
    repository,
};

/// A project with one sample's feature. `feature` is its path under `samples`, less the suffix.
fn project(feature: &str, settings: &str) -> Project {
    let (mut project, name) = (Project::new(), feature.split_once('/').unwrap().1);
    project.feature_table(name, settings, "");
    copy(&mut project, &repository(&format!("samples/{feature}.renderFeature")), &format!("{name}.renderFeature"));
    project
}

#[test]
fn the_hull_is_whole_around_hard_edges_and_as_wide_at_any_scale() {
    for (style, scale) in [("contours", 0.001), ("silhouette", 100.0)] {
        let mut project = project("outline/Outline", &format!("color: [1, 0, 0], width: 3, style: {style}"));
        let (near, height, side) = (scale, 6.0 * scale, 2.0 * scale);
        project.camera(
            "main",
            &format!("position: [0, 0, {height}], orthographic: {height}, near: {near}, far: {}", 20.0 * scale),
        );
        let outline =
            project.solid("box", [0.0; 3], &format!("mesh: cube, scale: {side}")).render().image.mask(|red| red > 0.9);
        // The cube covers 15..25 by 10..20.
        for (x, y) in (0..40).flat_map(|x| (0..30).map(move |y| (x, y))) {
            let beyond = |at: u32, middle: f32| ((at as f32 + 0.5 - middle).abs() - 5.0).max(0.0);
            let away = beyond(x, 20.0).hypot(beyond(y, 15.0));
            if !(2.6..3.0).contains(&away) {
                assert_eq!(outline.contains(&(x, y)), away > 0.0 && away < 3.0, "{style} at {x}, {y}");
            }
        }
    }
}

#[test]
fn a_mirror_floor_shows_what_stands_on_it_at_each_quality() {
    for quality in ["low", "medium", "high"] {
        let mut project = project("reflections/Reflections", &format!("quality: {quality}"));
        project.camera("main", "position: [0, 10, 10], target: [0, 0, 0], orthographic: 6");
        project.material("Mirror", "shader: pbr\nproperties: { metallic: 1, roughness: 0 }");
        project.entity("floor", "mesh: plane, material: Mirror, scale: 20");
        let image = project
            .solid("card", [1.0, 0.0, 0.0], "mesh: quad, position: [0, 1.5, 0], scale: 3")
            .render_once("scene.yaml", 0)
            .image;
        // The card rises 2.1 units on screen, and its reflection hangs as far down.
        assert_near(image.at(0.0, -1.0), [1.0, 0.0, 0.0], 0.05);
        for (x, y) in [(2.5, -1.0), (0.0, -2.7)] {
            assert_near(image.at(x, y), [SKY; 3], 0.02);
        }
    }
}

#[test]
fn the_flood_is_a_smooth_ring_of_even_width() {
    let mut project = project("jump-flood/JumpFlood", "color: [1, 1, 1], width: 6");
    let image =
        project.set("background", "[0, 0, 0]").solid("ball", [0.0; 3], "mesh: sphere, scale: 2.8").render().image;
    for (x, y, pixel) in image.0.enumerate_pixels() {
        let radius = (x as f32 - 19.5).hypot(y as f32 - 14.5);
        if radius > 8.0 {
            assert_near([pixel[0]], [(13.5 - radius).clamp(0.0, 1.0)], 0.35);
        }
    }
}

#[test]
fn the_flood_can_leave_out_what_is_hidden() {
    let mut project =
        project("jump-flood/JumpFlood", "color: [1, 1, 1], width: 3, select: [bar], through_walls: false");
    project.solid("bar", [0.0; 3], "mesh: cube, scale: [6, 2, 1]");
    let image = project.solid("wall", [0.0; 3], "mesh: quad, position: [2, 0, 2], scale: [4, 6, 1]").render().image;
    assert_near(image.at(-2.0, 1.3), [1.0; 3], 0.004);
    assert_near(image.at(2.0, 1.3), [0.0; 3], 0.004);
}

#[test]
fn a_decal_lands_where_it_is_placed_and_not_on_surfaces_that_turn_away() {
    let facing = "{ color: [1, 0, 0], position: [-2, 1, 0], direction: [0, 0, -1], size: 2 }";
    let edge_on = "{ color: [1, 0, 0], position: [2, 1, 0], size: 2, depth: 2 }";
    let mut project = project("decals/Decals", &format!("decals: [{facing}, {edge_on}]"));
    let image = project.solid("wall", [0.8; 3], "mesh: quad, scale: 20").render().image;
    assert_near(image.at(-2.0, 1.0), [0.8, 0.0, 0.0], 0.004);
    assert_near(image.at(-2.0, -0.2), [0.8; 3], 0.004);
    assert_near(image.at(2.0, 1.0), [0.8; 3], 0.004);
}

#[test]
fn a_slip_in_a_list_setting_is_named() {
    for (feature, settings, word) in [
        ("decals/Decals", "decals: [{ colour: [1, 0, 0] }]", "`colour`"),
        ("decals/Decals", "decals: [{ shape: blob }]", "`blob`"),
        ("volumes/Volumes", "volumes: [{ radius: 1 }]", "`radius`"),
        ("volumes/Volumes", "volumes: [{ size: 0 }]", "`size`"),
    ] {
        let diagnostics = project(feature, settings).check("scene.yaml", 1);
        assert!(diagnostics[0]["message"].as_str().unwrap().contains(word), "{diagnostics:?}");
    }
}

#[test]
fn bloom_adds_its_strength_in_light() {
    project("bloom/Bloom", "threshold: 0, strength: 0.5").render().image.assert_grey(SKY * 1.5);
}

#[test]
fn an_open_floor_is_not_occluded() {
    let mut project = project("ambient-occlusion/AmbientOcclusion", "");
    project.camera("main", "position: [1, 1, 3]").entity("floor", "mesh: plane, scale: 50");
    assert_eq!(project.render_with("--channel occlusion").image.mask(|visible| visible < 0.995), []);
}

#[test]
fn exposure_finds_middle_grey_and_is_read_back() {
    let mut project = project("auto-exposure/AutoExposure", "log: true");
    // The middle of a bin: 5.125 stops, which is 7.6 above 0.18.
    let frame = project.set("background", "[34.9, 34.9, 34.9]").render_with("--frames 6");
    frame.image.assert_grey(0.18);
    assert_eq!(frame.lines(), ["exposure -7.60 stops, luminance 34.9"]);
}

#[test]
fn exposure_adapts_at_its_speed() {
    let mut project = project("auto-exposure/AutoExposure", "limits: [0, 0], speeds: [0, 30]");
    project.script("if ctx.frame == 1 then renderer.feature.configure('AutoExposure', { limits = { 1, 1 } }) end");
    // Two frames at 30 a second close all but 1/e of the gap.
    project.render_with("--frames 3").image.assert_grey(SKY * (1.0 - (-1.0f32).exp()).exp2());
}

#[test]
fn fog_is_half_as_thick_from_its_centre() {
    // Across a box of half-size 20, the integral of 1 - z² is 20 × 4/3.
    for (z, thickness) in [(30, 4.0 / 3.0), (0, 2.0f32 / 3.0)] {
        let mut project =
            project("volumes/Volumes", "volumes: [{ shape: fog, size: 40, color: [0, 0, 0], density: 0.05 }]");
        project.camera("main", &format!("position: [0, 0, {z}], target: [0, 0, -50], fov: 10"));
        assert_near(project.render().image.middle(), [SKY * (-thickness).exp(); 3], 0.002);
    }
}

#[test]
fn particles_are_simulated_once_for_all_cameras() {
    let mut project = project("particles/Particles", "count: 300");
    let frame = project.camera("second", "position: [0, 1, 5]").render();
    let once: Vec<_> = list(&frame.dump["once"]["passes"]).iter().map(|pass| &pass["name"]).collect();
    assert_eq!(once[..2], ["simulate", "compact"]);
    assert!(frame.passes("main", "simulate").is_empty());
    for camera in ["main", "second"] {
        assert!(frame.passes(camera, "sparks")[0]["shaded"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_neutral_table_changes_no_colour() {
    let neutral = "contrast: 1, saturation: 1, shadows: [1, 1, 1], highlights: [1, 1, 1], lift: [0, 0, 0]";
    let mut project = project("post/Post", &format!("{neutral}, vignette: 0, grain: 0"));
    project.set("background", "[0.02, 0.3, 0.9]").render_with("--channel display").image.assert_all([0.02, 0.3, 0.9]);
}
