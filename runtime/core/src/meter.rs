//! Asks a driver what a shader costs, and adds its answer to each `local-array` warning.

use ash::vk;
use framewright_compiler::{
    dump::Statistics,
    shader::{self, Fit, Source, StandIn, Variant},
};
use framewright_schema::{Blend, Code, Diagnostic, Format, Limits, SampleType};
use framewright_vulkan::{ColorTarget, Device, Error, Features, Gpu, GraphicsDesc, PipelineLayout};

use crate::{GpuOptions, assets::Assets};

/// The first SPIR-V that Vulkan 1.2 does not take, as a module's second word.
const SPIRV_1_6: u32 = 0x0001_0600;

/// A device that only compiles shaders.
pub struct Meter {
    gpu: Gpu,
    trusts_spirv: bool,
}

#[allow(unsafe_code, reason = "hands SPIR-V to the driver")]
impl Meter {
    /// Opens a device.
    pub fn open(options: &GpuOptions) -> Result<Self, Error> {
        Ok(Self { gpu: Gpu::new(&options.for_device())?, trusts_spirv: false })
    }

    /// Lets it measure SPIR-V that it did not compile itself.
    ///
    /// # Safety
    /// Each module that it is given is valid SPIR-V. A driver may crash on any other.
    #[must_use]
    pub unsafe fn trusting_spirv(self) -> Self {
        Self { trusts_spirv: true, ..self }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        self.gpu.device()
    }

    /// The name and figures of each fragment entry point of a module, or why there are none.
    pub fn measure(&self, spirv: &[u8]) -> Result<Vec<(String, Statistics)>, String> {
        if !self.trusts_spirv {
            return Err("SPIR-V from elsewhere is not trusted".into());
        }
        // SAFETY: the promise of `trusting_spirv`.
        unsafe { self.compile(spirv) }
    }

    /// As [`shader::lint_wgsl`], with the driver's figures.
    pub fn lint_wgsl(&self, source: Source, limits: &Limits) -> Vec<Diagnostic> {
        self.add_figures(shader::lint_wgsl(source, limits), || {
            let spirv = shader::translate_wgsl(source, limits).map_err(|error| error.message)?;
            // SAFETY: naga validated this SPIR-V.
            unsafe { self.compile(bytemuck::cast_slice(&spirv)) }
        })
    }

    /// As [`shader::lint_spirv`], with the driver's figures.
    pub fn lint_spirv(&self, file: &str, bytes: &[u8]) -> Vec<Diagnostic> {
        self.add_figures(shader::lint_spirv(file, bytes), || self.measure(bytes))
    }

    /// All that `assets` have reported, with the driver's figures. Shaders that share an array each get a warning.
    pub fn diagnostics(&self, assets: &Assets) -> Vec<Diagnostic> {
        let mut all = assets.diagnostics.all().to_vec();
        all.retain(|diagnostic| diagnostic.code != Code::LocalArray);
        for asset in assets.used_shaders() {
            let arrays = asset.diagnostics().iter().filter(|diagnostic| diagnostic.code == Code::LocalArray);
            all.extend(self.add_figures(arrays.cloned().collect(), || {
                let program = asset.compiled.as_ref().ok_or("it does not compile")?.program();
                let lacks_demote = !self.device().features().contains(Features::DEMOTE_TO_HELPER_INVOCATION);
                let program = program.variant(&Variant {
                    optimised: true,
                    fit: Fit { covering: u32::MAX, ..Fit::default() },
                    lacks_demote,
                    ..Variant::default()
                });
                // SAFETY: naga validated this SPIR-V.
                let found = unsafe { self.compile(bytemuck::cast_slice(&program.fragment.unwrap_or_default())) }?;
                Ok(found.into_iter().map(|(_, statistics)| (asset.identity.clone(), statistics)).collect())
            }));
        }
        all
    }

    fn add_figures(
        &self,
        mut diagnostics: Vec<Diagnostic>,
        measure: impl FnOnce() -> Result<Vec<(String, Statistics)>, String>,
    ) -> Vec<Diagnostic> {
        let mut arrays = diagnostics.iter_mut().filter(|diagnostic| diagnostic.code == Code::LocalArray).peekable();
        if arrays.peek().is_some() {
            let each = |(name, statistics): (String, Statistics)| format!("`{name}` has {}", statistics.summary());
            let figures = match measure() {
                Ok(found) => found.into_iter().map(each).collect::<Vec<_>>().join("; "),
                Err(why) => format!("there are no figures: {why}"),
            };
            arrays.for_each(|warning| warning.message += &format!(". On {}, {figures}", self.device().name()));
        }
        diagnostics
    }

    /// # Safety
    /// `spirv` is a valid module.
    unsafe fn compile(&self, spirv: &[u8]) -> Result<Vec<(String, Statistics)>, String> {
        let (device, stage) = (self.device(), vk::ShaderStageFlags::FRAGMENT);
        if !device.features().contains(Features::PIPELINE_EXECUTABLE_INFO) {
            return Err("the driver lacks VK_KHR_pipeline_executable_properties".into());
        }
        let measure = |stand_in: StandIn| {
            let StandIn { name, vertex, fragment, descriptors, outputs } = &stand_in;
            if fragment[1] >= SPIRV_1_6 && device.api_version() < vk::API_VERSION_1_3 {
                return Err("SPIR-V 1.6 needs Vulkan 1.3".into());
            }
            let bindings: Vec<_> =
                descriptors.iter().map(|&kind| (vk::DescriptorType::from_raw(kind), stage)).collect();
            let push_constants = Some((stage, device.limits().max_push_constants_size));
            let format = |output: &SampleType| match output {
                SampleType::Uint => Format::Rgba32Uint,
                SampleType::Sint => Format::Rgba32Sint,
                _ => Format::Rgba16Float,
            };
            let colors: Vec<_> = outputs.iter().map(|it| ColorTarget::new(format(it), Blend::Replace)).collect();
            let layout = PipelineLayout { bindings: &bindings, push_constants };
            let desc =
                GraphicsDesc { name, vertex, fragment: Some(fragment), layout, colors: &colors, ..Default::default() };
            // SAFETY: the caller vouches for the module. The rest is its reflection, which refuses other capabilities.
            let pipeline = unsafe { device.graphics_pipeline(&desc) }.map_err(|error| error.to_string())?;
            Ok((name.clone(), Statistics::new(pipeline.statistics().ok_or("the driver gave none")?)))
        };
        StandIn::all(spirv)?.into_iter().map(measure).collect()
    }
}
