//! Dumps, and the tools that read them.

#[cfg(unix)]
mod browser;
mod diffs;
mod drawings;
mod format;
mod refusals;
mod segments;
#[cfg(unix)]
mod viewer;

use std::time::Duration;

use framewright_compiler::{
    dump::{CpuTimes, Dump, HookTime, Message, Pass},
    graph::{Camera, Declarations, Estimates, ImageDesc, Resource, Scope, Usage, Use},
};
use framewright_schema::{Code, Diagnostic, Format, Location, Phase};

use crate::support::{
    AllQueues, DEPTH, HDR, box_at, camera, compile, compile_on_queues, frame_with_output, overlapped,
};

/// Closes or opens markup in each of the formats.
const HOSTILE: &str =
    "</script></title><img src=x onerror=\"window.broken=1\"><!-- &amp; \\N\"]; {script} \u{1b}\0 日本";

fn dump_of(frame: &Declarations) -> Dump {
    Dump::new(frame, &compile(frame), &Estimates, |_, _, _| {})
}

fn on_queues(frame: &Declarations) -> Dump {
    Dump::new(frame, &compile_on_queues(frame), &AllQueues, |_, _, _| {})
}

fn pass<'a>(dump: &'a Dump, name: &str) -> &'a Pass {
    dump.passes().find(|pass| pass.name == name).unwrap()
}

/// A small deferred frame for two cameras, with one of everything that a dump explains.
fn deferred() -> Declarations {
    let (mut frame, display) = frame_with_output();
    frame.camera("map", Camera { size: [32, 32], ..camera() });
    let shadow =
        frame.resource("shadow", Resource::image(ImageDesc::fixed(Format::Depth32Float, [32, 32])).frame_wide());
    let [normal, shaded, debug] = ["normal", "shaded", "debug"].map(|name| frame.resource(name, Resource::image(HDR)));
    let depth = frame.resource("depth", Resource::image(DEPTH));
    let bins = frame.resource("bins", Resource::buffer(1024));

    frame.graphics("shadow").uses(Use::new(shadow, Usage::DepthWrite)).scope(Scope::Before);
    frame.graphics("g-buffer").uses(Use::color(normal)).uses(Use::new(depth, Usage::DepthWrite));
    frame.graphics("debug view").uses(Use::sampled(normal)).uses(Use::color(debug));
    let lighting = frame.graphics("lighting").uses(Use::color(shaded).overwrite());
    [normal, depth, shadow].into_iter().fold(lighting, |pass, input| pass.uses(Use::sampled(input)));
    for x in [-3.0, 0.0, 50.0] {
        frame.graphics("decal").uses(Use::sampled(depth)).uses(Use::color(shaded)).bounds(box_at(x, -8.0));
    }
    frame.graphics("shock wave").uses(Use::color(shaded)).idle(u64::MAX);
    frame.graphics("refraction").uses(Use::sampled(shaded)).uses(Use::color(shaded)).cameras(1);
    frame.graphics("grade").uses(Use::sampled(shaded)).uses(Use::color(shaded).overwrite());
    frame.compute("histogram").uses(Use::sampled(shaded)).uses(Use::new(bins, Usage::StorageWrite));
    let exposure = Use::new(bins, Usage::StorageRead);
    frame.graphics("tone map").uses(Use::sampled(shaded)).uses(exposure).uses(Use::color(display).overwrite());
    frame
}

/// With notes and made-up measurements, as a renderer would add.
fn measured(frame: &Declarations) -> Dump {
    let mut dump = Dump::new(frame, &compile(frame), &Estimates, |id, _, note| {
        note.gpu_time = Some(Duration::from_nanos(123_457 * u64::from(id.0 % 7 + 1)));
        if matches!(frame.pass_name(id), "decal" | "shock wave") {
            (note.feature, note.kind, note.phase) =
                (Some("Decals".into()), "fragment".into(), Some(Phase::AfterOpaque));
            note.location = Some(Location::new("Decals.renderFeature/init.luau", 12, 0));
            note.why = "`material.strength <= 0` is tested".into();
        }
    });
    dump.device = Some("Test GPU".into());
    dump.cpu = Some(CpuTimes {
        compile_ms: 0.01,
        record_ms: 0.1,
        hooks: vec![HookTime { feature: "Decals".into(), ms: 0.3 }],
    });
    let warning =
        Diagnostic::new(Code::LocalArray, "`taps` takes 36 bytes").at(Location::new("a.shader/shader.wgsl", 3, 5));
    dump.diagnostics.push(Message::from(&warning));
    dump
}

/// Has [`HOSTILE`] wherever a user can put text.
fn hostile() -> Dump {
    let mut frame = Declarations::default();
    frame.camera(HOSTILE, camera());
    let image = frame.resource(HOSTILE, Resource::image(HDR));
    frame.graphics(HOSTILE).uses(Use::color(image)).bounds(box_at(0.0, -3.0));
    frame.compute(HOSTILE).uses(Use::sampled(image)).keep();
    let mut dump = Dump::new(&frame, &compile(&frame), &Estimates, |_, _, note| {
        (note.feature, note.kind, note.why) = (Some(HOSTILE.into()), HOSTILE.into(), HOSTILE.into());
        note.location = Some(Location::new(HOSTILE, 1, 1));
    });
    dump.device = Some(HOSTILE.into());
    dump.cpu = Some(CpuTimes { hooks: vec![HookTime { feature: HOSTILE.into(), ms: 1.0 }], ..CpuTimes::default() });
    dump.diagnostics.push(Message::from(&Diagnostic::new(Code::BadFile, HOSTILE).at(Location::file(HOSTILE))));
    dump
}

/// A chain in which no two passes are alike, and each also reads the first one's image.
fn long_chain(length: usize) -> Declarations {
    let (mut frame, output) = frame_with_output();
    let first = frame.resource("image 0", Resource::image(HDR));
    frame.graphics("pass 0").uses(Use::color(first));
    (1..length).fold(first, |source, index| {
        let target =
            if index + 1 == length { output } else { frame.resource(&format!("image {index}"), Resource::image(HDR)) };
        frame
            .graphics(&format!("pass {index}"))
            .uses(Use::sampled(first))
            .uses(Use::sampled(source))
            .uses(Use::color(target));
        target
    });
    frame
}
