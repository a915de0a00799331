//! What hooks are told about the frame and the device.

use framewright_compiler::shader;
use framewright_schema::{Channel, Format, Keyword};
use rustc_hash::FxHashMap;

use super::ResourceId;

/// A camera that is drawn this frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CameraInfo {
    /// What scripts call it.
    pub name: String,
    /// In pixels.
    pub size: [u32; 2],
}

/// Where a camera is in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraPose {
    /// Its matrices, without jitter.
    pub view: shader::View,
    /// The pixels that it draws before they are scaled up.
    pub render_size: [u32; 2],
}

/// What declarations need to know of a host, beside its channels' formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostInfo {
    /// Each channel's samples, by `channel as usize`.
    pub samples: [u8; Channel::COUNT],
    /// The channels that the renderer makes up for the host. For depth, that is only the stencil.
    pub supplied: [bool; Channel::COUNT],
    /// Whether it lists any objects for geometry passes to draw.
    pub has_objects: bool,
    /// Whether any camera has a render size.
    pub is_scaled: bool,
}

impl HostInfo {
    pub(crate) fn supplies(&self, channel: Channel) -> bool {
        self.supplied[channel as usize]
    }
}

impl Default for HostInfo {
    fn default() -> Self {
        Self { samples: [1; _], supplied: [false; _], has_objects: true, is_scaled: false }
    }
}

/// The frame that hooks declare passes for.
#[derive(Clone, Debug)]
pub struct FrameInfo {
    /// Counted from 0.
    pub index: u64,
    /// In seconds.
    pub time: f64,
    /// Seconds since the last frame.
    pub delta: f64,
    /// At most [`FrameInfo::MOST_CAMERAS`].
    pub cameras: Vec<CameraInfo>,
    /// The format of each channel that the host has, by `channel as usize`.
    pub channels: [Option<Format>; Channel::COUNT],
    /// Each entity's value in `@scene.entity`, by its id.
    pub entities: FxHashMap<String, u32>,
    /// Where each camera is, in the same order. Without these, `ctx.camera` fails.
    pub poses: Vec<CameraPose>,
    /// More about those channels, and the rest of what the host has.
    pub host: HostInfo,
    /// What the device can do.
    pub device: DeviceInfo,
}

impl FrameInfo {
    /// A pass keeps one bit for each camera.
    pub const MOST_CAMERAS: usize = 64;
}

impl Default for FrameInfo {
    fn default() -> Self {
        Self {
            index: 0,
            time: 0.0,
            delta: 0.0,
            cameras: Vec::new(),
            channels: std::array::from_fn(|index| Some(Channel::ALL[index].default_format())),
            entities: FxHashMap::default(),
            poses: Vec::new(),
            host: HostInfo::default(),
            device: DeviceInfo::default(),
        }
    }
}

/// What a device can do with a format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatSupport {
    /// Shaders can read it.
    pub sampled: bool,
    /// Fragment and geometry passes can write it.
    pub attachment: bool,
    /// They can blend into it.
    pub blend: bool,
    /// Slots with `access: write` can use it.
    pub storage: bool,
}

/// The limits that declarations are checked against. The default stands for a common desktop GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// The longest side of a flat image.
    pub image_side: u32,
    /// The longest side of a volume.
    pub image_side_3d: u32,
    /// The layers of an array.
    pub layers: u32,
    /// The size of a storage buffer.
    pub buffer_bytes: u32,
    /// The size of a uniform.
    pub uniform_bytes: u32,
    /// The colour outputs of one pass.
    pub outputs: u32,
    /// The workgroups of one dispatch.
    pub groups: [u32; 3],
    /// The size of a workgroup.
    pub workgroup_size: [u32; 3],
    /// The invocations of a workgroup.
    pub invocations: u32,
    /// A workgroup's shared memory.
    pub shared_bytes: u32,
    /// Whether shaders can compute with `f16`.
    pub f16: bool,
    /// Whether fragment and compute shaders have the subgroup functions.
    pub subgroups: bool,
    /// By [`Format::index`].
    pub formats: Vec<FormatSupport>,
}

impl DeviceInfo {
    /// What the device can do with `format`.
    pub fn support(&self, format: Format) -> FormatSupport {
        format.index().and_then(|index| self.formats.get(index)).copied().unwrap_or_default()
    }
}

impl Default for DeviceInfo {
    fn default() -> Self {
        let support = |&format: &Format| {
            let attachment = format != Format::Rgb9e5Ufloat;
            let colour = attachment && !format.is_depth();
            let storage = colour && !format.name().ends_with("-srgb");
            FormatSupport { sampled: true, attachment, blend: colour && !format.is_integer(), storage }
        };
        Self {
            image_side: 16_384,
            image_side_3d: 2048,
            layers: 2048,
            buffer_bytes: 1 << 30,
            uniform_bytes: 1 << 16,
            outputs: 8,
            groups: [65_535; 3],
            workgroup_size: [1024, 1024, 64],
            invocations: 1024,
            shared_bytes: 32 << 10,
            f16: true,
            subgroups: true,
            formats: Format::ALL.iter().map(support).collect(),
        }
    }
}

/// One row of `renderer.feature.shaded()`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShadedRow {
    /// `None` for the host's passes.
    pub feature: Option<String>,
    /// The pass's name.
    pub pass: String,
    /// `None` for a `once` pass.
    pub camera: Option<String>,
    /// Pixels, or invocations for a compute pass.
    pub pixels: u64,
}

/// What earlier frames produced. It is asked only when a script asks, and must not wait. `()` has nothing.
pub trait FrameResults: Sync {
    /// What each pass of the last frame shaded.
    fn shaded(&self) -> Vec<ShadedRow>;
    /// The newest finished contents of a `readback` buffer.
    fn readback(&self, resource: ResourceId) -> Option<&[u8]>;
}

impl FrameResults for () {
    fn shaded(&self) -> Vec<ShadedRow> {
        Vec::new()
    }

    fn readback(&self, _: ResourceId) -> Option<&[u8]> {
        None
    }
}
