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

        let [ticket, early] = [0; 2].map(std::cell::Cell::new);
        let commands = begin(&mut engine, &session, |_, graph| {
            let other = FwResourceDesc { format: vk::Format::R32_UINT, ..mask };
            fails(
                fw_graph_resource(graph, &other, &mut 0),
                FW_ERROR_INVALID,
                "is not what `fw_name_resource` described",
            );
            resource(graph, mask);
            let probe = FwProbe { name: c"@scene.shaded".as_ptr(), after: c"sum".as_ptr(), ..Default::default() };
            ok(fw_graph_read_back(graph, 0, &probe, early.as_ptr()));
            ok(fw_graph_output(graph, 0, FwChannel::SHADED, ticket.as_ptr()));
        });
        let take = |ticket| {
            let (mut width, mut height, mut bytes) = (9, 9, Vec::<u8>::new());
            ok(fw_take_pixels(
                session.renderer,
                ticket,
                &mut width,
                &mut height,
                Some(collect_bytes),
                user(&mut bytes),
            ));
            (width, height, bytes)
        };
        ok(fw_record(session.renderer, commands));
        assert_eq!(take(ticket.get()), (0, 0, vec![]));
        engine.end(&session);
        let all = |red: f32| (4, 4, [red, 2.0, 3.0, 0.0].map(f32::to_ne_bytes).concat().repeat(16));
        assert_eq!([take(early.get()), take(ticket.get())], [all(0.0), all(1.0)]);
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

#[test]
fn a_feature_draws_a_model_that_the_host_reads() {
    unsafe extern "C" fn load(_: *mut c_void, path: *const c_char, model: *mut FwModel) -> *const c_char {
        if !string(path).ends_with("corner.glb") {
            return c"it is upside down".as_ptr();
        }
        let positions = [[-2.0f32, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 2.0, 0.0], [-2.0, 2.0, 0.0]];
        let indices = [0, 1, 2, 0, 2, 3];
        let data = FwMeshData { vertex_count: 4, indices: indices.as_ptr(), index_count: 6, ..Default::default() };
        ok(fw_model_set_mesh(model, &FwMeshData { positions: positions.as_ptr().cast(), ..data }));
        null()
    }
    unsafe {
        let (mut engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
        ["corner.glb", "other.glb"].iter().for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
        let root = std::ffi::CString::new(folder.path().to_str().unwrap()).unwrap();
        let session =
            graph_host_with(FwRendererDesc { device: engine.device, folder: root.as_ptr(), ..Default::default() });
        ok(fw_set_model_loader(session.renderer, Some(load), null_mut()));
        let script = "return { render = function(ctx)
            ctx.enqueue { kind = 'geometry', phase = 'afterOpaque', shader = 'unlit', mesh = 'corner.glb' } end }";
        session.insert(c"Model.renderFeature/init.luau", script);
        ok(fw_feature_create(session.renderer, c"Model".as_ptr(), null(), null_mut()));
        assert_eq!(whole_frame(&mut engine, &session), in_the_square([2.0, 1.0, 1.0, 1.0]));

        session.insert(c"Model.renderFeature/init.luau", &script.replace("corner", "other"));
        begin(&mut engine, &session, |engine, graph| engine.declare_readback(graph));
        assert!(session.take_log().concat().contains("`other.glb`: it is upside down"));
    }
}

#[test]
fn channels_have_samples_layers_and_a_render_size_and_a_still_frame_is_unchanged() {
    unsafe extern "C" fn note(sizes: *mut c_void, pass: *const FwPassContext) -> u32 {
        (*sizes.cast::<Vec<[u32; 2]>>()).push((*pass).viewport);
        1
    }
    unsafe {
        let mut engine = Engine::new();
        let (session, mut sizes) = (graph_host(&engine), Vec::<[u32; 2]>::new());
        let (format, samples) = (vk::Format::R16G16B16A16_SFLOAT, vk::SampleCountFlags::TYPE_4);
        let shaded = FwChannelDesc { channel: FwChannel::SHADED, format, transient: 1, ..Default::default() };
        let shaded = FwChannelDesc { samples, camera_layers: 1, ..shaded };
        let flat = FwChannelDesc { channel: FwChannel::NORMAL, camera_layers: 0, ..shaded };
        fails(
            fw_set_channels(session.renderer, [shaded, flat].as_ptr(), 2, null(), 0),
            FW_ERROR_INVALID,
            "or for none",
        );
        ok(fw_set_channels(session.renderer, &shaded, 1, null(), 0));
        let eyes = [c"left", c"right"].map(|name| FwCamera {
            name: name.as_ptr(),
            render_width: 3,
            render_height: 2,
            ..camera()
        });
        ok(fw_set_cameras(session.renderer, eyes.as_ptr(), 2));

        let pass =
            FwNativePass { name: c"own".as_ptr(), record: Some(note), user: user(&mut sizes), ..Default::default() };
        let unchanged = [(); 4].map(|()| {
            let commands = begin(&mut engine, &session, |_, graph| {
                let mut target = FwUse { usage: FwUsage::COLOR, ..Default::default() };
                ok(fw_graph_channel(graph, FwChannel::SHADED, &mut target.resource));
                ok(fw_graph_pass(graph, &FwNativePass { uses: &target, use_count: 1, keep: 1, ..pass }));
            });
            let mut unchanged = 9;
            ok(fw_frame_is_unchanged(session.renderer, &mut unchanged));
            ok(fw_record(session.renderer, commands));
            engine.end(&session);
            unchanged
        });
        assert_eq!((unchanged[0], unchanged[3], sizes), (0, 1, vec![[3, 2]; 8]));
        let dump = json_from(|write, user| fw_dump(session.renderer, write, user));
        let shared = dump["once"]["resources"].as_array().unwrap().iter().find(|it| it["name"] == "@scene.shaded");
        assert!(shared.unwrap()["bytes"].as_u64().unwrap() >= 4 * 4 * 8 * 4 * 2);
    }
}

#[test]
fn a_survey_pictures_what_a_pass_wrote() {
    unsafe extern "C" fn note(list: *mut c_void, it: *const FwGlimpse) {
        let FwGlimpse { name, nan, picture, picture_size, .. } = *it;
        (*list.cast::<Vec<String>>()).push(format!("{} {picture_size:?} {} {}", string(name), *picture, nan.is_null()));
    }
    unsafe {
        let mut engine = Engine::new();
        let (session, mut taken, mut seen) = (graph_host(&engine), 0, Vec::<String>::new());
        let survey = FwSurvey { picture_side: 2, finds_nan: 1, ..Default::default() };
        let commands = begin(&mut engine, &session, |_, graph| {
            fails(fw_graph_survey(graph, &FwSurvey { original: session.renderer, ..survey }), FW_ERROR_BUSY, "");
            ok(fw_graph_survey(graph, &survey));
        });
        ok(fw_record(session.renderer, commands));
        engine.end(&session);
        ok(fw_take_survey(session.renderer, &mut taken, Some(note), user(&mut seen)));
        assert_eq!((taken, seen), (1, vec!["@scene.shaded [2, 2] 1 true".to_owned()]));
    }
}
