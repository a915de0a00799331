//! A compiled frame as a document that says what ran, why, what it cost and where its memory went.
//!
//! A [`Dump`] stands alone: it can be drawn, compared and compiled again with no project and no GPU.
//!
//! ```
//! use framewright_compiler::{dump::Dump, graph::{Camera, Compiler, Declarations, Estimates}};
//!
//! let mut frame = Declarations::default();
//! frame.camera("main", Camera::of_size([64, 64]));
//! frame.compute("simulate").keep();
//! let mut compiler = Compiler::default();
//! let compiled = compiler.compile(&frame, &mut Estimates)?;
//!
//! let dump = Dump::new(&frame, compiled, &Estimates, |_, _, note| note.feature = Some("Water".into()));
//! assert_eq!(Dump::from_json(dump.to_json().as_bytes())?.recompile()?, dump);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod diff;
mod draw;
mod format;
mod input;
mod model;
mod passes;
mod picture;
mod read;
mod reasons;
mod replay;
mod segments;
mod statistics;
mod traffic;
mod words;

pub use diff::{Change, Diff, Topic, diff};
pub use input::{
    CameraInput, FusionInput, HandoverInput, Input, MemoryInput, OptionsInput, PassInput, RawInput, ResourceInput,
    ShapeInput, SizeInput, UseInput,
};
pub use model::{
    Attachment, Barrier, CpuTimes, Dump, Heap, HookTime, Message, Pass, RenderPass, Resource, Section, Segment, Step,
    Use, VERSION,
};
pub use passes::Note;
pub use picture::Picture;
pub use read::{DumpError, MAX_BYTES};
pub use reasons::format_bytes;
pub use replay::Replay;
pub use statistics::Statistics;
pub use traffic::Traffic;
pub use words::{
    Contents, Extent, Hazard, Image, ImageKind, Level, Load, Number, Origin, PassKind, Queue, Range, Scope, State,
    Status, StepKind, Store, Usage,
};

/// The JSON Schema of a dump.
pub fn json_schema() -> schemars::Schema {
    schemars::schema_for!(Dump)
}
