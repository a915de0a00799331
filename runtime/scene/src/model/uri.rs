//! Where a model's URIs lead.
//!
//! Models are downloaded from strangers, and whatever one names can end up in its picture. So its files must lie in
//! the project. A model from elsewhere may also reach the folder above its own, where kits keep shared textures.

use std::path::{Path, PathBuf};

use base64::Engine;

use super::Result;
use crate::real_path;

pub struct Uris {
    folder: PathBuf,
    project: Option<PathBuf>,
    /// What the model may read besides the project.
    own: Option<PathBuf>,
}

pub enum Content<'a> {
    /// What follows `data:`.
    Inline(&'a str),
    /// With links resolved, so that each file has one name.
    File(PathBuf),
}

impl Uris {
    /// For the model at `path`. One that is opened on its own has no `project`.
    pub fn new(path: &Path, project: Option<&Path>) -> Self {
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let (real, project) = (real_path(&folder), project.map(real_path));
        let is_outside = project.as_ref().is_none_or(|project| !real.starts_with(project));
        // The folder above `/tmp` is the whole machine.
        let above = real.parent().filter(|above| above.parent().is_some());
        Self { own: is_outside.then(|| above.unwrap_or(&real).to_owned()), folder, project }
    }

    /// The file that `uri` names on this machine, whether or not the model may read it.
    pub fn locate(&self, uri: &str) -> Option<PathBuf> {
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        // On Windows, even looking for `//server/share` goes out to that server.
        let is_remote = uri.contains("://") || path.replace('\\', "/").starts_with("//");
        (!is_remote && !uri.starts_with("data:")).then(|| crate::locate(&self.folder, &path))
    }

    pub fn follow<'a>(&self, uri: &'a str) -> Result<Content<'a>> {
        if let Some(data) = uri.strip_prefix("data:") {
            return Ok(Content::Inline(data));
        }
        let advice = "save the file beside the model and name it so";
        let real = real_path(&self.locate(uri).ok_or_else(|| format!("`{uri}` is not a relative path; {advice}"))?);
        if self.project.iter().chain(&self.own).any(|folder| real.starts_with(folder)) {
            return Ok(Content::File(real));
        }
        let limit = self.own.as_ref().map_or("the project".into(), |own| format!("`{}`", own.display()));
        let place = real.display();
        Err(format!("`{uri}` leads to `{place}`, and a model may not read outside {limit}; {advice}").into())
    }
}

impl Content<'_> {
    /// Its bytes. No more than `most` of a file's are read.
    pub fn read(&self, most: u64) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => Ok(crate::read_start(path, most)?),
            Self::Inline(data) => {
                let (_, encoded) = data.split_once(";base64,").ok_or("its data URI is not base64")?;
                let decoded = base64::engine::general_purpose::STANDARD.decode(encoded);
                Ok(decoded.map_err(|error| format!("its data URI is damaged: {error}"))?)
            }
        }
    }

    pub fn into_file(self) -> Option<PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}
