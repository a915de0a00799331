//! The resources that a frame declares.

use std::ffi::c_char;

use framewright_schema::{Format, SampleType};
use framewright_vulkan::graph::{ClearValue, ImageDesc, ImageKind, Import, Level, Resource, Shape, Size};

use crate::{boundary::*, vulkan_names::*, *};

/// What an acceleration structure holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwStructure(pub u32);

impl FwStructure {
    /// It is not one.
    pub const NONE: Self = Self(0);
    /// Triangles or boxes.
    pub const BOTTOM: Self = Self(1);
    /// Instances of bottom-level structures.
    pub const TOP: Self = Self(2);
}

/// An image, buffer or acceleration structure of native passes. It is transient, and shares memory, unless it is imported.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwResourceDesc {
    /// `sizeof(FwResourceDesc)`.
    pub size: usize,
    /// For dumps and messages.
    pub name: *const c_char,
    /// An image's format, which can be any. Leave it undefined for a buffer.
    pub format: VkFormat,
    /// The size of a buffer or an acceleration structure.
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
    /// Set if it is the host's, and bound with `fw_graph_bind`. It is then an output.
    pub imported: VkBool32,
    /// How the host used an import last. An image in the undefined layout starts as `clear`.
    pub entry: FwState,
    /// How the host will use it next.
    pub exit: FwState,
    /// Set if an imported image has `VK_SHARING_MODE_CONCURRENT` among the queues that were lent.
    pub concurrent: VkBool32,
    /// An image's samples. 0 stands for one.
    pub samples: VkSampleCountFlags,
    /// Makes those `bytes` an acceleration structure.
    pub structure: FwStructure,
    /// Set if passes draw only in the top left of the image: its `scale` of the size from `fw_graph_render_size`.
    pub dynamic: VkBool32,
    /// Set for one frame-wide image with a layer for each camera. A pass for each camera then sees only its own.
    pub camera_layers: VkBool32,
    /// In place of `clear`: the four words of a `VkClearValue`, or null. A buffer is filled with the first.
    pub clear_words: *const u32,
    /// Bit n says that nobody needs camera n's import after this frame. Passes that only feed it are then culled, and it
    /// ends the frame undefined. One for the whole frame counts as camera 0's.
    pub unwanted_cameras: u64,
}

versioned!(FwResourceDesc grew at concurrent);

fn clear_value(format: Format, clear: [f32; 4]) -> ClearValue {
    use SampleType::*;
    match format.sample_type() {
        Float => ClearValue::color(clear),
        Depth => ClearValue::depth(clear[0].clamp(0.0, 1.0), clear[1] as u8),
        Uint => ClearValue(clear.map(|value| value as u32)),
        Sint => ClearValue(clear.map(|value| (value as i32).cast_unsigned())),
    }
}

#[doc(hidden)]
pub unsafe fn describe_resource(desc: &FwResourceDesc) -> Outcome<Resource> {
    let level = choice::<FwStructure, _>(desc.structure.0, &[None, Some(Level::Bottom), Some(Level::Top)])?;
    let (shape, clear) = match (desc.format != VkFormat::UNDEFINED, desc.bytes != 0) {
        (false, true) => (
            level.map_or(Shape::Buffer(desc.bytes), |level| Shape::Structure(level, desc.bytes)),
            ClearValue::default(),
        ),
        (true, false) if level.is_none() => {
            let image = image(desc)?;
            (Shape::Image(image), clear_value(image.format, desc.clear))
        }
        _ => {
            return Err(invalid(
                "a resource needs exactly one of `format` and `bytes`, and a `structure` needs `bytes`",
            ));
        }
    };
    // SAFETY: the caller's pointer is null or to four words.
    let clear = unsafe { desc.clear_words.cast::<[u32; 4]>().as_ref() }.map_or(clear, |&words| ClearValue(words));
    let import = (desc.imported != 0).then_some(Import { entry: desc.entry.into(), exit: desc.exit.into() });
    Ok(Resource { shape, per_camera: desc.frame_wide == 0 && desc.camera_layers == 0, clear, import })
}

fn image(desc: &FwResourceDesc) -> Outcome<ImageDesc> {
    let size = match [desc.width, desc.height, desc.depth] {
        [0, 0, 0] if desc.dynamic != 0 => Size::Dynamic(or_default(desc.scale, 1.0)),
        [0, 0, 0] => Size::Scaled(or_default(desc.scale, 1.0)),
        [width, height, depth] if desc.scale == 0.0 && desc.dynamic == 0 => Size::Fixed([width, height, depth.max(1)]),
        _ => {
            return Err(invalid(
                "an image has a fixed size or a `scale`, and not both; one of fixed size is not `dynamic`",
            ));
        }
    };
    let kind = match (desc.cube != 0, desc.camera_layers != 0) {
        (true, true) => return Err(invalid("an image cannot be both a `cube` and `camera_layers`")),
        (true, false) => ImageKind::Cube,
        (false, true) => ImageKind::CameraLayers,
        (false, false) if desc.depth > 0 => ImageKind::D3,
        (false, false) => ImageKind::D2,
    };
    let samples = u8::try_from(desc.samples.as_raw().max(1)).unwrap_or(0);
    Ok(ImageDesc {
        format: any_format(desc.format)?,
        size,
        mips: desc.mips.max(1),
        layers: desc.layers.max(1),
        kind,
        samples,
    })
}

/// Declares an image, a buffer or an acceleration structure.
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
            let (name, described) = (text(desc.name, "name")?, describe_resource(&desc)?);
            graph.frame.expect(name, &described)?;
            let id = graph.frame.graph().resource(name, described);
            if desc.unwanted_cameras != 0 {
                graph.frame.graph().set_unwanted(id, desc.unwanted_cameras);
            }
            let id = id.0 + 1;
            graph.concurrent.extend((desc.concurrent != 0).then_some(id));
            resource.write(id);
            Ok(())
        })
    }
}

/// Declares an image that outlives the frame, with last frame's contents beside this frame's. The library makes both and
/// swaps them, and knows them again by their name and their camera's. `previous` can only be sampled and copied. It is
/// the clear value on the first frame, with `reset` set, and after a frame that did not declare it alike.
///
/// Ownership: `desc` is copied. The ids last for this frame.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_history(
    graph: *mut FwGraph<'_>,
    desc: *const FwResourceDesc,
    reset: VkBool32,
    current: *mut FwResource,
    previous: *mut FwResource,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |FwGraph { frame, .. }| {
            let (desc, current, previous) = (read(desc)?, output(current, "current")?, output(previous, "previous")?);
            if desc.imported != 0 || desc.unwanted_cameras != 0 {
                return Err(invalid("a history is the library's, so it has no `imported` or `unwanted_cameras`"));
            }
            let (name, described) = (text(desc.name, "name")?, describe_resource(&desc)?);
            frame.expect(name, &described)?;
            let history = frame.graph().history(name, described);
            if reset != 0 {
                frame.graph().reset_history(history);
            }
            current.write(history.current.0 + 1);
            previous.write(history.previous.0 + 1);
            Ok(())
        })
    }
}
