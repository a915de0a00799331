//! Framewright's vocabulary: channels, phases, formats, asset files, key routing and diagnostics.
#![forbid(unsafe_code)]

#[macro_use]
mod keyword;

mod constants;
mod diagnostic;
mod encode;
mod format;
mod frame;
mod limits;
mod material_file;
mod properties;
mod properties_file;
mod render_state;
mod routing;
mod settings;
mod suggest;
mod value;
pub mod yaml;

pub use constants::{Constant, Constants};
pub use diagnostic::{Code, Diagnostic, Location, Severity};
pub use format::{Format, OtherFormat, SampleType};
pub use frame::{BuiltinMesh, Channel, GeometryGroup, PassKind, PassQueue, Phase};
pub use keyword::Keyword;
pub use limits::Limits;
pub use material_file::MaterialFile;
pub use properties::{
    BufferSlot, Dimension, Filter, Property, PropertyType, ShaderSchema, SlotAccess, TextureSlot, Wrap,
};
pub use render_state::{Blend, Compare, Cull, DepthCompare, Polygon, RenderState, Stencil, StencilOp};
pub use routing::{Surface, accepts_slot, is_texture_slot_type, route};
pub use settings::{Setting, SettingType, Settings};
pub use suggest::{nearest, unknown_name};
pub use value::{Authored, Shape, TextureId, Value};

/// The JSON Schema of `properties.yaml`, for editors.
pub fn properties_json_schema() -> schemars::Schema {
    schemars::schema_for!(yaml::Entries<properties_file::Declaration>)
}

/// The JSON Schema of `mat.yaml`, for editors.
pub fn material_json_schema() -> schemars::Schema {
    schemars::schema_for!(MaterialFile)
}
