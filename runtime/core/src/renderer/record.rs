//! Records a compiled frame: into the host's command buffers, or into one that it submits itself.
#![allow(unsafe_code, reason = "records into raw Vulkan command buffers")]

use std::time::Instant;

use ash::vk;
use framewright_compiler::graph::Span;
use framewright_vulkan::{self as vulkan, Descriptor, DrawState, PassContext, Progress};

use super::{
    Error, Renderer,
    commands::{Action, Commands, Groups, Repeat, Slot},
    gpu::{Backend, Pipelines},
    mesh::Meshes,
};

/// How far the frame has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// No frame is open.
    #[default]
    Done,
    Declaring,
    Compiled,
    Recording,
}

#[derive(Default)]
pub(super) struct Recording {
    pub stage: Stage,
    /// Whether the compiler's result is that of the declarations. A frame that is dropped half way has none.
    pub compiled: bool,
    /// Whether the frame has nothing but the host's native passes.
    pub native: bool,
    /// The device's number for the frame.
    pub frame: Option<u64>,
    /// How many of the host's stops are recorded, over all cameras.
    pub stops_done: usize,
    /// Whether the frame was recorded to its end, and so is the next one's history.
    pub committed: bool,
    descriptors: Vec<Descriptor>,
}

impl Renderer {
    /// Records the compiled frame up to its next cut point or its end. `native` records the host's native passes.
    ///
    /// A call out of order, or after the cameras or channels have changed, is refused and changes nothing. After any
    /// other error the frame is over, and none of its command buffers may be submitted.
    ///
    /// # Safety
    ///
    /// `commands` is a command buffer of the renderer's device that is recording, outside any render pass. A frame's
    /// command buffers run in the order recorded, on one queue, and imports are in the states declared. Bound
    /// pipelines, descriptors and dynamic state are undefined afterwards. `native` keeps the rules of
    /// [`Renderer::submit_with`].
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        native: impl FnMut(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<Progress, Error> {
        if !matches!(self.recording.stage, Stage::Compiled | Stage::Recording) {
            return Err(Error::invalid("there is no frame to record: begin one and compile it first"));
        }
        self.check_unchanged()?;
        let started = Instant::now();
        // SAFETY: the caller's promises are the same.
        let progress = unsafe { self.record_steps(commands, native) };
        self.times.record += started.elapsed();
        match progress {
            Ok(Progress::Finished) => self.commit(),
            Ok(Progress::Cut { .. }) => {}
            Err(_) => self.abandon_frame(),
        }
        progress
    }

    unsafe fn record_steps(
        &mut self,
        command_buffer: vk::CommandBuffer,
        mut native: impl FnMut(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<Progress, Error> {
        let Self { backend, recording, commands, meshes, declarations, compiler, options, .. } = self;
        let Backend { executor, pipelines, .. } =
            backend.as_mut().ok_or_else(|| Error::invalid("this renderer has no device to record for"))?;
        if recording.stage == Stage::Compiled {
            executor.queries = vulkan::Queries { time: options.time_passes, samples: true };
            // SAFETY: each of the host's handles came through an unsafe call that made the same promises.
            recording.frame = Some(unsafe { executor.begin(declarations, compiler.compiled(), &commands.binds) }?);
            (recording.stage, recording.stops_done) = (Stage::Recording, 0);
        }
        let mut recorder = Recorder { commands, pipelines, meshes, descriptors: &mut recording.descriptors };
        let each_pass = |context: &mut PassContext<'_>| match commands.get(context.pass) {
            Some(command) => recorder.record(command.action, context),
            None => native(context),
        };
        // SAFETY: the caller vouches for the command buffer and its imports, and our passes touch only what they declared.
        Ok(unsafe { executor.record(command_buffer, declarations, compiler.compiled(), each_pass) }?)
    }

    /// Records the compiled frame and submits it to the renderer's own device. Without a device it only ends the frame.
    pub fn submit(&mut self) -> Result<(), Error> {
        // SAFETY: the callback records nothing.
        unsafe { self.submit_with(no_native_passes) }
    }

    /// Like [`Renderer::submit`], with a callback that records the host's native passes.
    ///
    /// # Safety
    ///
    /// What `native` records is valid Vulkan usage, and the handles that it uses live until the frame has finished. The
    /// only graph resources that it touches are those that its pass declared, in the ways declared.
    pub unsafe fn submit_with(
        &mut self,
        mut native: impl FnMut(&mut PassContext<'_>) -> Result<(), vulkan::Error>,
    ) -> Result<(), Error> {
        if self.recording.stage != Stage::Compiled {
            return Err(Error::invalid("there is no frame to submit: begin one and compile it first"));
        }
        let Some(backend) = &mut self.backend else {
            self.commit();
            return Ok(());
        };
        let commands = backend.owned()?.begin()?;
        // SAFETY: the command buffer was just begun on our own device, whose one queue runs frames in order.
        while unsafe { self.record(commands, &mut native) }? != Progress::Finished {}
        let Some(gpu) = self.gpu() else { return Ok(()) };
        let submitted = gpu.submit();
        if gpu.has_unsubmitted() {
            self.discard_frame();
        }
        Ok(submitted?)
    }

    /// Drops the frame if it is not recorded to its end. None of what was recorded for it may be submitted.
    pub fn abandon_frame(&mut self) {
        if std::mem::take(&mut self.recording.stage) != Stage::Done
            && let Some(backend) = &mut self.backend
        {
            backend.executor.abandon();
        }
    }

    fn commit(&mut self) {
        self.recording.stage = Stage::Done;
        if !self.recording.native {
            self.cameras.commit();
            self.targets.swap_histories();
        }
        self.recording.committed = true;
        self.await_timings();
    }
}

pub(super) fn no_native_passes(_: &mut PassContext<'_>) -> Result<(), vulkan::Error> {
    Err(vulkan::Error::Invalid("the frame has native passes, so record it with a callback for them".into()))
}

struct Recorder<'a> {
    commands: &'a Commands,
    pipelines: &'a Pipelines,
    meshes: &'a Meshes,
    descriptors: &'a mut Vec<Descriptor>,
}

impl Recorder<'_> {
    fn record(&mut self, action: Action, context: &mut PassContext<'_>) -> Result<(), vulkan::Error> {
        let camera = context.camera.unwrap_or(0);
        match action {
            Action::Nothing => {}
            Action::Fullscreen { pipeline, slots, stencil } => {
                context.bind_with(self.pipelines.get(pipeline)?, &DrawState { stencil, ..DrawState::PLAIN });
                self.push(slots, context)?;
                context.draw(0..3, 0..1);
            }
            Action::Dispatch { pipeline, slots, groups, .. } => {
                context.bind(self.pipelines.get(pipeline)?);
                self.push(slots, context)?;
                match groups {
                    Groups::PerCamera(start) => context.dispatch(self.commands.groups[start as usize + camera])?,
                    Groups::Indirect(arguments) => context.dispatch_indirect(context.buffer(arguments as usize)?),
                }
            }
            Action::Geometry { lists, repeat, counted, mirrored, .. } => {
                if counted {
                    context.count_samples();
                }
                let visible = self.commands.draw_lists[lists as usize + camera];
                self.draw_meshes(visible, repeat, mirrored >> camera & 1 != 0, context)?;
            }
            Action::Copy => context.copy(0, 1)?,
            Action::CopyRegion { from, to, size } => context.copy_region(0, 1, from, to, size)?,
        }
        Ok(())
    }

    fn draw_meshes(
        &mut self,
        visible: Span,
        repeat: Repeat,
        mirrored: bool,
        context: &mut PassContext<'_>,
    ) -> Result<(), vulkan::Error> {
        let Some(fallbacks) = self.commands.vertex_fallbacks else { return Ok(()) };
        let mut pushed = None;
        for draw in visible.of(&self.commands.visible).iter().map(|&index| &self.commands.draws[index as usize]) {
            // The host may have removed the mesh since the frame was declared.
            let Some(mesh) = self.meshes.get(draw.mesh) else { continue };
            let state = DrawState { mirrored: draw.state.mirrored != mirrored, ..draw.state };
            context.bind_with(self.pipelines.get(draw.pipeline)?, &state);
            if pushed.replace((draw.pipeline, draw.slots)) != Some((draw.pipeline, draw.slots)) {
                self.push(draw.slots, context)?;
            }
            context.push_constants(draw.constants.as_bytes())?;
            context.bind_vertices(&mesh.vertex_buffers(fallbacks));
            if let Some((indices, index_type)) = mesh.indices {
                context.bind_indices(indices, index_type);
            }
            match (repeat, mesh.indices) {
                (Repeat::Times(times), Some(_)) => context.draw_indexed(0..mesh.count, 0, 0..times),
                (Repeat::Times(times), None) => context.draw(0..mesh.count, 0..times),
                // Only the built-in meshes are drawn indirectly, and they all have indices.
                (Repeat::Indirect(arguments), _) => context.draw_indexed_indirect(context.buffer(arguments as usize)?),
            }
        }
        Ok(())
    }

    fn push(&mut self, slots: Span, context: &mut PassContext<'_>) -> Result<(), vulkan::Error> {
        self.descriptors.clear();
        for slot in slots.of(&self.commands.slots) {
            self.descriptors.push(match *slot {
                Slot::Fixed(descriptor) => descriptor,
                Slot::PerCamera(start) => self.commands.per_camera[start as usize + context.camera.unwrap_or(0)],
                Slot::Buffer(used) => context.descriptor(used as usize)?,
                Slot::Image(used, view_type) => context.descriptor_as(used as usize, view_type)?,
            });
        }
        context.push_descriptors(self.descriptors)
    }
}
