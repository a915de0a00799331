//! Phases, and the host's channels.

use framewright::{
    ChannelSource, Channels,
    graph::Import,
    schema::{Channel, Keyword, Phase},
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
    /// Of a transient channel; 0 stands for one. An imported image says how many it has.
    pub samples: VkSampleCountFlags,
    /// Makes a transient channel one image with a layer for each camera, so that a multiview pass can draw both eyes. Set
    /// it for all of them or none. The cameras must then be of one size, and of one render size.
    pub camera_layers: VkBool32,
}

versioned!(FwChannelDesc grew at samples);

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
            let mut layered = None;
            for desc in read_each(channels, channel_count, Ok)? {
                let channel = desc.channel.get()?;
                if std::mem::replace(&mut all[channel], source(&desc)?) != ChannelSource::Absent {
                    return Err(invalid(format!("{channel} is listed twice")));
                }
                let (samples, has_layers) = (desc.samples.as_raw().max(1), desc.camera_layers != 0);
                if desc.transient == 0 && (samples > 1 || has_layers) {
                    return Err(invalid(format!(
                        "{channel} is not transient, so its images give its samples and layers"
                    )));
                }
                if desc.transient != 0 && *layered.get_or_insert(has_layers) != has_layers {
                    return Err(invalid("set `camera_layers` for every transient channel or for none"));
                }
                all = all.multisampled(channel, samples.try_into().unwrap_or(u8::MAX));
            }
            all.layered = layered.unwrap_or_default();
            host.renderer.channels = all;
            Ok(())
        })
    }
}
