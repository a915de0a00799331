//! The HTML viewer, in a real browser.

use framewright_compiler::dump::{Dump, Queue};
use serde_json::json;

use super::{HOSTILE, browser::Browser, deferred, dump_of, hostile, long_chain, measured, on_queues, overlapped, pass};

/// One browser serves all the parts, since starting it takes longer than they do.
#[test]
fn the_viewer_works_in_chromium() {
    let mut browser = Browser::start();
    for part in [
        clicks_give_reasons,
        queues_show_their_waits,
        the_keyboard_reaches_everything,
        names_stay_text,
        large_and_empty_frames_work,
    ] {
        part(&mut browser);
    }
}

fn assert_details(browser: &mut Browser, title: &str, parts: &[&str]) {
    assert_eq!(browser.texts("#details h2"), [title]);
    let text = browser.texts("#details").concat();
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in: {text}"));
}

fn clicks_give_reasons(browser: &mut Browser) {
    let dump = measured(&deferred());
    let item = |name| format!("[data-item='pass:{}']", pass(&dump, name).id);
    browser.open("clicks.html", &dump.to_html());
    assert_details(browser, "The frame", &["Test GPU", "estimated"]);

    browser.click(&format!(".node{}", item("shock wave")));
    assert_details(browser, "shock waveidle", &["material.strength <= 0 is tested", "init.luau:12"]);
    assert_eq!(browser.texts("#list .selected span"), ["shock wave"]);
    assert_eq!(browser.texts(".edge.selected"), ["shaded"]);

    browser.click("#tabs :nth-child(2)");
    browser.click(&format!(".cell{}", item("refraction")));
    assert_details(browser, "refractionran", &["Copy: refraction reads shaded", "must see the write before it"]);
    browser.click(".merge[data-item='renderPass:2']");
    assert_details(browser, "Render pass 2", &["its attachments differ", "lightingdecaldecal"]);

    browser.click("#tabs :nth-child(3)");
    browser.click(".block.renamed");
    assert_details(browser, "shaded (renamed)", &["needs no copy", "Shares memory with"]);
    browser.click("#details [data-item='heap:0']");
    assert_details(browser, "Heap 0", &["Unshared"]);

    browser.click("#tabs :nth-child(4)");
    assert_eq!(browser.texts(".scissor").len(), 4);
    browser.click(".camera:nth-child(2) .scissor");
    assert_details(browser, "decalran", &["Cameramap"]);
    assert_eq!(browser.evaluate("document.getElementById('camera').selectedIndex"), 1);

    browser.click("#tabs :nth-child(5)");
    assert_eq!(browser.texts(".bars:first-of-type .bar")[0], "hooks of Decals300 µs");
    assert_eq!(browser.texts(".bars:nth-of-type(2) .bar")[1], "Decals1.36 ms2 ran");
    browser.click("#tabs :nth-child(6)");
    assert_eq!(browser.texts(".message"), ["local-arraya.shader/shader.wgsl:3`taps` takes 36 bytes"]);
}

fn queues_show_their_waits(browser: &mut Browser) {
    let dump = on_queues(&overlapped());
    browser.open("queues.html", &dump.to_html());
    browser.press("7");
    assert_eq!(browser.texts(".queues h3"), ["graphics queue", "compute queue"]);
    assert_eq!(browser.texts(".segment").len(), dump.segments.len());
    assert_eq!(browser.texts(".waits").len(), 2);

    browser.click(&format!(".segment [data-item='pass:{}']", pass(&dump, "blur").id));
    assert_details(browser, "blurran", &["Queuecompute, in segment"]);
    browser.click("#details [data-item^='segment:']");
    let index = dump.segments.iter().position(|segment| segment.queue == Queue::Compute).unwrap();
    let parts = ["Waits forsegment 0 graphics", "Waited for by", "blurred is released to the graphics queue"];
    assert_details(browser, &format!("Segment {index}"), &parts);
    browser.press("/ c o m p u t e");
    assert_eq!(browser.texts(".row:not([hidden])"), ["blur"]);
}

fn the_keyboard_reaches_everything(browser: &mut Browser) {
    browser.open("keys.html", &measured(&deferred()).to_html());
    browser.press("ArrowDown ArrowDown j k");
    assert_details(browser, "g-bufferran", &[]);

    browser.press("/ O f f s");
    assert_eq!(browser.texts(".row:not([hidden])"), ["decaloffscreen"]);
    assert_eq!(browser.texts("#found"), ["1 found"]);
    assert_eq!(browser.texts(".node:not(.dim) .name"), ["decal"]);
    browser.press("Enter");
    assert_details(browser, "decaloffscreen", &["No ray of this camera meets its bounds"]);
    browser.press("Tab Enter");
    assert_details(browser, "depth", &["depth32float 64×48"]);

    browser.press("Escape Escape Escape");
    assert_details(browser, "The frame", &[]);
    assert!(browser.texts(".row[hidden], .dim").is_empty());
    browser.press("] 3 Home");
    assert_eq!(browser.evaluate("location.hash"), "#memory/1/pass:0");

    let background = "getComputedStyle(document.body).backgroundColor";
    let (light, dark) = ("rgb(246, 247, 249)", "rgb(18, 21, 27)");
    for (scheme, colour) in [("light", light), ("dark", dark)] {
        browser.call(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
        assert_eq!(browser.evaluate(background), colour);
    }
    browser.press("t");
    assert_eq!(browser.evaluate(background), light);
}

fn names_stay_text(browser: &mut Browser) {
    let dump = hostile();
    let is_harmless = "!window.broken && !document.querySelector('img, parsererror')";
    browser.open("hostile.html", &dump.to_html());
    for view in 1..=7 {
        for keys in [&format!("{view} Home"), "j", "j", "Escape"] {
            browser.press(keys);
            assert_eq!(browser.evaluate(is_harmless), true);
        }
    }
    assert_eq!(browser.texts(".row span"), [HOSTILE; 3]);

    browser.open("hostile.svg", &dump.to_svg());
    assert_eq!(browser.evaluate(is_harmless), true);
    assert_eq!(browser.texts(".edge"), [HOSTILE.replace(['\u{1b}', '\0'], "\u{fffd}")]);
}

fn large_and_empty_frames_work(browser: &mut Browser) {
    browser.open("empty.html", &Dump::default().to_html());
    browser.press("7 1 2 3 4 5 6 j ] Enter");
    assert_eq!(browser.texts("#view"), ["No errors or warnings."]);

    browser.open("large.html", &dump_of(&long_chain(1000)).to_html());
    browser.press("/ 9 9 8 ArrowDown Enter");
    assert_details(browser, "pass 998ran", &[]);
    let in_sight = "[...document.querySelectorAll('#view .selected')].some((element) => {
        const [box, view] = [element, document.getElementById('view')].map((each) => each.getBoundingClientRect());
        return box.left >= view.left && box.right <= view.right && box.top >= view.top && box.bottom <= view.bottom;
    })";
    for view in ["1", "2", "3", "5"] {
        browser.press(view);
        assert_eq!(browser.evaluate(in_sight), true, "view {view}");
        // A full grid would have a million cells.
        assert!(browser.evaluate("document.querySelectorAll('*').length").as_u64().unwrap() < 25_000);
    }
}
