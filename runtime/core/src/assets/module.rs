//! Checks a WGSL module on its own, with the functions that no shader calls yet.
//!
//! A module may use `material` and the slots of whichever shader imports it. So it is compiled as if it were that
//! shader's own file, and it is sound if that works for one of its importers.

use std::sync::Arc;

use framewright_compiler::shader::{self, Source};
use framewright_schema::{Diagnostic, ShaderSchema};

use super::{Assets, shader::read_import};
use crate::project::AssetKind;

/// Makes a shader of a module. It comes last, so that no line moves.
const ENTRY_POINT: &str = "\n@compute @workgroup_size(1) fn framewright_check() {}\n";

impl Assets {
    /// What is wrong with the module at `path`, from the project's root. Its importers are looked for among
    /// `assets`, as [`Project::list`](crate::project::Project::list) gives them.
    pub fn check_module(&mut self, path: &str, assets: &[(AssetKind, String)]) -> Vec<Diagnostic> {
        let (root, most_bytes) = (self.project.root(), self.limits.shader_bytes);
        let text = match self.project.required_text(&root.child(path), most_bytes) {
            Ok(text) => text,
            Err(error) => return vec![error],
        };
        let alone = self.compile_module(path, &text, &ShaderSchema::default());
        if !alone.iter().any(Diagnostic::is_error) {
            return alone;
        }
        let shaders = assets.iter().filter(|(kind, _)| matches!(kind, AssetKind::Shader | AssetKind::ComputeShader));
        let schemas: Vec<Arc<ShaderSchema>> = shaders
            .filter_map(|(kind, identity)| self.find_shader(&root, identity, *kind == AssetKind::ComputeShader).ok())
            .filter(|shader| shader.files.iter().any(|file| file == path))
            .filter_map(|shader| shader.schema.clone())
            .collect();
        let results = schemas.iter().map(|schema| self.compile_module(path, &text, schema));
        results.min_by_key(|found| found.iter().any(Diagnostic::is_error)).unwrap_or(alone)
    }

    fn compile_module(&self, file: &str, text: &str, schema: &ShaderSchema) -> Vec<Diagnostic> {
        let root = self.project.root();
        let mut read = |path: &str| read_import(&self.project, &root, path, &self.limits);
        let text = if text.contains("@compute") { text.to_owned() } else { format!("{text}{ENTRY_POINT}") };
        shader::compile(Source { file, text: &text }, schema, &mut read, &self.limits).diagnostics
    }
}
