//! `framewright view`: the event loop.

mod inspector;
mod painter;
mod panel;
mod passes;
mod problems;
mod rest;
mod settings;
mod sizing;
#[cfg(test)]
mod tests;
mod theme;
mod viewer;
mod viewport;

use std::time::{Duration, Instant};

use framewright_scene::SceneSource;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::WindowId,
};

use self::viewer::{Viewer, no_window};
use crate::{
    arguments::View,
    console::Console,
    failure::{Failure, Result},
};

/// How often a window that shows nothing looks for saved files, and for whether it is back.
const DOZE: Duration = Duration::from_millis(100);

pub fn view(arguments: &View, console: &mut Console) -> Result {
    let source = arguments.scene.source()?;
    // A broken file can be mended while the window is open, but a mistyped name cannot.
    if !source.path.is_file() {
        return Err(Failure::Other(format!("cannot open `{}`: there is no such file", source.path.display())));
    }
    let events = EventLoop::new().map_err(no_window)?;
    let mut application =
        Application { arguments, source, console, viewer: None, due: Instant::now(), dozing: false, failure: None };
    events.run_app(&mut application).map_err(no_window)?;
    application.failure.map_or(Ok(()), Err)
}

struct Application<'a> {
    arguments: &'a View,
    source: SceneSource,
    console: &'a mut Console,
    viewer: Option<Viewer>,
    /// When to draw next.
    due: Instant,
    /// Whether the last step drew nothing.
    dozing: bool,
    failure: Option<Failure>,
}

impl Application<'_> {
    fn fail(&mut self, events: &ActiveEventLoop, failure: Failure) {
        self.failure.get_or_insert(failure);
        events.exit();
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.viewer.is_none() {
            match Viewer::open(
                events,
                self.source.clone(),
                self.arguments.probe.asked(),
                &self.arguments.device.options(),
            ) {
                Ok(viewer) => self.viewer = Some(viewer),
                Err(failure) => self.fail(events, failure),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.dozing && event == WindowEvent::RedrawRequested {
            self.due = Instant::now();
        }
        match (&mut self.viewer, event) {
            (_, WindowEvent::CloseRequested | WindowEvent::Destroyed) => events.exit(),
            (Some(viewer), event) => viewer.take_event(&event),
            (None, _) => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let now = Instant::now();
        let Some(viewer) = self.viewer.as_mut().filter(|_| now >= self.due && !events.exiting()) else { return };
        match viewer.step(self.console) {
            Ok(_) if viewer.wants_to_quit() => events.exit(),
            // Presenting sets the pace, except on displays that have no refresh to wait for.
            Ok(drawn) => (self.due, self.dozing) = (now + if drawn { viewer.shortest_frame() } else { DOZE }, !drawn),
            Err(error) => self.fail(events, viewer::failure(error)),
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.due));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the display is still open.
        if let Some(viewer) = self.viewer.take() {
            viewer.close(self.console);
        }
    }
}
