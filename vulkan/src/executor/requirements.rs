//! The driver's sizes, alignments and memory types, for the compiler to place resources by.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use rustc_hash::FxHashMap;

use crate::{
    Device, Features, Result, convert,
    error::ensure,
    graph::{Extent, Requirements, Usages},
    resources::backing,
};

/// A window that is being resized asks new questions every frame.
const MOST_ANSWERS: usize = 4096;

pub(super) struct Sizes {
    pub identity: u64,
    answers: FxHashMap<(Extent, Usages), Requirements>,
}

impl Sizes {
    pub fn new() -> Self {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(1);
        Self { identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed), answers: FxHashMap::default() }
    }

    pub fn of(&mut self, device: &Device, extent: &Extent, usages: Usages) -> Result<Requirements> {
        if let Some(known) = self.answers.get(&(*extent, usages)) {
            return Ok(*known);
        }
        if self.answers.len() == MOST_ANSWERS {
            self.answers.clear();
        }
        let answer = ask(device, extent, usages)?;
        self.answers.insert((*extent, usages), answer);
        Ok(answer)
    }
}

/// The flags of a transient buffer, or of the one behind an acceleration structure.
pub(super) fn buffer_usage(device: &Device, extent: &Extent, usages: Usages) -> Result<vk::BufferUsageFlags> {
    use vk::BufferUsageFlags as Flags;
    let usage = match extent {
        Extent::Structure(..) => Flags::ACCELERATION_STRUCTURE_STORAGE_KHR | Flags::SHADER_DEVICE_ADDRESS,
        _ => convert::buffer_usage(usages),
    };
    if usage
        .intersects(Flags::ACCELERATION_STRUCTURE_STORAGE_KHR | Flags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR)
    {
        device.features().require(Features::ACCELERATION_STRUCTURE)?;
    }
    if usage.contains(Flags::SHADER_BINDING_TABLE_KHR) {
        device.features().require(Features::RAY_TRACING_PIPELINE)?;
    }
    if usage.contains(Flags::SHADER_DEVICE_ADDRESS) {
        device.require_addresses()?;
    }
    Ok(usage)
}

/// A class is one memory type, so whatever can live in the same type shares a heap.
fn ask(device: &Device, extent: &Extent, usages: Usages) -> Result<Requirements> {
    let (mut needs, dedicated) = match extent {
        Extent::Image(info) => {
            let usage = convert::image_usage(info.format, usages);
            device.check_image(info, usage)?;
            let image = convert::image(&device.stored(info), usage);
            let query = vk::DeviceImageMemoryRequirements::default().create_info(&image);
            // SAFETY: such an image can be made.
            backing::requirements(|found| unsafe { device.raw().get_device_image_memory_requirements(&query, found) })
        }
        Extent::Buffer(bytes) | Extent::Structure(_, bytes) => {
            device.check_buffer(*bytes)?;
            let usage = device.buffer_usage(buffer_usage(device, extent, usages)?);
            let buffer = vk::BufferCreateInfo::default().size(*bytes).usage(usage);
            let query = vk::DeviceBufferMemoryRequirements::default().create_info(&buffer);
            // SAFETY: such a buffer can be made.
            backing::requirements(|found| unsafe { device.raw().get_device_buffer_memory_requirements(&query, found) })
        }
    };
    // A buffer takes whole pages, and so never shares one with an image.
    if extent.image().is_none() {
        let page = device.limits().buffer_image_granularity;
        (needs.alignment, needs.size) =
            (needs.alignment.max(page).max(device.buffer_alignment()), needs.size.next_multiple_of(page));
    }
    let (bytes, most) = (needs.size, device.max_allocation_bytes());
    ensure!(Unsupported: bytes <= most, "it needs {bytes} bytes, past this device's limit of {most}");

    // Vulkan lists the faster of two types first.
    let types = || (0..).zip(device.memory_types()).filter(|(index, _)| needs.memory_type_bits >> index & 1 != 0);
    let with = |flags| types().find(|(_, found)| found.property_flags.contains(flags));
    let lazy = with(vk::MemoryPropertyFlags::LAZILY_ALLOCATED).filter(|_| usages.is_fleeting());
    let local = lazy.or_else(|| with(vk::MemoryPropertyFlags::DEVICE_LOCAL));
    Ok(Requirements {
        bytes,
        align: needs.alignment,
        class: local.map_or(needs.memory_type_bits.trailing_zeros(), |(index, _)| index),
        // Sharing memory is worth more than a driver's mere preference.
        dedicated: dedicated.requires_dedicated_allocation != vk::FALSE,
    })
}
