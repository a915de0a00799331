use std::time::{Duration, Instant};

use framewright_schema::{Code, Diagnostic, Limits};

use super::Bench;
use crate::{
    feature::{FrameResults, ShadedRow},
    pass::ResourceId,
    project::Project,
};

#[track_caller]
fn assert_stopped(limits: &Limits, runaway: &str, mentions: &str) {
    let mut bench = Bench::with(Project::in_memory(), limits.clone());
    bench.feature(
        "Runaway",
        &format!("fill {{}} {runaway}"),
        "setup = function() renderer.material.create({ shader = 'flat' }, 'held') end",
    );
    bench.feature("Fine", "copy {}", "");
    let start = Instant::now();
    assert_eq!(bench.step().step().names(), ["copy"], "{runaway}");
    assert!(start.elapsed() < limits.hook_time + Duration::from_secs(10), "{runaway}");
    assert_eq!(bench.assert_only(Code::ScriptLimit, mentions).0, "Runaway.renderFeature/init.luau");
    assert!(bench.runtime.assets.load_material("held").is_err());
}

#[test]
fn no_loop_outlasts_the_clock() {
    let limits = Limits { hook_time: Duration::from_millis(200), ..Limits::default() };
    for runaway in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function spin() while true do end end xpcall(spin, spin)",
        "while true do coroutine.resume(coroutine.create(function() repeat until false end)) end",
        "print(setmetatable({}, { __tostring = function() while true do end end }))",
        "string.find(string.rep('a', 10000), string.rep('a-', 12) .. 'b')",
        "local a, t = string.rep('a', 1e7), {} local b = a .. 'b' for i = 1, 1e5 do t[i] = i % 2 == 0 and a or b end table.sort(t)",
        "while true do pcall(fill, { shader = 'missing' .. math.random() }) end",
    ] {
        for threads in [None, Some(0)] {
            assert_stopped(&Limits { threads, ..limits }, runaway, "ran for more than 200ms");
        }
    }
}

#[test]
fn time_off_the_processor_does_not_count() {
    struct Breakpoint;

    impl FrameResults for Breakpoint {
        fn shaded(&self) -> Vec<ShadedRow> {
            std::thread::sleep(Duration::from_millis(150));
            Vec::new()
        }

        fn readback(&self, _: ResourceId) -> Option<&[u8]> {
            None
        }
    }

    for threads in [None, Some(0)] {
        let limits = Limits { hook_time: Duration::from_millis(100), threads, ..Limits::default() };
        let mut bench = Bench::with(Project::in_memory(), limits);
        bench.feature("F", "for _ = 1, 3 do renderer.feature.shaded() end fill {}", "");
        assert_eq!(bench.step_with(&Breakpoint, &[]).assert_clean().names(), ["fill"]);
    }
}

#[test]
fn nothing_grows_past_its_limit_even_under_pcall() {
    let limits = Limits {
        hook_time: Duration::from_secs(20),
        vm_bytes: 8 << 20,
        passes: 100,
        feature_objects: 50,
        feature_gpu_bytes: 64 << 20,
        print_bytes: 1000,
        ..Limits::default()
    };
    let forever = |step: &str| format!("local kept = {{}} for i = 1, math.huge do pcall(function() {step} end) end");
    for (runaway, mentions) in [
        (forever("kept[i] = string.rep('x', 1e5) .. i"), "8 MiB of memory"),
        ("pcall(buffer.create, 1e9)".into(), "8 MiB of memory"),
        (forever("fill {}"), "100 passes"),
        (forever("ctx.target { name = 't' .. i }"), "50 targets"),
        (forever("ctx.target { name = 't', clear = i }"), "50 targets"),
        (forever("ctx.target { name = 't' .. i, size = { 2048, 2048 } }"), "the limit is 64 MiB"),
        (forever("renderer.material.create { shader = 'flat' }"), "50 materials"),
        (
            forever(
                "renderer.material.destroy(renderer.material.create({ shader = 'flat' }, string.rep('m', 999) .. i))",
            ),
            "more data",
        ),
        (forever("renderer.texture.create { size = { 1, 1 }, pixels = { 1, 1, 1, 1 } }"), "50 textures"),
        (forever("renderer.feature.configure('Fine', {})"), "50 times"),
        (forever("print('again')"), "1000 bytes"),
        ("local function dive() return 1 + dive() end dive()".into(), "nest too deeply"),
        (
            "local t = setmetatable({}, {}) getmetatable(t).__index = function(_, k) return t[k] end print(t.x)".into(),
            "nest too deeply",
        ),
        ("string.find(string.rep('a', 2e6), string.rep('a', 1e6) .. 'b', 1, true)".into(), "searches"),
        (
            "local t = {} for _ = 1, 30 do t = { t, t } end renderer.material.setProperty('held', 'a', t)".into(),
            "more data",
        ),
    ] {
        assert_stopped(&limits, &runaway, mentions);
    }
}

#[test]
fn a_camera_that_grows_can_take_a_feature_past_its_budget() {
    let mut bench = Bench::with(Project::in_memory(), Limits { feature_gpu_bytes: 1 << 20, ..Limits::default() });
    bench.feature("F", "", "setup = function(ctx) ctx.target { name = 't' } end").step().assert_clean();
    bench.frame.cameras[1].size = [1024, 1024];
    bench.step().assert_only(Code::ScriptLimit, "8 MiB");
}

#[test]
fn the_sandbox_has_no_way_out_and_gives_the_same_numbers_each_run() {
    let render = "assert(io == nil and loadstring == nil and getfenv == nil and setfenv == nil and os.execute == nil)
        assert(not pcall(function() renderer.material.create = nil end) and not pcall(function() string.find = nil end))
        assert(not pcall(function() ctx.enqueue = nil end) and capture == nil and RenderFeatures == nil)
        local loop = {} loop[1] = loop
        assert(select(2, pcall(renderer.material.create, { shader = 'flat', properties = { a = loop } })):find('hold themselves'))
        local sorted = { 3, 1, 2 } table.sort(sorted)
        assert(table.concat(sorted) == '123' and ('a,b'):split(',')[2] == 'b' and ('ab'):gsub('a', 'c') == 'cb')
        print(math.random())";
    assert_eq!(Bench::rendering(render).assert_clean().lines(), Bench::rendering(render).lines());
}

#[test]
fn an_error_that_changes_every_frame_does_not_crowd_out_others() {
    let mut bench = Bench::rendering("error('frame ' .. ctx.frame)");
    (0..100).for_each(|_| _ = bench.step());
    assert_eq!(bench.diagnostics().len(), 32);
    let diagnostics = &mut bench.runtime.assets.diagnostics;
    let (sender, received) = std::sync::mpsc::channel();
    diagnostics.set_callback(move |diagnostic| sender.send(diagnostic.message.clone()).unwrap());
    (0..2).for_each(|_| diagnostics.report(Diagnostic::new(Code::BadFile, "another")));
    assert_eq!(received.try_iter().collect::<Vec<_>>(), ["another"]);
}

#[test]
fn a_file_that_is_too_large_or_too_deep_is_refused_on_any_stack() {
    // The second is about the smallest that the library does not replace with its own.
    for bytes in [64 << 10, 1600 << 10] {
        std::thread::Builder::new().stack_size(bytes).spawn(refuse_deep_scripts).unwrap().join().unwrap();
    }
}

fn refuse_deep_scripts() {
    let dive = "local function dive() return (('a'):gsub('a', dive)) end dive()";
    Bench::rendering(dive).assert_only(Code::ScriptLimit, "nest too deeply");
    for (text, code) in [
        (" ".repeat((1 << 20) + 1), Code::BadFile),
        (format!("return {}", "(".repeat(100_000)), Code::ScriptError),
        (format!("return {}", "{".repeat(100_000)), Code::ScriptError),
        (format!("return x{}", " + x".repeat(100_000)), Code::ScriptError),
        (format!("return x{}", ".x".repeat(100_000)), Code::ScriptError),
        ("if x then ".repeat(100_000), Code::ScriptError),
    ] {
        Bench::new().file("F.renderFeature/init.luau", text).list("F").step().assert_only(code, "");
    }
}

/// The crate's dependencies are missing here, so the compiler has other complaints too.
#[test]
fn a_build_that_cannot_unwind_is_refused() {
    let complains = |strategy: &str| {
        let mut rustc = std::process::Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata=-", "-C", strategy, "src/lib.rs"]);
        String::from_utf8_lossy(&rustc.output().unwrap().stderr).contains("framewright needs `panic = \"unwind\"`")
    };
    assert_eq!(["panic=abort", "panic=unwind"].map(complains), [true, false]);
}
