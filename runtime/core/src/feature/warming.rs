//! Brings a feature in without stalling a frame.
//!
//! Its shaders are compiled on other threads before its `setup` runs. Only its passes can tell which pipelines it needs,
//! so `render` then runs once, and its list is *held*: lowered in every frame, but not drawn, until those are built. That
//! same list is then drawn, since a hook may enqueue some passes only in its first call.

use framewright_schema::{Channel, Format};

use super::{CameraInfo, FrameInfo, HostInfo};

/// How far a feature is from running as usual.
#[derive(Default)]
pub(super) enum Warmth {
    /// Its `setup` has yet to run.
    Compiling,
    /// Its list has yet to be drawn. That holds while the frame has these cameras and channels.
    Enqueued(Vec<CameraInfo>, Box<[Option<Format>; Channel::COUNT]>, HostInfo),
    #[default]
    Warm,
}

impl Warmth {
    pub fn is_compiling(&self) -> bool {
        matches!(self, Self::Compiling)
    }

    /// Moves on to a frame, and says whether `render` is to run in it.
    pub fn advance(&mut self, frame: &FrameInfo, is_held: bool) -> bool {
        let runs = match self {
            Self::Compiling => return false,
            Self::Enqueued(cameras, channels, host) => {
                (&*cameras, &**channels, *host) != (&frame.cameras, &frame.channels, frame.host)
            }
            Self::Warm => true,
        };
        if !is_held {
            *self = Self::Warm;
        } else if runs {
            *self = Self::Enqueued(frame.cameras.clone(), frame.channels.into(), frame.host);
        }
        runs
    }

    /// Has `render` run again, as its passes may name what is no longer there.
    pub fn forget_passes(&mut self) {
        if !self.is_compiling() {
            *self = Self::Warm;
        }
    }
}
