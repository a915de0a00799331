//! Finds the functions that a device's version and features promise.
//!
//! A host can be wrong about what it enabled, and calling a function that is not there would end its process. So each
//! one that Framewright calls is looked up first.

use std::{
    ffi::{CStr, CString, c_void},
    ptr::null,
};

use super::features::{API_VERSION, Features};
use crate::{Error, Result};

/// The functions behind each feature. Those of Vulkan 1.3 are under their core names.
const PROMISED: &[(Features, &[&CStr])] = &[
    (Features::DYNAMIC_RENDERING, &[c"vkCmdBeginRendering", c"vkCmdEndRendering"]),
    (Features::SYNCHRONIZATION_2, &[c"vkCmdPipelineBarrier2", c"vkCmdWriteTimestamp2", c"vkQueueSubmit2"]),
    (Features::MAINTENANCE_4, &[c"vkGetDeviceImageMemoryRequirements", c"vkGetDeviceBufferMemoryRequirements"]),
    (
        Features::EXTENDED_DYNAMIC_STATE,
        &[
            c"vkCmdSetCullMode",
            c"vkCmdSetFrontFace",
            c"vkCmdSetDepthTestEnable",
            c"vkCmdSetDepthWriteEnable",
            c"vkCmdSetDepthCompareOp",
            c"vkCmdSetStencilTestEnable",
            c"vkCmdSetStencilOp",
        ],
    ),
    (Features::EXTENDED_DYNAMIC_STATE_2, &[c"vkCmdSetDepthBiasEnable"]),
    (Features::TIMELINE_SEMAPHORE, &[c"vkWaitSemaphores", c"vkGetSemaphoreCounterValue"]),
    (Features::BUFFER_DEVICE_ADDRESS, &[c"vkGetBufferDeviceAddress"]),
    (Features::DRAW_INDIRECT_COUNT, &[c"vkCmdDrawIndirectCount", c"vkCmdDrawIndexedIndirectCount"]),
    (Features::MESH_SHADER, &[c"vkCmdDrawMeshTasksEXT", c"vkCmdDrawMeshTasksIndirectEXT"]),
    (Features::ACCELERATION_STRUCTURE, &[c"vkCreateAccelerationStructureKHR", c"vkDestroyAccelerationStructureKHR"]),
    (Features::PUSH_DESCRIPTOR, &[c"vkCmdPushDescriptorSetWithTemplateKHR"]),
    (
        Features::PIPELINE_EXECUTABLE_INFO,
        &[c"vkGetPipelineExecutablePropertiesKHR", c"vkGetPipelineExecutableStatisticsKHR"],
    ),
    (
        Features::DEBUG_UTILS,
        &[c"vkSetDebugUtilsObjectNameEXT", c"vkCmdBeginDebugUtilsLabelEXT", c"vkCmdEndDebugUtilsLabelEXT"],
    ),
];

/// Gives `device` with working functions of Vulkan 1.3, which on an older one are its extensions'.
///
/// # Safety
/// `device` was made from `instance`.
pub(super) unsafe fn load(
    instance: &ash::Instance,
    device: ash::Device,
    api_version: u32,
    features: Features,
) -> Result<ash::Device> {
    let is_core = api_version >= API_VERSION;
    let suffixes: &[&str] = if is_core { &[""] } else { &["KHR", "EXT", ""] };
    let find = |name: &CStr| {
        let mut names = suffixes.iter().filter_map(|end| CString::new([name.to_bytes(), end.as_bytes()].concat()).ok());
        // SAFETY: the caller's handles, and any name may be asked for.
        let found = names.find_map(|name| unsafe { instance.get_device_proc_addr(device.handle(), name.as_ptr()) });
        found.map_or(null(), |function| function as *const c_void)
    };
    for (feature, functions) in PROMISED.iter().filter(|(feature, _)| features.contains(*feature)) {
        if let Some(function) = functions.iter().find(|name| find(name).is_null()) {
            let (feature, function) = (feature.vulkan_names().collect::<String>(), function.to_string_lossy());
            return Err(Error::MissingFeatures(format!("{feature} (it was reported, but {function} is null)")));
        }
    }
    if is_core {
        return Ok(device);
    }
    let (v10, v11, v12) = (device.fp_v1_0().clone(), device.fp_v1_1().clone(), device.fp_v1_2().clone());
    Ok(ash::Device::from_parts_1_3(device.handle(), v10, v11, v12, ash::DeviceFnV1_3::load(find)))
}
