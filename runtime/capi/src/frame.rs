//! Beginning, recording and finishing a frame.

use std::ffi::c_void;

use framewright::{Clock, graph::PassKind};

use crate::{boundary::*, graph::RenderersFrame, vulkan_names::*, *};

/// One frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwFrame {
    /// `sizeof(FwFrame)`.
    pub size: usize,
    /// `ctx.frame`, from 0.
    pub index: u64,
    /// Seconds since frame 0.
    pub time: f64,
    /// Seconds since the frame before.
    pub delta: f64,
    /// Null if the host has no native passes.
    pub declare: FwDeclareFn,
    /// Passed to it.
    pub user: *mut c_void,
    /// Set for a frame that has only native passes, such as a loading screen. It has no cameras or channels, no hook
    /// runs, and features' histories carry over.
    pub native_only: VkBool32,
}

versioned!(FwFrame grew at native_only);

/// Runs every feature's hooks, and compiles their passes with the host's. A mistake in a feature is a diagnostic, and
/// does not fail the frame.
///
/// Ownership: `frame` is not kept, and the graph lasts for the callback.
/// Threading: one thread at a time. Hooks may run on the library's own threads; callbacks run on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_begin_frame(renderer: *mut FwRenderer, frame: *const FwFrame) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let FwFrame { index, time, delta, declare, user, native_only, .. } = read(frame)?;
            let frame = match native_only {
                0 => host.renderer.begin_frame(Clock { index, time, delta }, &host.shader_passes)?,
                _ => host.renderer.begin_native_frame()?,
            };
            let mut frame = RenderersFrame(frame, &host.named_resources);
            host.begun_y_up.clone_from(&host.y_up);
            declare_with(declare, user, &mut frame, &mut host.native_passes)?;
            Ok(frame.0.compile()?)
        })
    }
}

/// Says whether the frame that was just begun would draw exactly what the last recorded one did. The host can then
/// discard it, and keep showing that one. Ask in every frame, or the answer is no.
///
/// It covers the shader passes. The host answers for its native passes, and for what it draws into its channels.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_frame_is_unchanged(renderer: *mut FwRenderer, unchanged: *mut VkBool32) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            output(unchanged, "unchanged")?.write(host.renderer.frame_is_unchanged().into());
            Ok(())
        })
    }
}

/// Records one stop for one camera. Call it for every stop of the first camera in frame order, then of the second,
/// and so on. A call out of order is refused and changes nothing. After any other error, submit none of the frame.
///
/// `commands` is a primary command buffer that is recording, outside any render pass. Its bound pipelines, descriptors
/// and dynamic state are undefined afterwards. A frame's command buffers run in the order recorded, on one queue.
///
/// Ownership: `commands` stays the host's.
/// Threading: one thread at a time. Record callbacks run on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record_phase(
    renderer: *mut FwRenderer,
    commands: VkCommandBuffer,
    camera: usize,
    phase: FwPhase,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `record_phase`.
    unsafe {
        with(renderer, |Host { renderer, native_passes, .. }| {
            let (commands, phase) = (recording(commands)?, phase.get()?);
            Ok(renderer.record_phase_with(commands, camera, phase, |pass| record_native(native_passes, pass))?)
        })
    }
}

/// Passes a stop at which nothing runs and no layout changes, with no command at all, and says whether it did. Ask
/// before ending a render pass, and call `fw_record_phase` only if `*skipped` is unset.
///
/// `fw_record_phase` leaves a barrier even at such a stop, from the host's last use of each channel to its next. After
/// a skip there is none, so the host orders those two itself, as one render pass does.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_skip_idle_phase(
    renderer: *mut FwRenderer,
    camera: usize,
    phase: FwPhase,
    skipped: *mut VkBool32,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let skipped = output(skipped, "skipped")?;
            skipped.write(host.renderer.skip_idle_phase(camera, phase.get()?)?.into());
            Ok(())
        })
    }
}

/// Records the whole of a frame that has no stops or cuts. `commands` and errors are as for `fw_record_phase`.
///
/// Ownership: `commands` stays the host's.
/// Threading: one thread at a time. Record callbacks run on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record(renderer: *mut FwRenderer, commands: VkCommandBuffer) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `record`.
    unsafe {
        with(renderer, |Host { renderer, native_passes, .. }| {
            let passes = renderer.compiled().map_or(&[][..], |(declared, _)| declared.passes());
            if passes.iter().any(|pass| pass.kind == PassKind::Cut) {
                return Err(invalid(
                    "the frame has stops or cuts, so record it with `fw_record_phase` or `fw_record_to_cut`",
                ));
            }
            renderer.record(recording(commands)?, |pass| record_native(native_passes, pass))?;
            Ok(())
        })
    }
}

/// Records a frame that has no stops up to its next cut or its end. Set `progress->size` first. `commands` and errors are
/// as for `fw_record_phase`.
///
/// Ownership: `commands` stays the host's.
/// Threading: one thread at a time. Record callbacks run on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record_to_cut(
    renderer: *mut FwRenderer,
    commands: VkCommandBuffer,
    progress: *mut FwProgress,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |Host { renderer, native_passes, .. }| {
            write(progress, FwProgress::default())?;
            if !renderer.channels.stops.is_empty() {
                return Err(invalid("the frame has stops, so record it with `fw_record_phase`"));
            }
            let reached = renderer.record(recording(commands)?, |pass| record_native(native_passes, pass))?;
            renderer
                .compiled()
                .map_or(Ok(()), |(graph, _)| write(progress, FwProgress::new(reached, graph, native_passes)))
        })
    }
}

/// Gives the number of the frame that is being recorded or was recorded last, for `fw_finish_frame`.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_frame_number(renderer: *mut FwRenderer, number: *mut u64) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let recorded =
                host.renderer.frame_number().ok_or_else(|| invalid("a frame has no number until it is recorded"));
            output(number, "number")?.write(recorded?);
            Ok(())
        })
    }
}

/// Says that the device has run this frame and this renderer's earlier ones, as a fence or semaphore has shown. That
/// makes their readbacks and measurements available.
///
/// Ownership: frees what those frames held.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_finish_frame(renderer: *mut FwRenderer, number: u64) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `finish_frame`.
    unsafe {
        with(renderer, |host| {
            if let Some(open) = host.renderer.frame_number().filter(|&open| open <= number)
                && host.renderer.frame_is_open()
            {
                return Err(invalid(format!("frame {open} is only partly recorded: record the rest, or discard it")));
            }
            host.renderer.finish_frame(number);
            Ok(())
        })
    }
}

/// Says that none of the newest frame will be submitted, however much of it is recorded. The next frame repeats its
/// uploads, and takes its history and motion from the frame before.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_discard_frame(renderer: *mut FwRenderer) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.discard_frame();
            Ok(())
        })
    }
}
