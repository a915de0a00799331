//! A loader in front of the system's, whose calls fail on demand. Only one test may use it at a time.
#![allow(unsafe_code, reason = "it stands in for Vulkan's own functions")]

use std::{
    collections::BTreeMap,
    ffi::{CStr, c_char, c_void},
    mem::transmute,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use framewright::ash::{self, vk};

#[derive(Default)]
pub struct Driver {
    /// How many more of the calls that can give this error succeed.
    pub fault: Option<(usize, vk::Result)>,
    /// The call that failed.
    pub failed: Option<&'static str>,
    lost: bool,
}

static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(Mutex::default);
static REAL: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
// SAFETY: the system's loader is trusted.
static SYSTEM: LazyLock<ash::Entry> = LazyLock::new(|| unsafe { ash::Entry::load() }.unwrap());

/// What the specification lets report a lost device.
const NOTICE_LOSS: [&str; 5] =
    ["vkCreateDevice", "vkQueueSubmit2", "vkWaitForFences", "vkDeviceWaitIdle", "vkGetQueryPoolResults"];

pub fn driver() -> MutexGuard<'static, Driver> {
    DRIVER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A loader whose call fails after `successes` others. A lost device stays lost.
pub fn loader(successes: usize, error: vk::Result) -> ash::Entry {
    *driver() = Driver { fault: Some((successes, error)), ..Driver::default() };
    // SAFETY: each function that it gives out leads to the system's.
    unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: instance_function }) }
}

fn outcome(call: &'static str, real: impl FnOnce() -> vk::Result) -> vk::Result {
    let (mut driver, notices_loss) = (driver(), NOTICE_LOSS.contains(&call));
    let error = match &mut driver.fault {
        Some((_, vk::Result::ERROR_DEVICE_LOST)) if !notices_loss => None,
        Some((0, error)) => Some(*error),
        Some((left, _)) => {
            *left -= 1;
            None
        }
        None => (driver.lost && notices_loss).then_some(vk::Result::ERROR_DEVICE_LOST),
    };
    let Some(error) = error else {
        drop(driver);
        return real();
    };
    let lost = error == vk::Result::ERROR_DEVICE_LOST;
    *driver = Driver { fault: None, failed: driver.failed.or(Some(call)), lost };
    // A lost device has stopped, so its memory may be freed.
    if lost && call.contains("Wait") {
        let _ = real();
    }
    error
}

fn real(name: &str) -> usize {
    REAL.lock().unwrap()[name]
}

type Pointer = *const c_void;

macro_rules! wrappers {
    ($($name:ident($($argument:ident: $kind:ty),*),)+) => {
        fn wrapper(name: &str) -> Option<Pointer> {
            $(#[allow(non_snake_case)]
            unsafe extern "system" fn $name($($argument: $kind),*) -> vk::Result {
                type Function = unsafe extern "system" fn($($kind),*) -> vk::Result;
                // SAFETY: the driver's function of this name takes these arguments.
                outcome(stringify!($name), || unsafe { transmute::<usize, Function>(real(stringify!($name)))($($argument),*) })
            }
            if name == stringify!($name) {
                return Some($name as Pointer);
            })+
            None
        }
    };
}

macro_rules! fallible {
    (create: $($create:ident)+; $($rest:tt)+) => {
        wrappers! { $($create(parent: Pointer, info: Pointer, host: Pointer, made: Pointer),)+ $($rest)+ }
    };
}

fallible! {
    create: vkAllocateMemory vkCreateBuffer vkCreateCommandPool vkCreateDescriptorSetLayout vkCreateDevice vkCreateFence
        vkCreateImage vkCreateImageView vkCreatePipelineCache vkCreatePipelineLayout vkCreateQueryPool vkCreateSampler
        vkCreateShaderModule vkCreateDescriptorUpdateTemplate;
    vkCreateComputePipelines(device: Pointer, cache: u64, count: u32, infos: Pointer, host: Pointer, made: Pointer),
    vkCreateGraphicsPipelines(device: Pointer, cache: u64, count: u32, infos: Pointer, host: Pointer, made: Pointer),
    vkAllocateCommandBuffers(device: Pointer, info: Pointer, made: Pointer),
    vkBindBufferMemory(device: Pointer, buffer: u64, memory: u64, offset: u64),
    vkBindImageMemory(device: Pointer, image: u64, memory: u64, offset: u64),
    vkMapMemory(device: Pointer, memory: u64, offset: u64, size: u64, flags: u32, address: Pointer),
    vkResetCommandPool(device: Pointer, pool: u64, flags: u32),
    vkBeginCommandBuffer(commands: Pointer, info: Pointer),
    vkEndCommandBuffer(commands: Pointer),
    vkResetFences(device: Pointer, count: u32, fences: Pointer),
    vkQueueSubmit2(queue: Pointer, count: u32, submits: Pointer, fence: u64),
    vkWaitForFences(device: Pointer, count: u32, fences: Pointer, all: u32, timeout: u64),
    vkDeviceWaitIdle(device: Pointer),
    vkGetQueryPoolResults(device: Pointer, pool: u64, first: u32, count: u32, size: usize, values: Pointer, stride: u64, flags: u32),
}

unsafe fn intercept(name: *const c_char, real: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    // SAFETY: Vulkan's names are C strings.
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    let own = if name == "vkGetDeviceProcAddr" { Some(device_function as Pointer) } else { wrapper(name) };
    REAL.lock().unwrap().insert(name.into(), real? as usize);
    // SAFETY: the caller casts it back to the type that the name has.
    own.map_or(real, |own| unsafe { transmute::<Pointer, vk::PFN_vkVoidFunction>(own) })
}

unsafe extern "system" fn instance_function(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller's arguments are passed on.
    unsafe { intercept(name, SYSTEM.get_instance_proc_addr(instance, name)) }
}

unsafe extern "system" fn device_function(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: as above, to the function of that name.
    unsafe {
        intercept(name, transmute::<usize, vk::PFN_vkGetDeviceProcAddr>(real("vkGetDeviceProcAddr"))(device, name))
    }
}
