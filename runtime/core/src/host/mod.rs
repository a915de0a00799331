//! What a host tells the renderer, as plain data: its world, its channels and its options.

mod channels;
mod options;
mod scene;

pub use channels::{ChannelImage, ChannelImages, ChannelSource, Channels};
pub use options::{Fusion, Options};
pub(crate) use scene::EnvironmentSource;
pub use scene::{Camera, Clock, Environment, RenderObject, Scene, SunShadow};
