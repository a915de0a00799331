//! The tables of the Vulkan specification's synchronisation chapter: stages, accesses and the queues that have them.
//!
//! A stage or access bit that has no name here is ordered only by a barrier that has the same bit, or by
//! `ALL_COMMANDS` and `MEMORY_*`. That is stricter than Vulkan, never laxer.

use crate::graph::{Access, Extent, Layout, PassKind, Queue, Raw, Shaders, Stages, State, Usage};

const SHADER_STAGES: [(Shaders, Stages); 9] = [
    (Shaders::VERTEX, Stages::VERTEX_SHADER),
    (Shaders::TESSELLATION_CONTROL, Stages::TESSELLATION_CONTROL_SHADER),
    (Shaders::TESSELLATION_EVALUATION, Stages::TESSELLATION_EVALUATION_SHADER),
    (Shaders::GEOMETRY, Stages::GEOMETRY_SHADER),
    (Shaders::TASK, Stages::TASK_SHADER),
    (Shaders::MESH, Stages::MESH_SHADER),
    (Shaders::FRAGMENT, Stages::FRAGMENT_SHADER),
    (Shaders::COMPUTE, Stages::COMPUTE_SHADER),
    (Shaders::RAY_TRACING, Stages::RAY_TRACING_SHADER),
];

const SHADERS: Stages = {
    let (mut stages, mut row) = (Stages::empty(), 0);
    while row < SHADER_STAGES.len() {
        stages = stages.union(SHADER_STAGES[row].1);
        row += 1;
    }
    stages
};
const BUILD: Stages = Stages::ACCELERATION_STRUCTURE_BUILD;
const TESTS: Stages = Stages::EARLY_FRAGMENT_TESTS.union(Stages::LATE_FRAGMENT_TESTS);

pub(super) const ANYTHING: State =
    State { stages: Stages::ALL_COMMANDS, access: Access::MEMORY_READ.union(Access::MEMORY_WRITE), ..State::UNDEFINED };

pub(super) const ANY_READ: State = State { access: Access::MEMORY_READ, ..ANYTHING };

/// Each pipeline's stages in their logical order.
const PIPELINES: [&[Stages]; 4] = [
    &[
        Stages::DRAW_INDIRECT,
        Stages::INDEX_INPUT,
        Stages::VERTEX_ATTRIBUTE_INPUT,
        Stages::VERTEX_SHADER,
        Stages::TESSELLATION_CONTROL_SHADER,
        Stages::TESSELLATION_EVALUATION_SHADER,
        Stages::GEOMETRY_SHADER,
        Stages::FRAGMENT_SHADING_RATE_ATTACHMENT,
        Stages::EARLY_FRAGMENT_TESTS,
        Stages::FRAGMENT_SHADER,
        Stages::LATE_FRAGMENT_TESTS,
        Stages::COLOR_ATTACHMENT_OUTPUT,
    ],
    &[
        Stages::DRAW_INDIRECT,
        Stages::TASK_SHADER,
        Stages::MESH_SHADER,
        Stages::FRAGMENT_SHADING_RATE_ATTACHMENT,
        Stages::EARLY_FRAGMENT_TESTS,
        Stages::FRAGMENT_SHADER,
        Stages::LATE_FRAGMENT_TESTS,
        Stages::COLOR_ATTACHMENT_OUTPUT,
    ],
    &[Stages::DRAW_INDIRECT, Stages::COMPUTE_SHADER],
    &[Stages::DRAW_INDIRECT, Stages::RAY_TRACING_SHADER],
];

/// Reads, writes, and the stages that can make them.
const SUPPORT: [(Access, Access, Stages); 14] = [
    (Access::INDIRECT_COMMAND_READ, Access::empty(), Stages::DRAW_INDIRECT.union(BUILD)),
    (Access::INDEX_READ, Access::empty(), Stages::INDEX_INPUT),
    (Access::VERTEX_ATTRIBUTE_READ, Access::empty(), Stages::VERTEX_ATTRIBUTE_INPUT),
    (Access::UNIFORM_READ, Access::SHADER_WRITE, SHADERS),
    (Access::SHADER_READ, Access::empty(), SHADERS.union(BUILD)),
    (Access::SHADER_SAMPLED_READ.union(Access::SHADER_STORAGE_READ), Access::SHADER_STORAGE_WRITE, SHADERS),
    (Access::INPUT_ATTACHMENT_READ, Access::empty(), Stages::FRAGMENT_SHADER),
    (Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE, Stages::COLOR_ATTACHMENT_OUTPUT),
    (Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE, TESTS),
    (Access::FRAGMENT_SHADING_RATE_ATTACHMENT_READ, Access::empty(), Stages::FRAGMENT_SHADING_RATE_ATTACHMENT),
    (Access::ACCELERATION_STRUCTURE_READ, Access::empty(), SHADERS.union(BUILD)),
    (Access::empty(), Access::ACCELERATION_STRUCTURE_WRITE, BUILD),
    (Access::TRANSFER_READ, Access::TRANSFER_WRITE, Stages::ALL_TRANSFER.union(BUILD)),
    (Access::HOST_READ, Access::HOST_WRITE, Stages::HOST),
];

fn named_stages() -> Stages {
    SUPPORT.iter().fold(Stages::ALL_COMMANDS, |all, row| all | row.2)
}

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

/// The stages that a barrier on this queue may name. Of those with no name here, nothing is known.
pub(super) fn stages_of(queue: Queue) -> Stages {
    let everywhere = Stages::ALL_COMMANDS | Stages::ALL_TRANSFER | Stages::HOST | !named_stages();
    match queue {
        Queue::Graphics => Stages::all(),
        Queue::Compute => {
            everywhere | Stages::DRAW_INDIRECT | Stages::COMPUTE_SHADER | Stages::RAY_TRACING_SHADER | BUILD
        }
        Queue::Transfer => everywhere,
    }
}

/// The access types of a mask that none of its stages can make on this queue, which Vulkan forbids.
pub(super) fn unsupported(state: State, queue: Queue) -> Access {
    if !named_stages().contains(state.stages) {
        return Access::empty();
    }
    let stages = listed(state.stages) & stages_of(queue);
    let missing = SUPPORT.iter().filter(|row| !stages.intersects(row.2));
    missing.fold(Access::empty(), |all, row| all | row.0 | row.1) & state.access
}

/// The stages, the access, and the layouts that are legal for an image.
pub(super) fn needs(
    usage: Usage,
    shaders: Shaders,
    kind: PassKind,
    extent: &Extent,
) -> (Stages, Access, &'static [Layout]) {
    let shaders = match kind {
        PassKind::Compute => Stages::COMPUTE_SHADER,
        PassKind::RayTracing => Stages::RAY_TRACING_SHADER,
        _ if shaders.is_empty() => Stages::FRAGMENT_SHADER,
        _ => SHADER_STAGES.iter().filter(|row| shaders.contains(row.0)).map(|row| row.1).collect(),
    };
    let is_depth = extent.image().is_some_and(|image| image.format.is_depth());
    let output = Stages::COLOR_ATTACHMENT_OUTPUT;
    let storage = Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE;
    let color = Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE;
    let depth = Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    let structure = Access::ACCELERATION_STRUCTURE_READ | Access::ACCELERATION_STRUCTURE_WRITE;
    const LOCAL: Layout = Layout::RENDERING_LOCAL_READ;
    match usage {
        Usage::Sampled if is_depth => {
            (shaders, Access::SHADER_SAMPLED_READ, &[Layout::SHADER_READ_ONLY, Layout::DEPTH_STENCIL_READ_ONLY])
        }
        Usage::Sampled => (shaders, Access::SHADER_SAMPLED_READ, &[Layout::SHADER_READ_ONLY]),
        Usage::StorageRead => (shaders, Access::SHADER_STORAGE_READ, &[Layout::GENERAL]),
        Usage::StorageWrite => (shaders, storage, &[Layout::GENERAL]),
        Usage::Uniform => (shaders, Access::UNIFORM_READ, &[]),
        Usage::Vertex => (Stages::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ, &[]),
        Usage::Index => (Stages::INDEX_INPUT, Access::INDEX_READ, &[]),
        Usage::Indirect => (Stages::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ, &[]),
        Usage::TransferRead => (Stages::ALL_TRANSFER, Access::TRANSFER_READ, &[Layout::TRANSFER_SRC]),
        Usage::TransferWrite => (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, &[Layout::TRANSFER_DST]),
        Usage::Color => (output, color, &[Layout::COLOR_ATTACHMENT, LOCAL]),
        Usage::DepthRead => (TESTS, Access::DEPTH_STENCIL_ATTACHMENT_READ, &[Layout::DEPTH_STENCIL_READ_ONLY]),
        Usage::DepthWrite => (TESTS, depth, &[Layout::DEPTH_STENCIL_ATTACHMENT, LOCAL]),
        Usage::Input => {
            let (loaded_at, loaded) = match is_depth {
                true => (TESTS, Access::DEPTH_STENCIL_ATTACHMENT_READ),
                false => (output, Access::COLOR_ATTACHMENT_READ),
            };
            (Stages::FRAGMENT_SHADER | loaded_at, Access::INPUT_ATTACHMENT_READ | loaded, &[LOCAL])
        }
        Usage::Resolve | Usage::ResolveMin | Usage::ResolveMax => {
            let layouts = if is_depth { &[Layout::DEPTH_STENCIL_ATTACHMENT] } else { &[Layout::COLOR_ATTACHMENT] };
            (output, Access::COLOR_ATTACHMENT_WRITE, layouts)
        }
        Usage::ShadingRate => (
            Stages::FRAGMENT_SHADING_RATE_ATTACHMENT,
            Access::FRAGMENT_SHADING_RATE_ATTACHMENT_READ,
            &[Layout::FRAGMENT_SHADING_RATE_ATTACHMENT],
        ),
        Usage::Traced => (shaders, Access::ACCELERATION_STRUCTURE_READ, &[]),
        Usage::BuildInput if matches!(extent, Extent::Structure(..)) => {
            (BUILD, Access::ACCELERATION_STRUCTURE_READ, &[])
        }
        Usage::BuildInput => (BUILD, Access::SHADER_READ, &[]),
        Usage::Build | Usage::BuildScratch => (BUILD, structure, &[]),
        Usage::ShaderTable => (Stages::RAY_TRACING_SHADER, Access::SHADER_READ, &[]),
        Usage::Host | Usage::RawRead | Usage::RawWrite => (Stages::empty(), Access::empty(), &[]),
    }
}

/// What a resolve does to its source, whether that is colour or depth.
pub(super) const RESOLVED: State =
    State { stages: Stages::COLOR_ATTACHMENT_OUTPUT, access: Access::COLOR_ATTACHMENT_READ, ..State::UNDEFINED };

/// A read whose bit has no name here is made visible only by `MEMORY_READ`.
pub(super) fn needs_raw(usage: Usage, raw: Raw) -> State {
    let unnamed = usage == Usage::RawRead && !READS.contains(raw.state.access);
    State {
        access: if unnamed { raw.state.access & READS | Access::MEMORY_READ } else { raw.state.access },
        ..raw.state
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
