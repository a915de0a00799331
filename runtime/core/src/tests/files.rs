use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use framewright_schema::{Code, Limits};

use super::{Bench, assert_each_fails, feature_text};
use crate::{
    feature::FeatureRef,
    project::{AssetKind, Project, Watcher, write_atomically},
};

fn write(root: &Path, path: &str, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), contents).unwrap();
}

fn open(root: &Path) -> Bench {
    Bench::with(Project::open(root).unwrap(), Limits::default())
}

#[test]
fn require_follows_luau_and_each_vm_has_its_own_modules() {
    let mut bench = Bench::new();
    bench.file("state.luau", "return { calls = 0 }").file("A.renderFeature/own.luau", "return require('./deep')");
    bench.file("A.renderFeature/deep/init.luau", "\u{feff}return require('@self/leaf') .. require('@Lib/x')\r\n");
    bench.file("A.renderFeature/deep/leaf.lua", "return 'leaf'").file("shared lib/x.luau", "return 'é'");
    bench.file(
        ".luaurc",
        "{\n\t// mine\n\t\"aliases\": { \"lib\": \"./shared lib\", },\n\t\"languageMode\": \"strict\"\n}",
    );
    let calls = "local state = require('./state') state.calls += 1 print(state.calls)";
    bench.feature("A", &format!("{calls} print(require('@self\\\\own'))"), "").feature("B", calls, "");
    assert_eq!(bench.step().step().assert_clean().lines(), ["1", "leafé", "1", "2", "leafé", "2"]);
}

#[test]
fn a_require_that_cannot_work_names_the_cause() {
    let with_modules = |render: &str| {
        let mut bench = Bench::new();
        bench
            .file("a.luau", "return require('./b')")
            .file("b.luau", "return require('./a')")
            .file("typo.luau", "\n\nreturn (");
        bench.file("two.luau", "return 1").file("two/init.luau", "return 2").file("wide.luau", b"\xff\xfer\0");
        bench.feature("F", render, "").step();
        bench
    };
    let cases = [
        ("require('./a')", "a.luau → b.luau → a.luau"),
        ("require('./b')", "b.luau → a.luau → b.luau"),
        ("require('./typo')", "typo.luau:3:"),
        ("require('./two')", "keep one"),
        ("require('./wide')", "save it as UTF-8"),
        ("require('./Typo')", "letter case"),
        ("require('./a.luau')", "leave out the suffix"),
        ("require('a')", "`@self/a`"),
        ("require('../a')", "outside the project"),
        ("require('@other/a')", "defines the alias"),
    ];
    assert_each_fails(with_modules, "", &cases);
}

#[test]
fn an_identity_is_looked_up_beside_the_asker_then_in_the_root_then_built_in() {
    let mut bench = Bench::new();
    let own = "fn fragment(in: ScreenData) -> vec4f { return vec4f(1); }";
    bench.file("F.renderFeature/fill.shader/shader.wgsl", own).file("fx/größe 2.shader/shader.wgsl", own);
    bench
        .feature("F", "fill {} copy {} fill { shader = 'fx\\\\größe 2' } draw { shader = 'unlit' }", "")
        .step()
        .assert_clean();
    let identities =
        [0, 1, 2, 3].map(|index| &*bench.runtime.assets.shader(bench.form(index).1.shader.unwrap()).identity);
    assert_eq!(identities, ["F.renderFeature/fill", "copy", "fx/größe 2", "unlit"]);
    let listed = bench.runtime.assets.project.list();
    assert_eq!(listed[..2], [(AssetKind::Feature, "F".into()), (AssetKind::Shader, "F.renderFeature/fill".into())]);
}

#[cfg(unix)]
#[test]
fn a_link_cannot_leave_the_project() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("project");
    write(folder.path(), "secret/key.luau", "return 1");
    write(folder.path(), "secret/key.wgsl", "fn key() -> f32 { return 1.0; }");
    write(&root, "lib/open.luau", "return 2");
    std::os::unix::fs::symlink("../secret", root.join("out")).unwrap();
    std::os::unix::fs::symlink("lib", root.join("within")).unwrap();
    let mut bench = open(&root);
    bench.file(
        "fill.shader/shader.wgsl",
        "import package::out::key::key;\nfn fragment(in: ScreenData) -> vec4f { return vec4f(key()); }",
    );
    let render = "print(require('./within/open'), pcall(require, './out/key')) print(pcall(renderer.texture.load, 'out/key.luau')) fill {}";
    let lines = bench.feature("F", render, "").step().lines();
    assert!(
        lines[0].starts_with("2\tfalse") && lines.iter().all(|line| line.contains("leaves the project")),
        "{lines:?}"
    );
    bench.assert_only(Code::ShaderError, "leaves the project");
}

#[test]
fn a_feature_from_elsewhere_has_its_own_project() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "game/scene.yaml", "");
    for kit in ["one", "two"] {
        write(
            folder.path(),
            &format!("{kit}/Fx.renderFeature/init.luau"),
            feature_text("fill {} print((pcall(copy, {})))", ""),
        );
    }
    write(folder.path(), "one/fill.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return vec4f(1); }");
    write(folder.path(), "two/fill.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f {\nreturn oops; }");
    let mut bench = open(&folder.path().join("game"));
    let by_path = FeatureRef::Path(folder.path().join("two/Fx.renderFeature/"));
    let handle = bench.list("../one/Fx").runtime.create_feature(&by_path, &[]).unwrap();
    assert_eq!(bench.runtime.find_feature(&FeatureRef::Name("..\\two\\Fx".into())), Some(handle));
    assert_eq!(bench.step().lines(), ["false", "false"]);
    assert_eq!(bench.assert_only(Code::ShaderError, "oops"), ("../two/fill.shader/shader.wgsl", 2));
    assert!(bench.runtime.assets.project.source("../two/fill.shader/shader.wgsl").unwrap().contains("oops"));
    assert_eq!(bench.runtime.assets.project.folders().len(), 3);
}

#[test]
fn the_watcher_reports_a_save_and_reload_takes_it() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "F.renderFeature/init.luau", feature_text("print('old')", ""));
    let (mut bench, mut watcher) = (open(folder.path()), Watcher::new());
    assert!(watcher.changes(&bench.runtime.assets.project).unwrap().is_empty());
    assert_eq!(bench.list("F").step().lines(), ["old"]);
    write_atomically(&folder.path().join("F.renderFeature/init.luau"), feature_text("print('new')", "").as_bytes())
        .unwrap();
    let start = Instant::now();
    while !watcher.changes(&bench.runtime.assets.project).is_ok_and(|changes| bench.runtime.reload(&changes)) {
        assert!(start.elapsed() < Duration::from_secs(20));
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(bench.step().assert_clean().lines(), ["new"]);
    assert_eq!(fs::read_dir(folder.path().join("F.renderFeature")).unwrap().count(), 1);
}

#[test]
fn a_file_with_nearly_the_right_name_is_pointed_out() {
    let tinted = "fn fragment(in: ScreenData) -> vec4f { return material.tint; }";
    let importing = "import package::lib::noise::hash; fn fragment(in: ScreenData) {}";
    for (files, mentions) in [
        (&[("fx.shader/shader.wgsl", tinted), ("fx.shader/properties.yml", "")][..], "name it `properties.yaml`"),
        (&[("fx.shader/shader.wgsl", tinted), ("fx.shader/Properties.yaml", "")], "differs in letter case"),
        (&[("fx.shader/shader.wgsl", importing), ("Lib/noise.wgsl", "fn hash() {}")], "case from the file `Lib/"),
        (&[("fx.shader/shader.wesl", tinted)], "there is a `fx.shader/shader.wesl`"),
        (&[("fx.Shader/Shader.wgsl", tinted)], "there is a `fx.Shader/Shader.wgsl`"),
    ] {
        let mut bench = Bench::new();
        files.iter().for_each(|(path, text)| _ = bench.file(path, *text));
        let first = &bench.feature("F", "fill { shader = 'fx' }", "").step().diagnostics()[0];
        assert!(first.message.contains(mentions), "{first}");
    }
}

#[test]
fn a_hook_of_the_other_kind_of_script_is_refused() {
    let mut bench = Bench::new();
    bench.feature("F", "", "update = function() end").step();
    assert_eq!(bench.assert_only(Code::BadDeclaration, "only a scene's script"), ("F.renderFeature/init.luau", 4));
    let mut bench = Bench::new();
    bench.script("end,\nsetup = function()").step();
    assert_eq!(bench.assert_only(Code::BadDeclaration, "only a feature"), ("drive.luau", 3));
}

#[test]
fn a_property_that_is_set_under_both_of_its_names_warns() {
    let mut bench = Bench::new();
    bench.file("M.material/mat.yaml", "shader: unlit\ncolors:\n  base_color: [1, 0, 0]\n  color: [0, 1, 0]");
    bench.runtime.assets.load_material("M").unwrap();
    assert_eq!(bench.assert_only(Code::UndeclaredProperty, "keep one"), ("M.material/mat.yaml", 4));
}

#[test]
fn an_image_outside_the_project_is_refused_however_it_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("project");
    write(folder.path(), "beyond.png", super::png(1, 1, |_, _| [255; 4]));
    write(&root, "M.material/mat.yaml", "shader: flat\ntextures: { map: ../../beyond.png }");
    let absolute = format!("renderer.texture.load([[{}]])", folder.path().join("beyond.png").display());
    let calls = [
        "renderer.texture.load('../../beyond.png')",
        "renderer.texture.load('..\\\\..\\\\beyond.png')",
        "copy { inputs = { source = 'a/../../../beyond.png' } }",
        &absolute,
    ];
    let with_root = |render: &str| {
        let mut bench = open(&root);
        bench.feature("F", render, "").step();
        bench
    };
    assert_each_fails(with_root, "", &calls.map(|call| (call, "outside the project")));
    let mut bench = open(&root);
    bench.runtime.assets.load_material("M").unwrap();
    assert!(bench.diagnostics()[0].message.contains("outside the project"));
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_in_one_step_and_keeps_its_links_and_permissions() {
    use std::{io::read_to_string, os::unix::fs::PermissionsExt};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    let opened_before = fs::File::open(&file).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert_eq!([read_to_string(opened_before).unwrap(), fs::read_to_string(&file).unwrap()], ["old", "new"]);
    assert!(link.is_symlink() && file.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
