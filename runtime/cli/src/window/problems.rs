//! The errors and warnings that hold at the moment, shown over the picture.

use egui::{Align2, Area, Frame, Id, Label, Margin, RichText, Stroke, Ui, vec2};
use framewright::{assets::Assets, schema::Diagnostic};
use framewright_scene::Finding;

use super::theme;

/// The terminal has the rest.
const MOST_SHOWN: usize = 3;
const MOST_CHARACTERS: usize = 500;

#[derive(Default)]
pub struct Problems {
    /// Why the last frame could not be drawn at all. The runtime does not know of it.
    pub frame_error: Option<Diagnostic>,
    findings: Vec<Finding>,
}

impl Problems {
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.diagnostic.is_error())
    }

    /// Returns whether they have changed.
    pub fn update(&mut self, assets: &Assets) -> bool {
        let current = self.frame_error.iter().chain(assets.diagnostics.all());
        let changed = !current.clone().eq(self.findings.iter().map(|finding| &finding.diagnostic));
        if changed {
            self.findings = current.map(|diagnostic| Finding::new(diagnostic.clone(), &assets.project)).collect();
        }
        changed
    }

    /// Lays them along the bottom of what is left of `ui`, errors first.
    pub fn show(&self, ui: &Ui) {
        if self.findings.is_empty() {
            return;
        }
        let room = ui.available_rect_before_wrap();
        let of_kind = |error| self.findings.iter().filter(move |finding| finding.diagnostic.is_error() == error);
        let area = Area::new(Id::unique("problems")).interactable(false).fade_in(false).constrain_to(room);
        area.anchor(Align2::LEFT_BOTTOM, vec2(12.0, -12.0)).show(ui.ctx(), |ui| {
            ui.set_width((room.width() - 24.0).clamp(40.0, 820.0));
            of_kind(true).chain(of_kind(false)).take(MOST_SHOWN).for_each(|finding| card(ui, finding));
            if let Some(more @ 1..) = self.findings.len().checked_sub(MOST_SHOWN) {
                ui.label(RichText::new(format!(" and {more} more, in the terminal ")).background_color(theme::INK));
            }
        });
    }
}

fn card(ui: &mut Ui, Finding { diagnostic, source }: &Finding) {
    let color = if diagnostic.is_error() { theme::ERROR } else { theme::WARNING };
    let frame = Frame::new().fill(theme::INK).stroke(Stroke::new(2.0, color)).corner_radius(6);
    frame.inner_margin(Margin::symmetric(12, 9)).show(ui, |ui| {
        ui.take_available_width();
        let place = diagnostic.location.as_ref().map(|at| format!("  {at}")).unwrap_or_default();
        let title = format!("{}[{}]{place}", diagnostic.code.severity(), diagnostic.code);
        ui.add(Label::new(RichText::new(title).monospace().color(color)).wrap());
        ui.add(Label::new(shorten(&diagnostic.message)).wrap());
        if let Some((at, source)) = diagnostic.location.as_ref().zip(source.as_ref())
            && let Some(line) = source.lines().nth(at.line.saturating_sub(1) as usize)
        {
            let quoted = format!("{} │ {}", at.line, shorten(line.trim()));
            ui.add(Label::new(RichText::new(quoted).monospace().weak()).truncate());
        }
    });
}

fn shorten(text: &str) -> String {
    text.char_indices().nth(MOST_CHARACTERS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
