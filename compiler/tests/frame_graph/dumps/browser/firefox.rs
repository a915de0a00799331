//! Firefox, driven over its Marionette port.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use super::Driver;

/// Any free port, a light system theme, and no way to reach another machine.
const PREFERENCES: &str = r#"
    user_pref("marionette.port", 0);
    user_pref("layout.css.prefers-color-scheme.content-override", 1);
    user_pref("network.dns.disabled", true);
    user_pref("network.proxy.type", 0);
    user_pref("network.trr.mode", 5);
    user_pref("network.captive-portal-service.enabled", false);
    user_pref("network.connectivity-service.enabled", false);
    user_pref("dom.ipc.processPrelaunch.enabled", false);
"#;

pub struct Firefox {
    child: Child,
    stream: Option<BufReader<TcpStream>>,
}

impl Firefox {
    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Value {
        let (stream, mut length) = (self.stream.as_mut().unwrap(), Vec::new());
        stream.read_until(b':', &mut length).unwrap();
        let mut text = vec![0; String::from_utf8_lossy(&length).trim_end_matches(':').parse().unwrap()];
        stream.read_exact(&mut text).unwrap();
        serde_json::from_slice(&text).unwrap()
    }

    fn call(&mut self, command: &str, parameters: Value) -> Value {
        let request = json!([0, 0, format!("WebDriver:{command}"), parameters]).to_string();
        self.stream.as_mut().unwrap().get_mut().write_all(format!("{}:{request}", request.len()).as_bytes()).unwrap();
        let mut reply = self.receive();
        assert!(reply[2].is_null(), "{request}: {reply:#}");
        reply[3]["value"].take()
    }

    fn act(&mut self, device: &str, actions: Value) {
        self.call("PerformActions", json!({ "actions": [{ "type": device, "id": device, "actions": actions }] }));
    }
}

impl Driver for Firefox {
    fn start(folder: &Path) -> Self {
        let profile = folder.join("profile");
        fs::create_dir(&profile).unwrap();
        fs::write(profile.join("user.js"), PREFERENCES).unwrap();
        let child = Command::new(std::env::var_os("FIREFOX").unwrap_or_else(|| "firefox-esr".into()))
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(&profile)
            .env("HOME", folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("Firefox does not start: put `firefox-esr` on PATH, or its path in FIREFOX");
        let mut firefox = Self { child, stream: None };
        let port = (0..2400).find_map(|_| {
            std::thread::sleep(Duration::from_millis(50));
            fs::read_to_string(profile.join("MarionetteActivePort")).ok()?.trim().parse::<u16>().ok()
        });
        let stream = TcpStream::connect(("127.0.0.1", port.expect("Firefox does not answer"))).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        firefox.stream = Some(BufReader::new(stream));
        firefox.receive();
        firefox.call("NewSession", json!({}));
        firefox
    }

    fn load(&mut self, url: &str) {
        // Marionette does not wait for a page whose address differs from the last only from the `?` on.
        for url in url.contains('?').then_some("about:blank").into_iter().chain([url]) {
            self.call("Navigate", json!({ "url": url }));
        }
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        self.call("ExecuteScript", json!({ "script": format!("return ({expression});"), "args": [] }))
    }

    fn click_at(&mut self, x: i64, y: i64) {
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        self.act("pointer", json!([{ "type": "pointerMove", "x": x, "y": y }, down, up]));
    }

    fn press(&mut self, key: &str) {
        let value = match key {
            "Tab" => "\u{e004}",
            "Enter" => "\u{e006}",
            "Escape" => "\u{e00c}",
            "End" => "\u{e010}",
            "Home" => "\u{e011}",
            "ArrowLeft" => "\u{e012}",
            "ArrowRight" => "\u{e014}",
            "ArrowDown" => "\u{e015}",
            letter => letter,
        };
        self.act("key", json!(["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": value }))));
    }

    fn resize(&mut self, width: u32, height: u32) {
        self.call("SetWindowRect", json!({ "width": width, "height": height }));
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
