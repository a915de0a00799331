//! The host's own resources and native passes.

use std::ffi::{c_char, c_void};

use framewright::{
    Frame,
    graph::{
        Aabb, CameraMask, ClearValue, Contents, Extent, ImageDesc, ImageKind, Import, PassKind, Resource, ResourceId,
        Scope, Shaders, Shape, Size, Usage, Use,
    },
    schema::Format,
    vulkan::{self, Bind, HostBuffer, HostImage, PassContext, Target, convert},
};

use crate::{boundary::*, vulkan_names::*, *};

/// A frame while it is being declared.
pub struct FwGraph<'a> {
    pub(crate) frame: Frame<'a>,
    pub(crate) recorders: &'a mut Vec<Recorder>,
    /// The imports that were declared concurrent.
    pub(crate) concurrent: Vec<FwResource>,
}

/// An image or buffer of one frame.
pub type FwResource = u32;

/// An image or a buffer that native passes use. It is transient, and shares memory, unless it is imported.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwResourceDesc {
    /// `sizeof(FwResourceDesc)`.
    pub size: usize,
    /// For dumps and messages.
    pub name: *const c_char,
    /// An image's format. Leave it undefined for a buffer.
    pub format: VkFormat,
    /// A buffer's size.
    pub bytes: u64,
    /// An image's fixed size. With 0 it follows each camera's.
    pub width: u32,
    /// An image's fixed size.
    pub height: u32,
    /// Above 0, it makes an image of fixed size a volume.
    pub depth: u32,
    /// In place of a fixed size: a multiple of each camera's. 0 stands for 1.
    pub scale: f32,
    /// Clamped to what fits. 0 stands for 1.
    pub mips: u8,
    /// 0 stands for 1.
    pub layers: u16,
    /// Set if each six layers are a cube.
    pub cube: VkBool32,
    /// One for the whole frame, in place of one for each camera.
    pub frame_wide: VkBool32,
    /// What an image holds until it is written: its colour, or its depth and stencil. A buffer holds zeros.
    pub clear: [f32; 4],
    /// Set if it is the host's, and bound with `fw_graph_bind_image` or `fw_graph_bind_buffer`. It is then an output.
    pub imported: VkBool32,
    /// How the host used an import last. An image in the undefined layout starts as `clear`.
    pub entry: FwState,
    /// How the host will use it next.
    pub exit: FwState,
    /// Set if an imported image has `VK_SHARING_MODE_CONCURRENT` among the queues that were lent.
    pub concurrent: VkBool32,
}

/// One way to use a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwUsage(pub u32);

impl FwUsage {
    /// A shader samples or loads an image.
    pub const SAMPLED: Self = Self(0);
    /// A shader reads storage.
    pub const STORAGE_READ: Self = Self(1);
    /// A shader writes storage, and may read it.
    pub const STORAGE_WRITE: Self = Self(2);
    /// A shader reads a uniform buffer.
    pub const UNIFORM: Self = Self(3);
    /// A vertex buffer.
    pub const VERTEX: Self = Self(4);
    /// An index buffer.
    pub const INDEX: Self = Self(5);
    /// The arguments of an indirect draw or dispatch.
    pub const INDIRECT: Self = Self(6);
    /// The source of a copy or blit.
    pub const TRANSFER_READ: Self = Self(7);
    /// The destination of a copy, blit or clear.
    pub const TRANSFER_WRITE: Self = Self(8);
    /// The next colour attachment.
    pub const COLOR: Self = Self(9);
    /// A depth attachment that is only tested.
    pub const DEPTH_READ: Self = Self(10);
    /// A depth attachment whose depth or stencil is written.
    pub const DEPTH_WRITE: Self = Self(11);
}

/// What a write does with the contents from before the pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwContents(pub u32);

impl FwContents {
    /// They stay wherever the pass does not write.
    pub const KEEP: Self = Self(0);
    /// The pass promises to write every texel without reading it.
    pub const OVERWRITE: Self = Self(1);
    /// The attachment starts as its clear value.
    pub const CLEAR: Self = Self(2);
}

/// One resource of a native pass.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwUse {
    /// `sizeof(FwUse)`.
    pub size: usize,
    /// What is used.
    pub resource: FwResource,
    /// How.
    pub usage: FwUsage,
    /// For a write, what becomes of the earlier contents.
    pub contents: FwContents,
    /// Set if the vertex shader uses it as well as the fragment shader.
    pub in_vertex_shader: VkBool32,
    /// The first mip.
    pub mip: u8,
    /// How many. 0 stands for one of an attachment or storage image, and otherwise all.
    pub mips: u8,
    /// The first layer.
    pub layer: u16,
    /// How many. 0 stands for one of an attachment, and otherwise all.
    pub layers: u16,
}

/// What stands behind a use while its pass is recorded.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwBound {
    /// `sizeof(FwBound)`.
    pub size: usize,
    /// Null for a buffer.
    pub image: VkImage,
    /// A view of the part that is used, if a shader or an attachment uses it.
    pub view: VkImageView,
    /// The layout that it is in.
    pub layout: VkImageLayout,
    /// The width, height and depth of the first mip that is used.
    pub extent: [u32; 3],
    /// Null for an image.
    pub buffer: VkBuffer,
    /// Where it starts in that buffer.
    pub offset: u64,
    /// Its size.
    pub bytes: u64,
}

/// A native pass for one camera. It lasts for the callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwPassContext {
    /// `sizeof(FwPassContext)`.
    pub size: usize,
    /// A graphics pass is inside its dynamic rendering, with the viewport and scissor set.
    pub commands: VkCommandBuffer,
    /// 0 for a pass that runs once a frame.
    pub camera: usize,
    /// The part of its attachments that a graphics pass may touch.
    pub scissor: VkRect2D,
    /// One for each of the pass's uses, in order.
    pub uses: *const *const FwBound,
    /// How many.
    pub use_count: usize,
    /// For `fw_split_pass`.
    pub library: *mut c_void,
}

/// Records a native pass with the host's own pipelines. Returning `VK_FALSE` fails the frame.
pub type FwRecordFn = Option<unsafe extern "C" fn(user: *mut c_void, pass: *const FwPassContext) -> VkBool32>;

/// The commands that a native pass records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwPassKind(pub u32);

impl FwPassKind {
    /// Draws.
    pub const GRAPHICS: Self = Self(0);
    /// Dispatches.
    pub const COMPUTE: Self = Self(1);
    /// Copies, blits and clears.
    pub const TRANSFER: Self = Self(2);
}

/// When in the frame a native pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwScope(pub u32);

impl FwScope {
    /// For each camera in turn.
    pub const EACH_CAMERA: Self = Self(0);
    /// Once, ahead of the cameras.
    pub const BEFORE: Self = Self(1);
    /// Once, after the cameras.
    pub const AFTER: Self = Self(2);
}

/// A pass that the host records itself. It is culled unless what it writes reaches an output.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwNativePass {
    /// `sizeof(FwNativePass)`.
    pub size: usize,
    /// For dumps and messages.
    pub name: *const c_char,
    /// What it records.
    pub kind: FwPassKind,
    /// When it runs.
    pub scope: FwScope,
    /// Every resource of the graph that it touches.
    pub uses: *const FwUse,
    /// How many.
    pub use_count: usize,
    /// A box in world space outside which a graphics pass changes nothing, or null.
    pub bounds: *const FwBox,
    /// Bit n leaves camera n out.
    pub skipped_cameras: u64,
    /// Set if it has effects that the graph cannot see, so that it is never culled.
    pub keep: VkBool32,
    /// Called once for each camera that it runs for, on the thread that records its segment. With null, only its attachments are cleared.
    pub record: FwRecordFn,
    /// Passed to it.
    pub user: *mut c_void,
    /// The queue that a compute or transfer pass asks for. If that was not lent, it runs on the graphics queue.
    pub queue: FwQueue,
    /// Set if a graphics pass draws only through `fw_split_pass`.
    pub secondary: VkBool32,
}

versioned!(FwResourceDesc grew at concurrent, FwUse, FwBound, FwPassContext grew at library, FwNativePass grew at queue);

pub(crate) struct Recorder {
    record: FwRecordFn,
    user: User,
}

unsafe fn with_graph(graph: *mut FwGraph<'_>, call: impl FnOnce(&mut FwGraph<'_>) -> Outcome) -> FwResult {
    // SAFETY: the caller's pointer is null, or the one that its callback is holding.
    guard(|| call(required(unsafe { graph.as_mut() }, "graph")?))
}

fn clear_value(format: Format, clear: [f32; 4]) -> ClearValue {
    use framewright::schema::SampleType::*;
    match format.sample_type() {
        Float => ClearValue::color(clear),
        Depth => ClearValue::depth(clear[0].clamp(0.0, 1.0), clear[1] as u8),
        Uint => ClearValue(clear.map(|value| value as u32)),
        Sint => ClearValue(clear.map(|value| (value as i32).cast_unsigned())),
    }
}

fn describe(desc: &FwResourceDesc) -> Outcome<Resource> {
    let (shape, clear) = match (desc.format != VkFormat::UNDEFINED, desc.bytes != 0) {
        (false, true) => (Shape::Buffer(desc.bytes), ClearValue::default()),
        (true, false) => {
            let size = match [desc.width, desc.height, desc.depth] {
                [0, 0, 0] => Size::Scaled(or_default(desc.scale, 1.0)),
                [width, height, depth] if desc.scale == 0.0 => Size::Fixed([width, height, depth.max(1)]),
                _ => return Err(invalid("an image has a fixed size or a `scale`, and not both")),
            };
            let flat = if desc.depth > 0 { ImageKind::D3 } else { ImageKind::D2 };
            let (format, kind) = (format(desc.format)?, if desc.cube != 0 { ImageKind::Cube } else { flat });
            let image =
                ImageDesc { format, size, mips: desc.mips.max(1), layers: desc.layers.max(1), kind, samples: 1 };
            (Shape::Image(image), clear_value(format, desc.clear))
        }
        _ => return Err(invalid("a resource needs exactly one of `format` and `bytes`")),
    };
    let import = (desc.imported != 0).then_some(Import { entry: desc.entry.into(), exit: desc.exit.into() });
    Ok(Resource { shape, per_camera: desc.frame_wide == 0, clear, import })
}

fn declared_use(given: FwUse) -> Outcome<Use> {
    use Usage::*;
    #[rustfmt::skip]
    const USAGES: [Usage; 12] = [
        Sampled, StorageRead, StorageWrite, Uniform, Vertex, Index, Indirect, TransferRead, TransferWrite, Color,
        DepthRead, DepthWrite,
    ];
    let usage = choice::<FwUsage, _>(given.usage.0, &USAGES)?;
    let mut used = Use::new(ResourceId(index(given.resource, "resource")?), usage);
    used.contents = choice::<FwContents, _>(given.contents.0, &[Contents::Keep, Contents::Overwrite, Contents::Clear])?;
    used.shaders.set(Shaders::VERTEX | Shaders::FRAGMENT, given.in_vertex_shader != 0);
    (used.range.mip, used.range.mips) = (given.mip, or_default(given.mips, used.range.mips));
    (used.range.layer, used.range.layers) = (given.layer, or_default(given.layers, used.range.layers));
    Ok(used)
}

fn bound(pass: &mut PassContext<'_>, used: usize) -> vulkan::Result<FwBound> {
    let Extent::Image(info) = pass.extent(used)? else {
        let vulkan::BufferRange { buffer, offset, bytes } = pass.buffer(used)?;
        return Ok(FwBound { buffer, offset, bytes, ..Default::default() });
    };
    let binding = pass.binding(used)?;
    let copied = matches!(binding.usage, Usage::TransferRead | Usage::TransferWrite);
    Ok(FwBound {
        image: pass.image(used)?,
        view: if copied { VkImageView::null() } else { pass.view(used)? },
        layout: pass.layout(used)?,
        extent: info.mip_size(binding.range.mip),
        ..Default::default()
    })
}

pub(crate) fn record_native(recorders: &[Recorder], pass: &mut PassContext<'_>) -> vulkan::Result<()> {
    recorders.get(pass.tag as usize).map_or(Ok(()), |&Recorder { record, user }| call_back(record, user, pass))
}

/// Has a host's callback record a pass, or one part of it.
pub(crate) fn call_back(record: FwRecordFn, user: User, pass: &mut PassContext<'_>) -> vulkan::Result<()> {
    let (Some(record), uses) = (record, pass.use_count()) else { return Ok(()) };
    let bound = (0..uses).map(|used| bound(pass, used)).collect::<vulkan::Result<Vec<_>>>()?;
    // A host indexes pointers, so that `FwBound` can grow.
    let pointers: Vec<_> = bound.iter().map(std::ptr::from_ref).collect();
    let context = FwPassContext {
        commands: pass.raw().1,
        camera: pass.camera.unwrap_or(0),
        scissor: convert::rect(pass.scissor),
        uses: pointers.as_ptr(),
        use_count: uses,
        library: std::ptr::from_mut(pass).cast(),
        ..Default::default()
    };
    // SAFETY: the host's callback, with pointers that last for the call.
    match unsafe { record(user.0, &context) } {
        0 => Err(vulkan::Error::Invalid("the host's `record` callback failed".into())),
        _ => Ok(()),
    }
}

/// Gives a channel as a resource of this frame.
///
/// Ownership: the id lasts for this frame.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_channel(
    graph: *mut FwGraph<'_>,
    channel: FwChannel,
    resource: *mut FwResource,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |graph| {
            output(resource, "resource")?.write(graph.frame.channel(channel.get()?)?.0 + 1);
            Ok(())
        })
    }
}

/// Declares an image or a buffer.
///
/// Ownership: `desc` is copied. The id lasts for this frame.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_resource(
    graph: *mut FwGraph<'_>,
    desc: *const FwResourceDesc,
    resource: *mut FwResource,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |graph| {
            let (desc, resource) = (read(desc)?, output(resource, "resource")?);
            let id = graph.frame.graph().resource(text(desc.name, "name")?, describe(&desc)?).0 + 1;
            graph.concurrent.extend((desc.concurrent != 0).then_some(id));
            resource.write(id);
            Ok(())
        })
    }
}

unsafe fn bind(graph: *mut FwGraph<'_>, resource: FwResource, camera: usize, mut target: Target) -> FwResult {
    let call = |graph: &mut FwGraph<'_>| {
        let id = ResourceId(index(resource, "resource")?);
        if graph.frame.graph().resources().get(id.index()).is_none_or(|declared| declared.import.is_none()) {
            return Err(invalid(format!("resource {resource} is not an import of this frame")));
        }
        if let Target::HostImage(image) = &mut target {
            image.concurrent = graph.concurrent.contains(&resource);
        }
        // SAFETY: the header asks the same of the host's handles.
        unsafe { graph.frame.bind(Bind::new(id, target).camera(camera)) };
        Ok(())
    };
    // SAFETY: the caller's promise is the same.
    unsafe { with_graph(graph, call) }
}

/// Says which single-sampled image stands behind an import for one camera, or for camera 0 if it is frame-wide.
/// `usage` and `identity` are as in `FwChannelImage`.
///
/// Ownership: the image stays the host's, and must live until this frame has finished.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_bind_image(
    graph: *mut FwGraph<'_>,
    resource: FwResource,
    camera: usize,
    image: VkImage,
    usage: VkImageUsageFlags,
    identity: u64,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { bind(graph, resource, camera, HostImage { identity, ..HostImage::new(image, usage) }.into()) }
}

/// Like `fw_graph_bind_image`, for the part of a buffer that starts at `offset`.
///
/// Ownership: the buffer stays the host's, and must live until this frame has finished.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_bind_buffer(
    graph: *mut FwGraph<'_>,
    resource: FwResource,
    camera: usize,
    buffer: VkBuffer,
    offset: u64,
    usage: VkBufferUsageFlags,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { bind(graph, resource, camera, HostBuffer { buffer, offset, usage }.into()) }
}

/// Adds a native pass, after the passes and phases that are declared so far.
///
/// Ownership: `pass` is copied. Its `user` must live until the frame is recorded.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_pass(graph: *mut FwGraph<'_>, pass: *const FwNativePass) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |FwGraph { frame, recorders, .. }| {
            let pass = read(pass)?;
            let (name, uses) = (text(pass.name, "name")?, read_each(pass.uses, pass.use_count, declared_use)?);
            let kind =
                choice::<FwPassKind, _>(pass.kind.0, &[PassKind::Graphics, PassKind::Compute, PassKind::Transfer])?;
            let scope = choice::<FwScope, _>(pass.scope.0, &[Scope::EachCamera, Scope::Before, Scope::After])?;
            let (cameras, queue): (CameraMask, _) = (!pass.skipped_cameras, pass.queue.get()?);
            let declared = frame.graph().pass(name, kind).scope(scope).cameras(cameras).tag(recorders.len() as u64);
            let declared = declared.bounds(pass.bounds.as_ref().map(Aabb::from));
            let declared = if pass.keep != 0 { declared.keep() } else { declared };
            let declared = if pass.secondary != 0 { declared.secondary() } else { declared }.queue(queue);
            uses.iter().fold(declared, |declared, &used| declared.uses(used));
            recorders.push(Recorder { record: pass.record, user: User(pass.user) });
            Ok(())
        })
    }
}

/// Declares the features' passes of every phase up to and including this one, so that native passes can follow them.
/// The phases that are left come after the callback.
///
/// Ownership: nothing is kept.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_phase(graph: *mut FwGraph<'_>, phase: FwPhase) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with_graph(graph, |graph| Ok(graph.frame.phase(phase.get()?)?)) }
}
