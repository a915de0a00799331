//! The table of passes and their costs.

use std::{collections::HashMap, time::Duration};

use egui::{Align2, FontId, Label, Rect, RichText, ScrollArea, Sense, TextStyle, Ui, pos2, vec2};
use framewright::{PassReport, Renderer, graph::Status};

use super::theme;

const ROW_HEIGHT: f32 = 19.0;
/// Where the two columns of figures end, from the right.
const COLUMNS: [f32; 2] = [72.0, 8.0];

/// Passes of one feature, name and status share a row, so that a thousand decals stay readable.
pub type Key = (Option<String>, String, &'static str);

struct Row<'a> {
    first: &'a PassReport,
    count: usize,
    shaded: u64,
    milliseconds: Option<f64>,
}

#[derive(Default)]
pub struct PassTable {
    smoothed: HashMap<Key, f64>,
}

pub fn key(pass: &PassReport) -> Key {
    (pass.feature.clone(), pass.name.clone(), if pass.fused.is_some() { "fused" } else { pass.status.name() })
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl PassTable {
    /// Returns the row that the pointer is on.
    pub fn show(&mut self, ui: &mut Ui, renderer: &Renderer, passes: &[PassReport], camera: usize) -> Option<Key> {
        self.measure(renderer, camera);
        let rows = self.rows(passes);
        let total: f64 = rows.iter().filter_map(|row| row.milliseconds).sum();
        let cpu = renderer.cpu_times();
        let [hooks, graph, record] = [cpu.hooks, cpu.declare + cpu.compile, cpu.record].map(milliseconds);
        let summary = format!("GPU {total:.2} ms · CPU: hooks {hooks:.2}, compile {graph:.2}, record {record:.2}");
        ui.add(Label::new(RichText::new(summary).small().weak()).truncate());

        ui.spacing_mut().item_spacing.y = 1.0;
        let (header, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        for (title, right) in ["of screen", "GPU ms"].into_iter().zip(COLUMNS) {
            let at = header.right_center() - vec2(right, 0.0);
            ui.painter().text(at, Align2::RIGHT_CENTER, title, TextStyle::Small.resolve(ui.style()), theme::FAINT);
        }
        let screen = renderer.scene.cameras.get(camera).map_or(1.0, |it| f64::from(it.size[0]) * f64::from(it.size[1]));
        let mut pointed = None;
        ScrollArea::vertical().id_salt("passes").auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            rows.len(),
            |ui, visible| {
                for row in &rows[visible] {
                    let (rect, response) =
                        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
                    row.paint(ui, rect, total, screen);
                    pointed = pointed.take().or_else(|| response.hovered().then(|| key(row.first)));
                    response.on_hover_ui(|ui| row.explain(ui, renderer));
                }
            },
        );
        pointed
    }

    /// Takes in the times of the newest frame that has finished.
    fn measure(&mut self, renderer: &Renderer, camera: usize) {
        let Some((_, timed)) = renderer.timed_passes() else { return };
        let mut sums = HashMap::new();
        for pass in timed.iter().filter(|pass| pass.camera.is_none_or(|it| it == camera)) {
            if let Some(time) = pass.gpu_time {
                *sums.entry(key(pass)).or_insert(0.0) += milliseconds(time);
            }
        }
        sums.iter_mut().for_each(|(key, sum)| *sum = smooth(self.smoothed.get(key).copied(), *sum));
        self.smoothed = sums;
    }

    fn rows<'a>(&self, passes: &'a [PassReport]) -> Vec<Row<'a>> {
        let (mut rows, mut places) = (Vec::new(), HashMap::new());
        for pass in passes {
            let place = *places.entry(key(pass)).or_insert_with_key(|key| {
                rows.push(Row { first: pass, count: 0, shaded: 0, milliseconds: self.smoothed.get(key).copied() });
                rows.len() - 1
            });
            rows[place].count += 1;
            rows[place].shaded = rows[place].shaded.saturating_add(pass.shaded);
        }
        rows
    }
}

impl Row<'_> {
    fn paint(&self, ui: &Ui, rect: Rect, total: f64, screen: f64) {
        let (pass, painter, figures) = (self.first, ui.painter(), FontId::monospace(11.0));
        let ran = pass.status == Status::Ran;
        painter.rect_filled(rect, 3.0, theme::CARD);
        if let Some(share) = self.milliseconds.map(|own| own / total).filter(|share| share.is_finite()) {
            let bar = rect.with_max_x(rect.left() + rect.width() * share as f32);
            painter.rect_filled(bar, 3.0, theme::ACCENT.gamma_multiply(0.55));
        }
        if pass.bounded && ran {
            painter.circle_filled(rect.left_center() + vec2(8.0, 0.0), 3.0, theme::color_of(&pass.name));
        }

        let names = painter.with_clip_rect(rect.with_max_x(rect.right() - 128.0));
        let times = if self.count > 1 { format!(" ×{}", self.count) } else { String::new() };
        let (font, color) = (FontId::proportional(12.5), if ran { theme::TEXT } else { theme::FAINT });
        let start = rect.left_center() + vec2(16.0, 0.0);
        let name = names.text(start, Align2::LEFT_CENTER, format!("{}{times}", pass.name), font, color);
        let (after, small) = (pos2(name.right() + 6.0, start.y), TextStyle::Small.resolve(ui.style()));
        names.text(after, Align2::LEFT_CENTER, pass.feature.as_deref().unwrap_or_default(), small, theme::FAINT);

        let cells = match pass.status {
            Status::Ran => [
                format!("{:.1}%", self.shaded as f64 / screen * 100.0),
                match pass.fused {
                    Some(_) => "fused".into(),
                    None => self.milliseconds.map(|time| format!("{time:.2}")).unwrap_or_default(),
                },
            ],
            skipped => [String::new(), skipped.name().to_owned()],
        };
        let color = if pass.status == Status::Failed { theme::ERROR } else { color };
        for (text, right) in cells.into_iter().zip(COLUMNS) {
            painter.text(rect.right_center() - vec2(right, 0.0), Align2::RIGHT_CENTER, text, figures.clone(), color);
        }
    }

    /// The reasons are in the dump, which is made only while a row is pointed at.
    fn explain(&self, ui: &mut Ui, renderer: &Renderer) {
        let (pass, dump) = (self.first, renderer.dump());
        ui.strong(format!("{}: {}", pass.name, pass.status.name()));
        let part = pass.camera.map_or(Some(&dump.once), |camera| dump.cameras.get(camera));
        let dumped = part.and_then(|part| part.passes.iter().find(|dumped| dumped.declared == pass.id.0));
        for why in dumped.iter().flat_map(|dumped| [&dumped.why, &dumped.unfused]).filter(|why| !why.is_empty()) {
            ui.label(why);
        }
        ui.label(format!("{} pixels or invocations", self.shaded));
        if let Some(location) = &pass.location {
            ui.monospace(location.to_string());
        }
    }
}

/// Follows a figure that changes every frame slowly enough to be read.
pub fn smooth(old: Option<f64>, new: f64) -> f64 {
    old.map_or(new, |old| old + (new - old) * 0.15)
}
