//! The Khronos validation layer: turning its synchronisation checks on, and collecting what it says.

use std::{
    ffi::{CStr, c_void},
    sync::{Arc, Mutex},
};

use ash::vk;

use crate::device::lock;

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// A fault that repeats each frame must not fill memory.
const MOST_MESSAGES: usize = 1000;

/// The validation layer's warnings and errors. A clone outlives the device, and so sees what was left undestroyed.
#[derive(Clone, Debug, Default)]
pub struct Messages(Arc<Mutex<Vec<String>>>);

impl Messages {
    /// The messages since the last call, up to 1,000.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0))
    }

    /// A messenger that fills this list, which must outlive it. The loader's remarks on drivers are of another type.
    pub(super) fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    list: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the list that `Messages::messenger` gave it.
    let (id, text, list) = unsafe {
        ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*list.cast::<Mutex<Vec<String>>>())
    };
    let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
    let mut list = lock(list);
    // Remarks on the settings below are not about the frame, and differ with the version of the layer.
    if list.len() < MOST_MESSAGES && id != "VALIDATION-SETTINGS" {
        list.push(if text.contains(&*id) { text.into_owned() } else { format!("[{id}] {text}") });
    }
    vk::FALSE
}

/// For layers that have `VK_EXT_layer_settings`. Without the last two they miss most hazards of shaders and loads.
pub(super) fn synchronisation_settings() -> [vk::LayerSettingEXT<'static>; 3] {
    static ON: vk::Bool32 = vk::TRUE;
    [c"validate_sync", c"syncval_shader_accesses_heuristic", c"syncval_load_op_after_store_op_validation"].map(|name| {
        let setting = vk::LayerSettingEXT::default().layer_name(LAYER).setting_name(name);
        // ash's own setter counts bytes, where Vulkan counts values.
        vk::LayerSettingEXT {
            value_count: 1,
            p_values: (&raw const ON).cast(),
            ..setting.ty(vk::LayerSettingTypeEXT::BOOL32)
        }
    })
}
