//! An X server of the test's own, with its keyboard, mouse and screenshots.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use image::RgbImage;

pub struct Display {
    server: Child,
    name: String,
}

impl Display {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1000x700x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb is installed by `./x test`");
        // It picks a free display, and writes the number once it is ready.
        let mut number = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { server, name: format!(":{}", number.trim().parse::<u32>().expect("Xvfb did not start")) }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// What xdotool prints for these words, if it succeeds.
    pub fn try_xdotool(&self, words: &str) -> Option<String> {
        let output =
            self.command("xdotool").args(words.split(' ')).output().expect("xdotool is installed by `./x test`");
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }

    pub fn xdotool(&self, words: &str) {
        assert!(self.try_xdotool(words).is_some(), "xdotool {words} failed");
    }

    /// The whole screen, unless a window changed while it was being read.
    pub fn screenshot(&self) -> Option<RgbImage> {
        let output = self.command("xwd").args(["-root", "-silent"]).output().expect("xwd is installed by `./x test`");
        let file = Some(output.stdout).filter(|_| output.status.success())?;
        // The header is big-endian words, and a colour map of 12 bytes an entry follows it.
        let word = |index: usize| u32::from_be_bytes(file[index * 4..][..4].try_into().unwrap());
        let (header, width, height, row_bytes, colors) = (word(0), word(4), word(5), word(12), word(19));
        let (big_endian, pixel_bytes) = (word(7) == 1, word(11) / 8);
        assert_eq!((big_endian, word(14)), (false, 0xff_0000), "the pixels start with blue");
        Some(RgbImage::from_fn(width, height, |x, y| {
            let at = (header + colors * 12 + y * row_bytes + x * pixel_bytes) as usize;
            [file[at + 2], file[at + 1], file[at]].into()
        }))
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets it remove its socket.
        Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status().unwrap();
        self.server.wait().unwrap();
    }
}
