//! A [`Gpu`] that draws to a window.

use std::sync::Arc;

use ash::{khr, vk};
use framewright_schema::Format;
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use super::{
    instance::{Instance, system_loader},
    swapchain::Swapchain,
};
use crate::{
    Error, Gpu, GpuOptions, HostImage, Result,
    error::Called,
    graph::{Access, ImageDesc, Layout, Resource, Stages, State},
};

/// The image that a window shows next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowImage {
    /// What to [`Bind`](crate::Bind) to [`WindowImage::resource`]. It can be a colour attachment.
    pub image: HostImage,
    /// Its format.
    pub format: Format,
    /// Its width and height, which can lag behind the window's.
    pub size: [u32; 2],
}

impl WindowImage {
    /// The image as an import of the frame, which leaves it ready to present.
    pub const fn resource(&self) -> Resource {
        // The submission waits for the image in this stage, so its first layout change has to come after it.
        let acquired =
            State { stages: Stages::COLOR_ATTACHMENT_OUTPUT, access: Access::empty(), layout: Layout::UNDEFINED };
        Resource::image(ImageDesc::fixed(self.format, self.size))
            .frame_wide()
            .imported(acquired, State::resting(Layout::PRESENT_SRC))
    }

    /// Whether the format turns linear colour into sRGB itself. If not, the shader must.
    pub const fn encodes_srgb(&self) -> bool {
        matches!(self.format, Format::Rgba8UnormSrgb | Format::Bgra8UnormSrgb)
    }
}

/// Keeps the window open for as long as its surface exists.
struct Surface<W> {
    loader: khr::surface::Instance,
    raw: vk::SurfaceKHR,
    _window: Arc<W>,
}

impl<W> Drop for Surface<W> {
    fn drop(&mut self) {
        // SAFETY: the instance drops this after its device, and so after every swapchain.
        unsafe { self.loader.destroy_surface(self.raw, None) };
    }
}

impl Gpu {
    /// Opens a device that can present to `window`. Each frame, [`Gpu::acquire`] an image, draw to it and submit.
    pub fn for_window<W>(options: &GpuOptions, window: Arc<W>) -> Result<Self>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let unusable = |error: HandleError| Error::Unsupported(format!("this window cannot be drawn to: {error}"));
        let display = window.display_handle().map_err(unusable)?.as_raw();
        let handle = window.window_handle().map_err(unusable)?.as_raw();
        let needed = ash_window::enumerate_required_extensions(display).called("finding the window's extensions")?;
        let mut options = options.clone();
        // SAFETY: the names are static C strings.
        options.instance_extensions.extend(needed.iter().map(|&name| unsafe { std::ffi::CStr::from_ptr(name) }));
        options.device_extensions.push(khr::swapchain::NAME);

        let mut instance = Instance::new(system_loader()?, &options)?;
        // SAFETY: the instance has the extensions, and `Surface` keeps the window that the handles belong to.
        let surface = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) };
        let surface = surface.called("creating the window's surface")?;
        let loader = khr::surface::Instance::new(&instance.entry, &instance.raw);
        instance.dependent = Some(Box::new(Surface { loader: loader.clone(), raw: surface, _window: window }));

        // SAFETY: the devices and their families are this instance's.
        let presents = |physical, family| unsafe {
            loader.get_physical_device_surface_support(physical, family, surface) == Ok(true)
        };
        let mut gpu = Self::open(instance, &options, &presents)?;
        gpu.swapchain = Some(Swapchain::new(&gpu, surface)?);
        Ok(gpu)
    }

    /// The image to draw next, for a window of this size in pixels. The next submission presents it, so that frame
    /// must import it; until then, this gives the same image again.
    ///
    /// `None` means that the window cannot show anything at the moment, as when it is minimised. Try again later.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<WindowImage>> {
        let windowless = || Error::Invalid("there is no window: open the device with `Gpu::for_window`".into());
        self.swapchain.as_mut().ok_or_else(windowless)?.acquire(size)
    }
}
