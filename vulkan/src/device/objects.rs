//! Vulkan objects and memory that are destroyed once the frames that could use them have finished.

use std::{ffi::CString, sync::atomic::Ordering::Relaxed};

use ash::{
    prelude::VkResult,
    vk::{self, Handle},
};

use super::{
    Shared,
    ledger::{Destroyers, Garbage},
    lock,
};
use crate::{
    Device, MemoryBlock, MemoryLocation, MemoryRequest, Result,
    error::{Called, ensure},
};

pub(crate) trait Object: Handle + Copy {
    const CREATE: &'static str;

    /// # Safety
    /// The handle is of this type and this device, and nothing uses it any more.
    unsafe fn destroy(functions: &Destroyers<'_>, handle: u64);
}

impl Object for vk::AccelerationStructureKHR {
    const CREATE: &'static str = "vkCreateAccelerationStructureKHR";

    unsafe fn destroy(functions: &Destroyers<'_>, handle: u64) {
        // SAFETY: the caller's promise.
        functions.structures.inspect(|it| unsafe { it.destroy_acceleration_structure(Self::from_raw(handle), None) });
    }
}

macro_rules! objects {
    ($($handle:ident $create:literal $destroy:ident,)+) => {$(
        impl Object for vk::$handle {
            const CREATE: &'static str = $create;

            unsafe fn destroy(functions: &Destroyers<'_>, handle: u64) {
                // SAFETY: the caller's promise.
                unsafe { functions.core.$destroy(Self::from_raw(handle), None) }
            }
        }
    )+};
}

objects! {
    Buffer "vkCreateBuffer" destroy_buffer,
    CommandPool "vkCreateCommandPool" destroy_command_pool,
    DescriptorPool "vkCreateDescriptorPool" destroy_descriptor_pool,
    DescriptorSetLayout "vkCreateDescriptorSetLayout" destroy_descriptor_set_layout,
    DescriptorUpdateTemplate "vkCreateDescriptorUpdateTemplate" destroy_descriptor_update_template,
    Fence "vkCreateFence" destroy_fence,
    Image "vkCreateImage" destroy_image,
    ImageView "vkCreateImageView" destroy_image_view,
    Pipeline "pipeline creation" destroy_pipeline,
    PipelineCache "vkCreatePipelineCache" destroy_pipeline_cache,
    PipelineLayout "vkCreatePipelineLayout" destroy_pipeline_layout,
    QueryPool "vkCreateQueryPool" destroy_query_pool,
    Sampler "vkCreateSampler" destroy_sampler,
    Semaphore "vkCreateSemaphore" destroy_semaphore,
    ShaderModule "vkCreateShaderModule" destroy_shader_module,
}

/// A Vulkan object that is retired when dropped.
pub(crate) struct Owned<T: Object> {
    pub raw: T,
    device: Device,
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        self.device.0.retire(Garbage::Object(T::destroy, self.raw.as_raw()));
    }
}

/// A block of memory that is retired when dropped.
pub(crate) struct Allocation {
    pub block: MemoryBlock,
    pub bytes: u64,
    device: Device,
}

impl Allocation {
    /// Lets the device see what the CPU wrote.
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the block is mapped, and made of whole atoms.
        self.synchronise(|ranges| unsafe { self.device.raw().flush_mapped_memory_ranges(ranges) })
            .called("vkFlushMappedMemoryRanges")
    }

    /// Lets the CPU see what the device wrote.
    pub fn invalidate(&self) -> Result<()> {
        // SAFETY: the block is mapped, and made of whole atoms.
        self.synchronise(|ranges| unsafe { self.device.raw().invalidate_mapped_memory_ranges(ranges) })
            .called("vkInvalidateMappedMemoryRanges")
    }

    fn synchronise(&self, call: impl FnOnce(&[vk::MappedMemoryRange<'_>]) -> VkResult<()>) -> VkResult<()> {
        let MemoryBlock { memory, offset, coherent, .. } = self.block;
        if coherent {
            Ok(())
        } else {
            call(&[vk::MappedMemoryRange::default().memory(memory).offset(offset).size(self.bytes)])
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.device.0.retire(Garbage::Memory(self.block, self.bytes));
    }
}

impl Device {
    /// Takes charge of what a creation call on this device returned.
    pub(crate) fn own<T: Object>(&self, name: &str, created: VkResult<T>) -> Result<Owned<T>> {
        let raw = created.called(T::CREATE)?;
        self.0.objects.fetch_add(1, Relaxed);
        if let Some(debug) = self.debug_utils()
            && let Ok(name) = CString::new(name)
        {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(raw).object_name(&name);
            // SAFETY: nothing else has the handle yet. An object works as well without its name.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
        Ok(Owned { raw, device: self.clone() })
    }

    pub(crate) fn allocate(&self, mut request: MemoryRequest<'_>) -> Result<Allocation> {
        let mapped = request.location != MemoryLocation::Device;
        let needs = &mut request.requirements;
        // A dedicated block cannot grow, and need not: it ends where its memory does.
        if mapped && request.dedicated.is_none() {
            needs.alignment = needs.alignment.max(self.limits().non_coherent_atom_size);
            needs.size = needs.size.next_multiple_of(needs.alignment);
        }
        let (name, bytes, most) = (request.name, needs.size, self.max_allocation_bytes());
        ensure!(Unsupported: bytes <= most, "`{name}` needs {bytes} bytes, past this device's limit of {most}");
        let block = lock(&self.0.allocator).allocate(&request)?;
        self.0.bytes.fetch_add(bytes, Relaxed);
        let allocation = Allocation { block, bytes, device: self.clone() };
        ensure!(!(mapped && block.mapped.is_null()), "the host's allocator did not map the memory for `{name}`");
        Ok(allocation)
    }
}

impl Shared {
    fn retire(&self, garbage: Garbage) {
        let ledger = lock(&self.ledger);
        lock(&self.garbage).push_back((ledger.latest, garbage));
        let finished = ledger.finished();
        drop(ledger);
        self.collect(finished);
    }

    /// Destroys what was retired up to the end of frame `finished`.
    pub(super) fn collect(&self, finished: u64) {
        let mut queue = lock(&self.garbage);
        let functions = Destroyers { core: &self.device, structures: self.native.structures.as_ref() };
        while let Some((_, garbage)) = queue.pop_front_if(|(frame, _)| *frame <= finished) {
            match garbage {
                Garbage::Object(destroy, handle) => {
                    // SAFETY: its owner is gone, and so is every frame that had begun by then.
                    unsafe { destroy(&functions, handle) };
                    self.objects.fetch_sub(1, Relaxed);
                }
                Garbage::Memory(block, bytes) => {
                    lock(&self.allocator).free(block);
                    self.bytes.fetch_sub(bytes, Relaxed);
                }
            }
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.collect(u64::MAX);
        // SAFETY: pipelines are made through a `Device`, and none is left.
        unsafe { self.device.destroy_pipeline_cache(self.pipeline_cache, None) };
    }
}
