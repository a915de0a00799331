use std::process::Command;

use crate::{
    project::*,
    session::{Session, is},
    *,
};

const PANEL: [u8; 3] = [25, 28, 35];

#[test]
fn the_mouse_orbits_pans_and_zooms_and_the_picture_follows_the_window() {
    let project = Project::new();
    let mut view = Session::start(&project, &["scene.yaml"]);
    let first = [(SKY, GREY), (BLOCK, RED), (TILE, [200, 100, 50]), (MODEL, YELLOW), (MARK, BLUE), ([324, 4], PANEL)];
    let is_first = |screen: &_| first.iter().all(|&(point, color)| is(screen, point, color));
    view.see("the first picture", is_first);

    // An eighth of a turn shows the block corner on, and so wider.
    view.drag(1, BLOCK, [120, 0]);
    view.see("the block's corner", |screen| is(screen, [212, 240], RED) && is(screen, [222, 240], GREY));
    view.input("key r");
    view.see("the first picture again", is_first);
    view.drag(3, BLOCK, [-100, 100]);
    view.see("the block moved with the pointer", |screen| is(screen, [24, 376], RED) && is(screen, [16, 384], GREY));
    view.input("key r");
    view.input("click --repeat 4 4");
    view.see("a larger block", |screen| is(screen, [160, 290], RED) && is(screen, [210, 240], RED));
    view.input("key r");

    let window = view.window.clone();
    for size in ["1 1", "700 300", "90 600", "960 640"] {
        view.input(&format!("windowsize {window} {size}"));
    }
    view.see("the picture at its new size", |screen| {
        is(screen, [300, 320], RED) && is(screen, [599, 639], GREY) && is(screen, [600, 639], PANEL)
    });
    view.input("key h");
    view.see("no panel", |screen| is(screen, [480, 320], RED) && is(screen, [959, 639], GREY));

    view.display.xdotool(&format!("windowunmap --sync {window}"));
    view.see_color([480, 320], BLACK);
    project.save("Block.material/mat.yaml", unlit([0.0, 1.0, 0.0]));
    view.display.xdotool(&format!("windowsize {window} 400 400 windowmap --sync {window}"));
    view.see_color([200, 200], GREEN);
    view.focus();
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn a_minimised_window_draws_nothing_and_still_reloads() {
    let project = Project::new();
    let mut view = Session::start(&project, &["scene.yaml"]);
    view.see_color(BLOCK, RED);
    view.set_minimised(true);
    let frames = ["first", "second", "third"].map(|key| {
        project.save_by_rename("scene.yaml", format!("{key}: 1"));
        view.wait(key, |it| it.stderr().contains(key).then(|| it.frames()))
    });
    assert_eq!(frames[1], frames[2]);
    project.save("scene.yaml", SCENE.replace("0.2", "0"));
    view.set_minimised(false);
    view.see_recovery(SKY, BLACK);
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn a_still_scene_is_not_drawn_until_something_changes() {
    let project = Project::new();
    let mut view = Session::start(&project, &["scene.yaml"]);
    view.see_color(BLOCK, RED);
    // The panel's times differ from each drawn frame to the next.
    let rest = |view: &mut Session<'_>| {
        view.wait("the same screen for many frames", |it| {
            let (first, wanted) = (it.display.screenshot()?, it.frames() + 20);
            it.wait("more frames", |it| (it.frames() >= wanted).then_some(()));
            (it.display.screenshot()? == first).then_some(())
        });
    };
    view.input("key p");
    rest(&mut view);
    project.save("Block.material/mat.yaml", unlit([0.0, 1.0, 0.0]));
    view.see_color(BLOCK, GREEN);
    rest(&mut view);
    let window = view.window.clone();
    view.display.xdotool(&format!("windowunmap --sync {window} windowmap --sync {window}"));
    view.see_color(BLOCK, GREEN);
    view.focus();
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn keys_switch_channels_cameras_and_the_overlay() {
    let project = Project::new();
    let mut view = Session::start(&project, &["scene.yaml"]);
    view.see_color(BLOCK, RED);
    // The key, then a spot's colour and the sky's.
    for (key, spot, color, sky) in [
        (3, METAL, [128; 3], BLACK),
        (4, METAL, [128, 128, 255], BLACK),
        (5, METAL, [0, 255, 255], BLACK),
        (6, METAL, [255, 128, 0], BLACK),
        (7, BLOCK, RED, BLACK),
        (0, METAL, WHITE, WHITE),
        (2, BLOCK, RED, GREY),
    ] {
        view.input(&format!("key {key}"));
        view.see(&format!("channel {key}"), |screen| is(screen, spot, color) && is(screen, SKY, sky));
    }
    view.input("key 9");
    view.see("a colour for each entity", |screen| {
        let colors = [SKY, BLOCK, TILE, METAL, MODEL].map(|[x, y]| screen[(x, y)].0);
        colors[0] == BLACK && (1..5).all(|index| !colors[..index].contains(&colors[index]))
    });
    view.input("key 8");
    view.see("motion", |screen| is(screen, BLOCK, BLACK) && !is(screen, MOVER, BLACK));
    view.input("key p");
    view.see_color(MOVER, BLACK);

    view.input("key 1");
    // The scissor's edge is within 2 pixels of the box's, which is 30 below the middle.
    let is_plain = |screen: &_| (26..34).all(|y| [BLUE, GREY].iter().any(|&it| is(screen, [MARK[0], MARK[1] + y], it)));
    view.see("the mark", is_plain);
    view.input("key s");
    view.see("the scissor's outline", |screen| is(screen, MARK, BLUE) && !is_plain(screen));
    view.input("key s");
    view.see("no outline", is_plain);

    // A camera with a size of its own keeps its shape.
    view.input("key c");
    view.see("the second camera", |screen| is(screen, [2, 82], RED) && is(screen, [2, 78], [13; 3]));
    view.input("key c");
    view.see_color(SKY, GREY);
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn a_target_is_shown_after_a_pass_with_exposure_and_single_components() {
    let project = Project::new();
    let feature = |green: f32| {
        format!(
            "return {{ render = function(ctx)
                local t = ctx.target {{ name = 't', scale = 0.1 }}
                for red = 2, 3 do ctx.enqueue {{ kind = 'fragment', phase = 'afterOpaque', shader = 'mark',
                    properties = {{ red = red, green = {green}, blue = 0 }}, outputs = {{ t }} }} end
            end }}"
        )
    };
    project.save("Mark.renderFeature/init.luau", feature(0.5));
    let mut view = Session::start(&project, &["scene.yaml", "--target", "Mark/t", "--after", "mark#1"]);
    view.see_color(SKY, [255, 188, 0]);
    for (keys, color) in [("bracketleft bracketleft", [188, 99, 0]), ("x x", [99; 3]), ("f", WHITE)] {
        view.input(&format!("key {keys}"));
        view.see_color(SKY, color);
    }
    project.save("Mark.renderFeature/init.luau", feature(0.25));
    view.see_color(SKY, [188; 3]);
    view.input("key 1");
    view.see_color(SKY, GREY);
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn settings_and_the_orbit_outlive_good_and_broken_saves() {
    let project = Project::new();
    let mut view = Session::start(&project, &["scene.yaml"]);
    view.see_color(MARK, BLUE);
    // The slider is in the row under the swatch of `beacon`.
    let swatch = |screen: &image::RgbImage| {
        let mut pixels = screen.enumerate_pixels();
        pixels.find(|&(x, _, pixel)| x > PICTURE[0] && pixel.0 == MAGENTA).map(|(x, y, _)| [x, y])
    };
    let [x, y] = swatch(&view.see("the swatch", |screen| swatch(screen).is_some())).unwrap();
    view.drag(1, [x + 10, y + 34], [120, 0]);
    view.see_color(MARK, MAGENTA);
    view.drag(2, BLOCK, [0, 100]);
    let moved = [MARK[0], MARK[1] + 100];
    view.see_color(moved, MAGENTA);

    view.break_file("Mark.renderFeature/init.luau", "", "init.luau");
    view.break_file("scene.yaml", "", "scene.yaml: error[bad-file]: this file is empty");
    project.save("Mark.renderFeature/init.luau", FEATURE.replace("palette.green", "1"));
    project.save("scene.yaml", SCENE.replace("0.2", "0"));
    view.see_color(SKY, BLACK);
    view.see_recovery(moved, WHITE);
    assert_eq!(view.quit(), Some(0));
}

#[test]
fn with_no_display_or_no_file_it_says_so() {
    let project = Project::new();
    for (scene, status, words) in [("scene.yaml", 3, "cannot open a window"), ("secne.yaml", 1, "secne.yaml")] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_framewright"));
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            command.env_remove(variable);
        }
        let output = command.arg("view").arg(project.path(scene)).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(status) && said.contains(words) && !said.contains(".rs:"), "{said}");
    }
}

#[test]
fn closing_the_window_takes_the_features_down() {
    let project = Project::new();
    project
        .save("Mark.renderFeature/init.luau", "return { teardown = function() print('down') error('too late') end }");
    let mut view = Session::start(&project, &["scene.yaml"]);
    view.see_color(BLOCK, RED);
    assert_eq!(view.quit(), Some(1));
    let [out, err] = ["../stdout", "../stderr"].map(|file| std::fs::read_to_string(project.path(file)).unwrap());
    assert!(out.ends_with("down\n") && err.contains("too late"), "{err}");
}
