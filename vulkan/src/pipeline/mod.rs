//! Pipelines from SPIR-V, each with one descriptor set, which is pushed where the device can.

mod cache;
mod draw_state;
mod graphics;
mod needs;
mod statistics;
mod template;

use std::sync::{Arc, PoisonError};

use ash::vk;

pub use draw_state::DrawState;
pub use graphics::{ColorTarget, GraphicsDesc, Tessellation};
pub(crate) use template::{Held, TIERS, tier};

use crate::{BufferRange, Device, Features, Result, device::Owned, error::ensure};

/// The most bindings of one pipeline: what every device with push descriptors allows.
pub const MAX_DESCRIPTORS: usize = 32;

/// What every device with acceleration structures allows in one shader.
const MIN_STRUCTURES: u32 = 16;

/// What one binding is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// A sampler.
    Sampler(vk::Sampler),
    /// An image that is sampled or loaded, and its layout.
    SampledImage(vk::ImageView, vk::ImageLayout),
    /// An image with its sampler, as GLSL's `sampler2D`.
    CombinedImage(vk::ImageView, vk::ImageLayout, vk::Sampler),
    /// A storage image, in the general layout.
    StorageImage(vk::ImageView),
    /// A uniform buffer.
    UniformBuffer(BufferRange),
    /// A storage buffer.
    StorageBuffer(BufferRange),
    /// An input attachment. Its `input_attachment_index` is its number among the colours, and depth has none.
    InputAttachment(vk::ImageView),
    /// An acceleration structure.
    Structure(vk::AccelerationStructureKHR),
}

impl Descriptor {
    /// The type of binding that takes it.
    #[inline]
    pub const fn descriptor_type(&self) -> vk::DescriptorType {
        match self {
            Self::Sampler(_) => vk::DescriptorType::SAMPLER,
            Self::SampledImage(..) => vk::DescriptorType::SAMPLED_IMAGE,
            Self::CombinedImage(..) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
            Self::UniformBuffer(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
            Self::InputAttachment(_) => vk::DescriptorType::INPUT_ATTACHMENT,
            Self::Structure(_) => vk::DescriptorType::ACCELERATION_STRUCTURE_KHR,
        }
    }
}

/// The type of a [`Descriptor`] whose value has this lowest byte.
pub(crate) fn descriptor_type(byte: u8) -> vk::DescriptorType {
    let structure = vk::DescriptorType::ACCELERATION_STRUCTURE_KHR;
    if byte == structure.as_raw() as u8 { structure } else { vk::DescriptorType::from_raw(byte.into()) }
}

/// What a pipeline's shaders bind.
#[derive(Clone, Copy, Debug, Default)]
pub struct PipelineLayout<'a> {
    /// Set 0, numbered by position.
    pub bindings: &'a [(vk::DescriptorType, vk::ShaderStageFlags)],
    /// The stages that read push constants, and how many bytes there are.
    pub push_constants: Option<(vk::ShaderStageFlags, u32)>,
}

/// What recording needs to know of a pipeline.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interface {
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    /// Null if it has no bindings.
    pub templates: [vk::DescriptorUpdateTemplate; TIERS],
    pub bind_point: vk::PipelineBindPoint,
    pub push_stages: vk::ShaderStageFlags,
    pub push_bytes: u32,
    pub bindings: usize,
    /// Whether it has a depth attachment, and so leaves the depth and stencil state dynamic.
    pub has_depth: bool,
    /// The lowest byte of each binding's `VkDescriptorType`.
    pub types: [u8; MAX_DESCRIPTORS],
}

/// A graphics or compute pipeline. Dropping it is safe while frames that use it are in flight.
pub struct Pipeline {
    pub(crate) interface: Interface,
    statistics: Option<Arc<[(String, f64)]>>,
    _templates: [Option<Owned<vk::DescriptorUpdateTemplate>>; TIERS],
    _objects: (Owned<vk::Pipeline>, Owned<vk::PipelineLayout>, Owned<vk::DescriptorSetLayout>),
}

impl Pipeline {
    /// The pipeline and its layout, for a pass that binds them itself.
    pub fn raw(&self) -> (vk::Pipeline, vk::PipelineLayout) {
        (self.interface.pipeline, self.interface.layout)
    }

    /// The driver's figures for its fragment or compute shader, by the driver's names, if the device has
    /// [`Features::PIPELINE_EXECUTABLE_INFO`].
    pub fn statistics(&self) -> Option<&Arc<[(String, f64)]>> {
        self.statistics.as_ref()
    }

    /// The layout of its set. It is for pushing if the device has [`Features::PUSH_DESCRIPTOR`], and otherwise for pools.
    pub fn set_layout(&self) -> vk::DescriptorSetLayout {
        self.interface.set_layout
    }
}

type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Device {
    /// Makes a compute pipeline. Any thread may call it.
    ///
    /// # Safety
    /// `code` is valid SPIR-V for this device, with an entry point `main` whose bindings are those of `layout`.
    pub unsafe fn compute_pipeline(&self, name: &str, code: &[u32], layout: PipelineLayout<'_>) -> Result<Pipeline> {
        // SAFETY: the caller's promise.
        let module = unsafe { self.shader_module(name, code, vk::ShaderStageFlags::COMPUTE, layout) }?;
        self.pipeline(name, layout, vk::PipelineBindPoint::COMPUTE, |cache, layout| {
            let stage = stage(vk::ShaderStageFlags::COMPUTE, &module);
            let flags = self.pipeline_flags() | vk::PipelineCreateFlags::DISPATCH_BASE;
            let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(layout);
            // SAFETY: the caller's promise.
            unsafe { self.raw().create_compute_pipelines(cache, &[info], None) }
        })
    }

    /// # Safety
    /// `code` is valid SPIR-V, if it starts like it.
    unsafe fn shader_module(
        &self,
        name: &str,
        code: &[u32],
        stage: vk::ShaderStageFlags,
        layout: PipelineLayout<'_>,
    ) -> Result<Owned<vk::ShaderModule>> {
        const MAGIC: u32 = 0x0723_0203;
        ensure!(code.len() > 5 && code[0] == MAGIC, "a shader of `{name}` is not SPIR-V");
        self.features().require(needs::of_shader(code, stage, layout.bindings, self.api_version()))?;
        // SAFETY: the caller's promise.
        self.own(name, unsafe {
            self.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)
        })
    }

    fn pipeline(
        &self,
        name: &str,
        layout: PipelineLayout<'_>,
        bind_point: vk::PipelineBindPoint,
        create: impl FnOnce(vk::PipelineCache, vk::PipelineLayout) -> Created,
    ) -> Result<Pipeline> {
        self.check_layout(name, layout)?;
        let mut types = [0; MAX_DESCRIPTORS];
        let bindings = layout.bindings.iter().zip(&mut types).zip(0..).map(|((&(kind, stages), slot), binding)| {
            *slot = kind.as_raw() as u8;
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stages)
        });
        let bindings: Vec<_> = bindings.collect();
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        if self.features().contains(Features::PUSH_DESCRIPTOR) {
            info.flags = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
        }
        // SAFETY: the layout was checked against the device's limits.
        let set = self.own(name, unsafe { self.raw().create_descriptor_set_layout(&info, None) })?;

        let push =
            layout.push_constants.map(|(stage_flags, size)| vk::PushConstantRange { stage_flags, offset: 0, size });
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(std::slice::from_ref(&set.raw))
            .push_constant_ranges(push.as_slice());
        // SAFETY: as above.
        let whole = self.own(name, unsafe { self.raw().create_pipeline_layout(&info, None) })?;
        let template = |top| self.template(name, layout.bindings, (set.raw, whole.raw), bind_point, top);
        let templates = [template(0)?, template(1)?, template(2)?];

        let (cache, lock) = self.pipeline_cache();
        let _shared = lock.read().unwrap_or_else(PoisonError::into_inner);
        let pipeline = self.own(name, create(cache, whole.raw).map(|made| made[0]).map_err(|(_, result)| result))?;
        let (push_stages, push_bytes) = layout.push_constants.unwrap_or_default();
        let interface = Interface {
            pipeline: pipeline.raw,
            layout: whole.raw,
            set_layout: set.raw,
            templates: templates.each_ref().map(|it| it.as_ref().map(|it| it.raw).unwrap_or_default()),
            bind_point,
            push_stages,
            push_bytes,
            bindings: bindings.len(),
            has_depth: false,
            types,
        };
        // SAFETY: both kinds of pipeline are made with the flags.
        let statistics = unsafe { self.statistics(pipeline.raw) };
        Ok(Pipeline { interface, statistics, _templates: templates, _objects: (pipeline, whole, set) })
    }

    fn check_layout(&self, name: &str, layout: PipelineLayout<'_>) -> Result<()> {
        use vk::{DescriptorType as Type, ShaderStageFlags as Stage};
        let (limits, count) = (self.limits(), layout.bindings.len());
        ensure!(Unsupported: count <= MAX_DESCRIPTORS, "`{name}` has {count} bindings; the most is {MAX_DESCRIPTORS}");
        let groups: [(&str, &[Type], u32); 7] = [
            ("samplers", &[Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER], limits.max_per_stage_descriptor_samplers),
            (
                "sampled images",
                &[Type::SAMPLED_IMAGE, Type::COMBINED_IMAGE_SAMPLER],
                limits.max_per_stage_descriptor_sampled_images,
            ),
            ("storage images", &[Type::STORAGE_IMAGE], limits.max_per_stage_descriptor_storage_images),
            ("uniform buffers", &[Type::UNIFORM_BUFFER], limits.max_per_stage_descriptor_uniform_buffers),
            ("storage buffers", &[Type::STORAGE_BUFFER], limits.max_per_stage_descriptor_storage_buffers),
            ("input attachments", &[Type::INPUT_ATTACHMENT], limits.max_per_stage_descriptor_input_attachments),
            ("acceleration structures", &[Type::ACCELERATION_STRUCTURE_KHR], MIN_STRUCTURES),
        ];
        for (kind, _) in layout.bindings {
            let known = groups.iter().any(|(_, kinds, _)| kinds.contains(kind));
            ensure!(known, "`{name}` has a {kind:?} binding, which no `Descriptor` can fill");
            match *kind {
                Type::ACCELERATION_STRUCTURE_KHR => self.features().require(Features::ACCELERATION_STRUCTURE)?,
                Type::INPUT_ATTACHMENT => self.features().require(Features::LOCAL_READ)?,
                _ => {}
            }
        }
        for (what, kinds, most) in groups {
            for stage in (0..u8::BITS).map(|bit| Stage::from_raw(1 << bit)) {
                let count =
                    layout.bindings.iter().filter(|(kind, by)| kinds.contains(kind) && by.contains(stage)).count();
                ensure!(Unsupported: count as u32 <= most, "`{name}` has {count} {what} in one shader; this device allows {most}");
            }
        }
        if let Some((stages, bytes)) = layout.push_constants {
            let most = limits.max_push_constants_size;
            ensure!(
                bytes > 0 && bytes.is_multiple_of(4) && !stages.is_empty(),
                "the push constants of `{name}` need a stage and whole words"
            );
            ensure!(Unsupported: bytes <= most, "`{name}` has {bytes} bytes of push constants; this device allows {most}");
        }
        Ok(())
    }
}

fn stage(stage: vk::ShaderStageFlags, module: &Owned<vk::ShaderModule>) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.raw).name(c"main")
}
