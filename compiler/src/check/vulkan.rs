//! The tables of the Vulkan specification's synchronisation chapter: stages, accesses and the queues that have them.
//!
//! A stage or access bit that has no name here is ordered only by a barrier that has the same bit, or by
//! `ALL_COMMANDS` and `MEMORY_*`. That is stricter than Vulkan, never laxer.

use crate::graph::{Access, Layout, PassKind, Queue, Shaders, Stages, State, Usage};

const SHADERS: Stages = Stages::VERTEX_SHADER.union(Stages::FRAGMENT_SHADER).union(Stages::COMPUTE_SHADER);
const TESTS: Stages = Stages::EARLY_FRAGMENT_TESTS.union(Stages::LATE_FRAGMENT_TESTS);

pub(super) const ANYTHING: State =
    State { stages: Stages::ALL_COMMANDS, access: Access::MEMORY_READ.union(Access::MEMORY_WRITE), ..State::UNDEFINED };

pub(super) const ANY_READ: State = State { access: Access::MEMORY_READ, ..ANYTHING };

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

/// The stages that a barrier on this queue may name.
pub(super) fn stages_of(queue: Queue) -> Stages {
    let everywhere = Stages::ALL_COMMANDS | Stages::ALL_TRANSFER | Stages::HOST;
    match queue {
        Queue::Graphics => Stages::all(),
        Queue::Compute => everywhere | Stages::DRAW_INDIRECT | Stages::COMPUTE_SHADER,
        Queue::Transfer => everywhere,
    }
}

/// The access types of a mask that none of its stages can make on this queue, which Vulkan forbids.
pub(super) fn unsupported(state: State, queue: Queue) -> Access {
    let named = SUPPORT.iter().fold(Stages::ALL_COMMANDS, |all, row| all | row.2);
    if !named.contains(state.stages) {
        return Access::empty();
    }
    let stages = listed(state.stages) & stages_of(queue);
    let missing = SUPPORT.iter().filter(|row| !stages.intersects(row.2));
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
pub(super) fn listed(stages: Stages) -> Stages {
    if stages.contains(Stages::ALL_COMMANDS) { stages | !Stages::HOST } else { stages }
}

/// The stages of a synchronisation scope, which takes in the logically earlier or later ones.
pub(super) fn implied(stages: Stages, later: bool) -> Stages {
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

/// The access types of an access scope, with those that the broad ones stand for.
pub(super) fn included(access: Access) -> Access {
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
