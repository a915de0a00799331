//! Recording a renderer's frame as segments.

use std::ffi::c_void;

use framewright::{
    Segments,
    graph::{Declarations, ResourceId},
    vulkan::FrameSegment,
};

use crate::{boundary::*, vulkan_names::*, *};

struct RenderersSegments<'a>(&'a Segments<'a>);

impl Segmented for RenderersSegments<'_> {
    fn list(&self) -> &[FrameSegment] {
        self.0.list()
    }

    fn graph(&self) -> &Declarations {
        self.0.graph()
    }

    fn after(&self, segment: usize) -> After {
        match self.0.stop_after(segment) {
            Some((camera, phase)) => After::Stop(camera, phase as u32),
            None if self.0.ends_in_own_cut(segment) => After::Host,
            None => After::Library,
        }
    }

    fn view(&self, resource: ResourceId, camera: usize) -> Outcome<(Option<VkImageView>, u64)> {
        Ok(self.0.view(resource, camera)?)
    }

    unsafe fn record(&self, segment: usize, commands: VkCommandBuffer, recorders: &[Recorder]) -> Outcome {
        // SAFETY: the caller's promise is the same.
        Ok(unsafe { self.0.record(segment, commands, |pass| record_native(recorders, pass)) }?)
    }

    unsafe fn record_all(&self, commands: &[VkCommandBuffer], recorders: &[Recorder]) -> Outcome {
        // SAFETY: the caller's promise is the same.
        Ok(unsafe { self.0.record_all(commands, |pass| record_native(recorders, pass)) }?)
    }
}

/// Has `record` record the whole frame, segment by segment, on whichever threads it likes. It is an error to leave out
/// one that is not idle. After any error, submit none of the frame.
///
/// Ownership: the segments last for the callback.
/// Threading: one thread at a time. The callback runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record_segments(
    renderer: *mut FwRenderer,
    record: FwSegmentsFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |Host { renderer, native_passes, .. }| {
            required(record, "record")?;
            let each = |segments: &Segments<'_>| {
                Ok(record_segments_with(record, user, &RenderersSegments(segments), native_passes)?)
            };
            Ok(renderer.record_segments(each)?)
        })
    }
}
