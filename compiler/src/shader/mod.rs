//! WGSL to SPIR-V, with reflection, cost lints and the idle proof.
//!
//! Authors write plain functions. [`compile`] links them with their imports, generated bindings and generated entry
//! points into one WGSL text, hands that to naga, and maps whatever naga reports back to the author's own lines.

mod budget;
mod checked;
mod entry;
mod expansion;
mod explain;
mod idle;
mod interface;
mod ir;
mod lighting;
mod link;
mod lint;
mod material;
mod optional;
mod program;
mod source;
mod spirv;
mod uniformity;
mod uniforms;

use framewright_schema::{Constants, Diagnostic, Limits, ShaderSchema};

pub use idle::{IdleInputs, IdleOutput, IdleProof, Verdict};
pub use lighting::{Light, LightingUniform, Shadow, sh_basis};
pub use link::FINISH_FOLDER;
pub use lint::{StandIn, lint_spirv, lint_wgsl, translate_wgsl};
pub use material::MaterialLayout;
pub use program::{
    Binding, Descriptor, Footprint, GBUFFER, MAX_BINDINGS, Output, Program, Programs, Resource, ShaderKind, Stages,
    VertexInput,
};
pub use source::{ReadFile, Source};
pub use spirv::{Extras, ExtrasUniform, Fit, Halves, Identity, Link, Pins, Rounding, Variant, Wire, fuse};
pub use uniforms::{CameraUniform, DrawConstants, FrameUniform, View};

use checked::Checked;
use entry::Entry;
use link::{Linked, Linker};
use source::error;

/// A shader that is ready for pipelines to be made from it.
#[derive(Clone, Debug)]
pub struct Shader {
    /// Where each property lies in the `material` uniform.
    pub material: MaterialLayout,
    /// Its SPIR-V and bindings.
    pub programs: Programs,
    /// Tells from a frame's uniforms whether a pass changes nothing.
    pub idle: IdleProof,
}

impl Shader {
    /// Which kind of pass can use it.
    pub fn kind(&self) -> ShaderKind {
        match self.programs {
            Programs::PostProcess(_) => ShaderKind::PostProcess,
            Programs::Surface { .. } => ShaderKind::Surface,
            Programs::Compute { .. } => ShaderKind::Compute,
        }
    }

    /// The program that a feature's pass runs: for a surface shader, the forward one.
    pub fn program(&self) -> &Program {
        match &self.programs {
            Programs::PostProcess(program)
            | Programs::Surface { forward: program, .. }
            | Programs::Compute { program, .. } => program,
        }
    }

    /// Whether [`Shader::program`] reads `camera`.
    pub fn reads_camera(&self) -> bool {
        self.program().uses(Resource::Camera)
    }
}

/// All that came of compiling a shader.
#[derive(Clone, Debug)]
pub struct Compilation {
    /// The shader, unless there was an error.
    pub shader: Option<Shader>,
    /// What the source is meant to be, even if it does not compile.
    pub kind: Option<ShaderKind>,
    /// The error, or else the warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that imports looked for, found or not. A change to any of them calls for a recompile.
    pub files: Vec<String>,
    /// An error for each constant of the wrong type, and a warning for each that nothing reads. They have no place:
    /// that is wherever the constants were given.
    pub misfits: Vec<Diagnostic>,
}

/// Compiles `source`, whose `properties.yaml` declared `schema`.
pub fn compile(source: Source, schema: &ShaderSchema, read: &mut ReadFile, limits: &Limits) -> Compilation {
    compile_variant(source, schema, &Constants::new(), read, limits)
}

/// [Compiles](compile) with these values for the `override`s and `@if` flags of the shader and its imports.
pub fn compile_variant(
    source: Source,
    schema: &ShaderSchema,
    constants: &Constants,
    read: &mut ReadFile,
    limits: &Limits,
) -> Compilation {
    compile_finished(source, schema, constants, None, read, limits)
}

/// [Compiles](compile_variant) a surface shader whose colour goes through the `finish` function of another file. That
/// file may be of another project, so its name and those of its imports start with [`FINISH_FOLDER`].
pub fn compile_finished(
    source: Source,
    schema: &ShaderSchema,
    constants: &Constants,
    finish: Option<Source>,
    read: &mut ReadFile,
    limits: &Limits,
) -> Compilation {
    let mut linker = Linker::new(read, constants, limits);
    let linked = link(&mut linker, source, finish, schema);
    let (files, misfits) = linker.finish(linked.is_ok());
    match linked.and_then(|(entry, linked)| ir::on_deep_stack(source.file, || build(&entry, &linked, schema))) {
        Ok((shader, diagnostics)) => {
            Compilation { kind: Some(shader.kind()), shader: Some(shader), diagnostics, files, misfits }
        }
        Err(error) => {
            Compilation { kind: entry::guess_kind(source.text), shader: None, diagnostics: vec![error], files, misfits }
        }
    }
}

fn link(
    linker: &mut Linker,
    source: Source,
    finish: Option<Source>,
    schema: &ShaderSchema,
) -> Result<(Entry, Linked), Diagnostic> {
    linker.load_root(source)?;
    let mut entry = Entry::find(linker)?;
    if let Some(finish) = finish {
        let unit = linker.load_finish(finish)?;
        entry.finish_with(linker, unit)?;
    }
    let interface = interface::generate(schema, linker)?;
    let linked = linker.link(interface, entry.generate())?;
    Ok((entry, linked))
}

fn build(entry: &Entry, linked: &Linked, schema: &ShaderSchema) -> Result<(Shader, Vec<Diagnostic>), Diagnostic> {
    expansion::check(linked)?;
    let checked = Checked::new(linked, schema)?;
    budget::check(&checked)?;
    uniformity::check(&checked)?;
    let material = MaterialLayout::reflect(&checked, schema)?;
    let programs = spirv::programs(&checked, entry)?;
    let (idle, warnings) = match checked.authors_function(entry.kind) {
        Some((function, info)) if entry.kind == ShaderKind::PostProcess => {
            (IdleProof::extract(&checked, function, info), lint::lint_ir(&checked.module, &checked.info, linked))
        }
        Some((function, info)) => (IdleProof::extract(&checked, function, info), Vec::new()),
        None => (IdleProof::default(), Vec::new()),
    };
    Ok((Shader { material, programs, idle }, warnings))
}
