use std::fs;

use crate::harness::*;

#[test]
fn the_starter_is_clean_keeps_its_bounds_and_shows_its_feature() {
    let mut project = Project::new();
    project.run_without_gpu("new deep/début", 0);
    project.write("deep/début/uses_alias.luau", "require('@modules/material_schema') return {}");
    assert_eq!(project.check("deep/début", 0).len() + project.check("deep/début/scene.yaml", 0).len(), 0);
    project.run("verify deep/début/scene.yaml --size 96x64 --frames 2 --validate", 0);
    let frame = project.render_once("deep/début/scene.yaml --size 96x64", 0);
    assert_eq!(frame.passes("main", "ripple")[0]["status"], "ran");

    let scene = project.read("deep/début/scene.yaml").replace("settings: {", "settings: { strength: 0,");
    project.write("deep/début/scene.yaml", scene);
    let plain = project.render_once("deep/début/scene.yaml --size 96x64", 0);
    assert_eq!(plain.passes("main", "ripple")[0]["status"], "idle");
    assert_ne!(frame.image.0, plain.image.0);
}

#[test]
fn every_file_that_the_editor_set_up_names_is_there() {
    let project = Project::new();
    project.run("new a", 0);
    let settings = project.json("a/.vscode/settings.json");
    let definitions = settings["luau-lsp.types.definitionFiles"]["@framewright"].as_str().unwrap();
    assert_eq!(project.read(&format!("a/{definitions}")), framewright::feature::LUAU_DEFINITIONS);
    for schema in settings["yaml.schemas"].as_object().unwrap().keys() {
        assert!(project.json(&format!("a/{schema}"))["$schema"].is_string());
    }
    let modules = project.json("a/.luaurc")["aliases"]["modules"].as_str().unwrap().to_owned();
    assert!(project.path(&format!("a/{modules}/material_schema.luau")).is_file());

    let (mut folders, mut described) = (vec![project.path("a")], 0);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension() == Some("yaml".as_ref()) {
                let text = fs::read_to_string(&path).unwrap();
                let schema = text.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=").unwrap();
                let kind = path.file_stem().unwrap().to_str().unwrap();
                assert!(folder.join(schema).is_file() && schema.contains(&format!("/{kind}")), "{path:?}");
                described += 1;
            }
        }
    }
    assert_eq!(described, 7);
}

#[test]
fn a_mistake_in_the_starter_is_shown_in_its_whole_line() {
    let mut project = Project::new();
    project.run("new a", 0);
    let shader = project.read("a/grid.shader/shader.wgsl").replace("stripes(cell.x", "strips(cell.x");
    let said = project.write("a/grid.shader/shader.wgsl", shader).run("check a/scene.yaml", 1).err;
    assert!(said.contains("shader.wgsl:7:20") && said.contains("let line = max(strips(cell.x, 0.02)"), "{said}");
}

#[test]
fn new_overwrites_nothing() {
    let mut project = Project::new();
    project.write("a/.luaurc", "mine").write("b/notes.txt", "mine").write("c", "mine");
    assert!(project.run("new a", 1).err.contains(".luaurc"));
    assert_eq!(fs::read_dir(project.path("a")).unwrap().count(), 1);

    assert!(project.run("new a --editor-only", 0).out.contains("Kept .luaurc"));
    assert!(project.path("a/.vscode/settings.json").is_file() && !project.path("a/scene.yaml").exists());
    project.run("new b", 0);
    project.run("new c", 1);
    assert_eq!(["a/.luaurc", "b/notes.txt", "c"].map(|file| project.read(file)), ["mine"; 3]);
}
