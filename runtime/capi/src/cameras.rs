//! The host's channels and cameras.

use std::ffi::c_char;

use framewright::{
    Camera, ChannelImage, ChannelSource, Channels,
    glam::{Mat4, Vec2},
    graph::Import,
    schema::{Channel, Keyword, Phase},
    vulkan::HostImage,
};

use crate::{boundary::*, vulkan_names::*, *};

/// A point in the host's frame at which features' passes run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwPhase(pub u32);

#[allow(missing_docs, reason = "they are the phases of the same names")]
impl FwPhase {
    pub const BEFORE_SCENE: Self = Self(0);
    pub const AFTER_GBUFFER: Self = Self(1);
    pub const AFTER_OPAQUE: Self = Self(2);
    pub const AFTER_LIGHTING: Self = Self(3);
    pub const AFTER_TRANSPARENT: Self = Self(4);
    pub const AFTER_TONEMAP: Self = Self(5);

    pub(crate) fn get(self) -> Outcome<Phase> {
        choice::<Self, _>(self.0, Phase::ALL)
    }
}

/// One of the `@scene.*` images. The environment is set with `fw_set_environment`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwChannel(pub u32);

#[allow(missing_docs, reason = "they are the channels of the same names")]
impl FwChannel {
    pub const DEPTH: Self = Self(0);
    pub const NORMAL: Self = Self(1);
    pub const MATERIAL: Self = Self(2);
    pub const EMISSIVE: Self = Self(3);
    pub const MOTION: Self = Self(4);
    pub const ENTITY: Self = Self(5);
    pub const OCCLUSION: Self = Self(6);
    pub const SHADED: Self = Self(7);
    pub const DISPLAY: Self = Self(8);

    pub(crate) fn get(self) -> Outcome<Channel> {
        choice::<Self, _>(self.0, &Channel::ALL[Channel::Depth as usize..])
    }
}

/// The states in which a channel is handed over and returned.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwHandover {
    /// They hold from this phase on, until a later handover's.
    pub phase: FwPhase,
    /// How the host used the image last.
    pub entry: FwState,
    /// How the host will use it next.
    pub exit: FwState,
}

/// A channel that the host has.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwChannelDesc {
    /// `sizeof(FwChannelDesc)`.
    pub size: usize,
    /// Which.
    pub channel: FwChannel,
    /// Any format that shaders read as they do the built-in host's: floats, integers or depth.
    pub format: VkFormat,
    /// Set if the graph owns it, and passes in the graph fill it. Otherwise each camera gives an image for it.
    pub transient: VkBool32,
    /// The layout in which those images are handed over and returned. The host needs no barrier on either side.
    pub layout: VkImageLayout,
    /// In place of `layout`: exact states, in frame order. The first also holds for the phases before it.
    pub handovers: *const FwHandover,
    /// How many.
    pub handover_count: usize,
}

/// A host's image behind one camera's channel. Its first mip and layer are used.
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
    /// What it was created with; 0 stands for one. More than one is refused.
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

versioned!(FwChannelDesc, FwChannelImage grew at concurrent, FwCamera grew at position, FwCameraState);

/// Converts between the host's clip space and the library's, either way.
pub(crate) fn oriented(proj: Mat4, y_up: bool) -> Mat4 {
    if y_up { proj } else { Camera::flip_y(proj) }
}

unsafe fn source(desc: &FwChannelDesc) -> Outcome<ChannelSource> {
    // SAFETY: the caller's pointer is to as many as it says.
    let (format, handovers) =
        (format(desc.format)?, unsafe { array(desc.handovers, desc.handover_count, "handovers") }?);
    let states = |handover: &FwHandover| Import { entry: handover.entry.into(), exit: handover.exit.into() };
    match (desc.transient != 0, desc.layout != VkImageLayout::UNDEFINED, handovers) {
        (true, false, []) => Ok(ChannelSource::Transient(format)),
        (false, true, []) => Ok(ChannelSource::in_layout(format, desc.layout)),
        (false, false, [first, ..]) if handovers.is_sorted_by(|a, b| a.phase.0 < b.phase.0) => {
            let from_start = ChannelSource::imported(format, states(first));
            handovers
                .iter()
                .try_fold(from_start, |source, later| Ok(source.starting_at(later.phase.get()?, states(later))))
        }
        (false, false, [_, ..]) => Err(invalid("a channel's handovers must be in frame order, one to a phase")),
        _ => Err(invalid("a channel needs exactly one of `transient`, `layout` and `handovers`")),
    }
}

/// Says which channels the host has, and the phases for which it calls `fw_record_phase`. The passes of any other
/// phase run at the next stop, or else the last. With no stops, `fw_record` records the whole frame.
///
/// Ownership: everything is copied.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_channels(
    renderer: *mut FwRenderer,
    channels: *const FwChannelDesc,
    channel_count: usize,
    stops: *const FwPhase,
    stop_count: usize,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| {
            let stops: Outcome<Vec<_>> = array(stops, stop_count, "stops")?.iter().map(|stop| stop.get()).collect();
            let mut all = Channels::stopping_at(stops?);
            for (channel, source) in
                read_each(channels, channel_count, |desc| Ok((desc.channel.get()?, source(&desc)?)))?
            {
                if std::mem::replace(&mut all[channel], source) != ChannelSource::Absent {
                    return Err(invalid(format!("{channel} is listed twice")));
                }
            }
            host.renderer.channels = all;
            Ok(())
        })
    }
}

unsafe fn camera(given: &FwCamera) -> Outcome<Camera> {
    let (view, proj) = (Mat4::from_cols_array(&given.view), Mat4::from_cols_array(&given.proj));
    // SAFETY: the caller's pointers are valid, and the header passes on what `set` demands of images.
    unsafe {
        let (name, size) = (text(given.name, "name")?, [given.width, given.height]);
        let mut camera = Camera::new(name, size, view, oriented(proj, given.y_up != 0));
        camera.jitter = (given.features_jitter == 0).then_some(Vec2::from(given.jitter));
        camera.position = given.position.cast::<[f32; 3]>().as_ref().map(|&eye| eye.into());
        read_each(given.images, given.image_count, |one| {
            let samples = or_default(one.samples, VkSampleCountFlags::TYPE_1);
            let (identity, concurrent) = (one.identity, one.concurrent != 0);
            let image = HostImage { samples, identity, concurrent, ..HostImage::new(one.image, one.usage) };
            let size = [or_default(one.width, given.width), or_default(one.height, given.height)];
            camera
                .images
                .set(one.channel.get()?, ChannelImage { image, size, origin: [one.x, one.y], layers: 1, layer: 0 });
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
