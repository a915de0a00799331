//! How a device of our own is chosen and opened.

use std::ffi::CStr;

use crate::{API_VERSION, Features, graph::Queues};

/// Which device a [`Gpu`](crate::Gpu) opens, and how.
#[derive(Clone, Debug)]
pub struct GpuOptions {
    /// Part of the device's name, in either case. Without one, discrete GPUs come first and software drivers last.
    pub name: Option<String>,
    /// Runs the Khronos validation layer with its synchronisation checks. See [`Gpu::messages`](crate::Gpu::messages).
    pub validate: bool,
    /// Names objects and labels passes for tools such as RenderDoc. On by default.
    pub labels: bool,
    /// How many submissions may be unfinished at once. The default is 2.
    pub frames_in_flight: usize,
    /// More instance extensions, such as a window's.
    pub instance_extensions: Vec<&'static CStr>,
    /// More device extensions, such as `VK_KHR_swapchain`.
    pub device_extensions: Vec<&'static CStr>,
    /// The newest Vulkan version to use. [`MIN_API_VERSION`](crate::MIN_API_VERSION) makes a new device act as an old one.
    pub api_version: u32,
    /// The [native](Features::NATIVE) features to turn on, where the device has them. There are none by default.
    pub with: Features,
    /// Features to leave off, to see how a frame runs on a device that lacks them.
    pub without: Features,
    /// The queues to open beside the graphics queue, where the device has a family just for that work. Both by default.
    pub queues: Queues,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self {
            name: None,
            validate: false,
            labels: true,
            frames_in_flight: 2,
            instance_extensions: Vec::new(),
            device_extensions: Vec::new(),
            api_version: API_VERSION,
            with: Features::empty(),
            without: Features::empty(),
            queues: Queues { compute: true, transfer: true },
        }
    }
}
