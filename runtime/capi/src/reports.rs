//! What a frame did.

use std::ffi::{c_char, c_void};

use framewright::{CpuTimes, PassReport, vulkan::convert};

use crate::{boundary::*, vulkan_names::*, *};

/// One of the driver's figures for a shader.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwStatistic {
    /// The driver's name for it, such as "Scratch size".
    pub name: *const c_char,
    /// Its value.
    pub value: f64,
}

/// One pass for one camera. Its pointers last for the callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwPassReport {
    /// `sizeof(FwPassReport)`.
    pub size: usize,
    /// The number of its frame, or 0 if that is not recorded.
    pub frame: u64,
    /// Its name.
    pub name: *const c_char,
    /// Its feature's name, or "" for the host's.
    pub feature: *const c_char,
    /// Its camera, or -1 if it runs once a frame.
    pub camera: i32,
    /// "ran", "filtered", "offscreen", "idle", "empty", "unused", "cached" or "failed".
    pub status: *const c_char,
    /// The scissor's area, the samples drawn or the invocations; 0 if it was skipped or is not counted yet.
    pub shaded: u64,
    /// Its time on the GPU, or -1 if that is not known.
    pub gpu_milliseconds: f64,
    /// The driver's figures for its fragment or compute shader. There are none unless the device has
    /// `pipelineExecutableInfo` enabled.
    pub statistics: *const FwStatistic,
    /// How many there are.
    pub statistic_count: usize,
    /// The part of its attachments that a graphics pass was confined to.
    pub scissor: VkRect2D,
    /// Set if it had bounds.
    pub bounded: VkBool32,
    /// The file that enqueued it, or "".
    pub file: *const c_char,
    /// The line there, or 0.
    pub line: u32,
    /// Its number in the frame.
    pub id: u32,
    /// The `id` of the pass whose draw did its work too, or -1.
    pub fused: i32,
}

/// Where a frame's CPU time went, in milliseconds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwCpuTimes {
    /// `sizeof(FwCpuTimes)`.
    pub size: usize,
    /// Running all hooks and checking their passes.
    pub hooks: f64,
    /// Declaring passes, which includes making new pipelines.
    pub declare: f64,
    /// Compiling the graph.
    pub compile: f64,
    /// Recording commands.
    pub record: f64,
}

versioned!(FwPassReport grew at statistics, FwCpuTimes);

/// Receives one pass.
pub type FwPassFn = Option<unsafe extern "C" fn(user: *mut c_void, pass: *const FwPassReport)>;

unsafe fn visit_all(visit: FwPassFn, user: *mut c_void, (frame, passes): (u64, Vec<PassReport>)) -> Outcome {
    let visit = required(visit, "visit")?;
    for pass in passes {
        let (file, line) = pass.location.as_ref().map_or(("", 0), |at| (&*at.file, at.line));
        let texts = [&pass.name, pass.feature.as_deref().unwrap_or_default(), pass.status.name(), file].map(c_text);
        let [name, feature, status, file] = texts.each_ref().map(|text| text.as_ptr());
        let figures = pass.statistics.as_deref().unwrap_or_default();
        let figures: Vec<_> = figures.iter().map(|(name, value)| (c_text(name), *value)).collect();
        let statistics: Vec<_> =
            figures.iter().map(|(name, value)| FwStatistic { name: name.as_ptr(), value: *value }).collect();
        let report = FwPassReport {
            frame,
            name,
            feature,
            camera: pass.camera.map_or(-1, |camera| camera as i32),
            status,
            shaded: pass.shaded,
            gpu_milliseconds: pass.gpu_time.map_or(-1.0, milliseconds),
            statistics: statistics.as_ptr(),
            statistic_count: statistics.len(),
            scissor: convert::rect(pass.scissor),
            bounded: pass.bounded.into(),
            file,
            line,
            id: pass.id.0,
            fused: pass.fused.map_or(-1, |into| into.0 as i32),
            ..Default::default()
        };
        // SAFETY: the host's callback, with pointers that last for the call.
        unsafe { visit(user, &report) };
    }
    Ok(())
}

/// Visits every pass of the frame that was begun last. Counts that only the GPU knows are those of the newest finished
/// frame. It never waits.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `visit` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_visit_passes(renderer: *mut FwRenderer, visit: FwPassFn, user: *mut c_void) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |Host { renderer, .. }| {
            visit_all(visit, user, (renderer.frame_number().unwrap_or(0), renderer.passes()))
        })
    }
}

/// Visits every pass of the newest finished frame, with its GPU time, if `FwOptions::time_passes` was set for that
/// frame. It never waits.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `visit` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_visit_timed_passes(
    renderer: *mut FwRenderer,
    visit: FwPassFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with(renderer, |host| visit_all(visit, user, host.renderer.timed_passes().unwrap_or_default())) }
}

/// Passes the dump of the frame that was begun last to `write`, as JSON with no terminating zero. `framewright graph`
/// draws it, and `framewright diff` compares two.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `write` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_dump(renderer: *mut FwRenderer, write: FwWriteFn, user: *mut c_void) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with(renderer, |host| deliver(write, user, host.renderer.dump().to_json().as_bytes())) }
}

/// Says where the CPU time of the frame that was begun last went. Set `times->size` first.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_cpu_times(renderer: *mut FwRenderer, times: *mut FwCpuTimes) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let CpuTimes { hooks, declare, compile, record } = host.renderer.cpu_times();
            let [hooks, declare, compile, record] = [hooks, declare, compile, record].map(milliseconds);
            write(times, FwCpuTimes { hooks, declare, compile, record, ..Default::default() })
        })
    }
}

/// Gives the memory that holds the results of cached passes.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_cached_bytes(renderer: *mut FwRenderer, bytes: *mut u64) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            output(bytes, "bytes")?.write(host.renderer.cached_bytes());
            Ok(())
        })
    }
}
