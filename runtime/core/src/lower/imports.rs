//! The channels as graph resources, and how the host's images come into the graph and go back.
//!
//! A host that keeps its own frame records ours at *stops*. Each stop lies between two *cuts* of the graph: at the first
//! the host hands its images over, and at the second it takes them back. A camera that has only a viewport in a larger
//! image works on a copy, which is made after the first cut and copied back before the second.

use ash::vk;
use framewright_compiler::graph::{
    CameraMask, ClearValue, Frustum, Handover, ImageDesc, Import, Layout, PassId, Rect, Resource, ResourceId, State,
    Usage, Usages, Use,
};
use framewright_schema::{Channel, Keyword, Phase};
use framewright_vulkan::{Bind, convert};
use glam::UVec2;

use super::{
    commands::{Action, Stop},
    context::{Lowering, Trouble},
    scratch::{HostResource, OpenStop},
    targets::clear_value,
};
use crate::{
    Error,
    host::{Camera, ChannelImage, ChannelSource},
    pass::ImageShape,
};

impl Lowering<'_> {
    /// Also opens the first stop, so that every pass that follows is inside one.
    pub(super) fn declare_channels(&mut self) -> Result<(), Error> {
        self.state.scratch.channels.fill(None);
        self.state.scratch.imports.resources.clear();
        self.state.scratch.imports.open = None;
        let (channels, cameras) = (self.input.channels, self.input.cameras);
        for (channel, format) in channels.images() {
            if format.sample_type() != channel.default_format().sample_type() {
                let like = channel.default_format();
                return Err(Error::invalid(format!(
                    "{channel} cannot be {format}: shaders must read it as they do {like}"
                )));
            }
            let clear =
                clear_value(format, (channel == Channel::Occlusion).then_some([1.0; 4]), cameras.reversed_depth);
            let samples = channels.samples(channel, self.input.scene.cameras.first().map(|camera| &camera.images));
            let shape = ImageShape::new(ImageDesc::scaled(format, 1.0).multisampled(samples), true);
            let desc = cameras.fit(&ImageShape { full_size: channel == Channel::Display, ..shape });
            let transient = Resource::image(desc).cleared_to(clear);
            let resource = match &channels[channel] {
                ChannelSource::Imported { states, .. } => self.import_channel(channel, (desc, clear), states)?,
                ChannelSource::Transient(_) if channels.layered && !cameras.states.is_empty() => {
                    if !cameras.are_alike() {
                        return Err(Error::invalid("layered channels need cameras of one size and one render size"));
                    }
                    let layered = Resource::camera_layers(desc, cameras.states.len() as u16).cleared_to(clear);
                    self.out.graph.resource(channel.name(), layered)
                }
                _ => self.out.graph.resource(channel.name(), transient),
            };
            self.state.scratch.channels[channel as usize] = Some(resource);
        }
        self.reach_phase(Phase::BeforeScene)
    }

    fn import_channel(
        &mut self,
        channel: Channel,
        (desc, clear): (ImageDesc, ClearValue),
        states: &[Import],
    ) -> Result<ResourceId, Error> {
        let Import { entry, exit } = self.frame_states(channel, states)?;
        let (cameras, name) = (&self.input.scene.cameras, channel.name());
        let first = cameras.first().and_then(|camera| camera.images.get(channel));
        let (mut whole, mut usage) = (true, !vk::ImageUsageFlags::empty());
        let mut layered = first.filter(|first| first.layers > 1 && self.input.cameras.are_alike());
        for (index, camera) in cameras.iter().enumerate() {
            let ChannelImage { image, size, layers, layer, .. } = self.host_image(camera, channel, desc.samples)?;
            let same = |other: &Camera| other.images.get(channel).is_some_and(|it| it.image.image == image.image);
            // With no stop between them, only one resource of the graph can order two cameras' uses of an image.
            let is_shared = self.input.channels.stops.is_empty() && cameras[..index].iter().any(same);
            whole &= size == camera.size && layers == 1 && !is_shared;
            layered = layered.filter(|_| same(&cameras[0]) && size == camera.size && usize::from(layer) == index);
            usage &= image.usage;
        }
        let own = layered.map_or(Resource::image(desc), |first| Resource::camera_layers(desc, first.layers));
        let (own, in_place) = (own.cleared_to(clear), whole || layered.is_some());
        let resource = self.out.graph.resource(name, if in_place { own.imported(entry, exit) } else { own });
        if in_place {
            let all = HostResource { channel, resource, larger: None, cameras: CameraMask::MAX, usage };
            self.state.scratch.imports.resources.push(all);
        } else if !usage.contains(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST) {
            return Err(Error::invalid(format!(
                "cameras have viewports in {channel}, so its images need the usages TRANSFER_SRC and TRANSFER_DST"
            )));
        }
        let known = &mut self.state.scratch.imports.resources;
        for (index, camera) in cameras.iter().enumerate().filter(|&(index, _)| index == 0 || layered.is_none()) {
            let Some(&ChannelImage { image, size, layers, .. }) = camera.images.get(channel) else { continue };
            if in_place {
                self.out.commands.binds.push(Bind::new(resource, image).camera(index));
            } else if let Some(shared) =
                known.iter_mut().find(|known| (known.channel, known.larger) == (channel, Some(image.image)))
            {
                shared.cameras |= 1 << index;
            } else {
                let larger = ImageDesc { layers, ..ImageDesc::fixed(desc.format, size).multisampled(desc.samples) };
                let larger = Resource::image(larger).frame_wide().cleared_to(clear);
                let resource = self.out.graph.resource(name, larger.imported(entry, exit));
                known.push(HostResource { channel, resource, larger: Some(image.image), cameras: 1 << index, usage });
                self.out.commands.binds.push(Bind::new(resource, image));
            }
        }
        Ok(resource)
    }

    /// The states in which the frame as a whole takes and leaves a channel.
    fn frame_states(&self, channel: Channel, states: &[Import]) -> Result<Import, Error> {
        let Some(last) = self.input.channels.last_stop() else {
            return Ok(Import { entry: states[0].entry, exit: states[states.len() - 1].exit });
        };
        let undefined = |stop: Phase| {
            let Import { entry, exit } = states[stop as usize];
            self.input.channels.hands_over(channel, Some(stop))
                && [entry.layout, exit.layout].contains(&Layout::UNDEFINED)
        };
        match self.input.channels.stops.iter().find(|&&stop| undefined(stop)) {
            Some(stop) => Err(Error::invalid(format!(
                "{channel} is handed over at {stop}, so its entry and exit there need a layout other than UNDEFINED"
            ))),
            // Between stops the host has the image, so the frame neither starts nor ends with anything to do for it.
            None => Ok(Import { entry: State::UNDEFINED, exit: State::resting(states[last as usize].exit.layout) }),
        }
    }

    fn host_image(&self, camera: &Camera, channel: Channel, samples: u8) -> Result<ChannelImage, Error> {
        let refuse = |problem: &str| Error::invalid(format!("{channel} of camera `{}` {problem}", camera.name));
        let given = camera.images.get(channel).filter(|given| given.image.image != vk::Image::null());
        let given = *given.ok_or_else(|| refuse("is imported, but has no image"))?;
        if given.image.samples.as_raw() != u32::from(samples) {
            return Err(refuse(&format!("has {} samples, and must have {samples}", given.image.samples.as_raw())));
        }
        if given.layer >= given.layers {
            return Err(refuse(&format!("has no layer {}: it has {}, counted from 0", given.layer, given.layers)));
        }
        if (0..2).any(|axis| given.origin[axis].saturating_add(camera.size[axis]) > given.size[axis]) {
            let ([width, height], [x, y], [most_x, most_y]) = (camera.size, given.origin, given.size);
            return Err(refuse(&format!("is {most_x}×{most_y}, too small for {width}×{height} pixels at {x}, {y}")));
        }
        let shares = |known: &&HostResource| {
            camera.images.get(known.channel).is_some_and(|other| other.image.image == given.image.image)
        };
        match self.state.scratch.imports.resources.iter().find(shares) {
            Some(HostResource { channel: Channel::Shaded, .. }) if channel == Channel::Display => {
                Err(refuse("is the same image as @scene.shaded; leave it out, and that serves for both"))
            }
            Some(other) => Err(refuse(&format!("is the same image as {}; import it only once", other.channel))),
            None => Ok(given),
        }
    }

    /// Fails the pass being lowered, and not the frame, if the host's images were not made for what it does.
    pub(super) fn check_host_usage(&self) -> Result<(), Trouble> {
        self.check_uses(&self.state.scratch.uses)
    }

    pub(super) fn check_uses(&self, uses: &[Use]) -> Result<(), Trouble> {
        for import in self.state.scratch.imports.resources.iter().filter(|import| import.larger.is_none()) {
            let uses = uses.iter().filter(|used| used.resource == import.resource);
            let written = uses.clone().any(|used| used.usage.writes());
            let mut usages = Usages::default();
            // A pass that reads what it writes may read a copy.
            uses.clone()
                .filter(|used| written && !used.usage.writes())
                .for_each(|_| usages.insert(Usage::TransferRead));
            uses.for_each(|used| usages.insert(used.usage));
            let lacking = convert::import_usage(import.channel.default_format(), usages) & !import.usage;
            if !lacking.is_empty() {
                return Err(Trouble::Pass(format!("the host's {} lacks the image usage {lacking:?}", import.channel)));
            }
        }
        Ok(())
    }

    /// Moves on to the stop that `phase` is recorded at.
    pub(super) fn reach_phase(&mut self, phase: Phase) -> Result<(), Error> {
        let stop = self.input.channels.stop_for(phase);
        if self.state.scratch.imports.open.is_some_and(|open| open.phase == stop) {
            return Ok(());
        }
        self.leave_stop()?;
        let opening = PassId(self.out.graph.passes().len() as u32);
        if let Some(stop) = stop {
            self.cut(stop, "from the host", |states| (None, states.entry));
        }
        self.copy_viewports(stop, None);
        self.state.scratch.imports.open =
            Some(OpenStop { phase: stop, opening, first_pass: self.out.graph.passes().len() });
        Ok(())
    }

    /// Ends the open stop.
    pub(super) fn leave_stop(&mut self) -> Result<(), Error> {
        let Some(OpenStop { phase: stop, opening, first_pass }) = self.state.scratch.imports.open.take() else {
            return Ok(());
        };
        self.copy_viewports(stop, Some(first_pass));
        let Some(stop) = stop else { return Ok(()) };
        for &HostResource { channel, .. } in &self.state.scratch.imports.resources {
            let mut uses = self.out.graph.passes()[first_pass..].iter().flat_map(|pass| self.out.graph.uses(pass));
            if !self.input.channels.hands_over(channel, Some(stop))
                && uses.any(|used| Some(used.resource) == self.state.scratch.channel(channel))
            {
                let first = channel.valid_from();
                return Err(Error::invalid(format!(
                    "a pass uses {channel} at {stop}, but the host hands it over only from {first} on"
                )));
            }
        }
        let closing = PassId(self.out.graph.passes().len() as u32);
        self.cut(stop, "to the host", |states| (Some(states.exit), State::resting(states.exit.layout)));
        self.out.commands.stops.extend((0..self.input.cameras.states.len()).map(|camera| {
            let [opening, closing] = [opening, closing].map(|first| PassId(first.0 + camera as u32));
            Stop { camera, phase: stop, opening, closing }
        }));
        Ok(())
    }

    /// Declares a cut for each camera in turn, since their viewports may lie in different images.
    fn cut(&mut self, stop: Phase, name: &str, states: impl Fn(&Import) -> (Option<State>, State)) {
        let mut handovers = std::mem::take(&mut self.state.scratch.imports.handovers);
        for camera in 0..self.input.cameras.states.len() {
            handovers.clear();
            for import in self.state.scratch.imports.resources.iter().filter(|import| import.cameras >> camera & 1 != 0)
            {
                if let ChannelSource::Imported { states: by_phase, .. } = &self.input.channels[import.channel]
                    && self.input.channels.hands_over(import.channel, Some(stop))
                {
                    let (give, take) = states(&by_phase[stop as usize]);
                    handovers.push(Handover { resource: import.resource, give, take });
                }
            }
            let pass = self.out.graph.cut(name, &handovers).cameras(1 << camera).id();
            self.out.commands.add(pass, Action::Nothing);
        }
        self.state.scratch.imports.handovers = handovers;
    }

    /// Copies each viewport out of the host's larger image, or back as far as the passes since `written_since` change
    /// it. Culling drops a copy that nothing reads.
    fn copy_viewports(&mut self, stop: Option<Phase>, written_since: Option<usize>) {
        for index in 0..self.state.scratch.imports.resources.len() {
            let HostResource { channel, resource: larger, larger: Some(_), cameras, .. } =
                self.state.scratch.imports.resources[index]
            else {
                continue;
            };
            let Some(own) =
                self.state.scratch.channel(channel).filter(|_| self.input.channels.hands_over(channel, stop))
            else {
                continue;
            };
            for (camera, host) in
                self.input.scene.cameras.iter().enumerate().filter(|(camera, _)| cameras >> camera & 1 != 0)
            {
                let (origin, layer) = host.images.get(channel).map_or(([0, 0], 0), |image| (image.origin, image.layer));
                let part = |usage| Use::new(larger, usage).layer(layer);
                let (name, from, to, action) = match written_since.map(|first| self.written_part(own, camera, first)) {
                    None => {
                        let action =
                            Action::CopyRegion { from: origin, to: [0, 0], size: self.drawn_size(own, camera) };
                        (
                            "copy viewport in",
                            part(Usage::TransferRead),
                            Use::new(own, Usage::TransferWrite).overwrite(),
                            action,
                        )
                    }
                    Some(Some((start, end))) => {
                        let (to, size) = ((UVec2::from(origin) + start).into(), (end - start).into());
                        let action = Action::CopyRegion { from: start.into(), to, size };
                        ("copy viewport out", Use::new(own, Usage::TransferRead), part(Usage::TransferWrite), action)
                    }
                    Some(None) => continue,
                };
                let pass = self.out.graph.transfer(name).cameras(1 << camera).uses(from).uses(to);
                self.out.commands.add(pass.id(), action);
            }
        }
    }

    fn drawn_size(&self, resource: ResourceId, camera: usize) -> [u32; 2] {
        self.out.graph.area(resource, camera, 0).map_or([1, 1], |[width, height, _]| [width, height])
    }

    /// The corners of the rectangle around what the passes from `first` on write to `resource` for this camera.
    fn written_part(&self, resource: ResourceId, camera: usize, first: usize) -> Option<(UVec2, UVec2)> {
        let (state, size) = (&self.input.cameras.states[camera], self.drawn_size(resource, camera));
        let writers = self.out.graph.passes()[first..].iter().filter(|pass| {
            (pass.cameras & !(pass.idle | pass.empty | pass.failed)) >> camera & 1 != 0
                && self.out.graph.uses(pass).iter().any(|used| used.resource == resource && used.usage.writes())
        });
        let parts = writers.filter_map(|pass| {
            let eye = &self.out.graph.cameras()[camera];
            pass.bounds.map_or(Some(Rect::covering(size)), |bounds| match pass.margin {
                0 => state.frustum.scissor(&bounds, size),
                margin => Frustum::scissor_with_margin(eye, &bounds, size, margin),
            })
        });
        parts
            .map(|Rect { x, y, width, height }| (UVec2::new(x, y), UVec2::new(x + width, y + height)))
            .reduce(|all, part| (all.0.min(part.0), all.1.max(part.1)))
    }
}
