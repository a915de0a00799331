//! One pipeline for each shader and set of targets, made in parallel before the frame that first names it.

use ash::vk;
use framewright_compiler::shader::{DrawConstants, Identity, Program, Programs, Shader, Variant};
use framewright_schema::{Blend, Format, Polygon};
use framewright_vulkan::{ColorTarget, Device, Error, Features, GraphicsDesc, Pipeline, PipelineLayout};
use rustc_hash::FxHashMap;

use super::mesh::{LayoutId, Meshes};
use crate::{
    assets::{Assets, ShaderId},
    pass::SurfaceProgram,
};

pub(crate) const MOST_COLORS: usize = 8;

/// Everything that is not dynamic state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub shader: ShaderId,
    pub generation: u32,
    pub program: SurfaceProgram,
    pub colors: [Option<(Format, Blend)>; MOST_COLORS],
    pub depth: Option<Format>,
    pub polygon: Polygon,
    pub vertices: Option<LayoutId>,
    /// Whether the shader gets the rewrites that are only for speed.
    pub optimised: bool,
    /// See [`Variant::covering`].
    pub covering: u32,
    /// Set if fragments that would change no target are dropped. It has each output's [`Identity::binding`].
    pub drops: Option<[u8; MOST_COLORS]>,
}

impl PipelineKey {
    /// For a compute shader. Others add their targets.
    pub fn new(shader: ShaderId, generation: u32) -> Self {
        Self {
            shader,
            generation,
            program: SurfaceProgram::Forward,
            colors: [None; MOST_COLORS],
            depth: None,
            polygon: Polygon::Fill,
            vertices: None,
            optimised: true,
            covering: 0,
            drops: None,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct PipelineId(u32);

/// A pipeline that the device cannot run.
pub(crate) struct Refusal {
    pub id: PipelineId,
    pub key: PipelineKey,
    pub reason: String,
}

enum Entry {
    Unbuilt,
    Built(Pipeline),
    /// The device cannot run it, for this reason.
    Refused(String),
}

#[derive(Default)]
pub(crate) struct Pipelines {
    ids: FxHashMap<PipelineKey, PipelineId>,
    entries: Vec<Entry>,
    free: Vec<PipelineId>,
    /// What this frame names and is not built.
    missing: FxHashMap<PipelineKey, PipelineId>,
}

impl Pipelines {
    /// Starts a frame, dropping the pipelines of shaders that have been reloaded.
    pub fn begin(&mut self, assets: &Assets) {
        self.missing.clear();
        for (_, id) in self.ids.extract_if(|key, _| assets.shader(key.shader).generation != key.generation) {
            self.entries[id.0 as usize] = Entry::Unbuilt;
            self.free.push(id);
        }
    }

    pub fn request(&mut self, key: &PipelineKey) -> PipelineId {
        let id = *self.ids.entry(*key).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.entries.push(Entry::Unbuilt);
                PipelineId(self.entries.len() as u32 - 1)
            })
        });
        if !matches!(self.entries[id.0 as usize], Entry::Built(_)) {
            self.missing.insert(*key, id);
        }
        id
    }

    /// Makes what this frame requested. Gives those that the device refuses.
    pub fn build(&mut self, device: &Device, assets: &Assets, meshes: &Meshes) -> Result<Vec<Refusal>, Error> {
        if self.missing.is_empty() {
            return Ok(Vec::new());
        }
        let unbuilt = self.missing.iter().filter(|(_, id)| matches!(self.entries[id.0 as usize], Entry::Unbuilt));
        let mut jobs: Vec<_> = unbuilt
            .filter_map(|(key, &id)| {
                let asset = assets.shader(key.shader);
                Some((id, key, asset.name.as_ref(), program(asset.compiled.as_ref()?, key.program)?))
            })
            .collect();
        let built = assets
            .workers
            .map(&mut jobs, |&mut (id, key, name, program)| (id, build(device, key, name, program, meshes)));
        for (id, result) in built {
            self.entries[id.0 as usize] = match result {
                Ok(pipeline) => Entry::Built(pipeline),
                Err(fault @ (Error::OutOfMemory | Error::DeviceLost)) => return Err(fault),
                Err(refusal) => Entry::Refused(refusal.to_string()),
            };
        }
        let refusal = |(&key, &id): (&PipelineKey, &PipelineId)| match &self.entries[id.0 as usize] {
            Entry::Refused(reason) => Some(Refusal { id, key, reason: reason.clone() }),
            _ => None,
        };
        Ok(self.missing.iter().filter_map(refusal).collect())
    }

    pub fn get(&self, id: PipelineId) -> Result<&Pipeline, Error> {
        match self.entries.get(id.0 as usize) {
            Some(Entry::Built(pipeline)) => Ok(pipeline),
            _ => Err(Error::Invalid("a pass has no pipeline".into())),
        }
    }
}

/// A shader's program for a kind of geometry pass. Other kinds of shader have only the one.
pub(crate) fn program(shader: &Shader, kind: SurfaceProgram) -> Option<&Program> {
    match (&shader.programs, kind) {
        (_, SurfaceProgram::Forward) => Some(shader.program()),
        (Programs::Surface { gbuffer, .. }, SurfaceProgram::GBuffer) => gbuffer.as_ref(),
        (Programs::Surface { depth, .. }, SurfaceProgram::Depth) => Some(depth),
        _ => None,
    }
}

/// `program`, rewritten for this pipeline and this device.
fn variant(device: &Device, key: &PipelineKey, program: &Program) -> Program {
    let outputs = key.colors.iter().flatten().zip(key.drops.into_iter().flatten());
    let identities: Vec<_> =
        outputs.map(|(&(format, blend), binding)| Identity { blend, format, binding: binding.into() }).collect();
    let driver = device.properties();
    program.variant(&Variant {
        optimised: key.optimised,
        covering: key.covering,
        identities: &identities,
        lacks_demote: !device.features().contains(Features::DEMOTE_TO_HELPER_INVOCATION),
        lacks_workgroup_zeroing: !device.features().contains(Features::ZERO_INITIALIZE_WORKGROUP_MEMORY),
        // Only lavapipe has Mesa's own vendor id.
        hides_uniforms: driver.vendor_id == vk::VendorId::MESA.as_raw() as u32
            && vk::api_version_major(driver.driver_version) < 26,
    })
}

#[allow(unsafe_code, reason = "hands SPIR-V to the driver")]
fn build(
    device: &Device,
    key: &PipelineKey,
    name: &str,
    program: &Program,
    meshes: &Meshes,
) -> Result<Pipeline, Error> {
    super::needs::require(device, program)?;
    let program = &variant(device, key, program);
    let bindings: Vec<_> = program
        .bindings
        .iter()
        .map(|binding| {
            (
                vk::DescriptorType::from_raw(binding.descriptor.vk()),
                vk::ShaderStageFlags::from_raw(binding.stages.bits()),
            )
        })
        .collect();
    let push_constants = key.vertices.map(|_| (vk::ShaderStageFlags::VERTEX, size_of::<DrawConstants>() as u32));
    let layout = PipelineLayout { bindings: &bindings, push_constants };
    if let Some(compute) = &program.compute {
        // SAFETY: naga validated this SPIR-V, and the layout is its reflection.
        return unsafe { device.compute_pipeline(name, compute, layout) };
    }

    let vertices = key.vertices.map(|id| meshes.layout(id));
    let (vertex_buffers, vertex_attributes): (Vec<_>, Vec<_>) =
        vertices.iter().flat_map(|layout| layout.descriptions()).unzip();
    let colors: Vec<_> = key.colors.iter().flatten().map(|&(format, blend)| ColorTarget::new(format, blend)).collect();
    let desc = GraphicsDesc {
        name,
        vertex: program.vertex.as_deref().unwrap_or_default(),
        fragment: program.fragment.as_deref(),
        layout,
        vertex_buffers: &vertex_buffers,
        vertex_attributes: &vertex_attributes,
        colors: &colors,
        depth: key.depth,
        polygon: key.polygon,
        topology: vertices.map(|layout| layout.topology).unwrap_or_default(),
        ..Default::default()
    };
    // SAFETY: naga validated this SPIR-V, the layout is its reflection, and every vertex input has an attribute.
    unsafe { device.graphics_pipeline(&desc) }
}
