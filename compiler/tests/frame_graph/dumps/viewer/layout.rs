//! Narrow windows and large frames.

use super::{Browser, Parts, assert_details, decals, selection_is_in_sight};
use crate::dumps::{dump_of, long_chain};

pub const PARTS: Parts = &[a_narrow_window_keeps_bars_and_names_whole, a_large_frame_draws_only_what_is_in_sight];

fn a_narrow_window_keeps_bars_and_names_whole(browser: &mut Browser) {
    let mut dump = decals(2);
    let file = "../ambient-occlusion/AmbientOcclusion.renderFeature/horizons.computeShader/shader.wgsl";
    let decal = &mut dump.cameras[0].passes[1];
    (decal.file, decal.why) = (Some(file.into()), format!("the shader may write a buffer at {file}:49"));
    browser.resize(960, 700);
    browser.open("narrow.html#cost/0/pass:1", &dump.to_html());
    assert_eq!(browser.evaluate("innerWidth"), 960);
    assert!(browser.each(".bar i", "(bar) => bar.offsetWidth")[0].as_f64().unwrap() > 100.0);

    let broken_names = "(() => {
        const [walker, broken] = [document.createTreeWalker(document.getElementById('details'), NodeFilter.SHOW_TEXT), []];
        while (walker.nextNode()) {
            for (const { 0: name, index } of walker.currentNode.data.matchAll(/[a-zA-Z.]+/g)) {
                const range = new Range();
                range.setStart(walker.currentNode, index);
                range.setEnd(walker.currentNode, index + name.length);
                if (new Set([...range.getClientRects()].map((line) => line.top)).size > 1) broken.push(name);
            }
        }
        return broken.join();
    })()";
    assert_eq!(browser.evaluate(broken_names), "");
    assert_eq!(
        browser.each("body, #tabs, #view, #details", "(each) => each.scrollWidth > each.clientWidth"),
        serde_json::json!([false, false, false, false])
    );
    browser.resize(1400, 900);
}

fn a_large_frame_draws_only_what_is_in_sight(browser: &mut Browser) {
    browser.open("large.html", &dump_of(&long_chain(1000)).to_html());
    browser.press("/ 9 9 8 ArrowDown Enter");
    assert_details(browser, "pass 998ran", &[]);
    browser.press("Escape Escape");
    for keys in ["2", "+", "+", "- - - -", "3", "4", "+ +", "6"] {
        browser.press(keys);
        assert!(selection_is_in_sight(browser), "after {keys}");
        assert!(browser.evaluate("document.querySelectorAll('*').length").as_u64().unwrap() < 3000, "after {keys}");
    }
    browser.press("2");
    browser.evaluate("document.getElementById('view').scrollTo(0, 0)");
    browser.settle();
    assert_eq!(browser.texts(".node .name")[0], "pass 0");
}
