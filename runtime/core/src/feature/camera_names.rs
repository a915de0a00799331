//! Tells a misspelt camera from one that is only absent.
//!
//! Captures and an engine's cameras come and go, so naming one that this frame lacks is fine in itself. It is taken for
//! a slip if it nearly spells one of the frame's cameras, and nothing suggests that it is a camera of its own.

use framewright_schema::{Code, Diagnostic, nearest};
use rustc_hash::FxHashSet;

use super::FrameInfo;
use crate::{
    assets::Diagnostics,
    pass::{AbsentCamera, PassList},
    script::Script,
};

/// A script can give each frame's capture a new name.
const MOST_REMEMBERED: usize = 4096;

/// The names of the cameras that have been drawn.
#[derive(Default)]
pub(super) struct CameraNames(FxHashSet<Box<str>>);

fn opening(name: &str) -> String {
    format!("no camera is called `{name}`")
}

impl CameraNames {
    /// Notes this frame's cameras, and takes back any warning about a new one.
    pub fn see(&mut self, frame: &FrameInfo, diagnostics: &mut Diagnostics) {
        for camera in &frame.cameras {
            if self.0.len() < MOST_REMEMBERED && !self.0.contains(camera.name.as_str()) {
                self.0.insert(camera.name.as_str().into());
                let opening = opening(&camera.name);
                diagnostics.forget(|it| it.code == Code::UnknownName && it.message.starts_with(&opening));
            }
        }
    }

    /// Warns of the slips among the names that `list` did not find. `scene` is the script that makes captures.
    pub fn judge(&self, list: &mut PassList, frame: &FrameInfo, scene: Option<&Script>) {
        let stem = |name: &'_ str| name.replace(|letter: char| letter.is_ascii_digit(), "");
        for AbsentCamera { name, site, beside } in std::mem::take(&mut list.absent_cameras) {
            let names = frame.cameras.iter().map(|camera| camera.name.as_str());
            let Some(meant) = nearest(&name, names.clone()) else { continue };
            // Nobody lists one camera twice, and `eye2` is no slip for `eye1`.
            let is_listed = names.zip(0..u64::BITS).any(|(other, bit)| other == meant && beside >> bit & 1 != 0);
            if !is_listed
                && stem(meant) != stem(&name)
                && !self.0.contains(&name)
                && !scene.is_some_and(|scene| scene.quotes(&name))
            {
                let message = format!("{}; did you mean `{meant}`?", opening(&name));
                list.warnings.push(Diagnostic::new(Code::UnknownName, message).at(list.locate(site)));
            }
        }
    }
}
