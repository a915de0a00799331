//! A frame's structure, which keys the plan: all of it but the values that change every frame.

use crate::graph::{
    Area, CameraMask, Contents, Declarations, Handover, History, Import, Memory, Options, Pass, PassKind, Physical,
    Queue, Queues, Raw, Resource, ResourceId, Scope, Shaders, Shape, Span, State, Use, retained::Stamp,
};

/// A run of passes that the plan treats as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Batch {
    /// The [`Pass::key`] that the next seven fields make.
    pub key: u64,
    pub kind: PassKind,
    pub scope: Scope,
    pub keep: bool,
    /// The queue that it asks for.
    pub queue: Queue,
    pub secondary: bool,
    pub multiview: bool,
    pub grain: u16,
    /// Whether it has handovers or raw uses, which most passes need not be compared for.
    pub has_states: bool,
    /// Whether it can hold more than one pass.
    pub open: bool,
    /// Whether its passes may have bounds.
    pub boundable: bool,
    /// The next batch differs only in textures that need no barrier. The two are in a plan or out of it together, so
    /// that the plan stands as they come into view and leave it.
    pub tied_to_next: bool,
    pub uses: Span,
    pub handovers: Span,
    pub raws: Span,
}

/// What a plan depends on beside the frame's cameras, resources and passes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::graph) struct Setting {
    pub(super) options: Options,
    /// The [`Memory::identity`].
    pub(super) memory: u64,
    pub(super) queues: Queues,
    pub(super) threads: usize,
}

impl Setting {
    #[inline]
    pub(in crate::graph) fn new(frame: &Declarations, options: Options, memory: &dyn Memory) -> Self {
        let queues = if options.reference { Queues::default() } else { memory.queues() };
        Self { options, memory: memory.identity(), queues, threads: frame.threads() }
    }
}

/// Everything that a plan depends on.
#[derive(Debug, Default)]
pub(in crate::graph) struct Structure {
    pub(super) setting: Setting,
    pub(super) cameras: Vec<[u32; 2]>,
    pub(super) batches: Vec<Batch>,
    /// For each batch, the cameras for which it is in the plan.
    pub(super) active: Vec<CameraMask>,
    pub(super) uses: Vec<Use>,
    pub(super) handovers: Vec<Handover>,
    /// Each with the position of its use.
    pub(super) raws: Vec<(usize, Raw)>,
    pub(super) histories: Vec<History>,
    unwanted: Vec<(ResourceId, CameraMask)>,
    pub(super) resources: Vec<Resource>,
    /// Declarations with this stamp are known to have those resources.
    stamp: Stamp,
    /// The size that each batch draws at for each camera. It is no part of the key.
    pub(super) sizes: Vec<[u32; 2]>,
    /// The batches whose sizes can change every frame, each with the use that gives them.
    dynamic: Vec<(usize, Use)>,
    /// Whether any pass writes each resource, which follows from the rest.
    written: Vec<bool>,
    /// Whether any pass is pixelwise or has a reach, which also follows.
    has_promises: bool,
}

impl Structure {
    /// Reads all but `active` and `resources`. The resources are the bulk of it, so they are compared where they are,
    /// and copied only by [`Structure::keep_resources`].
    pub(in crate::graph) fn read(&mut self, frame: &Declarations, setting: Setting) {
        self.setting = setting;
        self.cameras.clear();
        self.cameras.extend(frame.cameras().iter().map(|camera| camera.size));
        self.batches.clear();
        self.uses.clear();
        self.handovers.clear();
        self.raws.clear();
        frame.histories().clone_into(&mut self.histories);
        frame.unwanted().clone_into(&mut self.unwanted);
        self.has_promises = false;
        self.sizes.clear();
        self.dynamic.clear();
        self.written.clear();
        for pass in frame.passes() {
            if !self.batches.last().is_some_and(|last| last.open && self.suits(last, frame, pass)) {
                self.start_batch(frame, pass);
            }
        }
        for index in 1..self.batches.len() {
            self.batches[index - 1].tied_to_next = self.are_tied(frame, index - 1, index);
        }
    }

    /// Whether all but the passes of `frame` are as they were. If so, it takes on the frame's render sizes.
    #[inline]
    pub(in crate::graph) fn has_setting(&mut self, frame: &Declarations, setting: Setting) -> bool {
        let same = setting == self.setting
            && frame.cameras().iter().map(|camera| &camera.size).eq(&self.cameras)
            && self.histories == frame.histories()
            && self.unwanted == frame.unwanted()
            && self.has_resources(frame);
        if same {
            self.stamp = frame.resources_stamp();
            let columns = self.columns();
            for (batch, used) in &self.dynamic {
                let sizes = self.sizes[batch * columns..][..columns].iter_mut();
                sizes.enumerate().for_each(|(camera, size)| *size = drawn_size(frame, Some(used), camera));
            }
        }
        same
    }

    #[inline]
    fn has_resources(&self, frame: &Declarations) -> bool {
        self.stamp == frame.resources_stamp() || self.resources == frame.resources()
    }

    /// Whether this is the structure that was read from `frame` into `incoming`.
    pub(in crate::graph) fn is(&self, incoming: &Self, frame: &Declarations) -> bool {
        let Self { setting, cameras, batches, active, uses, handovers, raws, histories, unwanted, .. } = incoming;
        (setting, cameras, active, batches, uses, handovers)
            == (&self.setting, &self.cameras, &self.active, &self.batches, &self.uses, &self.handovers)
            && (raws, histories, unwanted) == (&self.raws, &self.histories, &self.unwanted)
            && self.has_resources(frame)
    }

    /// Takes on the render sizes of an equal structure that was read later.
    pub(in crate::graph) fn take_sizes(&mut self, newer: &mut Self) {
        std::mem::swap(&mut self.sizes, &mut newer.sizes);
    }

    /// Completes what was read from `frame`, to compile it and to key its plan.
    pub(in crate::graph) fn keep_resources(&mut self, frame: &Declarations) {
        if std::mem::replace(&mut self.stamp, frame.resources_stamp()) != self.stamp {
            frame.resources().clone_into(&mut self.resources);
        }
    }

    #[inline]
    pub(super) fn columns(&self) -> usize {
        self.cameras.len().max(1)
    }

    /// The most that a batch draws on for a camera, and what gives its size in each frame if that can change.
    #[inline]
    pub(super) fn largest_size(&self, batch: usize, camera: u8) -> ([u32; 2], Option<Area>) {
        let changing = self.dynamic.binary_search_by_key(&batch, |&(batch, _)| batch).ok().and_then(|index| {
            let Use { resource, range, .. } = self.dynamic[index].1;
            let extent = self.resources[resource.index()].resolve(*self.cameras.get(usize::from(camera))?);
            let mip = range.clamp(&extent).mip;
            let [width, height, _] = extent.image()?.mip_size(mip);
            Some(([width, height], Some(Area { resource, camera, mip })))
        });
        changing.unwrap_or_else(|| (self.sizes[batch * self.columns() + usize::from(camera)], None))
    }

    /// Whether it pays to work out which pixels are needed.
    #[inline]
    pub(in crate::graph) fn heeds_regions(&self) -> bool {
        self.has_promises && !self.setting.options.reference
    }

    /// Whether something is needed once the frame is over.
    #[inline]
    pub(super) fn is_output(&self, physical: &Physical) -> bool {
        let names_it = |&(resource, cameras): &(ResourceId, CameraMask)| {
            resource == physical.resource && cameras >> physical.camera.unwrap_or(0) & 1 != 0
        };
        physical.imported && !self.unwanted.iter().any(names_it)
    }

    /// Whether a pass has the structure of a batch.
    #[inline(always)]
    pub(super) fn suits(&self, batch: &Batch, frame: &Declarations, pass: &Pass) -> bool {
        let (known, given) = (batch.uses.of(&self.uses), frame.uses(pass));
        (batch.key, known.len()) == (pass.key(), given.len())
            && known.iter().zip(given).all(|(known, given)| known == given)
            && (!batch.has_states || self.has_same_states(batch, frame, pass))
    }

    #[inline(never)]
    fn has_same_states(&self, batch: &Batch, frame: &Declarations, pass: &Pass) -> bool {
        batch.handovers.of(&self.handovers) == frame.handovers(pass)
            && frame.raws(pass).eq(batch.raws.of(&self.raws).iter().copied())
    }

    #[inline]
    fn start_batch(&mut self, frame: &Declarations, pass: &Pass) {
        let (first_use, first_handover, uses) = (self.uses.len(), self.handovers.len(), frame.uses(pass));
        self.uses.extend_from_slice(uses);
        if pass.kind == PassKind::Cut {
            self.handovers.extend_from_slice(frame.handovers(pass));
        }
        let first_raw = self.raws.len();
        if frame.has_raws() {
            self.raws.extend(frame.raws(pass));
        }
        let draws_over = only_draws_over(pass, uses);
        self.has_promises |= pass.grain != 0 || uses.iter().any(|used| used.reach != Use::ANYWHERE);
        self.batches.push(Batch {
            key: pass.key(),
            kind: pass.kind,
            scope: pass.scope,
            keep: pass.keep,
            queue: pass.queue,
            secondary: pass.secondary,
            multiview: pass.multiview,
            grain: pass.grain,
            has_states: pass.kind == PassKind::Cut || self.raws.len() > first_raw,
            open: draws_over && !pass.secondary && !self.setting.options.reference && !reads_what_it_writes(uses),
            boundable: draws_over && pass.scope == Scope::EachCamera && !pass.multiview,
            tied_to_next: false,
            uses: Span::between(first_use, self.uses.len()),
            handovers: Span::between(first_handover, self.handovers.len()),
            raws: Span::between(first_raw, self.raws.len()),
        });

        if pass.kind != PassKind::Graphics && pass.grain == 0 {
            return self.sizes.resize(self.sizes.len() + self.columns(), [0, 0]);
        }
        let sizing = sizing_use(uses, frame.resources()).map(|index| &uses[index]);
        for camera in 0..self.columns() {
            self.sizes.push(drawn_size(frame, sizing, camera));
        }
        let is_dynamic = |used: &&Use| frame.resources().get(used.resource.index()).is_some_and(Resource::is_dynamic);
        if let Some(&used) = sizing.filter(is_dynamic) {
            self.dynamic.push((self.batches.len() - 1, used));
        }
    }

    #[inline]
    fn are_tied(&mut self, frame: &Declarations, first: usize, second: usize) -> bool {
        let (first, second) = (&self.batches[first], &self.batches[second]);
        let can_be = |batch: &Batch| batch.open && batch.boundable && !batch.keep;
        if !(can_be(first) && can_be(second)) || first.uses.len != second.uses.len {
            return false;
        }
        if self.written.is_empty() {
            self.written.resize(frame.resources().len().max(1), false);
            for used in self.uses.iter().filter(|used| used.usage.writes()) {
                self.written.get_mut(used.resource.index()).into_iter().for_each(|written| *written = true);
            }
        }
        let is_constant = |used: &Use| {
            frame.resources().get(used.resource.index()).is_some_and(|resource| {
                let layout = used.usage.state(Shaders::empty(), &resource.resolve([1, 1])).layout;
                let rests = |state: State| [State::readable(layout), State::resting(layout)].contains(&state);
                resource.import.is_some_and(|Import { entry, exit }| rests(entry) && rests(exit))
                    && !self.written[used.resource.index()]
                    && !(used.usage.is_attachment() || used.usage.is_raw())
            })
        };
        let mut pairs = first.uses.of(&self.uses).iter().zip(second.uses.of(&self.uses));
        pairs.all(|(one, other)| one == other || (is_constant(one) && is_constant(other)))
    }
}

/// The use whose size a graphics pass draws at. Without one, it draws at its camera's.
#[inline]
pub(super) fn sizing_use(uses: &[Use], resources: &[Resource]) -> Option<usize> {
    let is_image =
        |used: &Use| resources.get(used.resource.index()).is_some_and(|it| matches!(it.shape, Shape::Image(_)));
    let target = uses.iter().position(|used| used.usage.is_target());
    target.or_else(|| uses.iter().position(|used| used.usage.writes() && is_image(used)))
}

/// Nothing is validated yet, so a bad use only has to give some size.
#[inline(always)]
fn drawn_size(frame: &Declarations, sizing: Option<&Use>, camera: usize) -> [u32; 2] {
    if let Some(used) = sizing
        && let Some([width, height, _]) = frame.area(used.resource, camera, used.range.mip)
    {
        return [width, height];
    }
    frame.camera_size(camera)
}

/// Whether the pass leaves everything outside its own fragments as it was.
#[inline]
fn only_draws_over(pass: &Pass, uses: &[Use]) -> bool {
    pass.kind == PassKind::Graphics
        && uses
            .iter()
            .all(|used| used.contents == Contents::Keep && (used.usage.is_attachment() || !used.usage.writes()))
}

/// Ranges are ignored, because a small camera can clamp two mips to one.
#[inline]
fn reads_what_it_writes(uses: &[Use]) -> bool {
    let mut written = uses.iter().filter(|used| used.usage.writes());
    written.any(|write| uses.iter().any(|read| !read.usage.writes() && read.resource == write.resource))
}
