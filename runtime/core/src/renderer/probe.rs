//! Reading any of a frame's images and buffers back, as it is at any point.

use std::borrow::Cow;

use framewright_compiler::graph::{Extent, ImageInfo, ImageKind, Resource, Scope, State, Usage, Use};
use framewright_schema::{Channel, Keyword};
use framewright_vulkan::Bind;

use super::{
    Frame, Readback,
    pixels::{Crop, Request},
    texels::copied_texel_bytes,
};
use crate::{
    Error,
    host::{Environment, EnvironmentSource},
    lower::Tap,
};

/// An image or a buffer, and the point in the frame at which to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    /// A channel, `@shared.NAME`, or `FEATURE/NAME` for a private target or buffer. `FEATURE/NAME.previous` is what a
    /// history held a frame ago. The host's own have no feature, and it may be left out if no other has the name.
    pub name: Cow<'static, str>,
    /// Which mip.
    pub mip: u32,
    /// Which layer, cube face or slice of a volume. `None` gives them all, one below the other.
    pub layer: Option<u32>,
    /// A shader pass, as `NAME`, `FEATURE/NAME` or `NAME#3`. Of several with one name it is the last, unless it has a
    /// number. `None` is the end of the frame.
    pub after: Option<String>,
}

impl Probe {
    /// All of the first mip, at the end of the frame.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), mip: 0, layer: None, after: None }
    }

    /// The channel that it names, if it names one.
    pub fn channel(&self) -> Option<Channel> {
        Channel::from_name(&self.name)
    }

    /// The layers that it asks for, of an image with this many mips and, in its mip, this many layers.
    fn layers(&self, mips: u32, layers: u32) -> Result<std::ops::Range<u32>, Error> {
        for (noun, asked, count) in [("mip", self.mip, mips), ("layer", self.layer.unwrap_or(0), layers)] {
            if asked >= count {
                let has = if count == 1 { format!("only {noun} 0") } else { format!("{noun}s 0 to {}", count - 1) };
                return Err(Error::invalid(format!("`{}` has no {noun} {asked}: it has {has}", self.name)));
            }
        }
        Ok(self.layer.map_or(0..layers, |layer| layer..layer + 1))
    }
}

impl From<Channel> for Probe {
    fn from(channel: Channel) -> Self {
        Self::new(channel.name())
    }
}

impl Frame<'_> {
    /// Makes a camera's channel an output of the frame, so that the passes behind it run.
    pub fn output(&mut self, camera: usize, channel: Channel) -> Result<(), Error> {
        self.camera_size(camera)?;
        if channel != Channel::Environment {
            let from = Use::new(self.channel(channel)?, Usage::TransferRead);
            self.renderer.work.lowering.taps.push(Tap {
                after: None,
                scope: Scope::EachCamera,
                camera,
                from,
                to: None,
            });
        }
        Ok(())
    }

    /// Copies a channel, or what any other [`Probe`] names, to the CPU. It counts as an output, so it holds what it
    /// would in the reference frame. Samples are resolved. After an error the frame goes on as if it had not been asked.
    pub fn read_back(&mut self, camera: usize, probe: impl Into<Probe>) -> Result<Readback, Error> {
        let (probe, size) = (probe.into(), self.camera_size(camera)?);
        let resource = match probe.channel() {
            Some(Channel::Environment) => return self.read_environment(&probe),
            Some(channel) => self.channel(channel)?,
            None => self.renderer.find_resource(&probe.name)?,
        };
        let declared = self.graph().resources()[resource.index()];
        let mut tap = self.tap(&probe, declared.per_camera, camera, Use::new(resource, Usage::TransferRead))?;
        let (bytes, crop) = match declared.resolve(size) {
            Extent::Image(info) => self.narrow(&probe, &info, &mut tap).map(|(bytes, crop)| (bytes, Some(crop)))?,
            extent => (probe.layers(1, 1).map(|_| extent.bytes())?, None),
        };

        let renderer = &mut *self.renderer;
        let readback = renderer.store.resources().map(|it| it.create_readback("pixels", bytes)).transpose()?;
        let buffer = Resource::buffer(bytes).frame_wide().imported(State::UNDEFINED, State::UNDEFINED);
        let to = renderer.work.lowered.graph.resource("pixels", buffer);
        renderer.work.lowering.taps.push(Tap { to: Some(to), ..tap });
        let Some(readback) = readback else { return Ok(renderer.pixels.ticket()) };
        renderer.work.lowered.commands.binds.push(Bind::new(to, readback));
        Ok(renderer.pixels.add(renderer.store.resources(), Request::Copying(readback, crop)))
    }

    /// A reader at the point that a probe asks for.
    fn tap(&self, probe: &Probe, per_camera: bool, camera: usize, from: Use) -> Result<Tap, Error> {
        let Some(pass) = &probe.after else {
            // What the cameras share is only finished after the last of them.
            let camera = if per_camera { camera } else { self.renderer.cameras.states.len() - 1 };
            return Ok(Tap { after: None, scope: Scope::EachCamera, camera, from, to: None });
        };
        let (place, name) = (self.renderer.find_pass(pass)?, &probe.name);
        let problem = match probe.channel().map(Channel::valid_from) {
            Some(first) if place.phase < first => {
                format!("it is in {}, and {name} holds nothing before {first}; ask for another channel", place.phase)
            }
            _ if place.once && per_camera => format!("it runs once, before any camera has its own `{name}`"),
            _ if (place.phase as usize) < self.phases => format!("{} is declared already", place.phase),
            _ => {
                let scope = if place.once { Scope::Before } else { Scope::EachCamera };
                return Ok(Tap { after: Some((place.phase, place.index)), scope, camera, from, to: None });
            }
        };
        Err(Error::invalid(format!("`{name}` cannot be read after `{pass}`: {problem}")))
    }

    /// Narrows a tap to the part of an image that a probe asks for. Gives the bytes of the copy, and what to keep of it.
    fn narrow(&mut self, probe: &Probe, info: &ImageInfo, tap: &mut Tap) -> Result<(u64, Crop), Error> {
        let mip = probe.mip.min(u8::MAX.into()) as u8;
        let [width, height, depth] = info.mip_size(mip);
        let layers = if info.kind == ImageKind::CameraLayers { 1 } else { u32::from(info.layers) };
        let wanted = probe.layers(info.mips.into(), depth * layers)?;
        // A volume's slices can only be copied together.
        let (copied, kept) = match info.kind {
            ImageKind::D3 => (0..1, wanted),
            _ => (wanted.clone(), 0..wanted.len() as u32),
        };
        tap.from = tap.from.mip(mip).layers(copied.start as u16, copied.len() as u16);
        let texels = [width, height, depth, copied.len() as u32].map(u64::from).iter().product::<u64>();

        let stored = self.renderer.device().map_or(info.format, |device| device.stored_format(info.format));
        let [right, bottom, _] = self.graph().area(tap.from.resource, tap.camera, mip).unwrap_or([width, height, 1]);
        let crop = Crop::new([info.format, stored], [width, height], [right, bottom], kept)?;
        Ok((texels * copied_texel_bytes(info.format) as u64, crop))
    }

    /// No pass writes it, and its texels are on the CPU already.
    fn read_environment(&mut self, probe: &Probe) -> Result<Readback, Error> {
        let renderer = &mut *self.renderer;
        probe.after.as_deref().map(|pass| renderer.find_pass(pass)).transpose()?;
        let texture = match renderer.scene.environment {
            Some(Environment(EnvironmentSource::Texture(texture))) => {
                renderer.runtime.assets.texture(texture).filter(|texture| texture.host.is_none())
            }
            _ => None,
        };
        let data =
            &texture.ok_or_else(|| Error::invalid("the environment is not one of the renderer's textures"))?.data;
        let [width, height, faces] = data.mip_size(probe.mip);
        let crop = Crop::new([data.format; 2], [width, height], [width, height], probe.layers(data.mips, faces)?)?;
        Ok(renderer.pixels.add(renderer.store.resources(), Request::Ready(crop.apply(data.mip(probe.mip)))))
    }

    fn camera_size(&self, camera: usize) -> Result<[u32; 2], Error> {
        let states = if self.renderer.recording.native { &[][..] } else { &self.renderer.cameras.states };
        let missing = || Error::invalid(format!("there is no camera {camera}; the frame has {}", states.len()));
        states.get(camera).map(|state| state.size).ok_or_else(missing)
    }
}
