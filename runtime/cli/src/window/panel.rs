//! The side panel, and the keys that do the same as its controls.

use std::time::Duration;

use egui::{Button, ComboBox, Frame, Key, Label, Margin, Modifiers, RichText, ScrollArea, Ui, vec2};
use framewright::{PassReport, Probe, Renderer, graph::Status};
use framewright_scene::{Preview, Scene};

use super::{
    inspector::Inspector,
    passes::{self, PassTable, smooth},
    settings, theme,
};

/// In points.
pub const WIDTH: f32 = 360.0;
/// What a new window has at least, so that the panel is of use beside a small picture.
pub const LEAST_HEIGHT: f32 = 480.0;

const PREVIEW_KEYS: [Key; Preview::ALL.len()] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9, Key::Num0];

/// What the user has chosen.
#[derive(Default)]
pub struct Panel {
    pub preview: Preview,
    pub inspector: Inspector,
    pub paused: bool,
    pub quit: bool,
    /// Whether the window is about to stop drawing.
    pub is_still: bool,
    title: String,
    /// By name, as a reload may move it. The first camera stands in for one that is not there.
    camera: String,
    scissors: bool,
    hidden: bool,
    /// The row of passes that the pointer is on.
    pointed: Option<passes::Key>,
    table: PassTable,
    seconds_a_frame: Option<f64>,
}

impl Panel {
    pub fn new(title: String, probe: Option<Probe>) -> Self {
        Self { title, inspector: Inspector::new(probe), ..Self::default() }
    }

    pub fn camera(&self, scene: &Scene) -> usize {
        scene.cameras().iter().position(|camera| camera.name == self.camera).unwrap_or(0)
    }

    /// Whether the overlay shows this pass's scissor.
    pub fn outlines(&self, pass: &PassReport) -> bool {
        pass.bounded
            && pass.status == Status::Ran
            && (self.scissors || self.pointed.as_ref().is_some_and(|row| *row == passes::key(pass)))
    }

    pub fn measure_frame(&mut self, passed: Duration) {
        self.seconds_a_frame = Some(smooth(self.seconds_a_frame, passed.as_secs_f64()));
    }

    pub fn show(&mut self, ui: &mut Ui, renderer: &mut Renderer, mut scene: Option<&mut Scene>, passes: &[PassReport]) {
        self.take_keys(ui, scene.as_deref_mut());
        self.pointed = None;
        // A narrow window is all picture.
        if self.hidden || ui.available_width() < WIDTH * 1.25 {
            return;
        }
        let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(12, 10));
        let panel = egui::Panel::right("panel").resizable(false).show_separator_line(false).exact_size(WIDTH);
        panel.frame(frame).show(ui, |ui| {
            self.show_title(ui, renderer);
            let Some(scene) = scene else { return };
            theme::heading(ui, "View");
            self.show_view(ui, scene);
            self.inspector.show_controls(ui, renderer, self.camera(scene));
            theme::heading(ui, "Features");
            let features = ScrollArea::vertical().id_salt("features").max_height(ui.available_height() / 2.0);
            features.show(ui, |ui| settings::show(ui, &mut renderer.runtime));
            theme::heading(ui, "Passes");
            self.pointed = self.table.show(ui, renderer, passes, self.camera(scene));
        });
    }

    fn take_keys(&mut self, ui: &Ui, scene: Option<&mut Scene>) {
        self.quit |= ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Q));
        if ui.ctx().text_edit_focused() {
            return;
        }
        // Counted, because a slow frame can take several presses.
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        for (key, flag) in [(Key::S, &mut self.scissors), (Key::P, &mut self.paused), (Key::H, &mut self.hidden)] {
            *flag ^= presses(key) % 2 == 1;
        }
        let chosen = PREVIEW_KEYS.into_iter().zip(Preview::ALL).find(|&(key, _)| presses(key) > 0);
        if let Some((_, preview)) = chosen {
            self.show_preview(preview);
        }
        self.inspector.expose(presses(Key::CloseBracket) as f32 - presses(Key::OpenBracket) as f32);
        self.inspector.cycle_components(presses(Key::X));
        if presses(Key::F) > 0 {
            self.inspector.fit();
        }
        let Some(scene) = scene else { return };
        let (camera, steps) = (self.camera(scene), presses(Key::C));
        if steps > 0 {
            self.camera.clone_from(&scene.cameras()[(camera + steps) % scene.cameras().len()].name);
        }
        if presses(Key::R) > 0 {
            scene.cameras_mut()[camera].orbit = None;
        }
    }

    fn show_preview(&mut self, preview: Preview) {
        (self.preview, self.inspector.probe) = (preview, None);
    }

    fn show_title(&self, ui: &mut Ui, renderer: &Renderer) {
        ui.add(Label::new(RichText::new(&self.title).size(18.0).color(egui::Color32::WHITE)).truncate());
        let rate = self.seconds_a_frame.map(|seconds| format!("{:.1} ms a frame · ", seconds * 1e3));
        let rate = if self.is_still { Some("still, so nothing is drawn · ".into()) } else { rate };
        let status = format!("{}{}", rate.unwrap_or_default(), renderer.device_name().unwrap_or_default());
        ui.add(Label::new(RichText::new(status).small().weak()).truncate());
    }

    fn show_view(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let shown = self.camera(scene);
        ui.horizontal(|ui| {
            let cameras = ComboBox::from_id_salt("camera").width(110.0).truncate();
            ui.scope(|ui| {
                ui.set_max_width(110.0);
                let chooser = cameras.selected_text(scene.cameras()[shown].name.as_str()).show_ui(ui, |ui| {
                    for (index, camera) in scene.cameras().iter().enumerate() {
                        if ui.selectable_label(index == shown, camera.name.as_str()).clicked() {
                            self.camera.clone_from(&camera.name);
                        }
                    }
                });
                chooser.response.on_hover_text("The camera (C)");
            });
            let orbit = &mut scene.cameras_mut()[shown].orbit;
            let reset = ui.add_enabled(orbit.is_some(), Button::new("reset"));
            if reset.on_hover_text("Go back to the scene's own camera (R)").clicked() {
                *orbit = None;
            }
            ui.checkbox(&mut self.scissors, "scissors").on_hover_text("Outline each pass that has bounds (S)");
            ui.checkbox(&mut self.paused, "pause").on_hover_text("Stop time (P)");
        });
        let size = vec2((ui.available_width() - 4.0 * ui.spacing().item_spacing.x).floor() / 5.0, 22.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding.x = 0.0;
            for (preview, key) in Preview::ALL.into_iter().zip(PREVIEW_KEYS) {
                let is_shown = preview == self.preview && self.inspector.probe.is_none();
                let button = ui.add_sized(size, Button::new(preview.name()).selected(is_shown));
                if button.on_hover_text(format!("{} ({})", preview.channel(), key.name())).clicked() {
                    self.show_preview(preview);
                }
            }
        });
        let legend = match self.inspector.probe {
            Some(_) => "negative values show as their size, and NaN as magenta".into(),
            None => format!("{}: {}", self.preview.channel(), self.preview.legend()),
        };
        ui.label(RichText::new(legend).small().weak());
    }
}
