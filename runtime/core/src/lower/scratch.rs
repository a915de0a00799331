//! What lowering keeps between a frame's phases. The memory is used again in the next frame.

use std::ops::Range;

use ash::vk;
use framewright_compiler::{
    graph::{Aabb, CameraMask, Frustum, Handover, PassId, PassKind, Queue, ResourceId, Scope, Span, Use},
    shader::{CameraUniform, Extras, IdleOutput, Verdict},
};
use framewright_schema::{Channel, Filter, Phase, RenderState, Wrap};
use framewright_vulkan::Descriptor;
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::commands::Slot;
use crate::{
    assets::MaterialId,
    gpu::{FusedPass, PipelineKey},
    pass::CheckedPass,
};

#[derive(Default)]
pub(super) struct Scratch {
    pub channels: [Option<ResourceId>; Channel::COUNT],
    /// By the ids that the host chose.
    pub host_resources: FxHashMap<u32, ResourceId>,
    pub shared: Option<Shared>,
    pub imports: Imports,
    pub geometry: Drawing,
    /// What a feature has scaled `@scene.shaded` up into, once that has taken its place.
    pub upscaled: Option<ResourceId>,
    /// For each of the scene's objects, the cameras for which a feature draws it. It is empty if none does.
    pub claims: Vec<CameraMask>,
    pub resolves: Vec<Resolved>,
    pub aim: Aim,
    /// By binding, of the program whose slots are being listed.
    pub scaled: Vec<Option<Scaled>>,
    /// Room for a uniform that is being changed.
    pub bytes: Vec<u8>,
    /// The views that this frame binds and that are the host's, whose texels can change unseen.
    pub foreign_views: Vec<vk::ImageView>,
    /// Whether any pass of this frame runs once.
    pub has_once: bool,
    /// Whether any history of this frame is written only while it is used.
    pub has_lazy_history: bool,
    /// If so, the passes that are idle or offscreen, with those cameras. A plain pass is listed too, though it runs.
    pub quiet: Vec<(PassId, CameraMask)>,
    /// This frame's half of each such history, with the cameras for which it is used.
    pub lazy_histories: Vec<(ResourceId, CameraMask)>,
    /// Where the promises of the form that is being lowered start.
    pub first_promise: usize,
    /// Of the form that is being lowered.
    pub uses: Vec<Use>,
    pub templates: Vec<Template>,
    /// For each of the frame's forms, the index of its template. It is out of range until there is one to share.
    pub template_of: Vec<u32>,
    pub template_uses: Vec<Use>,
    pub idle_outputs: Vec<IdleOutput>,
    /// One for each [`Proof`].
    pub precedents: Vec<Option<Precedent>>,
    pub proof_numbers: ProofNumbers,
}

/// A number for each list of outputs that a kept pass has been proved for, by its unit slots and its stencil write.
pub(super) type ProofNumbers = FxHashMap<(u64, bool), FxHashMap<Box<[IdleOutput]>, u32>>;

impl Scratch {
    /// The host's image, or ours in its place.
    pub fn channel(&self, channel: Channel) -> Option<ResourceId> {
        self.channels[channel as usize]
    }

    /// What a pass that is declared now gets for a channel.
    pub fn current(&self, channel: Channel) -> Option<ResourceId> {
        self.upscaled.filter(|_| channel == Channel::Shaded).or(self.channel(channel))
    }
}

/// A multisampled image's copy with one sample.
pub(super) struct Resolved {
    pub source: ResourceId,
    pub scope: Scope,
    pub copy: ResourceId,
    /// No pass between the resolve and this one writes the source.
    pub checked: usize,
}

/// What the form that is being lowered sees, and has found out about its bindings.
#[derive(Default)]
pub(super) struct Aim {
    /// One for each camera, if it has a view of its own.
    pub sightings: Vec<Sighting>,
    /// Their uniforms: this frame's and the last one's.
    pub cameras: Option<[Slot; 2]>,
    /// Of the program whose slots were listed last.
    pub extras: Extras,
    /// Whether what it is lowered to holds for this one pass only.
    pub is_unique: bool,
}

/// A binding of which only a part holds the picture.
#[derive(Clone, Copy)]
pub(super) struct Scaled {
    pub used: Use,
    /// Whether it is last frame's, and so has last frame's area.
    pub previous: bool,
    pub wrap: Wrap,
    pub filter: Filter,
}

/// A view as it stands in for one camera.
pub(super) struct Sighting {
    pub uniforms: [CameraUniform; 2],
    pub frustum: Frustum,
}

/// A form that has been lowered: all of a pass's declaration and command that does not depend on its values.
pub(super) struct Template {
    pub kind: PassKind,
    pub scope: Scope,
    pub queue: Queue,
    pub cameras: CameraMask,
    pub empty: CameraMask,
    pub failed: CameraMask,
    /// The cameras that it runs for, unless it is offscreen or idle.
    pub runs: CameraMask,
    pub tag: u64,
    /// In [`Scratch::template_uses`].
    pub uses: Span,
    pub command: u32,
    /// Whether it is lowered with no bounds, idle proof, mesh culling or optional shader rewrites.
    pub plain: bool,
    /// Whether it is for passes that have bounds.
    pub bounded: bool,
    /// Whether those confine it.
    pub confines: bool,
    /// The box that confines a geometry pass.
    pub covers: Option<Aabb>,
    /// See [`Pass::grain`](framewright_compiler::graph::Pass::grain).
    pub grain: u16,
    /// Whether its shader reads a uniform of the pass's own.
    pub takes_values: bool,
    /// Its slots, until some camera sees a pass of it and they get their descriptors.
    pub unfilled: Option<Span>,
    pub proof: Option<Proof>,
    pub failure: Option<Box<str>>,
}

/// What the idle proof needs to know of a form.
#[derive(Clone, Copy)]
pub(super) struct Proof {
    /// In [`Scratch::idle_outputs`].
    pub outputs: Span,
    /// Whether a pass that is drawn while it is idle needs a template of its own, which drops unchanged texels.
    pub can_drop: bool,
    /// A bit for each texture slot whose texels lie between 0 and 1.
    pub unit_slots: u64,
    /// Its entry in [`Scratch::proof_numbers`], if its list has kept passes.
    pub number: u32,
    /// In [`Scratch::precedents`].
    pub precedent: u32,
}

/// The last pass of a form that was proved this frame. One with the same bytes in `read` gets the same verdict.
pub(super) struct Precedent {
    pub pass: CheckedPass,
    pub read: Range<usize>,
    pub verdict: Verdict,
}

/// The uniforms that every pass of a frame shares.
#[derive(Clone, Copy)]
pub(super) struct Shared {
    pub camera: Slot,
    pub previous_camera: Slot,
    pub display_camera: Slot,
    pub frame: Descriptor,
    pub previous_frame: Descriptor,
    pub lighting: Descriptor,
    pub lights: Descriptor,
}

/// An import behind a channel: every camera's images, or one larger image that some cameras have viewports in.
#[derive(Clone, Copy)]
pub(super) struct HostResource {
    pub channel: Channel,
    pub resource: ResourceId,
    pub larger: Option<vk::Image>,
    pub cameras: CameraMask,
    /// What all of its images were created with.
    pub usage: vk::ImageUsageFlags,
}

/// The stop whose passes are being declared.
#[derive(Clone, Copy)]
pub(super) struct OpenStop {
    /// `None` for a frame without stops, which is treated as one.
    pub phase: Option<Phase>,
    /// The first camera's opening cut. Those of the other cameras follow it.
    pub opening: PassId,
    pub first_pass: usize,
}

#[derive(Default)]
pub(super) struct Imports {
    pub resources: Vec<HostResource>,
    pub open: Option<OpenStop>,
    pub handovers: Vec<Handover>,
}

/// How the meshes of one material are drawn in one pass.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub key: PipelineKey,
    pub slots: Span,
    pub render: RenderState,
    /// Whether a mesh stays inside its bounds, and drawing it off screen changes nothing.
    pub cullable: bool,
}

/// Where a draw is, in world space.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub centre: Vec3,
    /// `None` if it is never culled.
    pub bounds: Option<Aabb>,
    pub transparent: bool,
    /// The cameras for which it is left out.
    pub hidden: CameraMask,
}

#[derive(Default)]
pub(super) struct Drawing {
    pub styles: FxHashMap<Option<MaterialId>, Style>,
    /// One for each draw of the pass.
    pub places: Vec<Place>,
    /// Whether it is sorted by distance, that distance, and the draw.
    pub order: Vec<(bool, f32, u32)>,
}

/// The runs of passes that are to be fused.
#[derive(Default)]
pub(super) struct Runs {
    /// The passes of all runs, from the frame's last to its first.
    pub passes: Vec<PassId>,
    /// Each run's part of those.
    pub spans: Vec<Span>,
    /// Of the run that is being fused.
    pub wired: Vec<FusedPass>,
}
