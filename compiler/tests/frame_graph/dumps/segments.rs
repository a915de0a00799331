//! Segments and queues in a dump, and dumps that have none.

use framewright_compiler::{
    check::check,
    dump::{Dump, Queue, StepKind, diff},
    graph::{Compiler, Handover},
};
use serde_json::{Value, json};

use super::{deferred, dump_of, on_queues, overlapped, pass};

/// The report of a small scene on lavapipe, from the release before plans had segments.
const WITHOUT_SEGMENTS: &str = include_str!("without_segments.json");

#[test]
fn a_segment_has_its_queue_steps_waits_and_reason() {
    let dump = on_queues(&overlapped());
    let segment_of = |name| {
        let step = pass(&dump, name).step.unwrap();
        dump.segments.iter().position(|segment| segment.steps.contains(&step)).unwrap()
    };
    let [scene, blur, mix] = ["scene", "blur", "mix"].map(segment_of);
    let json = serde_json::to_value(&dump).unwrap();
    assert_eq!(
        (&json["segments"][blur]["queue"], &json["segments"][blur]["waits"]),
        (&json!("compute"), &json!([scene]))
    );
    assert_eq!(dump.segments[mix].waits, [blur as u32]);
    assert_eq!(dump.segments[blur].why, "it is the frame's first on the compute queue");
    assert!(dump.segments[mix].why.starts_with("it waits for another queue"));
    assert_eq!(["scene", "blur"].map(|name| pass(&dump, name).queue), [Some(Queue::Graphics), Some(Queue::Compute)]);

    let barriers = dump.steps.iter().flat_map(|step| &step.barriers);
    let back = barriers.filter(|barrier| barrier.queues == Some([Queue::Compute, Queue::Graphics]));
    assert_eq!(
        back.map(|barrier| barrier.why.as_str()).collect::<Vec<_>>(),
        ["`blurred` is released to the graphics queue", "`blurred` is acquired from the compute queue"]
    );
    assert!(dump.to_dot().contains("compute · async · host"));
}

#[test]
fn another_queue_is_a_change() {
    let text = diff(&dump_of(&overlapped()), &on_queues(&overlapped())).to_string();
    for line in [
        "~ pass `blur` for `main`: queue graphics → compute",
        "+ compute segment before pass `blur` for `main`: waits for the first segment",
        "+ graphics segment before pass `mix` for `main`: waits for the compute segment before pass `blur` for `main`",
    ] {
        assert!(text.contains(line), "`{line}` is not in:\n{text}");
    }
}

/// Whether `whole` has every key and value of `part`.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(key, value)| holds(&whole[key], value)),
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| holds(ours, theirs))
        }
        _ => whole == part,
    }
}

#[test]
fn a_dump_without_segments_opens_whole_draws_and_compiles_again() {
    let (stored, dump): (Value, _) =
        (serde_json::from_str(WITHOUT_SEGMENTS).unwrap(), Dump::from_json(WITHOUT_SEGMENTS.as_bytes()).unwrap());
    assert!(stored.get("segments").is_none() && holds(&serde_json::to_value(&dump).unwrap(), &stored));
    assert_eq!(Vec::from_iter(dump.segments.iter().map(|segment| segment.steps.len())), [dump.steps.len()]);
    assert_eq!(pass(&dump, "fade").queue, Some(Queue::Graphics));
    assert!([dump.to_svg(), dump.to_dot(), dump.to_html()].iter().all(|drawing| drawing.contains("fade")));

    let mut replay = dump.replay().unwrap();
    let mut compiler = Compiler::new(replay.options);
    check(&replay.frame, compiler.compile(&replay.frame, replay.memory.as_mut()).unwrap()).unwrap();
    let again = dump.recompile().unwrap();
    assert_eq!(again.declarations.passes, dump.declarations.passes);
    assert!(again.steps.iter().all(|step| step.kind != StepKind::FullBarrier));
    let changes = diff(&dump, &again).to_string();
    assert!(
        changes.contains("- full barrier") && !changes.contains("segment") && !changes.contains("queue"),
        "{changes}"
    );
}

#[test]
fn only_its_cuts_divide_a_dump_without_segments() {
    let mut frame = deferred();
    frame.cut("host", &[] as &[Handover]).cameras(1);
    let dump = dump_of(&frame);
    let mut json = serde_json::to_value(&dump).unwrap();
    json.as_object_mut().unwrap().remove("segments");
    assert_eq!(Dump::from_json(json.to_string().as_bytes()).unwrap(), dump);
    assert_eq!(dump.segments[1].why, "the host's own work comes before it");
}
