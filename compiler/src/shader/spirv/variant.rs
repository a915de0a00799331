//! Fits a compiled program to one pipeline on one device.
//!
//! A [`Program`] holds the author's shader as it was written, with its guards. Whatever depends on the pass, the device
//! or the wish for speed is done here, to the SPIR-V, so a shader is compiled once however it is used.

use rspirv::{binary::Assemble, dr::load_words};

use super::{
    contract, copies, device,
    edit::Editor,
    identity::{self, Identity},
    in_place, own_pixel,
    pin::{self, Halves, Pins},
    undiscard,
};
use crate::shader::Program;

/// What a fragment shader can make of the images that one pass gives it. Each mask has a bit for each binding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fit {
    /// Those that have the target's size. A sample of one at `in.uv` is a load of that texel.
    pub same_size: u32,
    /// Those that are at least as large. In an optimised shader, their loads at its own pixel lose their clamps.
    pub covering: u32,
    /// Set if the shader blends by itself, with its one target as this gives it.
    pub blends: Option<Identity>,
    /// Set if a fragment that would be dropped is given the texel of this binding, which holds the old target.
    pub passes_through: Option<u8>,
    /// Set if the pass could be fused.
    pub pins: Option<Pins>,
    /// The pass's [verdict](crate::shader::Verdict::never_discards) says that the author's discards are not reached.
    pub never_discards: bool,
}

/// What [`Program::variant`] changes. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant<'a> {
    /// Makes the rewrites that are only for speed. A reference frame has none, so that it can show their faults.
    pub optimised: bool,
    /// How the fragment shader is fitted to its pass.
    pub fit: Fit,
    /// Drops the fragments that would leave all these outputs as they are. They go by location.
    pub identities: &'a [Identity],
    /// The device lacks `shaderDemoteToHelperInvocation`, so a `discard` ends the invocation.
    pub lacks_demote: bool,
    /// The device lacks `shaderZeroInitializeWorkgroupMemory`, so the shader stores the zeros itself.
    pub lacks_workgroup_zeroing: bool,
    /// The driver would compile the shader again for the values of its uniforms, as older lavapipe does.
    pub hides_uniforms: bool,
    /// How a pinned shader rounds to 16-bit floats.
    pub halves: Halves,
}

impl Program {
    /// The same program, with its SPIR-V rewritten for one pipeline.
    #[must_use]
    pub fn variant(&self, variant: &Variant) -> Self {
        let others = Variant { identities: &[], fit: Fit::default(), ..*variant };
        // A helper invocation can lie past the target's edge, and a derivative would show what it read there.
        let can_unclamp = variant.optimised && !self.footprint.derives(variant.fit.same_size);
        let fit = Fit { covering: if can_unclamp { variant.fit.covering } else { 0 }, ..variant.fit };
        Self {
            vertex: self.vertex.as_deref().map(|code| rewrite(code, &others)),
            fragment: self.fragment.as_deref().map(|code| rewrite(code, &Variant { fit, ..*variant })),
            compute: self.compute.as_deref().map(|code| rewrite(code, &others)),
            bindings: self.bindings.clone(),
            outputs: self.outputs.clone(),
            ..*self
        }
    }
}

fn rewrite(code: &[u32], variant: &Variant) -> Vec<u32> {
    let Ok(mut module) = load_words(code) else { return code.to_vec() };
    if variant.optimised {
        copies::read_uniforms_in_place(&mut module);
    }
    let Fit { same_size, covering, blends, passes_through, pins, never_discards } = variant.fit;
    if never_discards {
        undiscard::settle_branches(&mut Editor::new(&mut module));
    }
    if same_size | covering != 0 {
        own_pixel::rewrite(&mut Editor::new(&mut module), same_size, covering);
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
    if pins.is_some() {
        contract::apply(&mut Editor::new(&mut module));
    }
    // Each of these works on the colour that the one before it leaves.
    if let Some(target) = blends {
        in_place::blend(&mut Editor::new(&mut module), &target);
    }
    if pins.is_some() || passes_through.is_some() {
        let editor = &mut Editor::new(&mut module);
        let rounding = pins.and_then(|pins| pin::apply(editor, pins, variant.halves)).unwrap_or_default();
        match passes_through {
            Some(binding) => in_place::pass_through(editor, binding.into(), rounding),
            None => editor.finish_with(rounding),
        };
    }
    module.assemble()
}
