//! Separates a frame's structure, which keys the plan, from the values that change every frame.

use super::Scratch;
use crate::graph::{
    CameraMask, Compiled, Contents, Declarations, Frustum, Handover, Options, Outcome, Pass, PassKind, PassProblem,
    Rect, Resource, Scope, Span, Status, Use, error::Fault,
};

/// A run of passes that the plan treats as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Batch {
    pub kind: PassKind,
    pub scope: Scope,
    pub keep: bool,
    /// The cameras for which any of its passes is not skipped.
    pub active: CameraMask,
    pub uses: Span,
    pub handovers: Span,
}

/// Everything that a plan depends on.
#[derive(Debug, Default)]
pub(in crate::graph) struct Structure {
    pub(super) options: Options,
    pub(super) memory: u64,
    pub(super) cameras: Vec<[u32; 2]>,
    pub(super) batches: Vec<Batch>,
    pub(super) uses: Vec<Use>,
    pub(super) handovers: Vec<Handover>,
    pub(super) resources: Vec<Resource>,
}

impl Structure {
    /// Reads the structure of `frame` into `self`, and its skips and scissors into `compiled`. The resources are the
    /// bulk of it, so they are compared where they are, and copied only by [`Structure::keep_resources`].
    pub(in crate::graph) fn read(
        &mut self,
        frame: &Declarations,
        memory: u64,
        compiled: &mut Compiled,
        scratch: &mut Scratch,
    ) -> Result<(), Fault> {
        self.options = compiled.options;
        self.memory = memory;
        self.cameras.clear();
        self.cameras.extend(frame.cameras().iter().map(|camera| camera.size));
        self.batches.clear();
        self.uses.clear();
        self.handovers.clear();
        scratch.frustums.clear();
        scratch.frustums.extend(frame.cameras().iter().map(Frustum::new));
        compiled.columns = self.columns();
        compiled.batches.clear();
        compiled.outcomes.clear();

        let mut sizes = [[0; 2]; crate::graph::MAX_CAMERAS];
        let mut joinable = false;
        for (index, pass) in frame.passes().iter().enumerate() {
            let uses = frame.uses(pass);
            if !(joinable && self.continues_batch(pass, uses)) {
                self.start_batch(frame, pass);
                compiled.batches.push(Span::between(index, index));
                self.attachment_sizes(frame, uses, &mut sizes[..compiled.columns]);
                joinable = !self.options.reference && only_draws_over(pass, uses) && !reads_what_it_writes(uses);
            }
            let batch = self.batches.len() - 1;
            compiled.batches[batch].len += 1;
            if pass.bounds.is_some() && !(pass.scope == Scope::EachCamera && (joinable || only_draws_over(pass, uses)))
            {
                compiled.batches[batch].start = index as u32;
                return Err(Fault::Batch(batch, PassProblem::BadBounds));
            }
            let cameras = if pass.scope == Scope::EachCamera { self.cameras.len() } else { 1 };
            for (camera, &size) in sizes[..compiled.columns].iter().enumerate() {
                let outcome = match camera < cameras {
                    true => outcome(pass, camera, size, &scratch.frustums, self.options.reference),
                    false => skipped(Status::Filtered),
                };
                self.batches[batch].active |= CameraMask::from(outcome.status == Status::Ran) << camera;
                compiled.outcomes.push(outcome);
            }
        }
        Ok(())
    }

    /// Whether this is the structure that was read from `frame` into `incoming`.
    pub(in crate::graph) fn is(&self, incoming: &Self, frame: &Declarations) -> bool {
        let Self { options, memory, cameras, batches, uses, handovers, resources: _ } = incoming;
        (options, memory, cameras, batches, uses, handovers)
            == (&self.options, &self.memory, &self.cameras, &self.batches, &self.uses, &self.handovers)
            && self.resources == frame.resources()
    }

    /// Completes what was read from `frame`, to compile it and to key its plan.
    pub(in crate::graph) fn keep_resources(&mut self, frame: &Declarations) {
        frame.resources().clone_into(&mut self.resources);
    }

    pub(super) fn columns(&self) -> usize {
        self.cameras.len().max(1)
    }

    #[inline]
    fn continues_batch(&self, pass: &Pass, uses: &[Use]) -> bool {
        self.batches.last().is_some_and(|last| {
            (last.kind, last.scope, last.keep) == (pass.kind, pass.scope, pass.keep) && last.uses.of(&self.uses) == uses
        })
    }

    #[inline]
    fn start_batch(&mut self, frame: &Declarations, pass: &Pass) {
        let (uses, handovers) = (self.uses.len(), self.handovers.len());
        self.uses.extend_from_slice(frame.uses(pass));
        self.handovers.extend_from_slice(frame.handovers(pass));
        self.batches.push(Batch {
            kind: pass.kind,
            scope: pass.scope,
            keep: pass.keep,
            active: 0,
            uses: Span::between(uses, self.uses.len()),
            handovers: Span::between(handovers, self.handovers.len()),
        });
    }

    /// Nothing is validated yet, so a bad use only has to give some size.
    #[inline]
    fn attachment_sizes(&self, frame: &Declarations, uses: &[Use], sizes: &mut [[u32; 2]]) {
        let first = uses.iter().find(|used| used.usage.is_attachment());
        let target = first.and_then(|used| Some((used, frame.resources().get(used.resource.index())?)));
        for (camera, size) in sizes.iter_mut().enumerate() {
            let camera = self.cameras.get(camera).copied().unwrap_or([1, 1]);
            let found = target.and_then(|(used, resource)| {
                let extent = resource.resolve(camera);
                Some(extent.image()?.mip_size(used.range.clamp(&extent).mip))
            });
            *size = found.map_or([0, 0], |[width, height, _]| [width, height]);
        }
    }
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

#[inline]
fn skipped(status: Status) -> Outcome {
    Outcome { status, scissor: Rect::default() }
}

#[inline]
fn outcome(pass: &Pass, camera: usize, size: [u32; 2], frustums: &[Frustum], reference: bool) -> Outcome {
    let has = |mask: CameraMask| mask >> camera & 1 != 0;
    if !has(pass.cameras) {
        return skipped(Status::Filtered);
    }
    if has(pass.failed) {
        return skipped(Status::Failed);
    }
    let scissor = match &pass.bounds {
        // An idle pass needs no scissor, only to know whether it is offscreen as well.
        Some(bounds) if !reference && has(pass.idle) => frustums[camera].meets(bounds).then(Rect::default),
        Some(bounds) if !reference => frustums[camera].scissor(bounds, size),
        _ => Some(Rect::covering(size)),
    };
    match scissor {
        None => skipped(Status::Offscreen),
        Some(_) if has(pass.empty) => skipped(Status::Empty),
        Some(_) if has(pass.idle) && !reference => skipped(Status::Idle),
        Some(scissor) => Outcome { status: Status::Ran, scissor },
    }
}
