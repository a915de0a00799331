//! A scene driven frame by frame, as a window does.
#![allow(clippy::unwrap_used)]

use std::fs;

use framewright::{GpuOptions, schema::Channel};
use framewright_scene::{Offscreen, SceneSource, scene_json_schema};
use glam::Vec3;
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
fn the_json_schema_describes_each_key_and_allows_no_other() {
    let schema = scene_json_schema().to_value();
    assert_eq!(schema["additionalProperties"], false);
    let keys = schema["properties"].as_object().unwrap();
    assert!(keys.contains_key("RenderFeatures") && keys.values().all(|key| key["description"].is_string()), "{schema}");
}
