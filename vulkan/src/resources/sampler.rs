//! Samplers, made once for each description.

use std::{collections::hash_map::Entry, sync::PoisonError};

use ash::vk;
use framewright_schema::Filter;

use crate::{Features, Resources, Result, SamplerDesc, convert};

impl Resources {
    /// The sampler for a description. It lasts as long as the executor.
    #[inline]
    pub fn sampler(&self, desc: SamplerDesc) -> Result<vk::Sampler> {
        let known = self.samplers.read().unwrap_or_else(PoisonError::into_inner).get(&desc).map(|known| known.raw);
        known.map_or_else(|| self.new_sampler(desc), Ok)
    }

    #[cold]
    fn new_sampler(&self, desc: SamplerDesc) -> Result<vk::Sampler> {
        let mut samplers = self.samplers.write().unwrap_or_else(PoisonError::into_inner);
        let vacant = match samplers.entry(desc) {
            Entry::Occupied(known) => return Ok(known.get().raw),
            Entry::Vacant(vacant) => vacant,
        };
        let device = &self.device;
        let linear = [desc.mag, desc.min] == [Filter::Linear; 2];
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(convert::filter(desc.mag))
            .min_filter(convert::filter(desc.min))
            .mipmap_mode(convert::mip_filter(desc.mip.unwrap_or(Filter::Nearest)))
            // A limit of 0 would never pick `min`; 0.25 still rounds to the first mip.
            .max_lod(if desc.mip.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
            .address_mode_u(convert::wrap(desc.wrap[0]))
            .address_mode_v(convert::wrap(desc.wrap[1]))
            .address_mode_w(convert::wrap(desc.wrap[2]))
            .anisotropy_enable(
                desc.anisotropy > 1 && linear && device.features().contains(Features::SAMPLER_ANISOTROPY),
            )
            .max_anisotropy(device.limits().max_sampler_anisotropy.min(desc.anisotropy.into()))
            .compare_enable(desc.compare.is_some())
            .compare_op(convert::compare(desc.compare.unwrap_or_default()));
        // SAFETY: it asks for nothing that the device lacks.
        Ok(vacant.insert(device.own("sampler", unsafe { device.raw().create_sampler(&info, None) })?).raw)
    }
}
