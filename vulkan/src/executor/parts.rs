//! One heavy graphics pass, recorded by several threads into secondary command buffers.

use std::sync::OnceLock;

use ash::vk;

use super::{PassContext, context::Place, shared::Shared};
use crate::{
    Result,
    commands::Commands,
    convert,
    error::{Called, ensure},
    graph::Queue,
};

/// The most parts that a pass can be split into.
pub const MAX_PARTS: usize = 64;

const MAX_COLORS: usize = 8;

/// The parts of a pass. Any thread can record any of them, and they are drawn in the order of their numbers.
pub struct Parts<'a> {
    shared: &'a Shared<'a>,
    place: Place,
    recorded: &'a [OnceLock<vk::CommandBuffer>],
}

impl PassContext<'_> {
    /// Draws a [secondary](crate::graph::Pass::secondary) pass in `count` parts, which is the only way to draw one.
    /// `record` must have [`Parts::record`] called once for each, on whichever threads it likes.
    pub fn split(&mut self, count: usize, record: impl FnOnce(&Parts<'_>) -> Result<()>) -> Result<()> {
        ensure!(self.is_split, "only a pass that is declared `secondary` can be split, and its parts cannot");
        ensure!(count <= MAX_PARTS, "a pass can be split into {MAX_PARTS} parts, not {count}");
        let recorded = &[const { OnceLock::new() }; MAX_PARTS][..count];
        record(&Parts { shared: self.shared, place: self.place(), recorded })?;

        let mut buffers = [vk::CommandBuffer::null(); MAX_PARTS];
        for (index, part) in recorded.iter().enumerate() {
            ensure!(part.get().is_some(), "part {index} of {count} was never recorded");
            buffers[index] = part.get().copied().unwrap_or_default();
        }
        if count > 0 {
            // SAFETY: see `Commands`. The open render pass takes secondary command buffers, which were begun for it.
            unsafe { self.commands.device.cmd_execute_commands(self.commands.raw, &buffers[..count]) };
            self.bound.forget();
        }
        Ok(())
    }
}

impl Parts<'_> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.recorded.len()
    }

    /// Records one part. It starts with the pass's viewport and scissor, and with nothing bound.
    pub fn record(&self, part: usize, callback: impl FnOnce(&mut PassContext<'_>) -> Result<()>) -> Result<()> {
        let (count, device) = (self.count(), self.shared.resources.device());
        ensure!(part < count, "there is no part {part} of {count}");
        let raw = self.shared.secondaries.take(device, self.shared.number)?;
        let commands = Commands { device: device.raw(), raw };
        self.begin(commands)?;
        let drawn = self.shared.desks.with(|desk| {
            let mut context = PassContext::new(self.shared, commands, Queue::Graphics, &mut desk.bound);
            context.enter(self.place);
            context.set_viewport_and_scissor();
            callback(&mut context)
        });
        // SAFETY: it is recording, and no other thread has it.
        let ended = unsafe { commands.device.end_command_buffer(raw) }.called("vkEndCommandBuffer");
        drawn.and(ended)?;
        ensure!(self.recorded[part].set(raw).is_ok(), "part {part} of {count} was recorded twice");
        Ok(())
    }

    fn begin(&self, commands: Commands<'_>) -> Result<()> {
        let (plan, device) = (&self.shared.compiled.plan, self.shared.resources.device());
        let (mut colors, mut count) = ([vk::Format::UNDEFINED; MAX_COLORS], 0);
        let mut rendering =
            vk::CommandBufferInheritanceRenderingInfo::default().rasterization_samples(convert::samples(1));
        let pass = &self.shared.frame.passes()[self.place.pass.index()];
        for (binding, used) in self.place.bindings.of(&plan.bindings).iter().zip(self.shared.frame.uses(pass)) {
            let extent = &plan.physicals[binding.physical.index()].extent;
            let Some(info) = extent.image().filter(|_| binding.usage.is_target()) else { continue };
            let layers = used.slices(extent).map_or(binding.range.layers, |(_, count)| count);
            rendering.view_mask = convert::view_mask(if pass.multiview { layers.into() } else { 0 });
            rendering.rasterization_samples = convert::samples(info.samples);
            let format = convert::format(device.stored_format(info.format));
            if !info.format.is_depth() {
                colors[count] = format;
                count += 1;
            } else {
                rendering.depth_attachment_format =
                    if info.format.is_only_stencil() { Default::default() } else { format };
                rendering.stencil_attachment_format =
                    if info.format.has_stencil() { format } else { Default::default() };
            }
        }
        let mut rendering = rendering.color_attachment_formats(&colors[..count]);
        let inherited = vk::CommandBufferInheritanceInfo::default().push_next(&mut rendering);
        let flags = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT | vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE;
        let info = vk::CommandBufferBeginInfo::default().flags(flags).inheritance_info(&inherited);
        // SAFETY: the command buffer was reset, and no other thread has it.
        unsafe { commands.device.begin_command_buffer(commands.raw, &info) }.called("vkBeginCommandBuffer")
    }
}
