//! Proves from a frame's uniforms that a pass changes nothing.
//!
//! Compiling lists each way that an invocation can end, with the condition that leads there. A pass is idle if every
//! ending that cannot be ruled out is harmless.
//!
//! What differs between pixels is known by its range where it has one, as `in.uv` and an 8-bit texel do. That is enough
//! to show that it is finite, and so that a factor of zero makes it zero.

mod evaluate;
mod expression;
mod extract;
mod gates;
mod graph;
mod inputs;
mod loops;
mod math;
mod node;
mod pack;
mod proof;
mod real;
mod textures;

pub use inputs::{IdleInputs, IdleOutput};
pub use proof::{IdleProof, Verdict};
