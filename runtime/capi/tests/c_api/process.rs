//! What a host may do to its process and its threads. `./x hosts` links the static library beside another Lua.

use std::{
    env,
    ffi::{CString, c_int},
    fs,
    path::Path,
    process::Command,
    ptr::{null, null_mut},
    thread,
    time::{Duration, Instant},
};

use crate::{engine::*, frames::*, *};

/// Runs the calling test again in a process of its own, and `test` only there. Both get the same empty folder.
fn alone(prepare: impl FnOnce(&mut Command, &Path), test: impl FnOnce(&Path)) {
    const FOLDER: &str = "FRAMEWRIGHT_TEST_FOLDER";
    if let Some(folder) = env::var_os(FOLDER) {
        return test(folder.as_ref());
    }
    let (mut again, folder) = (Command::new(env::current_exe().unwrap()), tempfile::tempdir().unwrap());
    prepare(again.args(["--exact", thread::current().name().unwrap()]).env(FOLDER, folder.path()), folder.path());
    let output = again.output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "{}\n{out}\n{err}", output.status);
}

unsafe fn add_feature(session: &Session, name: &str, render: &str) {
    let [path, name] = [format!("{name}.renderFeature/init.luau"), name.into()].map(|text| CString::new(text).unwrap());
    session.insert(&path, &format!("return {{ render = function(ctx) {render} end }}"));
    ok(fw_feature_create(session.renderer, name.as_ptr(), null(), null_mut()));
}

/// Two features that each work long enough to be run in parallel from the second frame on, and then print `text`.
unsafe fn add_busy_features(session: &Session, text: &str) {
    for name in ["A", "B"] {
        add_feature(session, name, &format!("for i = 1, 1e5 do math.noise(i) end print({text})"));
    }
}

unsafe fn two_frames(session: &Session) -> Vec<String> {
    (0..2).for_each(|_| ok(fw_begin_frame(session.renderer, &FwFrame::default())));
    session.take_log()
}

#[test]
fn numbers_and_letters_are_the_same_in_german() {
    let make_locale = |test: &mut Command, folder: &Path| {
        let made = Command::new("localedef").args(["-i", "de_DE", "-f", "ISO-8859-1"]).arg(folder.join("de")).status();
        assert!(made.unwrap().success(), "it needs Debian's `locales`");
        test.env("LOCPATH", folder);
    };
    alone(make_locale, |_| unsafe {
        assert!(!libc::setlocale(libc::LC_ALL, c"de".as_ptr()).is_null());
        let session = Session::new(FwRendererDesc { threads: &3, ..Default::default() });
        add_busy_features(&session, r"0.5, tonumber('1.5'), ('%.1f'):format(2.5), ('\228'):upper():byte()");
        assert_eq!(two_frames(&session), ["0.5\t1.5\t2.5\t228"; 4]);
        assert_eq!(libc::strtod(c"0,5".as_ptr(), null_mut()), 0.5, "the host keeps its locale");
    });
}

#[test]
#[cfg(target_arch = "x86_64")]
fn traps_rounding_and_flushing_to_zero_change_nothing_and_stay_as_they_were() {
    const ALL_TRAPS: c_int = 0x3d;
    const ROUND_UP: c_int = 0x800;
    const FLUSH_TO_ZERO: u32 = 0x8040;

    /// The C library's `fenv_t`, which ends with SSE's register.
    type Environment = [u32; 8];

    unsafe extern "C" {
        fn feenableexcept(traps: c_int) -> c_int;
        fn fesetround(direction: c_int) -> c_int;
        fn fegetenv(into: &mut Environment) -> c_int;
        fn fesetenv(from: &Environment) -> c_int;
    }
    let test = |_: &Path| unsafe {
        let (mut engine, camera) = (Engine::new(), camera());
        let session = graph_host_with(FwRendererDesc { device: engine.device, threads: &3, ..Default::default() });
        let commands = engine.gpu.begin().unwrap();
        let [mut usual, mut strict, mut after] = [Environment::default(); 3];
        fegetenv(&mut usual);
        fegetenv(&mut strict);
        strict[7] |= FLUSH_TO_ZERO;
        fesetenv(&strict);
        fesetround(ROUND_UP);
        feenableexcept(ALL_TRAPS);
        fegetenv(&mut strict);

        ok(fw_set_cameras(session.renderer, &camera, 1));
        add_busy_features(&session, "0 / ctx.time, 1 / ctx.time, 1 / (ctx.time + 3), (ctx.time + 1e-308) / 100");
        let log = two_frames(&session);
        ok(fw_record(session.renderer, commands));
        fegetenv(&mut after);
        fesetenv(&usual);
        assert_eq!(log, ["nan\tinf\t0.3333333333333333\t1e-310"; 4]);
        assert_eq!([after[0], after[7]], [strict[0], strict[7]]);
    };
    alone(|_, _| {}, test);
}

#[test]
fn a_thread_or_a_fiber_of_64_kib_is_enough() {
    let work = |device: usize, commands| unsafe {
        let session = graph_host_with(FwRendererDesc { device: device as _, threads: &0, ..Default::default() });
        let nested = CString::new("[".repeat(100)).unwrap();
        fails(fw_set_shader_passes(session.renderer, nested.as_ptr()), FW_ERROR_PROJECT, "");
        add_square(&session, c"{ shader: pbr }");
        let passes = c"passes: [{ kind: geometry, phase: afterOpaque, geometry: '@geometry.all' }]";
        ok(fw_set_shader_passes(session.renderer, passes.as_ptr()));
        add_feature(&session, "Deep", "local function dive() return (('a'):gsub('a', dive)) end dive()");
        assert!(two_frames(&session).concat().contains("nest too deeply"));
        ok(fw_record(session.renderer, commands));
        ok(fw_discard_frame(session.renderer));
    };
    let test = |_: &Path| unsafe {
        let mut engine = Engine::new();
        let (device, commands) = (engine.device as usize, engine.gpu.begin().unwrap());
        thread::Builder::new().stack_size(64 << 10).spawn(move || work(device, commands)).unwrap().join().unwrap();
        // A job system makes its fibers first, which puts them above the stacks of its threads.
        let (fiber, commands) = (corosensei::stack::DefaultStack::new(64 << 10).unwrap(), engine.gpu.begin().unwrap());
        thread::spawn(move || corosensei::on_stack(fiber, || work(device, commands))).join().unwrap();
    };
    alone(|_, _| {}, test);
}

#[test]
fn a_process_that_is_suspended_loses_no_feature() {
    let test = |_: &Path| unsafe {
        let session = Session::new(Default::default());
        let render = "repeat local before = os.clock() for _ = 1, 1e5 do end until os.clock() - before > 1 print('on')";
        add_feature(&session, "Patient", render);
        // The first stop may come before the hook has begun, or between two of its rounds.
        let stops = "for _ in 1 2; do sleep 0.2; kill -STOP $PPID; sleep 1.2; kill -CONT $PPID; done";
        let mut terminal = Command::new("sh").args(["-c", stops]).spawn().unwrap();
        ok(fw_begin_frame(session.renderer, &FwFrame::default()));
        terminal.wait().unwrap();
        assert_eq!(session.take_log(), ["on"]);
    };
    alone(|_, _| {}, test);
}

/// A thread that has been joined can stay on the kernel's list for a moment.
#[track_caller]
fn assert_threads(expected: usize) {
    let (count, asked) = (|| fs::read_dir("/proc/self/task").unwrap().count(), Instant::now());
    while count() > expected && asked.elapsed() < Duration::from_secs(2) {
        thread::yield_now();
    }
    assert_eq!(count(), expected);
}

#[test]
fn a_renderer_starts_no_more_threads_than_it_may_and_none_outlives_it() {
    let test = |folder: &Path| unsafe {
        let (mut engine, folder) = (Engine::new(), CString::new(folder.to_str().unwrap()).unwrap());
        engine.gpu.begin().and_then(|_| engine.gpu.submit()).and_then(|()| engine.gpu.wait()).unwrap();
        let before = fs::read_dir("/proc/self/task").unwrap().count();
        for (threads, started) in [(0, 0), (1, 1), (2, 1), (5, 5)] {
            let desc = FwRendererDesc { device: engine.device, folder: folder.as_ptr(), ..Default::default() };
            let session = graph_host_with(FwRendererDesc { threads: &threads, ..desc });
            add_busy_features(&session, "'busy'");
            assert_eq!(two_frames(&session), ["busy"; 4]);
            assert_threads(before + started);
            let watching = fw_hot_reload(session.renderer, null_mut());
            assert_eq!(watching, if threads == 0 { FW_ERROR_INVALID } else { FW_OK });
            drop(session);
            assert_threads(before);
        }
    };
    alone(|_, _| {}, test);
}
