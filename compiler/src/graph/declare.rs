//! One frame's cameras, resources and passes, as flat arrays that are reused.

use super::{
    Aabb, Camera, PassId, Queue, Resource, ResourceId, Span, State, Usage, Use,
    retained::{Retained, Stamp},
};

/// The most cameras in one frame.
pub const MAX_CAMERAS: usize = CameraMask::BITS as usize;

/// Bit `n` stands for camera `n`. A pass that is not per camera uses bit 0.
pub type CameraMask = u64;

/// The commands that a pass records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassKind {
    /// Draws, inside a render pass that the plan opens.
    Graphics,
    /// Dispatches.
    Compute,
    /// Copies, blits and clears.
    Transfer,
    /// None: recording stops here for the host's own work. Nothing merges or moves across it.
    Cut,
}

/// When in the frame a pass runs. Within a scope, passes take effect in the order declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Once, ahead of the cameras.
    Before,
    /// For each camera in turn.
    EachCamera,
    /// Once, after the cameras.
    After,
}

/// An imported resource that the host uses at a cut point. A state that names no stage stands for any use at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handover {
    /// The import.
    pub resource: ResourceId,
    /// The state to leave it in. `None` is for one that the host has held all along, and fills now.
    pub give: Option<State>,
    /// The state that it comes back in.
    pub take: State,
}

/// A declared pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    /// What it records.
    pub kind: PassKind,
    /// When it runs.
    pub scope: Scope,
    /// It has effects that the graph cannot see, so it is never culled and keeps its order among such passes
    /// of its queue.
    pub keep: bool,
    /// The queue that it asks for. On a device without that queue, it runs on the graphics queue.
    pub queue: Queue,
    /// It draws only from secondary command buffers, so that several threads can record it.
    pub secondary: bool,
    /// The cameras that it runs for.
    pub cameras: CameraMask,
    /// The cameras for which it is known to change nothing.
    pub idle: CameraMask,
    /// The cameras for which it has nothing to draw or dispatch.
    pub empty: CameraMask,
    /// The cameras for which it cannot run.
    pub failed: CameraMask,
    /// A box in world space, outside which it changes nothing.
    pub bounds: Option<Aabb>,
    /// The caller's own number, handed back when the pass is recorded.
    pub tag: u64,
    pub(super) name: Span,
    pub(super) uses: Span,
    pub(super) handovers: Span,
}

/// The input of the compiler. Clear it and fill it again each frame: once grown, it does not allocate.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    cameras: Vec<Camera>,
    camera_names: Vec<Span>,
    resources: Retained<Resource>,
    resource_names: Vec<Span>,
    passes: Vec<Pass>,
    uses: Vec<Use>,
    handovers: Vec<Handover>,
    names: String,
    threads: usize,
}

impl Declarations {
    /// Forgets the frame and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.cameras.clear();
        self.camera_names.clear();
        self.resources.clear();
        self.resource_names.clear();
        self.passes.clear();
        self.uses.clear();
        self.handovers.clear();
        self.names.clear();
        self.threads = 0;
    }

    /// Splits the frame into segments that give this many threads about the same number of passes to record.
    #[inline]
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    /// How many threads the frame is split for. It is 1 unless it was [set](Declarations::set_threads).
    #[inline]
    pub fn threads(&self) -> usize {
        self.threads.max(1)
    }

    /// Adds a camera and gives its number.
    #[inline]
    pub fn camera(&mut self, name: &str, camera: Camera) -> usize {
        let name = self.store_name(name);
        self.camera_names.push(name);
        self.cameras.push(camera);
        self.cameras.len() - 1
    }

    /// Adds an image or a buffer.
    #[inline(always)]
    pub fn resource(&mut self, name: &str, resource: Resource) -> ResourceId {
        let name = self.store_name(name);
        self.resource_names.push(name);
        self.resources.push(resource);
        ResourceId(self.resource_names.len() as u32 - 1)
    }

    /// Adds a pass that runs for every camera.
    #[inline]
    pub fn pass(&mut self, name: &str, kind: PassKind) -> PassBuilder<'_> {
        let name = self.store_name(name);
        let id = PassId(self.passes.len() as u32);
        let pass = self.passes.push_mut(Pass {
            kind,
            scope: Scope::EachCamera,
            keep: kind == PassKind::Cut,
            queue: Queue::Graphics,
            secondary: false,
            cameras: CameraMask::MAX,
            idle: 0,
            empty: 0,
            failed: 0,
            bounds: None,
            tag: 0,
            name,
            uses: Span { start: self.uses.len() as u32, len: 0 },
            handovers: Span { start: self.handovers.len() as u32, len: 0 },
        });
        PassBuilder { id, pass, uses: &mut self.uses }
    }

    /// Adds a [`PassKind::Graphics`] pass.
    #[inline]
    pub fn graphics(&mut self, name: &str) -> PassBuilder<'_> {
        self.pass(name, PassKind::Graphics)
    }

    /// Adds a [`PassKind::Compute`] pass.
    #[inline]
    pub fn compute(&mut self, name: &str) -> PassBuilder<'_> {
        self.pass(name, PassKind::Compute)
    }

    /// Adds a [`PassKind::Transfer`] pass.
    #[inline]
    pub fn transfer(&mut self, name: &str) -> PassBuilder<'_> {
        self.pass(name, PassKind::Transfer)
    }

    /// Adds a [`PassKind::Cut`], at which the host uses these imports.
    pub fn cut(&mut self, name: &str, handovers: &[Handover]) -> PassBuilder<'_> {
        let start = self.handovers.len();
        self.handovers.extend_from_slice(handovers);
        let mut builder = self.pass(name, PassKind::Cut);
        builder.pass.handovers = Span::between(start, start + handovers.len());
        for handover in handovers {
            let host = Use::new(handover.resource, Usage::Host);
            builder = builder.uses(if handover.give.is_some() { host } else { host.overwrite() });
        }
        builder
    }

    /// Withdraws a pass that turned out not to work: it uses nothing, and has failed for every camera.
    pub fn fail(&mut self, pass: PassId) {
        if let Some(pass) = self.passes.get_mut(pass.index()) {
            // A graphics pass cannot be without attachments.
            (pass.kind, pass.failed, pass.bounds) = (PassKind::Compute, CameraMask::MAX, None);
            (pass.queue, pass.secondary) = (Queue::Graphics, false);
            (pass.uses.len, pass.handovers.len) = (0, 0);
        }
    }

    /// Adds to the cameras for which a pass [cannot run](Pass::failed).
    pub fn fail_for(&mut self, pass: PassId, cameras: CameraMask) {
        if let Some(pass) = self.passes.get_mut(pass.index()) {
            pass.failed |= cameras;
        }
    }

    /// The cameras, in the order that they are drawn.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The resources, indexed by [`ResourceId`].
    #[inline]
    pub fn resources(&self) -> &[Resource] {
        self.resources.as_slice()
    }

    pub(super) fn resources_stamp(&self) -> Stamp {
        self.resources.stamp()
    }

    /// The passes, indexed by [`PassId`].
    #[inline]
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// What a pass of these declarations uses, in the order declared.
    #[inline]
    pub fn uses(&self, pass: &Pass) -> &[Use] {
        self.uses.get(pass.uses.range()).unwrap_or_default()
    }

    /// What a cut hands over: one for each of its uses.
    pub fn handovers(&self, pass: &Pass) -> &[Handover] {
        self.handovers.get(pass.handovers.range()).unwrap_or_default()
    }

    /// The name of a camera.
    pub fn camera_name(&self, camera: usize) -> &str {
        self.name(self.camera_names.get(camera))
    }

    /// The name of a resource.
    pub fn resource_name(&self, resource: ResourceId) -> &str {
        self.name(self.resource_names.get(resource.index()))
    }

    /// The name of a pass.
    pub fn pass_name(&self, pass: PassId) -> &str {
        self.name(self.passes.get(pass.index()).map(|pass| &pass.name))
    }

    fn name(&self, span: Option<&Span>) -> &str {
        span.map_or("", |span| &self.names[span.range()])
    }

    /// Copying a short name is cheaper than hashing it, and names that change cannot pile up.
    #[inline]
    fn store_name(&mut self, name: &str) -> Span {
        let start = self.names.len();
        self.names.push_str(name);
        Span::between(start, self.names.len())
    }
}

/// Fills in the pass that was just added. The pass stands whether or not the result is used.
pub struct PassBuilder<'a> {
    id: PassId,
    pass: &'a mut Pass,
    uses: &'a mut Vec<Use>,
}

impl PassBuilder<'_> {
    /// Adds a use. A record callback finds it again by its position.
    #[inline]
    pub fn uses(self, used: Use) -> Self {
        self.uses.push(used);
        self.pass.uses.len += 1;
        self
    }

    /// Sets [`Pass::scope`].
    #[inline]
    pub fn scope(self, scope: Scope) -> Self {
        self.pass.scope = scope;
        self
    }

    /// Sets [`Pass::keep`].
    #[inline]
    pub fn keep(self) -> Self {
        self.pass.keep = true;
        self
    }

    /// Sets [`Pass::queue`]. The pass starts once its inputs are ready, and runs beside the passes that are declared
    /// between it and the first that needs one of its resources. It must declare all that it uses of the frame's work.
    #[inline]
    pub fn queue(self, queue: Queue) -> Self {
        self.pass.queue = queue;
        self
    }

    /// Sets [`Pass::secondary`].
    #[inline]
    pub fn secondary(self) -> Self {
        self.pass.secondary = true;
        self
    }

    /// Sets [`Pass::cameras`].
    #[inline]
    pub fn cameras(self, cameras: CameraMask) -> Self {
        self.pass.cameras = cameras;
        self
    }

    /// Sets [`Pass::idle`].
    #[inline]
    pub fn idle(self, cameras: CameraMask) -> Self {
        self.pass.idle = cameras;
        self
    }

    /// Sets [`Pass::empty`].
    #[inline]
    pub fn empty(self, cameras: CameraMask) -> Self {
        self.pass.empty = cameras;
        self
    }

    /// Sets [`Pass::failed`].
    #[inline]
    pub fn failed(self, cameras: CameraMask) -> Self {
        self.pass.failed = cameras;
        self
    }

    /// Sets [`Pass::bounds`]. Only for a graphics pass that keeps its attachments' contents and writes nothing else.
    #[inline]
    pub fn bounds(self, bounds: impl Into<Option<Aabb>>) -> Self {
        self.pass.bounds = bounds.into();
        self
    }

    /// Sets [`Pass::tag`].
    #[inline]
    pub fn tag(self, tag: u64) -> Self {
        self.pass.tag = tag;
        self
    }

    /// The pass.
    #[inline]
    pub fn id(&self) -> PassId {
        self.id
    }
}
