//! The shader compiler, with no GPU.
#![allow(clippy::unwrap_used, clippy::panic)]

mod barriers;
mod constants;
mod errors;
mod footprints;
mod idle;
mod layouts;
mod lints;
mod programs;
mod variants;

use std::{
    io::Write,
    process::{Command, Stdio},
};

use framewright_compiler::shader::{Compilation, Fit, Program, Programs, Shader, Source, Variant, compile};
use framewright_schema::{Diagnostic, Limits, ShaderSchema};
use rspirv::{binary::Disassemble, dr::load_words};

const FILE: &str = "fx.shader/shader.wgsl";
const YAML: &str = "fx.shader/properties.yaml";

/// A post-process shader whose `body` starts on line 2.
fn post(body: &str) -> String {
    format!("fn fragment(in: ScreenData) -> vec4<f32> {{\n{body}\n}}\n")
}

fn schema(properties: &str) -> ShaderSchema {
    ShaderSchema::parse(YAML, properties, &Limits::default()).unwrap()
}

fn attempt(text: &str, properties: &str, files: &[(&str, &str)]) -> Compilation {
    let mut read = |path: &str| Ok(files.iter().find(|file| file.0 == path).map(|file| file.1.to_owned()));
    compile(Source { file: FILE, text }, &schema(properties), &mut read, &Limits::default())
}

/// Compiles a shader that must be right, and checks all of its SPIR-V.
fn build(text: &str, properties: &str, files: &[(&str, &str)]) -> (Shader, Vec<Diagnostic>) {
    let Compilation { shader, diagnostics, .. } = attempt(text, properties, files);
    let shader = shader.unwrap_or_else(|| panic!("{}\n{text}", diagnostics[0]));
    let programs: Vec<&Program> = match &shader.programs {
        Programs::Surface { forward, gbuffer, depth, .. } => [forward, depth].into_iter().chain(gbuffer).collect(),
        _ => vec![shader.program()],
    };
    // Only arrays of scalars and of `vec2` need more than the default layout rules.
    let is_tight =
        schema(properties).properties.iter().any(|property| property.count.is_some() && property.ty.words() < 3);
    let rewritten = Variant {
        optimised: true,
        fit: Fit { covering: u32::MAX, same_size: u32::MAX, ..Fit::default() },
        lacks_demote: true,
        lacks_workgroup_zeroing: true,
        hides_uniforms: true,
        halves: framewright_compiler::shader::Halves::ByBits,
        identities: &[],
    };
    for program in programs.into_iter().flat_map(|program| [program.clone(), program.variant(&rewritten)]) {
        [program.vertex, program.fragment, program.compute].iter().flatten().for_each(|it| validate(it, is_tight));
    }
    (shader, diagnostics)
}

fn shader(text: &str, properties: &str) -> Shader {
    build(text, properties, &[]).0
}

fn validate(words: &[u32], is_tight: bool) {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.3"]).args(is_tight.then_some("--uniform-buffer-standard-layout")).arg("-");
    let child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|why| panic!("cannot run spirv-val, from SPIRV-Tools: {why}"));
    child.stdin.take().unwrap().write_all(bytemuck::cast_slice(words)).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn disassemble(stage: &Option<Vec<u32>>) -> String {
    load_words(stage.as_ref().unwrap()).unwrap().disassemble()
}
