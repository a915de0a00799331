//! Passes confined to a box in the world.

use std::collections::BTreeSet;

use glam::{Vec3, vec3};

use crate::harness::{Project, SIZE, SKY, list, number};

/// Stands at `z = 8`, looking down −Z with a right angle from top to bottom.
const WIDE: &str = "position: [0, 0, 8], target: [0, 0, 0], fov: 90, near: 0.5, far: 40";

fn bounded(min: Vec3, max: Vec3) -> String {
    let table = |v: Vec3| format!("{{ {}, {}, {} }}", v.x, v.y, v.z);
    format!("{{ bounds = {{ min = {}, max = {} }} }}", table(min), table(max))
}

/// The pixels of a [`WIDE`] camera whose rays meet the box.
fn pixels_meeting(min: Vec3, max: Vec3) -> Vec<(u32, u32)> {
    let meets = |&(x, y): &(u32, u32)| {
        let ray = vec3((x as f32 - 19.5) / 15.0, (14.5 - y as f32) / 15.0, -1.0);
        let [a, b] = [min, max].map(|corner| (corner - Vec3::Z * 8.0) / ray);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element()
    };
    (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y))).filter(meets).collect()
}

#[test]
fn the_scissor_holds_every_ray_that_meets_the_box_and_little_else() {
    let boxes = [
        ("in view", vec3(1.0, -3.0, -2.0), vec3(4.0, -1.0, 1.0)),
        ("passing beside the eye", vec3(-3.0, 1.0, 2.0), vec3(-2.0, 2.0, 12.0)),
        ("holding the eye", vec3(-1.0, -1.0, 7.0), vec3(1.0, 1.0, 9.0)),
        ("behind", vec3(-1.0, -1.0, 9.0), vec3(1.0, 1.0, 11.0)),
        ("above", vec3(-1.0, 30.0, -1.0), vec3(1.0, 31.0, 1.0)),
        ("past the far plane", vec3(-9.0, -9.0, -60.0), vec3(9.0, 9.0, -50.0)),
        ("unbounded", vec3(1.0, -1e30, -1.0), vec3(3.0, 1e30, 1.0)),
    ];
    for (name, min, max) in boxes {
        let mut project = Project::new();
        project.camera("main", WIDE);
        project.feature("Box", &format!("fx.paint(ctx, {{ 1, 1, 1, 1 }}, 'additive', {})", bounded(min, max)));
        let frame = project.render_once("scene.yaml", 0);
        let (painted, needed) = (frame.image.mask(|red| red > SKY), pixels_meeting(min, max));
        assert_eq!(frame.statuses("paint"), [if needed.is_empty() { "offscreen" } else { "ran" }], "{name}");
        assert_eq!(number(&frame.passes("main", "paint")[0]["shaded"]), painted.len() as u64, "{name}");
        assert!(needed.iter().all(|pixel| painted.contains(pixel)), "{name}");
        let close = |axis: fn(&(u32, u32)) -> u32| {
            painted.iter().all(|pixel| needed.iter().any(|wanted| axis(wanted).abs_diff(axis(pixel)) <= 3))
        };
        assert!(close(|pixel| pixel.0) && close(|pixel| pixel.1), "{name}");
    }
}

#[test]
fn one_box_is_skipped_by_one_camera_and_scissored_by_another() {
    let mut project = Project::new();
    project.camera("away", "position: [0, 0, 10], target: [0, 0, 20]");
    project.feature(
        "Box",
        &format!("fx.paint(ctx, {{ 1, 1, 1, 1 }}, 'alpha', {})", bounded(Vec3::ZERO, Vec3::splat(2.0))),
    );
    let frame = project.render_once("scene.yaml", 0);
    assert_eq!(frame.passes("away", "paint")[0]["status"], "offscreen");
    let scissor = list(&frame.passes("main", "paint")[0]["scissor"]).iter().map(number);
    assert!(scissor.zip([18..=20, 3..=5, 10..=14, 10..=14]).all(|(found, allowed)| allowed.contains(&found)));
}

#[test]
fn many_small_blends_merge_into_one_render_pass() {
    let mut project = Project::new();
    let paint = format!("fx.paint(ctx, {{ 0.25, 0, 0, 0 }}, 'additive', {})", bounded(-Vec3::ONE, Vec3::ONE));
    let frame = project.feature("Marks", &format!("for _ = 1, 32 do {paint} end")).render_once("scene.yaml", 0);
    let groups: BTreeSet<_> = frame.passes("main", "paint").iter().map(|pass| number(&pass["renderPass"])).collect();
    assert_eq!(groups.len(), 1);
    assert_eq!([frame.image.middle()[0], frame.image.rgb(1, 1)[0]], [SKY + 8.0, SKY]);
}

#[test]
fn bounds_on_a_pass_that_replaces_are_ignored_with_a_warning() {
    let mut project = Project::new();
    project
        .feature("Cover", &format!("fx.paint(ctx, {{ 2, 2, 2, 1 }}, 'replace', {})", bounded(Vec3::ZERO, Vec3::ONE)));
    let frame = project.render();
    frame.image.assert_grey(2.0);
    assert_eq!(frame.diagnostics("bounds-ignored").len(), 1);
}

#[test]
fn depth_gives_back_the_world_under_both_projections() {
    let mut project = Project::new();
    project.camera("wide", WIDE).solid("wall", [0.0; 3], "mesh: quad, scale: [50, 50, 1], position: [0, 0, 0.5]");
    project.shader(
        "locate",
        "depth: { type: texture, sample: depth }",
        "import zero::view::world_position;
        fn fragment(in: ScreenData) -> vec4<f32> {
            let point = world_position(in.uv, textureLoad(depth, vec2u(in.position.xy), 0));
            let inside = all(point > vec3(1.0, -2.0, 0.49)) && all(point < vec3(3.0, 0.0, 0.51));
            return vec4(f32(inside));
        }",
    );
    project.feature(
        "Mark",
        &format!(
            "fx.enqueue(ctx, {{ shader = 'locate', phase = 'afterOpaque', inputs = {{ depth = '@scene.depth' }},
                outputs = {{ {{ target = '@scene.shaded', blend = 'additive' }} }} }}, {})",
            bounded(vec3(1.0, -2.0, 0.0), vec3(3.0, 0.0, 1.0))
        ),
    );
    let rectangle = |xs: std::ops::Range<u32>, ys: std::ops::Range<u32>| -> Vec<_> {
        ys.flat_map(|y| xs.clone().map(move |x| (x, y))).collect()
    };
    assert_eq!(project.render().image.mask(|red| red == 1.0), rectangle(25..35, 15..25));
    assert_eq!(project.render_with("--camera wide").image.mask(|red| red == 1.0), rectangle(22..26, 15..19));
}
