//! The thin layer that owns a device: the only code here that submits or waits.

mod flight;
mod instance;
mod options;
#[cfg(feature = "window")]
mod swapchain;
mod validation;
#[cfg(feature = "window")]
mod window;

use std::sync::Arc;

use ash::vk;

use flight::Flight;
pub use options::GpuOptions;
#[cfg(feature = "window")]
pub use swapchain::WindowImage;
pub use validation::Messages;

use crate::{Device, FrameSegment, Result, error::ensure, graph::Queue};

/// A device of Framewright's own, with its queues and frames in flight. It can be dropped before what was made from it.
pub struct Gpu {
    flights: Vec<Flight>,
    /// How many submissions there have been, which is also the number of the next.
    submissions: u64,
    /// Whether a command buffer has been begun and not submitted.
    open: bool,
    /// One for each of [`Queue::ALL`], or null.
    queues: [vk::Queue; Queue::ALL.len()],
    messages: Messages,
    #[cfg(feature = "window")]
    swapchain: Option<swapchain::Swapchain>,
    device: Device,
}

impl Gpu {
    /// Loads Vulkan and opens a device.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        Self::with_loader(instance::system_loader()?, options)
    }

    /// Like [`Gpu::new`], through a loader of the caller's, such as one that is linked in.
    pub fn with_loader(loader: ash::Entry, options: &GpuOptions) -> Result<Self> {
        Self::open(instance::Instance::new(loader, options)?, options, &|_, _| true)
    }

    fn open(mut instance: instance::Instance, options: &GpuOptions, presents: instance::Presents<'_>) -> Result<Self> {
        ensure!(options.frames_in_flight > 0, "at least one frame must be in flight");
        let (host, others) = instance.open(options, presents)?;
        let messages = instance.messages.clone();
        let owner = Arc::new(instance);
        // SAFETY: the device keeps its handles alive, and `Gpu` waits for every frame when it is dropped.
        let device = unsafe { Device::new(host, others, Some(owner.clone())) }?;
        // SAFETY: the device was created with a queue of each of its families.
        let first_of = |family| unsafe { device.raw().get_device_queue(family, 0) };
        let queues = Queue::ALL.map(|queue| device.family(queue).map(first_of).unwrap_or_default());
        let flights = (0..options.frames_in_flight).map(|_| Flight::new(&device)).collect::<Result<_>>()?;
        Ok(Self {
            flights,
            submissions: 0,
            open: false,
            queues,
            messages,
            #[cfg(feature = "window")]
            swapchain: None,
            device,
        })
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The graphics queue, for presenting. Do not use it while another thread is in a call on this value.
    pub fn queue(&self) -> vk::Queue {
        self.queues[Queue::Graphics as usize]
    }

    /// What the validation layer has said, if [`GpuOptions::validate`] is set.
    pub fn messages(&self) -> &Messages {
        &self.messages
    }

    /// Opens the next command buffer, after waiting for its last submission. One that is still open is discarded.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        self.discard()?;
        let next = self.next_flight();
        let commands = self.flights[next].begin(&self.device)?;
        // Frames that ended before this are in command buffers of the caller's, which go to the queue first.
        self.device.note_submission(self.submissions, false);
        self.open = true;
        Ok(commands)
    }

    /// Opens a command buffer for each of a frame's segments, after those that are open. [`Gpu::submit`] gives each to
    /// its queue. No two share a pool, so threads can record them at once.
    pub fn begin_segments(&mut self, segments: &[FrameSegment]) -> Result<&[vk::CommandBuffer]> {
        ensure!(self.open, "call `Gpu::begin` before the frame begins");
        let next = self.next_flight();
        let flight = &mut self.flights[next];
        let start = flight.buffers.len();
        segments.iter().try_for_each(|segment| flight.add_segment(&self.device, segment))?;
        Ok(&flight.buffers[start..])
    }

    /// Ends and submits the open command buffers, and presents the window's image if one was acquired.
    pub fn submit(&mut self) -> Result<()> {
        #[cfg(feature = "window")]
        if let Some([arrival, drawn]) = self.swapchain.as_ref().and_then(swapchain::Swapchain::semaphores) {
            // SAFETY: the acquisition signals the first, and the second is free because its image came back.
            unsafe { self.submit_with(&[arrival], &[drawn]) }?;
            return self.swapchain.as_mut().map_or(Ok(()), swapchain::Swapchain::present);
        }
        // SAFETY: there are no semaphores.
        unsafe { self.submit_with(&[], &[]) }
    }

    /// Like [`Gpu::submit`], with semaphores of the caller's. It presents nothing.
    ///
    /// # Safety
    /// The semaphores are valid for `vkQueueSubmit2`.
    pub unsafe fn submit_with(
        &mut self,
        waits: &[vk::SemaphoreSubmitInfo<'_>],
        signals: &[vk::SemaphoreSubmitInfo<'_>],
    ) -> Result<()> {
        ensure!(self.open, "there is nothing to submit: call `Gpu::begin` first");
        let next = self.next_flight();
        let flight = &mut self.flights[next];
        // SAFETY: the caller vouches for the semaphores, and the queues are this value's.
        unsafe { flight.submit(&self.device, &self.queues, waits, signals) }?;
        flight.pending = Some(self.submissions);
        self.device.note_submission(self.submissions, true);
        (self.open, self.submissions) = (false, self.submissions + 1);
        Ok(())
    }

    /// Whether a command buffer has been begun and not submitted. After an error from [`Gpu::submit`], this tells a
    /// frame that will never run from one that only failed to be presented.
    pub fn has_unsubmitted(&self) -> bool {
        self.open
    }

    /// Waits for all that was submitted.
    pub fn wait(&mut self) -> Result<()> {
        self.flights.iter_mut().try_for_each(|flight| flight.wait(&self.device))
    }

    /// Gives up the frames in a command buffer that was never submitted, and frees what they held.
    fn discard(&mut self) -> Result<()> {
        if self.open {
            self.device.discard_unsubmitted();
            self.open = false;
            self.wait()?;
        }
        Ok(())
    }

    fn next_flight(&self) -> usize {
        (self.submissions % self.flights.len() as u64) as usize
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        #[cfg(feature = "window")]
        drop(self.swapchain.take());
        // Either wait can fail for want of memory, and one is enough.
        let _ = self.wait();
        // SAFETY: the queues are this value's. A lost device counts as idle.
        unsafe {
            let _ = self.device.raw().device_wait_idle();
            self.device.finish_frame(u64::MAX);
        }
    }
}
