//! A host's allocator.

use std::ffi::{c_char, c_void};

use framewright_vulkan::{self as vulkan, Allocator, Dedicated, MemoryBlock, MemoryLocation, MemoryRequest};

use crate::{boundary::*, vulkan_names::*, *};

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

versioned!(FwMemoryRequest, FwMemoryBlock);

pub(crate) struct HostAllocator {
    pub allocate: unsafe extern "C" fn(*mut c_void, *const FwMemoryRequest, *mut FwMemoryBlock) -> VkResult,
    pub free: unsafe extern "C" fn(*mut c_void, *const FwMemoryBlock),
    pub user: User,
    pub gives_addresses: bool,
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

    fn gives_addresses(&self) -> bool {
        self.gives_addresses
    }
}
