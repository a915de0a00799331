//! What a renderer's frame adds to the `fw_graph_` calls: channels and phases.

use std::{collections::HashMap, ffi::c_void};

use framewright::{
    Frame,
    graph::{Declarations, Resource, ResourceId},
    pass::View,
    vulkan::Bind,
};

use crate::{boundary::*, *};

/// With the resources of `fw_name_resource`, each under its id.
pub(crate) struct RenderersFrame<'a>(pub Frame<'a>, pub &'a HashMap<String, (u32, View)>);

impl Declaring for RenderersFrame<'_> {
    fn graph(&mut self) -> &mut Declarations {
        self.0.graph()
    }

    unsafe fn bind(&mut self, bind: Bind) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.bind(bind) };
    }

    fn expect(&mut self, name: &str, resource: &Resource) -> Outcome {
        let Some(&(id, view)) = self.1.get(name) else { return Ok(()) };
        if view != View::host(id, *resource) {
            return Err(invalid(format!("`{name}` is not what `fw_name_resource` described")));
        }
        let next = ResourceId(self.0.graph().resources().len() as u32);
        self.0.name_host_resource(id, next);
        Ok(())
    }

    fn renderers(&mut self) -> *mut c_void {
        (&raw mut self.0).cast()
    }
}

pub(crate) unsafe fn with_frame(graph: *mut FwGraph<'_>, call: impl FnOnce(&mut Frame<'_>) -> Outcome) -> FwResult {
    // SAFETY: the caller's pointer is null or the one that its callback is holding, and only this file gives a frame.
    unsafe {
        with_graph(graph, |graph| {
            let frame = graph.frame.renderers().cast::<Frame<'_>>().as_mut();
            call(frame.ok_or_else(|| invalid("an executor's frame has no channels or phases"))?)
        })
    }
}

/// Gives a channel as a resource of this frame.
///
/// Ownership: the id lasts for this frame.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_channel(
    graph: *mut FwGraph<'_>,
    channel: FwChannel,
    resource: *mut FwResource,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_frame(graph, |frame| {
            output(resource, "resource")?.write(frame.channel(channel.get()?)?.0 + 1);
            Ok(())
        })
    }
}

/// Declares the features' passes of every phase up to and including this one, so that native passes can follow them.
/// The phases that are left come after the callback.
///
/// Ownership: nothing is kept.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_phase(graph: *mut FwGraph<'_>, phase: FwPhase) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with_frame(graph, |frame| Ok(frame.phase(phase.get()?)?)) }
}
