//! A [`Gpu`] that draws to a window.

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use super::{
    instance::{Instance, system_loader},
    swapchain::{Swapchain, WindowImage},
};
use crate::{Error, Gpu, GpuOptions, Result, error::Called};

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
        gpu.swapchain = Some(Swapchain::new(gpu.device(), gpu.queue(), gpu.flights.len(), surface)?);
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
