//! `require`, by Luau's rules and inside the project.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use framewright_schema::{Code, Diagnostic, Location, yaml};
use rustc_hash::FxHashMap;

use super::{
    caches::remember,
    luau::{self, Chunk},
    world::Loader,
};
use crate::project::Place;

const ENDINGS: [&str; 4] = [".luau", ".lua", "/init.luau", "/init.lua"];
/// A script that asks for ever more missing files stops being watched for them.
const MOST_WATCHED: usize = 4096;

struct Module {
    file: Place,
    text: String,
    chunk: Arc<Chunk>,
    /// What each of its `require` paths led to.
    found: FxHashMap<Box<str>, Arc<Chunk>>,
}

/// A script's files, by their [`Chunk::index`].
#[derive(Default)]
pub(super) struct Modules {
    all: Vec<Module>,
    watched: BTreeSet<String>,
    pub mentions_shaded: bool,
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Luaurc {
    aliases: BTreeMap<String, String>,
}

fn script_error(message: String) -> Diagnostic {
    Diagnostic::new(Code::ScriptError, message)
}

impl Modules {
    /// The file that `path` names from the file with the index `from`. A new file's name is added to `names`.
    pub fn require(
        &mut self,
        from: usize,
        path: &str,
        names: &mut Vec<Arc<str>>,
        loader: Loader<'_, '_>,
    ) -> Result<Arc<Chunk>, Diagnostic> {
        if let Some(chunk) = self.all[from].found.get(path) {
            return Ok(chunk.clone());
        }
        let file = self.find(from, path, loader)?;
        let chunk = self.compile(&file, names, loader)?;
        remember(&mut self.all[from].found, path, chunk.clone());
        Ok(chunk)
    }

    /// Compiles a file on its first use, and adds its name to `names`.
    pub fn compile(
        &mut self,
        file: &Place,
        names: &mut Vec<Arc<str>>,
        loader: Loader<'_, '_>,
    ) -> Result<Arc<Chunk>, Diagnostic> {
        if let Some(module) = self.all.iter().find(|module| module.file == *file) {
            return Ok(module.chunk.clone());
        }
        let name: Arc<str> = file.name().into();
        self.watched.insert(file.name());
        let text = loader.with(|assets| assets.project.required_text(file, assets.limits.script_bytes))?;
        let bytecode = luau::compile(&text)
            .map_err(|(line, message)| script_error(message).at(Location::new(name.clone(), line, 0)))?;
        let chunk = Arc::new(Chunk { index: self.all.len() as u32, name: name.clone(), bytecode });
        names.push(name);
        self.mentions_shaded |= text.contains("shaded(");
        self.all.push(Module { file: file.clone(), text, chunk: chunk.clone(), found: FxHashMap::default() });
        Ok(chunk)
    }

    fn find(&mut self, from: usize, path: &str, loader: Loader<'_, '_>) -> Result<Place, Diagnostic> {
        let path = format!("{path:.1024}").replace('\\', "/");
        let file = self.all[from].file.clone();
        // A folder's `init` file stands for the folder itself.
        let own = ENDINGS.iter().rev().find_map(|ending| file.path.strip_suffix(ending)).unwrap_or(&file.path);
        let own = Place { root: file.root.clone(), path: own.to_owned() };
        let (start, rest) = match path.split_once('/').unwrap_or((&path, "")) {
            ("." | "..", _) => (own.parent(), path.as_str()),
            ("@self", rest) => (own, rest),
            (alias, rest) if alias.starts_with('@') => (self.alias(&alias[1..], file.parent(), loader)?, rest),
            _ => {
                return Err(script_error(format!(
                    "cannot require `{path}`: write `@self/{path}` for a file in this feature's folder, or `./{path}` \
                     for one beside it. The built-in module is `@modules/material_schema`"
                )));
            }
        };
        if let Some(bare) = rest.strip_suffix(".luau") {
            return Err(script_error(format!("cannot require `{path}`: leave out the suffix, as in `{bare}`")));
        }
        let (rest, endings) = (if rest.is_empty() { "." } else { rest }, ENDINGS.map(str::to_owned));
        let candidates = start
            .join(rest)
            .map(|module| ENDINGS.map(|ending| Place { path: format!("{}{ending}", module.path), ..module.clone() }));
        let candidates = candidates.into_iter().flatten();
        self.watched
            .extend(candidates.clone().map(|file| file.name()).take(MOST_WATCHED.saturating_sub(self.watched.len())));
        loader.with(|assets| {
            let mut existing = candidates.filter(|file| assets.project.is_file(file));
            match (existing.next(), existing.next()) {
                (Some(file), None) => Ok(file),
                (Some(one), Some(other)) => {
                    Err(format!("`{path}` is both `{}` and `{}`; keep one", one.name(), other.name()))
                }
                _ => assets.project.find(&[start], rest, &endings, "module"),
            }
            .map_err(script_error)
        })
    }

    /// Where the nearest `.luaurc` that defines an alias says that it leads.
    fn alias(&mut self, alias: &str, mut folder: Place, loader: Loader<'_, '_>) -> Result<Place, Diagnostic> {
        loop {
            let (file, limits) = (folder.child(".luaurc"), &loader.world.limits);
            self.watched.insert(file.name());
            let text =
                loader.with(|assets| assets.project.read_text(&file, limits.script_bytes)).map_err(script_error)?;
            // It is JSON, and so YAML, but for its comments.
            let lines: Vec<_> =
                text.iter().flat_map(|text| text.lines()).map(|line| line.split("//").next().unwrap_or(line)).collect();
            let Luaurc { aliases } = yaml::read(&file.name(), &lines.join("\n"), limits)?;
            if let Some((_, target)) = aliases.iter().find(|(name, _)| name.eq_ignore_ascii_case(alias)) {
                return folder
                    .join(target)
                    .ok_or_else(|| script_error(format!("`@{alias}` leads outside the project")));
            }
            if folder.path.is_empty() {
                let known = "`@self` and `@modules/material_schema` are built in";
                return Err(script_error(format!("no `.luaurc` in the project defines the alias `@{alias}`; {known}")));
            }
            folder = folder.parent();
        }
    }

    pub fn forget_lookups(&mut self) {
        self.all.iter_mut().for_each(|module| module.found.clear());
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.watched.iter().map(String::as_str)
    }

    /// The text in quotes after each `shader =`.
    pub fn likely_shaders(&self) -> impl Iterator<Item = &str> {
        self.all.iter().flat_map(|module| module.text.split("shader").skip(1)).filter_map(|after| {
            after.trim_start().strip_prefix('=')?.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next()
        })
    }

    /// What it has in quotes that could be an asset's identity, each once.
    pub fn quoted_names(&self) -> Vec<String> {
        const MOST: usize = 1024;
        let is_name = |text: &&str| {
            (1..=128).contains(&text.len()) && text.chars().all(|it| it.is_alphanumeric() || "_-./".contains(it))
        };
        let pieces = self.all.iter().flat_map(|module| module.text.split(['"', '\'', '`'])).filter(is_name);
        std::collections::BTreeSet::from_iter(pieces.take(MOST)).into_iter().map(str::to_owned).collect()
    }

    pub fn quote(&self, text: &str) -> bool {
        let quoted = ['"', '\'', '`'].map(|quote| format!("{quote}{text}{quote}"));
        self.all.iter().any(|module| quoted.iter().any(|quoted| module.text.contains(quoted)))
    }

    /// The first line that seems to define `name`. A table does not remember where its keys were written.
    pub fn first_mention(&self, name: &str) -> Option<Location> {
        let defines = |line: &str| {
            line.match_indices(name).any(|(start, _)| {
                !line[..start].ends_with(|before: char| before.is_alphanumeric() || before == '_')
                    && line[start + name.len()..].trim_start().starts_with(['=', '('])
            })
        };
        self.all.iter().find_map(|module| {
            module
                .text
                .lines()
                .position(defines)
                .map(|index| Location::new(module.chunk.name.clone(), index as u32 + 1, 0))
        })
    }
}
