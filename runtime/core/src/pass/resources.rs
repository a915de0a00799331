//! The private targets and buffers of one feature, or of the host: how long each lives, and what they may cost.
//!
//! A script holds a *handle*, which stands for a name. The resource behind it has an *id*, which changes whenever the
//! name is declared differently. The renderer keeps memory by id, so a new id means new contents.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use framewright_compiler::graph::{ImageInfo, ImageKind};
use framewright_schema::{Code, Diagnostic, Limits, Location, unknown_name};
use rustc_hash::FxHashMap;

use super::{ResourceDesc, ResourceId, Shape, Source, View, frame::FrameInfo};
use crate::assets::{bad_declaration, require};

/// After this many frames without a mention, a resource declared in `render` gives up its memory.
const UNUSED_FRAMES: u64 = 120;
pub(super) const LONGEST_NAME: usize = 256;

/// A checked private resource.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Resource {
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
        let device =
            if image.desc.kind == ImageKind::D3 { frame.device.image_side_3d } else { frame.device.image_side };
        let most = limits.image_side.min(device);
        (0..copies).try_fold(0_u64, |total, index| {
            let camera = frame.cameras.get(index).map_or([1, 1], |camera| camera.size);
            let info @ ImageInfo { size, .. } = image.desc.resolve(camera);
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
    /// What a host has given names to, beside what it declared here.
    pub others: FxHashMap<String, View>,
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

    /// The resource that was declared under `name`. This counts as a mention.
    pub fn named(&mut self, name: &str, budget: Budget<'_>) -> Result<View, Diagnostic> {
        if let Some(&view) = self.others.get(name) {
            return Ok(view);
        }
        let handle = self.handles.get(name).copied().ok_or_else(|| {
            let mut names: Vec<&str> = self.handles.keys().map(|name| &**name).collect();
            names.extend(self.others.keys().map(String::as_str));
            names.sort_unstable();
            bad_declaration(unknown_name("target", name, names))
        })?;
        self.view(handle, budget)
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
