//! Bad scripts, bad declarations and files as other systems save them.

use std::{fs, path::Path};

use crate::harness::{Project, SKY, assert_only};

#[test]
fn a_feature_past_a_limit_is_stopped_once_and_the_others_go_on() {
    let runaways = [
        "repeat until false",
        "repeat pcall(function() repeat until false end) until false",
        "string.match(string.rep('x', 20000), string.rep('.-', 10) .. 'y')",
        "local hoard = {} repeat table.insert(hoard, buffer.create(2 ^ 20)) until false",
        "repeat fx.grade(ctx, 1, 0) until false",
    ];
    for runaway in runaways {
        let mut project = Project::new();
        project
            .feature("Greedy", &format!("print('ran') fx.grade(ctx, 0, 9) {runaway}"))
            .feature("Modest", "fx.grade(ctx, 3, 0)");
        let frame = project.render_once("scene.yaml --frames 4", 1);
        frame.image.assert_grey(SKY * 3.0);
        assert_eq!((frame.diagnostics("script-limit").len(), frame.lines()), (1, vec!["ran"]), "{runaway}");
    }
}

#[test]
fn an_error_costs_a_hook_that_frame_alone() {
    let mut project = Project::new();
    project.feature("Flaky", "fx.grade(ctx, 1, 1)\nassert(ctx.frame ~= 1, 'odd frame')");
    let frame = project.render_both("scene.yaml --frames 2", 1);
    frame.image.assert_grey(SKY);
    assert_only(&frame.diagnostics("script-error"), "Flaky.renderFeature/init.luau:3", &["odd frame"]);
    project.render_both("scene.yaml --frames 3", 1).image.assert_grey(SKY + 1.0);
}

#[test]
fn a_script_sees_neither_the_disk_nor_the_folder_above() {
    let mut project = Project::new();
    project.write("../neighbour.luau", "return true");
    project.feature("Peek", "print((pcall(require, '../neighbour'))) print(io or loadstring or getfenv or os.execute)");
    assert_eq!(project.render().lines(), ["false", "nil"]);
}

#[test]
fn a_declaration_that_cannot_work_names_what_would() {
    let pass = |fields: &str| format!("ctx.enqueue {{ kind = 'fragment', shader = 'affine', {fields} }}");
    let valid = "phase = 'afterOpaque', outputs = { { target = '@scene.shaded', blend = 'alpha' } }";
    let cases = [
        (pass(&format!("{valid}, input = {{}}")), "inputs"),
        (pass("phase = 'afteropaque', outputs = { { target = '@scene.shaded' } }"), "afterOpaque"),
        (pass(&format!("{valid}, inputs = {{ from_image = '@scene.normals' }}")), "@scene.normal"),
        (pass(&format!("{valid}, inputs = {{ from_image = '@scene.entity' }}")), "uint"),
        (pass(&format!("{valid}, bounds = {{ min = {{ 0, 0, 0 }}, max = {{ 1, 0 / 0, 1 }} }}")), "bounds"),
        ("ctx.target { name = 'tall', size = { 4, 20000 } }".into(), "16"),
    ];
    for (declaration, hint) in cases {
        let found = Project::new().feature("Wrong", &declaration).check("scene.yaml", 1);
        assert_only(&found, "Wrong.renderFeature/init.luau:2", &[hint]);
    }
}

fn save_as_notepad_does(path: &Path) {
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| save_as_notepad_does(&entry.unwrap().path()));
    } else {
        fs::write(path, format!("\u{feff}{}", fs::read_to_string(path).unwrap().replace('\n', "\r\n"))).unwrap();
    }
}

#[test]
fn byte_order_marks_carriage_returns_and_backslashes_change_nothing() {
    let mut project = Project::new();
    project
        .material("my paints/Grün", "shader: unlit\ncolors:\n  color: [0, 1, 0]\n")
        .feature("Lift", "fx.grade(ctx, 1, 1)");
    project.entity("würfel", r"mesh: cube, material: my paints\Grün").save();
    project.write("saved.yaml", project.read("scene.yaml"));
    save_as_notepad_does(&project.path(""));
    assert_eq!(project.render_both("saved.yaml", 0).image.middle(), [1.0, 2.0, 1.0]);
}

#[test]
fn a_view_one_pixel_thick_still_has_scaled_targets_and_mips() {
    let mut project = Project::new();
    project.feature(
        "Small",
        "local small = ctx.target { name = 'small', scale = 0.1, mips = 9 }
        fx.affine(ctx, '@scene.shaded', small, 3, 0) fx.affine(ctx, small, '@scene.shaded', 1, 0)",
    );
    for (width, height) in [(1, 1), (2048, 1), (1, 77)] {
        let image = project.render_with(&format!("--size {width}x{height}")).image;
        assert_eq!(image.0.dimensions(), (width, height));
        image.assert_grey(SKY * 3.0);
    }
}

#[test]
fn without_a_driver_render_says_how_to_get_one_and_keeps_the_old_output() {
    let mut project = Project::new();
    project.write("out.png", "an earlier picture");
    assert!(project.run_without_gpu("render scene.yaml -o out.png", 3).err.contains("lavapipe"));
    assert_eq!(project.read("out.png"), "an earlier picture");
}
