//! Framewright's vocabulary: channels, phases, formats, asset files, key routing and diagnostics.
#![forbid(unsafe_code)]

#[macro_use]
mod keyword;

mod diagnostic;
mod format;
mod frame;
mod limits;
mod properties;
mod render_state;
mod suggest;

pub use diagnostic::{Code, Diagnostic, Location, Severity};
pub use format::{Format, SampleType};
pub use frame::{Channel, Phase};
pub use keyword::Keyword;
pub use limits::Limits;
pub use properties::{
    BufferSlot, Dimension, Filter, Property, PropertyType, ShaderSchema, SlotAccess, TextureSlot, Wrap,
};
pub use render_state::{Blend, Compare, Cull, DepthCompare, Polygon, RenderState, Stencil, StencilOp};
pub use suggest::{nearest, unknown_name};
