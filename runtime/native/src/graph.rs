//! A frame while it is being declared, whether for an executor or for a renderer.

use std::ffi::{c_char, c_void};

use framewright_vulkan::{
    Bind,
    graph::{Camera, Declarations, Resource},
};
use glam::{Mat4, Vec3};

use crate::{boundary::*, vulkan_names::*, *};

/// Whose frame it is.
#[doc(hidden)]
pub trait Declaring {
    fn graph(&mut self) -> &mut Declarations;

    /// # Safety
    /// The host's handles are as [`Executor::begin`](framewright_vulkan::Executor::begin) asks.
    unsafe fn bind(&mut self, bind: Bind);

    /// Hears of the resource that the host is about to declare.
    fn expect(&mut self, _name: &str, _resource: &Resource) -> Outcome {
        Ok(())
    }

    /// The renderer's frame, which this crate has no type for, or null if it is an executor's.
    fn renderers(&mut self) -> *mut c_void;
}

/// A frame while it is being declared.
pub struct FwGraph<'a> {
    #[doc(hidden)]
    pub frame: &'a mut dyn Declaring,
    pub(crate) recorders: &'a mut Vec<Recorder>,
    /// The imports that were declared concurrent.
    pub(crate) concurrent: Vec<FwResource>,
}

/// Adds the host's resources and native passes to a frame with the `fw_graph_` calls. Returning `VK_FALSE` fails it.
pub type FwDeclareFn = Option<unsafe extern "C" fn(user: *mut c_void, graph: *mut FwGraph<'_>) -> VkBool32>;

/// Has the host declare its part of a frame.
#[doc(hidden)]
pub unsafe fn declare_with(
    declare: FwDeclareFn,
    user: *mut c_void,
    frame: &mut dyn Declaring,
    recorders: &mut Vec<Recorder>,
) -> Outcome {
    recorders.clear();
    let mut graph = FwGraph { frame, recorders, concurrent: Vec::new() };
    // SAFETY: the host's callback, with a pointer that lasts for the call.
    match declare.map(|declare| unsafe { declare(user, &mut graph) }) {
        Some(0) => Err(invalid("the host's `declare` callback failed")),
        _ => Ok(()),
    }
}

#[doc(hidden)]
pub unsafe fn with_graph(graph: *mut FwGraph<'_>, call: impl FnOnce(&mut FwGraph<'_>) -> Outcome) -> FwResult {
    // SAFETY: the caller's pointer is null, or the one that its callback is holding.
    guard(|| call(required(unsafe { graph.as_mut() }, "graph")?))
}

/// A point of view that an executor's passes run for. Only bounds need its matrices.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwGraphCamera {
    /// `sizeof(FwGraphCamera)`.
    pub size: usize,
    /// It carries the camera's histories from frame to frame.
    pub name: *const c_char,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// World to view space, which looks down -Z.
    pub view: [f32; 16],
    /// View to clip space, with any jitter. Depth runs from 0 to 1, either way.
    pub proj: [f32; 16],
    /// Set if Y is up in clip space. In Vulkan's own it is down.
    pub y_up: VkBool32,
}

versioned!(FwGraphCamera);

/// Adds a camera to an executor's frame. They are numbered from 0. A renderer's come from `fw_set_cameras`.
///
/// Ownership: `camera` is copied.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_camera(graph: *mut FwGraph<'_>, camera: *const FwGraphCamera) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |FwGraph { frame, .. }| {
            let given = read(camera)?;
            if !frame.renderers().is_null() {
                return Err(invalid("a renderer's cameras come from `fw_set_cameras`"));
            }
            let flip = Mat4::from_scale(Vec3::new(1.0, if given.y_up != 0 { 1.0 } else { -1.0 }, 1.0));
            let (view, proj) = (Mat4::from_cols_array(&given.view), flip * Mat4::from_cols_array(&given.proj));
            frame.graph().camera(text(given.name, "name")?, Camera { size: [given.width, given.height], view, proj });
            Ok(())
        })
    }
}

/// Sets how much of a camera's size its dynamic images have this frame. That needs no new plan and no allocation.
/// Frame-wide images follow camera 0.
///
/// Ownership: nothing is kept.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_render_size(
    graph: *mut FwGraph<'_>,
    camera: usize,
    width: u32,
    height: u32,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |graph| {
            graph.frame.graph().set_render_size(camera, [width, height]);
            Ok(())
        })
    }
}
