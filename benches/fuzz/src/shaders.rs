//! WGSL with its imports, and SPIR-V.

use std::fs;

use framewright::{
    schema::{Limits, ShaderSchema},
    shader::{Compilation, Source, compile, lint_spirv},
};

use crate::input::{files, in_repository};

/// Each sample shader as `properties.yaml`, its path and text, and the paths and texts of the modules in its project,
/// with a zero byte between each.
pub fn source_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for scene in files(&in_repository("samples"), "scene.yaml") {
        let root = scene.parent().unwrap();
        let (shaders, modules): (Vec<_>, Vec<_>) =
            files(root, ".wgsl").into_iter().partition(|path| path.ends_with("shader.wgsl"));
        for shader in &shaders {
            let mut parts = vec![fs::read_to_string(shader.with_file_name("properties.yaml")).unwrap_or_default()];
            for path in [shader].into_iter().chain(&modules) {
                parts.push(path.strip_prefix(root).unwrap().to_string_lossy().into());
                parts.push(fs::read_to_string(path).unwrap());
            }
            seeds.push(parts.join("\0").into_bytes());
        }
    }
    seeds
}

fn compiled(bytes: &[u8]) -> Option<Compilation> {
    let parts: Vec<&str> = str::from_utf8(bytes).ok()?.split('\0').collect();
    let [properties, file, text, modules @ ..] = &parts[..] else { return None };
    let schema = ShaderSchema::parse("properties.yaml", properties, &Limits::default()).ok()?;
    let mut read = |path: &str| Ok(modules.chunks_exact(2).find(|pair| pair[0] == path).map(|pair| pair[1].to_owned()));
    Some(compile(Source { file, text }, &schema, &mut read, &Limits::default()))
}

pub fn imports(bytes: &[u8]) {
    let Some(Compilation { shader, diagnostics, .. }) = compiled(bytes) else { return };
    assert_eq!(shader.is_none(), diagnostics.iter().any(|found| found.is_error()));
    assert!(diagnostics.iter().all(|found| found.location.is_some()), "{diagnostics:?}");
}

pub fn spirv_seeds() -> Vec<Vec<u8>> {
    let shaders = source_seeds().into_iter().filter_map(|seed| compiled(&seed)?.shader);
    let stages = shaders.filter_map(|shader| shader.program().fragment.clone());
    stages.filter(|words| words.len() < 2048).map(|words| bytemuck::cast_slice(&words).to_vec()).collect()
}

pub fn spirv(bytes: &[u8]) {
    let found = lint_spirv("fuzzed.spv", bytes);
    assert!(found.len() == 1 || !found.iter().any(|found| found.is_error()));
}
