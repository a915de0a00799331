//! Turns a plan's steps into commands.

use std::ffi::CStr;

use ash::vk;

use super::{
    PassContext,
    desk::{Desk, Scratch},
    ownership,
    program::{Op, Program, Run},
    queries::{Measurement, Tally},
    renderings::{NONE, Rendering},
    segments::{Duties, FrameSegment},
    shared::Shared,
    slot::Slot,
};
use crate::{
    Error, Result,
    commands::{Commands, EVERYTHING},
    convert,
    device::quirks::is_lavapipe,
    graph::{Access, Compiled, Declarations, Layout, PassId, Queue, Rect, Span, Stages, State, Step},
};

/// Records segments into one command buffer.
pub(super) struct Recorder<'a> {
    context: PassContext<'a>,
    frame: &'a Declarations,
    compiled: &'a Compiled,
    program: &'a Program,
    scratch: &'a mut Scratch,
    /// Whether all of the frame goes to the graphics queue, whichever each segment was planned for.
    one_queue: bool,
    /// The first callback's that failed. No other is called after it.
    pub error: Option<Error>,
    /// The open render pass, if it is being recorded in pieces.
    pieces: Option<Pieces<'a>>,
}

/// A render pass that begins and ends with each of its passes. Drivers draw a render pass as a whole, so only that can
/// be timed by the pass. And one that takes secondary command buffers takes no label.
struct Pieces<'a> {
    rendering: &'a Rendering,
    /// What the first piece covers, if it clears or discards.
    filled: Rect,
    first: bool,
    left: usize,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub fn new(shared: &'a Shared<'a>, commands: Commands<'a>, desk: &'a mut Desk, one_queue: bool) -> Self {
        let Shared { frame, compiled, program, .. } = *shared;
        let context = PassContext::new(shared, commands, Queue::Graphics, &mut desk.bound);
        Self { context, frame, compiled, program, scratch: &mut desk.scratch, one_queue, error: None, pieces: None }
    }

    #[inline]
    pub fn segment(
        &mut self,
        index: usize,
        segment: &FrameSegment,
        duties: Duties,
        callback: &mut impl FnMut(&mut PassContext<'_>) -> Result<()>,
    ) {
        let PassContext { shared, commands, .. } = self.context;
        self.context.resources.queue = segment.queue;
        let padded = !segment.idle && is_lavapipe(self.context.device.properties());
        if padded {
            self.pad();
        }
        if self.one_queue && segment.waits.iter().any(Option::is_some) {
            commands.full_barrier();
        }
        if duties.uploads {
            shared.resources.uploads.record(commands, segment.queue);
        }
        if let Some(part) = duties.planned.map(|planned| self.program.segments[planned]) {
            shared.sheet.iter().filter(|_| duties.resets_queries).for_each(|sheet| sheet.reset(commands));
            let sheet = shared.sheet.filter(|_| part.has_passes && segment.queue != Queue::Transfer);
            self.context.tally = sheet.map(|sheet| Tally::start(sheet, index, commands));
            self.run(part.ops.of(&self.program.ops), callback);
        }
        if duties.shows_readbacks {
            let host = State { stages: Stages::HOST, access: Access::HOST_READ, layout: Layout::UNDEFINED };
            commands.barriers(&[convert::memory_barrier(EVERYTHING, host)], &[]);
        }
        if padded {
            self.pad();
        }
    }

    /// Records a command that does nothing. Mesa 22.3's lavapipe drops a barrier that starts or ends a command buffer,
    /// and then lets the next one's passes race with this one's over the memory that they share.
    fn pad(&self) {
        // SAFETY: see `Commands`. That driver has no groups of devices, so this is the only mask that there is.
        unsafe { self.context.commands.device.cmd_set_device_mask(self.context.commands.raw, 1) };
    }

    #[inline(never)]
    fn run(&mut self, ops: &'a [Op], callback: &mut impl FnMut(&mut PassContext<'_>) -> Result<()>) {
        let (program, compiled, commands) = (self.program, self.compiled, self.context.commands);
        let all_watched = self.context.tally.is_some() || self.context.device.debug_utils().is_some();
        let opens_whole = !all_watched && compiled.render_areas.is_empty();
        let (passes, mut ops, mut watched) = (self.frame.passes(), ops.iter(), all_watched);
        loop {
            let from_here = ops.as_slice();
            let run = match ops.next() {
                Some(Op::Run(run)) => run,
                Some(&other) => {
                    self.between_passes(other);
                    continue;
                }
                None => return,
            };
            // These reads tend to miss the cache, so they start ahead of the driver's calls, which hide the wait.
            let mut running = running(compiled, run);
            let mut advance = |context: &mut PassContext<'_>| {
                let Some((pass, scissor)) = running.next() else { return false };
                (context.pass, context.tag, context.scissor) = (pass, passes[pass.index()].tag, scissor);
                true
            };
            let mut has_pass = advance(&mut self.context);
            (self.context.camera, self.context.bindings) = (run.camera.map(usize::from), run.bindings);
            self.context.depth_is_read_only = run.depth_is_read_only;
            let opened = program.renderings.list.get(run.opens as usize);
            if run.barriers != NONE {
                program.record_barriers(commands, run.barriers);
            }
            if let Some(rendering) = opened {
                let context = &mut self.context;
                (context.size, context.rendering) = ([rendering.whole.width, rendering.whole.height], true);
                if let Some(info) = rendering.plain.as_ref().filter(|_| opens_whole) {
                    watched = false;
                    // SAFETY: see `Commands`. The plan's barriers have put each attachment in its layout.
                    unsafe { commands.device.cmd_begin_rendering(commands.raw, info) };
                } else {
                    watched = all_watched || !rendering.flags.is_empty();
                    self.open(rendering, from_here, watched);
                }
            }
            while has_pass {
                if watched {
                    self.before_watched_pass();
                }
                if self.error.is_none() {
                    let context = &mut self.context;
                    if context.rendering {
                        context.set_viewport_and_scissor();
                    }
                    if let Err(error) = callback(context) {
                        self.blame(error);
                    }
                }
                if watched {
                    self.after_watched_pass();
                }
                has_pass = advance(&mut self.context);
            }
            if run.closes {
                if self.pieces.take().is_none() {
                    self.end_rendering();
                } else {
                    (self.context.is_split, watched) = (false, all_watched);
                }
                (self.context.size, self.context.rendering) = ([0; 2], false);
            }
        }
    }

    #[inline(never)]
    fn between_passes(&mut self, op: Op) {
        let commands = self.context.commands;
        match op {
            Op::Barriers(batch) => self.program.record_barriers(commands, batch),
            Op::Exchange(batch, barriers) => self.exchange(batch, barriers),
            Op::Reclaim => self.program.record_reclaim(commands),
            Op::FullBarrier => commands.full_barrier(),
            Op::Transfer(step) => self.transfer(self.context.plan.steps[step as usize]),
            Op::Run(_) => {}
        }
    }

    fn exchange(&mut self, batch: u32, barriers: Span) {
        let PassContext { shared, plan, commands, ref resources, .. } = self.context;
        self.scratch.images.clear();
        self.scratch.buffers.clear();
        for barrier in barriers.of(&plan.barriers) {
            ownership::add_half(shared, barrier, resources.queue, self.one_queue, self.scratch);
        }
        self.program.record_barriers_with(commands, batch, &self.scratch.buffers, &mut self.scratch.images);
    }

    fn transfer(&self, step: Step) {
        let PassContext { plan, commands, targets, .. } = self.context;
        match step {
            Step::Clear { target, range, poison } => {
                let value = plan.physicals[target.index()].filling(self.frame, poison);
                match (targets.slot(target), plan.physicals[target.index()].extent.image()) {
                    (Slot::Image { raw, .. }, Some(info)) => commands.clear_image(raw, info.format, range, value),
                    (Slot::Buffer { range: buffer, .. }, _) => commands.fill_buffer(buffer, value),
                    _ => {}
                }
            }
            Step::Copy { from, to, range } => {
                match (targets.slot(from), targets.slot(to), plan.physicals[from.index()].extent.image()) {
                    (Slot::Image { raw: source, .. }, Slot::Image { raw: snapshot, .. }, Some(info)) => {
                        commands.copy_image(info, (source, range), (snapshot, range), self.compiled.copied_part(to));
                    }
                    (Slot::Buffer { range: from, .. }, Slot::Buffer { range: to, .. }, _) => {
                        commands.copy_buffer(from, to)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Opens the render pass that `ops` start with.
    #[inline(never)]
    fn open(&mut self, rendering: &'a Rendering, ops: &[Op], watched: bool) {
        if !(watched && self.starts_pieces(rendering, ops)) {
            let area = match self.compiled.render_areas[..] {
                [] if !rendering.fills => enclosing(scissors(self.compiled, ops), rendering.whole),
                _ => narrowed(self.compiled, ops, rendering.whole),
            };
            let renderings = &self.program.renderings;
            renderings.begin(self.context.commands, rendering, renderings.attachments(rendering), area);
        }
    }

    fn starts_pieces(&mut self, rendering: &'a Rendering, ops: &[Op]) -> bool {
        let (context, is_split) = (&mut self.context, !rendering.flags.is_empty());
        if is_split || context.tally.as_ref().is_some_and(Tally::is_timing) {
            let left = scissors(self.compiled, ops).count();
            let filled = narrowed(self.compiled, ops, rendering.whole);
            self.pieces = (left > 0).then_some(Pieces { rendering, filled, first: true, left });
            (context.is_split, context.rendering) = (is_split && left > 0, !is_split);
        }
        self.pieces.is_some()
    }

    #[inline(always)]
    fn end_rendering(&mut self) {
        // SAFETY: see `Commands`. A render pass is open.
        unsafe { self.context.commands.device.cmd_end_rendering(self.context.commands.raw) };
    }

    /// Starts a pass that is labelled or measured.
    fn before_watched_pass(&mut self) {
        let PassContext { pass, scissor, commands, device, .. } = self.context;
        if let Some(debug) = device.debug_utils() {
            let label = &mut self.scratch.label;
            label.clear();
            label.extend(self.frame.pass_name(pass).bytes().chain([0]));
            let label =
                vk::DebugUtilsLabelEXT::default().label_name(CStr::from_bytes_until_nul(label).unwrap_or_default());
            // SAFETY: see `Commands`.
            unsafe { debug.cmd_begin_debug_utils_label(commands.raw, &label) };
        }
        if let Some(Pieces { rendering, filled, first, left }) = self.pieces {
            let attachments = self.program.renderings.attachments(rendering);
            self.scratch.attachments.clear();
            self.scratch.attachments.extend(attachments.iter().map(|&whole| piece(whole, first, left == 1)));
            let area = if rendering.fills && first { filled } else { scissor };
            self.program.renderings.begin(commands, rendering, &self.scratch.attachments, area);
            self.pieces = Some(Pieces { rendering, filled, first: false, left: left - 1 });
        }
    }

    fn after_watched_pass(&mut self) {
        let PassContext { pass, tag, camera, commands, device, .. } = self.context;
        let count = self.context.tally.as_mut().and_then(|tally| tally.stop_counting(commands));
        if self.pieces.is_some() {
            self.end_rendering();
        }
        if let Some(debug) = device.debug_utils() {
            // SAFETY: see `Commands`. It ends the pass's label.
            unsafe { debug.cmd_end_debug_utils_label(commands.raw) };
        }
        if let Some(tally) = &mut self.context.tally {
            tally.end_pass(commands, Measurement { pass, tag, camera, time: None, samples: None }, count);
        }
    }

    #[cold]
    fn blame(&mut self, error: Error) {
        let pass = self.frame.pass_name(self.context.pass);
        self.error = Some(match error {
            Error::Invalid(problem) => Error::Invalid(format!("pass `{pass}`: {problem}")),
            Error::Unsupported(problem) => Error::Unsupported(format!("pass `{pass}`: {problem}")),
            other => other,
        });
    }
}

#[inline(always)]
fn running<'a>(compiled: &'a Compiled, run: &Run) -> impl Iterator<Item = (PassId, Rect)> + use<'a> {
    compiled.running_in(run.batch, run.camera.unwrap_or(0).into())
}

/// The scissors in the render pass that `ops` start with.
fn scissors<'a>(compiled: &'a Compiled, ops: &'a [Op]) -> impl Iterator<Item = Rect> {
    let runs = ops.iter().scan(true, |open, op| match op {
        Op::Run(run) if std::mem::replace(open, !run.closes) => Some(run),
        _ => None,
    });
    runs.flat_map(|run| running(compiled, run)).map(|(_, scissor)| scissor)
}

/// An attachment for a piece of a render pass, which hands its contents on from the `first` piece to the `last`.
fn piece(mut attachment: vk::RenderingAttachmentInfo<'_>, first: bool, last: bool) -> vk::RenderingAttachmentInfo<'_> {
    if !first {
        attachment.load_op = vk::AttachmentLoadOp::LOAD;
    }
    if !last {
        (attachment.resolve_mode, attachment.resolve_image_view) = Default::default();
    }
    if !last && attachment.store_op == vk::AttachmentStoreOp::DONT_CARE {
        attachment.store_op = vk::AttachmentStoreOp::STORE;
    }
    attachment
}

/// The region of the render pass that `ops` start with, or all of it if none was worked out.
#[inline(never)]
fn narrowed(compiled: &Compiled, ops: &[Op], whole: Rect) -> Rect {
    let Some(Op::Run(run)) = ops.first() else { return whole };
    let node = &compiled.plan.nodes[run.batch as usize * compiled.columns + usize::from(run.camera.unwrap_or(0))];
    match node.render_pass.and_then(|index| compiled.render_areas.get(index as usize)) {
        // Vulkan has no empty render area.
        Some(area) if area.is_empty() => Rect::covering([1, 1]),
        Some(area) => *area,
        None => whole,
    }
}

/// The smallest rectangle around some parts of `whole`.
#[inline(never)]
fn enclosing(parts: impl Iterator<Item = Rect>, whole: Rect) -> Rect {
    let (mut left, mut top, mut right, mut bottom) = (whole.width, whole.height, 0, 0);
    for part in parts {
        (left, top) = (left.min(part.x), top.min(part.y));
        (right, bottom) = (right.max(part.x + part.width), bottom.max(part.y + part.height));
        if (left, top, right, bottom) == (0, 0, whole.width, whole.height) {
            break;
        }
    }
    if left < right && top < bottom {
        Rect { x: left, y: top, width: right - left, height: bottom - top }
    } else {
        whole
    }
}
