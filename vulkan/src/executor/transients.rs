//! The heaps, and the images and buffers placed in them, which are kept from plan to plan.

use ash::vk;
use rustc_hash::FxHashMap;

use super::{
    requirements::{Sizes, buffer_usage},
    slot::{Owner, Slot},
};
use crate::{
    BufferRange, Device, KEEP_FRAMES, MemoryLocation, MemoryRequest, Result, convert,
    device::{Allocation, Owned},
    error::ensure,
    graph::{Declarations, Extent, Heap, Level, Physical, Placement, Plan, Usages},
    resources::{
        backing::{Buffer, Home},
        image::Image,
    },
};

/// How often what has grown old is looked for.
const SWEEP_FRAMES: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Site {
    /// The cached heap with this serial number.
    Shared(u64),
    /// Memory of its own, standing for this heap of a plan.
    Dedicated(u32),
}

/// Resources with one key never live at once, so one object serves them all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    site: Site,
    offset: u64,
    extent: Extent,
    usages: Usages,
}

struct Placed<T> {
    key: Key,
    item: T,
    last_used: u64,
}

struct CachedHeap {
    serial: u64,
    memory: Allocation,
    class: u32,
    /// The last frame that needed most of it. A heap that is too large grows old like one that is not used.
    last_needed: u64,
    /// How much of it the current plan uses.
    used: u64,
}

impl CachedHeap {
    fn is_needed(&self) -> bool {
        self.used > 0 && self.used >= self.memory.bytes - self.memory.bytes / 4
    }
}

pub(super) struct Transients {
    pub sizes: Sizes,
    heaps: Vec<CachedHeap>,
    serials: u64,
    /// For each heap of the current plan.
    sites: Vec<Site>,
    /// Each with its [only view](Image::only_view).
    images: Vec<Placed<(Image, vk::ImageView)>>,
    /// Each after the acceleration structure in it, if it is for one.
    buffers: Vec<Placed<(Option<Owned<vk::AccelerationStructureKHR>>, Buffer)>>,
    /// Positions in `images` or `buffers`.
    index: FxHashMap<Key, u32>,
    /// What was used since this frame belongs to the current plan.
    current_since: u64,
    next_sweep: u64,
}

impl Transients {
    pub fn new() -> Self {
        Self {
            sizes: Sizes::new(),
            heaps: Vec::new(),
            serials: 0,
            sites: Vec::new(),
            images: Vec::new(),
            buffers: Vec::new(),
            index: FxHashMap::default(),
            current_since: 0,
            next_sweep: 0,
        }
    }

    #[inline]
    pub fn image(&self, index: u32) -> &Image {
        &self.images[index as usize].item.0
    }

    /// Frees what has not been used for a while. Gives whether the current plan has to be placed again.
    #[inline]
    pub fn sweep(&mut self, now: u64) -> bool {
        now >= self.next_sweep && self.sweep_now(now)
    }

    #[inline(never)]
    fn sweep_now(&mut self, now: u64) -> bool {
        self.next_sweep = now + SWEEP_FRAMES;
        self.touch_current(now);
        self.heaps.retain(|heap| heap.last_needed + KEEP_FRAMES > now);
        self.drop_objects(now.saturating_sub(KEEP_FRAMES))
    }

    fn touch_current(&mut self, now: u64) {
        let stamps = self.images.iter_mut().map(|image| &mut image.last_used);
        let stamps = stamps.chain(self.buffers.iter_mut().map(|buffer| &mut buffer.last_used));
        stamps.filter(|stamp| **stamp >= self.current_since).for_each(|stamp| *stamp = now);
        self.heaps.iter_mut().filter(|heap| heap.is_needed()).for_each(|heap| heap.last_needed = now);
    }

    /// Drops what was last used before `oldest` or has lost its heap, and gives whether there was any.
    fn drop_objects(&mut self, oldest: u64) -> bool {
        let stays = |key: Key, last_used: u64| match key.site {
            _ if last_used < oldest => false,
            Site::Shared(serial) => self.heaps.iter().any(|heap| heap.serial == serial),
            Site::Dedicated(_) => true,
        };
        self.images.retain(|image| stays(image.key, image.last_used));
        self.buffers.retain(|buffer| stays(buffer.key, buffer.last_used));
        if self.images.len() + self.buffers.len() == self.index.len() {
            return false;
        }
        self.index.clear();
        self.index.extend(self.images.iter().map(|image| image.key).zip(0..));
        self.index.extend(self.buffers.iter().map(|buffer| buffer.key).zip(0..));
        true
    }

    /// Makes `plan` the current one, and adds a slot for each of its physicals.
    pub fn place(
        &mut self,
        device: &Device,
        frame: &Declarations,
        plan: &Plan,
        now: u64,
        slots: &mut Vec<Slot>,
    ) -> Result<()> {
        self.current_since = now;
        self.heaps.iter_mut().for_each(|heap| heap.used = 0);
        self.sites.clear();
        for (index, heap) in (0..).zip(&plan.heaps) {
            let site = if heap.dedicated { Site::Dedicated(index) } else { self.find_heap(device, heap, now)? };
            self.sites.push(site);
        }
        for physical in &plan.physicals {
            slots.push(match &physical.placement {
                Some(placement) => self.slot(device, frame, physical, placement, now)?,
                None => Slot::Absent,
            });
        }
        Ok(())
    }

    fn find_heap(&mut self, device: &Device, wanted: &Heap, now: u64) -> Result<Site> {
        // Whole pages, since the allocator may put either kind of resource next to it.
        let page = device.limits().buffer_image_granularity;
        let (size, alignment) = (wanted.bytes.next_multiple_of(page), wanted.align.max(page));
        let spare = |heap: &CachedHeap| heap.class == wanted.class && heap.used == 0;
        let fitting = self.heaps.iter().enumerate().filter(|(_, heap)| {
            spare(heap) && heap.memory.bytes >= size && heap.memory.block.offset.is_multiple_of(alignment)
        });
        let heap = match fitting.min_by_key(|(_, heap)| heap.memory.bytes) {
            Some((index, _)) => &mut self.heaps[index],
            None => {
                // The new heap will serve the plans that these did, and may need their memory.
                self.heaps.retain(|heap| !spare(heap));
                self.drop_objects(0);
                let memory_type_bits = 1u32.checked_shl(wanted.class).unwrap_or(0);
                let memory = device.allocate(MemoryRequest {
                    name: "transient heap",
                    requirements: vk::MemoryRequirements { size, alignment, memory_type_bits },
                    location: MemoryLocation::Device,
                    linear: false,
                    dedicated: None,
                })?;
                self.serials += 1;
                self.heaps.push_mut(CachedHeap {
                    serial: self.serials,
                    memory,
                    class: wanted.class,
                    last_needed: now,
                    used: 0,
                })
            }
        };
        heap.used = size;
        if heap.is_needed() {
            heap.last_needed = now;
        }
        Ok(Site::Shared(heap.serial))
    }

    #[inline]
    fn slot(
        &mut self,
        device: &Device,
        frame: &Declarations,
        physical: &Physical,
        placement: &Placement,
        now: u64,
    ) -> Result<Slot> {
        let Physical { extent, usages, .. } = *physical;
        let key = Key { site: self.sites[placement.heap as usize], offset: placement.offset, extent, usages };
        let index = match self.index.get(&key) {
            Some(&index) => index,
            None => self.create(device, frame.resource_name(physical.resource), key, placement)?,
        };
        Ok(match extent {
            Extent::Image(_) => {
                let placed = &mut self.images[index as usize];
                placed.last_used = now;
                let (raw, only_view) = (placed.item.0.raw, placed.item.1);
                Slot::Image { raw, owner: Owner::Transient(index), only_view, concurrent: false }
            }
            Extent::Buffer(bytes) | Extent::Structure(_, bytes) => {
                let Placed { item: (structure, buffer), last_used, .. } = &mut self.buffers[index as usize];
                *last_used = now;
                let range = BufferRange { buffer: buffer.handle.raw, offset: 0, bytes };
                match structure {
                    Some(structure) => Slot::Structure { raw: structure.raw, range },
                    None => Slot::Buffer { range, concurrent: false },
                }
            }
        })
    }

    #[cold]
    fn create(&mut self, device: &Device, name: &str, key: Key, placement: &Placement) -> Result<u32> {
        let needs = self.sizes.of(device, &key.extent, key.usages)?;
        ensure!(needs == placement.needs, "the frame must be compiled with this executor as its `Memory`");
        let heap = self.heaps.iter().find(|heap| Site::Shared(heap.serial) == key.site);
        let home = heap.map_or(Home::Own(MemoryLocation::Device), |heap| Home::Heap(&heap.memory, key.offset));
        let count = match key.extent {
            Extent::Image(info) => {
                let image = Image::new(device, name, info, convert::image_usage(info.format, key.usages), home)?;
                let view = image.only_view(device)?;
                self.images.push(Placed { key, item: (image, view), last_used: 0 });
                self.images.len()
            }
            Extent::Buffer(bytes) | Extent::Structure(_, bytes) => {
                let buffer = device.buffer(name, bytes, buffer_usage(device, &key.extent, key.usages)?, home)?;
                let level = if let Extent::Structure(level, _) = key.extent { Some(level) } else { None };
                let item = (level.map(|level| structure_in(device, name, level, &buffer)).transpose()?, buffer);
                self.buffers.push(Placed { key, item, last_used: 0 });
                self.buffers.len()
            }
        };
        self.index.insert(key, count as u32 - 1);
        Ok(count as u32 - 1)
    }
}

fn structure_in(
    device: &Device,
    name: &str,
    level: Level,
    buffer: &Buffer,
) -> Result<Owned<vk::AccelerationStructureKHR>> {
    let level = match level {
        Level::Bottom => vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL,
        Level::Top => vk::AccelerationStructureTypeKHR::TOP_LEVEL,
    };
    let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(buffer.handle.raw).size(buffer.bytes).ty(level);
    // SAFETY: the buffer was made to hold one, and is destroyed after it.
    device.own(name, unsafe { device.structures()?.create_acceleration_structure(&info, None) })
}
