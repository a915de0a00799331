//! What each kind of pass does.

use framewright_schema::{BuiltinMesh, GeometryGroup, PassKind, RenderState};

use super::View;
use crate::assets::{ModelId, ShaderId};

/// Counts that the GPU reads from a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Indirect {
    /// Holds three `u32` for a dispatch, or one instance count for a draw.
    pub buffer: View,
    /// In bytes.
    pub offset: u32,
}

/// How many workgroups a compute pass runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    /// This many.
    Groups([u32; 3]),
    /// Enough to cover an image at the view's mip, with its depth or its layers along z.
    Over(View),
    /// As many as a buffer says.
    Indirect(Indirect),
}

/// How often a built-in mesh is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instances {
    /// This often.
    Count(u32),
    /// As often as a buffer says.
    Indirect(Indirect),
}

/// A mesh that needs no object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MeshName {
    Builtin(BuiltinMesh),
    Model(ModelId),
}

/// What a geometry pass draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Draw {
    /// The scene's objects, perhaps narrowed to some entities.
    Scene(GeometryGroup),
    /// One mesh.
    Mesh {
        /// Which one.
        mesh: MeshName,
        /// How often.
        instances: Instances,
    },
}

/// Which of a surface shader's programs runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SurfaceProgram {
    /// Writes the shader's own result, lit if it is a `surface` function.
    #[default]
    Forward,
    /// Writes the G-buffer channels.
    GBuffer,
    /// Writes no colour.
    Depth,
}

/// A geometry pass's draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Geometry {
    /// What is drawn.
    pub draw: Draw,
    /// With which program.
    pub program: SurfaceProgram,
    /// The shader that stands for the function which each material's colour goes through.
    pub finish: Option<ShaderId>,
    /// What the pass sets in place of each material.
    pub overrides: Overrides,
    /// Whether the host leaves these objects out of what it draws for the same cameras.
    pub claims: bool,
    /// Whether far objects are drawn first.
    pub back_to_front: bool,
}

impl From<Draw> for Geometry {
    fn from(draw: Draw) -> Self {
        let back_to_front = draw == Draw::Scene(GeometryGroup::Transparent);
        let (program, overrides) = Default::default();
        Self { draw, program, finish: None, overrides, claims: false, back_to_front }
    }
}

/// A pass's kind, with what only that kind has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Work {
    /// Shades each pixel of its outputs.
    Fragment,
    /// Runs workgroups.
    Compute(Dispatch),
    /// Draws meshes.
    Geometry(Geometry),
}

impl Work {
    /// Its kind.
    pub fn kind(&self) -> PassKind {
        match self {
            Self::Fragment => PassKind::Fragment,
            Self::Compute(_) => PassKind::Compute,
            Self::Geometry(_) => PassKind::Geometry,
        }
    }

    /// The buffer that says how much is dispatched or drawn, if one does.
    pub(crate) fn indirect(&self) -> Option<&Indirect> {
        match self {
            Self::Compute(Dispatch::Indirect(indirect))
            | Self::Geometry(Geometry { draw: Draw::Mesh { instances: Instances::Indirect(indirect), .. }, .. }) => {
                Some(indirect)
            }
            _ => None,
        }
    }

    /// The image or buffer that decides how much is dispatched or drawn.
    pub(super) fn view_mut(&mut self) -> Option<&mut View> {
        match self {
            Self::Compute(Dispatch::Over(view)) => Some(view),
            Self::Compute(Dispatch::Indirect(indirect))
            | Self::Geometry(Geometry { draw: Draw::Mesh { instances: Instances::Indirect(indirect), .. }, .. }) => {
                Some(&mut indirect.buffer)
            }
            _ => None,
        }
    }
}

/// Which keys of `render` a pass gives. Each object's own material has the last word on the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overrides([bool; 4]);

impl Overrides {
    pub fn new(is_given: impl Fn(&str) -> bool) -> Self {
        Self(["cull", "depthWrite", "depthCompare", "polygon"].map(is_given))
    }

    pub fn apply(self, pass: &RenderState, material: &RenderState) -> RenderState {
        let [cull, write, compare, polygon] = self.0.map(|is_given| if is_given { pass } else { material });
        RenderState {
            cull: cull.cull,
            depth_write: write.depth_write,
            depth_compare: compare.depth_compare,
            polygon: polygon.polygon,
            stencil: pass.stencil.or(material.stencil),
            depth_bias: material.depth_bias + pass.depth_bias,
            ..*material
        }
    }
}
