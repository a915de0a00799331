//! A small host. It fills its images by copying, and lends a device on which queues and waits are forbidden.

use std::{
    ffi::{CStr, c_void},
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
};

use framewright::{
    Camera, ChannelImage, ChannelSource, Clock, Renderer,
    ash::{self, vk},
    check,
    graph::{Access, Import, Layout, Stages, State, Subresources},
    schema::{Channel, Format, Phase},
    vulkan::{API_VERSION, Allocator, Device, Gpu, GpuOptions, HostDevice, Progress, convert},
};

pub const WRITTEN: State =
    State { stages: Stages::ALL_TRANSFER, access: Access::TRANSFER_WRITE, layout: Layout::TRANSFER_DST };
pub const READ: State =
    State { stages: Stages::ALL_TRANSFER, access: Access::TRANSFER_READ, layout: Layout::TRANSFER_SRC };
/// The host copies into an image just before a stop and out of it just after, with no barrier of its own.
pub const COPIED: Import = Import { entry: WRITTEN, exit: READ };
pub const COLOR: Format = Format::Rgba32Float;
pub const DEPTH: Format = Format::Depth32FloatStencil8;

pub static FORBIDDEN_CALLS: AtomicUsize = AtomicUsize::new(0);

// A test compares its address, and inlining would give it several.
#[inline(never)]
pub extern "system" fn forbidden() -> vk::Result {
    FORBIDDEN_CALLS.fetch_add(1, SeqCst);
    vk::Result::ERROR_UNKNOWN
}

/// One of the host's images, with what the host draws into it.
#[derive(Clone)]
pub struct Plate {
    pub raw: vk::Image,
    pub format: Format,
    pub size: [u32; 2],
    pub usage: vk::ImageUsageFlags,
    pub drawn: Vec<f32>,
    /// Which layer of how many it is.
    pub layer: [u16; 2],
    pub samples: vk::SampleCountFlags,
}

impl Plate {
    /// Makes it a channel of `camera`, whose viewport starts at `origin`.
    pub fn give(&self, camera: &mut Camera, channel: Channel, origin: [u32; 2]) {
        let [layer, layers] = self.layer;
        let mut given = ChannelImage { origin, layer, layers, ..ChannelImage::new(self.raw, self.usage, self.size) };
        given.image.samples = self.samples;
        unsafe { camera.images.set(channel, given) };
    }

    fn part(&self) -> Subresources {
        Subresources { layer: self.layer[0], ..Subresources::FIRST }
    }

    pub fn source(&self) -> ChannelSource {
        ChannelSource::imported(self.format, COPIED)
    }

    fn region(&self) -> [vk::BufferImageCopy; 1] {
        let layers = convert::layers(self.part(), 0, convert::read_aspect(self.format));
        let extent = convert::extent([self.size[0], self.size[1], 1]);
        [vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent)]
    }
}

/// A copy of a colour plate, which can be read once its frame has run.
pub struct Shot(*const [[f32; 4]]);

impl Shot {
    pub fn pixels(&self) -> Vec<[f32; 4]> {
        unsafe { (*self.0).to_vec() }
    }
}

pub struct Engine {
    lent: Option<Device>,
    pub gpu: Gpu,
    pub raw: ash::Device,
    pub commands: vk::CommandBuffer,
    pub frames: u64,
    images: Vec<vk::Image>,
    buffers: Vec<vk::Buffer>,
    memories: Vec<vk::DeviceMemory>,
}

impl Engine {
    pub fn new() -> Self {
        Self::with_allocator(|_| None)
    }

    pub fn with_allocator(allocator: impl FnOnce(&Device) -> Option<Box<dyn Allocator>>) -> Self {
        crate::turn::wait_for_the_layer();
        let gpu = Gpu::new(&GpuOptions { validate: true, ..Default::default() }).unwrap();
        let own = gpu.device();
        let guarded = |name: &CStr| {
            let banned = ["vkQueue", "vkWait", "vkDeviceWaitIdle", "vkGetDeviceQueue", "vkGetFenceStatus"];
            if banned.iter().any(|prefix| name.to_bytes().starts_with(prefix.as_bytes())) {
                return forbidden as *const c_void;
            }
            let real = unsafe { own.instance().get_device_proc_addr(own.raw().handle(), name.as_ptr()) };
            real.map_or(std::ptr::null(), |real| real as *const c_void)
        };
        let host = HostDevice {
            entry: own.entry().clone(),
            instance: own.instance().clone(),
            physical: own.physical(),
            device: unsafe { ash::Device::load_with(guarded, own.raw().handle()) },
            queue_family: own.queue_family(),
            api_version: API_VERSION,
            features: own.features(),
            allocator: allocator(own),
        };
        let (lent, raw) = (Some(unsafe { Device::borrow(host) }.unwrap()), own.raw().clone());
        let (commands, images, buffers, memories) = Default::default();
        Self { lent, gpu, raw, commands, frames: 0, images, buffers, memories }
    }

    pub fn lent(&self) -> &Device {
        self.lent.as_ref().unwrap()
    }

    /// An image that the host fills with one texel.
    pub fn plate(&mut self, format: Format, size: [u32; 2], texel: &[f32]) -> Plate {
        let [plate] = self.layers(format, size, texel, vk::SampleCountFlags::TYPE_1);
        plate
    }

    /// The layers of one image.
    pub fn layers<const N: usize>(
        &mut self,
        format: Format,
        size: [u32; 2],
        texel: &[f32],
        samples: vk::SampleCountFlags,
    ) -> [Plate; N] {
        let mut usage = self.lent().format(format).target_usage();
        if samples != vk::SampleCountFlags::TYPE_1 {
            usage &= !vk::ImageUsageFlags::STORAGE;
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(convert::format(format))
            .extent(convert::extent([size[0], size[1], 1]))
            .mip_levels(1)
            .array_layers(N as u32)
            .samples(samples)
            .usage(usage);
        unsafe {
            let raw = *self.images.push_mut(self.raw.create_image(&info, None).unwrap());
            let memory = self.memory(self.raw.get_image_memory_requirements(raw));
            self.raw.bind_image_memory(raw, memory, 0).unwrap();
            let drawn = texel.repeat((size[0] * size[1]) as usize);
            std::array::from_fn(|layer| Plate {
                raw,
                format,
                size,
                usage,
                drawn: drawn.clone(),
                layer: [layer as u16, N as u16],
                samples,
            })
        }
    }

    /// A mapped buffer that holds `bytes`.
    pub fn buffer(&mut self, bytes: &[u8]) -> (vk::Buffer, *mut u8) {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
        unsafe {
            let buffer = *self.buffers.push_mut(self.raw.create_buffer(&info, None).unwrap());
            let memory = self.memory(self.raw.get_buffer_memory_requirements(buffer));
            self.raw.bind_buffer_memory(buffer, memory, 0).unwrap();
            let mapped = self.raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap().cast::<u8>();
            mapped.copy_from(bytes.as_ptr(), bytes.len());
            (buffer, mapped)
        }
    }

    fn memory(&mut self, needs: vk::MemoryRequirements) -> vk::DeviceMemory {
        let memory = allocate(self.gpu.device(), needs);
        *self.memories.push_mut(memory)
    }

    pub fn barrier(&self, plate: &Plate, from: State, to: State) {
        let range = convert::subresources(plate.part(), convert::aspects(plate.format));
        let barrier = [convert::image_barrier(plate.raw, range, from, to)];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barrier);
        unsafe { self.raw.cmd_pipeline_barrier2(self.commands, &info) };
    }

    /// Leaves the plate [`WRITTEN`], with a stencil of 0.
    pub fn draw(&mut self, plate: &Plate) {
        let anything = State { stages: Stages::ALL_COMMANDS, access: Access::MEMORY_WRITE, layout: Layout::UNDEFINED };
        self.barrier(plate, anything, WRITTEN);
        let (staging, _) = self.buffer(bytemuck::cast_slice(&plate.drawn));
        let (commands, layout) = (self.commands, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        unsafe {
            if plate.format.has_stencil() {
                let all = [convert::subresources(plate.part(), convert::aspects(plate.format))];
                self.raw.cmd_clear_depth_stencil_image(commands, plate.raw, layout, &Default::default(), &all);
                self.barrier(plate, WRITTEN, WRITTEN);
            }
            self.raw.cmd_copy_buffer_to_image(commands, staging, plate.raw, layout, &plate.region());
        }
    }

    /// Copies a plate that is [`READ`].
    pub fn shoot(&mut self, plate: &Plate) -> Shot {
        let (buffer, mapped) = self.buffer(bytemuck::cast_slice(&vec![f32::NAN; plate.drawn.len()]));
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        let host = State { stages: Stages::HOST, access: Access::HOST_READ, layout: Layout::UNDEFINED };
        let barrier = [convert::memory_barrier(WRITTEN, host)];
        unsafe {
            self.raw.cmd_copy_image_to_buffer(self.commands, plate.raw, layout, buffer, &plate.region());
            self.raw.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barrier));
        }
        Shot(std::ptr::slice_from_raw_parts(mapped.cast(), plate.drawn.len() / 4))
    }

    /// Opens a command buffer, and gives the next frame's clock.
    pub fn open(&mut self) -> Clock {
        self.commands = self.gpu.begin().unwrap();
        self.frames += 1;
        Clock::at_60_hz(self.frames - 1)
    }

    /// Opens a command buffer, and compiles a frame of the features alone.
    pub fn begin(&mut self, renderer: &mut Renderer) {
        renderer.begin_frame(self.open(), &[]).unwrap().compile().unwrap();
    }

    pub fn stop(&self, renderer: &mut Renderer, camera: usize, phase: Phase) {
        unsafe { renderer.record_phase(self.commands, camera, phase) }.unwrap();
    }

    /// Checks the plan, runs the frame, and says that it has finished.
    pub fn end(&mut self, renderer: &mut Renderer) {
        let (declarations, compiled) = renderer.compiled().unwrap();
        check::check(declarations, compiled).unwrap_or_else(|violation| panic!("{violation}"));
        self.gpu.submit().unwrap();
        self.gpu.wait().unwrap();
        unsafe { renderer.finish_frame(renderer.frame_number().unwrap()) };
        assert_eq!(self.gpu.messages().take(), [""; 0]);
    }

    /// A frame of one stop, at which every camera gets all of `plates` as [`COPIED`]. Gives the first plate's pixels.
    pub fn frame(&mut self, renderer: &mut Renderer, plates: &[&Plate]) -> Vec<[f32; 4]> {
        self.begin(renderer);
        plates.iter().for_each(|plate| self.draw(plate));
        for camera in 0..renderer.scene.cameras.len() {
            plates.iter().filter(|_| camera > 0).for_each(|plate| self.barrier(plate, READ, WRITTEN));
            self.stop(renderer, camera, renderer.channels.stops[0]);
        }
        let shot = self.shoot(plates[0]);
        self.end(renderer);
        shot.pixels()
    }

    /// Like [`Engine::frame`], with no stops.
    pub fn whole_frame(&mut self, renderer: &mut Renderer, plates: &[&Plate]) -> Vec<[f32; 4]> {
        renderer.channels.stops.clear();
        self.begin(renderer);
        plates.iter().for_each(|plate| self.draw(plate));
        assert_eq!(unsafe { renderer.record(self.commands, |_| Ok(())) }.unwrap(), Progress::Finished);
        let shot = self.shoot(plates[0]);
        self.end(renderer);
        shot.pixels()
    }
}

/// Memory that can be mapped, wherever the resource allows that.
pub fn allocate(device: &Device, needs: vk::MemoryRequirements) -> vk::DeviceMemory {
    let types = unsafe { device.instance().get_physical_device_memory_properties(device.physical()) };
    let mapped = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let allowed = (0..types.memory_type_count).filter(|index| needs.memory_type_bits >> index & 1 != 0);
    let index = allowed.min_by_key(|&index| !types.memory_types[index as usize].property_flags.contains(mapped));
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index.unwrap());
    unsafe { device.raw().allocate_memory(&info, None) }.unwrap()
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.gpu.wait().unwrap();
        self.lent = None;
        unsafe {
            self.images.iter().for_each(|&image| self.raw.destroy_image(image, None));
            self.buffers.iter().for_each(|&buffer| self.raw.destroy_buffer(buffer, None));
            self.memories.iter().for_each(|&memory| self.raw.free_memory(memory, None));
        }
        if !std::thread::panicking() {
            assert_eq!(self.gpu.messages().take(), [""; 0]);
            assert_eq!(FORBIDDEN_CALLS.load(SeqCst), 0, "the library touched a queue or waited");
        }
    }
}
