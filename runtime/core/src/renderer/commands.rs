//! What lowering leaves for recording and reports. It borrows nothing, so the host may change anything in between.

use std::sync::Arc;

use ash::vk;
use framewright_compiler::{
    graph::{CameraMask, PassId, Span},
    shader::{DrawConstants, Verdict},
};
use framewright_schema::{Location, Phase, Stencil};
use framewright_vulkan::{Bind, BufferRange, Descriptor, DrawState};

use super::{MeshId, gpu::PipelineId};
use crate::{
    assets::{MaterialId, ShaderId},
    pass::PassKind,
};

/// One descriptor of a shader.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Fixed(Descriptor),
    /// Where its run of [`Commands::per_camera`] starts.
    PerCamera(u32),
    /// One of the pass's uses, which the plan resolves.
    Buffer(u32),
    Image(u32, vk::ImageViewType),
}

/// Where a dispatch gets its size.
#[derive(Clone, Copy)]
pub(super) enum Groups {
    /// Where its run of [`Commands::groups`] starts.
    PerCamera(u32),
    /// The use that holds the arguments.
    Indirect(u32),
}

/// How many times a geometry pass draws each mesh.
#[derive(Clone, Copy)]
pub(super) enum Repeat {
    Times(u32),
    /// The use that holds the arguments.
    Indirect(u32),
}

/// One mesh of a geometry pass.
#[derive(Clone, Copy)]
pub(super) struct Draw {
    pub mesh: MeshId,
    /// Set if it is drawn with its own material, and not with the pass's shader.
    pub material: Option<MaterialId>,
    pub pipeline: PipelineId,
    pub slots: Span,
    pub state: DrawState,
    pub constants: DrawConstants,
}

/// What a pass records.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// It failed, or is a cut.
    Nothing,
    Fullscreen {
        pipeline: PipelineId,
        slots: Span,
        stencil: Option<Stencil>,
    },
    Dispatch {
        pipeline: PipelineId,
        slots: Span,
        groups: Groups,
        /// Of one group.
        invocations: u64,
    },
    Geometry {
        /// Every draw that some camera may see.
        draws: Span,
        /// Where its run of [`Commands::draw_lists`] starts.
        lists: u32,
        repeat: Repeat,
        counted: bool,
        /// The cameras that see front faces wind the other way.
        mirrored: CameraMask,
        /// The slots of the shader that draws magenta, if the objects have their own materials.
        magenta: Option<Span>,
    },
    /// All of use 0 to use 1.
    Copy,
    /// A block of use 0 to use 1.
    CopyRegion {
        from: [u32; 2],
        to: [u32; 2],
        size: [u32; 2],
    },
}

/// Who declared a shader pass, and what the idle proof made of it.
#[derive(Clone)]
pub(super) struct Author {
    pub feature: Option<Arc<str>>,
    pub kind: PassKind,
    pub phase: Phase,
    pub location: Option<Location>,
    /// The shader and its generation, and one of [`Commands::verdicts`] for every camera or for each.
    pub proof: Option<(ShaderId, u32, Span)>,
    pub failure: Option<Box<str>>,
}

pub(super) struct Command {
    pub action: Action,
    /// `None` for the copies and cuts that the renderer adds.
    pub author: Option<Author>,
}

#[derive(Default)]
pub(super) struct Commands {
    /// By [`PassId`]. The host's native passes have none.
    passes: Vec<Option<Command>>,
    pub slots: Vec<Slot>,
    pub per_camera: Vec<Descriptor>,
    pub groups: Vec<[u32; 3]>,
    pub draws: Vec<Draw>,
    /// For each geometry pass and camera, a part of `visible`.
    pub draw_lists: Vec<Span>,
    /// Indices into `draws`, in drawing order.
    pub visible: Vec<u32>,
    pub verdicts: Vec<Verdict>,
    pub binds: Vec<Bind>,
    /// What a mesh's missing vertex attributes read.
    pub vertex_fallbacks: Option<BufferRange>,
    /// The cuts that start and end the host's stops, each with its camera.
    pub cuts: Vec<(PassId, usize, Phase)>,
}

impl Commands {
    pub fn clear(&mut self) {
        self.passes.clear();
        self.slots.clear();
        self.per_camera.clear();
        self.groups.clear();
        self.draws.clear();
        self.draw_lists.clear();
        self.visible.clear();
        self.verdicts.clear();
        self.binds.clear();
        self.cuts.clear();
    }

    pub fn add(&mut self, pass: PassId, action: Action, author: Option<Author>) {
        self.passes.resize_with(pass.index(), || None);
        self.passes.push(Some(Command { action, author }));
    }

    pub fn get(&self, pass: PassId) -> Option<&Command> {
        self.passes.get(pass.index())?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (PassId, &Command)> {
        (0..).map(PassId).zip(&self.passes).filter_map(|(pass, command)| Some((pass, command.as_ref()?)))
    }

    pub fn get_mut(&mut self, pass: PassId) -> Option<&mut Command> {
        self.passes.get_mut(pass.index())?.as_mut()
    }

    /// Has each draw that needs `refused` for its own material draw magenta instead. It gives those materials.
    pub fn stand_in(&mut self, refused: PipelineId, mut stand_in: impl FnMut() -> PipelineId) -> Vec<MaterialId> {
        let mut materials = Vec::new();
        for command in self.passes.iter().flatten() {
            let Action::Geometry { draws, magenta: Some(slots), .. } = command.action else { continue };
            for draw in self.draws[draws.range()].iter_mut().filter(|draw| draw.pipeline == refused) {
                if let Some(material) = draw.material.take() {
                    (draw.pipeline, draw.slots) = (stand_in(), slots);
                    materials.push(material);
                }
            }
        }
        materials.sort_unstable_by_key(|material| material.0);
        materials.dedup();
        materials
    }

    pub fn needs(&self, action: &Action, pipeline: PipelineId) -> bool {
        match *action {
            Action::Fullscreen { pipeline: own, .. } | Action::Dispatch { pipeline: own, .. } => own == pipeline,
            Action::Geometry { draws, .. } => draws.of(&self.draws).iter().any(|draw| draw.pipeline == pipeline),
            Action::Nothing | Action::Copy | Action::CopyRegion { .. } => false,
        }
    }
}
