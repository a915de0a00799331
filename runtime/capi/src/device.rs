//! What a device needs, and borrowing it.

use std::{
    ffi::{c_char, c_void},
    sync::Arc,
};

use framewright::{
    ash::{self, vk::Handle},
    vulkan::{
        self, API_VERSION, Allocator, Dedicated, Device, ExtensionFeatures, Features, HostDevice, MemoryBlock,
        MemoryLocation, MemoryRequest,
    },
};

use crate::{boundary::*, vulkan_names::*, *};

/// A set of Vulkan features and device extensions. Combine sets with `|` and `&`.
pub type FwDeviceFeatures = u32;

/// What to create an instance and a device with.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwRequirements {
    /// `sizeof(FwRequirements)`.
    pub size: usize,
    /// The version to create the instance with. Vulkan 1.2 will do too, for either, with `fw_device_extensions`.
    pub api_version: u32,
    /// What ordinary shaders and passes require. Without one, the passes that need it fail and name it.
    pub required: FwDeviceFeatures,
    /// Used only where they are enabled: push descriptors, wireframes, anisotropic filtering, exact pixel counts and the like.
    pub optional: FwDeviceFeatures,
    /// The extensions that a device of `api_version` must have, which are none. See `fw_device_extensions`.
    pub extensions: *const *const c_char,
    /// How many.
    pub extension_count: u32,
}

/// The device extensions that some features need, and the structs that turn them on.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwExtensions {
    /// `sizeof(FwExtensions)`.
    pub size: usize,
    /// Their names. A host may add its own after them.
    pub names: [*const c_char; 64],
    /// How many.
    pub count: u32,
    /// The structs, or null. Put it at the end of the chain of `VkDeviceCreateInfo`, which must not repeat any of them.
    pub chain: *mut c_void,
    /// Where `chain` points, so a copy of this struct is valid only while the original is.
    pub storage: [u64; 128],
}

/// Who uses a block of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwMemory(pub u32);

impl FwMemory {
    /// Only the device.
    pub const DEVICE: Self = Self(0);
    /// The CPU writes it, through a lasting mapping.
    pub const UPLOAD: Self = Self(1);
    /// The CPU reads it, through a lasting mapping.
    pub const READBACK: Self = Self(2);
}

/// What an allocator is asked for.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwMemoryRequest {
    /// `sizeof(FwMemoryRequest)`.
    pub size: usize,
    /// What it is for.
    pub name: *const c_char,
    /// Its size, alignment and memory types.
    pub requirements: VkMemoryRequirements,
    /// Who uses it.
    pub memory: FwMemory,
    /// Whether it holds a buffer.
    pub linear: VkBool32,
    /// If set, it must be a dedicated allocation for this image.
    pub dedicated_image: VkImage,
    /// If set, it must be a dedicated allocation for this buffer.
    pub dedicated_buffer: VkBuffer,
}

/// What an allocator gives.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwMemoryBlock {
    /// Set by the library.
    pub size: usize,
    /// The memory that it is part of.
    pub memory: VkDeviceMemory,
    /// Its first byte there.
    pub offset: u64,
    /// The address of that byte. It may be null for `FW_MEMORY_DEVICE`.
    pub mapped: *mut c_void,
    /// Whether its memory type is host-coherent. If not, the library flushes and invalidates it.
    pub coherent: VkBool32,
    /// The allocator's own number for it, such as a `VmaAllocation`.
    pub token: u64,
}

/// Fills `block` and returns `VK_SUCCESS`, or returns an error.
pub type FwAllocateFn = Option<
    unsafe extern "C" fn(user: *mut c_void, request: *const FwMemoryRequest, block: *mut FwMemoryBlock) -> VkResult,
>;

/// Takes back a block that the device has finished with.
pub type FwFreeFn = Option<unsafe extern "C" fn(user: *mut c_void, block: *const FwMemoryBlock)>;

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
}

versioned!(FwRequirements, FwExtensions, FwMemoryRequest, FwMemoryBlock, FwDeviceDesc grew at compute_queue_family);

/// A borrowed Vulkan device.
pub struct FwDevice(pub(crate) Arc<Loan>);

/// A device, for as long as the host or one of its renderers holds it. All that was made on it goes when this does.
pub(crate) struct Loan(pub Device);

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

struct HostAllocator {
    allocate: unsafe extern "C" fn(*mut c_void, *const FwMemoryRequest, *mut FwMemoryBlock) -> VkResult,
    free: unsafe extern "C" fn(*mut c_void, *const FwMemoryBlock),
    user: User,
}

// SAFETY: the header passes this trait's demands on to the host's callbacks.
unsafe impl Allocator for HostAllocator {
    fn allocate(&mut self, request: &MemoryRequest<'_>) -> vulkan::Result<MemoryBlock> {
        let name = c_text(request.name);
        let mut asked = FwMemoryRequest {
            name: name.as_ptr(),
            requirements: request.requirements,
            memory: match request.location {
                MemoryLocation::Device => FwMemory::DEVICE,
                MemoryLocation::Upload => FwMemory::UPLOAD,
                MemoryLocation::Readback => FwMemory::READBACK,
            },
            linear: request.linear.into(),
            ..Default::default()
        };
        match request.dedicated {
            Some(Dedicated::Image(image)) => asked.dedicated_image = image,
            Some(Dedicated::Buffer(buffer)) => asked.dedicated_buffer = buffer,
            None => {}
        }
        let mut given = FwMemoryBlock::default();
        // SAFETY: the host's callback, with pointers that last for the call.
        let result = unsafe { (self.allocate)(self.user.0, &asked, &mut given) };
        result.result().map_err(|result| vulkan::Error::from_call("the host's allocator", result))?;
        let FwMemoryBlock { memory, offset, mapped, coherent, token, .. } = given;
        Ok(MemoryBlock { memory, offset, mapped: mapped.cast(), coherent: coherent != 0, token })
    }

    fn free(&mut self, MemoryBlock { memory, offset, mapped, coherent, token }: MemoryBlock) {
        let (mapped, coherent) = (mapped.cast(), coherent.into());
        let block = FwMemoryBlock { memory, offset, mapped, coherent, token, ..Default::default() };
        // SAFETY: as above.
        unsafe { (self.free)(self.user.0, &block) };
    }
}

unsafe fn load(
    loader: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical: VkPhysicalDevice,
) -> Outcome<(ash::Entry, ash::Instance)> {
    let functions = ash::StaticFn { get_instance_proc_addr: required(loader, "get_instance_proc_addr")? };
    required((!instance.is_null()).then_some(()), "instance")?;
    required((!physical.is_null()).then_some(()), "physical_device")?;
    // SAFETY: the caller's loader and instance belong together.
    unsafe { Ok((ash::Entry::from_static_fn(functions.clone()), ash::Instance::load(&functions, instance))) }
}

/// Says what to create an instance and a device with. Set `requirements->size` first.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_requirements(requirements: *mut FwRequirements) -> FwResult {
    let known = FwRequirements {
        api_version: API_VERSION,
        required: Features::REQUIRED.bits() as u32,
        optional: (Features::all() - Features::REQUIRED - Features::DEBUG_UTILS).bits() as u32,
        extensions: [].as_ptr(),
        ..Default::default()
    };
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe { write(requirements, known) })
}

/// Gives all that a physical device offers and Framewright can use, or fails naming what it lacks and Framewright
/// needs. The instance must be of Vulkan 1.2 or later.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_supported_features(
    get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical_device: VkPhysicalDevice,
    features: *mut FwDeviceFeatures,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        let (features, (_, instance)) =
            (output(features, "features")?, load(get_instance_proc_addr, instance, physical_device)?);
        let supported = Features::supported(&instance, physical_device)?;
        supported.require(Features::MINIMUM)?;
        features.write(supported.bits() as u32);
        Ok(())
    })
}

/// Turns features on in the host's structs, and leaves the rest of them as they are. For a device of Vulkan 1.2, leave
/// `v13` out of the chain.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_enable_features(
    features: FwDeviceFeatures,
    v10: *mut VkPhysicalDeviceFeatures,
    v12: *mut VkPhysicalDeviceVulkan12Features<'_>,
    v13: *mut VkPhysicalDeviceVulkan13Features<'_>,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        let (v10, v12) = (required(v10.as_mut(), "v10")?, required(v12.as_mut(), "v12")?);
        Features::from_bits_truncate(features.into()).enable(v10, v12, required(v13.as_mut(), "v13")?);
        Ok(())
    })
}

/// Gives the extensions that `features` need, where `api_version` is the lower of the instance's and the physical
/// device's. Set `extensions->size` first.
///
/// Ownership: the names are the library's, for good.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_device_extensions(
    features: FwDeviceFeatures,
    api_version: u32,
    extensions: *mut FwExtensions,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules, and the storage is large and aligned enough.
    guard(|| unsafe {
        write(extensions, FwExtensions::default())?;
        let (features, extensions) = (Features::from_bits_truncate(features.into()), &mut *extensions);
        for (slot, name) in extensions.names.iter_mut().zip(features.extensions_for(api_version)) {
            *slot = name.as_ptr();
            extensions.count += 1;
        }
        const { assert!(size_of::<ExtensionFeatures>() <= size_of::<[u64; 128]>()) };
        let structs = extensions.storage.as_mut_ptr().cast::<ExtensionFeatures>();
        structs.write(ExtensionFeatures::new(features, api_version));
        extensions.chain = (*structs).chain(std::ptr::null_mut());
        Ok(())
    })
}

/// Gives what a device that is created from `info` has enabled, through whichever structs.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_enabled_features(
    info: *const VkDeviceCreateInfo<'_>,
    features: *mut FwDeviceFeatures,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        output(features, "features")?.write(Features::enabled_by(required(info.as_ref(), "info")?).bits() as u32);
        Ok(())
    })
}

/// Borrows a device. The library never submits to it, and waits for it only as `fw_device_release` says.
///
/// Ownership: the caller releases `*device`. The Vulkan handles and `user` stay the host's, and must outlive it and
/// its renderers.
/// Threading: any thread. The allocator is called from any thread that uses the device, one call at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_device_borrow(desc: *const FwDeviceDesc, device: *mut *mut FwDevice) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `Device::borrow`.
    guard(|| unsafe {
        let (desc, device) = (read(desc)?, output(device, "device")?);
        let allocator: Option<Box<dyn Allocator>> = match (desc.allocate, desc.free) {
            (Some(allocate), Some(free)) => Some(Box::new(HostAllocator { allocate, free, user: User(desc.user) })),
            (None, None) => None,
            _ => return Err(invalid("an allocator needs both `allocate` and `free`")),
        };
        let (entry, instance) = load(desc.get_instance_proc_addr, desc.instance, desc.physical_device)?;
        required((!desc.device.is_null()).then_some(()), "device")?;
        let mut features = Features::from_bits_truncate(desc.enabled.into());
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
/// are too. If a frame has not been finished or discarded by then, that call first waits with `vkDeviceWaitIdle`.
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
