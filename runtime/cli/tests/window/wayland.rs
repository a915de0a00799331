//! The window under Weston, with no X server. A headless compositor has no keyboard or mouse.

use std::{
    fs::{self, File},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use image::RgbImage;

use crate::{
    project::*,
    session::{DEADLINE, is},
    *,
};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// A command that finds the test's own compositor, and no other display.
fn command(project: &Project, program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_remove("DISPLAY").env_remove("WAYLAND_SOCKET").env("WAYLAND_DISPLAY", "socket");
    command.envs(["XDG_RUNTIME_DIR", "XDG_CACHE_HOME", "XDG_PICTURES_DIR"].map(|name| (name, project.path(".."))));
    command.current_dir(project.path("..")).stdout(Stdio::null());
    command
}

fn screenshot(project: &Project) -> Option<RgbImage> {
    command(project, "weston-screenshooter").status().unwrap();
    let mut files = project.path("..").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|file| file.extension().is_some_and(|ending| ending == "png"))?;
    let screen = image::open(&file).unwrap().into_rgb8();
    fs::remove_file(file).unwrap();
    Some(screen)
}

/// Whether the picture is somewhere on the screen, with these colours. Weston chooses where.
fn shows(project: &Project, spots: &[(Point, [u8; 3])]) -> bool {
    let Some(screen) = screenshot(project) else { return false };
    let mut corners =
        (0..screen.width() - PICTURE[0]).flat_map(|x| (0..screen.height() - PICTURE[1]).map(move |y| (x, y)));
    corners.any(|(left, top)| spots.iter().all(|&([x, y], color)| is(&screen, [left + x, top + y], color)))
}

fn said(project: &Project) -> String {
    fs::read_to_string(project.path("../said")).unwrap_or_default()
}

#[track_caller]
fn wait(project: &Project, what: &str, mut ready: impl FnMut() -> bool) {
    let start = Instant::now();
    while !ready() {
        assert!(start.elapsed() < DEADLINE, "never saw {what}\n{}", said(project));
        thread::sleep(Duration::from_millis(40));
    }
}

/// Starts the viewer, and the compositor that it must not outlive.
fn start(project: &Project, shell: &str) -> [Running; 2] {
    let mut weston = command(project, "weston");
    weston.args(["--backend=headless-backend.so", "--use-pixman", "--no-config", "--width=1000", "--height=700"]);
    // Screenshots are a debugging feature.
    weston.args([&format!("--shell={shell}-shell.so"), "--socket=socket", "--idle-time=0", "--debug"]);
    let weston = Running(weston.stderr(Stdio::null()).spawn().expect("Weston is installed by `./x test`"));
    wait(project, "the compositor", || project.path("../socket").exists());

    let (mut view, log) =
        (command(project, env!("CARGO_BIN_EXE_framewright")), File::create(project.path("../said")).unwrap());
    view.args(["view", "--validate", "project/scene.yaml"]).stdout(log.try_clone().unwrap()).stderr(log);
    [Running(view.spawn().unwrap()), weston]
}

#[test]
fn the_window_draws_and_reloads() {
    let project = Project::new();
    let _running = start(&project, "desktop");
    wait(&project, "the picture", || shows(&project, &[(BLOCK, RED), (SKY, GREY), (MODEL, YELLOW), (MARK, BLUE)]));
    project.save_by_rename("Block.material/mat.yaml", unlit([0.0, 1.0, 0.0]));
    wait(&project, "the new colour", || shows(&project, &[(BLOCK, GREEN), (SKY, GREY)]));
    assert!(!said(&project).contains("error["), "{}", said(&project));
}

/// With no keyboard to give a window, Weston's kiosk shell never shows it.
#[test]
fn a_window_that_the_compositor_hides_still_answers() {
    let project = Project::new();
    let _running = start(&project, "kiosk");
    wait(&project, "a frame", || said(&project).contains("frame\n"));
    for (count, green) in [(1, 0.5), (2, 1.0)] {
        project.save_by_rename("Block.material/mat.yaml", unlit([0.0, green, 0.0]));
        wait(&project, "the reload", || said(&project).matches("reloaded").count() >= count);
    }
}
