//! Getting to a pass: among its namesakes, in another camera, by a search and by a link.

use super::{Browser, Parts, assert_details, assert_has, decals};

pub const PARTS: Parts = &[
    a_box_of_many_passes_opens_them_all,
    a_pass_can_be_followed_to_another_camera,
    runs_fold_and_lists_open,
    a_search_covers_every_camera_and_a_features_resources,
    links_and_back_work_and_each_place_has_its_title,
];

fn a_box_of_many_passes_opens_them_all(browser: &mut Browser) {
    browser.open("box.html#graph", &decals(225).to_html());
    browser.click(".node[data-item='run:1']");
    assert_details(browser, "decal ×225", &["225 passes in a row", "map 113 ran, 112 filtered", "decal #40 ran"]);
    assert_eq!(browser.texts("#list .selected span"), ["decal ×225"]);
}

fn a_pass_can_be_followed_to_another_camera(browser: &mut Browser) {
    browser.open("cameras.html", &decals(225).to_html());
    browser.click(".row[id='run:1']");
    assert_eq!(browser.texts(".row.nested[id^=pass] span")[..3], ["decal #1", "decal #2", "decal #3"]);
    browser.click(".row[id='pass:2']");
    assert_details(browser, "decal #2ran", &["mainran", "mapfiltered"]);
    browser.press("]");
    assert_details(browser, "decal #2filtered", &["Cameramap"]);
    assert_eq!(browser.texts("#list .selected span"), ["decal #2"]);

    browser.press("ArrowLeft");
    assert_details(browser, "decal ×225", &["Cameramap"]);
    assert!(browser.texts(".row.nested").is_empty());
    browser.press("End [");
    assert_has(browser, "#details", &["Cameramain", "rgba16float 64×48"]);
}

fn runs_fold_and_lists_open(browser: &mut Browser) {
    browser.open("lists.html", &decals(225).to_html());
    browser.press("/ @ s c e n e . s h a d e d");
    browser.evaluate("document.getElementById('list').scrollTo(0, 227 * 24)");
    browser.settle();
    browser.click(".row.resource");
    assert_details(browser, "@scene.shaded", &["Written bylighting colordecal ×225 colorRead bytone map"]);
    browser.click("#details .fold summary");
    assert_eq!(browser.texts("#details .fold .more"), ["and 185 more"]);
    browser.click("#details .fold .more");
    assert_eq!(browser.texts("#details .fold .link").len(), 225);
    browser.click("#details .fold li:last-child .link");
    assert_details(browser, "decal #225ran", &[]);
}

fn a_search_covers_every_camera_and_a_features_resources(browser: &mut Browser) {
    browser.open("search.html", &decals(2).to_html());
    browser.press("/ f i l t");
    assert_eq!(browser.texts("#list h3, .row span"), ["map", "decal #2"]);
    browser.press("Escape / D e c a l s");
    let found = ["clear of atlas", "decal #1", "decal #2", "atlas"];
    assert_eq!(browser.texts("#list h3"), ["main", "map"]);
    assert_eq!(browser.texts(".row span"), [found, found].concat());
}

fn links_and_back_work_and_each_place_has_its_title(browser: &mut Browser) {
    browser.open("my links.html", &decals(2).to_html());
    assert_eq!(browser.evaluate("document.title"), "Summary · main · my links.html · Framewright");
    browser.cause("hashchange", "location.hash = '#grid/1/pass:5'");
    assert_details(browser, "decal #1ran", &["Cameramap"]);
    assert_eq!(browser.texts("#tabs [aria-selected=true]"), ["Grid"]);
    browser.click("#details [data-item^=resource]");
    browser.click("#memory-tab");
    assert_eq!(browser.evaluate("document.title"), "atlas · Memory · map · my links.html · Framewright");

    for (title, tab) in [("atlas", "Grid"), ("decal #1ran", "Grid"), ("The frame", "Summary1")] {
        browser.cause("hashchange", "history.back()");
        assert_details(browser, title, &[]);
        assert_eq!(browser.texts("#tabs [aria-selected=true]"), [tab]);
    }
    for nonsense in ["nowhere/9/pass:999", "grid/-1/constructor:0", "grid/0/run:x"] {
        browser.cause("hashchange", &format!("location.hash = '{nonsense}'"));
        assert_details(browser, "The frame", &[]);
    }
}
