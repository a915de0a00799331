//! What is wrong, what costs most, and what has changed.

use framewright_compiler::{
    dump::{Dump, Message, Picture, Statistics, Status, StepKind},
    graph::Use,
};
use framewright_schema::{Code, Diagnostic, Location};

use super::{Browser, Parts, assert_details, assert_has, decals};
use crate::dumps::{deferred, measured, pass};

pub const PARTS: Parts = &[
    a_failed_pass_stands_out_and_leads_to_its_error,
    copies_are_everywhere_with_their_cause_and_remedy,
    fused_runs_regions_caches_traffic_and_statistics_show,
    memory_says_when_the_peak_is,
    cost_covers_the_whole_frame_once,
    two_dumps_stand_side_by_side,
    pictures_are_shown,
];

/// One red pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";

fn a_failed_pass_stands_out_and_leads_to_its_error(browser: &mut Browser) {
    let mut dump = measured(&deferred());
    for (file, text) in [("other.shader/shader.wgsl", "no `fragment`"), ("wave.shader/shader.wgsl", "unknown `x`")] {
        dump.diagnostics.push(Message::from(&Diagnostic::new(Code::ShaderError, text).at(Location::new(file, 7, 1))));
    }
    for pass in &mut dump.cameras[0].passes {
        let why = match pass.name.as_str() {
            "shock wave" => "its shader `wave` does not compile",
            "debug view" => "it reads `rings`, which depends on the failed pass `shock wave` of `Decals`",
            _ => continue,
        };
        (pass.status, pass.why) = (Status::Failed, why.into());
    }
    browser.open("failed.html", &dump.to_html());
    assert_eq!(browser.texts("#view h3")[..2], ["Errors", "What would save most"]);
    assert_eq!(browser.texts(".message.error:has(.link) .link"), ["debug view", "shock wave"]);
    let colours = browser.each(".row.failed small, .row.skipped small", "(each) => getComputedStyle(each).color");
    assert_eq!(colours[0], "rgb(196, 35, 61)");
    assert_ne!(colours[1], colours[0]);

    browser.click("#graph-tab");
    assert_eq!(browser.texts(".node.failed .name"), ["debug view", "shock wave"]);
    browser.click(".node.failed");
    assert_details(browser, "debug viewfailed", &["wave.shader/shader.wgsl:7unknown `x`"]);
    assert_eq!(browser.texts("#details pre").len(), 1);
    browser.click("#details [data-item^=message]");
    assert_details(browser, "shader-errorerror", &["Passes that faileddebug view mainshock wave main"]);
}

fn copies_are_everywhere_with_their_cause_and_remedy(browser: &mut Browser) {
    let mut dump = measured(&deferred());
    let reader = dump.cameras[0].passes.iter_mut().find(|pass| pass.name == "refraction").unwrap();
    (reader.file, reader.line) = (Some("Water.renderFeature/init.luau".into()), Some(31));
    let index = dump.steps.iter().position(|step| step.kind == StepKind::Copy).unwrap();
    let copy = format!("[data-item='step:{index}']");
    let explained = ["Causerefraction reads shaded", "LineWater.renderFeature/init.luau:31", "Remedy"];
    browser.open("copies.html", &dump.to_html());
    assert_has(browser, &format!(".saving:has({copy})"), &explained);
    assert_eq!(browser.texts(".saving .link")[0], "Avoid the copy of shaded for refraction");

    for (tab, element) in [("graph", ".copies"), ("grid", ".cell"), ("memory", ".moment"), ("cost", ".bar")] {
        browser.click(&format!("#{tab}-tab"));
        browser.click(&format!("{element}{copy}"));
        assert_details(browser, "copy of shaded", &explained);
        browser.press("Escape");
    }
    browser.press("/ c o p y");
    assert_eq!(browser.texts(".row span"), ["copy of shaded"]);
}

fn fused_runs_regions_caches_traffic_and_statistics_show(browser: &mut Browser) {
    let mut dump = measured(&deferred());
    let drawn = pass(&dump, "grade").id;
    dump.once.passes[0].status = Status::Cached;
    let spared = dump.once.passes[0].traffic.take().unwrap().total();
    for pass in &mut dump.cameras[0].passes {
        match pass.name.as_str() {
            "refraction" => pass.fused = Some(drawn),
            "grade" => (pass.feature, pass.unfused) = (Some("Post".into()), "it has a loop".into()),
            "tone map" => pass.unfused = "`grade` blends; blend in the shader".into(),
            "decal" => pass.statistics = Some(Statistics::new(&[("Scratch size".into(), 512.0)])),
            _ => {}
        }
    }
    dump.steps.iter_mut().find(|step| step.kind == StepKind::Copy).unwrap().region = Some([8, 8, 16, 12]);
    browser.open("fused.html", &dump.to_html());
    let advice = [
        "Fuse grade and tone map48.0 KiB",
        "grade blendsRemedyBlend in the shader",
        "of traffic",
        "scratch memory (Scratch size: 512)",
    ];
    assert_has(browser, ".saving", &advice);
    assert!(!browser.texts(".saving").concat().contains("has a loop"));
    assert_has(browser, "#list", &["shadowcached", "refractionfused"]);
    browser.click("#grid-tab");
    browser.click(".grid-passes .fusion");
    assert_details(browser, "graderan", &["Fused into one drawrefractiongrade draws them all", "KiB loaded"]);
    browser.click("#screens-tab");
    browser.click(".scissor.transfer");
    assert_details(browser, "copy of shaded", &["Region16×12 at 8, 8"]);

    browser.click("#cost-tab");
    browser.click(".choices :nth-child(3)");
    let traffic = framewright_compiler::dump::format_bytes(dump.traffic.unwrap().total() - spared);
    assert_eq!(browser.texts(".headline"), [format!("The whole frame, all cameras: {traffic}")]);
}

fn memory_says_when_the_peak_is(browser: &mut Browser) {
    let dump = measured(&deferred());
    browser.open("memory.html#memory", &dump.to_html());
    let peak = framewright_compiler::dump::format_bytes(dump.peak_live_bytes);
    assert_eq!(
        browser.texts(".headline"),
        [format!("The peak is {peak} during lighting for main, with 4 resources live")]
    );
    browser.click(".level.peak");
    assert_details(browser, "The peak of memory", &["normal 24.0 KiB main", "shadow 4.0 KiB once"]);

    let labelled = |browser: &mut Browser| {
        let seen = browser.each(".block > span", "(each) => each.checkVisibility() && each.textContent");
        seen.as_array().unwrap().iter().filter_map(|label| Some(label.as_str()?.to_owned())).collect::<Vec<_>>()
    };
    let has_bins = |labels: Vec<String>| labels.iter().any(|label| label.starts_with("bins"));
    assert!(labelled(browser).contains(&"normal 24.0 KiB".into()) && !has_bins(labelled(browser)));
    browser.cause("hashchange", &format!("location.hash = 'memory/0/resource:{}'", id_of(&dump, "bins")));
    (0..3).for_each(|_| browser.click(".zoom-in"));
    assert!(has_bins(labelled(browser)) && super::selection_is_in_sight(browser));
}

fn id_of(dump: &Dump, name: &str) -> u32 {
    dump.resources().find(|resource| resource.name == name).unwrap().id
}

fn cost_covers_the_whole_frame_once(browser: &mut Browser) {
    let dump = measured(&deferred());
    browser.open("cost.html#cost", &dump.to_html());
    let total: f64 = dump.passes().filter_map(|pass| pass.gpu_ms).sum();
    assert_eq!(browser.texts(".headline"), [format!("The whole frame, all cameras: {total:.2} ms")]);
    assert_eq!(browser.texts(".bars:first-of-type .label"), ["main", "map", "once a frame"]);
    assert_eq!(browser.texts(".bars:first-of-type .chosen")[2], "123 µs");
    let rows = browser.texts(".bar[data-item] .label");
    let named = |name: &str| rows.iter().filter(|row| row.starts_with(name)).collect::<Vec<_>>();
    assert_eq!(named("shadow"), ["shadow once"]);
    assert_eq!(named("lighting"), ["lighting main", "lighting map"]);
    assert_has(browser, ".bars", &["hooks of Decals300 µs", "Decals2.72 ms"]);
}

fn two_dumps_stand_side_by_side(browser: &mut Browser) {
    let (before, mut frame) = (measured(&deferred()), deferred());
    frame.graphics("film").uses(Use::color(framewright_compiler::graph::ResourceId(0)));
    let mut after = measured(&frame);
    after.cameras[0].passes.iter_mut().find(|pass| pass.name == "shock wave").unwrap().status = Status::Offscreen;
    browser.open("both.html", &after.to_html_beside(&before));
    let changes = framewright_compiler::dump::diff(&before, &after).changes;
    assert_eq!(browser.texts(".changes .change").len(), changes.len());
    let rows = ["pass shock wave of Decals for main statusidleoffscreen", "pass film for map—ran", "passes ran1618 +2"];
    assert_has(browser, ".change", &rows);
    browser.click(".after .link");
    assert_details(browser, "shock waveoffscreen", &[]);

    let address = browser.each(".before a", "(each) => each.getAttribute('href')")[0].take();
    assert_eq!(address, format!("?before#compare/0/pass:{}", pass(&before, "shock wave").id));
    browser.open(&format!("both.html{}", address.as_str().unwrap()), &after.to_html_beside(&before));
    assert_details(browser, "shock waveidle", &[]);
    browser.click("#graph-tab");
    assert!(!browser.texts(".node .name").contains(&"film".into()));
}

fn pictures_are_shown(browser: &mut Browser) {
    let mut dump = decals(10);
    dump.pictures = (0..12).map(|pass| Picture { pass, name: "@scene.shaded".into(), png: PNG.into() }).collect();
    browser.open("pictures.html#pictures", &dump.to_html());
    assert_eq!(browser.texts(".tile h4"), ["lighting", "decal ×10", "tone map"]);
    browser.click(".tile");
    let decoded =
        "(async (image) => (await image.decode(), image.naturalWidth))(document.querySelector('#details img'))";
    assert_eq!(browser.evaluate(decoded), 1);
}
