//! Files that are not sound dumps.

use framewright_compiler::dump::{Dump, DumpError, MAX_BYTES, diff};
use serde_json::{Value, json};

use super::{deferred, measured};
use crate::support::for_seeds;

fn sound() -> Value {
    serde_json::to_value(measured(&deferred())).unwrap()
}

fn refusal(json: &[u8]) -> String {
    Dump::from_json(json).and_then(|dump| dump.recompile()).unwrap_err().to_string()
}

#[test]
fn a_dump_that_is_cut_short_says_so() {
    let json = measured(&deferred()).to_json();
    for end in (0..json.len() - 2).step_by(json.len() / 40) {
        let error = Dump::from_json(&json.as_bytes()[..end]).unwrap_err();
        let diagnostic = error.diagnostic("frame.json");
        assert_eq!(diagnostic.message, "the dump is cut short; write it again");
        assert_eq!(diagnostic.location.unwrap().line as usize, json[..end].matches('\n').count() + 1);
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let dump = measured(&deferred());
    let saved = format!("\u{feff}{}", dump.to_json().replace('\n', "\r\n"));
    assert_eq!(Dump::from_json(saved.as_bytes()).unwrap(), dump);
}

#[test]
fn other_files_and_versions_are_told_apart() {
    assert!(refusal(br#"{ "hologram": [], "version": 2 }"#).starts_with("the dump has version 2"));
    assert!(refusal(br#"{ "asset": {} }"#).starts_with("this is not a frame dump: missing field `version`"));
    assert!(refusal(b"\x89PNG").starts_with("this is not a frame dump"));
    let deep = format!(r#"{{ "version": 1, "cameras": {}{} }}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert!(refusal(deep.as_bytes()).starts_with("this is not a frame dump"));
    assert!(matches!(Dump::from_json(&vec![0; MAX_BYTES + 1]), Err(DumpError::TooLarge)));
}

#[test]
fn each_inconsistency_is_named() {
    let layered = json!({ "image": { "format": "r8unorm", "size": { "scaled": 1 }, "mips": 255, "layers": 65535, "kind": "2d" } });
    let many =
        vec![json!({ "name": "a", "shape": layered, "perCamera": true, "clear": [0, 0, 0, 0], "import": null }); 20];
    let sound = sound();
    let cases = [
        ("/cameras/0/passes/0/id", json!(2), "no pass has id 1"),
        ("/cameras/0/resources/1/id", json!(0), "resource id 0 is used twice"),
        ("/cameras/0/passes/0/renderPass", json!(99), "pass `g-buffer` refers to render pass 99"),
        ("/cameras/0/passes/0/uses/0/sees", json!([1]), "refers to earlier pass 1"),
        ("/cameras/0/passes/0/status", json!("flew"), "unknown variant `flew`"),
        ("/cameras/0/resources/1/offset", json!(u64::MAX), "`normal` does not lie inside its heap"),
        ("/cameras/0/resources/1/first", json!(5), "`normal` is last used before it is first used"),
        ("/steps/0/barriers/0/resource", json!(99), "step 0 refers to resource 99"),
        ("/segments/0/steps/1", json!(0), "its segments do not hold each step once"),
        ("/segments/0/waits", json!([0]), "segment 0 refers to earlier segment 0"),
        ("/segments/0/queue", json!("video"), "unknown variant `video`"),
        ("/heaps/0", json!({ "bytes": 1, "class": 0, "dedicated": false, "colour": 1 }), "unknown field `colour`"),
        ("/declarations/cameras", json!([]), "its cameras are not the declared ones"),
        ("/declarations/cameras/0/view/0", json!("big"), "expected a number, \"NaN\""),
        ("/declarations/passes/7/idle", json!([200]), "in pass `shock wave`, there is no camera 200"),
        ("/declarations/passes/1/uses/0/resource", json!(99), "`g-buffer` uses a resource that was not declared"),
        ("/declarations/resources/0/import/1/stages", json!("SIDEWAYS"), "`SIDEWAYS` is not a set of known stages"),
        ("/declarations/memory/0/align", json!(0), "must be from 1 byte to 1 TiB"),
        ("/declarations/resources", json!(many), "too complex"),
        (
            "/declarations/passes/1/uses",
            json!(vec![&sound["declarations"]["passes"][1]["uses"][0]; 4000]),
            "too complex",
        ),
    ];
    for (pointer, value, expected) in cases {
        let mut json = sound.clone();
        *json.pointer_mut(pointer).unwrap() = value;
        let message = refusal(json.to_string().as_bytes());
        assert!(message.contains(expected), "{pointer}: {message}");
    }
}

#[test]
fn a_dump_with_too_many_resources_to_place_quickly_is_refused() {
    let mut dump = measured(&deferred());
    dump.declarations.max_heap_bytes = None;
    dump.declarations.resources.resize(150_000, dump.declarations.resources[1].clone());
    assert!(matches!(dump.recompile(), Err(DumpError::TooComplex)));
}

/// Changes one value, somewhere under `value`.
fn damage(value: &mut Value, rng: &mut fastrand::Rng) {
    match value {
        Value::Array(items) if !items.is_empty() => match (rng.usize(..items.len()), rng.u8(..12)) {
            (index, 0) => _ = items.remove(index),
            (index, 1) => items.push(items[index].clone()),
            (index, _) => damage(&mut items[index], rng),
        },
        Value::Object(fields) => {
            let index = rng.usize(..fields.len());
            damage(fields.values_mut().nth(index).unwrap(), rng);
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::String(text) => {
            *text = rng.choice(["", "cut", "before", "color", "depthRead", "clear", "3d"]).unwrap().into()
        }
        _ => *value = rng.choice([0, 1, 2, 3, 255, 65_535, u32::MAX.into(), 1 << 40, u64::MAX]).into(),
    }
}

#[test]
fn a_damaged_dump_is_refused_or_works() {
    let (sound, original) = (sound(), measured(&deferred()));
    for_seeds(20, |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut json = sound.clone();
        let part = rng
            .choice(["", "/cameras", "/segments", "/declarations", "/declarations/passes", "/declarations/resources"])
            .unwrap();
        damage(json.pointer_mut(part).unwrap(), &mut rng);
        let Ok(dump) = Dump::from_json(json.to_string().as_bytes()) else { return };
        assert!(dump.to_html().ends_with("</html>\n") && dump.to_dot().ends_with("}\n"));
        assert!(dump != original || diff(&original, &dump).is_empty());
        assert_eq!(diff(&original, &dump).is_empty(), diff(&dump, &original).is_empty());
        if let Ok(again) = dump.recompile() {
            assert_eq!(Dump::from_json(again.to_json().as_bytes()).unwrap(), again);
        }
    });
}
