//! Looking at what each shader pass of a frame writes.

use std::{
    ffi::{c_char, c_void},
    ptr::null,
};

use framewright::{Glimpse, Survey};

use crate::{boundary::*, graph::with_frame, vulkan_names::*, *};

/// What to find out about each image that a shader pass writes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwSurvey {
    /// `sizeof(FwSurvey)`.
    pub size: usize,
    /// The longest side of each picture, up to 256, or 0 for none. Only the first 2,048 images get one.
    pub picture_side: u32,
    /// Set to look for NaN.
    pub finds_nan: VkBool32,
    /// Another renderer that has drawn the same frame, or null. A survey reads everything, so nothing in its frame is
    /// unused; with this, only the passes that ran there are looked at.
    pub original: *mut FwRenderer,
}

/// One image, just after a pass wrote to it. Its pointers last for the callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwGlimpse {
    /// `sizeof(FwGlimpse)`.
    pub size: usize,
    /// The pass's `FwPassReport::id`.
    pub pass: u32,
    /// The same in `FwSurvey::original`, or -1.
    pub original: i32,
    /// Its camera, or -1 if it runs once a frame.
    pub camera: i32,
    /// The image's name.
    pub name: *const c_char,
    /// Its format.
    pub format: VkFormat,
    /// The mip that was written.
    pub mip: u32,
    /// The first layer that was written, which is the one in the picture.
    pub layer: u32,
    /// The x, y and layer of its first NaN, or null.
    pub nan: *const u32,
    /// Four floats for each pixel of a small picture, row after row from the top, or null.
    pub picture: *const f32,
    /// That picture's width and height.
    pub picture_size: [u32; 2],
}

versioned!(FwSurvey, FwGlimpse);

/// Receives one image.
pub type FwGlimpseFn = Option<unsafe extern "C" fn(user: *mut c_void, glimpse: *const FwGlimpse)>;

/// Looks at what each shader pass of this frame writes, for `fw_take_survey`. Call it before any phase is declared.
///
/// Ownership: `survey` is copied.
/// Threading: only inside the `declare` callback, on its thread. It counts as a call on `original` too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_survey(graph: *mut FwGraph<'_>, survey: *const FwSurvey) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_frame(graph, |frame| {
            let given = read(survey)?;
            let asked = Survey { picture_side: given.picture_side, finds_nan: given.finds_nan != 0, original: None };
            match given.original.is_null() {
                true => Ok(frame.survey(asked)?),
                false => {
                    lock(given.original, |host| Ok(frame.survey(Survey { original: Some(&host.renderer), ..asked })?))
                }
            }
        })
    }
}

/// Visits the findings of the last survey, once, in the order that their passes take effect. `taken` is unset until its
/// frame has finished. It never waits.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `visit` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_take_survey(
    renderer: *mut FwRenderer,
    taken: *mut VkBool32,
    visit: FwGlimpseFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (taken, visit) = (output(taken, "taken")?, required(visit, "visit")?);
            let found = host.renderer.take_survey();
            taken.write(found.is_some().into());
            for Glimpse { pass, original, camera, name, format, mip, layer, nan, picture } in found.iter().flatten() {
                let name = c_text(name);
                let glimpse = FwGlimpse {
                    pass: pass.0,
                    original: original.map_or(-1, |pass| pass.0 as i32),
                    camera: camera.map_or(-1, |camera| camera as i32),
                    name: name.as_ptr(),
                    format: VkFormat::from_raw(format.vk()),
                    mip: *mip,
                    layer: *layer,
                    nan: nan.as_ref().map_or(null(), |place| place.as_ptr()),
                    picture: picture.as_ref().map_or(null(), |pixels| pixels.rgba.as_ptr().cast()),
                    picture_size: picture.as_ref().map_or([0; 2], |pixels| pixels.size),
                    ..Default::default()
                };
                visit(user, &glimpse);
            }
            Ok(())
        })
    }
}
