use std::fs;

use crate::{project::*, session::Session, *};

#[test]
fn every_kind_of_file_reloads_however_it_is_saved() {
    let project = Project::new();
    project.save("../skies/sky.hdr", panorama([0.0, 1.0, 0.0]));
    let mut view = Session::start(&project, &["scene.yaml"]);
    view.see_color(MARK, BLUE);

    let with_sky = format!("{SCENE}environment: ../skies/sky.hdr");
    let red_feature = FEATURE.replace("then 1 else 0", "then 1 else 1");
    let saves: [(&str, Vec<u8>, Point, [u8; 3]); 13] = [
        ("Mark.renderFeature/init.luau", red_feature.into(), MARK, MAGENTA),
        ("Mark.renderFeature/palette.luau", "return { green = 1 }".into(), MARK, WHITE),
        ("mark.shader/properties.yaml", properties(0.0).into(), MARK, YELLOW),
        ("mark.shader/shader.wgsl", SHADER.replace("material.red", "0.0").into(), MARK, GREEN),
        ("levels.wgsl", "const GAIN = 0.2;".into(), MARK, [0, 124, 0]),
        ("Block.material/mat.yaml", unlit([0.0, 0.0, 1.0]).into(), BLOCK, BLUE),
        ("tile.png", png([10, 20, 30]), TILE, [10, 20, 30]),
        ("drive.luau", SCRIPT.replace("1.1 +", "9 +").into(), MOVER, GREY),
        ("../models/model.gltf", model([0.0, 1.0, 0.0, 1.0]).into(), MODEL, GREEN),
        ("../models/data/corners.bin", triangle(9.0), MODEL, GREY),
        ("scene.yaml", with_sky.into(), SKY, GREEN),
        ("../skies/sky.hdr", panorama([1.0, 0.0, 0.0]), SKY, RED),
        ("../skies/sky.hdr", panorama([0.0, 0.0, 1.0]), SKY, BLUE),
    ];
    for (index, (file, contents, point, color)) in saves.into_iter().enumerate() {
        let save = if index % 2 == 0 { Project::save } else { Project::save_by_rename };
        save(&project, file, contents);
        view.see_recovery(point, color);
    }
    view.wait("a note", |it| it.stderr().contains("reloaded ").then_some(()));
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn a_broken_or_missing_file_shows_its_error_until_it_is_mended() {
    let project = Project::new();
    let mut view = Session::start(&project, &["scene.yaml"]);
    view.see_color(MARK, BLUE);

    let misspelt = SHADER.replace("material.red", "material.rde");
    let raising = FEATURE.replace("ctx.enqueue", "error('on purpose') ctx.enqueue");
    for (file, broken, words, point, color) in [
        ("mark.shader/shader.wgsl", &*misspelt, "mark.shader/shader.wgsl:3:", MARK, BLUE),
        // The same mistake is reported again.
        ("mark.shader/shader.wgsl", &*misspelt, "mark.shader/shader.wgsl:3:", MARK, BLUE),
        ("mark.shader/shader.wgsl", "", "mark.shader/shader.wgsl", MARK, BLUE),
        ("levels.wgsl", "\nconst GAIN = ;", "levels.wgsl:2:", MARK, BLUE),
        ("mark.shader/properties.yaml", "red: { type: flaot }", "properties.yaml:1:", MARK, BLUE),
        ("Mark.renderFeature/init.luau", &*raising, "on purpose", MARK, BLUE),
        ("Mark.renderFeature/palette.luau", "return {", "palette.luau", MARK, BLUE),
        ("drive.luau", "", "drive.luau", MOVER, RED),
        ("Block.material/mat.yaml", "", "mat.yaml", BLOCK, RED),
        ("tile.png", "", "tile.png", TILE, [200, 100, 50]),
        ("../models/model.gltf", "{", "model.gltf", MODEL, YELLOW),
        // It loads, but no frame can be drawn with it.
        ("scene.yaml", "cameras: { main: { orthographic: 1e-44 } }", "camera `main`", BLOCK, RED),
        ("scene.yaml", "\nentitis: {}", "scene.yaml:2:", BLOCK, RED),
    ] {
        let good = fs::read(project.path(file)).unwrap();
        view.break_file(file, broken, words);
        project.save(file, good);
        view.see_recovery(point, color);
    }

    for (from, to, file, contents, point, color) in [
        (
            "material: Tile",
            "material: Late",
            "Late.material/mat.yaml",
            unlit([0.0, 1.0, 0.0]).into_bytes(),
            TILE,
            GREEN,
        ),
        ("feature: Mark", "feature: Late", "Late.renderFeature/init.luau", "return {}".into(), MARK, GREY),
        ("drive.luau", "late.luau", "late.luau", SCRIPT.into(), MOVER, RED),
        ("lights: []", "environment: ../new/late.hdr", "../new/late.hdr", panorama([0.0, 0.0, 1.0]), SKY, BLUE),
    ] {
        view.break_file("scene.yaml", &SCENE.replace(from, to), "ate");
        project.save(file, contents);
        view.see_recovery(point, color);
    }

    view.break_file("levels.wgsl", "", "GAIN");
    assert_eq!(view.quit(), Some(1));
}

#[test]
fn a_scene_that_is_broken_at_the_start_opens_and_recovers() {
    let project = Project::new();
    project.save("scene.yaml", "lights: [");
    let mut view = Session::start(&project, &["scene.yaml", "--size", "320x480"]);
    view.see_error(0, "scene.yaml");
    project.save_by_rename("scene.yaml", SCENE);
    view.see_recovery(BLOCK, RED);
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn a_bare_model_waits_for_its_missing_buffer() {
    let project = Project::new();
    fs::remove_file(project.path("../models/data/corners.bin")).unwrap();
    project.save("../models/model.gltf", model([0.0, 0.0, 0.0, 1.0]));
    let mut view = Session::start(&project, &["../models/model.gltf", "--size", "320x480"]);
    view.see_error(0, "corners.bin");
    project.save("../models/data/corners.bin", triangle(0.0));
    view.see_recovery(BLOCK, BLACK);
    assert_eq!(view.quit(), Some(0));
}
