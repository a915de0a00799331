//! The parts of WGSL that only some devices have.

use rspirv::{
    dr::{Module, Operand},
    spirv::{Capability, Op},
};

use super::Program;

const HEADER_WORDS: usize = 5;

/// What naga asks for to write `f16` and WGSL's subgroup functions.
pub const CAPABILITIES: [Capability; 10] = [
    Capability::Float16,
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::GroupNonUniform,
    Capability::GroupNonUniformVote,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformBallot,
    Capability::GroupNonUniformShuffle,
    Capability::GroupNonUniformShuffleRelative,
    Capability::GroupNonUniformQuad,
];

/// naga asks for 16-bit buffers wherever there is an `f16`, though no buffer of ours holds one.
pub fn drop_16_bit_storage(code: &mut Module) {
    let unused =
        [Capability::StorageBuffer16BitAccess, Capability::UniformAndStorageBuffer16BitAccess].map(Operand::from);
    code.capabilities.retain(|capability| !capability.operands.iter().any(|it| unused.contains(it)));
}

impl Program {
    /// Whether it computes with `f16`, which takes `shaderFloat16`.
    pub fn uses_f16(&self) -> bool {
        self.capabilities().any(|capability| capability == Capability::Float16 as u32)
    }

    /// Whether it has subgroup operations or built-in values.
    pub fn uses_subgroups(&self) -> bool {
        let subgroups = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
        self.capabilities().any(|capability| subgroups.contains(&capability))
    }

    /// A module's first instructions are its capabilities, of two words each.
    fn capabilities(&self) -> impl Iterator<Item = u32> {
        [&self.vertex, &self.fragment, &self.compute].into_iter().flatten().flat_map(|code| {
            let pairs = code.get(HEADER_WORDS..).unwrap_or_default().as_chunks::<2>().0.iter();
            pairs.map_while(|&[head, capability]| (head == 2 << 16 | Op::Capability as u32).then_some(capability))
        })
    }
}
