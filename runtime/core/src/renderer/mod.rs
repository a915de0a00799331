//! The [`Renderer`] that hosts call. It takes each frame through hooks, lowering, the graph's compiler and recording.
//!
//! `state` defines it. Each other file that names it adds the methods for one part of a host's work.

mod borrowed;
mod encode;
mod frame;
mod glimpses;
mod meshes;
mod names;
mod pixels;
mod probe;
mod progress;
mod record;
mod report;
mod segments;
mod state;
mod texels;
mod timings;
mod work;

pub use frame::Frame;
pub use glimpses::{Glimpse, Survey};
pub use pixels::{Contents, Pixels, Readback};
pub use probe::Probe;
pub use progress::CpuTimes;
pub use segments::Segments;
pub use state::{ModelLoader, Renderer};
pub use work::{PassReport, Promise};
