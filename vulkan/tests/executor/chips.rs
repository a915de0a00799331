//! What AMD's driver reports for three chips, so that the mock can impose it on a driver that draws.
//!
//! Each line of a file in `chips` is a name and its numbers. `BLESS=1 ./x amd CHIP validate` writes the file again.

use std::fmt::Write;

use framewright_schema::{Format, Keyword};
use framewright_vulkan::{graph::*, vk::MemoryPropertyFlags as Memory, *};

use crate::{
    mock::{self, Mock, STATE},
    rig::*,
    workloads::*,
};

#[derive(Clone, Copy)]
pub struct Chip(&'static str);

const POLARIS10: Chip = Chip(include_str!("chips/polaris10.txt"));
pub const VANGOGH: Chip = Chip(include_str!("chips/vangogh.txt"));
const NAVI31: Chip = Chip(include_str!("chips/navi31.txt"));

impl Chip {
    fn rows<const N: usize>(self, name: &str) -> impl Iterator<Item = [u64; N]> {
        let rows = self.0.lines().filter_map(move |line| line.strip_prefix(name)?.strip_prefix(' '));
        rows.map(|row| row.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap())
    }

    fn number(self, name: &str) -> u64 {
        self.rows::<1>(name).next().unwrap()[0]
    }

    /// The driver underneath still has to accept what the library does, so the stricter alignment holds.
    pub fn impose_limits(self, limits: &mut vk::PhysicalDeviceLimits) {
        alignments(limits).into_iter().for_each(|(name, limit)| *limit = self.number(name).max(*limit));
        limits.timestamp_period = self.number("timestampPeriod") as f32;
    }

    pub fn impose_needs(self, needs: &mut vk::MemoryRequirements, image: bool) {
        let [types, alignment] = self.rows(if image { "image" } else { "buffer" }).next().unwrap();
        (needs.memory_type_bits, needs.alignment) = (types as u32, needs.alignment.max(alignment));
        needs.size = needs.size.next_multiple_of(needs.alignment);
    }

    pub fn max_allocation(self) -> u64 {
        self.number("maxMemoryAllocationSize")
    }

    pub fn memory(self) -> vk::PhysicalDeviceMemoryProperties {
        let heap =
            |[size, flags]: [u64; 2]| vk::MemoryHeap { size, flags: vk::MemoryHeapFlags::from_raw(flags as u32) };
        let kind = |[flags, heap]: [u64; 2]| vk::MemoryType {
            property_flags: Memory::from_raw(flags as u32),
            heap_index: heap as u32,
        };
        vk::PhysicalDeviceMemoryProperties::default()
            .memory_heaps(&self.rows("heap").map(heap).collect::<Vec<_>>())
            .memory_types(&self.rows("memoryType").map(kind).collect::<Vec<_>>())
    }

    pub fn queue_families(self) -> impl Iterator<Item = vk::QueueFamilyProperties> {
        self.rows("queueFamily").map(|[flags, queues, bits]| vk::QueueFamilyProperties {
            queue_flags: vk::QueueFlags::from_raw(flags as u32),
            queue_count: queues as u32,
            timestamp_valid_bits: bits as u32,
            ..Default::default()
        })
    }

    /// What optimally tiled images can do, if it is one of the library's formats.
    pub fn format(self, format: vk::Format) -> Option<vk::FormatFeatureFlags> {
        let [_, features] = self.rows("format").find(|&[number, _]| number == format.as_raw() as u64)?;
        Some(vk::FormatFeatureFlags::from_raw(features as u32))
    }
}

fn alignments(limits: &mut vk::PhysicalDeviceLimits) -> [(&'static str, &mut u64); 4] {
    [
        ("bufferImageGranularity", &mut limits.buffer_image_granularity),
        ("nonCoherentAtomSize", &mut limits.non_coherent_atom_size),
        ("minUniformBufferOffsetAlignment", &mut limits.min_uniform_buffer_offset_alignment),
        ("minStorageBufferOffsetAlignment", &mut limits.min_storage_buffer_offset_alignment),
    ]
}

unsafe fn describe(device: &Device) -> String {
    let (instance, physical, mut limits, mut text) =
        (device.instance(), device.physical(), *device.limits(), String::new());
    let mut row = |name: &str, numbers: &[u64]| {
        writeln!(text, "{name} {}", numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(" ")).unwrap();
    };
    alignments(&mut limits).into_iter().for_each(|(name, limit)| row(name, &[*limit]));
    row("timestampPeriod", &[limits.timestamp_period as u64]);
    row("maxMemoryAllocationSize", &[device.max_allocation_bytes()]);

    let picture = ImageDesc::fixed(Format::Rgba16Float, [1920, 1080]).resolve([1, 1]);
    let picture = convert::image(&picture, vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED);
    let bins = vk::BufferCreateInfo::default().size(1024).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
    let [mut image, mut buffer] = [vk::MemoryRequirements2::default(); 2];
    unsafe {
        let raw = device.raw();
        raw.get_device_image_memory_requirements(
            &vk::DeviceImageMemoryRequirements::default().create_info(&picture),
            &mut image,
        );
        raw.get_device_buffer_memory_requirements(
            &vk::DeviceBufferMemoryRequirements::default().create_info(&bins),
            &mut buffer,
        );
        for (name, needs) in [("image", image.memory_requirements), ("buffer", buffer.memory_requirements)] {
            row(name, &[needs.memory_type_bits.into(), needs.alignment]);
        }
        let memory = instance.get_physical_device_memory_properties(physical);
        memory.memory_heaps_as_slice().iter().for_each(|heap| row("heap", &[heap.size, heap.flags.as_raw().into()]));
        for kind in memory.memory_types_as_slice() {
            row("memoryType", &[kind.property_flags.as_raw(), kind.heap_index].map(u64::from));
        }
        for family in instance.get_physical_device_queue_family_properties(physical) {
            row(
                "queueFamily",
                &[family.queue_flags.as_raw(), family.queue_count, family.timestamp_valid_bits].map(u64::from),
            );
        }
        for format in Format::ALL.iter().copied().map(convert::format) {
            let features = instance.get_physical_device_format_properties(physical, format).optimal_tiling_features;
            row("format", &[format.as_raw() as u64, features.as_raw().into()]);
        }
    }
    text
}

#[test]
#[ignore = "it needs AMD's driver: ./x amd CHIP validate"]
fn the_mock_s_chip_is_what_the_driver_reports() {
    let chip = std::env::var("AMDGPU_GPU_ID").unwrap();
    let file = format!("{}/tests/executor/chips/{chip}.txt", env!("CARGO_MANIFEST_DIR"));
    let reported = unsafe { describe(&Rig::new().device) };
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&file, &reported).unwrap();
    }
    // The mock imitates only some of the chips. Any other's own report must at least be one that it could read.
    match std::fs::read_to_string(&file) {
        Ok(recorded) => assert_eq!(recorded, reported),
        Err(_) => assert!(Chip(reported.leak()).memory().memory_type_count > 1),
    }
}

#[test]
fn each_kind_of_memory_is_of_the_type_that_suits_it_on_each_chip() {
    for chip in [POLARIS10, VANGOGH, NAVI31] {
        let mut rig = Rig::mocked(Mock { chip: Some(chip), ..Mock::default() });
        Everything::run(&mut rig);
        let mut types = STATE.with_borrow(|state| state.memory_types.values().copied().collect::<Vec<_>>());
        types.sort_unstable();
        types.dedup();
        let mapped = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        assert_eq!(types, [Memory::DEVICE_LOCAL, Memory::DEVICE_LOCAL | mapped, mapped | Memory::HOST_CACHED]);
    }
}

#[test]
fn a_family_of_compute_queues_cannot_take_the_frames() {
    let rig = Rig::new();
    let host =
        HostDevice { queue_family: 1, ..mock::lend(&rig.device, Mock { chip: Some(NAVI31), ..Mock::default() }) };
    assert_fails(unsafe { Device::borrow(host) }, "queue family 1 must support both graphics and compute");
}
