//! Turns a plan's steps into commands.

use std::ffi::CStr;

use ash::vk;

use super::{
    program::{Op, Program, Rendering},
    targets::Slot,
};
use crate::{
    Error, Measurement, PassContext, Progress, Result, convert,
    graph::{Compiled, Declarations, NodeId, PassId, Rect, Step},
};

/// Lists that are filled for one command at a time.
#[derive(Default)]
pub(super) struct Scratch {
    attachments: Vec<vk::RenderingAttachmentInfo<'static>>,
    label: Vec<u8>,
}

pub(super) struct Recorder<'a, F> {
    pub context: PassContext<'a>,
    pub frame: &'a Declarations,
    pub compiled: &'a Compiled,
    pub program: &'a Program,
    pub scratch: &'a mut Scratch,
    pub callback: F,
    /// The first callback's that failed. No other is called after it.
    pub error: Option<Error>,
}

impl<F: FnMut(&mut PassContext<'_>) -> Result<()>> Recorder<'_, F> {
    /// Records from op `next` up to and including the next cut.
    pub fn run(&mut self, next: &mut usize) -> Progress {
        let program = self.program;
        while let Some(&op) = program.ops.get(*next) {
            *next += 1;
            match op {
                Op::Barriers(batch) => program.record_barriers(self.context.commands, batch),
                Op::Render(rendering, runs) => {
                    self.render_pass(&program.renderings[rendering as usize], &program.ops[*next..][..runs as usize]);
                    *next += runs as usize;
                }
                Op::Run(node) => {
                    self.enter(node);
                    for (pass, scissor) in self.compiled.running(node) {
                        self.pass(pass, scissor);
                        self.stamp();
                    }
                }
                Op::Step(step) => match self.context.plan.steps[step as usize] {
                    Step::Cut(node) => {
                        let node = &self.context.plan.nodes[node.index()];
                        let pass = PassId(self.compiled.batches[node.batch as usize].start);
                        return Progress::Cut { pass, camera: node.camera.map(usize::from) };
                    }
                    step => self.step(step),
                },
            }
        }
        Progress::Finished
    }

    fn step(&self, step: Step) {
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
            _ => commands.full_barrier(),
        }
    }

    #[inline]
    fn render_pass(&mut self, rendering: &Rendering, runs: &[Op]) {
        let compiled = self.compiled;
        let nodes = runs.iter().filter_map(|op| if let Op::Run(node) = op { Some(*node) } else { None });
        let passes = || nodes.clone().flat_map(|node| compiled.running(node));
        let attachments = rendering.attachments.of(&self.program.attachments);
        let whole = Rect::covering(rendering.size);
        self.context.size = rendering.size;
        self.context.depth_is_read_only = rendering.depth_is_read_only;
        self.context.rendering = true;

        // Drivers draw a render pass as a whole, so only one that ends with each pass can be timed by the pass.
        if self.context.sheet.as_ref().is_some_and(|sheet| sheet.is_timing()) {
            let (mut first, mut left) = (true, passes().count());
            for node in nodes.clone() {
                self.enter(node);
                for (pass, scissor) in compiled.running(node) {
                    left -= 1;
                    self.scratch.attachments.clear();
                    self.scratch.attachments.extend(attachments.iter().map(|&whole| piece(whole, first, left == 0)));
                    let area = if rendering.fills && first { whole } else { scissor };
                    self.begin_rendering(rendering, &self.scratch.attachments, area);
                    self.pass(pass, scissor);
                    self.end_rendering();
                    self.stamp();
                    first = false;
                }
            }
        } else {
            let area = if rendering.fills { whole } else { enclosing(passes().map(|(_, scissor)| scissor), whole) };
            self.begin_rendering(rendering, attachments, area);
            for node in nodes.clone() {
                self.enter(node);
                compiled.running(node).for_each(|(pass, scissor)| self.pass(pass, scissor));
            }
            self.end_rendering();
        }
        (self.context.size, self.context.rendering) = ([0; 2], false);
    }

    #[inline]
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

    #[inline]
    fn end_rendering(&mut self) {
        // SAFETY: see `Commands`. A render pass is open.
        unsafe { self.context.commands.device.cmd_end_rendering(self.context.commands.raw) };
    }

    #[inline]
    fn enter(&mut self, node: NodeId) {
        let plan = self.context.plan;
        let node = &plan.nodes[node.index()];
        self.context.camera = node.camera.map(usize::from);
        self.context.bindings = node.bindings.of(&plan.bindings);
    }

    #[inline]
    fn pass(&mut self, pass: PassId, scissor: Rect) {
        if self.error.is_some() {
            return;
        }
        let context = &mut self.context;
        let (commands, camera, tag) = (context.commands, context.camera, self.frame.passes()[pass.index()].tag);
        (context.pass, context.tag, context.scissor) = (pass, tag, scissor);
        let debug = context.device.debug_utils();
        if let Some(debug) = debug {
            let label = &mut self.scratch.label;
            label.clear();
            label.extend(self.frame.pass_name(pass).bytes().chain([0]));
            let label =
                vk::DebugUtilsLabelEXT::default().label_name(CStr::from_bytes_until_nul(label).unwrap_or_default());
            // SAFETY: see `Commands`.
            unsafe { debug.cmd_begin_debug_utils_label(commands.raw, &label) };
        }
        if context.rendering {
            context.bound.set_viewport(commands, context.size);
            context.bound.set_scissor(commands, scissor);
        }
        if let Err(error) = (self.callback)(context) {
            self.error = Some(blame(error, self.frame.pass_name(pass)));
        }
        if let Some(sheet) = &mut context.sheet {
            sheet.end_pass(commands, Measurement { pass, tag, camera, time: None, samples: None });
        }
        if let Some(debug) = debug {
            // SAFETY: see `Commands`. It ends the label above.
            unsafe { debug.cmd_end_debug_utils_label(commands.raw) };
        }
    }

    #[inline]
    fn stamp(&mut self) {
        if let Some(sheet) = &mut self.context.sheet {
            sheet.stamp_pass(self.context.commands);
        }
    }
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

#[cold]
fn blame(error: Error, pass: &str) -> Error {
    match error {
        Error::Invalid(problem) => Error::Invalid(format!("pass `{pass}`: {problem}")),
        Error::Unsupported(problem) => Error::Unsupported(format!("pass `{pass}`: {problem}")),
        other => other,
    }
}

/// The smallest rectangle around some parts of `whole`.
#[inline]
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
