//! The host's cameras, and the images behind their channels.

use std::ffi::c_char;

use framewright::{
    Camera, ChannelImage,
    glam::{Mat4, Vec2},
    vulkan::HostImage,
};

use crate::{boundary::*, vulkan_names::*, *};

/// A host's image behind one camera's channel. Its first mip is used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwChannelImage {
    /// `sizeof(FwChannelImage)`.
    pub size: usize,
    /// Which channel.
    pub channel: FwChannel,
    /// A 2D image in the channel's format.
    pub image: VkImage,
    /// What it was created with.
    pub usage: VkImageUsageFlags,
    /// What it was created with; 0 stands for one. Passes draw into the samples, and read them resolved.
    pub samples: VkSampleCountFlags,
    /// Any number that differs between two images that get the same handle. With 0, views are made again each frame.
    pub identity: u64,
    /// Of the image; 0 stands for the camera's. A larger image needs both transfer usages.
    pub width: u32,
    /// Of the image; 0 stands for the camera's.
    pub height: u32,
    /// The left edge of the camera's viewport in it.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// Set if it has `VK_SHARING_MODE_CONCURRENT` among the queues that were lent.
    pub concurrent: VkBool32,
    /// How many layers it has; 0 stands for one.
    pub layers: u16,
    /// The camera's layer. If each camera has the layer of its own number in one image, they are used in place. Other
    /// layers are copied, as viewports are.
    pub layer: u16,
}

/// A point of view that every pass runs for.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwCamera {
    /// `sizeof(FwCamera)`.
    pub size: usize,
    /// It carries the camera's history from frame to frame. No two are alike.
    pub name: *const c_char,
    /// Of its viewport, in pixels.
    pub width: u32,
    /// Of its viewport, in pixels.
    pub height: u32,
    /// World to view space, which looks down -Z.
    pub view: [f32; 16],
    /// View to clip space, without jitter. Depth runs from 0 to 1, the same way for every camera.
    pub proj: [f32; 16],
    /// Set if Y is up in clip space, as for a viewport of negative height. In Vulkan's own it is down.
    pub y_up: VkBool32,
    /// How far right and down the host shifts the picture, in pixels.
    pub jitter: [f32; 2],
    /// In place of `jitter`: follow what features ask for. `fw_camera_state` then gives the matrix to draw with.
    pub features_jitter: VkBool32,
    /// One for each channel that is not transient.
    pub images: *const FwChannelImage,
    /// How many.
    pub image_count: usize,
    /// The eye's three coordinates, exactly. With null they are worked out from `view`, which has already rounded them.
    pub position: *const f32,
    /// How much of `width` it draws until tone mapping, in the top left of each channel but `FW_CHANNEL_DISPLAY`. It can
    /// change in every frame, with no new plan or memory. With 0 for both, shaders cost less than with the whole size.
    pub render_width: u32,
    /// The same for `height`.
    pub render_height: u32,
}

/// What features draw a camera with this frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwCameraState {
    /// `sizeof(FwCameraState)`.
    pub size: usize,
    /// World to clip space, with jitter, and with Y as `FwCamera::y_up` had it.
    pub view_proj: [f32; 16],
    /// In pixels, right and down.
    pub jitter: [f32; 2],
}

versioned!(FwChannelImage grew at concurrent, FwCamera grew at position, FwCameraState);

/// Converts between the host's clip space and the library's, either way.
pub(crate) fn oriented(proj: Mat4, y_up: bool) -> Mat4 {
    if y_up { proj } else { Camera::flip_y(proj) }
}

unsafe fn camera(given: &FwCamera) -> Outcome<Camera> {
    let (view, proj) = (Mat4::from_cols_array(&given.view), Mat4::from_cols_array(&given.proj));
    // SAFETY: the caller's pointers are valid, and the header passes on what `set` demands of images.
    unsafe {
        let (name, size) = (text(given.name, "name")?, [given.width, given.height]);
        let mut camera = Camera::new(name, size, view, oriented(proj, given.y_up != 0));
        camera.jitter = (given.features_jitter == 0).then_some(Vec2::from(given.jitter));
        camera.render_size = Some([given.render_width, given.render_height]).filter(|size| *size != [0; 2]);
        camera.position = given.position.cast::<[f32; 3]>().as_ref().map(|&eye| eye.into());
        read_each(given.images, given.image_count, |one| {
            let samples = or_default(one.samples, VkSampleCountFlags::TYPE_1);
            let (identity, concurrent) = (one.identity, one.concurrent != 0);
            let image = HostImage { samples, identity, concurrent, ..HostImage::new(one.image, one.usage) };
            let size = [or_default(one.width, given.width), or_default(one.height, given.height)];
            camera.images.set(
                one.channel.get()?,
                ChannelImage { image, size, origin: [one.x, one.y], layers: one.layers.max(1), layer: one.layer },
            );
            Ok(())
        })?;
        Ok(camera)
    }
}

/// Replaces the cameras, which are drawn in this order.
///
/// Ownership: everything is copied. The images stay the host's, and must live until every frame that was begun with
/// them has finished.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_cameras(renderer: *mut FwRenderer, cameras: *const FwCamera, count: usize) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| {
            let cameras = read_each(cameras, count, |given| Ok((camera(&given)?, given.y_up != 0)))?;
            (host.renderer.scene.cameras, host.y_up) = cameras.into_iter().unzip();
            Ok(())
        })
    }
}

/// Gives a camera's matrix and jitter for the frame that was begun last. Set `state->size` first.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_camera_state(
    renderer: *mut FwRenderer,
    camera: usize,
    state: *mut FwCameraState,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let found = host.renderer.camera_uniform(camera).zip(host.begun_y_up.get(camera));
            let (uniform, &y_up) = found.ok_or_else(|| invalid(format!("the last frame has no camera {camera}")))?;
            let view_proj = oriented(uniform.view_proj, y_up).to_cols_array();
            write(state, FwCameraState { view_proj, jitter: uniform.jitter.into(), ..Default::default() })
        })
    }
}

/// Makes the next frame this camera's first, as after a cut: its history is clear, and it has not moved.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_reset_history(renderer: *mut FwRenderer, camera: *const c_char) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.reset_history(text(camera, "camera")?);
            Ok(())
        })
    }
}
