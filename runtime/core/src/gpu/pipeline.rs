//! What tells one pipeline from another, and how it is made from its shader.

use std::sync::Arc;

use ash::vk;
use framewright_compiler::shader::{
    DrawConstants, Extras, Fit, Halves, Identity, Link, MAX_BINDINGS, Program, Programs, Shader, Variant, Wire, fuse,
};
use framewright_schema::{Blend, Format, Polygon};
use framewright_vulkan::{ColorTarget, Device, Error, Features, GraphicsDesc, Pipeline, PipelineLayout};

use super::mesh::{Layout, LayoutId};
use crate::{
    assets::{ShaderAsset, ShaderId},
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
    pub samples: u8,
    pub extras: Extras,
    pub polygon: Polygon,
    pub vertices: Option<LayoutId>,
    /// Whether the shader gets the rewrites that are only for speed.
    pub optimised: bool,
    pub fit: Fit,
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
            samples: 1,
            extras: Extras::default(),
            polygon: Polygon::Fill,
            vertices: None,
            optimised: true,
            fit: Fit::default(),
            drops: None,
        }
    }
}

/// One pass of a fused pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FusedPass {
    /// That of its own pipeline, but for [`Fit::never_discards`].
    pub key: PipelineKey,
    pub wires: [Wire; MAX_BINDINGS],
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

/// The shader's program, rewritten for this pipeline and this device.
fn variant(device: &Device, key: &PipelineKey, asset: &ShaderAsset) -> Result<Program, Error> {
    let found = asset.compiled.as_ref().and_then(|shader| program(shader, key.program));
    let program = found.ok_or_else(|| Error::Invalid(format!("`{}` has no program for this pass", asset.name)))?;
    super::needs::require(device, program)?;
    let outputs = key.colors.iter().flatten().zip(key.drops.into_iter().flatten());
    let identity = |(&(format, blend), binding): (_, u8)| Identity { blend, format, binding: binding.into() };
    let identities: Vec<_> = outputs.map(|output| key.fit.blends.unwrap_or(identity(output))).collect();
    Ok(program.variant(&Variant {
        optimised: key.optimised,
        fit: key.fit,
        identities: &identities,
        lacks_demote: !device.features().contains(Features::DEMOTE_TO_HELPER_INVOCATION),
        lacks_workgroup_zeroing: !device.features().contains(Features::ZERO_INITIALIZE_WORKGROUP_MEMORY),
        hides_uniforms: device.compiles_for_uniforms(),
        halves: halves(device),
    }))
}

fn halves(device: &Device) -> Halves {
    match () {
        () if device.is_slow_at_halves() => Halves::ByBits,
        () if device.spoils_large_halves() => Halves::PackedTwice,
        () => Halves::Packed,
    }
}

pub(super) fn build(
    device: &Device,
    key: &PipelineKey,
    asset: &ShaderAsset,
    vertices: Option<Layout>,
) -> Result<Pipeline, Error> {
    create(device, key, &asset.name, &variant(device, key, asset)?.with_extras(key.extras), vertices)
}

pub(super) fn build_fused(device: &Device, run: &[(FusedPass, Arc<ShaderAsset>)]) -> Result<Pipeline, Error> {
    let programs: Vec<_> =
        run.iter().map(|(pass, asset)| variant(device, &pass.key, asset)).collect::<Result<_, _>>()?;
    let links = run.iter().zip(&programs).map(|((pass, _), program)| {
        let components = pass.key.colors[0].map_or(4, |(format, _)| format.components());
        Link { program, wires: &pass.wires, components }
    });
    let name = run.iter().map(|(_, asset)| &*asset.name).collect::<Vec<_>>().join(" + ");
    let fused = fuse(&links.collect::<Vec<_>>()).zip(run.last());
    let (program, (last, _)) = fused.ok_or_else(|| Error::Invalid(format!("`{name}` cannot be linked")))?;
    create(device, &last.key, &name, &program, None)
}

#[allow(unsafe_code, reason = "hands SPIR-V to the driver")]
fn create(
    device: &Device,
    key: &PipelineKey,
    name: &str,
    program: &Program,
    vertices: Option<Layout>,
) -> Result<Pipeline, Error> {
    let stages = vk::ShaderStageFlags::from_raw(Extras::stages(program).bits());
    let bindings: Vec<_> = program
        .bindings
        .iter()
        .map(|binding| {
            (
                vk::DescriptorType::from_raw(binding.descriptor.vk()),
                vk::ShaderStageFlags::from_raw(binding.stages.bits()),
            )
        })
        .chain((!key.extras.is_empty()).then_some((vk::DescriptorType::UNIFORM_BUFFER, stages)))
        .collect();
    let push_constants = key.vertices.map(|_| (vk::ShaderStageFlags::VERTEX, size_of::<DrawConstants>() as u32));
    let layout = PipelineLayout { bindings: &bindings, push_constants };
    if let Some(compute) = &program.compute {
        // SAFETY: naga validated this SPIR-V, and the layout is its reflection.
        return unsafe { device.compute_pipeline(name, compute, layout) };
    }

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
        samples: key.samples,
        polygon: key.polygon,
        topology: vertices.map(|layout| layout.topology).unwrap_or_default(),
        ..Default::default()
    };
    // SAFETY: naga validated this SPIR-V, the layout is its reflection, and every vertex input has an attribute.
    unsafe { device.graphics_pipeline(&desc) }
}
