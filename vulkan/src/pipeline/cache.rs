//! The pipeline cache as bytes. Drivers trust what they are given, so a checksum goes in front.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::PoisonError,
};

use ash::vk;

use crate::{Device, Result, error::Called};

impl Device {
    /// What the driver has compiled so far, to be saved for the next run.
    pub fn pipeline_cache_bytes(&self) -> Result<Vec<u8>> {
        let (cache, lock) = self.pipeline_cache();
        let _shared = lock.read().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: nothing is being merged into it.
        let data = unsafe { self.raw().get_pipeline_cache_data(cache) }.called("vkGetPipelineCacheData")?;
        Ok([&self.checksum(&data)[..], &data].concat())
    }

    /// Adds saved bytes to the cache. Gives `false`, and ignores them, if they are damaged or another driver's.
    pub fn load_pipeline_cache(&self, bytes: &[u8]) -> Result<bool> {
        let Some((_, data)) = bytes.split_first_chunk().filter(|(sum, data)| **sum == self.checksum(data)) else {
            return Ok(false);
        };
        let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
        // SAFETY: this driver wrote these very bytes.
        let loaded = self.own("saved", unsafe { self.raw().create_pipeline_cache(&info, None) })?;
        let (cache, lock) = self.pipeline_cache();
        let _alone = lock.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: nothing else is using either cache.
        unsafe { self.raw().merge_pipeline_caches(cache, &[loaded.raw]) }.called("vkMergePipelineCaches")?;
        Ok(true)
    }

    fn checksum(&self, data: &[u8]) -> [u8; 8] {
        let (driver, mut hasher) = (self.properties(), DefaultHasher::new());
        (driver.vendor_id, driver.device_id, driver.driver_version, driver.pipeline_cache_uuid, data).hash(&mut hasher);
        hasher.finish().to_le_bytes()
    }
}
