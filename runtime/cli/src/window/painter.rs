//! Draws egui's meshes, as a native pass at the end of the frame's graph.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use egui::{
    ClippedPrimitive, ColorImage, ImageData, TextureId, TexturesDelta,
    epaint::{ImageDelta, Primitive},
};
use framewright::{
    graph::{Declarations, ImageDesc, PassId, Rect, ResourceId, Scope, Use},
    schema::{Blend, Filter, Format, Wrap},
    vulkan::{
        ColorTarget, Descriptor, Device, Error, GraphicsDesc, ImageId, PassContext, Pipeline, PipelineLayout,
        Resources, Result, SamplerDesc, WindowImage, vk,
    },
};
use naga::{back::spv, valid};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    place: [f32; 2],
    uv: [f32; 2],
    color: [u8; 4],
}

#[derive(Default)]
pub struct Painter {
    /// Made for the first target, as a window keeps its format.
    pipeline: Option<Pipeline>,
    /// Each with its pixels, because egui changes parts and an upload replaces the whole.
    textures: HashMap<TextureId, (ImageId, ColorImage, Filter)>,
}

impl Painter {
    /// Declares the pass that [`Painter::paint`] records.
    pub fn declare(graph: &mut Declarations, target: ResourceId) -> PassId {
        graph.graphics("interface").scope(Scope::After).uses(Use::color(target)).id()
    }

    pub fn update_textures(&mut self, resources: &mut Resources, mut changes: TexturesDelta) -> Result<()> {
        let (set, free) = (std::mem::take(&mut changes.set), std::mem::take(&mut changes.free));
        for (id, deltas) in set {
            deltas.into_iter().try_for_each(|delta| self.change(resources, id, delta))?;
            if let Some((image, pixels, _)) = self.textures.get(&id) {
                let bytes: Vec<[u8; 4]> = pixels.pixels().iter().map(|pixel| pixel.to_array()).collect();
                resources.upload_image(*image, bytes.as_flattened())?;
            }
        }
        free.iter().filter_map(|id| self.textures.remove(id)).for_each(|(image, ..)| resources.destroy_image(image));
        Ok(())
    }

    fn change(&mut self, resources: &mut Resources, id: TextureId, delta: ImageDelta) -> Result<()> {
        let ImageData::Color(part) = delta.image;
        if let (Some([x, y]), Some((_, whole, _))) = (delta.pos, self.textures.get_mut(&id)) {
            let width = whole.width();
            let rows = whole.pixels_mut().chunks_mut(width).skip(y);
            for (row, new) in rows.zip(part.pixels().chunks(part.width().max(1))) {
                row[x..x + new.len()].copy_from_slice(new);
            }
            return Ok(());
        }
        let size = part.resolution().map(|side| side as u32);
        let info = ImageDesc::fixed(Format::Rgba8Unorm, size).resolve(size);
        let image = resources.create_image("interface", info, vk::ImageUsageFlags::empty())?;
        let filter = if delta.options == egui::TextureOptions::NEAREST { Filter::Nearest } else { Filter::Linear };
        if let Some((old, ..)) = self.textures.insert(id, (image, (*part).clone(), filter)) {
            resources.destroy_image(old);
        }
        Ok(())
    }

    pub fn paint(
        &mut self,
        pass: &mut PassContext<'_>,
        target: &WindowImage,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        let pipeline = self.pipeline.take().map_or_else(|| pipeline(pass.device(), target), Ok)?;
        pass.bind(self.pipeline.insert(pipeline));
        let [across, down] = target.size.map(|side| pixels_per_point / side as f32);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some((image, _, filter)) = self.textures.get(&mesh.texture_id).filter(|_| !mesh.is_empty()) else {
                continue;
            };
            let convert = |vertex: &egui::epaint::Vertex| Vertex {
                place: [vertex.pos.x * across, vertex.pos.y * down],
                uv: vertex.uv.into(),
                color: vertex.color.to_array(),
            };
            let vertices: Vec<Vertex> = mesh.vertices.iter().map(convert).collect();
            let vertices = pass.resources.write(bytemuck::cast_slice(&vertices))?;
            let indices = pass.resources.write(bytemuck::cast_slice(&mesh.indices))?;
            let atlas = pass.resources.sampled(*image, vk::ImageViewType::TYPE_2D)?;
            let sampler = Descriptor::Sampler(pass.resources.sampler(SamplerDesc::new(*filter, Wrap::Clamp))?);

            let edges = [clip_rect.left(), clip_rect.top(), clip_rect.right(), clip_rect.bottom()];
            let [x, y, right, bottom] = edges.map(|edge| (edge * pixels_per_point).round() as u32);
            pass.set_scissor(Rect { x, y, width: right.saturating_sub(x), height: bottom.saturating_sub(y) });
            pass.push_descriptors(&[atlas, sampler])?;
            pass.bind_vertices(&[vertices]);
            pass.bind_indices(indices, vk::IndexType::UINT32);
            pass.draw_indexed(0..mesh.indices.len() as u32, 0, 0..1);
        }
        Ok(())
    }
}

#[allow(unsafe_code, reason = "hands SPIR-V to Vulkan")]
fn pipeline(device: &Device, target: &WindowImage) -> Result<Pipeline> {
    let compile = |entry| compile(entry).map_err(|error| Error::Invalid(format!("interface.wgsl: {error}")));
    let (vertex, fragment) =
        (compile("corner")?, compile(if target.encodes_srgb() { "as_linear" } else { "as_srgb" })?);
    let input = |location, format, offset: usize| {
        vk::VertexInputAttributeDescription::default().location(location).format(format).offset(offset as u32)
    };
    let bindings =
        [vk::DescriptorType::SAMPLED_IMAGE, vk::DescriptorType::SAMPLER].map(|it| (it, vk::ShaderStageFlags::FRAGMENT));
    let desc = GraphicsDesc {
        name: "interface",
        vertex: &vertex,
        fragment: Some(&fragment),
        layout: PipelineLayout { bindings: &bindings, push_constants: None },
        vertex_buffers: &[vk::VertexInputBindingDescription::default().stride(size_of::<Vertex>() as u32)],
        vertex_attributes: &[
            input(0, vk::Format::R32G32_SFLOAT, std::mem::offset_of!(Vertex, place)),
            input(1, vk::Format::R32G32_SFLOAT, std::mem::offset_of!(Vertex, uv)),
            input(2, vk::Format::R8G8B8A8_UNORM, std::mem::offset_of!(Vertex, color)),
        ],
        colors: &[ColorTarget::new(target.format, Blend::Premultiplied)],
        ..GraphicsDesc::default()
    };
    // SAFETY: naga validated both stages, whose inputs and bindings are the ones described.
    unsafe { device.graphics_pipeline(&desc) }
}

/// One entry point as SPIR-V, under the name that pipelines expect.
fn compile(entry: &str) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
    let mut module = naga::front::wgsl::parse_str(include_str!("interface.wgsl"))?;
    module.entry_points.retain(|point| point.name == entry);
    module.entry_points.iter_mut().for_each(|point| point.name = "main".into());
    let info = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty()).validate(&module)?;
    Ok(spv::write_vec(&module, &info, &spv::Options::default(), None)?)
}
