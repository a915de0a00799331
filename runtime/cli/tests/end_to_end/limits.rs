//! Input just past, or far past, each limit that docs/reliability.md lists, in a process with little memory and time.

use std::{
    env, fs,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use framewright::schema::Limits;
use serde_json::json;

use crate::{
    gltf_file::{FLOAT, GltfFile, png},
    harness::Project,
};

const CAPPED: &str = "FRAMEWRIGHT_TEST_IS_CAPPED";
/// 1.5 GiB of address space, of which each thread that compiles a shader reserves 256 MiB, and a minute of CPU time.
const CAPS: &str = "ulimit -v 1572864 && ulimit -t 60";
/// Of one case, on a busy machine.
const DEADLINE: Duration = Duration::from_secs(60);

/// Runs the calling test again in a capped process, and `cases` only there.
fn under_caps(cases: impl FnOnce()) {
    if env::var_os(CAPPED).is_some() {
        return cases();
    }
    let mut again = Command::new("sh");
    again.args(["-c", &format!("{CAPS} && exec \"$0\" --exact --nocapture \"$1\"")]);
    again.arg(env::current_exe().unwrap()).arg(thread::current().name().unwrap());
    // Each thread would reserve its own stack and heap, and their number depends on the machine.
    let output = again.envs([(CAPPED, "1"), ("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")]).output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "{}\n{out}\n{err}", output.status);
}

/// Checks `path` with every default limit but, unless `timed`, the clock, which a slow machine would reach first.
#[track_caller]
fn assert_refused(project: &Project, path: &str, mentions: &str, timed: bool) {
    println!("trying `{mentions}`");
    project.save();
    let defaults = Limits::default();
    let limits = Limits { hook_time: if timed { defaults.hook_time } else { DEADLINE }, ..defaults };
    let start = Instant::now();
    let findings = framewright_scene::check(&project.path(path), &limits);
    assert!(start.elapsed() < DEADLINE, "{mentions}");
    let found: Vec<_> = findings.into_iter().map(|finding| finding.diagnostic).collect();
    assert!(
        matches!(&found[..], [only] if only.is_error() && only.message.contains(mentions)),
        "expected one error about `{mentions}`: {found:#?}"
    );
}

/// A file of zeros that takes no room on disk.
fn write_sparse(project: &mut Project, file: &str, bytes: u64) {
    fs::File::create(project.write(file, "").path(file)).unwrap().set_len(bytes).unwrap();
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect()
}

#[test]
fn scripts() {
    under_caps(|| {
        let forever =
            |step: &str| format!("local kept = {{}} for i = 1, math.huge do pcall(function() {step} end) end");
        assert_refused(Project::new().feature("F", &forever("")), "scene.yaml", "more than 1s", true);
        for (render, mentions) in [
            (forever("kept[i] = buffer.create(2 ^ 20)"), "64 MiB of memory"),
            ("local function dive() return 1 + dive() end dive()".into(), "nest too deeply"),
            (forever("fx.paint(ctx, { 0, 0, 0, 1 })"), "65536 passes"),
            (forever("fx.enqueue(ctx, { shader = 'wide', outputs = { '@scene.shaded' } })"), "64 MiB of their values"),
            (forever("renderer.material.create { shader = 'wide' }"), "64 MiB"),
            (forever("ctx.target { name = 't' .. i, size = { 16384, 16384 } }"), "4096 MiB"),
            (forever("ctx.buffer { name = 'b' .. i, size = 4 }"), "16384 targets and buffers"),
            (forever("renderer.material.create { shader = 'paint' }"), "16384 materials"),
            (forever("renderer.texture.create { size = { 1, 1 }, pixels = { 1, 1, 1, 1 } }"), "16384 textures"),
            (forever("renderer.feature.configure('F', {})"), "16384 times"),
            (forever("print(string.rep('x', 999))"), "1048576 bytes"),
            ("string.find(string.rep('a', 2e6), string.rep('a', 1e6) .. 'b', 1, true)".into(), "2^30"),
            ("ctx.target { name = 't', size = { 16385, 1 } }".into(), "1 to 16384"),
            ("ctx.target { name = string.rep('t', 257) }".into(), "256 bytes"),
            (format!("--{}", " ".repeat(1 << 20)), "may have 1048576"),
        ] {
            let mut project = Project::new();
            project.post("wide", "list: { type: vec4, count: 1024 }", "return material.list[0];");
            assert_refused(project.feature("F", &render), "scene.yaml", mentions, false);
        }
        let captures = "for i = 1, 64 do capture { name = 'c' .. i, source = 'position', position = { 0, 0, 1 } } end";
        assert_refused(Project::new().script(captures).set("size", "[1, 1]"), "scene.yaml", "64 cameras", false);
    });
}

#[test]
fn yaml() {
    under_caps(|| {
        let aliases = repeated(40, |n| format!("\n    a{n}: &a{n} [*a{0}, *a{0}]", n - 1));
        for (text, mentions) in [
            (format!("size: {}", "[".repeat(1 << 20)), "64 levels"),
            (
                format!(
                    "RenderFeatures:\n- feature: F\n  settings:\n    a: {}1",
                    "\n      - ".to_owned() + &"- ".repeat(1 << 16)
                ),
                "64 levels",
            ),
            (format!("RenderFeatures:\n- feature: F\n  settings:\n    a0: &a0 {}{aliases}", "x".repeat(999)), "expand"),
            ("size: [16385, 1]".into(), "1 to 16384"),
            (format!("cameras:{}", repeated(65, |n| format!("\n  c{n}: {{}}"))), "64 cameras"),
            (format!("cameras: {{ {}: {{}} }}", "c".repeat(257)), "256 bytes"),
        ] {
            assert_refused(Project::new().write("big.yaml", text), "big.yaml", mentions, false);
        }
        for (properties, mentions) in [
            (repeated(1025, |n| format!("p{n}: {{ type: float }}\n")), "1024 names"),
            ("list: { type: mat4, count: 4000000000 }".into(), "64 KiB"),
        ] {
            assert_refused(Project::new().post("fx", &properties, "return vec4f();"), "fx.shader", mentions, false);
        }
    });
}

#[test]
fn file_sizes() {
    under_caps(|| {
        for (file, mentions) in [
            ("big.yaml", "may have 16777216"),
            ("M.material/mat.yaml", "may have 16777216"),
            ("paint.shader/properties.yaml", "may have 16777216"),
            ("paint.shader/shader.wgsl", "may have 1048576"),
            ("big.wgsl", "may have 1048576"),
            ("F.renderFeature/init.luau", "may have 1048576"),
        ] {
            let mut project = Project::new();
            write_sparse(&mut project, file, 4 << 30);
            assert_refused(&project, file, mentions, false);
        }
        let mut project = Project::new();
        write_sparse(&mut project, "big.json", 4 << 30);
        assert!(project.run("graph big.json -o big.svg", 1).err.contains("512 MiB"));
    });
}

#[test]
fn images_and_models() {
    under_caps(|| {
        let mut project = Project::new();
        project.write("wide.png", png(16_385, &[[0; 4]; 16_385]));
        project.write("vast.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16384 +X 16384\n");
        for image in ["wide.png", "vast.hdr"] {
            assert_refused(project.set("environment", image), "scene.yaml", "16384 pixels a side and 1 GiB", false);
        }
        let mut model = GltfFile::square();
        model.json["accessors"][0] = json!({ "componentType": FLOAT, "type": "VEC3", "count": 4_000_000_000_u32 });
        assert_refused(project.write("vast.glb", model.glb()), "vast.glb", "more than 256 MiB", false);
    });
}

#[test]
fn shaders() {
    under_caps(|| {
        let main = |body: &str| format!("fn fragment(in: ScreenData) {{ {body} }}");
        let doubled =
            |line: &str| repeated(40, |n| line.replace('N', &n.to_string()).replace('M', &(n - 1).to_string()));
        let constants = format!("const a0 = array(1.0, 1.0); {}", doubled("const aN = array(aM, aM);"));
        // A file for another engine meets these too.
        for (text, mentions) in [
            (format!("fn f() {{ {} }}", "(".repeat(500_000)), "nest more than 60"),
            (format!("fn f() {{ _ = 1{}; }}", "+1".repeat(400_000)), "2000 operators"),
            (format!("fn f() {{ var x = 1.0; {} }}", "x+=1.0;".repeat(140_000)), "32768 tokens"),
            (format!("{constants} fn f() {{ let b = a40; }}"), "4194304 tokens"),
            (format!("fn f() {{ {constants} }}"), "4194304 tokens"),
            (
                format!("fn f() {{ const a = 1.0; {} {} }}", "{ const a = array(a, a);".repeat(40), "}".repeat(40)),
                "4194304 tokens",
            ),
            (format!("struct a0 {{ x: f32 }} {}", doubled("struct aN { x: aM, y: aM }")), "4194304 tokens"),
        ] {
            let mut project = Project::new();
            project.write("other.wgsl", &text).shader("fx", "", &(text + &main("")));
            ["other.wgsl", "fx.shader"].iter().for_each(|path| assert_refused(&project, path, mentions, false));
        }
        let slots = repeated(33, |n| format!("t{n}: {{ type: texture }}\n"));
        for (text, mentions) in [
            (format!("fn f0() {{}} {} {}", doubled("fn fN() { fM(); fM(); }"), main("f40();")), "1048576 expressions"),
            (main("var big: array<f32, 16385>;"), "limit is 65536"),
            (main("let x = array<array<f32, 10000>, 10000>()[frame.index][0];"), "limit is 65536"),
            (format!("fn f() {{ var a: array<f32, 16384>; }} {}", main(&"f();".repeat(5))), "262144 bytes"),
            (repeated(5, |n| format!("var<private> a{n}: array<f32, 16384>;")) + &main(""), "262144 bytes"),
            (main(&repeated(33, |n| format!("let x{n} = textureLoad(t{n}, vec2i(), 0);"))), "limit is 32"),
            (format!("import package::half::f; {}{}", main(""), " ".repeat(600_000)), "limit is 1048576"),
            (format!("import package::m1::f; {}", main("")), "nest 64 deep"),
        ] {
            let mut project = Project::new();
            project.write("half.wgsl", format!("fn f() {{}}{}", " ".repeat(600_000)));
            for n in 1..70 {
                project.write(&format!("m{n}.wgsl"), format!("import package::m{}::f as g; fn f() {{}}", n + 1));
            }
            assert_refused(project.shader("fx", &slots, &text), "fx.shader", mentions, false);
        }
        let mut project = Project::new();
        for n in 1..=4097 {
            project.write(&format!("m{n}.wgsl"), "fn f() {}");
        }
        let imports = repeated(4097, |n| format!("import package::m{n}::f as f{n};"));
        assert_refused(project.shader("fx", "", &(imports + &main(""))), "fx.shader", "4096", false);
    });
}

#[test]
fn diagnostics() {
    under_caps(|| {
        let unknown = |key: &str| format!("renderer.material.setProperty(key, {key}, 1)\n");
        let (in_one_place, on_each_line) = (unknown("'x' .. i"), repeated(1500, |n| unknown(&format!("'x{n}'"))));
        for (body, kept) in [(format!("for i = 1, 1500 do {in_one_place} end"), 32), (on_each_line, 1000)] {
            let mut project = Project::new();
            project
                .feature("F", &format!("local key = renderer.material.create {{ shader = 'paint' }}\n{body}"))
                .save();
            let limits = Limits { hook_time: DEADLINE, ..Limits::default() };
            assert_eq!(framewright_scene::check(&project.path("scene.yaml"), &limits).len(), kept);
        }
    });
}

#[test]
fn what_a_model_names_many_times_is_loaded_once() {
    under_caps(|| {
        const BYTES: u64 = 48 << 20;
        let (mut project, mut model) = (Project::new(), GltfFile::square());
        project.write("big.bin", &model.buffer).write("big.png", png(2048, &vec![[7; 4]; 2048 * 2048]));
        fs::File::options().write(true).open(project.path("big.bin")).unwrap().set_len(BYTES).unwrap();
        model.json["buffers"] = json!([null]);
        // Each spelling of the two files gets a buffer, view, accessor, image and mesh of its own.
        for spelling in (0..80).map(|dots| "./".repeat(dots)) {
            let buffer = model.push("buffers", json!({ "byteLength": BYTES, "uri": format!("{spelling}big.bin") }));
            let view = model.push("bufferViews", json!({ "buffer": buffer, "byteLength": BYTES }));
            let positions = json!({ "bufferView": view, "componentType": FLOAT, "type": "VEC3", "count": 2_000_000 });
            let positions = model.push("accessors", positions);
            let image = model.push("images", json!({ "uri": format!("{spelling}big.png") }));
            let texture = model.push("textures", json!({ "source": image }));
            let material = model.push("materials", json!({ "emissiveTexture": { "index": texture } }));
            let primitives = json!([
                { "attributes": { "POSITION": positions }, "mode": 0 },
                { "attributes": { "POSITION": 0 }, "indices": 2, "material": material },
            ]);
            model.push("meshes", json!({ "primitives": primitives }));
        }
        project.write("many.gltf", model.text(Some("big.bin")));
        assert!(framewright_scene::check(&project.path("many.gltf"), &Limits::default()).is_empty());

        for (index, wrap) in [10497, 33071, 33648].into_iter().cycle().take(18).enumerate() {
            let sampler = json!({ "wrapS": wrap, "minFilter": ([9728, 9729, 9984, 9985, 9986, 9987][index / 3]) });
            model.json["textures"][index]["sampler"] = model.push("samplers", sampler).into();
        }
        assert_refused(project.write("many.gltf", model.text(Some("big.bin"))), "many.gltf", "samplers", false);
    });
}
