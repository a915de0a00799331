//! The frame graph alone: it compiles and records a host's native passes, and starts no thread.

use std::{
    ffi::c_void,
    sync::{Arc, Mutex, OnceLock, TryLockError},
};

use framewright_vulkan::{
    Bind, Executor, FrameSegment, Queries, Resources,
    graph::{Compiled, Compiler, Declarations, ResourceId},
};

use crate::{boundary::*, segments::give_view, vulkan_names::*, *};

/// Compiles frames of native passes, gives them memory and records them.
pub struct FwExecutor {
    state: Mutex<State>,
    resources: OnceLock<FwResources>,
}

pub(crate) struct State {
    pub executor: Executor,
    compiler: Compiler,
    declared: Declared,
    recorders: Vec<Recorder>,
    threads: usize,
    /// The newest frame, unless it could not begin.
    number: Option<u64>,
    is_open: bool,
    /// It comes after the executor, and so is dropped after it.
    _loan: Arc<Loan>,
}

#[derive(Default)]
struct Declared {
    graph: Declarations,
    binds: Vec<Bind>,
}

impl Declaring for Declared {
    fn graph(&mut self) -> &mut Declarations {
        &mut self.graph
    }

    unsafe fn bind(&mut self, bind: Bind) {
        self.binds.push(bind);
    }

    fn renderers(&mut self) -> *mut c_void {
        std::ptr::null_mut()
    }
}

/// The part of a [`State`] that threads share.
pub(crate) struct Begun<'a>(pub &'a Executor, pub &'a Declarations, pub &'a Compiled);

impl Segmented for Begun<'_> {
    fn list(&self) -> &[FrameSegment] {
        self.0.segments()
    }

    fn graph(&self) -> &Declarations {
        self.1
    }

    fn after(&self, _: usize) -> After {
        After::Host
    }

    fn view(&self, resource: ResourceId, camera: usize) -> Outcome<(Option<VkImageView>, u64)> {
        Ok((self.0.view(self.2, resource, camera)?, self.0.view_edition()))
    }

    unsafe fn record(&self, segment: usize, commands: VkCommandBuffer, recorders: &[Recorder]) -> Outcome {
        // SAFETY: the caller's promise is the same.
        Ok(unsafe { self.0.record_segment(segment, commands, self.1, self.2, |pass| record_native(recorders, pass)) }?)
    }
}

impl State {
    pub fn begun(&self) -> Outcome<Begun<'_>> {
        self.number.ok_or_else(|| invalid("there is no frame: call `fw_executor_begin` first"))?;
        Ok(Begun(&self.executor, &self.declared.graph, self.compiler.compiled()))
    }

    /// Takes one step through the open frame, which gives whether there is more. An error drops the frame.
    fn advance(&mut self, step: impl FnOnce(&mut Self) -> Outcome<bool>) -> Outcome {
        if !self.is_open {
            return Err(invalid("no frame is open: call `fw_executor_begin` first"));
        }
        self.is_open = false;
        self.is_open = step(self).inspect_err(|_| self.executor.abandon())?;
        Ok(())
    }
}

pub(crate) unsafe fn with(executor: *mut FwExecutor, call: impl FnOnce(&mut State) -> Outcome) -> FwResult {
    // SAFETY: the caller's pointer is null or a live executor.
    let state = unsafe { executor.as_ref() }.map(|executor| &executor.state);
    guard(|| locked(state, "executor", call))
}

/// Makes an executor.
///
/// Ownership: the caller destroys `*executor`, which keeps the device borrowed.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_create(device: *const FwDevice, executor: *mut *mut FwExecutor) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        guard(|| {
            let (loan, made) = (&required(device.as_ref(), "device")?.0, output(executor, "executor")?);
            let (compiler, declared, recorders, threads, number, is_open) = Default::default();
            let (executor, _loan) = (Executor::new(&loan.0), loan.clone());
            let state = State { executor, compiler, declared, recorders, threads, number, is_open, _loan };
            made.write(Box::into_raw(Box::new(FwExecutor { state: state.into(), resources: OnceLock::new() })));
            Ok(())
        })
    }
}

/// Destroys an executor, or does nothing with null. What frames in flight use stays until the device is released.
///
/// Ownership: takes `executor`, unless it returns `FW_ERROR_BUSY`.
/// Threading: any thread, once no other thread can call with `executor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_destroy(executor: *mut FwExecutor) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        guard(|| {
            if executor.as_ref().is_some_and(|it| matches!(it.state.try_lock(), Err(TryLockError::WouldBlock))) {
                return Err(busy("executor"));
            }
            drop((!executor.is_null()).then(|| Box::from_raw(executor)));
            Ok(())
        })
    }
}

/// Sets the options, from the next frame on.
///
/// Ownership: they are copied.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_set_options(executor: *mut FwExecutor, options: *const FwOptions) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            let given = read(options)?;
            (state.compiler.options, state.threads) = (given.for_the_compiler(), given.recording_threads);
            state.executor.queries = Queries { time: given.time_passes != 0, samples: given.count_pixels != 0 };
            Ok(())
        })
    }
}

unsafe fn lend(executor: *mut c_void, call: &mut dyn FnMut(&mut Resources) -> Outcome) -> FwResult {
    // SAFETY: it is the executor that holds the resources.
    unsafe { with(executor.cast(), |state| call(&mut state.executor.resources)) }
}

/// Gives the executor's lasting images and buffers.
///
/// Ownership: they last as long as the executor.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_resources(
    executor: *mut FwExecutor,
    resources: *mut *const FwResources,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        guard(|| {
            let held = &required(executor.as_ref(), "executor")?.resources;
            output(resources, "resources")?.write(held.get_or_init(|| FwResources::new(executor.cast(), lend)));
            Ok(())
        })
    }
}

/// Has `declare` declare a frame, compiles it and gives it memory and a number. A frame that is still open is dropped.
///
/// Ownership: the graph lasts for the callback.
/// Threading: one thread at a time. `declare` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_begin(
    executor: *mut FwExecutor,
    declare: FwDeclareFn,
    user: *mut c_void,
    number: *mut u64,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            let (number, _) = (output(number, "number")?, required(declare, "declare")?);
            if std::mem::take(&mut state.is_open) {
                state.executor.abandon();
            }
            let State { executor, compiler, declared, recorders, .. } = state;
            state.number = None;
            declared.graph.clear();
            declared.binds.clear();
            declared.graph.set_threads(state.threads);
            declare_with(declare, user, declared, recorders)?;
            let compiled = compiler.compile(&declared.graph, executor)?;
            state.number = Some(*number.write(executor.begin(&declared.graph, compiled, &declared.binds)?));
            state.is_open = true;
            Ok(())
        })
    }
}

/// Records the open frame up to its next cut or its end, all for the graphics queue. `commands` is a primary command
/// buffer that is recording, outside any render pass. Set `progress->size` first. After an error, submit none of the frame.
///
/// With null for `commands`, it records nothing, and is refused unless all that it would record is idle.
///
/// Ownership: `commands` stays the host's.
/// Threading: one thread at a time. Record callbacks run on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_record(
    executor: *mut FwExecutor,
    commands: VkCommandBuffer,
    progress: *mut FwProgress,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            write(progress, FwProgress::default())?;
            let skipped = (commands == VkCommandBuffer::null()).then(|| state.executor.skip()).transpose()?;
            state.advance(|State { executor, compiler, declared: Declared { graph, .. }, recorders, .. }| {
                let record =
                    || executor.record(commands, graph, compiler.compiled(), |pass| record_native(recorders, pass));
                let reached = FwProgress::new(skipped.map_or_else(record, Ok)?, graph, recorders);
                write(progress, reached).map(|()| reached.at_cut != 0)
            })
        })
    }
}

/// Has `record` record all of the open frame, segment by segment, on whichever threads it likes. It is an error to leave
/// out one that is not idle. After any error, submit none of the frame.
///
/// Ownership: the segments last for the callback.
/// Threading: one thread at a time. The callback runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_record_segments(
    executor: *mut FwExecutor,
    record: FwSegmentsFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            required(record, "record")?;
            state.advance(|state| {
                record_segments_with(record, user, &state.begun()?, &state.recorders)?;
                Ok(state.executor.end().map(|()| false)?)
            })
        })
    }
}

/// Like `fw_segments_view`, for the frame that was begun last.
///
/// Ownership: the view is the library's.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_view(
    executor: *mut FwExecutor,
    resource: FwResource,
    camera: usize,
    view: *mut VkImageView,
    edition: *mut u64,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with(executor, |state| give_view(&state.begun()?, resource, camera, view, edition)) }
}

/// Says that the device has run this frame and the executor's earlier ones, as a fence or semaphore has shown. That makes
/// their readbacks and measurements available.
///
/// Ownership: frees what those frames held.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_finish_frame(executor: *mut FwExecutor, number: u64) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            if let Some(open) = state.number.filter(|&open| open <= number && state.is_open) {
                return Err(invalid(format!("frame {open} is only partly recorded: record the rest, or discard it")));
            }
            state.executor.finish_frame(number);
            Ok(())
        })
    }
}

/// Says that none of the newest frame will be submitted, however much of it is recorded. The next frame repeats its
/// uploads, and has the histories that it had.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_discard_frame(executor: *mut FwExecutor) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            match state.number.take() {
                Some(_) if std::mem::take(&mut state.is_open) => state.executor.abandon(),
                Some(number) => state.executor.device().discard_frame(number),
                None => {}
            }
            Ok(())
        })
    }
}
