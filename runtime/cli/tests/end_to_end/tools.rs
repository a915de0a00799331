//! The commands around `render`, and its files and options.

use serde_json::Value;

use crate::harness::{Project, SKY, assert_near, assert_only, list};

#[test]
fn a_dump_is_drawn_in_every_format_with_nothing_else_at_hand() {
    let mut project = Project::new();
    project.feature(
        "Odd",
        "fx.grade(ctx, 2, 0, { name = 'sharpen <b>&' })
        fx.paint(ctx, { 1, 1, 1, 1 }, 'alpha', { bounds = { min = { 50, 0, 0 }, max = { 51, 1, 1 } } })",
    );
    project.run_without_gpu("graph scene.yaml -o frame.json", 0);
    let dump = project.json("frame.json");
    let skipped = list(&dump["cameras"][0]["passes"]).iter().find(|pass| pass["name"] == "paint").unwrap();
    assert!(skipped["status"] == "offscreen" && skipped["why"] != "", "{skipped}");

    let mut elsewhere = Project::new();
    elsewhere.write("frame.json", project.read("frame.json"));
    for format in ["dot", "svg", "html", "json"] {
        elsewhere.run_without_gpu(&format!("graph frame.json -o drawn.{format}"), 0);
        let text = elsewhere.read(&format!("drawn.{format}"));
        assert!(text.contains("sharpen"), "{format}");
        assert!(["dot", "json"].contains(&format) || !text.contains("sharpen <b>"), "{format}");
    }
    elsewhere.write("cut.json", &project.read("frame.json")[..200]);
    assert!(elsewhere.run_without_gpu("graph cut.json -o cut.svg", 1).err.contains("cut.json"));
}

#[test]
fn diff_is_quiet_for_equal_frames_and_names_what_changed() {
    let mut project = Project::new();
    project.run_without_gpu("graph scene.yaml -o before.json", 0);
    project.run_without_gpu("graph scene.yaml -o again.json", 0);
    project
        .feature("New", "fx.grade(ctx, 2, 0, { name = 'brighten' })")
        .run_without_gpu("graph scene.yaml -o after.json", 0);
    assert_eq!(project.read("before.json"), project.read("again.json"));
    project.run_without_gpu("diff before.json again.json", 0);
    assert!(project.run_without_gpu("diff before.json after.json", 1).out.contains("brighten"));
}

#[test]
fn profile_charges_a_heavy_pass_to_itself_and_holds_it_to_a_budget() {
    let mut project = Project::new();
    let body = "var sum = in.uv.x; for (var i = 0; i < 4000; i++) { sum = sin(sum) + in.uv.y; }\nreturn vec4(sum);";
    project.post("heavy", "", body).feature(
        "Load",
        "fx.grade(ctx, 2, 0, { name = 'before' })
        fx.enqueue(ctx, { shader = 'heavy', outputs = { { target = '@scene.shaded', blend = 'additive' } } })
        fx.paint(ctx, { 1, 1, 1, 1 }, 'additive', { name = 'after' })",
    );
    let printed = project.run("profile scene.yaml --frames 9 --warmup 2 --format json --budget heavy=100000", 0);
    let profile: Value = serde_json::from_str(&printed.out).unwrap();
    let pass = |name: &str| list(&profile["passes"]).iter().find(|pass| pass["name"] == name).unwrap();
    let median = |name: &str| pass(name)["gpu"]["median"].as_f64().unwrap();
    assert!(median("heavy") > 2.0 * median("before").max(median("after")), "{profile}");
    assert_eq!(pass("heavy")["shaded"], 1200);
    assert_eq!(profile["hooks"][0]["feature"], "Load");

    let printed = project.run("profile scene.yaml --frames 2 --warmup 0 --budget heavy=0.00001", 1);
    assert!(printed.out.contains("before") && printed.err.contains("heavy"), "{}{}", printed.out, printed.err);
    assert!(project.run("profile scene.yaml --frames 1 --warmup 0 --budget haevy=1", 2).err.contains("`heavy`"));
}

#[test]
fn profile_counts_traffic_and_gives_copies_rows_of_their_own() {
    let mut project = Project::new();
    project.post("shift", "from_image: { type: texture }", "return textureLoad(from_image, vec2i(in.position.yx), 0);");
    project.feature(
        "Shift",
        "fx.enqueue(ctx, { shader = 'shift', inputs = { from_image = '@scene.shaded' },
            outputs = { { target = '@scene.shaded', blend = 'additive' } }, bounds = { min = { 0, 0, 0 }, max = { 1, 1, 0 } } })",
    );
    let printed = project.run("profile scene.yaml --frames 1 --warmup 0 --format json", 0);
    let profile: Value = serde_json::from_str(&printed.out).unwrap();
    let rows = [list(&profile["passes"]), list(&profile["transfers"])].concat();
    for kind in ["loaded", "stored", "copied", "cleared"] {
        assert_eq!(
            profile["traffic"][kind],
            rows.iter().map(|row| row["traffic"][kind].as_u64().unwrap()).sum::<u64>()
        );
    }
    let table = project.run("profile scene.yaml --frames 1 --warmup 0", 0).out;
    let copy = table.lines().find(|line| line.contains("copy of @scene.shaded"));
    assert!(copy.is_some_and(|line| line.ends_with("9.4 KiB")), "{table}");
}

#[test]
fn check_takes_a_folder_an_asset_or_a_file_from_another_engine() {
    let mut project = Project::new();
    assert_eq!(project.check(".", 0), [Value::Null; 0]);
    project.material("deep/Lost", "\nshader: absent");
    assert_only(&project.check(".", 1), "deep/Lost.material/mat.yaml:2", &["absent"]);
    assert_eq!(project.check("paint.shader", 0), [Value::Null; 0]);
    project.write(
        "foreign.wgsl",
        "@fragment fn blur(@location(0) uv: vec2f) -> @location(0) vec4f {
            var weights = array(0.25, 0.5, 0.25);
            return vec4(weights[u32(uv.x)]);
        }",
    );
    assert_only(&project.check("foreign.wgsl", 0), "foreign.wgsl:2", &["weights"]);
    assert_eq!(project.write("cut.spv", [3, 2, 0x23, 7, 0, 0]).check("cut.spv", 1).len(), 1);
}

#[test]
fn check_takes_a_module_with_its_imports_and_the_properties_of_what_imports_it() {
    let mut project = Project::new();
    project.write("../loose/half.wesl", "fn half(x: f32) -> f32 { return x / 2.0; }");
    project.write("lib/grey.wgsl", "fn grey() -> f32 { return frame.time; }");
    let tint = "import super::grey::grey;\nfn tint() -> f32 { return grey() * material.gain; }\n";
    project.write("lib/tint.wesl", tint);
    assert!(project.check("../loose/half.wesl", 0).is_empty() && project.check("lib/grey.wgsl", 0).is_empty());
    assert_only(&project.check("lib/tint.wesl", 1), "lib/tint.wesl:2", &["material"]);

    project.post("tinted", "gain: { type: float }", "return vec4(package::lib::tint::tint());");
    assert!(project.check("lib/tint.wesl", 0).is_empty());
    project.write("lib/tint.wesl", format!("{tint}fn uncalled() -> f32 {{ return gray(); }}"));
    assert_only(&project.check("lib/tint.wesl", 1), "lib/tint.wesl:3", &["gray"]);
}

#[test]
fn every_command_takes_its_features_down_and_shows_what_goes_wrong_then() {
    let mut project = Project::new();
    project.feature_table("F", "", "teardown = function() print('down') error('too late') end");
    let commands = [
        ("render scene.yaml -o out.png --report out.json", true),
        ("graph scene.yaml -o graph.json", true),
        ("profile scene.yaml --frames 1 --warmup 0", true),
        ("verify scene.yaml", false),
        ("check scene.yaml", false),
    ];
    for (arguments, prints) in commands {
        let printed = project.run(arguments, 1);
        assert_eq!(printed.out.matches("down\n").count(), usize::from(prints), "{arguments}");
        assert!(printed.err.contains("too late"), "{arguments}: {}", printed.err);
    }
    for dump in ["out.json", "graph.json"] {
        assert_only(list(&project.json(dump)["diagnostics"]), "F.renderFeature/init.luau:1", &["too late"]);
    }
}

#[test]
fn a_feature_from_elsewhere_brings_its_own_project() {
    let mut project = Project::new();
    project
        .write("../library/paint.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4<f32> { return vec4(6.0); }");
    project.write(
        "../library/Six.renderFeature/init.luau",
        "return { render = function(ctx)
            ctx.enqueue { kind = 'fragment', shader = 'paint', phase = 'afterLighting', outputs = { { target = '@scene.shaded' } } }
        end }",
    );
    let frame = project.render_with("--feature ../library/Six.renderFeature");
    frame.image.assert_grey(6.0);
    let why = frame.passes("main", "paint")[0]["why"].as_str().unwrap();
    assert!(why.contains(" at ../library/paint.shader/shader.wgsl:1;"), "{why}");
}

#[test]
fn a_png_is_srgb_and_integers_keep_their_values() {
    let mut project = Project::new();
    project.solid("first", [9.0, 0.0, 0.002], "mesh: cube").solid(
        "second",
        [1.0; 3],
        "mesh: cube, position: [2, 0, 0]",
    );
    project.run("render scene.yaml -o picture.PNG", 0);
    let picture = image::open(project.path("picture.PNG")).unwrap().into_rgba8();
    assert_eq!([picture[(0, 0)].0, picture[(20, 15)].0], [[188, 188, 188, 255], [255, 0, 7, 255]]);

    project.run("render scene.yaml --channel @scene.entity -o ids.png", 0);
    assert_eq!(image::open(project.path("ids.png")).unwrap().into_rgba8()[(30, 15)].0, [2, 0, 0, 255]);
    let ids = project.render_with("--channel @scene.entity").image;
    assert_eq!([-2.0, 0.0, 2.0].map(|x| ids.at(x, 0.0)), [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    assert_near(project.render_with("--channel @scene.normal").image.middle(), [0.0, 0.0, 1.0], 1e-3);
    assert_eq!(project.render().image.rgb(0, 0), [SKY; 3]);
}

#[test]
fn wrong_usage_says_what_would_work() {
    let project = Project::new();
    let cases = [
        ("render scene.yaml -o out.jpg", ".png"),
        ("render scene.yaml -o nowhere/out.png", "nowhere"),
        ("render scene.yaml -o out.png --size 0x4", "1280x720"),
        ("render scene.yaml -o out.png --size 99999x4", "16384"),
        ("render scene.yaml -o out.png --frames 0", "--frames"),
        ("render scene.yaml -o out.png --camera mian", "`main`"),
        ("render scene.yaml -o out.png --channel @scene.dpeth", "`@scene.depth`"),
        ("graph scene.yaml -o out.pdf", ".svg"),
    ];
    for (arguments, hint) in cases {
        let said = project.run(arguments, 2).err;
        assert!(said.contains(hint), "{arguments}: {said}");
    }
    assert!(!project.path("out.png").exists());
}

#[test]
fn help_has_examples_and_completions_know_the_commands() {
    let project = Project::new();
    assert!(project.run("render --help", 0).out.contains("framewright render scene.yaml"));
    assert!(project.run("completions bash", 0).out.contains("--reference"));
}
