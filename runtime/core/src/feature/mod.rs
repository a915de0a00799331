//! Features and the scene's script: their lifecycle, their settings, and the passes that they make each frame.

mod camera_names;
mod catalog;
mod control;
mod lifecycle;
mod listing;
mod reload;
mod runtime;
mod supplies;
mod warming;

pub use control::FeatureInfo;
pub use listing::{FeatureEntry, FeatureRef, RenderFeatures, SettingValue};
pub use runtime::Runtime;

pub use crate::{
    pass::frame::{CameraInfo, CameraPose, DeviceInfo, FormatSupport, FrameInfo, FrameResults, HostInfo, ShadedRow},
    roster::FeatureHandle,
    script::{Capture, CaptureSource, SceneCommand},
};

/// The Luau type definitions of the whole script API, for editors.
pub const LUAU_DEFINITIONS: &str = include_str!("../../assets/framewright.d.luau");
