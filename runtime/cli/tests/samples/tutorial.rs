//! Follows docs/tutorial.md as a reader would.

use std::fs;

use crate::{
    harness::{Picture, Project, list},
    repository,
};

#[test]
fn the_tutorial_does_what_it_says() {
    let page = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let (mut project, mut printed) = (Project::new(), String::new());
    // The harness owns `scene.yaml`, so the reader's goes by another name.
    let page = page.replace("scene.yaml", "tutorial.yaml");
    for &[prose, block] in page.split("```").collect::<Vec<_>>().as_chunks().0 {
        let (language, code) = block.split_once('\n').unwrap();
        if language == "sh" {
            for command in code.lines() {
                printed += &project.run(command.strip_prefix("framewright ").unwrap(), 0).out;
            }
            continue;
        }
        let (verb, file) = prose.trim_end().lines().last().unwrap().trim_end_matches('`').split_once('`').unwrap();
        let before = if verb.is_empty() { String::new() } else { project.read(file) };
        project.write(file, before + code);
    }

    let [plain, pulse, off] = ["plain.png", "pulse.png", "off.png"].map(|file| Picture::open(&project.path(file)));
    let lit = pulse.0.pixels().zip(plain.0.pixels()).filter(|(pulse, plain)| pulse[2] > plain[2] + 0.3).count();
    assert!((5_000..50_000).contains(&lit), "the ring lights {lit} pixels");
    assert!(off == plain);
    let profiled = |camera| printed.lines().find(|line| line.starts_with(camera) && line.contains("ring")).unwrap();
    assert!(profiled("main").contains(" 1/1 ") && !profiled("main").contains("100.0%"), "{printed}");
    assert!(profiled("away").contains(" 0/1 "), "{printed}");
    let dump = project.json("off.json");
    let ring = list(&dump["cameras"][0]["passes"]).iter().find(|pass| pass["name"] == "ring").unwrap();
    assert_eq!(ring["status"], "idle");
}
