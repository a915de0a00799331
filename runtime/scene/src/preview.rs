//! Shows any of a camera's channels on a screen.

use framewright::{
    assets::Assets,
    graph::Rect,
    pass::{Pass, View},
    schema::{Blend, Channel, Diagnostic, Phase},
};

use crate::{SceneCamera, shaders};

/// A way to look at a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "`Preview::legend` describes each")]
pub enum Preview {
    #[default]
    Display,
    Shaded,
    Depth,
    Normal,
    BaseColor,
    MetalRough,
    Emissive,
    Motion,
    Entity,
    Occlusion,
}

/// Where a [`Preview`] is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// An image that holds sRGB. All of it is written, and what is outside `picture` is dark grey.
    pub target: View,
    /// Whether its format does the encoding.
    pub encodes_srgb: bool,
    /// The part that the camera's picture is stretched over.
    pub picture: Rect,
}

impl Preview {
    /// Each of them, in the order of their numbers in the shader.
    pub const ALL: [Self; 10] = [
        Self::Display,
        Self::Shaded,
        Self::Depth,
        Self::Normal,
        Self::BaseColor,
        Self::MetalRough,
        Self::Emissive,
        Self::Motion,
        Self::Entity,
        Self::Occlusion,
    ];

    fn describe(self) -> (&'static str, Channel, &'static str) {
        match self {
            Self::Display => ("display", Channel::Display, "the finished picture"),
            Self::Shaded => ("shaded", Channel::Shaded, "before tone mapping, clipped at 1"),
            Self::Depth => ("depth", Channel::Depth, "near is white, the target mid grey"),
            Self::Normal => ("normal", Channel::Normal, "world XYZ as RGB, −1 to 1"),
            Self::BaseColor => ("albedo", Channel::Material, "the base colour of lit surfaces"),
            Self::MetalRough => ("material", Channel::Material, "red is metallic, green roughness"),
            Self::Emissive => ("emissive", Channel::Emissive, "clipped at 1"),
            Self::Motion => ("motion", Channel::Motion, "hue is direction, brightness speed"),
            Self::Entity => ("entity", Channel::Entity, "a colour for each, black for none"),
            Self::Occlusion => ("occlusion", Channel::Occlusion, "white is unoccluded"),
        }
    }

    /// What a menu calls it.
    pub fn name(self) -> &'static str {
        self.describe().0
    }

    /// The channel that it shows.
    pub fn channel(self) -> Channel {
        self.describe().1
    }

    /// How to read it, in a few words.
    pub fn legend(self) -> &'static str {
        self.describe().2
    }

    pub(crate) fn shader(self) -> String {
        format!("preview/{}", self.name())
    }

    /// A pass that draws what `camera` sees, after all the features' passes.
    pub fn pass(self, assets: &mut Assets, camera: &SceneCamera, screen: Screen) -> Result<Pass, Diagnostic> {
        let slot = match self.channel() {
            Channel::Depth => "depth",
            Channel::Material | Channel::Entity => "integers",
            _ => "floats",
        };
        let (Rect { x, y, width, height }, viewpoint) = (screen.picture, camera.drawn_viewpoint());
        Ok(Pass::fragment(Phase::AfterTonemap, shaders::load_shader(assets, &self.shader())?)
            .name("preview")
            .order(f64::MAX)
            .cameras([camera.name.as_str()])
            .input(slot, self.channel())
            .property("picture", [x, y, width, height])
            .property("target_distance", viewpoint.position.distance(viewpoint.target))
            .property("encodes_srgb", screen.encodes_srgb)
            .output(screen.target, Blend::Replace))
    }
}
