//! Fonts and colours.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, RichText, Stroke, TextStyle, Theme, Ui,
    ecolor::HsvaGamma, vec2,
};

/// The darkest colour, for text on a bright one.
pub const INK: Color32 = Color32::from_rgb(16, 18, 23);
pub const PANEL: Color32 = Color32::from_rgb(25, 28, 35);
pub const CARD: Color32 = Color32::from_rgb(33, 37, 46);
pub const TEXT: Color32 = Color32::from_rgb(226, 230, 238);
pub const FAINT: Color32 = Color32::from_rgb(148, 156, 172);
pub const ACCENT: Color32 = Color32::from_rgb(52, 112, 214);
pub const WARNING: Color32 = Color32::from_rgb(255, 196, 84);
pub const ERROR: Color32 = Color32::from_rgb(255, 110, 110);

/// The same colour for the same name, in the overlay and in the list of passes.
pub fn color_of(name: &str) -> Color32 {
    let hue = BuildHasherDefault::<DefaultHasher>::default().hash_one(name) % 360;
    HsvaGamma { h: hue as f32 / 360.0, s: 0.6, v: 1.0, a: 1.0 }.into()
}

/// Starts a part of the panel.
pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(title.to_uppercase()).size(11.0).color(FAINT).extra_letter_spacing(1.2));
}

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", epaint_default_fonts::UBUNTU_LIGHT), ("code", epaint_default_fonts::HACK_REGULAR)] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "code".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".into(), "text".into()]);
    context.set_fonts(fonts);

    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.5));
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
        style.spacing.item_spacing = vec2(5.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        // Otherwise nothing says that a list goes on until the pointer is over it.
        style.spacing.scroll.dormant_handle_opacity = 0.5;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, CARD, INK);
        (visuals.warn_fg_color, visuals.error_fg_color, visuals.weak_text_color) = (WARNING, ERROR, Some(FAINT));
        (visuals.selection.bg_fill, visuals.selection.stroke) = (ACCENT, Stroke::new(1.0, Color32::WHITE));
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        let (calm, lit) = (Color32::from_rgb(48, 54, 67), Color32::from_rgb(66, 74, 92));
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = calm;
        let states = [
            (&mut widgets.inactive, calm),
            (&mut widgets.open, calm),
            (&mut widgets.hovered, lit),
            (&mut widgets.active, lit),
        ];
        for (state, fill) in states {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
            state.corner_radius = 4.into();
        }
    });
}
