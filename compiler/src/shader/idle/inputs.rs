//! What the idle proof is told about a pass.

use framewright_schema::{Blend, Format};

/// One frame's values for one pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdleInputs<'a> {
    /// The pass's block of [`MaterialLayout`](crate::shader::MaterialLayout).
    pub material: &'a [u8],
    /// The [`CameraUniform`](crate::shader::CameraUniform). It may be empty unless [`IdleProof::reads_camera`](super::IdleProof::reads_camera).
    pub camera: &'a [u8],
    /// The [`FrameUniform`](crate::shader::FrameUniform).
    pub frame: &'a [u8],
    /// The colour targets of a fragment pass, by location.
    pub outputs: &'a [IdleOutput],
    /// Bit `i` is set if texture slot `i` holds only values from 0 to 1, as a `unorm` format does.
    pub unit_slots: u64,
    /// Whether pixels that are not discarded can change the stencil.
    pub writes_stencil: bool,
}

/// One colour target of a fragment pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IdleOutput {
    /// How it is blended.
    pub blend: Blend,
    /// Its format.
    pub format: Format,
    /// Bit `i` is set if level 0 of texture slot `i` is the very image, mip and contents that this output replaces.
    pub same_slots: u64,
}
