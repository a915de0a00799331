//! Every conversion from the compiler's and the schema's vocabulary to Vulkan's.

use ash::vk;
use framewright_schema::{Blend, Compare, Cull, DepthCompare, Filter, Format, Polygon, StencilOp, Wrap};

use crate::Topology;
use crate::graph::{
    Access, ClearValue, ImageInfo, ImageKind, Layout, Load, Rect, Stages, State, Store, Subresources, Usage, Usages,
};

/// A texel format.
#[inline]
pub const fn format(format: Format) -> vk::Format {
    vk::Format::from_raw(format.vk())
}

/// Pipeline stages.
#[inline]
pub const fn stages(stages: Stages) -> vk::PipelineStageFlags2 {
    vk::PipelineStageFlags2::from_raw(stages.bits())
}

/// Kinds of access.
#[inline]
pub const fn access(access: Access) -> vk::AccessFlags2 {
    vk::AccessFlags2::from_raw(access.bits())
}

/// An image layout.
#[inline]
pub const fn layout(layout: Layout) -> vk::ImageLayout {
    vk::ImageLayout::from_raw(layout.0)
}

/// The other way: a host's own flags, as the entry or exit state of an import.
pub const fn state(stages: vk::PipelineStageFlags2, access: vk::AccessFlags2, layout: vk::ImageLayout) -> State {
    State {
        stages: Stages::from_bits_retain(stages.as_raw()),
        access: Access::from_bits_retain(access.as_raw()),
        layout: Layout(layout.as_raw()),
    }
}

/// Every aspect of a format.
#[inline]
pub fn aspects(format: Format) -> vk::ImageAspectFlags {
    let stencil = if format.has_stencil() { vk::ImageAspectFlags::STENCIL } else { vk::ImageAspectFlags::empty() };
    read_aspect(format) | stencil
}

/// The one aspect that shaders read and buffers receive.
#[inline]
pub fn read_aspect(format: Format) -> vk::ImageAspectFlags {
    match format.is_depth() {
        false => vk::ImageAspectFlags::COLOR,
        true if format.is_only_stencil() => vk::ImageAspectFlags::STENCIL,
        true => vk::ImageAspectFlags::DEPTH,
    }
}

/// Every aspect of a block, for a barrier. With `maintenance9`, a volume's one layer would mean only its first slice.
#[inline]
pub fn barrier_range(info: &ImageInfo, range: Subresources) -> vk::ImageSubresourceRange {
    let range = subresources(range, aspects(info.format));
    if info.kind == ImageKind::D3 { range.layer_count(vk::REMAINING_ARRAY_LAYERS) } else { range }
}

/// How a use resolves the samples of a format.
pub fn resolve_mode(usage: Usage, format: Format) -> vk::ResolveModeFlags {
    match usage {
        Usage::ResolveMin => vk::ResolveModeFlags::MIN,
        Usage::ResolveMax => vk::ResolveModeFlags::MAX,
        _ if format.is_depth() || format.is_integer() => vk::ResolveModeFlags::SAMPLE_ZERO,
        _ => vk::ResolveModeFlags::AVERAGE,
    }
}

/// A count of samples.
pub const fn samples(count: u8) -> vk::SampleCountFlags {
    vk::SampleCountFlags::from_raw(count as u32)
}

/// The mask of so many views.
pub const fn view_mask(views: u32) -> u32 {
    u32::MAX.unbounded_shr(u32::BITS.saturating_sub(views))
}

/// A block of mips and layers.
#[inline]
pub fn subresources(range: Subresources, aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask,
        base_mip_level: range.mip.into(),
        level_count: range.mips.into(),
        base_array_layer: range.layer.into(),
        layer_count: range.layers.into(),
    }
}

/// A block's layers at one mip.
pub fn layers(range: Subresources, mip: u8, aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask,
        mip_level: mip.into(),
        base_array_layer: range.layer.into(),
        layer_count: range.layers.into(),
    }
}

/// A width, height and depth.
pub const fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

/// A rectangle of pixels.
#[inline]
pub const fn rect(Rect { x, y, width, height }: Rect) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}

/// A colour, or a depth and stencil, which share their words.
#[inline]
pub const fn clear_value(value: ClearValue) -> vk::ClearValue {
    vk::ClearValue { color: vk::ClearColorValue { uint32: value.0 } }
}

/// How an attachment starts.
#[inline]
pub const fn load(load: Load) -> (vk::AttachmentLoadOp, vk::ClearValue) {
    match load {
        Load::Load => (vk::AttachmentLoadOp::LOAD, clear_value(ClearValue([0; 4]))),
        Load::Clear(value) => (vk::AttachmentLoadOp::CLEAR, clear_value(value)),
        Load::DontCare => (vk::AttachmentLoadOp::DONT_CARE, clear_value(ClearValue([0; 4]))),
    }
}

/// How an attachment ends.
#[inline]
pub const fn store(store: Store) -> vk::AttachmentStoreOp {
    match store {
        Store::Store => vk::AttachmentStoreOp::STORE,
        Store::DontCare => vk::AttachmentStoreOp::DONT_CARE,
        Store::None => vk::AttachmentStoreOp::NONE,
    }
}

/// A global memory barrier.
#[inline]
pub fn memory_barrier(src: State, dst: State) -> vk::MemoryBarrier2<'static> {
    vk::MemoryBarrier2::default()
        .src_stage_mask(stages(src.stages))
        .src_access_mask(access(src.access))
        .dst_stage_mask(stages(dst.stages))
        .dst_access_mask(access(dst.access))
}

/// A barrier on part of an image, within one queue family.
#[inline]
pub fn image_barrier(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    src: State,
    dst: State,
) -> vk::ImageMemoryBarrier2<'static> {
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(stages(src.stages))
        .src_access_mask(access(src.access))
        .old_layout(layout(src.layout))
        .dst_stage_mask(stages(dst.stages))
        .dst_access_mask(access(dst.access))
        .new_layout(layout(dst.layout))
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range)
}

/// A barrier on part of a buffer, for a caller that names its queue families.
pub fn buffer_barrier(range: crate::BufferRange, src: State, dst: State) -> vk::BufferMemoryBarrier2<'static> {
    vk::BufferMemoryBarrier2::default()
        .src_stage_mask(stages(src.stages))
        .src_access_mask(access(src.access))
        .dst_stage_mask(stages(dst.stages))
        .dst_access_mask(access(dst.access))
        .buffer(range.buffer)
        .offset(range.offset)
        .size(range.bytes)
}

fn usage_bits<const N: usize>(usages: Usages, table: [(Usage, u32); N]) -> u32 {
    table.iter().filter(|(usage, _)| usages.contains(*usage)).fold(usages.raw_flags, |bits, (_, bit)| bits | bit)
}

/// The flags that an image needs to be used in these ways.
pub fn image_usage(format: Format, usages: Usages) -> vk::ImageUsageFlags {
    use vk::ImageUsageFlags as Flags;
    let attachment = if format.is_depth() { Flags::DEPTH_STENCIL_ATTACHMENT } else { Flags::COLOR_ATTACHMENT };
    let table = [
        (Usage::Sampled, Flags::SAMPLED),
        (Usage::StorageRead, Flags::STORAGE),
        (Usage::StorageWrite, Flags::STORAGE),
        (Usage::TransferRead, Flags::TRANSFER_SRC),
        (Usage::TransferWrite, Flags::TRANSFER_DST),
        (Usage::Color, Flags::COLOR_ATTACHMENT),
        (Usage::DepthRead, Flags::DEPTH_STENCIL_ATTACHMENT),
        (Usage::DepthWrite, Flags::DEPTH_STENCIL_ATTACHMENT),
        (Usage::Input, attachment | Flags::INPUT_ATTACHMENT),
        (Usage::Resolve, attachment),
        (Usage::ResolveMin, attachment),
        (Usage::ResolveMax, attachment),
        (Usage::ShadingRate, Flags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR),
    ];
    let fleeting = if usages.is_fleeting() { Flags::TRANSIENT_ATTACHMENT } else { Flags::empty() };
    Flags::from_raw(usage_bits(usages, table.map(|(usage, flag)| (usage, flag.as_raw())))) | fleeting
}

/// Like [`image_usage`], for an image that was made elsewhere. Depth is sampled in a layout of attachments.
pub fn import_usage(format: Format, mut usages: Usages) -> vk::ImageUsageFlags {
    if format.is_depth() && usages.contains(Usage::Sampled) {
        usages.insert(Usage::DepthRead);
    }
    image_usage(format, usages)
}

/// The flags that a buffer needs to be used in these ways.
pub fn buffer_usage(usages: Usages) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Flags;
    let table = [
        (Usage::StorageRead, Flags::STORAGE_BUFFER),
        (Usage::StorageWrite, Flags::STORAGE_BUFFER),
        (Usage::Uniform, Flags::UNIFORM_BUFFER),
        (Usage::Vertex, Flags::VERTEX_BUFFER),
        (Usage::Index, Flags::INDEX_BUFFER),
        (Usage::Indirect, Flags::INDIRECT_BUFFER),
        (Usage::TransferRead, Flags::TRANSFER_SRC),
        (Usage::TransferWrite, Flags::TRANSFER_DST),
        (Usage::BuildInput, Flags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR | Flags::SHADER_DEVICE_ADDRESS),
        (Usage::BuildScratch, Flags::STORAGE_BUFFER | Flags::SHADER_DEVICE_ADDRESS),
        (Usage::ShaderTable, Flags::SHADER_BINDING_TABLE_KHR | Flags::SHADER_DEVICE_ADDRESS),
    ];
    Flags::from_raw(usage_bits(usages, table.map(|(usage, flag)| (usage, flag.as_raw()))))
}

/// An optimally tiled image.
pub fn image(info: &ImageInfo, usage: vk::ImageUsageFlags) -> vk::ImageCreateInfo<'static> {
    let (image_type, flags) = match info.kind {
        ImageKind::D2 | ImageKind::CameraLayers => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::empty()),
        ImageKind::D3 if usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT) => {
            (vk::ImageType::TYPE_3D, vk::ImageCreateFlags::TYPE_2D_ARRAY_COMPATIBLE)
        }
        ImageKind::D3 => (vk::ImageType::TYPE_3D, vk::ImageCreateFlags::empty()),
        ImageKind::Cube => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
    };
    // Depth is sampled in the read-only attachment layout, which needs this usage.
    let usage = if info.format.is_depth() { usage | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT } else { usage };
    vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(image_type)
        .format(format(info.format))
        .extent(extent(info.size))
        .mip_levels(info.mips.into())
        .array_layers(info.layers.into())
        .samples(samples(info.samples))
        .usage(if usage.is_empty() { vk::ImageUsageFlags::TRANSFER_DST } else { usage })
}

/// The view that suits this use of so many layers. Only sampling sees a cube as one.
#[inline]
pub fn view_type(kind: ImageKind, layers: u16, usage: Usage) -> vk::ImageViewType {
    match (kind, layers) {
        (ImageKind::D3, _) => vk::ImageViewType::TYPE_3D,
        (_, 1) => vk::ImageViewType::TYPE_2D,
        (ImageKind::Cube, 6) if usage == Usage::Sampled => vk::ImageViewType::CUBE,
        (ImageKind::Cube, _) if usage == Usage::Sampled && layers.is_multiple_of(6) => vk::ImageViewType::CUBE_ARRAY,
        _ => vk::ImageViewType::TYPE_2D_ARRAY,
    }
}

/// A blend, writing every component.
pub fn blend(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    use vk::BlendFactor as Factor;
    let (source_color, source_alpha, target) = match blend {
        Blend::Replace => (Factor::ONE, Factor::ONE, Factor::ZERO),
        Blend::Alpha => (Factor::SRC_ALPHA, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Premultiplied => (Factor::ONE, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Additive => (Factor::ONE, Factor::ONE, Factor::ONE),
        Blend::Multiply => (Factor::DST_COLOR, Factor::DST_ALPHA, Factor::ZERO),
    };
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(blend != Blend::Replace)
        .src_color_blend_factor(source_color)
        .dst_color_blend_factor(target)
        .src_alpha_blend_factor(source_alpha)
        .dst_alpha_blend_factor(target)
        .color_write_mask(vk::ColorComponentFlags::RGBA)
}

/// Which faces are not drawn.
pub const fn cull(cull: Cull) -> vk::CullModeFlags {
    match cull {
        Cull::Back => vk::CullModeFlags::BACK,
        Cull::Front => vk::CullModeFlags::FRONT,
        Cull::None => vk::CullModeFlags::NONE,
    }
}

/// What a list of vertices makes.
pub const fn topology(topology: Topology) -> vk::PrimitiveTopology {
    match topology {
        Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
        Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        Topology::Points => vk::PrimitiveTopology::POINT_LIST,
    }
}

/// Filled or outlined triangles.
pub const fn polygon(polygon: Polygon) -> vk::PolygonMode {
    match polygon {
        Polygon::Fill => vk::PolygonMode::FILL,
        Polygon::Line => vk::PolygonMode::LINE,
    }
}

/// A depth test. With `reversed` depth, nearer is greater.
pub const fn depth_compare(compare: DepthCompare, reversed: bool) -> vk::CompareOp {
    match (compare, reversed) {
        (DepthCompare::NearerOrEqual, false) => vk::CompareOp::LESS_OR_EQUAL,
        (DepthCompare::NearerOrEqual, true) => vk::CompareOp::GREATER_OR_EQUAL,
        (DepthCompare::Nearer, false) | (DepthCompare::Farther, true) => vk::CompareOp::LESS,
        (DepthCompare::Nearer, true) | (DepthCompare::Farther, false) => vk::CompareOp::GREATER,
        (DepthCompare::Equal, _) => vk::CompareOp::EQUAL,
        (DepthCompare::Always, _) => vk::CompareOp::ALWAYS,
    }
}

/// A stencil test.
pub const fn compare(compare: Compare) -> vk::CompareOp {
    vk::CompareOp::from_raw(compare as i32)
}

/// A stencil update.
pub const fn stencil_op(op: StencilOp) -> vk::StencilOp {
    vk::StencilOp::from_raw(op as i32)
}

/// A filter within a mip.
pub const fn filter(filter: Filter) -> vk::Filter {
    match filter {
        Filter::Linear => vk::Filter::LINEAR,
        Filter::Nearest => vk::Filter::NEAREST,
    }
}

/// A filter between mips.
pub const fn mip_filter(filter: Filter) -> vk::SamplerMipmapMode {
    match filter {
        Filter::Linear => vk::SamplerMipmapMode::LINEAR,
        Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
    }
}

/// What a sampler reads outside 0 to 1.
pub const fn wrap(wrap: Wrap) -> vk::SamplerAddressMode {
    match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    }
}

/// Which winding faces the front: glTF's, unless the transform mirrors.
pub const fn front_face(mirrored: bool) -> vk::FrontFace {
    if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE }
}
