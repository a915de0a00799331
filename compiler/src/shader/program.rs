//! What a runtime needs to know to make pipelines from a shader.

use std::fmt;

use framewright_schema::{Channel, SampleType};

/// The most descriptors that one program may use: what every device with push descriptors allows.
pub const MAX_BINDINGS: usize = 32;

/// The targets of a surface shader's G-buffer program, in the order of its outputs.
pub const GBUFFER: [Channel; 6] =
    [Channel::Normal, Channel::Material, Channel::Emissive, Channel::Motion, Channel::Entity, Channel::Occlusion];

/// Which kind of pass a shader is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShaderKind {
    /// It shades the pixels of a fragment pass.
    PostProcess,
    /// It shades meshes.
    Surface,
    /// It has a `@compute` entry point.
    Compute,
}

impl fmt::Display for ShaderKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::PostProcess => "post-process",
            Self::Surface => "surface",
            Self::Compute => "compute",
        })
    }
}

/// The programs made from one shader.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant)]
pub enum Programs {
    /// Drawn as three vertices, with no vertex input and no push constants.
    PostProcess(Program),
    /// Each takes every [`VertexInput`], and [`DrawConstants`](super::DrawConstants) in its vertex stage.
    Surface {
        /// Gives the final colour.
        forward: Program,
        /// Fills [`GBUFFER`]. A `fragment` that returns anything but `vec4<f32>` has none.
        gbuffer: Option<Program>,
        /// Gives depth alone. It has a fragment stage only if the shader can discard.
        depth: Program,
        /// Whether it has a vertex hook, which can take a mesh outside its bounds.
        moves_vertices: bool,
    },
    /// Dispatched in workgroups.
    Compute {
        /// Its one stage.
        program: Program,
        /// The invocations of one workgroup.
        workgroup_size: [u32; 3],
        /// The memory of its `var<workgroup>` variables.
        shared_bytes: u32,
    },
}

/// The stages of one pipeline, as SPIR-V 1.4 modules whose entry point is `main`. [`Program::variant`] optimises them.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The vertex stage.
    pub vertex: Option<Vec<u32>>,
    /// The fragment stage.
    pub fragment: Option<Vec<u32>>,
    /// The compute stage.
    pub compute: Option<Vec<u32>>,
    /// The descriptors of set 0 that the stages really use, numbered from 0.
    pub bindings: Vec<Binding>,
    /// The colour outputs, by location.
    pub outputs: Vec<Output>,
    /// Whether the fragment stage can discard.
    pub discards: bool,
    /// Whether it would still end if each `discard` only returned from its function.
    pub can_outlive_discard: bool,
    /// Which texels it touches.
    pub footprint: Footprint,
}

/// Which texels of its textures a program touches. Each mask has a bit for each binding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// Those that it loads or stores at its own pixel, or at its global invocation id.
    pub at_pixel: u32,
    /// Those that it samples at `in.uv`.
    pub at_uv: u32,
    /// Those of them whose mip it leaves to derivatives.
    pub derived_at_uv: u32,
    /// Those that it may touch anywhere else.
    pub elsewhere: u32,
    /// Those whose size it asks for.
    pub measured: u32,
    /// Those in which each invocation is sure to store its own pixel, if that is inside all of `guards`.
    pub filled: u32,
    /// Those whose size decides whether it stores.
    pub guards: u32,
    /// Whether it takes any other derivative.
    pub derives: bool,
    /// Whether its result can depend on which other pixels are shaded, through a subgroup or the size of the dispatch.
    pub cooperates: bool,
    /// Whether it does so little arithmetic that it pays to fuse it.
    pub is_light: bool,
}

impl Footprint {
    /// The bindings of which it touches only its own texel, provided that they have the size of its target.
    pub const fn own_pixel_only(&self) -> u32 {
        (self.at_pixel | self.at_uv) & !self.elsewhere
    }

    /// Whether it still takes derivatives once its samples at `in.uv` of these bindings have become loads.
    pub const fn derives(&self, same_size: u32) -> bool {
        self.derives || self.derived_at_uv & !same_size != 0
    }
}

impl Program {
    /// Whether it can write a buffer or a storage texture.
    pub fn has_side_effects(&self) -> bool {
        self.bindings.iter().any(|binding| binding.writes)
    }

    /// Whether `resource` is among its bindings.
    pub fn uses(&self, resource: Resource) -> bool {
        self.bindings.iter().any(|binding| binding.resource == resource)
    }
}

/// One colour output of a fragment stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    /// The kind of format that it can be written to.
    pub sample: SampleType,
    /// From 1 to 4.
    pub components: u32,
}

/// One descriptor of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// Its number, which is also its index in [`Program::bindings`].
    pub binding: u32,
    /// What to bind.
    pub resource: Resource,
    /// How to bind it.
    pub descriptor: Descriptor,
    /// The stages that use it.
    pub stages: Stages,
    /// Whether a stage can write it.
    pub writes: bool,
    /// For a storage buffer, the bytes of one element. What is bound must hold at least one.
    pub stride: u32,
}

/// What a binding stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    /// This frame's [`CameraUniform`](super::CameraUniform).
    Camera,
    /// Last frame's camera with this frame's jitter, for vertex hooks that read `camera`.
    PreviousCamera,
    /// This frame's [`FrameUniform`](super::FrameUniform).
    Frame,
    /// Last frame's, for vertex hooks that read `frame`.
    PreviousFrame,
    /// This frame's block of [`MaterialLayout`](super::MaterialLayout).
    Material,
    /// Last frame's, for vertex hooks that read `material`.
    PreviousMaterial,
    /// The [`LightingUniform`](super::LightingUniform).
    Lighting,
    /// `@frame.lights`: an array of [`Light`](super::Light).
    Lights,
    /// `@scene.environment`.
    Environment,
    /// A trilinear sampler for the environment.
    EnvironmentSampler,
    /// The depth image of the sun's shadow. It is loaded, never filtered, and not read at all without a shadow.
    ShadowMap,
    /// The texture slot with this index in the schema.
    Texture(u32),
    /// That slot's sampler.
    Sampler(u32),
    /// The buffer slot with this index in the schema.
    Buffer(u32),
}

/// A descriptor type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Descriptor {
    Sampler = 0,
    SampledImage = 2,
    StorageImage = 3,
    UniformBuffer = 6,
    StorageBuffer = 7,
}

impl Descriptor {
    /// The `VkDescriptorType` value.
    pub const fn vk(self) -> i32 {
        self as i32
    }
}

bitflags::bitflags! {
    /// Shader stages, with the bits of `VkShaderStageFlags`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Stages: u32 {
        /// The vertex stage.
        const VERTEX = 0x01;
        /// The fragment stage.
        const FRAGMENT = 0x10;
        /// The compute stage.
        const COMPUTE = 0x20;
    }
}

/// A vertex attribute of surface programs. Its value is its location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum VertexInput {
    Position,
    Normal,
    Tangent,
    Uv,
    Uv1,
    Color,
    /// Last frame's position of a deforming mesh. For any other, bind the positions again.
    PreviousPosition,
}

impl VertexInput {
    /// All of them, by location.
    pub const ALL: [Self; 7] =
        [Self::Position, Self::Normal, Self::Tangent, Self::Uv, Self::Uv1, Self::Color, Self::PreviousPosition];

    /// How many floats the shader reads.
    pub const fn components(self) -> u32 {
        match self {
            Self::Uv | Self::Uv1 => 2,
            Self::Position | Self::Normal | Self::PreviousPosition => 3,
            Self::Tangent | Self::Color => 4,
        }
    }

    /// The constant to feed when a mesh lacks the attribute.
    pub const fn fallback(self) -> [f32; 4] {
        match self {
            Self::Normal => [0.0, 0.0, 1.0, 0.0],
            Self::Color => [1.0; 4],
            _ => [0.0; 4],
        }
    }
}
