//! What the test on a virtual display cannot reach: other swapchain formats, and every kind of widget.
#![allow(clippy::unwrap_used, unsafe_code)]

use egui::{Color32, Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Ui, pos2, vec2};
use framewright::{
    Clock, GpuOptions, Renderer,
    graph::{self, ImageDesc, Resource, Scope, State, Usage, Use},
    pass::View,
    schema::{Format, Limits, Phase, Setting, Settings, Value, yaml},
    vulkan::{Bind, HostImage, WindowImage, vk},
};
use framewright_scene::{Preview, Scene, SceneSource, Screen};

use super::{painter::Painter, settings, theme};

#[path = "../../../../vulkan/tests/executor/turn.rs"]
mod turn;

/// A pixel of the interface and one of the scene, as a window of this format would hold them.
fn window_pixels(format: Format) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let source = SceneSource::new(folder.path().join("scene.yaml"));
    std::fs::write(&source.path, "size: [8, 8]\ntonemap: none\nbackground: [0.2, 0.5, 0.002]").unwrap();
    turn::wait_for_the_layer();
    let options = GpuOptions { validate: true, ..GpuOptions::default() };
    let mut renderer = Renderer::with_gpu(source.runtime().unwrap(), &options).unwrap();
    let mut scene = Scene::load(&mut renderer, &source).unwrap();
    let image = WindowImage { image: HostImage::new(vk::Image::null(), Default::default()), format, size: [8, 8] };

    let (context, mut painter) = (Context::default(), Painter::default());
    let top = Rect::from_min_max(pos2(-4.0, -4.0), pos2(12.0, 4.0));
    let output = context.run_ui(RawInput::default(), |ui| {
        ui.painter().rect_filled(top, 0.0, Color32::from_rgb(30, 120, 220));
    });
    let resources = renderer.resources().unwrap();
    painter.update_textures(resources, output.textures_delta).unwrap();
    let readback = resources.create_readback("pixels", 256).unwrap();

    let window = Resource::image(ImageDesc::fixed(format, image.size)).frame_wide();
    let target = View::host(0, window);
    let screen = Screen { target, encodes_srgb: image.encodes_srgb(), picture: graph::Rect::covering(image.size) };
    let preview = Preview::Display.pass(&mut renderer.runtime.assets, &scene.cameras()[0], screen).unwrap();
    let mut frame = scene.begin_frame_with(&mut renderer, Clock::at_60_hz(0), &[preview]).unwrap();
    let window = frame.graph().resource("window", window);
    let bytes = Resource::buffer(256).frame_wide().imported(State::UNDEFINED, State::UNDEFINED);
    let bytes = frame.graph().resource("pixels", bytes);
    frame.name_host_resource(0, window);
    // SAFETY: the readback is the renderer's own.
    unsafe { frame.bind(Bind::new(bytes, readback)) };
    frame.phase(Phase::AfterTonemap).unwrap();
    let interface = Painter::declare(frame.graph(), window);
    let copy = frame.graph().transfer("copy").scope(Scope::After);
    copy.uses(Use::new(window, Usage::TransferRead)).uses(Use::new(bytes, Usage::TransferWrite));
    frame.compile().unwrap();

    let meshes = context.tessellate(output.shapes, 1.0);
    // SAFETY: both passes touch only what they declared.
    unsafe {
        renderer.submit_with(|pass| {
            if pass.pass == interface { painter.paint(pass, &image, &meshes, 1.0) } else { pass.copy(0, 1) }
        })
    }
    .unwrap();
    renderer.wait().unwrap();
    assert_eq!(renderer.runtime.assets.diagnostics.all(), []);
    let (_, pixels) = renderer.resources().unwrap().read(readback).unwrap();
    [&pixels[36..40], &pixels[252..]].concat()
}

#[test]
fn the_window_holds_srgb_whether_or_not_its_format_encodes() {
    for format in [Format::Rgba8Unorm, Format::Rgba8UnormSrgb] {
        let (found, wanted) = (window_pixels(format), [30, 120, 220, 255, 124, 188, 7, 255]);
        assert!(found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{format}: {found:?}");
    }
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> T {
    yaml::read("test", text, &Limits::default()).unwrap()
}

/// One setting's widget, 200 points wide.
struct Widget {
    context: Context,
    setting: Setting,
    value: Value,
}

impl Widget {
    fn new(declaration: &str) -> Self {
        let settings = Settings::new([("it".to_owned(), parse(declaration))].into()).unwrap();
        let (context, setting) = (Context::default(), settings.iter().next().unwrap().1.clone());
        theme::install(&context);
        let mut widget = Self { context, value: setting.default.clone(), setting };
        widget.send([]);
        assert_eq!(widget.value, widget.setting.default, "showing {declaration} changed it");
        widget
    }

    /// Gives each event a frame, and then lets the layout settle.
    fn send(&mut self, events: impl IntoIterator<Item = Event>) -> &mut Self {
        for event in events.into_iter().map(Some).chain([None, None, None]) {
            let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(200.0, 600.0)));
            let input = RawInput { screen_rect, events: Vec::from_iter(event), ..RawInput::default() };
            let mut show = |ui: &mut Ui| {
                if let Some(edited) = settings::edit(ui, "it", &self.setting, &self.value) {
                    self.value = self.setting.check("it", &edited).unwrap();
                }
            };
            self.context.run_ui(input, |ui| drop(ui.horizontal_top(&mut show))).textures_delta.clear();
        }
        self
    }

    fn click(&mut self, x: f32, y: f32) -> &mut Self {
        let (pos, button, modifiers) = (pos2(x, y), PointerButton::Primary, Modifiers::NONE);
        let [down, up] = [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
        self.send([Event::PointerMoved(pos), down, up])
    }

    /// Replaces the text of the field at `x`.
    fn write(&mut self, x: f32, text: &str) -> &mut Self {
        let key = |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        self.click(x, 10.0).send([key(Key::A, Modifiers::COMMAND), Event::Text(text.into())]).click(190.0, 590.0)
    }

    #[track_caller]
    fn holds(&mut self, value: &str) -> &mut Self {
        assert_eq!(self.value, parse(value));
        self
    }
}

#[test]
fn every_type_of_setting_can_be_edited_and_only_to_what_it_allows() {
    Widget::new("{ type: bool }").click(6.0, 10.0).holds("true");
    Widget::new("{ type: float, default: 0.123456789 }").write(20.0, "-2.5").holds("-2.5");
    Widget::new("{ type: float, default: 0.123456789, min: 0, max: 2 }").click(135.0, 10.0).holds("2");
    Widget::new("{ type: int, min: 0.5, max: 9.5 }").write(170.0, "40").holds("9").click(1.0, 10.0).holds("1");
    Widget::new("{ type: int }").write(20.0, "2.7").holds("3");
    Widget::new("{ type: string, default: old }").write(20.0, "né").holds("né");
    Widget::new("{ type: string, options: [soft, hard] }").click(20.0, 10.0).click(20.0, 62.0).holds("hard");
    Widget::new("{ type: vec2, default: [0.123456789, 0] }").write(150.0, "7").holds("[0.123456789, 7]");
    Widget::new("{ type: vec3, max: 1 }").write(100.0, "7").holds("[0, 1, 0]");
    Widget::new("{ type: vec4 }").write(190.0, "7").holds("[0, 0, 0, 7]");
    Widget::new("{ type: color, default: [4, 0.3, 0, 0] }").write(190.0, "0.5").holds("[4, 0.3, 0, 0.5]");
    let list = "[a, { at: [1, 2] }]";
    Widget::new("{ type: list }")
        .write(20.0, list)
        .holds(list)
        .write(20.0, "[1,")
        .holds(list)
        .write(20.0, "3")
        .holds(list);

    let mut color = Widget::new("{ type: color, default: [4, 0, 0, 0.5] }");
    let picked = color.click(10.0, 10.0).click(80.0, 110.0).value.as_list().unwrap();
    assert!(picked[1].as_number() > Some(0.0) && picked[3] == 0.5.into(), "{picked:?}");
}

#[test]
fn printed_values_read_back_the_same() {
    let value: Value = parse(r#"[1e-7, -3, "12", "true", "a: \"b\"\n", false, [], { y: [0.5, 1], "a, b": {} }]"#);
    assert_eq!(parse::<Value>(&settings::as_yaml(&value)), value);
}
