//! One frame's cameras, resources and passes, as flat arrays that are reused.

use framewright_schema::Format;

use super::{
    Camera, CameraMask, Handover, Import, Layout, Pass, PassBuilder, PassId, PassKind, Queue, Raw, Resource,
    ResourceId, Scope, Shape, Span, State, Usage, Use,
    retained::{Retained, Stamp},
};

/// Two images that take turns, so that one holds what the other held at the end of the frame before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct History {
    /// This frame's, which starts as its clear value.
    pub current: ResourceId,
    /// Last frame's, which passes can sample and copy. It is the clear value on the first frame, after a frame that did
    /// not declare it, and after a change of size or format.
    pub previous: ResourceId,
}

/// The state of an image that an executor owns, between frames. Import it with this as both its entry and its exit.
pub const fn resting(format: Format) -> State {
    State::readable(if format.is_depth() { Layout::DEPTH_STENCIL_READ_ONLY } else { Layout::SHADER_READ_ONLY })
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
    /// Each with the index of its use.
    raws: Vec<(u32, Raw)>,
    histories: Vec<History>,
    resets: Vec<History>,
    /// Only for the cameras that have one set.
    render_sizes: Vec<(usize, [u32; 2])>,
    /// The imports that are no output for some cameras.
    unwanted: Vec<(ResourceId, CameraMask)>,
    /// Each pass that is fused, with the pass whose draw does its work. They are in order.
    fused: Vec<(PassId, PassId)>,
    /// Each pass that others are fused into, with the uses that it was declared with.
    own_uses: Vec<(PassId, Span)>,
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
        self.raws.clear();
        self.histories.clear();
        self.resets.clear();
        self.render_sizes.clear();
        self.unwanted.clear();
        self.fused.clear();
        self.own_uses.clear();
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

    /// Sets how much of a camera's size its [dynamic](super::Size::Dynamic) images have this frame. It can change every
    /// frame with no new plan and no allocation. Frame-wide images follow camera 0.
    pub fn set_render_size(&mut self, camera: usize, size: [u32; 2]) {
        self.render_sizes.retain(|&(other, _)| other != camera);
        self.render_sizes.push((camera, size));
    }

    /// Adds an image that outlives the frame, with last frame's contents beside this frame's. The executor makes both
    /// and swaps them, so neither is bound. It knows them again by their name and their camera's.
    pub fn history(&mut self, name: &str, image: Resource) -> History {
        let rest = if let Shape::Image(desc) = image.shape { resting(desc.format) } else { State::UNDEFINED };
        let current =
            self.resource(name, Resource { import: Some(Import { entry: State::UNDEFINED, exit: rest }), ..image });
        let previous = self.resource(name, image.imported(rest, rest));
        const SUFFIX: &str = " (previous)";
        self.names.push_str(SUFFIX);
        self.resource_names[previous.index()].len += SUFFIX.len() as u32;
        *self.histories.push_mut(History { current, previous })
    }

    /// Makes this frame a history's first, as after a camera cut: its previous image is clear.
    pub fn reset_history(&mut self, history: History) {
        self.resets.push(history);
    }

    /// Adds an image, a buffer or an acceleration structure.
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
            multiview: false,
            grain: 0,
            margin: 0,
            cameras: CameraMask::MAX,
            idle: 0,
            empty: 0,
            failed: 0,
            spared: 0,
            bounds: None,
            tag: 0,
            name,
            uses: Span { start: self.uses.len() as u32, len: 0 },
            handovers: Span { start: self.handovers.len() as u32, len: 0 },
        });
        PassBuilder { id, pass, uses: &mut self.uses, raws: &mut self.raws }
    }

    /// Adds a copy of the pass that was added last, which is quicker than declaring it again. There is none if that
    /// pass has since lost its uses to [`Declarations::fail`], or if any have been fused.
    #[inline(always)]
    pub fn repeat(&mut self) -> Option<PassBuilder<'_>> {
        let id = PassId(self.passes.len() as u32);
        let last =
            *self.passes.last().filter(|last| last.uses.range().end == self.uses.len() && self.fused.is_empty())?;
        Some(PassBuilder { id, pass: self.passes.push_mut(last), uses: &mut self.uses, raws: &mut self.raws })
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

    /// Adds a [`PassKind::RayTracing`] pass.
    #[inline]
    pub fn ray_tracing(&mut self, name: &str) -> PassBuilder<'_> {
        self.pass(name, PassKind::RayTracing)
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
            (pass.kind, pass.failed, pass.bounds) = (PassKind::Compute, CameraMask::MAX, None);
            (pass.queue, pass.secondary, pass.multiview) = (Queue::Graphics, false, false);
            (pass.uses.len, pass.handovers.len, pass.grain) = (0, 0, 0);
        }
    }

    /// Adds to the cameras for which a pass [cannot run](Pass::failed).
    pub fn fail_for(&mut self, pass: PassId, cameras: CameraMask) {
        if let Some(pass) = self.passes.get_mut(pass.index()) {
            pass.failed |= cameras;
        }
    }

    /// Makes a resource that is declared already an import, or a transient.
    pub fn set_import(&mut self, resource: ResourceId, import: Option<Import>) {
        self.resources.get_mut(resource.index()).into_iter().for_each(|resource| resource.import = import);
    }

    /// Says that nobody needs an import after this frame, for these cameras. Passes that only feed it are then culled,
    /// and it ends the frame undefined. One for the whole frame counts as camera 0's.
    pub fn set_unwanted(&mut self, resource: ResourceId, cameras: CameraMask) {
        self.unwanted.push((resource, cameras));
    }

    /// Spares a pass, because the imports that it writes still hold its result from an earlier frame.
    pub fn cache(&mut self, pass: PassId) {
        self.passes.get_mut(pass.index()).into_iter().for_each(|pass| pass.spared = pass.runs());
    }

    /// Has the last pass of `run` do the work of them all, with `uses` in place of its own. What the others write must
    /// be read by none but later passes of the run. Runs are given in the order of the frame.
    pub fn fuse(&mut self, run: &[PassId], uses: impl IntoIterator<Item = Use>) {
        let Some((&last, others)) = run.split_last().filter(|(last, _)| last.index() < self.passes.len()) else {
            return;
        };
        for &other in others {
            self.cache(other);
            self.fused.push((other, last));
        }
        let start = self.uses.len();
        self.uses.extend(uses);
        let own = std::mem::replace(&mut self.passes[last.index()].uses, Span::between(start, self.uses.len()));
        self.own_uses.push((last, own));
    }

    /// Undoes every [`Declarations::fuse`].
    pub fn unfuse(&mut self) {
        self.own_uses.drain(..).for_each(|(pass, uses)| self.passes[pass.index()].uses = uses);
        for (pass, _) in self.fused.drain(..) {
            self.passes.get_mut(pass.index()).into_iter().for_each(|pass| pass.spared = 0);
        }
    }

    /// Each pass that is fused, with the pass whose draw does its work.
    #[inline]
    pub fn fused(&self) -> &[(PassId, PassId)] {
        &self.fused
    }

    /// The uses that a pass was declared with, even if others have since been fused into it.
    pub fn own_uses(&self, pass: PassId) -> &[Use] {
        match self.own_uses.binary_search_by_key(&pass, |&(pass, _)| pass) {
            Ok(index) => self.own_uses[index].1.of(&self.uses),
            Err(_) => self.passes.get(pass.index()).map_or(&[], |pass| self.uses(pass)),
        }
    }

    /// What was given to [`Declarations::set_unwanted`].
    #[inline]
    pub fn unwanted(&self) -> &[(ResourceId, CameraMask)] {
        &self.unwanted
    }

    /// The cameras, in the order that they are drawn.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The cameras that were given a [render size](Declarations::set_render_size), each with that size.
    #[inline]
    pub fn render_sizes(&self) -> &[(usize, [u32; 2])] {
        &self.render_sizes
    }

    /// A camera's [render size](Declarations::set_render_size), which is its size unless one was set.
    pub fn render_size(&self, camera: usize) -> [u32; 2] {
        let set = self.render_sizes.iter().find(|&&(other, _)| other == camera).map(|&(_, size)| size);
        set.unwrap_or_else(|| self.camera_size(camera))
    }

    /// A camera that is not there counts as one pixel.
    #[inline]
    pub(super) fn camera_size(&self, camera: usize) -> [u32; 2] {
        self.cameras.get(camera).map_or([1, 1], |camera| camera.size)
    }

    /// The width, height and depth of the part of an image's mip that holds a camera's picture this frame. That is all
    /// of the mip unless the image is [dynamic](super::Size::Dynamic).
    #[inline(always)]
    pub fn area(&self, resource: ResourceId, camera: usize, mip: u8) -> Option<[u32; 3]> {
        let resource = self.resources().get(resource.index())?;
        let Shape::Image(desc) = &resource.shape else { return None };
        let whole = || desc.resolve(self.camera_size(camera));
        let drawn = || desc.resolve(self.render_size(if resource.per_camera { camera } else { 0 }));
        let drawn = if resource.is_dynamic() { drawn() } else { whole() };
        // Counting mips is most of the work.
        Some(if mip == 0 { drawn.mip_size(0) } else { drawn.mip_size(mip.min(whole().mips.saturating_sub(1))) })
    }

    /// The pairs of images that [`Declarations::history`] added.
    #[inline]
    pub fn histories(&self) -> &[History] {
        &self.histories
    }

    /// Whether [`Declarations::reset_history`] was called for this history.
    pub fn is_reset(&self, history: &History) -> bool {
        self.resets.contains(history)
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

    /// What describes the raw uses of a pass, each with the position of its use.
    pub fn raws(&self, pass: &Pass) -> impl Iterator<Item = (usize, Raw)> {
        let (uses, first) = (pass.uses.range(), self.raws.partition_point(|&(used, _)| used < pass.uses.start));
        let own = self.raws[first..].iter().take_while(move |&&(used, _)| (used as usize) < uses.end);
        own.map(move |&(used, raw)| (used as usize - uses.start, raw))
    }

    #[inline]
    pub(super) fn has_raws(&self) -> bool {
        !self.raws.is_empty()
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
