//! Tells a host which files were saved.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use framewright_schema::{Code, Diagnostic};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use super::Project;

/// Editors save in several steps. Waiting this long after the last avoids loading half a file.
const QUIET: Duration = Duration::from_millis(40);

type Pending = Arc<Mutex<(BTreeSet<PathBuf>, Option<Instant>)>>;

/// Watches every root of a project, for [`Runtime::reload`](crate::feature::Runtime::reload).
#[derive(Default)]
pub struct Watcher {
    roots: Vec<(PathBuf, Option<RecommendedWatcher>)>,
    pending: Pending,
}

impl Watcher {
    /// A watcher that starts at the first call of [`Watcher::changes`].
    pub fn new() -> Self {
        Self::default()
    }

    /// The paths that changed since the last call. It never waits. A folder that cannot be watched is an error once.
    pub fn changes(&mut self, project: &Project) -> Result<Vec<PathBuf>, Diagnostic> {
        for folder in project.folders() {
            if self.roots.iter().any(|(watched, _)| folder.starts_with(watched)) {
                continue;
            }
            match watch(&folder, self.pending.clone()) {
                Ok(watcher) => self.roots.push((folder, Some(watcher))),
                Err(error) => {
                    let message = format!("cannot watch `{}` for changes: {error}", folder.display());
                    self.roots.push((folder, None));
                    return Err(Diagnostic::new(Code::BadFile, message));
                }
            }
        }
        let (paths, last) = &mut *self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(last
            .take_if(|last| last.elapsed() >= QUIET)
            .map_or_else(Vec::new, |_| Vec::from_iter(std::mem::take(paths))))
    }
}

fn watch(folder: &std::path::Path, pending: Pending) -> notify::Result<RecommendedWatcher> {
    let record = move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
            let (paths, last) = &mut *pending.lock().unwrap_or_else(PoisonError::into_inner);
            let known = paths.len();
            paths.extend(event.paths);
            // A file that is written all the time, such as a log, must not hold the others back.
            if paths.len() > known {
                *last = Some(Instant::now());
            }
        }
    };
    let mut watcher = RecommendedWatcher::new(record, notify::Config::default().with_follow_symlinks(false))?;
    watcher.watch(folder, RecursiveMode::Recursive)?;
    Ok(watcher)
}
