//! Framewright's lower level: native passes, declared afresh each frame.

use std::time::Duration;

use framewright_schema::{Blend, Filter, Format, Wrap};
use framewright_vulkan::{graph::*, *};

use super::Peer;
use crate::{
    Bench, Result,
    shaders::{BINDINGS, spirv},
    timing::cpu_time,
    workload::{Kind, TEXTURES, Values, Workload, texel},
};

const FORMAT: Format = Format::Rgba8Unorm;
const TEXEL: ImageDesc = ImageDesc::fixed(FORMAT, [1, 1]);

pub struct Native {
    pub gpu: Gpu,
    pub executor: Executor,
    pub compiler: Compiler,
    pub frame: Declarations,
    workload: Workload,
    size: [u32; 2],
    pub painter: Painter,
    textures: Vec<ImageId>,
    picture: ImageId,
    pub binds: Vec<Bind>,
}

pub struct Painter {
    pipeline: Pipeline,
    sampler: Descriptor,
}

impl Painter {
    /// Draws a pass's second use under these uniforms.
    #[inline(always)]
    pub fn draw(&self, pass: &mut PassContext, values: Values) -> framewright_vulkan::Result<()> {
        let uniform = pass.resources.write(bytemuck::bytes_of(&values))?;
        let source = pass.descriptor(1)?;
        pass.bind(&self.pipeline);
        pass.push_descriptors(&[Descriptor::UniformBuffer(uniform), source, self.sampler])?;
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

impl Native {
    pub fn new(bench: &mut Bench, workload: Workload) -> Result<Self> {
        Self::sized(bench, workload, workload.size())
    }

    pub fn sized(bench: &mut Bench, workload: Workload, size: [u32; 2]) -> Result<Self> {
        let gpu = bench.gpu()?;
        let mut executor = Executor::new(gpu.device());
        let resources = &mut executor.resources;
        let textures = (0..TEXTURES).map(|texture| {
            let image = resources.create_image("texture", TEXEL.resolve(size), Default::default())?;
            resources.upload_image(image, &texel(texture)).map(|()| image)
        });
        let textures = textures.collect::<framewright_vulkan::Result<_>>()?;
        let picture = ImageDesc::fixed(FORMAT, size).resolve(size);
        let picture = resources.create_image("picture", picture, vk::ImageUsageFlags::COLOR_ATTACHMENT)?;
        let sampler = Descriptor::Sampler(resources.sampler(SamplerDesc::new(Filter::Nearest, Wrap::Clamp))?);
        let desc = GraphicsDesc {
            name: workload.shader(),
            vertex: &spirv("screen")?,
            fragment: Some(&spirv(workload.shader())?),
            layout: PipelineLayout {
                bindings: &BINDINGS.map(|kind| (kind, vk::ShaderStageFlags::FRAGMENT)),
                push_constants: None,
            },
            colors: &[ColorTarget::new(FORMAT, if workload.blends() { Blend::Premultiplied } else { Blend::Replace })],
            ..Default::default()
        };
        // SAFETY: naga validated the shaders, which have these bindings.
        let pipeline = unsafe { gpu.device().graphics_pipeline(&desc) }?;
        let (compiler, frame, binds) = Default::default();
        Ok(Self {
            gpu,
            executor,
            compiler,
            frame,
            workload,
            size,
            painter: Painter { pipeline, sampler },
            textures,
            picture,
            binds,
        })
    }

    /// Starts the declarations with the camera and the picture, whose contents are kept only if asked.
    pub fn start(&mut self, index: u32, keep_picture: bool) -> ResourceId {
        let (view, proj) = self.workload.camera(index);
        self.frame.clear();
        self.binds.clear();
        self.frame.camera("main", Camera { size: self.size, view, proj });
        let entry = if keep_picture { resting(FORMAT) } else { State::UNDEFINED };
        self.import(ImageDesc::fixed(FORMAT, self.size), entry, self.picture)
    }

    pub fn texture(&mut self, texture: usize) -> ResourceId {
        self.import(TEXEL, resting(FORMAT), self.textures[texture])
    }

    fn import(&mut self, desc: ImageDesc, entry: State, image: ImageId) -> ResourceId {
        let id = self.frame.resource("import", Resource::image(desc).imported(entry, resting(FORMAT)));
        self.binds.push(Bind::new(id, image));
        id
    }

    pub fn declare(&mut self, index: u32) {
        let (picture, workload) = (self.start(index, false), self.workload);
        let first = self.texture(0);
        match workload.kind {
            Kind::Chain => {
                let link = Resource::image(ImageDesc::scaled(FORMAT, 1.0));
                (1..=workload.passes).fold(first, |source, pass| {
                    let target = if pass == workload.passes { picture } else { self.frame.resource("link", link) };
                    self.frame.graphics("link").uses(Use::color(target).overwrite()).uses(Use::sampled(source));
                    target
                });
            }
            Kind::Wide => {
                let mut random = fastrand::Rng::with_seed(1);
                for _ in 0..workload.passes {
                    let desc = ImageDesc::fixed(FORMAT, [4 << random.u8(..4), 4 << random.u8(..4)]);
                    let target = self.frame.resource("node", Resource::image(desc));
                    let pass = self.frame.graphics("node").keep().uses(Use::color(target).overwrite());
                    (0..random.u8(1..=3))
                        .fold(pass, |pass, _| pass.uses(Use::sampled(ResourceId(random.u32(first.0..target.0)))));
                }
            }
            Kind::Decals | Kind::Moving | Kind::Kept | Kind::KeptMoving | Kind::Idle | Kind::Offscreen => {
                let used = workload.textures();
                let textures: [_; TEXTURES] =
                    std::array::from_fn(|at| if (1..used).contains(&at) { self.texture(at) } else { first });
                for pass in 0..workload.passes {
                    let decal = self.frame.graphics("decal").uses(Use::color(picture));
                    let decal = decal.uses(Use::sampled(textures[workload.texture(pass)]));
                    decal.bounds(workload.bounds(index, pass)).idle((workload.kind == Kind::Idle).into());
                }
            }
        }
    }

    /// The time to declare a frame and compile it with the plan cache off.
    pub fn recompile(&mut self, index: u32) -> Result<Duration> {
        self.compiler.options.uncached = true;
        cpu_time(|| {
            self.declare(index);
            Ok(self.compiler.compile(&self.frame, &mut self.executor).map(drop)?)
        })
    }

    /// Compiles, records and submits what has been declared.
    fn run(
        &mut self,
        mut record: impl FnMut(&mut PassContext, &Painter) -> framewright_vulkan::Result<()>,
    ) -> Result<()> {
        let compiled = self.compiler.compile(&self.frame, &mut self.executor)?;
        let commands = self.gpu.begin()?;
        // SAFETY: only the executor's own resources are bound.
        unsafe { self.executor.begin(&self.frame, compiled, &self.binds) }?;
        // SAFETY: the command buffer is new, and each pass uses what it declared.
        unsafe { self.executor.record(commands, &self.frame, compiled, |pass| record(pass, &self.painter)) }?;
        Ok(self.gpu.submit()?)
    }

    /// Submits what has been declared, with each pass drawing its second use under these uniforms.
    pub fn draw(&mut self, values: impl Fn(usize) -> Values) -> Result<()> {
        self.run(|pass, painter| painter.draw(pass, values(pass.pass.index())))
    }
}

impl Peer for Native {
    fn submit(&mut self, frame: u32) -> Result<()> {
        let workload = self.workload;
        self.declare(frame);
        self.draw(|pass| workload.values(frame, pass))
    }

    fn wait(&mut self) -> Result<()> {
        Ok(self.gpu.wait()?)
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        let (picture, bytes) = (self.start(0, true), 4 * u64::from(self.size[0] * self.size[1]));
        let readback = self.executor.resources.create_readback("picture", bytes)?;
        let copy = self.frame.resource("copy", Resource::buffer(bytes).imported(State::UNDEFINED, State::UNDEFINED));
        self.binds.push(Bind::new(copy, readback));
        self.frame
            .transfer("copy")
            .uses(Use::new(picture, Usage::TransferRead))
            .uses(Use::new(copy, Usage::TransferWrite));
        self.run(|pass, _| pass.copy(0, 1))?;
        self.wait()?;
        Ok(self.executor.resources.read(readback).ok_or("the picture was not read back")?.1.to_vec())
    }
}
