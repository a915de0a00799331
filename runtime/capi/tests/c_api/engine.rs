//! A host with its own allocator, and a buffer of 4 by 4 pixels to read frames from.

use std::ptr::null_mut;

use framewright::{
    ash::vk,
    vulkan::{Device, Gpu, GpuOptions},
};

use crate::*;

pub const COLOR: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
const PIXEL_BYTES: u64 = 4 * 4 * 16;

pub struct Engine {
    pub gpu: Gpu,
    pub device: *mut FwDevice,
    /// The device again, and how many blocks the library holds.
    allocator: *mut (Device, i32),
    buffer: vk::Buffer,
    memory: FwMemoryBlock,
}

pub unsafe fn allocate(device: &Device, needs: vk::MemoryRequirements, mapped: bool) -> FwMemoryBlock {
    let types = device.instance().get_physical_device_memory_properties(device.physical()).memory_types;
    let host = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let fits = |&index: &u32| {
        needs.memory_type_bits >> index & 1 != 0 && (!mapped || types[index as usize].property_flags.contains(host))
    };
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
    let memory = device.raw().allocate_memory(&info.memory_type_index((0..32).find(fits).unwrap()), None).unwrap();
    let mapped = mapped.then(|| device.raw().map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap());
    FwMemoryBlock { memory, mapped: mapped.unwrap_or(null_mut()), coherent: 1, token: 77, ..Default::default() }
}

unsafe extern "C" fn give(user: *mut c_void, request: *const FwMemoryRequest, block: *mut FwMemoryBlock) -> vk::Result {
    let (device, blocks) = &mut *user.cast::<(Device, i32)>();
    *blocks += 1;
    *block = allocate(device, (*request).requirements, (*request).memory != FwMemory::DEVICE);
    vk::Result::SUCCESS
}

unsafe extern "C" fn take(user: *mut c_void, block: *const FwMemoryBlock) {
    let (device, blocks) = &mut *user.cast::<(Device, i32)>();
    *blocks -= i32::from((*block).token == 77);
    device.raw().free_memory((*block).memory, None);
}

unsafe extern "C" fn copy_to_buffer(engine: *mut c_void, pass: *const FwPassContext) -> u32 {
    let (image, buffer) = (**(*pass).uses, **(*pass).uses.add(1));
    let [width, height, depth] = image.extent;
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    let region = vk::BufferImageCopy::default().buffer_offset(buffer.offset).image_subresource(layers);
    let region = [region.image_extent(vk::Extent3D { width, height, depth })];
    let raw = (*engine.cast::<Engine>()).gpu.device().raw();
    raw.cmd_copy_image_to_buffer((*pass).commands, image.image, image.layout, buffer.buffer, &region);
    1
}

impl Engine {
    pub unsafe fn new() -> Self {
        Self::with(GpuOptions::default())
    }

    pub unsafe fn with(options: GpuOptions) -> Self {
        crate::turn::wait_for_the_layer();
        let gpu = Gpu::new(&GpuOptions { validate: true, ..options }).unwrap();
        let (own, mut device) = (gpu.device(), null_mut());
        let allocator = Box::into_raw(Box::new((own.clone(), 0)));
        let desc = FwDeviceDesc { allocate: Some(give), free: Some(take), user: allocator.cast(), ..describe(own) };
        ok(fw_device_borrow(&desc, &mut device));
        let info = vk::BufferCreateInfo::default().size(PIXEL_BYTES).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = own.raw().create_buffer(&info, None).unwrap();
        let memory = allocate(own, own.raw().get_buffer_memory_requirements(buffer), true);
        own.raw().bind_buffer_memory(buffer, memory.memory, 0).unwrap();
        Self { gpu, device, allocator, buffer, memory }
    }

    /// Ends the frame with a native pass that copies `@scene.shaded` to the host's buffer.
    pub unsafe fn declare_readback(&self, graph: *mut FwGraph) {
        let (mut shaded, mut pixels) = (0, 0);
        let (stages, access) = (vk::PipelineStageFlags2::HOST, vk::AccessFlags2::HOST_READ);
        let exit = FwState { stages, access, ..Default::default() };
        let desc =
            FwResourceDesc { name: c"pixels".as_ptr(), bytes: PIXEL_BYTES, imported: 1, exit, ..Default::default() };
        ok(fw_graph_phase(graph, FwPhase::AFTER_TONEMAP));
        ok(fw_graph_channel(graph, FwChannel::SHADED, &mut shaded));
        ok(fw_graph_resource(graph, &desc, &mut pixels));
        ok(fw_graph_bind_buffer(graph, pixels, 0, self.buffer, 0, vk::BufferUsageFlags::TRANSFER_DST));
        let uses = [(shaded, FwUsage::TRANSFER_READ), (pixels, FwUsage::TRANSFER_WRITE)];
        let uses = uses.map(|(resource, usage)| FwUse { resource, usage, ..Default::default() });
        let pass = FwNativePass { name: c"read".as_ptr(), kind: FwPassKind::TRANSFER, ..Default::default() };
        let (record, user) = (Some(copy_to_buffer as _), std::ptr::from_ref(self).cast_mut().cast());
        ok(fw_graph_pass(graph, &FwNativePass { uses: uses.as_ptr(), use_count: 2, record, user, ..pass }));
    }

    /// Runs what was recorded, and gives the pixels that it read back.
    pub unsafe fn end(&mut self, session: &Session) -> [[f32; 4]; 16] {
        let mut number = 0;
        ok(fw_frame_number(session.renderer, &mut number));
        self.gpu.submit().unwrap();
        self.gpu.wait().unwrap();
        ok(fw_finish_frame(session.renderer, number));
        assert_eq!((self.gpu.messages().take(), session.take_log()), (vec![], vec![]));
        assert!((*self.allocator).1 > 0);
        self.pixels()
    }

    pub unsafe fn pixels(&self) -> [[f32; 4]; 16] {
        self.memory.mapped.cast::<[[f32; 4]; 16]>().read()
    }
}

pub unsafe fn describe(own: &Device) -> FwDeviceDesc {
    let mut desc = FwDeviceDesc {
        get_instance_proc_addr: Some(own.entry().static_fn().get_instance_proc_addr),
        instance: own.instance().handle(),
        api_version: own.api_version(),
        physical_device: own.physical(),
        device: own.raw().handle(),
        queue_family: own.queue_family(),
        debug_utils: 1,
        ..Default::default()
    };
    ok(fw_supported_features(desc.get_instance_proc_addr, desc.instance, desc.physical_device, &mut desc.enabled));
    desc
}

impl Drop for Engine {
    fn drop(&mut self) {
        unsafe {
            ok(fw_device_release(self.device));
            self.gpu.device().raw().destroy_buffer(self.buffer, None);
            self.gpu.device().raw().free_memory(self.memory.memory, None);
            let (_, blocks) = *Box::from_raw(self.allocator);
            assert!(std::thread::panicking() || (blocks, self.gpu.messages().take()) == (0, vec![]));
        }
    }
}
