//! The rules that a plan must keep, and how a broken one is reported.

use std::fmt;

/// The promise that a plan breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    /// Its indices are in range, and its resources and bindings are the declared ones.
    Outline,
    /// Its segments hold each step once, start and end the frame on the graphics queue, and signal when waited for.
    Segments,
    /// Whatever two queues both touch is ordered by a wait, and no wait is implied by others.
    Wait,
    /// Each step is on a queue that can run it, and each pass on the one that it asks for or on the graphics queue.
    Queue,
    /// Contents reach another queue only through a release and an equal acquire.
    Ownership,
    /// A pass is skipped or scissored only where its declaration allows.
    Skips,
    /// Each pass runs once, on its own side of each cut, and the kept passes of a queue stay in order.
    Order,
    /// Draws are inside a render pass with their attachments, and nothing else is.
    Rendering,
    /// A culled pass reaches no output.
    Culling,
    /// Each read, and each import at the end, holds the write that declared order gives it.
    Contents,
    /// No pixel is read, or leaves the frame, that a narrowed pass, copy or clear has left out.
    Region,
    /// A fused pass reads the others' results only at its own pixel, and the one draw has all the rest that they read.
    Fusion,
    /// Nothing undefined or poisoned is read.
    Defined,
    /// Each image is in the layout that its use needs.
    Layout,
    /// Each hazard has a barrier that covers it.
    Hazard,
    /// Each barrier is one that Vulkan allows.
    Barrier,
    /// Each transient resource is aligned, inside a heap that suits it.
    Placement,
    /// Resources that share bytes are never live together.
    Overlap,
    /// Transient memory waits for the frame before, and the plan says what the frame after must wait for.
    Leftover,
}

/// The first fault found in a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// What it breaks.
    pub rule: Rule,
    /// The index of the step at fault, if one is.
    pub step: Option<usize>,
    /// What happens, by the declared names.
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(step) = self.step {
            write!(formatter, "step {step}: ")?;
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Violation {}

/// Returns a violation of a rule unless the condition holds.
macro_rules! require {
    ($condition:expr, $rule:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::check::violation!($rule, $($message)+));
        }
    };
}

macro_rules! violation {
    ($rule:ident, $($message:tt)+) => {
        $crate::check::Violation { rule: $crate::check::Rule::$rule, step: None, message: format!($($message)+) }
    };
}

pub(super) use {require, violation};
