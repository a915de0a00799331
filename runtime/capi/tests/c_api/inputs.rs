//! What a host gives its materials and shader passes, and what it reads back of a renderer.

use std::ptr::{null, null_mut};

use framewright::ash::vk;
use serde_json::{Value, json};

use crate::{engine::*, executor::resource, frames::*, *};

/// One texel in an image that the renderer's textures know nothing of.
unsafe fn host_texture(session: &Session, clear: [f32; 4]) -> FwHostTexture {
    let (mut resources, mut image, mut view, name) = (null(), 0, vk::ImageView::null(), c"own".as_ptr());
    let desc = FwResourceDesc { name, format: COLOR, width: 1, height: 1, clear, ..Default::default() };
    ok(fw_renderer_resources(session.renderer, &mut resources));
    ok(fw_image_create(resources, &desc, Default::default(), &mut image));
    ok(fw_image_view(resources, image, vk::ImageViewType::TYPE_2D, &mut view));
    FwHostTexture { name, view, format: COLOR, width: 1, height: 1, ..Default::default() }
}

unsafe fn json_from(call: impl FnOnce(FwWriteFn, *mut c_void) -> FwResult) -> Value {
    let mut bytes = Vec::<u8>::new();
    ok(call(Some(collect_bytes), user(&mut bytes)));
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
fn a_material_samples_the_hosts_texture_and_then_its_replacement() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        let (material, mut texture) = (add_square(&session, c"{ shader: unlit }"), 0);
        let passes = c"passes: [{ kind: geometry, phase: afterOpaque, geometry: '@geometry.all' }]";
        ok(fw_set_shader_passes(session.renderer, passes.as_ptr()));
        ok(fw_texture_import(session.renderer, &host_texture(&session, [0.0, 0.5, 0.0, 1.0]), &mut texture));
        ok(fw_material_set_texture(session.renderer, material, c"base_color_texture".as_ptr(), texture));
        assert_eq!(whole_frame(&mut engine, &session), in_the_square([1.0, 0.5, 0.0, 1.0]));

        let blue = host_texture(&session, [0.0, 0.0, 0.25, 1.0]);
        let import = |desc: FwHostTexture| fw_texture_import(session.renderer, &desc, &mut texture.clone());
        fails(import(FwHostTexture { cube: 1, ..blue }), FW_ERROR_PROJECT, "does not fit the slots");
        fails(import(FwHostTexture { view: vk::ImageView::null(), ..blue }), FW_ERROR_PROJECT, "has no view");
        ok(import(blue));
        assert_eq!(whole_frame(&mut engine, &session), in_the_square([1.0, 0.0, 0.25, 1.0]));
        ok(fw_texture_release(session.renderer, texture));
        assert_eq!(whole_frame(&mut engine, &session), in_the_square([2.0, 1.0, 1.0, 1.0]));

        let get =
            |write, user| fw_material_get_property(session.renderer, material, c"base_color".as_ptr(), write, user);
        assert_eq!(json_from(get), json!([1.0, 1.0, 1.0, 1.0]));
    }
}

#[test]
fn a_shader_pass_reads_the_hosts_resource_and_texture_and_its_channel_is_read_back() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        session.insert(c"sum.shader/properties.yaml", "{ a: { type: texture }, b: { type: texture } }");
        session.insert(
            c"sum.shader/shader.wgsl",
            "fn fragment(in: ScreenData) -> vec4f { return textureLoad(a, vec2(0), 0) + textureLoad(b, vec2(0), 0); }",
        );
        let mask =
            FwResourceDesc { name: c"mask".as_ptr(), format: COLOR, clear: [0.0, 2.0, 0.0, 0.0], ..Default::default() };
        let mut texture = 0;
        ok(fw_texture_import(session.renderer, &host_texture(&session, [0.0, 0.0, 3.0, 0.0]), &mut texture));
        ok(fw_name_texture(session.renderer, c"lut".as_ptr(), texture));
        ok(fw_name_resource(session.renderer, &mask));
        let passes = c"passes:
          - { kind: fragment, phase: afterOpaque, shader: sum, inputs: { a: mask, b: lut }, outputs: ['@scene.shaded'] }";
        ok(fw_set_shader_passes(session.renderer, passes.as_ptr()));

        let ticket = std::cell::Cell::new(0);
        let commands = begin(&mut engine, &session, |_, graph| {
            let other = FwResourceDesc { format: vk::Format::R32_UINT, ..mask };
            fails(
                fw_graph_resource(graph, &other, &mut 0),
                FW_ERROR_INVALID,
                "is not what `fw_name_resource` described",
            );
            resource(graph, mask);
            ok(fw_graph_output(graph, 0, FwChannel::SHADED, ticket.as_ptr()));
        });
        let take = || {
            let (mut width, mut height, mut bytes) = (9, 9, Vec::<u8>::new());
            ok(fw_take_pixels(
                session.renderer,
                ticket.get(),
                &mut width,
                &mut height,
                Some(collect_bytes),
                user(&mut bytes),
            ));
            (width, height, bytes)
        };
        ok(fw_record(session.renderer, commands));
        assert_eq!(take(), (0, 0, vec![]));
        engine.end(&session);
        assert_eq!(take(), (4, 4, [1.0_f32, 2.0, 3.0, 0.0].map(f32::to_ne_bytes).concat().repeat(16)));
    }
}

#[test]
fn a_renderers_frame_stops_at_the_hosts_cut() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host(&engine);
        let commands = begin(&mut engine, &session, |engine, graph| {
            ok(fw_graph_cut(
                graph,
                &FwCut { name: c"ours".as_ptr(), user: session.renderer.cast(), ..Default::default() },
            ));
            engine.declare_readback(graph);
        });
        fails(fw_record(session.renderer, commands), FW_ERROR_INVALID, "`fw_record_to_cut`");
        let steps = [(); 2].map(|()| {
            let mut progress = FwProgress::default();
            ok(fw_record_to_cut(session.renderer, commands, &mut progress));
            (progress.at_cut, progress.user)
        });
        assert_eq!(steps, [(1, session.renderer.cast()), (0, null_mut())]);
        assert_eq!(engine.end(&session), [[1.0, 0.0, 0.0, 0.0]; 16]);
    }
}

#[test]
fn a_feature_that_is_built_in_the_background_draws_once_it_is_ready() {
    unsafe {
        let mut engine = Engine::new();
        let session = graph_host_with(FwRendererDesc { device: engine.device, threads: &3, ..Default::default() });
        ok(fw_set_options(session.renderer, &FwOptions { background_builds: 1, ..Default::default() }));
        let (mut feature, mut ready) = (0, 0);
        ok(fw_feature_find(session.renderer, c"Red".as_ptr(), &mut feature));
        assert_eq!(whole_frame(&mut engine, &session), [[0.0; 4]; 16]);
        let started = std::time::Instant::now();
        while ready == 0 {
            assert!(started.elapsed().as_secs() < 60);
            whole_frame(&mut engine, &session);
            ok(fw_feature_is_ready(session.renderer, feature, &mut ready));
        }
        assert_eq!(whole_frame(&mut engine, &session), [[1.0, 0.0, 0.0, 0.0]; 16]);
    }
}

#[test]
fn features_are_listed_with_their_settings() {
    unsafe extern "C" fn note(list: *mut c_void, it: *const FwFeatureInfo) {
        (*list.cast::<Vec<String>>()).push(format!(
            "{} {} {}",
            string((*it).name),
            string((*it).values),
            (*it).running
        ));
    }
    unsafe {
        let session = Session::new(Default::default());
        session
            .insert(c"Line.renderFeature/init.luau", "return { settings = { width = { type = 'float', max = 4 } } }");
        let schema = json_from(|write, user| fw_feature_schema(session.renderer, c"Line".as_ptr(), write, user));
        assert_eq!((&schema["width"]["type"], &schema["width"]["max"]), (&json!("float"), &json!(4.0)));
        ok(fw_feature_create(session.renderer, c"Line".as_ptr(), c"width: 2.5".as_ptr(), null_mut()));
        ok(fw_begin_frame(session.renderer, &FwFrame::default()));
        let mut listed = Vec::<String>::new();
        ok(fw_visit_features(session.renderer, Some(note), user(&mut listed)));
        assert_eq!(listed, [r#"Line {"width":2.5} 1"#]);
    }
}
