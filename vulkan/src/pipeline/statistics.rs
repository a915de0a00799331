//! What the driver says a compiled shader costs, through `VK_KHR_pipeline_executable_properties`.

use std::sync::Arc;

use ash::{khr::pipeline_executable_properties, vk};

use crate::{Device, Features};

impl Device {
    /// Asks the driver to keep a new pipeline's statistics, where it can.
    pub(super) fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        if self.features().contains(Features::PIPELINE_EXECUTABLE_INFO) {
            vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
        } else {
            vk::PipelineCreateFlags::empty()
        }
    }

    /// The figures of a pipeline's fragment or compute shader. A driver that fails to give them does not fail the pipeline.
    ///
    /// # Safety
    /// `pipeline` is this device's, and was made with [`Device::pipeline_flags`].
    pub(super) unsafe fn statistics(&self, pipeline: vk::Pipeline) -> Option<Arc<[(String, f64)]>> {
        self.features().contains(Features::PIPELINE_EXECUTABLE_INFO).then_some(())?;
        let functions = pipeline_executable_properties::Device::new(self.instance(), self.raw());
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the caller's promise, and the feature is enabled.
        let executables = unsafe { functions.get_pipeline_executable_properties(&info) }.ok()?;
        let stages = vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE;
        let index = executables.iter().position(|executable| executable.stages.intersects(stages))?;
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index as u32);
        // SAFETY: as above, with an index that the driver gave.
        let statistics = unsafe { functions.get_pipeline_executable_statistics(&info) }.ok()?;
        let named = |statistic: &vk::PipelineExecutableStatisticKHR<'_>| {
            Some((statistic.name_as_c_str().ok()?.to_string_lossy().into_owned(), number(statistic)?))
        };
        Some(statistics.iter().filter_map(named).collect())
    }
}

/// Leaves out what a double cannot hold exactly, which is a hash and not a cost.
fn number(statistic: &vk::PipelineExecutableStatisticKHR<'_>) -> Option<f64> {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    // SAFETY: the format says which member of the union the driver wrote.
    let value = unsafe {
        match statistic.format {
            Format::BOOL32 => statistic.value.b32.into(),
            Format::INT64 => statistic.value.i64 as f64,
            Format::UINT64 => statistic.value.u64 as f64,
            Format::FLOAT64 => statistic.value.f64,
            _ => return None,
        }
    };
    (value.abs() < 2f64.powi(f64::MANTISSA_DIGITS as i32)).then_some(value)
}
