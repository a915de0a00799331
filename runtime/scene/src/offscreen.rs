//! A scene drawn to memory at 60 frames a second.

use std::path::Path;

use framewright::{
    Clock, Contents, Frame, Fusion, GpuOptions, Pixels, Probe, Readback, Renderer,
    schema::{Channel, Format},
};

use crate::{Error, Scene, SceneSource, real_path};

/// A scene with a renderer of its own.
pub struct Offscreen {
    /// The renderer, for its options, diagnostics and dumps.
    pub renderer: Renderer,
    /// The scene.
    pub scene: Scene,
    frames_drawn: u64,
    pending: Vec<Pending>,
}

/// One image or buffer of one camera in one frame.
pub struct Shot {
    /// The camera's name.
    pub camera: String,
    /// Whether the script added the camera with `capture`.
    pub is_capture: bool,
    /// What an image held. It is empty for a buffer.
    pub pixels: Pixels,
    /// An image's format, or `None` for a buffer.
    pub format: Option<Format>,
    /// What a buffer held.
    pub bytes: Vec<u8>,
}

struct Pending {
    camera: String,
    is_capture: bool,
    ticket: Readback,
}

impl Offscreen {
    /// Loads `source`. Without a `gpu`, frames are compiled and nothing is drawn.
    pub fn open(source: &SceneSource, gpu: Option<&GpuOptions>) -> Result<Self, Error> {
        let runtime = source.runtime()?;
        let mut renderer = match gpu {
            Some(gpu) => Renderer::with_gpu(runtime, gpu)?,
            None => Renderer::new(runtime),
        };
        renderer.options.fusion = Fusion::AtOnce;
        let scene = Scene::load(&mut renderer, source)?;
        Ok(Self { renderer, scene, frames_drawn: 0, pending: Vec::new() })
    }

    /// Submits the next frame, whose outputs are every camera's display. A channel, or what any other `probe` names, is
    /// read back for every capture, and if `keep` for these `cameras` too. A channel is their output in any case.
    pub fn draw(&mut self, probe: impl Into<Probe>, cameras: &[usize], keep: bool) -> Result<(), Error> {
        let probe = probe.into();
        let mut frame = begin(&mut self.scene, &mut self.renderer, &mut self.frames_drawn)?;
        for (index, camera) in self.scene.drawn_cameras().enumerate() {
            let (is_capture, chosen) = (index >= self.scene.cameras().len(), cameras.contains(&index));
            if is_capture || (chosen && keep) {
                let ticket = frame.read_back(index, probe.clone())?;
                self.pending.push(Pending { camera: camera.to_owned(), is_capture, ticket });
            } else if let Some(channel) = probe.channel().filter(|_| chosen) {
                frame.output(index, channel)?;
            }
        }
        frame.compile()?;
        Ok(self.renderer.submit()?)
    }

    /// Submits the next frame with every camera's display as an output, and whatever `declare` adds.
    pub fn draw_with(
        &mut self,
        declare: impl FnOnce(&mut Frame<'_>) -> Result<(), framewright::Error>,
    ) -> Result<(), Error> {
        let mut frame = begin(&mut self.scene, &mut self.renderer, &mut self.frames_drawn)?;
        declare(&mut frame)?;
        frame.compile()?;
        Ok(self.renderer.submit()?)
    }

    /// The shots that have arrived since the last call, oldest first. It never waits.
    pub fn arrived(&mut self) -> Vec<Shot> {
        let mut shots = Vec::new();
        self.pending.retain(|Pending { camera, is_capture, ticket }| {
            let (pixels, format, bytes) = match self.renderer.take(*ticket) {
                Some(Contents::Image(pixels, format)) => (pixels, Some(format), Vec::new()),
                Some(Contents::Buffer(bytes)) => (Pixels::default(), None, bytes),
                None => return true,
            };
            shots.push(Shot { camera: camera.clone(), is_capture: *is_capture, pixels, format, bytes });
            false
        });
        shots
    }

    /// Whether the scene has read, or tried to read, the file at `path`.
    pub fn has_read(&self, path: &Path) -> bool {
        let path = real_path(path);
        let mut own = self.scene.files().chain([self.scene.source().path.as_path()]);
        self.renderer.runtime.assets.project.has_read(&path) || own.any(|file| real_path(file) == path)
    }

    /// Waits for every frame, and returns the remaining shots.
    pub fn finish(&mut self) -> Result<Vec<Shot>, Error> {
        self.renderer.wait()?;
        Ok(self.arrived())
    }
}

fn begin<'a>(scene: &mut Scene, renderer: &'a mut Renderer, frames_drawn: &mut u64) -> Result<Frame<'a>, Error> {
    let mut frame = scene.begin_frame(renderer, Clock::at_60_hz(*frames_drawn))?;
    *frames_drawn += 1;
    (0..scene.drawn_cameras().count()).try_for_each(|camera| frame.output(camera, Channel::Display))?;
    Ok(frame)
}
