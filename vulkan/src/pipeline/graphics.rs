//! Graphics pipelines for dynamic rendering.

use ash::vk;
use framewright_schema::{Blend, Format, Polygon};

use super::{draw_state::dynamic_states, stage};
use crate::Topology;
use crate::{
    Device, Features, Pipeline, PipelineLayout, Result, convert, device::quirks::forgets_independent_blend,
    error::ensure,
};

/// One colour attachment of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColorTarget {
    /// The attachment's format.
    pub format: Format,
    /// How the shader's result combines with it.
    pub blend: Blend,
    /// Unset for an attachment that the shader has no output for, such as an input.
    pub write: bool,
}

impl ColorTarget {
    /// An attachment that is written.
    pub const fn new(format: Format, blend: Blend) -> Self {
        Self { format, blend, write: true }
    }
}

/// The two shaders that divide patches.
#[derive(Clone, Copy, Debug)]
pub struct Tessellation<'a> {
    /// The control shader.
    pub control: &'a [u32],
    /// The evaluation shader.
    pub evaluation: &'a [u32],
    /// How many vertices make a patch. This takes the place of the topology.
    pub patch_vertices: u32,
}

/// What a graphics pipeline fixes. The rest is a [`DrawState`](crate::DrawState).
#[derive(Clone, Copy, Debug, Default)]
pub struct GraphicsDesc<'a> {
    /// For errors and debuggers.
    pub name: &'a str,
    /// The vertex shader. It is empty if there is a mesh shader.
    pub vertex: &'a [u32],
    /// The tessellation shaders.
    pub tessellation: Option<Tessellation<'a>>,
    /// The geometry shader.
    pub geometry: Option<&'a [u32]>,
    /// The task shader, which needs a mesh shader.
    pub task: Option<&'a [u32]>,
    /// The mesh shader, in place of all three kinds above.
    pub mesh: Option<&'a [u32]>,
    /// The fragment shader, which a pipeline that only writes depth can do without.
    pub fragment: Option<&'a [u32]>,
    /// What the shaders bind.
    pub layout: PipelineLayout<'a>,
    /// Each vertex buffer's stride and rate.
    pub vertex_buffers: &'a [vk::VertexInputBindingDescription],
    /// Where each vertex input is.
    pub vertex_attributes: &'a [vk::VertexInputAttributeDescription],
    /// The colour attachments, in the order that the pass declares them.
    pub colors: &'a [ColorTarget],
    /// The format of the depth attachment, if the pass has one.
    pub depth: Option<Format>,
    /// The attachments' samples. 0 stands for 1.
    pub samples: u8,
    /// How many views a multiview pass has, or else 0.
    pub views: u32,
    /// Whether the pass has a shading-rate attachment, which then decides the rate.
    pub shading_rate: bool,
    /// Whether triangles are filled or outlined.
    pub polygon: Polygon,
    /// What the vertices make.
    pub topology: Topology,
}

impl Device {
    /// Makes a graphics pipeline. Any thread may call it.
    ///
    /// # Safety
    /// The shaders are valid SPIR-V for this device, with entry points `main` that fit each other and `desc`.
    pub unsafe fn graphics_pipeline(&self, desc: &GraphicsDesc<'_>) -> Result<Pipeline> {
        self.check_targets(desc)?;
        self.check_vertices(desc)?;
        self.check_rasterising(desc)?;
        use vk::ShaderStageFlags as Stage;
        let shaders = [
            (Stage::VERTEX, desc.mesh.is_none().then_some(desc.vertex)),
            (Stage::TESSELLATION_CONTROL, desc.tessellation.map(|it| it.control)),
            (Stage::TESSELLATION_EVALUATION, desc.tessellation.map(|it| it.evaluation)),
            (Stage::GEOMETRY, desc.geometry),
            (Stage::TASK_EXT, desc.task),
            (Stage::MESH_EXT, desc.mesh),
            (Stage::FRAGMENT, desc.fragment),
        ];
        let mut modules = Vec::new();
        for (kind, code) in shaders.into_iter().filter_map(|(kind, code)| Some((kind, code?))) {
            // SAFETY: the caller's promise.
            modules.push((kind, unsafe { self.shader_module(desc.name, code, kind, desc.layout) }?));
        }
        let stages: Vec<_> = modules.iter().map(|(kind, module)| stage(*kind, module)).collect();

        let vertices = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(desc.vertex_buffers)
            .vertex_attribute_descriptions(desc.vertex_attributes);
        let topology =
            desc.tessellation.map_or(convert::topology(desc.topology), |_| vk::PrimitiveTopology::PATCH_LIST);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let patches = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(desc.tessellation.map_or(1, |it| it.patch_vertices));
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(convert::polygon(desc.polygon))
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(convert::samples(desc.samples.max(1)));
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let blend_of = |color: &ColorTarget| if color.write { convert::blend(color.blend) } else { Default::default() };
        let is_padded = desc.colors.is_empty()
            && forgets_independent_blend(self.properties())
            && self.features().contains(Features::UNUSED_ATTACHMENTS);
        let blends: Vec<_> = desc.colors.iter().map(blend_of).chain(is_padded.then(Default::default)).collect();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(dynamic_states(desc.depth.is_some()));
        let stored = |format| convert::format(self.stored_format(format));
        let mut formats: Vec<_> = desc.colors.iter().map(|color| stored(color.format)).collect();
        formats.resize(blends.len(), vk::Format::UNDEFINED);
        let optional = |format: Option<Format>| format.map_or(vk::Format::UNDEFINED, stored);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .view_mask(convert::view_mask(desc.views))
            .depth_attachment_format(optional(desc.depth.filter(|format| !format.is_only_stencil())))
            .stencil_attachment_format(optional(desc.depth.filter(|format| format.has_stencil())));
        let mut rate = vk::PipelineFragmentShadingRateStateCreateInfoKHR::default()
            .fragment_size(vk::Extent2D { width: 1, height: 1 })
            .combiner_ops([vk::FragmentShadingRateCombinerOpKHR::KEEP, vk::FragmentShadingRateCombinerOpKHR::REPLACE]);
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.pipeline_flags())
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .tessellation_state(&patches)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .push_next(&mut rendering);
        if desc.shading_rate {
            info.flags |= vk::PipelineCreateFlags::RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_KHR;
            info = info.push_next(&mut rate);
        }
        let mut pipeline =
            self.pipeline(desc.name, desc.layout, vk::PipelineBindPoint::GRAPHICS, |cache, layout| {
                // SAFETY: the caller vouches for the shaders, and the rest was checked.
                unsafe { self.raw().create_graphics_pipelines(cache, &[info.layout(layout)], None) }
            })?;
        pipeline.interface.has_depth = desc.depth.is_some();
        Ok(pipeline)
    }

    fn check_targets(&self, desc: &GraphicsDesc<'_>) -> Result<()> {
        let (name, count, most) = (desc.name, desc.colors.len(), self.limits().max_color_attachments);
        ensure!(Unsupported: count <= most as usize, "`{name}` has {count} outputs; this device allows {most}");
        let colors = desc.colors.iter().map(|color| (color.format, color.blend, false));
        for (format, blend, depth) in colors.chain(desc.depth.map(|format| (format, Blend::Replace, true))) {
            let support = self.format(format);
            ensure!(format.is_depth() == depth, "`{name}` has {format} as the wrong kind of attachment");
            ensure!(Unsupported: support.attachment, "`{name}` draws to {format}, which this device cannot");
            ensure!(Unsupported: support.blend || blend == Blend::Replace, "`{name}` blends {format}, which this device cannot");
        }
        let blending = |color: &ColorTarget| color.write.then_some(color.blend);
        if desc.colors.windows(2).any(|pair| blending(&pair[0]) != blending(&pair[1])) {
            self.features().require(Features::INDEPENDENT_BLEND)?;
        }
        match desc.polygon {
            Polygon::Fill => Ok(()),
            Polygon::Line => self.features().require(Features::FILL_MODE_NON_SOLID),
        }
    }

    fn check_rasterising(&self, desc: &GraphicsDesc<'_>) -> Result<()> {
        let GraphicsDesc { name, views, samples, .. } = *desc;
        let has_vertices = !desc.vertex.is_empty() || desc.tessellation.is_some() || desc.geometry.is_some();
        let is_one_kind = if desc.mesh.is_some() { !has_vertices } else { desc.task.is_none() };
        ensure!(is_one_kind, "`{name}` mixes task or mesh shaders with vertex, tessellation or geometry shaders");
        ensure!(samples.max(1).is_power_of_two() && samples <= 64, "`{name}` cannot have {samples} samples");
        let needs = [
            (views > 0, Features::MULTIVIEW),
            (views > 0 && desc.mesh.is_some(), Features::MULTIVIEW_MESH_SHADER),
            (desc.shading_rate, Features::SHADING_RATE_ATTACHMENT),
        ];
        self.features().require(needs.into_iter().filter(|need| need.0).map(|need| need.1).collect())?;
        let most = self.native().max_views;
        ensure!(Unsupported: views <= most, "`{name}` has {views} views; this device allows {most}");
        Ok(())
    }

    fn check_vertices(&self, desc: &GraphicsDesc<'_>) -> Result<()> {
        let (name, limits) = (desc.name, self.limits());
        for &vk::VertexInputBindingDescription { binding, stride, .. } in desc.vertex_buffers {
            ensure!(
                Unsupported: binding < limits.max_vertex_input_bindings && stride <= limits.max_vertex_input_binding_stride,
                "vertex buffer {binding} of `{name}`, with a stride of {stride}, is past this device's limits"
            );
        }
        for &vk::VertexInputAttributeDescription { location, binding, format, offset } in desc.vertex_attributes {
            let described = desc.vertex_buffers.iter().any(|buffer| buffer.binding == binding);
            ensure!(described, "vertex input {location} of `{name}` is in buffer {binding}, which is not described");
            // SAFETY: a query with no requirements.
            let found = unsafe { self.instance().get_physical_device_format_properties(self.physical(), format) };
            ensure!(
                Unsupported: found.buffer_features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
                    && location < limits.max_vertex_input_attributes
                    && offset <= limits.max_vertex_input_attribute_offset,
                "this device cannot read vertex input {location} of `{name}` as {format:?} at offset {offset}"
            );
        }
        Ok(())
    }
}
