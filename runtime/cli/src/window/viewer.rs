//! The window, its renderer, and one frame of both.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use egui::{Context, ViewportId};
use framewright::{
    Clock, Error, Frame, GpuOptions, PassReport, Probe, Renderer,
    graph::{ClearValue, ResourceId},
    pass::View,
    schema::{Channel, Code, Diagnostic, Phase},
    vulkan::{self, Bind, Gpu, WindowImage},
};
use framewright_scene::{LiveScene, SceneSource, Screen};
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

use super::{
    painter::Painter, panel::Panel, problems::Problems, rest::Rest, sizing::size_window, theme, viewport::Viewport,
};
use crate::{
    console::{self, Console},
    failure::{Failure, Result},
};

/// A longer frame was a stall, which should not make things jump.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// What the preview pass calls the window's image.
const WINDOW: u32 = 0;

pub struct Viewer {
    painter: Painter,
    renderer: Renderer,
    live: LiveScene,
    panel: Panel,
    problems: Problems,
    /// The last frame's passes for the camera that is shown.
    passes: Vec<PassReport>,
    clock: Clock,
    last_frame: Instant,
    /// Files that were loaded again, until a frame has shown whether they work.
    reloaded: Vec<PathBuf>,
    /// The project's root, as the watcher spells it.
    root: PathBuf,
    occluded: bool,
    /// Whether the system has asked for a frame since the last. Wayland hides a window by not asking, and presenting
    /// to it then would block until it is back.
    frame_wanted: bool,
    rest: Rest,
    input: egui_winit::State,
    window: Arc<Window>,
}

pub fn failure(error: impl Into<Error>) -> Failure {
    Failure::of_scene(error.into().into(), "".as_ref())
}

impl Viewer {
    pub fn open(
        events: &ActiveEventLoop,
        source: SceneSource,
        probe: Option<Probe>,
        options: &GpuOptions,
    ) -> Result<Self> {
        let runtime = source.runtime().map_err(|error| Failure::of_scene(error.into(), source.folder()))?;
        let root = runtime.assets.project.folders().pop().unwrap_or_default();
        let name = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let attributes = Window::default_attributes().with_title(format!("{name} - Framewright")).with_visible(false);
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let gpu = Gpu::for_window(&options.for_device(), window.clone()).map_err(failure)?;
        let longest_side = gpu.device().limits().max_image_dimension2_d as usize;
        let mut renderer = Renderer::owning(runtime, gpu, options).map_err(failure)?;
        (renderer.options.time_passes, renderer.options.count_pixels) = (true, true);
        renderer.runtime.set_print(|line| drop(console::print(format_args!("{line}\n"))));

        let asked = source.size;
        let live = LiveScene::open(&mut renderer, source).map_err(failure)?;
        size_window(&window, live.scene.as_ref().map(|scene| scene.size()).or(asked));
        window.set_visible(true);

        let context = Context::default();
        theme::install(&context);
        let scale = Some(window.scale_factor() as f32);
        Ok(Self {
            painter: Painter::default(),
            renderer,
            live,
            panel: Panel::new(name, probe),
            problems: Problems::default(),
            passes: Vec::new(),
            clock: Clock::at_60_hz(0),
            last_frame: Instant::now(),
            reloaded: Vec::new(),
            root,
            occluded: false,
            frame_wanted: true,
            rest: Rest::default(),
            input: egui_winit::State::new(context, ViewportId::ROOT, &window, scale, None, Some(longest_side)),
            window,
        })
    }

    pub fn take_event(&mut self, event: &WindowEvent) {
        // A redraw that was not asked for means that the system has lost what the window showed.
        if *event != WindowEvent::RedrawRequested || self.frame_wanted {
            self.rest.stir();
        }
        match *event {
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::RedrawRequested => self.frame_wanted = true,
            _ => {}
        }
        let _ = self.input.on_window_event(&self.window, event);
    }

    pub fn wants_to_quit(&self) -> bool {
        self.panel.quit
    }

    /// A little under the display's own frame, so that waiting for it never misses one.
    pub fn shortest_frame(&self) -> Duration {
        let rate = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs(900) / rate.filter(|&rate| rate > 0).unwrap_or(60_000)
    }

    /// Reloads what was saved, and draws a frame if the window can show one. Returns whether it could have.
    pub fn step(&mut self, console: &mut Console) -> std::result::Result<bool, Error> {
        self.reloaded.extend(self.live.refresh(&mut self.renderer)?);
        let hidden = self.occluded || !self.frame_wanted || self.window.is_minimized() == Some(true);
        let size = self.window.inner_size().into();
        let image = self.renderer.gpu().filter(|_| !hidden).map(|gpu| gpu.acquire(size)).transpose()?.flatten();
        // An image that is not drawn to stays acquired for the next step.
        if let Some(image) = image
            && self.draw(image)?
        {
            self.frame_wanted = false;
            self.window.request_redraw();
        }
        self.tell(console);
        Ok(image.is_some())
    }

    /// Makes a frame, and presents it unless the window shows the same already. Returns whether it did.
    fn draw(&mut self, image: WindowImage) -> std::result::Result<bool, Error> {
        let context = self.input.egui_ctx().clone();
        context.begin_pass(self.input.take_egui_input(&self.window));
        self.panel.inspector.collect(&mut self.renderer);
        self.panel.is_still = self.rest.is_near();
        let viewport = context.root_ui(|ui| {
            let mut scene = self.live.scene.as_mut();
            self.panel.show(ui, &mut self.renderer, scene.as_deref_mut(), &self.passes);
            let area = ui.available_rect_before_wrap();
            let viewport = scene.map(|scene| Viewport::show(ui, scene, self.panel.camera(scene), image.size));
            self.panel.inspector.show(ui, area);
            self.problems.show(ui);
            viewport
        });

        self.problems.frame_error = None;
        self.passes.clear();
        let mut compiled = false;
        if let Some(viewport) = viewport {
            let outcome = self.compile_scene(image, &viewport);
            compiled = self.survive(outcome)?;
            // Painted after compiling, so that the rectangles are those of this very frame.
            viewport.outline(&context, self.passes.iter().filter(|pass| self.panel.outlines(pass)));
        }

        let output = context.end_pass();
        self.input.handle_platform_output(&self.window, output.platform_output);
        if let Some(resources) = self.renderer.resources() {
            self.painter.update_textures(resources, output.textures_delta)?;
        }
        let is_animated = output.viewport_output.values().any(|viewport| viewport.repaint_delay.is_zero());
        if self.rest.skips(compiled && self.renderer.frame_is_unchanged() && !is_animated) {
            self.renderer.abandon_frame();
            self.panel.inspector.withdraw();
            return Ok(false);
        }
        let meshes = context.tessellate(output.shapes, output.pixels_per_point);
        // SAFETY: the painter draws only to its pass's attachment, with resources of the renderer's own.
        #[allow(unsafe_code, reason = "records a native pass")]
        let submit = |Self { renderer, painter, .. }: &mut Self| unsafe {
            renderer.submit_with(|pass| painter.paint(pass, &image, &meshes, output.pixels_per_point))
        };
        self.window.pre_present_notify();
        if compiled {
            let outcome = submit(self);
            if self.survive(outcome.map_err(Into::into))? {
                return Ok(true);
            }
        }
        let mut frame = self.renderer.begin_native_frame()?;
        let window = import(&mut frame, image);
        Painter::declare(frame.graph(), window);
        frame.compile()?;
        submit(self).map(|()| true)
    }

    /// Compiles the scene's frame, which ends with the interface's pass.
    fn compile_scene(&mut self, image: WindowImage, viewport: &Viewport) -> SceneResult {
        let clock = self.tick();
        let Some(scene) = &mut self.live.scene else { return Ok(()) };
        let target = View::host(WINDOW, image.resource());
        let screen = Screen { target, encodes_srgb: image.encodes_srgb(), picture: viewport.picture };
        let camera = &scene.cameras()[viewport.camera];
        let preview = self.panel.preview.pass(&mut self.renderer.runtime.assets, camera, screen)?;

        let mut frame = scene.begin_frame_with(&mut self.renderer, clock, &[preview])?;
        let window = import(&mut frame, image);
        frame.name_host_resource(WINDOW, window);
        self.panel.inspector.ask(&mut frame, viewport.camera);
        frame.phase(Phase::AfterTonemap)?;
        // Whichever channel is shown, the passes behind the real picture still run.
        frame.output(viewport.camera, Channel::Display)?;
        let interface = Painter::declare(frame.graph(), window);
        frame.compile()?;

        // The window's own passes start with the preview, which is declared just before the interface.
        self.passes = self.renderer.passes();
        self.passes.retain(|pass| pass.id.0 + 1 < interface.0 && pass.camera.is_none_or(|it| it == viewport.camera));
        Ok(())
    }

    /// Says whether a step of the scene's frame worked. If not, the window goes on, to show why and wait for a mend.
    fn survive(&mut self, outcome: SceneResult) -> std::result::Result<bool, Error> {
        use framewright_scene::Error::{Renderer, Scene};
        self.problems.frame_error = match outcome {
            Ok(()) => None,
            Err(Renderer(fault @ Error::Device(vulkan::Error::DeviceLost | vulkan::Error::Vulkan { .. }))) => {
                return Err(fault);
            }
            Err(Renderer(error)) => {
                Some(Diagnostic::new(Code::BadDeclaration, format!("the frame cannot be drawn: {error}")))
            }
            Err(Scene(diagnostic)) => Some(diagnostic),
        };
        Ok(self.problems.frame_error.is_none())
    }

    /// This frame's clock. While paused, frames go on and time does not.
    fn tick(&mut self) -> Clock {
        let passed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.panel.measure_frame(passed);
        if self.clock.index > 0 {
            self.clock.delta = if self.panel.paused { 0.0 } else { passed.min(LONGEST_STEP).as_secs_f64() };
            self.clock.time += self.clock.delta;
        }
        let clock = self.clock;
        self.clock.index += 1;
        clock
    }

    /// Brings the terminal up to date.
    fn tell(&mut self, console: &mut Console) {
        let had_errors = self.problems.has_errors();
        if self.problems.update(&self.renderer.runtime.assets) {
            console.follow(self.problems.findings());
            self.rest.stir();
        }
        if !self.reloaded.is_empty() {
            self.rest.stir();
        }
        let reloaded = std::mem::take(&mut self.reloaded);
        // An editor's temporary files are gone by now.
        let mut files =
            reloaded.iter().filter(|path| path.is_file()).map(|path| path.strip_prefix(&self.root).unwrap_or(path));
        if let (Some(first), false) = (files.next(), self.problems.has_errors()) {
            let others = Some(files.count()).filter(|&count| count > 0).map(|count| format!(" and {count} more"));
            let mended = if had_errors { "; no errors are left" } else { "" };
            console.note(format_args!("reloaded {}{}{mended}", first.display(), others.unwrap_or_default()));
        }
    }

    /// Takes the features down and frees the device.
    pub fn close(self, console: &mut Console) {
        let Self { painter, mut renderer, .. } = self;
        drop(painter);
        console.shut_down(&mut renderer);
    }
}

type SceneResult = std::result::Result<(), framewright_scene::Error>;

/// Where nothing draws it is black, which is the same in every format.
#[allow(unsafe_code, reason = "binds a swapchain image")]
fn import(frame: &mut Frame<'_>, image: WindowImage) -> ResourceId {
    let window = frame.graph().resource("window", image.resource().cleared_to(ClearValue::color([0.0, 0.0, 0.0, 1.0])));
    // SAFETY: the image is declared as it describes itself, and the `Gpu` waits before it replaces its swapchain.
    unsafe { frame.bind(Bind::new(window, image.image)) };
    window
}

pub fn no_window(error: impl std::fmt::Display) -> Failure {
    // winit begins the errors of the system with a place in its own source.
    let text = error.to_string();
    let cause = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*text, |(_, it)| it);
    Failure::Device(format!("cannot open a window: {cause}\n`framewright render` draws without one."))
}
