//! What lowering leaves for recording and reports. It borrows nothing, so the host may change anything in between.
//!
//! Passes of one form share a [`Command`]. All that each has to itself is its uniform and what the idle proof said.

use std::sync::Arc;

use ash::vk;
use framewright_compiler::{
    graph::{CameraMask, PassId, Span},
    shader::{DrawConstants, Verdict},
};
use framewright_schema::{Location, Phase, Stencil};
use framewright_vulkan::{Bind, BufferRange, Descriptor, DrawState};
use rustc_hash::FxHashMap;

use crate::{
    assets::{MaterialId, ShaderId},
    gpu::{MeshId, PipelineId, PipelineKey},
    pass::PassKind,
};

/// One descriptor of a shader.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Fixed(Descriptor),
    /// The pass's [own uniform](Own::uniform).
    Values,
    /// Where its run of [`Commands::per_camera`] starts.
    PerCamera(u32),
    /// One of the pass's uses, which the plan resolves.
    Buffer(u32),
    Image(u32, vk::ImageViewType),
}

/// Where a dispatch gets its size.
#[derive(Clone, Copy)]
pub(crate) enum Groups {
    /// Where its run of [`Commands::groups`] starts.
    PerCamera(u32),
    /// Enough groups of this width and height to cover its scissor.
    OverScissor([u32; 2]),
    /// The use that holds the arguments.
    Indirect(u32),
}

/// How many times a geometry pass draws each mesh.
#[derive(Clone, Copy)]
pub(crate) enum Repeat {
    Times(u32),
    /// The use that holds the arguments.
    Indirect(u32),
}

/// One mesh of a geometry pass.
#[derive(Clone, Copy)]
pub(crate) struct Draw {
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
pub(crate) enum Action {
    /// It failed, or is a cut.
    Nothing,
    Fullscreen {
        pipeline: PipelineId,
        slots: Span,
        stencil: Option<Stencil>,
        /// An index into [`Commands::effects`].
        effect: u32,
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
    /// The samples of use 0, averaged, to use 1.
    Resolve,
    /// A block of use 0 to use 1.
    CopyRegion { from: [u32; 2], to: [u32; 2], size: [u32; 2] },
}

/// What fusion needs to know of a full-screen pass.
#[derive(Clone, Copy)]
pub(crate) struct Effect {
    pub key: PipelineKey,
    /// The bindings for which an earlier pass of the same draw could give the texel.
    pub takes: u32,
    /// Why it cannot share a draw with any pass, if it cannot.
    pub alone: Option<&'static str>,
    /// Why a later pass of the same draw could not take its result, if none could.
    pub last: Option<&'static str>,
}

/// Who declared a shader pass.
#[derive(Clone)]
pub(crate) struct Author {
    pub feature: Option<Arc<str>>,
    pub kind: PassKind,
    pub phase: Phase,
    pub location: Option<Location>,
    /// The shader whose idle proof it is put to, with its generation.
    pub prover: Option<(ShaderId, u32)>,
    /// Its part of [`Commands::promises`].
    pub promises: Span,
}

pub(crate) struct Command {
    pub action: Action,
    /// `None` for the copies and cuts that the renderer adds.
    pub author: Option<Author>,
}

/// What one pass does not share with others.
#[derive(Clone, Copy)]
pub(crate) struct Own {
    /// The index of its command.
    pub command: u32,
    /// Its `material` uniform. It is empty unless the pass is drawn.
    pub uniform: BufferRange,
    /// Its part of [`Commands::verdicts`]: none, one for every camera, or one for each.
    pub verdicts: Span,
}

impl Own {
    /// For the host's native passes, which have no command.
    const NATIVE: u32 = u32::MAX;

    #[inline(always)]
    pub fn new(command: u32) -> Self {
        Self { command, uniform: BufferRange::default(), verdicts: Span::default() }
    }
}

/// A place in one camera's frame at which a host that keeps its own frame records ours.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub camera: usize,
    pub phase: Phase,
    /// The cut at which the host hands its images over.
    pub opening: PassId,
    /// The cut at which it takes them back.
    pub closing: PassId,
}

#[derive(Default)]
pub(crate) struct Commands {
    /// By [`PassId`].
    passes: Vec<Own>,
    shared: Vec<Command>,
    /// Why each failed pass cannot run.
    pub failures: FxHashMap<PassId, Box<str>>,
    pub effects: Vec<Effect>,
    /// Each input that has a `reach`: its shader, its slot there, and that reach.
    pub promises: Vec<(ShaderId, usize, u16)>,
    /// Why each of these passes is not fused with the one before it, where that is not plain from the two alone.
    pub unfused: Vec<(PassId, &'static str)>,
    /// Each pass that others are fused into, with the index of its own command.
    replaced: Vec<(PassId, u32)>,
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
    /// In frame order, with every camera's stop for one phase before those of the next.
    pub stops: Vec<Stop>,
}

impl Commands {
    pub fn clear(&mut self) {
        self.passes.clear();
        self.shared.clear();
        self.failures.clear();
        self.effects.clear();
        self.promises.clear();
        self.unfused.clear();
        self.replaced.clear();
        self.slots.clear();
        self.per_camera.clear();
        self.groups.clear();
        self.draws.clear();
        self.draw_lists.clear();
        self.visible.clear();
        self.verdicts.clear();
        self.binds.clear();
        self.stops.clear();
    }

    /// Adds a command for passes to share, and gives its index.
    pub fn share(&mut self, command: Command) -> u32 {
        self.shared.push(command);
        self.shared.len() as u32 - 1
    }

    /// Gives the pass that was declared last its command.
    #[inline(always)]
    pub fn assign(&mut self, pass: PassId, own: Own) {
        if self.passes.len() != pass.index() {
            self.passes.resize(pass.index(), Own::new(Own::NATIVE));
        }
        self.passes.push(own);
    }

    /// The same for a copy or a cut of the renderer's own.
    pub fn add(&mut self, pass: PassId, action: Action) {
        let command = self.share(Command { action, author: None });
        self.assign(pass, Own::new(command));
    }

    /// Gives a pass the action of the whole run that it ends.
    pub fn fuse(&mut self, pass: PassId, action: Action) {
        let command = self.share(Command { action, author: self.author(pass).cloned() });
        self.replaced.push((pass, std::mem::replace(&mut self.passes[pass.index()].command, command)));
    }

    /// Undoes every [`Commands::fuse`], and says whether there was any.
    pub fn unfuse(&mut self) -> bool {
        self.replaced.drain(..).map(|(pass, command)| self.passes[pass.index()].command = command).count() > 0
    }

    /// `None` unless it is a full-screen pass.
    pub fn effect(&self, pass: PassId) -> Option<(&Effect, &[Slot])> {
        let Action::Fullscreen { effect, slots, .. } = self.get(pass)?.action else { return None };
        Some((&self.effects[effect as usize], slots.of(&self.slots)))
    }

    #[inline(always)]
    pub fn both(&self, pass: PassId) -> Option<(&Command, &Own)> {
        let own = self.passes.get(pass.index())?;
        Some((self.shared.get(own.command as usize)?, own))
    }

    /// `None` for one of the host's native passes.
    pub fn get(&self, pass: PassId) -> Option<&Command> {
        self.both(pass).map(|(command, _)| command)
    }

    pub fn author(&self, pass: PassId) -> Option<&Author> {
        self.get(pass)?.author.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (PassId, &Command)> {
        (0..self.passes.len() as u32).map(PassId).filter_map(|pass| Some((pass, self.get(pass)?)))
    }

    /// Has each draw that needs `refused` for its own material draw magenta instead. It gives those materials.
    pub fn stand_in(&mut self, refused: PipelineId, mut stand_in: impl FnMut() -> PipelineId) -> Vec<MaterialId> {
        let mut materials = Vec::new();
        for command in &self.shared {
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

    /// Whether any pass has the GPU count the samples that it draws.
    pub fn counts_samples(&self) -> bool {
        self.shared.iter().any(|command| matches!(command.action, Action::Geometry { counted: true, .. }))
    }

    pub fn needs(&self, action: &Action, pipeline: PipelineId) -> bool {
        match *action {
            Action::Fullscreen { pipeline: own, .. } | Action::Dispatch { pipeline: own, .. } => own == pipeline,
            Action::Geometry { draws, .. } => draws.of(&self.draws).iter().any(|draw| draw.pipeline == pipeline),
            Action::Nothing | Action::Resolve | Action::Copy | Action::CopyRegion { .. } => false,
        }
    }
}
