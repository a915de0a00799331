//! The part of the window that shows the scene: its place, the mouse in it, and the scissor overlay.

use egui::{Context, FontId, LayerId, PointerButton, Rect, Response, Sense, StrokeKind, Ui, pos2, vec2};
use framewright::{PassReport, graph};
use framewright_scene::{Orbit, Scene, SceneCamera};
use glam::Vec2;

use super::theme;

/// A drag across the picture's height turns this far.
const RADIANS: f32 = std::f32::consts::PI;
/// Scrolling this many points magnifies by e.
const SCROLL: f32 = 300.0;
/// Among more rectangles than this, names and thick lines would hide the picture.
const MOST_NAMED: usize = 40;

pub struct Viewport {
    /// Which of the scene's cameras is shown.
    pub camera: usize,
    /// Where its picture is, in the window's pixels.
    pub picture: graph::Rect,
    /// The window's pixels for each of the camera's.
    scale: f32,
}

impl Viewport {
    /// Takes the rest of `ui`. Cameras with no size of their own get its size, and the others are fitted into it.
    pub fn show(ui: &mut Ui, scene: &mut Scene, camera: usize, window: [u32; 2]) -> Self {
        let area = ui.available_rect_before_wrap();
        let pixels = area.size() * ui.pixels_per_point();
        let room = [0, 1].map(|axis| (pixels[axis].round() as u32).clamp(1, window[axis]));
        scene.set_size(room);

        let shown = &mut scene.cameras_mut()[camera];
        let size = shown.size.unwrap_or(room);
        let scale = (room[0] as f32 / size[0] as f32).min(room[1] as f32 / size[1] as f32);
        let [width, height] = [0, 1].map(|axis| ((size[axis] as f32 * scale).round() as u32).clamp(1, room[axis]));
        let response = ui.interact(area, ui.make_persistent_id("viewport"), Sense::CLICK | Sense::DRAG);
        steer(ui, &response, shown, height as f32 / ui.pixels_per_point());
        let picture = graph::Rect { x: (room[0] - width) / 2, y: (room[1] - height) / 2, width, height };
        Self { camera, picture, scale }
    }

    /// Draws the scissors of these passes.
    pub fn outline<'a>(&self, context: &Context, passes: impl Iterator<Item = &'a PassReport> + Clone) {
        let points = context.pixels_per_point().recip();
        let rectangle = |rect: graph::Rect| {
            Rect::from_min_size(pos2(rect.x as f32, rect.y as f32), vec2(rect.width as f32, rect.height as f32))
        };
        let picture = rectangle(self.picture) * points;
        let painter = context.layer_painter(LayerId::background()).with_clip_rect(picture);
        let named = passes.clone().count() <= MOST_NAMED;
        for pass in passes {
            let rect = (rectangle(pass.scissor) * (self.scale * points)).translate(picture.min.to_vec2());
            let color = theme::color_of(&pass.name);
            painter.rect_stroke(rect, 0.0, (if named { 2.0 } else { 1.0 }, color), StrokeKind::Inside);
            if named {
                let text = format!("{}  {}×{}", pass.name, pass.scissor.width, pass.scissor.height);
                let text = painter.layout_no_wrap(text, FontId::monospace(11.0), theme::INK);
                let size = text.size() + vec2(8.0, 2.0);
                let tab = Rect::from_min_size(pos2(rect.left(), (rect.top() - size.y).max(picture.top())), size);
                painter.rect_filled(tab, 0.0, color);
                painter.galley(tab.min + vec2(4.0, 1.0), text, theme::INK);
            }
        }
    }
}

/// Lets the mouse move `camera`, whose picture is `height` points high.
fn steer(ui: &Ui, response: &Response, camera: &mut SceneCamera, height: f32) {
    let dragged = Vec2::from(<[f32; 2]>::from(response.drag_delta())) / height;
    let (shift, magnified) =
        ui.input(|input| (input.modifiers.shift, input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL).exp()));
    let magnified = if response.hovered() { magnified } else { 1.0 };
    if dragged == Vec2::ZERO && magnified == 1.0 {
        return;
    }
    let start = *camera.viewpoint();
    let orbit = camera.orbit.get_or_insert_with(|| Orbit::new(&start));
    orbit.magnify(magnified);
    if response.dragged_by(PointerButton::Primary) && !shift {
        orbit.turn(dragged * RADIANS);
    } else {
        orbit.pan(dragged, start.lens);
    }
}
