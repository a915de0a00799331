//! What a script declares. Whatever `ctx.enqueue` accepts must compile to a plan that passes the checker.

use std::{cell::RefCell, time::Duration};

use framewright::{
    Camera, Clock, Renderer,
    feature::{FeatureRef, Runtime},
    glam::Mat4,
    project::Project,
    schema::{Channel, Code, Limits},
};

use crate::{graph::check_plan, input::in_repository};

fn renderer() -> Renderer {
    let mut project = Project::open(in_repository("runtime/core/tests/chaos")).unwrap();
    project.insert("Fuzzed.renderFeature/init.luau", include_str!("enqueue.luau"));
    let limits = Limits { hook_time: Duration::from_secs(60), ..Limits::default() };
    let mut renderer = Renderer::new(Runtime::new(project, limits));
    let camera = |(name, size)| Camera::new(name, size, Mat4::IDENTITY, Mat4::IDENTITY);
    renderer.scene.cameras = [("main", [8, 6]), ("map", [1, 3])].map(camera).into();
    renderer
}

pub fn run(bytes: &[u8]) {
    thread_local!(static RENDERER: RefCell<Renderer> = RefCell::new(renderer()));
    RENDERER.with_borrow_mut(|renderer| {
        let choices = [("choices", bytes.iter().map(|&byte| u32::from(byte)).collect())];
        let feature = renderer.runtime.create_feature(&FeatureRef::Name("Fuzzed".into()), &choices).unwrap();
        let mut frame = renderer.begin_frame(Clock::at_60_hz(0), &[]).unwrap();
        (0..2).for_each(|camera| frame.output(camera, Channel::Shaded).unwrap());
        frame.compile().unwrap();
        renderer.submit().unwrap();
        check_plan(&renderer.dump());
        renderer.runtime.destroy_feature(feature);
        renderer.runtime.assets.diagnostics.forget(|found| {
            assert_ne!(found.code, Code::ScriptError, "{found}");
            true
        });
    });
}
