//! The rules for one image: whether the host has it, and whether it suits a slot.

use framewright_compiler::graph::{self, ImageDesc};
use framewright_schema::{Channel, Diagnostic, Dimension, Phase, SlotAccess, TextureSlot};

use crate::{
    assets::{ImageKind, bad_declaration, check_slot, require},
    pass::{ImageShape, PassList, Shape, Source, View, frame::FrameInfo, view::MOST_MIPS},
};

#[cold]
fn not_provided(channel: Channel) -> Diagnostic {
    bad_declaration(format!("this host does not provide `{channel}`"))
}

/// A channel with its shape. For a host with one image on both sides of tone mapping, that is `@scene.shaded`.
#[inline(always)]
pub(crate) fn channel_view(frame: &FrameInfo, channel: Channel) -> Result<View, Diagnostic> {
    let channel = if channel == Channel::Display && frame.host.supplies(channel) { Channel::Shaded } else { channel };
    let format = frame.channels[channel as usize].ok_or_else(|| not_provided(channel))?;
    let flat = ImageDesc::scaled(format, 1.0).multisampled(frame.host.samples[channel as usize]);
    let shape = match channel {
        Channel::Environment => {
            ImageShape::new(ImageDesc { kind: graph::ImageKind::Cube, layers: 6, mips: MOST_MIPS, ..flat }, false)
        }
        _ => ImageShape { full_size: channel == Channel::Display, ..ImageShape::new(flat, true) },
    };
    Ok(View::whole(Source::Channel(channel), shape.into()))
}

/// The same, if a pass of `list` can use it in `phase`. The host fills the channels, so it may at any time.
#[inline(always)]
pub(crate) fn channel_in_phase(
    list: &PassList,
    frame: &FrameInfo,
    channel: Channel,
    phase: Phase,
) -> Result<View, Diagnostic> {
    let (view, first) = (channel_view(frame, channel)?, channel.valid_from());
    if list.feature().is_some() {
        require!(phase >= first, "`{channel}` holds nothing yet in `{phase}`; use `{first}` or a later phase");
    } else if matches!(channel, Channel::Normal | Channel::Motion) && frame.host.supplies(channel) && !list.is_supplier
    {
        // These are worked out after the host's own passes.
        return Err(not_provided(channel));
    }
    Ok(view)
}

/// The image's shape, once the view's mip, layer and history are known to exist.
#[inline]
pub(super) fn check_image<'v>(
    view: &'v View,
    name: &impl Fn() -> String,
) -> Result<Option<&'v ImageShape>, Diagnostic> {
    let image = match &view.shape {
        Shape::Unknown => return Ok(None),
        Shape::Image(image) => image,
        Shape::Buffer(_) => {
            return Err(bad_declaration(format!("{} is a buffer, but this takes an image", name())));
        }
    };
    if let Some(mip) = view.mip {
        require!(
            mip < image.desc.mips.into(),
            "{} has no mip {mip}: it has {}, counted from 0; raise its `mips`",
            name(),
            image.desc.mips
        );
    }
    if let Some(layer) = view.layer {
        require!(image.is_array, "{} has no `layers`, so it takes no `layer`", name());
        require!(
            layer < image.desc.layers.into(),
            "{} has no layer {layer}: it has {}, counted from 0",
            name(),
            image.desc.layers
        );
    }
    require!(
        image.history || !view.previous,
        "`previous` needs a target with `history = true`, which {} is not",
        name()
    );
    Ok(Some(image))
}

/// Checks that a slot can read or write what is bound to it.
#[inline]
pub(crate) fn check_input(slot: &TextureSlot, view: &View, name: impl Fn() -> String) -> Result<(), Diagnostic> {
    let Some(image) = check_image(view, &name)? else { return Ok(()) };
    let kind = match image.kind() {
        _ if view.layer.is_some() => ImageKind::D2,
        ImageKind::Cube if image.is_array && slot.array && slot.dimension == Dimension::D2 => ImageKind::Array,
        kind => kind,
    };
    check_slot(slot, image.desc.format, kind).map_err(|problem| bad_declaration(format!("{} {problem}", name())))?;
    let samples = image.desc.samples;
    require!(samples > 1 || !slot.multisampled, "{} has one sample, but `{}` is `multisampled`", name(), slot.name);
    require!(
        samples == 1 || slot.access == SlotAccess::Read,
        "{} has {samples} samples, so it cannot be stored to; write it from a fragment pass",
        name()
    );
    Ok(())
}
