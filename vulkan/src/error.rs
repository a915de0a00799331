//! What can go wrong.

use ash::{prelude::VkResult, vk};

use crate::graph::CompileError;

/// The result of a call into this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Only [`Error::DeviceLost`] rules out the next frame.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No loader, driver or device will do.
    #[error(
        "no usable Vulkan device: {0}. Without a GPU, install the lavapipe software driver \
         (Debian and Ubuntu: `sudo apt install libvulkan1 mesa-vulkan-drivers`)"
    )]
    NoDevice(String),
    /// Validation was asked for and cannot be had.
    #[error(
        "the validation layer VK_LAYER_KHRONOS_validation is not installed \
         (Debian and Ubuntu: `sudo apt install vulkan-validationlayers`; elsewhere it comes with the Vulkan SDK)"
    )]
    NoValidationLayer,
    /// These features or extensions are needed and not enabled.
    #[error("the Vulkan device needs {0} enabled")]
    MissingFeatures(String),
    /// The request is past this device's limits.
    #[error("{0}")]
    Unsupported(String),
    /// The request makes no sense on any device.
    #[error("{0}")]
    Invalid(String),
    /// Device or host memory ran out.
    #[error("the Vulkan device ran out of memory")]
    OutOfMemory,
    /// The device is gone, and everything made from it should be dropped.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("{call} failed with {result:?}")]
    Vulkan {
        /// The function.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
    /// The declarations do not compile.
    #[error(transparent)]
    Compile(#[from] CompileError),
}

impl Error {
    /// The error for what `call` returned.
    pub fn from_call(call: &'static str, result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Self::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            _ => Self::Vulkan { call, result },
        }
    }
}

/// Names the call behind a raw result.
pub(crate) trait Called<T> {
    fn called(self, call: &'static str) -> Result<T>;
}

impl<T> Called<T> for VkResult<T> {
    fn called(self, call: &'static str) -> Result<T> {
        self.map_err(|result| Error::from_call(call, result))
    }
}

/// Keeps the wording of an error, and the copies that it needs, out of the code that runs for every pass.
#[cold]
#[inline(never)]
pub(crate) fn out_of_line(word: impl FnOnce() -> Error) -> Error {
    word()
}

/// Returns [`Error::Invalid`], or the variant named first, unless the condition holds.
macro_rules! ensure {
    ($variant:ident: $holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($crate::error::out_of_line(move || $crate::Error::$variant(format!($($message)+))));
        }
    };
    ($holds:expr, $($message:tt)+) => { ensure!(Invalid: $holds, $($message)+) };
}
pub(crate) use ensure;
