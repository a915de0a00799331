//! One shader, loaded from its folder.

use std::{ops::Range, sync::Arc};

use framewright_compiler::shader::{self, FINISH_FOLDER, Shader, ShaderKind, Source};
use framewright_schema::{Code, Constants, Diagnostic, Limits, Location, ShaderSchema, Surface};

use super::bad_file;
use crate::project::{AssetKind, Place, Project};

/// Names a shader for as long as its [`Assets`](super::Assets) live. Ids count up from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderId(pub u32);

impl ShaderId {
    pub(crate) const ERROR: Self = Self(0);
}

/// A shader as it was last loaded, whether or not it compiled.
pub struct ShaderAsset {
    /// Stays the same across reloads.
    pub id: ShaderId,
    /// The shader that this is a variant of, or else its own id.
    pub base: ShaderId,
    /// What makes it a variant.
    pub constants: Constants,
    /// The variant that was drawn while this one compiled, and whose pipelines may be until its own are built.
    pub(crate) stand_in: Option<ShaderId>,
    /// Changes with each reload.
    pub generation: u32,
    /// Its path without the suffix.
    pub identity: String,
    /// The last part of its identity.
    pub name: String,
    /// What it declares, unless its `properties.yaml` is broken.
    pub schema: Option<Arc<ShaderSchema>>,
    /// Its kind, if that much can be told.
    pub kind: Option<ShaderKind>,
    /// The result, unless there were errors.
    pub compiled: Option<Shader>,
    pub(super) folder: Place,
    /// The module whose `finish` function its colour goes through.
    pub(super) finish: Option<Place>,
    /// Every file that it read or looked for.
    pub(super) files: Vec<String>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// What is wrong with its constants, to be reported wherever they are given.
    pub(crate) misfits: Vec<Diagnostic>,
}

impl ShaderAsset {
    /// One that has not read its folder yet.
    pub(super) fn blank(folder: Place, id: ShaderId) -> Self {
        Self {
            id,
            base: id,
            constants: Constants::new(),
            stand_in: None,
            generation: 0,
            identity: folder.identity(),
            name: folder.short_name(),
            schema: None,
            kind: folder.path.ends_with(AssetKind::ComputeShader.suffix()).then_some(ShaderKind::Compute),
            compiled: None,
            files: Vec::new(),
            diagnostics: Vec::new(),
            misfits: Vec::new(),
            folder,
            finish: None,
        }
    }

    /// The blank that is to take this one's place.
    pub(super) fn successor(&self) -> Self {
        let (base, constants, generation) = (self.base, self.constants.clone(), self.generation + 1);
        Self { base, constants, generation, finish: self.finish.clone(), ..Self::blank(self.folder.clone(), self.id) }
    }

    /// Fills in a blank.
    pub(super) fn load(self, project: &Project, limits: &Limits) -> Self {
        let (wgsl, yaml) = (self.folder.child("shader.wgsl"), self.folder.child("properties.yaml"));
        let mut asset = Self { files: vec![wgsl.name(), yaml.name()], ..self };
        let text = project.read_text(&yaml, limits.yaml_bytes);
        let text = text.map_err(|message| bad_file(message).at(Location::file(yaml.path.as_str())));
        match text.and_then(|text| ShaderSchema::parse(&yaml.path, &text.unwrap_or_default(), limits)) {
            Ok(schema) => asset.schema = Some(Arc::new(schema)),
            Err(error) => asset.add_diagnostic(error),
        }
        match project.required_text(&wgsl, limits.shader_bytes) {
            Ok(text) => asset.compile(project, limits, Source { file: &wgsl.path, text: &text }),
            Err(error) => asset.diagnostics.push(error),
        }
        if asset.compiled.is_none()
            && !project.is_file(&yaml)
            && let Some(found) = project.lookalike(&yaml).filter(|_| asset.schema.is_some())
        {
            let message = "nothing reads this file; name it `properties.yaml`".to_owned();
            asset.diagnostics.insert(0, bad_file(message).at(Location::file(found.name())));
        }
        asset
    }

    fn compile(&mut self, project: &Project, limits: &Limits, source: Source<'_>) {
        let root = Place::root_of(&self.folder.root);
        let schema = self.schema.clone().unwrap_or_default();
        self.files.extend(self.finish.iter().map(Place::name));
        let finish = match self.finish.as_ref().map(|file| (file, project.required_text(file, limits.shader_bytes))) {
            Some((file, Ok(text))) => Some((format!("{FINISH_FOLDER}/{}", file.path), text)),
            Some((_, Err(error))) => return self.diagnostics.push(error),
            None => None,
        };
        let finish = finish.as_ref().map(|(file, text)| Source { file, text });
        let mut read = |path: &str| {
            let (root, path) = self.rooted(path);
            read_import(project, &root, path, limits)
        };
        let compilation = shader::compile_finished(source, &schema, &self.constants, finish, &mut read, limits);
        self.kind = compilation.kind.or(self.kind);
        // Without its schema only the kind means anything: each use of `material` would be an error.
        if self.schema.is_some() {
            (self.compiled, self.misfits) = (compilation.shader, compilation.misfits);
            self.compiled.iter_mut().for_each(|shader| shader.idle.prefix_files(&root.name()));
            let imports: Vec<_> = compilation.files.iter().map(|path| self.name_of(path)).collect();
            self.files.extend(imports);
            compilation.diagnostics.into_iter().for_each(|diagnostic| self.add_diagnostic(diagnostic));
        }
    }

    /// The root that a path of the compiler's starts at, and the rest of it.
    fn rooted<'p>(&self, path: &'p str) -> (Place, &'p str) {
        let of_finish = path.strip_prefix(FINISH_FOLDER).and_then(|rest| rest.strip_prefix('/'));
        let (file, path) = self.finish.as_ref().zip(of_finish).unwrap_or((&self.folder, path));
        (Place::root_of(&file.root), path)
    }

    fn name_of(&self, path: &str) -> String {
        let (root, path) = self.rooted(path);
        root.child(path).name()
    }

    /// Adds a diagnostic whose path starts at this shader's own root.
    fn add_diagnostic(&mut self, mut diagnostic: Diagnostic) {
        if let Some(at) = &mut diagnostic.location {
            at.file = self.name_of(&at.file).into();
        }
        self.diagnostics.push(diagnostic);
    }

    /// The warning for a key of `owner` that was routed to `surface`, and that nothing reads.
    #[cold]
    pub(crate) fn undeclared(&self, owner: &str, name: &str, surface: Surface) -> Diagnostic {
        let schema = self.schema.clone().unwrap_or_default();
        match surface {
            Surface::Texture => {
                Diagnostic::new(Code::UndeclaredSlot, schema.undeclared_slot_message(owner, name, &self.identity))
            }
            _ => Diagnostic::new(Code::UndeclaredProperty, schema.undeclared_message(owner, name, &self.identity)),
        }
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Its `material` uniform with nothing set.
    pub(crate) fn default_uniform(&self) -> &[u8] {
        self.compiled.as_ref().map_or(&[], |shader| shader.material.defaults())
    }

    /// Which words of a uniform hold a property, if they lie side by side.
    #[inline(always)]
    pub(crate) fn unpadded(&self, index: usize) -> Option<Range<usize>> {
        let (property, bytes) =
            (self.schema.as_ref()?.properties.get(index)?, self.compiled.as_ref()?.material.place(index));
        (bytes.len() == size_of_val(&property.default[..])).then_some(bytes.start / 4..bytes.end / 4)
    }
}

/// The text of the module at `path` in `root`, if there is one.
pub(super) fn read_import(
    project: &Project,
    root: &Place,
    path: &str,
    limits: &Limits,
) -> Result<Option<String>, String> {
    let place = root.join(path).ok_or_else(|| format!("`{path}` lies outside the project"))?;
    project.read_text(&place, limits.shader_bytes)
}
