//! The HTML viewer, in real browsers.

mod basics;
mod finding;
mod layout;
mod reasons;

use std::panic::{AssertUnwindSafe, catch_unwind};

use framewright_compiler::{
    dump::Dump,
    graph::{Camera, Resource, Use},
};

use super::{
    browser::{Browser, Chromium, Driver, Firefox},
    measured,
};
use crate::support::{HDR, box_at, camera, frame_with_output};

/// One browser serves all the parts, since starting it takes longer than they do.
fn try_everything<D: Driver + 'static>() {
    let mut browser = Browser::start::<D>();
    let fails = |part: &&fn(&mut Browser)| {
        catch_unwind(AssertUnwindSafe(|| (part(&mut browser), browser.assert_no_faults()))).is_err()
    };
    let failed = [basics::PARTS, finding::PARTS, reasons::PARTS, layout::PARTS].concat().iter().filter(fails).count();
    assert_eq!(failed, 0, "that many parts failed");
}

#[test]
fn the_viewer_works_in_chromium() {
    try_everything::<Chromium>();
}

#[test]
fn the_viewer_works_in_firefox() {
    try_everything::<Firefox>();
}

type Parts = &'static [fn(&mut Browser)];

fn assert_details(browser: &mut Browser, title: &str, parts: &[&str]) {
    assert_eq!(browser.texts("#details h2"), [title]);
    assert_has(browser, "#details", parts);
}

fn assert_has(browser: &mut Browser, selector: &str, parts: &[&str]) {
    let text = browser.texts(selector).concat();
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in `{selector}`: {text}"));
}

fn selection_is_in_sight(browser: &mut Browser) -> bool {
    let in_sight = "(element) => {
        const [box, view] = [element, document.getElementById('view')].map((each) => each.getBoundingClientRect());
        return box.left >= view.left && box.right <= view.right && box.top >= view.top && box.bottom <= view.bottom;
    }";
    browser.each("#view .selected:not(.edge, .grid-pass)", in_sight).as_array().unwrap().contains(&true.into())
}

/// Two cameras and a run of decals, of which the second camera sees every other one. One pass reads what they drew.
fn decals(count: usize) -> Dump {
    let (mut frame, display) = frame_with_output();
    frame.camera("map", Camera { size: [32, 32], ..camera() });
    let shaded = frame.resource("@scene.shaded", Resource::image(HDR));
    let atlas = frame.resource("atlas", Resource::image(HDR));
    frame.graphics("lighting").uses(Use::color(shaded).overwrite());
    for index in 0..count {
        let decal = frame.graphics("decal").uses(Use::sampled(atlas)).uses(Use::color(shaded));
        decal.bounds(box_at((index % 5) as f32 - 2.0, -8.0)).cameras(if index % 2 == 0 { 3 } else { 1 });
    }
    frame.graphics("tone map").uses(Use::sampled(shaded)).uses(Use::color(display).overwrite());
    measured(&frame)
}
