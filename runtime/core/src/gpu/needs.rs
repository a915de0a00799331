//! Refuses a shader that uses an optional part of WGSL which the device lacks.

use framewright_compiler::shader::Program;
use framewright_vulkan::{Device, Error, Features};

pub(super) fn require(device: &Device, program: &Program) -> Result<(), Error> {
    let (lacking, member, line) = match () {
        () if program.uses_f16() && !device.features().contains(Features::SHADER_FLOAT16) => {
            ("`f16`, and the device does not have shaderFloat16 enabled", "f16", "enable f16;")
        }
        () if program.uses_subgroups() && !device.has_subgroups() => {
            ("subgroups, and the device lacks some of their operations", "subgroups", "enable subgroups;")
        }
        () => return Ok(()),
    };
    Err(Error::Invalid(format!(
        "the shader uses {lacking}; put that code behind a flag, as in `@if(FAST) {line}`, and give the pass \
         `constants = {{ FAST = ctx.device.{member} }}`"
    )))
}
