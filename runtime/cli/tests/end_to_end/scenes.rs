//! Scene files and their mistakes.

use crate::{
    gltf_file::GltfFile,
    harness::{Project, SKY, assert_near, assert_only},
};

#[test]
fn a_mistake_is_refused_at_its_line_with_what_would_work() {
    let deep = format!("lights: {}", "[".repeat(50_000));
    let cases = [
        ("tonemap: agx\ntonemap: none", 3, "duplicate"),
        ("enviroment: sky.hdr", 2, "`environment`"),
        ("tonemap: Neutral", 2, "`neutral`"),
        (&deep, 2, ""),
        ("size: [64, 0]", 2, "1 to 16384"),
        ("size: [64, 64.5]", 2, "whole number"),
        ("size: 64", 2, "a list"),
        ("background: #ff8000", 2, "starts a comment"),
        ("cameras:\n  eye:\nsize: [8, 8]", 3, "`{}`"),
        ("entities:\n  '': { mesh: cube }", 3, "1 to 256 bytes"),
        ("RenderFeatures:\n  - feature: Twice\n  - feature: Twice", 4, "line 3"),
        ("background: [0,5, 1, 1]", 2, "0.5"),
        ("background: [1, -1, 1]", 2, "from 0 up"),
        ("environment: absent.hdr", 2, "absent.hdr"),
        ("environmentRotation: 90", 2, "has none"),
        ("cameras:\n  eye:\n    position: [1, 2]", 4, "three"),
        ("cameras:\n  eye: { position: [1, 1, 1], target: [1, 1, 1] }", 3, "camera `eye`"),
        ("cameras:\n  eye: { position: [0, 4, 0], up: [0, 1, 0] }", 3, "`up`"),
        ("cameras:\n  eye: { near: 5, far: 1 }", 3, "`far`"),
        ("cameras:\n  eye: { fov: 180 }", 3, "between 0 and 180"),
        ("cameras:\n  eye: { fov: 40, orthographic: 2 }", 3, "keep one"),
        ("lights:\n  - { type: point, direction: [0, 1, 0] }", 3, "directional and spot"),
        ("lights:\n  - { type: directional, direction: [0, 0, 0] }", 3, "zero"),
        ("entities:\n  a: { mesh: cueb }", 3, "`cube`"),
        ("entities:\n  a: { position: [0, 0, 0] }", 3, "`mesh`"),
        ("entities:\n  a: { mesh: cube, scale: .nan }", 3, "finite"),
        ("entities:\n  a:\n    mesh: cube\n    material: Absent", 5, "Absent"),
        ("entities:\n  a:\n    gltf: absent.glb", 4, "absent.glb"),
        ("entities:\n  a:\n    gltf: moving.glb\n    animation: move", 5, "`Move`"),
        ("RenderFeatures:\n  - feature: Absent", 3, "Absent"),
        ("script: absent.luau", 2, "absent.luau"),
    ];
    let mut file = GltfFile::square();
    let output = file.floats(&[[1.0; 3]]);
    file.animate(0, "scale", "STEP", &[0.0], output);
    let mut project = Project::new();
    project.write("moving.glb", file.glb());
    for (text, line, hint) in cases {
        let found = project.write("wrong.yaml", format!("# A comment.\n{text}\n")).check("wrong.yaml", 1);
        assert_only(&found, &format!("wrong.yaml:{line}"), &[hint]);
    }
}

#[test]
fn a_scene_that_cannot_load_shows_the_whole_line_and_still_gets_a_report() {
    let mut project = Project::new();
    project.write("typo.yaml", "entities:\n  tür: { mesh: cube, scael: 2 }\n");
    let said = project.run("render typo.yaml -o out.png --report out.json", 1).err;
    assert!(said.contains("tür: { mesh: cube, scael: 2 }") && said.contains("typo.yaml:2"), "{said}");
    assert_eq!(project.json("out.json")["diagnostics"][0]["line"], 2);
    assert!(!project.path("out.png").exists());
}

#[test]
fn an_empty_file_is_a_scene_and_anchors_and_merges_work() {
    let mut project = Project::new();
    assert!(project.write("empty.yaml", "").check("empty.yaml", 0).is_empty());
    project.material("White", "shader: unlit").write(
        "merged.yaml",
        "background: [0, 0, 0]
size: [40.0, 3e1]
cameras: { main: { orthographic: 6 } }
entities:
  x: &box { mesh: cube, material: White, position: [-2, 0, 0] }
  y: { <<: *box, position: [2, 0, 0] }",
    );
    let image = project.render_once("merged.yaml", 0).image;
    assert_eq!([-2.0, 0.0, 2.0].map(|x| image.at(x, 0.0)[0]), [1.0, 0.0, 1.0]);
}

#[test]
fn rotations_are_degrees_and_a_script_can_change_each_part_of_a_transform() {
    let mut project = Project::new();
    project.entity("tile", "mesh: plane, rotation: [90, 30, 0], scale: 3");
    assert_near(project.render_with("--channel @scene.normal").image.middle(), [0.5, 0.0, 0.866], 0.002);

    let mut project = Project::new();
    project.solid("bar", [1.0; 3], "mesh: quad").script(
        "local bar = entity('bar')
        bar:setScale({ 4, 0.4, 1 }) bar:setRotation({ 0, 0, 45 }) bar:setPosition({ 2, 0, 0 })",
    );
    let image = project.render().image;
    assert_eq!([(3.1, 1.1), (0.9, -1.1), (3.1, -1.1)].map(|(x, y)| image.at(x, y)[0]), [1.0, 1.0, SKY]);
}

#[test]
fn a_camera_that_a_script_leaves_looking_nowhere_is_named() {
    let mut project = Project::new();
    let frame = project.script("camera('main'):setTarget({ 0, 0, 10 })").render_once("scene.yaml", 1);
    assert!(frame.printed.err.contains("camera `main`"), "{}", frame.printed.err);
    frame.image.assert_grey(SKY);
}
