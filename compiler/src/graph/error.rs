//! Why a frame cannot be compiled.

use thiserror::Error;

use super::{MAX_CAMERAS, PassId, Queue, ResourceId, Usage};

/// A declaration that cannot work.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum CompileError {
    /// The frame has more cameras than a mask has bits.
    #[error("the frame has {0} cameras; the most is {MAX_CAMERAS}")]
    TooManyCameras(usize),
    /// The named camera has no pixels.
    #[error("camera `{0}` has a side of 0 pixels")]
    EmptyCamera(String),
    /// A render size is for no camera, is empty, or is larger than its camera.
    #[error("the render size of camera {0} must be from 1×1 to that camera's own size")]
    RenderSize(usize),
    /// A resource is at fault.
    #[error("resource `{name}` {problem}")]
    Resource {
        /// Which one.
        resource: ResourceId,
        /// Its name.
        name: String,
        /// What is wrong with it.
        problem: ResourceProblem,
    },
    /// A pass is at fault.
    #[error("pass `{name}` {problem}")]
    Pass {
        /// Which one.
        pass: PassId,
        /// Its name.
        name: String,
        /// What is wrong with it.
        problem: PassProblem,
    },
}

/// What is wrong with a resource.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ResourceProblem {
    #[error("is empty: its size, scale, mips and layers must all be above 0")]
    Empty,
    #[error("is too large: the most is 65,536 pixels a side, 2,048 layers and 1 TiB")]
    TooLarge,
    #[error("is frame-wide, so it needs a fixed size unless there are cameras and they all have one size")]
    ScaledWithoutCamera,
    #[error(
        "does not fit its kind: only a 3D image has depth, it has one layer, and a cube has square layers in sixes"
    )]
    WrongShape,
    #[error("needs 1, 2, 4, 8, 16, 32 or 64 samples, and with more than 1 it must be flat and have one mip")]
    WrongSamples,
    #[error(
        "has a layer for each camera, so it must be frame-wide and have at least as many layers as there are cameras"
    )]
    TooFewLayers,
    #[error("is a history, so it must be an image that can be cleared, and its previous one is only sampled or copied")]
    BadHistory,
    #[error("is needed before any pass that runs has overwritten it, and Vulkan cannot clear such a resource")]
    NeverWritten,
    #[error("is a transient buffer, so its size must be a multiple of 4")]
    UnalignedBuffer,
    #[error("cannot leave the frame in the undefined layout")]
    UndefinedExit,
    #[error("enters or leaves the frame with an access that none of that state's stages can make")]
    ImpossibleState,
    #[error("cannot be made: {0}")]
    Unsupported(String),
}

/// What is wrong with a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PassProblem {
    #[error("uses a resource that was not declared this frame")]
    UnknownResource,
    #[error("runs once a frame, so it cannot use a per-camera resource")]
    PerCameraResource,
    #[error("cannot have a {0:?} use, or one from those shaders, in a pass of its kind")]
    WrongKind(Usage),
    #[error("has a {0:?} use of a resource whose type or format does not allow it")]
    WrongResource(Usage),
    #[error("names no subresource, a layer that is not there, or several mips of an attachment or storage image")]
    BadRange,
    #[error("clears something that is not a written attachment, or overwrites something that it only reads")]
    BadContents,
    #[error("has over 8 colour attachments, or more than one for depth or for the shading rate")]
    AttachmentCount,
    #[error("has attachments that differ in size, layers or samples")]
    AttachmentSizes,
    #[error("has no attachment, writes no image and has no camera, so it has no size")]
    NoSize,
    #[error("has a resolve that does not follow a multisampled attachment of its format, or is multisampled itself")]
    BadResolve,
    #[error("is multiview, which needs a graphics pass with attachments of up to 32 layers")]
    BadMultiview,
    #[error(
        "has a raw use that `uses_raw` did not describe, or whose stages, access and layout do not suit each other, \
         its usage or its queue"
    )]
    BadRaw,
    #[error("writes the same subresource in two ways, attaches it twice, or reads and writes what cannot be copied")]
    WritesTwice,
    #[error("hands over a resource that is not imported, or an image in the undefined layout")]
    BadHandover,
    #[error("hands over a resource with an access that none of that state's stages can make")]
    ImpossibleState,
    #[error(
        "has bounds, which need a per-camera graphics pass of one view that keeps its attachments and writes nothing else"
    )]
    BadBounds,
    #[error("cannot run on the {0} queue, which takes only {takes}", takes = passes_for(*.0))]
    WrongQueue(Queue),
    #[error("cannot be split over secondary command buffers, since it is not a graphics pass")]
    BadSecondary,
}

fn passes_for(queue: Queue) -> &'static str {
    match queue {
        Queue::Compute => "compute and ray tracing passes, and transfer passes that use no depth image",
        _ => "transfer passes that use no depth image",
    }
}

#[inline]
pub(super) fn require<E>(holds: bool, problem: E) -> Result<(), E> {
    if holds { Ok(()) } else { Err(problem) }
}

/// A fault by index, before names are looked up.
pub(super) enum Fault {
    Resource(ResourceId, ResourceProblem),
    Batch(usize, PassProblem),
    Pass(PassId, PassProblem),
}
