//! Each mistake is reported where the author made it, with the fix.

use framewright_compiler::shader::{Compilation, ShaderKind};

use crate::{FILE, YAML, attempt, post};

#[track_caller]
fn assert_error(compilation: Compilation, place: &str, mentions: &str) {
    let ([error], None) = (&compilation.diagnostics[..], &compilation.shader) else {
        panic!("no error about {mentions}")
    };
    let text = error.to_string();
    assert!(
        text.starts_with(&format!("{place}:")) && text.contains(mentions) && !text.contains('·'),
        "{place}, {mentions}: {text}"
    );
}

#[test]
fn mistakes_in_a_function_body() {
    let properties =
        "tint: { type: color }\non: { type: bool }\nsource: { type: texture }\ndata: { type: buffer, element: f32 }";
    for (body, place, mentions) in [
        (
            "return material.tnit;",
            "2:17",
            "add `tnit: { type: … }` to properties.yaml, or use a constant. Did you mean `tint`?",
        ),
        ("let é = camera.near + frame.time; return material.source;", "2:51", "without `material.`"),
        ("return vec4f(camera.positon, 1.0);", "2:21", "did you mean `position`?"),
        ("return in.color;", "2:11", "has no field `color`"),
        ("return textureLoad(source, in.uv, 0);", "2:8", "vec2i(in.position.xy)"),
        ("return tint;", "2:8", "write `material.tint`"),
        ("return textureLoad(sorce, vec2i(), 0);", "2:20", "Did you mean `source`?"),
        ("return vec4f(linear_depth(0.0));", "2:14", "add `import zero::view::linear_depth;`"),
        ("data[0] = 1.0; return vec4f();", "2:1", "access: read_write"),
        ("material.tint = vec4f(); return vec4f();", "2", "cannot be assigned"),
        ("if material.on { return vec4f(); }\nreturn vec4f();", "2", "compare it with 0u"),
        ("return vec4f(frame.time + frame.index);", "2", "f32"),
        ("return in.uv;", "2", "vec4<f32>"),
        ("if in.uv.x > 0.0 { return vec4f(); }", "1", "every path"),
        ("return vec4f(1.0;", "2:13", "needs a `)`"),
        ("let a = 1.0\nreturn vec4f(a);", "3:1", "expected `;`"),
        ("return\u{a0}vec4f();", "2:7", "U+00A0"),
        ("/* return vec4f();", "2:1", "never closed"),
        ("return vec4f(array<f32, 100000>()[frame.index]);", "2", "400000 bytes"),
        ("var big: array<f32, 100000>; return vec4f(big[0]);", "2", "400000 bytes"),
    ] {
        for text in [post(body), format!("\u{feff}{}", post(body).replace('\n', "\r\n"))] {
            assert_error(attempt(&text, properties, &[]), &format!("{FILE}:{place}"), mentions);
        }
    }
}

#[test]
fn mistakes_in_declarations() {
    for (line, mentions) in [
        ("#import noise::hash", "write `import package::noise::hash;`"),
        ("#define N 3", "use `const`"),
        ("import noise::hash;", "package::noise::hash"),
        ("import package::noise::hash;", "noise.wgsl or noise.wesl"),
        ("import zero::veiw::is_sky;", "did you mean `view`?"),
        ("import zero::view::is_skye;", "did you mean `is_sky`?"),
        ("import super::super::super::outside;", "leaves the project"),
        ("import zero::view::is_sky", "ends with `;`"),
        ("import zero::view::is_sky as fragment;", "already has a `fragment`"),
        ("@group(0) @binding(0) var image: texture_2d<f32>;", "declare it in properties.yaml"),
        ("override gain: f32;", "needs a default"),
        ("@fragment fn main() {}", "remove `@fragment`"),
        ("const a = 1 fn b() {}", "expected `;`"),
        ("let a = 1;", "found `let`"),
        ("fn filter() {}", "reserved word"),
        ("fn fragment() {}", "declared twice"),
        ("fn again() { again(); }", "recursive"),
        ("@if(LEVEL > 1) const a = 1;", "a condition takes flags"),
    ] {
        assert_error(attempt(&(post("return vec4f();") + line), "", &[]), &format!("{FILE}:4"), mentions);
    }
}

#[test]
fn mistakes_in_main_functions_still_tell_the_kind() {
    let unlit = "fn fragment(in: FragmentData) -> vec4f { return vec4f(); }\n";
    let hook = |body: &str| format!("{unlit}fn vertex(v: VertexData) -> VertexData {{ {body} return v; }}");
    let surface = Some(ShaderKind::Surface);
    for (text, line, mentions, kind) in [
        (String::new(), 1, "no main function", None),
        ("\nfn fragment(uv: vec2f) -> vec4f { return vec4f(); }".into(), 2, "in: ScreenData", None),
        ("\nfn surface(in: FragmentData) -> vec4f { return vec4f(); }".into(), 2, "-> Surface", surface),
        ("\nfn surface(in: FragmentData) -> Surface { return (; }".into(), 2, "needs a `)`", surface),
        (format!("{unlit}fn vertex(v: VertexData) -> vec4f {{ return vec4f(); }}"), 2, "-> VertexData", surface),
        (format!("{unlit}fn vertexClip(v: VertexData) -> vec4f {{ return vec4f(); }}"), 2, "`vertex_clip`?", surface),
        (
            "fn fragment(in: ScreenData) {}\nfn vertex(v: VertexData) -> VertexData { return v; }".into(),
            2,
            "only meshes",
            Some(ShaderKind::PostProcess),
        ),
        ("\n@compute @workgroup_size(100000) fn main() {}".into(), 2, "out of range", Some(ShaderKind::Compute)),
        (hook("data[0] = 1.0;"), 2, "cannot write `data`", surface),
        (hook("let c = textureSample(source, source_sampler, v.uv);"), 2, "textureSampleLevel", surface),
        (
            "struct Out { @location(1) a: f32 }\nfn fragment(in: ScreenData) -> Out { return Out(); }".into(),
            2,
            "without gaps",
            Some(ShaderKind::PostProcess),
        ),
        (
            "struct Out { a: f32 }\nfn fragment(in: ScreenData) -> Out { return Out(); }".into(),
            1,
            "@location",
            Some(ShaderKind::PostProcess),
        ),
        (
            "@compute @workgroup_size(1) fn a() {}\n@compute @workgroup_size(1) fn b() {}".into(),
            2,
            "one `@compute`",
            Some(ShaderKind::Compute),
        ),
    ] {
        let compilation =
            attempt(&text, "source: { type: texture }\ndata: { type: buffer, element: f32, access: write }", &[]);
        assert_eq!(compilation.kind, kind, "{text}");
        assert_error(compilation, &format!("{FILE}:{line}"), mentions);
    }
}

#[test]
fn mistakes_in_properties_point_at_their_line() {
    for (entry, mentions) in [
        ("filter: { type: float }", "reserved word"),
        ("target: { type: texture }", "reserved word"),
        ("sampler: { type: texture }", "built in"),
        ("fragment: { type: texture }", "also declared or imported in fx.shader/shader.wgsl"),
        ("data: { type: buffer, element: Particel }", "unknown type `Particel`"),
        ("data: { type: buffer, element: bool }", "data"),
        ("data: { type: buffer, element: \"vec4<f32, 2>\" }", "error"),
        ("list: { type: vec3, count: 5000 }", "limit is 65536"),
    ] {
        let properties = format!("first: {{ type: float }}\n{entry}");
        assert_error(attempt(&post("return vec4f();"), &properties, &[]), &format!("{YAML}:2"), mentions);
    }
}

#[test]
fn mistakes_in_imported_files_point_into_them() {
    let text = format!("import package::a::f;\n{}", post("return f();"));
    let fine = "fn f() -> vec4f { return vec4f(); }";
    for (files, place, mentions) in [
        (&[("a.wgsl", "\nfn f() -> vec4f { return material.glow; }")][..], "a.wgsl:2:35", "material.glow"),
        (
            &[("a.wgsl", "import package::b::g;\nfn f() {}"), ("b.wesl", "\nimport package::a::f; fn g() {}")],
            "b.wesl:2",
            "a.wgsl → b.wesl → a.wgsl",
        ),
        (&[("a.wgsl", fine), ("a.wesl", fine)], "fx.shader/shader.wgsl:1", "keep one"),
        (&[("a.wgsl", &" ".repeat(1 << 20))], "a.wgsl", "limit is 1048576"),
    ] {
        assert_error(attempt(&text, "", files), place, mentions);
    }
}

#[test]
fn sources_that_would_overflow_a_stack_or_a_driver_are_refused() {
    let doubling: String = (1..40).map(|n| format!("fn g{n}() -> f32 {{ return g{0}() + g{0}(); }} ", n - 1)).collect();
    for (text, mentions) in [
        (post(&"(".repeat(100_000)), "nest more than"),
        (format!("\n{}", post(&"_ = 1;".repeat(10_000))), "tokens"),
        (post(&format!("return vec4f(in.uv.x{});", "+1.0".repeat(50_000))), "chained"),
        (post(&format!("return vec4f({}1.0);", "- ".repeat(50_000))), "chained"),
        (post(&format!("{} {{}} return vec4f();", "if true {} else ".repeat(10_000))), "chained"),
        (format!("fn g0() -> f32 {{ return 1.0; }}\n{doubling}{}", post("return vec4f(g39());")), "inlined"),
    ] {
        assert_error(attempt(&text, "", &[]), &format!("{FILE}:2"), mentions);
    }
    let slots: String = (0..17).map(|n| format!("t{n}: {{ type: texture }}\n")).collect();
    let samples: String = (0..17).map(|n| format!(" + textureSample(t{n}, t{n}_sampler, in.uv)")).collect();
    assert_error(
        attempt(&post(&format!("return vec4f(){samples};")), &slots, &[]),
        &format!("{FILE}:1"),
        "limit is 32",
    );
}

#[test]
fn long_chains_within_the_limits_compile_on_a_small_stack() {
    let calls: String = (1..3000).rev().map(|n| format!("fn g{n}() -> f32 {{ return g{}(); }}\n", n - 1)).collect();
    let text = post(&format!("return vec4f(g2999(){});", "+frame.time".repeat(900)))
        + &calls
        + "fn g0() -> f32 { return 1.0; }";
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || attempt(&text, "", &[]).diagnostics);
    assert_eq!(thread.unwrap().join().unwrap(), []);
}

#[test]
fn tables_and_long_arithmetic_on_constants_are_within_the_limits() {
    let squares: String = (1..60).map(|n| format!("const c{n} = c{0} * c{0};", n - 1)).collect();
    let table = format!("const c0 = 1.0; const table = array({});", "vec3(c59, 0.5, 2.0), ".repeat(256));
    let body = format!("var sum = vec3f(); {} return vec4f(sum, 1);", "sum += table[7] * c59;".repeat(200));
    assert_eq!(attempt(&(post(&body) + &squares + &table), "", &[]).diagnostics, []);
}

#[test]
fn scrambled_source_compiles_or_is_refused_at_a_line() {
    let text = "import package :: a :: { f as g , S } ; import zero :: view :: * ; alias C = vec4f ; var < private > k : f32 = 1.0 ;
        struct O { @ location ( 0 ) c : C , } fn fragment ( in : ScreenData ) -> O { var s : S ; var t : Surface ;
        if material . a <= k || is_sky ( 0.5 ) { discard ; } switch frame . index { case 1 , 2 : { break ; } default : { } }
        for ( var i = 0 ; i < 2 ; i ++ ) { s . x += g ( ) ; } return O ( C ( s . x , in . uv , package :: a :: f ( ) ) ) ; }";
    let library = [("a.wgsl", "struct S { x: f32 } fn f() -> f32 { return material.a; }")];
    let words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
    let mut random = fastrand::Rng::with_seed(4);
    assert!(attempt(text, "a: { type: float }", &library).shader.is_some());
    for _ in 0..400 {
        let (mut words, at) = (words.clone(), random.usize(..words.len()));
        match random.u8(..4) {
            0 => words.truncate(at),
            1 => _ = words.remove(at),
            2 => words.insert(at, random.choice(words.clone()).unwrap()),
            _ => words[at] = random.choice(words.clone()).unwrap(),
        }
        let text = words.join(" ");
        for found in attempt(&text, "a: { type: float }", &library).diagnostics {
            assert!(found.location.as_ref().unwrap().line > 0 && !found.message.contains('·'), "{found}\n{text}");
        }
    }
}
