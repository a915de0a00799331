//! One feature's passes for a frame, in flat arrays that are reused.

use std::sync::Arc;

use framewright_compiler::graph::Span;
use framewright_schema::{Authored, Blend, Code, Diagnostic, Location, Phase, RenderState};
use rustc_hash::FxHashSet;

use super::{PassKind, PassQueue, Resource, Resources, Source, View, Work, frame::FrameInfo, resources::LONGEST_NAME};
use crate::assets::{MaterialId, ShaderAsset, ShaderId};

const MOST_WARNINGS: usize = 1024;

/// A line of one of a list's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub file: u32,
    pub line: u32,
}

/// A name that a pass or a jitter gave, and that none of the frame's cameras had.
pub(crate) struct AbsentCamera {
    pub name: Box<str>,
    pub site: Option<Site>,
    /// The cameras that were named beside it.
    pub beside: u64,
}

/// A colour target of a fragment or geometry pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Output {
    /// One mip and layer of it.
    pub view: View,
    /// How the result combines with it.
    pub blend: Blend,
}

/// A pass that can work. Its name, uniform, slots and outputs are in its [`PassList`].
#[derive(Clone, Copy, Debug)]
pub struct CheckedPass {
    /// When it runs.
    pub phase: Phase,
    /// Its place within the phase.
    pub order: f64,
    /// `None` if each object is drawn with its own material.
    pub shader: Option<ShaderId>,
    /// One bit for each camera that it runs for.
    pub cameras: u64,
    /// Whether it runs once, ahead of the cameras.
    pub once: bool,
    /// Which queue a compute pass may run on.
    pub queue: PassQueue,
    /// A fragment pass uses only `stencil`.
    pub render: RenderState,
    /// The depth and stencil attachment.
    pub depth: Option<View>,
    /// What it does.
    pub work: Work,
    pub(super) name: Span,
    pub(super) site: Option<Site>,
    pub(super) failure: Option<Span>,
    pub(super) uniform: Span,
    pub(super) previous_uniform: Span,
    pub(super) textures: Span,
    pub(super) buffers: Span,
    pub(super) outputs: Span,
    pub(super) selection: Option<Span>,
    /// Whether the checks are to choose `depth`.
    pub(super) default_depth: bool,
}

impl CheckedPass {
    /// Its kind.
    pub fn kind(&self) -> PassKind {
        self.work.kind()
    }
}

/// A pass whose values follow a material until every hook has run.
#[derive(Clone, Copy)]
pub(super) struct MaterialUse {
    pub pass: usize,
    pub material: MaterialId,
    /// In `override_words`: for each property that the pass sets, its index and then its words.
    pub overrides: Span,
}

/// The passes and private resources of one feature, or of the host.
#[derive(Default)]
pub struct PassList {
    feature: Option<Arc<str>>,
    /// The script's files, which a [`Site`] indexes.
    pub(crate) files: Vec<Arc<str>>,
    pub(crate) resources: Resources,
    /// The offset asked for, by camera.
    pub(crate) jitter: Vec<Option<[f32; 2]>>,
    /// Each is noted once, and waits here until all hooks have run.
    pub(crate) absent_cameras: Vec<AbsentCamera>,
    /// Whether the hook raised an error, and so lost its passes.
    pub(crate) lost: bool,
    /// Warnings that have not reached the sink yet.
    pub(crate) warnings: Vec<Diagnostic>,
    /// So that a warning is worded once, and not in every frame.
    pub(crate) warned: FxHashSet<(Option<Site>, Code, u64)>,
    pub(super) passes: Vec<CheckedPass>,
    pub(super) text: String,
    pub(super) uniforms: Vec<u8>,
    pub(super) views: Vec<View>,
    pub(super) outputs: Vec<Output>,
    pub(super) entities: Vec<u32>,
    pub(super) material_uses: Vec<MaterialUse>,
    pub(super) override_words: Vec<u32>,
    /// The passes that name a `@shared.` resource.
    pub(super) sharing: Vec<usize>,
}

impl PassList {
    pub(crate) fn for_feature(name: Arc<str>) -> Self {
        Self { feature: Some(name), ..Self::default() }
    }

    /// The feature's name; `None` for the host.
    pub fn feature(&self) -> Option<&Arc<str>> {
        self.feature.as_ref()
    }

    /// The passes, in the order that they were enqueued.
    pub fn passes(&self) -> &[CheckedPass] {
        &self.passes
    }

    /// The private resources that are alive this frame.
    pub fn resources(&self) -> &[Resource] {
        self.resources.live()
    }

    /// The pass's name in reports.
    pub fn name(&self, pass: &CheckedPass) -> &str {
        &self.text[pass.name.range()]
    }

    /// The line that enqueued it.
    pub fn location(&self, pass: &CheckedPass) -> Option<Location> {
        self.locate(pass.site)
    }

    /// Why it cannot run, if its status is `failed`.
    pub fn failure(&self, pass: &CheckedPass) -> Option<&str> {
        pass.failure.map(|why| &self.text[why.range()])
    }

    /// Its packed `material` uniform.
    pub fn uniform(&self, pass: &CheckedPass) -> &[u8] {
        &self.uniforms[pass.uniform.range()]
    }

    /// The same with its material's values of a frame ago.
    pub fn previous_uniform(&self, pass: &CheckedPass) -> &[u8] {
        &self.uniforms[pass.previous_uniform.range()]
    }

    /// What is bound to each of its shader's texture slots.
    pub fn textures(&self, pass: &CheckedPass) -> &[View] {
        &self.views[pass.textures.range()]
    }

    /// What is bound to each of its shader's buffers.
    pub fn buffers(&self, pass: &CheckedPass) -> &[View] {
        &self.views[pass.buffers.range()]
    }

    /// Its colour targets.
    pub fn outputs(&self, pass: &CheckedPass) -> &[Output] {
        &self.outputs[pass.outputs.range()]
    }

    /// The entities that it draws, sorted; `None` for all of them.
    pub fn selection(&self, pass: &CheckedPass) -> Option<&[u32]> {
        pass.selection.map(|span| &self.entities[span.range()])
    }

    /// Drops the frame's passes and keeps the resources.
    pub(crate) fn clear(&mut self) {
        self.lost = false;
        self.jitter.clear();
        self.passes.clear();
        self.material_uses.clear();
        self.sharing.clear();
        self.rewind([0; 6]);
    }

    /// How much each array holds, for [`PassList::rewind`].
    #[inline]
    pub(super) fn mark(&self) -> [usize; 6] {
        let Self { text, uniforms, views, outputs, entities, override_words, .. } = self;
        [text.len(), uniforms.len(), views.len(), outputs.len(), entities.len(), override_words.len()]
    }

    pub(super) fn rewind(&mut self, [text, uniforms, views, outputs, entities, override_words]: [usize; 6]) {
        self.text.truncate(text);
        self.uniforms.truncate(uniforms);
        self.views.truncate(views);
        self.outputs.truncate(outputs);
        self.entities.truncate(entities);
        self.override_words.truncate(override_words);
    }

    /// The memory that the frame's names, uniforms, slots and selections take.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        let [text, uniforms, views, outputs, entities, words] = self.mark();
        text + uniforms + (views + outputs) * size_of::<View>() + (entities + words) * size_of::<u32>()
    }

    pub(crate) fn locate(&self, site: Option<Site>) -> Option<Location> {
        site.and_then(|site| Some(Location::new(self.files.get(site.file as usize)?.clone(), site.line, 0)))
    }

    #[inline]
    pub(super) fn add_text(&mut self, parts: &[&str]) -> Span {
        let start = self.text.len();
        parts.iter().for_each(|part| self.text.push_str(part));
        Span::between(start, self.text.len())
    }

    /// Checks a property's value and writes it into `uniform`. If it `overrides` a material's, it is kept too.
    #[inline(always)]
    pub(super) fn set_property(
        &mut self,
        shader: &ShaderAsset,
        uniform: Span,
        index: usize,
        value: &impl Authored,
        overrides: bool,
    ) -> Result<(), String> {
        let Some(schema) = &shader.schema else { return Ok(()) };
        let (property, start) = (&schema.properties[index], self.override_words.len());
        self.override_words.resize(start + 1 + property.default.len(), index as u32);
        let words = &mut self.override_words[start + 1..];
        property.encode(value, words)?;
        if let Some(compiled) = &shader.compiled {
            compiled.material.write(&mut self.uniforms[uniform.range()], index, words);
        }
        if !overrides {
            self.override_words.truncate(start);
        }
        Ok(())
    }

    /// Whether a warning about `subject` is new at this line.
    pub(crate) fn is_new_warning(&mut self, site: Option<Site>, code: Code, subject: impl std::hash::Hash) -> bool {
        let subject = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, subject);
        self.warned.len() < MOST_WARNINGS && self.warned.insert((site, code, subject))
    }

    /// The bits of the cameras with these names. One that is not drawn this frame has none.
    pub(crate) fn camera_bits<'n>(
        &mut self,
        frame: &FrameInfo,
        site: Option<Site>,
        names: impl IntoIterator<Item = Result<&'n str, Diagnostic>>,
    ) -> Result<u64, Diagnostic> {
        let (first, mut bits) = (self.absent_cameras.len(), 0);
        for name in names {
            let name = name?;
            match frame.cameras.iter().take(FrameInfo::MOST_CAMERAS).position(|camera| camera.name == name) {
                Some(camera) => bits |= 1 << camera,
                None if name.len() <= LONGEST_NAME && self.is_new_warning(site, Code::UnknownName, name) => {
                    self.absent_cameras.push(AbsentCamera { name: name.into(), site, beside: 0 });
                }
                None => {}
            }
        }
        self.absent_cameras[first..].iter_mut().for_each(|absent| absent.beside = bits);
        Ok(bits)
    }

    pub(crate) fn ignore_bounds(&mut self, site: Option<Site>, reason: &str) {
        if self.is_new_warning(site, Code::BoundsIgnored, reason) {
            let message = format!("the `bounds` of this pass are ignored, because {reason}");
            self.warnings.push(Diagnostic::new(Code::BoundsIgnored, message).at(self.locate(site)));
        }
    }

    /// What a message calls a view.
    #[cold]
    pub(crate) fn describe(&self, view: &View) -> String {
        match view.source {
            Source::Nothing => "nothing".into(),
            Source::Channel(channel) => format!("`{channel}`"),
            Source::Lights => "`@frame.lights`".into(),
            Source::Resource(id) => match self.resources().iter().find(|resource| resource.id == id) {
                Some(resource) => format!("`{}`", resource.name),
                None => "the shared resource".into(),
            },
            Source::Host(id) => format!("the host's resource {id}"),
            Source::Texture(_) => "the texture".into(),
            Source::Shared(name) => format!("`@shared.{}`", &self.text[name.0.range()]),
        }
    }
}
