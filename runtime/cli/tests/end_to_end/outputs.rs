//! No output replaces an input, another output, a read-only file or anything that is not a plain file.

use std::fs;

use crate::{
    gltf_file::{GltfFile, png},
    harness::Project,
};

/// Reads a file of every kind, and fails `verify`.
fn busy() -> Project {
    let (mut project, model, picture) = (Project::new(), GltfFile::square(), png(1, &[[9; 4]]));
    project.write("m.gltf", model.text(Some("m.bin"))).write("m.bin", &model.buffer).entity("m", "gltf: m.gltf");
    project.write("sky.png", &picture).write("noise.png", &picture).write("out.shot.png", &picture);
    project.set("environment", "sky.png").feature(
        "F",
        "renderer.texture.load('noise.png')
        renderer.texture.load('out.shot.png')
        fx.paint(ctx, { 1, 0, 0, 0 }, 'additive', { bounds = { min = { 0, 0, 0 }, max = { 1, 1, 1 } } })",
    );
    project.script("capture { name = 'shot', source = 'entity', entity = 'm' }").save();
    project
}

#[track_caller]
fn assert_kept(project: &Project, arguments: &str, file: &str, reason: &str) {
    let before = fs::read(project.path(file)).ok();
    let said = project.run(arguments, 2).err;
    assert!(said.contains(reason), "{arguments}: {said}");
    assert_eq!(fs::read(project.path(file)).ok(), before, "{arguments}");
}

#[test]
fn no_command_replaces_what_it_reads() {
    let project = busy();
    project.run_without_gpu("graph scene.yaml -o frame.json", 0);
    for file in ["../project/scene.yaml", "m.bin", "fx.luau", "paint.shader/shader.wgsl"] {
        assert_kept(&project, &format!("render scene.yaml -o new.png --report {file}"), file, "reads");
    }
    let cases = [
        ("render scene.yaml -o sky.png", "sky.png"),
        ("render m.gltf --environment noise.png -o noise.png", "noise.png"),
        ("render scene.yaml -o noise.png", "noise.png"),
        ("render scene.yaml -o out.png", "out.shot.png"),
        ("verify scene.yaml -o noise.png", "noise.png"),
        ("graph frame.json -o frame.json", "frame.json"),
    ];
    cases.into_iter().for_each(|(arguments, file)| assert_kept(&project, arguments, file, "reads"));
}

#[test]
fn no_output_replaces_another() {
    let project = busy();
    assert_kept(&project, "render scene.yaml -o new.png --report ./new.png", "new.png", "-o writes it too");
    assert!(
        project.run("render scene.yaml -o new.png --report new.shot.png", 2).err.contains("--report writes it too")
    );
}

#[test]
fn a_project_with_errors_has_its_report_replace_nothing_but_a_dump() {
    let mut project = busy();
    project.set("size", "[1]");
    for _ in 0..2 {
        project.run("render scene.yaml -o new.png --report report.txt", 1);
    }
    assert_eq!(project.json("report.txt")["diagnostics"][0]["code"], "bad-file");
    let before = project.read("m.gltf");
    assert!(project.run("render scene.yaml -o new.png --report m.gltf", 1).err.contains("no dump"));
    assert_eq!(project.read("m.gltf"), before);
}

#[test]
fn a_read_only_file_is_kept() {
    let mut project = busy();
    for file in ["old.png", "old.json", "new.shot.png"] {
        let mut permissions = project.write(file, "old").path(file).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(project.path(file), permissions).unwrap();
    }
    assert_kept(&project, "render scene.yaml -o old.png", "old.png", "read-only");
    assert_kept(&project, "verify scene.yaml -o old.png", "old.png", "read-only");
    assert_kept(&project, "graph scene.yaml -o old.json", "old.json", "read-only");
    assert_kept(&project, "render scene.yaml -o new.png", "new.shot.png", "read-only");
    assert!(framewright::project::write_atomically(&project.path("old.json"), b"new").is_err());
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_only_a_plain_file_is_replaced() {
    use std::os::unix::fs::{FileTypeExt, symlink};

    let project = busy();
    symlink("scene.yaml", project.path("link.json")).unwrap();
    assert_kept(&project, "graph scene.yaml -o link.json", "scene.yaml", "reads");
    symlink("nowhere", project.path("loose.json")).unwrap();
    assert_kept(&project, "graph scene.yaml -o loose.json", "loose.json", "link");

    assert!(std::process::Command::new("mkfifo").arg(project.path("pipe.json")).status().unwrap().success());
    assert!(project.run("graph scene.yaml -o pipe.json", 2).err.contains("not a plain file"));
    assert!(project.path("pipe.json").metadata().unwrap().file_type().is_fifo());
}
