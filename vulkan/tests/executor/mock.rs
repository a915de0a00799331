//! A driver in front of the real one. It logs calls, fails on demand, and has the limits of other GPUs.

use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::{CStr, c_char, c_void},
};

use framewright_vulkan::{Allocator, Features, HostDevice, MemoryBlock, MemoryLocation, MemoryRequest, ash, vk::*};

use crate::{
    chips::Chip,
    mock_queues::{FAMILIES, Ownership},
};

#[derive(Clone, Copy, Default)]
pub struct Mock {
    /// A real GPU, whose formats, limits, memory types and queue families it has. The rest are traits that these lack.
    pub chip: Option<Chip>,
    /// Changes what the physical device reports.
    pub limits: Option<fn(&mut PhysicalDeviceLimits)>,
    pub max_allocation: Option<u64>,
    /// Makes the clock wrap at these bits between the first two stamps, and tick 10 times between any two.
    pub timestamp_bits: Option<u32>,
    /// Every image requires a dedicated allocation.
    pub dedicated: bool,
    /// Type 0 is system memory, images can also live in type 1, and buffers also in type 2.
    pub three_memory_types: bool,
    /// Type 1 is allocated lazily, and takes any image.
    pub lazy_memory: bool,
    /// There is a family for graphics, one for compute and one for transfers.
    pub three_queues: bool,
    /// The host has an allocator, whose mappings are not coherent.
    pub allocator: bool,
    /// A function that the driver does not have.
    pub null: Option<&'static str>,
    pub without: Features,
}

#[derive(Default)]
pub struct State {
    mock: Mock,
    /// The real driver's functions.
    real: HashMap<String, *const c_void>,
    pub calls: Vec<&'static str>,
    pub render_areas: Vec<Rect2D>,
    pub ownership: Ownership,
    /// How many more fallible calls succeed, and what the next one returns.
    pub fault: Option<(usize, Result)>,
    pub requests: Vec<(MemoryLocation, MemoryRequirements, bool)>,
    /// The properties of the chip's memory type that each allocation asked for.
    pub memory_types: HashMap<DeviceMemory, MemoryPropertyFlags>,
    /// The host allocator's blocks: the real mapping, and the cache that the library sees.
    pub blocks: HashMap<DeviceMemory, (*mut u8, Vec<u8>)>,
}

thread_local!(pub static STATE: RefCell<State> = RefCell::default());

/// Takes the log, and counts the calls whose names start with each prefix.
pub fn count<const N: usize>(prefixes: [&str; N]) -> [usize; N] {
    let calls = STATE.with_borrow_mut(|state| std::mem::take(&mut state.calls));
    prefixes.map(|prefix| calls.iter().filter(|call| call.starts_with(prefix)).count())
}

fn enter(call: &'static str) -> Mock {
    STATE.with_borrow_mut(|state| {
        state.calls.push(call);
        state.mock
    })
}

fn fault() -> Option<Result> {
    STATE.with_borrow_mut(|state| match &mut state.fault {
        Some((0, _)) => state.fault.take().map(|(_, result)| result),
        other => other.as_mut().and_then(|(left, _)| {
            *left -= 1;
            None
        }),
    })
}

/// One of the real driver's functions.
unsafe fn driver<Function>(name: &str) -> Function {
    unsafe { std::mem::transmute_copy(&STATE.with_borrow(|state| state.real[name])) }
}

type Host = *const AllocationCallbacks<'static>;

/// Defines `$lookup`, which finds wrappers that log a call and then run `$body`. `$real` is the driver's function.
macro_rules! wrappers {
    ($lookup:ident, |$mock:ident, $real:ident| $(
        $name:ident: $pointer:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? $body:block
    )+) => {
        fn $lookup(name: &CStr) -> Option<*const c_void> {
            $(#[allow(non_snake_case, unused_variables)]
            unsafe extern "system" fn $name($($argument: $kind),*) $(-> $result)? {
                let $mock = enter(stringify!($name));
                unsafe {
                    let $real = || driver::<$pointer>(stringify!($name))($($argument),*);
                    $body
                }
            }
            if name.to_bytes() == stringify!($name).as_bytes() {
                return Some($name as *const c_void);
            })+
            None
        }
    };
}

macro_rules! creations {
    ($($name:ident: $pointer:ident($info:ident) -> $handle:ty,)+) => {
        wrappers! { creation, |mock, real| $(
            $name: $pointer(device: Device, info: *const $info, host: Host, made: *mut $handle) -> Result {
                fault().unwrap_or_else(real)
            }
        )+ }
    };
}

creations! {
    vkCreateDescriptorPool: PFN_vkCreateDescriptorPool(DescriptorPoolCreateInfo) -> DescriptorPool,
    vkCreateDescriptorSetLayout: PFN_vkCreateDescriptorSetLayout(DescriptorSetLayoutCreateInfo) -> DescriptorSetLayout,
    vkCreateImageView: PFN_vkCreateImageView(ImageViewCreateInfo) -> ImageView,
    vkCreatePipelineCache: PFN_vkCreatePipelineCache(PipelineCacheCreateInfo) -> PipelineCache,
    vkCreatePipelineLayout: PFN_vkCreatePipelineLayout(PipelineLayoutCreateInfo) -> PipelineLayout,
    vkCreateQueryPool: PFN_vkCreateQueryPool(QueryPoolCreateInfo) -> QueryPool,
    vkCreateSampler: PFN_vkCreateSampler(SamplerCreateInfo) -> Sampler,
    vkCreateShaderModule: PFN_vkCreateShaderModule(ShaderModuleCreateInfo) -> ShaderModule,
}

wrappers! { other, |mock, real|
    vkAllocateMemory: PFN_vkAllocateMemory(device: Device, info: *const MemoryAllocateInfo, host: Host,
        made: *mut DeviceMemory) -> Result {
        let Some(chip) = mock.chip else { return fault().unwrap_or_else(real) };
        // A software driver has one type of memory, which serves for all.
        let result = driver::<PFN_vkAllocateMemory>("vkAllocateMemory")(device, &(*info).memory_type_index(0), host, made);
        let asked = chip.memory().memory_types_as_slice()[(*info).memory_type_index as usize];
        STATE.with_borrow_mut(|state| state.memory_types.insert(*made, asked.property_flags));
        result
    }
    vkCreateGraphicsPipelines: PFN_vkCreateGraphicsPipelines(device: Device, cache: PipelineCache, count: u32,
        infos: *const GraphicsPipelineCreateInfo, host: Host, made: *mut Pipeline) -> Result { pipeline(made, real) }
    vkCreateComputePipelines: PFN_vkCreateComputePipelines(device: Device, cache: PipelineCache, count: u32,
        infos: *const ComputePipelineCreateInfo, host: Host, made: *mut Pipeline) -> Result { pipeline(made, real) }
    vkBindImageMemory: PFN_vkBindImageMemory(device: Device, image: Image, memory: DeviceMemory, offset: u64) -> Result {
        fault().unwrap_or_else(real)
    }
    vkBindBufferMemory: PFN_vkBindBufferMemory(device: Device, buffer: Buffer, memory: DeviceMemory, offset: u64) -> Result {
        fault().unwrap_or_else(real)
    }
    vkMapMemory: PFN_vkMapMemory(device: Device, memory: DeviceMemory, offset: u64, size: u64, flags: MemoryMapFlags,
        address: *mut *mut c_void) -> Result { fault().unwrap_or_else(real) }
    vkFlushMappedMemoryRanges: PFN_vkFlushMappedMemoryRanges(device: Device, count: u32, range: *const MappedMemoryRange)
        -> Result { synchronise(&*range, mock, true) }
    vkInvalidateMappedMemoryRanges: PFN_vkInvalidateMappedMemoryRanges(device: Device, count: u32,
        range: *const MappedMemoryRange) -> Result { synchronise(&*range, mock, false) }
    vkGetQueryPoolResults: PFN_vkGetQueryPoolResults(device: Device, pool: QueryPool, first: u32, count: u32, size: usize,
        values: *mut c_void, stride: u64, flags: QueryResultFlags) -> Result {
        assert!(!flags.contains(QueryResultFlags::WAIT));
        let Some(bits) = mock.timestamp_bits else { return real() };
        (0..count as u64).for_each(|n| *values.cast::<u64>().add(n as usize) = ((1 << bits) - 5 + 10 * n) % (1 << bits));
        Result::SUCCESS
    }
    vkCmdBeginRendering: PFN_vkCmdBeginRendering(commands: CommandBuffer, info: *const RenderingInfo) {
        STATE.with_borrow_mut(|state| state.render_areas.push((*info).render_area));
        real()
    }
    vkCreateBuffer: PFN_vkCreateBuffer(device: Device, info: *const BufferCreateInfo, host: Host, made: *mut Buffer) -> Result {
        let info = (*info).sharing_mode(SharingMode::EXCLUSIVE);
        fault().unwrap_or_else(|| driver::<PFN_vkCreateBuffer>("vkCreateBuffer")(device, &info, host, made))
    }
    vkCreateImage: PFN_vkCreateImage(device: Device, info: *const ImageCreateInfo, host: Host, made: *mut Image) -> Result {
        let info = (*info).sharing_mode(SharingMode::EXCLUSIVE);
        fault().unwrap_or_else(|| driver::<PFN_vkCreateImage>("vkCreateImage")(device, &info, host, made))
    }
    vkCmdPipelineBarrier2: PFN_vkCmdPipelineBarrier2(commands: CommandBuffer, info: *const DependencyInfo) {
        let (buffers, images) = STATE.with_borrow_mut(|state| state.ownership.on_one_family(&*info));
        let info = (*info).buffer_memory_barriers(&buffers).image_memory_barriers(&images);
        driver::<PFN_vkCmdPipelineBarrier2>("vkCmdPipelineBarrier2")(commands, &info)
    }
    vkCmdBindPipeline: PFN_vkCmdBindPipeline(commands: CommandBuffer, point: PipelineBindPoint, pipeline: Pipeline) { real() }
    vkCmdSetViewport: PFN_vkCmdSetViewport(commands: CommandBuffer, first: u32, count: u32, all: *const Viewport) { real() }
    vkCmdSetScissor: PFN_vkCmdSetScissor(commands: CommandBuffer, first: u32, count: u32, all: *const Rect2D) { real() }
    vkCmdPushDescriptorSetWithTemplateKHR: PFN_vkCmdPushDescriptorSetWithTemplateKHR(commands: CommandBuffer,
        template: DescriptorUpdateTemplate, layout: PipelineLayout, set: u32, data: *const std::ffi::c_void) { real() }
    vkCmdBindDescriptorSets: PFN_vkCmdBindDescriptorSets(commands: CommandBuffer, point: PipelineBindPoint,
        layout: PipelineLayout, first: u32, count: u32, sets: *const DescriptorSet, dynamic: u32, offsets: *const u32) { real() }
    vkCmdDraw: PFN_vkCmdDraw(commands: CommandBuffer, vertices: u32, instances: u32, vertex: u32, instance: u32) { real() }
    vkCmdSetDepthCompareOp: PFN_vkCmdSetDepthCompareOp(commands: CommandBuffer, test: CompareOp) { real() }
    vkCmdSetCullMode: PFN_vkCmdSetCullMode(commands: CommandBuffer, mode: CullModeFlags) { real() }
    vkGetDeviceImageMemoryRequirements: PFN_vkGetDeviceImageMemoryRequirements(device: Device,
        info: *const DeviceImageMemoryRequirements, needs: *mut MemoryRequirements2) { real(); adjust(&mut *needs, mock, true) }
    vkGetImageMemoryRequirements2: PFN_vkGetImageMemoryRequirements2(device: Device,
        info: *const ImageMemoryRequirementsInfo2, needs: *mut MemoryRequirements2) { real(); adjust(&mut *needs, mock, true) }
    vkGetDeviceBufferMemoryRequirements: PFN_vkGetDeviceBufferMemoryRequirements(device: Device,
        info: *const DeviceBufferMemoryRequirements, needs: *mut MemoryRequirements2) { real(); adjust(&mut *needs, mock, false) }
    vkGetBufferMemoryRequirements2: PFN_vkGetBufferMemoryRequirements2(device: Device,
        info: *const BufferMemoryRequirementsInfo2, needs: *mut MemoryRequirements2) { real(); adjust(&mut *needs, mock, false) }
    vkGetPhysicalDeviceProperties: PFN_vkGetPhysicalDeviceProperties(physical: PhysicalDevice,
        properties: *mut PhysicalDeviceProperties) {
        real();
        mock.chip.inspect(|chip| chip.impose_limits(&mut (*properties).limits));
        mock.limits.inspect(|change| change(&mut (*properties).limits));
    }
    vkGetPhysicalDeviceProperties2: PFN_vkGetPhysicalDeviceProperties2(physical: PhysicalDevice,
        properties: *mut PhysicalDeviceProperties2) {
        real();
        let most = mock.max_allocation.or(mock.chip.map(Chip::max_allocation));
        if let Some((most, v11)) = most.zip(find::<PhysicalDeviceVulkan11Properties>((*properties).p_next)) {
            v11.max_memory_allocation_size = most;
        }
    }
    vkGetPhysicalDeviceFormatProperties: PFN_vkGetPhysicalDeviceFormatProperties(physical: PhysicalDevice, format: Format,
        properties: *mut FormatProperties) {
        real();
        if let Some(features) = mock.chip.and_then(|chip| chip.format(format)) {
            (*properties).optimal_tiling_features &= features;
        }
    }
    vkGetPhysicalDeviceQueueFamilyProperties: PFN_vkGetPhysicalDeviceQueueFamilyProperties(physical: PhysicalDevice,
        count: *mut u32, families: *mut QueueFamilyProperties) {
        match mock.chip {
            Some(chip) if families.is_null() => *count = chip.queue_families().count() as u32,
            Some(chip) => chip.queue_families().enumerate().for_each(|(index, family)| *families.add(index) = family),
            None if !mock.three_queues => real(),
            None if families.is_null() => *count = FAMILIES.len() as u32,
            None => (0..).zip(FAMILIES).for_each(|(index, queue_flags)| {
                *families.add(index) =
                    QueueFamilyProperties { queue_flags, queue_count: 1, timestamp_valid_bits: 64, ..Default::default() };
            }),
        }
        if let Some((family, bits)) = families.as_mut().zip(mock.timestamp_bits) {
            family.timestamp_valid_bits = bits;
        }
    }
    vkGetPhysicalDeviceMemoryProperties: PFN_vkGetPhysicalDeviceMemoryProperties(physical: PhysicalDevice,
        memory: *mut PhysicalDeviceMemoryProperties) {
        real();
        if let Some(chip) = mock.chip {
            *memory = chip.memory();
        }
        if mock.lazy_memory {
            let property_flags = MemoryPropertyFlags::DEVICE_LOCAL | MemoryPropertyFlags::LAZILY_ALLOCATED;
            ((*memory).memory_type_count, (*memory).memory_types[1]) = (2, MemoryType { property_flags, heap_index: 0 });
        }
        if mock.three_memory_types {
            (*memory).memory_type_count = 3;
            let local = MemoryType { property_flags: MemoryPropertyFlags::DEVICE_LOCAL, heap_index: 0 };
            let system = MemoryType { property_flags: MemoryPropertyFlags::HOST_VISIBLE, ..local };
            (&mut (*memory).memory_types)[..3].copy_from_slice(&[system, local, local]);
        }
    }
    vkGetDeviceProcAddr: PFN_vkGetDeviceProcAddr(device: Device, name: *const c_char) -> PFN_vkVoidFunction {
        std::mem::transmute::<*const c_void, PFN_vkVoidFunction>(intercept(CStr::from_ptr(name), real()))
    }
}

unsafe fn pipeline(made: *mut Pipeline, real: impl FnOnce() -> Result) -> Result {
    unsafe { made.write(Pipeline::null()) };
    fault().unwrap_or_else(real)
}

unsafe fn find<'a, T: TaggedStructure>(mut link: *mut c_void) -> Option<&'a mut T> {
    unsafe {
        while link.cast::<BaseOutStructure>().as_ref()?.s_type != T::STRUCTURE_TYPE {
            link = (*link.cast::<BaseOutStructure>()).p_next.cast();
        }
        link.cast::<T>().as_mut()
    }
}

unsafe fn adjust(needs: &mut MemoryRequirements2, mock: Mock, image: bool) {
    mock.chip.inspect(|chip| chip.impose_needs(&mut needs.memory_requirements, image));
    if mock.three_memory_types {
        needs.memory_requirements.memory_type_bits = if image { 0b011 } else { 0b101 };
    }
    if mock.lazy_memory && image {
        needs.memory_requirements.memory_type_bits = 0b11;
    }
    if mock.dedicated && image {
        unsafe { find::<MemoryDedicatedRequirements>(needs.p_next) }.unwrap().requires_dedicated_allocation = TRUE;
    }
}

unsafe fn synchronise(range: &MappedMemoryRange, mock: Mock, to_device: bool) -> Result {
    let mut limits = PhysicalDeviceLimits { non_coherent_atom_size: 1, ..Default::default() };
    mock.limits.inspect(|change| change(&mut limits));
    assert_eq!([range.offset, range.size].map(|bytes| bytes % limits.non_coherent_atom_size), [0; 2]);
    STATE.with_borrow_mut(|state| {
        let (real, cache) = state.blocks.get_mut(&range.memory).unwrap();
        let cached = &mut cache[range.offset as usize..][..range.size as usize];
        let real = unsafe { std::slice::from_raw_parts_mut(real.add(range.offset as usize), cached.len()) };
        if to_device { real.copy_from_slice(cached) } else { cached.copy_from_slice(real) }
    });
    Result::SUCCESS
}

/// Stands in for every function that touches a queue or waits.
extern "system" fn forbidden() -> Result {
    enter("forbidden");
    Result::ERROR_UNKNOWN
}

fn intercept(name: &CStr, real: PFN_vkVoidFunction) -> *const c_void {
    let (text, real) = (name.to_str().unwrap(), real.map_or(std::ptr::null(), |real| real as *const c_void));
    if real.is_null() || STATE.with_borrow(|state| state.mock.null == Some(text)) {
        return std::ptr::null();
    }
    if ["vkQueue", "vkWait", "vkDeviceWaitIdle", "vkGetDeviceQueue"].iter().any(|prefix| text.starts_with(prefix)) {
        return forbidden as *const c_void;
    }
    STATE.with_borrow_mut(|state| state.real.insert(text.into(), real));
    creation(name).or_else(|| other(name)).unwrap_or(real)
}

/// Each block has memory of its own, and starts one alignment into it.
struct HostAllocator(ash::Device);

unsafe impl Allocator for HostAllocator {
    fn allocate(&mut self, request: &MemoryRequest) -> framewright_vulkan::Result<MemoryBlock> {
        let MemoryRequirements { size, alignment: offset, .. } = request.requirements;
        let info = MemoryAllocateInfo::default().allocation_size(offset + size);
        let memory = unsafe { self.0.allocate_memory(&info, None) }.unwrap();
        let real = unsafe { self.0.map_memory(memory, 0, WHOLE_SIZE, Default::default()) }.unwrap();
        let mut cache = vec![0xcd; (offset + size) as usize];
        let mapped = cache[offset as usize..].as_mut_ptr();
        STATE.with_borrow_mut(|state| {
            state.requests.push((request.location, request.requirements, request.linear));
            state.blocks.insert(memory, (real.cast(), cache));
        });
        Ok(MemoryBlock { memory, offset, mapped, coherent: false, token: 0 })
    }

    fn free(&mut self, block: MemoryBlock) {
        STATE.with_borrow_mut(|state| state.blocks.remove(&block.memory)).unwrap();
        unsafe { self.0.free_memory(block.memory, None) };
    }
}

/// A real device, as a host would lend it if its driver were `mock`.
pub fn lend(real: &framewright_vulkan::Device, mock: Mock) -> HostDevice {
    let (entry, instance, device) = (real.entry(), real.instance(), real.raw());
    STATE.set(State { mock, ..State::default() });
    let of_instance =
        |name: &CStr| intercept(name, unsafe { entry.get_instance_proc_addr(instance.handle(), name.as_ptr()) });
    let of_device =
        |name: &CStr| intercept(name, unsafe { instance.get_device_proc_addr(device.handle(), name.as_ptr()) });
    HostDevice {
        entry: entry.clone(),
        instance: unsafe { ash::Instance::load_with(of_instance, instance.handle()) },
        physical: real.physical(),
        device: unsafe { ash::Device::load_with(of_device, device.handle()) },
        queue_family: real.queue_family(),
        api_version: real.api_version(),
        features: real.features().difference(mock.without),
        allocator: mock.allocator.then(|| Box::new(HostAllocator(device.clone())) as _),
    }
}
