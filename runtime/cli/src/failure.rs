//! What ends a command early.

use std::path::Path;

use framewright_scene::Finding;

pub enum Failure {
    /// The project has an error that leaves nothing to draw.
    Project(Box<Finding>),
    /// The command could not do its job.
    Other(String),
    Usage(String),
    Device(String),
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    /// From an error of the scene whose project is at `root`.
    pub fn of_scene(error: framewright_scene::Error, root: &Path) -> Self {
        match error {
            framewright_scene::Error::Scene(diagnostic) => {
                Self::Project(Box::new(Finding::in_folder(diagnostic, root)))
            }
            framewright_scene::Error::Renderer(framewright::Error::Device(error)) => Self::Device(error.to_string()),
            framewright_scene::Error::Renderer(error) => Self::Other(error.to_string()),
        }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Project(_) | Self::Other(_) => 1,
            Self::Usage(_) => 2,
            Self::Device(_) => 3,
        }
    }
}
