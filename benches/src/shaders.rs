//! The shaders that every contender draws with.

use framewright_vulkan::vk::DescriptorType;
use naga::{back::spv, compact, valid};

use crate::Result;

pub const WGSL: &str = include_str!("shaders.wgsl");

/// What the fragment shaders bind.
pub const BINDINGS: [DescriptorType; 3] =
    [DescriptorType::UNIFORM_BUFFER, DescriptorType::SAMPLED_IMAGE, DescriptorType::SAMPLER];

/// One entry point, renamed `main`.
pub fn spirv(entry: &str) -> Result<Vec<u32>> {
    let mut module = naga::front::wgsl::parse_str(WGSL)?;
    module.entry_points.retain(|point| point.name == entry);
    module.entry_points.iter_mut().for_each(|point| point.name = "main".into());
    let mut validator = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty());
    validator.validate(&module)?;
    compact::compact(&mut module, compact::KeepUnused::No);
    Ok(spv::write_vec(&module, &validator.validate(&module)?, &spv::Options::default(), None)?)
}
