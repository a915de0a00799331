//! Shows any image or buffer in place of the picture, as it is after any pass.
//!
//! It is read back every frame and drawn by the interface, so the value under the pointer is the very one on show.

use std::collections::VecDeque;

use egui::{
    Align2, Button, Color32, ColorImage, ComboBox, DragValue, FontId, Label, Rect, RichText, ScrollArea, Slider,
    TextureHandle, TextureOptions, Ui, UiBuilder, pos2, vec2,
};
use framewright::{Contents, Frame, Pixels, Probe, Readback, Renderer, graph::Extent, schema::Format};
use framewright_scene::Look;

use super::theme;
use crate::picture::{WORD_HEADING, word_text};

/// More than can be in flight. An older ticket's frame was dropped.
const MOST_TICKETS: usize = 8;
const COMPONENTS: [&str; 4] = ["R", "G", "B", "A"];
const ROW_HEIGHT: f32 = 15.0;

#[derive(Default)]
pub struct Inspector {
    /// `None` while the usual picture is shown.
    pub probe: Option<Probe>,
    look: Look,
    tickets: VecDeque<Readback>,
    /// Why the probe cannot be read.
    problem: Option<String>,
    contents: Option<Contents>,
    /// The contents in the look that they were last coloured with.
    texture: Option<(TextureHandle, Look)>,
}

impl Inspector {
    pub fn new(probe: Option<Probe>) -> Self {
        Self { probe, ..Self::default() }
    }

    /// Has a frame read back what is chosen.
    pub fn ask(&mut self, frame: &mut Frame<'_>, camera: usize) {
        let asked = self.probe.clone().map(|probe| frame.read_back(camera, probe)).transpose();
        self.problem = asked.as_ref().err().map(ToString::to_string);
        match asked {
            Ok(Some(ticket)) => self.tickets.push_back(ticket),
            _ => (self.contents, self.texture) = (None, None),
        }
        self.tickets.drain(..self.tickets.len().saturating_sub(MOST_TICKETS));
    }

    /// Forgets the last request, whose frame is not drawn.
    pub fn withdraw(&mut self) {
        self.tickets.pop_back();
    }

    /// Takes in what has arrived.
    pub fn collect(&mut self, renderer: &mut Renderer) {
        self.tickets.retain(|&ticket| {
            let Some(contents) = renderer.take(ticket) else { return true };
            (self.contents, self.texture) = (Some(contents), None);
            false
        });
    }

    /// Its part of the panel.
    pub fn show_controls(&mut self, ui: &mut Ui, renderer: &Renderer, camera: usize) {
        let mut name = self.probe.as_ref().map(|probe| probe.name.to_string());
        let mut after = self.probe.as_ref().and_then(|probe| probe.after.clone());
        ui.horizontal(|ui| {
            let resources = || renderer.resource_names(camera).into_iter().map(|(name, _)| name).collect();
            menu(ui, &mut name, "inspect a target", "the picture", resources);
            // The last pass is the window's own.
            let passes = || renderer.pass_names().split_last().map_or_else(Vec::new, |(_, others)| others.to_vec());
            ui.add_enabled_ui(name.is_some(), |ui| {
                menu(ui, &mut after, "after the last pass", "the last pass", passes)
            });
        });
        let kept = self.probe.take().filter(|probe| Some(&*probe.name) == name.as_deref());
        self.probe = name.map(|name| Probe { after, ..kept.unwrap_or_else(|| Probe::new(name)) });
        let Some(probe) = &mut self.probe else { return };

        // The command line may have left the feature out.
        let is_named = |full: &str| full == probe.name || full.ends_with(&format!("/{}", probe.name));
        let extent = renderer.resource_names(camera).into_iter().find(|(full, _)| is_named(full));
        if matches!(extent, Some((_, Extent::Buffer(_)))) {
            return;
        }
        ui.horizontal(|ui| {
            let choices = [("RGB", None)].into_iter().chain(COMPONENTS.into_iter().zip((0..).map(Some)));
            for (label, component) in choices {
                if ui.add(Button::new(label).selected(self.look.component == component)).clicked() {
                    self.look.component = component;
                }
            }
            let Some((_, Extent::Image(info))) = extent else { return };
            if info.mips > 1 {
                ui.add(DragValue::new(&mut probe.mip).range(0..=info.mips - 1).speed(0.05).prefix("mip "));
            }
            let layers = info.mip_size(probe.mip as u8)[2] * u32::from(info.layers);
            if layers > 1 {
                ui.add(DragValue::new(probe.layer.get_or_insert(0)).range(0..=layers - 1).speed(0.1).prefix("layer "));
            }
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = 170.0;
            ui.add(Slider::new(&mut self.look.stops, -32.0..=32.0).fixed_decimals(1).text("stops"));
            if ui.button("fit").on_hover_text("Make the largest value white (F)").clicked() {
                self.fit();
            }
        });
    }

    pub fn fit(&mut self) {
        if let Some(Contents::Image(pixels, format)) = &self.contents {
            self.look = self.look.fitted(pixels, *format);
        }
    }

    pub fn expose(&mut self, stops: f32) {
        self.look.stops += stops;
    }

    /// Goes from RGB through each component and back, this many steps.
    pub fn cycle_components(&mut self, steps: usize) {
        let place = self.look.component.map_or(0, |component| component + 1);
        self.look.component = ((place + steps) % (COMPONENTS.len() + 1)).checked_sub(1);
    }

    /// Covers the picture, if something is chosen.
    pub fn show(&mut self, ui: &mut Ui, area: Rect) {
        let Some(probe) = &self.probe else { return };
        ui.painter().rect_filled(area, 0.0, theme::INK);
        let after = probe.after.as_ref().map(|pass| format!(" after {pass}")).unwrap_or_default();
        let mut caption = format!("{}{after}", probe.name);
        let inner = UiBuilder::new().max_rect(area.shrink(12.0).with_min_y(area.top() + 30.0));
        match (&self.problem, &self.contents) {
            (Some(problem), _) => {
                ui.new_child(inner).add(Label::new(RichText::new(problem).color(theme::WARNING)).wrap());
            }
            (None, Some(Contents::Image(pixels, format))) => {
                caption += &format!("  {format} {}×{}", pixels.size[0], pixels.size[1]);
                let texture = self.texture.take().filter(|(_, look)| *look == self.look);
                let texture = texture.map_or_else(|| upload(ui, pixels, *format, self.look), |(texture, _)| texture);
                show_image(ui, area, &texture, pixels, *format);
                self.texture = Some((texture, self.look));
            }
            (None, Some(Contents::Buffer(bytes))) => {
                caption += &format!("  {} bytes", bytes.len());
                show_words(&mut ui.new_child(inner), bytes.as_chunks().0);
            }
            (None, None) => {}
        }
        tag(ui, area, area.min, caption);
    }
}

/// A choice of one name or none. The names are only listed while it is open.
fn menu(ui: &mut Ui, chosen: &mut Option<String>, prompt: &str, none: &str, names: impl FnOnce() -> Vec<String>) {
    ui.scope(|ui| {
        ui.set_max_width(165.0);
        let menu = ComboBox::from_id_salt(prompt).width(165.0).height(400.0).truncate();
        menu.selected_text(chosen.as_deref().unwrap_or(prompt)).show_ui(ui, |ui| {
            ui.selectable_value(chosen, None, none);
            names().into_iter().for_each(|name| _ = ui.selectable_value(chosen, Some(name.clone()), name));
        });
    });
}

/// An image with more rows than a texture can have, as a volume's slices may be, shows every few of them.
fn upload(ui: &Ui, pixels: &Pixels, format: Format, look: Look) -> TextureHandle {
    let [width, height] = pixels.size.map(|side| side as usize);
    let step = height.div_ceil(ui.input(|input| input.max_texture_side));
    let mut colors: Vec<_> = look.colors(pixels, format).map(|[r, g, b]| Color32::from_rgb(r, g, b)).collect();
    if step > 1 {
        colors = colors.chunks(width).step_by(step).flatten().copied().collect();
    }
    ui.ctx().load_texture("inspected", ColorImage::new([width, height.div_ceil(step)], colors), TextureOptions::NEAREST)
}

fn show_image(ui: &Ui, area: Rect, texture: &TextureHandle, pixels: &Pixels, format: Format) {
    let size = vec2(pixels.size[0] as f32, pixels.size[1] as f32);
    let scale = (area.size() / size).min_elem();
    let rect = Rect::from_center_size(area.center(), size * scale);
    ui.painter().image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);

    let Some(pointer) = ui.input(|input| input.pointer.hover_pos()).filter(|&at| rect.contains(at)) else { return };
    let [x, y] = [0, 1].map(|axis| (((pointer - rect.min)[axis] / scale) as u32).min(pixels.size[axis] - 1));
    let texel = pixels.rgba[y as usize * pixels.size[0] as usize + x as usize];
    let values = COMPONENTS.iter().zip(texel).take(format.components() as usize);
    let lines: String = values.map(|(name, value)| format!("\n{name} {value}")).collect();
    tag(ui, area, pointer + vec2(14.0, 14.0), format!("{x}, {y}{lines}"));
}

fn show_words(ui: &mut Ui, words: &[[u8; 4]]) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.label(RichText::new(WORD_HEADING).monospace().weak());
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, words.len(), |ui, rows| {
        for index in rows {
            let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), egui::Sense::hover());
            let text = word_text(index, words[index]);
            ui.painter().text(row.left_center(), Align2::LEFT_CENTER, text, FontId::monospace(11.5), theme::TEXT);
        }
    });
}

/// Text on a card at a point, kept inside `area`.
fn tag(ui: &Ui, area: Rect, at: egui::Pos2, text: String) {
    let text = ui.painter().layout_no_wrap(text, FontId::monospace(12.0), theme::TEXT);
    let size = text.size() + vec2(12.0, 8.0);
    let card = Rect::from_min_size(at.min(area.max - size).max(area.min), size);
    let painter = ui.painter().with_clip_rect(area);
    painter.rect_filled(card, 3.0, theme::CARD);
    painter.galley(card.min + vec2(6.0, 4.0), text, theme::TEXT);
}

#[cfg(test)]
mod tests {
    use egui::{Context, Event, RawInput, Shape};

    use super::*;

    fn texts(contents: Contents) -> Vec<String> {
        let mut inspector = Inspector { contents: Some(contents), ..Inspector::new(Some(Probe::new("F/t"))) };
        let (context, area) = (Context::default(), Rect::from_min_size(pos2(0.0, 0.0), vec2(400.0, 400.0)));
        theme::install(&context);
        let input = RawInput { events: vec![Event::PointerMoved(pos2(300.0, 150.0))], ..RawInput::default() };
        let mut output = context.run_ui(input, |ui| inspector.show(ui, area));
        output.textures_delta.clear();
        let shapes = output.shapes.into_iter();
        shapes
            .filter_map(|it| if let Shape::Text(text) = it.shape { Some(text.galley.text().into()) } else { None })
            .collect()
    }

    #[test]
    fn it_gives_the_value_under_the_pointer_and_a_buffers_words() {
        let pixels = Pixels { size: [2, 1], rgba: vec![[0.0; 4], [-2.5, f32::NAN, 0.0, 0.0]] };
        assert_eq!(texts(Contents::Image(pixels, Format::Rg16Float)), ["1, 0\nR -2.5\nG NaN", "F/t  rg16float 2×1"]);
        let words = texts(Contents::Buffer(1_f32.to_le_bytes().into()));
        assert_eq!(words, [WORD_HEADING, "       0  1065353216  1065353216  1.0", "F/t  4 bytes"]);
    }
}
