//! Small values that several calls share.

use std::{ffi::c_void, time::Duration};

use framewright_vulkan::{
    convert,
    graph::{Aabb, Options, Queue, ResourceId, State},
};

use crate::{boundary::*, vulkan_names::*, *};

/// An image, buffer or acceleration structure of one frame.
pub type FwResource = u32;

#[doc(hidden)]
pub fn resource_id(resource: FwResource) -> Outcome<ResourceId> {
    Ok(ResourceId(index(resource, "resource")?))
}

/// How an image or buffer was last used, or will be used next.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FwState {
    /// The stages that use it.
    pub stages: VkPipelineStageFlags2,
    /// What they do with it.
    pub access: VkAccessFlags2,
    /// An image's layout.
    pub layout: VkImageLayout,
}

impl From<FwState> for State {
    fn from(state: FwState) -> Self {
        convert::state(state.stages, state.access, state.layout)
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwBox {
    /// Its lowest corner.
    pub min: [f32; 3],
    /// Its highest corner.
    pub max: [f32; 3],
}

impl From<&FwBox> for Aabb {
    fn from(bounds: &FwBox) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

/// Where commands run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwQueue(pub u32);

impl FwQueue {
    /// The queue of `FwDeviceDesc::queue_family`.
    pub const GRAPHICS: Self = Self(0);
    /// The queue of `compute_queue_family`.
    pub const COMPUTE: Self = Self(1);
    /// The queue of `transfer_queue_family`.
    pub const TRANSFER: Self = Self(2);

    pub(crate) fn get(self) -> Outcome<Queue> {
        choice::<Self, _>(self.0, &Queue::ALL)
    }
}

/// When a renderer draws a run of shader passes as one. The pixels are the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwFusion(pub u32);

impl FwFusion {
    /// Once another thread has built its pipeline. A renderer that has no such thread does not fuse.
    pub const WHEN_READY: Self = Self(0);
    /// From its first frame, which waits for the pipeline.
    pub const AT_ONCE: Self = Self(1);
    /// Never, so that each pass has a time of its own.
    pub const NEVER: Self = Self(2);
}

/// How frames are compiled and measured. None of it changes a pixel, though one delays new features.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwOptions {
    /// `sizeof(FwOptions)`.
    pub size: usize,
    /// Times each pass on the GPU.
    pub time_passes: VkBool32,
    /// Counts the pixels of the host's passes that ask. Features' are always counted.
    pub count_pixels: VkBool32,
    /// Draws the plain frame, with no skipping, aliasing or reordering.
    pub reference: VkBool32,
    /// Fills dead memory with garbage, to expose a false promise to overwrite.
    pub poison: VkBool32,
    /// Unless 0, the seed of a random legal schedule, to expose a use that was not declared.
    pub shuffle: u64,
    /// Splits each frame into segments for this many threads to record.
    pub recording_threads: usize,
    /// Compiles every frame afresh.
    pub uncached: VkBool32,
    /// Has a renderer build a new feature's shaders and pipelines on its own threads, and leave the feature out of each
    /// frame until `fw_feature_is_ready`. Without this, the feature's first frame waits for them.
    pub background_builds: VkBool32,
    /// When a renderer fuses passes.
    pub fusion: FwFusion,
    /// Has each of a renderer's shader passes cover all of its bounds, and not only what is read. Nothing is then fused.
    pub no_regions: VkBool32,
    /// The most memory in which a renderer keeps the results of `once` passes. With null it is 256 MiB.
    pub cache_bytes: *const u64,
}

versioned!(FwOptions grew at recording_threads);

impl FwOptions {
    #[doc(hidden)]
    pub fn for_the_compiler(&self) -> Options {
        let shuffle = (self.shuffle != 0).then_some(self.shuffle);
        Options { reference: self.reference != 0, poison: self.poison != 0, shuffle, uncached: self.uncached != 0 }
    }
}

/// Receives some bytes, all in one call. They last for the callback.
pub type FwWriteFn = Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const c_void, count: usize)>;

#[doc(hidden)]
pub unsafe fn deliver(write: FwWriteFn, user: *mut c_void, bytes: &[u8]) -> Outcome {
    // SAFETY: the host's callback, with a pointer that lasts for the call.
    unsafe { required(write, "write")?(user, bytes.as_ptr().cast(), bytes.len()) };
    Ok(())
}

#[doc(hidden)]
pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
