//! Private targets and buffers: their declarations, lifetimes and budget.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use framewright_compiler::graph::ImageInfo;
use framewright_schema::{Code, Diagnostic, Format, Limits, Location, SampleType};
use rustc_hash::FxHashMap;

use super::{BufferShape, Extent, ImageShape, Shape, Source, View, frame::FrameInfo, view::MOST_MIPS};
use crate::assets::{ImageKind, bad_declaration, require};

/// After this many frames without a mention, a resource declared in `render` gives up its memory.
const UNUSED_FRAMES: u64 = 120;
pub(super) const LONGEST_NAME: usize = 256;

/// Names a private resource while its declaration is unchanged. An id is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(pub u32);

/// The fields of `ctx.target`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TargetDesc {
    /// The format of each texel.
    pub format: Format,
    /// Of the camera's size; 1 if there is no `size` either.
    pub scale: Option<f64>,
    /// A fixed width and height.
    pub size: Option<[u32; 2]>,
    /// Makes a target of fixed size a volume.
    pub depth: Option<u32>,
    /// Makes it an array.
    pub layers: Option<u32>,
    /// Clamped to what fits.
    pub mips: u32,
    /// What it holds until it is written: by default zero, or the far plane for depth.
    pub clear: Option<[f64; 4]>,
    /// Whether last frame's contents stay readable.
    pub history: bool,
    /// Whether its contents carry over from frame to frame.
    pub persistent: bool,
    /// Whether each camera has its own.
    pub per_camera: bool,
    /// Whether any feature can name it.
    pub shared: bool,
}

impl Default for TargetDesc {
    fn default() -> Self {
        Self {
            format: Format::Rgba16Float,
            scale: None,
            size: None,
            depth: None,
            layers: None,
            mips: 1,
            clear: None,
            history: false,
            persistent: false,
            per_camera: true,
            shared: false,
        }
    }
}

/// The fields of `ctx.buffer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferDesc {
    /// In bytes.
    pub size: u32,
    /// Whether its contents carry over from frame to frame.
    pub persistent: bool,
    /// Whether each camera has its own.
    pub per_camera: bool,
    /// Whether any feature can name it.
    pub shared: bool,
    /// Whether its contents are copied to the CPU.
    pub readback: bool,
}

impl Default for BufferDesc {
    fn default() -> Self {
        Self { size: 4, persistent: false, per_camera: true, shared: false, readback: false }
    }
}

/// A target's or a buffer's declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResourceDesc {
    /// A target.
    Target(TargetDesc),
    /// A buffer.
    Buffer(BufferDesc),
}

impl From<TargetDesc> for ResourceDesc {
    fn from(target: TargetDesc) -> Self {
        Self::Target(target)
    }
}

impl From<BufferDesc> for ResourceDesc {
    fn from(buffer: BufferDesc) -> Self {
        Self::Buffer(buffer)
    }
}

/// A checked private resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// Changes when its declaration does.
    pub id: ResourceId,
    /// Its name within its feature.
    pub name: Arc<str>,
    /// Its format and size.
    pub shape: Shape,
    /// What it holds until it is written; `None` is zero, or the far plane for depth.
    pub clear: Option<[f64; 4]>,
    /// Whether its contents carry over from frame to frame.
    pub persistent: bool,
    /// Whether any feature can name it.
    pub shared: bool,
    /// Whether its contents are copied to the CPU.
    pub readback: bool,
    /// Where it was declared.
    pub location: Option<Location>,
    handle: u32,
}

impl TargetDesc {
    fn shape(&self, frame: &FrameInfo) -> Result<ImageShape, Diagnostic> {
        let Self { format, scale, size, depth, layers, mips, clear, history, persistent, per_camera, .. } = *self;
        require!(scale.is_none() || size.is_none(), "give a target a `scale` or a `size`, not both");
        require!(scale.is_none_or(|scale| scale > 0.0 && scale.is_finite()), "`scale` takes a number above 0");
        require!(size.is_some() || per_camera, "a target with `perCamera = false` needs a `size`");
        require!(depth.is_none() || size.is_some(), "a 3D target needs a fixed `size`");
        require!(depth.is_none() || layers.is_none(), "a 3D target cannot have `layers`");
        require!(depth.is_none() || !format.is_depth(), "a 3D target cannot have a depth format");
        require!(!(history && persistent), "a target is either `history` or `persistent`; pick one");
        require!(mips > 0, "`mips` takes \"all\" or a count of 1 or more");
        let most = frame.device.layers;
        require!(layers.is_none_or(|layers| (1..=most).contains(&layers)), "`layers` takes a count from 1 to {most}");
        let values = clear.unwrap_or_default();
        require!(values.iter().all(|value| value.is_finite()), "`clear` takes finite numbers");
        require!(!format.is_depth() || (0.0..=1.0).contains(&values[0]), "a depth target's `clear` is from 0 to 1");
        if format.is_integer() {
            let bits = if format == Format::Rgb10a2Uint { 10 } else { format.texel_bytes() * 8 / format.components() };
            let count = f64::from(bits).exp2();
            let least = if format.sample_type() == SampleType::Sint { -count / 2.0 } else { 0.0 };
            let most = least + count - 1.0;
            require!(
                values.iter().all(|value| value.fract() == 0.0 && (least..=most).contains(value)),
                "a `{format}` target's `clear` takes whole numbers from {least} to {most}"
            );
        }
        let support = frame.device.support(format);
        require!(
            support.sampled && (support.attachment || support.storage),
            "this device cannot write `{format}`; `rgba8unorm`, `rgba16float`, `r32uint` and `depth16unorm` always work"
        );
        let fixed = size.map(|[width, height]| Extent::Fixed([width, height, depth.unwrap_or(1)]));
        Ok(ImageShape {
            format,
            kind: depth.map(|_| ImageKind::D3).or(layers.map(|_| ImageKind::Array)).unwrap_or(ImageKind::D2),
            extent: fixed.unwrap_or(Extent::Scaled(scale.unwrap_or(1.0))),
            layers: layers.unwrap_or(1),
            mips: mips.min(MOST_MIPS),
            per_camera,
            history,
        })
    }
}

impl BufferDesc {
    fn shape(&self, frame: &FrameInfo) -> Result<BufferShape, Diagnostic> {
        let (Self { size, per_camera, readback, .. }, most) = (*self, frame.device.buffer_bytes);
        require!(
            (4..=most).contains(&size) && size.is_multiple_of(4),
            "a buffer's `size` takes a multiple of 4 bytes from 4 to {most}, but got {size}"
        );
        require!(!(readback && per_camera), "a `readback` buffer needs `perCamera = false`");
        Ok(BufferShape { size, per_camera })
    }
}

impl Resource {
    /// All of it.
    pub fn view(&self) -> View {
        View::whole(Source::Resource(self.id), self.shape)
    }

    /// Its memory for all of the frame's cameras, unless it is too large for one of them.
    fn bytes(&self, frame: &FrameInfo, limits: &Limits) -> Result<u64, Diagnostic> {
        let copies = if self.shape.per_camera() { frame.cameras.len().max(1) } else { 1 };
        let image = match self.shape {
            Shape::Image(image) => image,
            Shape::Buffer(buffer) => return Ok(u64::from(buffer.size) * copies as u64),
            Shape::Unknown => return Ok(0),
        };
        let device = if image.kind == ImageKind::D3 { frame.device.image_side_3d } else { frame.device.image_side };
        let most = limits.image_side.min(device);
        (0..copies).try_fold(0_u64, |total, index| {
            let camera = frame.cameras.get(index).map_or([1, 1], |camera| camera.size);
            let info @ ImageInfo { size, .. } = image.desc().resolve(camera);
            require!(
                size.iter().all(|side| (1..=most).contains(side)),
                "`{}` would be {}×{}×{}; each side of this target takes 1 to {most} pixels",
                self.name,
                size[0],
                size[1],
                size[2]
            );
            Ok(total.saturating_add(info.texel_bytes().saturating_mul(1 + u64::from(image.history))))
        })
    }
}

struct Entry {
    desc: ResourceDesc,
    resource: Resource,
    live: bool,
    /// The frame of its last mention, if it can expire.
    mentioned: Option<u64>,
}

/// What a list's resources are checked against.
#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    pub frame: &'a FrameInfo,
    pub limits: &'a Limits,
}

/// One list's resources by name. A script holds handles, which outlive a redeclaration and an expiry.
#[derive(Default)]
pub(crate) struct Resources {
    entries: FxHashMap<u32, Entry>,
    handles: FxHashMap<Arc<str>, u32>,
    next_handle: u32,
    /// Includes any that was redeclared this frame, which earlier passes still name.
    live: Vec<Resource>,
    frames: u64,
    bytes: u64,
    /// What the feature's textures take of the same budget.
    pub texture_bytes: u64,
}

impl Resources {
    pub fn live(&self) -> &[Resource] {
        &self.live
    }

    /// Drops what was replaced or has expired, and measures the rest for this frame's cameras.
    pub fn begin_frame(&mut self, budget: Budget<'_>) -> Result<(), Diagnostic> {
        self.frames += 1;
        self.live.retain(|resource| {
            let entry = self.entries.get_mut(&resource.handle).filter(|entry| entry.resource.id == resource.id);
            entry.is_some_and(|entry| {
                entry.live = entry.mentioned.is_none_or(|frame| self.frames - frame <= UNUSED_FRAMES);
                entry.live
            })
        });
        self.bytes = self.live.iter().try_fold(0_u64, |total, resource| {
            let stop =
                |error: Diagnostic| Diagnostic::new(Code::ScriptLimit, error.message).at(resource.location.clone());
            Ok::<_, Diagnostic>(total.saturating_add(resource.bytes(budget.frame, budget.limits).map_err(stop)?))
        })?;
        self.check_budget(0, budget.limits)
    }

    /// Fails unless the feature's GPU memory has room for `more` bytes.
    pub fn check_budget(&self, more: u64, limits: &Limits) -> Result<(), Diagnostic> {
        let (total, most) =
            (self.bytes.saturating_add(more).saturating_add(self.texture_bytes), limits.feature_gpu_bytes);
        if total <= most {
            return Ok(());
        }
        let message =
            format!("its targets, buffers and textures need {} MiB; the limit is {} MiB", total >> 20, most >> 20);
        Err(Diagnostic::new(Code::ScriptLimit, message))
    }

    /// The handle of the resource called `name`, which now has this declaration. Unless it is `lasting`, persistent or
    /// shared, it lives only while it is mentioned.
    pub fn declare(
        &mut self,
        name: &str,
        desc: ResourceDesc,
        lasting: bool,
        location: impl FnOnce() -> Option<Location>,
        budget: Budget<'_>,
    ) -> Result<u32, Diagnostic> {
        let known = self.handles.get(name).copied();
        let old = known.and_then(|handle| self.entries.get(&handle));
        if let Some(handle) = known.filter(|_| old.is_some_and(|old| old.desc == desc)) {
            return self.view(handle, budget).map(|_| handle);
        }
        let lasting = lasting || old.is_some_and(|old| old.mentioned.is_none());
        require!((1..=LONGEST_NAME).contains(&name.len()), "`name` takes 1 to {LONGEST_NAME} bytes of text");
        let (shape, clear, persistent, shared, readback) = match desc {
            ResourceDesc::Target(it) => (it.shape(budget.frame)?.into(), it.clear, it.persistent, it.shared, false),
            ResourceDesc::Buffer(it) => (it.shape(budget.frame)?.into(), None, it.persistent, it.shared, it.readback),
        };
        let (id, handle, location) = (ResourceId(0), known.unwrap_or(self.next_handle), location());
        let resource = Resource { id, name: name.into(), shape, clear, persistent, shared, readback, location, handle };
        let resource = self.bring_to_life(resource, budget)?;
        // Expired names are remembered so that old handles keep working, but not without bound.
        if self.entries.len() >= 2 * budget.limits.feature_objects {
            self.entries.retain(|_, entry| entry.live);
            self.handles.retain(|_, handle| self.entries.contains_key(handle));
        }
        self.next_handle += u32::from(known.is_none());
        self.handles.insert(resource.name.clone(), handle);
        let mentioned = (!(lasting || persistent || shared)).then_some(self.frames);
        self.entries.insert(handle, Entry { desc, resource, live: true, mentioned });
        Ok(handle)
    }

    /// The resource behind a handle. This counts as a mention.
    pub fn get(&mut self, handle: u32, budget: Budget<'_>) -> Result<&Resource, Diagnostic> {
        self.view(handle, budget)?;
        Ok(&self.entries[&handle].resource)
    }

    /// As [`Resources::get`], in one look-up.
    #[inline(always)]
    pub fn view(&mut self, handle: u32, budget: Budget<'_>) -> Result<View, Diagnostic> {
        match self.entries.get_mut(&handle) {
            Some(entry) if entry.live => {
                entry.mentioned = entry.mentioned.map(|_| self.frames);
                Ok(entry.resource.view())
            }
            _ => self.revive(handle, budget),
        }
    }

    #[cold]
    fn revive(&mut self, handle: u32, budget: Budget<'_>) -> Result<View, Diagnostic> {
        let expired = self.entries.get(&handle).map(|entry| (entry.desc, entry.resource.clone()));
        let (desc, resource) = expired.ok_or_else(|| {
            bad_declaration("this handle went unused for too long; declare its resource in `setup`, or again".into())
        })?;
        let resource = self.bring_to_life(resource, budget)?;
        let view = resource.view();
        self.entries.insert(handle, Entry { desc, resource, live: true, mentioned: Some(self.frames) });
        Ok(view)
    }

    /// Those that other features can name.
    pub fn shared(&self) -> impl Iterator<Item = &Resource> {
        let is_current = |resource: &&Resource| {
            self.entries.get(&resource.handle).is_some_and(|entry| entry.resource.id == resource.id)
        };
        self.live.iter().filter(|resource| resource.shared).filter(is_current)
    }

    fn bring_to_life(
        &mut self,
        mut resource: Resource,
        Budget { frame, limits }: Budget<'_>,
    ) -> Result<Resource, Diagnostic> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let bytes = resource.bytes(frame, limits)?;
        self.check_budget(bytes, limits)?;
        if self.live.len() >= limits.feature_objects {
            let message = format!("it declares more than {} targets and buffers", limits.feature_objects);
            return Err(Diagnostic::new(Code::ScriptLimit, message));
        }
        resource.id = ResourceId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        self.bytes += bytes;
        self.live.push(resource.clone());
        Ok(resource)
    }
}
