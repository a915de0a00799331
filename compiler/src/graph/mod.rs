//! Declarations in, plan out.
//!
//! Fill a [`Declarations`] each frame and hand it to a [`Compiler`]. The [`Compiled`] result says what runs for each
//! camera, in which order, on which queue, behind which barriers and in which memory.
//! None of it needs a GPU.
//!
//! ```
//! use framewright_compiler::graph::{Camera, Compiler, Declarations, Estimates, ImageDesc, Resource, Status, Use};
//! use framewright_schema::Format;
//!
//! let mut frame = Declarations::default();
//! frame.camera("main", Camera::of_size([1920, 1080]));
//! let glow = frame.resource("glow", Resource::image(ImageDesc::scaled(Format::Rgba16Float, 0.5)));
//! let pass = frame.graphics("blur").uses(Use::color(glow)).id();
//!
//! let mut compiler = Compiler::default();
//! let compiled = compiler.compile(&frame, &mut Estimates)?;
//! assert_eq!(compiled.status(pass, 0), Status::Unused);
//! # Ok::<(), framewright_compiler::graph::CompileError>(())
//! ```

mod bounds;
mod compiled;
mod compiler;
mod declare;
mod error;
mod index;
mod memory;
mod pass;
mod plan;
mod resource;
mod retained;
mod segment;
mod steps;
mod sync;
mod usage;
mod uses;

pub use bounds::{Aabb, Camera, Frustum, Rect};
pub use compiled::{Compiled, Options, Outcome, Status};
pub use compiler::Compiler;
pub use declare::{Declarations, History, resting};
pub use error::{CompileError, PassProblem, ResourceProblem};
pub use index::{NodeId, PassId, PhysicalId, ResourceId, Span};
pub use memory::{Estimates, Memory, Requirements};
pub use pass::{CameraMask, Handover, MAX_CAMERAS, Pass, PassBuilder, PassKind, Scope};
pub use plan::{
    Area, Attachment, Barrier, Binding, Fate, Hazard, Heap, Load, Node, Origin, Physical, Placement, Plan, RenderPass,
    Split, Step, Store,
};
pub use resource::{
    ClearValue, Extent, ImageDesc, ImageInfo, ImageKind, Import, Level, Resource, Shape, Size, Subresources,
};
pub use segment::{Queue, Queues, Segment};
pub use sync::{Access, Layout, Stages, State};
pub use usage::{Raw, Shaders, Usage, Usages};
pub use uses::{Contents, Use};
