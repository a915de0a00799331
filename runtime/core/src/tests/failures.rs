//! Passes that must not run: those that depend on a failed one, and those that write a mip which is not there.

use framewright_schema::Code;

use super::Bench;

/// Declares the targets `a` and `b`, and `show(source, name)`, which adds a resource to the picture.
const PRELUDE: &str = "local a, b = ctx.target { name = 'a' }, ctx.target { name = 'b' } \
    local function show(source, name) copy { name = name or 'show', inputs = { source = source }, \
        outputs = { { target = '@scene.shaded', blend = 'additive' } } } end ";

fn bench(render: &str) -> Bench {
    let mut bench = Bench::new();
    bench.file("broken.shader/shader.wgsl", "fn fragment(").feature("F", &format!("{PRELUDE}{render}"), "");
    bench
}

#[test]
fn what_reads_a_failed_pass_s_target_fails_in_turn_with_no_further_error() {
    let mut bench = bench(
        "show(a, 'before') fill { shader = 'broken', outputs = { a } }
        copy { inputs = { source = a }, outputs = { b } } show(b) show('@scene.shaded', 'apart')
        fill { outputs = { a } } show(a, 'replaced')",
    );
    let expected = "before ran, broken failed, copy failed, show failed, apart ran, fill ran, replaced ran";
    assert_eq!(bench.compile(2), [expected; 2]);
    bench.assert_only(Code::ShaderError, "");
}

#[test]
fn a_failure_stays_with_its_camera_and_its_mip() {
    let mut bench = bench(
        "fill { shader = 'broken', outputs = { a }, cameras = { 'main' } } show(a)
        local chain = ctx.target { name = 'chain', mips = 8 }
        fill { shader = 'broken', outputs = { { target = chain, mip = 4 } } }
        show({ target = chain, mip = 3 }, 'other') show({ target = chain, mip = 7 }, 'last') show(chain, 'whole')",
    );
    assert_eq!(bench.compile(1), ["broken filtered, show ran, broken failed, other ran, last failed, whole failed"]);
}

#[test]
fn a_failure_reaches_through_buffers_once_passes_and_slots_that_could_not_be_read() {
    let mut bench = bench(
        "local args = ctx.buffer { name = 'args', size = 16, perCamera = false }
        count { shader = 'unreadable', once = true, outputs = { tally = args } }
        stamp { outputs = { result = a }, dispatch = { indirect = args } } show(a)",
    );
    bench.file("unreadable.computeShader/shader.wgsl", "").file("unreadable.computeShader/properties.yaml", "[");
    assert_eq!(bench.compile(1), ["unreadable failed, stamp failed, show failed"]);
}

#[test]
fn a_failure_reaches_other_features_through_what_is_shared() {
    for (render, first) in [
        ("fill { shader = 'broken', outputs = { s } }", "broken failed, "),
        ("copy { inputs = { source = '@shared.nobody' }, outputs = { '@shared.s' } }", "copy failed, "),
        ("fill { outputs = { s } } error('lost')", ""),
    ] {
        let mut bench = bench(&format!("local s = ctx.target {{ name = 's', shared = true }} {render}"));
        bench.feature("G", "copy { name = 'reader', inputs = { source = '@shared.s' } }", "");
        assert_eq!(bench.compile(1), [format!("{first}reader failed")]);
    }
}

#[test]
fn a_history_carries_a_failure_into_the_next_frame_and_recovers() {
    let mut bench = bench(
        "local h = ctx.target { name = 'h', history = true } local past = { target = h, previous = true }
        show(past, 'past')
        copy { shader = ctx.frame < 2 and 'broken' or 'copy', name = ctx.frame < 2 and 'first' or 'second',
            inputs = { source = past }, outputs = { h } }
        show(h)",
    );
    assert_eq!(
        bench.compile(3),
        [
            "past ran, first failed, show failed",
            "past failed, first failed, show failed",
            "past ran, second ran, show ran"
        ]
    );
}

#[test]
fn a_persistent_target_stays_unusable_until_it_is_written() {
    let mut bench = bench(
        "local table = ctx.target { name = 'table', persistent = true }
        if ctx.frame % 3 == 0 then fill { shader = ctx.frame == 0 and 'broken' or 'fill', outputs = { table } } end
        show(table)",
    );
    let expected = ["broken failed, show failed", "show failed", "show failed", "fill ran, show ran", "show ran"];
    assert_eq!(bench.compile(5), expected);
}

#[test]
fn a_pass_that_writes_a_mip_which_does_not_fit_is_empty() {
    let mut bench = bench(
        "local chain = ctx.target { name = 'chain', mips = 6 }
        local function mip(level) return { target = chain, mip = level } end
        fill { outputs = { mip(4) } } copy { inputs = { source = mip(4) }, outputs = { mip(5) } }
        stamp { outputs = { result = mip(5) } }
        stamp { shader = 'two', outputs = { one = mip(4), other = mip(5) }, dispatch = { 1 } }
        show(mip(5))",
    );
    let slot = "{ type: texture, access: write, format: rgba16float }";
    bench.file("two.computeShader/properties.yaml", format!("one: {slot}\nother: {slot}")).file(
        "two.computeShader/shader.wgsl",
        "@compute @workgroup_size(1) fn main() { textureStore(one, vec2u(), vec4f(1)); textureStore(other, vec2u(), vec4f(2)); }",
    );
    assert_eq!(bench.compile(1), ["fill ran, copy empty, stamp empty, two empty, show ran"]);
    bench.assert_clean();
    bench.frame.cameras.pop();
    assert_eq!(bench.compile(1), ["fill ran, copy ran, stamp ran, two ran, show ran"]);
}
