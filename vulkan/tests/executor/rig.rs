//! A validated device, and the shaders and declarations that the tests share.

use framewright_schema::{Blend, Format};
use framewright_vulkan::{graph::*, *};

use crate::mock::{self, Mock};

pub const RGBA: Format = Format::Rgba8Unorm;

/// Fails the test if the layer said anything, up to and including the device's destruction.
struct Silence(Messages);

impl Drop for Silence {
    fn drop(&mut self) {
        let messages = self.0.take();
        assert!(std::thread::panicking() || messages.is_empty(), "{}", messages.join("\n\n"));
    }
}

pub struct Rig {
    pub gpu: Gpu,
    pub executor: Executor,
    pub compiler: Compiler,
    pub device: Device,
    /// Keeps the real device alive for a borrowed one.
    _lender: Device,
    _silence: Silence,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(GpuOptions::default(), None)
    }

    /// A device that is borrowed through a mock driver.
    pub fn mocked(mock: Mock) -> Self {
        Self::with(GpuOptions::default(), Some(mock))
    }

    pub fn with(options: GpuOptions, mock: Option<Mock>) -> Self {
        crate::turn::wait_for_the_layer();
        let without = options.without | mock.unwrap_or_default().without;
        let gpu = Gpu::new(&GpuOptions { validate: true, without, ..options }).unwrap();
        let borrow = |mock: Mock| {
            let others =
                OtherQueues { compute: mock.three_queues.then_some(1), transfer: mock.three_queues.then_some(2) };
            unsafe { Device::borrow_with_queues(mock::lend(gpu.device(), mock), others) }.unwrap()
        };
        let device = mock.map_or_else(|| gpu.device().clone(), borrow);
        let (_lender, _silence) = (gpu.device().clone(), Silence(gpu.messages().clone()));
        Self { executor: Executor::new(&device), compiler: Compiler::default(), gpu, device, _lender, _silence }
    }

    /// Compiles, records and submits a frame without cuts.
    pub fn submit(&mut self, frame: &Frame, callback: impl FnMut(&mut PassContext) -> Result<()>) -> Result<u64> {
        let compiled = self.compiler.compile(&frame.graph, &mut self.executor)?;
        let commands = self.gpu.begin()?;
        let number = unsafe { self.executor.begin(&frame.graph, compiled, &frame.binds) }?;
        let progress = unsafe { self.executor.record(commands, &frame.graph, compiled, copying(callback)) }?;
        assert_eq!(progress, Progress::Finished);
        self.gpu.submit().map(|()| number)
    }

    /// Compiles and begins a frame, for a test that records its segments.
    pub fn begin(&mut self, frame: &Frame) {
        let compiled = self.compiler.compile(&frame.graph, &mut self.executor).unwrap();
        unsafe { self.executor.begin(&frame.graph, compiled, &frame.binds) }.unwrap();
    }

    pub fn wait(&mut self) {
        self.gpu.wait().unwrap();
        unsafe { self.device.finish_frame(u64::MAX) };
    }

    /// Runs a frame to its end, and gives what it read back.
    pub fn run(&mut self, frame: &Frame, callback: impl FnMut(&mut PassContext) -> Result<()>) -> Vec<Vec<u8>> {
        self.submit(frame, callback).unwrap();
        self.results(frame)
    }

    pub fn results(&mut self, frame: &Frame) -> Vec<Vec<u8>> {
        self.wait();
        let read = |bind: &Bind| match bind.target {
            Target::Readback(id) => Some(self.executor.resources.read(id).unwrap().1.to_vec()),
            _ => None,
        };
        frame.binds.iter().filter_map(read).collect()
    }

    /// Adds a pass that copies a resource to a readback for each camera.
    pub fn read(&mut self, frame: &mut Frame, resource: ResourceId, bytes: u64) -> ReadbackId {
        let copy = frame.graph.resource("copy", Resource::buffer(bytes).imported(State::UNDEFINED, State::UNDEFINED));
        frame.copy(Use::new(resource, Usage::TransferRead), Use::new(copy, Usage::TransferWrite));
        let cameras = 0..frame.graph.cameras().len();
        let ids: Vec<_> = cameras.map(|_| self.executor.resources.create_readback("copy", bytes).unwrap()).collect();
        frame.binds.extend(ids.iter().enumerate().map(|(camera, &id)| Bind::new(copy, id).camera(camera)));
        ids[0]
    }

    /// A pipeline that draws `fragment` over the screen, with these bindings after the paint.
    pub fn pipeline(
        &self,
        fragment: &str,
        more: &[vk::DescriptorType],
        blend: Blend,
        depth: Option<Format>,
    ) -> Pipeline {
        try_pipeline(&self.device, fragment, more, blend, depth).unwrap()
    }

    pub fn compute(&self, entry: &str, more: &[vk::DescriptorType]) -> Pipeline {
        try_compute(&self.device, entry, more).unwrap()
    }
}

pub fn try_pipeline(
    device: &Device,
    fragment: &str,
    more: &[vk::DescriptorType],
    blend: Blend,
    depth: Option<Format>,
) -> Result<Pipeline> {
    let desc = GraphicsDesc {
        name: fragment,
        vertex: &spirv("screen"),
        fragment: Some(&spirv(fragment)),
        layout: PipelineLayout { bindings: &bindings(more), push_constants: None },
        colors: &[ColorTarget::new(RGBA, blend)],
        depth,
        ..Default::default()
    };
    unsafe { device.graphics_pipeline(&desc) }
}

pub fn try_compute(device: &Device, entry: &str, more: &[vk::DescriptorType]) -> Result<Pipeline> {
    let layout = PipelineLayout { bindings: &bindings(more), push_constants: None };
    unsafe { device.compute_pipeline(entry, &spirv(entry), layout) }
}

pub fn bindings(more: &[vk::DescriptorType]) -> Vec<(vk::DescriptorType, vk::ShaderStageFlags)> {
    use vk::ShaderStageFlags as Stage;
    let all = [vk::DescriptorType::UNIFORM_BUFFER].iter().chain(more);
    all.map(|&kind| (kind, Stage::VERTEX | Stage::FRAGMENT | Stage::COMPUTE)).collect()
}

pub fn spirv(entry: &str) -> Vec<u32> {
    use naga::{back::spv, valid};
    let mut module = naga::front::wgsl::parse_str(include_str!("shaders.wgsl")).unwrap();
    module.entry_points.retain(|point| point.name == entry);
    module.entry_points[0].name = "main".into();
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&module);
    let options = spv::Options {
        lang_version: (1, 4),
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
        ..Default::default()
    };
    spv::write_vec(&module, &info.unwrap(), &options, None).unwrap()
}

/// The tag of a pass that copies its first use to its second.
const COPY: u64 = u64::MAX;

pub fn copying(mut callback: impl FnMut(&mut PassContext) -> Result<()>) -> impl FnMut(&mut PassContext) -> Result<()> {
    move |pass| if pass.tag == COPY { pass.copy(0, 1) } else { callback(pass) }
}

pub fn nothing(_: &mut PassContext) -> Result<()> {
    Ok(())
}

#[derive(Default)]
pub struct Frame {
    pub graph: Declarations,
    pub binds: Vec<Bind>,
}

impl Frame {
    /// A frame with one square camera, which sees −1 to 1 on each axis.
    pub fn new(side: u32) -> Self {
        let mut frame = Self::default();
        frame.camera(side);
        frame
    }

    pub fn camera(&mut self, side: u32) {
        let proj = glam::Mat4::from_scale(glam::Vec3::new(1.0, 1.0, -0.1));
        self.graph.camera("main", Camera { proj, ..Camera::of_size([side; 2]) });
    }

    pub fn image(&mut self, format: Format) -> ResourceId {
        self.graph.resource("image", Resource::image(ImageDesc::scaled(format, 1.0)))
    }

    pub fn import(&mut self, resource: Resource, entry: State, exit: State, target: impl Into<Target>) -> ResourceId {
        let id = self.graph.resource("import", resource.frame_wide().imported(entry, exit));
        self.binds.push(Bind::new(id, target));
        id
    }

    pub fn owned(&mut self, desc: ImageDesc, image: ImageId) -> ResourceId {
        self.import(Resource::image(desc), resting(desc.format), resting(desc.format), image)
    }

    pub fn copy(&mut self, from: Use, to: Use) {
        self.copy_on(Queue::Graphics, from, to);
    }

    pub fn copy_on(&mut self, queue: Queue, from: Use, to: Use) {
        self.graph.transfer("copy").uses(from).uses(to.overwrite()).queue(queue).tag(COPY);
    }
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Paint {
    pub color: [f32; 4],
    pub depth: f32,
    pub rounds: u32,
    pub padding: [u32; 2],
}

impl Paint {
    /// A grey, in steps of an 8-bit format.
    pub fn grey(steps: u8) -> Self {
        Self { color: [f32::from(steps) / 255.0; 4], ..Self::default() }
    }

    /// Pushes the paint, and then these uses of the pass.
    pub fn push(self, pass: &mut PassContext, uses: &[usize]) -> Result<()> {
        let mut descriptors = [self.descriptor(pass)?; 3];
        for (descriptor, &used) in descriptors[1..].iter_mut().zip(uses) {
            *descriptor = pass.descriptor(used)?;
        }
        pass.push_descriptors(&descriptors[..=uses.len()])
    }

    pub fn descriptor(self, pass: &mut PassContext) -> Result<Descriptor> {
        pass.resources.write(bytemuck::bytes_of(&self)).map(Descriptor::UniformBuffer)
    }

    pub fn draw(self, pass: &mut PassContext, pipeline: &Pipeline, uses: &[usize]) -> Result<()> {
        self.draw_with(pass, pipeline, &DrawState::PLAIN, uses)
    }

    pub fn draw_with(
        self,
        pass: &mut PassContext,
        pipeline: &Pipeline,
        state: &DrawState,
        uses: &[usize],
    ) -> Result<()> {
        pass.bind_with(pipeline, state);
        self.push(pass, uses)?;
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

/// The first byte of each texel.
pub fn reds(texels: &[u8]) -> Vec<u8> {
    texels.iter().copied().step_by(4).collect()
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(bytes)
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(expected), "`{message}` does not say `{expected}`");
}
