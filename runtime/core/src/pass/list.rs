//! One feature's passes for a frame, in flat arrays that are cleared and filled again, so that nothing is allocated.
//!
//! A pass holds spans of those arrays, and no memory of its own. The exception is the uniform of a kept pass, which
//! stays here from frame to frame.

use std::{cell::Cell, ops::Range, sync::Arc};

use framewright_compiler::{
    graph::{Aabb, Span},
    shader::Verdict,
};
use framewright_schema::{Authored, Code, Diagnostic, Limits, Location};
use rustc_hash::FxHashSet;

use super::{
    CheckedPass, Dispatch, Eye, Form, Geometry, Output, Projection, Resource, Resources, Site, Source, View, Work,
    eye::Eyes, form::Values, frame::FrameInfo, resources::LONGEST_NAME,
};
use crate::assets::{ShaderAsset, bad_declaration, require};

const MOST_WARNINGS: usize = 1024;

/// A name that a pass or a jitter gave, and that none of the frame's cameras had.
pub(crate) struct AbsentCamera {
    pub name: Box<str>,
    pub site: Option<Site>,
    /// The cameras that were named beside it.
    pub beside: u64,
}

/// What the idle proof last made of a uniform, with lowering's number for the outputs that it was made for.
pub(crate) type Memo = Cell<Option<(u32, Verdict)>>;

/// A property's index, and its [words](ShaderAsset::unpadded) in the uniform if they lie together.
pub(crate) type Place = (usize, Option<Range<usize>>);

/// The packed values of a kept pass, which outlive the frame.
#[derive(Default)]
pub(super) struct KeptUniform {
    pub bytes: Vec<u8>,
    pub memo: Memo,
}

/// How much each of a list's arrays held, for [`PassList::rewind`].
#[derive(Clone, Copy, Default)]
pub(super) struct Mark([usize; 7]);

/// The passes and private resources of one feature, or of the host.
#[derive(Default)]
pub(crate) struct PassList {
    feature: Option<Arc<str>>,
    /// The script's files, which a [`Site`] indexes.
    pub files: Vec<Arc<str>>,
    /// The id of its script, by which materials name its targets and eyes.
    pub owner: u64,
    /// Whether its passes make up for what the host lacks.
    pub is_supplier: bool,
    pub resources: Resources,
    pub eyes: Eyes,
    /// The full-size target that is to take the place of `@scene.shaded` for tone mapping.
    pub upscaled: Option<View>,
    /// The offset asked for, by camera.
    pub jitter: Vec<Option<[f32; 2]>>,
    /// Each is noted once, and waits here until all hooks have run.
    pub absent_cameras: Vec<AbsentCamera>,
    /// Whether the hook raised an error, and so lost its passes.
    pub lost: bool,
    /// Whether its passes only wait for their pipelines, and change nothing yet.
    pub held: bool,
    /// Warnings that have not reached the sink yet.
    pub warnings: Vec<Diagnostic>,
    /// So that a warning is worded once, and not in every frame.
    pub warned: FxHashSet<(Option<Site>, Code, u64)>,
    revision: u64,
    pub(super) forms: Vec<Form>,
    pub(super) passes: Vec<CheckedPass>,
    pub(super) text: String,
    pub(super) uniforms: Vec<u8>,
    pub(super) views: Vec<View>,
    pub(super) outputs: Vec<Output>,
    pub(super) entities: Vec<u32>,
    /// Each as it was when a pass named it. A form's own eye has no place in a uniform.
    pub(super) projections: Vec<Projection>,
    /// Each pass that has a material, with the part of `overrides` that lists the properties which it sets itself.
    pub(super) material_uses: Vec<(usize, Span)>,
    pub(super) overrides: Vec<u32>,
    /// Each pass whose bounds are those of some entities, with the part of `entities` that lists them.
    pub(super) surrounding: Vec<(usize, Span)>,
    /// By the number of the kept pass.
    pub(super) kept: Vec<KeptUniform>,
    /// Room for one property's value.
    words: Vec<u32>,
}

impl PassList {
    pub fn for_feature(name: Arc<str>) -> Self {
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

    pub fn forms(&self) -> &[Form] {
        &self.forms
    }

    /// The private resources that are alive this frame.
    pub fn resources(&self) -> &[Resource] {
        self.resources.live()
    }

    #[inline]
    pub fn form(&self, pass: &CheckedPass) -> &Form {
        &self.forms[pass.form as usize]
    }

    /// The pass's name in reports.
    #[inline]
    pub fn name(&self, pass: &CheckedPass) -> &str {
        &self.text[pass.name.range()]
    }

    /// Its packed `material` uniform.
    #[inline]
    pub fn uniform(&self, pass: &CheckedPass) -> &[u8] {
        match pass.values {
            Values::Own { current, .. } => current.of(&self.uniforms),
            Values::Kept(number) => &self.kept[number as usize].bytes,
        }
    }

    /// The same with its material's values of a frame ago.
    pub fn previous_uniform(&self, pass: &CheckedPass) -> &[u8] {
        match pass.values {
            Values::Own { previous, .. } => previous.of(&self.uniforms),
            Values::Kept(_) => self.uniform(pass),
        }
    }

    pub fn has_kept(&self) -> bool {
        !self.kept.is_empty()
    }

    /// Where a kept pass remembers its idle proof. It is emptied whenever the uniform changes.
    #[inline]
    pub fn memo(&self, pass: &CheckedPass) -> Option<&Memo> {
        if let Values::Kept(number) = pass.values { Some(&self.kept[number as usize].memo) } else { None }
    }

    /// The line that wrote the pass's table.
    pub fn location(&self, form: &Form) -> Option<Location> {
        self.locate(form.site)
    }

    /// Why it cannot run, if its status is `failed`.
    pub fn failure(&self, form: &Form) -> Option<&str> {
        form.failure.map(|why| &self.text[why.range()])
    }

    /// What is bound to each of its shader's texture slots.
    pub fn textures(&self, form: &Form) -> &[View] {
        form.textures.of(&self.views)
    }

    /// What is bound to each of its shader's buffers.
    pub fn buffers(&self, form: &Form) -> &[View] {
        form.buffers.of(&self.views)
    }

    /// Its colour targets.
    pub fn outputs(&self, form: &Form) -> &[Output] {
        form.outputs.of(&self.outputs)
    }

    /// The entities that it draws, sorted; `None` for all of them.
    pub fn selection(&self, form: &Form) -> Option<&[u32]> {
        form.selection.map(|span| span.of(&self.entities))
    }

    /// Whether its `select` and `exclude` let it draw an entity.
    #[inline]
    pub fn selects(&self, form: &Form, entity: u32) -> bool {
        self.selection(form).is_none_or(|selection| selection.binary_search(&entity).is_ok())
            && form.exclusion.of(&self.entities).binary_search(&entity).is_err()
    }

    /// What stands in for its camera.
    pub fn eye(&self, form: &Form) -> Option<&Eye> {
        form.view.map(|index| &self.projections[index as usize].eye)
    }

    /// The properties that it sets to an eye's matrix.
    pub fn projections(&self, form: &Form) -> &[Projection] {
        form.projections.of(&self.projections)
    }

    /// The image that gives a pass its size, if one does.
    pub fn canvas(&self, form: &Form) -> Option<View> {
        match form.work {
            Work::Compute(Dispatch::Over(view)) => Some(view),
            _ => self.outputs(form).first().map(|output| output.view).or(form.depth),
        }
    }

    /// The canvas of the first pass that draws from an eye, which gives that its aspect ratio everywhere.
    pub fn drawn_from(&self, eye: &Eye) -> Option<View> {
        let drawing = |form: &&Form| form.is_used && self.eye(form).is_some_and(|own| own.handle == eye.handle);
        self.canvas(self.forms.iter().find(drawing)?)
    }

    /// The forms that the frame's passes have, with their geometry, if they draw any.
    pub fn geometries(&self) -> impl Iterator<Item = (&Form, &Geometry)> {
        self.forms.iter().filter_map(|form| match &form.work {
            Work::Geometry(geometry) if form.is_used && form.failure.is_none() => Some((form, geometry)),
            _ => None,
        })
    }

    /// While this stays the same, a table that was read before would give the same form again.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Says that a name in a table may now mean something else: a resource, material or texture has changed.
    pub fn revise(&mut self) {
        self.revision += 1;
    }

    /// Drops the frame's passes and keeps the resources.
    pub fn clear(&mut self) {
        self.revise();
        self.lost = false;
        self.upscaled = None;
        self.jitter.clear();
        self.forms.clear();
        self.passes.clear();
        self.material_uses.clear();
        self.surrounding.clear();
        self.rewind(Mark::default());
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        let Self { text, uniforms, views, outputs, entities, overrides, projections, .. } = self;
        Mark([
            text.len(),
            uniforms.len(),
            views.len(),
            outputs.len(),
            entities.len(),
            overrides.len(),
            projections.len(),
        ])
    }

    pub(super) fn rewind(&mut self, Mark([text, uniforms, views, outputs, entities, overrides, projections]): Mark) {
        self.projections.truncate(projections);
        self.text.truncate(text);
        self.uniforms.truncate(uniforms);
        self.views.truncate(views);
        self.outputs.truncate(outputs);
        self.entities.truncate(entities);
        self.overrides.truncate(overrides);
    }

    /// Fails if the frame has as many passes as a script may enqueue, or they take as much memory.
    #[inline]
    pub fn check_room(&self, limits: &Limits) -> Result<(), Diagnostic> {
        let Mark([text, uniforms, views, outputs, entities, overrides, projections]) = self.mark();
        let slots = (views + outputs) * size_of::<View>() + (entities + overrides) * size_of::<u32>();
        let bytes = text + uniforms + slots + projections * size_of::<Projection>() + size_of_val(&self.forms[..]);
        if self.passes.len() < limits.passes && bytes <= limits.vm_bytes { Ok(()) } else { Err(no_room(limits)) }
    }

    pub fn locate(&self, site: Option<Site>) -> Option<Location> {
        site.and_then(|site| Some(Location::new(self.files.get(site.file as usize)?.clone(), site.line.get(), 0)))
    }

    #[inline]
    pub(super) fn add_text(&mut self, parts: &[&str]) -> Span {
        let start = self.text.len();
        parts.iter().for_each(|part| self.text.push_str(part));
        Span::between(start, self.text.len())
    }

    #[inline]
    pub(super) fn add_uniform(&mut self, bytes: &[u8]) -> Span {
        self.uniforms.extend_from_slice(bytes);
        Span::between(self.uniforms.len() - bytes.len(), self.uniforms.len())
    }

    /// Keeps the numbers of some entities, sorted.
    pub(super) fn add_entities(
        &mut self,
        entities: impl Iterator<Item = Result<u32, Diagnostic>>,
    ) -> Result<Span, Diagnostic> {
        let start = self.entities.len();
        for entity in entities {
            self.entities.push(entity?);
        }
        self.entities[start..].sort_unstable();
        Ok(Span::between(start, self.entities.len()))
    }

    /// A pass's uniform in the frame's own memory, to which that of a kept pass is copied.
    pub(super) fn own_uniform(&mut self, pass: &CheckedPass) -> Span {
        match pass.values {
            Values::Own { current, .. } => current,
            Values::Kept(number) => {
                let start = self.uniforms.len();
                self.uniforms.extend_from_slice(&self.kept[number as usize].bytes);
                Span::between(start, self.uniforms.len())
            }
        }
    }

    /// Checks a property's value, and writes it into a uniform. After an error the uniform is as it was.
    #[inline(always)]
    pub(super) fn set_property(
        &mut self,
        shader: &ShaderAsset,
        uniform: Values,
        index: usize,
        value: &impl Authored,
    ) -> Result<(), Diagnostic> {
        let Some(schema) = &shader.schema else { return Ok(()) };
        let property = &schema.properties[index];
        if self.words.len() < property.default.len() {
            self.words.resize(property.default.len(), 0);
        }
        let words = &mut self.words[..property.default.len()];
        property.encode(value, words).map_err(bad_declaration)?;
        let block = match uniform {
            Values::Own { current, .. } => &mut self.uniforms[current.range()],
            Values::Kept(number) => &mut self.kept[number as usize].bytes,
        };
        shader.compiled.as_ref().inspect(|compiled| compiled.material.write(block, index, words));
        Ok(())
    }

    /// Adds a pass to the frame, without its bounds if its form cannot have any. `overrides` lists the properties that
    /// it does not take from its material. Its values have been [checked](check_place).
    #[inline(always)]
    pub(super) fn add(&mut self, mut pass: CheckedPass, overrides: Span) {
        let form = &mut self.forms[pass.form as usize];
        form.is_used = true;
        if form.material.is_some() {
            self.material_uses.push((self.passes.len(), overrides));
        }
        if let (Some(reason), site) = (form.unbounded, form.site)
            && pass.bounds.take().is_some()
        {
            self.ignore_bounds(site, reason);
        }
        self.passes.push(pass);
    }

    /// Adds a pass like the one at `original`, which sets the same properties, unless one of these values is wrong.
    #[inline(never)]
    pub fn repeat<'v>(
        &mut self,
        original: usize,
        shader: &ShaderAsset,
        places: &[Place],
        values: impl Iterator<Item = &'v (impl Authored + 'v)> + Clone,
    ) -> Option<&mut CheckedPass> {
        let (like, start) = (self.passes[original], self.uniforms.len());
        let Values::Own { current, .. } = like.values else { return None };
        self.uniforms.extend_from_within(current.range());
        let uniform = Values::steady(Span::between(start, self.uniforms.len()));
        let properties = shader.schema.as_deref().map_or(&[][..], |schema| &schema.properties);
        // The uniform is given up after an error, so a value with no padding can be written straight into it.
        let words: &mut [u32] = bytemuck::try_cast_slice_mut(&mut self.uniforms[start..]).unwrap_or_default();
        let (mut is_right, mut has_padded) = (true, false);
        for (&(index, ref place), value) in places.iter().zip(values.clone()) {
            match place.clone().and_then(|place| words.get_mut(place)) {
                Some(words) => is_right &= properties[index].encode(value, words).is_ok(),
                None => has_padded = true,
            }
        }
        if !is_right || (has_padded && !self.set_properties(shader, uniform, places.iter().zip(values))) {
            self.uniforms.truncate(start);
            return None;
        }
        let used = self.material_uses.binary_search_by_key(&original, |&(pass, _)| pass);
        let overrides = used.map_or(Span::default(), |index| self.material_uses[index].1);
        self.add(like, overrides);
        let pass = self.passes.last_mut()?;
        pass.values = uniform;
        Some(pass)
    }

    /// Gives whether every value was right.
    #[inline(never)]
    fn set_properties<'p, 'v>(
        &mut self,
        shader: &ShaderAsset,
        uniform: Values,
        mut values: impl Iterator<Item = (&'p Place, &'v (impl Authored + 'v))>,
    ) -> bool {
        values.all(|(&(index, _), value)| self.set_property(shader, uniform, index, value).is_ok())
    }

    /// Whether a warning about `subject` is new at this line.
    pub fn is_new_warning(&mut self, site: Option<Site>, code: Code, subject: impl std::hash::Hash) -> bool {
        let subject = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, subject);
        self.warned.len() < MOST_WARNINGS && self.warned.insert((site, code, subject))
    }

    /// The bits of the cameras with these names. One that is not drawn this frame has none.
    pub fn camera_bits<'n>(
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

    #[cold]
    pub(super) fn ignore_bounds(&mut self, site: Option<Site>, reason: &str) {
        if self.is_new_warning(site, Code::BoundsIgnored, reason) {
            let message = format!("the `bounds` of this pass are ignored, because {reason}");
            self.warnings.push(Diagnostic::new(Code::BoundsIgnored, message).at(self.locate(site)));
        }
    }

    /// What a message calls a view.
    #[cold]
    pub fn describe(&self, view: &View) -> String {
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

/// Checks where a pass is, in the world and in the frame.
#[inline(always)]
pub(crate) fn check_place(bounds: Option<&Aabb>, order: f64) -> Result<(), Diagnostic> {
    require!(!order.is_nan(), "`order` takes a number, but got NaN");
    if let Some(Aabb { min, max }) = bounds {
        require!(
            min.cmple(*max).all(),
            "`bounds` takes `min` no greater than `max`, and no NaN, but got {:?} and {:?}",
            min.to_array(),
            max.to_array()
        );
    }
    Ok(())
}

#[cold]
fn no_room(limits: &Limits) -> Diagnostic {
    let (passes, bytes) = (limits.passes, limits.vm_bytes >> 20);
    let message = format!("it enqueues more than {passes} passes, or {bytes} MiB of their values, in one frame");
    Diagnostic::new(Code::ScriptLimit, message)
}
