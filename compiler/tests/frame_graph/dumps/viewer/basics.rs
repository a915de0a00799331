//! Every view, by mouse and by keyboard, with any dump.

use framewright_compiler::dump::{Dump, Picture, Queue};

use super::{Browser, Parts, assert_details};
use crate::dumps::{HOSTILE, deferred, hostile, measured, on_queues, overlapped, pass};

pub const PARTS: Parts = &[
    clicks_give_reasons,
    queues_show_their_waits,
    the_keyboard_reaches_everything,
    names_stay_text,
    empty_and_old_dumps_open,
];

fn clicks_give_reasons(browser: &mut Browser) {
    let dump = measured(&deferred());
    let item = |name| format!("[data-item='pass:{}']", pass(&dump, name).id);
    browser.open("clicks.html", &dump.to_html());
    assert_details(browser, "The frame", &["Test GPU", "estimated"]);
    assert_eq!(browser.texts(".message"), ["local-arraya.shader/shader.wgsl:3`taps` takes 36 bytes"]);

    browser.click("#graph-tab");
    browser.click(&format!(".node{}", item("shock wave")));
    assert_details(browser, "shock waveidle", &["material.strength <= 0 is tested", "init.luau:12"]);
    assert_eq!(browser.texts("#list .selected span"), ["shock wave"]);
    assert_eq!(browser.texts(".edge.selected"), ["shaded"]);

    browser.click("#grid-tab");
    browser.click(&format!(".cell{}", item("refraction")));
    assert_details(browser, "refractionran", &["refraction reads shaded", "must see the write before it"]);
    browser.click(".merge[data-item='renderPass:2']");
    assert_details(browser, "Render pass 2", &["its attachments differ", "lightingdecal #1decal #2"]);

    browser.click("#memory-tab");
    browser.click(".block.renamed");
    assert_details(browser, "shaded (renamed)", &["needs no copy", "Shares memory with"]);
    browser.click("#details [data-item='heap:0']");
    assert_details(browser, "Heap 0", &["Unshared"]);

    browser.click("#screens-tab");
    assert_eq!(browser.texts(".scissor:not(.transfer)").len(), 4);
    browser.click(".camera:nth-child(2) .scissor");
    assert_details(browser, "decal #1ran", &["Cameramap"]);
    assert_eq!(browser.evaluate("document.getElementById('camera').selectedIndex"), 1);
}

fn queues_show_their_waits(browser: &mut Browser) {
    let dump = on_queues(&overlapped());
    browser.open("queues.html", &dump.to_html());
    browser.press("7");
    assert_eq!(browser.texts(".queues h3"), ["graphics queue", "compute queue"]);
    assert_eq!(browser.texts(".segment").len(), dump.segments.len());
    assert_eq!([".waits", ".wait"].map(|selector| browser.texts(selector).len()), [2, 2]);

    browser.click(&format!(".segment [data-item='pass:{}']", pass(&dump, "blur").id));
    assert_details(browser, "blurran", &["Queuecompute, in segment"]);
    browser.click("#details [data-item^='segment:']");
    let index = dump.segments.iter().position(|segment| segment.queue == Queue::Compute).unwrap();
    let parts = ["Waits forsegment 0 graphics", "Waited for by", "blurred is released to the graphics queue"];
    assert_details(browser, &format!("Segment {index}"), &parts);
    browser.press("/ c o m p u t e");
    assert_eq!(browser.texts(".row"), ["blur"]);
}

fn the_keyboard_reaches_everything(browser: &mut Browser) {
    browser.open("keys.html#graph", &measured(&deferred()).to_html());
    browser.press("ArrowDown ArrowDown j k");
    assert_details(browser, "g-bufferran", &[]);

    browser.press("/ O f f s");
    assert_eq!(browser.texts(".row"), ["decal #3offscreen"; 2]);
    assert_eq!(browser.texts("#found"), ["2 found"]);
    assert_eq!(browser.texts(".node:not(.dim) .name"), ["decal ×3"]);
    browser.press("Enter");
    assert_details(browser, "decal #3offscreen", &["No ray of this camera meets its bounds"]);
    browser.press("Tab Enter");
    assert_details(browser, "decal ×3", &["2 ran, 1 offscreen"]);

    browser.press("Escape Escape Escape");
    assert_details(browser, "The frame", &[]);
    assert!(browser.texts(".dim").is_empty());
    browser.press("] 4 Home");
    assert_eq!(browser.evaluate("location.hash"), "#memory/1/pass:0");

    let background = "getComputedStyle(document.body).backgroundColor";
    assert_eq!(browser.evaluate(background), "rgb(246, 247, 249)");
    browser.press("t");
    assert_eq!(browser.evaluate(background), "rgb(18, 21, 27)");
}

fn names_stay_text(browser: &mut Browser) {
    let mut dump = hostile();
    dump.pictures.push(Picture { pass: 0, name: HOSTILE.into(), png: HOSTILE.into() });
    let is_harmless = "!window.broken && !document.querySelector('img:not(figure img, .screen img), parsererror')";
    browser.open("hostile.html", &dump.to_html_beside(&Dump::default()));
    for keys in "Home 1 2 3 4 5 6 7 8 9 j j Escape".split(' ') {
        browser.press(keys);
        assert_eq!(browser.evaluate(is_harmless), true);
    }
    assert_eq!(browser.texts(".row span"), [" #1", " #2", ""].map(|number| format!("{HOSTILE}{number}")));

    browser.open("hostile.svg", &dump.to_svg());
    assert_eq!(browser.evaluate(is_harmless), true);
    assert_eq!(browser.texts(".edge"), [HOSTILE.replace(['\u{1b}', '\0'], "\u{fffd}")]);
}

fn empty_and_old_dumps_open(browser: &mut Browser) {
    browser.open("empty.html", &Dump::default().to_html());
    browser.press("7 2 3 4 5 6 1 j ] + Enter");
    assert_eq!(browser.texts("#view"), ["No errors or warnings."]);

    let old = Dump::from_json(include_bytes!("../without_segments.json")).unwrap();
    browser.open("old.html", &old.to_html());
    for view in 1..=7 {
        browser.press(&format!("j {view}"));
        assert_eq!(browser.evaluate("/undefined|NaN|null/.test(document.body.innerText)"), false, "view {view}");
    }
    assert!(
        old.cameras[0]
            .passes
            .iter()
            .all(|pass| browser.texts(".row span").iter().any(|row| row.starts_with(&pass.name)))
    );
}
