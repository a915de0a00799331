//! Fills a program's bindings, in two steps.
//!
//! What the graph tracks becomes a use of the pass, which every pass must declare. The rest, such as textures and
//! samplers, gets descriptors of its own, and that can wait until some camera sees the pass.

use ash::vk;
use framewright_compiler::{
    graph::{Shaders, Span, Usage},
    shader::{self, Binding, Footprint, Program, Resource},
};
use framewright_schema::{
    Channel, Code, Diagnostic, Filter, Format, Phase, SampleType, ShaderSchema, TextureId, TextureSlot, Wrap,
};
use framewright_vulkan::{Descriptor, Error};

use super::{
    commands::Slot,
    context::{Lowering, Subject, Trouble},
    scratch::{Scaled, Shared},
};
use crate::{
    assets::{ImageKind, Material, MaterialId, Sampler, ShaderAsset, ShaderId, Texture},
    gpu::{Backend, sampler, view_type},
    host::{Environment, EnvironmentSource},
    pass::{Links, Source, View},
};

const UNFILLED: Slot = Slot::Fixed(Descriptor::Sampler(vk::Sampler::null()));
const TRILINEAR: Sampler =
    Sampler { mag: Filter::Linear, min: Filter::Linear, mip: Some(Filter::Linear), wrap: [Wrap::Clamp; 2] };

/// What a pass or a material gives its shader.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    subject: Subject<'a>,
    /// This frame's and the last one's.
    uniforms: Option<[&'a [u8]; 2]>,
    /// By texture slot. A material has only its links here, and the rest in `textures`.
    images: &'a [View],
    textures: &'a [Option<TextureId>],
    buffers: &'a [View],
    /// An object's own material, or else the pass's.
    material: Option<MaterialId>,
    is_objects: bool,
}

impl<'a> Inputs<'a> {
    /// For a shader that takes nothing.
    pub fn none(subject: Subject<'a>) -> Self {
        Self { subject, uniforms: None, images: &[], textures: &[], buffers: &[], material: None, is_objects: true }
    }

    /// For all the passes of a form, each of which brings its own uniform.
    pub fn of_form(subject @ Subject { list, form, .. }: Subject<'a>) -> Self {
        let (images, buffers, material) = (list.textures(form), list.buffers(form), form.material());
        Self { images, buffers, material, is_objects: false, ..Self::none(subject) }
    }

    pub fn of_pass(subject @ Subject { list, pass, .. }: Subject<'a>) -> Self {
        Self { uniforms: Some([list.uniform(pass), list.previous_uniform(pass)]), ..Self::of_form(subject) }
    }

    pub fn of_material(subject: Subject<'a>, (id, material): (MaterialId, &'a Material), links: &'a Links) -> Self {
        Self {
            uniforms: Some([material.uniform(), material.previous_uniform()]),
            images: links.images(id),
            textures: material.textures(),
            material: Some(id),
            ..Self::none(subject)
        }
    }

    fn image(&self, slot: usize) -> Option<&'a View> {
        self.images.get(slot).filter(|view| !self.is_objects || self.subject.form.can_read(view))
    }

    fn image_source(&self, slot: usize) -> Source {
        let texture = || self.textures.get(slot).copied().flatten().map_or(Source::Nothing, Source::Texture);
        self.image(slot).map_or_else(texture, |view| view.source)
    }
}

impl<'a> Lowering<'a> {
    /// Adds the uses that `program` makes of `inputs`, and gives its slots for [`Lowering::fill_slots`] to complete.
    pub(super) fn slots(
        &mut self,
        asset: &ShaderAsset,
        program: &Program,
        inputs: &Inputs<'a>,
    ) -> Result<Span, Trouble> {
        let (schema, first) = (schema(asset)?, self.out.commands.slots.len());
        let mut scaled = std::mem::take(&mut self.state.scratch.scaled);
        scaled.clear();
        // A fragment that reads only its own texel never learns how much of the image is drawn.
        let Footprint { measured, derives, .. } = program.footprint;
        let is_unaware =
            |binding: &Binding| program.fragment.is_some() && !derives && measured >> binding.binding & 1 == 0;
        for binding in &program.bindings {
            let slot = self.tracked_slot(binding, (asset.id, program), schema, inputs)?;
            self.out.commands.slots.push(slot.unwrap_or(UNFILLED));
            if let (Some(Slot::Image(used, _)), Resource::Texture(index)) = (slot, binding.resource)
                && let (used, Some(view)) = (self.state.scratch.uses[used as usize], inputs.image(index as usize))
                && self.is_scaled(view, &used)
                && !(used.reach == 0 && is_unaware(binding))
            {
                scaled.resize(binding.binding as usize, None);
                let slot = &schema.textures[index as usize];
                scaled.push(Some(Scaled { used, previous: view.previous, wrap: slot.wrap, filter: slot.filter }));
            }
        }
        let extras = self.extras(inputs.subject, program, &scaled);
        self.state.scratch.scaled = scaled;
        self.out.commands.slots.extend(extras?);
        Ok(Span::between(first, self.out.commands.slots.len()))
    }

    /// Gives a descriptor to each slot that the graph does not track, if there is a device.
    pub(super) fn fill_slots(
        &mut self,
        asset: &ShaderAsset,
        program: &Program,
        inputs: &Inputs<'a>,
        slots: Span,
    ) -> Result<(), Trouble> {
        let Some(shared) = self.state.scratch.shared else { return Ok(()) };
        for (binding, index) in program.bindings.iter().zip(slots.range()) {
            if let Slot::Fixed(_) = self.out.commands.slots[index] {
                self.out.commands.slots[index] = self.untracked_slot(binding, schema(asset)?, inputs, &shared)?;
            }
        }
        Ok(())
    }

    fn tracked_slot(
        &mut self,
        binding: &Binding,
        (shader, program): (ShaderId, &Program),
        schema: &ShaderSchema,
        inputs: &Inputs<'a>,
    ) -> Result<Option<Slot>, Trouble> {
        let Subject { form, plain, doubted, .. } = inputs.subject;
        let mut takes_samples = false;
        let (view, view_type) = match binding.resource {
            Resource::Texture(index) => {
                let slot = &schema.textures[index as usize];
                takes_samples = slot.multisampled;
                self.warn_if_early(inputs, index as usize, slot);
                (inputs.image(index as usize), Some(view_type(slot)))
            }
            Resource::Buffer(slot) => (inputs.buffers.get(slot as usize), None),
            Resource::ShadowMap => {
                (self.input.scene.shadow.as_ref().map(|sun| &sun.map), Some(vk::ImageViewType::TYPE_2D))
            }
            Resource::Camera | Resource::PreviousCamera if let Some(own) = self.state.scratch.aim.cameras => {
                return Ok(Some(own[usize::from(binding.resource == Resource::PreviousCamera)]));
            }
            Resource::Camera | Resource::PreviousCamera if form.once && self.store.backend.is_some() => {
                return Err(Trouble::Pass("it runs once a frame, so its shader cannot read `camera`".into()));
            }
            Resource::Material => return self.values(inputs, 0),
            Resource::PreviousMaterial => return self.values(inputs, 1),
            _ => return Ok(None),
        };
        let storage =
            matches!(binding.descriptor, shader::Descriptor::StorageImage | shader::Descriptor::StorageBuffer);
        let view = match view {
            Some(view) if self.tracked(view)?.is_some() => view,
            _ if binding.writes || binding.descriptor == shader::Descriptor::StorageImage => {
                return Err(Trouble::Pass("its shader writes a slot that has no target or buffer bound".into()));
            }
            _ if takes_samples => {
                return Err(Trouble::Pass("its shader has a `multisampled` slot with no target bound".into()));
            }
            _ => return Ok(None),
        };
        let usage = match (storage, binding.writes) {
            (false, _) => Usage::Sampled,
            (true, false) => Usage::StorageRead,
            (true, true) => Usage::StorageWrite,
        };
        let mut used = self.use_of(view, usage)?.by(shaders(binding));
        if usage == Usage::Sampled && !takes_samples {
            used.resource = self.resolved(used.resource, form.once)?;
        }
        // Last frame's picture may fill another part of its image than this frame's does.
        if let Resource::Texture(slot) = binding.resource
            && !(view.previous && self.is_scaled(view, &used))
        {
            let promised = view.reach.filter(|_| !plain && doubted.is_none_or(|doubted| u32::from(doubted) != slot));
            self.out.commands.promises.extend(promised.map(|reach| (shader, slot as usize, reach)));
            used.reach = self.reach(&used, binding, &program.footprint, &schema.textures[slot as usize], promised);
        }
        let used = self.add_use(used);
        Ok(Some(view_type.map_or(Slot::Buffer(used), |view_type| Slot::Image(used, view_type))))
    }

    /// The slot of this frame's `material` uniform or the last one's, unless that is the same for every camera and is
    /// not a pass's own.
    fn values(&mut self, inputs: &Inputs<'a>, when: usize) -> Result<Option<Slot>, Trouble> {
        let subject @ Subject { list, form, pass, .. } = inputs.subject;
        let own = if inputs.is_objects { &[][..] } else { list.projections(form) };
        let linked = inputs.material.map_or(&[][..], |id| self.input.links.matrices(id));
        if own.is_empty() && linked.is_empty() {
            return Ok((inputs.uniforms.is_none() && when == 0).then_some(Slot::Values));
        }
        let matrices = own.iter().map(|&own| (own, list.drawn_from(&own.eye))).chain(linked.iter().copied());
        let values = inputs.uniforms.map_or(list.uniform(pass), |uniforms| uniforms[when]);
        self.projected(subject, (values, when), matrices).map(Some)
    }

    /// Warns of a material that is drawn for the camera before the channel that it reads holds anything.
    fn warn_if_early(&mut self, inputs: &Inputs<'a>, index: usize, slot: &TextureSlot) {
        let form = inputs.subject.form;
        if let Some(id) =
            inputs.material.filter(|_| form.view.is_none() && inputs.image_source(index) == Source::Nothing)
            && let Some(View { source: Source::Channel(channel), .. }) = self.input.links.images(id).get(index)
            && let Some(material) = self.input.assets.material(id).filter(|_| !form.once)
        {
            let (key, name, phase) = (material.key(), &slot.name, form.phase);
            let message = format!(
                "the material `{key}` reads white in `{name}`: it is drawn in `{phase}`, when `{channel}` holds nothing \
                 yet; give it a `blend`, so that it is drawn with what is transparent"
            );
            let warning = Diagnostic::new(Code::ReadBeforeWrite, message);
            self.out.diagnostics.push(warning.at(material.source.location.clone()));
        }
    }

    fn untracked_slot(
        &mut self,
        binding: &Binding,
        schema: &ShaderSchema,
        inputs: &Inputs<'a>,
        shared: &Shared,
    ) -> Result<Slot, Trouble> {
        let descriptor = match binding.resource {
            Resource::Camera if inputs.subject.form.phase == Phase::AfterTonemap => return Ok(shared.display_camera),
            Resource::Camera => return Ok(shared.camera),
            Resource::PreviousCamera => return Ok(shared.previous_camera),
            Resource::Frame => shared.frame,
            Resource::PreviousFrame => shared.previous_frame,
            Resource::Material => self.uniform(inputs.uniforms.unwrap_or_default()[0])?,
            Resource::PreviousMaterial => self.uniform(inputs.uniforms.unwrap_or_default()[1])?,
            Resource::Lighting => shared.lighting,
            Resource::Lights => shared.lights,
            Resource::Environment => self.environment()?,
            Resource::EnvironmentSampler => self.environment_sampler(TRILINEAR, None)?,
            Resource::ShadowMap => self.plain(SampleType::Depth, vk::ImageViewType::TYPE_2D, 1)?,
            Resource::Texture(slot) => {
                self.texture(&schema.textures[slot as usize], inputs.image_source(slot as usize))?
            }
            Resource::Sampler(slot) => self.slot_sampler(&schema.textures[slot as usize], inputs, slot as usize)?,
            Resource::Buffer(slot) => match inputs.buffers.get(slot as usize) {
                Some(View { source: Source::Lights, .. }) => shared.lights,
                _ => {
                    let Backend { textures, executor, .. } = self.backend()?;
                    textures.zeros(&mut executor.resources)?
                }
            },
        };
        Ok(Slot::Fixed(descriptor))
    }

    pub(super) fn backend(&mut self) -> Result<&mut Backend, Error> {
        self.store.backend.as_mut().ok_or_else(|| Error::Invalid("descriptors need a device".into()))
    }

    /// Copies a uniform block to the device for this frame.
    pub(super) fn uniform(&mut self, bytes: &[u8]) -> Result<Descriptor, Error> {
        self.backend()?.executor.resources.write(bytes).map(Descriptor::UniformBuffer)
    }

    pub(super) fn plain(
        &mut self,
        sample: SampleType,
        view: vk::ImageViewType,
        level: u8,
    ) -> Result<Descriptor, Error> {
        let Backend { textures, executor, .. } = self.backend()?;
        textures.plain(&mut executor.resources, sample, view, level)
    }

    fn upload(&mut self, texture: &Texture, view: vk::ImageViewType) -> Result<Descriptor, Error> {
        self.state.scratch.foreign_views.extend(texture.host.map(|(view, _)| view));
        let Backend { textures, executor, .. } = self.backend()?;
        textures.descriptor(&mut executor.resources, texture, view)
    }

    fn environment_texture(&self) -> Option<&'a Texture> {
        let Environment(EnvironmentSource::Texture(id)) = self.input.scene.environment? else { return None };
        self.input.assets.texture(id).filter(|texture| texture.data.kind == ImageKind::Cube)
    }

    fn environment(&mut self) -> Result<Descriptor, Error> {
        match (self.input.scene.environment, self.environment_texture()) {
            (Some(Environment(EnvironmentSource::Host { view, .. })), _) => {
                self.state.scratch.foreign_views.push(view);
                Ok(Descriptor::SampledImage(view, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL))
            }
            (_, Some(texture)) => self.upload(texture, vk::ImageViewType::CUBE),
            (_, None) => self.plain(SampleType::Float, vk::ImageViewType::CUBE, 0),
        }
    }

    fn environment_sampler(&mut self, wanted: Sampler, slot: Option<&TextureSlot>) -> Result<Descriptor, Error> {
        let format = self.environment_texture().map_or(Format::Rgba16Float, |texture| texture.data.format);
        sampler(&mut self.backend()?.executor.resources, wanted, slot, format)
    }

    fn texture(&mut self, slot: &TextureSlot, source: Source) -> Result<Descriptor, Error> {
        match source {
            Source::Channel(Channel::Environment) => self.environment(),
            Source::Texture(id) if let Some(texture) = self.input.assets.texture(id) => {
                self.upload(texture, view_type(slot))
            }
            _ => self.plain(slot.sample, view_type(slot), 1),
        }
    }

    fn slot_sampler(&mut self, slot: &TextureSlot, inputs: &Inputs<'a>, index: usize) -> Result<Descriptor, Trouble> {
        let of_slot = Sampler { mag: slot.filter, min: slot.filter, mip: Some(slot.filter), wrap: [slot.wrap; 2] };
        let tracked = inputs.image(index).map(|view| self.tracked(view)).transpose()?.flatten();
        let (wanted, format) = match inputs.image_source(index) {
            Source::Channel(Channel::Environment) => return Ok(self.environment_sampler(of_slot, Some(slot))?),
            Source::Texture(id) if let Some(texture) = self.input.assets.texture(id) => {
                (texture.data.sampler.unwrap_or(of_slot), Some(texture.data.format))
            }
            _ => (of_slot, tracked.and_then(|resource| self.format(resource))),
        };
        // An unbound slot's one texel needs no filter, and no device filters an integer format.
        Ok(sampler(&mut self.backend()?.executor.resources, wanted, Some(slot), format.unwrap_or(Format::Rgba8Uint))?)
    }
}

fn schema(asset: &ShaderAsset) -> Result<&ShaderSchema, Trouble> {
    asset.schema.as_deref().ok_or_else(|| Trouble::Pass("its properties.yaml cannot be read".into()))
}

fn shaders(binding: &Binding) -> Shaders {
    let stages = [
        (shader::Stages::VERTEX, Shaders::VERTEX),
        (shader::Stages::FRAGMENT, Shaders::FRAGMENT),
        (shader::Stages::COMPUTE, Shaders::COMPUTE),
    ];
    stages.into_iter().filter(|(stage, _)| binding.stages.contains(*stage)).map(|(_, shaders)| shaders).collect()
}
