//! Any image or buffer at any point, the first NaN, and a picture of each pass.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use crate::harness::{FLAT_ON, Picture, Project, SKY, assert_near, assert_only, list, number};

/// A small box at the middle of the screen, ten pixels across.
const BOX: &str = "bounds = { min = { -1, -1, 0 }, max = { 1, 1, 0 } }";

/// What `options` ask for, which must be the same in the reference frame.
#[track_caller]
fn look(project: &Project, options: &str) -> Picture {
    let [optimised, reference] = ["--poison", "--reference"].map(|mode| {
        project.run(&format!("render scene.yaml {options} {mode} --validate -o seen.exr"), 0);
        Picture::open(&project.path("seen.exr"))
    });
    assert!(optimised == reference, "`{options}` differs from the reference");
    optimised
}

#[test]
fn an_image_is_whole_after_any_pass_though_it_was_unused_cropped_fused_or_overwritten() {
    let mut project = Project::new();
    project.feature(
        "F",
        &format!(
            "local t, spare = ctx.target {{ name = 't' }}, ctx.target {{ name = 'spare' }}
            fx.affine(ctx, '@scene.shaded', spare, 1, 7, {{ name = 'idle work' }})
            for lift = 1, 3 do fx.affine(ctx, if lift == 1 then '@scene.shaded' else t, t, 1, lift) end
            fx.affine(ctx, t, {{ target = '@scene.shaded', blend = 'additive' }}, 1, 0, {{ name = 'spot', {BOX} }})"
        ),
    );
    let plain = project.render_once("scene.yaml", 0);
    assert_eq!(plain.statuses("idle work"), ["unused"]);
    let chain = plain.passes("main", "affine");
    assert!(chain.iter().any(|pass| !pass["fused"].is_null()) && number(&chain[2]["scissor"][2]) < 20, "{chain:#?}");
    look(&project, "--target F/spare").assert_grey(SKY + 7.0);
    look(&project, "--target F/t --after affine#2").assert_grey(SKY + 3.0);
    look(&project, "--target t --after F/affine").assert_grey(SKY + 6.0);
    look(&project, "--channel shaded --after sky").assert_grey(SKY);
}

#[test]
fn mips_layers_slices_histories_and_other_cameras_can_be_chosen() {
    let mut project = Project::new();
    project.camera("small", &format!("{FLAT_ON}, size: [8, 4]")).shader(
        "slices",
        "cube: { type: texture, dimension: 3d, access: write, format: rgba16float }",
        "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(cube, id, vec4f(f32(id.z))); }",
    );
    project.feature(
        "F",
        "local chain = ctx.target { name = 'chain', mips = 3, history = true, shared = true }
        fx.paint(ctx, { ctx.frame, 0, 0, 1 }, nil, { outputs = { { target = chain, mip = 1 } } })
        local cube = ctx.target { name = 'cube', size = { 2, 2, 4 }, perCamera = false }
        fx.enqueue(ctx, { kind = 'compute', shader = 'slices', phase = 'beforeScene', once = true, outputs = { cube = cube } })",
    );
    let mip = look(&project, "--target @shared.chain --mip 1 --camera small --frames 4");
    assert_eq!((mip.0.dimensions(), mip.middle()), ((4, 2), [3.0, 0.0, 0.0]));
    look(&project, "--target F/chain.previous --mip 1 --frames 4").assert_all([2.0, 0.0, 0.0]);
    look(&project, "--target F/cube --layer 2 --after slices").assert_grey(2.0);
    let all = look(&project, "--target F/cube");
    assert_eq!((all.0.dimensions(), all.rgb(1, 7)), ((2, 8), [3.0; 3]));

    for (options, words) in [
        ("--target F/chian", "did you mean `F/chain`"),
        ("--target F/chain --mip 3", "has no mip 3: it has mips 0 to 2"),
        ("--target F/cube --layer 4", "has no layer 4: it has layers 0 to 3"),
        ("--target F/chain --after pain", "did you mean `paint`"),
        ("--target F/chain --after paint#2", "the numbers go from 1 to 1"),
        ("--target F/chain --after slices", "it runs once"),
        ("--after paint", "@scene.display holds nothing before afterTonemap"),
    ] {
        let said = project.run(&format!("render scene.yaml {options} -o none.png"), 1).err;
        assert!(said.contains(words) && !project.path("none.png").exists(), "{options}: {said}");
    }
}

#[test]
fn samples_are_resolved_a_render_scale_is_cropped_and_cube_faces_are_layers() {
    let mut project = Project::new();
    project.camera("main", &format!("{FLAT_ON}, renderScale: 0.5")).feature(
        "F",
        "fx.paint(ctx, { 2, 2, 2, 1 }, nil, { outputs = { ctx.target { name = 'smooth', samples = 4 } } })
        local cube = ctx.target { name = 'cube', dimension = 'cube', size = { 2, 2 } }
        fx.enqueue(ctx, { shader = 'root', outputs = { { target = cube, layer = 3 } } })",
    );
    project.post("root", "", "return vec4(sqrt(-in.position.x), 4.0, 4.0, 1.0);");
    let smooth = look(&project, "--target F/smooth");
    assert_eq!(smooth.0.dimensions(), (20, 15));
    smooth.assert_grey(2.0);
    let said = project.run("render scene.yaml --target F/cube --layer 3 --check-nan --validate -o face.exr", 1).err;
    assert!(said.contains("pixel (0, 0) of `cube`, layer 3") && !said.contains("vulkan-validation"), "{said}");
    assert_eq!(Picture::open(&project.path("face.exr")).middle()[1], 4.0);
}

#[test]
fn every_kind_of_format_gives_its_values() {
    let cases = [
        ("rgba8snorm", [-1.0, 1.0, 0.0]),
        ("rgba16sint", [-300.0, 2.0, 0.0]),
        ("bgra8unorm-srgb", [0.2, 1.0, 0.0]),
        ("rgb10a2unorm", [0.25, 0.5, 1.0]),
        ("rg11b10ufloat", [0.5, 24.0, 3.0]),
    ];
    let mut project = Project::new();
    let declare = |(format, [r, g, b]): (&str, [f32; 3])| {
        format!(
            "ctx.target {{ name = '{format}', format = '{format}', size = {{ 2, 2 }}, clear = {{ {r}, {g}, {b}, 1 }} }}\n"
        )
    };
    project.feature("F", &cases.map(declare).concat());
    for (format, rgb) in cases {
        project.run(&format!("render scene.yaml --target F/{format} --validate -o seen.exr"), 0);
        assert_near(Picture::open(&project.path("seen.exr")).middle(), rgb, 0.003);
    }
}

#[test]
fn a_buffer_is_written_as_bytes_or_as_text() {
    let mut project = Project::new();
    project.shader(
        "count",
        "words: { type: buffer, element: f32, access: read_write }",
        "@compute @workgroup_size(1) fn main() { words[1] -= 1.5; }",
    );
    project.feature(
        "F",
        "local words = ctx.buffer { name = 'words', size = 8 }
        for _ = 1, 2 do fx.enqueue(ctx, { kind = 'compute', shader = 'count', dispatch = { 1, 1, 1 }, outputs = { words = words } }) end",
    );
    project.run("render scene.yaml --target F/words --validate -o words.bin", 0);
    assert_eq!(std::fs::read(project.path("words.bin")).unwrap(), [0.0, -3.0_f32].map(f32::to_le_bytes).concat());
    project.run("render scene.yaml --target F/words --after count#1 -o words.txt", 0);
    let text = project.read("words.txt");
    assert_eq!(
        Vec::from_iter(text.lines().nth(2).unwrap().split_whitespace()),
        ["1", "3217031168", "-1077936128", "-1.5"]
    );
    assert!(project.run("render scene.yaml --target F/words -o words.png", 2).err.contains(".bin or .txt"));
    assert!(project.run_without_gpu("render scene.yaml -o frame.txt", 2).err.contains(".png or .exr"));
}

#[test]
fn the_first_nan_is_named_with_its_pass_line_pixel_and_frame() {
    let mut project = Project::new();
    project.post(
        "root",
        "under: { type: float }",
        "return vec4(0.0, sqrt(select(1.0, material.under, in.position.y > 9.0 && in.position.x > 5.0)), 0.0, 1.0);",
    );
    project.feature(
        "F",
        "local function root(under, to) ctx.enqueue { kind = 'fragment', phase = 'afterLighting', shader = 'root', properties = { under = under }, outputs = { { target = to, blend = 'additive' } } } end
        root(-1, ctx.target { name = 'unused' })
        root(1.5 - ctx.frame, '@scene.shaded')
        fx.grade(ctx, 1, 0.5)
        print(ctx.frame)",
    );
    assert_eq!(project.run("render scene.yaml --check-nan --frames 2 --validate -o out.png", 0).out, "0\n1\n");
    project.run("render scene.yaml --check-nan --frames 4 --validate -o out.png --report out.json", 1);
    let words = ["`root #2` of F", "pixel (5, 9) of `@scene.shaded` for camera `main`, in frame 2"];
    assert_only(list(&project.json("out.json")["diagnostics"]), "F.renderFeature/init.luau:2", &words);
}

#[test]
fn pictures_show_each_pass_and_change_nothing_else_in_the_report() {
    let mut project = Project::new();
    project.set("size", "[192, 16]").solid("block", [1.0; 3], "mesh: cube").feature(
        "F",
        "fx.paint(ctx, { 1, 0, 0, 1 }) fx.grade(ctx, 0.25, 0) fx.affine(ctx, '@scene.shaded', ctx.target { name = 'unused' }, 1, 0)",
    );
    project.run("render scene.yaml -o plain.exr --report plain.json", 0);
    project.run("render scene.yaml -o seen.exr --report seen.json --pictures --validate", 0);
    assert!(Picture::open(&project.path("plain.exr")) == Picture::open(&project.path("seen.exr")));
    assert_eq!(project.run("diff plain.json seen.json -o both.html", 0).out, "");
    assert!(project.read("both.html").contains("\"png\":\"iVBOR"));

    let dump = project.json("seen.json");
    let pictures_of = |pass: &Value| {
        let own = list(&dump["pictures"]).iter().filter(|picture| number(&picture["pass"]) == number(&pass["id"]));
        let decode = |text: &Value| image::load_from_memory(&STANDARD.decode(text.as_str().unwrap()).unwrap()).unwrap();
        own.map(|picture| decode(&picture["png"]).into_rgb8()).collect::<Vec<_>>()
    };
    let own = list(&dump["cameras"][0]["passes"]).iter().filter(|pass| pass["feature"] == "F");
    let seen = own.map(|pass| Vec::from_iter(pictures_of(pass).iter().map(|it| (it.dimensions(), it[(3, 3)].0))));
    assert_eq!(Vec::from_iter(seen), [vec![((96, 8), [255, 0, 0])], vec![((96, 8), [137, 0, 0])], vec![]]);
    project.run_without_gpu("graph seen.json -o again.json", 0);
    assert_eq!(project.json("again.json")["pictures"], dump["pictures"]);
}
