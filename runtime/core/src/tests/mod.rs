//! Projects, assets and feature VMs, with no GPU.
#![allow(clippy::unwrap_used, clippy::panic, reason = "the helpers of tests fail as tests do")]

mod definitions;
mod enqueue;
mod failures;
mod files;
mod host_passes;
mod kept;
mod lifecycle;
mod limits;
mod materials;
mod reload;
mod repeats;
mod resources;
mod scene_script;
mod slips;
mod steady;
mod textures;

use std::sync::{Arc, Mutex};

use framewright_schema::{Channel, Code, Diagnostic, Limits};

use crate::{
    Camera, Clock, Renderer,
    feature::{
        CameraInfo, CameraPose, FeatureEntry, FeatureRef, FrameInfo, FrameResults, RenderFeatures, Runtime,
        SceneCommand,
    },
    glam::Mat4,
    pass::{CheckedPass, Form, Pass, PassList},
    project::Project,
};

/// The folder, WGSL and `properties.yaml` of the shaders that every project here has.
const SHADERS: [(&str, &str, &str); 5] = [
    ("fill.shader", "fn fragment(in: ScreenData) -> vec4f { return material.value; }", "value: { type: vec4 }"),
    (
        "copy.shader",
        "fn fragment(in: ScreenData) -> vec4f { return textureSample(source, source_sampler, in.uv) * material.gain; }",
        "source: { type: texture }\ngain: { type: float, default: 1 }",
    ),
    (
        "flat.shader",
        "fn fragment(in: FragmentData) -> vec4f { return vec4f(material.a, material.b, 0, 1); }",
        "a: { type: float }\nb: { type: float }\nmap: { type: texture }\ndata: { type: texture, srgb: false }",
    ),
    (
        "stamp.computeShader",
        "@compute @workgroup_size(8, 8) fn main() { textureStore(result, vec2u(0), vec4f(1)); }",
        "result: { type: texture, access: write, format: rgba16float }",
    ),
    (
        "count.computeShader",
        "@compute @workgroup_size(1) fn main() { tally[0] += vec2u(1); }",
        "tally: { type: buffer, element: vec2u, access: read_write }",
    ),
];

/// Gives a feature's hooks `fill { … }`, `copy { … }`, `stamp { … }`, `count { … }` and `draw { … }`, which enqueue a
/// pass that works with those fields replaced. It takes one line.
const HELPERS: &str = "local current \
    local function with(base) return function(fields) \
        local pass = table.clone(base) for key, value in fields do pass[key] = value end current.enqueue(pass) end end \
    local screen = { { target = '@scene.shaded' } } \
    local fill = with { kind = 'fragment', shader = 'fill', phase = 'afterLighting', outputs = screen } \
    local copy = with { kind = 'fragment', shader = 'copy', phase = 'afterLighting', outputs = screen } \
    local stamp = with { kind = 'compute', shader = 'stamp', phase = 'afterLighting' } \
    local count = with { kind = 'compute', shader = 'count', phase = 'beforeScene', dispatch = { 1 } } \
    local draw = with { kind = 'geometry', phase = 'afterLighting', geometry = '@geometry.all' } ";

/// A feature whose `render` starts on line 2.
fn feature_text(render: &str, rest: &str) -> String {
    format!("{HELPERS} return {{ render = function(ctx) current = ctx\n{render}\nend,\n{rest} }}")
}

struct Bench {
    runtime: Runtime,
    frame: FrameInfo,
    list: RenderFeatures,
    printed: Arc<Mutex<Vec<String>>>,
    commands: Vec<SceneCommand>,
}

impl Bench {
    fn new() -> Self {
        Self::with(Project::in_memory(), Limits::default())
    }

    fn with(mut project: Project, limits: Limits) -> Self {
        for (folder, wgsl, properties) in SHADERS {
            project.insert(&format!("{folder}/shader.wgsl"), wgsl);
            project.insert(&format!("{folder}/properties.yaml"), properties);
        }
        let (mut runtime, printed) = (Runtime::new(project, limits), Arc::<Mutex<Vec<String>>>::default());
        let lines = printed.clone();
        runtime.set_print(move |line| lines.lock().unwrap().push(line.into()));
        let cameras =
            [("main", [64, 48]), ("map", [16, 16])].map(|(name, size)| CameraInfo { name: name.into(), size });
        let entities = [("ent_a".into(), 1), ("ent_b".into(), 2)].into_iter().collect();
        let view = crate::shader::View { view: Mat4::IDENTITY, proj: Mat4::IDENTITY };
        let poses = cameras.iter().map(|camera| CameraPose { view, render_size: camera.size }).collect();
        let frame = FrameInfo { cameras: cameras.into(), poses, entities, ..FrameInfo::default() };
        Self { runtime, frame, list: RenderFeatures::default(), printed, commands: Vec::new() }
    }

    /// One frame of a feature with this `render`.
    fn rendering(render: &str) -> Self {
        let mut bench = Self::new();
        bench.feature("F", render, "").step();
        bench
    }

    fn file(&mut self, path: &str, contents: impl Into<Vec<u8>>) -> &mut Self {
        self.runtime.assets.project.insert(path, contents);
        self
    }

    /// Changes a file as an editor would.
    fn save(&mut self, path: &str, contents: impl Into<Vec<u8>>) -> &mut Self {
        self.file(path, contents).runtime.reload(&[path.into()]);
        self
    }

    fn feature(&mut self, name: &str, render: &str, rest: &str) -> &mut Self {
        self.file(&format!("{name}.renderFeature/init.luau"), feature_text(render, rest)).list(name)
    }

    fn list(&mut self, name: &str) -> &mut Self {
        let feature = FeatureRef::Name(name.into());
        self.list.entries.push(FeatureEntry { feature, settings: Vec::new(), location: None });
        self.runtime.set_render_features(self.list.clone());
        self
    }

    /// A scene script whose `update` starts on line 2.
    fn script(&mut self, update: &str) -> &mut Self {
        self.file("drive.luau", format!("return {{ update = function(ctx)\n{update}\nend }}"));
        self.runtime.set_script(Some("drive.luau"), None);
        self
    }

    fn step(&mut self) -> &mut Self {
        self.step_with(&(), &[])
    }

    fn step_with(&mut self, results: &dyn FrameResults, host: &[Pass]) -> &mut Self {
        self.commands = self.runtime.update(&self.frame, results);
        self.runtime.run_frame(&self.frame, results, host);
        self.frame.index += 1;
        self
    }

    /// Compiles `frames` frames with no GPU, and gives each one's passes for the last camera as `name status`.
    fn compile(&mut self, frames: u64) -> Vec<String> {
        let swap =
            |runtime: &mut Runtime| std::mem::replace(runtime, Runtime::new(Project::in_memory(), Limits::default()));
        let mut renderer = Renderer::new(swap(&mut self.runtime));
        let camera = |it: &CameraInfo| Camera::new(&it.name, it.size, Mat4::IDENTITY, Mat4::IDENTITY);
        renderer.scene.cameras = self.frame.cameras.iter().map(camera).collect();
        let last = self.frame.cameras.len() - 1;
        let frames = (0..frames).map(|index| {
            let mut frame = renderer.begin_frame(Clock::at_60_hz(index), &[]).unwrap();
            (0..=last).for_each(|camera| frame.output(camera, Channel::Shaded).unwrap());
            frame.compile().and_then(|()| renderer.submit()).unwrap();
            let passes = renderer.passes().into_iter();
            let own = passes.filter(|pass| pass.feature.is_some() && pass.camera.is_none_or(|camera| camera == last));
            own.map(|pass| format!("{} {}", pass.name, pass.status.name())).collect::<Vec<_>>().join(", ")
        });
        let frames = frames.collect();
        self.runtime = swap(&mut renderer.runtime);
        frames
    }

    fn names(&self) -> Vec<&str> {
        self.runtime.pass_names().collect()
    }

    fn pass(&self, index: usize) -> (&PassList, &CheckedPass) {
        self.runtime.passes().iter().nth(index).unwrap_or_else(|| panic!("no pass {index}: {:#?}", self.diagnostics()))
    }

    fn form(&self, index: usize) -> (&PassList, &Form) {
        let (list, pass) = self.pass(index);
        (list, list.form(pass))
    }

    fn floats(&self, index: usize) -> Vec<f32> {
        let (list, pass) = self.pass(index);
        floats(list.uniform(pass))
    }

    fn lines(&self) -> Vec<String> {
        std::mem::take(&mut self.printed.lock().unwrap())
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.runtime.assets.diagnostics.all()
    }

    #[track_caller]
    fn assert_clean(&self) -> &Self {
        assert_eq!(self.diagnostics(), []);
        self
    }

    /// Gives the file and line of the only diagnostic.
    #[track_caller]
    fn assert_only(&self, code: Code, mentions: &str) -> (&str, u32) {
        let [only] = self.diagnostics() else { panic!("expected one about {mentions}: {:#?}", self.diagnostics()) };
        assert!(only.code == code && only.message.contains(mentions), "expected {code} about {mentions}: {only}");
        only.location.as_ref().map_or(("", 0), |at| (&at.file, at.line))
    }
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
}

fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    encoded(image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).into(), image::ImageFormat::Png)
}

fn encoded(image: image::DynamicImage, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Runs each call under `pcall`, and checks that it fails with a message that has the text beside it.
#[track_caller]
fn assert_each_fails(bench: impl FnOnce(&str) -> Bench, preamble: &str, cases: &[(&str, &str)]) {
    let calls =
        cases.iter().map(|(call, _)| format!("print(select(2, pcall(function() {call} return 'accepted' end)))"));
    let bench = bench(&format!("{preamble}\n{}", calls.collect::<Vec<_>>().join("\n")));
    let lines = bench.assert_clean().lines();
    assert_eq!(lines.len(), cases.len());
    let wrong: Vec<_> = cases.iter().zip(&lines).filter(|((_, mentions), line)| !line.contains(mentions)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(bench.names(), [""; 0]);
}
