//! A barrier compiles if, and only if, the invocations of a workgroup reach it together.

use crate::{FILE, attempt};

const PROPERTIES: &str = "n: { type: uint }\nfixed: { type: buffer, element: u32 }\nsource: { type: texture }
data: { type: buffer, element: u32, access: read_write }\nimage: { type: texture, access: read_write, format: r32uint }";
const HELPERS: &str = "
    var<workgroup> tile: array<u32, 64>;
    var<workgroup> count: atomic<u32>;
    var<private> own: u32;
    struct Ids { @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) index: u32 }
    fn wait() { workgroupBarrier(); }
    fn wait_if(x: u32) { if x > 0u { wait(); } }
    fn wait_on(x: ptr<function, u32>) { wait_if(*x); }
    fn first(a: u32, b: u32) -> u32 { return a; }
    fn pick(x: u32) -> u32 { if x > 0u { return 1u; } return 2u; }
    fn put(to: ptr<function, u32>, x: u32) { *to = x; }
    fn put_if(to: ptr<function, u32>, x: u32) { if x == 0u { return; } *to = 1u; }
    fn fetch() -> u32 { return data[0]; }";

/// `body` is line 2.
fn error(body: &str) -> Option<framewright_schema::Diagnostic> {
    let head = "fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, ids: Ids)";
    let text = format!("@compute @workgroup_size(64) {head} {{\n{body}\n}}{HELPERS}");
    attempt(&text, PROPERTIES, &[]).diagnostics.pop()
}

#[test]
fn a_barrier_that_all_reach_compiles() {
    for body in [
        "if id.x > 3u { data[0] = 1u; } wait();",
        "if material.n > 0u && frame.index > 1u && camera.near > 0.0 { wait(); }",
        "if group.x > 3u || ids.groups.y > 1u { return; } wait();",
        "if fixed[group.x] > 0u && arrayLength(&data) > 1u { wait(); }",
        "if textureLoad(source, group.xy, 0).r > 0.0 && textureDimensions(image).x > 1u { wait(); }",
        "tile[ids.index] = id.x; if workgroupUniformLoad(&tile[material.n]) > 0u { wait(); }",
        "loop { tile[0] = id.x; if workgroupUniformLoad(&tile[0]) > 0u { break; } wait(); }",
        "for (var step = 32u; step > 0u; step >>= 1u) { if ids.index < step { tile[ids.index] += 1u; } wait(); }",
        "for (var i = 0u; i < id.x; i++) { if i > 2u { break; } if i > 1u { continue; } } wait();",
        "for (var i = 0u; i < 4u; i++) { for (var j = 0u; j < id.x; j++) {} wait(); }",
        "switch id.x { case 0u, 1u: { if id.y > 0u { break; } } default: {} } wait();",
        "loop { wait(); if id.x > 0u { data[0] = 1u; } break; }",
        "var x = id.x; x = 1u; wait_if(x);",
        "var x = 1u; wait_on(&x); x = id.x;",
        "var x = 1u; if material.n > 0u { x = id.x; return; } wait_if(x);",
        "var x = id.x; put(&x, 1u); wait_on(&x);",
        "wait_if(first(material.n, id.x)); wait_if(pick(group.x)); _ = pick(id.x); wait();",
    ] {
        assert_eq!(error(body), None, "{body}");
    }
}

#[test]
fn a_barrier_that_only_some_reach_is_an_error() {
    for (body, cause) in [
        ("if id.x > 3u { return; } workgroupBarrier();", "id.x"),
        ("if ids.index == 0u { storageBarrier(); }", "ids.index"),
        ("if data[0] > 0u { textureBarrier(); }", "data[0]"),
        ("if fixed[id.x] > 0u { wait(); }", "id.x"),
        ("if tile[0] > 0u { wait(); }", "tile[0]"),
        ("own = id.x; wait_if(own);", "own"),
        ("wait_if(atomicAdd(&count, 1u));", "atomicAdd"),
        ("wait_if(textureLoad(image, vec2u()).r);", "textureLoad"),
        ("if textureLoad(source, vec2u(), id.x).r > 0.0 { wait(); }", "id.x"),
        ("if id.x > 0u { _ = workgroupUniformLoad(&tile[0]); }", "id.x"),
        ("_ = workgroupUniformLoad(&tile[id.x]);", "id.x"),
        ("_ = id.x > 0u && workgroupUniformLoad(&tile[0]) > 0u;", "id.x"),
        ("for (var i = 0u; i < id.x; i++) { wait(); }", "id.x"),
        ("loop { wait(); if id.x > 0u { break; } }", "id.x"),
        ("loop { wait(); continuing { break if id.x > 0u; } }", "id.x"),
        ("for (var i = 0; i < 4; i++) { if id.x > 0u { continue; } wait(); }", "id.x"),
        ("for (var i = 0; i < 4; i++) { if id.x > 0u { return; } } wait();", "id.x"),
        ("var a = 0u; var b = 0u; for (var i = 0; i < 4; i++) { wait_if(a); a = b; put(&b, id.x); }", "id.x"),
        ("var n = 0u; loop { n++; if n > id.x { break; } } wait_if(n);", "id.x"),
        ("switch id.x { case 0u: { wait(); } default: {} }", "id.x"),
        ("switch material.n { default: { if id.x > 0u { break; } wait(); } }", "id.x"),
        ("var x = 0u; if id.x > 0u { x = 1u; } wait_on(&x);", "id.x"),
        ("var x = vec2u(); x[id.x] = 1u; x.y = 0u; wait_if(x.x);", "id.x"),
        ("var x = 0u; put_if(&x, id.x); wait_if(x);", "id.x"),
        ("wait_if(pick(id.x));", "id.x"),
        ("wait_if(fetch());", "data[0]"),
    ] {
        let error = error(body).unwrap_or_else(|| panic!("{body} compiles"));
        assert!(error.is_error() && error.message.contains(&format!("depends on `{cause}")), "{body}: {error}");
        let at = error.location.unwrap();
        assert_eq!((&*at.file, at.line), (FILE, if body.contains("wait") { 8 } else { 2 }), "{body}");
    }
}
