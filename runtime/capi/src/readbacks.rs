//! Reading a renderer's images and buffers on the CPU.

use std::ffi::{c_char, c_void};

use framewright::{Contents, Probe, Readback};

use crate::{boundary::*, graph::with_frame, *};

/// A request for an image's pixels or a buffer's bytes.
pub type FwTicket = u64;

/// An image or a buffer, and the point in the frame at which to read it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwProbe {
    /// `sizeof(FwProbe)`.
    pub size: usize,
    /// A channel such as "@scene.depth", "@shared.NAME", or "FEATURE/NAME" for a private target or buffer.
    pub name: *const c_char,
    /// Which mip.
    pub mip: u32,
    /// Which layer, cube face or slice. With null they all come, one below the other.
    pub layer: *const u32,
    /// A shader pass, as "NAME", "FEATURE/NAME" or "NAME#3". With null it is the end of the frame.
    pub after: *const c_char,
}

versioned!(FwProbe);

/// Makes a camera's channel an output of the frame, so that the passes behind it run. Unless `ticket` is null, it is also
/// copied to the CPU, for `fw_take_pixels`.
///
/// Ownership: a ticket is dropped once there are 256 newer ones.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_output(
    graph: *mut FwGraph<'_>,
    camera: usize,
    channel: FwChannel,
    ticket: *mut FwTicket,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_frame(graph, |frame| match output(ticket, "ticket") {
            Ok(ticket) => {
                ticket.write(frame.read_back(camera, channel.get()?)?.0);
                Ok(())
            }
            Err(_) => Ok(frame.output(camera, channel.get()?)?),
        })
    }
}

/// Copies what a probe names to the CPU, for `fw_take_pixels`. It counts as an output. Ask ahead of the phase of `after`.
///
/// Ownership: a ticket is dropped once there are 256 newer ones.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_read_back(
    graph: *mut FwGraph<'_>,
    camera: usize,
    probe: *const FwProbe,
    ticket: *mut FwTicket,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_frame(graph, |frame| {
            let (given, ticket) = (read(probe)?, output(ticket, "ticket")?);
            let (name, after) = (text(given.name, "name")?.to_owned().into(), optional_text(given.after, "after")?);
            let probe =
                Probe { name, mip: given.mip, layer: given.layer.as_ref().copied(), after: after.map(str::to_owned) };
            ticket.write(frame.read_back(camera, probe)?.0);
            Ok(())
        })
    }
}

/// Passes a ticket's pixels to `write`, once: four floats for each, row after row from the top. A buffer comes as one row
/// of bytes. `width` and `height` are 0 until its frame has finished. It never waits.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `write` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_take_pixels(
    renderer: *mut FwRenderer,
    ticket: FwTicket,
    width: *mut u32,
    height: *mut u32,
    write: FwWriteFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (sides, _) = ([output(width, "width")?, output(height, "height")?], required(write, "write")?);
            let (size, bytes) = match host.renderer.take(Readback(ticket)) {
                Some(Contents::Image(pixels, _)) => {
                    (pixels.size, Some(pixels.rgba.into_iter().flatten().flat_map(f32::to_ne_bytes).collect()))
                }
                Some(Contents::Buffer(bytes)) => ([bytes.len() as u32, 1], Some(bytes)),
                None => ([0; 2], None),
            };
            sides.into_iter().zip(size).for_each(|(side, length)| _ = side.write(length));
            bytes.map_or(Ok(()), |bytes| deliver(write, user, &bytes))
        })
    }
}
