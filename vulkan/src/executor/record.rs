//! Turns a plan's steps into commands.

use std::ffi::CStr;

use ash::vk;

use super::{
    program::{NONE, Op, Program, Rendering, Run},
    targets::Slot,
};
use crate::{
    Error, Measurement, PassContext, Progress, Result, convert,
    graph::{Compiled, Declarations, PassId, Rect, Step},
};

/// Lists that are filled for one command at a time.
#[derive(Default)]
pub(super) struct Scratch {
    attachments: Vec<vk::RenderingAttachmentInfo<'static>>,
    label: Vec<u8>,
}

pub(super) struct Recorder<'a> {
    pub context: PassContext<'a>,
    pub frame: &'a Declarations,
    pub compiled: &'a Compiled,
    pub program: &'a Program,
    pub scratch: &'a mut Scratch,
    /// The first callback's that failed. No other is called after it.
    pub error: Option<Error>,
    /// The open render pass, if it is being recorded in pieces.
    pub pieces: Option<Pieces<'a>>,
}

/// Drivers draw a render pass as a whole, so only one that ends with each pass can be timed by the pass.
pub(super) struct Pieces<'a> {
    rendering: &'a Rendering,
    first: bool,
    left: usize,
}

impl<'a> Recorder<'a> {
    /// Records from op `next` up to and including the next cut.
    pub fn run(&mut self, next: &mut usize, mut callback: impl FnMut(&mut PassContext<'_>) -> Result<()>) -> Progress {
        let (program, compiled, commands) = (self.program, self.compiled, self.context.commands);
        let watched = self.context.sheet.is_some() || self.context.device.debug_utils().is_some();
        let (passes, mut ops) = (self.frame.passes(), program.ops[*next..].iter());
        loop {
            let from_here = ops.as_slice();
            let run = match ops.next() {
                Some(Op::Run(run)) => run,
                Some(&Op::Barriers(batch)) => {
                    program.record_barriers(commands, batch);
                    continue;
                }
                Some(Op::FullBarrier) => {
                    commands.full_barrier();
                    continue;
                }
                Some(&Op::Transfer(step)) => {
                    self.transfer(self.context.plan.steps[step as usize]);
                    continue;
                }
                Some(&Op::Cut(node)) => {
                    *next = program.ops.len() - ops.len();
                    let node = &self.context.plan.nodes[node.index()];
                    let pass = PassId(compiled.batches[node.batch as usize].start);
                    return Progress::Cut { pass, camera: node.camera.map(usize::from) };
                }
                None => return Progress::Finished,
            };
            if run.barriers != NONE {
                program.record_barriers(commands, run.barriers);
            }
            if run.opens != NONE {
                self.open(&program.renderings[run.opens as usize], from_here, watched);
            }
            (self.context.camera, self.context.bindings) = (run.camera.map(usize::from), run.bindings);
            for (pass, scissor) in running(compiled, run) {
                let context = &mut self.context;
                (context.pass, context.tag, context.scissor) = (pass, passes[pass.index()].tag, scissor);
                if watched {
                    self.before_watched_pass();
                }
                if self.error.is_none() {
                    let context = &mut self.context;
                    if context.rendering {
                        context.bound.set_viewport(commands, context.size);
                        context.bound.set_scissor(commands, scissor);
                    }
                    if let Err(error) = callback(context) {
                        self.blame(error);
                    }
                }
                if watched {
                    self.after_watched_pass();
                }
            }
            if run.closes {
                if self.pieces.take().is_none() {
                    self.end_rendering();
                }
                (self.context.size, self.context.rendering) = ([0; 2], false);
            }
        }
    }

    #[inline(never)]
    fn transfer(&self, step: Step) {
        let PassContext { plan, commands, ref targets, .. } = self.context;
        match step {
            Step::Clear { target, range, value, .. } => {
                match (targets.slot(target), plan.physicals[target.index()].extent.image()) {
                    (Slot::Image { raw, .. }, Some(info)) => commands.clear_image(raw, info.format, range, value),
                    (Slot::Buffer(buffer), _) => commands.fill_buffer(buffer, value),
                    _ => {}
                }
            }
            Step::Copy { from, to, range } => {
                match (targets.slot(from), targets.slot(to), plan.physicals[from.index()].extent.image()) {
                    (Slot::Image { raw: from, .. }, Slot::Image { raw: to, .. }, Some(info)) => {
                        commands.copy_image(info, (from, range), (to, range));
                    }
                    (Slot::Buffer(from), Slot::Buffer(to), _) => commands.copy_buffer(from, to),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Opens the render pass that `ops` start with.
    #[inline(always)]
    fn open(&mut self, rendering: &'a Rendering, ops: &[Op], watched: bool) {
        let context = &mut self.context;
        (context.size, context.depth_is_read_only, context.rendering) =
            (rendering.size, rendering.depth_is_read_only, true);
        if !(watched && self.starts_pieces(rendering, ops)) {
            let whole = Rect::covering(rendering.size);
            let area = if rendering.fills { whole } else { enclosing(scissors(self.compiled, ops), whole) };
            self.begin_rendering(rendering, rendering.attachments.of(&self.program.attachments), area);
        }
    }

    fn starts_pieces(&mut self, rendering: &'a Rendering, ops: &[Op]) -> bool {
        if self.context.sheet.as_ref().is_some_and(|sheet| sheet.is_timing()) {
            let left = scissors(self.compiled, ops).count();
            self.pieces = (left > 0).then_some(Pieces { rendering, first: true, left });
        }
        self.pieces.is_some()
    }

    #[inline(always)]
    fn begin_rendering(&self, rendering: &Rendering, attachments: &[vk::RenderingAttachmentInfo<'_>], area: Rect) {
        let (colors, depth) = attachments.split_at(rendering.colors);
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::rect(area))
            .layer_count(rendering.layers)
            .color_attachments(colors);
        if let [depth] = depth {
            info = if rendering.has_stencil { info.stencil_attachment(depth) } else { info }.depth_attachment(depth);
        }
        // SAFETY: see `Commands`. The plan's barriers have put each attachment in its layout.
        unsafe { self.context.commands.device.cmd_begin_rendering(self.context.commands.raw, &info) };
    }

    #[inline(always)]
    fn end_rendering(&mut self) {
        // SAFETY: see `Commands`. A render pass is open.
        unsafe { self.context.commands.device.cmd_end_rendering(self.context.commands.raw) };
    }

    /// Starts a pass that is labelled or measured.
    fn before_watched_pass(&mut self) {
        let PassContext { pass, scissor, commands, device, .. } = self.context;
        if let Some(Pieces { rendering, first, left }) = self.pieces {
            let attachments = rendering.attachments.of(&self.program.attachments);
            self.scratch.attachments.clear();
            self.scratch.attachments.extend(attachments.iter().map(|&whole| piece(whole, first, left == 1)));
            let area = if rendering.fills && first { Rect::covering(rendering.size) } else { scissor };
            self.begin_rendering(rendering, &self.scratch.attachments, area);
            self.pieces = Some(Pieces { rendering, first: false, left: left - 1 });
        }
        if let Some(debug) = device.debug_utils() {
            let label = &mut self.scratch.label;
            label.clear();
            label.extend(self.frame.pass_name(pass).bytes().chain([0]));
            let label =
                vk::DebugUtilsLabelEXT::default().label_name(CStr::from_bytes_until_nul(label).unwrap_or_default());
            // SAFETY: see `Commands`.
            unsafe { debug.cmd_begin_debug_utils_label(commands.raw, &label) };
        }
    }

    fn after_watched_pass(&mut self) {
        let PassContext { pass, tag, camera, commands, device, .. } = self.context;
        if let Some(sheet) = &mut self.context.sheet {
            sheet.end_pass(commands, Measurement { pass, tag, camera, time: None, samples: None });
        }
        if let Some(debug) = device.debug_utils() {
            // SAFETY: see `Commands`. It ends the pass's label.
            unsafe { debug.cmd_end_debug_utils_label(commands.raw) };
        }
        if self.pieces.is_some() {
            self.end_rendering();
        }
        if let Some(sheet) = self.context.sheet.as_mut().filter(|sheet| sheet.is_timing()) {
            sheet.stamp_pass(commands);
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
    if !last && attachment.store_op == vk::AttachmentStoreOp::DONT_CARE {
        attachment.store_op = vk::AttachmentStoreOp::STORE;
    }
    attachment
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
