//! Descriptor sets for a device without push descriptors.
//!
//! A set is written once, bound once and never freed. Its pool belongs to one frame, and is reset whole when another
//! frame needs it after that one has finished. So a steady frame creates no pool, and one recorder needs no lock.

use ash::vk;

use crate::{Device, Features, KEEP_FRAMES, Result, device::Owned, error::Called};

const SETS: u32 = 256;
/// Of all types together. A pool has this many of each, so that the count alone says whether a set fits.
const DESCRIPTORS: u32 = 1024;

/// The last needs a feature.
const TYPES: [vk::DescriptorType; 8] = [
    vk::DescriptorType::SAMPLER,
    vk::DescriptorType::SAMPLED_IMAGE,
    vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    vk::DescriptorType::STORAGE_IMAGE,
    vk::DescriptorType::UNIFORM_BUFFER,
    vk::DescriptorType::STORAGE_BUFFER,
    vk::DescriptorType::INPUT_ATTACHMENT,
    vk::DescriptorType::ACCELERATION_STRUCTURE_KHR,
];

struct Pool {
    handle: Owned<vk::DescriptorPool>,
    /// The last frame that took it, and [`DescriptorPools::frames_begun`] at the time.
    frame: u64,
    taken: u64,
}

/// The pools of one recorder.
#[derive(Default)]
pub(super) struct DescriptorPools {
    pools: Vec<Pool>,
    frame: u64,
    frames_begun: u64,
    /// The pool that is being filled, and what is left of it.
    current: vk::DescriptorPool,
    sets_left: u32,
    descriptors_left: u32,
}

impl DescriptorPools {
    /// Makes the following sets belong to this frame.
    #[inline]
    pub fn begin_frame(&mut self, frame: u64) {
        (self.frame, self.frames_begun, self.sets_left) = (frame, self.frames_begun + 1, 0);
        self.pools.retain(|pool| pool.taken + KEEP_FRAMES > self.frames_begun);
    }

    /// A set that lasts until the frame has finished. `layout` has this many descriptors, and is not for pushing.
    pub fn allocate(
        &mut self,
        device: &Device,
        layout: vk::DescriptorSetLayout,
        descriptors: u32,
    ) -> Result<vk::DescriptorSet> {
        if self.sets_left == 0 || self.descriptors_left < descriptors {
            self.current = self.take_pool(device)?;
            (self.sets_left, self.descriptors_left) = (SETS, DESCRIPTORS);
        }
        (self.sets_left, self.descriptors_left) = (self.sets_left - 1, self.descriptors_left - descriptors);
        let (layouts, mut set) = ([layout], vk::DescriptorSet::null());
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.current).set_layouts(&layouts);
        // SAFETY: the pool is this value's alone, and has room. ash's own wrapper would allocate a list for the one set.
        let result =
            unsafe { (device.raw().fp_v1_0().allocate_descriptor_sets)(device.raw().handle(), &info, &mut set) };
        result.result_with_success(set).called("vkAllocateDescriptorSets")
    }

    #[cold]
    fn take_pool(&mut self, device: &Device) -> Result<vk::DescriptorPool> {
        // Taking the first that is free lets the later ones grow old when they are not needed.
        if let Some(pool) =
            self.pools.iter_mut().find(|pool| pool.frame != self.frame && device.has_finished(pool.frame))
        {
            // SAFETY: the only frame that used its sets has finished.
            unsafe { device.raw().reset_descriptor_pool(pool.handle.raw, Default::default()) }
                .called("vkResetDescriptorPool")?;
            (pool.frame, pool.taken) = (self.frame, self.frames_begun);
            return Ok(pool.handle.raw);
        }
        let sizes = TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: DESCRIPTORS });
        let known = TYPES.len() - usize::from(!device.features().contains(Features::ACCELERATION_STRUCTURE));
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS).pool_sizes(&sizes[..known]);
        // SAFETY: a plain creation call.
        let handle = device.own("descriptors", unsafe { device.raw().create_descriptor_pool(&info, None) })?;
        Ok(self.pools.push_mut(Pool { handle, frame: self.frame, taken: self.frames_begun }).handle.raw)
    }
}
