//! The phases of a frame and the channels that a host fills.

use crate::Format;

keywords! {
    /// A point in the host's frame where features' passes run, in frame order.
    pub enum Phase: "phase" {
        BeforeScene = "beforeScene",
        AfterGBuffer = "afterGBuffer",
        AfterOpaque = "afterOpaque",
        AfterLighting = "afterLighting",
        AfterTransparent = "afterTransparent",
        AfterTonemap = "afterTonemap",
    }
}

keywords! {
    /// An image that the host provides.
    pub enum Channel: "channel" {
        Environment = "@scene.environment",
        Depth = "@scene.depth",
        Normal = "@scene.normal",
        Material = "@scene.material",
        Emissive = "@scene.emissive",
        Motion = "@scene.motion",
        Entity = "@scene.entity",
        Occlusion = "@scene.occlusion",
        Shaded = "@scene.shaded",
        Display = "@scene.display",
    }
}

impl Channel {
    /// How many channels there are, for arrays indexed by `channel as usize`.
    pub const COUNT: usize = Self::Display as usize + 1;

    /// The first phase in which the channel holds something.
    pub const fn valid_from(self) -> Phase {
        match self {
            Self::Environment => Phase::BeforeScene,
            Self::Shaded => Phase::AfterOpaque,
            Self::Display => Phase::AfterTonemap,
            _ => Phase::AfterGBuffer,
        }
    }

    /// Its format in the built-in host. Other hosts may choose any with the same sample type.
    pub const fn default_format(self) -> Format {
        match self {
            Self::Depth => Format::Depth32FloatStencil8,
            Self::Material => Format::Rgba8Uint,
            Self::Motion => Format::Rg16Float,
            Self::Entity => Format::R32Uint,
            Self::Occlusion => Format::R16Float,
            Self::Environment | Self::Normal | Self::Emissive | Self::Shaded | Self::Display => Format::Rgba16Float,
        }
    }
}

keywords! {
    /// What a pass does.
    pub enum PassKind: "kind" {
        Fragment = "fragment",
        Compute = "compute",
        Geometry = "geometry",
    }
}

keywords! {
    /// Where a compute pass may run. The pixels are the same on either.
    #[derive(Default)]
    pub enum PassQueue: "queue" {
        #[default]
        Graphics = "graphics",
        Async = "async",
    }
}

keywords! {
    /// Which of the scene's objects a geometry pass draws.
    pub enum GeometryGroup: "geometry group" {
        Opaque = "@geometry.opaque",
        Transparent = "@geometry.transparent",
        All = "@geometry.all",
    }
}

keywords! {
    /// A mesh that needs no file: one unit across and centred. A plane faces +Y and a quad +Z.
    pub enum BuiltinMesh: "mesh" {
        Cube = "cube",
        Sphere = "sphere",
        Plane = "plane",
        Quad = "quad",
    }
}
