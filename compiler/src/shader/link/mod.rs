//! Joins a shader, its WESL imports and generated code into one WGSL text.
//!
//! Linking only renames: each name at module scope gets a suffix that is unique to its file, and so does every word of
//! that file that could refer to it. Locals of the same name are renamed alike, so shadowing works as written. All
//! other text is copied, which is what lets any byte of the result be traced to its file, line and column.

mod conditions;
mod file;
mod linked;
mod outline;
mod specialise;
mod token;
mod write;

use framewright_schema::{Constants, Diagnostic, Limits, unknown_name};
use rustc_hash::FxHashMap;

pub use file::{File, Generated, Origin};
pub use linked::{Linked, MARK, ROOT};
pub use outline::{Declaration, reserved};
pub use token::{is_word, tokenize};

use super::{ReadFile, Source};
use outline::{Import, Outline};
use specialise::Specialiser;

/// What every file sees without importing it, from `zero::prelude`.
pub const PRELUDE: [&str; 9] =
    ["camera", "frame", "Camera", "Frame", "ScreenData", "VertexData", "FragmentData", "Surface", "default_surface"];
/// The modules of the `zero` package.
pub const BUILT_IN: [(&str, &str); 6] = [
    ("environment", include_str!("../zero/environment.wgsl")),
    ("gbuffer_material", include_str!("../zero/gbuffer_material.wgsl")),
    ("lights", include_str!("../zero/lights.wgsl")),
    ("prelude", include_str!("../zero/prelude.wgsl")),
    ("stages", include_str!("../zero/stages.wgsl")),
    ("view", include_str!("../zero/view.wgsl")),
];
/// Stands for the root of the project that a `finish` function is in.
pub const FINISH_FOLDER: &str = "@finish";
const MAX_IMPORT_DEPTH: usize = 64;
const MAX_FILES: usize = 4096;

/// A declaration of some unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Item {
    pub unit: usize,
    pub declaration: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Item(Item),
    Module(usize),
}

/// A file with its names resolved.
pub struct Unit {
    pub file: File,
    pub declarations: Vec<Declaration>,
    path: Vec<String>,
    /// What it declares or imports by name.
    scope: FxHashMap<String, Target>,
    wildcards: Vec<usize>,
    /// What each `a::b` path in its code means, by first token.
    paths: FxHashMap<usize, Item>,
}

pub struct Linker<'a, 'r> {
    read: &'a mut ReadFile<'r>,
    limits: &'a Limits,
    specialiser: Specialiser<'a>,
    bytes: usize,
    files: Vec<String>,
    pub units: Vec<Unit>,
    modules: FxHashMap<Vec<String>, Option<usize>>,
    /// The units whose imports are being loaded, outermost first.
    loading: Vec<usize>,
    prelude: Option<usize>,
    interface: Option<usize>,
    finish: Option<usize>,
}

impl<'a, 'r> Linker<'a, 'r> {
    pub fn new(read: &'a mut ReadFile<'r>, constants: &'a Constants, limits: &'a Limits) -> Self {
        let (files, units, modules, loading) = Default::default();
        let specialiser = Specialiser::new(constants);
        let (prelude, interface, finish) = Default::default();
        Self { read, limits, specialiser, bytes: 0, files, units, modules, loading, prelude, interface, finish }
    }

    /// The files that it looked for, and what is wrong with the constants. `is_whole` says that linking succeeded.
    pub fn finish(self, is_whole: bool) -> (Vec<String>, Vec<Diagnostic>) {
        (self.files, self.specialiser.misfits(is_whole))
    }

    /// Loads the shader's own file and all that it imports.
    pub fn load_root(&mut self, source: Source) -> Result<(), Diagnostic> {
        self.load(source)?;
        self.prelude = self.module(&["zero".into(), "prelude".into()], ROOT, 0)?;
        Ok(())
    }

    /// Loads the file whose names generated code reaches as `finish::name`, and gives its unit.
    pub fn load_finish(&mut self, source: Source) -> Result<usize, Diagnostic> {
        self.load(source).inspect(|&unit| self.finish = Some(unit))
    }

    fn load(&mut self, source: Source) -> Result<usize, Diagnostic> {
        let stem = source.file.rsplit_once('.').map_or(source.file, |(stem, _)| stem);
        let path = std::iter::once("package").chain(stem.split('/')).map(String::from).collect();
        self.bytes += source.text.len();
        let file = self.specialiser.apply(File::authored(source, self.bytes, self.limits)?)?;
        self.add(file, path)
    }

    /// What a bare word of `unit` refers to. A slot cannot be called, so it never hides a function of WGSL's.
    pub fn lookup(&self, unit: usize, name: &str, is_called: bool) -> Option<Item> {
        let own = &self.units[unit];
        if let Some(Target::Item(item)) = own.scope.get(name) {
            return Some(*item);
        }
        let slots = self.interface.filter(|_| !is_called && matches!(own.file.origin, Origin::Author));
        let prelude = self.prelude.filter(|_| PRELUDE.contains(&name));
        slots.into_iter().chain(own.wildcards.iter().copied()).chain(prelude).find_map(|from| self.declared(from, name))
    }

    /// What the word or path that starts at a token refers to.
    pub fn meaning(&self, unit: usize, token: usize) -> Option<Item> {
        let Unit { file, paths, .. } = &self.units[unit];
        let is_called = file.token(token + 1) == "(";
        paths.get(&token).copied().or_else(|| self.lookup(unit, file.token(token), is_called))
    }

    /// Whether the shader's own file declares `name` or imports it by name.
    pub fn root_names(&self, name: &str) -> bool {
        matches!(self.units[ROOT].scope.get(name), Some(Target::Item(_)))
    }

    /// The declaration called `name` in `unit` itself.
    pub fn declared(&self, unit: usize, name: &str) -> Option<Item> {
        match self.units[unit].scope.get(name) {
            Some(Target::Item(item)) if item.unit == unit => Some(*item),
            _ => None,
        }
    }

    /// Respells a type from the shader's own file so that generated code can use it.
    pub fn qualify<'t>(&self, tokens: impl IntoIterator<Item = &'t str>) -> String {
        let tokens: Vec<&str> = tokens.into_iter().collect();
        let spell = |(index, &token): (usize, &&str)| {
            let in_path = tokens.get(index + 1) == Some(&"::") || tokens.get(index.wrapping_sub(1)) == Some(&"::");
            match self.lookup(ROOT, token, false) {
                Some(_) if !in_path => format!("shader::{token}"),
                None if !in_path && token == "Light" => "zero::lights::Light".into(),
                _ => token.into(),
            }
        };
        tokens.iter().enumerate().map(spell).collect::<Vec<_>>().join(" ")
    }

    fn add(&mut self, file: File, path: Vec<String>) -> Result<usize, Diagnostic> {
        let Outline { imports, declarations } = Outline::new(&file)?;
        let unit = self.units.len();
        let mut scope = FxHashMap::default();
        for (declaration, name) in declarations.iter().enumerate().filter_map(|(index, d)| Some((index, d.name?))) {
            if scope.insert(file.token(name).to_owned(), Target::Item(Item { unit, declaration })).is_some() {
                return Err(file.error(name, format!("`{}` is declared twice; rename one", file.token(name))));
            }
        }
        let paths: Vec<_> = declarations.iter().flat_map(|d| &d.uses).filter(|used| used.len() > 1).cloned().collect();
        self.modules.insert(path.clone(), Some(unit));
        self.units.push(Unit { file, declarations, path, scope, wildcards: Vec::new(), paths: FxHashMap::default() });
        self.loading.push(unit);
        imports.into_iter().try_for_each(|import| self.import(unit, import))?;
        for tokens in paths {
            let at = tokens.start;
            let path: Vec<String> = tokens.step_by(2).map(|index| self.units[unit].file.token(index).into()).collect();
            let Target::Item(item) = self.resolve(&path, unit, at)? else {
                return Err(self.error(unit, at, format!("`{}` is a module; name something in it", path.join("::"))));
            };
            self.units[unit].paths.insert(at, item);
        }
        self.loading.pop();
        Ok(unit)
    }

    fn import(&mut self, unit: usize, Import { path, name, at }: Import) -> Result<(), Diagnostic> {
        match (self.resolve(&path, unit, at)?, name) {
            (target, Some(name)) => {
                if self.units[unit].scope.insert(name.clone(), target).is_some_and(|other| other != target) {
                    let message = format!("this file already has a `{name}`; import it `as` another name");
                    return Err(self.error(unit, at, message));
                }
            }
            (Target::Module(module), None) if self.units[unit].wildcards.contains(&module) => {}
            (Target::Module(module), None) => self.units[unit].wildcards.push(module),
            (Target::Item(_), None) => {
                return Err(self.error(unit, at, format!("`{}` is not a module", path.join("::"))));
            }
        }
        Ok(())
    }

    fn resolve(&mut self, path: &[String], unit: usize, at: usize) -> Result<Target, Diagnostic> {
        let is_generated = matches!(self.units[unit].file.origin, Origin::Generated(_));
        if let [head, name] = path
            && is_generated
            && let Some(from) = match head.as_str() {
                "shader" | "previous" => Some(ROOT),
                "finish" => self.finish,
                _ => None,
            }
            && let Some(item) = self.lookup(from, name, false)
        {
            return Ok(Target::Item(item));
        }
        let path =
            self.absolute(path, if is_generated { ROOT } else { unit }).map_err(|why| self.error(unit, at, why))?;
        let (name, parent_path) = path.split_last().map_or(("", &path[..]), |(name, parent)| (name, parent));
        let parent = self.module(parent_path, unit, at)?;
        let (target, source) = match parent.and_then(|parent| self.declared(parent, name)) {
            Some(item) => (Target::Item(item), item.unit),
            None => match self.module(&path, unit, at)? {
                Some(module) => (Target::Module(module), module),
                None => return Err(self.error(unit, at, self.not_found(&path, parent))),
            },
        };
        match self.loading.iter().position(|&loading| loading == source) {
            Some(first) if source != unit => {
                let cycle = self.loading[first..].iter().chain([&source]).map(|&unit| &*self.units[unit].file.name);
                let cycle = cycle.collect::<Vec<_>>().join(" → ");
                Err(self.error(unit, at, format!("import cycle: {cycle}; move what they share to a file of its own")))
            }
            _ => Ok(target),
        }
    }

    fn absolute(&self, path: &[String], unit: usize) -> Result<Vec<String>, String> {
        let own = &self.units[unit];
        let supers = path.iter().take_while(|segment| *segment == "super").count();
        let head = path.first().map_or("", String::as_str);
        match own.scope.get(head) {
            _ if supers >= own.path.len() => Err("this path leaves the project".into()),
            _ if supers > 0 => Ok([&own.path[..own.path.len() - supers], &path[supers..]].concat()),
            _ if head == "package" && own.path.get(1).is_some_and(|folder| folder == FINISH_FOLDER) => {
                Ok([&own.path[..2], &path[1..]].concat())
            }
            _ if head == "package" || head == "zero" => Ok(path.to_vec()),
            Some(Target::Module(module)) => Ok([&self.units[*module].path, &path[1..]].concat()),
            _ => Err(format!(
                "unknown module `{head}`; a path starts with `package::` (the project's root), `super::` (this file's \
                 folder) or `zero::` (built in), as in `package::{}`",
                path.join("::")
            )),
        }
    }

    fn not_found(&self, path: &[String], parent: Option<usize>) -> String {
        let segment = |index: usize| path.get(index).map_or("", String::as_str);
        if let Some(Unit { file, declarations, .. }) = parent.map(|parent| &self.units[parent]) {
            let names = declarations.iter().filter_map(|declaration| Some(file.token(declaration.name?)));
            return format!("in {}: {}", file.name, unknown_name("name", segment(path.len() - 1), names.take(100)));
        }
        if segment(0) == "zero" {
            return unknown_name("built-in module", segment(1), BUILT_IN.iter().map(|module| module.0));
        }
        let stem = path.get(1..path.len().saturating_sub(1).max(2)).unwrap_or_default().join("/");
        format!("`{}` needs {stem}.wgsl or {stem}.wesl in the project, and there is neither", path.join("::"))
    }

    /// The unit for a module, loaded on behalf of token `at` of `asker`.
    fn module(&mut self, path: &[String], asker: usize, at: usize) -> Result<Option<usize>, Diagnostic> {
        if let Some(known) = self.modules.get(path) {
            return Ok(*known);
        }
        if self.loading.len() > MAX_IMPORT_DEPTH || self.modules.len() > MAX_FILES {
            let message = format!("imports may nest {MAX_IMPORT_DEPTH} deep and name {MAX_FILES} modules, and no more");
            return Err(self.error(asker, at, message));
        }
        let file = match path {
            [package, name] if package == "zero" => (BUILT_IN.iter().find(|module| module.0 == name))
                .map(|module| File::new(&path.join("::"), module.1, Origin::BuiltIn))
                .transpose()?,
            [package, rest @ ..] if package == "package" && !rest.is_empty() => {
                self.read(&rest.join("/"), asker, at)?
            }
            _ => None,
        };
        self.modules.insert(path.to_vec(), None);
        file.map(|file| self.add(file, path.to_vec())).transpose()
    }

    fn read(&mut self, stem: &str, asker: usize, at: usize) -> Result<Option<File>, Diagnostic> {
        let mut found = None;
        for name in [format!("{stem}.wesl"), format!("{stem}.wgsl")] {
            self.files.push(name.clone());
            let text =
                (self.read)(&name).map_err(|why| self.error(asker, at, format!("cannot import {name}: {why}")))?;
            let Some(text) = text else { continue };
            if found.is_some() {
                return Err(self.error(asker, at, format!("both {stem}.wesl and {name} exist; keep one")));
            }
            self.bytes += text.len();
            found = Some(File::authored(Source { file: &name, text: &text }, self.bytes, self.limits)?);
        }
        found.map(|file| self.specialiser.apply(file)).transpose()
    }

    fn error(&self, unit: usize, token: usize, message: String) -> Diagnostic {
        self.units[unit].file.error(token, message)
    }
}
