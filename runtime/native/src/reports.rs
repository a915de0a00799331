//! What an executor's frame did.

use std::ffi::{c_char, c_void};

use framewright_compiler::dump::Dump;
use framewright_vulkan::graph::{PassId, Status};

use crate::{
    boundary::*,
    executor::{Begun, with},
    *,
};

/// What one pass cost for one camera.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwMeasurement {
    /// `sizeof(FwMeasurement)`.
    pub size: usize,
    /// The number of its frame.
    pub frame: u64,
    /// Its place among the passes and cuts that the frame declared, from 0.
    pub pass: usize,
    /// Its camera, or 0 if it ran once a frame.
    pub camera: usize,
    /// Its time on the GPU, or -1 if that is not known.
    pub gpu_milliseconds: f64,
    /// What `fw_pass_count_samples` counted, or -1.
    pub samples: i64,
}

versioned!(FwMeasurement);

/// Receives one measurement, which lasts for the callback.
pub type FwMeasurementFn = Option<unsafe extern "C" fn(user: *mut c_void, measurement: *const FwMeasurement)>;

/// Says whether a pass of the frame that was begun last runs for a camera: "ran", "filtered", "offscreen", "idle",
/// "empty", "unused", "cached" or "failed". Passes and cuts are numbered from 0, in the order declared.
///
/// Ownership: the text is the library's, for good.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_status(
    executor: *mut FwExecutor,
    pass: usize,
    camera: usize,
    status: *mut *const c_char,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            let Begun(_, graph, compiled) = state.begun()?;
            if pass >= graph.passes().len() {
                return Err(invalid(format!("there is no pass {pass}; the frame has {}", graph.passes().len())));
            }
            let word = match compiled.status(PassId(pass as u32), camera) {
                Status::Ran => c"ran",
                Status::Filtered => c"filtered",
                Status::Offscreen => c"offscreen",
                Status::Idle => c"idle",
                Status::Empty => c"empty",
                Status::Unused => c"unused",
                Status::Failed => c"failed",
                Status::Cached => c"cached",
            };
            output(status, "status")?.write(word.as_ptr());
            Ok(())
        })
    }
}

/// Visits what the newest finished frame measured, as `FwOptions` asked. It never waits.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `visit` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_visit_measurements(
    executor: *mut FwExecutor,
    visit: FwMeasurementFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            let visit = required(visit, "visit")?;
            let Some(measured) = state.executor.measurements()? else { return Ok(()) };
            for it in &measured.passes {
                let (gpu_milliseconds, samples) =
                    (it.time.map_or(-1.0, milliseconds), it.samples.map_or(-1, |count| count as i64));
                let (frame, pass, camera) = (measured.frame, it.pass.index(), it.camera.unwrap_or(0));
                visit(user, &FwMeasurement { frame, pass, camera, gpu_milliseconds, samples, ..Default::default() });
            }
            Ok(())
        })
    }
}

/// Passes the dump of the frame that was begun last to `write`, as JSON with no terminating zero.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `write` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_executor_dump(executor: *mut FwExecutor, write: FwWriteFn, user: *mut c_void) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(executor, |state| {
            let Begun(executor, graph, compiled) = state.begun()?;
            let dump =
                Dump { device: Some(executor.device().name()), ..Dump::new(graph, compiled, executor, |_, _, _| {}) };
            deliver(write, user, dump.to_json().as_bytes())
        })
    }
}
