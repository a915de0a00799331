//! Borrowing a device.

use std::{ffi::c_void, sync::Arc};

use framewright_vulkan::{
    self as vulkan, Allocator, Device, Features, HostDevice,
    ash::{self, vk::Handle},
};

use crate::{allocator::HostAllocator, boundary::*, features::load, vulkan_names::*, *};

/// What a host lends.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwDeviceDesc {
    /// `sizeof(FwDeviceDesc)`.
    pub size: usize,
    /// Every Vulkan function is found through this.
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    /// The instance.
    pub instance: VkInstance,
    /// The `apiVersion` that it was created with.
    pub api_version: u32,
    /// The physical device.
    pub physical_device: VkPhysicalDevice,
    /// The device.
    pub device: VkDevice,
    /// The family of the graphics queue. It needs graphics and compute.
    pub queue_family: u32,
    /// What the device really has enabled, from `fw_enabled_features`.
    pub enabled: FwDeviceFeatures,
    /// Set if the instance has `VK_EXT_debug_utils`, to name objects and label passes.
    pub debug_utils: VkBool32,
    /// The host's allocator. With null for both callbacks, the library allocates for itself.
    pub allocate: FwAllocateFn,
    /// Its other half.
    pub free: FwFreeFn,
    /// Passed to both.
    pub user: *mut c_void,
    /// The family of a queue for async compute, or null. Lending it needs `timelineSemaphore`, and pays only if frames
    /// are recorded with `fw_record_segments`.
    pub compute_queue_family: *const u32,
    /// The same for a queue that takes uploads.
    pub transfer_queue_family: *const u32,
    /// What the device was created from, or null. It adds to `enabled`, and is the only way to report what native passes
    /// alone use: mesh shaders, ray tracing, multiview, buffer addresses and the like.
    pub create_info: *const VkDeviceCreateInfo<'static>,
    /// Set if all that `allocate` gives has `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`.
    pub allocates_addresses: VkBool32,
}

versioned!(FwDeviceDesc grew at compute_queue_family);

/// A borrowed Vulkan device.
pub struct FwDevice(#[doc(hidden)] pub Arc<Loan>);

/// A device, for as long as the host or one of its renderers or executors holds it. All that was made on it goes when this does.
#[doc(hidden)]
pub struct Loan(pub Device);

impl Drop for Loan {
    /// A frame that was never finished may be running still, or the host may have waited and not said so. Nothing tells
    /// the two apart, so an error would fail hosts that did right. This is the only wait on a borrowed device.
    fn drop(&mut self) {
        if self.0.unfinished_frames() > 0 {
            // SAFETY: the header asks that no other thread uses a queue meanwhile. A lost device runs nothing either.
            let _ = unsafe { self.0.raw().device_wait_idle() };
        }
    }
}

/// Borrows a device. The library never submits to it, and waits for it only as `fw_device_release` says.
///
/// Ownership: the caller releases `*device`. The Vulkan handles and `user` stay the host's, and must outlive it and
/// its renderers and executors.
/// Threading: any thread. The allocator is called from any thread that uses the device, one call at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_device_borrow(desc: *const FwDeviceDesc, device: *mut *mut FwDevice) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `Device::borrow`.
    guard(|| unsafe {
        let (desc, device) = (read(desc)?, output(device, "device")?);
        let allocator: Option<Box<dyn Allocator>> = match (desc.allocate, desc.free) {
            (Some(allocate), Some(free)) => Some(Box::new(HostAllocator {
                allocate,
                free,
                user: User(desc.user),
                gives_addresses: desc.allocates_addresses != 0,
            })),
            (None, None) => None,
            _ => return Err(invalid("an allocator needs both `allocate` and `free`")),
        };
        let (entry, instance) = load(desc.get_instance_proc_addr, desc.instance, desc.physical_device)?;
        required((!desc.device.is_null()).then_some(()), "device")?;
        let mut features = Features::from_bits_truncate(desc.enabled.into());
        features.extend(desc.create_info.as_ref().map(|info| Features::enabled_by(info)));
        features.set(Features::DEBUG_UTILS, desc.debug_utils != 0);
        let host = HostDevice {
            device: ash::Device::load(instance.fp_v1_0(), desc.device),
            physical: desc.physical_device,
            queue_family: desc.queue_family,
            api_version: desc.api_version,
            entry,
            instance,
            features,
            allocator,
        };
        let [compute, transfer] =
            [desc.compute_queue_family, desc.transfer_queue_family].map(|it| it.as_ref().copied());
        let borrowed = Device::borrow_with_queues(host, vulkan::OtherQueues { compute, transfer })?;
        device.write(Box::into_raw(Box::new(FwDevice(Arc::new(Loan(borrowed))))));
        Ok(())
    })
}

/// Lets go of a device, or does nothing with null. All that the library made on it is destroyed once its renderers
/// and executors are too. If a frame has not been finished or discarded by then, that call first waits with `vkDeviceWaitIdle`.
///
/// Ownership: takes `device`.
/// Threading: any thread, once no other call has `device` as an argument. If it has to wait, no other thread may be
/// using a queue of the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_device_release(device: *mut FwDevice) -> FwResult {
    guard(|| {
        // SAFETY: it came from `fw_device_borrow`, and the caller gives it up.
        drop((!device.is_null()).then(|| unsafe { Box::from_raw(device) }));
        Ok(())
    })
}

/// Gives how many Vulkan objects and how many bytes of memory the library holds on a device.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_device_footprint(device: *const FwDevice, objects: *mut u64, bytes: *mut u64) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        let (objects, bytes) = (output(objects, "objects")?, output(bytes, "bytes")?);
        let footprint = required(device.as_ref(), "device")?.0.0.footprint();
        objects.write(footprint.objects);
        bytes.write(footprint.bytes);
        Ok(())
    })
}

/// Passes what the driver has compiled so far to `write`, to be saved for the next run.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_save_pipeline_cache(
    device: *const FwDevice,
    write: FwWriteFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe { deliver(write, user, &required(device.as_ref(), "device")?.0.0.pipeline_cache_bytes()?) })
}

/// Adds saved bytes to the pipeline cache. Damaged ones and another driver's are ignored. `used` may be null.
///
/// Ownership: the bytes are copied.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_load_pipeline_cache(
    device: *const FwDevice,
    bytes: *const c_void,
    count: usize,
    used: *mut VkBool32,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        let loaded =
            required(device.as_ref(), "device")?.0.0.load_pipeline_cache(array(bytes.cast(), count, "bytes")?)?;
        if !used.is_null() {
            used.write(loaded.into());
        }
        Ok(())
    })
}
