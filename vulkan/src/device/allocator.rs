//! Where device memory comes from: a host's allocator, or gpu-allocator.

use ash::vk;
use gpu_allocator::{AllocationError, AllocationSizes, vulkan as gpu};
use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// Who reads and writes a block of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryLocation {
    /// Only the device.
    Device,
    /// The CPU writes it, through a lasting mapping.
    Upload,
    /// The CPU reads it, through a lasting mapping.
    Readback,
}

/// The one resource that a `VkMemoryDedicatedAllocateInfo` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dedicated {
    /// An image.
    Image(vk::Image),
    /// A buffer.
    Buffer(vk::Buffer),
}

/// What an [`Allocator`] is asked for.
#[derive(Clone, Copy, Debug)]
pub struct MemoryRequest<'a> {
    /// What it is for.
    pub name: &'a str,
    /// Its size, alignment and memory types. A mapped block's size and alignment are whole `nonCoherentAtomSize`s.
    pub requirements: vk::MemoryRequirements,
    /// Who uses it.
    pub location: MemoryLocation,
    /// Whether it holds a buffer. A heap that holds both kinds fills whole pages of `bufferImageGranularity`.
    pub linear: bool,
    /// Set if it must be a dedicated allocation.
    pub dedicated: Option<Dedicated>,
}

/// What an [`Allocator`] gives.
#[derive(Clone, Copy, Debug)]
pub struct MemoryBlock {
    /// The memory that it is part of.
    pub memory: vk::DeviceMemory,
    /// Its first byte there.
    pub offset: u64,
    /// The address of that byte. It may be null for [`MemoryLocation::Device`].
    pub mapped: *mut u8,
    /// Whether its memory type is host-coherent. If not, it is flushed and invalidated as needed.
    pub coherent: bool,
    /// The allocator's own number for it.
    pub token: u64,
}

// SAFETY: a mapping belongs to no thread, and only the block's one owner reaches through it.
unsafe impl Send for MemoryBlock {}
// SAFETY: as above; writing needs a unique borrow of that owner.
unsafe impl Sync for MemoryBlock {}

/// A host's allocator. Calls come from whichever thread uses the [`Device`](crate::Device), one at a time.
///
/// # Safety
/// A block must meet its request, and be the library's alone until it is freed.
pub unsafe trait Allocator: Send {
    /// Finds a block, or gives [`Error::OutOfMemory`].
    fn allocate(&mut self, request: &MemoryRequest<'_>) -> Result<MemoryBlock>;

    /// Takes back a block that the device has finished with.
    fn free(&mut self, block: MemoryBlock);

    /// Whether all of its memory has `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`. Without that, the library's buffers have no
    /// addresses, and there can be no transient acceleration structures.
    fn gives_addresses(&self) -> bool {
        false
    }
}

pub(super) struct DefaultAllocator {
    allocator: gpu::Allocator,
    live: FxHashMap<u64, gpu::Allocation>,
    tokens: u64,
    gives_addresses: bool,
}

impl DefaultAllocator {
    pub fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        gives_addresses: bool,
    ) -> Result<Self> {
        const MIB: u64 = 1 << 20;
        // Blocks start small, since a host has an allocator of its own beside this one.
        let sizes = AllocationSizes::new(16 * MIB, 4 * MIB);
        let allocator = gpu::Allocator::new(&gpu::AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: gives_addresses,
            allocation_sizes: sizes.with_max_device_memblock_size(256 * MIB).with_max_host_memblock_size(64 * MIB),
        });
        Ok(Self { allocator: allocator.map_err(translate)?, live: FxHashMap::default(), tokens: 0, gives_addresses })
    }
}

// SAFETY: gpu-allocator meets the requirements that it is given, and maps all host-visible memory.
unsafe impl Allocator for DefaultAllocator {
    fn allocate(&mut self, request: &MemoryRequest<'_>) -> Result<MemoryBlock> {
        let desc = gpu::AllocationCreateDesc {
            name: request.name,
            requirements: request.requirements,
            location: match request.location {
                MemoryLocation::Device => gpu_allocator::MemoryLocation::GpuOnly,
                MemoryLocation::Upload => gpu_allocator::MemoryLocation::CpuToGpu,
                MemoryLocation::Readback => gpu_allocator::MemoryLocation::GpuToCpu,
            },
            linear: request.linear,
            allocation_scheme: match request.dedicated {
                Some(Dedicated::Image(image)) => gpu::AllocationScheme::DedicatedImage(image),
                Some(Dedicated::Buffer(buffer)) => gpu::AllocationScheme::DedicatedBuffer(buffer),
                None => gpu::AllocationScheme::GpuAllocatorManaged,
            },
        };
        let allocation = self.allocator.allocate(&desc).map_err(translate)?;
        self.tokens += 1;
        let block = MemoryBlock {
            // SAFETY: the memory is only bound to, never freed or mapped.
            memory: unsafe { allocation.memory() },
            offset: allocation.offset(),
            mapped: allocation.mapped_ptr().map_or(std::ptr::null_mut(), |address| address.as_ptr().cast()),
            coherent: allocation.memory_properties().contains(vk::MemoryPropertyFlags::HOST_COHERENT),
            token: self.tokens,
        };
        self.live.insert(block.token, allocation);
        Ok(block)
    }

    fn free(&mut self, block: MemoryBlock) {
        if let Some(allocation) = self.live.remove(&block.token) {
            // It fails only for an allocation that is not its own.
            let _ = self.allocator.free(allocation);
        }
    }

    fn gives_addresses(&self) -> bool {
        self.gives_addresses
    }
}

/// Apart from bad requests, `vkAllocateMemory` and `vkMapMemory` fail only for want of some kind of memory.
fn translate(error: AllocationError) -> Error {
    match error {
        AllocationError::OutOfMemory | AllocationError::FailedToMap(_) | AllocationError::Internal(_) => {
            Error::OutOfMemory
        }
        other => Error::Unsupported(format!("device memory cannot be allocated: {other}")),
    }
}
