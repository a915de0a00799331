//! What a scene's script asks of its host.

/// One change to the scene. Its entity or camera exists, and its numbers are finite and within the limits.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each field is the argument of that name")]
pub enum SceneCommand {
    /// `entity(id):setPosition`
    SetPosition { entity: String, position: [f32; 3] },
    /// `entity(id):setRotation`
    SetRotation { entity: String, degrees: [f32; 3] },
    /// `entity(id):setScale`
    SetScale { entity: String, scale: [f32; 3] },
    /// `camera(name):setPosition`
    SetCameraPosition { camera: String, position: [f32; 3] },
    /// `camera(name):setTarget`
    SetCameraTarget { camera: String, target: [f32; 3] },
    /// `camera(name):setSize`
    SetCameraSize { camera: String, size: [u32; 2] },
    /// `camera(name):resetHistory`
    ResetHistory { camera: String },
    /// `camera(name):setRenderScale`, above 0 and up to 1.
    SetRenderScale { camera: String, scale: f32 },
    /// `capture`
    Capture(Capture),
}

/// One more camera, for this frame only.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    /// No other camera has it, and it is safe in a file name.
    pub name: String,
    /// What it looks at.
    pub source: CaptureSource,
    /// In pixels; by default the first camera's.
    pub size: Option<[u32; 2]>,
    /// The vertical field of view in degrees.
    pub fov: Option<f32>,
    /// The direction that is up in the picture.
    pub up: Option<[f32; 3]>,
}

/// Where a capture is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum CaptureSource {
    /// From one point towards another.
    Position {
        /// The eye.
        position: [f32; 3],
        /// What it looks at.
        target: [f32; 3],
    },
    /// From where the entity with this id fills the picture.
    Entity(String),
}
