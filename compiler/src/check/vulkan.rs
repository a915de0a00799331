//! The synchronisation chapter of the Vulkan specification, as far as one queue needs it.
//!
//! A stage or access bit that has no name here is ordered only by a barrier that has the same bit, or by
//! `ALL_COMMANDS` and `MEMORY_*`. That is stricter than Vulkan, never laxer.

use crate::graph::{Access, Layout, PassKind, PhysicalId, Shaders, Stages, State, Subresources, Usage};

/// Stands for the stage of a layout transition, which only `ALL_COMMANDS` includes.
const TRANSITION: Stages = Stages::from_bits_retain(1 << 63);
const SHADERS: Stages = Stages::VERTEX_SHADER.union(Stages::FRAGMENT_SHADER).union(Stages::COMPUTE_SHADER);
const TESTS: Stages = Stages::EARLY_FRAGMENT_TESTS.union(Stages::LATE_FRAGMENT_TESTS);

pub(super) const ANYTHING: State =
    State { stages: Stages::ALL_COMMANDS, access: Access::MEMORY_READ.union(Access::MEMORY_WRITE), ..State::UNDEFINED };

/// Each pipeline's stages in their logical order.
const PIPELINES: [&[Stages]; 2] = [
    &[
        Stages::DRAW_INDIRECT,
        Stages::INDEX_INPUT,
        Stages::VERTEX_ATTRIBUTE_INPUT,
        Stages::VERTEX_SHADER,
        Stages::EARLY_FRAGMENT_TESTS,
        Stages::FRAGMENT_SHADER,
        Stages::LATE_FRAGMENT_TESTS,
        Stages::COLOR_ATTACHMENT_OUTPUT,
    ],
    &[Stages::DRAW_INDIRECT, Stages::COMPUTE_SHADER],
];

/// Reads, writes, and the stages that can make them.
const SUPPORT: [(Access, Access, Stages); 9] = [
    (Access::INDIRECT_COMMAND_READ, Access::empty(), Stages::DRAW_INDIRECT),
    (Access::INDEX_READ, Access::empty(), Stages::INDEX_INPUT),
    (Access::VERTEX_ATTRIBUTE_READ, Access::empty(), Stages::VERTEX_ATTRIBUTE_INPUT),
    (Access::SHADER_READ.union(Access::UNIFORM_READ), Access::SHADER_WRITE, SHADERS),
    (Access::SHADER_SAMPLED_READ.union(Access::SHADER_STORAGE_READ), Access::SHADER_STORAGE_WRITE, SHADERS),
    (Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE, Stages::COLOR_ATTACHMENT_OUTPUT),
    (Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE, TESTS),
    (Access::TRANSFER_READ, Access::TRANSFER_WRITE, Stages::ALL_TRANSFER),
    (Access::HOST_READ, Access::HOST_WRITE, Stages::HOST),
];

const READS: Access = {
    let (mut reads, mut row) = (Access::MEMORY_READ, 0);
    while row < SUPPORT.len() {
        reads = reads.union(SUPPORT[row].0);
        row += 1;
    }
    reads
};

pub(super) fn writes(access: Access) -> Access {
    access.difference(READS)
}

/// The access types of a mask that none of its stages can make, which Vulkan forbids.
pub(super) fn unsupported(state: State) -> Access {
    let named = SUPPORT.iter().fold(Stages::ALL_COMMANDS, |all, row| all | row.2);
    if !named.contains(state.stages) {
        return Access::empty();
    }
    let missing = SUPPORT.iter().filter(|row| !listed(state.stages).intersects(row.2));
    missing.fold(Access::empty(), |all, row| all | row.0 | row.1) & state.access
}

/// The stages, the access, and the layouts that are legal for an image.
pub(super) fn needs(usage: Usage, shaders: Shaders, kind: PassKind) -> (Stages, Access, &'static [Layout]) {
    let shaders = match kind {
        PassKind::Compute => Stages::COMPUTE_SHADER,
        _ if shaders == Shaders::VERTEX => Stages::VERTEX_SHADER,
        _ if shaders.contains(Shaders::VERTEX) => Stages::VERTEX_SHADER | Stages::FRAGMENT_SHADER,
        _ => Stages::FRAGMENT_SHADER,
    };
    let storage = Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE;
    let color = Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE;
    let depth = Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    match usage {
        Usage::Sampled => {
            (shaders, Access::SHADER_SAMPLED_READ, &[Layout::SHADER_READ_ONLY, Layout::DEPTH_STENCIL_READ_ONLY])
        }
        Usage::StorageRead => (shaders, Access::SHADER_STORAGE_READ, &[Layout::GENERAL]),
        Usage::StorageWrite => (shaders, storage, &[Layout::GENERAL]),
        Usage::Uniform => (shaders, Access::UNIFORM_READ, &[]),
        Usage::Vertex => (Stages::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ, &[]),
        Usage::Index => (Stages::INDEX_INPUT, Access::INDEX_READ, &[]),
        Usage::Indirect => (Stages::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ, &[]),
        Usage::TransferRead => (Stages::ALL_TRANSFER, Access::TRANSFER_READ, &[Layout::TRANSFER_SRC]),
        Usage::TransferWrite => (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, &[Layout::TRANSFER_DST]),
        Usage::Color => (Stages::COLOR_ATTACHMENT_OUTPUT, color, &[Layout::COLOR_ATTACHMENT]),
        Usage::DepthRead => (TESTS, Access::DEPTH_STENCIL_ATTACHMENT_READ, &[Layout::DEPTH_STENCIL_READ_ONLY]),
        Usage::DepthWrite => (TESTS, depth, &[Layout::DEPTH_STENCIL_ATTACHMENT]),
        Usage::Host => (Stages::empty(), Access::empty(), &[]),
    }
}

/// The stages of an access scope: those in the mask and no others.
fn listed(stages: Stages) -> Stages {
    if stages.contains(Stages::ALL_COMMANDS) { stages | !Stages::HOST } else { stages }
}

/// The stages of a synchronisation scope, which takes in the logically earlier or later ones.
fn implied(stages: Stages, later: bool) -> Stages {
    let mut scope = listed(stages);
    for pipeline in PIPELINES {
        let named = |stage: &Stages| stages.contains(*stage);
        let part = match later {
            true => &pipeline[pipeline.iter().position(named).unwrap_or(pipeline.len())..],
            false => &pipeline[..pipeline.iter().rposition(named).map_or(0, |last| last + 1)],
        };
        scope.extend(part.iter().copied());
    }
    scope
}

fn included(access: Access) -> Access {
    let groups = [
        (Access::MEMORY_READ, READS),
        (Access::MEMORY_WRITE, !READS),
        (Access::SHADER_READ, Access::SHADER_SAMPLED_READ | Access::SHADER_STORAGE_READ),
        (Access::SHADER_WRITE, Access::SHADER_STORAGE_WRITE),
    ];
    groups.iter().filter(|(group, _)| access.contains(*group)).fold(access, |all, (_, members)| all | *members)
}

/// Each stage of a mask.
pub(super) fn each(stages: Stages) -> impl Iterator<Item = Stages> {
    let rests = std::iter::successors(Some(stages.bits()), |bits| Some(bits & bits.wrapping_sub(1)));
    rests.take_while(|&bits| bits != 0).map(|bits| Stages::from_bits_retain(1 << bits.trailing_zeros()))
}

/// One mip and layer of a physical resource.
pub(super) type Place = (PhysicalId, (u8, u16));

/// One barrier. It orders all work on the queue, and flushes and invalidates only the memory that it names.
pub(super) struct Dependency {
    waits_for: Stages,
    blocks: Stages,
    flushes: (Stages, Access),
    reveals: (Stages, Access),
    /// `None` is all memory.
    memory: Option<(PhysicalId, Subresources)>,
}

impl Dependency {
    pub fn new(src: State, dst: State, memory: Option<(PhysicalId, Subresources)>) -> Self {
        Self {
            waits_for: implied(src.stages, false),
            blocks: implied(dst.stages, true),
            flushes: (listed(src.stages), included(src.access)),
            reveals: (listed(dst.stages), included(dst.access)),
            memory,
        }
    }

    fn covers(&self, (physical, (mip, layer)): Place) -> bool {
        self.memory.is_none_or(|(named, range)| {
            named == physical
                && mip.wrapping_sub(range.mip) < range.mips
                && layer.wrapping_sub(range.layer) < range.layers
        })
    }
}

/// Every `vkCmdPipelineBarrier2` so far. The barriers of one do not chain with each other.
pub(super) type Log = Vec<Vec<Dependency>>;

/// An access by one stage to one place, and how far the barriers since then have carried it.
#[derive(Clone)]
pub(super) struct Event {
    pub step: usize,
    pub stage: Stages,
    /// Empty for a read.
    pub written: Access,
    /// How much of the log is accounted for.
    seen: usize,
    /// The stages that wait for it. For a write, they also wait for it to be made available.
    precedes: Stages,
    visible: Vec<(Stages, Access)>,
}

impl Event {
    pub fn access(step: usize, stage: Stages, access: Access, log: &Log) -> Self {
        Self { step, stage, written: writes(access), seen: log.len(), precedes: Stages::empty(), visible: Vec::new() }
    }

    /// A write that is available by itself, and comes just before the second scope of `barrier`.
    pub fn transition(step: usize, barrier: &Dependency, seen: usize) -> Self {
        let (precedes, visible) = (barrier.blocks, vec![barrier.reveals]);
        Self { step, stage: TRANSITION, written: Access::MEMORY_WRITE, seen, precedes, visible }
    }

    pub fn is_write(&self) -> bool {
        !self.written.is_empty()
    }

    pub fn is_transition(&self) -> bool {
        self.stage == TRANSITION
    }

    /// Whether the event is over, and its write available, by the time that `barrier` changes a layout.
    pub fn is_before(&self, barrier: &Dependency, place: Place) -> bool {
        let (stages, access) = barrier.flushes;
        let direct = match self.is_write() && !self.is_transition() {
            true => stages.contains(self.stage) && access.contains(self.written) && barrier.covers(place),
            false => barrier.waits_for.contains(self.stage),
        };
        direct || barrier.waits_for.intersects(self.precedes)
    }

    /// Follows the dependency chains through the barriers that it has not seen yet.
    pub fn catch_up(&mut self, log: &Log, place: Place) {
        for command in log.get(self.seen..).unwrap_or_default() {
            let mut precedes = self.precedes;
            for barrier in command {
                if self.is_before(barrier, place) {
                    precedes |= barrier.blocks;
                    if self.is_write() && barrier.covers(place) && !self.visible.contains(&barrier.reveals) {
                        self.visible.push(barrier.reveals);
                    }
                }
            }
            self.precedes = precedes;
        }
        self.seen = self.seen.max(log.len());
    }

    /// Whether work at these stages starts only once the event is over and its write available.
    pub fn precedes(&self, stages: Stages) -> bool {
        self.precedes.contains(stages)
    }

    /// Whether a write can be seen by this access at each of these stages.
    pub fn is_visible(&self, stages: Stages, access: Access) -> bool {
        each(stages).all(|stage| {
            let scopes = self.visible.iter().filter(|(stages, _)| stages.contains(stage));
            scopes.fold(Access::empty(), |all, (_, access)| all | *access).contains(access)
        })
    }
}
