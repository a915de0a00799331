//! Features and the scene's script: their lifecycle, their settings, and the passes that they make each frame.

mod camera_names;
mod catalog;
mod commands;
mod control;
mod lifecycle;
mod reload;
mod roster;
mod runtime;

pub(crate) use catalog::{Catalog, FeatureAsset};
pub use commands::{Capture, CaptureSource, SceneCommand};
pub use control::{FeatureEntry, FeatureInfo, FeatureRef, RenderFeatures, SettingValue};
pub use roster::FeatureHandle;
pub(crate) use roster::{Request, Roster, SettingValues};
pub use runtime::Runtime;

pub use crate::pass::frame::{CameraInfo, DeviceInfo, FormatSupport, FrameInfo, FrameResults, ShadedRow};

/// The Luau type definitions of the whole script API, for editors.
pub const LUAU_DEFINITIONS: &str = include_str!("../../assets/framewright.d.luau");
