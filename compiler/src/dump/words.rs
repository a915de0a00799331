//! The format's own spellings of the compiler's vocabulary, so that renaming a Rust item cannot change a file.

use std::fmt;

use bitflags::parser::{from_str, to_writer};
use framewright_schema::Format;

use crate::graph::{self, Layout};

/// Declares structs of the format.
macro_rules! records {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $item
    )+};
}
pub(super) use records;

/// Declares enums that are written as words. `= Type` adds conversions with the compiler's enum of the same variants.
macro_rules! words {
    ($($(#[$meta:meta])* $name:ident $(= $twin:ty)? { $($variant:ident $word:literal),+ })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[allow(missing_docs, reason = "the compiler's types document the variants")]
        pub enum $name {
            $(#[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(match self { $(Self::$variant => $word,)+ })
            }
        }

        words!(@convert $name $(= $twin)? { $($variant),+ });
    )+};
    (@convert $name:ident { $($variant:ident),+ }) => {};
    (@convert $name:ident = $twin:ty { $($variant:ident),+ }) => {
        impl From<$twin> for $name {
            fn from(value: $twin) -> Self {
                match value { $(<$twin>::$variant => Self::$variant,)+ }
            }
        }

        impl From<$name> for $twin {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant,)+ }
            }
        }
    };
}

words! {
    /// Whether a pass runs for a camera.
    Status = graph::Status {
        Ran "ran", Filtered "filtered", Offscreen "offscreen", Idle "idle", Empty "empty", Unused "unused",
        Failed "failed", Cached "cached"
    }
    /// The commands that a pass records.
    PassKind = graph::PassKind { Graphics "graphics", Compute "compute", RayTracing "rayTracing", Transfer "transfer", Cut "cut" }
    /// Where commands run.
    Queue = graph::Queue { Graphics "graphics", Compute "compute", Transfer "transfer" }
    /// When in the frame a pass runs.
    Scope = graph::Scope { Before "before", EachCamera "eachCamera", After "after" }
    /// One way to use a resource.
    Usage = graph::Usage {
        Sampled "sampled", StorageRead "storageRead", StorageWrite "storageWrite", Uniform "uniform", Vertex "vertex",
        Index "index", Indirect "indirect", TransferRead "transferRead", TransferWrite "transferWrite", Color "color",
        DepthRead "depthRead", DepthWrite "depthWrite", Host "host", Input "input", Resolve "resolve",
        ResolveMin "resolveMin", ResolveMax "resolveMax", ShadingRate "shadingRate", Traced "traced",
        BuildInput "buildInput", Build "build", BuildScratch "buildScratch", ShaderTable "shaderTable",
        RawRead "rawRead", RawWrite "rawWrite"
    }
    /// What a write does with the contents from before the pass.
    Contents = graph::Contents { Keep "keep", Overwrite "overwrite", Clear "clear" }
    /// The shape of an image.
    ImageKind = graph::ImageKind { D2 "2d", D3 "3d", Cube "cube", CameraLayers "cameraLayers" }
    /// What an acceleration structure holds.
    Level = graph::Level { Bottom "bottom", Top "top" }
    /// Why a barrier is needed.
    Hazard = graph::Hazard {
        FirstUse "firstUse", Aliasing "aliasing", ReadAfterWrite "readAfterWrite", WriteAfterRead "writeAfterRead",
        WriteAfterWrite "writeAfterWrite", LayoutChange "layoutChange", Handover "handover", Untouched "untouched",
        QueueChange "queueChange"
    }
    /// What becomes of an attachment when its render pass ends.
    Store = graph::Store { Store "store", DontCare "dontCare", None "none" }
    /// What an attachment holds when its render pass begins.
    Load { Load "load", Clear "clear", DontCare "dontCare" }
    /// Why an image or buffer exists.
    Origin { Declared "declared", Renamed "renamed", Snapshot "snapshot" }
    /// What a step records.
    StepKind {
        FullBarrier "fullBarrier", Barriers "barriers", Clear "clear", Copy "copy", BeginRendering "beginRendering",
        Run "run", LocalBarrier "localBarrier", EndRendering "endRendering", Cut "cut"
    }
}

impl Usage {
    /// Whether it changes the resource.
    pub fn writes(self) -> bool {
        graph::Usage::from(self).writes()
    }
}

/// A 32-bit float. One that is not finite is written as a word.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct Number(pub f32);

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.0.is_nan() && other.0.is_nan())
    }
}

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a number, \"NaN\", \"Infinity\" or \"-Infinity\"")]
enum Spelling {
    // JSON readers parse doubles, so widening is what makes the round trip exact.
    Finite(f64),
    Word(NonFinite),
}

/// The numbers that JSON lacks.
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
enum NonFinite {
    #[serde(rename = "NaN")]
    Nan,
    Infinity,
    #[serde(rename = "-Infinity")]
    NegativeInfinity,
}

impl From<Number> for Spelling {
    fn from(Number(value): Number) -> Self {
        match value {
            f32::INFINITY => Self::Word(NonFinite::Infinity),
            f32::NEG_INFINITY => Self::Word(NonFinite::NegativeInfinity),
            _ if value.is_nan() => Self::Word(NonFinite::Nan),
            _ => Self::Finite(value.into()),
        }
    }
}

impl From<Spelling> for Number {
    fn from(spelling: Spelling) -> Self {
        Self(match spelling {
            Spelling::Finite(value) => value as f32,
            Spelling::Word(NonFinite::Nan) => f32::NAN,
            Spelling::Word(NonFinite::Infinity) => f32::INFINITY,
            Spelling::Word(NonFinite::NegativeInfinity) => f32::NEG_INFINITY,
        })
    }
}

records! {
    /// A block of mips and layers.
    #[derive(Copy)]
    pub struct Range {
        /// The first mip.
        pub mip: u8,
        /// How many mips.
        pub mips: u8,
        /// The first layer.
        pub layer: u16,
        /// How many layers.
        pub layers: u16,
    }

    /// One side of a barrier, in Vulkan's names without their prefixes.
    pub struct State {
        /// Pipeline stages, joined by ` | `. Bits with no name are in hexadecimal.
        pub stages: String,
        /// Access types, written like the stages.
        pub access: String,
        /// An image layout, or its number if it has no name.
        pub layout: String,
    }

    /// An image with every number settled.
    #[derive(Copy)]
    pub struct Image {
        /// Its texel format.
        #[serde(with = "super::format")]
        #[schemars(with = "super::format::AnyFormat")]
        pub format: Format,
        /// The width, height and depth of mip 0.
        pub size: [u32; 3],
        /// How many mips.
        pub mips: u8,
        /// How many array layers.
        pub layers: u16,
        /// Its shape.
        pub kind: ImageKind,
        /// The samples in each texel, if more than one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub samples: Option<u8>,
    }

    /// An image, a buffer or an acceleration structure.
    #[derive(Copy)]
    pub enum Extent {
        /// An image.
        Image(Image),
        /// A buffer of this many bytes.
        Buffer(u64),
        /// An acceleration structure of this many bytes.
        Structure(Level, u64),
    }
}

impl From<graph::Subresources> for Range {
    fn from(graph::Subresources { mip, mips, layer, layers }: graph::Subresources) -> Self {
        Self { mip, mips, layer, layers }
    }
}

impl From<Range> for graph::Subresources {
    fn from(Range { mip, mips, layer, layers }: Range) -> Self {
        Self { mip, mips, layer, layers }
    }
}

impl From<graph::Extent> for Extent {
    fn from(extent: graph::Extent) -> Self {
        match extent {
            graph::Extent::Image(graph::ImageInfo { format, size, mips, layers, kind, samples }) => {
                Self::Image(Image {
                    format,
                    size,
                    mips,
                    layers,
                    kind: kind.into(),
                    samples: (samples != 1).then_some(samples),
                })
            }
            graph::Extent::Structure(level, bytes) => Self::Structure(level.into(), bytes),
            graph::Extent::Buffer(bytes) => Self::Buffer(bytes),
        }
    }
}

impl From<Extent> for graph::Extent {
    fn from(extent: Extent) -> Self {
        match extent {
            Extent::Image(Image { format, size, mips, layers, kind, samples }) => Self::Image(graph::ImageInfo {
                format,
                size,
                mips,
                layers,
                kind: kind.into(),
                samples: samples.unwrap_or(1),
            }),
            Extent::Structure(level, bytes) => Self::Structure(level.into(), bytes),
            Extent::Buffer(bytes) => Self::Buffer(bytes),
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Image { format, size: [width, height, depth], mips, layers, samples, .. } = match *self {
            Self::Image(image) => image,
            Self::Buffer(_) => return formatter.write_str("buffer"),
            Self::Structure(level, _) => return write!(formatter, "{level}-level acceleration structure"),
        };
        write!(formatter, "{format} {width}×{height}")?;
        if depth > 1 {
            write!(formatter, "×{depth}")?;
        }
        let counts = [(u16::from(mips), "mips"), (layers, "layers"), (samples.unwrap_or(1).into(), "samples")];
        counts
            .iter()
            .filter(|(count, _)| *count > 1)
            .try_for_each(|(count, noun)| write!(formatter, ", {count} {noun}"))
    }
}

const LAYOUTS: [(Layout, &str); 11] = [
    (Layout::UNDEFINED, "UNDEFINED"),
    (Layout::GENERAL, "GENERAL"),
    (Layout::COLOR_ATTACHMENT, "COLOR_ATTACHMENT_OPTIMAL"),
    (Layout::DEPTH_STENCIL_ATTACHMENT, "DEPTH_STENCIL_ATTACHMENT_OPTIMAL"),
    (Layout::DEPTH_STENCIL_READ_ONLY, "DEPTH_STENCIL_READ_ONLY_OPTIMAL"),
    (Layout::SHADER_READ_ONLY, "SHADER_READ_ONLY_OPTIMAL"),
    (Layout::TRANSFER_SRC, "TRANSFER_SRC_OPTIMAL"),
    (Layout::TRANSFER_DST, "TRANSFER_DST_OPTIMAL"),
    (Layout::RENDERING_LOCAL_READ, "RENDERING_LOCAL_READ"),
    (Layout::FRAGMENT_SHADING_RATE_ATTACHMENT, "FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR"),
    (Layout::PRESENT_SRC, "PRESENT_SRC_KHR"),
];

pub(super) fn flag_names<F: bitflags::Flags<Bits: bitflags::parser::WriteHex>>(flags: F) -> String {
    let mut names = String::new();
    // Writing to a string cannot fail.
    let _ = to_writer(&flags, &mut names);
    names
}

pub(super) fn parse_flags<F: bitflags::Flags<Bits: bitflags::parser::ParseHex>>(names: &str) -> Result<F, String> {
    from_str(names).map_err(|_| format!("`{names}` is not a set of known stages or access types"))
}

impl From<graph::State> for State {
    fn from(state: graph::State) -> Self {
        let named = LAYOUTS.iter().find(|(layout, _)| *layout == state.layout);
        Self {
            stages: flag_names(state.stages),
            access: flag_names(state.access),
            layout: named.map_or_else(|| state.layout.0.to_string(), |(_, name)| (*name).into()),
        }
    }
}

impl State {
    pub(super) fn parse(&self) -> Result<graph::State, String> {
        let layout = match LAYOUTS.iter().find(|(_, name)| *name == self.layout) {
            Some((layout, _)) => *layout,
            None => Layout(self.layout.parse().map_err(|_| format!("`{}` is not an image layout", self.layout))?),
        };
        Ok(graph::State { stages: parse_flags(&self.stages)?, access: parse_flags(&self.access)?, layout })
    }
}
