//! A project's files, from folders and from memory.

mod kind;
mod lookup;
mod place;
mod replace;
mod watch;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use framewright_schema::{Code, Diagnostic, Location};

pub use kind::AssetKind;
pub(crate) use place::{Changes, Place};
use place::{Root, relative_name};
pub use replace::{check_replaceable, write_atomically};
pub use watch::Watcher;

macro_rules! builtin_files {
    ($($path:literal),+) => { [$(($path, include_str!(concat!("../../assets/", $path)))),+] };
}

const BUILTIN_FILES: [(&str, &str); 13] = builtin_files!(
    "error.shader/shader.wgsl",
    "pbr.shader/properties.yaml",
    "pbr.shader/shader.wgsl",
    "supplied/depth.shader/properties.yaml",
    "supplied/depth.shader/shader.wgsl",
    "supplied/motion.shader/properties.yaml",
    "supplied/motion.shader/shader.wgsl",
    "supplied/normal.shader/properties.yaml",
    "supplied/normal.shader/shader.wgsl",
    "supplied/samples.shader/properties.yaml",
    "supplied/samples.shader/shader.wgsl",
    "unlit.shader/properties.yaml",
    "unlit.shader/shader.wgsl"
);

const LONGEST_SOURCE: u64 = 16 << 20;

/// Where assets come from: the main root, the built-ins, and the parent folder of each feature that lies elsewhere.
///
/// A clone is cheap, and keeps the files in memory as they were.
#[derive(Clone, Debug)]
pub struct Project {
    main: Arc<Root>,
    builtin: Arc<Root>,
    others: Vec<Arc<Root>>,
    /// By the name in diagnostics.
    memory: Arc<BTreeMap<String, Arc<Vec<u8>>>>,
    /// Canonical paths. Shaders are read on several threads.
    files_read: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Project {
    /// The project whose root is `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let folder = Some(folder.as_ref()).filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let canonical = folder.canonicalize().map_err(|error| {
            Diagnostic::new(Code::BadFile, format!("cannot open the project folder `{}`: {error}", folder.display()))
        })?;
        Ok(Self::with_folder(Some(canonical)))
    }

    /// A project with only the built-ins and what [`Project::insert`] adds.
    pub fn in_memory() -> Self {
        Self::with_folder(None)
    }

    fn with_folder(folder: Option<PathBuf>) -> Self {
        let mut project = Self {
            main: Arc::new(Root { prefix: String::new(), folder }),
            builtin: Arc::new(Root { prefix: "@builtin/".into(), folder: None }),
            others: Vec::new(),
            memory: Arc::default(),
            files_read: Arc::default(),
        };
        for (path, text) in BUILTIN_FILES {
            project.insert_builtin(path, text);
        }
        project
    }

    /// Adds or replaces a file of the main root, which hides any on disk. To change one that is already loaded, then
    /// pass `path` to [`Runtime::reload`](crate::feature::Runtime::reload).
    pub fn insert(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        let name = self.root().join(path).map_or_else(|| path.to_owned(), |place| place.path);
        self.keep(name, contents.into());
    }

    /// Adds a file that every root finds after its own.
    pub fn insert_builtin(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        self.keep(self.builtins().child(path).name(), contents.into());
    }

    fn keep(&mut self, name: String, contents: Vec<u8>) {
        Arc::make_mut(&mut self.memory).insert(name, Arc::new(contents));
    }

    /// The text of the file that a diagnostic names, if it has at most 16 MiB.
    pub fn source(&self, file: &str) -> Option<String> {
        // SPIR-V names its own source, which could be any path.
        let path = self.locate(Path::new(file));
        let is_source = path.metadata().is_ok_and(|found| found.is_file() && found.len() <= LONGEST_SOURCE);
        let on_disk = || is_source.then(|| fs::read(&path).ok())?;
        into_text(self.memory.get(file).map(|bytes| bytes.to_vec()).or_else(on_disk)?).ok()
    }

    /// The folders on disk that assets are read from.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.others.iter().chain([&self.main]).filter_map(|root| root.folder.clone()).collect()
    }

    /// Whether a script, shader, material or texture has come from the file at this canonical path.
    pub fn has_read(&self, path: &Path) -> bool {
        self.files_read.lock().unwrap_or_else(PoisonError::into_inner).contains(path)
    }

    pub(crate) fn root(&self) -> Place {
        Place::root_of(&self.main)
    }

    pub(crate) fn builtins(&self) -> Place {
        Place::root_of(&self.builtin)
    }

    /// Where a path from the main root leads on disk.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.main.folder.as_ref().map_or_else(|| path.to_owned(), |folder| folder.join(path))
    }

    /// The file or folder at `path`, in a root that is its parent folder.
    pub(crate) fn outside(&self, path: &Path) -> Result<Place, String> {
        let failed = |error: io::Error| format!("cannot open `{}`: {error}", path.display());
        let path = if path.file_name().is_none() { path.canonicalize() } else { std::path::absolute(path) };
        let path = path.map_err(failed)?;
        let folder = path.parent().unwrap_or(&path).canonicalize().map_err(failed)?;
        let way = relative_name(self.main.folder.as_deref(), &folder);
        let prefix = if way.is_empty() { way } else { format!("{}/", way.trim_end_matches('/')) };
        let root = Place::root_of(&Arc::new(Root { prefix, folder: Some(folder) }));
        Ok(root.child(&path.file_name().unwrap_or_default().to_string_lossy()))
    }

    /// Adds the root of `place` to [`Project::folders`].
    pub(crate) fn keep_root(&mut self, place: &Place) {
        if place.root != self.main && !self.others.contains(&place.root) {
            self.others.push(place.root.clone());
        }
    }

    /// Names `paths`, which are absolute or start at the main root.
    pub(crate) fn changes(&self, paths: &[PathBuf]) -> Changes {
        let name = |path: &PathBuf| match path.is_absolute() {
            true => {
                self.outside(path).map_or_else(|_| relative_name(self.main.folder.as_deref(), path), |at| at.name())
            }
            false => path.to_string_lossy().replace('\\', "/").trim_start_matches("./").to_owned(),
        };
        Changes(paths.iter().map(name).collect())
    }

    pub(crate) fn is_file(&self, place: &Place) -> bool {
        self.memory.contains_key(&place.name()) || place.on_disk().is_some_and(|path| path.is_file())
    }

    /// The file's bytes, or `None` if there is no such file.
    pub(crate) fn read(&self, place: &Place, limit: usize) -> Result<Option<Vec<u8>>, String> {
        let within_limit = |length: u64| match length > limit as u64 {
            true => Err(format!("`{}` has {length} bytes; a file of its kind may have {limit}", place.name())),
            false => Ok(()),
        };
        if let Some(bytes) = self.memory.get(&place.name()) {
            return within_limit(bytes.len() as u64).map(|()| Some(bytes.to_vec()));
        }
        let Some(path) = real_path(place)? else { return self.refuse_other_case(place).map(|()| None) };
        self.files_read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        let failed = |error: io::Error| format!("cannot read `{}`: {error}", place.name());
        within_limit(path.metadata().map_err(failed)?.len())?;
        fs::read(path).map(Some).map_err(failed)
    }

    /// As [`Project::read`], without any byte order mark.
    pub(crate) fn read_text(&self, place: &Place, limit: usize) -> Result<Option<String>, String> {
        let text = self.read(place, limit)?.map(into_text).transpose();
        text.map_err(|_| format!("`{}` is not UTF-8 text; save it as UTF-8", place.name()))
    }

    /// The text of a file that must exist.
    pub(crate) fn required_text(&self, place: &Place, limit: usize) -> Result<String, Diagnostic> {
        self.read_text(place, limit)
            .and_then(|text| text.ok_or_else(|| format!("`{}` does not exist", place.name())))
            .map_err(|message| Diagnostic::new(Code::BadFile, message).at(Location::file(place.name())))
    }

    /// Replaces an existing file.
    pub(crate) fn write(&mut self, place: &Place, bytes: &[u8]) -> Result<(), String> {
        if self.memory.contains_key(&place.name()) {
            self.keep(place.name(), bytes.to_vec());
            return Ok(());
        }
        let path = real_path(place)?.ok_or_else(|| format!("`{}` does not exist", place.name()))?;
        write_atomically(&path, bytes).map_err(|error| format!("cannot write `{}`: {error}", place.name()))
    }
}

/// Where a file lies once links are followed, which must still be inside its root.
fn real_path(place: &Place) -> Result<Option<PathBuf>, String> {
    let (Some(folder), Some(path)) = (&place.root.folder, place.on_disk().filter(|path| path.is_file())) else {
        return Ok(None);
    };
    let real = path.canonicalize().map_err(|error| format!("cannot read `{}`: {error}", place.name()))?;
    if !real.starts_with(folder) {
        return Err(format!("`{}` is reached by a link that leaves the project; copy it in", place.name()));
    }
    // Some file systems ignore case. Refusing here too keeps a project working on those that do not.
    let spelt = relative_name(Some(folder), &real);
    if spelt != place.path && spelt.to_lowercase() == place.path.to_lowercase() {
        return Err(format!("`{}` differs in letter case from the file `{spelt}`", place.path));
    }
    Ok(Some(real))
}

fn into_text(bytes: Vec<u8>) -> Result<String, std::string::FromUtf8Error> {
    String::from_utf8(bytes).map(|text| text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
