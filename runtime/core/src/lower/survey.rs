//! A look at every image that every pass writes, just after the pass.
//!
//! Copying them all would take gigabytes, so a small compute pass reads each on the device. It leaves the place of the
//! first NaN and a small picture in a *page*, and only the pages are copied to the CPU.

use ash::vk;
use framewright_compiler::{
    graph::{self, ImageKind, PassId, ResourceId, Scope, Span, State, Usage, Use},
    shader::Resource,
};
use framewright_schema::{Diagnostic, Format, SampleType};
use framewright_vulkan::Bind;

use super::{
    commands::{Action, Groups, Slot},
    context::Lowering,
    watches::{Entry, Survey},
};
use crate::{
    Error,
    assets::{Assets, ShaderId},
    gpu::PipelineKey,
};

/// The longest side that a picture can have. One such picture fits in a page.
pub(crate) const LARGEST_SIDE: u32 = 256;
/// Later passes get no picture, which bounds the memory that a survey takes.
pub(crate) const MOST_PICTURES: usize = 2048;
const PAGE_WORDS: u32 = 1 << 19;
const GROUP_SIDE: u32 = 8;

fn shader_index(sample: SampleType, kind: ImageKind) -> usize {
    2 * [SampleType::Uint, SampleType::Sint].iter().position(|&it| it == sample).map_or(0, |index| index + 1)
        + usize::from(kind == ImageKind::D3)
}

/// Compiles the shader for each kind of image.
pub(crate) fn load_shaders(assets: &mut Assets) -> Result<Vec<ShaderId>, Diagnostic> {
    let shapes = [("layers", "type: texture_array", "at.xy, at.z"), ("volume", "type: texture, dimension: 3d", "at")];
    let kinds = ["float", "uint", "sint"].into_iter().flat_map(|sample| shapes.map(|shape| (sample, shape)));
    let load = |(sample, (shape, slot, coordinates))| {
        let identity = format!("@builtin/survey_{sample}_{shape}");
        let source = include_str!("../../assets/survey.wgsl")
            .replace("LOAD", &format!("textureLoad(image, {coordinates}, 0)"))
            .replace("AVERAGES", &(sample == "float").to_string());
        let properties = format!(
            "size: {{ type: uint, count: 3 }}\nsmall: {{ type: uint, count: 2 }}\nfirst: {{ type: uint }}\n\
             search: {{ type: uint }}\nimage: {{ {slot}, sample: {sample} }}\n\
             found: {{ type: buffer, element: \"atomic<u32>\", access: read_write }}\n"
        );
        assets.project.insert_builtin(&format!("{identity}.computeShader/shader.wgsl"), source);
        assets.project.insert_builtin(&format!("{identity}.computeShader/properties.yaml"), properties);
        assets.load_shader(&identity)
    };
    kinds.map(load).collect()
}

fn can_hold_nan(format: Format) -> bool {
    use Format as F;
    matches!(
        format,
        F::R16Float | F::Rg16Float | F::Rgba16Float | F::R32Float | F::Rg32Float | F::Rgba32Float | F::Rg11b10Ufloat
    )
}

impl Lowering<'_> {
    /// Declares the readers of what a shader pass, which was declared last, writes.
    pub(super) fn survey(&mut self, survey: &mut Survey, id: PassId) -> Result<(), Error> {
        let (graph, pass) = (&self.out.graph, &self.out.graph.passes()[id.index()]);
        // A script that is not repeatable can enqueue other passes than it did for the original.
        let original = survey.original.as_ref().and_then(|passes| passes.get(survey.passes));
        let original = original.filter(|(_, name, _)| **name == *graph.pass_name(id)).map(|&(id, _, ran)| (id, ran));
        survey.passes += 1;
        let runs = pass.cameras & !(pass.idle | pass.empty | pass.failed) & original.map_or(!0, |(_, ran)| ran);
        let mut written: Vec<Use> = graph.uses(pass).iter().copied().filter(|used| used.usage.writes()).collect();
        written.dedup_by_key(|used| (used.resource, used.range));

        let scope = pass.scope;
        let cameras = if scope == Scope::EachCamera { self.input.cameras.states.len() } else { 1 };
        for camera in (0..cameras).filter(|camera| runs >> camera & 1 != 0) {
            for used in &written {
                let Some(entry) = self.entry(survey, id, used, scope, camera) else { continue };
                let entry = self.find_room(survey, Entry { original: original.map(|(id, _)| id), ..entry })?;
                self.declare_reader(survey, &entry, used.resource, scope)?;
                survey.entries.push(entry);
            }
        }
        Ok(())
    }

    /// `None` if there is nothing to ask of the resource.
    fn entry(&self, survey: &Survey, pass: PassId, used: &Use, scope: Scope, camera: usize) -> Option<Entry> {
        let graph = &self.out.graph;
        let desc = self.image(used.resource)?;
        let size = self.input.cameras.states.get(camera).map_or([1, 1], |state| state.size);
        let range = used.part(&graph::Extent::Image(desc.resolve(size)), Some(camera));
        let [width, height, depth] = graph.area(used.resource, camera, range.mip)?;
        let side = if survey.entries.len() < MOST_PICTURES { survey.picture_side } else { 0 };
        let small = [width, height].map(|own| own.min((own * side).div_ceil(width.max(height))));
        let size = [width, height, depth * u32::from(range.layers)];
        (side > 0 || (survey.finds_nan && can_hold_nan(desc.format))).then(|| Entry {
            pass,
            original: None,
            camera: (scope == Scope::EachCamera).then_some(camera),
            name: graph.resource_name(used.resource).into(),
            format: desc.format,
            range,
            size,
            small,
            page: 0,
            words: 0..size[2] + 4 * small[0] * small[1],
        })
    }

    /// Puts an entry after the last, or at the start of a new page.
    fn find_room(&mut self, survey: &mut Survey, entry: Entry) -> Result<Entry, Error> {
        let fits = |end: &u32| end + entry.words.end <= PAGE_WORDS;
        let start = survey.entries.last().map(|last| last.words.end).filter(fits);
        if let (None, Some(resources)) = (start, self.store.resources()) {
            let (graph, bytes) = (&mut self.out.graph, u64::from(PAGE_WORDS) * 4);
            let buffer = graph::Resource::buffer(bytes).frame_wide();
            let page = graph.resource("survey", buffer);
            let host = graph.resource("survey (readback)", buffer.imported(State::UNDEFINED, State::UNDEFINED));
            let copy = graph.transfer("read back").scope(Scope::After).uses(Use::new(page, Usage::TransferRead));
            self.out.commands.add(copy.uses(Use::new(host, Usage::TransferWrite).overwrite()).id(), Action::Copy);
            let readback = resources.create_readback("survey", bytes)?;
            self.out.commands.binds.push(Bind::new(host, readback));
            survey.pages.push((page, readback));
        }
        let start = start.unwrap_or(0);
        Ok(Entry { page: survey.pages.len() - 1, words: start..start + entry.words.end, ..entry })
    }

    fn declare_reader(&mut self, survey: &Survey, entry: &Entry, image: ResourceId, scope: Scope) -> Result<(), Error> {
        let kind = self.image(image).map_or(ImageKind::D2, |desc| desc.kind);
        let asset = self.input.assets.shader(survey.shaders[shader_index(entry.format.sample_type(), kind)]);
        let (Some(shader), Some(backend)) = (&asset.compiled, &mut self.store.backend) else {
            return Err(Error::invalid("the survey's shader does not compile"));
        };
        let pipeline = backend.pipelines.request(&PipelineKey::new(asset.id, asset.generation));

        let searches = survey.finds_nan && can_hold_nan(entry.format);
        let mut block = vec![0; shader.material.size()];
        // In the order of the properties.
        let values = [&entry.size[..], &entry.small, &[entry.words.start], &[searches.into()]];
        values.iter().enumerate().for_each(|(property, words)| shader.material.write(&mut block, property, words));
        let uniform = self.uniform(&block)?;

        let commands = &mut self.out.commands;
        let view = if kind == ImageKind::D3 { vk::ImageViewType::TYPE_3D } else { vk::ImageViewType::TYPE_2D_ARRAY };
        let first = commands.slots.len();
        commands.slots.extend(shader.program().bindings.iter().map(|binding| match binding.resource {
            Resource::Texture(_) => Slot::Image(0, view),
            Resource::Buffer(_) => Slot::Buffer(1),
            _ => Slot::Fixed(uniform),
        }));
        let slots = Span::between(first, commands.slots.len());
        let [width, height, layers] = if searches { entry.size } else { [entry.small[0], entry.small[1], 1] };
        let (camera, groups) = (entry.camera.unwrap_or(0), Groups::PerCamera(commands.groups.len() as u32));
        let counts = [width.div_ceil(GROUP_SIDE), height.div_ceil(GROUP_SIDE), layers];
        commands.groups.extend(std::iter::repeat_n(counts, camera + 1));

        let from = self.one_sample(Use { range: entry.range, ..Use::sampled(image) }, scope)?;
        let pass = self.out.graph.compute("survey").scope(scope).cameras(1 << camera).uses(from);
        let pass = pass.uses(Use::new(survey.pages[entry.page].0, Usage::StorageWrite)).id();
        let invocations = u64::from(GROUP_SIDE * GROUP_SIDE);
        self.out.commands.add(pass, Action::Dispatch { pipeline, slots, groups, invocations });
        Ok(())
    }
}
