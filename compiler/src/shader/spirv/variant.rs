//! Fits a compiled program to one pipeline on one device.
//!
//! A [`Program`] holds the author's shader as it was written, with its guards. Whatever depends on the pass, the device
//! or the wish for speed is done here, to the SPIR-V, so a shader is compiled once however it is used.

use rspirv::{binary::Assemble, dr::load_words};

use super::{
    copies, device,
    edit::Editor,
    identity::{self, Identity},
    own_pixel,
};
use crate::shader::Program;

/// What [`Program::variant`] changes. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant<'a> {
    /// Makes the rewrites that are only for speed. A reference frame has none, so that it can show their faults.
    pub optimised: bool,
    /// A bit for each binding that is at least as large as the target. If `optimised`, their
    /// [own-pixel loads](Program::own_pixel_loads) lose their clamps.
    pub covering: u32,
    /// Drops the fragments that would leave all these outputs as they are. They go by location.
    pub identities: &'a [Identity],
    /// The device lacks `shaderDemoteToHelperInvocation`, so a `discard` ends the invocation.
    pub lacks_demote: bool,
    /// The device lacks `shaderZeroInitializeWorkgroupMemory`, so the shader stores the zeros itself.
    pub lacks_workgroup_zeroing: bool,
    /// The driver would compile the shader again for the values of its uniforms, as older lavapipe does.
    pub hides_uniforms: bool,
}

impl Program {
    /// The same program, with its SPIR-V rewritten for one pipeline.
    #[must_use]
    pub fn variant(&self, variant: &Variant) -> Self {
        let stage = |code: &Option<Vec<u32>>, identities| {
            code.as_deref().map(|code| rewrite(code, &Variant { identities, ..*variant }))
        };
        Self {
            vertex: stage(&self.vertex, &[]),
            fragment: stage(&self.fragment, variant.identities),
            compute: stage(&self.compute, &[]),
            bindings: self.bindings.clone(),
            outputs: self.outputs.clone(),
            discards: self.discards,
            own_pixel_loads: self.own_pixel_loads,
        }
    }
}

fn rewrite(code: &[u32], variant: &Variant) -> Vec<u32> {
    let Ok(mut module) = load_words(code) else { return code.to_vec() };
    if variant.optimised {
        copies::read_uniforms_in_place(&mut module);
    }
    if variant.optimised && variant.covering != 0 {
        own_pixel::unclamp(&mut Editor::new(&mut module), variant.covering);
    }
    if variant.lacks_demote {
        device::kill_discarded_pixels(&mut module);
    }
    if variant.lacks_workgroup_zeroing {
        device::store_workgroup_zeros(&mut Editor::new(&mut module));
    }
    if variant.hides_uniforms {
        device::hide_uniforms(&mut Editor::new(&mut module));
    }
    if !variant.identities.is_empty() {
        identity::drop_fragments(&mut Editor::new(&mut module), variant.identities);
    }
    module.assemble()
}
