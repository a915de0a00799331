//! A borrowed Vulkan device: what it can do, and what the library holds on it.

mod allocator;
mod features;
mod formats;
mod frames;
mod functions;
mod ledger;
mod native;
mod native_support;
mod objects;
mod queues;
pub(crate) mod quirks;
mod support;

use std::{
    any::Any,
    collections::VecDeque,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, RwLock,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

use ash::{ext::debug_utils, khr::push_descriptor, vk};
use framewright_schema::Format;

pub use allocator::{Allocator, Dedicated, MemoryBlock, MemoryLocation, MemoryRequest};
pub(crate) use features::require_version;
pub use features::{API_VERSION, ExtensionFeatures, Features, MIN_API_VERSION};
pub use formats::FormatSupport;
pub use frames::MAX_UNFINISHED_FRAMES;
pub(crate) use frames::Timeline;
pub(crate) use objects::{Allocation, Owned};
pub use queues::OtherQueues;

use crate::{
    Result,
    error::Called,
    graph::{Queue, Queues},
};

/// What a host lends.
pub struct HostDevice {
    /// The loader.
    pub entry: ash::Entry,
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// The family of the graphics queue. It needs graphics and compute.
    pub queue_family: u32,
    /// The `apiVersion` that the instance was created with.
    pub api_version: u32,
    /// What is really enabled. See [`Features::enabled_by`].
    pub features: Features,
    /// Where memory comes from. Without one, gpu-allocator is used.
    pub allocator: Option<Box<dyn Allocator>>,
}

/// What the library holds on a device, including what waits for a frame to finish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// Vulkan objects, apart from memory and the pipeline cache.
    pub objects: u64,
    /// Bytes taken from the allocator.
    pub bytes: u64,
}

/// A shared handle to a Vulkan device. Whatever is made from it can be dropped at any time, on any thread.
///
/// Frames are numbered from 1, in one sequence for all of its executors.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    device: ash::Device,
    push_descriptor: Option<push_descriptor::Device>,
    debug_utils: Option<debug_utils::Device>,
    native: native_support::Native,
    queue_family: u32,
    families: queues::Families,
    timestamp_bits: u32,
    has_subgroups: bool,
    api_version: u32,
    features: Features,
    properties: vk::PhysicalDeviceProperties,
    memory: vk::PhysicalDeviceMemoryProperties,
    max_allocation_bytes: u64,
    max_buffer_bytes: u64,
    /// For each format that has a name, the one that it is stored as, and what that can do.
    formats: Vec<(Format, FormatSupport)>,
    pipeline_cache: vk::PipelineCache,
    /// Merging into the pipeline cache excludes every other use of it.
    pipeline_cache_lock: RwLock<()>,
    allocator: Mutex<Box<dyn Allocator>>,
    garbage: Mutex<VecDeque<(u64, ledger::Garbage)>>,
    /// Where both are needed, this is locked before `garbage`.
    ledger: Mutex<ledger::Ledger>,
    objects: AtomicU64,
    bytes: AtomicU64,
    /// Keeps an owned device alive, and so comes after all that is made from it.
    _owner: Option<Arc<dyn Any + Send + Sync>>,
    entry: ash::Entry,
}

/// Nothing here panics while it holds a lock, so a host's allocator that does leaves no broken state.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like [`lock`], for an owner, who has no need to wait.
pub(crate) fn lock_mut<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl Device {
    /// Borrows a host's device. The library never submits, waits or touches a queue on it.
    ///
    /// # Safety
    /// The handles belong together, and `host` tells the truth about them. They outlive this value, its clones and
    /// all that is made from them. Every frame has finished by the time that the last of those is dropped.
    pub unsafe fn borrow(host: HostDevice) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::new(host, OtherQueues::default(), None) }
    }

    /// Like [`Device::borrow`], for a host that has more queues and submits each
    /// [segment](crate::Executor::segments) to its own. That needs [`Features::TIMELINE_SEMAPHORE`].
    ///
    /// # Safety
    /// As for [`Device::borrow`]. The device was created with a queue of each of these families.
    pub unsafe fn borrow_with_queues(host: HostDevice, others: OtherQueues) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::new(host, others, None) }
    }

    /// # Safety
    /// As for [`Device::borrow_with_queues`], except that `owner` may be what keeps the handles alive.
    pub(crate) unsafe fn new(
        host: HostDevice,
        others: OtherQueues,
        owner: Option<Arc<dyn Any + Send + Sync>>,
    ) -> Result<Self> {
        let HostDevice { entry, instance, physical, device, queue_family, api_version, features, allocator } = host;
        // SAFETY: queries of Vulkan 1.0, on the caller's handles.
        let (properties, memory, families) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_memory_properties(physical),
                instance.get_physical_device_queue_family_properties(physical),
            )
        };
        let api_version = api_version.min(properties.api_version);
        require_version(api_version)?;
        let features = features.on_version(api_version);
        features.require(Features::MINIMUM)?;
        if others != OtherQueues::default() {
            features.require(Features::TIMELINE_SEMAPHORE)?;
        }
        // SAFETY: the caller's handles belong together.
        let device = unsafe { functions::load(&instance, device, api_version, features) }?;
        let family = families.get(queue_family as usize).copied().unwrap_or_default();
        let families = queues::Families::new(queue_family, others, &families)?;

        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut buffers);
        // SAFETY: the version and the minimum features have these structures.
        unsafe { instance.get_physical_device_properties2(physical, &mut all) };
        // SAFETY: the caller's handles.
        let formats = unsafe { formats::formats(&instance, physical) };
        let allocator = match allocator {
            Some(allocator) => allocator,
            None => Box::new(allocator::DefaultAllocator::new(
                &instance,
                physical,
                &device,
                features.contains(Features::BUFFER_DEVICE_ADDRESS),
            )?),
        };
        // SAFETY: the caller's handles and features.
        let native =
            unsafe { native_support::Native::new(&instance, physical, &device, features, allocator.gives_addresses()) };
        // SAFETY: an empty cache, which `Shared` destroys.
        let pipeline_cache = unsafe { device.create_pipeline_cache(&Default::default(), None) };
        Ok(Self(Arc::new(Shared {
            pipeline_cache: pipeline_cache.called("vkCreatePipelineCache")?,
            pipeline_cache_lock: RwLock::default(),
            push_descriptor: features
                .contains(Features::PUSH_DESCRIPTOR)
                .then(|| push_descriptor::Device::new(&instance, &device)),
            debug_utils: features.contains(Features::DEBUG_UTILS).then(|| debug_utils::Device::new(&instance, &device)),
            native,
            formats,
            timestamp_bits: family.timestamp_valid_bits,
            has_subgroups: has_subgroups(&v11),
            max_allocation_bytes: v11.max_memory_allocation_size,
            max_buffer_bytes: buffers.max_buffer_size.min(v11.max_memory_allocation_size),
            allocator: Mutex::new(allocator),
            garbage: Mutex::default(),
            ledger: Mutex::default(),
            objects: AtomicU64::default(),
            bytes: AtomicU64::default(),
            _owner: owner,
            entry,
            instance,
            physical,
            device,
            queue_family,
            families,
            api_version,
            features,
            properties,
            memory,
        })))
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.0.entry
    }

    /// The instance.
    pub fn instance(&self) -> &ash::Instance {
        &self.0.instance
    }

    /// The physical device.
    pub fn physical(&self) -> vk::PhysicalDevice {
        self.0.physical
    }

    /// The device's own functions. On Vulkan 1.2, those of 1.3 lead to the extensions that are enabled.
    #[inline]
    pub fn raw(&self) -> &ash::Device {
        &self.0.device
    }

    /// The family of the graphics queue.
    pub fn queue_family(&self) -> u32 {
        self.0.queue_family
    }

    /// The family of a queue, if the device has that queue.
    pub fn family(&self, queue: Queue) -> Option<u32> {
        self.0.families.of(queue)
    }

    /// The queues that it has beside the graphics queue.
    #[inline]
    pub fn queues(&self) -> Queues {
        self.0.families.queues()
    }

    /// Those of them on which passes can be timed.
    pub(crate) fn timed_queues(&self) -> Queues {
        Queues { compute: self.0.families.times_compute, transfer: false }
    }

    /// The families among which a concurrent image or buffer is shared. Empty if there is only one.
    pub(crate) fn concurrent_families(&self) -> &[u32] {
        Some(&self.0.families.distinct[..]).filter(|families| families.len() > 1).unwrap_or_default()
    }

    /// The version that can be used: the lower of the instance's and the physical device's.
    pub fn api_version(&self) -> u32 {
        self.0.api_version
    }

    /// What is enabled.
    pub fn features(&self) -> Features {
        self.0.features
    }

    /// The physical device's name.
    pub fn name(&self) -> String {
        self.0.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The physical device's type, versions and limits.
    pub fn properties(&self) -> &vk::PhysicalDeviceProperties {
        &self.0.properties
    }

    /// The physical device's limits.
    #[inline]
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.0.properties.limits
    }

    /// The largest single allocation.
    pub fn max_allocation_bytes(&self) -> u64 {
        self.0.max_allocation_bytes
    }

    /// The largest buffer.
    pub fn max_buffer_bytes(&self) -> u64 {
        self.0.max_buffer_bytes
    }

    /// What images of a format can do.
    pub fn format(&self, format: Format) -> FormatSupport {
        // SAFETY: the handles belong together.
        let ask = || unsafe { formats::ask(self.instance(), self.physical(), format) };
        format.index().map_or_else(ask, |index| self.0.formats[index].1)
    }

    /// The format that images of `format` really have. `depth24plus` and `depth24plus-stencil8` promise only that much
    /// depth, so they have 32-bit floats on a device that lacks 24-bit depth. Any other is itself.
    pub fn stored_format(&self, format: Format) -> Format {
        format.index().map_or(format, |index| self.0.formats[index].0)
    }

    /// What the library holds on the device now.
    pub fn footprint(&self) -> Footprint {
        Footprint { objects: self.0.objects.load(SeqCst), bytes: self.0.bytes.load(SeqCst) }
    }

    #[inline]
    pub(crate) fn push_descriptor(&self) -> Option<&push_descriptor::Device> {
        self.0.push_descriptor.as_ref()
    }

    #[inline]
    pub(crate) fn debug_utils(&self) -> Option<&debug_utils::Device> {
        self.0.debug_utils.as_ref()
    }

    pub(crate) fn timestamp_bits(&self) -> u32 {
        self.0.timestamp_bits
    }

    pub(crate) fn memory_types(&self) -> &[vk::MemoryType] {
        self.0.memory.memory_types_as_slice()
    }

    pub(crate) fn pipeline_cache(&self) -> (vk::PipelineCache, &RwLock<()>) {
        (self.0.pipeline_cache, &self.0.pipeline_cache_lock)
    }
}

fn has_subgroups(properties: &vk::PhysicalDeviceVulkan11Properties<'_>) -> bool {
    use vk::{ShaderStageFlags as Stage, SubgroupFeatureFlags as Kind};
    let moves = Kind::SHUFFLE | Kind::SHUFFLE_RELATIVE | Kind::QUAD;
    properties
        .subgroup_supported_operations
        .contains(Kind::BASIC | Kind::VOTE | Kind::ARITHMETIC | Kind::BALLOT | moves)
        && properties.subgroup_supported_stages.contains(Stage::FRAGMENT | Stage::COMPUTE)
}
