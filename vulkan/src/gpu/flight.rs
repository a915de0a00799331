//! The command buffers of one submission of a [`Gpu`](super::Gpu), and the means to wait for them.

use ash::vk;

use crate::{
    Device, Error, FrameSegment, Result, Signal,
    commands::CommandPool,
    device::Owned,
    error::{Called, ensure},
    graph::Queue,
};

const QUEUES: usize = Queue::ALL.len();

/// Where a command buffer goes.
#[derive(Clone, Copy, Default)]
struct Route {
    queue: Queue,
    waits: [Option<Signal>; QUEUES],
    signal: Option<Signal>,
}

impl Route {
    /// Whether the next command buffer can go in the same call.
    fn leads_straight_to(&self, next: &Self) -> bool {
        self.queue == next.queue && self.signal.is_none() && next.waits.iter().all(Option::is_none)
    }
}

pub(super) struct Flight {
    /// For each queue, its pools and how many of them are in use.
    pools: [(Vec<CommandPool>, usize); QUEUES],
    /// The open command buffers in the order to submit them, and their routes.
    pub buffers: Vec<vk::CommandBuffer>,
    routes: Vec<Route>,
    /// What one call to `vkQueueSubmit2` points to.
    infos: Vec<vk::CommandBufferSubmitInfo<'static>>,
    semaphores: [Vec<vk::SemaphoreSubmitInfo<'static>>; 2],
    fence: Owned<vk::Fence>,
    /// While it is submitted, the number of that submission.
    pub pending: Option<u64>,
}

impl Flight {
    pub fn new(device: &Device) -> Result<Self> {
        // SAFETY: a plain creation call.
        let fence = device.own("frame", unsafe { device.raw().create_fence(&Default::default(), None) })?;
        let (mut pools, buffers, routes, infos, semaphores): ([(Vec<_>, _); QUEUES], _, _, _, _) = Default::default();
        pools[Queue::Graphics as usize].0.push(CommandPool::new(
            device,
            Queue::Graphics,
            vk::CommandBufferLevel::PRIMARY,
        )?);
        Ok(Self { pools, buffers, routes, infos, semaphores, fence, pending: None })
    }

    pub fn wait(&mut self, device: &Device) -> Result<()> {
        let Some(submission) = self.pending else { return Ok(()) };
        // SAFETY: the fence was submitted, and it covers every earlier submission too.
        unsafe {
            device.raw().wait_for_fences(&[self.fence.raw], true, u64::MAX).called("vkWaitForFences")?;
            device.finish_submission(submission);
        }
        self.pending = None;
        Ok(())
    }

    /// Waits for its last submission, and starts again with one command buffer for the graphics queue.
    pub fn begin(&mut self, device: &Device) -> Result<vk::CommandBuffer> {
        self.wait(device)?;
        self.pools.iter_mut().for_each(|(_, used)| *used = 0);
        self.buffers.clear();
        self.routes.clear();
        self.add(device, Route::default())
    }

    pub fn add_segment(&mut self, device: &Device, segment: &FrameSegment) -> Result<()> {
        let FrameSegment { queue, waits, signal, .. } = *segment;
        ensure!(device.family(queue).is_some(), "a segment is for the {queue} queue, which this device does not have");
        self.add(device, Route { queue, waits, signal }).map(drop)
    }

    fn add(&mut self, device: &Device, route: Route) -> Result<vk::CommandBuffer> {
        let (pools, used) = &mut self.pools[route.queue as usize];
        if *used == pools.len() {
            pools.push(CommandPool::new(device, route.queue, vk::CommandBufferLevel::PRIMARY)?);
        }
        let pool = &pools[*used];
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: its last submission has finished.
        unsafe {
            device.raw().reset_command_pool(pool.raw(), Default::default()).called("vkResetCommandPool")?;
            device.raw().begin_command_buffer(pool.buffer, &info).called("vkBeginCommandBuffer")?;
        }
        *used += 1;
        self.buffers.push(pool.buffer);
        self.routes.push(route);
        Ok(pool.buffer)
    }

    /// Ends and submits the open command buffers. The first waits for `waits`, and the last signals `signals`.
    ///
    /// # Safety
    /// Nothing else is using `queues` or the command buffers, and the semaphores are valid for `vkQueueSubmit2`.
    pub unsafe fn submit(
        &mut self,
        device: &Device,
        queues: &[vk::Queue; QUEUES],
        waits: &[vk::SemaphoreSubmitInfo<'_>],
        signals: &[vk::SemaphoreSubmitInfo<'_>],
    ) -> Result<()> {
        let (raw, mut start) = (device.raw(), 0);
        // SAFETY: the command buffers are recording, and the fence is not pending.
        unsafe {
            self.buffers.iter().try_for_each(|&buffer| raw.end_command_buffer(buffer)).called("vkEndCommandBuffer")?;
            raw.reset_fences(&[self.fence.raw]).called("vkResetFences")?;
        }
        for routes in self.routes.chunk_by(Route::leads_straight_to) {
            let (end, [waited, signalled]) = (start + routes.len(), &mut self.semaphores);
            let (is_first, is_last) = (start == 0, end == self.routes.len());
            fill(waited, &routes[0].waits, if is_first { waits } else { &[] });
            fill(signalled, &[routes[routes.len() - 1].signal], if is_last { signals } else { &[] });
            let buffers = self.buffers[start..end].iter();
            self.infos.clear();
            self.infos.extend(buffers.map(|&buffer| vk::CommandBufferSubmitInfo::default().command_buffer(buffer)));
            let info = vk::SubmitInfo2::default().command_buffer_infos(&self.infos);
            let info = info.wait_semaphore_infos(waited).signal_semaphore_infos(signalled);
            let fence = if is_last { self.fence.raw } else { vk::Fence::null() };
            // SAFETY: the caller's promise. What a segment waits for was submitted before it.
            match unsafe { raw.queue_submit2(queues[routes[0].queue as usize], &[info], fence) } {
                Ok(()) => start = end,
                Err(result) if is_first => return Err(Error::from_call("vkQueueSubmit2", result)),
                // Half a frame leaves what outlives it in layouts and on queues that nothing knows.
                Err(_) => {
                    // SAFETY: the caller has the queues. A lost device counts as idle.
                    let _ = unsafe { raw.device_wait_idle() };
                    return Err(Error::DeviceLost);
                }
            }
        }
        Ok(())
    }
}

fn fill(
    list: &mut Vec<vk::SemaphoreSubmitInfo<'static>>,
    ours: &[Option<Signal>],
    theirs: &[vk::SemaphoreSubmitInfo<'_>],
) {
    list.clear();
    list.extend(ours.iter().flatten().map(|signal| signal.info()));
    list.extend(
        theirs.iter().map(|it| Signal { semaphore: it.semaphore, value: it.value }.info().stage_mask(it.stage_mask)),
    );
}
