//! Features and files, which need no device.

use std::{
    ffi::CString,
    fs,
    ptr::{null, null_mut},
    time::{Duration, Instant},
};

use crate::*;

unsafe fn frame(session: &Session) -> Vec<String> {
    ok(fw_begin_frame(session.renderer, &FwFrame::default()));
    session.take_log()
}

#[test]
fn a_feature_from_memory_is_created_configured_replaced_and_destroyed() {
    unsafe {
        let session = Session::new(FwRendererDesc { hook_milliseconds: 200, ..Default::default() });
        let (renderer, path, mut feature) = (session.renderer, c"Echo.renderFeature/init.luau", 0);
        let source = |render: &str| {
            format!(
                "return {{ settings = {{ word = {{ type = 'string' }}, n = {{ type = 'int', max = 9 }} }},
                render = function(ctx) {render} end, teardown = function() print('bye') end }}"
            )
        };
        session.insert(path, &source("print(ctx.settings.word .. '\\0' .. ctx.settings.n)"));
        fails(fw_feature_create(renderer, c"Eco".as_ptr(), null(), null_mut()), FW_ERROR_PROJECT, "Eco");
        ok(fw_feature_create(renderer, c"Echo".as_ptr(), c"{ word: é, n: 1 }".as_ptr(), &mut feature));
        assert_eq!(frame(&session), ["é\u{fffd}1"]);

        ok(fw_feature_configure(renderer, feature, cr#"{"n": 2}"#.as_ptr()));
        fails(fw_feature_configure(renderer, feature, c"{ word: x, n: 10 }".as_ptr()), FW_ERROR_PROJECT, "`n`");
        fails(fw_feature_configure(renderer, feature, c"{ n: ".as_ptr()), FW_ERROR_PROJECT, "settings:1");
        assert_eq!(frame(&session), ["é\u{fffd}2"]);

        session.insert(path, &source("while true do end"));
        let log = frame(&session);
        assert!(log.iter().any(|line| line.starts_with("1 script-limit Echo.renderFeature/init.luau:2")), "{log:?}");

        session.insert(path, &source("print(ctx.settings.n)"));
        assert_eq!(frame(&session), ["2"]);
        ok(fw_feature_destroy(renderer, feature));
        assert_eq!(frame(&session), ["bye"]);
    }
}

#[test]
fn a_saved_file_is_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let save = |word: &str| {
        fs::create_dir_all(folder.path().join("Say.renderFeature")).unwrap();
        let source = format!("return {{ render = function() print('{word}') end }}");
        fs::write(folder.path().join("Say.renderFeature/init.luau"), source).unwrap();
    };
    save("one");
    let root = CString::new(folder.path().to_str().unwrap()).unwrap();
    unsafe {
        let missing = FwRendererDesc { folder: c"no such folder".as_ptr(), ..Default::default() };
        fails(fw_renderer_create(&missing, &mut null_mut()), FW_ERROR_PROJECT, "cannot open the project folder");
        let session = Session::new(FwRendererDesc { folder: root.as_ptr(), ..Default::default() });
        ok(fw_feature_create(session.renderer, c"Say".as_ptr(), null(), null_mut()));
        assert_eq!(frame(&session), ["one"]);

        save("two");
        ok(fw_reload_path(session.renderer, c"Say.renderFeature/init.luau".as_ptr()));
        assert_eq!(frame(&session), ["two"]);

        let (mut reloaded, started) = (0, Instant::now());
        ok(fw_hot_reload(session.renderer, null_mut()));
        save("three");
        while reloaded == 0 && started.elapsed() < Duration::from_secs(30) {
            std::thread::sleep(Duration::from_millis(10));
            ok(fw_hot_reload(session.renderer, &mut reloaded));
        }
        assert_eq!(frame(&session), ["three"]);
    }
}

#[test]
fn destroying_a_renderer_runs_teardown_and_reports_its_error() {
    unsafe {
        let mut session = Session::new(Default::default());
        session
            .insert(c"F.renderFeature/init.luau", "return { teardown = function() print('bye') error('stuck') end }");
        ok(fw_feature_create(session.renderer, c"F".as_ptr(), null(), null_mut()));
        assert_eq!(frame(&session), [""; 0]);
        ok(fw_renderer_destroy(std::mem::replace(&mut session.renderer, null_mut())));
        assert_eq!(session.take_log(), ["bye", "1 script-error F.renderFeature/init.luau:1 stuck"]);
    }
}
