//! The rules that depend on what a pass's compiled shader does.

use framewright_compiler::{
    graph::{ImageDesc, Size},
    shader::{self, Program, Programs, Shader},
};
use framewright_schema::{Blend, Diagnostic, PassKind, Phase, SampleType, ShaderSchema};

use super::{Checked, Checker, within};
use crate::{
    assets::{bad_declaration, require},
    pass::{Geometry, ImageShape, Output, Shape, Source, SurfaceProgram, View, Work},
};

impl<'a> Checker<'a> {
    /// The program that will run, if the device can run it.
    #[inline]
    pub(super) fn program(&mut self, shader: &'a Shader) -> Result<&'a Program, Diagnostic> {
        let (device, bytes) = (&self.frame.device, shader.material.size());
        require!(
            bytes <= device.uniform_bytes as usize,
            "the shader's properties take {bytes} bytes and this device allows {}; move some to a buffer",
            device.uniform_bytes
        );
        match (&shader.programs, &mut self.form.work) {
            (Programs::Compute { workgroup_size: size, shared_bytes, .. }, _) => {
                let invocations: u128 = size.map(u128::from).iter().product();
                require!(
                    within(*size, device.workgroup_size) && invocations <= device.invocations.into(),
                    "the shader's workgroup is {size:?}; this device takes up to {:?}, and {} in all",
                    device.workgroup_size,
                    device.invocations
                );
                let most = device.shared_bytes;
                require!(
                    *shared_bytes <= most,
                    "the shader has {shared_bytes} bytes of workgroup memory; this device has {most}"
                );
            }
            (Programs::Surface { forward, gbuffer, depth, .. }, Work::Geometry(Geometry { program, .. })) => {
                if self.form.outputs.range().is_empty() && !forward.has_side_effects() {
                    *program = SurfaceProgram::Depth;
                }
                return match program {
                    SurfaceProgram::Forward => Ok(forward),
                    SurfaceProgram::Depth => Ok(depth),
                    SurfaceProgram::GBuffer => gbuffer.as_ref().ok_or_else(|| {
                        bad_declaration(
                            "only a shader that returns a colour or a `Surface` can fill the G-buffer".into(),
                        )
                    }),
                };
            }
            _ => {}
        }
        Ok(shader.program())
    }

    /// Checks that each buffer and storage texture that the program uses is there.
    #[inline]
    pub(super) fn bindings(&self, schema: &ShaderSchema, program: &Program) -> Checked {
        for binding in &program.bindings {
            let (name, view) = match binding.resource {
                shader::Resource::Buffer(index) => {
                    (&schema.buffers[index as usize].name, &self.list.buffers(self.form)[index as usize])
                }
                shader::Resource::Texture(index) if schema.textures[index as usize].format.is_some() => {
                    (&schema.textures[index as usize].name, &self.list.textures(self.form)[index as usize])
                }
                _ => continue,
            };
            let field = if binding.writes && self.form.kind() == PassKind::Compute { "outputs" } else { "inputs" };
            require!(
                view.source != Source::Nothing,
                "the shader uses `{name}`, but nothing is bound to it; add it to `{field}`"
            );
            if let Shape::Buffer(buffer) = view.shape {
                let (size, stride) = (buffer.size, binding.stride);
                require!(
                    size >= stride,
                    "{} has {size} bytes, but one element of `{name}` takes {stride}",
                    self.name(view)
                );
            }
        }
        Ok(())
    }

    /// Checks what the program returns against the outputs.
    #[inline]
    pub(super) fn results(&self, program: &Program) -> Checked {
        let (outputs, results) = (self.list.outputs(self.form), &program.outputs);
        require!(
            outputs.is_empty() || outputs.len() == results.len(),
            "the shader returns {} values, but `outputs` lists {}; give each `@location` one target",
            results.len(),
            outputs.len()
        );
        for (Output { view, blend }, result) in outputs.iter().zip(results) {
            let Some(&ImageShape { desc: ImageDesc { format, .. }, .. }) = view.image() else { continue };
            let needs_alpha = matches!(blend, Blend::Alpha | Blend::Premultiplied);
            let components = if needs_alpha { 4 } else { format.components() };
            let scalar = match format.sample_type() {
                SampleType::Uint => "u32",
                SampleType::Sint => "i32",
                SampleType::Float | SampleType::Depth => "f32",
            };
            require!(
                result.sample == format.sample_type() && result.components >= components,
                "{} is `{format}`, but the shader returns {} `{}` components for it; return `vec4<{scalar}>`",
                self.name(view),
                result.components,
                result.sample
            );
        }
        Ok(())
    }

    pub(super) fn once(&self, shader: Option<&Shader>) -> Checked {
        let mut pass = *self.form;
        require!(pass.phase == Phase::BeforeScene, "a `once` pass runs in `beforeScene`, not in `{}`", pass.phase);
        let has_view = pass.view.is_some();
        let mut eyes = self.list.projections(&pass).iter().map(|it| &it.eye).chain(self.list.eye(&pass));
        require!(eyes.all(|eye| eye.is_fixed()), "a `once` pass has no camera for a view to reflect or transform");
        require!(
            has_view || (pass.kind() != PassKind::Geometry && !shader.is_some_and(Shader::reads_camera)),
            "a `once` pass has no camera, so it cannot draw geometry or use a shader that reads `camera`, \
             unless it has a `view`"
        );
        let slots = self.list.textures(self.form).iter().chain(self.list.buffers(self.form));
        let drawn = self.list.outputs(self.form).iter().map(|output| &output.view).chain(&self.form.depth);
        for view in slots.chain(drawn).chain(pass.work.view_mut().as_deref()) {
            require!(
                !view.shape.per_camera(),
                "a `once` pass needs `perCamera = false`, but {} is per camera",
                self.name(view)
            );
        }
        Ok(())
    }

    /// Why confining the pass to a box could change the picture, if it could.
    #[inline]
    pub(super) fn reason_for_no_bounds(&self, program: Option<&Program>) -> Option<&'static str> {
        let outputs = self.list.outputs(self.form);
        let scales = |view: &View| view.image().is_none_or(|image| !matches!(image.desc.size, Size::Fixed(_)));
        let discards = program.is_none_or(|program| program.discards);
        Some(if self.form.kind() != PassKind::Fragment {
            "only a fragment pass can be confined"
        } else if self.form.view.is_some() {
            "it has a `view` of its own"
        } else if !outputs.iter().map(|output| &output.view).chain(&self.form.depth).all(scales) {
            "it writes a target that does not scale with the camera"
        } else if outputs.iter().any(|output| output.blend == Blend::Replace) && !discards {
            "it replaces every pixel of its target; `discard` outside the box, or give every output a `blend`"
        } else if self.form.writes_stencil() && !discards {
            "it writes the stencil at every pixel; `discard` outside the box"
        } else if program.is_some_and(Program::has_side_effects) {
            "its shader writes to storage"
        } else {
            return None;
        })
    }
}
