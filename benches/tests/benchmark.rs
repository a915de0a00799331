//! The benchmark's figures that are counts, and so are the same on any machine.

use std::{path::Path, process::Command};

use serde_json::{Value, json};

/// Runs one round in `folder`, and gives its figures or its error.
fn figures(folder: &Path, arguments: &[&str]) -> Result<Value, Box<dyn std::error::Error>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_framewright-benches"));
    let run = command.current_dir(folder).args(["--rounds", "1"]).args(arguments).output()?;
    if !run.status.success() {
        return Err(String::from_utf8(run.stderr)?.into());
    }
    Ok(serde_json::from_slice(&std::fs::read(folder.join("target/bench.json"))?)?)
}

#[test]
fn frames_allocate_nothing_and_heaps_are_near_the_peak() {
    let figures = figures(tempfile::tempdir().unwrap().path(), &["allocations", "memory"]).unwrap();
    assert_eq!(figures["allocations"], 0.0);
    assert!((1.0..=1.05).contains(&figures["memory_vs_peak_live"].as_f64().unwrap()), "{figures}");
}

#[test]
fn a_captured_graph_is_compiled_and_a_broken_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let image = json!({ "kind": "image", "vkFormat": 37, "size": [256, 256, 1], "mips": 1, "layers": 1 });
    let run = |read: &str| {
        let write = |resource| json!({ "resource": resource, "access": "ColorAttachmentWrite" });
        let links = (1..5).map(|pass| json!([write(pass), { "resource": pass - 1, "access": read }]));
        let passes: Vec<_> = [json!([write(0)])].into_iter().chain(links).collect();
        let graph = json!({ "resources": vec![&image; 5], "passes": passes });
        std::fs::write(folder.path().join("game.json"), graph.to_string()).unwrap();
        figures(folder.path(), &["--graph", "game.json"])
    };
    let figures = run("FragmentShaderReadSampledImageOrUniformTexelBuffer").unwrap();
    // One for each pass, and one to hand the last image back.
    assert_eq!((&figures["graph_barrier_calls"], &figures["graph_vs_unaliased"]), (&json!(6.0), &json!(0.5)));
    assert_eq!(run("Glance").unwrap_err().to_string(), "error: game.json: unknown access `Glance`\n");
}
