//! What a dump holds, and that it compiles again.

use std::path::Path;

use framewright_compiler::{
    check::RandomFrame,
    dump::{Dump, Origin, Section, Status, StepKind, format_bytes, json_schema},
    graph::{Aabb, Camera, Compiler, Options, Use},
};
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::{deferred, dump_of, measured, pass};
use crate::support::{assert_same, camera, for_seeds, frame_with_output, random};

fn random_dump(seed: u64, options: Options) -> Dump {
    let (RandomFrame { frame, memory }, compiled) = random(seed, options);
    Dump::new(&frame, &compiled, &memory, |_, _, _| {})
}

#[test]
fn the_core_keys_keep_their_names_and_meanings() {
    let json: Value = serde_json::from_str(&measured(&deferred()).to_json()).unwrap();
    let has = |value: &Value, expected: Value| {
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, wanted)| assert_eq!(value.get(key), Some(wanted), "{key}"));
    };
    has(&json, json!({ "version": 1, "estimated": true, "device": "Test GPU" }));
    let main = &json["cameras"][0];
    has(main, json!({ "name": "main", "size": [64, 48], "unaliasedBytes": 4 * 24576 + 12288 + 1024 }));
    has(
        &main["passes"][0],
        json!({ "name": "g-buffer", "feature": null, "shaded": 64 * 48, "scissor": [0, 0, 64, 48] }),
    );
    has(
        &main["passes"][4],
        json!({
            "name": "decal", "feature": "Decals", "kind": "fragment", "phase": "afterOpaque", "status": "ran",
            "scissor": [28, 20, 8, 8], "shaded": 64, "renderPass": 2, "reads": ["depth"], "writes": ["shaded"],
            "file": "Decals.renderFeature/init.luau", "line": 12,
        }),
    );
    has(
        &main["passes"][5],
        json!({ "status": "offscreen", "scissor": null, "shaded": 0, "renderPass": null, "gpuMs": null }),
    );
    has(&main["resources"][0], json!({ "name": "output", "heap": null, "offset": null, "first": 10, "last": 10 }));
    has(&main["resources"][1], json!({ "name": "normal", "heap": 0, "bytes": 24576, "first": 0, "last": 2 }));
    has(&main["resources"][3], json!({ "name": "debug", "heap": null, "first": null }));
    has(&json["once"]["passes"][0], json!({ "name": "shadow", "status": "ran" }));
    has(
        &json["diagnostics"][0],
        json!({
            "severity": "warning", "code": "local-array", "file": "a.shader/shader.wgsl", "line": 3, "column": 5,
        }),
    );
}

#[test]
fn each_decision_has_its_reason() {
    let dump = measured(&deferred());
    assert_eq!(pass(&dump, "debug view").why, "nothing that reaches an output reads what it writes to `debug`");
    assert_eq!(pass(&dump, "shock wave").why, "`material.strength <= 0` is tested");
    assert_eq!(dump.cameras[0].passes[5].why, "no ray of this camera meets its bounds");
    let why = |kind| &dump.steps.iter().find(|step| step.kind == kind).unwrap().why;
    assert!(why(StepKind::Copy).starts_with("`refraction` reads `shaded`"));
    assert!(why(StepKind::Clear).starts_with("`bins` is needed before all of it is written"));
    let renamed = dump.resources().find(|resource| resource.origin == Origin::Renamed).unwrap();
    assert!(renamed.why.starts_with("`grade` reads `shaded` and overwrites all of it"));
    let grade = pass(&dump, "grade");
    assert_eq!((grade.uses[1].resource, &grade.uses[0].sees[..]), (renamed.id, &[pass(&dump, "refraction").id][..]));
}

fn assert_no_overlap(section: &Section) {
    let placed: Vec<_> = section.resources.iter().filter(|resource| resource.heap.is_some()).collect();
    for (index, a) in placed.iter().enumerate() {
        for b in &placed[..index] {
            let together = a.first.unwrap() <= b.last.unwrap() && b.first.unwrap() <= a.last.unwrap();
            let (from_a, from_b) = (a.offset.unwrap(), b.offset.unwrap());
            assert!(
                !(a.heap == b.heap && together && from_a < from_b + b.bytes && from_b < from_a + a.bytes),
                "{a:?} {b:?}"
            );
        }
    }
}

#[test]
fn random_dumps_explain_everything_and_compile_to_the_same_plan() {
    for_seeds(20, |seed| {
        let (reference, poison) = (seed % 5 == 0, seed % 3 == 0);
        let options = Options { reference, poison, shuffle: (seed % 4 == 0).then_some(!seed), uncached: false };
        let dump = random_dump(seed, options);
        let read = Dump::from_json(dump.to_json().as_bytes()).unwrap();
        assert_eq!(read.recompile().unwrap(), dump);
        let mut replay = read.replay().unwrap();
        let mut compiler = Compiler::new(replay.options);
        assert_same(compiler.compile(&replay.frame, replay.memory.as_mut()).unwrap(), &random(seed, options).1);

        dump.cameras.iter().for_each(assert_no_overlap);
        assert!(dump.sections().all(|section| section.passes.iter().filter_map(|pass| pass.step).is_sorted()));
        assert!(dump.passes().all(|pass| if pass.status == Status::Ran {
            pass.step.is_some()
        } else {
            !pass.why.is_empty()
        }));
        let explained = [StepKind::FullBarrier, StepKind::LocalBarrier, StepKind::Clear, StepKind::Copy];
        for step in &dump.steps {
            let runs_nothing = step.kind == StepKind::Run && step.pass.is_none();
            assert_ne!(explained.contains(&step.kind) || runs_nothing, step.why.is_empty(), "{step:?}");
        }
    });
}

/// The checker proves that enough runs. The dump's edges show that no more does.
#[test]
fn every_pass_that_runs_is_needed() {
    for_seeds(10, |seed| {
        let dump = random_dump(seed, Options::default());
        let running = || dump.passes().filter(|pass| pass.status == Status::Ran);
        let imported = |id| dump.resources().any(|resource| resource.id == id && resource.imported);
        for pass in running() {
            let read = running().flat_map(|reader| &reader.uses).any(|used| used.sees.contains(&pass.id));
            let outputs = pass.uses.iter().any(|used| used.usage.writes() && imported(used.resource));
            assert!(read || outputs || dump.declarations.passes[pass.declared as usize].keep, "{pass:?}");
        }
    });
}

#[test]
fn notes_and_measurements_survive_recompiling_and_the_text_is_deterministic() {
    let json = measured(&deferred()).to_json();
    assert_eq!(measured(&deferred()).to_json(), json);
    assert_eq!(Dump::from_json(json.as_bytes()).unwrap().recompile().unwrap().to_json(), json);
}

#[test]
fn numbers_that_json_lacks_survive() {
    let (mut frame, output) = frame_with_output();
    frame.camera("odd", Camera { view: Mat4::NAN, ..camera() });
    let bounds = Aabb { min: Vec3::new(f32::NEG_INFINITY, -0.0, 1e-45), max: Vec3::new(f32::INFINITY, f32::MAX, 0.1) };
    frame.graphics("everywhere").uses(Use::color(output)).bounds(bounds);
    let replay = Dump::from_json(dump_of(&frame).to_json().as_bytes()).unwrap().replay().unwrap();
    let bits = |bounds: Aabb| [bounds.min, bounds.max].map(|corner| corner.to_array().map(f32::to_bits));
    assert_eq!(replay.frame.passes()[0].bounds.map(bits), Some(bits(bounds)));
    assert!(replay.frame.cameras()[1].view.is_nan());
}

#[test]
fn a_dump_of_no_frame_reads_back_and_draws() {
    let dump = Dump::from_json(Dump::default().to_json().as_bytes()).unwrap();
    assert_eq!(dump, Dump::default());
    assert!(dump.recompile().unwrap().cameras.is_empty());
    assert!(dump.to_svg().ends_with("</svg>\n") && dump.to_dot().ends_with("}\n"));
}

#[test]
fn byte_counts_read_well() {
    let texts = [0, 1023, 1024, 3 << 19, 5 << 50].map(format_bytes);
    assert_eq!(texts, ["0 B", "1023 B", "1.0 KiB", "1.5 MiB", "5120.0 TiB"]);
}

#[test]
fn the_published_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/schemas/dump.schema.json");
    let schema = json_schema().to_value();
    if std::env::var_os("FRAMEWRIGHT_UPDATE").is_some() {
        std::fs::write(&path, format!("{schema:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(published == schema, "the schema is out of date; run this test with FRAMEWRIGHT_UPDATE=1");
}
