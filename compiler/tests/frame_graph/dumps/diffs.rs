//! Comparing two dumps.

use framewright_compiler::{
    dump::{Dump, Topic, diff},
    graph::{Declarations, Estimates, ImageDesc, Resource, Use},
};

use super::{HOSTILE, deferred, dump_of, hostile, measured};
use crate::support::{HDR, REFERENCE, box_at, compile_with, frame_with_output};

fn texts(before: &Declarations, after: &Declarations, topic: Topic) -> Vec<String> {
    let changes = diff(&dump_of(before), &dump_of(after)).changes;
    changes.into_iter().filter(|change| change.topic == topic).map(|change| change.text).collect()
}

#[test]
fn timings_devices_and_source_lines_are_no_change() {
    let before = measured(&deferred());
    let mut after = Dump { device: None, cpu: None, ..before.clone() };
    for pass in &mut after.cameras[0].passes {
        (pass.gpu_ms, pass.line, pass.shaded) = (Some(9.0), Some(99), None);
    }
    assert_eq!(diff(&before, &after).to_string(), "");
    assert!(diff(&before, &after).is_empty());
}

#[test]
fn a_new_pass_shows_with_its_barriers_and_memory() {
    let (mut before, output) = frame_with_output();
    before.graphics("draw").uses(Use::color(output));
    let mut after = before.clone();
    after.graphics("warp").uses(Use::sampled(output)).uses(Use::color(output));
    let expected = "\
Passes
  + pass `warp` for `main`: ran
Barriers
  + barrier on `output` before pass `warp` for `main`: readAfterWrite
  + barrier on `output` (snapshot) before pass `warp` for `main`: firstUse
  + copy of `output` before pass `warp` for `main`
  + barrier on `output` (snapshot) before pass `warp` for `main` (number 2): readAfterWrite
  + barrier on `output` before pass `warp` for `main` (number 2): writeAfterRead
Memory
  ~ the frame: transient memory 0 B → 24.0 KiB (24576)
  + `output` (snapshot) for `main`: 24.0 KiB (24576)
";
    assert_eq!(diff(&dump_of(&before), &dump_of(&after)).to_string(), expected);
    assert_eq!(texts(&after, &before, Topic::Passes), ["- pass `warp` for `main`: ran"]);
}

#[test]
fn skips_scissors_and_order_are_changes() {
    let decals = |decals: &[(&str, f32)]| {
        let (mut frame, output) = frame_with_output();
        frame.graphics("base").uses(Use::color(output));
        decals.iter().for_each(|&(name, x)| _ = frame.graphics(name).uses(Use::color(output)).bounds(box_at(x, -8.0)));
        frame
    };
    let changes = |after: &[(&str, f32)]| texts(&decals(&[("a", 0.0), ("b", 0.0)]), &decals(after), Topic::Passes);
    assert_eq!(changes(&[("a", 0.0), ("b", 99.0)]), ["~ pass `b` for `main`: status ran → offscreen"]);
    assert_eq!(changes(&[("b", 0.0), ("a", 0.0)]), ["~ pass `b` for `main`: now runs before pass `a` for `main`"]);
    assert!(changes(&[("a", 2.0), ("b", 0.0)])[0].starts_with("~ pass `a` for `main`: scissor 8×8 at 28, 20 → "));
}

#[test]
fn formats_merges_and_diagnostics_are_changes() {
    let sized = |scale| {
        let (mut frame, _) = frame_with_output();
        let image = frame.resource("image", Resource::image(ImageDesc::scaled(HDR.format, scale)));
        frame.graphics("draw").uses(Use::color(image)).keep();
        frame
    };
    let resized = "~ `image` for `main`: type rgba16float 64×48 → rgba16float 32×24";
    assert!(texts(&sized(1.0), &sized(0.5), Topic::Memory).iter().any(|text| text == resized));

    let frame = deferred();
    let plain = Dump::new(&frame, &compile_with(&frame, REFERENCE), &Estimates, |_, _, _| {});
    assert!(
        diff(&dump_of(&frame), &plain)
            .to_string()
            .contains("pass `decal` for `main`: render pass merged → new (load/store)")
    );

    let gone = diff(&measured(&frame), &Dump { diagnostics: Vec::new(), ..measured(&frame) }).to_string();
    assert_eq!(gone, "Diagnostics\n  - warning[local-array] in a.shader/shader.wgsl: `taps` takes 36 bytes\n");
}

#[test]
fn names_cannot_drive_a_terminal() {
    let text = diff(&Dump::default(), &hostile()).to_string();
    assert!(text.contains(&HOSTILE[..20]) && !text.contains(['\u{1b}', '\0']));
}
