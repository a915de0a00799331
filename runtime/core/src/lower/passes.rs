//! Declares each pass, with as little work as its fate allows.
//!
//! A form is lowered once, to a [`Template`]. For each of its passes the questions then come cheapest first. If no
//! camera sees its box, it is declared and that is all. Otherwise the idle proof is asked, and only a pass that will be
//! drawn has its uniform copied to the device.

use framewright_compiler::graph::{CameraMask, Contents, PassId, PassKind, Queue, Span};
use framewright_schema::{Code, Diagnostic, PassQueue};

use super::{
    commands::{Action, Author, Command, Own, Slot},
    context::{Lowered, Lowering, Subject, Trouble},
    inputs::Inputs,
    reach::QUAD,
    scratch::Template,
};
use crate::{
    Error,
    pass::{Form, Run, SurfaceProgram, Work},
};

/// A pass that has been declared.
#[derive(Clone, Copy, PartialEq)]
struct Declared {
    template: usize,
    name: Span,
    /// The id of the pass that follows it.
    next: usize,
}

impl<'a> Lowering<'a> {
    pub(super) fn run(&mut self, &Run { list, passes, first_form }: &Run<'a>) -> Result<(), Error> {
        let (options, mut last) = (self.input.options, None);
        let has_plain = !options.plain.is_empty();
        for pass in passes {
            let plain =
                options.graph.reference || (has_plain && options.plain.contains(&self.out.graph.passes().len()));
            let (subject, form) =
                (Subject { list, pass, form: list.form(pass), plain, doubted: None }, first_form + pass.form as usize);
            let scratch = &self.state.scratch;
            let mut index = scratch.template_of[form] as usize;
            let suits = |template: &Template| (template.plain, template.bounded) == (plain, pass.bounds.is_some());
            if let Some((_, slot)) = options.doubted_reach.filter(|(id, _)| id.index() == self.out.graph.passes().len())
            {
                index = self.lower(Subject { doubted: u8::try_from(slot).ok(), ..subject }, false)?.0;
            } else if !scratch.templates.get(index).is_some_and(suits) {
                let is_shared;
                (index, is_shared) = self.lower(subject, false)?;
                self.state.scratch.template_of[form] = if is_shared { index as u32 } else { u32::MAX };
            }
            last = Some(self.declare(subject, index, last)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn declare(
        &mut self,
        subject: Subject<'a>,
        mut index: usize,
        mut last: Option<Declared>,
    ) -> Result<Declared, Error> {
        let Subject { list, pass, plain, .. } = subject;
        let template = &self.state.scratch.templates[index];
        let seen = match &pass.bounds {
            Some(bounds) if template.confines && pass.margin == 0 => self.input.cameras.seeing(bounds, template.runs),
            _ => template.runs,
        };
        let (mut idle, mut verdicts) = (0, Span::default());
        if seen != 0 {
            let (proof, unfilled) = (template.proof, template.unfilled.is_some());
            let can_drop = proof.is_some_and(|proof| proof.can_drop);
            if let Some(proof) = proof.as_ref().filter(|_| !plain || can_drop) {
                (idle, verdicts) = self.prove_idle(subject, proof);
            }
            // It is drawn although it is idle: in a reference frame, or for another camera.
            let must_drop = can_drop && idle != 0 && (plain || idle != CameraMask::MAX);
            if must_drop || unfilled {
                (index, last) = (self.wake(subject, index, must_drop)?, None);
            }
            if plain {
                (idle, verdicts) = (0, Span::default());
            }
        }

        if self.state.scratch.has_lazy_history {
            self.note_if_quiet(subject, index);
        }

        let (scratch, out) = (&self.state.scratch, &mut *self.out);
        let template = &scratch.templates[index];
        let mut own = Own::new(template.command);
        own.verdicts = verdicts;
        if let (true, Some(backend)) = (seen & !idle != 0 && template.takes_values, &mut self.store.backend) {
            own.uniform = backend.executor.resources.write(list.uniform(pass))?;
        }
        let is_like_last = last == Some(Declared { template: index, name: pass.name, next: out.graph.passes().len() });
        let copy = if is_like_last { out.graph.repeat() } else { None };
        let declared = match copy {
            Some(copy) => copy,
            None => {
                let new = out.graph.pass(list.name(pass), template.kind).scope(template.scope).queue(template.queue);
                let new = new.cameras(template.cameras).empty(template.empty).failed(template.failed);
                let uses = template.uses.of(&scratch.template_uses).iter().copied();
                new.pixelwise(template.grain).tag(template.tag).bounds(template.covers).uses_all(uses)
            }
        };
        let declared = if template.confines { declared.bounds(pass.bounds).margin(pass.margin) } else { declared };
        let id = declared.idle(idle).id();
        out.commands.assign(id, own);
        if let Some(why) = &template.failure {
            out.commands.failures.insert(id, why.clone());
            out.diagnostics.extend(unreported(subject, why));
        }
        Ok(Declared { template: index, name: pass.name, next: id.index() + 1 })
    }

    /// Notes the cameras for which a pass is idle or offscreen. Whether a history is used has to come out the same in
    /// every mode, so this asks both questions even of a plain pass.
    #[inline(never)]
    fn note_if_quiet(&mut self, subject: Subject<'a>, index: usize) {
        let Template { runs, proof, .. } = self.state.scratch.templates[index];
        let bounds = subject.pass.bounds.filter(|_| subject.pass.margin == 0);
        let seen = bounds.map_or(CameraMask::MAX, |bounds| self.input.cameras.seeing(&bounds, runs));
        let idle = proof.map_or(0, |proof| self.prove_idle(subject, &proof).0);
        self.state.scratch.quiet.push((PassId(self.out.graph.passes().len() as u32), idle | !seen));
    }

    /// Gives a template the descriptors that it has done without so far. It gives the one to declare the pass with.
    #[inline(never)]
    fn wake(&mut self, subject: Subject<'a>, index: usize, must_drop: bool) -> Result<usize, Error> {
        let index = if must_drop { self.lower(subject, true)?.0 } else { index };
        let Some(slots) = self.state.scratch.templates[index].unfilled.take() else { return Ok(index) };
        let filled = self
            .shader(subject.form.shader)
            .and_then(|(asset, shader)| self.fill_slots(asset, shader.program(), &Inputs::of_form(subject), slots));
        if let Err(trouble) = filled {
            self.state.scratch.templates[index] = self.template(subject, Err(trouble))?;
        }
        Ok(index)
    }

    /// Makes a template. It gives its index, and whether the form's other passes can share it.
    #[inline(never)]
    fn lower(&mut self, subject: Subject<'a>, must_drop: bool) -> Result<(usize, bool), Error> {
        self.state.scratch.uses.clear();
        self.state.scratch.first_promise = self.out.commands.promises.len();
        let lowered = self.aim(subject).and_then(|()| match (subject.list.failure(subject.form), &subject.form.work) {
            (Some(why), _) => Err(Trouble::Pass(why.into())),
            (None, Work::Fragment) => self.fragment(subject, must_drop),
            (None, Work::Compute(dispatch)) => self.compute(subject, dispatch),
            (None, Work::Geometry(geometry)) => self.geometry(subject, geometry),
        });
        let lowered = lowered.and_then(|lowered| self.adapt(subject, lowered));
        let lowered = lowered
            .and_then(|lowered| self.check_host_usage().map(|()| self.fit(subject.form, subject.list.held, lowered)));
        let is_shared = lowered.as_ref().is_ok_and(|lowered| lowered.is_shared);
        let template = self.template(subject, lowered)?;
        self.state.scratch.templates.push(template);
        Ok((self.state.scratch.templates.len() - 1, is_shared))
    }

    fn template(&mut self, subject: Subject<'a>, lowered: Result<Lowered, Trouble>) -> Result<Template, Error> {
        let (Subject { list, form, plain, .. }, scratch) = (subject, &mut self.state.scratch);
        let (lowered, failure) = match lowered {
            Ok(lowered) if lowered.failed & form.cameras == 0 => (lowered, None),
            Ok(lowered) => {
                let camera = self.out.graph.camera_name((lowered.failed & form.cameras).trailing_zeros() as usize);
                let why = format!("its outputs and depth differ in size for camera `{camera}`; give them one size");
                (lowered, Some(why.into()))
            }
            Err(Trouble::Frame(error)) => return Err(error),
            Err(Trouble::Pass(why)) => {
                scratch.uses.clear();
                // A graphics pass cannot be without attachments.
                let failed = Lowered { failed: CameraMask::MAX, ..Lowered::new(PassKind::Compute, Action::Nothing) };
                (failed, Some(why.into()))
            }
        };
        let Lowered { kind, action, mut empty, failed, tag, proof, mut covers, grain, .. } = lowered;
        // With nothing to draw it still clears all its targets at once, and the plan stands as meshes come into view.
        if empty != 0 && matches!(form.work, Work::Geometry(geometry) if geometry.program == SurfaceProgram::GBuffer) {
            (empty, covers) = (0, None);
        }
        // Meshes are drawn pixel by pixel too, unless they write storage.
        let only_draws = scratch.uses.iter().all(|used| used.usage.is_target() || !used.usage.writes());
        let draws_meshes = matches!(action, Action::Geometry { .. }) && only_draws;
        let can_be_confined =
            draws_meshes && !form.once && scratch.uses.iter().all(|used| used.contents == Contents::Keep);
        let prover = form.shader.filter(|_| proof.is_some()).map(|id| (id, self.input.assets.shader(id).generation));
        let (feature, location) = (list.feature().cloned(), list.location(form));
        let promises = Span::between(scratch.first_promise, self.out.commands.promises.len());
        let author = Some(Author { feature, kind: form.kind(), phase: form.phase, location, prover, promises });
        let unfilled = match action {
            Action::Fullscreen { slots, .. } | Action::Dispatch { slots, .. } => Some(slots),
            _ => None,
        };
        let slots = unfilled.unwrap_or_default().of(&self.out.commands.slots);
        scratch.has_once |= form.once;
        let present = if form.once { 1 } else { self.input.cameras.all() };
        let first_use = scratch.template_uses.len();
        scratch.template_uses.extend_from_slice(&scratch.uses);
        Ok(Template {
            kind,
            scope: subject.scope(),
            queue: if form.queue == PassQueue::Async { Queue::Compute } else { Queue::Graphics },
            cameras: subject.cameras(),
            empty,
            failed,
            runs: subject.cameras() & present & !(empty | failed),
            tag,
            uses: Span::between(first_use, scratch.template_uses.len()),
            takes_values: slots.iter().any(|slot| matches!(slot, Slot::Values)),
            command: self.out.commands.share(Command { action, author }),
            plain,
            bounded: subject.pass.bounds.is_some(),
            covers: covers.filter(|_| can_be_confined),
            grain: if draws_meshes { QUAD } else { grain },
            confines: !plain && matches!(action, Action::Fullscreen { .. }),
            unfilled,
            proof,
            failure,
        })
    }

    /// Empties a pass for the cameras that are too small to have a mip which it writes, or for all while it is held.
    fn fit(&self, form: &Form, is_held: bool, lowered: Lowered) -> Lowered {
        let mut lacking = if is_held { CameraMask::MAX } else { 0 };
        for used in self.state.scratch.uses.iter().filter(|used| used.range.mip > 0 && used.usage.writes()) {
            for (camera, size) in self.columns(form) {
                let mips = self.out.graph.resources()[used.resource.index()].resolve(size).whole().mips;
                lacking |= CameraMask::from(used.range.mip >= mips) << camera;
            }
        }
        Lowered { empty: lowered.empty | lacking, failed: lowered.failed & !lacking, ..lowered }
    }
}

/// The error for a pass that cannot run, unless the checks have reported it already.
#[cold]
fn unreported(Subject { list, pass, form, .. }: Subject<'_>, why: &str) -> Option<Diagnostic> {
    let message = list.failure(form).is_none().then(|| format!("pass `{}` cannot run: {why}", list.name(pass)))?;
    Some(Diagnostic::new(Code::BadDeclaration, message).at(list.location(form)))
}
