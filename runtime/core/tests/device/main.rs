//! Seeded tests of whole frames on the device, under validation.
//!
//! `FRAMEWRIGHT_FRAMES` sets how many random frames are drawn, and `FRAMEWRIGHT_SEED` picks them.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "helpers fail as the tests do")]

#[path = "../chaos/mod.rs"]
mod chaos;
mod early_outs;
mod equivalence;
mod failing_driver;
mod faults;
mod layouts;
mod shaders;
mod stillness;
#[path = "../../../../vulkan/tests/executor/turn.rs"]
mod turn;

use framewright::{
    Camera, Clock, Renderer,
    glam::{Mat4, Vec3, camera::rh::proj::directx},
    pass::Pass,
    schema::Channel,
};

/// Adds a post-process shader to the project.
fn add_shader(renderer: &mut Renderer, name: &str, wgsl: &str, properties: &str) -> framewright::assets::ShaderId {
    let assets = &mut renderer.runtime.assets;
    assets.project.insert(&format!("{name}.shader/shader.wgsl"), wgsl);
    assets.project.insert(&format!("{name}.shader/properties.yaml"), properties);
    assets.load_shader(name).unwrap()
}

/// Draws the host's passes from one camera, and gives `@scene.shaded`.
fn draw(renderer: &mut Renderer, size: [u32; 2], index: u64, passes: &[Pass]) -> Vec<[f32; 4]> {
    let view = Mat4::from_translation(Vec3::new(-0.5, 0.0, -3.0));
    renderer.scene.cameras = vec![Camera::new("main", size, view, directx::perspective(1.0, 1.0, 0.1, 10.0))];
    let mut frame = renderer.begin_frame(Clock::at_60_hz(index), passes).unwrap();
    let ticket = frame.read_back(0, Channel::Shaded).unwrap();
    frame.compile().unwrap();
    renderer.submit().unwrap();
    renderer.wait().unwrap();
    chaos::assert_no_errors(renderer);
    renderer.take_pixels(ticket).unwrap().rgba
}

/// Pixels in a form that tells 0 from −0, and one NaN from another.
fn bits(pixels: &[[f32; 4]]) -> Vec<[u32; 4]> {
    pixels.iter().map(|pixel| pixel.map(f32::to_bits)).collect()
}
