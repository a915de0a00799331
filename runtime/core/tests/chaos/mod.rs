//! A host whose cameras, objects and features all change at random, around features that enqueue random passes.

use std::path::Path;

use framewright::{
    Camera, Clock, GpuOptions, Readback, RenderObject, Renderer,
    assets::MaterialDesc,
    feature::{FeatureRef, Runtime},
    glam::{
        Mat4, Vec3,
        camera::rh::{proj::directx, view::look_at_mat4},
    },
    graph,
    pass::{BuiltinMesh, GeometryGroup, Pass, SurfaceProgram},
    project::Project,
    schema::{Blend, Channel, Limits, Phase, RenderState, Value},
    shader::GBUFFER,
};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/chaos");

/// A number from the environment, which `./x soak` raises.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// Hooks get longer than usual, since tests share the machine.
pub fn renderer(project: Project, options: graph::Options, validate: bool) -> Renderer {
    let limits = Limits { hook_time: std::time::Duration::from_secs(60), ..Limits::default() };
    crate::turn::wait_for_the_layer();
    let gpu = GpuOptions { validate, ..GpuOptions::default() };
    let mut renderer = Renderer::with_gpu(Runtime::new(project, limits), &gpu).unwrap();
    renderer.options.graph = options;
    renderer
}

pub fn assert_no_errors(renderer: &Renderer) {
    let errors: Vec<_> = renderer.runtime.assets.diagnostics.all().iter().filter(|found| found.is_error()).collect();
    if !errors.is_empty() {
        let dump = concat!(env!("CARGO_TARGET_TMPDIR"), "/failed-frame.json");
        std::fs::write(dump, renderer.dump().to_json()).unwrap();
        panic!("{errors:#?}\nThe frame is in {dump}");
    }
}

/// Two of these with one seed do the same things.
pub struct Chaos {
    pub renderer: Renderer,
    random: fastrand::Rng,
    /// The host's own.
    pub passes: Vec<Pass>,
    /// What each feature is given beside its seed.
    pub settings: Vec<(&'static str, Value)>,
    frame: u64,
}

impl Chaos {
    pub fn new(seed: u64, options: graph::Options, validate: bool) -> Self {
        let mut renderer = renderer(Project::open(Path::new(FOLDER)).unwrap(), options, validate);
        let glass = RenderState { blend: Blend::Alpha, depth_write: false, ..RenderState::default() };
        for (entity, name, mesh, render) in [
            (1, "first", BuiltinMesh::Cube, RenderState::default()),
            (2, "second", BuiltinMesh::Cube, RenderState::default()),
            (3, "glass", BuiltinMesh::Quad, glass),
        ] {
            let color = [0.25 * f64::from(entity), 0.5, 0.125, 0.5];
            let material = MaterialDesc::new("unlit").render(render).property("base_color", color);
            let material = renderer.runtime.assets.create_material(name, material).ok();
            let object = RenderObject::new(renderer.builtin_mesh(mesh).unwrap(), Mat4::IDENTITY);
            renderer.scene.objects.push(RenderObject { material, entity, ..object });
            renderer.scene.entities.insert(name.into(), entity);
        }
        let cover = renderer.runtime.assets.load_shader("cover").unwrap();
        let copy = |phase, from, to| {
            Pass::fragment(phase, cover).property("strength", 0.5).input("source", from).output(to, Blend::Replace)
        };
        let gbuffer = Pass::geometry(Phase::AfterGBuffer, GeometryGroup::Opaque).program(SurfaceProgram::GBuffer);
        let passes = vec![
            GBUFFER.into_iter().fold(gbuffer, |pass, channel| pass.output(channel, Blend::Replace)),
            copy(Phase::AfterOpaque, Channel::Emissive, Channel::Shaded),
            Pass::geometry(Phase::AfterTransparent, GeometryGroup::Transparent),
            copy(Phase::AfterTonemap, Channel::Shaded, Channel::Display),
        ];
        Self { renderer, random: fastrand::Rng::with_seed(seed), passes, settings: Vec::new(), frame: 0 }
    }

    /// Starts the same series of changes again.
    pub fn replay(&mut self, seed: u64) {
        self.random.seed(seed);
        self.frame = 0;
        self.renderer.scene.cameras.clear();
        for handle in self.renderer.runtime.features().map(|feature| feature.handle).collect::<Vec<_>>() {
            self.renderer.runtime.destroy_feature(handle);
        }
    }

    /// Changes the world and draws it. With `read`, gives tickets for some channels of every camera.
    pub fn draw(&mut self, read: bool) -> Vec<Readback> {
        self.change_features();
        self.change_cameras();
        for index in 0..self.renderer.scene.objects.len() {
            let transform = Mat4::from_translation(self.point(3.0)) * Mat4::from_scale(self.point(4.0));
            let object = &mut self.renderer.scene.objects[index];
            object.previous_transform = std::mem::replace(&mut object.transform, transform);
        }
        let cameras = self.renderer.scene.cameras.len();
        let mut frame = self.renderer.begin_frame(Clock::at_60_hz(self.frame), &self.passes).unwrap();
        let mut tickets = Vec::new();
        for camera in 0..cameras {
            let other = self.random.choice([Channel::Display, Channel::Depth, Channel::Emissive]).unwrap();
            for channel in [Channel::Shaded, other] {
                match read {
                    true => tickets.push(frame.read_back(camera, channel).unwrap()),
                    false => frame.output(camera, channel).unwrap(),
                }
            }
        }
        frame.compile().unwrap();
        self.renderer.submit().unwrap();
        self.frame += 1;
        tickets
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| (self.random.f32() * 2.0 - 1.0) * reach))
    }

    fn change_features(&mut self) {
        for name in ["A", "B", "C"] {
            let (feature, runtime) = (FeatureRef::Name(name.into()), &mut self.renderer.runtime);
            match (self.random.u32(..12), runtime.find_feature(&feature)) {
                (0, Some(handle)) => runtime.destroy_feature(handle),
                (1..=3, _) | (4..=8, None) => {
                    let seed = ("seed", self.random.u32(..1_000_000).into());
                    runtime.create_feature(&feature, &[&[seed], &self.settings[..]].concat()).unwrap();
                }
                _ => {}
            }
        }
    }

    fn change_cameras(&mut self) {
        let known = self.renderer.scene.cameras.len();
        let count = if known == 0 || self.random.u32(..8) == 0 { self.random.usize(1..=3) } else { known };
        let old = std::mem::take(&mut self.renderer.scene.cameras);
        for index in 0..count {
            let fresh = [self.random.u32(1..=40), self.random.u32(1..=30)];
            let size = old.get(index).filter(|_| self.random.u32(..8) > 0).map_or(fresh, |camera| camera.size);
            let view = look_at_mat4(self.point(6.0), self.point(1.0), Vec3::Y);
            // Near and far are swapped, for reversed depth.
            let proj = match self.random.u32(..4) {
                0 => directx::orthographic(-5.0, 4.0, -3.0, 4.0, 12.0, 0.5),
                _ => directx::perspective(0.5 + self.random.f32(), size[0] as f32 / size[1] as f32, 12.0, 0.5),
            };
            let name = format!("camera{index}");
            if self.random.u32(..16) == 0 {
                self.renderer.reset_history(&name);
            }
            self.renderer.scene.cameras.push(Camera::new(name, size, view, proj));
        }
    }
}
