//! The native passes and the cuts that a frame declares.

use std::ffi::{c_char, c_void};

use framewright_vulkan::{
    Progress,
    graph::{Aabb, Declarations, Handover, PassKind, Scope},
};

use crate::{boundary::*, uses::declared_use, vulkan_names::*, *};

/// The commands that a native pass records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwPassKind(pub u32);

impl FwPassKind {
    /// Draws.
    pub const GRAPHICS: Self = Self(0);
    /// Dispatches, and builds of acceleration structures.
    pub const COMPUTE: Self = Self(1);
    /// Copies, blits and clears.
    pub const TRANSFER: Self = Self(2);
    /// Traces rays with a ray tracing pipeline.
    pub const RAY_TRACING: Self = Self(3);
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

    fn get(self) -> Outcome<Scope> {
        choice::<Self, _>(self.0, &[Scope::EachCamera, Scope::Before, Scope::After])
    }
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
    /// Called once for each camera that it runs for, on the thread that records its segment. With null, only its
    /// attachments are cleared.
    pub record: FwRecordFn,
    /// Passed to it.
    pub user: *mut c_void,
    /// The queue that a compute or transfer pass asks for. If that was not lent, it runs on the graphics queue.
    pub queue: FwQueue,
    /// Set if a graphics pass draws only through `fw_split_pass`.
    pub secondary: VkBool32,
    /// Bit n says that it is known to change nothing for camera n. The reference frame runs it all the same.
    pub idle_cameras: u64,
    /// Bit n says that it has nothing to draw or dispatch for camera n.
    pub empty_cameras: u64,
    /// Bit n says that it cannot run for camera n.
    pub failed_cameras: u64,
    /// Set if each layer of a graphics pass's attachments is a view.
    pub multiview: VkBool32,
    /// Pixels that are added to each side of the rectangle of its bounds.
    pub margin: u16,
    /// Unless 0, its work on a pixel changes only that pixel of what it writes, so its scissor shrinks to what its readers
    /// need. It works in squares of this many pixels a side. A compute pass then covers its scissor.
    pub grain: u16,
    /// Set if the imports that it writes still hold its result from an earlier frame, so that it need not run.
    pub cached: VkBool32,
}

/// An import that the host uses at a cut. A state that names no stage stands for any use at all.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwCutUse {
    /// `sizeof(FwCutUse)`.
    pub size: usize,
    /// The import.
    pub resource: FwResource,
    /// Set if the host has held it all along, and fills it now. `give` then does not count.
    pub fills: VkBool32,
    /// The state that the host gets it in.
    pub give: FwState,
    /// The state that it comes back in.
    pub take: FwState,
}

/// A point at which recording stops for the host's own work. Nothing merges or moves across it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwCut {
    /// `sizeof(FwCut)`.
    pub size: usize,
    /// For dumps and messages.
    pub name: *const c_char,
    /// When it comes.
    pub scope: FwScope,
    /// Bit n leaves camera n out.
    pub skipped_cameras: u64,
    /// What the host uses there.
    pub uses: *const FwCutUse,
    /// How many.
    pub use_count: usize,
    /// Given back in `FwProgress`.
    pub user: *mut c_void,
}

/// Where recording has stopped.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwProgress {
    /// `sizeof(FwProgress)`.
    pub size: usize,
    /// Set at a cut of the host's, and unset at the end of the frame.
    pub at_cut: VkBool32,
    /// The cut's camera, or 0 if it comes once a frame.
    pub camera: usize,
    /// The cut's `user`.
    pub user: *mut c_void,
}

versioned!(FwNativePass grew at queue, FwCutUse, FwCut, FwProgress);

impl FwProgress {
    #[doc(hidden)]
    pub fn new(progress: Progress, frame: &Declarations, recorders: &[Recorder]) -> Self {
        let Progress::Cut { pass, camera } = progress else { return Self::default() };
        let recorder = frame.passes().get(pass.index()).and_then(|pass| recorders.get(pass.tag as usize));
        let user = recorder.map_or(std::ptr::null_mut(), |recorder| recorder.user.get());
        Self { at_cut: 1, camera: camera.unwrap_or(0), user, ..Self::default() }
    }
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
            let kinds = [PassKind::Graphics, PassKind::Compute, PassKind::Transfer, PassKind::RayTracing];
            let (kind, scope, queue) =
                (choice::<FwPassKind, _>(pass.kind.0, &kinds)?, pass.scope.get()?, pass.queue.get()?);
            let declared = frame.graph().pass(name, kind).scope(scope).queue(queue).tag(recorders.len() as u64);
            let declared = declared.cameras(!pass.skipped_cameras).idle(pass.idle_cameras).empty(pass.empty_cameras);
            let declared = declared.failed(pass.failed_cameras).bounds(pass.bounds.as_ref().map(Aabb::from));
            let declared = declared.margin(pass.margin).pixelwise(pass.grain);
            let declared = if pass.keep != 0 { declared.keep() } else { declared };
            let declared = if pass.secondary != 0 { declared.secondary() } else { declared };
            let mut declared = if pass.multiview != 0 { declared.multiview() } else { declared };
            for (used, raw) in uses {
                declared = if used.usage.is_raw() { declared.uses_raw(used, raw) } else { declared.uses(used) };
            }
            let id = declared.id();
            if pass.cached != 0 {
                frame.graph().cache(id);
            }
            recorders.push(Recorder { record: pass.record, user: User(pass.user) });
            Ok(())
        })
    }
}

/// Adds a cut, after the passes and phases that are declared so far.
///
/// Ownership: `cut` is copied.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_cut(graph: *mut FwGraph<'_>, cut: *const FwCut) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |FwGraph { frame, recorders, .. }| {
            let cut = read(cut)?;
            let handovers = read_each(cut.uses, cut.use_count, |given| {
                let give = (given.fills == 0).then_some(given.give.into());
                Ok(Handover { resource: resource_id(given.resource)?, give, take: given.take.into() })
            })?;
            let (name, scope) = (text(cut.name, "name")?, cut.scope.get()?);
            frame.graph().cut(name, &handovers).scope(scope).cameras(!cut.skipped_cameras).tag(recorders.len() as u64);
            recorders.push(Recorder { record: None, user: User(cut.user) });
            Ok(())
        })
    }
}
