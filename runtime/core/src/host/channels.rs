//! Where the `@scene.*` channels come from.

use ash::vk;
use framewright_compiler::graph::{Access, Import, Layout, Stages, State};
use framewright_schema::{Channel, Format, Keyword, Phase};
use framewright_vulkan::HostImage;

const PHASES: usize = Phase::AfterTonemap as usize + 1;

/// Who owns one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "there is one for each channel, and they are `Copy`")]
pub enum ChannelSource {
    /// The host has no such channel. Normals and the camera's motion are then worked out from depth, and
    /// `@scene.display` is `@scene.shaded`. A feature that needs any other gets an error.
    Absent,
    /// The graph owns it, and the host's passes in the graph fill it.
    Transient(Format),
    /// The host owns it, and gives each camera's image in [`Camera::images`](super::Camera::images).
    Imported {
        /// The format of those images.
        format: Format,
        /// For each phase, the states in which the images are handed over and returned. Without
        /// [`Channels::stops`], the frame takes the first entry state and the last exit state.
        states: [Import; PHASES],
    },
}

impl ChannelSource {
    /// An imported channel whose states are the same in every phase.
    pub fn imported(format: Format, states: Import) -> Self {
        Self::Imported { format, states: [states; PHASES] }
    }

    /// An imported channel that is handed over and returned in one layout. The host needs no barrier on either side.
    ///
    /// [`ChannelSource::imported`] takes exact stages and accesses, which lets the GPU overlap more work.
    pub fn in_layout(format: Format, layout: vk::ImageLayout) -> Self {
        let access = Access::MEMORY_READ | Access::MEMORY_WRITE;
        let state = State { stages: Stages::ALL_COMMANDS, access, layout: Layout(layout.as_raw()) };
        Self::imported(format, Import { entry: state, exit: state })
    }

    /// Gives an imported channel other states in `phase` and all later ones.
    #[must_use]
    pub fn starting_at(mut self, phase: Phase, later: Import) -> Self {
        if let Self::Imported { states, .. } = &mut self {
            states[phase as usize..].fill(later);
        }
        self
    }

    /// Its format, unless it is absent.
    pub fn format(&self) -> Option<Format> {
        match *self {
            Self::Absent => None,
            Self::Transient(format) | Self::Imported { format, .. } => Some(format),
        }
    }
}

/// The host's channels. By default all are transient, in the built-in host's formats.
///
/// ```
/// use framewright::{ChannelSource, Channels, ash::vk::ImageLayout, schema::{Channel, Format, Phase}};
///
/// let channels = Channels::stopping_at([Phase::AfterOpaque, Phase::AfterTransparent])
///     .with(Channel::Depth, ChannelSource::in_layout(Format::Depth32Float, ImageLayout::ATTACHMENT_OPTIMAL))
///     .with(Channel::Shaded, ChannelSource::in_layout(Format::Rgba16Float, ImageLayout::ATTACHMENT_OPTIMAL));
/// assert_eq!(channels[Channel::Normal], ChannelSource::Absent);
/// ```
#[derive(Debug, PartialEq, Eq)]
pub struct Channels {
    sources: [ChannelSource; Channel::COUNT],
    /// The phases for which a host that keeps its own frame calls [`record_phase`](crate::Renderer::record_phase).
    /// Passes of any other phase run at the next stop, or else the last. Empty for a frame that is recorded whole.
    ///
    /// A channel is handed over at each stop from [`Channel::valid_from`] on, and always at the last.
    pub stops: Vec<Phase>,
    /// Makes each transient channel one image with a layer for each camera, so that a multiview pass can draw both
    /// eyes. The cameras must then be of one size, and of one render size.
    pub layered: bool,
    /// Of the transient ones. An imported image says how many it has.
    samples: [u8; Channel::COUNT],
}

impl Clone for Channels {
    fn clone(&self) -> Self {
        Self { stops: self.stops.clone(), ..*self }
    }

    /// Each frame keeps a copy, and must not allocate.
    fn clone_from(&mut self, other: &Self) {
        (self.sources, self.layered, self.samples) = (other.sources, other.layered, other.samples);
        self.stops.clone_from(&other.stops);
    }
}

impl Default for Channels {
    fn default() -> Self {
        let sources = std::array::from_fn(|index| ChannelSource::Transient(Channel::ALL[index].default_format()));
        Self { sources, ..Self::none() }
    }
}

impl Channels {
    /// No channels, for a host that adds those it has.
    pub fn none() -> Self {
        Self { sources: [ChannelSource::Absent; Channel::COUNT], stops: Vec::new(), layered: false, samples: [1; _] }
    }

    /// No channels, and these [`Channels::stops`].
    pub fn stopping_at(stops: impl IntoIterator<Item = Phase>) -> Self {
        Self { stops: stops.into_iter().collect(), ..Self::none() }
    }

    /// Adds or replaces one channel.
    #[must_use]
    pub fn with(mut self, channel: Channel, source: ChannelSource) -> Self {
        self[channel] = source;
        self
    }

    /// Gives a transient channel this many samples in each pixel.
    #[must_use]
    pub fn multisampled(mut self, channel: Channel, samples: u8) -> Self {
        self.samples[channel as usize] = samples.max(1);
        self
    }

    /// A channel's samples. Every camera's image has as many as the first's.
    pub(crate) fn samples(&self, channel: Channel, first: Option<&ChannelImages>) -> u8 {
        match (&self[channel], first.and_then(|images| images.get(channel))) {
            (ChannelSource::Transient(_), _) => self.samples[channel as usize],
            (ChannelSource::Imported { .. }, Some(given)) => given.image.samples.as_raw().clamp(1, 64) as u8,
            _ => 1,
        }
    }

    /// Whether the renderer makes up for a channel that is absent, or for the stencil that depth lacks.
    pub(crate) fn supplies(&self, channel: Channel) -> bool {
        match (channel, self[channel].format()) {
            (Channel::Depth, format) => format.is_some_and(|format| !format.has_stencil()),
            (Channel::Normal | Channel::Motion, None) => self[Channel::Depth].format().is_some(),
            (Channel::Display, None) => self[Channel::Shaded].format().is_some(),
            _ => false,
        }
    }

    /// The format in which features get a channel. Every host has an environment, if only a black one.
    pub(crate) fn format(&self, channel: Channel) -> Option<Format> {
        match (channel, self[channel].format()) {
            (Channel::Environment, _) => Some(channel.default_format()),
            (Channel::Display, None) => self[Channel::Shaded].format(),
            (_, own) => own.or(self.supplies(channel).then(|| channel.default_format())),
        }
    }

    /// The channels that have an image of their own in the graph. The environment is
    /// [`Scene::environment`](super::Scene).
    pub(crate) fn images(&self) -> impl Iterator<Item = (Channel, Format)> {
        let is_image = |&channel: &Channel| match channel {
            Channel::Environment => false,
            Channel::Display => !self.supplies(channel),
            _ => true,
        };
        Channel::ALL.iter().copied().filter(is_image).filter_map(|channel| Some((channel, self.format(channel)?)))
    }

    /// The stop at which the passes of `phase` are recorded.
    pub(crate) fn stop_for(&self, phase: Phase) -> Option<Phase> {
        self.stops.iter().copied().filter(|&stop| stop >= phase).min().or(self.last_stop())
    }

    /// Whether the host hands a channel over at `stop`. The last stop also runs the phases after it, so it gets all.
    pub(crate) fn hands_over(&self, channel: Channel, stop: Option<Phase>) -> bool {
        stop >= Some(channel.valid_from()) || stop == self.last_stop()
    }

    pub(crate) fn last_stop(&self) -> Option<Phase> {
        self.stops.iter().copied().max()
    }
}

impl std::ops::Index<Channel> for Channels {
    type Output = ChannelSource;

    fn index(&self, channel: Channel) -> &ChannelSource {
        &self.sources[channel as usize]
    }
}

impl std::ops::IndexMut<Channel> for Channels {
    fn index_mut(&mut self, channel: Channel) -> &mut ChannelSource {
        &mut self.sources[channel as usize]
    }
}

/// A host's image behind one camera's channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChannelImage {
    /// A 2D image, of which mip 0 is used. If it is multisampled, passes draw into its samples and read them resolved.
    pub image: HostImage,
    /// Its width and height.
    pub size: [u32; 2],
    /// The top left of the camera's viewport. If any camera's is not its whole image, features work on copies of that
    /// channel, and its images need both transfer usages.
    pub origin: [u32; 2],
    /// How many layers it has.
    pub layers: u16,
    /// The camera's layer. If each camera has the layer of its own number in one image, they are used in place, and a
    /// stop hands over only that camera's. Other layers are copied, as viewports are.
    pub layer: u16,
}

impl ChannelImage {
    /// An image that was created with this usage and size, with the viewport at its top left.
    pub const fn new(image: vk::Image, usage: vk::ImageUsageFlags, size: [u32; 2]) -> Self {
        Self { image: HostImage::new(image, usage), size, origin: [0, 0], layers: 1, layer: 0 }
    }
}

/// One camera's imported images.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChannelImages([Option<ChannelImage>; Channel::COUNT]);

impl ChannelImages {
    /// Sets the image of an imported channel, until it is set again.
    ///
    /// # Safety
    ///
    /// The image is on the renderer's device, is as described and in the channel's format, and stays alive until
    /// every frame that was begun with it has finished.
    #[allow(unsafe_code, reason = "takes a raw Vulkan handle")]
    pub unsafe fn set(&mut self, channel: Channel, image: ChannelImage) {
        self.0[channel as usize] = Some(image);
    }

    pub(crate) fn get(&self, channel: Channel) -> Option<&ChannelImage> {
        self.0[channel as usize].as_ref()
    }
}
