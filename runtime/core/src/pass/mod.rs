//! Passes, from the table that an author writes to what lowering takes, and the private resources that they name.
//!
//! Scripts and hosts describe a pass with the same keys. One reader takes the table and one checker the result, which
//! goes into the author's own list. When every hook has run, the lists are completed and their passes put in order.

mod access;
mod bounds;
mod builder;
mod check;
mod constants;
mod depth;
mod descs;
mod document;
mod eye;
mod form;
pub(crate) mod frame;
mod kept;
mod links;
mod list;
mod read;
mod resolve;
mod resources;
mod schedule;
mod shared;
pub(crate) mod table;
mod view;
mod work;
mod writer;

pub(crate) use access::{Access, Effect};
pub(crate) use bounds::Bounds;
pub use builder::Pass;
pub use descs::{BufferDesc, ResourceDesc, TargetDesc};
pub use document::HostPasses;
pub(crate) use eye::{Eye, Projection, Sight};
pub(crate) use form::{CheckedPass, DepthNeed, Form, Output, Site};
pub use framewright_schema::{BuiltinMesh, GeometryGroup, PassKind, PassQueue};
pub(crate) use kept::KeptPasses;
pub(crate) use links::{Links, Owners};
pub(crate) use list::{AbsentCamera, Memo, PassList, Place, check_place};
pub(crate) use read::{Desk, Finder, camera_name, entity_id};
pub(crate) use resources::{Budget, Resource, Resources};
pub(crate) use schedule::{Lists, Passes, Run, Schedule};
pub(crate) use shared::SharedResources;
pub(crate) use view::{BufferShape, ImageShape, Shape, SharedName, Source};
pub use view::{ResourceId, View};
pub use work::{Dispatch, Indirect, Instances, SurfaceProgram};
pub(crate) use work::{Draw, Geometry, MeshName, Overrides, Work};
pub(crate) use writer::{Drawing, Routed, Writer};
