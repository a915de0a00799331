//! A window's images, and the semaphores that pass them to and from the presentation engine.

use std::{collections::VecDeque, time::Duration};

use ash::{khr, vk};
use framewright_schema::Format;

use crate::{
    Device, Error, HostImage, Result, convert,
    device::Owned,
    error::Called,
    graph::{Access, ImageDesc, Layout, Resource, Stages, State},
};

/// Best first. Those that do not encode come first, because user interfaces are made to be blended in sRGB.
const FORMATS: [Format; 6] = [
    Format::Bgra8Unorm,
    Format::Rgba8Unorm,
    Format::Rgb10a2Unorm,
    Format::Bgr10a2Unorm,
    Format::Bgra8UnormSrgb,
    Format::Rgba8UnormSrgb,
];
const COLOR_SPACE: vk::ColorSpaceKHR = vk::ColorSpaceKHR::SRGB_NONLINEAR;
const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::COLOR_ATTACHMENT;
/// A hidden window may never give an image back, and its host still has events to handle.
const PATIENCE: Duration = Duration::from_millis(100);

pub(super) struct Swapchain {
    raw: vk::SwapchainKHR,
    loader: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    format: Format,
    size: [u32; 2],
    /// The window's size when the swapchain was made, unless it has to be made again.
    made_for: Option<[u32; 2]>,
    generation: u64,
    /// Each with the semaphore that its presentation waits for, which is free again only once the image comes back.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    /// Used in turn. With one more than there are frames in flight, the first one's last wait has always finished.
    arrivals: VecDeque<Owned<vk::Semaphore>>,
    /// The image that was acquired and is not yet presented.
    held: Option<u32>,
    queue: vk::Queue,
    device: Device,
}

fn semaphore(device: &Device) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: a plain creation call.
    device.own("window", unsafe { device.raw().create_semaphore(&Default::default(), None) })
}

fn surfaces(device: &Device) -> khr::surface::Instance {
    khr::surface::Instance::new(device.entry(), device.instance())
}

impl Swapchain {
    /// The images are made at the first [`Swapchain::acquire`].
    pub fn new(device: &Device, queue: vk::Queue, frames_in_flight: usize, surface: vk::SurfaceKHR) -> Result<Self> {
        // SAFETY: the device was picked because it can present to this surface.
        let offered = unsafe { surfaces(device).get_physical_device_surface_formats(device.physical(), surface) }
            .called("vkGetPhysicalDeviceSurfaceFormatsKHR")?;
        let is_offered = |&format: &Format| {
            offered.contains(&vk::SurfaceFormatKHR { format: convert::format(format), color_space: COLOR_SPACE })
        };
        let lacking = || Error::Unsupported("the window has no sRGB format of 8 or 10 bits a component".into());
        Ok(Self {
            raw: vk::SwapchainKHR::null(),
            loader: khr::swapchain::Device::new(device.instance(), device.raw()),
            surface,
            format: FORMATS.into_iter().find(is_offered).ok_or_else(lacking)?,
            size: [0; 2],
            made_for: None,
            generation: 0,
            images: Vec::new(),
            arrivals: (0..=frames_in_flight).map(|_| semaphore(device)).collect::<Result<_>>()?,
            held: None,
            queue,
            device: device.clone(),
        })
    }

    pub fn acquire(&mut self, window: [u32; 2]) -> Result<Option<WindowImage>> {
        if self.held.is_none() && !window.contains(&0) && (self.made_for == Some(window) || self.remake(window)?) {
            let (timeout, arrival) = (PATIENCE.as_nanos() as u64, self.arrivals[0].raw);
            // SAFETY: the swapchain is current, and see `arrivals`.
            match unsafe { self.loader.acquire_next_image(self.raw, timeout, arrival, vk::Fence::null()) } {
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {}
                acquired => {
                    self.held = acquired.ok().map(|(index, _)| index);
                    self.note(acquired.map(|(_, suboptimal)| suboptimal), "vkAcquireNextImageKHR")?;
                }
            }
        }
        Ok(self.held.map(|index| WindowImage {
            image: HostImage { identity: self.generation, ..HostImage::new(self.images[index as usize].0, USAGE) },
            format: self.format,
            size: self.size,
        }))
    }

    /// What the submission that draws the acquired image waits for and signals.
    pub fn semaphores(&self) -> Option<[vk::SemaphoreSubmitInfo<'static>; 2]> {
        let at = |semaphore, stage| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage);
        Some([
            at(self.arrivals[0].raw, vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT),
            at(self.images[self.held? as usize].1.raw, vk::PipelineStageFlags2::ALL_COMMANDS),
        ])
    }

    /// Presents the acquired image, after a submission with [`Swapchain::semaphores`].
    pub fn present(&mut self) -> Result<()> {
        let Some(index) = self.held.take() else { return Ok(()) };
        self.arrivals.rotate_left(1);
        let (waits, swapchains, indices) = ([self.images[index as usize].1.raw], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image is acquired, the semaphore's signal is submitted, and the queue is the `Gpu`'s.
        self.note(unsafe { self.loader.queue_present(self.queue, &info) }, "vkQueuePresentKHR")
    }

    /// Takes the result of a call that says whether the swapchain no longer suits the window.
    fn note(&mut self, unsuited: ash::prelude::VkResult<bool>, call: &'static str) -> Result<()> {
        if unsuited == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) || unsuited.called(call)? {
            self.made_for = None;
        }
        Ok(())
    }

    /// Returns false if the surface has no area.
    fn remake(&mut self, window: [u32; 2]) -> Result<bool> {
        let device = self.device.clone();
        // SAFETY: the device can present to this surface.
        let allowed =
            unsafe { surfaces(&device).get_physical_device_surface_capabilities(device.physical(), self.surface) }
                .called("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?;
        let (least, most) = (allowed.min_image_extent, allowed.max_image_extent);
        let extent = match allowed.current_extent {
            // As on Wayland, where the swapchain decides the window's size.
            vk::Extent2D { width: u32::MAX, .. } => vk::Extent2D {
                width: window[0].max(least.width).min(most.width),
                height: window[1].max(least.height).min(most.height),
            },
            current => current,
        };
        if extent.width == 0 || extent.height == 0 {
            return Ok(false);
        }
        // Zero means no limit.
        let most_images = Some(allowed.max_image_count).filter(|&count| count > 0).unwrap_or(u32::MAX);
        let alphas = allowed.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((allowed.min_image_count + 1).min(most_images))
            .image_format(convert::format(self.format))
            .image_color_space(COLOR_SPACE)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(USAGE)
            .pre_transform(allowed.current_transform)
            // At least one bit is set, and the lowest is `OPAQUE`.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alphas & alphas.wrapping_neg()))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);

        self.made_for = None;
        // SAFETY: once the queue is idle nothing uses the old swapchain, which even a failed creation retires.
        let images = unsafe {
            device.raw().queue_wait_idle(self.queue).called("vkQueueWaitIdle")?;
            let made = self.loader.create_swapchain(&info, None);
            self.loader.destroy_swapchain(std::mem::replace(&mut self.raw, made.unwrap_or_default()), None);
            made.called("vkCreateSwapchainKHR")?;
            self.loader.get_swapchain_images(self.raw).called("vkGetSwapchainImagesKHR")?
        };
        self.images = images.into_iter().map(|image| Ok((image, semaphore(&device)?))).collect::<Result<_>>()?;
        self.generation += 1;
        (self.size, self.made_for) = ([extent.width, extent.height], Some(window));
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: the queue is the `Gpu`'s, which is being dropped. A lost device counts as idle.
        unsafe {
            // A semaphore cannot be destroyed while an acquisition has yet to signal it.
            if let Some([arrival, _]) = self.semaphores() {
                let waits = [arrival];
                let wait = vk::SubmitInfo2::default().wait_semaphore_infos(&waits);
                let _ = self.device.raw().queue_submit2(self.queue, &[wait], vk::Fence::null());
            }
            let _ = self.device.raw().queue_wait_idle(self.queue);
            self.loader.destroy_swapchain(self.raw, None);
        }
    }
}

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
