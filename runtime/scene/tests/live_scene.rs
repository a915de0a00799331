//! A scene driven frame by frame, as a window does.
#![allow(clippy::unwrap_used)]

#[path = "../../../vulkan/tests/executor/turn.rs"]
mod turn;

use std::{
    fs,
    path::Path,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use framewright::{Clock, GpuOptions, Renderer, project::write_atomically, schema::Channel};
use framewright_scene::{Lens, LiveScene, Offscreen, Orbit, SceneSource, Viewpoint, scene_json_schema};
use glam::{Vec2, Vec3};
use tempfile::TempDir;

const CAMERA: &str = "size: [8, 8]\ncameras: { main: { orthographic: 4 } }\n";

struct Live {
    offscreen: Offscreen,
    folder: TempDir,
}

impl Live {
    fn open(scene: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("scene.yaml"), format!("{CAMERA}{scene}")).unwrap();
        crate::turn::wait_for_the_layer();
        let gpu = GpuOptions { validate: true, ..GpuOptions::default() };
        Self {
            offscreen: Offscreen::open(&SceneSource::new(folder.path().join("scene.yaml")), Some(&gpu)).unwrap(),
            folder,
        }
    }

    /// Returns whether the scene was loaded again.
    fn save(&mut self, file: &str, contents: impl AsRef<[u8]>) -> bool {
        let path = self.folder.path().canonicalize().unwrap().join(file);
        fs::write(&path, contents).unwrap();
        self.offscreen.scene.reload(&mut self.offscreen.renderer, &[path]).unwrap()
    }

    /// The size of the next frame, and the red in its middle.
    fn look(&mut self, channel: Channel) -> ([u32; 2], f32) {
        self.offscreen.draw(channel, &[0], true).unwrap();
        let pixels = self.offscreen.finish().unwrap().remove(0).pixels;
        let [width, height] = pixels.size;
        (pixels.size, pixels.rgba[(height / 2 * width + width / 2) as usize][0])
    }

    fn errors(&self) -> Vec<String> {
        self.offscreen.renderer.runtime.assets.diagnostics.all().iter().map(ToString::to_string).collect()
    }
}

#[test]
fn size_and_camera_change_between_frames() {
    let mut live = Live::open("entities: { box: { mesh: cube, position: [9, 0, 0], scale: 2 } }");
    assert_eq!(live.look(Channel::Entity), ([8, 8], 0.0));
    live.offscreen.scene.set_size([12, 6]);
    let viewpoint = live.offscreen.scene.cameras_mut()[0].viewpoint_mut();
    (viewpoint.position, viewpoint.target) = (Vec3::new(9.0, 0.0, 5.0), Vec3::X * 9.0);
    assert_eq!(live.look(Channel::Entity), ([12, 6], 1.0));
    assert_eq!(live.errors(), [""; 0]);
}

#[test]
fn a_broken_save_keeps_the_scene_and_the_next_good_one_replaces_it() {
    let mut live = Live::open("background: [1, 1, 1]");
    live.offscreen.scene.set_size([4, 4]);
    assert!(!live.save("notes.txt", "unrelated"));
    assert!(!live.save("scene.yaml", "background: [2, 2"));
    assert_eq!((live.look(Channel::Shaded), live.errors().len()), (([4, 4], 1.0), 1));
    for shadow_size in [16, 32] {
        let lights = "lights: [{ type: directional }]\nentities: { a: { mesh: cube, position: [0, 9, 0] }, b: { mesh: cube, position: [0, -9, 0] } }";
        assert!(live.save("scene.yaml", format!("{CAMERA}background: [3, 3, 3]\nshadowSize: {shadow_size}\n{lights}")));
        assert_eq!((live.look(Channel::Shaded), live.errors()), (([4, 4], 3.0), vec![]));
    }
}

#[test]
fn a_model_reloads_when_a_file_that_it_names_changes() {
    let model = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "corners.bin", "byteLength": 36 }] }"#;
    let triangle = |x: f32| bytemuck::cast_slice(&[x - 2.0, -2.0, 0.0, x + 2.0, -2.0, 0.0, x, 2.0, 0.0]).to_vec();
    let mut live = Live::open("entities: { late: { gltf: late.gltf } }");
    assert!(live.errors()[0].contains("late.gltf"));
    assert!(live.save("late.gltf", model) && live.errors()[0].contains("corners.bin"));
    for (x, entity) in [(0.0, 1.0), (30.0, 0.0)] {
        assert!(live.save("corners.bin", triangle(x)));
        assert_eq!((live.look(Channel::Entity).1, live.errors()), (entity, vec![]));
    }
}

#[test]
fn the_watcher_sees_each_way_of_saving_inside_and_outside_the_project() {
    type Save = fn(&Path, &str);
    let ways: [Save; 3] = [
        |path, text| fs::write(path, text).unwrap(),
        |path, text| write_atomically(path, text.as_bytes()).unwrap(),
        |path, text| {
            fs::rename(path, path.with_extension("bak")).unwrap();
            fs::write(path, text).unwrap();
        },
    ];
    let folder = tempfile::tempdir().unwrap();
    let files = ["Mein Stück/scene.yaml", "Mein Stück/lib/count.luau", "kit/F.renderFeature/init.luau"];
    let [scene, script, feature] = files.map(|file| folder.path().join(file));
    let save_all = |save: Save, number: u32| {
        let listed = r"RenderFeatures: [{ feature: ..\kit\F }]";
        save(&scene, &format!("size: [{number}, 8]\r\nscript: lib\\count.luau\r\n{listed}"));
        save(&script, &format!("return {{ update = function() print({number}) end }}"));
        save(&feature, &format!("return {{ render = function() print({number}) end }}"));
    };
    [&script, &feature].into_iter().for_each(|file| fs::create_dir_all(file.parent().unwrap()).unwrap());
    save_all(ways[0], 1);

    let (source, (sender, printed)) = (SceneSource::new(&scene), mpsc::channel());
    let mut renderer = Renderer::new(source.runtime().unwrap());
    renderer.runtime.set_print(move |line| sender.send(line.to_owned()).unwrap());
    let mut live = LiveScene::open(&mut renderer, source).unwrap();
    let mut wait_for = |number: u32| {
        let start = Instant::now();
        loop {
            live.refresh(&mut renderer).unwrap();
            let scene = live.scene.as_mut().unwrap();
            scene.begin_frame(&mut renderer, Clock::at_60_hz(0)).unwrap().compile().unwrap();
            let seen: Vec<String> = printed.try_iter().chain([scene.size()[0].to_string()]).collect();
            let faults = renderer.runtime.assets.diagnostics.all();
            if seen == vec![number.to_string(); 3] && faults.is_empty() {
                // A feature's own folder is watched from the refresh after it was loaded.
                return drop(live.refresh(&mut renderer).unwrap());
            }
            assert!(start.elapsed() < Duration::from_secs(60), "save {number}: {seen:?} {faults:?}");
            thread::sleep(Duration::from_millis(20));
        }
    };
    wait_for(1);
    for (save, number) in ways.into_iter().zip(2..) {
        save_all(save, number);
        wait_for(number);
    }
}

#[test]
fn the_json_schema_describes_each_key_and_allows_no_other() {
    let schema = scene_json_schema().to_value();
    assert_eq!(schema["additionalProperties"], false);
    let keys = schema["properties"].as_object().unwrap();
    assert!(keys.contains_key("RenderFeatures") && keys.values().all(|key| key["description"].is_string()), "{schema}");
}

#[test]
fn an_orbit_starts_at_its_camera_stops_at_the_poles_and_pans_with_the_pointer() {
    let perspective = Lens::Perspective { fov: 50.0, near: 0.1, far: 100.0 };
    let flat = Lens::Orthographic { height: 7.0, near: 0.1, far: 100.0 };
    let target = Vec3::new(1.0, 2.0, 3.0);
    for (offset, up, pole, lens) in [
        (Vec3::new(3.0, 2.0, 4.0), Vec3::Y, Vec3::Y, perspective),
        (Vec3::Y * 9.0, Vec3::Y, Vec3::Y, flat),
        (Vec3::Y * 9.0, Vec3::NEG_Z, Vec3::Y, perspective),
        (Vec3::new(3.0, -4.0, 2.0), Vec3::Z, Vec3::Z, flat),
    ] {
        let start = Viewpoint { position: target + offset, target, up, lens };
        let mut orbit = Orbit::new(&start);
        assert!(orbit.viewpoint(lens).view().abs_diff_eq(start.view(), 1e-4), "{start:?}");

        orbit.turn(Vec2::new(1.0, 9.0));
        assert!(orbit.viewpoint(lens).position.abs_diff_eq(target + pole * offset.length(), 1e-3), "{start:?}");
        orbit.turn(Vec2::new(0.0, -1.0));
        orbit.magnify(2.0);
        orbit.pan(Vec2::new(0.25, 0.1), lens);
        let moved = orbit.viewpoint(lens);
        let seen = (moved.lens.projection(1.0) * moved.view()).project_point3(target).truncate();
        assert!(seen.abs_diff_eq(Vec2::new(0.5, -0.2), 1e-3), "{start:?} has its target at {seen}");

        for factor in [f32::INFINITY, 0.0] {
            orbit.magnify(factor);
            assert_eq!(orbit.viewpoint(lens).check(), Ok(()));
        }
    }
}

#[test]
fn an_orbit_wins_over_the_script_and_outlives_a_reload() {
    let scene = "entities: { box: { mesh: cube, position: [9, 0, 0], scale: 2 } }\nscript: home.luau";
    let mut live = Live::open("");
    live.save("home.luau", "return { update = function() camera('main'):setTarget(0, 0, 0) end }");
    let camera = &mut live.offscreen.scene.cameras_mut()[0];
    let aside = Viewpoint { position: Vec3::new(9.0, 0.0, 5.0), target: Vec3::X * 9.0, ..*camera.viewpoint() };
    camera.orbit = Some(Orbit::new(&aside));
    assert!(live.save("scene.yaml", format!("{CAMERA}{scene}")));
    assert_eq!((live.look(Channel::Entity).1, live.errors()), (1.0, vec![]));
    live.offscreen.scene.cameras_mut()[0].orbit = None;
    assert_eq!(live.look(Channel::Entity).1, 0.0);
}
