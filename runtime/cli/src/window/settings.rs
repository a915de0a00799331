//! A widget for each setting of each feature.

use std::{collections::BTreeMap, ops::RangeInclusive};

use egui::{
    Align, CollapsingHeader, ComboBox, DragValue, Frame, Label, Layout, RichText, Slider, SliderClamping, TextEdit, Ui,
    vec2,
};
use framewright::{
    feature::{FeatureInfo, Runtime},
    schema::{Limits, Setting, SettingType, Value, yaml},
};

use super::theme;
use crate::console;

/// More features than this start folded.
const MOST_OPEN: usize = 2;
const NAME_WIDTH: f32 = 92.0;
/// Beside a slider.
const NUMBER_WIDTH: f32 = 58.0;

pub fn show(ui: &mut Ui, runtime: &mut Runtime) {
    let mut changes = Vec::new();
    let count = runtime.features().count();
    for feature in runtime.features() {
        Frame::new().fill(theme::CARD).corner_radius(6).inner_margin(egui::Margin::symmetric(6, 3)).show(ui, |ui| {
            ui.take_available_width();
            let (state, color) = if feature.running { ("", theme::TEXT) } else { ("  (stopped)", theme::ERROR) };
            let title = RichText::new(format!("{}{state}", feature.name)).color(color);
            CollapsingHeader::new(title).id_salt(feature.handle).default_open(count <= MOST_OPEN).show_unindented(
                ui,
                |ui| {
                    changes.extend(show_feature(ui, &feature).map(|change| (feature.handle, change)));
                },
            );
        });
    }
    if count == 0 {
        ui.weak("None is live.");
    }
    for (feature, (name, value)) in changes {
        if let Err(diagnostic) = runtime.configure(feature, &[(&name, value)]) {
            runtime.assets.diagnostics.report(diagnostic);
        }
    }
}

fn show_feature(ui: &mut Ui, feature: &FeatureInfo<'_>) -> Option<(String, Value)> {
    let mut change = None;
    for (name, setting) in feature.schema.iter() {
        let value = feature.values.get(name).unwrap_or(&setting.default);
        let row = |ui: &mut Ui| {
            let cell = vec2(NAME_WIDTH, ui.spacing().interact_size.y);
            ui.allocate_ui_with_layout(cell, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(cell);
                let label = ui.add(Label::new(name).truncate());
                if let Some(description) = &setting.description {
                    label.on_hover_text(description);
                }
            });
            edit(ui, name, setting, value)
        };
        let edited = ui.push_id(name, |ui| ui.horizontal_top(row).inner).inner;
        change = change.or(edited.map(|value| (name.to_owned(), value)));
    }
    ui.horizontal(|ui| {
        ui.label(RichText::new(format!("hook {:.2} ms", feature.hook_time.as_secs_f64() * 1e3)).small().weak());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let help = "Write these settings to the terminal, to paste into the scene file";
            if !feature.values.is_empty() && ui.small_button("print").on_hover_text(help).clicked() {
                drop(console::print(format_args!("{}\n", settings_line(feature.values))));
            }
        });
    });
    change
}

/// Shows one setting. Returns its new value, which the setting accepts, if the user has just changed it.
pub fn edit(ui: &mut Ui, name: &str, setting: &Setting, value: &Value) -> Option<Value> {
    let mut edited = value.clone();
    match &mut edited {
        edited if !setting.options.is_empty() => choice(ui, setting, edited),
        Value::Bool(on) => drop(ui.checkbox(on, "")),
        Value::Number(number) => scalar(ui, setting, number),
        Value::String(text) => drop(ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY))),
        Value::List(components) if setting.ty != SettingType::List => vector(ui, setting, components),
        edited => drop(ui.vertical(|ui| list(ui, edited))),
    }
    (edited != *value && setting.check(name, &edited).is_ok_and(|stored| stored != *value)).then_some(edited)
}

fn choice(ui: &mut Ui, setting: &Setting, value: &mut Value) {
    let label = |value: &Value| if let Value::String(text) = value { text.clone() } else { as_yaml(value) };
    let options = ComboBox::from_id_salt("options").width(ui.available_width()).truncate();
    options.selected_text(label(value)).show_ui(ui, |ui| {
        for option in &setting.options {
            ui.selectable_value(value, option.clone(), label(option));
        }
    });
}

fn range(setting: &Setting) -> RangeInclusive<f64> {
    let (min, max) = (setting.min.unwrap_or(f64::MIN), setting.max.unwrap_or(f64::MAX));
    if setting.ty == SettingType::Int { min.ceil()..=max.floor() } else { min..=max }
}

/// A number to drag or type, which changes only when the user changes it.
fn number<'a>(setting: &Setting, value: &'a mut f64) -> DragValue<'a> {
    let speed = match (setting.ty, setting.min.zip(setting.max)) {
        (SettingType::Int, _) => 0.1,
        (_, Some((min, max))) if (max - min).is_normal() => (max - min) / 300.0,
        _ => (value.abs() / 200.0).max(0.005),
    };
    let whole = setting.ty == SettingType::Int;
    let access = move |new: Option<f64>| {
        *value = new.map_or(*value, |new| if whole { new.round() } else { new });
        *value
    };
    let drag = DragValue::from_get_set(access).speed(speed).range(range(setting)).clamp_existing_to_range(false);
    drag.max_decimals(if whole { 0 } else { 6 })
}

fn scalar(ui: &mut Ui, setting: &Setting, value: &mut f64) {
    if setting.min.is_some() && setting.max.is_some() {
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
        let slider = Slider::new(value, range(setting)).show_value(false).clamping(SliderClamping::Edits);
        ui.add(if setting.ty == SettingType::Int { slider.integer() } else { slider });
    }
    ui.add_sized([NUMBER_WIDTH, ui.spacing().interact_size.y], number(setting, value));
}

fn vector(ui: &mut Ui, setting: &Setting, components: &mut [Value]) {
    let mut numbers: Vec<f64> = components.iter().filter_map(Value::as_number).collect();
    let spacing = ui.spacing_mut();
    (spacing.interact_size.x, spacing.item_spacing.x, spacing.button_padding.x) = (24.0, 3.0, 2.0);
    if let (SettingType::Color, [r, g, b, _]) = (setting.ty, &mut numbers[..]) {
        // The picker is for colours up to white, so a brighter one keeps its intensity apart.
        let intensity = r.max(*g).max(*b).max(1.0);
        let mut picked = [*r, *g, *b].map(|component| (component / intensity) as f32);
        if ui.color_edit_button_rgb(&mut picked).changed() {
            let (min, max) = range(setting).into_inner();
            [*r, *g, *b] = picked.map(|it| ((f64::from(it) * intensity * 1e3).round() / 1e3).clamp(min, max));
        }
    }
    let size = vec2((ui.available_width() + 3.0) / numbers.len() as f32 - 3.0, ui.spacing().interact_size.y);
    for (component, mut value) in components.iter_mut().zip(numbers) {
        ui.add_sized(size, number(setting, &mut value).max_decimals(3).clip_text(true));
        *component = value.into();
    }
}

/// A list can hold anything, so it is edited as the scene file would spell it.
fn list(ui: &mut Ui, value: &mut Value) {
    let id = ui.make_persistent_id("text");
    // What is being typed is kept as typed, also while it is not yet a list.
    let typed = ui.data(|data| data.get_temp::<String>(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text = typed.unwrap_or_else(|| as_yaml(value));
    let editor = TextEdit::multiline(&mut text).id(id).font(egui::TextStyle::Monospace).desired_rows(1);
    let scroll = egui::ScrollArea::vertical().max_height(90.0).min_scrolled_height(90.0);
    let response = scroll.show(ui, |ui| ui.add(editor.desired_width(f32::INFINITY))).inner;
    if response.has_focus() {
        match yaml::read::<Value>("", &text, &Limits::default()) {
            Ok(list @ Value::List(_)) if response.changed() => *value = list,
            Ok(Value::List(_)) => {}
            Ok(_) => drop(ui.colored_label(theme::ERROR, "write a list, such as [1, 2]")),
            Err(diagnostic) => drop(ui.colored_label(theme::ERROR, diagnostic.message)),
        }
        ui.data_mut(|data| data.insert_temp(id, text));
    } else {
        ui.data_mut(|data| data.remove::<String>(id));
    }
}

fn settings_line(values: &BTreeMap<String, Value>) -> String {
    format!("settings: {}", as_yaml(&Value::Map(values.clone().into_iter().collect())))
}

/// On one line. Text is always quoted, so that none is read back as a number.
pub fn as_yaml(value: &Value) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    match value {
        Value::Nil | Value::Texture(_) => "null".into(),
        Value::Bool(on) => on.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quoted(text),
        Value::List(items) => format!("[{}]", items.iter().map(as_yaml).collect::<Vec<_>>().join(", ")),
        Value::Map(entries) => {
            let entry = |(name, value): &(String, Value)| {
                let plain =
                    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
                format!("{}: {}", if plain { name.clone() } else { quoted(name) }, as_yaml(value))
            };
            format!("{{ {} }}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
    }
}
