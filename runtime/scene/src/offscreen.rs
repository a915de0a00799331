//! A scene drawn to memory at 60 frames a second.

use std::path::Path;

use framewright::{Clock, Fusion, GpuOptions, Pixels, Readback, Renderer, schema::Channel};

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

/// One channel of one camera in one frame.
pub struct Shot {
    /// The camera's name.
    pub camera: String,
    /// Whether the script added the camera with `capture`.
    pub is_capture: bool,
    /// What the channel held when the frame ended.
    pub pixels: Pixels,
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

    /// Submits the next frame, whose outputs are every camera's display, and `channel` of these `cameras` and of every
    /// capture. That channel is read back for captures, and if `keep` for `cameras` too.
    pub fn draw(&mut self, channel: Channel, cameras: &[usize], keep: bool) -> Result<(), Error> {
        let mut frame = self.scene.begin_frame(&mut self.renderer, Clock::at_60_hz(self.frames_drawn))?;
        self.frames_drawn += 1;
        for (index, camera) in self.scene.drawn_cameras().enumerate() {
            let (is_capture, chosen) = (index >= self.scene.cameras().len(), cameras.contains(&index));
            frame.output(index, Channel::Display)?;
            if is_capture || (chosen && keep) {
                self.pending.push(Pending {
                    camera: camera.to_owned(),
                    is_capture,
                    ticket: frame.read_back(index, channel)?,
                });
            } else if chosen {
                frame.output(index, channel)?;
            }
        }
        frame.compile()?;
        Ok(self.renderer.submit()?)
    }

    /// The shots that have arrived since the last call, oldest first. It never waits.
    pub fn arrived(&mut self) -> Vec<Shot> {
        let mut shots = Vec::new();
        self.pending.retain(|Pending { camera, is_capture, ticket }| {
            let Some(pixels) = self.renderer.take_pixels(*ticket) else { return true };
            shots.push(Shot { camera: camera.clone(), is_capture: *is_capture, pixels });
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
