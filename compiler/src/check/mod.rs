//! A second opinion on a plan.
//!
//! [`check`] shares no logic with the compiler. It runs the declarations in their declared order to learn what each
//! read must see, then replays the plan against a model of Vulkan's queues and their synchronisation rules. It
//! catches hazards that the validation layers miss, and needs no GPU.
//!
//! ```
//! use framewright_compiler::{check::{RandomFrame, check}, graph::Compiler};
//!
//! let RandomFrame { frame, mut memory } = RandomFrame::new(7);
//! let mut compiler = Compiler::default();
//! check(&frame, compiler.compile(&frame, &mut memory)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod declared;
mod device;
mod events;
mod outline;
mod random;
mod replay;
mod rules;
mod segments;
mod vulkan;

use cells::{cell_count, cells, position};
pub use random::{RandomFrame, RandomMemory};
pub use rules::{Rule, Violation};
use rules::{require, violation};

use crate::graph::{Compiled, Declarations};

/// Proves that recording `compiled` gives what running `frame`'s passes one by one would give.
pub fn check(frame: &Declarations, compiled: &Compiled) -> Result<(), Violation> {
    outline::check(frame, compiled)?;
    let positions = segments::check(compiled)?;
    replay::run(frame, compiled, &positions, declared::Expected::new(frame, compiled)?)
}
