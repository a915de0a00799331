//! A project in which each kind of file decides the colour of one spot.

use std::{fs, io::Cursor, path::PathBuf};

use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage};
use tempfile::TempDir;

pub type Point = [u32; 2];

/// The picture is 320 by 480 pixels, at 100 to a unit, and the panel is to its right.
pub const PICTURE: Point = [320, 480];
pub const SKY: Point = [20, 240];
pub const BLOCK: Point = [160, 240];
pub const TILE: Point = [60, 60];
pub const METAL: Point = [160, 60];
pub const MODEL: Point = [260, 60];
pub const MARK: Point = [160, 140];
pub const MOVER: Point = [270, 140];

pub const SCENE: &str = "size: [320, 480]
tonemap: none
background: [0.2, 0.2, 0.2]
lights: []
cameras:
  main: { position: [0, 0, 10], orthographic: 4.8 }
  close: { position: [0, 0, 0.6], size: [16, 16] }
entities:
  block: { mesh: cube, scale: 0.8, material: Block }
  tile: { mesh: quad, position: [-1, 1.8, 0], scale: 0.6, material: Tile }
  metal: { mesh: quad, position: [0, 1.8, 0], scale: 0.6, material: Metal }
  model: { gltf: ../models/model.gltf, position: [1, 1.8, 0] }
  mover: { mesh: quad, scale: 0.6, material: Block }
RenderFeatures:
  - { feature: Mark }
script: drive.luau
";

/// The line that it prints for each frame lets tests wait for frames.
pub const SCRIPT: &str = "return { update = function(ctx)
    print('frame')
    entity('mover'):setPosition(1.1 + 0.1 * math.sin(ctx.time * 9), 1, 0)
end }";

pub const FEATURE: &str = "local palette = require('@self/palette')
return {
    settings = {
        beacon = { type = 'color', default = { 1, 0, 1 } },
        level = { type = 'float', default = 0, min = 0, max = 1 },
    },
    render = function(ctx)
        ctx.enqueue {
            kind = 'fragment', phase = 'afterTransparent', shader = 'mark',
            properties = { red = if ctx.settings.level > 0.25 then 1 else 0, green = palette.green },
            outputs = { { target = '@scene.shaded', blend = 'alpha' } },
            bounds = { min = { -0.3, 0.7, 0 }, max = { 0.3, 1.3, 0 } },
        }
    end,
}";

pub const SHADER: &str = "import package::levels::GAIN;
fn fragment(in: ScreenData) -> vec4<f32> {
    return vec4(vec3(material.red, material.green, material.blue) * GAIN, 1.0);
}";

pub fn properties(blue: f32) -> String {
    format!("red: {{ type: float }}\ngreen: {{ type: float }}\nblue: {{ type: float, default: {blue} }}")
}

pub fn unlit(color: [f32; 3]) -> String {
    format!("shader: unlit\ncolors: {{ base_color: {color:?} }}")
}

pub fn model(color: [f32; 4]) -> String {
    format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "extensionsUsed": ["KHR_materials_unlit"], "nodes": [{{ "mesh": 0 }}],
        "materials": [{{ "pbrMetallicRoughness": {{ "baseColorFactor": {color:?} }}, "extensions": {{ "KHR_materials_unlit": {{}} }} }}],
        "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "material": 0 }}] }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3 }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}], "buffers": [{{ "uri": "data/corners.bin", "byteLength": 36 }}] }}"#
    )
}

pub fn triangle(x: f32) -> Vec<u8> {
    bytemuck::cast_slice(&[x - 0.4, -0.3, 0.0, x + 0.4, -0.3, 0.0, x, 0.4, 0.0]).to_vec()
}

pub fn png(color: [u8; 3]) -> Vec<u8> {
    encode(RgbImage::from_pixel(2, 2, color.into()).into(), ImageFormat::Png)
}

pub fn panorama(color: [f32; 3]) -> Vec<u8> {
    encode(Rgb32FImage::from_pixel(8, 4, color.into()).into(), ImageFormat::Hdr)
}

fn encode(image: DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.save("scene.yaml", SCENE);
        project.save("drive.luau", SCRIPT);
        project.save("Mark.renderFeature/init.luau", FEATURE);
        project.save("Mark.renderFeature/palette.luau", "return { green = 0 }");
        project.save("mark.shader/shader.wgsl", SHADER);
        project.save("mark.shader/properties.yaml", properties(1.0));
        project.save("levels.wgsl", "const GAIN = 1.0;");
        project.save("Block.material/mat.yaml", unlit([1.0, 0.0, 0.0]));
        project.save("Tile.material/mat.yaml", "shader: unlit\ntextures: { base_color_texture: tile.png }");
        project.save(
            "Metal.material/mat.yaml",
            "shader: pbr\nproperties: { base_color: [0, 1, 1], metallic: 1, roughness: 0.5 }",
        );
        project.save("tile.png", png([200, 100, 50]));
        project.save("../models/model.gltf", model([1.0, 1.0, 0.0, 1.0]));
        project.save("../models/data/corners.bin", triangle(0.0));
        project
    }

    /// A path from the project's root, whose parent is the test's too.
    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("project").join(file)
    }

    /// Empties the file and then writes it, as many editors do.
    pub fn save(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), contents).unwrap();
    }

    /// Writes another file and renames it over this one, as the rest do.
    pub fn save_by_rename(&self, file: &str, contents: impl AsRef<[u8]>) {
        let temporary = format!("{file}.tmp");
        self.save(&temporary, contents);
        fs::rename(self.path(&temporary), self.path(file)).unwrap();
    }
}
