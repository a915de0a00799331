//! Checked passes and the private resources that they name. Scripts and hosts declare through the same checks.

mod access;
mod builder;
mod check;
pub(crate) mod frame;
mod list;
mod repeat;
mod resolve;
mod resources;
mod view;
mod work;
mod writer;

pub(crate) use access::{Access, Effect};
pub use builder::Pass;
pub use framewright_schema::{BuiltinMesh, GeometryGroup, PassKind, PassQueue};
pub(crate) use list::{AbsentCamera, Site};
pub use list::{CheckedPass, Output, PassList};
pub(crate) use resolve::SharedResources;
pub(crate) use resources::{Budget, Resources};
pub use resources::{BufferDesc, Resource, ResourceDesc, ResourceId, TargetDesc};
pub use view::{BufferShape, Extent, ImageShape, Shape, SharedName, Source, View};
pub use work::{Bounds, Dispatch, Draw, Geometry, Indirect, Instances, SurfaceProgram, Work};
pub(crate) use writer::{Drawing, Routed, Writer};
