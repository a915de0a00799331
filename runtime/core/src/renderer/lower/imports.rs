//! The channels as graph resources, and how the host's images come into the graph and go back.

use ash::vk;
use framewright_compiler::graph::{CameraMask, Handover, ImageDesc, Import, Resource, ResourceId, State, Usage, Use};
use framewright_schema::{Channel, Format, Keyword, Phase};
use framewright_vulkan::Bind;

use super::Lowering;
use crate::renderer::{Camera, ChannelImage, ChannelSource, Error, commands::Action, targets::clear_value};

/// An import behind a channel: every camera's images, or one larger image that some cameras have viewports in.
#[derive(Clone, Copy)]
struct HostResource {
    channel: Channel,
    resource: ResourceId,
    larger: Option<vk::Image>,
    cameras: CameraMask,
}

#[derive(Default)]
pub(super) struct Imports {
    resources: Vec<HostResource>,
    /// The stop that is open, and its first pass. A frame without stops has one, of no phase.
    open: Option<(Option<Phase>, usize)>,
    handovers: Vec<Handover>,
}

impl Lowering<'_> {
    pub(super) fn declare_channels(&mut self) -> Result<(), Error> {
        self.scratch.channels.fill(None);
        self.scratch.imports.resources.clear();
        self.scratch.imports.open = None;
        for (channel, source) in self.channels.images() {
            let Some(format) = source.format() else { continue };
            if format.sample_type() != channel.default_format().sample_type() {
                let like = channel.default_format();
                return Err(Error::invalid(format!(
                    "{channel} cannot be {format}: shaders must read it as they do {like}"
                )));
            }
            let clear =
                clear_value(format, (channel == Channel::Occlusion).then_some([1.0; 4]), self.cameras.reversed_depth);
            let transient = Resource::image(ImageDesc::scaled(format, 1.0)).cleared_to(clear);
            let resource = match source {
                ChannelSource::Imported { states, .. } => self.import_channel(channel, format, transient, states)?,
                _ => self.graph.resource(channel.name(), transient),
            };
            self.scratch.channels[channel as usize] = Some(resource);
        }
        Ok(())
    }

    fn import_channel(
        &mut self,
        channel: Channel,
        format: Format,
        transient: Resource,
        states: &[Import],
    ) -> Result<ResourceId, Error> {
        // Between stops the host has the image, so the frame neither starts nor ends with anything to do for it.
        let Import { entry, exit } = match self.channels.last_stop() {
            Some(last) => Import { entry: State::UNDEFINED, exit: State::resting(states[last as usize].exit.layout) },
            None => Import { entry: states[0].entry, exit: states[states.len() - 1].exit },
        };
        let cameras = &self.scene.cameras;
        let mut whole = true;
        for camera in cameras {
            whole &= host_image(camera, channel)?.size == camera.size;
        }
        let name = channel.name();
        let resource = self.graph.resource(name, if whole { transient.imported(entry, exit) } else { transient });
        let known = &mut self.scratch.imports.resources;
        if whole {
            known.push(HostResource { channel, resource, larger: None, cameras: CameraMask::MAX });
        }
        for (index, camera) in cameras.iter().enumerate() {
            let ChannelImage { image, size, .. } = *host_image(camera, channel)?;
            if whole {
                self.commands.binds.push(Bind::new(resource, image).camera(index));
            } else if let Some(shared) =
                known.iter_mut().find(|known| (known.channel, known.larger) == (channel, Some(image.image)))
            {
                shared.cameras |= 1 << index;
            } else {
                let larger = Resource::image(ImageDesc::fixed(format, size)).frame_wide().cleared_to(transient.clear);
                let resource = self.graph.resource(name, larger.imported(entry, exit));
                known.push(HostResource { channel, resource, larger: Some(image.image), cameras: 1 << index });
                self.commands.binds.push(Bind::new(resource, image));
            }
        }
        Ok(resource)
    }

    /// Moves on to the stop that `phase` is recorded at.
    pub(super) fn reach_phase(&mut self, phase: Phase) {
        let stop = self.channels.stop_for(phase);
        if self.scratch.imports.open.is_some_and(|(open, _)| open == stop) {
            return;
        }
        self.leave_stop();
        if let Some(stop) = stop {
            self.cut(stop, "from the host", |states| (None, states.entry));
        }
        self.copy_viewports(stop, None);
        self.scratch.imports.open = Some((stop, self.graph.passes().len()));
    }

    /// Ends the open stop.
    pub(super) fn leave_stop(&mut self) {
        let Some((stop, first_pass)) = self.scratch.imports.open.take() else { return };
        self.copy_viewports(stop, Some(first_pass));
        if let Some(stop) = stop {
            self.cut(stop, "to the host", |states| (Some(states.exit), State::resting(states.exit.layout)));
        }
    }

    /// Whether the host hands a channel over at `stop`. The last stop also runs the phases after it, so it gets all.
    fn is_handed_over(&self, channel: Channel, stop: Option<Phase>) -> bool {
        stop == self.channels.last_stop() || stop >= Some(channel.valid_from())
    }

    /// Declares a cut for each camera, since their viewports may lie in different images.
    fn cut(&mut self, stop: Phase, name: &str, states: impl Fn(&Import) -> (Option<State>, State)) {
        let mut handovers = std::mem::take(&mut self.scratch.imports.handovers);
        for camera in 0..self.cameras.states.len() {
            handovers.clear();
            for import in self.scratch.imports.resources.iter().filter(|import| import.cameras >> camera & 1 != 0) {
                if let ChannelSource::Imported { states: by_phase, .. } = &self.channels[import.channel]
                    && self.is_handed_over(import.channel, Some(stop))
                {
                    let (give, take) = states(&by_phase[stop as usize]);
                    handovers.push(Handover { resource: import.resource, give, take });
                }
            }
            let pass = self.graph.cut(name, &handovers).cameras(1 << camera).id();
            self.commands.add(pass, Action::Nothing, None);
            self.commands.cuts.push((pass, camera, stop));
        }
        self.scratch.imports.handovers = handovers;
    }

    /// Copies each viewport out of the host's larger image, or back if a pass since `written_since` changes it.
    /// Culling drops a copy that nothing reads.
    fn copy_viewports(&mut self, stop: Option<Phase>, written_since: Option<usize>) {
        for index in 0..self.scratch.imports.resources.len() {
            let HostResource { channel, resource: larger, larger: Some(_), cameras } =
                self.scratch.imports.resources[index]
            else {
                continue;
            };
            let Some(own) = self.scratch.channel(channel).filter(|_| self.is_handed_over(channel, stop)) else {
                continue;
            };
            for (camera, host) in self.scene.cameras.iter().enumerate().filter(|(camera, _)| cameras >> camera & 1 != 0)
            {
                let (origin, size) = (host.images.get(channel).map_or([0, 0], |image| image.origin), host.size);
                let (name, from, to, action) = match written_since {
                    None => {
                        let to = Use::new(own, Usage::TransferWrite).overwrite();
                        ("copy viewport in", larger, to, Action::CopyRegion { from: origin, to: [0, 0], size })
                    }
                    Some(first) if self.may_write(own, camera, first) => {
                        let to = Use::new(larger, Usage::TransferWrite);
                        ("copy viewport out", own, to, Action::CopyRegion { from: [0, 0], to: origin, size })
                    }
                    Some(_) => continue,
                };
                let pass =
                    self.graph.transfer(name).cameras(1 << camera).uses(Use::new(from, Usage::TransferRead)).uses(to);
                self.commands.add(pass.id(), action, None);
            }
        }
    }

    /// Whether a pass from `first` on writes `resource` for this camera and is not skipped.
    fn may_write(&self, resource: ResourceId, camera: usize, first: usize) -> bool {
        let frustum = &self.cameras.states[camera].frustum;
        self.graph.passes()[first..].iter().any(|pass| {
            (pass.cameras & !(pass.idle | pass.empty | pass.failed)) >> camera & 1 != 0
                && self.graph.uses(pass).iter().any(|used| used.resource == resource && used.usage.writes())
                && pass.bounds.is_none_or(|bounds| frustum.meets(&bounds))
        })
    }
}

fn host_image(camera: &Camera, channel: Channel) -> Result<&ChannelImage, Error> {
    let name = &camera.name;
    let image = camera
        .images
        .get(channel)
        .ok_or_else(|| Error::invalid(format!("{channel} is imported, but camera `{name}` has no image for it")))?;
    if image.image.samples != vk::SampleCountFlags::TYPE_1 {
        return Err(Error::invalid(format!(
            "{channel} of camera `{name}` is multisampled; resolve it and import the result"
        )));
    }
    if (0..2).any(|axis| image.origin[axis].saturating_add(camera.size[axis]) > image.size[axis]) {
        return Err(Error::invalid(format!("the viewport of camera `{name}` reaches outside its image for {channel}")));
    }
    Ok(image)
}
