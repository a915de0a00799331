//! Making images and buffers, and giving them memory.

use ash::vk;

use crate::{
    Dedicated, Device, MemoryLocation, MemoryRequest, Result, convert,
    device::{Allocation, Owned},
    error::Called,
    graph::ImageInfo,
};

/// Memory of a resource's own, or an offset into a heap.
#[derive(Clone, Copy)]
pub(crate) enum Home<'a> {
    Own(MemoryLocation),
    /// Memory of its own, for a resource that passes on any queue may read without the graph's knowledge.
    Concurrent(MemoryLocation),
    Heap(&'a Allocation, u64),
}

pub(crate) struct Buffer {
    pub handle: Owned<vk::Buffer>,
    /// Its memory, unless it is in a heap.
    pub memory: Option<Allocation>,
    pub bytes: u64,
}

/// Runs a query for memory requirements, and gives what it says of a dedicated allocation too.
pub(crate) fn requirements(
    query: impl FnOnce(&mut vk::MemoryRequirements2<'_>),
) -> (vk::MemoryRequirements, vk::MemoryDedicatedRequirements<'static>) {
    let mut dedicated = vk::MemoryDedicatedRequirements::default();
    let mut all = vk::MemoryRequirements2::default().push_next(&mut dedicated);
    query(&mut all);
    (all.memory_requirements, dedicated)
}

impl Device {
    /// The caller has checked the image with [`Device::check_image`], and any place in a heap against its needs.
    pub(crate) fn image(
        &self,
        name: &str,
        info: &ImageInfo,
        usage: vk::ImageUsageFlags,
        home: Home<'_>,
    ) -> Result<(Owned<vk::Image>, Option<Allocation>)> {
        let (mode, families) = self.sharing(home);
        let info = convert::image(&self.stored(info), usage).sharing_mode(mode).queue_family_indices(families);
        // SAFETY: the image was checked.
        let image = self.own(name, unsafe { self.raw().create_image(&info, None) })?;
        let memory = self.bind(name, Dedicated::Image(image.raw), home)?;
        Ok((image, memory))
    }

    /// The caller has checked any place in a heap against its needs.
    pub(crate) fn buffer(&self, name: &str, bytes: u64, usage: vk::BufferUsageFlags, home: Home<'_>) -> Result<Buffer> {
        self.check_buffer(bytes)?;
        let (mode, families) = self.sharing(home);
        let info = vk::BufferCreateInfo::default().size(bytes).usage(self.buffer_usage(usage));
        let info = info.sharing_mode(mode).queue_family_indices(families);
        // SAFETY: the size was checked.
        let handle = self.own(name, unsafe { self.raw().create_buffer(&info, None) })?;
        Ok(Buffer { memory: self.bind(name, Dedicated::Buffer(handle.raw), home)?, handle, bytes })
    }

    fn sharing(&self, home: Home<'_>) -> (vk::SharingMode, &[u32]) {
        match (home, self.concurrent_families()) {
            (Home::Concurrent(_), families @ [_, ..]) => (vk::SharingMode::CONCURRENT, families),
            _ => (vk::SharingMode::EXCLUSIVE, &[]),
        }
    }

    fn bind(&self, name: &str, resource: Dedicated, home: Home<'_>) -> Result<Option<Allocation>> {
        let (block, offset, own) = match home {
            Home::Heap(heap, offset) => (heap.block, offset, None),
            Home::Own(location) | Home::Concurrent(location) => {
                let own = self.allocate_for(name, resource, location)?;
                (own.block, 0, Some(own))
            }
        };
        let (memory, offset) = (block.memory, block.offset + offset);
        // SAFETY: the resource is new, and the memory meets its requirements.
        unsafe {
            match resource {
                Dedicated::Image(image) => {
                    self.raw().bind_image_memory(image, memory, offset).called("vkBindImageMemory")?
                }
                Dedicated::Buffer(buffer) => {
                    self.raw().bind_buffer_memory(buffer, memory, offset).called("vkBindBufferMemory")?
                }
            }
        }
        Ok(own)
    }

    fn allocate_for(&self, name: &str, resource: Dedicated, location: MemoryLocation) -> Result<Allocation> {
        // SAFETY: the resource is live.
        let (mut requirements, dedicated) = requirements(|found| unsafe {
            match resource {
                Dedicated::Image(image) => {
                    self.raw().get_image_memory_requirements2(
                        &vk::ImageMemoryRequirementsInfo2::default().image(image),
                        found,
                    );
                }
                Dedicated::Buffer(buffer) => {
                    self.raw().get_buffer_memory_requirements2(
                        &vk::BufferMemoryRequirementsInfo2::default().buffer(buffer),
                        found,
                    );
                }
            }
        });
        let alone = dedicated.requires_dedicated_allocation | dedicated.prefers_dedicated_allocation != vk::FALSE;
        let linear = matches!(resource, Dedicated::Buffer(_));
        if linear {
            requirements.alignment = requirements.alignment.max(self.buffer_alignment());
        }
        self.allocate(MemoryRequest { name, requirements, location, linear, dedicated: alone.then_some(resource) })
    }
}

impl Buffer {
    /// Its first byte, if it is mapped.
    #[inline]
    pub fn mapped(&self) -> *mut u8 {
        self.memory.as_ref().map_or(std::ptr::null_mut(), |memory| memory.block.mapped)
    }
}
