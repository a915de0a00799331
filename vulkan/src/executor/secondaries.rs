//! Secondary command buffers, each with a pool of its own so that any thread can record it.

use std::sync::Mutex;

use ash::vk;

use crate::{Device, Result, commands::CommandPool, device::lock, error::Called, graph::Queue};

#[derive(Default)]
pub(super) struct Secondaries {
    /// Each with the last frame that took it.
    pools: Mutex<Vec<(u64, CommandPool)>>,
}

impl Secondaries {
    /// A command buffer that is ready to begin, and that nothing else gets until `frame` has finished.
    pub fn take(&self, device: &Device, frame: u64) -> Result<vk::CommandBuffer> {
        let mut pools = lock(&self.pools);
        let Some((taken, pool)) = pools.iter_mut().find(|(taken, _)| *taken != frame && device.has_finished(*taken))
        else {
            let pool = CommandPool::new(device, Queue::Graphics, vk::CommandBufferLevel::SECONDARY)?;
            return Ok(pools.push_mut((frame, pool)).1.buffer);
        };
        *taken = frame;
        let (raw, buffer) = (pool.raw(), pool.buffer);
        drop(pools);
        // SAFETY: the last frame that used it has finished, and no other thread can take it now.
        unsafe { device.raw().reset_command_pool(raw, Default::default()) }.called("vkResetCommandPool")?;
        Ok(buffer)
    }
}
