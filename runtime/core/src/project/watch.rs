//! Tells a host which files were saved.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use framewright_schema::{Code, Diagnostic};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use super::Project;

/// Editors save in several steps. Waiting this long after the last avoids loading half a file.
const QUIET: Duration = Duration::from_millis(40);
/// How long a watcher that is dropped waits for its thread, which a stalled file system can hold up.
const LONGEST_GOODBYE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Pending {
    paths: BTreeSet<PathBuf>,
    /// When the newest of them came.
    last: Option<Instant>,
    /// Whether the system dropped events, so that anything may have changed.
    overflowed: bool,
}

/// Watches every root of a project, for [`Runtime::reload`](crate::feature::Runtime::reload). It starts a thread.
#[derive(Default)]
pub struct Watcher {
    system: Option<RecommendedWatcher>,
    roots: Vec<PathBuf>,
    /// The folders of [`Watcher::watch_files`] that are not watched yet.
    wanted: BTreeSet<PathBuf>,
    pending: Arc<Mutex<Pending>>,
}

impl Drop for Watcher {
    /// The system's thread cannot be joined, but letting go of `pending` is the last thing that it does.
    fn drop(&mut self) {
        drop(self.system.take());
        let asked = Instant::now();
        while Arc::strong_count(&self.pending) > 1 && asked.elapsed() < LONGEST_GOODBYE {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Watcher {
    /// A watcher that starts at the first call of [`Watcher::changes`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Also watches files that may lie outside the project, and those beside them. They need not exist yet.
    pub fn watch_files<'a>(&mut self, files: impl IntoIterator<Item = &'a Path>) {
        for file in files {
            // Its folder and not the file, which a save by renaming replaces.
            let path = file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or_default();
            self.wanted.extend(path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok()));
        }
    }

    /// The paths that changed since the last call. It never waits. A folder that cannot be watched is an error once.
    pub fn changes(&mut self, project: &Project) -> Result<Vec<PathBuf>, Diagnostic> {
        for folder in project.folders() {
            if !self.covers(&folder) {
                self.roots.push(folder.clone());
                tree_tops(folder).iter().try_for_each(|top| self.watch(top, RecursiveMode::Recursive))?;
            }
        }
        while let Some(folder) = self.wanted.pop_first() {
            if !self.covers(&folder) {
                self.watch(&folder, RecursiveMode::NonRecursive)?;
            }
        }
        let mut pending = self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        if pending.last.is_none_or(|last| last.elapsed() < QUIET) {
            return Ok(Vec::new());
        }
        let Pending { paths, overflowed, .. } = std::mem::take(&mut *pending);
        Ok(paths.into_iter().chain(self.roots.iter().filter(|_| overflowed).cloned()).collect())
    }

    fn covers(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| folder.starts_with(root))
    }

    fn watch(&mut self, folder: &Path, mode: RecursiveMode) -> Result<(), Diagnostic> {
        let system = self.system.take().map_or_else(|| start(self.pending.clone()), Ok);
        system.and_then(|system| self.system.insert(system).watch(folder, mode)).map_err(|error| {
            Diagnostic::new(Code::BadFile, format!("cannot watch `{}` for changes: {error}", folder.display()))
        })
    }
}

/// The folders to watch, each with all that is in it, so as to see everything under `root`.
///
/// Wine, which sets this variable for every program, looks only into subfolders that are made after a watch begins.
fn tree_tops(root: PathBuf) -> Vec<PathBuf> {
    let (mut tops, mut next) = (vec![root], 0);
    let under_wine = cfg!(windows) && std::env::var_os("WINECONFIGDIR").is_some();
    while let Some(folder) = tops.get(next).filter(|_| under_wine) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        tops.extend(
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()),
        );
        next += 1;
    }
    tops
}

fn start(pending: Arc<Mutex<Pending>>) -> notify::Result<RecommendedWatcher> {
    let record = move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
            let mut pending = pending.lock().unwrap_or_else(PoisonError::into_inner);
            let (known, overflowed) = (pending.paths.len(), event.need_rescan());
            pending.paths.extend(event.paths);
            pending.overflowed |= overflowed;
            // A file that is written all the time, such as a log, must not hold the others back.
            if pending.paths.len() > known || overflowed {
                pending.last = Some(Instant::now());
            }
        }
    };
    RecommendedWatcher::new(record, notify::Config::default().with_follow_symlinks(false))
}
