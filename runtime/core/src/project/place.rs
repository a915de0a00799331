//! Paths that stay inside a project's root.

use std::{
    path::{Component, Path, PathBuf},
    sync::Arc,
};

/// A folder that scripts, shaders and materials cannot leave.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Root {
    /// What diagnostics put before a path in this root: nothing for the main one, else a path that ends in `/`.
    pub prefix: String,
    /// Its canonical path, unless it exists in memory only.
    pub folder: Option<PathBuf>,
}

/// A file or folder in a root.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub root: Arc<Root>,
    /// Forward slashes, with no `.` or `..`; empty for the root itself.
    pub path: String,
}

impl Place {
    pub fn root_of(root: &Arc<Root>) -> Self {
        Self { root: root.clone(), path: String::new() }
    }

    /// Follows an author's relative path, unless it is absolute or leaves the root.
    pub fn join(&self, relative: &str) -> Option<Self> {
        if relative.starts_with(['/', '\\']) || relative.contains([':', '\0']) {
            return None;
        }
        let mut parts: Vec<&str> = self.path.split_terminator('/').collect();
        for part in relative.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        Some(Self { root: self.root.clone(), path: parts.join("/") })
    }

    /// The entry of this folder called `name`.
    pub fn child(&self, name: &str) -> Self {
        let path = if self.path.is_empty() { name.to_owned() } else { format!("{}/{name}", self.path) };
        Self { root: self.root.clone(), path }
    }

    /// The folder that holds it.
    pub fn parent(&self) -> Self {
        Self { root: self.root.clone(), path: self.path.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned() }
    }

    /// How diagnostics name it: its path from the main root.
    pub fn name(&self) -> String {
        format!("{}{}", self.root.prefix, self.path)
    }

    pub fn on_disk(&self) -> Option<PathBuf> {
        Some(self.root.folder.as_ref()?.join(&self.path))
    }
}

/// The way from the folder `base` to `path`, with forward slashes. Both are canonical.
pub(super) fn relative_name(base: Option<&Path>, path: &Path) -> String {
    let base: Vec<Component<'_>> = base.map(|base| base.components().collect()).unwrap_or_default();
    let shared = path.components().zip(&base).take_while(|(own, other)| own == *other).count();
    if shared == 0 {
        return path.to_string_lossy().replace('\\', "/");
    }
    let up = base.iter().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// The files and folders that changed, by their names in diagnostics.
pub(crate) struct Changes(pub(super) Vec<String>);

impl Changes {
    /// False if they are all logs, editors' scratch files and the like.
    pub fn may_be_assets(&self) -> bool {
        const ENDINGS: [&str; 10] = ["luau", "lua", "wgsl", "wesl", "yaml", "png", "jpg", "jpeg", "hdr", "exr"];
        self.0.iter().any(|name| {
            let ending = Path::new(name).extension().map(|ending| ending.to_ascii_lowercase());
            super::AssetKind::split(name).is_some()
                || ending.is_none_or(|ending| ENDINGS.iter().any(|&known| ending == known))
        })
    }

    pub fn into_names(self) -> Vec<String> {
        self.0
    }

    /// Whether `file`, or a folder that holds it, changed.
    pub fn touch(&self, file: &str) -> bool {
        let holds = |rest: &str| rest.is_empty() || rest.starts_with('/');
        self.0.iter().any(|changed| changed.is_empty() || file.strip_prefix(changed.as_str()).is_some_and(holds))
    }
}
