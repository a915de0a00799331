//! Writes a project, runs the binary on it and reads back what it made.

use std::{
    collections::BTreeMap,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

/// The size of a project's cameras, unless a test sets another.
pub const SIZE: [u32; 2] = [40, 30];
/// What every pixel of a new project holds, in each colour component.
pub const SKY: f32 = 0.5;
/// Looks down −Z from `z = 10` at x from −4 to 4 and y from −3 to 3, so a unit is five pixels.
pub const FLAT_ON: &str = "position: [0, 0, 10], target: [0, 0, 0], orthographic: 6, near: 1, far: 50";

/// Passes that every project can enqueue. Each helper takes a table of further `ctx.enqueue` fields.
const PRELUDE: &str = r#"
local function enqueue(ctx, pass, more)
    for key, value in more or {} do pass[key] = value end
    pass.kind, pass.phase = pass.kind or "fragment", pass.phase or "afterLighting"
    ctx.enqueue(pass)
end
local fx = { enqueue = enqueue }
function fx.paint(ctx, color, blend, more)
    enqueue(ctx, { shader = "paint", properties = { color = color }, outputs = { { target = "@scene.shaded", blend = blend } } }, more)
end
function fx.affine(ctx, from, to, gain, lift, more)
    local output = if type(to) == "table" and rawget(to, "target") then to else { target = to }
    enqueue(ctx, { shader = "affine", inputs = { from_image = from }, properties = { gain = gain, lift = lift }, outputs = { output } }, more)
end
function fx.grade(ctx, gain, lift, more) fx.affine(ctx, "@scene.shaded", "@scene.shaded", gain, lift, more) end
return fx
"#;

/// A folder with a scene that starts empty, untonemapped and seen [`FLAT_ON`] by the camera `main`.
pub struct Project {
    folder: TempDir,
    keys: BTreeMap<String, String>,
    cameras: Vec<(String, String)>,
    entities: Vec<(String, String)>,
    features: Vec<String>,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut project = Self { folder, keys: BTreeMap::new(), cameras: vec![], entities: vec![], features: vec![] };
        project.set("size", &format!("{SIZE:?}")).set("background", &format!("{:?}", [SKY; 3])).set("tonemap", "none");
        project.camera("main", FLAT_ON).write("fx.luau", PRELUDE);
        project.post("paint", "color: { type: vec4 }", "return material.color;");
        project.post(
            "affine",
            "from_image: { type: texture }\ngain: { type: float }\nlift: { type: float }",
            "let seen = textureSampleLevel(from_image, from_image_sampler, in.uv, 0.0).rgb;
            return vec4(seen * material.gain + material.lift, 1.0);",
        );
        project
    }

    /// A path in the project, whose root has a parent that tests may also write to.
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join("project").join(file)
    }

    pub fn write(&mut self, file: &str, contents: impl AsRef<[u8]>) -> &mut Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), contents).unwrap();
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// Sets a top-level key of the scene to a YAML value.
    pub fn set(&mut self, key: &str, value: &str) -> &mut Self {
        self.keys.insert(key.into(), value.into());
        self
    }

    /// Adds or replaces a camera.
    pub fn camera(&mut self, name: &str, fields: &str) -> &mut Self {
        match self.cameras.iter_mut().find(|(known, _)| known == name) {
            Some(camera) => camera.1 = fields.into(),
            None => self.cameras.push((name.into(), fields.into())),
        }
        self
    }

    pub fn entity(&mut self, id: &str, fields: &str) -> &mut Self {
        self.entities.push((id.into(), fields.into()));
        self
    }

    /// Adds an entity whose material, of the same name, is an unlit `color`.
    pub fn solid(&mut self, id: &str, color: [f32; 3], fields: &str) -> &mut Self {
        self.material(id, &format!("shader: unlit\ncolors: {{ base_color: {color:?} }}"));
        self.entity(id, &format!("material: {id}, {fields}"))
    }

    pub fn material(&mut self, name: &str, yaml: &str) -> &mut Self {
        self.write(&format!("{name}.material/mat.yaml"), yaml)
    }

    pub fn shader(&mut self, name: &str, properties: &str, wgsl: &str) -> &mut Self {
        let folder = format!("{name}.{}", if wgsl.contains("@compute") { "computeShader" } else { "shader" });
        self.write(&format!("{folder}/properties.yaml"), properties).write(&format!("{folder}/shader.wgsl"), wgsl)
    }

    /// A post-process shader whose `body` starts on line 2.
    pub fn post(&mut self, name: &str, properties: &str, body: &str) -> &mut Self {
        self.shader(name, properties, &format!("fn fragment(in: ScreenData) -> vec4<f32> {{\n{body}\n}}\n"))
    }

    /// Lists a feature whose `render` hook has this body, from line 2. `fx` holds the helpers of [`PRELUDE`].
    pub fn feature(&mut self, name: &str, render: &str) -> &mut Self {
        self.feature_table(name, "", &format!("render = function(ctx) --\n{render}\nend"))
    }

    /// Lists a feature with these `settings`, whose table has these `fields`, from line 1.
    pub fn feature_table(&mut self, name: &str, settings: &str, fields: &str) -> &mut Self {
        self.features.push(format!("{{ feature: {name}, settings: {{ {settings} }} }}"));
        self.write(
            &format!("{name}.renderFeature/init.luau"),
            format!("local fx = require('./fx') return {{ {fields} }}"),
        )
    }

    /// Gives the scene a script whose `update` has this body, from line 2.
    pub fn script(&mut self, update: &str) -> &mut Self {
        self.write("play.luau", format!("return {{ update = function(ctx)\n{update}\nend }}"))
            .set("script", "play.luau")
    }

    /// Writes `scene.yaml`, which every run does first.
    pub fn save(&self) {
        let mut text: String =
            self.keys.iter().fold(String::new(), |text, (key, value)| text + key + ": " + value + "\n");
        for (section, entries) in [("cameras", &self.cameras), ("entities", &self.entities)] {
            writeln!(text, "{section}:").unwrap();
            entries.iter().for_each(|(name, fields)| writeln!(text, "  {name}: {{ {fields} }}").unwrap());
        }
        writeln!(text, "RenderFeatures: [{}]", self.features.join(", ")).unwrap();
        fs::write(self.path("scene.yaml"), text).unwrap();
    }

    /// Runs the binary in the project with these space-separated `arguments`, expecting this exit `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Printed {
        self.execute(arguments, status, &[])
    }

    /// Like [`Project::run`], where Vulkan finds no driver.
    #[track_caller]
    pub fn run_without_gpu(&self, arguments: &str, status: i32) -> Printed {
        self.execute(arguments, status, &["VK_ICD_FILENAMES", "VK_DRIVER_FILES"])
    }

    #[track_caller]
    fn execute(&self, arguments: &str, status: i32, pointing_nowhere: &[&str]) -> Printed {
        self.save();
        let mut command = Command::new(env!("CARGO_BIN_EXE_framewright"));
        // Wine hides the system's layers from a program, so `./x windows` puts validation beneath it instead.
        let is_validated = std::env::var_os("FRAMEWRIGHT_VALIDATED_OUTSIDE").is_some();
        let words = arguments.split_whitespace().filter(|&word| !(is_validated && word == "--validate"));
        command.args(words).current_dir(self.path(""));
        command.env("XDG_CACHE_HOME", self.folder.path().join("cache"));
        command.envs(pointing_nowhere.iter().map(|name| (name, self.path("no-driver.json"))));
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "framewright {arguments}\n{out}\n{err}");
        Printed { out, err }
    }

    /// The diagnostics of `check`.
    #[track_caller]
    pub fn check(&self, path: &str, status: i32) -> Vec<Value> {
        let printed = self.run_without_gpu(&format!("check {path} --format json"), status);
        list(&serde_json::from_str::<Value>(&printed.out).unwrap()["diagnostics"]).to_vec()
    }

    /// Draws one frame of `scene.yaml`, which must be free of errors and equal its reference.
    #[track_caller]
    pub fn render(&self) -> Frame {
        self.render_with("")
    }

    /// Like [`Project::render`], with more options.
    #[track_caller]
    pub fn render_with(&self, options: &str) -> Frame {
        self.render_both(&format!("scene.yaml {options}"), 0)
    }

    /// Draws optimised and with `--reference`, and checks that the two agree.
    #[track_caller]
    pub fn render_both(&self, arguments: &str, status: i32) -> Frame {
        let frame = self.render_once(arguments, status);
        let reference = self.render_once(&format!("{arguments} --reference"), status);
        assert!(frame.image == reference.image, "the optimised frame differs from the reference");
        frame
    }

    /// Draws under validation. The channel is `@scene.shaded` unless `arguments` name another.
    #[track_caller]
    pub fn render_once(&self, arguments: &str, status: i32) -> Frame {
        let channel = if arguments.contains("--channel") { "" } else { "--channel @scene.shaded" };
        let printed =
            self.run(&format!("render {arguments} {channel} --validate -o out.exr --report out.json"), status);
        let frame = Frame { image: Picture::open(&self.path("out.exr")), dump: self.json("out.json"), printed };
        assert_eq!(frame.diagnostics("vulkan-validation"), [&Value::Null; 0]);
        list(&frame.dump["cameras"]).iter().for_each(|camera| assert_memory_is_private(list(&camera["resources"])));
        frame
    }
}

pub struct Printed {
    pub out: String,
    pub err: String,
}

#[derive(PartialEq)]
pub struct Picture(pub image::Rgba32FImage);

impl Picture {
    pub fn open(path: &Path) -> Self {
        Self(image::open(path).unwrap().into_rgba32f())
    }

    pub fn rgb(&self, x: u32, y: u32) -> [f32; 3] {
        let [r, g, b, _] = self.0[(x, y)].0;
        [r, g, b]
    }

    pub fn middle(&self) -> [f32; 3] {
        self.rgb(self.0.width() / 2, self.0.height() / 2)
    }

    /// The pixel that shows this point of the world to a camera [`FLAT_ON`].
    pub fn at(&self, x: f32, y: f32) -> [f32; 3] {
        self.rgb(((x + 4.0) * 5.0) as u32, ((3.0 - y) * 5.0) as u32)
    }

    /// The pixels whose red passes `test`, row by row.
    pub fn mask(&self, test: impl Fn(f32) -> bool) -> Vec<(u32, u32)> {
        self.0.enumerate_pixels().filter(|(_, _, pixel)| test(pixel[0])).map(|(x, y, _)| (x, y)).collect()
    }

    #[track_caller]
    pub fn assert_all(&self, rgb: [f32; 3]) {
        self.0.enumerate_pixels().for_each(|(x, y, _)| assert_near(self.rgb(x, y), rgb, 0.004));
    }

    #[track_caller]
    pub fn assert_grey(&self, value: f32) {
        self.assert_all([value; 3]);
    }
}

/// What one `render` made.
pub struct Frame {
    pub image: Picture,
    pub dump: Value,
    pub printed: Printed,
}

impl Frame {
    pub fn camera(&self, name: &str) -> &Value {
        list(&self.dump["cameras"]).iter().find(|camera| camera["name"] == name).unwrap()
    }

    pub fn passes(&self, camera: &str, name: &str) -> Vec<&Value> {
        list(&self.camera(camera)["passes"]).iter().filter(|pass| pass["name"] == name).collect()
    }

    /// The status of each of `main`'s passes of this name.
    pub fn statuses(&self, name: &str) -> Vec<&str> {
        self.passes("main", name).iter().map(|pass| pass["status"].as_str().unwrap()).collect()
    }

    pub fn diagnostics(&self, code: &str) -> Vec<&Value> {
        list(&self.dump["diagnostics"]).iter().filter(|diagnostic| diagnostic["code"] == code).collect()
    }

    pub fn lines(&self) -> Vec<&str> {
        self.printed.out.lines().collect()
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// Checks that there is one diagnostic, at this `file:line`, and that its message has each of `words`.
#[track_caller]
pub fn assert_only(diagnostics: &[impl std::borrow::Borrow<Value> + std::fmt::Debug], place: &str, words: &[&str]) {
    let [found] = diagnostics else { panic!("expected one diagnostic at {place}: {diagnostics:#?}") };
    let found = found.borrow();
    assert_eq!(
        format!("{}:{}", found["file"].as_str().unwrap(), found["line"].as_u64().unwrap_or(0)),
        place,
        "{found}"
    );
    words.iter().for_each(|word| assert!(found["message"].as_str().unwrap().contains(word), "no `{word}` in {found}"));
}

#[track_caller]
pub fn assert_near<const N: usize>(actual: [f32; N], expected: [f32; N], tolerance: f32) {
    let near = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() <= tolerance);
    assert!(near, "{actual:?} is not within {tolerance} of {expected:?}");
}

/// No two resources that are alive together may share a byte.
fn assert_memory_is_private(resources: &[Value]) {
    let placed: Vec<_> = resources.iter().filter(|resource| !resource["heap"].is_null()).collect();
    let before = |a: &Value, b: &Value| {
        number(&a["last"]) < number(&b["first"]) || number(&a["offset"]) + number(&a["bytes"]) <= number(&b["offset"])
    };
    for (index, a) in placed.iter().enumerate() {
        for b in &placed[index + 1..] {
            assert!(a["heap"] != b["heap"] || before(a, b) || before(b, a), "{a} overlaps {b}");
        }
    }
}
