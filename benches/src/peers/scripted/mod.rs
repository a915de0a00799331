//! Framewright's upper level: a Luau feature draws the workload, from its hook to the submit.

use framewright::{
    Camera, ChannelSource, Channels, Clock, Frame, GpuOptions, Renderer,
    feature::{FeatureRef, Runtime},
    graph::Status,
    project::Project,
    schema::{Channel, Format, Value},
};

use super::Peer;
use crate::{
    Bench, Result,
    frames::faultless,
    workload::{Kind, TEXTURES, Workload, texel},
};

const DECAL_PROPERTIES: &str = "low: { type: vec3 }
high: { type: vec3 }
color: { type: vec4 }
source: { type: texture, filter: nearest }";
const LINK_PROPERTIES: &str = "color: { type: vec4 }
source: { type: texture, filter: nearest }";

pub struct Scripted {
    renderer: Renderer,
    workload: Workload,
    last_frame: u32,
}

impl Scripted {
    pub fn new(bench: &mut Bench, workload: Workload) -> Result<Self> {
        let mut project = Project::in_memory();
        project.insert("Workload.renderFeature/init.luau", include_str!("workload.luau"));
        project.insert("decal.shader/shader.wgsl", include_str!("decal.wgsl"));
        project.insert("decal.shader/properties.yaml", DECAL_PROPERTIES);
        project.insert("link.shader/shader.wgsl", include_str!("link.wgsl"));
        project.insert("link.shader/properties.yaml", LINK_PROPERTIES);
        let way = match workload.kind {
            Kind::Chain => "chain",
            Kind::Decals | Kind::Moving => "tables",
            Kind::Kept | Kind::KeptMoving => "changing",
            Kind::Idle => "idle",
            Kind::Offscreen => "still",
            Kind::Wide => return Err("no script draws this workload".into()),
        };
        let texels =
            (0..TEXTURES).take(workload.textures()).map(|texture| texel(texture).map(|byte| f32::from(byte) / 255.0));
        let settings: [(_, Value); 3] =
            [("way", way.into()), ("passes", (workload.passes as u32).into()), ("texels", texels.collect())];
        let mut runtime = Runtime::new(project, Default::default());
        runtime.create_feature(&FeatureRef::Name("Workload".into()), &settings)?;

        let mut renderer = Renderer::owning(runtime, bench.gpu()?, &GpuOptions::default())?;
        renderer.channels = Channels::none().with(Channel::Shaded, ChannelSource::Transient(Format::Rgba8Unorm));
        let (view, proj) = workload.camera(0);
        renderer.scene.cameras.push(Camera::new("main", workload.size(), view, proj));
        Ok(Self { renderer, workload, last_frame: 0 })
    }

    fn begin(&mut self, frame: u32) -> Result<Frame<'_>> {
        let camera = &mut self.renderer.scene.cameras[0];
        (camera.view, camera.proj) = self.workload.camera(frame);
        camera.position = Some(self.workload.eye(frame));
        self.last_frame = frame;
        Ok(self.renderer.begin_frame(Clock::at_60_hz(frame.into()), &[])?)
    }

    /// Fails unless the last frame had all its passes, and no error. It gives how many of them had this status.
    pub fn count(&self, status: Status) -> Result<usize> {
        faultless(&self.renderer.runtime)?;
        let mut passes = self.renderer.passes();
        passes.retain(|pass| pass.feature.is_some());
        if passes.len() != self.workload.passes {
            return Err(format!("the script of {} enqueued {} passes", self.workload, passes.len()).into());
        }
        Ok(passes.iter().filter(|pass| pass.status == status).count())
    }
}

impl Peer for Scripted {
    fn submit(&mut self, frame: u32) -> Result<()> {
        let mut frame = self.begin(frame)?;
        frame.output(0, Channel::Shaded)?;
        frame.compile()?;
        Ok(self.renderer.submit()?)
    }

    fn wait(&mut self) -> Result<()> {
        Ok(self.renderer.wait()?)
    }

    /// The picture is transient, so this draws the last frame again.
    fn picture(&mut self) -> Result<Vec<u8>> {
        let mut frame = self.begin(self.last_frame)?;
        let ticket = frame.read_back(0, Channel::Shaded)?;
        frame.compile()?;
        self.renderer.submit()?;
        self.wait()?;
        let pixels = self.renderer.take_pixels(ticket).ok_or("the picture was not read back")?;
        Ok(pixels.rgba.as_flattened().iter().map(|component| (component * 255.0).round() as u8).collect())
    }
}
