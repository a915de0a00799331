//! Everything that a renderer has only when it has a device.

use std::path::PathBuf;

use ash::vk;
use framewright_schema::{Format, Keyword};
use framewright_vulkan::{self as vulkan, Device, Executor, Gpu, Messages};

use super::{MOST_COLORS, Pipelines, Textures};
use crate::{
    Error,
    pass::frame::{DeviceInfo, FormatSupport},
    project::write_atomically,
};

/// Which device [`Renderer::with_gpu`](crate::Renderer::with_gpu) opens, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GpuOptions {
    /// Part of the device's name. By default a discrete GPU is preferred.
    pub device: Option<String>,
    /// Turns on Khronos validation with synchronisation checks, and the plan checker. Their messages become diagnostics.
    pub validate: bool,
    /// A file that keeps compiled pipelines between runs. A damaged one is ignored.
    pub pipeline_cache: Option<PathBuf>,
}

impl GpuOptions {
    /// The part that opens the device.
    pub fn for_device(&self) -> vulkan::GpuOptions {
        vulkan::GpuOptions { name: self.device.clone(), validate: self.validate, ..Default::default() }
    }
}

pub(crate) struct Backend {
    pub pipelines: Pipelines,
    pub textures: Textures,
    pub executor: Executor,
    pub validates: bool,
    cache_file: Option<PathBuf>,
    owned: Option<Gpu>,
}

impl Backend {
    pub fn borrowing(device: &Device) -> Self {
        let (pipelines, textures) = Default::default();
        Self { pipelines, textures, executor: Executor::new(device), validates: false, cache_file: None, owned: None }
    }

    pub fn owning(gpu: Gpu, options: &GpuOptions) -> Result<Self, vulkan::Error> {
        if let Some(bytes) = options.pipeline_cache.as_ref().and_then(|file| std::fs::read(file).ok()) {
            gpu.device().load_pipeline_cache(&bytes)?;
        }
        let mut backend = Self::borrowing(gpu.device());
        backend.cache_file.clone_from(&options.pipeline_cache);
        backend.validates = options.validate;
        backend.owned = Some(gpu);
        Ok(backend)
    }

    pub fn owned(&mut self) -> Result<&mut Gpu, Error> {
        self.owned.as_mut().ok_or_else(|| Error::invalid("the device is the host's, so the host records and submits"))
    }

    /// Lists a command buffer of our own device for each segment of the open frame. A frame of one segment needs no
    /// other than the `first`, which is open already.
    pub fn open_segments(
        &mut self,
        first: vk::CommandBuffer,
        buffers: &mut Vec<vk::CommandBuffer>,
    ) -> Result<(), Error> {
        buffers.clear();
        match (self.executor.segments(), &mut self.owned) {
            (several @ [_, _, ..], Some(gpu)) => buffers.extend_from_slice(gpu.begin_segments(several)?),
            _ => buffers.push(first),
        }
        Ok(())
    }

    pub fn wait(&mut self) -> Result<(), vulkan::Error> {
        self.owned.as_mut().map_or(Ok(()), Gpu::wait)
    }

    pub fn messages(&self) -> Option<Messages> {
        self.owned.as_ref().map(|gpu| gpu.messages().clone())
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        // Only the next run's start-up depends on the cache, so failing to save it is not an error.
        if let Some(file) = &self.cache_file
            && let Ok(bytes) = self.executor.device().pipeline_cache_bytes()
        {
            let _ = file.parent().map(std::fs::create_dir_all);
            let _ = write_atomically(file, &bytes);
        }
    }
}

/// What declarations are checked against.
pub(crate) fn device_info(device: &Device) -> DeviceInfo {
    let limits = device.limits();
    let support = |&format: &Format| {
        let vulkan::FormatSupport { sampled, attachment, blend, storage, .. } = device.format(format);
        FormatSupport { sampled, attachment, blend, storage }
    };
    DeviceInfo {
        image_side: limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height),
        image_side_3d: limits.max_image_dimension3_d,
        layers: limits.max_image_array_layers.min(DeviceInfo::default().layers),
        buffer_bytes: limits.max_storage_buffer_range,
        uniform_bytes: limits.max_uniform_buffer_range,
        outputs: limits.max_color_attachments.min(MOST_COLORS as u32),
        groups: limits.max_compute_work_group_count,
        workgroup_size: limits.max_compute_work_group_size,
        invocations: limits.max_compute_work_group_invocations,
        shared_bytes: limits.max_compute_shared_memory_size,
        f16: device.features().contains(vulkan::Features::SHADER_FLOAT16),
        subgroups: device.has_subgroups(),
        formats: Format::ALL.iter().map(support).collect(),
    }
}
