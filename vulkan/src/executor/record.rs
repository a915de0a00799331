//! Turns a plan's steps into commands.

use std::ffi::CStr;

use ash::vk;

use super::targets::Slot;
use crate::{
    Error, Measurement, PassContext, Progress, Result, convert,
    graph::{
        Barrier, Compiled, Declarations, Hazard, Load, NodeId, PassId, Rect, RenderPass, State, Step, Store, Usage,
    },
};

/// Lists that are filled for one command at a time.
#[derive(Default)]
pub(super) struct Scratch {
    memory: Vec<vk::MemoryBarrier2<'static>>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
    colors: Vec<vk::RenderingAttachmentInfo<'static>>,
    label: Vec<u8>,
}

pub(super) struct Recorder<'a, F> {
    pub context: PassContext<'a>,
    pub frame: &'a Declarations,
    pub compiled: &'a Compiled,
    pub scratch: &'a mut Scratch,
    pub callback: F,
    /// The first callback's that failed. No other is called after it.
    pub error: Option<Error>,
}

impl<F: FnMut(&mut PassContext<'_>) -> Result<()>> Recorder<'_, F> {
    /// Records from step `next` up to and including the next cut.
    pub fn run(&mut self, next: &mut usize) -> Progress {
        let (plan, commands) = (self.context.plan, self.context.commands);
        while let Some(&step) = plan.steps.get(*next) {
            *next += 1;
            match step {
                Step::FullBarrier => commands.full_barrier(),
                Step::Barriers(span) => self.barriers(span.of(&plan.barriers)),
                Step::Clear { target, range, value, .. } => {
                    match (self.context.targets.slot(target), plan.physicals[target.index()].extent.image()) {
                        (Slot::Image { raw, .. }, Some(info)) => commands.clear_image(raw, info.format, range, value),
                        (Slot::Buffer(buffer), _) => commands.fill_buffer(buffer, value),
                        _ => {}
                    }
                }
                Step::Copy { from, to, range } => {
                    let slots = [from, to].map(|physical| self.context.targets.slot(physical));
                    match (slots, plan.physicals[from.index()].extent.image()) {
                        ([Slot::Image { raw: from, .. }, Slot::Image { raw: to, .. }], Some(info)) => {
                            commands.copy_image(info, (from, range), (to, range));
                        }
                        ([Slot::Buffer(from), Slot::Buffer(to)], _) => commands.copy_buffer(from, to),
                        _ => {}
                    }
                }
                Step::BeginRendering(index) => {
                    let runs = plan.steps[*next..].iter().take_while(|step| matches!(step, Step::Run(_))).count();
                    self.render_pass(&plan.render_passes[index as usize], &plan.steps[*next..*next + runs]);
                    *next += runs;
                }
                Step::EndRendering => {}
                Step::Run(node) => {
                    self.enter(node);
                    for (pass, scissor) in self.compiled.running(node) {
                        self.pass(pass, scissor);
                        self.stamp();
                    }
                }
                Step::Cut(node) => {
                    let node = &plan.nodes[node.index()];
                    let pass = PassId(self.compiled.batches[node.batch as usize].start);
                    return Progress::Cut { pass, camera: node.camera.map(usize::from) };
                }
            }
        }
        Progress::Finished
    }

    /// Buffers get global barriers, which is all that drivers make of a buffer's own.
    #[inline]
    fn barriers(&mut self, barriers: &[Barrier]) {
        let Scratch { memory, images, .. } = &mut *self.scratch;
        memory.clear();
        images.clear();
        let mut aliased: Option<(State, State)> = None;
        let mut last_global = None;
        for &Barrier { physical, range, src, dst, hazard } in barriers {
            let Slot::Image { raw, aspects, .. } = self.context.targets.slot(physical) else {
                if last_global.replace((src, dst)) != Some((src, dst)) {
                    memory.push(convert::memory_barrier(src, dst));
                }
                continue;
            };
            if hazard == Hazard::Aliasing && !src.access.is_empty() {
                let (before, after) = aliased.get_or_insert_default();
                (before.stages, before.access) = (before.stages | src.stages, before.access | src.access);
                (after.stages, after.access) = (after.stages | src.stages | dst.stages, after.access | dst.access);
            }
            images.push(convert::image_barrier(raw, convert::subresources(range, aspects), src, dst));
        }
        // An image barrier covers only its own image, and the barriers of one call have no order. So what other
        // resources wrote to this memory is made available in a call of its own, before the layout changes.
        if let Some((before, after)) = aliased {
            self.context.commands.barriers(&[convert::memory_barrier(before, after)], &[]);
        }
        self.context.commands.barriers(memory, images);
    }

    #[inline]
    fn render_pass(&mut self, render_pass: &RenderPass, runs: &[Step]) {
        let compiled = self.compiled;
        let nodes = runs.iter().filter_map(|step| if let Step::Run(node) = step { Some(*node) } else { None });
        let passes = || nodes.clone().flat_map(|node| compiled.running(node));
        let attachments = render_pass.attachments.of(&compiled.plan.attachments);
        let whole = Rect::covering(render_pass.size);
        let fills = attachments.iter().any(|attachment| attachment.load != Load::Load);
        self.context.size = render_pass.size;
        self.context.depth_is_read_only = attachments.iter().any(|one| one.binding.usage == Usage::DepthRead);
        self.context.rendering = true;

        // Drivers draw a render pass as a whole, so only one that ends with each pass can be timed by the pass.
        if self.context.sheet.as_ref().is_some_and(|sheet| sheet.is_timing()) {
            let (mut first, mut left) = (true, passes().count());
            for node in nodes.clone() {
                self.enter(node);
                for (pass, scissor) in compiled.running(node) {
                    left -= 1;
                    self.begin_rendering(render_pass, if fills && first { whole } else { scissor }, first, left == 0);
                    self.pass(pass, scissor);
                    self.end_rendering();
                    self.stamp();
                    first = false;
                }
            }
        } else {
            let area = if fills { whole } else { enclosing(passes().map(|(_, scissor)| scissor), whole) };
            self.begin_rendering(render_pass, area, true, true);
            for node in nodes.clone() {
                self.enter(node);
                compiled.running(node).for_each(|(pass, scissor)| self.pass(pass, scissor));
            }
            self.end_rendering();
        }
        (self.context.size, self.context.rendering) = ([0; 2], false);
    }

    /// Opens a render pass, or a piece of one that is not its `first` or its `last`.
    #[inline]
    fn begin_rendering(&mut self, render_pass: &RenderPass, area: Rect, first: bool, last: bool) {
        let PassContext { plan, commands, ref targets, .. } = self.context;
        let views = render_pass.attachments.of(&targets.attachment_views);
        let (mut depth, mut has_stencil, mut layers) = (None, false, 1);
        self.scratch.colors.clear();
        for (attachment, &view) in render_pass.attachments.of(&plan.attachments).iter().zip(views) {
            let binding = &attachment.binding;
            let (load_op, clear_value) = convert::load(if first { attachment.load } else { Load::Load });
            let store = if !last && attachment.store == Store::DontCare { Store::Store } else { attachment.store };
            let info = vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(convert::layout(binding.state.layout))
                .load_op(load_op)
                .store_op(convert::store(store))
                .clear_value(clear_value);
            layers = binding.range.layers.into();
            if binding.usage == Usage::Color {
                self.scratch.colors.push(info);
            } else {
                depth = Some(info);
                has_stencil =
                    plan.physicals[binding.physical.index()].extent.image().is_some_and(|it| it.format.has_stencil());
            }
        }
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::rect(area))
            .layer_count(layers)
            .color_attachments(&self.scratch.colors);
        if let Some(depth) = &depth {
            info = if has_stencil { info.stencil_attachment(depth) } else { info }.depth_attachment(depth);
        }
        // SAFETY: see `Commands`. The plan's barriers have put each attachment in this layout.
        unsafe { commands.device.cmd_begin_rendering(commands.raw, &info) };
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
