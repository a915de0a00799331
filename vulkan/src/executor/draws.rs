//! Draws and dispatches. The caller of `record` vouches for what each one reads and writes.

use std::ops::Range;

use ash::ext::mesh_shader;

use super::PassContext;
use crate::{BufferRange, Error, Features, Result, commands::Commands, error::ensure};

impl<'a> PassContext<'a> {
    /// `vkCmdDraw`.
    #[inline]
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        let Commands { device, raw } = self.commands;
        // SAFETY: the caller of `record` vouches for what passes draw.
        unsafe { device.cmd_draw(raw, vertices.len() as u32, instances.len() as u32, vertices.start, instances.start) };
    }

    /// `vkCmdDrawIndexed`.
    #[inline]
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        let (Commands { device, raw }, count) = (self.commands, indices.len() as u32);
        // SAFETY: the caller of `record` vouches for what passes draw.
        unsafe {
            device.cmd_draw_indexed(raw, count, instances.len() as u32, indices.start, base_vertex, instances.start)
        };
    }

    /// One draw from the `VkDrawIndirectCommand` at the start of a range.
    pub fn draw_indirect(&mut self, arguments: BufferRange) {
        // SAFETY: the caller of `record` vouches for what passes draw.
        unsafe { self.commands.device.cmd_draw_indirect(self.commands.raw, arguments.buffer, arguments.offset, 1, 0) };
    }

    /// One draw from the `VkDrawIndexedIndirectCommand` at the start of a range.
    pub fn draw_indexed_indirect(&mut self, arguments: BufferRange) {
        let BufferRange { buffer, offset, .. } = arguments;
        // SAFETY: the caller of `record` vouches for what passes draw.
        unsafe { self.commands.device.cmd_draw_indexed_indirect(self.commands.raw, buffer, offset, 1, 0) };
    }

    /// `vkCmdDispatch`, within the device's limits.
    #[inline]
    pub fn dispatch(&mut self, groups: [u32; 3]) -> Result<()> {
        let most = self.device.limits().max_compute_work_group_count;
        let fits = groups.iter().zip(most).all(|(&count, most)| count <= most);
        ensure!(Unsupported: fits, "a dispatch of {groups:?} groups is past this device's limit of {most:?}");
        // SAFETY: the caller of `record` vouches for what passes dispatch.
        unsafe { self.commands.device.cmd_dispatch(self.commands.raw, groups[0], groups[1], groups[2]) };
        Ok(())
    }

    /// Dispatches the workgroups that cover a pixelwise pass's scissor, for groups of this width and height. They have
    /// the ids that they would have in a dispatch over the whole image.
    pub fn dispatch_over_scissor(&mut self, group: [u32; 2]) -> Result<()> {
        let ([left, top, right, bottom], [width, height]) = (self.scissor.edges(), group.map(|side| side.max(1)));
        let (first, end) = ([left / width, top / height], [right.div_ceil(width), bottom.div_ceil(height)]);
        if first == [0, 0] {
            return self.dispatch([end[0], end[1], 1]);
        }
        let most = self.device.limits().max_compute_work_group_count;
        ensure!(Unsupported: end[0] <= most[0] && end[1] <= most[1], "{end:?} groups are past this device's limit of {most:?}");
        let Commands { device, raw } = self.commands;
        // SAFETY: the caller of `record` vouches for what passes dispatch, and our compute pipelines allow a base.
        unsafe { device.cmd_dispatch_base(raw, first[0], first[1], 0, end[0] - first[0], end[1] - first[1], 1) };
        Ok(())
    }

    /// A dispatch from the `VkDispatchIndirectCommand` at the start of a range.
    pub fn dispatch_indirect(&mut self, arguments: BufferRange) {
        // SAFETY: the caller of `record` vouches for what passes dispatch.
        unsafe { self.commands.device.cmd_dispatch_indirect(self.commands.raw, arguments.buffer, arguments.offset) };
    }

    /// As many draws as the word at the start of `count` says, from the `VkDrawIndirectCommand`s that fill `arguments`.
    pub fn draw_indirect_count(&mut self, arguments: BufferRange, count: BufferRange) -> Result<()> {
        let (Commands { device, raw }, (most, stride)) = (self.commands, self.counted(arguments, 4)?);
        // SAFETY: the caller of `record` vouches for what passes draw, and the feature is enabled.
        unsafe {
            device.cmd_draw_indirect_count(
                raw,
                arguments.buffer,
                arguments.offset,
                count.buffer,
                count.offset,
                most,
                stride,
            )
        };
        Ok(())
    }

    /// Like [`PassContext::draw_indirect_count`], from `VkDrawIndexedIndirectCommand`s.
    pub fn draw_indexed_indirect_count(&mut self, arguments: BufferRange, count: BufferRange) -> Result<()> {
        let (Commands { device, raw }, (most, stride)) = (self.commands, self.counted(arguments, 5)?);
        let BufferRange { buffer, offset, .. } = arguments;
        // SAFETY: the caller of `record` vouches for what passes draw, and the feature is enabled.
        unsafe {
            device.cmd_draw_indexed_indirect_count(raw, buffer, offset, count.buffer, count.offset, most, stride)
        };
        Ok(())
    }

    /// `vkCmdDrawMeshTasksEXT`.
    pub fn draw_mesh_tasks(&mut self, [x, y, z]: [u32; 3]) -> Result<()> {
        // SAFETY: the caller of `record` vouches for what passes draw.
        unsafe { self.mesh_shader()?.cmd_draw_mesh_tasks(self.commands.raw, x, y, z) };
        Ok(())
    }

    /// One draw from the `VkDrawMeshTasksIndirectCommandEXT` at the start of a range.
    pub fn draw_mesh_tasks_indirect(&mut self, BufferRange { buffer, offset, .. }: BufferRange) -> Result<()> {
        // SAFETY: the caller of `record` vouches for what passes draw.
        unsafe { self.mesh_shader()?.cmd_draw_mesh_tasks_indirect(self.commands.raw, buffer, offset, 1, 0) };
        Ok(())
    }

    /// Like [`PassContext::draw_indirect_count`], from `VkDrawMeshTasksIndirectCommandEXT`s.
    pub fn draw_mesh_tasks_indirect_count(&mut self, arguments: BufferRange, count: BufferRange) -> Result<()> {
        let (functions, (most, stride)) = (self.mesh_shader()?, self.counted(arguments, 3)?);
        let (raw, BufferRange { buffer, offset, .. }) = (self.commands.raw, arguments);
        // SAFETY: the caller of `record` vouches for what passes draw, and both features are enabled.
        unsafe {
            functions.cmd_draw_mesh_tasks_indirect_count(raw, buffer, offset, count.buffer, count.offset, most, stride)
        };
        Ok(())
    }

    /// How many commands of so many words a range can hold, and their stride.
    fn counted(&self, arguments: BufferRange, words: u32) -> Result<(u32, u32)> {
        self.device.features().require(Features::DRAW_INDIRECT_COUNT)?;
        let (stride, limit) = (words * 4, self.device.limits().max_draw_indirect_count);
        Ok(((arguments.bytes / u64::from(stride)).min(limit.into()) as u32, stride))
    }

    fn mesh_shader(&self) -> Result<&'a mesh_shader::Device> {
        let missing = || Error::MissingFeatures(Features::MESH_SHADER.vulkan_names().collect());
        self.device.native().mesh_shader.as_ref().ok_or_else(missing)
    }
}
