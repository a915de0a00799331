//! A checked pass, in two parts.
//!
//! Its [`Form`] is all that takes work to check and to lower: the shader, slots, outputs and state. The rest, a
//! [`CheckedPass`], is only values. A thousand decals from one loop have one form, so that work is done once a frame.

use framewright_compiler::graph::{Aabb, Span};
use framewright_schema::{Blend, PassKind, PassQueue, Phase, RenderState};

use super::{View, Work};
use crate::assets::{MaterialId, ShaderId};

/// A line of one of a list's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub file: u32,
    /// With no zero, an optional site fits a register.
    pub line: std::num::NonZeroU32,
}

/// A colour target of a fragment or geometry pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Output {
    /// One mip and layer of it.
    pub view: View,
    pub blend: Blend,
}

/// What a pass needs of the scene's depth that the host's image lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DepthNeed {
    Nothing,
    Stencil,
    /// The size of an output that the render scale leaves alone.
    FullSize,
}

/// What passes that differ only in their values have in common. Each span is a part of one of its list's arrays.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub phase: Phase,
    /// `None` if each object is drawn with its own material.
    pub shader: Option<ShaderId>,
    /// One bit for each camera that it runs for.
    pub cameras: u64,
    /// Whether it runs once, ahead of the cameras.
    pub once: bool,
    pub queue: PassQueue,
    /// A fragment pass uses only `stencil`.
    pub render: RenderState,
    /// The depth and stencil attachment.
    pub depth: Option<View>,
    pub work: Work,
    /// What stands in for the camera, as an index for [`PassList::eye`](super::PassList::eye).
    pub view: Option<u32>,
    /// Why it may need a copy of the scene's depth in place of that.
    pub depth_need: DepthNeed,
    pub(super) site: Option<Site>,
    pub(super) failure: Option<Span>,
    pub(super) textures: Span,
    pub(super) buffers: Span,
    pub(super) outputs: Span,
    pub(super) selection: Option<Span>,
    pub(super) exclusion: Span,
    pub(super) projections: Span,
    /// The material that it follows until every hook has run, with the uniform that this had when the form was read.
    pub(super) material: Option<(MaterialId, Span)>,
    /// Why its passes cannot be confined to a box, unless they can.
    pub(super) unbounded: Option<&'static str>,
    /// Whether the checks are to choose `depth`.
    pub(super) default_depth: bool,
    /// Whether it names a `@shared.` resource.
    pub(super) shares: bool,
    /// Whether any pass of the frame has it.
    pub(super) is_used: bool,
}

impl Form {
    pub fn kind(&self) -> PassKind {
        self.work.kind()
    }

    /// The material that its passes draw with, if they have one.
    pub fn material(&self) -> Option<MaterialId> {
        self.material.map(|(id, _)| id)
    }

    pub fn writes_stencil(&self) -> bool {
        self.render.stencil.is_some_and(|stencil| stencil.writes())
    }
}

/// Where a pass's packed `material` uniform is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Values {
    /// In the frame's memory. `previous` has its material's values of a frame ago.
    Own { current: Span, previous: Span },
    /// With the kept pass that has this number.
    Kept(u32),
}

impl Values {
    pub fn steady(uniform: Span) -> Self {
        Self::Own { current: uniform, previous: uniform }
    }
}

/// One pass of a frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CheckedPass {
    /// The index of its [`Form`] in its list.
    pub form: u32,
    /// Its form's, kept here for sorting.
    pub phase: Phase,
    /// Its place within the phase.
    pub order: f64,
    /// A box in world space that its effect stays inside. It has one only if its form allows it.
    pub bounds: Option<Aabb>,
    /// The pixels that its effect reaches past each side of that box's rectangle.
    pub margin: u16,
    pub name: Span,
    pub(super) values: Values,
}
