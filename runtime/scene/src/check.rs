//! Loads and lints, with no GPU unless its figures are wanted.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use framewright::{
    assets::Assets,
    feature::{FeatureRef, Runtime},
    meter::Meter,
    project::{AssetKind, Project},
    schema::{Channel, Diagnostic, Limits, Location},
    shader::{Source, lint_spirv, lint_wgsl},
};

use crate::{Error, Offscreen, SceneSource, bad_file, read_file, source::read_text};

/// The file that marks a folder as a project's root.
const SCENE_FILE: &str = "scene.yaml";

/// A diagnostic with the text that it points into.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What is wrong, and where.
    pub diagnostic: Diagnostic,
    /// The file's text, if the diagnostic has a line.
    pub source: Option<String>,
}

impl Finding {
    /// Looks up the source of a diagnostic about `project`.
    pub fn new(diagnostic: Diagnostic, project: &Project) -> Self {
        let source = diagnostic.location.as_ref().filter(|at| at.line > 0).and_then(|at| project.source(&at.file));
        Self { diagnostic, source }
    }

    /// Looks up the source of a diagnostic about the project at `root`, which need not be loaded.
    pub fn in_folder(diagnostic: Diagnostic, root: &Path) -> Self {
        Self::new(diagnostic, &Project::open(root).unwrap_or_else(|_| Project::in_memory()))
    }

    fn all(assets: &Assets, meter: Option<&Meter>) -> Vec<Self> {
        let all = meter.map_or_else(|| assets.diagnostics.all().to_vec(), |meter| meter.diagnostics(assets));
        all.into_iter().map(|diagnostic| Self::new(diagnostic, &assets.project)).collect()
    }
}

/// Checks a scene (running one frame), an asset or a file in one, a folder of assets, or a lone shader or module.
pub fn check(path: &Path, limits: &Limits) -> Vec<Finding> {
    check_on(path, limits, None)
}

/// As [`check`]. With a `meter`, each `local-array` warning says what the shader costs on its device.
pub fn check_on(path: &Path, limits: &Limits, meter: Option<&Meter>) -> Vec<Finding> {
    let folder = path.parent().unwrap_or(path);
    let checked = || {
        let real = path
            .canonicalize()
            .map_err(|error| bad_file(format!("cannot open `{}`: {error}", path.display()), None))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let alone = |found: Vec<Diagnostic>| found.into_iter().map(|each| Finding::in_folder(each, folder)).collect();
        Ok(match (real.ancestors().find(|path| is_asset(path)), extension.as_str()) {
            (_, "spv") => {
                let bytes = read_file(path).map_err(|fault| bad_file(fault, None))?;
                alone(meter.map_or_else(|| lint_spirv(&name, &bytes), |meter| meter.lint_spirv(&name, &bytes)))
            }
            (Some(asset), _) => check_folder(asset, &asset_root(asset), limits, meter)?,
            (None, _) if real.is_dir() => check_folder(&real, marked_root(&real).unwrap_or(&real), limits, meter)?,
            (None, "wgsl" | "wesl") => {
                let text = read_text(path, limits.shader_bytes)?;
                // Only another engine's shader declares its own bindings and stages.
                let is_foreign = ["@fragment", "@vertex", "@group"].iter().any(|word| text.contains(word));
                let root = marked_root(&real);
                if is_foreign || (extension == "wgsl" && root.is_none()) {
                    let source = Source { file: &name, text: &text };
                    alone(meter.map_or_else(|| lint_wgsl(source, limits), |meter| meter.lint_wgsl(source, limits)))
                } else {
                    check_module(&real, root, limits)?
                }
            }
            (None, _) => check_scene(path, limits, meter),
        })
    };
    checked().unwrap_or_else(|diagnostic| vec![Finding::in_folder(diagnostic, folder)])
}

fn check_scene(path: &Path, limits: &Limits, meter: Option<&Meter>) -> Vec<Finding> {
    let source = SceneSource { limits: limits.clone(), ..SceneSource::new(path) };
    let as_diagnostic = |error| match error {
        Error::Scene(diagnostic) => diagnostic,
        Error::Renderer(error) => bad_file(error.to_string(), Location::file(source.name())),
    };
    let mut offscreen = match Offscreen::open(&source, None) {
        Ok(offscreen) => offscreen,
        Err(error) => return vec![Finding::in_folder(as_diagnostic(error), source.folder())],
    };
    offscreen.renderer.runtime.set_print(|_| {});
    if let Err(error) = offscreen.draw(Channel::Display, &[], false) {
        offscreen.renderer.runtime.assets.diagnostics.report(as_diagnostic(error));
    }
    offscreen.renderer.shut_down();
    Finding::all(&offscreen.renderer.runtime.assets, meter)
}

/// Checks a module of the project at `root`. One that is in no project imports from its own folder.
fn check_module(path: &Path, root: Option<&Path>, limits: &Limits) -> Result<Vec<Finding>, Diagnostic> {
    let folder = root.or(path.parent()).unwrap_or(path);
    let mut assets = Assets::new(Project::open(folder)?, limits.clone());
    let listed = root.map(|_| assets.project.list()).unwrap_or_default();
    let found = assets.check_module(&relative(path, folder), &listed);
    Ok(found.into_iter().map(|diagnostic| Finding::new(diagnostic, &assets.project)).collect())
}

/// Checks the assets and scenes in `folder`, which lies in the project at `top`. Files are named from `top`.
fn check_folder(folder: &Path, top: &Path, limits: &Limits, meter: Option<&Meter>) -> Result<Vec<Finding>, Diagnostic> {
    let mut projects: BTreeMap<PathBuf, Vec<(AssetKind, String)>> = BTreeMap::from([(top.to_owned(), Vec::new())]);
    for (kind, identity) in Project::open(top)?.list() {
        let path = top.join(&identity);
        if top.join(format!("{identity}{}", kind.suffix())).starts_with(folder) {
            let root = path.parent().and_then(marked_root).filter(|root| root.starts_with(top)).unwrap_or(top);
            projects.entry(root.to_owned()).or_default().push((kind, relative(&path, root)));
        }
    }
    let mut findings = Vec::new();
    for (root, assets) in projects {
        let mut found = check_assets(&root, &assets, limits, meter)?;
        if root.starts_with(folder) && root.join(SCENE_FILE).is_file() {
            found.extend(check_scene(&root.join(SCENE_FILE), limits, meter));
        }
        for at in found.iter_mut().filter_map(|finding| finding.diagnostic.location.as_mut()) {
            at.file = relative(&root.join(&*at.file), top).into();
        }
        findings.extend(found);
    }
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(finding.diagnostic.clone()));
    Ok(findings)
}

/// Features are loaded and not run, since their hooks may count on a scene.
fn check_assets(
    root: &Path,
    assets: &[(AssetKind, String)],
    limits: &Limits,
    meter: Option<&Meter>,
) -> Result<Vec<Finding>, Diagnostic> {
    let mut runtime = Runtime::new(Project::open(root)?, limits.clone());
    runtime.set_print(|_| {});
    let shaders = assets.iter().filter(|(kind, _)| matches!(kind, AssetKind::Shader | AssetKind::ComputeShader));
    runtime.assets.compile_shaders(&shaders.map(|(_, identity)| identity.as_str()).collect::<Vec<_>>());
    for (kind, identity) in assets {
        let loaded = match kind {
            AssetKind::Feature => runtime.create_feature(&FeatureRef::Name(identity.clone()), &[]).map(drop),
            AssetKind::Shader | AssetKind::ComputeShader => runtime.assets.load_shader(identity).map(drop),
            AssetKind::Material => runtime.assets.load_material(identity).map(drop),
        };
        if let Err(diagnostic) = loaded {
            runtime.assets.diagnostics.report(diagnostic);
        }
    }
    Ok(Finding::all(&runtime.assets, meter))
}

fn is_asset(path: &Path) -> bool {
    path.is_dir() && path.file_name().is_some_and(|name| AssetKind::split(&name.to_string_lossy()).is_some())
}

/// The nearest folder, from `folder` up, that has a scene file.
fn marked_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(SCENE_FILE).is_file())
}

/// The project of an asset: a folder with a scene file, else the one that holds it, or holds the feature that it is in.
fn asset_root(asset: &Path) -> PathBuf {
    let holder = asset.ancestors().filter(|path| is_asset(path)).last().and_then(Path::parent).unwrap_or(asset);
    marked_root(holder).unwrap_or(holder).to_owned()
}

fn relative(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/")
}
