//! One run of `framewright view --validate`.

use std::{
    fs::{self, File},
    path::Path,
    process::Child,
    thread,
    time::{Duration, Instant},
};

use image::RgbImage;

use crate::{
    display::Display,
    project::{PICTURE, Point, Project},
};

/// Only a failing test waits this long.
pub const DEADLINE: Duration = Duration::from_secs(120);
/// The border of an error's card.
const ERROR: [u8; 3] = [255, 110, 110];

pub fn is(screen: &RgbImage, [x, y]: Point, color: [u8; 3]) -> bool {
    screen[(x, y)].0.into_iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 2)
}

fn shows_error(screen: &RgbImage) -> bool {
    (PICTURE[1] - 20..PICTURE[1]).any(|y| is(screen, [PICTURE[0] / 2, y], ERROR))
}

pub struct Session<'a> {
    viewer: Child,
    pub window: String,
    project: &'a Project,
    pub display: Display,
}

impl<'a> Session<'a> {
    pub fn start(project: &'a Project, arguments: &[&str]) -> Self {
        let display = Display::start();
        let viewer = display
            .command(env!("CARGO_BIN_EXE_framewright"))
            .args(["view", "--validate"])
            .args(arguments)
            .current_dir(project.path(""))
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env("XDG_CACHE_HOME", project.path("../cache"))
            .stdout(File::create(project.path("../stdout")).unwrap())
            .stderr(File::create(project.path("../stderr")).unwrap())
            .spawn()
            .unwrap();
        let mut session = Self { viewer, window: String::new(), project, display };
        session.window =
            session.wait("the window", |it| it.display.try_xdotool("search --onlyvisible --name Framewright"));
        session.focus();
        session
    }

    /// With no window manager, nothing else gives the window the keyboard.
    pub fn focus(&self) {
        self.display.xdotool(&format!("windowfocus --sync {}", self.window));
    }

    /// How many frames the project's script has run for.
    pub fn frames(&self) -> usize {
        fs::read_to_string(self.project.path("../stdout")).unwrap().matches("frame\n").count()
    }

    /// Marks the window as a window manager does.
    pub fn set_minimised(&self, minimised: bool) {
        let change = match minimised {
            true => "-f _NET_WM_STATE 32a -set _NET_WM_STATE _NET_WM_STATE_HIDDEN",
            false => "-remove _NET_WM_STATE",
        };
        let mut xprop = self.display.command("xprop");
        let status = xprop.args(["-id", &self.window]).args(change.split(' ')).status();
        assert!(status.expect("xprop is installed by `./x test`").success());
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.project.path("../stderr")).unwrap()).into_owned()
    }

    #[track_caller]
    pub fn wait<T>(&mut self, what: &str, mut ready: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let ended = self.viewer.try_wait().unwrap();
            if let Some(result) = ready(self) {
                return result;
            }
            if ended.is_some() || start.elapsed() > DEADLINE {
                let name = thread::current().name().unwrap().replace(':', "_");
                let picture = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("png");
                self.display.screenshot().unwrap().save(&picture).unwrap();
                panic!("never saw {what}; exit: {ended:?}; screen: {}\n{}", picture.display(), self.stderr());
            }
            thread::sleep(Duration::from_millis(40));
        }
    }

    #[track_caller]
    pub fn see(&mut self, what: &str, holds: impl Fn(&RgbImage) -> bool) -> RgbImage {
        self.wait(what, |it| it.display.screenshot().filter(&holds))
    }

    #[track_caller]
    pub fn see_color(&mut self, point: Point, color: [u8; 3]) {
        self.see(&format!("{color:?} at {point:?}"), |screen| is(screen, point, color));
    }

    /// Saves a broken file, and waits for an error in the window and these words on the terminal.
    #[track_caller]
    pub fn break_file(&mut self, file: &str, contents: &str, words: &str) {
        let before = self.stderr().len();
        self.project.save(file, contents);
        self.see_error(before, words);
    }

    #[track_caller]
    pub fn see_error(&mut self, after: usize, words: &str) {
        self.wait(words, |it| it.stderr()[after..].contains(words).then_some(()));
        self.see("an error", shows_error);
    }

    #[track_caller]
    pub fn see_recovery(&mut self, point: Point, color: [u8; 3]) {
        self.see(&format!("no error, and {color:?} at {point:?}"), |it| !shows_error(it) && is(it, point, color));
    }

    /// Sends input, and waits until frames have taken it, so that it cannot run into the next.
    #[track_caller]
    pub fn input(&mut self, words: &str) {
        self.display.xdotool(words);
        let wanted = self.frames() + 3;
        self.wait("more frames", |it| (it.frames() >= wanted).then_some(()));
    }

    #[track_caller]
    pub fn drag(&mut self, button: u8, [x, y]: Point, [right, down]: [i32; 2]) {
        self.input(&format!("mousemove {x} {y}"));
        self.input(&format!("mousedown {button}"));
        self.input(&format!("mousemove_relative -- {right} {down}"));
        self.input(&format!("mouseup {button}"));
    }

    /// Gives the exit status. Validation must have had nothing to say.
    #[track_caller]
    pub fn quit(mut self) -> Option<i32> {
        self.display.xdotool("key ctrl+q");
        let status = self.wait("the exit", |it| it.viewer.try_wait().unwrap());
        assert!(!self.stderr().contains("vulkan-validation"), "{}", self.stderr());
        status.code()
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.viewer.kill().unwrap();
        self.viewer.wait().unwrap();
    }
}
