//! A headless browser that opens pages from files, and clicks and types as a user would.

mod chromium;
mod firefox;

use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::{chromium::Chromium, firefox::Firefox};

/// Keeps what a page throws, and what its content policy refuses to load.
const WATCHER: &str = "<head><script>window.faults = [];
    addEventListener('error', (event) => faults.push(event.error?.stack + event.message));
    addEventListener('securitypolicyviolation', (event) => faults.push(event.blockedURI));</script>";

/// What each browser's own protocol does.
pub trait Driver {
    fn start(folder: &Path) -> Self
    where
        Self: Sized;
    /// Waits for the page to load.
    fn load(&mut self, url: &str);
    /// Awaits a promise.
    fn evaluate(&mut self, expression: &str) -> Value;
    fn click_at(&mut self, x: i64, y: i64);
    fn press(&mut self, key: &str);
    fn resize(&mut self, width: u32, height: u32);
}

pub struct Browser {
    driver: Box<dyn Driver>,
    folder: TempDir,
}

impl Browser {
    pub fn start<D: Driver + 'static>() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut browser = Self { driver: Box::new(D::start(folder.path())), folder };
        browser.resize(1400, 900);
        browser
    }

    /// Opens `text` as a file of this name, which may end with a `#` and a place.
    pub fn open(&mut self, name: &str, text: &str) {
        let file = name.split(['#', '?']).next().unwrap();
        fs::write(self.folder.path().join(file), text.replacen("<head>", WATCHER, 1)).unwrap();
        self.driver.load(&format!("file://{}", self.folder.path().join(name).display()));
        self.assert_no_faults();
    }

    pub fn assert_no_faults(&mut self) {
        assert_eq!(self.evaluate("window.faults ?? []"), json!([]));
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.driver.evaluate(expression)
    }

    /// Runs a statement, and waits for the event that it causes.
    pub fn cause(&mut self, event: &str, statement: &str) {
        self.evaluate(&format!("new Promise((done) => {{ addEventListener('{event}', () => done(0)); {statement} }})"));
    }

    /// Waits until the page has taken in any scrolling and resizing.
    pub fn settle(&mut self) {
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(0))))");
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.driver.resize(width, height);
        self.settle();
    }

    /// A function's value for each element that matches.
    pub fn each(&mut self, selector: &str, function: &str) -> Value {
        self.evaluate(&format!("[...document.querySelectorAll({})].map({function})", json!(selector)))
    }

    /// The text of each element that matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.each(selector, "(each) => each.textContent")).unwrap()
    }

    /// Clicks the first match with the mouse, so that whatever covers it gets the click instead.
    pub fn click(&mut self, selector: &str) {
        let middle = self.evaluate(&format!(
            "(async (selector) => {{
                document.querySelector(selector).scrollIntoView({{ block: 'center', inline: 'center' }});
                await new Promise(requestAnimationFrame);
                const box = document.querySelector(selector).getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
            }})({})",
            json!(selector)
        ));
        let [x, y] = [0, 1].map(|axis| middle[axis].as_i64().unwrap());
        self.driver.click_at(x, y);
    }

    /// Presses each of the keys, which are apart by spaces.
    pub fn press(&mut self, keys: &str) {
        keys.split(' ').for_each(|key| self.driver.press(key));
    }
}
