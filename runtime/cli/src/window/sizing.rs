//! The size that a new window asks for.

use winit::{
    dpi::{LogicalSize, PhysicalSize},
    window::Window,
};

use super::panel;

/// The picture's size in points until the scene has given its own.
const FIRST_SIZE: [u32; 2] = [1280, 720];

/// Makes room for a picture of this many pixels beside the panel, as far as the monitor allows.
pub fn size_window(window: &Window, picture: Option<[u32; 2]>) {
    let scale = window.scale_factor();
    let picture =
        picture.map_or_else(|| LogicalSize::<u32>::from(FIRST_SIZE).to_physical(scale), PhysicalSize::<u32>::from);
    let wanted = [picture.width + (f64::from(panel::WIDTH) * scale).round() as u32, picture.height];
    let monitor = window.current_monitor().map(|monitor| <[u32; 2]>::from(monitor.size()));
    let room = monitor.filter(|size| !size.contains(&0)).unwrap_or(wanted);
    let least_height = (f64::from(panel::LEAST_HEIGHT) * scale) as u32;
    let size = PhysicalSize::new(wanted[0].min(room[0]), wanted[1].max(least_height).min(room[1]));
    // The size is read again for every frame, so it does not matter when the request is met.
    let _ = window.request_inner_size(size);
}
