//! Where a scene comes from.

use std::path::{Path, PathBuf};

use framewright::{
    feature::Runtime,
    project::Project,
    schema::{
        Diagnostic, Limits, Location,
        yaml::{Entries, Spanned},
    },
};

use crate::{
    Preview, bad_file,
    file::{EntityEntry, SceneFile},
    read_file, shaders,
};

/// A scene file or a glTF model, and changes to it.
#[derive(Clone, Debug, Default)]
pub struct SceneSource {
    /// The file, whose folder is the project's root.
    pub path: PathBuf,
    /// Replaces the scene's size.
    pub size: Option<[u32; 2]>,
    /// Features to run after the scene's, each with its parent folder as its project.
    pub features: Vec<PathBuf>,
    /// Replaces the scene's panorama.
    pub environment: Option<PathBuf>,
    /// Replaces the scene's exposure, or the one that would be chosen for a model. It must be finite, and at least 0.
    pub exposure: Option<f32>,
    /// What to play, if `path` is a model.
    pub animation: Option<String>,
    /// How much the project may ask for.
    pub limits: Limits,
}

impl SceneSource {
    /// The file at `path`, as it is.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// Whether it is a bare `.gltf` or `.glb` file.
    pub fn is_model(&self) -> bool {
        self.path
            .extension()
            .is_some_and(|found| ["gltf", "glb"].iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
    }

    /// The project's root.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// A runtime on the scene's project that also has the host's shaders. Make the scene's renderer from it.
    pub fn runtime(&self) -> Result<Runtime, Diagnostic> {
        let mut project = Project::open(self.folder())?;
        shaders::insert(&mut project, Preview::ALL.map(|preview| (preview.shader(), preview as u32)));
        Ok(Runtime::new(project, self.limits.clone()))
    }

    /// What diagnostics call the file.
    pub(crate) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Editors empty a file before they write it. Taking that for a scene would end every feature, and its settings.
    pub(crate) fn refuse_empty(&self) -> Result<(), Diagnostic> {
        if !self.is_model() && read_text(&self.path, self.limits.yaml_bytes)?.trim().is_empty() {
            return Err(bad_file(
                "this file is empty; a scene with nothing in it is `{}`",
                Location::file(self.name()),
            ));
        }
        Ok(())
    }

    /// The scene file, or for a model one that shows it.
    pub(crate) fn read(&self) -> Result<SceneFile, Diagnostic> {
        let name = self.name();
        if self.is_model() {
            let word = |value: &str| Spanned { value: value.to_owned(), line: 0, column: 0 };
            let animation = self.animation.as_deref().map(word);
            let model = EntityEntry { gltf: Some(word(&name)), animation, ..EntityEntry::default() };
            return Ok(SceneFile { entities: Entries(vec![(word("model"), model)]), ..SceneFile::default() });
        }
        SceneFile::parse(&name, &read_text(&self.path, self.limits.yaml_bytes)?, &self.limits)
    }
}

/// Reads a text file of at most `limit` bytes. A diagnostic calls it by its name alone.
pub fn read_text(path: &Path, limit: usize) -> Result<String, Diagnostic> {
    let refuse = |message| bad_file(message, Location::file(path.file_name().unwrap_or_default().to_string_lossy()));
    if let Some(bytes) = path.metadata().ok().map(|file| file.len()).filter(|&bytes| bytes > limit as u64) {
        return Err(refuse(format!("this file has {bytes} bytes; one of its kind may have {limit}")));
    }
    String::from_utf8(read_file(path).map_err(refuse)?)
        .map_err(|_| refuse("this is not UTF-8 text; save it as UTF-8".into()))
}
