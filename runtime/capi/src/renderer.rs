//! Making a renderer, and reaching it safely from C.

use std::{
    collections::HashMap,
    ffi::{c_char, c_void},
    sync::{Arc, Mutex, OnceLock, TryLockError},
    time::Duration,
};

use framewright::{
    Fusion, Renderer,
    feature::Runtime,
    pass::{Pass, View},
    project::{Project, Watcher},
    schema::{Diagnostic, Keyword, Limits},
    vulkan::Resources,
    with_enough_stack,
};

use crate::{boundary::*, vulkan_names::*, *};

/// An error or a warning about the project. Its pointers last for the callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwDiagnostic {
    /// `sizeof(FwDiagnostic)`.
    pub size: usize,
    /// Unset for a warning.
    pub is_error: VkBool32,
    /// Its kind, such as "shader-error".
    pub code: *const c_char,
    /// What is wrong, and what would work.
    pub message: *const c_char,
    /// The path from the project's root, or "".
    pub file: *const c_char,
    /// From 1, or 0 for the whole file.
    pub line: u32,
    /// From 1, or 0 for the whole line.
    pub column: u32,
    /// All of that as one line for a log.
    pub text: *const c_char,
}

/// Receives each diagnostic once.
pub type FwDiagnosticFn = Option<unsafe extern "C" fn(user: *mut c_void, diagnostic: *const FwDiagnostic)>;

/// Receives a line that a script printed, without its line break. It lasts for the callback.
pub type FwPrintFn = Option<unsafe extern "C" fn(user: *mut c_void, line: *const c_char)>;

/// What a renderer is made from. A limit of 0 keeps its default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwRendererDesc {
    /// `sizeof(FwRendererDesc)`.
    pub size: usize,
    /// With null, frames are checked and compiled but cannot be recorded.
    pub device: *const FwDevice,
    /// The project's root. With null, it has only the files of `fw_insert_file`.
    pub folder: *const c_char,
    /// With null, diagnostics go to standard error.
    pub on_diagnostic: FwDiagnosticFn,
    /// With null, scripts print to standard output.
    pub on_print: FwPrintFn,
    /// Passed to both.
    pub user: *mut c_void,
    /// The CPU time that one hook may take.
    pub hook_milliseconds: u32,
    /// The passes that one feature may enqueue in a frame.
    pub feature_passes: usize,
    /// The memory of one feature's Luau VM.
    pub feature_vm_bytes: usize,
    /// The GPU memory of one feature.
    pub feature_gpu_bytes: u64,
    /// The longest side of a camera, target or texture.
    pub image_side: u32,
    /// The most threads that the renderer may start: one to time hooks, and the rest to work in parallel. If it points
    /// at 0, all work is done on the calling thread. With null, there is a worker for each processor.
    pub threads: *const u32,
    /// How many targets and buffers one feature may hold, and as many materials and as many textures.
    pub feature_objects: usize,
    /// What one hook may print.
    pub print_bytes: usize,
    /// The size of a Luau file.
    pub script_bytes: usize,
    /// The size of a shader with its imports.
    pub shader_bytes: usize,
    /// The size of a YAML file.
    pub yaml_bytes: usize,
    /// How deeply one may nest.
    pub yaml_depth: usize,
}

versioned!(FwDiagnostic, FwRendererDesc grew at threads);

/// A project's features, and the host's scene that they run over.
pub struct FwRenderer(Mutex<Host>, OnceLock<FwResources>);

// The header lets any thread use a renderer or a device.
/// cbindgen:ignore
const _: &dyn Sync = &(None::<&FwRenderer>, None::<&FwDevice>);

pub(crate) struct Host {
    pub renderer: Renderer,
    pub watcher: Watcher,
    /// Each camera's convention.
    pub y_up: Vec<bool>,
    /// The same for the frame that was begun last.
    pub begun_y_up: Vec<bool>,
    pub shader_passes: Vec<Pass>,
    /// Those of the shader passes, by name.
    pub targets: HashMap<String, View>,
    /// The host's resources that shader passes can name, each with its id.
    pub named_resources: HashMap<String, (u32, View)>,
    /// This frame's, by tag.
    pub native_passes: Vec<Recorder>,
    /// It comes after the renderer, and so is dropped after it.
    _loan: Option<Arc<Loan>>,
}

/// Like [`guard`], whatever the host's stack.
fn guard_deep(call: impl FnOnce() -> Outcome) -> FwResult {
    guard(|| with_enough_stack(call))
}

/// Runs the body of a call on a renderer.
pub(crate) unsafe fn with(renderer: *mut FwRenderer, call: impl FnOnce(&mut Host) -> Outcome) -> FwResult {
    // SAFETY: the caller's promise is the same.
    guard_deep(|| unsafe { lock(renderer, call) })
}

pub(crate) unsafe fn lock(renderer: *mut FwRenderer, call: impl FnOnce(&mut Host) -> Outcome) -> Outcome {
    // SAFETY: the caller's pointer is null or a live renderer.
    locked(unsafe { renderer.as_ref() }.map(|renderer| &renderer.0), "renderer", call)
}

/// Like [`with`], for a call that describes the frame. An open frame is compiled already, and would ignore it.
pub(crate) unsafe fn between_frames(renderer: *mut FwRenderer, call: impl FnOnce(&mut Host) -> Outcome) -> FwResult {
    let refusal = "a frame is open, and has read this already: call this before `fw_begin_frame`, or once the frame is \
                   recorded to its end or discarded";
    // SAFETY: the caller's promise is the same.
    unsafe { with(renderer, |host| if host.renderer.frame_is_open() { Err(invalid(refusal)) } else { call(host) }) }
}

fn report(callback: FwDiagnosticFn, user: User, diagnostic: &Diagnostic) {
    let Some(callback) = callback else {
        // A closed pipe is no reason to lose the frame.
        let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{diagnostic}\n").as_bytes());
        return;
    };
    let (file, line, column) = diagnostic.location.as_ref().map_or(("", 0, 0), |at| (&*at.file, at.line, at.column));
    let texts = [diagnostic.code.name(), &diagnostic.message, file, &diagnostic.to_string()].map(c_text);
    let [code, message, file, text] = texts.each_ref().map(|text| text.as_ptr());
    let is_error = diagnostic.is_error().into();
    // SAFETY: the host's callback, with pointers that last for the call.
    unsafe {
        callback(user.0, &FwDiagnostic { is_error, code, message, file, line, column, text, ..Default::default() })
    };
}

/// Makes a renderer. It has no features or cameras, and no channels until `fw_set_channels`.
///
/// Ownership: the caller destroys `*renderer`, which keeps the device borrowed. `user` must outlive it.
/// Threading: any thread. The callbacks run inside the renderer's calls, on the calling thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_renderer_create(desc: *const FwRendererDesc, renderer: *mut *mut FwRenderer) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard_deep(|| unsafe {
        let (desc, made) = (read(desc)?, output(renderer, "renderer")?);
        let project = optional_text(desc.folder, "folder")?.map_or_else(|| Ok(Project::in_memory()), Project::open)?;
        let usual = Limits::default();
        let limits = Limits {
            hook_time: or_default(Duration::from_millis(desc.hook_milliseconds.into()), usual.hook_time),
            passes: or_default(desc.feature_passes, usual.passes),
            vm_bytes: or_default(desc.feature_vm_bytes, usual.vm_bytes),
            feature_gpu_bytes: or_default(desc.feature_gpu_bytes, usual.feature_gpu_bytes),
            image_side: or_default(desc.image_side, usual.image_side),
            threads: desc.threads.as_ref().map(|&threads| threads as usize),
            feature_objects: or_default(desc.feature_objects, usual.feature_objects),
            print_bytes: or_default(desc.print_bytes, usual.print_bytes),
            script_bytes: or_default(desc.script_bytes, usual.script_bytes),
            shader_bytes: or_default(desc.shader_bytes, usual.shader_bytes),
            yaml_bytes: or_default(desc.yaml_bytes, usual.yaml_bytes),
            yaml_depth: or_default(desc.yaml_depth, usual.yaml_depth),
        };
        let mut runtime = Runtime::new(project, limits);
        let (on_diagnostic, user) = (desc.on_diagnostic, User(desc.user));
        runtime.assets.diagnostics.set_callback(move |diagnostic| report(on_diagnostic, user, diagnostic));
        if let Some(print) = desc.on_print {
            runtime.set_print(move |line| print(user.get(), c_text(line).as_ptr()));
        }
        let loan = desc.device.as_ref().map(|device| device.0.clone());
        let mut renderer = match &loan {
            Some(loan) => Renderer::on_device(runtime, &loan.0),
            None => Renderer::new(runtime),
        };
        renderer.channels = framewright::Channels::none();
        let (watcher, y_up, begun_y_up, shader_passes, targets, named_resources, native_passes) = Default::default();
        let host = Host {
            renderer,
            watcher,
            y_up,
            begun_y_up,
            shader_passes,
            targets,
            named_resources,
            native_passes,
            _loan: loan,
        };
        made.write(Box::into_raw(Box::new(FwRenderer(Mutex::new(host), OnceLock::new()))));
        Ok(())
    })
}

/// Destroys a renderer, or does nothing with null. Each feature's `teardown` runs first, and can still reach the
/// callbacks. The renderer's threads have ended when this returns. What frames in flight use stays until they finish or
/// the device is released.
///
/// Ownership: takes `renderer`, unless it returns `FW_ERROR_BUSY`.
/// Threading: any thread, once no other thread can call with `renderer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_renderer_destroy(renderer: *mut FwRenderer) -> FwResult {
    // SAFETY: it came from `fw_renderer_create`, and the caller gives it up.
    guard_deep(|| unsafe {
        // The lock is held through `teardown`, so that a callback that calls back in is refused as ever.
        match renderer.as_ref().map(|renderer| renderer.0.try_lock()) {
            Some(Err(TryLockError::WouldBlock)) => return Err(busy("renderer")),
            Some(Ok(mut host)) => host.renderer.shut_down(),
            Some(Err(TryLockError::Poisoned(_))) | None => {}
        }
        drop((!renderer.is_null()).then(|| Box::from_raw(renderer)));
        Ok(())
    })
}

/// Sets the options, from the next frame on.
///
/// Ownership: they are copied.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_options(renderer: *mut FwRenderer, options: *const FwOptions) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (given, options) = (read(options)?, &mut host.renderer.options);
            options.fusion =
                choice::<FwFusion, _>(given.fusion.0, &[Fusion::WhenReady, Fusion::AtOnce, Fusion::Never])?;
            (options.no_regions, options.cache_bytes) = (given.no_regions != 0, given.cache_bytes.as_ref().copied());
            (options.time_passes, options.count_pixels) = (given.time_passes != 0, given.count_pixels != 0);
            (options.graph, options.recording_threads) = (given.for_the_compiler(), given.recording_threads);
            options.background_builds = given.background_builds != 0;
            Ok(())
        })
    }
}

unsafe fn lend(renderer: *mut c_void, call: &mut dyn FnMut(&mut Resources) -> Outcome) -> FwResult {
    // SAFETY: it is the renderer that holds the resources.
    unsafe {
        with(renderer.cast(), |host| {
            call(host.renderer.resources().ok_or_else(|| invalid("the renderer has no device"))?)
        })
    }
}

/// Gives the place to keep the lasting images and buffers of the host's native passes.
///
/// Ownership: they last as long as the renderer.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_renderer_resources(
    renderer: *mut FwRenderer,
    resources: *mut *const FwResources,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        guard(|| {
            let held = &required(renderer.as_ref(), "renderer")?.1;
            output(resources, "resources")?.write(held.get_or_init(|| FwResources::new(renderer.cast(), lend)));
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_retires_the_renderer() {
        let mut renderer = std::ptr::null_mut();
        // SAFETY: each pointer is valid.
        unsafe {
            assert_eq!(fw_renderer_create(&FwRendererDesc::default(), &mut renderer), FW_OK);
            assert_eq!(with(renderer, |_| panic!("planted")), FW_ERROR_PANIC);
            assert_eq!(CStr::from_ptr(fw_last_error()), c"Framewright has a bug: planted");
            assert_eq!(fw_discard_frame(renderer), FW_ERROR_PANIC);
            assert_eq!(fw_renderer_destroy(renderer), FW_OK);
        }
    }
}
